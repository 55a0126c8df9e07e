//! What is missing or wrong in Vulkan is not held against the OpenCL driver.

use crate::sandbox::*;

const CASE: &str = "vulkan.data.buffer_mapped";

/// The status and the message. A second case keeps a skip from being the whole run.
fn outcome(fault: &str, variables: &[(&str, &str)]) -> [String; 2] {
    let sandbox = Sandbox::new();
    let args = format!("run {CASE} vulkan.query.device --jobs 1 --out out");
    finish(sandbox.clproof(fault, &args).envs(variables.iter().copied()));
    ["status", "message"].map(|key| sandbox.results()[CASE][key].as_str().unwrap().into())
}

#[test]
fn a_device_that_vulkan_lacks_skips_and_the_others_are_named() {
    let [status, message] = outcome("unknown_to_vulkan", &[]);
    assert_eq!(status, "skip");
    assert!(message.contains(&"11".repeat(16)) && message.contains("llvmpipe"), "{message}");
}

#[test]
fn without_a_vulkan_driver_the_cases_skip() {
    let found = outcome("unknown_to_vulkan", &[("VK_ICD_FILENAMES", "none.json")]);
    assert_eq!(found, ["skip", "the machine has no driver for Vulkan 1.1"]);
}

#[test]
fn data_that_vulkan_alone_changes_is_an_error() {
    let [status, message] = outcome("vulkan_copies_short", &[]);
    assert_eq!(status, "error");
    assert!(message.contains("Vulkan alone changes the data of a buffer"), "{message}");
}
