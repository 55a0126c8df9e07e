//! Allocations in kernels: as arguments, reached indirectly, and used by the host in between.

use fixtures::arguments::declared;
use fixtures::kernels::{CommonProgram, kernel, random_words};
use fixtures::memory::{Memory, Storage};
use fixtures::usm::{EXTENSION, UsmPointer, UsmType, allocate, capabilities};
use fixtures::{Site, features};
use harness::cl::arg::{Bytes, Pointer, Pointers};
use harness::cl::sys::*;
use harness::cl::{Host, NdRange, UsmFunctions, call, named};
use harness::rules::prelude::*;
use harness::{Argument, Case, Result, Source, Stop, Test};

use super::{RULE, of_types};

const ARGUMENT: Rule = Rule {
    id: "usm.argument",
    text: "A pointer into an allocation can be a global or a constant argument, until the argument \
           is set to something else.",
    ..RULE
};

const SAME_ADDRESS: Rule = Rule {
    id: "usm.same_address",
    text: "A kernel gets the very pointer that the host sets, NULL included.",
    ..RULE
};

const ANY_POINTER: Rule = Rule {
    id: "usm.any_pointer",
    text: "Any pointer can be set as an argument, if the kernel does not follow it.",
    binds: Binds::SinceRevision(EXTENSION, [1, 1, 0]),
    harm: Harm::ValidProgramFails,
    ..RULE
};

const INDIRECT: Rule = Rule {
    id: "usm.indirect",
    text: "A kernel can use the allocations that clSetKernelExecInfo lists, and all of a type that \
           it allows.",
    ..RULE
};

const HOST_ACCESS: Rule = Rule {
    id: "usm.host_access",
    text: "The host reads and writes host and shared allocations in place, between kernels that \
           see and change the same bytes.",
    ..RULE
};

const ATOMIC: Rule = Rule {
    id: "usm.atomic",
    text: "Atomic functions work on each type of allocation for which the device reports them.",
    ..RULE
};

features! {
    SYSTEM "shared system allocations" |d, _| {
        d.has_bits(named!(CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL), CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL)
    };
}

const WORDS: usize = 256;

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let (all, on_host) = (&UsmType::ALL, &[UsmType::Host, UsmType::Shared]);
    let cases = [
        of_types(all, ["kernel", "argument"], ARGUMENT,
            "Passes inner pointers of TYPE allocations, as global and as constant, and then a buffer.", argument),
        of_types(all, ["kernel", "address"], SAME_ADDRESS,
            "Compares the pointers into a TYPE allocation that a kernel gets.", address),
        of_types(all, ["kernel", "indirect_by_list"], INDIRECT,
            "Lists two TYPE allocations, and reaches them through addresses in a buffer.", |t, of| indirect(t, of, true)),
        of_types(all, ["kernel", "indirect_by_flag"], INDIRECT,
            "Allows all TYPE allocations, and reaches two through addresses in a buffer.", |t, of| indirect(t, of, false)),
        of_types(all, ["kernel", "atomic"], ATOMIC, "Adds atomically in a TYPE allocation.", atomic),
        of_types(on_host, ["kernel", "host_access"], HOST_ACCESS,
            "Lets the host and a kernel change a TYPE allocation in turn.", host_access),
        vec![
            Case::new("usm.kernel.system", HOST_ACCESS, |t| in_turn(t, Host::new(WORDS), Host::new(WORDS)))
                .about("Lets the host and a kernel change memory of the system's allocator in turn.")
                .requires([SYSTEM]),
            Case::new("usm.kernel.null", SAME_ADDRESS, |t| expect_address(t, Pointer::null()))
                .about("Passes NULL as a pointer."),
            Case::new("usm.kernel.any_pointer", ANY_POINTER, any_pointer)
                .about("Passes a pointer that lies in no allocation."),
        ],
    ];
    cases.into_iter().flatten().map(|case| with_kernels(case.family("usm.kernel"))).collect()
}

pub fn with_kernels(case: Case) -> Case {
    case.common_program(Source::new(include_str!("kernels.cl")))
}

fn pointer(t: &Test<'_>, address: Pointer) -> Result<UsmPointer> {
    Ok(UsmPointer(UsmFunctions::of(t.device)?, address))
}

fn memories<const N: usize>(t: &Test<'_>, storages: [Storage; N]) -> Result<[Memory; N]> {
    let site = Site::of(t)?;
    let made =
        (0..).zip(storages).map(|(stream, it)| Memory::random(t, &site, it, stream, 8 * WORDS));
    Ok(made.collect::<Result<Vec<Memory>>>()?.try_into().ok().expect("there is one for each"))
}

/// Does to the model what the kernels do, from these words on, and checks it.
fn expect_added(
    t: &Test<'_>,
    (src, from): (&Memory, usize),
    (dst, to): (&mut Memory, usize),
    when: &str,
) -> Result {
    for index in 0..WORDS {
        let word = |bytes: &[u8], first: usize| -> u32 {
            bytemuck::pod_read_unaligned(&bytes[4 * (first + index)..][..4])
        };
        let sum = word(dst.bytes(), to).wrapping_add(word(src.bytes(), from));
        dst.bytes_mut()[4 * (to + index)..][..4].copy_from_slice(&sum.to_ne_bytes());
    }
    t.go_on(dst.expect_as::<u32>(t, &format!("the sums {when}")))
}

fn argument(t: &Test<'_>, of: UsmType) -> Result {
    [("global", "add"), ("constant", "add_constant")].into_iter().try_for_each(|(space, name)| {
        t.variant(space, || {
            let (kernel, range) = (kernel(t, name)?, NdRange::of(&[WORDS]));
            let [src, mut dst, buffer] =
                memories(t, [Storage::Usm(of), Storage::Usm(of), Storage::BUFFER])?;
            let (from, to) = (
                pointer(t, src.pointer().offset(4 * 5))?,
                pointer(t, dst.pointer().offset(4 * 77))?,
            );
            t.launch(&kernel, &range, &[&from, &to])?;
            expect_added(t, (&src, 5), (&mut dst, 77), "of two inner pointers")?;
            t.launch(&kernel, &range, &[&buffer])?;
            expect_added(
                t,
                (&buffer, 0),
                (&mut dst, 77),
                "once a buffer has taken the place of one",
            )?;
            t.launch(&kernel, &range, &[&src])?;
            expect_added(
                t,
                (&src, 0),
                (&mut dst, 77),
                "once a pointer has taken the buffer's place",
            )?;
            src.expect(t, "the source")
        })
    })
}

fn expect_address(t: &Test<'_>, address: Pointer) -> Result {
    let (kernel, out) = (kernel(t, "address_of")?, t.output::<usize>(1)?);
    t.launch(&kernel, &NdRange::of(&[1]), &[&pointer(t, address.clone())?, &out])?;
    t.expect_pointer("the pointer that the kernel got", t.read(&out)?.view(), address)
}

fn address(t: &Test<'_>, of: UsmType) -> Result {
    // SAFETY: its bytes are never touched.
    let block: Host<u8> = unsafe { allocate(&Site::of(t)?, of, 1001) }?;
    [0, 1, 1000].into_iter().try_for_each(|at| {
        t.variant(format_args!("byte{at}"), || expect_address(t, block.address(at)))
    })
}

/// Before revision 1.1.0, it is invalid unless the device has shared system allocations.
fn any_pointer(t: &Test<'_>) -> Result {
    if !t.is_bound_by(&ANY_POINTER)? && !t.has(SYSTEM)? {
        return Err(Stop::Skip(format!("the device lacks revision 1.1.0 of {EXTENSION}")));
    }
    expect_address(t, Host::<u8>::new(64).address(3))
}

fn indirect(t: &Test<'_>, of: UsmType, is_listed: bool) -> Result {
    let flag = match of {
        UsmType::Host => named!(CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL),
        UsmType::Device => named!(CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL),
        UsmType::Shared => named!(CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL),
    };
    let kernel = kernel(t, "add_indirectly")?;
    if !is_listed {
        // Before the allocations are made, since it covers later ones too.
        let allowed = CL_TRUE.to_ne_bytes();
        // SAFETY: the size is that of the value.
        unsafe {
            call!(clSetKernelExecInfo(&kernel, declared(flag), allowed.len(), Bytes(&allowed)))
        }?;
    }
    let [src, mut dst] = memories(t, [Storage::Usm(of); 2])?;
    let both = [src.pointer().offset(4 * 3), dst.pointer().offset(4 * 9)];
    let mut addresses: Host<usize> = Host::new(2);
    both.iter().enumerate().for_each(|(index, it)| addresses.write_pointer(index, it.clone()));
    let buffer = t.context.buffer(named!(CL_MEM_READ_ONLY), 2 * size_of::<usize>())?;
    t.queue.write_host(&buffer, &addresses)?;
    if is_listed {
        let name = declared(named!(CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL));
        let listed = &Pointers::of([src.pointer(), dst.pointer()]);
        // SAFETY: the size is that of the list.
        unsafe { call!(clSetKernelExecInfo(&kernel, name, 2 * size_of::<usize>(), listed)) }?;
    }
    t.launch(&kernel, &NdRange::of(&[WORDS]), &[&buffer])?;
    expect_added(t, (&src, 3), (&mut dst, 9), "that the kernel made indirectly")?;
    src.expect(t, "the source")
}

fn atomic(t: &Test<'_>, of: UsmType) -> Result {
    const ITEMS: u32 = 1 << 16;
    if !t.device.has_bits(capabilities(of), CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL)? {
        return Err(Stop::Skip(format!(
            "the device lacks atomic access to {} allocations",
            of.name()
        )));
    }
    let mut counters = Memory::new(t, &Site::of(t)?, Storage::Usm(of), &[0; 16])?;
    t.launch(&kernel(t, "count")?, &NdRange::of(&[ITEMS as usize]), &[&counters])?;
    let sums: [u32; 4] = [0, 1, 2, 3].map(|first| (first..ITEMS).step_by(4).sum());
    counters.bytes_mut().copy_from_slice(bytemuck::bytes_of(&sums));
    counters.expect_as::<u32>(t, "the counters")
}

fn host_access(t: &Test<'_>, of: UsmType) -> Result {
    let site = Site::of(t)?;
    // SAFETY: the host writes all of each first, and touches them only while no kernel runs.
    unsafe { in_turn(t, allocate(&site, of, WORDS)?, allocate(&site, of, WORDS)?) }
}

fn in_turn(t: &Test<'_>, src: Host<u32>, dst: Host<u32>) -> Result {
    // A driver that fails may use them at any later time.
    let [mut src, mut dst] = [src, dst].map(std::mem::ManuallyDrop::new);
    let (kernel, mut sums) = (kernel(t, "add")?, random_words(t, 0, WORDS));
    dst.write(0, &sums);
    pointer(t, src.address(0))?.set(&kernel, 0)?;
    pointer(t, dst.address(0))?.set(&kernel, 1)?;
    for round in 1..=3 {
        let addends = random_words(t, round, WORDS);
        src.write(0, &addends);
        sums[round as usize] = 0;
        dst.write(round as usize, &[0]);
        t.queue.launch(&kernel, &NdRange::of(&[WORDS]), &[])?.wait()?;
        sums.iter_mut().zip(addends).for_each(|(sum, addend)| *sum = sum.wrapping_add(addend));
        t.expect_equal(
            format_args!("what the host reads after launch {round}"),
            dst.view(),
            &sums,
        )?;
    }
    drop([src, dst].map(std::mem::ManuallyDrop::into_inner));
    Ok(())
}
