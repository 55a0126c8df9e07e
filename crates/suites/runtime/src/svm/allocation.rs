//! `clSVMAlloc`, and buffers that are made over its memory.

use harness::cl::arg::{Named, Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Context, Host, Info, Mem, NdRange, create, named, svm};
use harness::oracle::Allowed;
use harness::{Case, Requirement, Result, Test, Value};

use super::memory::{At, Grain, NO_SHARING, Shared, capabilities};
use super::{SHARING, claim, source};
use crate::kernel::route::INVALID_HANDLES;
use crate::kernel::{Sharing, added, kernel, null, random_words};

const BYTES: usize = 1028;
const PLAIN: Named<cl_svm_mem_flags> = named!(CL_MEM_READ_WRITE);

macro_rules! with_each_access {
    ($grain:expr) => {
        [
            named!($grain),
            named!(CL_MEM_READ_WRITE | $grain),
            named!(CL_MEM_READ_ONLY | $grain),
            named!(CL_MEM_WRITE_ONLY | $grain),
        ]
    };
}

type Flags = [Named<cl_svm_mem_flags>; 4];

const KINDS: [(&str, Grain, Flags); 3] = [
    (
        "coarse",
        Grain::Coarse,
        [named!(0), PLAIN, named!(CL_MEM_READ_ONLY), named!(CL_MEM_WRITE_ONLY)],
    ),
    ("fine", Grain::Fine, with_each_access!(CL_MEM_SVM_FINE_GRAIN_BUFFER)),
    ("atomic", Grain::Atomic, with_each_access!(CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS)),
];

pub fn buffer_over(context: &Context, start: Pointer, bytes: usize) -> cl::Result<Mem> {
    // SAFETY: cases release such a buffer before its memory, and a refusal is defined for too many bytes.
    unsafe { create!(clCreateBuffer(context, named!(CL_MEM_USE_HOST_PTR), bytes, start)) }
}

type Provoke = dyn Fn(&Test<'_>) -> Result + Send + Sync;

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (name, grain, flags) in KINDS {
        let case = |family: &str, body: fn(&Test<'_>, Named<cl_svm_mem_flags>) -> Result| {
            let body = move |t: &Test<'_>| {
                flags.iter().try_for_each(|flags| {
                    t.variant(flags.name.replace([' ', '\n'], ""), || body(t, *flags))
                })
            };
            Case::new(format!("{family}.{name}"), SHARING, body)
                .family(family)
                .requires([grain.requirement()])
        };
        cases.extend([
            case("svm.alloc", aligned),
            case("svm.buffer", buffer).khronos(claim("allocate_shared_buffer")),
            case("svm.buffer_error", oversized_buffer)
                .provokes("clCreateBuffer", CL_INVALID_BUFFER_SIZE)
                .khronos(claim("allocate_shared_buffer_negative")),
        ]);
    }
    let coarse = [Grain::Coarse.requirement()];
    cases
        .push(Case::new("svm.buffer_storage", SHARING, storage).requires(coarse).sharing(source()));
    let refusals: [(&str, &Provoke); 3] = [
        ("flags", &bad_flags),
        ("size", &bad_size),
        ("alignment", &|t| refuse(t, "an alignment of 24", PLAIN, BYTES, 24)),
    ];
    let error_case = |name: &str, provoke: Box<Provoke>| {
        Case::new(format!("svm.alloc_error.{name}"), SHARING, provoke).family("svm.alloc_error")
    };
    cases.extend(
        refusals.map(|(name, provoke)| error_case(name, Box::new(provoke)).requires(coarse)),
    );
    cases.extend(INVALID_HANDLES.map(|(name, invalid)| {
        let provoke = move |t: &Test<'_>| {
            allocate(t, PLAIN, 0)?;
            let context = invalid(t)?;
            let is_null =
                |made: &cl::Result<cl::Made>| made.as_ref().is_ok_and(|it| it.raw.is_null());
            let made = t.invalid_call(|| svm::allocate(context, PLAIN, BYTES, 0), is_null)?;
            expect_null(t, "an invalid context", made)
        };
        error_case(&format!("{name}_context"), Box::new(provoke)).requires(coarse)
    }));
    let unsupported = |t: &Test<'_>| {
        expect_null(t, "a device without sharing", svm::allocate(t.context, PLAIN, BYTES, 0)?)
    };
    cases.push(
        error_case("unsupported", Box::new(unsupported))
            .requires([Requirement::Feature(&NO_SHARING)]),
    );
    cases
}

fn allocate(
    t: &Test<'_>,
    flags: Named<cl_svm_mem_flags>,
    alignment: cl_uint,
) -> cl::Result<Host<u8>> {
    // SAFETY: the values are never touched.
    unsafe { Host::shared((t.context, &t.queue), flags, BYTES, alignment) }
}

/// A pointer, where a check can find it.
fn stored(pointer: Pointer) -> Host<usize> {
    let mut block = Host::new(1);
    block.write_pointer(0, pointer);
    block
}

fn aligned(t: &Test<'_>, flags: Named<cl_svm_mem_flags>) -> Result {
    let largest: u8 = if t.has(Requirement::Int64)? { 128 } else { 64 };
    // They stay allocated, so that each has another address.
    let mut all: Vec<Host<u8>> = Vec::new();
    for asked in [0, 1, 2, 4, 8, 16, 32, 64, largest, 0, largest] {
        let memory = allocate(t, flags, asked.into())?;
        let step = if asked == 0 { largest } else { asked };
        if step > 1 {
            let multiples = (0..=u8::MAX).step_by(step.into()).map(Allowed::exactly);
            let allowed = multiples.reduce(Allowed::or).expect("zero is a multiple");
            let what = format!("the low byte of an address with alignment {asked}");
            t.expect(what, stored(memory.address(0)).view().cast::<u8>().slice(0..1), allowed)?;
        }
        all.push(memory);
    }
    // SAFETY: to free null does nothing.
    Ok(unsafe { svm::free(t.context, null()) }?)
}

fn buffer(t: &Test<'_>, flags: Named<cl_svm_mem_flags>) -> Result {
    let memory = allocate(t, flags, 0)?;
    let (over, plain) =
        (buffer_over(t.context, memory.address(0), BYTES)?, t.context.buffer(PLAIN, BYTES)?);
    let query = named!(CL_MEM_USES_SVM_POINTER);
    t.expect_equal(
        "the size of CL_MEM_USES_SVM_POINTER",
        &over.info_size(query)?,
        &[size_of::<cl_bool>()],
    )?;
    t.expect_equal("whether a buffer over shared memory uses it", &over.info(query)?, &[CL_TRUE])?;
    t.expect_equal("whether a plain buffer uses shared memory", &plain.info(query)?, &[CL_FALSE])?;
    t.expect_pointer(
        "CL_MEM_HOST_PTR",
        over.info(named!(CL_MEM_HOST_PTR))?.view(),
        memory.address(0),
    )?;
    for offset in [0, 13] {
        let mapped: Host<u8> = t.queue.map(&over, named!(CL_MAP_READ), offset, BYTES - offset)?;
        t.expect_pointer(
            "the address of a mapping",
            stored(mapped.address(0)).view(),
            memory.address(offset),
        )?;
        mapped.unmap()?;
    }
    Ok(t.queue.finish()?)
}

fn oversized_buffer(t: &Test<'_>, flags: Named<cl_svm_mem_flags>) -> Result {
    let memory = allocate(t, flags, 0)?;
    buffer_over(t.context, memory.address(0), BYTES)?.release()?;
    [2 * BYTES, BYTES + 1].into_iter().try_for_each(|bytes| {
        let what = format!("a buffer of {bytes} bytes over {BYTES} shared ones");
        t.expect_error(what, &[CL_INVALID_BUFFER_SIZE], || {
            buffer_over(t.context, memory.address(0), bytes)
        })
    })
}

/// The buffer and the pointer name the same bytes.
fn storage(t: &Test<'_>) -> Result {
    let values = random_words(t, 0, BYTES / 4);
    let (by_pointer, by_buffer) = (kernel(t, "add_in_place")?, kernel(t, "add_in_place")?);
    let range = NdRange::of(&[values.len()]);
    let mut shared = Shared::new(t, Grain::Coarse, &values)?;
    let over = buffer_over(t.context, shared.at(0), BYTES)?;
    t.launch(&by_pointer, &range, &[&At(shared.at(0)), &Value(1u32)])?;
    let read = t.queue.read(&over, 0, values.len())?;
    t.expect_equal("a buffer whose memory was changed by pointer", &read, &added(&values, 1))?;
    t.launch(&by_buffer, &range, &[&over, &Value(2u32)])?;
    shared.expect(t, "memory that was changed as a buffer", &added(&values, 3))
}

fn expect_null(t: &Test<'_>, what: &str, made: cl::Made) -> Result {
    let found = stored(Spelled(made.raw, made.variable.to_string()));
    t.expect_pointer(format_args!("clSVMAlloc for {what}"), found.view(), null())
}

fn refuse(
    t: &Test<'_>,
    what: &str,
    flags: Named<cl_svm_mem_flags>,
    bytes: usize,
    alignment: cl_uint,
) -> Result {
    allocate(t, PLAIN, 0)?;
    expect_null(t, what, svm::allocate(t.context, flags, bytes, alignment)?)
}

fn bad_flags(t: &Test<'_>) -> Result {
    let mut all = vec![
        named!(CL_MEM_READ_WRITE | CL_MEM_READ_ONLY),
        named!(CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY),
        named!(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY),
        named!(CL_MEM_SVM_ATOMICS),
        named!(CL_MEM_USE_HOST_PTR),
        named!(CL_MEM_HOST_NO_ACCESS),
    ];
    let has = capabilities(t.device, t.version)?;
    all.extend((has & CL_DEVICE_SVM_FINE_GRAIN_BUFFER == 0).then_some(KINDS[1].2[0]));
    all.extend((has & CL_DEVICE_SVM_ATOMICS == 0).then_some(KINDS[2].2[0]));
    all.into_iter().try_for_each(|flags| {
        t.variant(flags.name.replace([' ', '\n'], ""), || refuse(t, flags.name, flags, BYTES, 0))
    })
}

fn bad_size(t: &Test<'_>) -> Result {
    refuse(t, "no bytes", PLAIN, 0, 0)?;
    let most: u64 = t.device.get(named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE))?;
    usize::try_from(most + 1)
        .map_or(Ok(()), |bytes| refuse(t, "more than the largest allocation", PLAIN, bytes, 0))
}
