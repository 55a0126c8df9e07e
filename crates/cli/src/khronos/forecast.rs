//! Joins the catalog's claims with the list of what Khronos does not try.

use std::sync::LazyLock;

use harness::Catalog;
use report::Run;
use report::khronos::{Claim, Forecast, Untried};

use super::{Claims, Executable};
use crate::lists;

static UNTRIED: LazyLock<Vec<Untried>> = LazyLock::new(|| {
    let rows = lists::khronos_untried();
    rows.map(|[tests, cases, failures, _]| Untried::new(tests, cases, failures)).collect()
});

/// The claims of `cases` on `test`, which is `executable:test`.
pub fn claims_on<'a>(catalog: &'a Catalog, test: &str, cases: &[usize]) -> Vec<Claim<'a>> {
    let untried: Vec<&Untried> = UNTRIED.iter().filter(|row| row.is_of_test(test)).collect();
    let cases = cases.iter().map(|case| &catalog.cases()[*case]);
    cases.map(|case| Claim::new(&case.name, &case.rules, &untried)).collect()
}

fn every_test(catalog: &Catalog) -> Vec<(String, Vec<Claim<'_>>)> {
    let (claims, mut tests) = (Claims::of(catalog), Vec::new());
    for executable in Executable::all() {
        for test in &executable.tests {
            let name = format!("{}:{test}", executable.name());
            let claiming = claims_on(catalog, &name, claims.on(executable.path, test));
            tests.push((name, claiming));
        }
    }
    tests
}

pub fn forecast(catalog: &Catalog, run: &Run) -> Forecast {
    Forecast::of(run, every_test(catalog))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_untried_pattern_fits_a_claim_and_no_test_loses_every_case() {
        let catalog = crate::catalog::catalog(&[]).unwrap();
        let tests = every_test(&catalog);
        for (test, claims) in tests.iter().filter(|(_, claims)| !claims.is_empty()) {
            assert!(claims.iter().any(Claim::counts), "{test}");
        }
        for [of_tests, of_cases, failures, why] in lists::khronos_untried() {
            assert!(failures == "*" || failures.split(' ').all(|word| word.contains('=')), "{why}");
            for pattern in of_cases.split(' ') {
                let row = Untried::new(of_tests, pattern, failures);
                let mut claims =
                    tests.iter().filter(|it| row.is_of_test(&it.0)).flat_map(|it| &it.1);
                assert!(claims.any(|claim| row.is_of_case(claim.case)), "{of_tests} {pattern}");
            }
        }
    }
}
