//! The errors of a device that lacks a feature. No valid call can come before these.

use harness::cl::sys::*;
use harness::{Case, Requirement, Result};

use super::spoil::fresh;
use super::targets::*;
use super::{Attempt, Target, error_case, expect_refusal};
use crate::program::needs::{IL, NO_COMPILER, NO_IL, NO_LINKER, NO_RELEASE_CALLBACKS, version};
use crate::program::spirv::INT;
use crate::program::{Site, il};

type Prepare = fn(&Site<'_>) -> Result<Attempt>;
type Row = (&'static Target, &'static str, &'static [Requirement], Prepare, &'static [cl_int]);

const NO_COMPILER_CODE: &[cl_int] = &[CL_COMPILER_NOT_AVAILABLE];

const ROWS: [Row; 7] = [
    (&BUILD, "no_compiler", &[NO_COMPILER], BUILD.prepare, NO_COMPILER_CODE),
    (&COMPILE, "no_compiler", &[NO_COMPILER], COMPILE.prepare, NO_COMPILER_CODE),
    (
        &SPECIALIZATION,
        "no_compiler",
        &[version(2, 2), IL, NO_COMPILER],
        SPECIALIZATION.prepare,
        NO_COMPILER_CODE,
    ),
    // Without a linker there is no compiler either, and so no object to pass.
    (
        &LINK,
        "no_linker",
        &[NO_LINKER],
        link_source,
        &[CL_LINKER_NOT_AVAILABLE, CL_INVALID_OPERATION, CL_INVALID_PROGRAM],
    ),
    (&MODULE, "no_il", &[NO_IL], MODULE.prepare, &[CL_INVALID_OPERATION, CL_INVALID_VALUE]),
    (
        &SPECIALIZATION,
        "no_il",
        &[NO_IL],
        specialize_source,
        &[CL_INVALID_OPERATION, CL_INVALID_PROGRAM],
    ),
    (
        &RELEASE_CALLBACK,
        "no_destructors",
        &[NO_RELEASE_CALLBACKS],
        RELEASE_CALLBACK.prepare,
        &[CL_INVALID_OPERATION],
    ),
];

pub fn cases() -> Vec<Case> {
    let case = |(target, name, needs, prepare, codes): Row| {
        error_case(target, name, codes[0], move |s| {
            let Attempt { call, subject: _kept, .. } = prepare(s)?;
            expect_refusal(s, target, name, codes, &Attempt { call, subject: None, lack: None })
        })
        .requires(needs.iter().copied())
    };
    ROWS.map(case).into()
}

fn link_source(s: &Site<'_>) -> Result<Attempt> {
    about(fresh(s)?, |program| s.call(s.context, "").items([program]))
}

fn specialize_source(s: &Site<'_>) -> Result<Attempt> {
    about(fresh(s)?, |program| il::setting(program, INT, 1))
}
