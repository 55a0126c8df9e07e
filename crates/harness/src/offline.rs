//! Compilers outside the driver, called as the Khronos suite calls its `cl_offline_compiler`.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

use cl::sys::*;
use cl::{Device, Info, Version, named};
use rules::Symptom;
use rules::general::VALID_CALL;

use crate::programs::all_options;
use crate::recipe::{Recipe, excerpt};
use crate::requirement::language_features;
use crate::{FailedCheck, Result, Stop};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Binary,
    Spirv,
}

/// The run cannot go on without its compiler or its files.
fn halt(error: io::Error) -> Stop {
    Stop::Halt(error.to_string())
}

/// A compiler that makes nothing of this is not set up.
const TRIVIAL_PROGRAM: &str = "kernel void trivial(global int *out) { *out = 1; }\n";

pub(crate) fn compile(
    compiler: &Path,
    form: Form,
    recipe: &Recipe,
    device: &Device,
    version: Version,
) -> Result<Vec<u8>> {
    let device_info = describe(device, version, form)?;
    Compiler { path: compiler, form, device_info }
        .compile(&recipe.text, &all_options(&recipe.options)?)
}

struct Compiler<'a> {
    path: &'a Path,
    form: Form,
    device_info: String,
}

/// How a compiler ended without making a program.
struct Refusal {
    status: ExitStatus,
    log: String,
}

impl Compiler<'_> {
    /// The compiler takes the place of the driver's, so it fails a case by refusing a valid program.
    /// One that does not work at all says nothing about either.
    fn compile(&self, text: &str, options: &str) -> Result<Vec<u8>> {
        let Refusal { status, log } = match self.run(text, options)? {
            Ok(program) => return Ok(program),
            Err(refusal) => refusal,
        };
        let name = self.path.display();
        if was_kept_from_running(status) {
            return Err(Stop::Error(format!("{name} could not run ({status}):\n{log}")));
        }
        if let Err(Refusal { status, log }) = self.run(TRIVIAL_PROGRAM, "")? {
            return Err(Stop::Error(format!(
                "{name} made no program ({status}), even of a trivial kernel with no options:\n{log}"
            )));
        }
        let message =
            format!("{name} made no program ({status}) with options \"{options}\":\n{log}");
        let complaint = rules::complaint(&log);
        Err(FailedCheck { complaint, ..FailedCheck::new(Symptom::Refused, message) }
            .under(&VALID_CALL)
            .into())
    }

    fn run(&self, text: &str, options: &str) -> Result<std::result::Result<Vec<u8>, Refusal>> {
        let folder = tempfile::tempdir().map_err(halt)?;
        let [source, output, facts] =
            ["source.cl", "output", "device.txt"].map(|name| folder.path().join(name));
        fs_err::write(&source, text).map_err(halt)?;
        fs_err::write(&facts, &self.device_info).map_err(halt)?;
        let option =
            |name: &str, path: &Path| OsString::from_iter([name.as_ref(), path.as_os_str()]);
        let options = shlex::split(options)
            .ok_or_else(|| Stop::Error(format!("a quote is left open in {options}")))?;
        let ended = Command::new(self.path)
            .args([option("--source=", &source), option("--output=", &output)])
            .arg(if self.form == Form::Spirv { "--mode=spir-v" } else { "--mode=binary" })
            .arg(option("--cl-device-info=", &facts))
            .arg("--")
            .args(options)
            .stdin(Stdio::null())
            .output()
            .map_err(|error| {
                Stop::Halt(format!("cannot start {}: {error}", self.path.display()))
            })?;
        let made = fs_err::read(&output).unwrap_or_default();
        if ended.status.success() && !made.is_empty() {
            return Ok(Ok(made));
        }
        let log = excerpt(&String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()));
        Ok(Err(Refusal { status: ended.status, log }))
    }
}

/// Whether a tool was missing, or was killed, as for lack of memory. Either may befall only some
/// programs.
#[cfg(unix)]
fn was_kept_from_running(status: ExitStatus) -> bool {
    use std::os::unix::process::ExitStatusExt;
    // What a shell says of a command.
    const NOT_EXECUTABLE: i32 = 126;
    const NOT_FOUND: i32 = 127;
    const KILLED: i32 = 128 + libc::SIGKILL;
    matches!(status.code(), Some(NOT_EXECUTABLE | NOT_FOUND | KILLED))
        || status.signal() == Some(libc::SIGKILL)
}

/// Whether a batch file did not find a tool.
#[cfg(windows)]
fn was_kept_from_running(status: ExitStatus) -> bool {
    status.code() == Some(9009)
}

fn describe(device: &Device, version: Version, form: Form) -> Result<String> {
    let mut texts =
        vec![named!(CL_DEVICE_EXTENSIONS), named!(CL_DEVICE_VERSION), named!(CL_DEVICE_NAME)];
    if form == Form::Spirv {
        if version < Version(2, 1) && !device.has_extension("cl_khr_il_program")? {
            return Err(Stop::Halt("--compile spirv needs OpenCL 2.1 or cl_khr_il_program".into()));
        }
        if !device.text(named!(CL_DEVICE_IL_VERSION))?.contains("SPIR-V") {
            return Err(Stop::Skip("the device lacks SPIR-V".into()));
        }
        texts.push(named!(CL_DEVICE_IL_VERSION));
    }
    let mut lines = String::new();
    for query in [named!(CL_DEVICE_ADDRESS_BITS), named!(CL_DEVICE_IMAGE_SUPPORT)] {
        lines += &format!("{}={}\n", query.name, device.get::<cl_uint>(query)?);
    }
    for query in texts {
        lines += &format!("{}=\"{}\"\n", query.name, inert(&device.text(query)?));
    }
    if version >= Version(3, 0) {
        let features = inert(&language_features(device)?.join(" "));
        lines += &format!("CL_DEVICE_OPENCL_C_FEATURES=\"{features}\"\n");
    }
    Ok(lines)
}

/// Compilers are often shell scripts that source the description.
fn inert(text: &str) -> String {
    text.replace(|c: char| c.is_control() || "\"$`\\".contains(c), "?")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_cannot_leave_its_quotes() {
        assert_eq!(super::inert("a\"; $(b) `c`\\\n(R)"), "a?; ?(b) ?c???(R)");
    }

    #[cfg(unix)]
    #[test]
    fn only_a_compiler_that_works_can_fail_a_case() {
        use std::os::unix::fs::PermissionsExt;

        use super::*;

        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("compiler");
        // It runs a program that starts with `:` as commands, and copies any other.
        let works = r#"grep -q ^: "${1#*=}" && . "${1#*=}"; cp "${1#*=}" "${2#*=}""#;
        for (script, text, verdict, words) in [
            (works, "sound", "made", "sound"),
            (works, ":; echo error: no; exit 1", "fail", "error: no"),
            (works, ":; exit 0", "fail", "made no program"),
            (works, ":; kill -SEGV $$", "fail", "made no program"),
            (works, ":; exec ./no-such-tool", "error", "no-such-tool"),
            (works, ":; exec /dev/null", "error", "could not run"),
            (works, ":; kill -KILL $$", "error", "could not run"),
            (works, ":; sh -c 'kill -KILL $$'; exit", "error", "could not run"),
            ("echo wrong version; exit 1", "sound", "error", "wrong version"),
            ("exit 0", "sound", "error", "trivial kernel"),
        ] {
            fs_err::write(&path, format!("#!/bin/sh\n{script}\n")).unwrap();
            fs_err::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
            for form in [Form::Binary, Form::Spirv] {
                let compiler = Compiler { path: &path, form, device_info: String::new() };
                let (given, message) = match compiler.compile(text, "") {
                    Ok(program) => ("made", String::from_utf8(program).unwrap()),
                    Err(Stop::Fail(check)) => ("fail", check.message),
                    Err(Stop::Error(message)) => ("error", message),
                    Err(other) => panic!("{other:?}"),
                };
                assert_eq!(given, verdict, "{script} {text}: {message}");
                assert!(message.contains(words), "{script} {text}: {message}");
            }
        }
    }
}
