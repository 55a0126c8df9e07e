//! Brings a baseline in line with a run, and changes no line that needs no change.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::baseline::{Line, way_line};
use crate::text::one_line;
use crate::way::Way;
use crate::{Baseline, CaseResult, ComesBack, Listed, Run, Status, Verdict, folder, lines};

/// How many cases each kind of change touched.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Changes {
    added: usize,
    removed: usize,
    other_status: usize,
    other_ways: usize,
    /// They ended in an error of ours, or have no result yet.
    unjudged: usize,
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Changes { added, removed, other_status, other_ways, unjudged } = self;
        write!(
            f,
            "Cases: {added} added, {removed} removed, {other_status} with another status, \
             {other_ways} with other ways of failing."
        )?;
        match unjudged {
            0 => Ok(()),
            _ => write!(
                f,
                "\nLeft as they were, since they are unfinished or ended in an error: {unjudged}."
            ),
        }
    }
}

/// What a baseline is to say of a case.
struct Wanted {
    listed: Option<Listed>,
    ways: Vec<Way>,
}

impl Run {
    /// `is_steady` is false if the case is known to fail differently from run to run.
    pub(crate) fn ways_to_list(&self, result: &CaseResult, is_steady: bool) -> Vec<Way> {
        let (settings, attempt) = (&self.manifest.settings, &result.attempt);
        if attempt.comes_back == Some(ComesBack::LosesDevice) {
            // Any call may be the first to notice.
            return Vec::new();
        }
        let comes_back = attempt.comes_back != Some(ComesBack::NotAgain);
        let ways =
            Way::to_list(attempt, settings, is_steady && comes_back && !settings.is_narrowed());
        let round = settings.repeat.and_then(|times| {
            let planned = self.manifest.plan.iter().find(|planned| planned.case == result.case)?;
            result.part.checked_div(planned.parts / times)
        });
        let seed = settings.seed.wrapping_add(round.unwrap_or(0).into());
        ways.into_iter().map(|way| way.with_seed(seed)).collect()
    }

    /// `None` leaves the case as it is.
    fn wanted(&self, result: &CaseResult, baseline: &Baseline) -> Option<Wanted> {
        let (settings, case, status) =
            (&self.manifest.settings, &result.case, result.attempt.status);
        let (listed, old) = (baseline.get(case), baseline.ways(case));
        let is_flaky = settings.expectations.flakes.matching(case).is_some();
        let saw_all = !settings.can_miss(old);
        let verdict = listed.unwrap_or(Listed::Other).judge(status);
        if status == Status::Error
            || result.attempt.is_left_out()
            || result.attempt.is_inconclusive()
            || result.verdict == Verdict::Flake
        {
            return None;
        }
        if status.is_good() {
            let is_mended = listed.is_some_and(Listed::is_failure) && saw_all && !is_flaky;
            return is_mended.then_some(Wanted { listed: None, ways: Vec::new() });
        }
        let listed = match (verdict, status) {
            _ if is_flaky => listed,
            (Verdict::ExpectedFailure, _) => listed,
            (Verdict::Improvement, _) if !saw_all => listed,
            (_, Status::Crash) => Some(Listed::Crash),
            (_, Status::Timeout) => Some(Listed::Timeout),
            _ => Some(Listed::Fail),
        };
        let is_steady = !is_flaky && listed != Some(Listed::ExpectedFail);
        let (found, seen) =
            (self.ways_to_list(result, is_steady), Way::all(&result.attempt, settings));
        let mut ways: Vec<Way> = Vec::new();
        for way in old {
            // A run of the first release recorded no ways, and so shows none to be gone.
            let is_gone =
                is_steady && saw_all && way.is_of_depth(&settings.depth) && !found.is_empty();
            let exact = found.iter().find(|now| now.shares_line_with(way) && !now.is_loose());
            match seen.iter().find(|now| now.shares_line_with(way)) {
                Some(_) if way.is_loose() && exact.is_some() => ways.extend(exact.cloned()),
                Some(now) => ways.push(way.after(now, is_steady && !settings.is_narrowed())),
                None if is_gone && !way.can_be_missed(settings) => {}
                None => ways.push(way.clone()),
            }
        }
        ways.extend(
            found.into_iter().filter(|now| !old.iter().any(|way| way.shares_line_with(now))),
        );
        Some(Wanted { listed, ways })
    }
}

fn way_lines<'a>(case: &'a str, wanted: &'a Wanted) -> impl Iterator<Item = String> + 'a {
    wanted.ways.iter().map(move |way| way_line(case, way))
}

/// Makes the file if there is none.
pub fn update(path: &Path, run: &Run) -> Result<Changes> {
    // Through a link, so that it stays one.
    let real = if path.exists() { fs_err::canonicalize(path)? } else { path.into() };
    let (text, baseline) = match path.exists() {
        true => (lines::read(path)?, Baseline::read(path)?),
        false => Default::default(),
    };
    ensure!(
        !text.contains(char::REPLACEMENT_CHARACTER),
        "{} is not UTF-8, so its comments would be spoiled; save it as UTF-8",
        path.display()
    );
    let is_error = |result: &&CaseResult| result.attempt.status == Status::Error;
    let unjudged = run.open_cases().len() + run.results.iter().filter(is_error).count();
    let mut changes = Changes { unjudged, ..Changes::default() };
    let mut wanted: HashMap<&str, Wanted> = HashMap::new();
    for result in &run.results {
        let Some(now) = run.wanted(result, &baseline) else { continue };
        let (case, spelled) = (&result.case, |ways: &[Way]| -> Vec<String> {
            ways.iter().map(Way::to_string).collect()
        });
        *match (baseline.get(case), now.listed) {
            (None, Some(_)) => &mut changes.added,
            (Some(_), None) => &mut changes.removed,
            (was, listed) if was != listed => &mut changes.other_status,
            _ if spelled(baseline.ways(case)) != spelled(&now.ways) => &mut changes.other_ways,
            _ => continue,
        } += 1;
        wanted.insert(case, now);
    }
    if wanted.is_empty() && path.exists() {
        return Ok(changes);
    }

    let (mut out, old) = (Vec::<String>::new(), Line::all(&text, path)?);
    let mut unplaced: BTreeMap<&str, &Wanted> =
        wanted.iter().map(|(case, now)| (*case, now)).collect();
    let is_title = |text: &str| {
        old.iter().any(|(other, line)| matches!(line, Line::Comment(_)) && *other == text)
    };
    let mut is_after_removal = false;
    for (text, line) in &old {
        match *line {
            Line::Entry { case, status, listed, .. } if wanted.contains_key(case) => {
                let now = &wanted[case];
                let (name, rest) = text.split_at(text.find(case).unwrap_or_default() + case.len());
                out.extend(now.listed.map(|new| match new == listed {
                    true => text.to_string(),
                    false => name.to_owned() + &rest.replacen(status, &format!("{new:?}"), 1),
                }));
                out.extend(unplaced.remove(case).into_iter().flat_map(|now| way_lines(case, now)));
            }
            // The ways of a flake stay where they were, and those of an entry go under it.
            Line::Way(case, _) if wanted.get(case).is_some_and(|now| now.listed.is_none()) => {
                out.extend(unplaced.remove(case).into_iter().flat_map(|now| way_lines(case, now)));
            }
            Line::Way(case, _) if wanted.contains_key(case) => {}
            Line::Comment(_)
                if is_after_removal && out.last().is_some_and(|last| is_title(last)) =>
            {
                // Otherwise it would join the comment whose entries are gone.
                out.extend([String::new(), text.to_string()]);
            }
            _ => out.push(text.to_string()),
        }
        is_after_removal = matches!(line, Line::Entry { .. } | Line::Way(..));
    }

    let mut blocks: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for result in run.results.iter().filter(|result| unplaced.contains_key(&*result.case)) {
        blocks.entry(result.cause.as_deref().unwrap_or_default()).or_default().push(&result.case);
    }
    for (title, mut cases) in blocks {
        out.extend(out.last().is_some_and(|last| !last.trim().is_empty()).then(String::new));
        out.push(format!("# {}", one_line(title)));
        // Entries first, or the title would seem torn from them.
        cases.sort_by_key(|case| (unplaced[case].listed.is_none(), *case));
        for case in cases {
            out.extend(unplaced[case].listed.map(|listed| format!("{case},{listed:?}")));
            out.extend(way_lines(case, unplaced[case]));
        }
    }
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    folder::replace(&real, &out.iter().flat_map(|line| [line, ending]).collect::<String>())?;
    Ok(changes)
}
