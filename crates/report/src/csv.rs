//! Results as a table for spreadsheets.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use rules::Harm;
use serde::Serialize;

use crate::entry::Entry;
use crate::text::printable;
use crate::{Run, Verdict};

#[derive(Serialize)]
struct Row {
    case: String,
    status: String,
    verdict: Option<Verdict>,
    checks: Option<u64>,
    seconds: Option<f64>,
    worst_ulps: Option<f64>,
    bound_ulps: Option<f64>,
    worst_input: Option<String>,
    variant: Option<String>,
    spec: String,
    progress: Option<String>,
    device: String,
    message: Option<String>,
    output: Option<String>,
    harm: Option<Harm>,
    cause: Option<String>,
}

/// Text that no spreadsheet takes for a formula, not even one that splits rows at `;` or tabs, and
/// so misses the quotes round a cell.
fn cell(text: &str) -> String {
    static FORMULA: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(^|[;\t\n])([^\S\t\n]*"*[=+@＝＋－＠-])"#).expect("it is valid")
    });
    FORMULA.replace_all(&printable(text), "$1'$2").into_owned()
}

/// A heading, and a row for each planned case.
pub fn report(run: &Run) -> Result<String> {
    let mut table = csv::Writer::from_writer(Vec::new());
    let device = cell(&run.manifest.device.name);
    for entry in Entry::all(run) {
        let attempt = entry.attempt();
        let worst = attempt.and_then(|attempt| attempt.worst_error.as_ref());
        table.serialize(Row {
            case: cell(entry.case),
            status: entry.label(),
            verdict: entry.status().and(entry.result.as_ref()).map(|result| result.verdict),
            checks: attempt.map(|attempt| attempt.checks),
            seconds: attempt.map(|attempt| attempt.seconds),
            worst_ulps: worst.map(|worst| worst.ulps),
            bound_ulps: worst.map(|worst| worst.bound),
            worst_input: worst.map(|worst| cell(&worst.input)),
            variant: attempt.and_then(|attempt| attempt.variant.as_deref()).map(cell),
            spec: cell(entry.spec),
            progress: entry.progress(),
            device: device.clone(),
            message: attempt.and_then(|attempt| attempt.message.as_deref()).map(cell),
            output: attempt.map(|attempt| cell(&attempt.output)),
            harm: entry.result.as_ref().and_then(|result| result.harm),
            cause: entry.result.as_ref().and_then(|result| result.cause.as_deref()).map(cell),
        })?;
    }
    Ok(String::from_utf8(table.into_inner()?)?.trim_end_matches('\n').into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_could_start_a_formula_is_marked_as_text() {
        for (text, safe) in [
            ("=1+1", "'=1+1"),
            ("+1", "'+1"),
            ("-1", "'-1"),
            (" @A1", "' @A1"),
            ("\t=1", "\t'=1"),
            ("\r=1", "\\r=1"),
            ("a;\"=1\n-2", "a;'\"=1\n'-2"),
            ("x = -1, y = +2", "x = -1, y = +2"),
        ] {
            assert_eq!(cell(text), safe);
        }
    }
}
