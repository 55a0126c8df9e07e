//! dEQP's protocol, as deqp-runner speaks it.

use crate::sandbox::*;

const OPTIONS: &str = "--deqp-caselist-file=list --deqp-log-filename=log.qpa --deqp-log-flush=disable \
    --deqp-shadercache-filename=cache --deqp-shadercache-truncate=disable";

#[test]
fn the_probe_makes_a_log_without_a_driver() {
    let sandbox = Sandbox::new();
    let mut probe =
        sandbox.clproof("", "--deqp-case=dEQP-GLES2.info.version --deqp-log-filename=log");
    finish(probe.env("OCL_ICD_VENDORS", "none")).expect(0, &[]);
    assert!(sandbox.path("log").exists());
}

#[test]
fn each_case_opens_and_closes_in_turn() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "list",
        &format!("\u{feff}{MAX} \r\n\r\nd3d11.buffer.vertex\r\nno.such\r\n{MIN}\r\n{ADD}"),
    );
    let ended =
        finish(&mut sandbox.clproof("crash:reduce_add_uint,reduce_min_compares_signed", OPTIONS));
    let text = ended.expect(1, &["there is no case no.such"]).text;
    let protocol =
        text.lines().filter(|line| line.starts_with("Test case") || line.starts_with("  "));
    let words: Vec<&str> = protocol.map(|line| line.split(" (").next().unwrap().trim()).collect();
    let expected =
        [(ADD, "Crash"), (MIN, "Fail"), (MAX, "Pass"), ("d3d11.buffer.vertex", "NotSupported")];
    let expected = expected.map(|(case, status)| [format!("Test case '{case}'.."), status.into()]);
    assert_eq!(words, expected.as_flattened());
    assert!(sandbox.read("log.qpa").contains(&format!("#beginTestCaseResult {MIN}\n")));
    assert!(sandbox.path("log.runs/0001/run.json").exists());
}

#[test]
fn a_good_run_leaves_only_its_log() {
    let sandbox = Sandbox::new();
    sandbox.write("list", "buffer.map.read");
    finish(&mut sandbox.clproof("", OPTIONS)).expect(0, &["  Pass ("]);
    assert!(!sandbox.path("log.runs").exists());
    finish(&mut sandbox.clproof("", &format!("{OPTIONS} --budget 9"))).expect(2, &["--budget"]);
    finish(&mut sandbox.clproof("leak_report", OPTIONS)).expect(2, &["LeakSanitizer"]);
}

#[test]
fn nothing_is_joined_and_a_crash_at_exit_counts_unless_it_is_listed() {
    let sandbox = Sandbox::new();
    sandbox.write("list", ADD);
    let with =
        |more: &str| finish(&mut sandbox.clproof("crash_at_end", &format!("{OPTIONS} {more}")));
    with("--dump-programs dump").expect(2, &["  Pass (", "worker.exit"]);
    assert!(sandbox.path(&format!("dump/{ADD}.0.cl")).exists());
    sandbox.write("baseline", "worker.exit,Crash");
    with("--baseline baseline").expect(0, &[]);
}

#[test]
fn relative_paths_are_the_callers_though_it_starts_us_beside_the_executable() {
    let sandbox = Sandbox::new();
    sandbox.write("skips", "buffer.map.read");
    let mut clproof = sandbox.clproof("", "--deqp-case=buffer.map.read --skips skips");
    clproof.arg("--deqp-log-filename").arg(sandbox.path("log"));
    clproof.current_dir(std::path::Path::new(CLPROOF).parent().unwrap());
    finish(clproof.env("PWD", sandbox.path(""))).expect(0, &["  NotSupported ("]);
}
