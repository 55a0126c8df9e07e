//! Making the kernels of a program, by name and all at once.

use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{Host, Info, Kernel, POISON, Program, named};
use harness::oracle::Allowed;
use harness::{Case, Result};

use super::call::{Call, adopt_listed, from_pieces};
use super::needs::LINKER;
use super::site::{Route, counting_kernel};
use super::text::Size;
use super::{Declare, KERNELS, Site, case, only_warn, row};

/// Neither is a kernel, though the second may look like one.
const NOT_KERNELS: &str =
    "uint scaled(uint x) { return 100 * x; }\nvoid plain(global uint *out) { *out = 0; }\n";

/// A name, the kernels, whether each is a string of its own, and claims.
const PROGRAMS: [(&str, &str, bool, &str); 4] = [
    ("one", "only", false, "test_api:load_single_kernel test_basic:createkernelsinprogram"),
    (
        "two",
        "name name2",
        false,
        "test_api:load_two_kernels_in_one test_api:load_two_kernels_manually \
         test_api:get_program_info_kernel_names test_api:create_kernels_in_program \
         test_basic:createkernelsinprogram",
    ),
    ("two_strings", "name2 name", true, "test_api:load_two_kernels"),
    ("similar_names", "k K k_ _k kk k0 k00", true, ""),
];

pub fn cases() -> Vec<Case> {
    let program = |(name, kernels, in_pieces, claims): (&str, &'static str, bool, &str)| {
        row("kernels", name, KERNELS, move |s| {
            let names: Vec<String> = kernels.split(' ').map(String::from).collect();
            make_all(s, &names, in_pieces, Route::Build)
        })
        .claiming(claims)
    };
    let long = |(name, route): (&str, Route)| {
        row("kernels", name, KERNELS, move |s| {
            let name = |length: usize| ('a'..='z').cycle().take(length).collect();
            let names = [32, 64, 128, 256, 512, 1024, 2048].map(name);
            only_warn(
                "the specification promises no length of names",
                make_all(s, &names, true, route),
            )
        })
        .requires((route == Route::CompileAndLink).then_some(LINKER))
        .claiming("kernel_name_size")
    };
    let count = case("kernel_count_without_list", KERNELS, count_without_list);
    let long_names = [("long_names", Route::Build), ("long_names_linked", Route::CompileAndLink)];
    PROGRAMS.map(program).into_iter().chain(long_names.map(long)).chain([count]).collect()
}

fn make_all(s: &Site<'_>, names: &[String], in_pieces: bool, route: Route) -> Result {
    let kernel =
        |(index, name): (usize, &String)| counting_kernel(name, format!("scaled({index})"));
    let mut pieces: Vec<String> =
        [NOT_KERNELS.into()].into_iter().chain(names.iter().enumerate().map(kernel)).collect();
    if !in_pieces {
        pieces = vec![pieces.concat()];
    }
    let program = s.executable(&from_pieces(s.context, &pieces, &[])?, route, "")?;
    s.expect_kernel_names(&program, names)?;
    for (index, name) in names.iter().enumerate().rev() {
        let kernel = s.call(&program, name).kernel()?;
        s.expect_text(&kernel, named!(CL_KERNEL_FUNCTION_NAME), name)?;
        s.expect_counting("a kernel made by name", &kernel, 100 * index as u32)?;
    }

    let count = names.len() as cl_uint;
    let mut found: Host<cl_uint> = Host::new(1);
    Call::on(&program).kernels(found.pointer())?;
    s.t.expect("the number of kernels, asked for alone", &found, Allowed::exactly(count))?;
    for spare in [0, 2] {
        let mut unseen = names.to_vec();
        for kernel in all_at_once(s, &program, names.len(), spare)? {
            let name = unseen.remove(s.expect_one_of(
                &kernel,
                named!(CL_KERNEL_FUNCTION_NAME),
                &unseen,
            )?);
            let index = names.iter().position(|other| *other == name).expect("it came from there");
            expect_origin(s, &kernel, &program)?;
            s.expect_counting("a kernel made with all others", &kernel, 100 * index as u32)?;
        }
    }
    // The count is optional.
    let (mut call, mut list) = (Call::on(&program), Host::<usize>::new(names.len()));
    (call.count, call.data) = (count, list.pointer());
    call.kernels(Null)?;
    adopt_all(&list, names.len()).iter().try_for_each(|kernel| expect_origin(s, kernel, &program))
}

/// The room means nothing when there is no list.
fn count_without_list(s: &Site<'_>) -> Result {
    let program = s.built(&counting_kernel("only", 0), "")?;
    let (mut call, mut found) = (Call::on(&program), Host::new(1));
    call.count = 5;
    call.kernels(found.pointer())?;
    s.t.expect("the number of kernels", &found, Allowed::exactly(1))
}

fn adopt_all(list: &Host<usize>, count: usize) -> Vec<Kernel> {
    // SAFETY: the driver has just made this many kernels.
    (0..count).map(|index| unsafe { adopt_listed(list, index) }).collect()
}

/// `spare` is the room beyond what is needed.
fn all_at_once(s: &Site<'_>, program: &Program, count: usize, spare: usize) -> Result<Vec<Kernel>> {
    let (mut call, mut list, mut found) =
        (Call::on(program), Host::new(count + spare), Host::new(1));
    (call.count, call.data) = ((count + spare) as cl_uint, list.pointer());
    call.kernels(found.pointer())?;
    s.t.check_host_guards(&list)?;
    s.t.expect("the number of kernels made", &found, Allowed::exactly(count as cl_uint))?;
    let is_written =
        |_| Some(Allowed::between(1, UNWRITTEN - 1).or(Allowed::between(UNWRITTEN + 1, Size::MAX)));
    let handles = list.view().slice(0..count).cast::<Size>();
    s.t.expect_each("the handles", handles, is_written, |index| format!("kernel {index}"))?;
    Ok(adopt_all(&list, count))
}

const UNWRITTEN: Size = Size::from_ne_bytes([POISON; size_of::<Size>()]);

fn expect_origin(s: &Site<'_>, kernel: &Kernel, program: &Program) -> Result {
    for (query, size) in [
        (named!(CL_KERNEL_PROGRAM), size_of::<cl_program>()),
        (named!(CL_KERNEL_CONTEXT), size_of::<cl_context>()),
        (named!(CL_KERNEL_NUM_ARGS), size_of::<cl_uint>()),
    ] {
        s.expect_size(&format!("the size of {}", query.name), &kernel.info_size(query)?, size)?;
    }
    s.t.expect_pointer(
        "CL_KERNEL_PROGRAM",
        kernel.info(named!(CL_KERNEL_PROGRAM))?.view(),
        program,
    )?;
    s.t.expect_pointer(
        "CL_KERNEL_CONTEXT",
        kernel.info(named!(CL_KERNEL_CONTEXT))?.view(),
        s.context,
    )?;
    s.t.expect(
        "CL_KERNEL_NUM_ARGS",
        &kernel.info(named!(CL_KERNEL_NUM_ARGS))?,
        Allowed::exactly(1u32),
    )
}
