//! The commands that bring a failure back.

use std::path::PathBuf;

use crate::folder::SKIPS;
use crate::text::quoted;
use crate::{Attempt, CaseResult, ComesBack, EXIT, Run, Status};

fn needs_earlier_cases(case: &str, attempt: &Attempt) -> bool {
    case == EXIT || attempt.comes_back == Some(ComesBack::AfterEarlierCases)
}

/// The filters of `clproof run` that repeat `attempt`, or run a case that has none yet.
pub fn filters(case: &str, attempt: Option<&Attempt>) -> String {
    let earlier = attempt.filter(|attempt| needs_earlier_cases(case, attempt));
    let earlier = earlier.into_iter().flat_map(|attempt| &attempt.ran_after).map(String::as_str);
    let names = earlier.chain((case != EXIT).then_some(case));
    names.map(|name| quoted(name).into_owned()).collect::<Vec<String>>().join(" ")
}

/// The options that follow those filters.
pub fn options(run: &Run, case: &str, attempt: Option<&Attempt>) -> String {
    let settings = &run.manifest.settings;
    let shown = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
    let comes_back = attempt.and_then(|attempt| attempt.comes_back);
    let hung = attempt.is_some_and(|attempt| attempt.status == Status::Timeout);
    let timeout = attempt.and_then(|attempt| attempt.timeout).or(settings.timeout.filter(|_| hung));
    let is_one_variant =
        matches!(comes_back, None | Some(ComesBack::OwnProgram | ComesBack::Variant));
    let variant = attempt.and_then(|attempt| attempt.variant.clone()).filter(|_| is_one_variant);
    let only: Vec<String> =
        settings.only.iter().map(|(aspect, value)| format!("{aspect}={value}")).collect();
    let joins = settings.join && comes_back != Some(ComesBack::OwnProgram);
    let skips = &settings.expectations.skips;
    let has_skips = joins && skips.lines().next().is_some() && skips.matching(case).is_none();
    let skips = Some(run.folder.join(SKIPS)).filter(|path| has_skips && path.exists());
    let is_one_worker = attempt.is_some_and(|attempt| needs_earlier_cases(case, attempt));
    let options = [
        ("--device", Some(run.manifest.device.index.to_string())),
        ("--adapter", settings.adapter.clone()),
        ("--depth", Some(settings.depth.clone())),
        ("--seed", Some(settings.seed.to_string())),
        ("--repeat", settings.repeat.map(|times| times.to_string())),
        ("--jobs", is_one_worker.then(|| "1".into())),
        ("--timeout", timeout.map(|seconds| seconds.to_string())),
        ("--variant", variant.or(settings.variant.clone())),
        ("--compile", settings.compile.clone()),
        ("--compiler", shown(&settings.compiler)),
        ("--only", (!only.is_empty()).then(|| only.join(","))),
        ("--skips", shown(&skips)),
        ("--opencl-library", shown(&settings.opencl_library)),
    ];
    let files = settings
        .kernel_tests
        .iter()
        .map(|path| ("--kernel-tests", Some(path.display().to_string())));
    let given = (options.into_iter().chain(files))
        .filter_map(|(option, value)| Some(format!(" {option} {}", quoted(value.as_ref()?))));
    // The sign keeps options that start with a dash from being taken for ours.
    let built =
        settings.build_options.iter().map(|text| format!(" --build-options={}", quoted(text)));
    given.chain(built).collect::<String>() + if joins { "" } else { " --no-join" }
}

/// The command that repeats a result. `program` is how clproof is invoked.
pub fn command(run: &Run, result: &CaseResult, program: &str) -> String {
    let (case, attempt) = (&result.case, Some(&result.attempt));
    format!("{program} run {}{}", filters(case, attempt), options(run, case, attempt))
}

/// The command that writes the reproducer of a case. `program` is how clproof is invoked.
pub fn repro_command(run: &Run, case: &str, program: &str) -> String {
    let folder = run.folder.display().to_string();
    // Forward slashes work on Windows too, and survive a Unix shell in front of Wine.
    let out = format!("{folder}/repro/{case}");
    format!("{program} repro {} {} --out {}", quoted(&folder), quoted(case), quoted(&out))
}
