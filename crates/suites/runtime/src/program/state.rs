//! What the queries say in each state of a program.

use harness::cl::sys::*;
use harness::cl::{Info, Program, named};
use harness::oracle::Allowed;
use harness::{Case, Requirement, Result};

use super::needs::{LINKER, version};
use super::site::probe;
use super::text::Size;
use super::{Declare, QUERIES, Site, case, row};

const FIRST: u32 = 77;
const BROKEN: &str = "kernel void probe(global uint *out) { out[0] = undeclared; }\n";
const DEFINE: &str = "-D FIRST=77";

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

const STATES: [(&str, State, &str); 7] = [
    ("new", New, "get_program_info compile_and_link_status_options_log"),
    (
        "compiled",
        Compiled,
        "simple_compile_only program_binary_type compile_and_link_status_options_log",
    ),
    (
        "library",
        Library,
        "simple_library_only program_binary_type compile_and_link_status_options_log",
    ),
    ("linked", Linked, "simple_link_only program_binary_type"),
    ("built", Built, "get_program_build_info program_binary_type"),
    ("failed_compile", FailedCompile, ""),
    ("failed_build", FailedBuild, ""),
];

impl State {
    pub fn needs(self) -> Option<Requirement> {
        matches!(self, Compiled | Library | Linked).then_some(LINKER)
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

    /// A program in this state.
    pub fn reach(self, s: &Site<'_>) -> Result<Program> {
        match self {
            New => s.source(&probe(FIRST)),
            Compiled => s.compiled(&probe("FIRST"), DEFINE),
            Library | Linked => s.linked([&Compiled.reach(s)?], self.options()),
            Built => s.built(&probe(FIRST), self.options()),
            FailedCompile | FailedBuild => {
                let program = s.source(BROKEN)?;
                let call = s.call(&program, DEFINE);
                // The exact code is a matter for the error cases.
                let codes = [CL_BUILD_PROGRAM_FAILURE, CL_COMPILE_PROGRAM_FAILURE];
                s.t.expect_error("a source with an undeclared name", &codes, || match self {
                    FailedBuild => call.build(),
                    _ => call.compile(),
                })?;
                Ok(program)
            }
        }
    }

    /// Runs a program that [`reach`](Self::reach) gave, if need be after linking it.
    pub fn expect_working(self, s: &Site<'_>, what: &str, program: &Program) -> Result {
        match self {
            New | FailedCompile | FailedBuild => Ok(()),
            Compiled | Library => s.expect_probe(what, &s.linked([program], "")?, FIRST),
            Linked | Built => s.expect_probe(what, program, FIRST),
        }
    }
}

pub fn cases() -> Vec<Case> {
    let of_state = |(name, state, claims): (&str, State, &str)| {
        [
            row("state", name, QUERIES, move |s| contents(s, state)),
            row("record", name, QUERIES, move |s| {
                s.expect_record(&state.reach(s)?, state.status(), state.options())
            }),
        ]
        .map(|case| case.requires(state.needs()).claiming(claims))
    };
    let variables = case("global_variable_size", QUERIES, global_variable_size).requires([
        version(2, 0),
        Requirement::LanguageFeature("__opencl_c_program_scope_global_variables"),
    ]);
    let without_binary = |(name, state, _): (&str, State, &str)| {
        let kind = state.binary_type();
        (kind == CL_PROGRAM_BINARY_TYPE_NONE).then(|| {
            row("no_binary", name, QUERIES, move |s| {
                expect_binary(s, &state.reach(s)?, kind, Allowed::exactly(0))
            })
        })
    };
    let without_binary = STATES.into_iter().filter_map(without_binary);
    STATES.into_iter().flat_map(of_state).chain(without_binary).chain([variables]).collect()
}

/// The context and the one device that a program belongs to.
pub fn expect_owners(s: &Site<'_>, program: &Program) -> Result {
    for (query, size) in [
        (named!(CL_PROGRAM_CONTEXT), size_of::<cl_context>()),
        (named!(CL_PROGRAM_DEVICES), size_of::<cl_device_id>()),
        (named!(CL_PROGRAM_NUM_DEVICES), size_of::<cl_uint>()),
        (named!(CL_PROGRAM_REFERENCE_COUNT), size_of::<cl_uint>()),
    ] {
        s.expect_size(&format!("the size of {}", query.name), &program.info_size(query)?, size)?;
    }
    let context = program.info(named!(CL_PROGRAM_CONTEXT))?;
    s.t.expect_pointer("CL_PROGRAM_CONTEXT", context.view(), s.context)?;
    let count = program.info(named!(CL_PROGRAM_NUM_DEVICES))?;
    s.t.expect("CL_PROGRAM_NUM_DEVICES", &count, Allowed::exactly(1u32))?;
    let devices = program.info(named!(CL_PROGRAM_DEVICES))?;
    s.t.expect_pointer("CL_PROGRAM_DEVICES", devices.view(), s.device)
}

fn contents(s: &Site<'_>, state: State) -> Result {
    let program = state.reach(s)?;
    expect_owners(s, &program)?;
    let status_size = (&program, s.device).info_size(named!(CL_PROGRAM_BUILD_STATUS))?;
    s.expect_size("the size of a status", &status_size, size_of::<cl_build_status>())?;
    if state.binary_type() != CL_PROGRAM_BINARY_TYPE_NONE {
        expect_binary(s, &program, state.binary_type(), Allowed::between(1, Size::MAX))?;
    }
    if state.binary_type() == CL_PROGRAM_BINARY_TYPE_EXECUTABLE {
        s.expect_kernel_names(&program, &["probe"])?;
    }
    state.expect_working(s, "the program", &program)
}

fn expect_binary(
    s: &Site<'_>,
    program: &Program,
    kind: cl_program_binary_type,
    sizes: Allowed<Size>,
) -> Result {
    s.expect_binary_type(program, kind)?;
    s.t.expect("CL_PROGRAM_BINARY_SIZES", &program.info(named!(CL_PROGRAM_BINARY_SIZES))?, sizes)
}

fn global_variable_size(s: &Site<'_>) -> Result {
    // A kernel writes to the array, so that no compiler can leave it out.
    let text = "global uint table[300] = {[299] = 5};\n\
                kernel void store(uint at, uint value) { table[at] = value; }\n\
                kernel void load(global uint *out, uint at) { *out = table[at]; }\n";
    let program = s.built(&(text.to_owned() + &probe("table[299]")), s.newest_language())?;
    let query = named!(CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE);
    let size = (&program, s.device).info::<Size>(query)?;
    s.t.expect(query.name, &size, Allowed::between(1200, Size::MAX))?;
    s.expect_probe("a kernel that reads the array", &program, 5)
}
