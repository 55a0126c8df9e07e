//! `clproof coverage`: what the cases cite, claim and provoke, beside the lists of all that there is.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use harness::{Case, Catalog};
use report::Run;

use crate::khronos::Claims;
use crate::lists;

#[derive(clap::Args)]
pub struct CoverageArgs {
    /// Also count the errors that the driver really returned in this run
    #[arg(long, value_name = "DIR")]
    run: Option<PathBuf>,
    /// Name each Khronos test and each error that is missing, with the reason
    #[arg(long)]
    missing: bool,
}

pub fn describe(catalog: &Catalog, args: &CoverageArgs) -> Result<String> {
    let run = args.run.as_deref().map(Run::read).transpose()?;
    let blocks = [
        specification(catalog),
        khronos(catalog, args.missing),
        errors(catalog, run, args.missing),
    ];
    Ok(blocks.map(|lines| lines.join("\n")).join("\n\n"))
}

/// Whether a case's `spec`, such as "OpenCL C 6.15.2, 7.4 and 7.5", names `section`, a part of it or its chapter.
fn cites(spec: &str, document: &str, section: &str) -> bool {
    let is_within = |number: &str| {
        let chapter = section.split('.').next();
        format!("{number}.").starts_with(&format!("{section}.")) || Some(number) == chapter
    };
    let cites_it = |citation: &str| {
        citation
            .trim()
            .strip_prefix(document)
            .is_some_and(|rest| rest.split([' ', ',']).any(is_within))
    };
    spec.split(';').any(cites_it)
}

fn specification(catalog: &Catalog) -> Vec<String> {
    let mut cases_of: HashMap<String, usize> = HashMap::new();
    catalog.cases().iter().for_each(|case| *cases_of.entry(case.spec()).or_default() += 1);
    let (mut lines, mut tested) = (Vec::new(), 0);
    for [document, section, title] in lists::spec_sections() {
        let citing = cases_of.iter().filter(|(spec, _)| cites(spec, document, section));
        let count: usize = citing.map(|(_, cases)| cases).sum();
        tested += usize::from(count > 0);
        let count = if count > 0 { count.to_string() } else { "none".into() };
        lines.push(format!("  {count:>5}  {document} {section} {title}"));
    }
    let (revision, all) = (harness::SPECIFICATION, lines.len());
    lines.insert(0, format!("Specification {revision}: cases cite {tested} of {all} sections"));
    lines
}

fn khronos(catalog: &Catalog, names_missing: bool) -> Vec<String> {
    let claims = Claims::of(catalog);
    let reasons: HashMap<&str, &str> = lists::khronos_reasons().map(Into::into).collect();
    let mut areas: BTreeMap<&str, (usize, Vec<String>)> = BTreeMap::new();
    for [area, executable, test] in lists::khronos_tests() {
        let (all, missing) = areas.entry(area).or_default();
        *all += 1;
        if claims.on(executable, test).is_empty() {
            let reason = reasons.get(executable).unwrap_or(&"no case yet");
            missing.push(format!("    {executable} {test}: {reason}"));
        }
    }
    let all: usize = areas.values().map(|(all, _)| all).sum();
    let missing: usize = areas.values().map(|(_, missing)| missing.len()).sum();
    let mut lines = vec![format!("Khronos tests: {} of {all} are covered", all - missing)];
    for (area, (all, missing)) in areas {
        lines.push(format!("  {:>5} of {all:<4} {area}", all - missing.len()));
        lines.extend(missing.into_iter().filter(|_| names_missing));
    }
    lines
}

fn errors(catalog: &Catalog, run: Option<Run>, names_missing: bool) -> Vec<String> {
    let mut provokers: HashMap<(&str, String), Vec<&Case>> = HashMap::new();
    for case in catalog.cases() {
        for (call, code) in &case.provokes {
            provokers.entry((call, code.to_string())).or_default().push(case);
        }
    }
    let reasons: HashMap<(&str, &str), &str> =
        lists::api_error_reasons().map(|[call, error, reason]| ((call, error), reason)).collect();
    let results = run.iter().flat_map(|run| &run.results);
    let returned: HashSet<&String> = results.flat_map(|it| &it.attempt.errors_returned).collect();

    let (mut all, mut provoked, mut explained, mut seen, mut gaps) = (0, 0, 0, 0, Vec::new());
    for [call, error, code] in lists::api_errors() {
        let (cases, reason) = (provokers.get(&(call, code.into())), reasons.get(&(call, error)));
        let was_returned = returned.contains(&format!("{call}:{error}"));
        all += 1;
        provoked += usize::from(cases.is_some());
        explained += usize::from(cases.is_none() && reason.is_some());
        seen += usize::from(was_returned);
        let gap = match (cases, &run) {
            (None, _) => reason.map_or("NO CASE AND NO REASON", |reason| reason).into(),
            (Some(cases), Some(run)) if !was_returned => what_became_of(cases[0], run),
            _ => continue,
        };
        gaps.push(format!("    {call} {error}: {gap}"));
    }
    let mut lines = vec![
        format!("API errors: cases provoke {provoked} of {all} pairs of call and code"),
        format!("  {explained:>5} cannot be provoked by a correct program"),
        format!("  {:>5} have no case and no reason", all - provoked - explained),
    ];
    lines.extend(run.map(|_| format!("  {seen:>5} were returned in the run")));
    lines.extend(gaps.into_iter().filter(|_| names_missing));
    lines
}

/// Why the driver did not return an error that `case` aims at.
fn what_became_of(case: &Case, run: &Run) -> String {
    let Some(result) = run.results.iter().find(|result| result.case == case.name) else {
        return format!("{} did not run", case.name);
    };
    let message = result.attempt.message.as_deref().and_then(|message| message.lines().next());
    let cause = message.unwrap_or("the driver chose another allowed answer");
    report::text::one_line(&format!("{} {}: {cause}", result.attempt.status, case.name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_citation_is_of_whole_numbers_in_one_document() {
        let spec = "OpenCL C 6.15.2, 7.4 and 7.5; API 5.2.1";
        let cited = [("OpenCL C", "6.15.2"), ("OpenCL C", "7.5"), ("API", "5.2")];
        assert!(cited.iter().all(|(document, section)| cites(spec, document, section)));
        let others = [("OpenCL C", "6.1"), ("API", "7.4"), ("OpenCL C", "5.2")];
        assert!(!others.iter().any(|(document, section)| cites(spec, document, section)));
    }
}
