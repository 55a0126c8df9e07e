//! Arguments that `clSetKernelArg` must refuse.

use harness::cl::arg::{Bytes, Pointer, Pointers, Properties};
use harness::cl::sys::*;
use harness::cl::{Context, Info, Program, Queue, Version, create, named};
use harness::{Case, Feature, Language, Requirement, Result, Source, Test};

use super::arguments::allows_empty_local;
use super::route::impostor;
use super::stamp::{Stamp, set_raw};
use super::{ARGUMENTS, Sharing, common, kernel, null};

const HANDLE: usize = size_of::<cl_mem>();

static OLDER_PLATFORM: Feature = Feature {
    name: "a platform older than OpenCL 3.1",
    is_there: |device, _| Ok(!allows_empty_local(device)?),
};

static SPIRV_1_1: Feature = Feature {
    name: "OpenCL 2.2 with SPIR-V 1.1",
    is_there: |device, version| {
        Ok(version >= Version(2, 2)
            && device
                .text(named!(CL_DEVICE_IL_VERSION))?
                .split(' ')
                .any(|name| name == "SPIR-V_1.1"))
    },
};

/// Sets an argument to a handle of the given size, which must be refused.
pub fn refuse_handle(
    t: &Test<'_>,
    what: &str,
    code: cl_int,
    (kernel, index): (&harness::cl::Kernel, cl_uint),
    size: usize,
    handle: Pointer,
) -> Result {
    let value = Pointers::of([handle, null()]);
    // SAFETY: no size is more than that of two handles.
    t.expect_error(what, &[code], || unsafe { set_raw(kernel, index, size, &value) })
}

fn refuse_kernel(t: &Test<'_>, code: cl_int, kernel: Pointer) -> Result {
    // SAFETY: the size is that of the value.
    t.expect_error("an invalid kernel", &[code], || unsafe {
        set_raw(kernel, 1, 4, Bytes(&[0; 4]))
    })
}

type Provoke = fn(&Test<'_>, &Stamp, cl_int) -> Result;

fn case(name: &str, code: cl_int, provoke: Provoke) -> Case {
    let body = move |t: &Test<'_>| {
        let stamp = Stamp::new(t)?;
        provoke(t, &stamp, code)?;
        stamp.expect_intact(t)
    };
    Case::new(format!("kernel.set_error.{name}"), ARGUMENTS, body)
        .family("kernel.set_error")
        .provokes("clSetKernelArg", code)
        .sharing(common())
}

pub fn cases() -> Vec<Case> {
    let queue_case = |name: &str, provoke: Provoke| {
        let source =
            Source::new("kernel void take_queue(queue_t queue) {}").language(Language::C20);
        case(name, CL_INVALID_DEVICE_QUEUE, provoke)
            .requires([Requirement::LanguageFeature("__opencl_c_device_enqueue")])
            .program(source)
            .claims(&["negative_invalid_arg_queue"])
    };
    vec![
        case("null_kernel", CL_INVALID_KERNEL, |t, _, code| refuse_kernel(t, code, null()))
            .claims(&["negative_invalid_kernel"]),
        case("wrong_kind_kernel", CL_INVALID_KERNEL, |t, _, code| {
            refuse_kernel(t, code, impostor(t)?)
        }),
        case("index", CL_INVALID_ARG_INDEX, |t, stamp, code| {
            refuse_handle(t, "index 2 of 2", code, (&stamp.kernel, 2), HANDLE, null())
        })
        .claims(&["negative_invalid_arg_index"]),
        case("largest_index", CL_INVALID_ARG_INDEX, |t, stamp, code| {
            refuse_handle(
                t,
                "the largest index",
                code,
                (&stamp.kernel, cl_uint::MAX),
                HANDLE,
                null(),
            )
        }),
        case("buffer_size", CL_INVALID_ARG_SIZE, |t, stamp, code| {
            let other = t.context.buffer(named!(CL_MEM_READ_WRITE), 4)?;
            [HANDLE / 2, HANDLE * 2].into_iter().try_for_each(|size| {
                let what = format!("{size} bytes for a buffer");
                refuse_handle(t, &what, code, (&stamp.kernel, 0), size, Pointer::of(&other))
            })
        })
        .claims(&["negative_invalid_arg_mem_obj"]),
        case("wrong_kind_buffer", CL_INVALID_MEM_OBJECT, |t, stamp, code| {
            refuse_handle(
                t,
                "a queue as a buffer",
                code,
                (&stamp.kernel, 0),
                HANDLE,
                t.wrong_kind(Pointer::of(&t.queue)),
            )
        }),
        case("foreign_buffer", CL_INVALID_CONTEXT, |t, stamp, code| {
            let context = Context::new(t.device, &Properties::default())?;
            let foreign = context.buffer(named!(CL_MEM_READ_WRITE), 4)?;
            // It is not valid for the argument either.
            let set = || stamp.kernel.set_memory(0, &foreign);
            t.expect_error("a buffer of another context", &[code, CL_INVALID_MEM_OBJECT], set)
        }),
        case("empty_local", CL_INVALID_ARG_SIZE, |t, _, code| {
            let kernel = kernel(t, "ignore_local")?;
            kernel.set_local(1, 4)?;
            t.expect_error("no bytes of local memory", &[code], || kernel.set_local(1, 0))
        })
        .requires([Requirement::Feature(&OLDER_PLATFORM)])
        .claims(&["local_arg_size_zero"]),
        queue_case("null_device_queue", |t, _, code| refuse_queue(t, code, "a null queue", null())),
        queue_case("host_queue", |t, _, code| {
            refuse_queue(t, code, "a host queue", Pointer::of(&t.queue))
        }),
        case("size_restriction", CL_MAX_SIZE_RESTRICTION_EXCEEDED, size_restriction)
            .requires([Requirement::Feature(&SPIRV_1_1)]),
    ]
}

fn refuse_queue(t: &Test<'_>, code: cl_int, what: &str, queue: Pointer) -> Result {
    let flags = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    let properties: &[cl_queue_properties] = &[CL_QUEUE_PROPERTIES.into(), flags, 0];
    // SAFETY: the list is closed by a zero.
    let valid: Queue =
        unsafe { create!(clCreateCommandQueueWithProperties(t.context, t.device, properties)) }?;
    let kernel = t.kernel_of(2, "take_queue")?;
    // SAFETY: the size is that of the one handle.
    unsafe { set_raw(&kernel, 0, HANDLE, &Pointers::of([Pointer::of(&valid)])) }?;
    refuse_handle(t, &format!("{what} for a device queue"), code, (&kernel, 0), HANDLE, queue)
}

/// SPIR-V of an empty kernel `k`, whose one pointer reaches at most `bytes`.
fn restricted_module(address_bits: cl_uint, bytes: u32) -> Vec<u32> {
    let instructions: [(u32, &[u32]); 14] = [
        (17, &[4]),                     // OpCapability Addresses
        (17, &[6]),                     // OpCapability Kernel
        (14, &[address_bits / 32, 2]),  // OpMemoryModel Physical OpenCL
        (15, &[6, 5, u32::from(b'k')]), // OpEntryPoint Kernel %5 "k"
        (71, &[6, 45, bytes]),          // OpDecorate %6 MaxByteOffset
        (19, &[1]),                     // %1 = OpTypeVoid
        (21, &[2, 32, 0]),              // %2 = OpTypeInt
        (32, &[3, 5, 2]),               // %3 = OpTypePointer CrossWorkgroup %2
        (33, &[4, 1, 3]),               // %4 = OpTypeFunction %1 %3
        (54, &[1, 5, 0, 4]),            // %5 = OpFunction
        (55, &[3, 6]),                  // %6 = OpFunctionParameter
        (248, &[7]),                    // OpLabel
        (253, &[]),                     // OpReturn
        (56, &[]),                      // OpFunctionEnd
    ];
    let mut words = vec![0x0723_0203, 0x0001_0100, 0, 8, 0];
    for (opcode, operands) in instructions {
        words.push((operands.len() as u32 + 1) << 16 | opcode);
        words.extend(operands);
    }
    words
}

fn size_restriction(t: &Test<'_>, _: &Stamp, code: cl_int) -> Result {
    let module = restricted_module(t.device.get(named!(CL_DEVICE_ADDRESS_BITS))?, 64);
    let program = Program::from_il(t.context, bytemuck::cast_slice(&module))?;
    program.build(t.device, c"")?;
    let kernel = program.kernel(c"k")?;
    let buffer = |bytes: usize| t.context.buffer(named!(CL_MEM_READ_WRITE), bytes);
    let (small, large) = (buffer(32)?, buffer(4096)?);
    kernel.set_memory(0, &small)?;
    t.expect_error("4096 bytes for a pointer with MaxByteOffset 64", &[code], || {
        kernel.set_memory(0, &large)
    })
}
