//! A program gives back the module that it was made from, and a program from source gives none.

use harness::cl::sys::CL_PROGRAM_IL;
use harness::cl::{Info, Program, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use crate::Claims;
use crate::builder::UINT;
use crate::needs::Needs;

const GIVES_MODULE: Rule = Rule {
    id: "spirv.program_il",
    text: "CL_PROGRAM_IL gives the module that a program was made from, byte for byte, and has \
           size 0 for a program from source.",
    section: api("CL_PROGRAM_IL"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

pub fn cases() -> Vec<Case> {
    let case = crate::case("query.il", GIVES_MODULE, il).written(0, |m| {
        m.kernel("probe", &[m.global_pointer(UINT)], |buffers| m.put(buffers[0], m.uint(1)))
    });
    let about = "Asks CL_PROGRAM_IL of a program from a module, and of one from source.";
    vec![case.about(about).call("clGetProgramInfo").claims(["get_program_il"])]
}

fn il(t: &Test<'_>) -> Result {
    let (query, module, built) = (named!(CL_PROGRAM_IL), t.modules()?.remove(0), t.built_module()?);
    let size = Allowed::exactly(module.len());
    t.expect("the size in bytes of CL_PROGRAM_IL", &built.info_size(query)?, size)?;
    t.expect_equal("CL_PROGRAM_IL after the build", &built.info_list::<u8>(query)?, &module)?;
    let source = Program::from_source(t.context, c"kernel void probe(void) {}")?;
    t.expect(
        "the size in bytes of CL_PROGRAM_IL of a source",
        &source.info_size(query)?,
        Allowed::exactly(0),
    )
}
