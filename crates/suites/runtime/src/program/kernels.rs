//! Making the kernels of a program, by name and all at once.

use fixtures::features::LINKER;
use fixtures::query::{Answer, expect_handle, expect_value};
use harness::cl::arg::{Arg, Null};
use harness::cl::sys::*;
use harness::cl::{Host, Kernel, POISON, Program, call, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Result};

use super::answers::{KERNEL_NAMES, expect_names, expect_size};
use super::arguments::{c_text, from_pieces};
use super::toolchain::{Steps, counting_kernel};
use super::{Toolchain, case, family_case};

pub const KERNEL_BY_NAME: Rule = Rule {
    id: "program.kernels.by_name",
    text: "clCreateKernel gives the kernel of exactly that name.",
    section: api("clCreateKernel"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const ALL_KERNELS: Rule = Rule {
    id: "program.kernels.all",
    text: "clCreateKernelsInProgram counts and makes one kernel of the program for each kernel \
           function, and none for other functions.",
    section: api("clCreateKernelsInProgram"),
    ..KERNEL_BY_NAME
};

const COUNT_WITHOUT_LIST: Rule = Rule {
    id: "program.kernels.count_without_list",
    text: "If kernels is NULL, clCreateKernelsInProgram only counts, whatever num_kernels is.",
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
    ..ALL_KERNELS
};

const LONG_NAMES: Rule = Rule {
    id: "program.kernels.long_names",
    text: "A kernel's name can have 2048 characters, though the specification promises no length.",
    section: api("clCreateKernel"),
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
};

const LONG_NAMES_TOGETHER: Rule = Rule {
    id: "program.kernels.long_names_together",
    text: "Kernels with names of up to 2048 characters can be listed, and made all at once.",
    khronos: Khronos::Not,
    ..LONG_NAMES
};

const NO_KERNELS: Rule = Rule {
    id: "program.kernels.none",
    text: "A program without kernels builds, though no text says whether it has an executable.",
    khronos: Khronos::Not,
    ..LONG_NAMES
};

/// Neither is a kernel, though the second may look like one.
const NOT_KERNELS: &str =
    "uint scaled(uint x) { return 100 * x; }\nvoid plain(global uint *out) { *out = 0; }\n";

#[derive(Clone, Copy, PartialEq)]
enum Strings {
    One,
    OneForEachKernel,
}

pub fn cases() -> Vec<Case> {
    vec![
        with_names("one", &["only"], Strings::One)
            .khronos("test_api:load_single_kernel")
            .khronos("test_basic:createkernelsinprogram"),
        with_names("two", &["name", "name2"], Strings::One)
            .khronos("test_api:load_two_kernels_in_one")
            .khronos("test_api:load_two_kernels_manually")
            .khronos("test_api:get_program_info_kernel_names")
            .khronos("test_api:create_kernels_in_program")
            .khronos("test_basic:createkernelsinprogram"),
        with_names("two_strings", &["name2", "name"], Strings::OneForEachKernel)
            .khronos("test_api:load_two_kernels")
            .khronos("test_api:create_kernels_in_program"),
        with_names(
            "similar_names",
            &["k", "K", "k_", "_k", "kk", "k0", "k00"],
            Strings::OneForEachKernel,
        ),
        with_long_names("long_names", Steps::Build),
        with_long_names("long_names_linked", Steps::CompileAndLink).requires([LINKER]),
        family_case("kernels", "none", NO_KERNELS, without_kernels)
            .about("Builds a source of other functions alone, and one of a comment alone.")
            .also([ALL_KERNELS]),
        case("kernel_count_without_list", COUNT_WITHOUT_LIST, count_without_list)
            .about("Counts the kernels of a program with a num_kernels of 5, and no list.")
            .also([ALL_KERNELS]),
    ]
}

#[track_caller]
fn with_names(name: &str, names: &'static [&'static str], strings: Strings) -> Case {
    family_case("kernels", name, KERNEL_BY_NAME, move |tc| {
        let program = source_of(tc, names, strings)?;
        tc.build(&program, tc.newest_language())?;
        tc.expect_kernel_names(&program, names)?;
        tc.t.go_on(make_by_name(tc, &program, names, &KERNEL_BY_NAME))?;
        tc.t.under(&ALL_KERNELS, || make_all(tc, &program, names))
    })
    .about(format!("Makes the kernels {names:?}, by name and all at once, and runs each."))
    .also([KERNEL_NAMES, ALL_KERNELS])
}

#[track_caller]
fn with_long_names(name: &str, steps: Steps) -> Case {
    family_case("kernels", name, LONG_NAMES, move |tc| {
        let longest: String = ('a'..='z').cycle().take(2048).collect();
        let names = [32, 64, 128, 256, 512, 1024, 2048].map(|length| &longest[..length]);
        let source = source_of(tc, &names, Strings::OneForEachKernel)?;
        let program = tc.t.under(&LONG_NAMES, || tc.executable(&source, steps, ""))?;
        tc.t.go_on(make_by_name(tc, &program, &names, &LONG_NAMES))?;
        tc.check(&LONG_NAMES_TOGETHER, || expect_names(tc.t, &program, &names))?;
        tc.t.under(&LONG_NAMES_TOGETHER, || make_all(tc, &program, &names))
    })
    .also([KERNEL_BY_NAME, LONG_NAMES_TOGETHER])
    .about(format!("{} kernels with names of 32 to 2048 characters, and runs each.", steps.verbs()))
    .khronos("test_compiler:kernel_name_size")
}

/// Each kernel counts from 100 times its index.
fn source_of(tc: &Toolchain<'_>, names: &[&str], strings: Strings) -> Result<Program> {
    let kernel = |(index, name): (usize, &&str)| counting_kernel(name, format!("scaled({index})"));
    let mut pieces: Vec<String> =
        [NOT_KERNELS.into()].into_iter().chain(names.iter().enumerate().map(kernel)).collect();
    if strings == Strings::One {
        pieces = vec![pieces.concat()];
    }
    Ok(from_pieces(tc.context(), &pieces, &[])?)
}

/// `rule` says whether a name may be refused.
fn make_by_name(tc: &Toolchain<'_>, program: &Program, names: &[&str], rule: &Rule) -> Result {
    for (index, name) in names.iter().enumerate().rev() {
        let kernel = tc.t.under(rule, || Ok(program.kernel(&c_text(name))?))?;
        let answer = Answer::ask(tc.t, &kernel, named!(CL_KERNEL_FUNCTION_NAME))?;
        tc.t.under(&KERNEL_BY_NAME, || answer.says(name))?;
        tc.expect_counting("a kernel made by name", &kernel, 100 * index as u32)?;
    }
    Ok(())
}

fn make_all(tc: &Toolchain<'_>, program: &Program, names: &[&str]) -> Result {
    let count = names.len() as cl_uint;
    let found = count_kernels(program, 0)?;
    tc.t.expect_equal("the number of kernels, asked for alone", &found, &[count])?;
    for spare in [0, 2] {
        let mut unseen: Vec<(usize, &str)> = names.iter().copied().enumerate().collect();
        for kernel in all_at_once(tc, program, names.len(), spare)? {
            let answer = Answer::ask(tc.t, &kernel, named!(CL_KERNEL_FUNCTION_NAME))?;
            let found = answer.text();
            let place = unseen.iter().position(|(_, name)| *name == found);
            let rule = format!("name a kernel that is not yet in the list, but is {found:.80?}");
            answer.must(rule, place.is_some())?;
            answer.is_string()?;
            let (index, _) = unseen.remove(place.expect("it was just checked"));
            expect_origin(tc, &kernel, program)?;
            tc.expect_counting("a kernel made with all others", &kernel, 100 * index as u32)?;
        }
    }
    // The count is optional.
    let kernels = adopt_all(&create_kernels(program, names.len(), Null)?, names.len());
    kernels.iter().try_for_each(|kernel| expect_origin(tc, kernel, program))
}

fn without_kernels(tc: &Toolchain<'_>) -> Result {
    [("functions", NOT_KERNELS), ("comment", "// Nothing\n")].into_iter().try_for_each(
        |(name, text)| {
            tc.t.variant(name, || {
                let count = || count_kernels(&tc.built(text, "")?, 0);
                let found = tc.t.under(&NO_KERNELS, count)?;
                tc.t.under(&ALL_KERNELS, || {
                    tc.t.expect_equal("the number of kernels", &found, &[0])
                })
            })
        },
    )
}

fn count_without_list(tc: &Toolchain<'_>) -> Result {
    let program = tc.built(&counting_kernel("only", 0), "")?;
    let found = tc.t.must_accept(&COUNT_WITHOUT_LIST, || count_kernels(&program, 5))?;
    tc.t.under(&ALL_KERNELS, || tc.t.expect_equal("the number of kernels", &found, &[1]))
}

fn count_kernels(program: &Program, num_kernels: cl_uint) -> Result<Host<cl_uint>> {
    let mut found: Host<cl_uint> = Host::new(1);
    // SAFETY: there is no list.
    unsafe { call!(clCreateKernelsInProgram(program, num_kernels, Null, found.pointer())) }?;
    Ok(found)
}

fn create_kernels(
    program: &Program,
    room: usize,
    num_kernels_ret: impl Arg<*mut cl_uint>,
) -> Result<Host<usize>> {
    let (mut list, room) = (Host::new(room), room as cl_uint);
    // SAFETY: the list has this room.
    unsafe { call!(clCreateKernelsInProgram(program, room, list.pointer(), num_kernels_ret)) }?;
    Ok(list)
}

/// Takes over the kernels that the driver has just made.
fn adopt_all(list: &Host<usize>, count: usize) -> Vec<Kernel> {
    // SAFETY: they are new kernels, whose references pass to the result.
    unsafe { list.view().slice(0..count).adopt_all() }
}

/// `spare` is the room beyond what is needed.
fn all_at_once(
    tc: &Toolchain<'_>,
    program: &Program,
    count: usize,
    spare: usize,
) -> Result<Vec<Kernel>> {
    const UNWRITTEN: usize = usize::from_ne_bytes([POISON; size_of::<usize>()]);
    let mut found: Host<cl_uint> = Host::new(1);
    let list = create_kernels(program, count + spare, found.pointer())?;
    tc.t.check_host_guards(&list)?;
    tc.t.expect_equal("the number of kernels made", &found, &[count as cl_uint])?;
    let is_written = |_| {
        Some(Allowed::between(1, UNWRITTEN - 1).or(Allowed::between(UNWRITTEN + 1, usize::MAX)))
    };
    let handles = list.view().slice(0..count);
    tc.t.expect_each("the handles from clCreateKernelsInProgram", handles, is_written, |index| {
        format!("kernel {index}")
    })?;
    Ok(adopt_all(&list, count))
}

fn expect_origin(tc: &Toolchain<'_>, kernel: &Kernel, program: &Program) -> Result {
    expect_size::<cl_program>(tc.t, kernel, named!(CL_KERNEL_PROGRAM))?;
    expect_size::<cl_context>(tc.t, kernel, named!(CL_KERNEL_CONTEXT))?;
    expect_size::<cl_uint>(tc.t, kernel, named!(CL_KERNEL_NUM_ARGS))?;
    expect_handle(tc.t, kernel, named!(CL_KERNEL_PROGRAM), program)?;
    expect_handle(tc.t, kernel, named!(CL_KERNEL_CONTEXT), tc.context())?;
    expect_value(tc.t, kernel, named!(CL_KERNEL_NUM_ARGS), 1u32)
}
