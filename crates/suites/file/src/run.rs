//! The bodies of the cases: a build, or a launch.

use std::ffi::CString;

use fixtures::constants::{BUILD_STATUS, expect_constant};
use fixtures::events::expect_complete;
use harness::cl::sys::*;
use harness::cl::{self, Info, Kernel, Program, named, trace};
use harness::oracle::Allowed;
use harness::{Result, Stop, Test};

use crate::bind::Bound;
use crate::folder::{Code, TestFile};
use crate::judge::Expectation;
use crate::mistakes::mistake;
use crate::script::Launch;

fn c_string(text: &str) -> CString {
    CString::new(text).expect("a file that holds a NUL is refused")
}

fn options(t: &Test<'_>, file: &TestFile) -> Result<CString> {
    let target = &file.script.target;
    Ok(c_string(&match file.code {
        Code::Spirv(_) => target.spirv_options(t.device)?,
        Code::Source(_) | Code::Binary(_) => target.options(t.device, t.version)?,
    }))
}

fn load_spirv(t: &Test<'_>, file: &TestFile) -> Result<Program> {
    let options = file.script.target.spirv_options(t.device)?;
    t.build_module_with(t.module_programs()?.remove(0), &options)
}

fn load_binary(t: &Test<'_>, file: &TestFile, binary: &[u8]) -> Result<Program> {
    let options = options(t, file)?;
    let program = Program::from_binary(t.context, t.device, binary)?;
    program.build(t.device, &options)?;
    Ok(program)
}

/// The case of a file that has no test.
pub fn build(t: &Test<'_>, file: &TestFile) -> Result {
    if file.script.expect_build_fail {
        return fail_to_build(t, file);
    }
    let program = match &file.code {
        Code::Source(_) => t.program_in(t.context)?,
        Code::Binary(binary) => load_binary(t, file, binary)?,
        Code::Spirv(_) => load_spirv(t, file)?,
    };
    if let Some(name) = &file.script.defaults.kernel {
        program.kernel(&c_string(name))?;
    }
    let status = (&program, t.device).info::<cl_build_status>(named!(CL_PROGRAM_BUILD_STATUS))?;
    let success = Allowed::exactly(CL_BUILD_SUCCESS);
    expect_constant(t, "the status of the build", BUILD_STATUS, &status, success)
}

fn fail_to_build(t: &Test<'_>, file: &TestFile) -> Result {
    let options = options(t, file)?;
    let mut codes = vec![CL_BUILD_PROGRAM_FAILURE];
    // The `-cl-std` that we add is one that the device lists.
    codes.extend(file.script.target.has_own_options().then_some(CL_INVALID_BUILD_OPTIONS));
    let program = match &file.code {
        Code::Source(text) => Program::from_source(t.context, &c_string(text))?,
        Code::Binary(binary) => {
            // A bad binary may be refused by either call.
            codes.push(CL_INVALID_BINARY);
            let load = || Program::from_binary(t.context, t.device, binary);
            match trace::expecting(&[CL_SUCCESS, CL_INVALID_BINARY], load) {
                Err(error) if error.code() == Some(CL_INVALID_BINARY) => {
                    t.checked(1);
                    return Ok(());
                }
                loaded => loaded?,
            }
        }
        // So may a bad module.
        Code::Spirv(_) => {
            let module = t.modules()?.remove(0);
            match trace::expecting(&[CL_SUCCESS, CL_INVALID_VALUE], || t.program_of_il(&module)) {
                Err(Stop::Refused { error, .. }) if error.code() == Some(CL_INVALID_VALUE) => {
                    t.checked(1);
                    return Ok(());
                }
                loaded => loaded?,
            }
        }
    };
    let what = format!("building {}, which has expect_build_fail", file.place);
    t.expect_error(what, &codes, || program.build(t.device, &options))
}

pub fn launch(t: &Test<'_>, file: &TestFile, test: &Launch) -> Result {
    let kernel = match &file.code {
        Code::Source(_) => t.kernel(&test.kernel)?,
        Code::Binary(binary) => load_binary(t, file, binary)?.kernel(&c_string(&test.kernel))?,
        Code::Spirv(_) => load_spirv(t, file)?.kernel(&c_string(&test.kernel))?,
    };
    check_group_size(t, &kernel, &test.range)?;
    launch_kernel(t, file, test, &kernel).map_err(|stop| {
        match mistake(t, file, test, &kernel, &stop) {
            Some(cause) => Stop::Halt(format!("{}:{}: {cause}", file.place, test.line)),
            None => stop,
        }
    })
}

fn launch_kernel(t: &Test<'_>, file: &TestFile, test: &Launch, kernel: &Kernel) -> Result {
    let mut arguments = Vec::new();
    for (&index, argument) in &test.arguments {
        let expectation = argument.output.as_ref().map(|output| {
            Expectation::new(t, output, format!("{}:{}: argument {index}", file.place, output.line))
        });
        let bound = Bound::new(t, kernel, index, argument.input.as_ref(), expectation.as_ref())?;
        arguments.push((index, bound, expectation));
    }
    let run = || {
        let event = t.launch(kernel, &test.range, &[])?;
        t.queue.finish()?;
        expect_complete(t, "the launch", &event)
    };
    match &test.printed {
        Some(text) => {
            let found = text.capture(t, run)?;
            t.go_on(text.check(t, &file.place, &found, test.printed_in_any_order))?;
        }
        None => run()?,
    }
    for (_, bound, expectation) in &arguments {
        match expectation {
            Some(expectation) if test.expect_fail => expectation.refute(t, &bound.read(t)?)?,
            Some(expectation) => expectation.confirm(t, &bound.read(t)?)?,
            None => {}
        }
    }
    for (index, bound, _) in &arguments {
        if let Bound::Buffer(buffer) = bound {
            buffer.check(t, &format!("argument {index}"))?;
        }
    }
    Ok(())
}

fn check_group_size(t: &Test<'_>, kernel: &Kernel, range: &cl::NdRange) -> Result {
    let items = range.local.iter().copied().fold(1, usize::saturating_mul);
    if items > 1 {
        let (most, most_each) = (t.stated_work_group_size(kernel)?, t.work_item_sizes()?);
        if items > most || range.local.iter().zip(most_each).any(|(size, most)| *size > most) {
            return Err(Stop::Skip(format!(
                "the device lacks work-groups of {:?} work-items for this kernel",
                range.local
            )));
        }
    }
    Ok(())
}
