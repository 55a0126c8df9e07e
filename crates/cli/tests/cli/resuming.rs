//! `--resume` keeps all that had ended, and refuses a run that is not the same.

use crate::sandbox::*;

#[test]
fn ctrl_c_keeps_every_finished_case() {
    let sandbox = Sandbox::new();
    let mut runner = sandbox.start("hang:reduce_min_uint", THREE);
    wait_until("a case ended", || sandbox.read("out/results.jsonl").ends_with('\n'));
    sandbox.run("", &format!("{THREE} --resume")).expect(2, &["another clproof is writing"]);
    // SAFETY: the process is our child, and has not been waited for.
    unsafe { libc::kill(runner.id() as i32, libc::SIGINT) };
    assert_eq!(runner.wait().unwrap().code(), Some(130));
    sandbox.expect_no_process();
    finish(&mut sandbox.clproof("", "report out")).expect(0, &["INCOMPLETE: 2 not finished"]);

    // Were the first case run again, it would crash.
    let before = sandbox.read("out/results.jsonl");
    sandbox
        .run("crash:reduce_add_uint", &format!("{THREE} --resume"))
        .expect(0, &["resuming after 1 cases", "3 pass"]);
    assert!(sandbox.read("out/results.jsonl").starts_with(&before));
}

#[test]
fn kill_9_keeps_every_finished_part_even_with_a_torn_line() {
    let (sandbox, args) = (Sandbox::new(), "math.exp.f32 --depth full --shard 2/8");
    let mut runner = sandbox.start("", args);
    wait_until("a part ended", || sandbox.read("out/parts.jsonl").contains('\n'));
    runner.kill().unwrap();
    runner.wait().unwrap();
    let whole = sandbox.read("out/parts.jsonl");
    let whole = &whole[..=whole.rfind('\n').unwrap()];
    sandbox.write("out/parts.jsonl", &format!("{whole}{}", &whole[..30]));

    sandbox.run("", &format!("{args} --resume")).expect(0, &["4 of 32 parts are here"]);
    assert!(sandbox.read("out/parts.jsonl").starts_with(whole));
    let parts = sandbox.lines("out/parts.jsonl");
    assert_eq!(
        parts.iter().map(|part| part["part"].as_u64().unwrap()).collect::<Vec<_>>(),
        [4, 5, 6, 7]
    );
    assert!(parts.iter().all(|part| part["checks"].as_u64().unwrap() / (6 << 20) == 1 << 7));
}

#[test]
fn workers_that_share_a_sweep_run_each_part_once() {
    let sandbox = Sandbox::new();
    // Of two teams, one has a single part of `cos`, and then helps with `exp`.
    let args = "math.cos.f32 math.exp.f32 --depth full --variant bits0x7f80000..0x8040000";
    sandbox.run("", args).expect(0, &["2 pass, 9437184 checks"]);
    let all = sandbox.read("out/parts.jsonl");
    let done = all.lines().filter(|line| line.contains("math.cos")).skip(1);
    sandbox.write("out/parts.jsonl", &done.map(|line| format!("{line}\n")).collect::<String>());
    sandbox.write("out/results.jsonl", "");
    sandbox.run("", &format!("{args} --resume --jobs 8")).expect(0, &["2 pass, 9437184 checks"]);
    assert_eq!(sandbox.lines("out/parts.jsonl").len(), 64);
}

#[test]
fn a_result_that_was_torn_is_made_again_from_its_parts() {
    let (sandbox, args) =
        (Sandbox::new(), "math.exp.f32 --depth full --variant bits0x7f80000..0x8040000");
    sandbox.run("", args).expect(0, &["4718592 checks"]);
    let result = sandbox.read("out/results.jsonl");
    sandbox.write("out/results.jsonl", &result[..20]);
    let parts = sandbox.read("out/parts.jsonl");
    sandbox.run("", &format!("{args} --resume")).expect(0, &["1 pass, 4718592 checks"]);
    assert_eq!(sandbox.read("out/parts.jsonl"), parts);
}

#[test]
fn other_settings_or_another_device_are_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.run("", "buffer.map --resume").expect(0, &[]);
    let before = sandbox.read("out/results.jsonl");
    sandbox.write("baseline", "buffer.map.read,Fail");
    for (faults, args, difference) in [
        ("", "buffer.map --resume --seed 2", "seed was 1, and is 2"),
        ("", "buffer.map --resume --depth full", "depth was \"quick\""),
        ("", "buffer.map --resume --shard 1/2", "shard was null"),
        ("", "buffer.map --resume --baseline baseline", "baseline had other entries"),
        ("", "event --resume", "filters was [\"buffer.map\"]"),
        ("other_driver_version", "buffer.map --resume", "driver X"),
        ("", "buffer.map", "already holds a run"),
    ] {
        sandbox.run(faults, args).expect(2, &[difference]);
    }
    sandbox.run("", "buffer.map --resume --jobs 1").expect(0, &[]);
    assert_eq!(sandbox.read("out/results.jsonl"), before);
}

#[test]
fn the_time_out_and_the_skips_may_change() {
    let sandbox = Sandbox::new();
    sandbox.write("skips", "buffer.map.read$");
    sandbox.run("", "buffer.map --skips skips --timeout 50").expect(0, &["1 skip, 3 pass"]);
    sandbox.write("skips", "buffer.map.write$");
    sandbox.run("", "buffer.map --skips skips --resume").expect(0, &["resuming after 3", "4 pass"]);
    assert_eq!(sandbox.results().len(), 4);
}
