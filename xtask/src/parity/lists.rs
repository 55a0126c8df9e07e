//! The tables of `lists/` that the comparison needs.

use wildmatch::WildMatch;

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

/// Patterns between spaces, of which any may match. One that begins with `!` must not.
pub struct Patterns {
    wanted: Vec<WildMatch>,
    unwanted: Vec<WildMatch>,
}

impl Patterns {
    pub fn new(cell: &str) -> Patterns {
        let words = || cell.split_whitespace();
        Patterns {
            wanted: words().filter(|word| !word.starts_with('!')).map(WildMatch::new).collect(),
            unwanted: words()
                .filter_map(|word| word.strip_prefix('!'))
                .map(WildMatch::new)
                .collect(),
        }
    }

    pub fn take_in(&self, text: &str) -> bool {
        let any = |patterns: &[WildMatch]| patterns.iter().any(|pattern| pattern.matches(text));
        any(&self.wanted) && !any(&self.unwanted)
    }
}

/// Tests, what they use and their claiming cases need not, and why.
pub fn gap_reasons() -> Vec<(Patterns, Patterns, &'static str)> {
    let rows = rows(include_str!("../../../lists/khronos-gaps.tsv"));
    rows.map(|[tests, uses, why]| (Patterns::new(tests), Patterns::new(uses), why)).collect()
}

/// Why `test` may fail a driver that is right.
pub fn own_bug(test: &str) -> Option<&'static str> {
    let mut rows = rows(include_str!("../../../lists/khronos-bugs.tsv"));
    rows.find(|[tests, _]| Patterns::new(tests).take_in(test)).map(|[_, why]| why)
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
            let patterns = Patterns::new(pattern.trim_start_matches('!'));
            assert!(names.iter().any(|name| patterns.take_in(name)), "{pattern}");
        }
    }
}
