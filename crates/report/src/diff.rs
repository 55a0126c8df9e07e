//! What changed between two runs.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde_json::Value;

use crate::entry::Entry;
use crate::text::{self, one_line};
use crate::{Attempt, EXIT, Extent, Run, Status, facts};

/// A worst error must move by this many ulps, and by this share of itself.
const LEAST_ERROR_CHANGE: f64 = 0.01;
const LEAST_TIME_FACTOR: f64 = 2.0;
const LEAST_SECONDS_CHANGE: f64 = 1.0;

/// In the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    NewFailure,
    FailsDifferently,
    Fix,
    OtherStatus,
    OnlyBefore,
    OnlyAfter,
    NotCompared,
    LessAccurate,
    MoreAccurate,
    Slower,
    Faster,
}

impl Change {
    fn title(self) -> &'static str {
        match self {
            Change::NewFailure => "New failures",
            Change::FailsDifferently => "Fails differently",
            Change::Fix => "Fixes",
            Change::OtherStatus => "Other changes of status",
            Change::OnlyBefore => "Only in the first run",
            Change::OnlyAfter => "Only in the second run",
            Change::NotCompared => "Not compared, for lack of parts",
            Change::LessAccurate => "Less accurate",
            Change::MoreAccurate => "More accurate",
            Change::Slower => "Slower",
            Change::Faster => "Faster",
        }
    }
}

pub struct Diff {
    pub text: String,
    /// How many cases had their statuses compared.
    pub compared: usize,
    /// How many of those have another status now, or fail in a new way.
    pub changed: usize,
}

pub fn between(before: &Run, after: &Run) -> Diff {
    let (earlier, later) = (Entry::all(before), Entry::all(after));
    let mut lines: BTreeMap<Change, Vec<String>> = BTreeMap::new();
    let mut note = |change: Change, entry: &Entry<'_>, what: String| {
        lines.entry(change).or_default().push(one_line(&format!("  {}: {what}", entry.case)));
    };
    let by_name: HashMap<&str, &Entry<'_>> = earlier.iter().map(|was| (was.case, was)).collect();
    let mut compared = 0;
    for now in &later {
        match by_name.get(now.case) {
            // A run has this result only if an exit went wrong.
            None if now.case == EXIT => note(Change::NewFailure, now, described(now)),
            None => note(Change::OnlyAfter, now, described(now)),
            Some(was) if !are_comparable(was, now) => {
                note(Change::NotCompared, now, format!("{} -> {}", was.label(), now.label()));
            }
            Some(was) => {
                compared += 1;
                let way = new_ways((before, was), (after, now));
                changes(was, now).chain(way).for_each(|(change, what)| note(change, now, what));
            }
        }
    }
    let kept: HashSet<&str> = later.iter().map(|now| now.case).collect();
    for was in earlier.iter().filter(|was| !kept.contains(was.case)) {
        match was.case == EXIT && after.unfinished() == 0 {
            true => note(Change::Fix, was, format!("{} -> pass", was.label())),
            false => note(Change::OnlyBefore, was, was.label()),
        }
    }

    let changed: usize = lines.range(..=Change::OtherStatus).map(|(_, lines)| lines.len()).sum();
    let sections = lines.iter().map(|(change, lines)| {
        format!("{} ({}):\n{}", change.title(), lines.len(), lines.join("\n"))
    });
    let conclusion = match (compared, changed) {
        (0, _) => "NOTHING WAS COMPARED: no case has a result in both runs.".into(),
        (_, 0) => format!("No status changed; cases compared: {compared}."),
        _ if lines.get(&Change::FailsDifferently).map(Vec::len) == Some(changed) => {
            format!("FAILS DIFFERENTLY: {changed} of {compared} cases compared.")
        }
        _ => format!("STATUS CHANGED: {changed} of {compared} cases compared."),
    };
    let blocks: Vec<String> =
        [heading(before, after)].into_iter().chain(sections).chain([conclusion]).collect();
    Diff { text: blocks.join("\n\n"), compared, changed }
}

fn heading(before: &Run, after: &Run) -> String {
    let [was, now] = [before, after].map(|run| facts::of(&run.manifest));
    let mut seen = BTreeSet::new();
    let names = was.iter().chain(&now).map(|(name, _)| name).filter(|name| seen.insert(*name));
    let difference = |name: &String| {
        let [was, now] = [&was, &now].map(|facts| {
            facts.iter().find(|fact| fact.0 == *name).map_or(&Value::Null, |fact| &fact.1)
        });
        (was != now).then(|| match (facts::shown(was), facts::shown(now)) {
            (was, now) if was == now => format!("\n  {name}: {now}, but not the same"),
            (was, now) => format!("\n  {name}: {was} -> {now}"),
        })
    };
    let differences: String = names.filter_map(difference).collect();
    let runs = one_line(&format!("From {} to {}", before.folder.display(), after.folder.display()));
    match differences.as_str() {
        "" => format!("{runs}, with the same device and settings."),
        _ => format!("{runs}, which differ in:{differences}"),
    }
}

/// A shard's good share of a case says nothing of the parts that the other run has.
fn are_comparable(was: &Entry<'_>, now: &Entry<'_>) -> bool {
    let is_good_share = |entry: &Entry<'_>| entry.status().is_none() && !entry.is_unfinished();
    let are_other_parts = was.share != now.share && (is_good_share(was) || is_good_share(now));
    !are_other_parts && (own_status(was).is_some() || own_status(now).is_some())
}

/// What the work of its own folder came to.
fn own_status(entry: &Entry<'_>) -> Option<Status> {
    if entry.is_unfinished() { entry.status() } else { Some(entry.attempt()?.status) }
}

fn own_label(entry: &Entry<'_>) -> String {
    own_status(entry).map_or(entry.label(), |status| status.to_string())
}

/// The status, the verdict and the start of the reason.
fn described(entry: &Entry<'_>) -> String {
    let Some(result) = own_status(entry).and(entry.result.as_ref()) else { return entry.label() };
    let message = result.attempt.message.as_ref().filter(|_| result.attempt.status != Status::Pass);
    let reason = message.and_then(|message| message.lines().next());
    let reason = reason.map(|line| format!(": {line:.200}")).unwrap_or_default();
    format!("{}{}{reason}", result.attempt.status, text::note(result))
}

fn changes(was: &Entry<'_>, now: &Entry<'_>) -> impl Iterator<Item = (Change, String)> {
    let is_same_work = was.share == now.share && !was.is_unfinished() && !now.is_unfinished();
    let attempts = was.attempt().zip(now.attempt()).filter(|_| is_same_work);
    let accuracy = attempts.and_then(|(was, now)| accuracy_change(was, now));
    let time = attempts.and_then(|(was, now)| time_change(was, now));
    [status_change(was, now), accuracy, time].into_iter().flatten()
}

fn status_change(was: &Entry<'_>, now: &Entry<'_>) -> Option<(Change, String)> {
    let change = match (own_status(was), own_status(now)) {
        (before, after) if before == after => return None,
        (Some(before), Some(after)) if before.is_good() && !after.is_good() => Change::NewFailure,
        (Some(before), Some(Status::Pass | Status::Warn)) if !before.is_good() => Change::Fix,
        _ => Change::OtherStatus,
    };
    Some((change, format!("{} -> {}", own_label(was), described(now))))
}

/// As a baseline of the first run would judge the second.
fn new_ways(
    (before, was): (&Run, &Entry<'_>),
    (after, now): (&Run, &Entry<'_>),
) -> Option<(Change, String)> {
    let status =
        own_status(now).filter(|status| status.is_failure() && own_status(was) == Some(*status))?;
    let (earlier, later) = (was.result.as_ref()?, now.attempt()?);
    let is_whole = |entry: &Entry<'_>| entry.share.is_none() && !entry.is_unfinished();
    if !is_whole(was) && (was.share != now.share || was.is_unfinished()) {
        return None;
    }
    let is_flaky = |run: &Run| run.manifest.settings.expectations.is_unsteady(now.case);
    let is_steady = !is_flaky(before) && !is_flaky(after);
    let listed = before.ways_to_list(earlier, is_steady);
    let extent = if is_whole(now) { Extent::AllParts } else { Extent::SomeParts };
    let found = after.manifest.settings.ways(later, extent);
    let news: Vec<String> = found.iter().filter_map(|way| way.news(&listed, is_steady)).collect();
    (!listed.is_empty() && !news.is_empty()).then(|| {
        (Change::FailsDifferently, format!("{status}, but fails differently: {}", news.join("; ")))
    })
}

fn accuracy_change(was: &Attempt, now: &Attempt) -> Option<(Change, String)> {
    // A pass whose results were all exact has no worst error.
    let ulps = |attempt: &Attempt| {
        let worst = attempt.worst_error.as_ref().map(|worst| worst.ulps);
        worst.or((attempt.status == Status::Pass).then_some(0.0))
    };
    let (before, after) = (ulps(was)?, ulps(now)?);
    let least = LEAST_ERROR_CHANGE * before.min(after).max(1.0);
    let change = if after > before { Change::LessAccurate } else { Change::MoreAccurate };
    ((after - before).abs() >= least).then(|| {
        let worst = now.worst_error.as_ref();
        let place = worst
            .map(|worst| format!(" of {} at {}", text::ulps_allowed(worst.bound), worst.input));
        (
            change,
            format!(
                "{} -> {} ulp{}",
                text::ulps(before),
                text::ulps(after),
                place.unwrap_or_default()
            ),
        )
    })
}

/// A case that skipped, died or hung did not do its work, so its time says nothing.
fn time_change(was: &Attempt, now: &Attempt) -> Option<(Change, String)> {
    let ran_alike = was.status == now.status
        && matches!(now.status, Status::Pass | Status::Warn | Status::Fail);
    let (before, after) = (was.seconds, now.seconds);
    let is_large = (after - before).abs() >= LEAST_SECONDS_CHANGE
        && before.max(after) >= LEAST_TIME_FACTOR * before.min(after);
    let change = if after > before { Change::Slower } else { Change::Faster };
    (ran_alike && is_large).then(|| (change, format!("{before:.2} -> {after:.2} s")))
}
