//! What is promised to stay: case names, claims on Khronos tests, and the result format.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::sandbox::*;

/// The areas of `khronos-tests.tsv` that are covered, but for what `khronos-reasons.tsv` names.
const COVERED_AREAS: [&str; 8] =
    ["workgroups", "sharing", "numeric", "runtime", "images", "language", "extensions", "graphics"];

fn json(args: &[&str]) -> Vec<Value> {
    let text = finish(Command::new(CLPROOF).args(args)).expect(0, &[]).text;
    serde_json::Deserializer::from_str(&text).into_iter().map(Result::unwrap).collect()
}

#[test]
fn claims_are_of_real_khronos_tests_and_cover_their_areas() {
    let cases = json(&["list", "--format", "jsonl"]);
    assert!(cases.iter().all(|case| case["spec"] != "" && case["requires"].is_array()));
    let mut claims: BTreeSet<&str> = cases
        .iter()
        .flat_map(|case| case["khronos"].as_array().unwrap())
        .map(|claim| claim.as_str().unwrap())
        .collect();
    for row in include_str!("../../../../lists/khronos-tests.tsv").lines().skip(1) {
        let [area, path, test] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let claimed =
            claims.remove(format!("{}:{test}", path.rsplit('/').next().unwrap()).as_str());
        let has_reason =
            include_str!("../../../../lists/khronos-reasons.tsv").contains(&format!("\n{path}\t"));
        assert_eq!(claimed, COVERED_AREAS.contains(&area) && !has_reason, "the claim on {row}");
    }
    assert!(claims.is_empty(), "{claims:?} are not Khronos tests");
}

#[test]
fn every_error_has_a_case_or_a_reason() {
    let ended = finish(Command::new(CLPROOF).args(["coverage", "--missing"]));
    ended.expect(
        0,
        &["of 697 pairs", "test_spir basic: No compiler", " 0 have no case and no reason"],
    );
}

#[test]
fn no_case_name_has_gone() {
    let listed = finish(Command::new(CLPROOF).arg("list")).text;
    let listed: BTreeSet<&str> = listed.lines().collect();
    let kept: BTreeSet<&str> = include_str!("../../../../lists/case-names.txt").lines().collect();
    assert_eq!(kept.difference(&listed).next(), None, "released names must stay");
    assert!(listed.is_subset(&kept), "add the new names to lists/case-names.txt");
}

#[test]
fn a_run_in_format_1_opens_whole() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-1");
    let mut report = json(&["report", folder, "--format", "json"]).remove(0);
    // Its failures gain a cause, and nothing else changes.
    for result in report["results"].as_array_mut().unwrap() {
        let cause = result.as_object_mut().unwrap().remove("cause");
        assert_eq!(cause.is_some(), result["status"] == "fail" || result["status"] == "crash");
    }
    let stored = include_str!("../format-1/results.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap());
    assert_eq!(report["results"], Value::Array(stored.collect()));
    assert_eq!(
        report["run"],
        serde_json::from_str::<Value>(include_str!("../format-1/run.json")).unwrap()
    );
    assert_eq!((&report["open"][0]["parts_done"], &report["complete"]), (&1.into(), &true.into()));
    finish(Command::new(CLPROOF).args(["report", folder]))
        .expect(0, &["[expected]", "SIGABRT", "1 of 32 parts"]);
}

#[test]
fn explain_leads_from_a_name_to_its_rule_its_row_and_its_kernel() {
    let explain = |name| finish(Command::new(CLPROOF).args(["explain", name]));
    let parts =
        ["Rule math.accuracy", "OpenCL_C.html#relative-error-as-ulps", "acos(x)", "kernel void"];
    explain("math.acos.f32").expect(0, &parts);
    explain("math.acos").expect(0, &["selects 4 cases"]);
    explain("math.nothing").expect(2, &["math.nothing"]);

    for (case, row) in
        [("math.acos.f32", "row(\"acos\""), ("buffer.create_error.zero_size", "zero_size")]
    {
        let listed = json(&["list", case, "--format", "jsonl"]).remove(0);
        let (path, line) = listed["source"].as_str().unwrap().split_once(':').unwrap();
        let text = std::fs::read_to_string(format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR")));
        let line: usize = line.parse().unwrap();
        let near: String = text.unwrap().lines().take(line).skip(line - 3).collect();
        assert!(near.contains(row), "{case}: {near}");
    }
}

#[test]
fn no_group_of_the_host_api_imports_another() {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../suites/runtime/src");
    let entries = |folder: &Path| std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let groups: Vec<_> = entries(root.as_ref()).filter(|path| path.is_dir()).collect();
    for group in &groups {
        let mut left = vec![group.clone()];
        while let Some(path) = left.pop() {
            if path.is_dir() {
                left.extend(entries(&path));
                continue;
            }
            let text = std::fs::read_to_string(&path).unwrap();
            // As many `super`s as it takes to leave the group.
            let depth = path.strip_prefix(root).unwrap().iter().count()
                - usize::from(path.ends_with("mod.rs"));
            for other in groups.iter().filter(|other| *other != group) {
                let other = other.file_name().unwrap().to_str().unwrap();
                let paths =
                    ["crate::".into(), "crate::{".into(), "super::".repeat(depth), "../".into()];
                for start in paths {
                    let mut uses =
                        text.split(&format!("{start}{other}")).skip(1).collect::<Vec<_>>();
                    uses.retain(|rest| rest.starts_with([':', ';', ',', '}', '/']));
                    assert!(uses.is_empty(), "{} imports {other}", path.display());
                }
            }
        }
    }
}
