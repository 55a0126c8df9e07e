//! `repro.c` builds, and exits with 1 under the fault and with 0 without it.

use crate::sandbox::*;

#[track_caller]
pub fn expect_reproducer(sandbox: &Sandbox, fault: &str, case: &str) -> String {
    finish(&mut sandbox.clproof(fault, &format!("repro out {case} --out repro"))).expect(0, &[]);
    sandbox
        .shell("", "cc -std=c11 -Wall -Wextra -Werror repro/repro.c -o repro/repro -lOpenCL")
        .expect(0, &[]);
    sandbox.shell(fault, "repro/repro").expect(1, &["FAULT"]);
    sandbox.shell("", "repro/repro").expect(0, &["ok"]);
    for test in ["repro/repro.cl", "repro/repro.program_test"] {
        if sandbox.path(test).exists() {
            let run = format!("rm -rf tested; $CLPROOF run --kernel-tests {test} --out tested");
            sandbox.shell("", &run).expect(0, &["1 pass"]);
        }
    }
    sandbox.read("repro/repro.c")
}

fn calls(source: &str, function: &str) -> usize {
    source.matches(&format!("{function}(")).count()
}

fn reproduces(fault: &str, case: &str, options: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.run(fault, &format!("{case} {options}")).expect(1, &[]);
    expect_reproducer(&sandbox, fault, case)
}

#[test]
fn a_wrong_collective_with_only_its_own_kernel_and_shape() {
    let source = reproduces("reduce_min_compares_signed", MIN, "");
    assert!(source.matches("kernel void").count() == 1 && source.lines().count() < 150, "{source}");
}

#[test]
fn a_write_through_a_map() {
    assert!(reproduces("unmap_drops_tail", "buffer.map.write", "").contains("memcpy(mapped"));
}

#[test]
fn a_command_held_on_a_user_event() {
    assert!(
        reproduces("wait_list_cut_at_two", "event.wait_list.fill_buffer", "")
            .contains("clCreateUserEvent")
    );
    reproduces("copy_reads_when_enqueued", "event.wait_list.copy_buffer", "");
}

#[test]
fn a_wrong_error_code() {
    let source = reproduces("map_wrong_error", "buffer.map_error.out_of_bounds", "");
    assert!(source.contains("MUST_HAVE_GIVEN(clEnqueueMapBuffer, CL_INVALID_VALUE)"));
    assert_eq!(calls(&source, "clEnqueueMapBuffer"), 1, "the valid call is gone: {source}");
    assert!(source.lines().count() <= 100 && !source.contains("expect_bytes"), "{source}");
}

#[test]
fn one_input_of_a_sweep_with_its_report_and_kernel_test() {
    let (sandbox, fault, case) = (Sandbox::new(), "exp_last_lane", "math.exp.f32");
    sandbox.run(fault, case).expect(1, &[]);
    let source = expect_reproducer(&sandbox, fault, case);
    assert_eq!(source.matches("kernel void").count(), 1, "{source}");
    assert!(source.contains("NULL, (size_t[]){1}, ") && source.lines().count() < 125, "{source}");

    let result = &sandbox.results()[case];
    let (report, broken) = (sandbox.read("repro/report.md"), &result["failures"][0]);
    let link = broken["link"].as_str().unwrap();
    assert!(source.contains(link), "{source}");
    for part in [link, broken["text"].as_str().unwrap(), "Driver: ", ": expected ", "found bits"] {
        assert!(report.contains(part), "no {part:?} in:\n{report}");
    }
    let run = "$CLPROOF run --kernel-tests repro/repro.cl --out faulty";
    sandbox.shell(fault, run).expect(1, &["1 fail"]);
}

#[test]
fn kernel_tests_of_printed_text_and_of_a_module() {
    for (fault, case, file, part) in [
        ("printf_does_not_narrow", "printf.signed.char", "repro.cl", "expect_printed: "),
        ("spirv_loses_signs", "spirv.integer.s_div.i32", "repro.program_test", "repro.spv"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.run(fault, case).expect(1, &[]);
        expect_reproducer(&sandbox, fault, case);
        assert!(sandbox.read(&format!("repro/{file}")).contains(part));
    }
}

#[test]
fn a_check_that_rests_on_the_sub_groups_of_one_driver() {
    assert!(reproduces("elect_takes_lane_zero", "subgroup.elect", "").contains("    rest_on("));
}

#[test]
fn without_a_compiler_it_is_the_whole_replay_and_says_so() {
    let (sandbox, fault, case) =
        (Sandbox::new(), "map_wrong_error", "buffer.map_error.out_of_bounds");
    sandbox.run(fault, case).expect(1, &[]);
    sandbox.write("repro.cl", "name: Written by clproof for another.case");
    finish(sandbox.clproof(fault, &format!("repro out {case} --out .")).env("CC", "no-such-cc"))
        .expect(0, &["whole replay", "no-such-cc cannot be started"]);
    let source = sandbox.read("repro.c");
    assert!(source.contains("whole replay") && calls(&source, "clEnqueueMapBuffer") == 2);
    assert!(
        sandbox.read("report.md").contains("whole replay") && !sandbox.path("repro.cl").exists()
    );
    sandbox.shell("", "cc -std=c11 -Wall -Wextra -Werror repro.c -o repro -lOpenCL").expect(0, &[]);
    sandbox.shell(fault, "./repro").expect(1, &["FAULT"]);
    sandbox.shell("", "./repro").expect(0, &["ok"]);
}

#[test]
fn a_spoiled_guard() {
    reproduces("vstore3_overruns", "math.exp.f32", "");
}

#[test]
fn a_refused_call_and_a_failed_build() {
    reproduces("collectives_query_fails", MIN, "");
    reproduces("build_error:reduce_min_uint+reduce_max_uint", MIN, "");
}

#[test]
fn an_accepted_call_without_the_release_of_its_event() {
    reproduces("host_access_flags_dropped", "buffer.host_access.write_only.image.transfers", "");
}

#[test]
fn a_list_that_is_longer_once_mended() {
    reproduces("platform_extension_unlisted:cl_khr_fp16", "platform.extensions", "");
}

#[test]
fn a_disagreement_whose_answer_is_mended() {
    reproduces("dimensions_overstated", "device.most_dimensions", "");
    let fault = "device_extension_unlisted:cl_khr_3d_image_writes";
    reproduces(fault, "device.feature_formats.3d_image_writes", "");
    reproduces(fault, "image.consistency.3d_image_writes", "");
}

#[test]
fn a_check_that_rests_on_other_wrong_results() {
    reproduces("image_slice_pitch_is_ignored", "image.read_slice_pitch.3d", "");
    reproduces("device_marker_is_refused", "enqueue.event.marker_after_user_event", "");
}

#[test]
fn a_hang() {
    reproduces("hang:reduce_min_uint", MIN, "--timeout 8 --no-join");
}

#[test]
fn a_crash_in_the_last_call_or_after_it() {
    let sandbox = Sandbox::new();
    sandbox.run("crash:reduce_min_uint", MIN).expect(1, &[]);
    expect_reproducer(&sandbox, "crash:reduce_min_uint", MIN);
    sandbox.shell("crash_later:reduce_min_uint", "repro/repro").expect(1, &["crashed"]);
}

#[test]
fn a_wrong_answer_that_comes_before_a_crash() {
    let source = reproduces("reduce_min_compares_signed,crash_at_queue_end", MIN, "");
    assert!(source.contains("crash: ") && source.contains("a wrong answer before that"));
}

#[test]
fn no_program_ends_at_a_check_that_only_warns() {
    let (sandbox, case) = (Sandbox::new(), "program.unload_error.null_platform");
    sandbox.run("", case).expect(0, &["warn"]);
    sandbox.discard_run();
    sandbox.run("crash_at_queue_end", case).expect(1, &["crash"]);
    finish(&mut sandbox.clproof("crash_at_queue_end", &format!("repro out {case} --out repro")))
        .expect(2, &["only warns"]);
}

#[test]
fn nothing_is_written_for_what_does_not_fail() {
    let sandbox = Sandbox::new();
    sandbox.run("unmap_drops_tail", "buffer.map").expect(1, &[]);
    for (case, cause) in [
        ("buffer.map.read", "no fault to reproduce"),
        ("buffer.map.write", "when it is run again alone"),
        ("buffer.map.writ", "buffer.map.write"),
    ] {
        finish(&mut sandbox.clproof("", &format!("repro out {case} --out repro")))
            .expect(2, &[cause]);
    }
    assert!(!sandbox.path("repro").exists());
}

#[test]
fn another_device_is_used_only_when_it_is_named() {
    let sandbox = Sandbox::new();
    sandbox.run("unmap_drops_tail", "buffer.map.write").expect(1, &[]);
    expect_reproducer(&sandbox, "unmap_drops_tail", "buffer.map.write");
    sandbox.shell("other_device_name", "repro/repro").expect(2, &["not here"]);
    sandbox.shell("other_device_name", "repro/repro '#'").expect(0, &["ok"]);
}
