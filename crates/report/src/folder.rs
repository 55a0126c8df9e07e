//! The folder of a run: written line by line, so that whatever has ended survives a kill.

use std::collections::{BTreeMap, HashSet};
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use fs_err::{File, OpenOptions};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::baseline::way_line;
use crate::{
    CaseResult, EXIT, FORMAT, Manifest, PartResult, Run, Status, Stoppage, Verdict, lines,
};

const MANIFEST: &str = "run.json";
const RESULTS: &str = "results.jsonl";
const PARTS: &str = "parts.jsonl";
const EXIT_REPORTS: &str = "exit-reports.jsonl";
const STOPPAGES: &str = "stoppages.jsonl";
pub(crate) const SKIPS: &str = "skips.txt";
const FAILURES: &str = "failures.csv";
const PICTURES: &str = "pictures";
const LOCK: &str = ".lock";

/// A driver can take the whole machine down, so lines are also forced to disk this often.
const SYNC_INTERVAL: Duration = Duration::from_secs(1);

impl Run {
    /// Reads a folder, also while a run is still writing it.
    pub fn read(folder: &Path) -> Result<Run> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }

        let path = folder.join(MANIFEST);
        ensure!(path.exists(), "{} holds no run: it has no {MANIFEST}", folder.display());
        let text = lines::read(&path)?;
        let (text, name) = (text.as_str(), || path.display().to_string());
        let Versioned { format } = serde_json::from_str(text).with_context(name)?;
        ensure!(format <= FORMAT, "{} has format {format}, which needs a newer clproof", name());
        let mut run = Run {
            folder: folder.to_owned(),
            manifest: serde_json::from_str(text).with_context(name)?,
            results: read_log(&folder.join(RESULTS))?.0,
            parts: BTreeMap::new(),
            stoppages: read_log(&folder.join(STOPPAGES))?.0,
            exit_reports: read_log(&folder.join(EXIT_REPORTS))?.0,
        };
        run.results.iter_mut().for_each(CaseResult::find_cause);
        read_log(&folder.join(PARTS))?.0.into_iter().for_each(|part| run.add_part(part));
        Ok(run)
    }

    /// Whether `path` is a file that the run's results are read from.
    pub fn keeps_file(&self, path: &Path) -> bool {
        let real = |path: &Path| std::fs::canonicalize(path).ok();
        let own = [MANIFEST, RESULTS, PARTS, EXIT_REPORTS, STOPPAGES];
        real(path).is_some_and(|path| {
            own.iter().any(|name| real(&self.folder.join(name)).as_ref() == Some(&path))
        })
    }

    /// Every failure but the flakes, in the form of a baseline.
    pub fn failures_csv(&self) -> String {
        let mut entries: Vec<String> =
            self.results.iter().filter_map(|result| self.baseline_entry(result)).collect();
        entries.sort();
        entries.concat()
    }

    /// The line of a failure, and those of its ways.
    fn baseline_entry(&self, result: &CaseResult) -> Option<String> {
        let (case, attempt) = (&result.case, &result.attempt);
        let is_flake = matches!(result.verdict, Verdict::Flake | Verdict::KnownFlake);
        (!is_flake && attempt.status.is_failure()).then(|| {
            let ways =
                self.ways_to_list(result, !self.manifest.settings.expectations.is_unsteady(case));
            let ways: String = ways.iter().map(|way| way_line(case, way) + "\n").collect();
            format!("{case},{:?}\n{ways}", attempt.status)
        })
    }
}

/// The entries of a log, and how many bytes hold them. Only the last line may be torn.
fn read_log<T: DeserializeOwned>(path: &Path) -> Result<(Vec<T>, usize)> {
    let bytes = if path.exists() { fs_err::read(path)? } else { Vec::new() };
    let (mut entries, mut length) = (Vec::new(), 0);
    for (number, line) in (1..).zip(bytes.split_inclusive(|byte| *byte == b'\n')) {
        let text = String::from_utf8_lossy(line);
        let text = text.trim_start_matches('\u{feff}').trim();
        if !text.is_empty() {
            match serde_json::from_str(text) {
                Ok(entry) => entries.push(entry),
                Err(error)
                    if !error.is_data() && bytes[length + line.len()..].trim_ascii().is_empty() =>
                {
                    break;
                }
                Err(error) => bail!("{}:{number}: {error}", path.display()),
            }
        }
        length += line.len();
    }
    Ok((entries, length))
}

struct Log {
    file: File,
    synced: Instant,
}

impl Log {
    /// Opens a log for appending, without its torn last line.
    fn open(path: &Path) -> Result<Log> {
        let length = read_log::<serde_json::Value>(path)?.1;
        OpenOptions::new()
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)?
            .set_len(length as u64)?;
        let mut file = OpenOptions::new().append(true).open(path)?;
        if fs_err::read(path)?.last().is_some_and(|last| *last != b'\n') {
            file.write_all(b"\n")?;
        }
        Ok(Log { file, synced: Instant::now() })
    }

    fn append(&mut self, entry: &impl Serialize) -> Result<()> {
        self.file.write_all((serde_json::to_string(entry)? + "\n").as_bytes())?;
        if self.synced.elapsed() >= SYNC_INTERVAL {
            self.file.sync_data()?;
            self.synced = Instant::now();
        }
        Ok(())
    }
}

pub(crate) fn replace(path: &Path, contents: &str) -> Result<()> {
    let mut draft = path.as_os_str().to_owned();
    draft.push(".draft");
    let mut file = File::create(&draft)?;
    if let Ok(old) = std::fs::metadata(path) {
        // Some file systems have no permissions to keep.
        let _ = file.set_permissions(old.permissions());
    }
    file.write_all(contents.as_bytes())?;
    file.sync_data()?;
    drop(file);
    Ok(fs_err::rename(draft, path)?)
}

fn replace_log<T: Serialize>(path: &Path, entries: impl IntoIterator<Item = T>) -> Result<()> {
    let line = |entry: T| Ok(serde_json::to_string(&entry)? + "\n");
    replace(path, &entries.into_iter().map(line).collect::<Result<String>>()?)
}

/// Makes the results of `run` fit the `--skips` and `--timeout` of the run that continues it.
fn carry_over(mut run: Run, now: &Manifest) -> Result<()> {
    let results = run.results.iter().map(|result| (&result.case, &result.attempt));
    let parts = run.parts.values().flatten().map(|part| (&part.case, &part.attempt));
    let skips = &now.settings.expectations.skips;
    let wanted_again: HashSet<String> = results
        .chain(parts)
        .filter(|(case, attempt)| attempt.is_left_out() && skips.matching(case).is_none())
        .map(|(case, _)| case.clone())
        .collect();
    let mut has_changed = !wanted_again.is_empty();
    run.results.retain(|result| !wanted_again.contains(&result.case));
    for parts in run.parts.values_mut() {
        parts.retain(|part| !(wanted_again.contains(&part.case) && part.attempt.is_left_out()));
    }

    // In older runs, only the settings tell which limit ended a case.
    let timeout = run.manifest.settings.timeout.filter(|old| now.settings.timeout != Some(*old));
    let results = run.results.iter_mut().map(|result| &mut result.attempt);
    for attempt in results.chain(run.parts.values_mut().flatten().map(|part| &mut part.attempt)) {
        if attempt.status == Status::Timeout && attempt.timeout.is_none() && timeout.is_some() {
            (attempt.timeout, has_changed) = (timeout, true);
        }
    }
    if has_changed {
        replace_log(&run.folder.join(RESULTS), &run.results)?;
        replace_log(&run.folder.join(PARTS), run.parts.values().flatten())?;
    }
    Ok(())
}

/// A run that is being written. No other process can write it meanwhile.
pub struct Folder {
    run: Run,
    results: Log,
    parts: Log,
    _lock: std::fs::File,
}

impl Folder {
    pub fn holds_run(path: &Path) -> bool {
        [MANIFEST, RESULTS].iter().any(|name| path.join(name).exists())
    }

    /// Starts a run in `path`. With `resume`, continues the one that is there, if there is one.
    pub fn open(path: &Path, manifest: Manifest, resume: bool) -> Result<Folder> {
        fs_err::create_dir_all(path)?;
        let lock: std::fs::File = File::create(path.join(LOCK))?.into();
        // Some network file systems have no locks, which is no reason not to run.
        if let Err(std::fs::TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another clproof is writing to {}", path.display());
        }
        if Folder::holds_run(path) {
            ensure!(
                resume,
                "{} already holds a run; continue it with --resume, or choose another --out",
                path.display()
            );
            let run = Run::read(path)?;
            let differences = run.manifest.differences(&manifest);
            ensure!(
                differences.is_empty(),
                "cannot resume {}: {}",
                path.display(),
                differences.join("; ")
            );
            carry_over(run, &manifest)?;
        }
        replace(&path.join(MANIFEST), &(serde_json::to_string_pretty(&manifest)? + "\n"))?;
        // The commands that repeat a failure name this file, since skips change joined programs.
        let skips: String =
            manifest.settings.expectations.skips.lines().map(|line| format!("{line}\n")).collect();
        if !skips.is_empty() || path.join(SKIPS).exists() {
            replace(&path.join(SKIPS), &skips)?;
        }
        let run = Run::read(path)?;
        let folder = Folder {
            run,
            results: Log::open(&path.join(RESULTS))?,
            parts: Log::open(&path.join(PARTS))?,
            _lock: lock,
        };
        folder.write_failures()?;
        Ok(folder)
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn add_part(&mut self, part: PartResult) -> Result<()> {
        self.parts.append(&part)?;
        self.run.add_part(part);
        Ok(())
    }

    pub fn add_result(&mut self, result: CaseResult) -> Result<()> {
        self.results.append(&result)?;
        self.write_pictures(&result)?;
        if let Some(line) = self.run.baseline_entry(&result) {
            let path = self.run.folder.join(FAILURES);
            OpenOptions::new().append(true).open(path)?.write_all(line.as_bytes())?;
        }
        self.run.results.push(result);
        Ok(())
    }

    /// A run has one result for all its workers' exits: the first, unless a later one has a worse
    /// verdict. Returns whether this is now that one.
    pub fn add_exit(&mut self, result: CaseResult) -> Result<bool> {
        let Some(place) = self.run.results.iter().position(|other| other.case == EXIT) else {
            return self.add_result(result).map(|()| true);
        };
        let is_worse = result.verdict.is_bad() && !self.run.results[place].verdict.is_bad();
        if is_worse {
            self.run.results[place] = result;
            let path = self.run.folder.join(RESULTS);
            replace_log(&path, &self.run.results)?;
            self.results = Log::open(&path)?;
        }
        Ok(is_worse)
    }

    pub fn add_stoppage(&mut self, stoppage: Stoppage) -> Result<()> {
        self.run.stoppages.push(stoppage);
        replace_log(&self.run.folder.join(STOPPAGES), &self.run.stoppages)
    }

    /// Removes the stoppages of an earlier try at this run.
    pub fn take_stoppages(&mut self) -> Result<Vec<Stoppage>> {
        if !self.run.stoppages.is_empty() {
            fs_err::remove_file(self.run.folder.join(STOPPAGES))?;
        }
        Ok(std::mem::take(&mut self.run.stoppages))
    }

    pub fn add_exit_report(&mut self, report: String) -> Result<()> {
        Log::open(&self.run.folder.join(EXIT_REPORTS))?.append(&report)?;
        self.run.exit_reports.push(report);
        Ok(())
    }

    /// Forces everything to disk, which is also where some file systems first say that they are full.
    pub fn close(self) -> Result<Run> {
        self.results.file.sync_data()?;
        self.parts.file.sync_data()?;
        self.write_failures()?;
        Ok(self.run)
    }

    fn write_pictures(&self, result: &CaseResult) -> Result<()> {
        let folder = self.run.folder.join(PICTURES);
        for picture in &result.attempt.pictures {
            // A merged shard's names come from a file, and must not lead out of the folder.
            let name =
                format!("{}.{}.png", result.case, picture.name).replace(['/', '\\', ':'], "_");
            fs_err::create_dir_all(&folder)?;
            fs_err::write(folder.join(name), BASE64_STANDARD.decode(&picture.png)?)?;
        }
        Ok(())
    }

    fn write_failures(&self) -> Result<()> {
        replace(&self.run.folder.join(FAILURES), &self.run.failures_csv())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_appending(contents: &[u8]) -> Result<Vec<Vec<String>>> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, contents).unwrap();
        Log::open(file.path())?.append(&["new"])?;
        Ok(read_log(file.path())?.0)
    }

    #[test]
    fn a_log_cut_at_any_byte_keeps_its_whole_lines() {
        let whole = "[\"a\"]\n[\"é\"]\n".as_bytes();
        for length in 0..=whole.len() {
            let kept = [(5, "a"), (12, "é")]
                .into_iter()
                .filter(|(end, _)| *end <= length)
                .map(|(_, entry)| entry);
            assert_eq!(
                after_appending(&whole[..length]).unwrap().concat(),
                kept.chain(["new"]).collect::<Vec<_>>()
            );
        }
    }

    #[test]
    fn a_log_that_an_editor_saved_reads_the_same() {
        assert_eq!(
            after_appending("\u{feff}[\"a\"] \r\n\r\n[\"b\"]\r\n\r\n".as_bytes()).unwrap().concat(),
            ["a", "b", "new"]
        );
    }

    #[test]
    fn damage_before_the_last_line_is_refused() {
        assert!(
            after_appending(b"[\"a\"]\n[\"b\n[\"c\"]\n").unwrap_err().to_string().contains(":2: ")
        );
    }
}
