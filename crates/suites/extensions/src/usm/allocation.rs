//! Making allocations, asking about them, and freeing them.

use std::ffi::c_void;

use fixtures::Site;
use fixtures::arguments::{declared, handle, narrowed};
use fixtures::command::{Command, Kind};
use fixtures::events::{backlog, expect_complete};
use fixtures::features::pattern_sizes;
use fixtures::memory::{Memory, Storage};
use fixtures::properties::{PropertyList, constant, number};
use fixtures::query::{expect_handle, expect_value};
use fixtures::usm::{UsmType, allocate};
use harness::cl::arg::{Arg, Named, Null, Pointer};
use harness::cl::sys::*;
use harness::cl::{self, Host, Info, UsmFunctions, call, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::{RULE, of_types};

const ALIGNED: Rule = Rule {
    id: "usm.aligned",
    text: "An allocation has the alignment that was asked for, and by default that of the device's \
           largest type.",
    ..RULE
};

const APART: Rule = Rule {
    id: "usm.apart",
    text: "An allocation holds all of its bytes, and shares none with another.",
    ..RULE
};

const INFO: Rule = Rule {
    id: "usm.info",
    text: "Every address in an allocation gives that allocation's type, base, size, device and \
           flags, and any other address gives the unknown type and zeros.",
    harm: Harm::Detail,
    ..RULE
};

const FREE: Rule = Rule {
    id: "usm.free",
    text: "clMemBlockingFreeINTEL waits for the commands that use an allocation, and to free NULL \
           does nothing.",
    ..RULE
};

const SIZES: [usize; 7] = [1, 3, 127, 128, 4097, 65_537, 1];

pub fn cases() -> Vec<Case> {
    let all = &UsmType::ALL;
    let mut cases = [
        of_types(
            all,
            ["allocation", "alignment"],
            ALIGNED,
            "Makes TYPE allocations with each alignment.",
            alignment,
        ),
        of_types(
            all,
            ["allocation", "apart"],
            APART,
            "Fills several TYPE allocations, and reads them all back.",
            apart,
        ),
        of_types(
            all,
            ["info", "inside"],
            INFO,
            "Asks about the first, an inner and the last byte of TYPE allocations.",
            inside,
        ),
        of_types(
            all,
            ["info", "flags"],
            INFO,
            "Makes TYPE allocations with each flag, and asks for it.",
            flags,
        ),
        of_types(
            all,
            ["free", "blocking"],
            FREE,
            "Frees a TYPE allocation that a waiting copy reads.",
            blocking_free,
        ),
    ];
    cases[2].push(
        Case::new("usm.info.outside", INFO, outside)
            .about(
                "Asks about memory of the host's own, and about an allocation that has been freed.",
            )
            .family("usm.info"),
    );
    cases[4].push(
        Case::new("usm.free.null", FREE, free_null)
            .about("Frees NULL in both ways.")
            .family("usm.free"),
    );
    cases.into_iter().flatten().collect()
}

/// The queries about one address.
struct Address<'a> {
    t: &'a Test<'a>,
    functions: UsmFunctions,
    pointer: Pointer,
}

impl Info for Address<'_> {
    unsafe fn raw_info(
        &self,
        query: Named<cl_uint>,
        size: impl Arg<usize>,
        value: impl Arg<*mut c_void>,
        size_ret: impl Arg<*mut usize>,
    ) -> cl::Result<()> {
        let (context, pointer) = (self.t.context, self.pointer.cast());
        // SAFETY: passed on to the caller.
        unsafe {
            call!(self.functions => clGetMemAllocInfoINTEL(context, pointer, query, size, value, size_ret))
        }
    }
}

/// What the queries must give.
struct Answers {
    kind: cl_uint,
    base: Pointer,
    size: usize,
    device: Pointer,
    flags: cl_bitfield,
}

impl Answers {
    fn of(t: &Test<'_>, of: UsmType, block: &Host<u8>, size: usize, flags: cl_bitfield) -> Answers {
        let (kind, device) = match of {
            UsmType::Host => (CL_MEM_TYPE_HOST_INTEL, Pointer::null()),
            UsmType::Device => (CL_MEM_TYPE_DEVICE_INTEL, handle(t.device)),
            UsmType::Shared => (CL_MEM_TYPE_SHARED_INTEL, handle(t.device)),
        };
        Answers { kind, base: block.address(0), size, device, flags }
    }

    fn expect_at(&self, t: &Test<'_>, pointer: Pointer) -> Result {
        let at = &Address { t, functions: UsmFunctions::of(t.device)?, pointer };
        t.go_on(expect_value(t, at, named!(CL_MEM_ALLOC_TYPE_INTEL), self.kind))?;
        t.go_on(expect_handle(t, at, named!(CL_MEM_ALLOC_BASE_PTR_INTEL), self.base.clone()))?;
        t.go_on(expect_value(t, at, named!(CL_MEM_ALLOC_SIZE_INTEL), self.size))?;
        t.go_on(expect_handle(t, at, named!(CL_MEM_ALLOC_DEVICE_INTEL), self.device.clone()))?;
        let query = narrowed(named!(CL_MEM_ALLOC_FLAGS_INTEL));
        t.go_on(expect_value(t, at, declared(query), self.flags))
    }
}

/// Its bytes are never touched.
fn untouched(
    t: &Test<'_>,
    of: UsmType,
    properties: &PropertyList,
    size: usize,
    alignment: usize,
) -> Result<Host<u8>> {
    let (functions, owners) = (UsmFunctions::of(t.device)?, [handle(t.context), handle(t.device)]);
    // SAFETY: the list is closed, and the allocation has this size.
    unsafe {
        let allocation = of.allocate(&functions, owners, properties, size, alignment as cl_uint)?;
        Ok(Host::unified((t.context, &t.queue), &functions, allocation, size)?)
    }
}

fn alignment(t: &Test<'_>, of: UsmType) -> Result {
    let largest = pattern_sizes(t)?.last().expect("there are some");
    [0].into_iter().chain(pattern_sizes(t)?).try_for_each(|asked| {
        t.variant(format_args!("alignment{asked}"), || {
            // All at once, so that a later one cannot take an earlier one's place.
            let made = SIZES.map(|size| untouched(t, of, &PropertyList::default(), size, asked));
            let least = if asked == 0 { largest } else { asked };
            made.into_iter().collect::<Result<Vec<_>>>()?.iter().try_for_each(|block| {
                let start = block.address(0);
                let complaint =
                    format!("the allocation at {:p} is not aligned to {least} bytes", start.0);
                let condition = || format!("(uintptr_t){} % {least} == 0", start.1);
                t.expect_that(complaint, start.0.addr().is_multiple_of(least), condition)
            })
        })
    })
}

fn apart(t: &Test<'_>, of: UsmType) -> Result {
    let site = Site::of(t)?;
    let made = (0..)
        .zip(SIZES.repeat(2))
        .map(|(stream, size)| Memory::random(t, &site, Storage::Usm(of), stream, size));
    let all: Vec<Memory> = made.collect::<Result<_>>()?;
    all.iter()
        .enumerate()
        .try_for_each(|(index, it)| t.go_on(it.expect(t, &format!("allocation {index}"))))
}

fn inside(t: &Test<'_>, of: UsmType) -> Result {
    let made = SIZES.map(|size| untouched(t, of, &PropertyList::default(), size, 0));
    let all: Vec<Host<u8>> = made.into_iter().collect::<Result<_>>()?;
    for (block, size) in all.iter().zip(SIZES).skip(1) {
        for offset in std::collections::BTreeSet::from([0, size / 2, size - 1]) {
            t.variant(format_args!("byte{offset}-of-{size}"), || {
                Answers::of(t, of, block, size, 0).expect_at(t, block.address(offset))
            })?;
        }
    }
    Ok(())
}

fn flags(t: &Test<'_>, of: UsmType) -> Result {
    let all = [
        ("write_combined", CL_MEM_ALLOC_WRITE_COMBINED_INTEL),
        ("on_device", CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL),
        ("on_host", CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL),
    ];
    all[..if of == UsmType::Shared { 3 } else { 1 }].iter().try_for_each(|&(name, flags)| {
        t.variant(name, || {
            let properties =
                PropertyList::of([constant(named!(CL_MEM_ALLOC_FLAGS_INTEL)), number(flags)]);
            let block = untouched(t, of, &properties, 300, 0)?;
            Answers::of(t, of, &block, 300, flags).expect_at(t, block.address(0))
        })
    })
}

fn outside(t: &Test<'_>) -> Result {
    let null = Pointer::null;
    let unknown = Answers {
        kind: CL_MEM_TYPE_UNKNOWN_INTEL,
        base: null(),
        size: 0,
        device: null(),
        flags: 0,
    };
    // SAFETY: its bytes are never touched.
    let (own, block): (Host<u8>, Host<u8>) =
        (Host::new(64), unsafe { allocate(&Site::of(t)?, UsmType::Device, 64) }?);
    t.variant("host_memory", || unknown.expect_at(t, own.address(0)))?;
    let freed = block.address(0);
    drop(block);
    t.variant("freed", || unknown.expect_at(t, freed))
}

fn blocking_free(t: &Test<'_>, of: UsmType) -> Result {
    let (site, functions) = (Site::of(t)?, UsmFunctions::of(t.device)?);
    let memory = |stream: u64| Memory::random(t, &site, Storage::Usm(of), stream, 1 << 20);
    let (mut src, mut dst) = (memory(0)?, memory(1)?);
    backlog(&site)?;
    // SAFETY: both hold the region, and the free waits for the copy.
    let copied = unsafe { Command::between(Kind::UsmMemcpy, &src, &dst).enqueue() }?.event;
    site.queue().flush()?;
    let pointer = src.pointer();
    src.disown();
    // SAFETY: nothing else frees it.
    unsafe { call!(functions => clMemBlockingFreeINTEL(t.context, pointer)) }?;
    t.go_on(expect_complete(t, "a copy, once its source has been freed", &copied))?;
    dst.bytes_mut().copy_from_slice(src.bytes());
    dst.expect(t, "the copy of a freed allocation")
}

fn free_null(t: &Test<'_>) -> Result {
    let (functions, kept) = (UsmFunctions::of(t.device)?, Storage::Usm(UsmType::Device));
    let kept = Memory::random(t, &Site::of(t)?, kept, 0, 100)?;
    // SAFETY: nothing is freed.
    unsafe {
        call!(functions => clMemFreeINTEL(t.context, Null))?;
        call!(functions => clMemBlockingFreeINTEL(t.context, Null))?;
    }
    kept.expect(t, "another allocation after NULL was freed")
}
