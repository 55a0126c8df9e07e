//! `report` and `diff`.

use serde_json::Value;

use crate::sandbox::*;

const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-1");

/// Its standard output, which must be UTF-8 that cannot steer a terminal.
#[track_caller]
fn tame_output(sandbox: &Sandbox, args: &[&str], code: i32) -> String {
    let output = sandbox.command(CLPROOF, "").args(args).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(code), "{args:?}: {text}");
    expect_tame(&text);
    text
}

#[track_caller]
fn expect_tame(text: &str) {
    let is_unruly = |c: char| (c.is_control() && c != '\n') || "\u{202e}\u{ffff}".contains(c);
    assert!(!text.contains(is_unruly), "{text:?}");
}

#[test]
fn a_run_in_format_1_renders_in_every_format() {
    for (format, parts) in [
        ("text", ["[expected]", "1 of 32 parts"]),
        ("json", ["\"expected_failure\"", "\"parts_done\": 1"]),
        ("csv", ["reduce_min.uint,fail,expected_failure,456357,", "math.exp.f32,partial,,"]),
        ("junit", ["tests=\"4\" skipped=\"3\" failures=\"1\" errors=\"0\"", "type=\"partial\""]),
        ("html", ["clproof on AMD EPYC", "1 partial"]),
    ] {
        let text = tame_output(&Sandbox::new(), &["report", FORMAT_1, "--format", format], 0);
        for part in parts.into_iter().chain(["the worker died (signal: 6 (SIGABRT))"]) {
            assert!(text.contains(part), "no {part:?} in:\n{text}");
        }
    }
}

#[test]
fn diff_exits_with_1_for_a_changed_status_and_2_when_it_cannot_compare() {
    let sandbox = Sandbox::new();
    let clproof = |faults: &str, args: &str| finish(&mut sandbox.clproof(faults, args));
    clproof("", "run buffer.map.write --out good").expect(0, &[]);
    clproof("unmap_drops_tail", "run buffer.map.write --seed 2 --out bad").expect(1, &[]);
    clproof("", "diff good good").expect(0, &["No status changed"]);
    clproof("", "diff good bad").expect(1, &["seed: 1 -> 2", "New failures (1)", "pass -> fail"]);
    clproof("", "diff bad good").expect(1, &["Fixes (1)"]);
    clproof("", "diff good nowhere").expect(2, &["nowhere holds no run"]);
    assert!(tame_output(&sandbox, &["diff", "good", FORMAT_1], 2).contains("NOTHING WAS COMPARED"));
}

#[test]
fn a_drivers_unruly_text_stays_text_everywhere() {
    let (sandbox, fault) = (Sandbox::new(), "unruly_text:reduce_min_uint");
    expect_tame(&sandbox.run(fault, &format!("{MIN} --no-join")).expect(1, &[]).text);
    let report = |format: &str| tame_output(&sandbox, &["report", "out", "--format", format], 0);
    // The device's name, the build log and the driver's output.
    let expect_thrice = |text: &str, part: &str| {
        assert!(text.matches(part).count() >= 3, "too few of {part:?} in:\n{text}");
    };
    let spelled = "\\u{1b}[2J\\u{7}\\r\\u{9b}\\u{202e}\\u{ffff}\u{fffd}\u{fffd} $(x)%n";

    let text = report("text");
    expect_thrice(&text, spelled);
    assert!(!text.contains("\n@forged"), "{text}");

    let json: Value = serde_json::from_str(&report("json")).unwrap();
    let (name, result) = (json["run"]["device"]["name"].as_str().unwrap(), &json["results"][0]);
    assert!(name.contains("\x1b[2J\x07\r\u{9b}\u{202e}\u{ffff}\u{fffd}"), "{name:?}");
    assert!(["message", "output"].iter().all(|key| result[key].as_str().unwrap().contains(name)));

    let csv = report("csv");
    expect_thrice(&csv, "'=1+1,\"\"</script>");
    expect_thrice(&csv, &format!("{spelled}\n'@forged"));

    let (junit, html) = (report("junit"), report("html"));
    expect_thrice(&junit, "&lt;/script&gt;&lt;!--&lt;b id=");
    expect_thrice(&junit, spelled);
    assert!(html.contains("clproof on =1+1,&quot;&lt;/script&gt;"));
    assert!(html.matches("\\u003c/script>\\u003c!--").count() >= 2);
    for markup in [junit, html] {
        assert!(!markup.contains("<!--") && !markup.contains("<b id"), "{markup}");
    }

    let diff = tame_output(&sandbox, &["diff", FORMAT_1, "out"], 0);
    assert!(diff.contains(&format!("{spelled}\\n@forged")), "{diff}");

    let wrote = finish(&mut sandbox.clproof(fault, &format!("repro out {MIN} --out .")));
    expect_tame(&wrote.expect(0, &[]).text);
    expect_tame(&sandbox.read("repro.c"));
    sandbox.shell("", "cc -std=c11 -Wall -Wextra -Werror repro.c -o repro -lOpenCL").expect(0, &[]);
    // What the driver prints in the reproducer is its own affair.
    expect_tame(&sandbox.shell(fault, "./repro 2>/dev/null").expect(1, &["=1+1", "FAULT"]).text);
    sandbox.shell("unruly_text:in_no_program", "./repro").expect(0, &["ok"]);
}

#[test]
fn wrong_texels_leave_picture_files() {
    let sandbox = Sandbox::new();
    sandbox.run("fill_has_half_precision", "image.fill.2d.unorm_int16").expect(1, &[]);
    for name in ["expected", "actual", "difference"] {
        let path = sandbox.path(&format!("out/pictures/image.fill.2d.unorm_int16.{name}.png"));
        assert!(std::fs::read(path).unwrap().starts_with(b"\x89PNG"));
    }
}
