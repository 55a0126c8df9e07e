//! Host functions that run as commands.

use std::ffi::c_void;
use std::slice;

use harness::cl::arg::{Pointer, Pointers, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Device, Event, Host, Info, Mem, POISON, named, trace};
use harness::{Case, Feature, Requirement, Result, Test};

use super::empty::expect_held;
use super::images::image;
use super::route::{DETOURS, Route, routed};
use super::{EXECUTING, LEN, Sharing, added, null, random_words};

const FUNCTION: &str = "clEnqueueNativeKernel";
const ADDEND: u32 = 11;

fn runs_native_kernels(device: &Device) -> cl::Result<bool> {
    let capabilities: cl_bitfield = device.get(named!(CL_DEVICE_EXECUTION_CAPABILITIES))?;
    Ok(capabilities & CL_EXEC_NATIVE_KERNEL != 0)
}

static NATIVE: Feature =
    Feature { name: "native kernels", is_there: |device, _| runs_native_kernels(device) };

static NOT_NATIVE: Feature = Feature {
    name: "a refusal of native kernels, since it runs them",
    is_there: |device, _| Ok(!runs_native_kernels(device)?),
};

const ADD_IN_C: &str = "
static void CL_CALLBACK native_add(void *block) {
    uintptr_t *words = block;
    for (size_t i = 0; i < words[0]; i++) ((cl_uint *)words[3])[i] = ((cl_uint *)words[1])[i] + (cl_uint)words[2];
}
";

/// The block holds a length, the input, an addend and the output.
unsafe extern "C" fn native_add(block: *mut c_void) {
    // SAFETY: the driver has copied the block, and put the buffers' addresses in it.
    unsafe {
        let [len, input, addend, out] = block.cast::<[usize; 4]>().read_unaligned();
        let sums = added(slice::from_raw_parts(input as *const u32, len), addend as u32);
        (out as *mut u32).copy_from(sums.as_ptr(), len);
    }
}

#[derive(Clone)]
struct Call {
    route: Route,
    function: Spelled<Option<unsafe extern "C" fn(*mut c_void)>>,
    block: Pointer,
    block_size: usize,
    count: cl_uint,
    buffers: Pointers,
    places: Pointers,
}

impl Call {
    fn make(&self) -> cl::Result<Event> {
        let Call { route, function, block, block_size, count, buffers, places } = self.clone();
        // SAFETY: each pointer is null or as the specification asks, and the driver copies the block.
        unsafe {
            routed!(route => clEnqueueNativeKernel(function, block, block_size, count, &buffers, &places))
        }
    }
}

struct Rig {
    values: Vec<u32>,
    input: Mem,
    out: Mem,
    block: Host<usize>,
    call: Call,
}

impl Rig {
    fn new(t: &Test<'_>, is_sub_buffer: bool) -> Result<Rig> {
        trace::declaration(ADD_IN_C);
        let values = random_words(t, 0, LEN);
        let buffer = || -> Result<Mem> {
            Ok(if is_sub_buffer {
                t.output::<u32>(LEN)?.memory
            } else {
                t.context.buffer(named!(CL_MEM_READ_WRITE), 4 * LEN)?
            })
        };
        let (input, out) = (buffer()?, buffer()?);
        t.queue.write(&input, 0, &values)?;
        t.queue.write(&out, 0, &[POISON; 4 * LEN])?;
        let mut block = Host::of(&[LEN, 0, ADDEND as usize, 0]);
        block.write_pointer(1, &input);
        block.write_pointer(3, &out);
        let call = Call {
            route: Route::new(&t.queue, &[]),
            function: Spelled(Some(native_add), "native_add".into()),
            block: block.address(0),
            block_size: size_of_val(block.values()),
            count: 2,
            buffers: Pointers::of([&input, &out].map(Pointer::of)),
            places: Pointers::of([block.address(1), block.address(3)]),
        };
        Ok(Rig { values, input, out, block, call })
    }

    fn expect_ran(&self, t: &Test<'_>) -> Result {
        t.expect_equal(
            "the results of a native kernel",
            &t.queue.read::<u32>(&self.out, 0, LEN)?,
            &added(&self.values, ADDEND),
        )
    }

    fn expect_not_run(&self, t: &Test<'_>) -> Result {
        let found = t.queue.read::<u32>(&self.out, 0, LEN)?;
        t.expect_equal(
            "the output of a refused native kernel",
            found.view().cast(),
            &[POISON; 4 * LEN],
        )
    }

    fn refuse(
        &self,
        t: &Test<'_>,
        what: &str,
        code: cl_int,
        spoil: impl FnOnce(&mut Call),
    ) -> Result {
        let mut call = self.call.clone();
        spoil(&mut call);
        t.expect_error(what, &[code], || call.make())
    }

    fn refuse_buffer(&self, t: &Test<'_>, what: &str, handle: Pointer) -> Result {
        let buffers = Pointers::of([Pointer::of(&self.input), handle]);
        self.refuse(t, what, CL_INVALID_MEM_OBJECT, |call| call.buffers = buffers)
    }
}

type Spoil = fn(&mut Call);

const BAD_VALUES: [(&str, Spoil); 7] = [
    ("null_function", |call| call.function = Spelled(None, "NULL".into())),
    ("null_block", |call| call.block = null()),
    ("buffers_without_block", |call| (call.block, call.block_size) = (null(), 0)),
    ("empty_block", |call| call.block_size = 0),
    ("null_buffers", |call| call.buffers = Pointers::default()),
    ("null_places", |call| call.places = Pointers::default()),
    ("uncounted_buffers", |call| call.count = 0),
];

pub fn cases() -> Vec<Case> {
    let case = |name: &str, is_sub_buffer: bool| {
        let case =
            Case::new(format!("kernel.native.{name}"), EXECUTING, move |t| runs(t, is_sub_buffer));
        case.family("kernel.native").requires([Requirement::Feature(&NATIVE)])
    };
    let mut cases = vec![
        case("buffers", false).claims(&["native_kernel"]),
        case("sub_buffers", true),
        error_case("value", CL_INVALID_VALUE, |t, rig| {
            let refuse = |(name, spoil): (&str, Spoil)| {
                t.variant(name, || rig.refuse(t, name, CL_INVALID_VALUE, spoil))
            };
            BAD_VALUES.into_iter().try_for_each(refuse)
        }),
        error_case("wrong_kind_buffer", CL_INVALID_MEM_OBJECT, |t, rig| {
            rig.refuse_buffer(t, "a queue as a buffer", t.wrong_kind(Pointer::of(&t.queue)))
        }),
        error_case("image_as_buffer", CL_INVALID_MEM_OBJECT, |t, rig| {
            let image = image(t.context, named!(CL_MEM_READ_WRITE), [LEN, 4])?;
            rig.refuse_buffer(t, "an image as a buffer", Pointer::of(&image))
        })
        .requires([Requirement::Images]),
        Case::new("kernel.native_error.unsupported", EXECUTING, unsupported)
            .family("kernel.native_error")
            .requires([Requirement::Feature(&NOT_NATIVE)])
            .provokes(FUNCTION, CL_INVALID_OPERATION),
    ];
    cases.extend(DETOURS.map(|(name, detour, code)| {
        error_case(name, code, move |t, rig| {
            detour.expect_refusal(t, code, |route| Call { route, ..rig.call.clone() }.make())
        })
    }));
    cases
}

fn error_case(
    name: &str,
    code: cl_int,
    provoke: impl Fn(&Test<'_>, &Rig) -> Result + Send + Sync + 'static,
) -> Case {
    let body = move |t: &Test<'_>| {
        let rig = Rig::new(t, false)?;
        rig.call.make()?;
        rig.expect_ran(t)?;
        t.queue.write(&rig.out, 0, &[POISON; 4 * LEN])?;
        provoke(t, &rig)?;
        rig.expect_not_run(t)
    };
    Case::new(format!("kernel.native_error.{name}"), EXECUTING, body)
        .family("kernel.native_error")
        .requires([Requirement::Feature(&NATIVE)])
        .provokes(FUNCTION, code)
}

/// The driver must work on a copy of the block, made when the command is enqueued.
fn runs(t: &Test<'_>, is_sub_buffer: bool) -> Result {
    let mut rig = Rig::new(t, is_sub_buffer)?;
    expect_held(t, &t.queue, Some(CL_COMMAND_NATIVE_KERNEL), |after| {
        let event = Call { route: Route::new(&t.queue, after), ..rig.call.clone() }.make();
        rig.block.write(2, &[0]);
        event
    })?;
    rig.expect_ran(t)?;
    t.expect_pointer("a handle in the caller's block", rig.block.view().slice(3..4), &rig.out)
}

fn unsupported(t: &Test<'_>) -> Result {
    let rig = Rig::new(t, false)?;
    rig.refuse(t, "a native kernel on a device that runs none", CL_INVALID_OPERATION, |_| {})?;
    rig.expect_not_run(t)
}
