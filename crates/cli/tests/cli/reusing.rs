//! `--reuse`: only results that are bit for bit as before go unjudged.

use serde_json::Value;

use crate::sandbox::*;

/// The inputs from 2 to 4, in several blocks.
const EXP: &str = "math.exp.f32 --depth full --variant bits0x40000000..0x40800000";

fn with_clean_run(faults: &str, args: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    finish(&mut sandbox.clproof(faults, &format!("run {args} --out clean"))).expect(0, &[]);
    sandbox
}

fn again(sandbox: &Sandbox, faults: &str, args: &str) -> Ended {
    let ended = finish(&mut sandbox.clproof(faults, &format!("run {args} --reuse clean")));
    assert!(ended.text.contains("Results: "), "{}", ended.text);
    ended
}

#[test]
fn unchanged_results_are_reused_and_one_wrong_result_is_named() {
    for device in ["", "calls_itself_a_gpu,"] {
        let sandbox = with_clean_run(device.trim_end_matches(','), EXP);
        sandbox
            .run(device.trim_end_matches(','), &format!("{EXP} --reuse clean"))
            .expect(0, &["reused)"]);
        let [before, after] =
            ["clean", "out"].map(|run| sandbox.lines(&format!("{run}/results.jsonl")).remove(0));
        assert_eq!(
            (&after["reused_checks"], &before["reused_checks"]),
            (&before["checks"], &Value::Null)
        );
        assert_eq!(
            (&after["checks"], &after["worst_error"]),
            (&before["checks"], &before["worst_error"])
        );

        // In the last block, so that those before it are run again.
        for (fault, bits) in
            [("exp_one_input", "0x407ff00c"), ("exp_swaps_two_results", "0x407ff000")]
        {
            let counts = format!("{} checks. Results", before["checks"]);
            again(&sandbox, &format!("{device}{fault}:{bits}"), EXP)
                .expect(1, &[&format!("bits {bits}, at width 4"), &counts]);
        }
    }
}

#[test]
fn digests_that_do_not_fit_are_passed_over_with_the_reason() {
    let few = "math.exp.f32 --depth full --variant bits0x40000000..0x40001000";
    let sandbox = with_clean_run("", few);
    let expect_judged = |faults: &str, args: &str, reason: &str| {
        assert!(!again(&sandbox, faults, args).expect(0, &[reason]).text.contains("reused)"));
    };
    expect_judged("", &format!("{few} --build-options -w"), "other build options");
    expect_judged("", &format!("{few} --only width=4"), "other inputs or widths");
    expect_judged("flushes_subnormals", few, "another version or profile");

    let parts = sandbox.lines("clean/parts.jsonl");
    let edit = |pointer: &str, value: Value| {
        let line = |part: &Value| {
            let mut part = part.clone();
            part.pointer_mut(pointer).into_iter().for_each(|field| *field = value.clone());
            format!("{part}\n")
        };
        sandbox.write("clean/parts.jsonl", &parts.iter().map(line).collect::<String>());
    };
    edit("/digest/basis/0", "0".into());
    expect_judged("", few, "another build of clproof");
    edit("/digest/blocks", 7.into());
    expect_judged("", few, "cannot be read");
    edit("/digest/checks", 7.into());
    expect_judged("", few, "");
    edit("/digest", Value::Null);
    expect_judged("", few, "it has no digests");
    sandbox.run("", &format!("{few} --reuse nowhere")).expect(2, &["nowhere holds no run"]);
}

#[test]
fn nothing_is_reused_of_a_run_whose_aid_has_lied() {
    let (sandbox, few) =
        (Sandbox::new(), "math.exp.f32 --depth full --variant bits0x40000000..0x40001000");
    let lying = "calls_itself_a_gpu,atomic_xor_is_lost";
    finish(&mut sandbox.clproof(lying, &format!("run {few} --out clean")))
        .expect(1, &["digests results"]);
    again(&sandbox, "", few).expect(0, &["nothing is reused from clean: in math.exp.f32"]);
}
