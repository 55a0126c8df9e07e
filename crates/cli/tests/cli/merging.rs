//! `clproof merge`.

use crate::sandbox::*;

fn shards(sandbox: &Sandbox, faults: &str, args: &str, count: usize) {
    for k in 1..=count {
        finish(&mut sandbox.clproof(faults, &format!("run {args} --shard {k}/{count} --out s{k}")));
    }
}

fn merge(sandbox: &Sandbox, shards: &str) -> Ended {
    finish(&mut sandbox.clproof("", &format!("merge {shards} --out merged")))
}

fn statuses_and_checks(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let results = sandbox.lines(&format!("{folder}/results.jsonl"));
    let mut lines: Vec<String> = results
        .iter()
        .map(|it| format!("{} {} {}", it["case"], it["status"], it["checks"]))
        .collect();
    lines.sort();
    lines
}

#[test]
fn merged_shards_are_the_whole_run_split_cases_included() {
    let sandbox = Sandbox::new();
    let args = "math.exp.f32 --depth full --variant bits0x3f800000..0x3f810000";
    shards(&sandbox, "", args, 3);
    assert!(sandbox.read("s2/run.json").contains("only_parts"));
    sandbox.run("", args).expect(0, &[]);
    merge(&sandbox, "s3 s1 s2").expect(0, &["1 of 1 cases: 1 pass"]);
    assert_eq!(statuses_and_checks(&sandbox, "merged"), statuses_and_checks(&sandbox, "out"));
}

#[test]
fn shards_that_are_not_one_whole_run_are_refused() {
    let (sandbox, fault) = (Sandbox::new(), "reduce_min_compares_signed");
    shards(&sandbox, fault, THREE, 2);
    sandbox.run(fault, &format!("{THREE} --shard 2/2 --seed 2"));
    merge(&sandbox, "none*").expect(2, &["none* holds no run", "no shard to merge"]);
    merge(&sandbox, "s1 s2 s1").expect(2, &["shard 1/2 is given twice"]);
    merge(&sandbox, "s1 out").expect(2, &["seed was 1, and is 2"]);
    let manifest = sandbox.read("s2/run.json");
    sandbox.write("s2/run.json", &manifest.replace("\"whole_plan\": \"", "\"whole_plan\": \"0"));
    merge(&sandbox, "s1 s2").expect(2, &["different lists of cases"]);
    sandbox.write("s2/run.json", &manifest);
    assert!(!sandbox.path("merged").exists());

    merge(&sandbox, "s*").expect(1, &["3 of 3 cases: 2 pass, 1 fail"]);
    assert_eq!(sandbox.entries("merged/failures.csv"), format!("{MIN},Fail\n"));
    merge(&sandbox, "s1 s2").expect(2, &["already holds a run"]);
}

#[test]
fn a_lost_shard_leaves_its_cases_unfinished_and_nothing_takes_the_run_for_whole() {
    let sandbox = Sandbox::new();
    let clproof = |args: &str| finish(&mut sandbox.clproof("", args));
    shards(&sandbox, "", "buffer.map", 2);
    let lost = sandbox.lines("s2/results.jsonl");
    let case = lost[0]["case"].as_str().unwrap();
    std::fs::create_dir(sandbox.path("empty")).unwrap();
    sandbox.write("s2/results.jsonl", "");
    for (folders, loss) in [("s1 empty absent", "2/2 is missing"), ("s1 s2", "s2 is unfinished")] {
        _ = std::fs::remove_dir_all(sandbox.path("merged"));
        merge(&sandbox, folders).expect(1, &["2 of 4 cases: 2 pass", "INCOMPLETE", loss]);
        clproof("report merged --format junit").expect(0, &["errors=\"2\"", "unfinished", case]);
    }
    sandbox.write("baseline", &format!("{case},Fail\n"));
    clproof("baseline update baseline merged").expect(0, &["0 removed", "an error: 2."]);
    assert_eq!(sandbox.read("baseline"), format!("{case},Fail\n"));
}

#[test]
fn a_lost_shard_of_a_budget_lacks_only_what_the_budget_chose() {
    let sandbox = Sandbox::new();
    shards(&sandbox, "", "device.query --budget 1", 2);
    let [here, lost] = ["s1", "s2"].map(|it| sandbox.lines(&format!("{it}/results.jsonl")).len());
    let totals = format!("{here} of {} cases", here + lost);
    assert!(lost > 1);
    merge(&sandbox, "s1").expect(1, &[&totals, "2/2 is missing"]);
    assert!(sandbox.read("merged/run.json").contains("left_out"));
}

#[test]
fn the_forecast_knows_nothing_of_a_test_with_a_case_in_a_lost_shard() {
    let sandbox = Sandbox::new();
    shards(&sandbox, "", "limits.buffer.*.blocking", 2);
    for (folders, code, outlook) in [("s1 s2", 0, "pass"), ("s1", 1, "unknown")] {
        _ = std::fs::remove_dir_all(sandbox.path("merged"));
        merge(&sandbox, folders).expect(code, &[]);
        finish(&mut sandbox.clproof("", "report merged --format khronos"))
            .expect(0, &[&format!("\"test_allocations:buffer\": \"{outlook}\"")]);
    }
}

#[test]
fn a_lost_shard_whose_cases_cannot_be_named_is_unfinished_as_one() {
    let sandbox = Sandbox::new();
    let args = "math.exp.f32 --depth full --variant bits0x3f800000..0x3f801000 --shard 2/2";
    sandbox.run("", args).expect(0, &[]);
    let manifest = sandbox.read("out/run.json");
    sandbox.write("out/run.json", &manifest.replace("\"whole_plan\": \"", "\"whole_plan\": \"0"));
    merge(&sandbox, "out").expect(1, &["0 of 2 cases", "16 of 32 parts", "1/2 is missing"]);
    finish(&mut sandbox.clproof("", "report merged --format csv"))
        .expect(0, &["missing_shard.1_of_2,unfinished", "math.exp.f32,unfinished"]);
}

#[test]
fn each_shard_may_have_its_own_checkout() {
    let sandbox = Sandbox::new();
    for (k, folder) in [(1, "here/tests"), (2, "there/tests")] {
        std::fs::create_dir_all(sandbox.path(folder)).unwrap();
        for name in ["a", "b"] {
            sandbox.write(&format!("{folder}/{name}.cl"), "kernel void k() {}");
        }
        let args = format!("run --kernel-tests {folder} --shard {k}/2 --out s{k}");
        finish(&mut sandbox.clproof("", &args)).expect(0, &[]);
    }
    merge(&sandbox, "s1 s2").expect(0, &["2 of 2 cases: 2 pass"]);
}

#[test]
fn a_shard_may_skip_entirely_and_merge_judges_the_whole() {
    for (filters, code) in [("buffer.map.read d3d11.buffer.vertex", 0), ("d3d11.buffer", 2)] {
        let sandbox = Sandbox::new();
        for k in 1..=2 {
            let args = format!("run {filters} --shard {k}/2 --out s{k}");
            finish(&mut sandbox.clproof("", &args)).expect(0, &[]);
        }
        merge(&sandbox, "s1 s2").expect(code, &[]);
    }
}

#[test]
fn the_exits_of_all_shards_are_one_result() {
    let sandbox = Sandbox::new();
    shards(&sandbox, "crash_at_end", "buffer.map", 2);
    merge(&sandbox, "s1 s2").expect(1, &["4 of 4 cases: 4 pass, 1 crash"]);
    assert_eq!(sandbox.entries("merged/failures.csv"), "worker.exit,Crash\n");
}
