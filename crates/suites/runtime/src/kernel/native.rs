//! Host functions that run as commands.

use std::ffi::c_void;
use std::slice;

use fixtures::arguments::{List, event_as_wrong_kind, kept};
use fixtures::command::Submission;
use fixtures::errors::{
    Call, Enqueue, ValidCall, Variants, change, enqueue_rows, row, set, variants,
};
use fixtures::events::expect_to_wait;
use fixtures::features::NATIVE_KERNELS;
use fixtures::kernels::{added, random_words};
use fixtures::memory::{Memory, Storage, image};
use fixtures::query::expect_value;
use fixtures::{Site, features, submit};
use harness::cl::arg::{Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Event, Host, POISON, named, trace};
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Test};

use super::LEN;

const RUNS_ON_A_COPY: Rule = Rule {
    id: "kernel.native",
    text: "After its wait list, a native kernel runs on a copy of args, made when it was \
           enqueued, in which each listed buffer is replaced by the address of its contents.",
    section: api("clEnqueueNativeKernel"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const FUNCTION: &str = "clEnqueueNativeKernel";
const ADDEND: u32 = 11;

features! {
    NO_NATIVE_KERNELS OnlyFor "a device without native kernels"
        |d, _| Ok(!d.has_bits(named!(CL_DEVICE_EXECUTION_CAPABILITIES), CL_EXEC_NATIVE_KERNEL)?);
}

const ADD_IN_C: &str = "
static void CL_CALLBACK native_add(void *block) {
    uintptr_t *words = block;
    for (size_t i = 0; i < words[0]; i++) ((cl_uint *)words[3])[i] = ((cl_uint *)words[1])[i] + (cl_uint)words[2];
}
";

/// The block holds a length, the input, an addend and the output.
unsafe extern "system" fn native_add(block: *mut c_void) {
    // SAFETY: the driver has copied the block, and put the buffers' addresses in it.
    unsafe {
        let [len, input, addend, out] = block.cast::<[usize; 4]>().read_unaligned();
        let sums = added(slice::from_raw_parts(input as *const u32, len), addend as u32);
        (out as *mut u32).copy_from(sums.as_ptr(), len);
    }
}

struct Native {
    submission: Submission,
    user_func: Spelled<Option<unsafe extern "system" fn(*mut c_void)>>,
    args: Pointer,
    cb_args: usize,
    mem_list: List,
    args_mem_loc: List,
    /// What `args` points to.
    block: Host<usize>,
    src: Memory,
    dst: Memory,
}

type Row = fixtures::errors::Row<Native>;

impl Native {
    fn new(t: &Test<'_>, storage: Storage) -> Result<Native> {
        trace::declaration(ADD_IN_C);
        let site = Site::of(t)?;
        let src = Memory::new(t, &site, storage, bytemuck::cast_slice(&random_words(t, 0, LEN)))?;
        let dst = Memory::new(t, &site, storage, &[POISON; 4 * LEN])?;
        let mut block = Host::of(&[LEN, 0, ADDEND as usize, 0]);
        block.write_pointer(1, src.object());
        block.write_pointer(3, dst.object());
        Ok(Native {
            submission: Submission::new(&site),
            user_func: Spelled(Some(native_add), "native_add".into()),
            args: block.address(0),
            cb_args: size_of_val(block.values()),
            mem_list: List::of([src.pointer(), dst.pointer()]),
            args_mem_loc: List::of([block.address(1), block.address(3)]),
            block,
            src,
            dst,
        })
    }

    #[rustfmt::skip]
    fn enqueue(&self) -> cl::Result<Event> {
        let Native { submission, user_func, args, cb_args, mem_list, args_mem_loc, .. } = self;
        // SAFETY: each pointer is null or as the specification asks, and `args` is copied.
        unsafe {
            submit!(submission, clEnqueueNativeKernel(user_func.clone(), args.clone(), *cb_args,
                mem_list.count, &mem_list.array(), &args_mem_loc.array()))
        }
    }

    fn expect_ran(&mut self, t: &Test<'_>) -> Result {
        let words = self.src.bytes().chunks(4).map(bytemuck::pod_read_unaligned);
        let sums = added(&words.collect::<Vec<u32>>(), ADDEND);
        self.dst.bytes_mut().copy_from_slice(bytemuck::cast_slice(&sums));
        self.dst.expect(t, "the results of a native kernel")
    }
}

impl Call for Native {
    fn make(&mut self) -> cl::Result<()> {
        self.enqueue().map(drop)
    }

    fn after_valid_call(mut self, t: &Test<'_>) -> Result<Option<Self>> {
        self.expect_ran(t).map(|()| None)
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        self.dst.expect(t, "the output of a refused native kernel")
    }
}

impl Enqueue for Native {
    fn submission(&mut self) -> &mut Submission {
        &mut self.submission
    }
}

pub fn cases() -> Vec<Case> {
    let sub_buffer = Storage::SubBuffer { parent: 0, flags: 0 };
    let copied = Storage::Buffer(CL_MEM_COPY_HOST_PTR);
    let cases = [
        Case::new("kernel.native.buffers", RUNS_ON_A_COPY, |t| runs(t, Storage::BUFFER))
            .about("Holds a native kernel on two buffers, and overwrites args meanwhile.")
            .khronos("test_api:native_kernel"),
        Case::new("kernel.native.copied_buffers", RUNS_ON_A_COPY, move |t| runs(t, copied))
            .about("Holds a native kernel on two buffers of CL_MEM_COPY_HOST_PTR.")
            .khronos("test_api:native_kernel"),
        Case::new("kernel.native.sub_buffers", RUNS_ON_A_COPY, move |t| runs(t, sub_buffer))
            .about("Holds a native kernel on two sub-buffers, and overwrites args meanwhile."),
    ];
    let finish =
        |case: Case| case.call(FUNCTION).family("kernel.native").requires([NATIVE_KERNELS]);
    cases.into_iter().map(finish).chain(error_cases()).collect()
}

#[rustfmt::skip]
fn error_cases() -> Vec<Case> {
    let mut rows = vec![
        Row { name: "value", codes: &[CL_INVALID_VALUE],
              when: "user_func is NULL, or args or a list disagrees with its size or count",
              change: variants(|v: &Variants<'_, Native>| {
                  v.refuses("null_function", |call| call.user_func = Spelled(None, "NULL".into()))?;
                  v.refuses("null_block", |call| call.args = Pointer::null())?;
                  v.refuses("buffers_without_block", |call| {
                      (call.args, call.cb_args) = (Pointer::null(), 0)
                  })?;
                  v.refuses("empty_block", |call| call.cb_args = 0)?;
                  v.refuses("null_buffers", |call| call.mem_list.items.clear())?;
                  v.refuses("null_places", |call| call.args_mem_loc.items.clear())?;
                  v.refuses("uncounted_buffers", |call| call.mem_list.count = 0)
              }), ..row() },
        Row { name: "wrong_kind_buffer", when: "mem_list holds an object of another kind",
              codes: &[CL_INVALID_MEM_OBJECT], binds: Binds::Never,
              change: change(|t, call: &mut Native| {
                  set(&mut call.mem_list.items[1], event_as_wrong_kind(t)?)
              }), ..row() },
        Row { name: "image_as_buffer", when: "mem_list holds an image",
              codes: &[CL_INVALID_MEM_OBJECT], requires: &[Requirement::Images],
              change: change(|t, call: &mut Native| {
                  set(&mut call.mem_list.items[1], kept(t, image(t.context, [LEN, 4, 1])?))
              }), ..row() },
    ];
    rows.extend(enqueue_rows(&[]));
    let unsupported =
        Row { name: "unsupported", when: "the device runs no native kernels",
              codes: &[CL_INVALID_OPERATION], requires: &[NO_NATIVE_KERNELS], has_valid_call: false,
              ..row() };
    let valid = ValidCall::new(FUNCTION, |t| Native::new(t, Storage::BUFFER));
    let cases = valid.cases("kernel.native_error", rows).into_iter();
    let cases = cases.map(|case| case.requires([NATIVE_KERNELS]));
    cases.chain(valid.cases("kernel.native_error", [unsupported])).collect()
}

fn runs(t: &Test<'_>, storage: Storage) -> Result {
    let mut call = Native::new(t, storage)?;
    let event = expect_to_wait(t, &t.queue, |after| {
        call.submission.wait_for(after);
        call.enqueue().inspect(|_| call.block.write(2, &[0]))
    })?;
    t.go_on(expect_value(t, &event, named!(CL_EVENT_COMMAND_TYPE), CL_COMMAND_NATIVE_KERNEL))?;
    t.go_on(call.expect_ran(t))?;
    let handle = call.block.view().slice(3..4);
    t.expect_pointer("a handle in the caller's args", handle, call.dst.object())
}
