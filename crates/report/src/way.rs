//! The ways in which a case fails, as a baseline lists them, and what counts as a new one.
//!
//! A way must hold for another seed, depth or machine, so it keeps less than a failure does.
//! Whatever a way leaves out is not compared.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use anyhow::{Context, Error, Result, ensure};
use regex::Regex;
use rules::{Failure, Harm, Symptom};
use serde::de::value::{Error as WordError, StrDeserializer};
use serde::{Deserialize, Serialize};

use crate::{Attempt, Settings};

/// A share of wrong results is far larger from this factor on.
const FAR: f64 = 16.0;

/// And from this one on, where most of many results are wrong.
const FAR_IF_MOST: f64 = 4.0;

/// Below this share, chance decides in which calls, widths and variants the wrong results fall.
const SCATTERED: f64 = 1e-3;

/// So few wrong results may be many times as many with the next seed, unless they are a large share.
const FEW: u64 = 200;
const LARGE_SHARE: f64 = 0.05;

/// With other inputs, this share of a fault's wrong values, or so many, may have another symptom.
const BY_CHANCE: f64 = 0.01;
const A_HANDFUL: u64 = 12;

const USUAL_DEPTH: &str = "quick";
const USUAL_SEED: u64 = 1;

/// The aspects that are the same at every depth, and whatever a crash has hidden.
const LASTING: [&str; 4] = ["call", "code", "during", "operands"];

/// The aspect that marks a way as loosely written, to be replaced once a run has seen more.
const LOOSE: &str = "inputs";

const OTHER_ASPECTS: [&str; 4] = ["values", "variant", "width", LOOSE];

/// All the failures of a case that have one symptom and one rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Way {
    pub symptom: Symptom,
    rule: String,
    /// The values of each aspect.
    classes: BTreeMap<String, BTreeSet<String>>,
    /// Of the case's checks.
    share: Option<f64>,
    /// Known only of what a run has found.
    wrong: u64,
    depth: String,
    /// That of the run which found the share.
    seed: u64,
}

/// Nothing in it can end a word, or a cell of a spreadsheet.
fn word(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii_alphanumeric() && !"_.+-".contains(c), "_")
}

/// The words of a variant's name, without the sizes and counts, which vary with seed and device.
fn variant_words(name: &str) -> impl Iterator<Item = String> {
    static KEPT: LazyLock<Regex> = LazyLock::new(|| {
        let names = r"^[1-3]d|^(w|width|call)\d+$|(char|short|int|long|half|float|double)\d";
        Regex::new(names).expect("it is valid")
    });
    let stem = |part: &str| match KEPT.is_match(part) {
        true => word(part),
        false => word(part.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default()),
    };
    name.split('-').map(stem).filter(|stem| !stem.is_empty())
}

fn classes_of(failure: &Failure) -> Vec<(&str, String)> {
    if failure.symptom.is_fatal() {
        // Where spoiled memory brings a driver down differs from run to run.
        let class = |call: &String| match call.as_str() {
            _ if failure.harm == Harm::InvalidCall => ("call", word(call)),
            "clBuildProgram" | "clCompileProgram" | "clLinkProgram" => ("during", "build".into()),
            _ if call.starts_with("clCreateContext") => ("during", "setup".into()),
            _ => ("during", "run".into()),
        };
        return failure.call.iter().map(class).collect();
    }
    let named = [("call", &failure.call), ("code", &failure.code)].into_iter();
    let mut classes: Vec<(&str, String)> =
        named.filter_map(|(aspect, value)| Some((aspect, word(value.as_ref()?)))).collect();
    let words = failure.inputs.iter().flat_map(|class| class.split(' '));
    for (aspect, value) in words.filter_map(|word| word.split_once('=')) {
        match aspect {
            "variant" => classes.extend(variant_words(value).map(|word| (aspect, word))),
            _ => classes.push((aspect, word(value))),
        }
    }
    classes
}

impl Way {
    /// Those of an attempt, warnings apart.
    pub fn all(attempt: &Attempt, settings: &Settings) -> Vec<Way> {
        let mut ways: BTreeMap<(Symptom, &str), Way> = BTreeMap::new();
        for failure in attempt.failures.iter().filter(|failure| failure.binding) {
            let way = ways.entry((failure.symptom, &failure.rule)).or_insert_with(|| Way {
                symptom: failure.symptom,
                rule: word(&failure.rule),
                classes: BTreeMap::new(),
                share: None,
                wrong: 0,
                depth: word(&settings.depth),
                seed: settings.seed,
            });
            for (aspect, value) in classes_of(failure) {
                way.classes.entry(word(aspect)).or_default().insert(value);
            }
            way.wrong += failure.wrong.unwrap_or_default();
            way.share = (way.wrong > 0 && attempt.checks > 0)
                .then(|| (way.wrong as f64 / attempt.checks as f64).min(1.0));
        }
        ways.into_values().collect()
    }

    /// The same, as a baseline is to list them. A case that is not `steady`, or that a crash cuts
    /// short, fails for other inputs in each run.
    pub fn to_list(attempt: &Attempt, settings: &Settings, is_steady: bool) -> Vec<Way> {
        let mut ways = Way::all(attempt, settings);
        if !is_steady || ways.iter().any(|way| way.symptom.is_fatal()) {
            ways.iter_mut().for_each(Way::loosen);
        }
        ways
    }

    fn loosen(&mut self) {
        self.classes.retain(|aspect, _| LASTING.contains(&aspect.as_str()));
        self.share = None;
        if !self.symptom.is_fatal() {
            self.classes.insert(LOOSE.into(), ["any".into()].into());
        }
    }

    /// What a race, or spoiled memory, leaves in an output differs from run to run.
    fn blurred(&self) -> Way {
        let mut way = self.clone();
        way.loosen();
        if matches!(way.symptom, Symptom::NotWritten | Symptom::SignOfZero) {
            way.symptom = Symptom::WrongValue;
        }
        way
    }

    /// For a part of a case, whose share says nothing of the whole.
    pub fn without_share(self) -> Way {
        Way { wrong: 0, ..self }
    }

    fn is_of_kind(&self, other: &Way) -> bool {
        (self.symptom, &self.rule) == (other.symptom, &other.rule)
    }

    /// A few of many wrong values are the poison, or the other zero, by chance.
    fn may_belong_to(&self, listed: &Way) -> bool {
        let is_few = self.share.zip(listed.share).is_some_and(|(own, all)| own < BY_CHANCE * all);
        let is_few = is_few || (1..=A_HANDFUL).contains(&self.wrong);
        let is_other_sample = self.seed != listed.seed || self.depth != listed.depth;
        self.is_of_kind(listed) || (is_few && is_other_sample && self.blurred().is_of_kind(listed))
    }

    /// Whether a baseline lists both on one line.
    pub fn shares_line_with(&self, other: &Way) -> bool {
        self.is_of_kind(other) && self.depth == other.depth
    }

    pub fn is_loose(&self) -> bool {
        self.classes.contains_key(LOOSE)
    }

    /// For a way that a repeat found.
    pub fn with_seed(self, seed: u64) -> Way {
        Way { seed, ..self }
    }

    fn is_scattered(&self) -> bool {
        self.share.is_some_and(|share| share < SCATTERED)
    }

    /// Whether a run with these settings may well not meet the fault.
    pub fn can_be_missed(&self, settings: &Settings) -> bool {
        (self.is_scattered()
            && self.seed.wrapping_sub(settings.seed) >= settings.repeat.unwrap_or(1).into())
            // Only full depth has all the inputs of another, and that is quick depth.
            || (self.depth != settings.depth
                && (self.depth != USUAL_DEPTH || settings.is_smoke()))
    }

    pub fn is_of_depth(&self, depth: &str) -> bool {
        self.depth == depth
    }

    /// What a baseline that lists `self` is to list once `found` has been seen. It only grows, since
    /// a race shows itself in other variants in each run, unless most of the fault is mended.
    /// `is_whole` says that `found` is all that there is to find.
    pub fn after(&self, found: &Way, is_whole: bool) -> Way {
        let share = found.share.filter(|_| is_whole);
        if self.share.zip(share).is_some_and(|(was, now)| was > FAR * now) {
            return found.clone();
        }
        let mut grown = self.clone();
        for (aspect, values) in &mut grown.classes {
            values.extend(found.classes.get(aspect).into_iter().flatten().cloned());
        }
        // A share that has hardly moved leaves its line as it is.
        grown.share = self.share.map(|was| share.filter(|now| *now > 2.0 * was).unwrap_or(was));
        grown
    }

    /// What `self`, which a run has found, has that `listed` lacks.
    fn beyond(&self, listed: &Way) -> Vec<String> {
        let lists = |aspect: &str, value: &str| {
            listed.classes.get(aspect).is_some_and(|values| values.contains(value))
        };
        let is_compared = |aspect: &str| match aspect {
            // The ordinary constants are a small sample, which may or may not meet a known fault.
            "operands" => !(lists("operands", "loaded") && lists("values", "ordinary")),
            "call" | "width" | "variant" if self.is_scattered() => false,
            _ if LASTING.contains(&aspect) => true,
            _ => self.depth == listed.depth,
        };
        let mut news: Vec<String> = Vec::new();
        for (aspect, known) in listed.classes.iter().filter(|(aspect, _)| is_compared(aspect)) {
            let new = self.classes.get(aspect).map(|found| found - known).unwrap_or_default();
            if !new.is_empty() {
                news.push(format!("with {aspect}={}, not only {}", joined(&new), joined(known)));
            }
        }
        if let Some((now, was)) = self.share.zip(listed.share) {
            let is_telling = self.wrong >= FEW || (self.wrong > 1 && now >= LARGE_SHARE);
            let far = if now > 0.5 && self.wrong >= FEW { FAR_IF_MOST } else { FAR };
            if now > far * was && is_telling && self.depth == listed.depth {
                news.push(format!("in {} of the results, up from {}", one_in(now), one_in(was)));
            }
        }
        news
    }

    /// What is new in `self`, unless one of the `listed` ways covers it.
    pub fn news(&self, listed: &[Way], is_steady: bool) -> Option<String> {
        if !is_steady {
            let listed: Vec<Way> = listed.iter().map(Way::blurred).collect();
            return self.blurred().news(&listed, true);
        }
        let mut alike: Vec<&Way> = listed.iter().filter(|way| self.may_belong_to(way)).collect();
        if alike.iter().any(|way| way.depth == self.depth) {
            alike.retain(|way| way.depth == self.depth);
        }
        let kind = format!("{} under the rule {}", self.symptom_word(), self.rule);
        match alike.iter().map(|way| self.beyond(way)).min_by_key(Vec::len) {
            None if self.wrong > 1 => Some(format!("{kind} is new, in {} results", self.wrong)),
            None => Some(format!("{kind} is new")),
            Some(news) if news.is_empty() => None,
            Some(news) => Some(format!("{kind} now comes {}", news.join(", and "))),
        }
    }

    fn symptom_word(&self) -> String {
        serde_json::json!(self.symptom).as_str().unwrap_or_default().into()
    }
}

pub fn symptom_named(word: &str) -> Result<Symptom, WordError> {
    Symptom::deserialize(StrDeserializer::new(word))
}

fn joined(values: &BTreeSet<String>) -> String {
    values.iter().map(String::as_str).collect::<Vec<&str>>().join("|")
}

fn one_in(share: f64) -> String {
    if share >= 0.01 {
        format!("{:.0}%", 100.0 * share)
    } else {
        format!("1 in {:.0}", 1.0 / share)
    }
}

impl fmt::Display for Way {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.symptom_word(), self.rule)?;
        for (aspect, values) in &self.classes {
            write!(f, " {aspect}={}", joined(values))?;
        }
        self.share.iter().try_for_each(|share| write!(f, " share={share:.0e}"))?;
        if self.share.is_some() && self.seed != USUAL_SEED {
            write!(f, " seed={}", self.seed)?;
        }
        if self.depth == USUAL_DEPTH { Ok(()) } else { write!(f, " depth={}", self.depth) }
    }
}

impl FromStr for Way {
    type Err = Error;

    fn from_str(text: &str) -> Result<Way> {
        const FORM: &str = "expected #: NAME SYMPTOM RULE, and then ASPECT=VALUE words";
        ensure!(
            !text.contains([',', ';']),
            "{FORM}; part its values with |, and its words with spaces"
        );
        let mut words = text.split_whitespace();
        let (symptom, rule) = words.next().zip(words.next()).context(FORM)?;
        let mut way = Way {
            symptom: symptom_named(symptom).context("the word after the name is no symptom")?,
            rule: rule.into(),
            classes: BTreeMap::new(),
            share: None,
            wrong: 0,
            depth: USUAL_DEPTH.into(),
            seed: USUAL_SEED,
        };
        for word in words {
            match word.split_once('=').with_context(|| format!("{FORM}; found {word:?}"))? {
                ("depth", depth) => way.depth = depth.into(),
                ("seed", seed) => {
                    way.seed = seed.parse().with_context(|| format!("found {word:?}"))?
                }
                ("share", share) => {
                    way.share = share.parse().ok().filter(|share| *share > 0.0 && *share <= 1.0);
                    ensure!(
                        way.share.is_some(),
                        "a share is above 0 and at most 1; found {word:?}"
                    );
                }
                (aspect, values) => {
                    let is_known = LASTING.contains(&aspect) || OTHER_ASPECTS.contains(&aspect);
                    ensure!(is_known, "a way has no aspect {aspect:?}");
                    let known = way.classes.entry(aspect.into()).or_default();
                    known.extend(values.split('|').map(String::from));
                }
            }
        }
        Ok(way)
    }
}

impl TryFrom<String> for Way {
    type Error = Error;

    fn try_from(text: String) -> Result<Way> {
        text.parse()
    }
}

impl From<Way> for String {
    fn from(way: Way) -> String {
        way.to_string()
    }
}
