//! Forgiveness covers one call or one limit, and nothing else that goes wrong in the same case.

use crate::reproducers::expect_reproducer;
use crate::sandbox::*;

#[test]
fn only_the_call_with_a_handle_of_the_wrong_kind_is_forgiven() {
    Sandbox::new()
        .run("", "program.compile_error.wrong_kind_of_device --verbose")
        .expect(0, &["1 warn", "need not notice", "died"]);
    let case = "queue.error.flush.wrong_kind";
    Sandbox::new().run("crash_at_context", case).expect(1, &["1 crash"]);
    Sandbox::new().run("crash_at_queue_end", case).expect(1, &["1 crash"]);
}

#[test]
fn a_colour_out_of_range_excuses_no_crash() {
    Sandbox::new()
        .run("crash_at_image_fill", "image.fill_extreme.2d.unorm_int8")
        .expect(1, &["1 crash"]);
}

#[test]
fn a_signed_sum_that_does_not_wrap_only_warns() {
    Sandbox::new()
        .run("signed_sums_saturate", "workgroups.work_group_reduce_add.int --verbose")
        .expect(0, &["1 warn", "-wrapping"]);
}

#[test]
fn running_out_far_below_a_maximum_is_a_failure() {
    Sandbox::new()
        .run("large_buffers_refused", "limits.buffer.largest limits.constant.buffer_size")
        .expect(1, &["2 fail", "CL_MEM_OBJECT_ALLOCATION_FAILURE"]);
}

#[test]
fn a_valid_program_that_never_builds_is_a_failure() {
    let sandbox = Sandbox::new();
    let ended = sandbox
        .run("large_build_hang:5000", "workitem.atomics.uniform_1d --timeout 8")
        .expect(1, &["1 timeout", "but not as one program"]);
    assert!(!ended.rerun_command().contains("--no-join"));
}

#[test]
fn a_crash_at_exit_fails_the_run_and_is_in_every_report() {
    let (sandbox, fault) = (Sandbox::new(), "crash_at_exit:reduce_min_uint");
    let ended =
        sandbox.run(fault, THREE).expect(1, &["crash   worker.exit", "last words", "3 of 3"]);
    for (format, mark) in [
        ("text", "NOT AS EXPECTED"),
        ("junit", "<failure"),
        ("html", "as the process exited"),
        ("csv", "worker.exit,crash,unexpected"),
        ("json", "\"as_expected\": false"),
    ] {
        finish(&mut sandbox.clproof("", &format!("report out --format {format}")))
            .expect(0, &[mark]);
    }
    sandbox
        .shell(fault, &format!("{} --out again", ended.rerun_command()))
        .expect(1, &["worker.exit"]);
    expect_reproducer(&sandbox, fault, "worker.exit");
    finish(&mut sandbox.clproof("", &format!("run {THREE} --out sound"))).expect(0, &[]);
    finish(&mut sandbox.clproof("", "diff sound out")).expect(1, &["New failures (1)"]);
}

#[test]
fn a_crash_at_exit_is_not_lost_with_a_worker_that_is_replaced() {
    let args = format!("{MIN} queue.error.retain.wrong_kind --jobs 1");
    Sandbox::new().run("crash_at_exit:reduce_min_uint", &args).expect(1, &["2 pass, 1 crash"]);
}

#[test]
fn a_crash_at_an_exit_with_work_pending_is_a_warning_of_its_case() {
    let args = format!("{MIN} endurance.exit.kept --jobs 1 --verbose");
    Sandbox::new()
        .run("crash_at_exit:wave", &args)
        .expect(0, &["1 pass, 1 warn", "with work pending, the driver crashed"]);
}

#[test]
fn an_interrupted_hang_at_exit_is_no_success_and_is_found_on_resuming() {
    let (sandbox, fault) = (Sandbox::new(), "hang_at_exit:reduce_min_uint");
    let mut runner = sandbox.start(fault, &format!("{MIN} --no-join"));
    wait_until("the case ended", || sandbox.read("out/results.jsonl").ends_with('\n'));
    sandbox.signal("\0run\0", libc::SIGTERM);
    assert_eq!(runner.wait().unwrap().code(), Some(130));
    sandbox
        .run("crash:reduce_min_uint", &format!("{MIN} --no-join --resume"))
        .expect(2, &["exit could not be checked"]);
    sandbox
        .run(fault, &format!("{MIN} --no-join --resume --timeout 6"))
        .expect(1, &["worker.exit"]);
}

#[test]
fn a_crash_or_hang_at_exit_can_be_listed() {
    for (fault, status) in [("crash_at_exit", "Crash"), ("hang_at_exit", "Timeout")] {
        let (sandbox, args) = (Sandbox::new(), format!("{MIN} --no-join --timeout 6"));
        sandbox.write("flakes", "^worker.exit$");
        sandbox.run(fault, &format!("{args} --flakes flakes")).expect(0, &["1 flaky"]);
        sandbox.discard_run();
        sandbox.write("baseline", &format!("worker.exit,{status}\n"));
        let ended =
            sandbox.run(fault, &format!("{args} --baseline baseline")).expect(0, &["1 failing as"]);
        assert!(!ended.text.contains("names no case"));
        assert_eq!(sandbox.entries("out/failures.csv"), sandbox.read("baseline"));
    }
}

#[test]
fn an_absurd_answer_fails_the_driver_and_names_the_query() {
    let (group, image) = ("workitem.functions.uniform_1d", "image.read_max.2d.float");
    for (fault, case, query) in [
        ("answer:11b0=0", group, "CL_KERNEL_WORK_GROUP_SIZE is 0"),
        ("answer:11b0=400000000000", ADD, "CL_KERNEL_WORK_GROUP_SIZE is 70368744177664"),
        ("answer:11b0=ffffffff", ADD, "CL_KERNEL_WORK_GROUP_SIZE is 4294967295"),
        ("answer:1005=0", ADD, "CL_DEVICE_MAX_WORK_ITEM_SIZES is 0"),
        ("answer:1011=0", image, "CL_DEVICE_IMAGE2D_MAX_WIDTH is 0"),
        (
            "answer:1012=ffffffffffffffff",
            image,
            "CL_DEVICE_IMAGE2D_MAX_HEIGHT is 18446744073709551615",
        ),
        (
            "answer:1011=0",
            "limits.image2d_read.largest.blocking",
            "CL_DEVICE_IMAGE2D_MAX_WIDTH is 0",
        ),
        ("answer_size:1030=400000000000", "math.fabs.f16", "the size of CL_DEVICE_EXTENSIONS is"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.run(fault, &format!("{case} --no-join")).expect(1, &["1 fail", query]);
        expect_reproducer(&sandbox, fault, case);
    }
}

#[test]
fn a_vast_limit_or_an_unreadable_name_fails_no_other_case() {
    let case = "workitem.functions.uniform_1d --no-join";
    Sandbox::new().run("answer:1004+1005=ffffffff", case).expect(0, &["1 pass"]);
    Sandbox::new()
        .run("answer_size:102b=400000000000", &format!("device.query.name {case}"))
        .expect(1, &["1 pass, 1 fail", "the size of CL_DEVICE_NAME"]);
}

#[test]
fn steady_growth_warns_and_a_pool_that_fills_up_does_not() {
    let case = "endurance.rounds.queue --verbose";
    Sandbox::new().run("queues_leave_threads", case).expect(0, &["1 warn", "1.0 threads more"]);
    Sandbox::new().run("queues_leave_threads:100", case).expect(0, &["1 pass"]);
}

#[test]
fn a_leak_of_small_objects_or_of_unwritten_buffers_warns() {
    let cases = "endurance.rounds.sampler endurance.rounds.more_than_global --verbose";
    Sandbox::new().run("objects_leak", cases).expect(0, &["2 warn", "malloc", "address space"]);
}
