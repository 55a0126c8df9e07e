//! What is missing in OpenGL is not held against the OpenCL driver, and not hidden either.

use std::env;
use std::path::PathBuf;

use crate::sandbox::*;

#[test]
fn without_an_opengl_driver_the_cases_skip_and_one_warns() {
    let (sandbox, cases) = (Sandbox::new(), ["gl.buffer.tiny", "gl.extension.has_context"]);
    let faults = PathBuf::from(env::var_os("CLPROOF_TEST_LAYER").unwrap());
    let mut command = sandbox.clproof("", &format!("run {} --out out", cases.join(" ")));
    command.env("OPENCL_LAYERS", faults.with_file_name("libclproof_gl_bridge.so"));
    finish(command.env("__EGL_VENDOR_LIBRARY_FILENAMES", "none.json").env_remove("DISPLAY"));
    let results = sandbox.results();
    assert_eq!(cases.map(|case| results[case]["status"].clone()), ["skip", "warn"]);
    let message = results[cases[0]]["message"].as_str().unwrap();
    assert!(
        message.contains("EGL has no context") && message.contains("XOpenDisplay"),
        "{message}"
    );
}
