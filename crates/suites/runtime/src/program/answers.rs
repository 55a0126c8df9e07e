//! Checks of what queries say of a program.
//!
//! Each has a rule of its own, which a case that makes the check lists. None stops the case, so a
//! wrong answer does not hide what the program does.

use fixtures::query::{Answer, expect_handle, expect_value};
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Info, Program, named};
use harness::rules::prelude::*;
use harness::{Result, Test};

use super::Toolchain;

pub const BUILD_STATUS: Rule = Rule {
    id: "program.build_status",
    text: "CL_PROGRAM_BUILD_STATUS tells how the latest build, compilation or link for a device \
           ended, and is CL_BUILD_NONE before the first.",
    section: api("CL_PROGRAM_BUILD_STATUS"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

pub const OPTIONS_OF_BUILD: Rule = Rule {
    id: "program.options_of_build",
    text: "After a successful build, CL_PROGRAM_BUILD_OPTIONS gives the options of that build.",
    section: api("CL_PROGRAM_BUILD_OPTIONS"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

pub const OPTIONS_OF_ANY_STEP: Rule = Rule {
    id: "program.options_of_any_step",
    text: "CL_PROGRAM_BUILD_OPTIONS also gives the options of a compilation, a link or a failed \
           build, and is empty before any of them.",
    khronos: Khronos::Not,
    ..OPTIONS_OF_BUILD
};

pub const BUILD_LOG: Rule = Rule {
    id: "program.build_log",
    text: "CL_PROGRAM_BUILD_LOG is a terminated string, which is empty before the first build, \
           compilation or link.",
    section: api("CL_PROGRAM_BUILD_LOG"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

pub const BINARY_TYPE: Rule = Rule {
    id: "program.binary_type",
    text: "CL_PROGRAM_BINARY_TYPE tells an object, a library and an executable apart, whether the \
           binary was made or loaded.",
    section: api("CL_PROGRAM_BINARY_TYPE"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

pub const KERNEL_NAMES: Rule = Rule {
    id: "program.kernel_names",
    text: "CL_PROGRAM_NUM_KERNELS and CL_PROGRAM_KERNEL_NAMES give exactly the kernels of the \
           latest executable, with semicolons between the names.",
    section: api("CL_PROGRAM_KERNEL_NAMES"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

pub const CONTEXT_AND_DEVICES: Rule = Rule {
    id: "program.context_and_devices",
    text: "A program reports the context and the devices that it was created for.",
    section: api("CL_PROGRAM_DEVICES"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

pub fn expect_size<T>(t: &Test<'_>, object: &impl Info, query: Named<cl_uint>) -> Result {
    let what = format_args!("the size in bytes of {}", query.name);
    t.expect_equal(what, &object.info_size(query)?, &[size_of::<T>()])
}

/// The number of kernels, and their names in any order.
pub fn expect_names(t: &Test<'_>, program: &Program, names: &[impl AsRef<str>]) -> Result {
    expect_value(t, program, named!(CL_PROGRAM_NUM_KERNELS), names.len())?;
    let mut expected: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    let answer = Answer::ask(t, program, named!(CL_PROGRAM_KERNEL_NAMES))?;
    let text = answer.text();
    let mut found: Vec<&str> = text.split(';').collect();
    found.sort_unstable();
    expected.sort_unstable();
    let joined = expected.join(";");
    let what = format!("the size in bytes of {} ({text:.200?} for {joined:.200?})", answer.name);
    // The size comes first, since it is the same in a reproducer whatever the order.
    t.expect_equal(what, &answer.size, &[joined.len() + 1])?;
    answer.must(format!("list {joined:.200?}, but is {text:.200?}"), found == expected)?;
    answer.is_string()
}

impl Toolchain<'_> {
    /// Makes checks under `rule`, and goes on whatever comes of them.
    pub fn check(&self, rule: &Rule, checks: impl FnOnce() -> Result) -> Result {
        self.t.go_on(self.t.under(rule, checks))
    }

    pub fn expect_status(&self, program: &Program, status: cl_build_status) -> Result {
        let query = named!(CL_PROGRAM_BUILD_STATUS);
        self.check(&BUILD_STATUS, || expect_value(self.t, &(program, &self.device), query, status))
    }

    pub fn expect_binary_type(&self, program: &Program, kind: cl_program_binary_type) -> Result {
        let query = named!(CL_PROGRAM_BINARY_TYPE);
        self.check(&BINARY_TYPE, || expect_value(self.t, &(program, &self.device), query, kind))
    }

    /// The status, options and log of the latest step. `rule` is one of the two for options.
    pub fn expect_build_info(
        &self,
        program: &Program,
        status: cl_build_status,
        (rule, options): (&Rule, &str),
    ) -> Result {
        self.expect_status(program, status)?;
        let ask = |query: Named<cl_uint>| Answer::ask(self.t, &(program, &self.device), query);
        self.check(rule, || ask(named!(CL_PROGRAM_BUILD_OPTIONS))?.says(options))?;
        self.check(&BUILD_LOG, || {
            let log = ask(named!(CL_PROGRAM_BUILD_LOG))?;
            if status == CL_BUILD_NONE { log.says("") } else { log.is_string() }
        })
    }

    pub fn expect_kernel_names(&self, program: &Program, names: &[impl AsRef<str>]) -> Result {
        self.check(&KERNEL_NAMES, || expect_names(self.t, program, names))
    }

    /// The program must be of this context, and for this device alone.
    pub fn expect_context_and_device(&self, program: &Program) -> Result {
        let t = self.t;
        self.check(&CONTEXT_AND_DEVICES, || {
            expect_size::<cl_context>(t, program, named!(CL_PROGRAM_CONTEXT))?;
            expect_size::<cl_device_id>(t, program, named!(CL_PROGRAM_DEVICES))?;
            expect_size::<cl_uint>(t, program, named!(CL_PROGRAM_NUM_DEVICES))?;
            expect_size::<cl_uint>(t, program, named!(CL_PROGRAM_REFERENCE_COUNT))?;
            expect_handle(t, program, named!(CL_PROGRAM_CONTEXT), self.context())?;
            expect_value(t, program, named!(CL_PROGRAM_NUM_DEVICES), 1u32)?;
            expect_handle(t, program, named!(CL_PROGRAM_DEVICES), &self.device)
        })
    }
}
