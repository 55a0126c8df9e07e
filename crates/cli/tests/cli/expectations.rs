//! Baselines, skips, flakes and retries.

use crate::sandbox::*;

const FAULT: &str = "unmap_drops_tail";

#[test]
fn the_failures_of_a_run_are_a_baseline_until_they_are_fixed() {
    let sandbox = Sandbox::new();
    sandbox.run(FAULT, "buffer.map").expect(1, &["3 unexpected"]);
    let failures = sandbox.read("out/failures.csv");
    sandbox.write("baseline", &format!("{failures}gone.case,Fail\n"));
    sandbox.discard_run();
    sandbox
        .run(FAULT, "buffer.map --baseline baseline")
        .expect(0, &["3 failing as the baseline lists", "\"gone.case\" names no case"]);
    assert_eq!(sandbox.read("out/failures.csv"), failures);
    sandbox.discard_run();
    sandbox.run("", "buffer.map --baseline baseline").expect(1, &["3 better than the baseline"]);
}

#[test]
fn only_a_listed_failure_that_is_harmless_keeps_its_worker() {
    let ran_after = |baseline: &str| {
        let (sandbox, last) = (Sandbox::new(), "kernel.arg_info.no_arguments");
        sandbox.write("baseline", baseline);
        let args = format!(
            "context.references.count kernel.info.identity {last} --jobs 1 --baseline baseline"
        );
        sandbox.run("argument_count_is_last_index", &args);
        let results = sandbox.lines("out/results.jsonl");
        assert!(results[1]["status"] == "fail" && results[2]["status"] == "fail", "{results:?}");
        results[2]["ran_after"].clone()
    };
    assert_eq!(
        ran_after("kernel.info.identity,Fail\nkernel.arg_info.no_arguments,Fail\n")[0],
        "context.references.count"
    );
    assert!(ran_after("").is_null());
}

#[test]
fn skips_and_flakes_can_be_given_twice() {
    let sandbox = Sandbox::new();
    sandbox.write("one", "read_write\n");
    sandbox.write("two", "invalidate$\n");
    sandbox.write("three", "map.write\n");
    sandbox
        .run(FAULT, "buffer.map --skips one --skips two --flakes one --flakes three")
        .expect(0, &["2 skip, 1 pass, 1 fail", "1 flaky"]);
}

#[test]
fn a_retry_keeps_both_outcomes() {
    let sandbox = Sandbox::new();
    sandbox
        .run("crash_once:reduce_min_uint", &format!("{THREE} --retries 3"))
        .expect(0, &["retried alone: pass", "comes and goes"]);
    let result = &sandbox.results()[MIN];
    assert_eq!((&result["status"], &result["verdict"]), (&"crash".into(), &"flake".into()));
    assert_eq!(result["retries"].as_array().unwrap().len(), 1);

    sandbox.discard_run();
    sandbox.run(FAULT, "buffer.map.write --retries 2").expect(1, &[]);
    assert_eq!(sandbox.results()["buffer.map.write"]["retries"].as_array().unwrap().len(), 2);
}

#[test]
fn max_fails_stops_a_run() {
    let sandbox = Sandbox::new();
    sandbox
        .run(
            &format!("{FAULT},hang:math_exp"),
            "buffer.map.write math.exp.f32 --depth full --max-fails 1",
        )
        .expect(1, &["1 not finished"]);
    sandbox.expect_no_process();
}

#[test]
fn one_variant_cannot_show_that_a_listed_failure_is_gone() {
    let sandbox = Sandbox::new();
    sandbox.write("baseline", "buffer.map.write,Fail\nbuffer.query.no_buffer,Fail\n");
    let args =
        "buffer.map buffer.query.no_buffer --baseline baseline --variant plain-offset0-size1";
    sandbox.run("", args).expect(0, &["1 skip"]);
}

#[test]
fn a_known_failure_excuses_only_itself() {
    let sandbox = Sandbox::new();
    let clproof = |faults: &str, args: &str| finish(&mut sandbox.clproof(faults, args));
    let (known, new) = ("exp_minus_infinity_is_minus_zero", "exp_flushes_unannounced");
    clproof(known, "run math.exp.f32 --out first").expect(1, &["[detail, 1 case]"]);
    sandbox.write("baseline", "# The wrong zero\nmath.exp.f32,Fail\n");
    clproof("", "baseline update baseline first").expect(0, &["1 with other ways"]);
    let again = "run math.exp.f32 --baseline baseline --seed 2 --out";
    clproof(known, &format!("{again} same")).expect(0, &["1. The wrong zero"]);
    clproof(new, &format!("{again} other"))
        .expect(1, &["[fails differently", "new: wrong_value under the rule math.accuracy"]);
    clproof("", "diff first same").expect(0, &[]);
    clproof("", "diff first other").expect(1, &["fails differently"]);

    let deqp = "--deqp-case=math.exp.f32 --baseline baseline";
    clproof(known, deqp).expect(1, &["\n  Fail ("]);
    clproof(new, deqp).expect(1, &["\n  Crash (fail, but fails differently"]);
}

#[test]
fn a_way_lists_every_width_that_gives_the_same_wrong_results() {
    let sandbox = Sandbox::new();
    sandbox.run("exp_overflows_early", "math.exp.f32").expect(1, &[]);
    assert!(sandbox.read("out/failures.csv").contains(" width=1|16|2|3|4|8 "));
}
