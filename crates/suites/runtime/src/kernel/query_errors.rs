//! Queries of a kernel's arguments, work-groups and sub-groups that must be refused.

use fixtures::arguments::{buffer_as_wrong_kind, handle, kept, kept_block};
use fixtures::devices::{ANY, Devices, context_of};
use fixtures::errors::{Call, ValidCall, Variants, change, kernel_rows, row, set, variants};
use fixtures::features::{NO_SUB_GROUPS, PEER, SUB_GROUPS, V2_1};
use fixtures::kernels::{CommonProgram, kernel};
use fixtures::query::expect_untouched;
use harness::cl::arg::{Named, Null, Pointer};
use harness::cl::sys::*;
use harness::cl::{self, Host, Version, call, named, trace};
use harness::rules::general::STATE_UNCHANGED;
use harness::rules::prelude::*;
use harness::{Case, Result, Stop, Test};

use super::arg_info::with_arg_info;
use super::common;

const INFO_ONLY_ON_REQUEST: Rule = Rule {
    id: "kernel.arg_info.only_on_request",
    text: "A program built without -cl-kernel-arg-info has no argument information, so that no \
           application comes to rely on it.",
    section: api("clGetKernelArgInfo"),
    binds: Binds::Never,
    harm: Harm::InvalidCall,
    khronos: Khronos::Not,
};

#[derive(Clone, Copy)]
enum Function {
    Arg,
    WorkGroup,
    SubGroup,
}

/// Each function takes some of the arguments.
struct Query {
    function: Function,
    kernel: Pointer,
    device: Pointer,
    arg_index: cl_uint,
    param_name: Named<cl_uint>,
    input_value: Pointer,
    input_value_size: usize,
    param_value: Host<u8>,
    param_value_size: usize,
}

type Row = fixtures::errors::Row<Query>;

impl Call for Query {
    #[rustfmt::skip]
    fn make(&mut self) -> cl::Result<()> {
        let (kernel, device, name) = (self.kernel.clone(), self.device.clone(), self.param_name);
        let (size, value) = (self.param_value_size, self.param_value.pointer());
        // SAFETY: no row makes a size larger than its block.
        unsafe {
            match self.function {
                Function::Arg =>
                    call!(clGetKernelArgInfo(kernel, self.arg_index, name, size, value, Null)),
                Function::WorkGroup =>
                    call!(clGetKernelWorkGroupInfo(kernel, device, name, size, value, Null)),
                Function::SubGroup => call!(clGetKernelSubGroupInfo(kernel, device, name,
                    self.input_value_size, self.input_value.cast(), size, value, Null)),
            }
        }
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        let what = "param_value after a refused query";
        t.under(&STATE_UNCHANGED, || expect_untouched(t, what, self.param_value.view()))
    }
}

fn cases_of(function: Function, rows: impl IntoIterator<Item = Row>) -> impl Iterator<Item = Case> {
    let (word, name, param_name) = match function {
        Function::Arg => ("argument", "clGetKernelArgInfo", named!(CL_KERNEL_ARG_TYPE_QUALIFIER)),
        Function::WorkGroup => {
            ("work_group", "clGetKernelWorkGroupInfo", named!(CL_KERNEL_WORK_GROUP_SIZE))
        }
        Function::SubGroup => {
            ("sub_group", "clGetKernelSubGroupInfo", named!(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE))
        }
    };
    let valid = ValidCall::new(name, move |t| {
        let input_value = kept_block(t, Host::of(&[1usize]));
        Ok(Query {
            function,
            kernel: kept(t, kernel(t, "store")?),
            device: handle(t.device),
            arg_index: 1,
            param_name,
            input_value,
            input_value_size: size_of::<usize>(),
            param_value: Host::new(32),
            param_value_size: 32,
        })
    });
    let cases = valid.cases(&format!("kernel.info_error.{word}"), rows);
    cases.into_iter().map(|case| case.family("kernel.info_error"))
}

#[rustfmt::skip]
fn common_rows() -> impl Iterator<Item = Row> {
    let kernel: [Row; 2] = kernel_rows(|query| &mut query.kernel);
    [
        Row { name: "value", when: "param_name is unknown, or param_value_size is too small",
              codes: &[CL_INVALID_VALUE],
              change: variants(|v: &Variants<'_, Query>| {
                  v.refuses("name", |query| query.param_name = named!(0x10FF))?;
                  v.refuses("size", |query| query.param_value_size = 3)
              }), ..row() },
    ].into_iter().chain(kernel)
}

#[rustfmt::skip]
fn device_rows() -> [Row; 2] {
    [
        Row { name: "wrong_kind_device", when: "device is an object of another kind",
              codes: &[CL_INVALID_DEVICE], binds: Binds::Never,
              change: change(|t, query: &mut Query| {
                  set(&mut query.device, buffer_as_wrong_kind(t)?)
              }), ..row() },
        Row { name: "other_device", codes: &[CL_INVALID_DEVICE], requires: &[PEER],
              when: "device is not the kernel's, or is NULL though the kernel has several",
              change: variants(|v: &Variants<'_, Query>| {
                  let devices = Devices::with_peers(v.t, ANY)?;
                  v.refuses("peer", |query| query.device = handle(&devices[1]))?;
                  v.refuses("null", |query| {
                      let program = v.t.program_in(&context_of(&devices)?)?;
                      program.build_for_all(c"")?;
                      query.device = Pointer::null();
                      set(&mut query.kernel, kept(v.t, program.kernel(c"store")?))
                  })
              }), ..row() },
    ]
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let work_group = [
        Row { name: "global_work_size", codes: &[CL_INVALID_VALUE],
              when: "CL_KERNEL_GLOBAL_WORK_SIZE is asked of a kernel that is not built in",
              change: change(ask_global_work_size), ..row() },
    ];
    let sub_group = [
        Row { name: "no_input", when: "input_value_size is 0, or input_value is NULL",
              codes: &[CL_INVALID_VALUE],
              change: variants(|v: &Variants<'_, Query>| {
                  v.refuses("size", |query| query.input_value_size = 0)?;
                  v.refuses("value", |query| query.input_value = Pointer::null())
              }), ..row() },
        Row { name: "input_size", when: "input_value_size is 3", codes: &[CL_INVALID_VALUE],
              change: change(|_, query: &mut Query| query.input_value_size = 3), ..row() },
    ];
    let unsupported = [
        Row { name: "unsupported", when: "the device has no sub-groups",
              codes: &[CL_INVALID_OPERATION], requires: &[NO_SUB_GROUPS], has_valid_call: false,
              khronos: Khronos::Also, ..row() },
    ];
    let argument = [
        Row { name: "index", when: "arg_index is past the last argument",
              codes: &[CL_INVALID_ARG_INDEX],
              change: variants(|v: &Variants<'_, Query>| {
                  v.refuses("next", |query| query.arg_index = 2)?;
                  v.refuses("largest", |query| query.arg_index = cl_uint::MAX)
              }), ..row() },
    ];
    let not_available = [
        Row { name: "not_available", when: "the program has no argument information",
              codes: &[CL_KERNEL_ARG_INFO_NOT_AVAILABLE], has_valid_call: false,
              change: change(need_no_arg_info), ..row() },
    ];
    let with_device = |rows: Vec<Row>| common_rows().chain(device_rows()).chain(rows);
    let sub_group = cases_of(Function::SubGroup, with_device(sub_group.into()));
    let argument = cases_of(Function::Arg, common_rows().chain(argument));
    cases_of(Function::WorkGroup, with_device(work_group.into()))
        .chain(sub_group.map(|case| case.requires([V2_1, SUB_GROUPS])))
        .chain(cases_of(Function::SubGroup, unsupported))
        .chain(cases_of(Function::Arg, not_available).map(|it| it.also([INFO_ONLY_ON_REQUEST])))
        .map(|case| case.common_program(common()))
        .chain(argument.map(|case| case.needing_source().common_program(with_arg_info(""))))
        .collect()
}

fn ask_global_work_size(t: &Test<'_>, query: &mut Query) -> Result {
    if t.version < Version(3, 1)
        && t.device.has_bits(named!(CL_DEVICE_TYPE), CL_DEVICE_TYPE_CUSTOM)?
    {
        return Err(Stop::Skip("before OpenCL 3.1, a custom device answers for any kernel".into()));
    }
    set(&mut query.param_name, named!(CL_KERNEL_GLOBAL_WORK_SIZE))
}

/// Many drivers keep the information unasked, which harms no program that runs on them.
fn need_no_arg_info(t: &Test<'_>, query: &mut Query) -> Result {
    let answered = Stop::fail("clGetKernelArgInfo succeeds without -cl-kernel-arg-info");
    t.under(&INFO_ONLY_ON_REQUEST, || {
        trace::paused(|| query.make()).map_or(Ok(()), |()| Err(answered))
    })
}
