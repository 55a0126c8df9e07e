//! Where on the page each case goes: its section, and its group there.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use rules::Harm;

use crate::entry::Entry;
use crate::{Attempt, CaseResult, Status, Verdict, causes};

/// In the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Unexpected,
    Improved,
    Unfinished,
    Flaky,
    Expected,
    Warned,
    Split,
    Passed,
    Skipped,
}

impl Section {
    fn of(entry: &Entry<'_>) -> Section {
        let verdict = entry.result.as_ref().map_or(Verdict::Good, |result| result.verdict);
        match (verdict, entry.status()) {
            (Verdict::Unexpected, _) => Section::Unexpected,
            (Verdict::Improvement, _) => Section::Improved,
            _ if entry.is_unfinished() => Section::Unfinished,
            (_, None) => Section::Split,
            (Verdict::Flake | Verdict::KnownFlake, _) => Section::Flaky,
            (_, Some(Status::Warn)) => Section::Warned,
            (_, Some(Status::Skip)) => Section::Skipped,
            (_, Some(Status::Pass)) => Section::Passed,
            // Also a failure milder than the one listed, where only some of the case ran.
            _ => Section::Expected,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Section::Unexpected => "Unexpected failures",
            Section::Improved => "Better than the baseline",
            Section::Unfinished => "Not finished",
            Section::Flaky => "Flaky",
            Section::Expected => "Failing as the baseline lists",
            Section::Warned => "Warnings",
            Section::Split => "Split between shards",
            Section::Passed => "Passed",
            Section::Skipped => "Skipped",
        }
    }

    /// Whether its groups are causes.
    pub fn has_causes(self) -> bool {
        matches!(self, Section::Unexpected | Section::Flaky | Section::Expected | Section::Warned)
    }
}

pub struct Group<'a> {
    pub title: String,
    pub harm: Option<Harm>,
    pub entries: Vec<&'a Entry<'a>>,
}

/// The sections that have cases.
pub fn of<'a>(entries: &'a [Entry<'a>]) -> Vec<(Section, Vec<Group<'a>>)> {
    let mut sections: BTreeMap<Section, Vec<&Entry<'_>>> = BTreeMap::new();
    for entry in entries {
        sections.entry(Section::of(entry)).or_default().push(entry);
    }
    sections.into_iter().map(|(section, entries)| (section, groups(section, &entries))).collect()
}

/// Causes by their rank, passes by name, and the rest by size.
fn groups<'a>(section: Section, entries: &[&'a Entry<'a>]) -> Vec<Group<'a>> {
    let mut titled: BTreeMap<String, Vec<&Entry<'_>>> = BTreeMap::new();
    for entry in entries {
        titled.entry(group_title(section, entry)).or_default().push(entry);
    }
    let ranked = causes::ranked(entries.iter().filter_map(|entry| entry.result.as_deref()));
    let ranks: HashMap<&str, usize> =
        ranked.iter().enumerate().map(|(rank, cause)| (cause.title, rank)).collect();
    // A cause has the best case to start with first.
    let results = ranked.iter().flat_map(|cause| &cause.results);
    let places: HashMap<&str, usize> =
        results.enumerate().map(|(place, result)| (&*result.case, place)).collect();
    let group = |(title, mut entries): (String, Vec<&'a Entry<'a>>)| {
        let harm = ranks.get(title.as_str()).and_then(|rank| ranked[*rank].harm);
        entries.sort_by_key(|entry| places.get(entry.case));
        Group { title, harm, entries }
    };
    let mut groups: Vec<Group<'a>> = titled.into_iter().map(group).collect();
    if section != Section::Passed {
        groups.sort_by_key(|group| {
            (*ranks.get(group.title.as_str()).unwrap_or(&usize::MAX), Reverse(group.entries.len()))
        });
    }
    groups
}

fn group_title(section: Section, entry: &Entry<'_>) -> String {
    match (section, entry.result.as_deref()) {
        // Not by area, whose many rows would push the causes below them out of sight.
        (Section::Unfinished, None) => "No part has ended".into(),
        (Section::Unfinished, Some(_)) => "Some parts have ended".into(),
        (_, Some(CaseResult { cause: Some(cause), .. })) => cause.clone(),
        (_, Some(result)) if section.has_causes() => causes::title(entry.case, &result.attempt),
        (
            Section::Skipped,
            Some(CaseResult { attempt: Attempt { message: Some(reason), .. }, .. }),
        ) => reason.clone(),
        _ => entry.group().into(),
    }
}
