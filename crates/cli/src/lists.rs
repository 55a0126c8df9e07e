//! The tables of `lists/`, which are built in.

fn rows<const N: usize>(table: &'static str) -> impl Iterator<Item = [&'static str; N]> {
    let cells = |line: &'static str| line.split('\t').collect::<Vec<&str>>().try_into();
    table.lines().skip(1).map(move |line| cells(line).expect("a row has a cell for each column"))
}

/// Area, executable, test.
pub fn khronos_tests() -> impl Iterator<Item = [&'static str; 3]> {
    rows(include_str!("../../../lists/khronos-tests.tsv"))
}

/// Executable, why no case claims its tests.
pub fn khronos_reasons() -> impl Iterator<Item = [&'static str; 2]> {
    rows(include_str!("../../../lists/khronos-reasons.tsv"))
}

/// The CSV lists that hold it, name, command.
pub fn khronos_runs() -> impl Iterator<Item = [&'static str; 3]> {
    rows(include_str!("../../../lists/khronos-runs.tsv"))
}

/// Patterns of tests, patterns of their claiming cases, which failures, why Khronos cannot meet those.
pub fn khronos_untried() -> impl Iterator<Item = [&'static str; 4]> {
    rows(include_str!("../../../lists/khronos-untried.tsv"))
}

/// Patterns of tests, a condition of [`report::khronos::Support`].
pub fn khronos_support() -> impl Iterator<Item = [&'static str; 2]> {
    rows(include_str!("../../../lists/khronos-support.tsv"))
}

/// A case, a Khronos test that a driver can fail by passing it, and why.
pub fn khronos_conflicts() -> impl Iterator<Item = [&'static str; 3]> {
    rows(include_str!("../../../lists/khronos-conflicts.tsv"))
}

/// Call, error, code.
pub fn api_errors() -> impl Iterator<Item = [&'static str; 3]> {
    rows(include_str!("../../../lists/api-errors.tsv"))
}

/// Call, error, why no case provokes it.
pub fn api_error_reasons() -> impl Iterator<Item = [&'static str; 3]> {
    rows(include_str!("../../../lists/api-error-reasons.tsv"))
}

/// Document, section, title.
pub fn spec_sections() -> impl Iterator<Item = [&'static str; 3]> {
    rows(include_str!("../../../lists/spec-sections.tsv"))
}
