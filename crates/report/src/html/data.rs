//! What the page's script draws from. `elements.js` gives the same types in JSDoc.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::entry::Entry;
use crate::text::printable;
use crate::{Attempt, Picture, RangeError, Run, Status, Verdict, causes, rerun};

/// A place in `Data::texts`.
type Text = usize;

/// Each text once, since cases share sections, options, messages and the names run before them.
#[derive(Default)]
struct Texts {
    places: HashMap<String, Text>,
    all: Vec<String>,
}

impl Texts {
    fn add(&mut self, text: &str) -> Text {
        *self.places.entry(text.into()).or_insert_with(|| {
            self.all.push(printable(text));
            self.all.len() - 1
        })
    }

    fn add_if_any(&mut self, text: &str) -> Option<Text> {
        (!text.is_empty()).then(|| self.add(text))
    }
}

#[derive(Serialize)]
pub struct Data<'a> {
    program: String,
    texts: Vec<String>,
    /// Each a title, whether it needs attention, and its groups of cases, each with a title too.
    sections: Vec<(&'static str, bool, Vec<Group<'a>>)>,
}

type Group<'a> = (String, Vec<Case<'a>>);

/// Name, label, section of the specification, options of a rerun, checks, seconds, and the rest.
#[derive(Serialize)]
struct Case<'a>(Text, Text, Text, Text, u64, f32, Details<'a>);

#[derive(Default, Serialize)]
struct Details<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    filters: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    progress: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    repro: Option<Text>,
    /// Ulps, bound, input and ranges. A number that is not finite becomes `null`.
    #[serde(skip_serializing_if = "Option::is_none")]
    worst: Option<(f64, f64, Text, &'a [RangeError])>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    before: Vec<Text>,
    /// Status, message and output.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    retries: Vec<(Status, Text, Text)>,
    /// Name, and base 64 if that is what it holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pictures: Vec<(Text, Option<&'a str>)>,
}

/// In the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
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

    fn title(self) -> &'static str {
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
}

fn group_title(entry: &Entry<'_>) -> String {
    match entry.status().and(entry.attempt()) {
        Some(Attempt { status: Status::Skip, message: Some(reason), .. }) => reason.clone(),
        Some(attempt) if attempt.status > Status::Pass => causes::title(entry.case, attempt),
        _ => entry.group().into(),
    }
}

pub fn of<'a>(run: &Run, entries: &'a [Entry<'a>], program: &str) -> Data<'a> {
    let mut texts = Texts::default();
    let mut sections: BTreeMap<Section, BTreeMap<String, Vec<Case<'a>>>> = BTreeMap::new();
    for entry in entries {
        let groups = sections.entry(Section::of(entry)).or_default();
        let cases = groups.entry(printable(&group_title(entry))).or_default();
        cases.push(case(run, entry, program, &mut texts));
    }
    let sections = sections.into_iter().map(|(section, groups)| {
        let mut groups: Vec<Group<'a>> = groups.into_iter().collect();
        if section != Section::Passed {
            groups.sort_by_key(|(_, cases)| std::cmp::Reverse(cases.len()));
        }
        (section.title(), section <= Section::Flaky, groups)
    });
    Data { program: printable(program), sections: sections.collect(), texts: texts.all }
}

fn case<'a>(run: &Run, entry: &'a Entry<'a>, program: &str, texts: &mut Texts) -> Case<'a> {
    let (attempt, filters) = (entry.attempt(), rerun::filters(entry.case, entry.attempt()));
    let mut details = Details {
        filters: (filters != entry.case).then(|| texts.add(&filters)),
        progress: entry.progress().map(|progress| texts.add(&progress)),
        ..Details::default()
    };
    if let Some(result) = entry.result.as_deref() {
        let attempt = &result.attempt;
        let retry = |retry: &Attempt| {
            let message = texts.add(retry.message.as_deref().unwrap_or_default());
            (retry.status, message, texts.add(&retry.output))
        };
        details.retries = result.retries.iter().map(retry).collect();
        details.message = texts.add_if_any(attempt.message.as_deref().unwrap_or_default());
        details.output = texts.add_if_any(&attempt.output);
        details.repro = (attempt.status.is_failure())
            .then(|| texts.add(&rerun::repro_command(run, entry.case, program)));
        details.worst = (attempt.worst_error.as_ref())
            .map(|worst| (worst.ulps, worst.bound, texts.add(&worst.input), &worst.ranges[..]));
        details.before = attempt.ran_after.iter().map(|name| texts.add(name)).collect();
        details.pictures = attempt
            .pictures
            .iter()
            .map(|picture| (texts.add(&picture.name), png(picture)))
            .collect();
    }
    Case(
        texts.add(entry.case),
        texts.add(&entry.label()),
        texts.add(entry.spec),
        texts.add(&rerun::options(run, entry.case, attempt)),
        attempt.map_or(0, |attempt| attempt.checks),
        attempt.map_or(0.0, |attempt| attempt.seconds as f32),
        details,
    )
}

/// Anyone may have edited a result file, and this text goes into a URL.
fn png(picture: &Picture) -> Option<&str> {
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
    picture.png.bytes().all(is_digit).then_some(&picture.png)
}
