//! What failures and skips say.

use crate::sandbox::*;

/// A second case keeps a skip from being the whole run.
fn message(fault: &str, case: &str, code: i32) -> String {
    let sandbox = Sandbox::new();
    sandbox.run(fault, &format!("{case} event.command.marker --jobs 1")).expect(code, &[]);
    sandbox.results()[case]["message"].as_str().unwrap().into()
}

#[test]
fn a_wrong_constant_is_named() {
    let message = message("rect_events_have_plain_types", "event.command.read_buffer_rect", 1);
    let named = "CL_EVENT_COMMAND_TYPE: expected CL_COMMAND_READ_BUFFER_RECT (0x1201), \
                 found CL_COMMAND_READ_BUFFER (0x11f3)";
    assert!(message.ends_with(named), "{message}");
}

#[test]
fn a_case_for_devices_without_a_feature_says_so_when_it_skips() {
    assert_eq!(
        message("", "device.absent.svm_alloc", 0),
        "the case is only for an OpenCL 3 device without SVM"
    );
}

#[test]
fn a_finding_says_so_if_mending_it_can_fail_khronos() {
    let (sandbox, case) = (Sandbox::new(), "buffer.copy_rect_error.overlap");
    let conflict = ["can fail Khronos's test_basic:bufferreadwriterect"];
    sandbox.run("", case).expect(1, &conflict);
    finish(&mut sandbox.clproof("", &format!("explain {case}"))).expect(0, &conflict);
}
