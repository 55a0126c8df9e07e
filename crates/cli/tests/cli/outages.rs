//! A device that is lost, hangs, wears out or is slow gives no case a result that it has not earned.

use std::time::Duration;

use crate::reproducers::expect_reproducer;
use crate::sandbox::*;

#[test]
fn a_lost_device_stops_the_run_and_its_cases_stay_unfinished() {
    let (sandbox, fault) = (Sandbox::new(), "device_lost:reduce_min_uint");
    let ended = sandbox.run(fault, &format!("{THREE} buffer.map --jobs 1")).expect(
        1,
        &["The device was lost", "CL_OUT_OF_RESOURCES", "1 of 7 cases", "STOPPED BY THE DRIVER"],
    );
    assert_eq!(sandbox.entries("out/failures.csv"), "");
    for format in ["junit", "html", "json"] {
        finish(&mut sandbox.clproof("", &format!("report out --format {format}")))
            .expect(0, &["The device was lost"]);
    }

    // The case that was under way loses it again, alone, and so gets its result.
    std::fs::remove_file(sandbox.path("once")).unwrap();
    let resume = ended.text.lines().find_map(|line| line.strip_prefix("resume: ")).unwrap();
    sandbox.shell(fault, resume).expect(1, &["2 of 7 cases: 1 pass, 1 crash"]);
    sandbox.shell("", resume).expect(1, &["7 of 7 cases: 6 pass, 1 crash"]);
    assert_eq!(sandbox.entries("out/failures.csv"), format!("{MIN},Crash\n"));
    assert!(!sandbox.path("out/stoppages.jsonl").exists());
}

#[test]
fn a_short_reset_is_ridden_out_even_before_any_case_has_passed() {
    for (kernel, jobs) in [("reduce_min_uint", 2), ("", 1)] {
        Sandbox::new()
            .run(
                &format!("device_reset_once:{kernel}"),
                &format!("{THREE} buffer.map --jobs {jobs}"),
            )
            .expect(0, &["7 pass"]);
    }
}

#[test]
fn one_refusal_by_a_working_device_is_no_reset() {
    Sandbox::new().run("launch_refused_once", ADD).expect(1, &["1 fail", "comes and goes"]);
}

#[test]
fn a_joined_build_that_hangs_once_fails_one_case() {
    Sandbox::new()
        .run("build_hang_once:reduce_min_uint", &format!("{THREE} --timeout 10"))
        .expect(1, &["2 pass, 1 timeout", "comes and goes"]);
}

#[test]
fn a_call_that_keeps_hanging_leaves_its_cases_unfinished_and_the_others_run() {
    let sandbox = Sandbox::new();
    let args = "buffer.copy buffer.copy_error buffer.fill.plain --timeout 4 --jobs 4";
    sandbox
        .run("calls_hang:clEnqueueCopyBuffer", args)
        .expect(1, &["clEnqueueCopyBuffer hung in 10 cases running", "not finished", "resume: "]);
    let results = sandbox.results();
    assert_eq!(results["buffer.fill.plain"]["status"], "pass");
    assert!(results.values().filter(|result| result["status"] == "timeout").count() < 14);
    sandbox.expect_no_process();
}

#[test]
fn without_a_time_out_the_limit_that_counts_is_in_the_result_and_its_command() {
    let sandbox = Sandbox::new();
    let ended = sandbox
        .run("calls_hang:clEnqueueCopyBuffer", "buffer.copy.plain")
        .expect(1, &["clEnqueueCopyBuffer did not return"]);
    let limit = sandbox.results()["buffer.copy.plain"]["timeout"].as_u64().unwrap();
    assert!(limit >= 90 && ended.rerun_command().contains(&format!("--timeout {limit}")));
}

#[test]
fn a_slow_device_passes() {
    Sandbox::new()
        .run("launches_take:12", "queue.flush.flush --timeout 3000")
        .expect(0, &["1 pass"]);
}

#[test]
fn what_never_comes_is_a_failure_at_the_time_limit() {
    let (sandbox, case) = (Sandbox::new(), "queue.flush.release");
    let fault = "flush_forgotten:clReleaseCommandQueue";
    sandbox
        .run(fault, &format!("{case} --timeout 6"))
        .expect(1, &["1 fail", "within the time limit"]);
    expect_reproducer(&sandbox, fault, case);
}

#[test]
fn a_failure_that_needs_earlier_cases_says_so_and_spoils_no_later_one() {
    let (sandbox, fault) = (Sandbox::new(), "launches_dropped_after:200");
    let ended =
        sandbox.run(fault, &format!("{THREE} --jobs 1")).expect(1, &["needs the earlier cases"]);
    assert_eq!(sandbox.statuses_of_three(), ["pass", "fail", "pass"]);
    sandbox.shell(fault, &format!("{} --out again", ended.rerun_command())).expect(1, &["1 fail"]);
    expect_reproducer(&sandbox, fault, MIN);
}

#[test]
fn a_worker_is_replaced_after_a_wrong_result() {
    let sandbox = Sandbox::new();
    sandbox.run("unmap_drops_tail", "buffer.map --jobs 1").expect(1, &["3 fail"]);
    let later = &sandbox.results()["buffer.map.read_write"];
    assert!(later["status"] == "fail" && later["ran_after"].is_null(), "{later}");
}

#[test]
fn a_signal_to_the_workers_is_no_crash() {
    for to_runner_too in [true, false] {
        let sandbox = Sandbox::new();
        let mut runner = sandbox.start("hang_once:reduce_min_uint", THREE);
        wait_until("the driver hung", || sandbox.path("once").exists());
        sandbox.signal("\0worker", libc::SIGTERM);
        if to_runner_too {
            // A scheduler signals each process in turn.
            std::thread::sleep(Duration::from_millis(200));
            sandbox.signal("\0run\0", libc::SIGTERM);
        }
        let code = runner.wait().unwrap().code();
        assert!(code == Some(0) || (to_runner_too && code == Some(130)), "{code:?}");
        sandbox.run("", &format!("{THREE} --resume")).expect(0, &["3 pass"]);
    }
}

#[test]
fn a_suspension_is_no_time_out() {
    let sandbox = Sandbox::new();
    let mut runner = sandbox.start("", &format!("{THREE} --timeout 10"));
    wait_until("a case ended", || sandbox.read("out/results.jsonl").ends_with('\n'));
    sandbox.signal("clproof", libc::SIGSTOP);
    std::thread::sleep(Duration::from_secs(11));
    sandbox.signal("\0run\0", libc::SIGCONT);
    std::thread::sleep(Duration::from_millis(200));
    sandbox.signal("\0worker", libc::SIGCONT);
    assert_eq!(runner.wait().unwrap().code(), Some(0));
    assert_eq!(sandbox.statuses_of_three(), ["pass"; 3]);
}
