//! What the queries say in each state of a program.

use fixtures::features::{LINKER, V2_0};
use fixtures::query::{expect_allowed, expect_value};
use harness::cl::sys::*;
use harness::cl::{Program, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result};

use super::answers::*;
use super::toolchain::probe;
use super::{Toolchain, case, family_case};

const BINARY_IS_MADE: Rule = Rule {
    id: "program.state.binary",
    text: "A successful compilation, link or build leaves a binary that has a size, and that can \
           be linked or run.",
    section: api("CL_PROGRAM_BINARY_SIZES"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const NO_BINARY: Rule = Rule {
    id: "program.state.no_binary",
    text: "Until something has been compiled, the binary type is CL_PROGRAM_BINARY_TYPE_NONE and \
           the binary's size is zero.",
    section: api("CL_PROGRAM_BINARY_TYPE_NONE"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

pub const BROKEN_SOURCE_FAILS: Rule = Rule {
    id: "program.broken_source",
    text: "Building or compiling a source that has an error gives the code of a failed build or \
           compilation.",
    section: api("clBuildProgram"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Not,
};

const GLOBAL_VARIABLE_SIZE: Rule = Rule {
    id: "program.global_variable_size",
    text: "CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE covers the program's global variables.",
    section: api("CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

/// What the probe counts from in every state.
pub const FIRST: u32 = 77;
const DEFINE: &str = "-D FIRST=77";
pub const BROKEN: &str = "kernel void probe(global uint *out) { out[0] = undeclared; }\n";

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    New,
    Compiled,
    Library,
    Linked,
    Built,
    FailedCompile,
    FailedBuild,
}
use State::*;

impl State {
    pub fn requirement(self) -> Option<Requirement> {
        matches!(self, Compiled | Library | Linked).then_some(LINKER)
    }

    pub fn noun(self) -> &'static str {
        match self {
            New => "a new program",
            Compiled => "a compiled object",
            Library => "a library",
            Linked => "a linked executable",
            Built => "a built executable",
            FailedCompile => "a program that failed to compile",
            FailedBuild => "a program that failed to build",
        }
    }

    fn options(self) -> &'static str {
        match self {
            New | Linked => "",
            Library => "-create-library",
            Built => "-cl-opt-disable",
            Compiled | FailedCompile | FailedBuild => DEFINE,
        }
    }

    fn status(self) -> cl_build_status {
        match self {
            New => CL_BUILD_NONE,
            FailedCompile | FailedBuild => CL_BUILD_ERROR,
            Compiled | Library | Linked | Built => CL_BUILD_SUCCESS,
        }
    }

    pub fn binary_type(self) -> cl_program_binary_type {
        match self {
            New | FailedCompile | FailedBuild => CL_PROGRAM_BINARY_TYPE_NONE,
            Compiled => CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
            Library => CL_PROGRAM_BINARY_TYPE_LIBRARY,
            Linked | Built => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
        }
    }

    /// A program in this state. A case that reaches a failure lists [`BROKEN_SOURCE_FAILS`].
    pub fn reach(self, tc: &Toolchain<'_>) -> Result<Program> {
        match self {
            New => tc.source(&probe(FIRST)),
            Compiled => tc.compiled(&probe("FIRST"), DEFINE),
            Library | Linked => tc.linked([&Compiled.reach(tc)?], self.options()),
            Built => tc.built(&probe(FIRST), self.options()),
            FailedCompile | FailedBuild => {
                let program = tc.source(BROKEN)?;
                let call = tc.arguments(&program, DEFINE);
                let make = || if self == FailedBuild { call.build() } else { call.compile() };
                // The exact code is a matter for the error cases.
                let codes = [CL_BUILD_PROGRAM_FAILURE, CL_COMPILE_PROGRAM_FAILURE];
                let what = "a source with an undeclared name";
                tc.t.under(&BROKEN_SOURCE_FAILS, || tc.t.expect_error(what, &codes, make))?;
                Ok(program)
            }
        }
    }

    /// Runs a program that [`reach`](Self::reach) gave, if need be after linking it.
    pub fn expect_working(self, tc: &Toolchain<'_>, what: &str, program: &Program) -> Result {
        match self {
            New | FailedCompile | FailedBuild => Ok(()),
            Compiled | Library => tc.expect_probe(what, &tc.linked([program], "")?, FIRST),
            Linked | Built => tc.expect_probe(what, program, FIRST),
        }
    }
}

pub fn cases() -> Vec<Case> {
    const BUILD_INFO: &str = "test_compiler:get_program_build_info";
    const TYPE: &str = "test_compiler:program_binary_type";
    const STATUS: &str = "test_compiler:compile_and_link_status_options_log";
    let states = [
        in_state("new", New, &["test_compiler:get_program_info", BUILD_INFO, STATUS]),
        in_state("compiled", Compiled, &["test_compiler:simple_compile_only", TYPE, STATUS]),
        in_state("library", Library, &["test_compiler:simple_library_only", TYPE, STATUS]),
        in_state("linked", Linked, &["test_compiler:simple_link_only", TYPE]),
        in_state("built", Built, &[BUILD_INFO, TYPE]),
        in_state("failed_compile", FailedCompile, &[]),
        in_state("failed_build", FailedBuild, &[]),
    ];
    let variables = Requirement::LanguageFeature("__opencl_c_program_scope_global_variables");
    let others = [
        family_case("record", "built_without_options", OPTIONS_OF_BUILD, |tc| {
            let program = tc.built(&probe(FIRST), "")?;
            tc.expect_build_info(&program, CL_BUILD_SUCCESS, (&OPTIONS_OF_BUILD, ""))
        })
        .about("Builds with NULL for the options, and asks for the status, options and log.")
        .also([BUILD_STATUS, BUILD_LOG])
        .call("clGetProgramBuildInfo")
        .khronos(BUILD_INFO),
        without_binary("new", New),
        without_binary("failed_compile", FailedCompile).also([BROKEN_SOURCE_FAILS]),
        without_binary("failed_build", FailedBuild).also([BROKEN_SOURCE_FAILS]),
        case("global_variable_size", GLOBAL_VARIABLE_SIZE, global_variable_size)
            .about("Asks for the size of the variables of a program with a 1200-byte global array.")
            .requires([V2_0, variables]),
    ];
    states.into_iter().flatten().chain(others).collect()
}

#[track_caller]
fn in_state(name: &str, state: State, claims: &[&str]) -> [Case; 2] {
    let (noun, status) = (state.noun(), state.status());
    let rule = if status == CL_BUILD_SUCCESS { BINARY_IS_MADE } else { CONTEXT_AND_DEVICES };
    let contents = family_case("state", name, rule, move |tc| contents(tc, state))
        .about(format!(
            "Asks {noun} for its context and device, and runs its binary if it has one."
        ))
        .also([CONTEXT_AND_DEVICES, BUILD_STATUS])
        .also((status == CL_BUILD_SUCCESS).then_some(BINARY_TYPE))
        .also(matches!(state, Linked | Built).then_some(KERNEL_NAMES));
    let rule = if state == Built { OPTIONS_OF_BUILD } else { OPTIONS_OF_ANY_STEP };
    let build_info = family_case("record", name, rule, move |tc| {
        tc.expect_build_info(&state.reach(tc)?, status, (&rule, state.options()))
    })
    .about(format!("Asks {noun} for its build status, options and log."))
    .also([BUILD_STATUS, BUILD_LOG])
    .call("clGetProgramBuildInfo");
    [contents, build_info].map(|case| {
        let case = case.also((status == CL_BUILD_ERROR).then_some(BROKEN_SOURCE_FAILS));
        claims.iter().copied().fold(case.requires(state.requirement()), Case::khronos)
    })
}

#[track_caller]
fn without_binary(name: &str, state: State) -> Case {
    family_case("no_binary", name, NO_BINARY, move |tc| {
        let (t, program) = (tc.t, state.reach(tc)?);
        let query = named!(CL_PROGRAM_BINARY_TYPE);
        t.go_on(expect_value(t, &(&program, &tc.device), query, CL_PROGRAM_BINARY_TYPE_NONE))?;
        expect_value(t, &program, named!(CL_PROGRAM_BINARY_SIZES), 0usize)
    })
    .about(format!("Asks {} for the type and the size of its binary.", state.noun()))
}

fn contents(tc: &Toolchain<'_>, state: State) -> Result {
    let (t, program) = (tc.t, state.reach(tc)?);
    tc.expect_context_and_device(&program)?;
    tc.check(&BUILD_STATUS, || {
        expect_size::<cl_build_status>(t, &(&program, &tc.device), named!(CL_PROGRAM_BUILD_STATUS))
    })?;
    if state.binary_type() != CL_PROGRAM_BINARY_TYPE_NONE {
        tc.expect_binary_type(&program, state.binary_type())?;
        let not_zero = Allowed::between(1, usize::MAX);
        t.go_on(expect_allowed(t, &program, named!(CL_PROGRAM_BINARY_SIZES), not_zero))?;
    }
    if state.binary_type() == CL_PROGRAM_BINARY_TYPE_EXECUTABLE {
        tc.expect_kernel_names(&program, &["probe"])?;
    }
    state.expect_working(tc, "the program", &program)
}

fn global_variable_size(tc: &Toolchain<'_>) -> Result {
    // A kernel writes to the array, so that no compiler can leave it out.
    let text = "global uint table[300] = {[299] = 5};\n\
                kernel void store(uint at, uint value) { table[at] = value; }\n\
                kernel void load(global uint *out, uint at) { *out = table[at]; }\n";
    let program = tc.built(&(text.to_owned() + &probe("table[299]")), tc.newest_language())?;
    let query = named!(CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE);
    let enough = Allowed::between(1200, usize::MAX);
    tc.t.go_on(expect_allowed(tc.t, &(&program, &tc.device), query, enough))?;
    tc.expect_probe("a kernel that reads the array", &program, 5)
}
