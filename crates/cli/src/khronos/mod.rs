//! Stand-ins for the Khronos suite's executables: this program, started under one of their names.

mod arguments;
mod forecast;
mod image_words;
mod narrowing;
mod stand_in;
mod tree;
mod verdicts;

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::Path;

use harness::Catalog;

use crate::lists;

pub use forecast::forecast;
pub use stand_in::{FAILURE, stand_in};
pub use tree::{TreeArgs, lay_out};

pub struct Executable {
    /// Under the suite's `test_conformance`.
    pub path: &'static str,
    pub tests: Vec<&'static str>,
}

impl Executable {
    pub fn all() -> Vec<Executable> {
        let mut all: Vec<Executable> = Vec::new();
        for [_, path, test] in lists::khronos_tests() {
            match all.iter_mut().find(|executable| executable.path == path) {
                Some(executable) => executable.tests.push(test),
                None => all.push(Executable { path, tests: vec![test] }),
            }
        }
        all
    }

    pub fn started_as(program: &OsStr) -> Option<Executable> {
        let name = Path::new(program).file_stem()?;
        Executable::all().into_iter().find(|executable| name == executable.name())
    }

    pub fn name(&self) -> &'static str {
        self.path.rsplit('/').next().unwrap_or(self.path)
    }
}

/// The cases that claim each Khronos test.
pub struct Claims<'a>(HashMap<&'a str, Vec<usize>>);

impl<'a> Claims<'a> {
    pub fn of(catalog: &'a Catalog) -> Claims<'a> {
        let mut claims: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, case) in catalog.cases().iter().enumerate() {
            case.khronos.iter().for_each(|test| claims.entry(test).or_default().push(index));
        }
        claims.values_mut().for_each(Vec::dedup);
        Claims(claims)
    }

    /// `executable` is a path or a name.
    pub fn on(&self, executable: &str, test: &str) -> &[usize] {
        let name = executable.rsplit('/').next().unwrap_or(executable);
        self.0.get(format!("{name}:{test}").as_str()).map_or(&[], Vec::as_slice)
    }

    pub fn cover(&self, executable: &Executable) -> bool {
        executable.tests.iter().all(|test| !self.on(executable.path, test).is_empty())
    }
}
