//! What the page's script draws from. `elements.js` gives the same types in JSDoc.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::json;

use super::sections;
use crate::entry::Entry;
use crate::text::printable;
use crate::{Attempt, RangeError, Run, Status, rerun};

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

    fn add_all(&mut self, texts: &[String]) -> Vec<Text> {
        texts.iter().map(|text| self.add(text)).collect()
    }
}

#[derive(Serialize)]
pub struct Data<'a> {
    program: String,
    texts: Vec<String>,
    sections: Vec<Section<'a>>,
}

#[derive(Serialize)]
struct Section<'a> {
    title: &'static str,
    has_causes: bool,
    groups: Vec<Group<'a>>,
}

#[derive(Serialize)]
struct Group<'a> {
    title: Text,
    harm: Option<Text>,
    cases: Vec<Case<'a>>,
}

/// Name, label, section of the specification, options of a rerun, checks, seconds, and the rest.
#[derive(Serialize)]
struct Case<'a>(Text, Text, Text, Text, u64, f32, Details<'a>);

#[derive(Default, Serialize)]
struct Details<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    filters: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    news: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    progress: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    repro: Option<Text>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    failures: Vec<Failure>,
    /// Ulps, bound, input and ranges. A number that is not finite becomes `null`.
    #[serde(skip_serializing_if = "Option::is_none")]
    worst: Option<(f64, f64, Text, &'a [RangeError])>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    before: Vec<Text>,
    /// Status, message and output.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    retries: Vec<(Status, Text, Text)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pictures: Vec<Picture<'a>>,
}

#[derive(Serialize)]
struct Failure {
    rule: Text,
    text: Text,
    link: Option<Text>,
    /// The call, the symptom and the inputs.
    how: Text,
    /// Who demands the rule of this device.
    demand: Text,
}

#[derive(Serialize)]
struct Picture<'a> {
    name: Text,
    /// In base 64.
    png: Option<&'a str>,
    legend: Text,
    place: Text,
    columns: Vec<Text>,
    rows: Vec<Text>,
}

pub fn of<'a>(run: &Run, entries: &'a [Entry<'a>], program: &str) -> Data<'a> {
    let mut texts = Texts::default();
    let mut group = |group: sections::Group<'a>| Group {
        title: texts.add(&group.title),
        harm: group.harm.map(|harm| texts.add(&harm.to_string())),
        cases: group.entries.iter().map(|entry| case(run, entry, program, &mut texts)).collect(),
    };
    let sections = sections::of(entries).into_iter().map(|(section, groups)| Section {
        title: section.title(),
        has_causes: section.has_causes(),
        groups: groups.into_iter().map(&mut group).collect(),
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
        details.news = texts.add_if_any(&result.news.join("\n"));
        details.failures = attempt.failures.iter().map(|it| failure(it, texts)).collect();
        details.message = texts.add_if_any(attempt.message.as_deref().unwrap_or_default());
        details.output = texts.add_if_any(&attempt.output);
        details.repro = (attempt.status.is_failure())
            .then(|| texts.add(&rerun::repro_command(run, entry.case, program)));
        details.worst = (attempt.worst_error.as_ref())
            .map(|worst| (worst.ulps, worst.bound, texts.add(&worst.input), &worst.ranges[..]));
        details.before = texts.add_all(&attempt.ran_after);
        details.pictures = attempt.pictures.iter().map(|it| picture(it, texts)).collect();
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

fn failure(failure: &rules::Failure, texts: &mut Texts) -> Failure {
    // Anyone may have edited a result file, and other schemes can run a script or open a file.
    let link = failure.link.starts_with("https://").then(|| texts.add(&failure.link));
    let demand = match (failure.binding, failure.fails_khronos()) {
        (true, true) => "Required of this device. The Khronos suite demands it too.",
        (true, false) => "Required of this device. The Khronos suite does not check it.",
        (false, true) => "Not required of this device, but the Khronos suite demands it.",
        (false, false) => "Not required of this device, so only a warning.",
    };
    Failure {
        rule: texts.add(&failure.rule),
        text: texts.add(&failure.text),
        link,
        how: texts.add(&how(failure)),
        demand: texts.add(demand),
    }
}

fn how(failure: &rules::Failure) -> String {
    const MOST_INPUTS: usize = 8;
    let mut inputs: Vec<String> = failure.inputs.iter().take(MOST_INPUTS).cloned().collect();
    if failure.inputs.len() > MOST_INPUTS {
        inputs.push(format!("and {} more", failure.inputs.len() - MOST_INPUTS));
    }
    let parts = [
        json!(failure.symptom).as_str().map(|symptom| symptom.replace('_', " ")),
        failure.call.as_ref().map(|call| format!(" in {call}")),
        failure.code.as_ref().map(|code| format!(" ({code})")),
        (!inputs.is_empty()).then(|| format!(", with {}", inputs.join("; "))),
    ];
    parts.into_iter().flatten().collect()
}

fn picture<'a>(picture: &'a crate::Picture, texts: &mut Texts) -> Picture<'a> {
    // Anyone may have edited a result file, and this text goes into a URL.
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
    Picture {
        name: texts.add(&picture.name),
        png: picture.png.bytes().all(is_digit).then_some(&picture.png),
        legend: texts.add(&picture.legend),
        place: texts.add(&picture.place),
        columns: texts.add_all(&picture.columns),
        rows: texts.add_all(&picture.rows),
    }
}
