//! What a hunt leaves on disk, and tells the user.

use std::collections::{BTreeSet, HashSet};
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use anyhow::{Result, ensure};
use generated::{Build, Launch};
use report::text::printable;
use report::{Attempt, Status};
use serde_json::json;

use crate::output::say;

const LOG: &str = "kernels.jsonl";
const REPORT_EVERY: usize = 500;

pub struct Record {
    folder: PathBuf,
    tally: Mutex<Tally>,
}

struct Tally {
    log: fs_err::File,
    ran: HashSet<u64>,
    /// The seeds for which the driver printed something.
    noisy: HashSet<u64>,
    last_skip: Option<String>,
    finds: usize,
    duplicates: usize,
    /// Each distinct shrunk find, with what it is made of.
    known: Vec<(Find, BTreeSet<String>)>,
}

/// A kernel that went wrong, and its folder.
pub struct Find {
    seed: u64,
    pub build: Build,
    pub symptom: &'static str,
    folder: PathBuf,
}

impl Find {
    fn name(&self) -> String {
        format!("{}-{}", self.symptom, self.seed)
    }

    /// Replaces the kernel-test file in one step, so that it is whole whenever the hunt ends.
    pub fn keep(&self, launch: &Launch) -> Result<()> {
        let title = format!("Found by clproof hunt from seed {}", self.seed);
        let draft = self.folder.join(".draft");
        fs_err::write(&draft, launch.kernel_test(&title, self.build))?;
        Ok(fs_err::rename(draft, self.folder.join(self.name() + ".cl"))?)
    }
}

impl Record {
    pub fn new(folder: PathBuf) -> Result<Record> {
        fs_err::create_dir_all(&folder)?;
        let tally = Tally {
            log: fs_err::File::create_new(folder.join(LOG))?,
            ran: HashSet::new(),
            noisy: HashSet::new(),
            last_skip: None,
            finds: 0,
            duplicates: 0,
            known: Vec::new(),
        };
        Ok(Record { folder, tally: Mutex::new(tally) })
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().expect("no holder panics")
    }

    pub fn finds(&self) -> usize {
        self.tally().finds
    }

    /// Logs what came of one build of a seed's kernel.
    pub fn note(&self, seed: u64, build: Build, attempt: &Attempt) -> Result<()> {
        let mut line = serde_json::to_value(attempt)?;
        (line["seed"], line["build"]) = (json!(seed), json!(build.name()));
        let mut tally = self.tally();
        tally.log.write_all(format!("{line}\n").as_bytes())?;
        if !attempt.output.is_empty() {
            tally.noisy.insert(seed);
        }
        if attempt.status == Status::Skip {
            tally.last_skip = attempt.message.clone();
        } else if tally.ran.insert(seed) && tally.ran.len().is_multiple_of(REPORT_EVERY) {
            say(&format!("{} kernels so far", tally.ran.len()))?;
        }
        Ok(())
    }

    /// Saves a kernel before any shrinking.
    pub fn open(
        &self,
        seed: u64,
        build: Build,
        symptom: &'static str,
        launch: &Launch,
    ) -> Result<Find> {
        let mut find = Find { seed, build, symptom, folder: self.folder.clone() };
        find.folder.push(find.name());
        fs_err::create_dir(&find.folder)?;
        find.keep(launch)?;
        say(&format!(
            "{}: {} lines, {}",
            find.name(),
            launch.source.lines().count(),
            build.name()
        ))?;
        Ok(find)
    }

    /// Only a kernel that was shrunk to the end has `ingredients`, and can be a duplicate.
    pub fn close(
        &self,
        find: Find,
        lines: usize,
        ingredients: Option<BTreeSet<String>>,
        reproducer: Option<String>,
    ) -> Result<()> {
        let (name, mut tally) = (find.name(), self.tally());
        let is_same = |(other, known): &&(Find, BTreeSet<String>)| {
            other.symptom == find.symptom && Some(known) == ingredients.as_ref()
        };
        if let Some((other, _)) = tally.known.iter().find(is_same) {
            say(&format!("{name}: dropped as a duplicate of {}", other.name()))?;
            tally.duplicates += 1;
            return Ok(fs_err::remove_dir_all(find.folder)?);
        }
        tally.finds += 1;
        let Some(reproducer) = reproducer else {
            return say(&format!(
                "{name}: kept without repro.c, since it does not recur by itself"
            ));
        };
        fs_err::write(find.folder.join("repro.c"), reproducer)?;
        let Some(ingredients) = ingredients else {
            return say(&format!("{name}: kept at {lines} lines, not fully shrunk"));
        };
        let words: Vec<&str> = ingredients.iter().map(String::as_str).collect();
        say(&format!("{name}: shrunk to {lines} lines [{}]", words.join(" ")))?;
        tally.known.push((find, ingredients));
        Ok(())
    }

    pub fn summary(&self, time: Duration) -> String {
        let tally = self.tally();
        printable(&format!(
            "\nKernels: {} in {} s. Finds: {}. Duplicates: {}. Kernels for which the driver printed: {}.\n\
             The finds and {LOG} are in {}",
            tally.ran.len(),
            time.as_secs(),
            tally.finds,
            tally.duplicates,
            tally.noisy.len(),
            self.folder.display(),
        ))
    }

    pub fn ensure_some_kernel_ran(&self) -> Result<()> {
        let tally = self.tally();
        let cause = tally.last_skip.as_deref().unwrap_or("the hunt was stopped first");
        ensure!(!tally.ran.is_empty(), "no kernel ran: {cause}");
        Ok(())
    }
}
