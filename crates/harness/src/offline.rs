//! Compilers outside the driver, called as the Khronos suite calls its `cl_offline_compiler`.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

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

pub(crate) fn compile(
    compiler: &Path,
    form: Form,
    recipe: &Recipe,
    device: &Device,
    version: Version,
) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir().map_err(halt)?;
    let [source, output, facts] =
        ["source.cl", "output", "device.txt"].map(|name| folder.path().join(name));
    fs_err::write(&source, &recipe.text).map_err(halt)?;
    fs_err::write(&facts, describe(device, version, form)?).map_err(halt)?;
    let option = |name: &str, path: &Path| OsString::from_iter([name.as_ref(), path.as_os_str()]);
    let options = all_options(&recipe.options)?;
    let options = shlex::split(&options)
        .ok_or_else(|| Stop::Error(format!("a quote is left open in {options}")))?;
    let ended = Command::new(compiler)
        .args([option("--source=", &source), option("--output=", &output)])
        .arg(if form == Form::Spirv { "--mode=spir-v" } else { "--mode=binary" })
        .arg(option("--cl-device-info=", &facts))
        .arg("--")
        .args(options)
        .stdin(Stdio::null())
        .output()
        .map_err(|error| Stop::Halt(format!("cannot start {}: {error}", compiler.display())))?;
    let made = fs_err::read(&output).unwrap_or_default();
    if ended.status.success() && !made.is_empty() {
        return Ok(made);
    }
    let message = format!(
        "{} made no program ({}) with options \"{}\":\n{}",
        compiler.display(),
        ended.status,
        all_options(&recipe.options)?,
        excerpt(&String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()))
    );
    let complaint = message.split_once('\n').and_then(|(_, log)| rules::complaint(log));
    Err(FailedCheck { complaint, ..FailedCheck::new(Symptom::Refused, message) }
        .under(&VALID_CALL)
        .into())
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
}
