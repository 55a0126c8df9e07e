//! `clSVMAlloc`, and buffers that are made over its memory.

use fixtures::Site;
use fixtures::arguments::{buffer_as_wrong_kind, handle};
use fixtures::errors::{Arguments, Row, ValidCall, error_case, row, variants};
use fixtures::features::{NO_SVM, SVM};
use fixtures::kernels::{CommonProgram, added, kernel, random_words};
use fixtures::memory::{Memory, Storage, watch};
use fixtures::query::{Answer, expect_handle, expect_value};
use harness::cl::arg::{Named, Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Context, Host, Info, Mem, NdRange, create, named, svm};
use harness::oracle::Allowed;
use harness::rules::Symptom;
use harness::rules::general::WRONG_KIND;
use harness::rules::prelude::*;
use harness::{Callbacks, Case, Requirement, Result, Test, Value};

use super::memory::{Grain, Shared};
use super::source;

const ALIGNED: Rule = Rule {
    id: "svm.alloc",
    text: "clSVMAlloc gives memory with the alignment that was asked for, or by default with that \
           of the largest type.",
    section: api("clSVMAlloc"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const BUFFER_OVER_SVM: Rule = Rule {
    id: "svm.buffer",
    text: "A buffer made with CL_MEM_USE_HOST_PTR over shared virtual memory is mapped at its \
           address.",
    section: api("CL_MEM_USES_SVM_POINTER"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const SAYS_SO: Rule = Rule {
    id: "svm.buffer.says_so",
    text: "A buffer over shared virtual memory, and no other, says that it uses it, and where.",
    ..BUFFER_OVER_SVM
};

const SAME_STORAGE: Rule = Rule {
    id: "svm.buffer_storage",
    text: "A buffer made over shared virtual memory has that memory as its storage, so a write \
           through either shows in both.",
    section: api("clCreateBuffer"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const INVALID_ARGUMENT: Rule = Rule {
    id: "svm.alloc_error.argument",
    text: "clSVMAlloc returns NULL for a NULL context, for flags that are invalid or unsupported, \
           for a size of 0 or above the maximum, and for an alignment that is no power of two.",
    section: api("clSVMAlloc"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Not,
};

const UNSUPPORTED: Rule = Rule {
    id: "svm.alloc_error.unsupported",
    text: "clSVMAlloc returns NULL if no device of the context has shared virtual memory.",
    section: api("clSVMAlloc"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Also,
};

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

type Flags = Named<cl_svm_mem_flags>;

const COARSE: [Flags; 4] = [named!(0), PLAIN, named!(CL_MEM_READ_ONLY), named!(CL_MEM_WRITE_ONLY)];
const FINE: [Flags; 4] = with_each_access!(CL_MEM_SVM_FINE_GRAIN_BUFFER);
const ATOMIC: [Flags; 4] = with_each_access!(CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);

pub fn buffer_over(context: &Context, start: Pointer, bytes: usize) -> cl::Result<Mem> {
    // SAFETY: such a buffer is released before its memory, and an oversized one is never used.
    unsafe { create!(clCreateBuffer(context, named!(CL_MEM_USE_HOST_PTR), bytes, start)) }
}

pub fn cases() -> Vec<Case> {
    let storage = Case::new("svm.buffer_storage", SAME_STORAGE, storage)
        .about("Changes shared memory by its pointer and through a buffer over it, in turn.")
        .requires([SVM])
        .common_program(source())
        .khronos("test_svm:svm_shared_address_space_coarse_grain_old_api")
        .khronos("test_svm:svm_pointer_passing")
        .khronos("test_svm:svm_set_kernel_exec_info_svm_ptrs");
    let outlives = Case::new("svm.outlives_buffer", SAME_STORAGE, outlives_buffer)
        .about("Reads shared memory once a buffer over it has been deleted.")
        .requires([SVM]);
    let mut cases = vec![storage, outlives];
    cases.extend(cases_of("coarse", Grain::Coarse, COARSE));
    cases.extend(cases_of("fine", Grain::Fine, FINE));
    cases.extend(cases_of("atomic", Grain::Atomic, ATOMIC));
    let errors = [
        Case::new("svm.alloc_error.flags", INVALID_ARGUMENT, bad_flags)
            .about("Allocates with flags that conflict, are for buffers, or are unsupported."),
        Case::new("svm.alloc_error.size", INVALID_ARGUMENT, bad_size)
            .about("Allocates no bytes, and one more than CL_DEVICE_MAX_MEM_ALLOC_SIZE."),
        Case::new("svm.alloc_error.alignment", INVALID_ARGUMENT, |t| {
            refuse(t, "an alignment of 24", |call| call.alignment = 24)
        })
        .about("Allocates with an alignment of 24."),
        Case::new("svm.alloc_error.null_context", INVALID_ARGUMENT, |t| {
            refuse(t, "a NULL context", |call| call.context = Pointer::null())
        })
        .about("Allocates in a NULL context."),
        Case::new("svm.alloc_error.wrong_kind_context", WRONG_KIND, |t| {
            let buffer = buffer_as_wrong_kind(t)?;
            refuse(t, "a buffer as the context", |call| call.context = buffer)
        })
        .about("Allocates with a buffer in place of the context."),
    ];
    let unsupported = Case::new("svm.alloc_error.unsupported", UNSUPPORTED, |t| {
        Alloc::new(t).expect_null(t, "a device without shared virtual memory")
    })
    .about("Allocates on a device without shared virtual memory.");
    let errors = errors.map(|case| case.requires([SVM])).into_iter();
    let errors = errors.chain([unsupported.requires([NO_SVM])]);
    cases.extend(errors.map(|case| case.call("clSVMAlloc").family("svm.alloc_error")));
    cases
}

#[track_caller]
fn cases_of(name: &'static str, grain: Grain, all_flags: [Flags; 4]) -> [Case; 3] {
    let with_each = |body: fn(&Test<'_>, Flags) -> Result| {
        move |t: &Test<'_>| {
            all_flags.iter().try_for_each(|flags| t.variant(word(*flags), || body(t, *flags)))
        }
    };
    let oversized: Row<Arguments<usize>> = Row {
        name,
        when: "size is more than that of the shared virtual memory at host_ptr",
        codes: &[CL_INVALID_BUFFER_SIZE],
        binds: Binds::Since(3, 0),
        khronos: Khronos::Only,
        claims: &["test_svm:svm_allocate_shared_buffer_negative"],
        change: variants(|v| {
            v.refuses("double", |size: &mut Arguments<usize>| **size *= 2)?;
            v.refuses("one_more", |size| **size += 1)
        }),
        ..row()
    };
    [
        Case::new(format!("svm.alloc.{name}"), ALIGNED, with_each(aligned))
            .about(format!("Allocates {name} memory with each access flag and alignment."))
            .call("clSVMAlloc")
            .family("svm.alloc"),
        Case::new(format!("svm.buffer.{name}"), BUFFER_OVER_SVM, with_each(buffer))
            .about(format!("Makes a buffer over {name} memory, and queries and maps it."))
            .also([SAYS_SO])
            .family("svm.buffer")
            .khronos("test_svm:svm_allocate_shared_buffer")
            .khronos("test_svm:svm_shared_address_space_coarse_grain_new_api")
            .khronos("test_svm:svm_shared_address_space_coarse_grain_old_api"),
        error_case("svm.buffer_error", all_flags.map(valid_buffer).into(), oversized),
    ]
    .map(|case| case.requires([grain.requirement()]))
}

/// As the name of a variant.
fn word(flags: Flags) -> String {
    flags.name.replace([' ', '\n'], "")
}

fn allocate(t: &Test<'_>, flags: Flags, alignment: cl_uint) -> cl::Result<Host<u8>> {
    // SAFETY: the values are never touched.
    unsafe { Host::shared((t.context, &t.queue), flags, BYTES, alignment) }
}

fn aligned(t: &Test<'_>, flags: Flags) -> Result {
    let largest: u8 = if t.has(Requirement::Int64)? { 128 } else { 64 };
    // They stay allocated, so that each has another address.
    let mut all: Vec<Host<u8>> = Vec::new();
    for asked in [0, 1, 2, 4, 8, 16, 32, 64, largest, 0, largest] {
        let memory = allocate(t, flags, asked.into())?;
        let step = if asked == 0 { largest } else { asked };
        if step > 1 {
            let multiples = (0..=u8::MAX).step_by(step.into()).map(Allowed::exactly);
            let allowed = multiples.reduce(Allowed::or).expect("zero is a multiple");
            let what = format!("the low byte of an address from clSVMAlloc with alignment {asked}");
            let address = Host::of_pointer(memory.address(0));
            t.expect(what, address.view().cast::<u8>().slice(0..1), allowed)?;
        }
        all.push(memory);
    }
    // SAFETY: to free null does nothing.
    Ok(unsafe { svm::free(t.context, Pointer::null()) }?)
}

fn buffer(t: &Test<'_>, flags: Flags) -> Result {
    let memory = allocate(t, flags, 0)?;
    let (over, plain) =
        (buffer_over(t.context, memory.address(0), BYTES)?, t.context.buffer(PLAIN, BYTES)?);
    let query = named!(CL_MEM_USES_SVM_POINTER);
    t.under(&SAYS_SO, || {
        t.go_on(Answer::ask(t, &over, query)?.is_list(&[CL_TRUE]))?;
        t.go_on(expect_value(t, &plain, query, CL_FALSE))?;
        t.go_on(expect_handle(t, &over, named!(CL_MEM_HOST_PTR), memory.address(0)))
    })?;
    for offset in [0, 13] {
        let mapped: Host<u8> = t.queue.map(&over, named!(CL_MAP_READ), offset, BYTES - offset)?;
        let found = Host::of_pointer(mapped.address(0));
        t.expect_pointer("the address of a mapping", found.view(), memory.address(offset))?;
        mapped.unmap()?;
    }
    Ok(t.queue.finish()?)
}

fn outlives_buffer(t: &Test<'_>) -> Result {
    let (site, log) = (Site::of(t)?, Callbacks::default());
    let mut memory = Memory::random(t, &site, Storage::COARSE_SVM, 0, BYTES)?;
    let buffer = buffer_over(t.context, memory.pointer(), BYTES)?;
    watch(&buffer, &log, 1)?;
    // A driver may keep finished commands, and their objects, for as long as their queue.
    t.new_queue()?.fill(&buffer, &7_u8, 13, 101, &[])?.wait()?;
    memory.bytes_mut()[13..][..101].fill(7);
    buffer.release()?;
    log.wait_for(1)?;
    memory.expect(t, "shared memory after the end of a buffer over it")
}

/// Its argument is the size of the buffer.
fn valid_buffer(flags: Flags) -> ValidCall<Arguments<usize>> {
    let valid = ValidCall::new("clCreateBuffer", move |t| {
        let (context, memory) = (t.context.retain()?, allocate(t, flags, 0)?);
        Arguments::new(BYTES, move |size| buffer_over(&context, memory.address(0), *size))
    });
    valid.variant(word(flags))
}

fn storage(t: &Test<'_>) -> Result {
    let values = random_words(t, 0, BYTES / 4);
    let (by_pointer, by_buffer) = (kernel(t, "add_in_place")?, kernel(t, "add_in_place")?);
    let range = NdRange::of(&[values.len()]);
    let mut shared = Shared::new(t, Grain::Coarse, &values)?;
    let over = buffer_over(t.context, shared.at(0), BYTES)?;
    t.launch(&by_pointer, &range, &[&shared.argument(0), &Value(1u32)])?;
    let read = t.queue.read(&over, 0, values.len())?;
    t.expect_equal("a buffer whose memory was changed by pointer", &read, &added(&values, 1))?;
    t.launch(&by_buffer, &range, &[&over, &Value(2u32)])?;
    shared.expect(t, "memory that was changed as a buffer", &added(&values, 3))?;

    // Nothing but the order of the queue lies between these steps.
    let map = || t.queue.map::<u32>(&over, named!(CL_MAP_READ | CL_MAP_WRITE), 0, values.len());
    let mut mapped = map()?;
    mapped.write(0, &values);
    mapped.unmap()?;
    for kernel in [&by_pointer, &by_buffer, &by_pointer] {
        t.queue.launch(kernel, &range, &[])?;
    }
    t.expect_equal("a mapped buffer after kernels used it both ways", &map()?, &added(&values, 4))
}

/// The arguments of `clSVMAlloc`, which has no error code and so no rows.
struct Alloc {
    context: Pointer,
    flags: Flags,
    size: usize,
    alignment: cl_uint,
}

impl Alloc {
    fn new(t: &Test<'_>) -> Alloc {
        Alloc { context: handle(t.context), flags: PLAIN, size: BYTES, alignment: 0 }
    }

    fn expect_null(self, t: &Test<'_>, what: &str) -> Result {
        let call = || svm::allocate(self.context, self.flags, self.size, self.alignment);
        let made = t.invalid_call(call, |made| made.as_ref().is_ok_and(|it| it.raw.is_null()))?;
        let found = Host::of_pointer(Spelled(made.raw, made.variable.to_string()));
        t.expect_pointer(format_args!("clSVMAlloc for {what}"), found.view(), Pointer::null())
            .map_err(|stop| stop.amended(|check| check.symptom = Symptom::Accepted))
    }
}

/// Makes the valid call, and then one with this `change`.
fn refuse(t: &Test<'_>, what: &str, change: impl FnOnce(&mut Alloc)) -> Result {
    allocate(t, PLAIN, 0)?;
    let mut call = Alloc::new(t);
    change(&mut call);
    call.expect_null(t, what)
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
    let has: cl_device_svm_capabilities = t.device.get(named!(CL_DEVICE_SVM_CAPABILITIES))?;
    all.extend((has & CL_DEVICE_SVM_FINE_GRAIN_BUFFER == 0).then_some(FINE[0]));
    all.extend((has & CL_DEVICE_SVM_ATOMICS == 0).then_some(ATOMIC[0]));
    all.into_iter().try_for_each(|flags| {
        t.variant(word(flags), || refuse(t, flags.name, |call| call.flags = flags))
    })
}

fn bad_size(t: &Test<'_>) -> Result {
    t.go_on(refuse(t, "no bytes", |call| call.size = 0))?;
    let most: u64 = t.device.get(named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE))?;
    let Ok(size) = usize::try_from(most + 1) else { return Ok(()) };
    refuse(t, "more than the largest allocation", |call| call.size = size)
}
