//! The words that single executables take, most of which narrow a run.

use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use harness::Catalog;

use super::arguments::{Request, refusal};

#[derive(Default)]
pub struct Narrowing {
    /// Each is a question, with the filters of its answers. A case must match one filter of each.
    kept: Vec<(&'static str, Vec<String>)>,
    pub dropped: Vec<String>,
    pub only: Vec<(String, String)>,
    pub repeats: Option<usize>,
    pub max_fails: Option<NonZeroUsize>,
    pub needs_full_depth: bool,
}

const SINGLE: &str = "limits.*.largest";

impl Narrowing {
    pub fn keep(
        &mut self,
        question: &'static str,
        filters: impl IntoIterator<Item = impl Into<String>>,
    ) {
        let filters = filters.into_iter().map(Into::into);
        match self.kept.iter_mut().find(|(other, _)| *other == question) {
            Some((_, kept)) => kept.extend(filters),
            None => self.kept.push((question, filters.collect())),
        }
    }

    fn toggle(&mut self, filter: &str) {
        match self.dropped.iter().position(|other| other == filter) {
            Some(place) => _ = self.dropped.remove(place),
            None => self.dropped.push(filter.into()),
        }
    }

    /// Adds what `executable` does where no word says otherwise.
    pub fn settle(&mut self, executable: &str) {
        if executable == "test_allocations" && self.kept.is_empty() {
            self.keep("size", [SINGLE]);
        }
    }

    pub fn apply(&self, catalog: &Catalog, cases: &[usize]) -> Result<Vec<usize>> {
        let mut cases = cases.to_vec();
        for (_, filters) in &self.kept {
            let kept = runner::select(catalog, filters)?;
            cases.retain(|case| kept.binary_search(case).is_ok());
        }
        if !self.dropped.is_empty() {
            let dropped = runner::select(catalog, &self.dropped)?;
            cases.retain(|case| dropped.binary_search(case).is_err());
        }
        Ok(cases)
    }
}

impl Request {
    /// Whether `word` is one that `executable` has of its own.
    pub fn take_own(&mut self, executable: &str, word: &str) -> Result<bool> {
        let narrowing = &mut self.narrowing;
        match (executable, word) {
            ("test_bruteforce" | "test_conversions", "-1" | "-2" | "-3" | "-4" | "-8" | "-16") => {
                narrowing.only.push(("width".into(), word[1..].into()))
            }
            ("test_contractions", _) if word.starts_with("-s") => {
                self.seed = Some(word[2..].parse().map_err(|_| refusal(word))?)
            }
            ("test_bruteforce" | "test_conversions" | "test_half", _) if word.starts_with('-') => {
                ensure!(!word.starts_with("--"), refusal(word));
                word[1..].chars().try_for_each(|letter| self.take_letter(executable, letter))?
            }
            ("test_conversions", _) => match conversion(word) {
                Some(case) => narrowing.keep("conversion", [case]),
                None => return Ok(false),
            },
            ("test_allocations", "single") => narrowing.keep("size", [SINGLE]),
            ("test_allocations", "multiple") => narrowing.keep("size", ["limits.*.all_memory"]),
            ("test_allocations", "randomize") => self.randomize(),
            ("test_allocations", _) if word.ends_with('%') || word.starts_with("do_not") => {
                return Err(refusal(word));
            }
            ("test_allocations", _) => match word.parse::<NonZeroUsize>() {
                Ok(repeats) => narrowing.repeats = Some(repeats.get()),
                Err(_) => return Ok(false),
            },
            _ => return self.take_image_word(executable, word),
        }
        Ok(true)
    }

    fn take_letter(&mut self, executable: &str, letter: char) -> Result<()> {
        let narrowing = &mut self.narrowing;
        match (executable, letter) {
            ("test_conversions", 'd') => {
                ["convert.f64*", "*.f64"].iter().for_each(|it| narrowing.toggle(it))
            }
            ("test_conversions", 'a') => narrowing.needs_full_depth = true,
            (_, 'd') => narrowing.toggle("*.f64"),
            ("test_bruteforce", 'f') => narrowing.toggle("*.f32"),
            ("test_bruteforce", 'g') => narrowing.toggle("*.f16"),
            ("test_bruteforce", 'r') => narrowing.toggle("*.relaxed_f32"),
            ("test_bruteforce", 's') => narrowing.max_fails = NonZeroUsize::new(1),
            _ => return Err(refusal(&format!("-{letter}"))),
        }
        Ok(())
    }
}

/// The case for a name such as `char_sat_rte_float`.
fn conversion(name: &str) -> Option<String> {
    let (result, source) = name.rsplit_once('_')?;
    let ours =
        |text: &str| text.replace("half", "f16").replace("float", "f32").replace("double", "f64");
    Some(format!("convert.{}.{}", ours(result), ours(source)))
}
