//! Errors of retaining, releasing, cloning and querying a kernel.

use std::ffi::c_void;

use harness::cl::arg::{Arg, Named, Null, Pointer};
use harness::cl::sys::*;
use harness::cl::{self, ArgInfo, Host, Info, Kernel, POISON, call, named, trace};
use harness::{Case, Requirement, Result, Stop, Test};

use super::arg_info::described;
use super::clone::{CLONING, clone_kernel};
use super::pair::{ANY, Pair, SECOND_DEVICE};
use super::route::{INVALID_HANDLES, impostor};
use super::stamp::Stamp;
use super::sub_groups::{NO_SUB_GROUPS, SUB_GROUPS, SubGroupInfo};
use super::{OBJECTS, QUERIES, Sharing, common, kernel};

const UNKNOWN: Named<cl_uint> = named!(0x10FF);
const ONE: &[usize] = &[1];

struct GroupInfo(Pointer, Pointer);

impl Info for GroupInfo {
    unsafe fn raw_info(
        &self,
        query: Named<cl_uint>,
        size: impl Arg<usize>,
        value: impl Arg<*mut c_void>,
        size_ret: impl Arg<*mut usize>,
    ) -> cl::Result<()> {
        // SAFETY: passed on to the caller.
        unsafe {
            call!(clGetKernelWorkGroupInfo(
                self.0.clone(),
                self.1.clone(),
                query,
                size,
                value,
                size_ret
            ))
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Asked {
    Argument,
    Group,
    SubGroup,
}

/// The arguments of any of the three queries.
#[derive(Clone)]
struct Question {
    asked: Asked,
    kernel: Pointer,
    device: Pointer,
    index: cl_uint,
    query: Named<cl_uint>,
    input: &'static [usize],
    input_size: usize,
    size: usize,
}

impl Question {
    fn new(t: &Test<'_>, asked: Asked, kernel: &Kernel) -> Question {
        let query = match asked {
            Asked::Argument => named!(CL_KERNEL_ARG_TYPE_QUALIFIER),
            Asked::Group => named!(CL_KERNEL_WORK_GROUP_SIZE),
            Asked::SubGroup => named!(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE),
        };
        let (kernel, device) = (Pointer::of(kernel), Pointer::of(t.device));
        Question {
            asked,
            kernel,
            device,
            index: 1,
            query,
            input: ONE,
            input_size: size_of_val(ONE),
            size: 32,
        }
    }

    fn ask(&self, room: &mut Host<u8>) -> cl::Result<()> {
        let Question { asked, kernel, device, index, query, input, input_size, size } =
            self.clone();
        assert!(size <= room.values().len() && input_size <= size_of_val(ONE));
        let room = room.pointer();
        // SAFETY: the sizes were just checked.
        unsafe {
            match asked {
                Asked::Argument => ArgInfo(kernel, index).raw_info(query, size, room, Null),
                Asked::Group => GroupInfo(kernel, device).raw_info(query, size, room, Null),
                Asked::SubGroup => SubGroupInfo { kernel, device, input, input_size }
                    .raw_info(query, size, room, Null),
            }
        }
    }

    fn refuse(
        &self,
        t: &Test<'_>,
        what: &str,
        code: cl_int,
        spoil: impl FnOnce(&mut Question),
    ) -> Result {
        let (mut question, mut room) = (self.clone(), Host::new(self.size));
        spoil(&mut question);
        t.expect_error(what, &[code], || question.ask(&mut room))?;
        t.expect_equal(
            "the room for the answer to a refused query",
            &room,
            &vec![POISON; self.size],
        )
    }
}

fn bare_case(
    asked: Asked,
    name: &str,
    code: cl_int,
    body: impl Fn(&Test<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    let (segment, function) = match asked {
        Asked::Argument => ("argument", "clGetKernelArgInfo"),
        Asked::Group => ("work_group", "clGetKernelWorkGroupInfo"),
        Asked::SubGroup => ("sub_group", "clGetKernelSubGroupInfo"),
    };
    let case = Case::new(format!("kernel.info_error.{segment}.{name}"), QUERIES, body);
    case.family("kernel.info_error").provokes(function, code)
}

fn info_case(
    asked: Asked,
    name: &str,
    code: cl_int,
    provoke: impl Fn(&Test<'_>, &Question, cl_int) -> Result + Send + Sync + 'static,
) -> Case {
    let case = bare_case(asked, name, code, move |t| {
        let kernel = kernel(t, "stamp")?;
        let question = Question::new(t, asked, &kernel);
        question.ask(&mut Host::new(question.size))?;
        provoke(t, &question, code)
    });
    match asked {
        Asked::Argument => case.needing_source().sharing(described("")),
        Asked::Group => case.sharing(common()),
        Asked::SubGroup => case.requires([Requirement::Feature(&SUB_GROUPS)]).sharing(common()),
    }
}

fn info_cases(asked: Asked) -> Vec<Case> {
    let mut cases = vec![info_case(asked, "value", CL_INVALID_VALUE, |t, question, code| {
        question.refuse(t, "an unknown query", code, |question| question.query = UNKNOWN)?;
        question.refuse(t, "three bytes of room", code, |question| question.size = 3)
    })];
    cases.extend(INVALID_HANDLES.map(|(name, invalid)| {
        info_case(asked, &format!("{name}_kernel"), CL_INVALID_KERNEL, move |t, question, code| {
            let kernel = invalid(t)?;
            question.refuse(t, "an invalid kernel", code, |question| question.kernel = kernel)
        })
    }));
    if asked != Asked::Argument {
        cases.push(info_case(
            asked,
            "wrong_kind_device",
            CL_INVALID_DEVICE,
            |t, question, code| {
                let device = impostor(t)?;
                question
                    .refuse(t, "a buffer as the device", code, |question| question.device = device)
            },
        ));
        let other = info_case(asked, "other_device", CL_INVALID_DEVICE, other_device);
        cases.push(other.requires([Requirement::Feature(&SECOND_DEVICE)]));
    }
    cases
}

fn other_device(t: &Test<'_>, question: &Question, code: cl_int) -> Result {
    let pair = Pair::new(t, ANY)?;
    let what = "a device outside the kernel's context";
    question.refuse(t, what, code, |question| question.device = Pointer::of(&pair.other))?;
    let program = t.program_in(&pair.context)?;
    // SAFETY: there is no list and no callback.
    unsafe { call!(clBuildProgram(&program, 0, Null, Null, Null, Null)) }?;
    let kernel = program.kernel(c"stamp")?;
    question.refuse(t, "no device, for a kernel that has two", code, |question| {
        (question.kernel, question.device) = (Pointer::of(&kernel), super::null());
    })
}

/// Many drivers keep the information unasked, which harms no program that runs on them.
fn not_available(t: &Test<'_>) -> Result {
    let kernel = kernel(t, "stamp")?;
    let question = Question::new(t, Asked::Argument, &kernel);
    if trace::paused(|| question.ask(&mut Host::new(question.size))).is_ok() {
        let why = "arguments are described without -cl-kernel-arg-info, which other drivers need";
        return Err(Stop::Warn(why.into()));
    }
    question.refuse(
        t,
        "a kernel built without the option",
        CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
        |_| {},
    )
}

type Act = fn(Pointer) -> cl::Result<()>;

/// Each with whether it needs OpenCL 2.1.
const ACTS: [(&str, &str, bool, Act); 3] = [
    // SAFETY: only a handle is passed.
    ("retain", "clRetainKernel", false, |kernel| unsafe { call!(clRetainKernel(kernel)) }),
    // SAFETY: as above.
    ("release", "clReleaseKernel", false, |kernel| unsafe { call!(clReleaseKernel(kernel)) }),
    ("clone", "clCloneKernel", true, |kernel| clone_kernel(kernel).map(std::mem::forget)),
];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> =
        [Asked::Group, Asked::SubGroup, Asked::Argument].into_iter().flat_map(info_cases).collect();
    cases.extend([
        info_case(Asked::Argument, "index", CL_INVALID_ARG_INDEX, |t, question, code| {
            question.refuse(t, "index 2 of 2", code, |question| question.index = 2)?;
            question.refuse(t, "the largest index", code, |question| question.index = cl_uint::MAX)
        }),
        bare_case(
            Asked::Argument,
            "not_available",
            CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
            not_available,
        )
        .sharing(common()),
        info_case(Asked::Group, "global_work_size", CL_INVALID_VALUE, |t, question, code| {
            let what = "CL_KERNEL_GLOBAL_WORK_SIZE of a kernel that is not built in";
            question.refuse(t, what, code, |question| {
                question.query = named!(CL_KERNEL_GLOBAL_WORK_SIZE)
            })
        }),
        info_case(Asked::SubGroup, "no_input", CL_INVALID_VALUE, |t, question, code| {
            question.refuse(t, "an input of no bytes", code, |question| question.input_size = 0)?;
            question.refuse(t, "a null input", code, |question| question.input = &[])
        }),
        info_case(Asked::SubGroup, "input_size", CL_INVALID_VALUE, |t, question, code| {
            question.refuse(t, "an input of three bytes", code, |question| question.input_size = 3)
        }),
        bare_case(Asked::SubGroup, "unsupported", CL_INVALID_OPERATION, |t| {
            let kernel = kernel(t, "stamp")?;
            Question::new(t, Asked::SubGroup, &kernel).refuse(
                t,
                "a device without sub-groups",
                CL_INVALID_OPERATION,
                |_| {},
            )
        })
        .requires([Requirement::Feature(&NO_SUB_GROUPS)])
        .sharing(common()),
    ]);
    for (verb, function, is_newer, act) in ACTS {
        cases.extend(INVALID_HANDLES.map(|(name, invalid)| {
            let body = move |t: &Test<'_>| {
                let (stamp, handle) = (Stamp::new(t)?, invalid(t)?);
                stamp.kernel.retain()?.release()?;
                is_newer.then(|| clone_kernel(&stamp.kernel)).transpose()?;
                t.expect_error("an invalid kernel", &[CL_INVALID_KERNEL], || act(handle))?;
                stamp.expect_intact(t)
            };
            Case::new(format!("kernel.handle_error.{verb}.{name}"), OBJECTS, body)
                .family("kernel.handle_error")
                .requires(is_newer.then_some(CLONING))
                .provokes(function, CL_INVALID_KERNEL)
                .sharing(common())
        }));
    }
    cases
}
