//! `run.json`, and a run as it is read back.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::summary::counted;
use crate::{CaseResult, EXIT, Expectations, Extent, PartResult, Status};

/// Raised only with a migration from every earlier version.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Device {
    /// Its place in `clproof devices`.
    pub index: usize,
    pub platform: String,
    pub name: String,
    pub version: String,
    pub driver: String,
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Device { index, platform, name, version, driver } = self;
        write!(f, "device {index}: {name} ({platform}, {}, driver {driver})", version.trim())
    }
}

/// The settings that may differ where a run is resumed, and between its shards.
const CHANGEABLE: [&str; 4] = ["timeout", "skips", "allow_all_skipped", "titles"];

/// Everything that the user chose and that can change a result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub filters: Vec<String>,
    pub depth: String,
    pub seed: u64,
    /// As `K/N`.
    pub shard: Option<String>,
    /// In seconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub budget: Option<u64>,
    /// Without it, the runner chooses each limit.
    pub timeout: Option<u64>,
    pub retries: u32,
    pub variant: Option<String>,
    pub join: bool,
    /// How many times each case runs, if more than once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeat: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub build_options: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adapter: Option<String>,
    /// One path is written by itself, and several as a list.
    #[serde(default, skip_serializing_if = "Vec::is_empty", with = "one_or_many")]
    pub kernel_tests: Vec<PathBuf>,
    /// Absent for "source".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compile: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compiler: Option<PathBuf>,
    /// Aspects, each with a value that the run kept to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only: Vec<(String, String)>,
    pub opencl_library: Option<PathBuf>,
    /// Absent in older runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allow_all_skipped: Option<bool>,
    #[serde(flatten)]
    pub expectations: Expectations,
}

impl Settings {
    pub fn is_smoke(&self) -> bool {
        self.depth == "smoke"
    }
}

mod one_or_many {
    use std::path::PathBuf;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(paths: &[PathBuf], out: S) -> Result<S::Ok, S::Error> {
        if let [path] = paths { path.serialize(out) } else { paths.serialize(out) }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<PathBuf>, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Paths {
            One(Option<PathBuf>),
            Many(Vec<PathBuf>),
        }
        Ok(match Paths::deserialize(from)? {
            Paths::One(path) => path.into_iter().collect(),
            Paths::Many(paths) => paths,
        })
    }
}

/// A case that a run is to run, or to run its share of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Planned {
    pub case: String,
    /// Its section of the specification.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub spec: String,
    /// Of all its repeats together.
    pub parts: u32,
    /// Where other shards have the rest of the parts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub only_parts: Option<Vec<u32>>,
}

impl Planned {
    pub fn own_parts(&self) -> Vec<u32> {
        self.only_parts.clone().unwrap_or_else(|| (0..self.parts).collect())
    }
}

/// What the filters took, and a budget did not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    pub cases: usize,
    /// Those of which no case was chosen.
    pub families: Vec<String>,
}

/// The contents of `run.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    /// The version of clproof.
    pub clproof: String,
    /// The revision of the specification.
    pub specification: String,
    pub settings: Settings,
    pub device: Device,
    /// Absent in older runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub is_cpu: Option<bool>,
    /// Those that the device lists, and that no case tests.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub untested_extensions: Vec<String>,
    /// Of each extension that the device lists, if it gives one. Absent in older runs.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub extension_revisions: BTreeMap<String, Option<String>>,
    pub plan: Vec<Planned>,
    /// Under a budget.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_out: Option<LeftOut>,
    /// In a shard: a digest of the work of all shards.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub whole_plan: Option<String>,
}

impl Manifest {
    /// How a run at smoke depth or under a budget falls short of one that takes its cases whole.
    pub fn shortfall(&self) -> Option<String> {
        let smoke = self.settings.is_smoke().then(|| "smoke depth tries few inputs".to_string());
        let left_out = self.left_out.as_ref().map(|it| it.cases).filter(|cases| *cases > 0);
        let budget =
            left_out.map(|cases| format!("the budget left out {}", counted(cases, "case")));
        let ways: Vec<String> = smoke.into_iter().chain(budget).collect();
        (!ways.is_empty()).then(|| ways.join(", and "))
    }

    /// What keeps `other` from continuing this run, one phrase each.
    pub fn differences(&self, other: &Manifest) -> Vec<String> {
        let mut found = Vec::new();
        if self.device != other.device {
            found.push(format!("it ran on {}, and this is {}", self.device, other.device));
        }
        if self.clproof != other.clproof {
            found.push(format!("clproof was version {}, and is {}", self.clproof, other.clproof));
        }
        let fields =
            |settings: &Settings| serde_json::to_value(settings).expect("settings are plain data");
        let (before, now) = (fields(&self.settings), fields(&other.settings));
        let names = [&before, &now].into_iter().flat_map(Value::as_object).flat_map(Map::keys);
        for name in names.collect::<BTreeSet<&String>>() {
            let was = &before[name];
            if *was == now[name] || CHANGEABLE.contains(&name.as_str()) {
                continue;
            }
            found.push(match () {
                _ if name == "ways" => "the baseline had other #: lines".into(),
                _ if was.is_object() || now[name].is_object() => {
                    format!("{name} had other entries")
                }
                _ => format!("{name} was {was}, and is {}", now[name]),
            });
        }
        let work = |plan: &[Planned]| -> Vec<Planned> {
            plan.iter().map(|planned| Planned { spec: String::new(), ..planned.clone() }).collect()
        };
        if found.is_empty() && work(&self.plan) != work(&other.plan) {
            found.push("this build of clproof has other cases or parts".into());
        }
        found
    }
}

/// Why the driver kept cases from being run. It fails the run, until `--resume` finishes them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stoppage {
    pub cause: String,
    /// The cases that were under way when the device was lost.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub under_way: Vec<String>,
}

/// A finished or partial run.
#[derive(Clone, Debug)]
pub struct Run {
    pub folder: PathBuf,
    pub manifest: Manifest,
    pub results: Vec<CaseResult>,
    /// By name, of cases with more than one part.
    pub parts: BTreeMap<String, Vec<PartResult>>,
    pub stoppages: Vec<Stoppage>,
    /// What a sanitizer or the like said as a worker exited. Any of them fails the run.
    pub exit_reports: Vec<String>,
}

impl Run {
    pub fn parts_of(&self, case: &str) -> Vec<PartResult> {
        self.parts.get(case).cloned().unwrap_or_default()
    }

    pub fn add_part(&mut self, part: PartResult) {
        self.parts.entry(part.case.clone()).or_default().push(part);
    }

    /// How many of the planned cases have a result.
    pub fn ended(&self) -> usize {
        self.results.iter().filter(|result| result.case != EXIT).count()
    }

    /// What fails the run and is no result: the causes of stoppages, and the reports at exit.
    pub fn troubles(&self) -> impl Iterator<Item = &String> {
        self.stoppages.iter().map(|stoppage| &stoppage.cause).chain(&self.exit_reports)
    }

    /// The planned cases without a result, each with what its finished parts come to so far.
    pub fn open_cases(&self) -> Vec<(&Planned, usize, Option<CaseResult>)> {
        let done: HashSet<&str> = self.results.iter().map(|result| result.case.as_str()).collect();
        let open =
            self.manifest.plan.iter().filter(|planned| !done.contains(planned.case.as_str()));
        open.map(|planned| {
            let parts = self.parts_of(&planned.case);
            let (done, settings) = (parts.len(), &self.manifest.settings);
            (planned, done, (done > 0).then(|| settings.conclude(parts, Extent::SomeParts)))
        })
        .collect()
    }

    /// How many cases have work left in this folder.
    pub fn unfinished(&self) -> usize {
        let is_done = |planned: &Planned, parts: usize| {
            planned.only_parts.as_ref().is_some_and(|own| own.len() == parts)
        };
        self.open_cases().iter().filter(|(planned, parts, _)| !is_done(planned, *parts)).count()
    }

    /// The results, and then the provisional ones of cases that have only some parts here.
    pub fn known_results(&self) -> Vec<CaseResult> {
        let provisional = self.open_cases().into_iter().filter_map(|(_, _, result)| result);
        self.results.iter().cloned().chain(provisional).collect()
    }

    pub fn has_bad_verdict(&self) -> bool {
        self.troubles().next().is_some()
            || self.known_results().iter().any(|result| result.verdict.is_bad())
    }

    /// Whether the run is over and tested nothing.
    pub fn skipped_everything(&self) -> bool {
        self.unfinished() == 0
            && self.known_results().iter().all(|result| result.attempt.status == Status::Skip)
    }

    /// The same, unless that is allowed. A shard may skip entirely, since `merge` judges the whole.
    pub fn wrongly_skipped_everything(&self) -> bool {
        let Settings { shard, allow_all_skipped, .. } = &self.manifest.settings;
        let is_share = shard.as_ref().is_some_and(|shard| shard != "1/1");
        !is_share && *allow_all_skipped != Some(true) && self.skipped_everything()
    }

    pub fn counts(&self) -> BTreeMap<Status, usize> {
        let mut counts = BTreeMap::new();
        for result in &self.results {
            *counts.entry(result.attempt.status).or_default() += 1;
        }
        counts
    }

    /// The whole run as one JSON document.
    pub fn to_json(&self) -> Value {
        let open: Vec<Value> = self
            .open_cases()
            .into_iter()
            .map(|(planned, done, so_far)| {
                serde_json::json!({ "case": planned.case, "parts": planned.parts, "parts_done": done, "so_far": so_far })
            })
            .collect();
        serde_json::json!({
            "run": self.manifest,
            "complete": self.unfinished() == 0,
            "as_expected": self.unfinished() == 0 && !self.has_bad_verdict(),
            "shortfall": self.manifest.shortfall(),
            "counts": self.counts(),
            "results": self.results,
            "open": open,
            "exit_reports": self.exit_reports,
            "stoppages": self.stoppages,
        })
    }
}
