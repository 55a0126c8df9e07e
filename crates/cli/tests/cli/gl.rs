//! What is missing in OpenGL is not held against the OpenCL driver, and not hidden either.

use crate::reproducers::expect_reproducer;
use crate::sandbox::*;

#[test]
fn without_an_opengl_driver_the_cases_skip_and_one_warns() {
    let (sandbox, cases) =
        (Sandbox::on_gl_bridge(), ["gl.buffer.tiny", "gl.extension.has_context"]);
    let mut command = sandbox.clproof("", &format!("run {} --out out", cases.join(" ")));
    finish(command.env("__EGL_VENDOR_LIBRARY_FILENAMES", "none.json").env_remove("DISPLAY"));
    let results = sandbox.results();
    assert_eq!(cases.map(|case| results[case]["status"].clone()), ["skip", "warn"]);
    let message = results[cases[0]]["message"].as_str().unwrap();
    assert!(
        message.contains("EGL has no context") && message.contains("XOpenDisplay"),
        "{message}"
    );
}

#[test]
fn a_reproducer_makes_the_calls_of_opengl() {
    let (sandbox, fault) = (Sandbox::on_gl_bridge(), "gl_last_slice_is_not_released");
    sandbox.run(fault, "gles.texture.3d.rgba8").expect(1, &[]);
    let source = expect_reproducer(&sandbox, fault, "gles.texture.3d.rgba8");
    assert!(
        source.contains("glTexImage3D(") && !source.contains("clCreateFromGLBuffer"),
        "{source}"
    );
}
