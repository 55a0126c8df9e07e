//! Joins the catalog's claims with the list of what Khronos does not try.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use harness::Catalog;
use report::Run;
use report::khronos::{Claim, Forecast, KhronosTest, Support, Untried, Wildcards};

use super::{Claims, Executable};
use crate::lists;

static UNTRIED: LazyLock<Vec<Untried>> = LazyLock::new(|| {
    let rows = lists::khronos_untried();
    rows.map(|[tests, cases, failures, _]| Untried::new(tests, cases, failures)).collect()
});

static SUPPORT: LazyLock<Vec<(Wildcards, &str)>> = LazyLock::new(|| {
    lists::khronos_support().map(|[tests, condition]| (Wildcards::new(tests), condition)).collect()
});

/// `cases` are those that claim it.
pub fn khronos_test<'a>(
    catalog: &'a Catalog,
    executable: &Executable,
    test: &str,
    cases: &[usize],
) -> KhronosTest<'a> {
    let name = format!("{}:{test}", executable.name());
    let untried: Vec<&Untried> = UNTRIED.iter().filter(|row| row.is_of_test(&name)).collect();
    let cases = cases.iter().map(|case| &catalog.cases()[*case]);
    let claims = cases.map(|case| Claim::new(&case.name, &case.rules, &untried)).collect();
    let conditions = SUPPORT.iter().filter(|(tests, _)| tests.take_in(&name)).map(|row| row.1);
    KhronosTest { claims, support: Support::new(conditions), name }
}

/// A test of which no case `is_tried` gets no claims, since matching them with the lists takes longer
/// than a small run does. It is unknown either way.
fn every_test(catalog: &Catalog, is_tried: impl Fn(&str) -> bool) -> Vec<KhronosTest<'_>> {
    let (claims, mut tests) = (Claims::of(catalog), Vec::new());
    for executable in Executable::all() {
        for test in &executable.tests {
            let cases = claims.on(executable.path, test);
            tests.push(match cases.iter().any(|case| is_tried(&catalog.cases()[*case].name)) {
                true => khronos_test(catalog, &executable, test, cases),
                false => KhronosTest {
                    name: format!("{}:{test}", executable.name()),
                    claims: Vec::new(),
                    support: Support::default(),
                },
            });
        }
    }
    tests
}

pub fn forecast(catalog: &Catalog, run: &Run) -> Forecast {
    let ended = run.results.iter().map(|result| &result.case);
    let tried: BTreeSet<&str> = ended.chain(run.parts.keys()).map(String::as_str).collect();
    Forecast::of(run, &every_test(catalog, |case| tried.contains(case)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_listed_pattern_fits_a_claim_and_no_test_loses_every_case() {
        let catalog = crate::catalog::catalog(&[]).unwrap();
        let (tests, mut wrong) = (every_test(&catalog, |_| true), Vec::new());
        for test in tests.iter().filter(|test| !test.claims.is_empty()) {
            wrong.extend((!test.claims.iter().any(Claim::counts)).then(|| test.name.clone()));
        }
        let of = |cell: &str| {
            let patterns = Wildcards::new(cell);
            Vec::from_iter(tests.iter().filter(|test| patterns.take_in(&test.name)))
        };
        for [of_tests, of_cases, failures, why] in lists::khronos_untried() {
            assert!(failures == "*" || failures.split(' ').all(|word| word.contains('=')), "{why}");
            let claims = Vec::from_iter(of(of_tests).into_iter().flat_map(|test| &test.claims));
            for pattern in of_cases.split(' ').filter(|it| !it.starts_with('!')) {
                let patterns = Wildcards::new(pattern);
                let fits = claims.iter().any(|claim| patterns.take_in(claim.case));
                wrong.extend((!fits).then(|| format!("{pattern} ({why})")));
            }
        }
        for [of_tests, _] in lists::khronos_support() {
            wrong.extend(of_tests.split(' ').filter(|it| of(it).is_empty()).map(String::from));
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}
