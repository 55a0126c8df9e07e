//! Arguments that `clSetKernelArg` must refuse.

use fixtures::arguments::{event_as_wrong_kind, handle, kept, kept_block};
use fixtures::errors::{Call, ValidCall, Variants, change, kernel_rows, row, set, variants};
use fixtures::kernels::{CommonProgram, ReadyKernel, kernel};
use fixtures::one_handle::device_queue;
use fixtures::{Site, features};
use harness::cl::arg::{Pointer, Pointers};
use harness::cl::sys::*;
use harness::cl::{self, Context, Host, Info, Program, Version, call, named};
use harness::rules::prelude::*;
use harness::{Case, Language, Requirement, Result, Source, Test};

use super::arguments::allows_empty_local;
use super::common;

pub const KERNEL_UNCHANGED: Rule = Rule {
    id: "kernel.set_error.unchanged",
    text: "When clSetKernelArg refuses an invalid argument, the kernel keeps the one that it had.",
    section: api("clSetKernelArg"),
    binds: Binds::Since(3, 0),
    harm: Harm::InvalidCall,
    khronos: Khronos::Not,
};

features! {
    OLDER_PLATFORM OnlyFor "a platform older than OpenCL 3.1" |d, _| Ok(!allows_empty_local(d)?);
    SPIRV_1_1 "OpenCL 2.2 with SPIR-V 1.1" |d, v| Ok(v >= Version(2, 2)
        && d.text(named!(CL_DEVICE_IL_VERSION))?.split(' ').any(|name| name == "SPIR-V_1.1"));
}

const HANDLE: usize = size_of::<cl_mem>();

/// A call of `clSetKernelArg`, with more `objects` for the rows to use.
pub struct SetArg<O = ()> {
    pub kernel: Pointer,
    pub index: cl_uint,
    size: usize,
    /// Empty for `NULL`.
    value: Pointers,
    pub ready: ReadyKernel,
    pub objects: O,
    /// Before OpenCL 3.1, `CL_INVALID_ARG_VALUE` applies to any value that is not valid.
    allows_catch_all: bool,
}

type Row = fixtures::errors::Row<SetArg>;

impl<O> SetArg<O> {
    /// Sets an argument of `ready` to `object`.
    pub fn new(ready: ReadyKernel, index: cl_uint, object: Pointer, objects: O) -> Self {
        SetArg {
            kernel: handle(&ready.kernel),
            index,
            size: HANDLE,
            value: handle_value(object),
            ready,
            objects,
            allows_catch_all: false,
        }
    }

    /// Points `arg_value` to an object that is not valid for the argument.
    pub fn pass(&mut self, t: &Test<'_>, object: Pointer) -> Result {
        self.value = handle_value(object);
        self.allows_catch_all = t.version < Version(3, 1);
        Ok(())
    }

    pub fn pass_null_value(&mut self, t: &Test<'_>) -> Result {
        self.pass(t, Pointer::null()).map(|()| self.value = Pointers::default())
    }
}

/// It has room for two handles, the largest size that a row gives.
fn handle_value(object: Pointer) -> Pointers {
    Pointers::of([object, Pointer::null()])
}

impl<O: 'static> Call for SetArg<O> {
    fn make(&mut self) -> cl::Result<()> {
        // SAFETY: the value is null, or has at least this size.
        unsafe { call!(clSetKernelArg(self.kernel.clone(), self.index, self.size, &self.value)) }
    }

    fn after_valid_call(self, _: &Test<'_>) -> Result<Option<Self>> {
        Ok(Some(self))
    }

    fn other_codes(&self) -> Vec<cl_int> {
        self.allows_catch_all.then_some(CL_INVALID_ARG_VALUE).into_iter().collect()
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        t.under(&KERNEL_UNCHANGED, || self.ready.expect_unchanged(t))
    }
}

/// `object` gives one that is valid for the argument.
pub fn wrong_handle_sizes<O: 'static>(
    v: &Variants<'_, SetArg<O>>,
    object: impl Fn(&SetArg<O>) -> Result<Pointer>,
) -> Result {
    [HANDLE / 2, HANDLE * 2].into_iter().try_for_each(|size| {
        v.refuses(format!("size{size}"), |call| {
            call.value = handle_value(object(call)?);
            set(&mut call.size, size)
        })
    })
}

/// `prepare` turns a call that sets a buffer into the valid call of these rows.
fn cases_of(
    prepare: fn(&Test<'_>, SetArg) -> Result<SetArg>,
    rows: impl IntoIterator<Item = Row>,
) -> impl Iterator<Item = Case> {
    let valid = ValidCall::new("clSetKernelArg", move |t| {
        let ready = ReadyKernel::new(t)?;
        let out = handle(&ready.out.memory);
        prepare(t, SetArg::new(ready, 0, out, ()))
    });
    let cases = valid.cases("kernel.set_error", rows);
    cases.into_iter().map(|case| case.also([KERNEL_UNCHANGED]).common_program(common()))
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let [null_kernel, wrong_kind_kernel]: [Row; 2] = kernel_rows(|call| &mut call.kernel);
    let global = [
        Row { khronos: Khronos::Also, claims: &["test_api:negative_invalid_kernel"],
              ..null_kernel },
        wrong_kind_kernel,
        Row { name: "index", when: "arg_index is the number of arguments",
              codes: &[CL_INVALID_ARG_INDEX],
              khronos: Khronos::Also, claims: &["test_api:negative_invalid_arg_index"],
              change: variants(|v: &Variants<'_, SetArg>| {
                  v.refuses("buffer", |call| call.index = 2)?;
                  v.refuses("null_value", |call| {
                      (call.index, call.value) = (2, Pointers::default())
                  })
              }), ..row() },
        Row { name: "largest_index", when: "arg_index is CL_UINT_MAX",
              codes: &[CL_INVALID_ARG_INDEX],
              change: change(|_, call: &mut SetArg| call.index = cl_uint::MAX), ..row() },
        Row { name: "buffer_size", when: "arg_size for a buffer is not that of cl_mem",
              codes: &[CL_INVALID_ARG_SIZE],
              khronos: Khronos::Also, claims: &["test_api:negative_invalid_arg_mem_obj"],
              change: variants(|v| wrong_handle_sizes(v, |_| buffer(v.t, v.t.context, 4))),
              ..row() },
        Row { name: "wrong_kind_buffer", when: "the buffer is an object of another kind",
              codes: &[CL_INVALID_MEM_OBJECT], binds: Binds::Never,
              change: change(|t, call: &mut SetArg| call.pass(t, event_as_wrong_kind(t)?)),
              ..row() },
        Row { name: "foreign_buffer", when: "the buffer is of another context",
              codes: &[CL_INVALID_CONTEXT, CL_INVALID_MEM_OBJECT],
              change: change(|t, call: &mut SetArg| {
                  call.pass(t, buffer(t, Site::apart(t)?.context(), 4)?)
              }), ..row() },
    ];
    let local = [
        Row { name: "empty_local", codes: &[CL_INVALID_ARG_SIZE], requires: &[OLDER_PLATFORM],
              when: "arg_size for local memory is 0, on a platform older than OpenCL 3.1",
              khronos: Khronos::Also, claims: &["test_api:local_arg_size_zero"],
              change: change(|_, call: &mut SetArg| call.size = 0), ..row() },
    ];
    let queue = [
        Row { name: "null_device_queue", when: "the device queue is NULL",
              codes: &[CL_INVALID_DEVICE_QUEUE], khronos_code: Some(CL_INVALID_DEVICE_QUEUE),
              khronos: Khronos::Also, claims: &["test_api:negative_invalid_arg_queue"],
              change: change(|t, call: &mut SetArg| call.pass(t, Pointer::null())), ..row() },
        Row { name: "host_queue", when: "a host queue is given for a queue_t",
              codes: &[CL_INVALID_DEVICE_QUEUE], khronos_code: Some(CL_INVALID_DEVICE_QUEUE),
              khronos: Khronos::Also, claims: &["test_api:negative_invalid_arg_queue"],
              change: change(|t, call: &mut SetArg| call.pass(t, handle(&t.queue))), ..row() },
        // A driver need only notice a null handle.
        Row { name: "no_queue", when: "the device queue is the address of no object",
              codes: &[CL_INVALID_DEVICE_QUEUE], binds: Binds::Never,
              khronos: Khronos::Only, claims: &["test_api:negative_invalid_arg_queue"],
              change: change(|t, call: &mut SetArg| {
                  set(&mut call.value, handle_value(kept_block(t, Host::<u8>::new(4096))))
              }), ..row() },
    ];
    let restricted = [
        Row { name: "size_restriction", when: "the buffer is larger than MaxByteOffset allows",
              codes: &[CL_MAX_SIZE_RESTRICTION_EXCEEDED], requires: &[SPIRV_1_1],
              binds: Binds::Since(2, 2),
              change: change(|t, call: &mut SetArg| {
                  set(&mut call.value, handle_value(buffer(t, t.context, 4096)?))
              }), ..row() },
    ];
    let source = Source::new("kernel void take_queue(queue_t queue) {}").language(Language::C20);
    let device_enqueue = [Requirement::LanguageFeature("__opencl_c_device_enqueue")];
    let queue = cases_of(of_device_queue, queue);
    cases_of(|_, call| Ok(call), global)
        .chain(cases_of(of_local_memory, local))
        .chain(queue.map(|case| case.requires(device_enqueue).program(source.clone())))
        .chain(cases_of(of_restricted_pointer, restricted))
        .collect()
}

fn buffer(t: &Test<'_>, context: &Context, bytes: usize) -> Result<Pointer> {
    Ok(kept(t, context.buffer(named!(CL_MEM_READ_WRITE), bytes)?))
}

fn of_local_memory(t: &Test<'_>, call: SetArg) -> Result<SetArg> {
    let kernel = kept(t, kernel(t, "ignore_local")?);
    Ok(SetArg { kernel, index: 1, size: 4, value: Pointers::default(), ..call })
}

fn of_device_queue(t: &Test<'_>, call: SetArg) -> Result<SetArg> {
    let queue = device_queue(t)?;
    let (value, kernel) = (handle_value(kept(t, queue)), kept(t, t.kernel_of(2, "take_queue")?));
    Ok(SetArg { kernel, value, ..call })
}

fn of_restricted_pointer(t: &Test<'_>, call: SetArg) -> Result<SetArg> {
    let module = restricted_module(t.device.get(named!(CL_DEVICE_ADDRESS_BITS))?, 64);
    let program = Program::from_il(t.context, bytemuck::cast_slice(&module))?;
    program.build(t.device, c"")?;
    let kernel = kept(t, program.kernel(c"k")?);
    Ok(SetArg { kernel, value: handle_value(buffer(t, t.context, 32)?), ..call })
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
