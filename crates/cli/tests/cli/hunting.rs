//! `clproof hunt` finds a fault, shrinks it, and leaves files that show it.

use std::process::Stdio;

use crate::sandbox::*;

const FAULT: &str = "rhadd_rounds_down";

fn hunt(sandbox: &Sandbox, faults: &str, args: &str) -> Ended {
    finish(&mut sandbox.clproof(faults, &format!("hunt --jobs 1 --out found {args}")))
}

/// The kernel-test file and the reproducer both fail under `fault`, and only then.
#[track_caller]
fn expect_find(sandbox: &Sandbox, fault: &str, name: &str) {
    sandbox.run(fault, "--kernel-tests found").expect(1, &[&format!("file.{name}.generated")]);
    sandbox.discard_run();
    sandbox.run("", "--kernel-tests found").expect(0, &["1 pass"]);
    expect_reproducer_of(sandbox, fault, name);
}

#[track_caller]
fn expect_reproducer_of(sandbox: &Sandbox, fault: &str, name: &str) {
    let build = format!("cc -std=c11 -Wall -Werror found/{name}/repro.c -o repro -lOpenCL");
    sandbox.shell("", &build).expect(0, &[]);
    sandbox.shell(fault, "./repro").expect(1, &[]);
    sandbox.shell("", "./repro").expect(0, &["ok"]);
}

#[test]
fn a_wrong_result_is_shrunk() {
    let sandbox = Sandbox::new();
    hunt(&sandbox, FAULT, "--seed 8 --kernels 1").expect(1, &["wrong-8: shrunk to", "[rhadd]"]);
    let file = sandbox.read("found/wrong-8/wrong-8.cl");
    assert!(file.split_once("!*/").unwrap().1.trim().lines().count() <= 10, "{file}");
    expect_find(&sandbox, FAULT, "wrong-8");
}

#[test]
fn a_second_crash_of_one_kind_is_dropped() {
    let sandbox = Sandbox::new();
    hunt(&sandbox, "crash:generated", "--seed 8 --kernels 2")
        .expect(1, &["crash-9: dropped as a duplicate of crash-8", "Finds: 1. Duplicates: 1."]);
    assert!(sandbox.path("found/crash-8/repro.c").exists());
    assert!(!sandbox.path("found/crash-9").exists());
}

#[test]
fn a_hang_is_a_find_and_max_fails_ends_the_hunt() {
    let sandbox = Sandbox::new();
    hunt(&sandbox, "hang:generated", "--seed 8 --max-fails 1 --timeout 1 --no-shrink")
        .expect(1, &["hang-8: kept", "Kernels: 1 "]);
    sandbox.expect_no_process();
}

#[test]
fn ctrl_c_while_shrinking_loses_nothing() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.clproof(FAULT, "hunt --jobs 1 --out found --seed 8");
    let mut hunter = command.stdout(Stdio::null()).spawn().unwrap();
    wait_until("a kernel went wrong", || sandbox.path("found/wrong-8/wrong-8.cl").exists());
    // SAFETY: the process is our child, and has not been waited for.
    unsafe { libc::kill(hunter.id() as i32, libc::SIGINT) };
    assert_eq!(hunter.wait().unwrap().code(), Some(1));
    sandbox.expect_no_process();
    expect_find(&sandbox, FAULT, "wrong-8");
}

#[test]
fn a_sound_driver_gives_no_find_and_no_hunt_is_overwritten() {
    let sandbox = Sandbox::new();
    finish(&mut sandbox.clproof("", "hunt --jobs 2 --out found --seed 8 --kernels 2"))
        .expect(0, &["Kernels: 2 ", "Finds: 0."]);
    hunt(&sandbox, "", "--time 1").expect(2, &["found is not empty"]);
    assert_eq!(sandbox.lines("found/kernels.jsonl").len(), 4);
}

#[test]
fn a_hunt_without_its_device_makes_no_folder() {
    let sandbox = Sandbox::new();
    hunt(&sandbox, "", "--device nonesuch").expect(2, &["nonesuch"]);
    assert!(!sandbox.path("found").exists());
}

#[test]
fn a_program_of_host_calls_is_shrunk_and_then_known() {
    let (sandbox, fault) = (Sandbox::new(), "sub_buffer_slices_are_packed");

    hunt(&sandbox, fault, "--api --seed 1 --programs 1").expect(1, &["read_buffer_rect"]);
    let name = "wrong-1";
    assert!(sandbox.read(&format!("found/{name}/{name}.txt")).matches("\nstep ").count() == 1);
    expect_reproducer_of(&sandbox, fault, name);
    let again = "hunt --api --seed 1 --programs 1 --known found --out later";
    finish(&mut sandbox.clproof(fault, again)).expect(0, &["Finds: 0. Duplicates: 1."]);
    assert!(sandbox.read(&format!("found/{name}/failure.txt")).contains("values are wrong"));

    let file = format!("found/{name}/find.json");
    sandbox.write(&file, &sandbox.read(&file).replace("\"wrong\"", "\"crash\""));
    let other = "hunt --api --seed 1 --programs 1 --known found/wrong-1 --out other";
    finish(&mut sandbox.clproof(fault, other)).expect(1, &["known already: 1", "Finds: 1."]);
}

#[test]
fn known_finds_that_cannot_be_read_are_refused() {
    let sandbox = Sandbox::new();
    hunt(&sandbox, "", "--known nowhere").expect(2, &["nowhere"]);
    std::fs::create_dir_all(sandbox.path("old/wrong-1")).unwrap();
    hunt(&sandbox, "", "--known old").expect(2, &["holds no hunt and no find"]);
    sandbox.write("old/wrong-1/find.json", "{");
    hunt(&sandbox, "", "--known old").expect(2, &["find.json is not a find"]);
    assert!(!sandbox.path("found").exists());
}

#[test]
fn a_wrong_result_by_chance_does_not_lead_the_shrinking_astray() {
    // That worker is the first to get a smaller program which lacks the step at fault.
    let faults = "sub_buffer_slices_are_packed,reads_wrong_once:8";
    hunt(&Sandbox::new(), faults, "--api --seed 1 --programs 1 --timeout 30")
        .expect(1, &["shrunk to 1 step", "read_buffer_rect"]);
}
