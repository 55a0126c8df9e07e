//! What calls must return on a device without the feature that they need. No call of them is valid
//! there, so none is made first.

use fixtures::Site;
use fixtures::command::{Command, Kind, Operand};
use fixtures::errors::{Call, ValidCall, error_case, row};
use fixtures::features::*;
use fixtures::query::expect_untouched;
use fixtures::workload::{self, SOURCE};
use harness::Requirement::{self, Compiler};
use harness::cl::arg::{Bytes, Handles, Null};
use harness::cl::sys::*;
use harness::cl::{
    self, DescriptorArg, FormatArg, Host, Kernel, Made, Mem, NdRange, Program, Version, svm,
};
use harness::cl::{call, create, named};
use harness::rules::general::{STATE_UNCHANGED, UNCHANGED};
use harness::rules::prelude::*;
use harness::{Callbacks, Case, Result, Test, Value, set_arguments};

use super::timers::{both_times, host_time};

const NO_ALLOCATION: Rule = Rule {
    id: "device.absent.svm_alloc",
    text: "Without shared virtual memory, clSVMAlloc gives NULL and clSVMFree does nothing.",
    section: api("clSVMAlloc"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Also,
};

const ONLY_UNIFORM: Rule = Rule {
    id: "device.absent.non_uniform_groups",
    text: "Without non-uniform work-groups, a local size that does not divide the global size \
           gives CL_INVALID_WORK_GROUP_SIZE.",
    section: api("_non_uniform_work_groups"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Also,
};

fixtures::features! {
    NO_NON_UNIFORM OnlyFor "an OpenCL 3 device without non-uniform work-groups"
        |d, v| left_out(d, v, named!(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT));
    NO_BUFFER_IMAGES OnlyFor "an OpenCL 3 device without 2D images from buffers"
        |d, v| left_out(d, v, named!(CL_DEVICE_IMAGE_PITCH_ALIGNMENT));
    NO_REPLACEABLE_DEFAULT OnlyFor "an OpenCL 3 device without a replaceable default device queue"
        |d, v| Ok(v >= Version(3, 0)
            && !can_enqueue(d, v, Version(2, 1), CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT)?);
}

const BYTES: usize = 64;

/// A SPIR-V 1.0 header, the capabilities Addresses, Linkage and Kernel, and a memory model.
const EMPTY_MODULE: [u32; 14] =
    [0x0723_0203, 0x1_0000, 0, 1, 0, 0x2_0011, 4, 0x2_0011, 5, 0x2_0011, 6, 0x3_000E, 2, 2];

/// What the calls are given. The program is built if the device can build.
struct Objects {
    call: fn(&Objects) -> cl::Result<()>,
    site: Site,
    buffer: Mem,
    src: Host<u8>,
    dst: Host<u8>,
    /// Room for the answer to a query.
    answer: Host<usize>,
    program: Option<Program>,
    kernel: Option<Kernel>,
}

impl Objects {
    fn new(
        t: &Test<'_>,
        requires: &[Requirement],
        call: fn(&Objects) -> cl::Result<()>,
    ) -> Result<Objects> {
        requires.iter().try_for_each(|requirement| t.rests_on(*requirement).map(drop))?;
        let (mut program, mut kernel) = (None, None);
        if requires.contains(&Compiler) {
            kernel = Some(program.insert(workload::build(t.context, c"")?).kernel(c"flip")?);
        } else if requires.contains(&NO_COMPILER) {
            program = Some(Program::from_source(t.context, SOURCE)?);
        }
        let (site, buffer) = (Site::of(t)?, t.context.buffer(named!(CL_MEM_READ_WRITE), BYTES)?);
        let (src, dst, answer) = (Host::of(&[1; BYTES]), Host::new(BYTES), Host::new(1));
        Ok(Objects { call, site, buffer, src, dst, answer, program, kernel })
    }

    fn program(&self) -> &Program {
        self.program.as_ref().expect("the row requires a compiler, or its absence")
    }

    fn kernel(&self) -> &Kernel {
        self.kernel.as_ref().expect("the row requires a compiler")
    }

    /// With plain host memory in place of shared virtual memory.
    fn enqueue(&self, kind: Kind) -> cl::Result<()> {
        let [src, dst] = [&self.src, &self.dst].map(|block| Operand::new(block.address(0)));
        let mut command = Command::new(kind, &self.site, src, dst, [16, 1, 1]);
        command.blocking = true;
        // SAFETY: both blocks are larger than that, and are never freed if the call is accepted.
        unsafe { command.enqueue() }.map(drop)
    }

    /// Makes a 2D image from the buffer.
    fn create_image(&self, with_properties: bool) -> cl::Result<()> {
        let (context, flags) = (self.site.context(), named!(CL_MEM_READ_ONLY));
        let format = &FormatArg::new(named!(CL_RGBA), named!(CL_UNORM_INT8));
        let desc = &DescriptorArg::new(CL_MEM_OBJECT_IMAGE2D, [4, 4, 0], Some(&self.buffer));
        // SAFETY: the format and the description outlive the call.
        let image: cl::Result<Mem> = unsafe {
            match with_properties {
                true => {
                    create!(clCreateImageWithProperties(context, Null, flags, format, desc, Null))
                }
                false => create!(clCreateImage(context, flags, format, desc, Null)),
            }
        };
        image.map(drop)
    }
}

impl Call for Objects {
    fn make(&mut self) -> cl::Result<()> {
        (self.call)(self)
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        expect_untouched(t, "the memory given to a refused command", self.dst.view())?;
        t.under(&STATE_UNCHANGED, || {
            expect_untouched(t, "param_value after the refusal", self.answer.view())
        })
    }
}

type Row = fixtures::errors::Row<Objects>;

/// What the calls that need one feature have in common.
fn without(
    requires: &'static [Requirement],
    when: &'static str,
    claims: &'static [&'static str],
) -> Row {
    let (codes, khronos) = (&[CL_INVALID_OPERATION], Khronos::Also);
    Row { when, codes, requires, khronos, claims, has_valid_call: false, ..row() }
}

#[track_caller]
fn case(
    name: &'static str,
    function: &'static str,
    like: &Row,
    call: fn(&Objects) -> cl::Result<()>,
) -> Case {
    let requires = like.requires;
    let valid = ValidCall::new(function, move |t| Objects::new(t, requires, call));
    let source = std::panic::Location::caller();
    error_case("device.absent", vec![valid], Row { name, source, ..like.clone() })
}

#[rustfmt::skip]
fn refused_calls() -> Vec<Case> {
    // For calls that have a second reason to be refused.
    let khronos_code = Some(CL_INVALID_OPERATION);
    let svm = without(&[NO_SVM], "the device has no SVM", &["test_api:consistency_svm"]);
    let svm_kernel = Row { requires: &[NO_SVM, Compiler], ..svm.clone() };
    let svm_empty = Row { when: "the device has no SVM, and the list of pointers is NULL",
        codes: &[CL_INVALID_OPERATION, CL_INVALID_VALUE], khronos_code, ..svm_kernel.clone() };
    let no_queue = Row { khronos_code,
        codes: &[CL_INVALID_OPERATION, CL_INVALID_COMMAND_QUEUE],
        ..without(&[NO_REPLACEABLE_DEFAULT], "the device has no replaceable default queue",
            &["test_api:consistency_device_enqueue"]) };
    let default_queue =
        Row { khronos: Khronos::Not, khronos_code: None, claims: &[], ..no_queue.clone() };
    let pipes = without(&[NO_PIPES], "the device has no pipes", &["test_api:consistency_pipes"]);
    let pipe_info = Row { codes: &[CL_INVALID_MEM_OBJECT], ..pipes.clone() };
    let images = without(&[NO_BUFFER_IMAGES], "the device makes no 2D image from a buffer",
        &["test_api:consistency_2d_image_from_buffer"]);
    let host_timer = without(&[NO_TIMERS], "the platform has no device and host timers",
        &["test_api:consistency_device_and_host_timer", "test_api:negative_get_host_timer"]);
    let device_timer =
        Row { claims: &["test_api:consistency_device_and_host_timer"], ..host_timer.clone() };
    let no_times = Row { codes: &[CL_INVALID_OPERATION, CL_INVALID_VALUE], khronos_code,
        ..without(&[NO_TIMERS], "the platform has no timers, and both timestamps are NULL",
            &["test_api:negative_get_device_and_host_timer"]) };
    let il = without(&[NO_IL], "the device takes no IL", &["test_api:consistency_il_programs"]);
    let no_module = Row { when: "the device takes no IL, and il is no module",
        codes: &[CL_INVALID_OPERATION, CL_INVALID_VALUE], khronos_code, ..il.clone() };
    let il_constant = Row { requires: &[NO_IL, Compiler], khronos_code,
        codes: &[CL_INVALID_OPERATION, CL_INVALID_PROGRAM], ..il.clone() };
    let sub_groups = without(&[NO_SUB_GROUPS, Compiler], "the device has no sub-groups",
        &["test_api:consistency_subgroups"]);
    let destructors = without(&[V3_0, Compiler], "the device has no program clean-up kernels",
        &["test_api:consistency_prog_ctor_dtor"]);
    let compiler = Row { codes: &[CL_COMPILER_NOT_AVAILABLE], ..without(&[NO_COMPILER],
        "the device has no compiler", &["test_api:consistency_missing_compiler"]) };
    // Without a compiler there is no object to link.
    let linker = Row { codes: &[CL_LINKER_NOT_AVAILABLE, CL_INVALID_OPERATION],
        ..without(&[NO_LINKER, NO_COMPILER], "the device has no linker",
                  &["test_api:consistency_missing_linker"]) };

    // SAFETY: each pointer is null or has the room that its call is told of.
    unsafe { vec![
        case("svm_free_command", "clEnqueueSVMFree", &svm, |o| o.enqueue(Kind::SvmFree)),
        case("svm_memcpy", "clEnqueueSVMMemcpy", &svm, |o| o.enqueue(Kind::SvmMemcpy)),
        case("svm_fill", "clEnqueueSVMMemFill", &svm, |o| o.enqueue(Kind::SvmMemFill)),
        case("svm_map", "clEnqueueSVMMap", &svm, |o| o.enqueue(Kind::SvmMap)),
        case("svm_unmap", "clEnqueueSVMUnmap", &svm, |o| o.enqueue(Kind::SvmUnmap)),
        case("svm_migrate", "clEnqueueSVMMigrateMem", &svm, |o| o.enqueue(Kind::SvmMigrate)),
        case("svm_argument", "clSetKernelArgSVMPointer", &svm_kernel,
            |o| call!(clSetKernelArgSVMPointer(o.kernel(), 0, Null))),
        case("svm_exec_info", "clSetKernelExecInfo", &svm_kernel,
            |o| call!(clSetKernelExecInfo(o.kernel(), named!(CL_KERNEL_EXEC_INFO_SVM_PTRS),
                size_of::<usize>(), Bytes(&[0; size_of::<usize>()])))),
        case("svm_exec_info_null", "clSetKernelExecInfo", &svm_empty, |o| call!(
            clSetKernelExecInfo(o.kernel(), named!(CL_KERNEL_EXEC_INFO_SVM_PTRS), 0, Null))),
        case("default_device_queue_null", "clSetDefaultDeviceCommandQueue", &no_queue,
            |o| call!(clSetDefaultDeviceCommandQueue(o.site.context(), &o.site.device, Null))),
        case("default_device_queue", "clSetDefaultDeviceCommandQueue", &default_queue,
            |Objects { site, .. }| call!(clSetDefaultDeviceCommandQueue(
                site.context(), &site.device, site.queue()))),
        case("pipe", "clCreatePipe", &pipes,
            |o| create!(clCreatePipe(o.site.context(), named!(CL_MEM_HOST_NO_ACCESS), 4, 4, Null))
                .map(drop::<Mem>)),
        case("pipe_info", "clGetPipeInfo", &pipe_info, |o| call!(clGetPipeInfo(
            &o.buffer, named!(CL_PIPE_PACKET_SIZE), 4, o.answer.address(0), Null))),
        case("image_from_buffer", "clCreateImage", &images, |o| o.create_image(false)),
        case("image_from_buffer_with_properties", "clCreateImageWithProperties", &images,
            |o| o.create_image(true)),
        case("host_timer", "clGetHostTimer", &host_timer, |o| host_time(&o.site.device).map(drop)),
        case("device_timer", "clGetDeviceAndHostTimer", &device_timer,
            |o| both_times(&o.site.device).map(drop)),
        case("device_timer_null", "clGetDeviceAndHostTimer", &no_times,
            |o| call!(clGetDeviceAndHostTimer(&o.site.device, Null, Null))),
        case("il_program_malformed", "clCreateProgramWithIL", &no_module,
            |o| Program::from_il(o.site.context(), b"junk").map(drop)),
        case("il_program", "clCreateProgramWithIL", &il,
            |o| Program::from_il(o.site.context(), bytemuck::cast_slice(&EMPTY_MODULE)).map(drop)),
        case("specialization_constant", "clSetProgramSpecializationConstant", &il_constant,
            |o| call!(clSetProgramSpecializationConstant(o.program(), 0, 4, Bytes(&[1; 4])))),
        case("sub_group_info", "clGetKernelSubGroupInfo", &sub_groups,
            |o| call!(clGetKernelSubGroupInfo(o.kernel(), &o.site.device,
                named!(CL_KERNEL_MAX_NUM_SUB_GROUPS), 0, Null, size_of::<usize>(),
                o.answer.address(0), Null))),
        case("program_release_callback", "clSetProgramReleaseCallback", &destructors, |o| {
            let listener = Callbacks::default().listener(0, None);
            call!(clSetProgramReleaseCallback(o.program(), Callbacks::on_object(), listener))
        }),
        case("build", "clBuildProgram", &compiler, |o| o.program().build(&o.site.device, c"")),
        case("compile", "clCompileProgram", &compiler,
            |o| call!(clCompileProgram(o.program(), 0, Null, c"", 0, Null, Null, Null, Null))),
        case("link", "clLinkProgram", &linker, |o| create!(clLinkProgram(o.site.context(),
            0, Null, c"", 1, &Handles::of(&[o.program()]), Null, Null)).map(drop::<Program>)),
    ] }
}

pub fn cases() -> Vec<Case> {
    let others = [
        Case::new("device.absent.svm_alloc", NO_ALLOCATION, svm_alloc)
            .about("Calls clSVMAlloc, and gives host memory to clSVMFree, on a device without SVM.")
            .requires([NO_SVM])
            .khronos("test_api:consistency_svm"),
        Case::new("device.absent.non_uniform_groups", ONLY_UNIFORM, non_uniform_groups)
            .about("Launches three work-items in groups of two, along each dimension in turn.")
            .requires([NO_NON_UNIFORM, Compiler])
            .provokes("clEnqueueNDRangeKernel", CL_INVALID_WORK_GROUP_SIZE)
            .khronos("test_api:consistency_non_uniform_work_group"),
    ];
    refused_calls().into_iter().chain(others.map(|case| case.family("device.absent"))).collect()
}

fn svm_alloc(t: &Test<'_>) -> Result {
    t.rests_on(NO_SVM)?;
    let Made { raw, variable } = svm::allocate(t.context, named!(CL_MEM_READ_WRITE), 64, 0)?;
    t.expect_that("clSVMAlloc must return NULL on a device without SVM", raw.is_null(), || {
        format!("!{variable}")
    })?;
    let mut memory: Host<u8> = Host::new(BYTES);
    // SAFETY: without SVM this call does nothing.
    unsafe { svm::free(t.context, memory.pointer()) }?;
    expect_untouched(t, "the memory given to clSVMFree", memory.view())
}

fn non_uniform_groups(t: &Test<'_>) -> Result {
    t.rests_on(NO_NON_UNIFORM)?;
    let kernel = workload::build(t.context, c"-cl-std=CL3.0")?.kernel(c"flip")?;
    let buffer = t.output::<u32>(3)?;
    set_arguments(&kernel, &[&buffer, &Value(1u32)])?;
    t.queue.launch(&kernel, &NdRange::of(&[3]), &[])?;
    let before = t.read(&buffer)?;
    for dimension in 0..3 {
        let sizes = |last: usize| [vec![1; dimension], vec![last]].concat();
        let range = NdRange { global: sizes(3), local: sizes(2), offset: Vec::new() };
        let codes = [CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE];
        let codes = &codes[..if t.work_item_sizes()?[dimension] < 2 { 2 } else { 1 }];
        t.expect_error(&range, codes, || t.queue.launch(&kernel, &range, &[]))?;
    }
    let after = t.read(&buffer)?;
    t.under(&UNCHANGED, || t.expect_equal("the buffer after the refusals", &after, before.values()))
}
