//! `released/` was written by commit 18b396c, and cut off after three of its five cases.

use serde_json::Value;

use crate::sandbox::*;

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released");
const ARGS: &str =
    "buffer.map buffer.map_error.zero_size --baseline baseline.csv --skips skips.txt";

#[test]
fn a_released_run_and_baseline_open_resume_and_judge_as_they_did() {
    let sandbox = Sandbox::new();
    // The run must be of this machine's device.
    sandbox.run("", "buffer.map.read").expect(0, &[]);
    let here: Value = serde_json::from_str(&sandbox.read("out/run.json")).unwrap();
    sandbox.discard_run();
    sandbox.shell("", &format!("cp -r '{RELEASED}'/* . && mv run out")).expect(0, &[]);
    let mut manifest: Value = serde_json::from_str(&sandbox.read("out/run.json")).unwrap();
    manifest["device"] = here["device"].clone();
    sandbox.write("out/run.json", &manifest.to_string());

    let before = sandbox.read("out/results.jsonl");
    finish(&mut sandbox.clproof("", "report out"))
        .expect(0, &["INCOMPLETE: 1 failing as the baseline lists, 2 not finished"]);
    sandbox.run("unmap_drops_tail", &format!("{ARGS} --resume")).expect(
        0,
        &[
            "resuming after 3 cases",
            "5 of 5 cases: 1 skip, 1 pass, 3 fail",
            "All as expected: 3 failing as the baseline lists.",
        ],
    );
    assert!(sandbox.read("out/results.jsonl").starts_with(&before));
    assert_eq!(
        sandbox.entries("out/failures.csv"),
        "buffer.map.read_write,Fail\nbuffer.map.write,Fail\nbuffer.map_error.zero_size,Fail\n"
    );
    sandbox.discard_run();
    sandbox
        .run("", ARGS)
        .expect(1, &["2 better than the baseline, 1 failing as the baseline lists"]);
}
