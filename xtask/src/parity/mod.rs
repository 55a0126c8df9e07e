//! `cargo xtask parity`: checks the claims and the forecast against a build of the Khronos suite.

mod builtins;
mod gaps;
pub mod khronos;
mod lists;
mod score;
#[path = "../../../crates/tracer/src/format.rs"]
mod tracer;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use faults::Kind;
use report::khronos::Wildcards;

use crate::drivers::Environment;
use crate::judging::judge_bug;
use crate::results;
use crate::run::any_driver;
use crate::shell::{build, emptied, output, say, target};
use crate::trials::{self, Host, Trial};
use khronos::{Suite, Verdict};
use score::Pair;

/// By `executable:test`, the cases that claim it.
type Claims = BTreeMap<String, Vec<String>>;

#[derive(clap::Args)]
pub struct Args {
    /// A build folder of the Khronos suite
    #[arg(value_name = "KHRONOS_BUILD")]
    khronos: PathBuf,
    /// Only these tests, such as `test_api:get_*`
    tests: Vec<String>,
    /// Compare under this fault: TESTS on this machine's driver, or else the tests that the
    /// catching cases of its trial claim
    #[arg(long, value_name = "FAULT", conflicts_with = "draw")]
    fault: Option<String>,
    /// Compare under each of N bugs, drawn by --seed
    #[arg(long, value_name = "N", conflicts_with = "tests")]
    draw: Option<usize>,
    #[arg(long, default_value_t = 1, requires = "draw")]
    seed: u64,
    /// The time for each Khronos executable; the tests that do not end in it are cut
    #[arg(long, default_value_t = 600)]
    seconds: u32,
    /// Keep the results here. Khronos's verdicts and our run are taken from there if they exist
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Take clproof, the tracer and the faults from this folder instead of building them
    #[arg(long, value_name = "DIR")]
    built: Option<PathBuf>,
}

struct Parity<'a> {
    args: &'a Args,
    built: PathBuf,
    /// Of the tests that the build has.
    claims: Claims,
}

pub fn parity(args: &Args) -> Result<()> {
    let is_built = |path: &str| khronos::executable(&args.khronos, path).is_ok();
    let tests: BTreeSet<String> =
        lists::tests().filter(|it| is_built(it.0)).map(|it| it.1).collect();
    ensure!(
        !tests.is_empty(),
        "{} holds no executable of the Khronos suite",
        args.khronos.display()
    );
    for pattern in &args.tests {
        let patterns = Wildcards::new(pattern.trim_start_matches('!'));
        let is_known = tests.iter().any(|test| patterns.take_in(test));
        ensure!(is_known, "no test of this build matches {pattern:?}; write it as test_api:NAME");
    }
    let packages = "-p clproof -p clproof-faults -p clproof-tracer";
    let built = fs_err::canonicalize(args.built.clone().map_or_else(|| build(packages), Ok)?)?;
    let out = args.out.clone().map_or_else(|| emptied(target().join("parity")), Ok)?;
    fs_err::create_dir_all(&out)?;
    let out = fs_err::canonicalize(out)?;

    let mut claims: Claims = Claims::new();
    for row in results::listed(&built.join("clproof"), &[])? {
        let claimed = row["khronos"].as_array().into_iter().flatten().filter_map(|it| it.as_str());
        for test in claimed.filter(|test| tests.contains(*test)) {
            claims.entry(test.into()).or_default().extend(row["case"].as_str().map(String::from));
        }
    }
    let parity = Parity { args, built, claims };
    let (pairs, open_gaps) = match (&args.fault, args.draw) {
        (Some(fault), _) if !args.tests.is_empty() => {
            let driver = any_driver(&parity.built.join("clproof"))?;
            (parity.compare(&parity.under(&driver, fault), &parity.chosen(), &out)?, 0)
        }
        (None, None) => parity.on_driver(&out)?,
        _ => (parity.under_faults(&out)?, 0),
    };
    ensure!(!pairs.is_empty(), "no Khronos test ended, so nothing was compared");
    fs_err::write(out.join("verdicts.tsv"), score::table(&pairs))?;
    println!("{}\nEvery verdict, gap and log is in {}", score::summary(&pairs), out.display());
    let false_passes = pairs.iter().filter(|pair| pair.is_false_pass()).count();
    ensure!(
        false_passes + open_gaps == 0,
        "{false_passes} false passes, {open_gaps} gaps with no reason"
    );
    Ok(())
}

/// A run of every case is kept. A run for some tests is made anew, since more may have ended.
fn our_run(out: &Path) -> PathBuf {
    Some(out.join("run")).filter(|whole| whole.exists()).unwrap_or(out.join("some-cases"))
}

impl Parity<'_> {
    fn clproof(&self, environment: &Environment) -> Command {
        let mut command = Command::new(self.built.join("clproof"));
        command.envs(environment.clone());
        command
    }

    fn chosen(&self) -> Vec<String> {
        let patterns = Wildcards::new(&self.args.tests.join(" "));
        let is_chosen = |test: &&String| self.args.tests.is_empty() || patterns.take_in(test);
        self.claims.keys().filter(is_chosen).cloned().collect()
    }

    /// Also gives the number of gaps that have no reason.
    fn on_driver(&self, out: &Path) -> Result<(Vec<Pair>, usize)> {
        let (clproof, traces) = (self.built.join("clproof"), out.join("traces"));
        fs_err::create_dir_all(&traces)?;
        // In front of the user's own layers, such as the GL bridge.
        let layers = std::env::var_os("OPENCL_LAYERS").into_iter();
        let layers = layers.chain([self.built.join("libtracer.so").into()]).collect::<Vec<_>>();
        let mut environment = any_driver(&clproof)?;
        environment.push(("OPENCL_LAYERS", layers.join(":".as_ref())));
        environment.push((tracer::VARIABLE, traces.clone().into()));
        let pairs = self.compare(&environment, &self.chosen(), out)?;
        if pairs.is_empty() {
            return Ok((pairs, 0));
        }

        let results = results::read(&clproof, &our_run(out))?;
        let has_run = |case: &String| results.get(case).is_some_and(|it| it["status"] != "skip");
        // Only a pass vouches for anything, and after a failure a trace may end early.
        let is_vouched = |pair: &&Pair| {
            let is_supported = pair.khronos != Verdict::Skip;
            pair.forecast == "pass" && is_supported && self.claims[&pair.test].iter().any(has_run)
        };
        let tests: Vec<&String> = pairs.iter().filter(is_vouched).map(|pair| &pair.test).collect();
        let gaps = gaps::find(&tests, out, &traces, (&self.claims, &results))?;
        let mut table = String::from("test\tuses\tother cases use it\treason\n");
        let mut open: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for gap in &gaps {
            let (elsewhere, reason) = (gap.is_used_elsewhere, gap.reason.unwrap_or_default());
            table += &format!("{}\t{}\t{elsewhere}\t{reason}\n", gap.test, gap.word);
            if gap.reason.is_none() {
                open.entry(&gap.test).or_default().push(&gap.word);
            }
        }
        fs_err::write(out.join("gaps.tsv"), table)?;
        open.iter().for_each(|(test, words)| println!("{test} alone uses {}", words.join(" ")));
        let open: usize = open.values().map(Vec::len).sum();
        println!(
            "The traces of {} tests have {} gaps, {open} with no reason.",
            tests.len(),
            gaps.len()
        );
        Ok((pairs, open))
    }

    fn under_faults(&self, out: &Path) -> Result<Vec<Pair>> {
        let is_plain = |trial: &Trial| matches!(trial.host, Host::Linux(_)) && !trial.has_gl_bridge;
        let bugs = faults::all().filter(|fault| fault.kind == Kind::Bug).map(|fault| fault.name);
        let mut names: Vec<&str> =
            self.args.fault.as_deref().map_or_else(|| bugs.collect(), |it| vec![it]);
        fastrand::Rng::with_seed(self.args.seed).shuffle(&mut names);
        let (mut pairs, mut compared): (Vec<Pair>, usize) = (Vec::new(), 0);
        for name in names {
            let has_it = |trial: &Trial| trial.each_fault().any(|fault| fault.name == name);
            let trial = trials::all().filter(is_plain).find(has_it);
            if trial.is_none() && self.args.draw.is_some() {
                continue;
            }
            let trial = trial
                .with_context(|| format!("{name} is no bug with a trial on a plain driver"))?;
            let found = self.in_trial(&trial, &out.join(name))?;
            let ended = found.iter().filter(|pair| pair.khronos != Verdict::Cut).count();
            say(&format!("{name}: {ended} of {} tests ended", found.len()));
            compared += usize::from(ended > 0);
            pairs.extend(
                found.into_iter().map(|it| Pair { label: format!("{name} {}", it.test), ..it }),
            );
            if Some(compared) == self.args.draw {
                break;
            }
        }
        Ok(pairs)
    }

    fn under(&self, driver: &Environment, faults: &str) -> Environment {
        let layer = ("OPENCL_LAYERS", self.built.join("libfaults.so").into());
        [&driver[..], &[layer, (faults::VARIABLE, faults.into())]].concat()
    }

    fn in_trial(&self, trial: &Trial, out: &Path) -> Result<Vec<Pair>> {
        let (Host::Linux(driver) | Host::Wine(driver)) = trial.host;
        let mut driver = driver.install_for_speed()?;
        // Khronos asks for the default device, which rusticl 22.3 does not have.
        driver.push(("CL_DEVICE_TYPE", "cpu".into()));
        let clproof = self.built.join("clproof");
        let run = |faults: &str| {
            results::of_run(&clproof, self.clproof(&self.under(&driver, faults)), trial.args)
        };
        let (control, faulty) = (run(trial.control)?, run(&trial.faults)?);
        let (_, _, catching) = judge_bug(trial, &control, &faulty);
        let mut tests = self.chosen();
        tests.retain(|test| self.claims[test].iter().any(|case| catching.contains(&&**case)));
        self.compare(&self.under(&driver, &trial.faults), &tests, out)
    }

    fn compare(
        &self,
        environment: &Environment,
        tests: &[String],
        out: &Path,
    ) -> Result<Vec<Pair>> {
        let devices = output(self.clproof(environment).arg("devices"))?;
        let kind = devices.lines().find_map(|line| line.trim().strip_prefix("type"));
        let is_cpu = kind.is_some_and(|kind| kind.contains("cpu"));
        let (build, seconds) = (&*self.args.khronos, self.args.seconds.into());
        let verdicts = Suite { build, environment, is_cpu, seconds, out }.run(tests)?;

        let (clproof, whole) = (self.built.join("clproof"), out.join("run"));
        if !whole.exists() && tests.len() == self.claims.len() {
            results::of_run_in(&clproof, self.clproof(environment), "", &whole)?;
        } else if !whole.exists() {
            let ended = tests.iter().filter(|test| verdicts[*test] != Verdict::Cut);
            let cases: BTreeSet<&str> =
                ended.flat_map(|it| &self.claims[it]).map(|it| &**it).collect();
            if cases.is_empty() {
                return Ok(Vec::new());
            }
            let (cases, part) = (Vec::from_iter(cases).join(" "), emptied(our_run(out))?);
            results::of_run_in(&clproof, self.clproof(environment), &cases, &part)?;
        }
        let run = our_run(out);
        let forecast =
            output(self.clproof(environment).arg("report").arg(run).arg("--format=khronos"))?;
        let forecast: BTreeMap<String, String> = serde_json::from_str(&forecast)?;
        let pair = |(test, khronos): (String, Verdict)| Pair {
            label: test.clone(),
            forecast: forecast[&test].clone(),
            test,
            khronos,
        };
        Ok(verdicts.into_iter().map(pair).collect())
    }
}
