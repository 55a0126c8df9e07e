//! What a claiming case tries and its Khronos test does not.

use rules::Failure;
use wildmatch::WildMatch;

use super::Wildcards;

/// A row of `lists/khronos-untried.tsv`.
pub struct Untried {
    tests: Wildcards,
    cases: Wildcards,
    /// Each must match a fact of the failure, in one of its forms. With none, the whole case is meant.
    words: Vec<Vec<WildMatch>>,
}

impl Untried {
    pub fn new(tests: &str, cases: &str, failures: &str) -> Untried {
        let forms = |word: &str| {
            let (aspect, values) = word.split_once('=').unwrap_or((word, ""));
            values.split('|').map(|value| WildMatch::new(&format!("{aspect}={value}"))).collect()
        };
        let words = failures.split_whitespace().filter(|word| *word != "*").map(forms).collect();
        Untried { tests: Wildcards::new(tests), cases: Wildcards::new(cases), words }
    }

    pub fn is_of_test(&self, test: &str) -> bool {
        self.tests.take_in(test)
    }

    pub(super) fn is_of_case(&self, case: &str) -> bool {
        self.cases.take_in(case)
    }

    pub(super) fn is_whole_case(&self) -> bool {
        self.words.is_empty()
    }

    fn holds_of(&self, facts: &[String]) -> bool {
        let is_fact = |form: &WildMatch| facts.iter().any(|fact| form.matches(fact));
        self.words.iter().all(|forms| forms.iter().any(is_fact))
    }
}

/// Whether each class of inputs that shows `failure` is in one of the `rows`.
pub(super) fn cover(rows: &[&Untried], failure: &Failure, is_cpu: Option<bool>) -> bool {
    let symptom = serde_json::to_value(failure.symptom).expect("it is plain data");
    let fields = [
        ("rule", Some(failure.rule.as_str())),
        ("call", failure.call.as_deref()),
        ("code", failure.code.as_deref()),
        ("symptom", symptom.as_str()),
        ("cpu", is_cpu.map(|it| if it { "true" } else { "false" })),
    ];
    let is_covered = |class: &str| {
        let fields =
            fields.iter().filter_map(|(name, value)| Some(format!("{name}={}", (*value)?)));
        let facts: Vec<String> = fields.chain(class.split(' ').map(String::from)).collect();
        rows.iter().any(|row| row.holds_of(&facts))
    };
    match failure.inputs.is_empty() {
        true => is_covered(""),
        false => failure.inputs.iter().all(|class| is_covered(class)),
    }
}
