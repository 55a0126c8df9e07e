//! What a hunt leaves on disk, and tells the user.

use std::collections::{BTreeSet, HashSet};
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use anyhow::{Result, ensure};
use generated::Build;
use report::text::printable;
use report::{Attempt, Status};
use runner::Reproducer;
use serde_json::json;

use super::known::Known;
use super::program::Program;
use crate::output::say;

const REPORT_EVERY: usize = 500;

pub struct Record {
    folder: PathBuf,
    /// What is tried: "kernel" or "program".
    noun: &'static str,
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
    /// Each distinct shrunk find, of this hunt or an earlier one.
    known: Vec<Known>,
}

/// A program that went wrong, and its folder.
pub struct Find {
    seed: u64,
    pub symptom: &'static str,
    folder: PathBuf,
}

impl Find {
    fn name(&self) -> String {
        format!("{}-{}", self.symptom, self.seed)
    }

    /// Replaces its file in one step, so that it is whole whenever the hunt ends.
    pub fn keep(&self, program: &Program) -> Result<()> {
        let title = format!("Found by clproof hunt from seed {}", self.seed);
        let (draft, (extension, text)) = (self.folder.join(".draft"), program.file(&title));
        fs_err::write(&draft, text)?;
        Ok(fs_err::rename(draft, self.folder.join(self.name()).with_extension(extension))?)
    }
}

impl Record {
    pub fn new(folder: PathBuf, noun: &'static str, known: Vec<Known>) -> Result<Record> {
        fs_err::create_dir_all(&folder)?;
        let tally = Tally {
            log: fs_err::File::create_new(folder.join(format!("{noun}s.jsonl")))?,
            ran: HashSet::new(),
            noisy: HashSet::new(),
            last_skip: None,
            finds: 0,
            duplicates: 0,
            known,
        };
        Ok(Record { folder, noun, tally: Mutex::new(tally) })
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().expect("no holder panics")
    }

    pub fn finds(&self) -> usize {
        self.tally().finds
    }

    /// Logs what came of a seed's program, or of one build of its kernel.
    pub fn note(&self, seed: u64, build: Option<Build>, attempt: &Attempt) -> Result<()> {
        let mut line = serde_json::to_value(attempt)?;
        line["seed"] = json!(seed);
        if let Some(build) = build {
            line["build"] = json!(build.name());
        }
        let mut tally = self.tally();
        tally.log.write_all(format!("{line}\n").as_bytes())?;
        if !attempt.output.is_empty() {
            tally.noisy.insert(seed);
        }
        if attempt.status == Status::Skip {
            tally.last_skip = attempt.message.clone();
        } else if tally.ran.insert(seed) && tally.ran.len().is_multiple_of(REPORT_EVERY) {
            say(&format!("{} {}s so far", tally.ran.len(), self.noun))?;
        }
        Ok(())
    }

    /// Saves a program before any shrinking.
    pub fn open(&self, seed: u64, symptom: &'static str, program: &Program) -> Result<Find> {
        let mut find = Find { seed, symptom, folder: self.folder.clone() };
        find.folder.push(find.name());
        fs_err::create_dir(&find.folder)?;
        find.keep(program)?;
        let build = program.build().map(|build| format!(", {}", build.name()));
        say(&format!("{}: {}{}", find.name(), program.size(), build.unwrap_or_default()))?;
        Ok(find)
    }

    pub fn known(&self) -> Vec<Known> {
        self.tally().known.clone()
    }

    /// The name of a known find that looks the same.
    pub fn twin(
        &self,
        symptoms: &BTreeSet<&str>,
        ingredients: &BTreeSet<String>,
    ) -> Option<String> {
        let tally = self.tally();
        tally.known.iter().find(|it| it.is_twin(symptoms, ingredients)).map(|it| it.name.clone())
    }

    pub fn count_duplicate(&self) -> Result<()> {
        self.tally().duplicates += 1;
        Ok(())
    }

    pub fn discard(&self, find: Find, twin: &str) -> Result<()> {
        say(&printable(&format!("{}: dropped as a duplicate of {twin}", find.name())))?;
        fs_err::remove_dir_all(find.folder)?;
        self.count_duplicate()
    }

    /// Only a program that was shrunk to the end has `symptoms`, and becomes known.
    pub fn close(
        &self,
        find: Find,
        program: &Program,
        symptoms: Option<&BTreeSet<&str>>,
        reproducer: Option<Reproducer>,
    ) -> Result<()> {
        let (name, size, ingredients) = (find.name(), program.size(), program.ingredients());
        // Another hunter may have been quicker.
        if let Some(twin) = symptoms.and_then(|symptoms| self.twin(symptoms, &ingredients)) {
            return self.discard(find, &twin);
        }
        self.tally().finds += 1;
        let Some(reproducer) = reproducer else {
            return say(&format!(
                "{name}: kept without repro.c, since it does not recur by itself"
            ));
        };
        fs_err::write(find.folder.join("repro.c"), reproducer.source)?;
        let message = reproducer.failure.message.unwrap_or_default();
        fs_err::write(find.folder.join("failure.txt"), message + "\n")?;
        let Some(symptoms) = symptoms else {
            return say(&format!("{name}: kept at {size}, not fully shrunk"));
        };
        let words: Vec<&str> = ingredients.iter().map(String::as_str).collect();
        say(&format!("{name}: shrunk to {size} [{}]", words.join(" ")))?;
        let known = Known {
            name,
            symptoms: symptoms.iter().map(|it| it.to_string()).collect(),
            ingredients,
        };
        known.save_in(&find.folder)?;
        self.tally().known.push(known);
        Ok(())
    }

    pub fn summary(&self, time: Duration) -> String {
        let (tally, noun) = (self.tally(), self.noun);
        let title = noun[..1].to_uppercase() + &noun[1..];
        printable(&format!(
            "\n{title}s: {} in {} s. Finds: {}. Duplicates: {}. {title}s for which the driver printed: {}.\n\
             The finds and {noun}s.jsonl are in {}",
            tally.ran.len(),
            time.as_secs(),
            tally.finds,
            tally.duplicates,
            tally.noisy.len(),
            self.folder.display(),
        ))
    }

    pub fn ensure_something_ran(&self) -> Result<()> {
        let tally = self.tally();
        let cause = tally.last_skip.as_deref().unwrap_or("the hunt was stopped first");
        ensure!(!tally.ran.is_empty(), "no {} ran: {cause}", self.noun);
        Ok(())
    }
}
