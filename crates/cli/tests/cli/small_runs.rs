//! `--budget` and `--depth smoke`, and that nothing takes them for a whole run.

use serde_json::Value;

use crate::sandbox::*;

fn json(sandbox: &Sandbox, line: &str) -> Value {
    finish(&mut sandbox.clproof("", &format!("{line} --out read.json"))).expect(0, &[]);
    serde_json::from_str(&sandbox.read("read.json")).unwrap()
}

#[test]
fn a_budget_chooses_alike_each_time_and_says_what_it_left_out() {
    let sandbox = Sandbox::new();
    let run = |out: &str| {
        finish(&mut sandbox.clproof(
            "",
            &format!(
                "run device.query limits.range.items --budget 1 --allow-all-skipped --out {out}"
            ),
        ))
        .expect(0, &["no whole run: the budget left out", "did not reach: limits.range.items"]);
        json(&sandbox, &format!("report {out} --format json"))
    };
    let (first, second) = (run("first"), run("second"));
    assert_eq!(first["run"]["plan"], second["run"]["plan"]);
    assert!(first["shortfall"].as_str().unwrap().starts_with("the budget left out"));
    assert_eq!(
        json(&sandbox, "report first --format khronos")["test_computeinfo:computeinfo"],
        "unknown"
    );
    finish(&mut sandbox.clproof("", "run limits.range.items --budget 1"))
        .expect(2, &["no case fits"]);
}

#[test]
fn a_pass_at_smoke_depth_clears_only_what_smoke_depth_found() {
    let sandbox = Sandbox::new();
    let clproof = |faults: &str, line: &str| finish(&mut sandbox.clproof(faults, line));
    let (fault, cases) = ("rint_folds_ties_away", "run math.rint.f32");
    for depth in ["smoke", "quick"] {
        clproof(fault, &format!("{cases} --depth {depth} --out {depth}")).expect(1, &["1 fail"]);
        clproof("", &format!("baseline update {depth}.csv {depth}")).expect(0, &["1 added"]);
    }
    clproof("", &format!("{cases} --depth smoke --baseline quick.csv --out good"))
        .expect(0, &["no whole run: smoke depth"]);
    clproof("", "baseline update quick.csv good").expect(0, &["0 removed"]);
    clproof("", "baseline update smoke.csv good").expect(0, &["1 removed"]);
}

#[test]
fn smoke_depth_forecasts_no_pass_and_stand_ins_refuse_small_runs() {
    let sandbox = Sandbox::new();
    for (depth, outlook) in [("smoke", "unknown"), ("quick", "pass")] {
        let line = format!("run workgroups.work_group_reduce_max --depth {depth} --out {depth}");
        finish(&mut sandbox.clproof("", &line)).expect(0, &[]);
        let forecast = json(&sandbox, &format!("report {depth} --format khronos"));
        assert_eq!(forecast["test_workgroups:work_group_reduce_max"], outlook);
    }
    finish(&mut sandbox.clproof("", "khronos-tree tree")).expect(0, &[]);
    for setting in ["CLPROOF_DEPTH=smoke", "CLPROOF_BUDGET=5"] {
        let line = format!("{setting} tree/workgroups/test_workgroups work_group_reduce_max");
        sandbox.shell("", &line).expect(1, &["judges whole tests"]);
    }
}
