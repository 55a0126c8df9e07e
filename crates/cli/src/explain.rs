//! `clproof explain` and `clproof list`: what the cases say of themselves, without a driver.

use anyhow::Result;
use harness::rules::{Rule, general};
use harness::{Case, Catalog};

use crate::args::ListFormat;

/// A filter may select thousands.
const MOST_EXPLAINED: usize = 20;

pub fn list(catalog: &Catalog, filters: &[String], format: ListFormat) -> Result<String> {
    let line = |index: usize| {
        let case = &catalog.cases()[index];
        match format {
            ListFormat::Text => case.name.clone(),
            ListFormat::Jsonl => serde_json::json!({
                "case": case.name,
                "family": case.family,
                "about": case.about,
                "source": source(case),
                "spec": case.spec(),
                "rules": case.rules.iter().map(|rule| rule.id).collect::<Vec<&str>>(),
                "requires": requirements(case),
                "khronos": case.khronos,
            })
            .to_string(),
        }
    };
    Ok(runner::select(catalog, filters)?.into_iter().map(line).collect::<Vec<String>>().join("\n"))
}

/// A name that is a case's stands for that case alone; any other is a filter.
pub fn explain(catalog: &Catalog, name: &str) -> Result<String> {
    let chosen = match catalog.find(name) {
        Some(index) => vec![index],
        None => runner::select(catalog, &[name.into()])?,
    };
    let cases = chosen.iter().map(|index| &catalog.cases()[*index]);
    Ok(match chosen[..] {
        [index] => account(&catalog.cases()[index]),
        _ => {
            let shown =
                cases.take(MOST_EXPLAINED).map(|case| format!("  {}: {}", case.name, case.about));
            let heading =
                format!("{name} selects {} cases. Name one of them, such as:", chosen.len());
            [heading].into_iter().chain(shown).collect::<Vec<String>>().join("\n")
        }
    })
}

fn source(case: &Case) -> String {
    format!("{}:{}", case.source.file().replace('\\', "/"), case.source.line())
}

fn requirements(case: &Case) -> Vec<String> {
    case.requires.iter().map(ToString::to_string).collect()
}

fn account(case: &Case) -> String {
    let claims = if case.khronos.is_empty() { "none".into() } else { case.khronos.join(", ") };
    let mut blocks = vec![
        format!("{}\n  {}", case.name, case.about),
        format!(
            "Source:        {}\nRequires:      {}\nKhronos tests: {claims}",
            source(case),
            requirements(case).join(", ")
        ),
    ];
    blocks.extend(case.khronos_conflict.clone());
    blocks.extend(case.rules.iter().map(rule_account));
    let briefly =
        |rule: &Rule| format!("\n  {}: {}\n    {}", rule.id, rule.text, rule.section.link());
    let general: Vec<String> = general::ALL.iter().map(briefly).collect();
    blocks.push(format!("Rules of every case{}", general.concat()));
    for (index, program) in case.programs.iter().enumerate() {
        blocks.push(format!("Program {}:\n{}", index + 1, program.render("").trim_end()));
    }
    if !case.modules.is_empty() {
        blocks.push(
            "Its programs are in SPIR-V; `clproof run --dump-programs DIR` saves them.".into(),
        );
    }
    blocks.join("\n\n")
}

fn rule_account(rule: &Rule) -> String {
    let Rule { id, text, section, binds, harm, khronos } = rule;
    format!(
        "Rule {id}\n  {text}\n  {}: {}\n  It is {binds}. Harm: {harm}. The Khronos suite {khronos}.",
        section.citation().unwrap_or_default(),
        section.link()
    )
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use harness::rules::{Rule, general};

    #[test]
    fn every_case_says_what_it_does_and_every_rule_has_a_real_link_and_its_own_identifier() {
        let catalog = crate::catalog::catalog(&[]).unwrap();
        let mut by_id: HashMap<&str, &Rule> = HashMap::new();
        for case in catalog.cases() {
            assert!(case.about.ends_with('.'), "{} needs a sentence about it", case.name);
            // Rows that many functions share lead to the table that takes them in.
            assert!(super::source(case).starts_with("crates/suites/"), "{}", case.name);
            for rule in case.rules.iter().chain(general::ALL) {
                assert!(rule.section.citation().is_some(), "{rule:?} has no such anchor");
                assert!(rule.text.ends_with('.') && rule.id.contains('.'), "{rule:?}");
                assert_eq!(*by_id.entry(rule.id).or_insert(rule), rule);
            }
        }
    }
}
