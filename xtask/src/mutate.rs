//! `cargo xtask mutate`: proves the cases against drivers that are broken on purpose.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use faults::Kind;
use tempfile::TempDir;

use crate::drivers::{Driver, Environment};
use crate::gl_bridge;
use crate::judging::{Named, judge_bug, judge_named_bug, judge_oddity, turns_red};
use crate::replay::Reproducer;
use crate::results::{self, Results};
use crate::shell::{LeftOut, apt, emptied, target};
use crate::test::C_TOOLS;
use crate::trials::{self, Host, Trial};
use crate::windows::{Front, Wine};

/// Families that no fault can turn from `pass` to `fail`, and why.
const UNPROVABLE: [(&str, &str); 3] = [
    ("endurance.exit", "it can only warn"),
    ("program.built_in_kernels", "no driver at hand passes it"),
    ("program.unload_error", "it can only warn"),
];

/// How `clproof repro` refuses a failure that C cannot express.
const INEXPRESSIBLE: &str = "cannot be written as a C program";
const OUR_OMISSION: &str = "not recorded as data";

/// Lavapipe for the emulation of external memory, and the headers for its reproducers.
pub const VULKAN: &[&str] = &["libvulkan1", "libvulkan-dev", "mesa-vulkan-drivers"];

/// Some faults are races.
const MOST_REPLAYS: usize = 5;

const MOST_NAMED: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    All,
    /// All, and on Linux a reproducer for each fault and each family.
    Reproducers,
    /// Only the trials that are marked so.
    Short,
}

struct Lab {
    built: PathBuf,
    /// `None` for a host that could not be had.
    hosts: BTreeMap<Host, Option<Environment>>,
    wine: Option<Wine>,
    /// The results without a fault.
    controls: BTreeMap<(Host, &'static str, String), Results>,
    /// Holds the latest run.
    scratch: TempDir,
    left_out: LeftOut,
}

/// `built` holds clproof, the faults and the GL bridge.
pub fn mutate(built: &Path, filters: &[&str], scope: Scope) -> Result<()> {
    apt(if scope == Scope::Reproducers { C_TOOLS } else { &["ocl-icd-libopencl1"] })?;
    let clproof = built.join("clproof");
    let family_of = results::families(&clproof, &[])?;
    let (trials, chosen) = choose(&clproof, filters)?;
    if trials.iter().any(|trial| trial.has_gl_bridge) {
        apt(gl_bridge::PACKAGES)?;
    }
    if trials.iter().any(|trial| trial.args.contains("vulkan")) {
        apt(VULKAN)?;
    }
    // A family must be proved only where the filter takes in all of it.
    let mut unproved: BTreeSet<&String> = chosen.values().collect();
    for (_, family) in family_of.iter().filter(|(case, _)| !chosen.contains_key(*case)) {
        unproved.remove(family);
    }

    let mut lab = Lab::new(built)?;
    let (mut good, mut bad, mut untried) = (0, 0, BTreeSet::new());
    let mut reproduced = BTreeSet::new();
    for trial in &trials {
        let is_wanted = scope != Scope::Short || trial.is_short;
        let Some((control, faulty)) = is_wanted.then(|| lab.try_out(trial)).transpose()?.flatten()
        else {
            untried.extend(trial.filters());
            continue;
        };
        let is_bug = trial.each_fault().any(|fault| fault.kind == Kind::Bug);
        let changes: Named = match Vec::from_iter(trial.changes.split_whitespace()) {
            filters if filters.is_empty() => Named::new(),
            filters => results::families(&clproof, &filters)?,
        };
        let (holds, word, cases) = match (is_bug, changes.is_empty()) {
            (true, true) => judge_bug(trial, control, &faulty),
            (true, false) => judge_named_bug(&changes, control, &faulty),
            (false, _) => judge_oddity(&changes, control, &faulty),
        };
        println!("{word:<11} {}: {}", trial.faults, named(&cases));
        *(if holds { &mut good } else { &mut bad }) += 1;
        if holds && is_bug {
            let reproduces = scope == Scope::Reproducers && matches!(trial.host, Host::Linux(_));
            // A crash would fail any case at all, so it proves none.
            let failed = cases.into_iter().filter(|case| faulty[*case]["status"] == "fail");
            for (index, case) in failed.enumerate() {
                unproved.remove(&family_of[case]);
                if reproduces && (reproduced.insert(&family_of[case]) || index == 0) {
                    *(if lab.reproduces(trial, case)? { &mut good } else { &mut bad }) += 1;
                }
            }
        }
    }
    let out_of_reach: BTreeSet<String> = match Vec::from_iter(untried) {
        filters if filters.is_empty() => BTreeSet::new(),
        filters => results::families(&clproof, &filters)?.into_values().collect(),
    };
    let (untried, unproved): (Vec<&String>, Vec<&String>) =
        unproved.into_iter().partition(|family| out_of_reach.contains(*family));
    if !untried.is_empty() {
        println!("unproved    {} families, whose trials were left out", untried.len());
    }
    for family in unproved {
        if let Some((_, why)) = UNPROVABLE.iter().find(|(name, _)| name == family) {
            println!("unproved    {family}: {why}");
        } else {
            println!("UNPROVED    {family}: no fault fails this family");
            bad += 1;
        }
    }
    lab.left_out.report();
    println!("mutate: {good} passed, {bad} failed");
    ensure!(bad == 0, "the cases are not proved");
    Ok(())
}

/// Counts the bugs that a run with `--budget` catches, of those that are tried on Linux. Only its
/// cases in the families of a bug's trials are run, so the true share may be higher.
pub fn under_budget(built: &Path, seconds: u64) -> Result<()> {
    apt(&[&["ocl-icd-libopencl1"], gl_bridge::PACKAGES, VULKAN].concat())?;
    let (clproof, mut lab) = (built.join("clproof"), Lab::new(built)?);
    let family_of = results::families(&clproof, &[])?;
    let mut planner = Command::new(&clproof);
    let everything = lab.scratch.path().join("skips.txt");
    fs_err::write(&everything, ".+")?;
    planner.envs(Driver::Intel.install()?).env("CLPROOF_SKIPS", everything);
    let chosen = results::of_run(&clproof, planner, &format!("--budget {seconds}"))?;

    let mut caught: BTreeMap<String, bool> = BTreeMap::new();
    let mut controls: BTreeMap<(Host, bool, &str, String), Results> = BTreeMap::new();
    for trial in trials::all().filter(|trial| matches!(trial.host, Host::Linux(_))) {
        let is_bug = trial.each_fault().any(|fault| fault.kind == Kind::Bug);
        if !is_bug || caught.get(&trial.faults) == Some(&true) {
            continue;
        }
        let Some(driver) = lab.driver(trial.host)? else { continue };
        let aimed: BTreeSet<String> =
            results::families(&clproof, &trial.filters())?.into_values().collect();
        let cases = chosen.keys().filter(|case| aimed.contains(&family_of[*case]));
        let cases = cases.cloned().collect::<Vec<String>>().join(" ");
        let run = |faults: &str| {
            let mut runner = Command::new(&clproof);
            runner.envs(lab.under(&trial, &driver, faults));
            results::of_run(&clproof, runner, &format!("--no-join {cases}"))
        };
        let key = (trial.host, trial.has_gl_bridge, trial.control, cases.clone());
        if !cases.is_empty() && !controls.contains_key(&key) {
            controls.insert(key.clone(), run(trial.control)?);
        }
        let is_caught = !cases.is_empty() && turns_red(&controls[&key], &run(&trial.faults)?);
        println!("{:<11} {}", if is_caught { "caught" } else { "missed" }, trial.faults);
        caught.insert(trial.faults.clone(), is_caught);
    }
    lab.left_out.report();
    let count = caught.values().filter(|is_caught| **is_caught).count();
    println!("mutate: a budget of {seconds} s catches {count} of {} bugs", caught.len());
    Ok(())
}

/// The trials to make, and the cases that the filters select, with their families.
fn choose(clproof: &Path, filters: &[&str]) -> Result<(Vec<Trial>, BTreeMap<String, String>)> {
    if let Some((wanted, _)) = filters.iter().find_map(|filter| faults::find(filter)) {
        ensure!(filters.len() == 1, "{} is a fault, and must be the only filter", wanted.name);
        let has_it = |trial: &Trial| trial.each_fault().any(|fault| fault.name == wanted.name);
        let trials: Vec<Trial> = trials::all().filter(has_it).collect();
        ensure!(!trials.is_empty(), "{} is for the runner's own tests", wanted.name);
        return Ok((trials, BTreeMap::new()));
    }
    let chosen = results::families(clproof, filters)?;
    if filters.is_empty() {
        return Ok((trials::all().collect(), chosen));
    }
    // Listing takes a while, so trials of other groups are ruled out first, and the rest share lists.
    let may_be_chosen = |filter: &&str| {
        let start = filter.split(['*', '?', '[', '{']).next().unwrap_or_default();
        chosen.keys().any(|case| case.starts_with(start))
    };
    let (mut trials, mut is_aimed) = (Vec::new(), BTreeMap::new());
    for trial in trials::all().filter(|trial| trial.filters().iter().any(may_be_chosen)) {
        if !is_aimed.contains_key(trial.args) {
            let cases = results::families(clproof, &trial.filters())?;
            is_aimed.insert(trial.args, cases.keys().any(|case| chosen.contains_key(case)));
        }
        if is_aimed[trial.args] {
            trials.push(trial);
        }
    }
    ensure!(!trials.is_empty(), "no fault is aimed at these cases");
    Ok((trials, chosen))
}

fn named(cases: &[&str]) -> String {
    match cases.len() {
        0 => "no case".into(),
        1..=MOST_NAMED => cases.join(" "),
        count => format!("{count} cases, from {} to {}", cases[0], cases[count - 1]),
    }
}

impl Lab {
    fn new(built: &Path) -> Result<Lab> {
        Ok(Lab {
            built: built.into(),
            hosts: BTreeMap::new(),
            wine: None,
            controls: BTreeMap::new(),
            scratch: tempfile::tempdir()?,
            left_out: LeftOut::default(),
        })
    }

    /// The results without the fault and with it, unless the trial's host cannot be had.
    fn try_out(&mut self, trial: &Trial) -> Result<Option<(&Results, Results)>> {
        let Some(driver) = self.driver(trial.host)? else { return Ok(None) };
        let key = (trial.host, trial.args, trial.control.to_owned());
        if !self.controls.contains_key(&key) {
            self.controls.insert(key.clone(), self.run(trial, &driver, trial.control)?);
        }
        let faulty = self.run(trial, &driver, &trial.faults)?;
        // The run under an oddity is the control of the bugs that are tried against it.
        if trial.each_fault().all(|fault| fault.kind == Kind::Oddity) {
            self.controls.insert((trial.host, trial.args, trial.faults.clone()), faulty.clone());
        }
        Ok(Some((&self.controls[&key], faulty)))
    }

    fn driver(&mut self, host: Host) -> Result<Option<Environment>> {
        if !self.hosts.contains_key(&host) {
            let installed = match host {
                Host::Wine(driver) if self.wine.is_none() => Wine::install().and_then(|wine| {
                    self.wine = Some(wine);
                    driver.install_for_speed()
                }),
                Host::Linux(driver) | Host::Wine(driver) => driver.install_for_speed(),
            };
            self.hosts
                .insert(host, self.left_out.unless(&format!("the trials on {host:?}"), installed)?);
        }
        Ok(self.hosts[&host].clone())
    }

    fn under(&self, trial: &Trial, driver: &Environment, faults: &str) -> Environment {
        let faults_layer = self.built.join("libfaults.so");
        let layer = match trial.has_gl_bridge {
            true => gl_bridge::layers(&self.built, Some(&faults_layer)),
            false => ("OPENCL_LAYERS", faults_layer.into()),
        };
        [&driver[..], &[layer, (faults::VARIABLE, faults.into())]].concat()
    }

    /// Whether the reproducer of a `case` that failed in the latest run tells the fault from none.
    fn reproduces(&mut self, trial: &Trial, case: &str) -> Result<bool> {
        let driver = self.driver(trial.host)?.unwrap_or_default();
        let (faulty, sound) =
            (self.under(trial, &driver, &trial.faults), self.under(trial, &driver, trial.control));
        let (clproof, run) = (self.built.join("clproof"), self.scratch.path().join("run"));
        let folder = target().join("reproducers").join(&trial.faults).join(case);
        let show = || {
            let built = Reproducer::build(&clproof, &faulty, (&run, case), folder.clone())?;
            built.shows(&faulty, "fail").map(|_| built)
        };
        let shown = (1..MOST_REPLAYS).fold(show(), |shown, _| shown.or_else(|_| show()));
        let outcome = shown.and_then(|built| built.passes(&clproof, &sound));
        let (holds, word, why) = match outcome.map_err(|error| format!(": {error:#}")) {
            Ok(()) => (true, "reproduced", String::new()),
            Err(why) if why.contains(INEXPRESSIBLE) && !why.contains(OUR_OMISSION) => {
                (true, "no program", why)
            }
            Err(why) => (false, "BAD PROGRAM", why),
        };
        println!("{word:<11} {}: {case}{why}", trial.faults);
        Ok(holds)
    }

    fn run(&self, trial: &Trial, driver: &Environment, faults: &str) -> Result<Results> {
        let clproof = self.built.join("clproof");
        let mut runner;
        if let (Host::Wine(_), Some(wine)) = (trial.host, &self.wine) {
            runner = wine.clproof(Front::Faults);
            runner.envs(driver.clone()).env(faults::VARIABLE, faults);
        } else {
            runner = Command::new(&clproof);
            runner.envs(self.under(trial, driver, faults));
        }
        results::of_run_in(&clproof, runner, trial.args, &emptied(self.scratch.path().join("run"))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_must_be_the_only_filter() {
        const FAULT: &str = "reduce_min_compares_signed";
        let never_run = Path::new("no-such-clproof");
        let (trials, _) = choose(never_run, &[FAULT]).unwrap();
        assert!(!trials.is_empty() && trials.iter().all(|trial| trial.faults.contains(FAULT)));
        for filters in [[FAULT, "workgroups"], ["workgroups", FAULT]] {
            let error = choose(never_run, &filters).err().expect("the filters are refused");
            assert_eq!(
                error.to_string(),
                format!("{FAULT} is a fault, and must be the only filter")
            );
        }
    }
}
