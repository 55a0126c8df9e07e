//! The tables of `lists/` that the comparison needs.

use report::khronos::Wildcards;

fn rows<const N: usize>(table: &'static str) -> impl Iterator<Item = [&'static str; N]> {
    let cells = |line: &'static str| line.split('\t').collect::<Vec<&str>>().try_into();
    table.lines().skip(1).map(move |line| cells(line).expect("a row has a cell for each column"))
}

/// The path of each test's executable, and the test as `executable:test`.
pub fn tests() -> impl Iterator<Item = (&'static str, String)> {
    rows(include_str!("../../../lists/khronos-tests.tsv")).map(|[_, path, test]| {
        (path, format!("{}:{test}", path.rsplit('/').next().unwrap_or(path)))
    })
}

pub fn path_of(test: &str) -> &'static str {
    tests().find(|(_, name)| name == test).expect("the test is listed").0
}

/// The CSV lists that hold it, name, command.
pub fn runs() -> impl Iterator<Item = [&'static str; 3]> {
    rows(include_str!("../../../lists/khronos-runs.tsv"))
}

/// Tests, what they use and their claiming cases need not, and why.
pub fn gap_reasons() -> Vec<(Wildcards, Wildcards, &'static str)> {
    let rows = rows(include_str!("../../../lists/khronos-gaps.tsv"));
    rows.map(|[tests, uses, why]| (Wildcards::new(tests), Wildcards::new(uses), why)).collect()
}

/// Why `test` may fail a driver that is right.
pub fn own_bug(test: &str) -> Option<&'static str> {
    let conflicts = rows(include_str!("../../../lists/khronos-conflicts.tsv"));
    let bugs = rows(include_str!("../../../lists/khronos-bugs.tsv"));
    let mut all = bugs.chain(conflicts.map(|[_, test, why]| [test, why]));
    all.find(|[tests, _]| Wildcards::new(tests).take_in(test)).map(|[_, why]| why)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pattern_of_tests_fits_a_test() {
        let names: Vec<String> = tests().map(|(_, name)| name).collect();
        let gaps = rows(include_str!("../../../lists/khronos-gaps.tsv")).map(|[it, _, _]| it);
        let bugs = rows(include_str!("../../../lists/khronos-bugs.tsv")).map(|[it, _]| it);
        for pattern in gaps.chain(bugs).flat_map(str::split_whitespace) {
            let patterns = Wildcards::new(pattern.trim_start_matches('!'));
            assert!(names.iter().any(|name| patterns.take_in(name)), "{pattern}");
        }
    }
}
