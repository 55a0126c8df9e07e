//! Cases from users' kernel tests, in piglit's format. `docs/kernel-tests.md` describes it.

mod argument;
mod bind;
mod folder;
mod guarded;
mod image;
mod judge;
mod mistakes;
mod names;
mod numbers;
mod printing;
mod run;
mod script;
mod spirv;
mod syntax;
mod target;
#[cfg(test)]
mod tests;
mod tolerance;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::ensure;
use harness::rules::prelude::*;
use harness::{Case, Effort, Module, Requirement, Source, Test};

use folder::{Code, TestFile};

const AS_THE_FILE_SAYS: Rule = Rule {
    id: "file.expectations",
    text: "A kernel test's program builds or fails to, and its outputs are, as its file says.",
    section: opencl_c("the-opencl-c-programming-language"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const BUILD_SECONDS: f64 = 0.3;
const LAUNCH_SECONDS: f64 = 0.005;

/// The cases of each path, which is a file or a folder. The error lists each malformed file.
///
/// Each path's files are named as if it were the only one, so adding a path renames no case.
pub fn cases(paths: &[PathBuf]) -> anyhow::Result<Vec<Case>> {
    let (mut cases, mut errors) = (Vec::new(), Vec::new());
    let mut earlier_files: HashSet<PathBuf> = HashSet::new();
    let mut owners: HashMap<String, PathBuf> = HashMap::new();
    for path in paths {
        let files = folder::read(path).unwrap_or_else(|error| {
            errors.push(format!("{error:#}"));
            Vec::new()
        });
        let stems = names::unique(files.iter().map(|file| (file.stem(), file.place.as_str())));
        let real_paths: Vec<PathBuf> = files.iter().map(|file| file.real_path.clone()).collect();
        for (file, stem) in files.into_iter().zip(stems) {
            if earlier_files.contains(&file.real_path) {
                continue;
            }
            match owners.insert(stem.clone(), file.real_path.clone()) {
                Some(owner) => errors.push(format!(
                    "{} and {} both give the name file.{stem}; rename one of them",
                    owner.display(),
                    file.real_path.display()
                )),
                None => cases.extend(cases_of(file, &stem)),
            }
        }
        earlier_files.extend(real_paths);
    }
    ensure!(errors.is_empty(), "{}", errors.join("\n"));
    Ok(cases)
}

fn cases_of(file: TestFile, stem: &str) -> Vec<Case> {
    let (file, family) = (Arc::new(file), format!("file.{stem}"));
    let script = &file.script;
    let source = match &file.code {
        Code::Source(text) => {
            let target = script.target.clone();
            Some(Source::verbatim(text.clone(), move |device, version| {
                target.options(device, version)
            }))
        }
        Code::Binary(_) | Code::Spirv(_) => None,
    };
    let declare = |case: Case, bytes: usize| {
        let effort = Effort {
            seconds: LAUNCH_SECONDS + BUILD_SECONDS / script.tests.len().max(1) as f64,
            // On the device, and up to three copies on the host.
            memory_mib: Effort::SMALL.memory_mib + 4 * (bytes >> 20) as u64,
            ..Effort::SMALL
        };
        let case = case.family(&family).efforts(effort, effort);
        let mut case = case.requires(script.target.requirements.iter().copied());
        case.files_hash = file.hash;
        if let Code::Spirv(spirv) = &file.code {
            let own = spirv.clone();
            case =
                case.requires(spirv.requirements).module(Module::new(move |_| own.words.clone()));
        }
        match &source {
            Some(_) if script.expect_build_fail => case.requires([Requirement::Compiler]),
            Some(source) => case.program(source.clone()),
            None => case,
        }
    };
    if script.tests.is_empty() {
        let (about, file) = (format!("Builds {}.", file.place), file.clone());
        let body = move |t: &Test<'_>| run::build(t, &file);
        return vec![declare(
            Case::new(format!("{family}.build"), AS_THE_FILE_SAYS, body).about(about),
            0,
        )];
    }
    let titles = script.tests.iter().map(|test| (test.name.as_str(), test.name.as_str()));
    let case = |(index, name): (usize, String)| {
        let test = &script.tests[index];
        let about = format!("Launches {} as {}:{} says.", test.kernel, file.place, test.line);
        let file = file.clone();
        let body = move |t: &Test<'_>| run::launch(t, &file, &file.script.tests[index]);
        declare(
            Case::new(format!("{family}.{name}"), AS_THE_FILE_SAYS, body).about(about),
            test.bytes(),
        )
    };
    names::unique(titles).into_iter().enumerate().map(case).collect()
}
