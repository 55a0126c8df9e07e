//! Built-in kernels. What they compute is the device's own affair, so none is run.

use fixtures::query::Answer;
use harness::cl::sys::*;
use harness::cl::{self, Device, Info, Program, named};
use harness::rules::prelude::*;
use harness::{Case, Result};

use super::answers::{CONTEXT_AND_DEVICES, KERNEL_NAMES};
use super::arguments::{BuiltInArguments, c_text};
use super::kernels::KERNEL_BY_NAME;
use super::{Toolchain, case_without_compiler};

const NEEDS_NO_BUILD: Rule = Rule {
    id: "program.built_in.needs_no_build",
    text: "A program of built-in kernels has them from the start, though the specification both \
           forbids building it and asks for a built program.",
    section: api("clCreateProgramWithBuiltInKernels"),
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

fixtures::features! {
    BUILT_IN_KERNELS "built-in kernels" |device, _| Ok(!built_in_names(device)?.is_empty());
}

pub fn cases() -> Vec<Case> {
    vec![
        case_without_compiler("built_in_program", CONTEXT_AND_DEVICES, |tc| {
            tc.expect_context_and_device(&program_of(tc, &built_in_names(&tc.device)?)?)
        })
        .about("Makes a program of all built-in kernels, and asks for its context and device.")
        .requires([BUILT_IN_KERNELS]),
        case_without_compiler("built_in_kernels", NEEDS_NO_BUILD, kernels)
            .about("Makes programs of one and of all built-in kernels, and then their kernels.")
            .also([KERNEL_BY_NAME, KERNEL_NAMES])
            .requires([BUILT_IN_KERNELS]),
    ]
}

pub fn built_in_names(device: &Device) -> cl::Result<Vec<String>> {
    let listed = device.text(named!(CL_DEVICE_BUILT_IN_KERNELS))?;
    Ok(listed.split(';').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect())
}

fn program_of(tc: &Toolchain<'_>, names: &[String]) -> cl::Result<Program> {
    BuiltInArguments::new(tc.context(), &tc.device, &names.join(";")).create()
}

fn kernels(tc: &Toolchain<'_>) -> Result {
    let (t, names) = (tc.t, built_in_names(&tc.device)?);
    for (variant, chosen) in [("last", &names[names.len() - 1..]), ("all", &names[..])] {
        t.variant(variant, || {
            let program = program_of(tc, chosen)?;
            for name in chosen {
                let kernel = t.under(&NEEDS_NO_BUILD, || Ok(program.kernel(&c_text(name))?))?;
                let answer = Answer::ask(t, &kernel, named!(CL_KERNEL_FUNCTION_NAME))?;
                tc.check(&KERNEL_BY_NAME, || answer.says(name))?;
            }
            // These queries too may be refused for want of a build; but an answer must be right.
            t.under(&NEEDS_NO_BUILD, || tc.expect_kernel_names(&program, chosen))
        })?;
    }
    Ok(())
}
