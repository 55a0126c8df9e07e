//! What calls must return on a device without the feature that they need. No call of them is valid
//! there, so none is made first.

use std::ffi::c_void;
use std::mem;

use harness::cl::arg::{Bytes, Handles, Null, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Host, Kernel, Mem, NdRange, Program, call, create, named, trace};
use harness::{Callbacks, Case, Requirement, Result, Test, Value, set_arguments};

use super::check::untouched;
use super::features::*;
use super::timers::{both_times, host_time};
use super::work::{self, SOURCE};

const SPEC: &str = "API appendix H";
const COMPILER: Requirement = Requirement::Compiler;
const BYTES: usize = 64;

/// What the calls need. Those with a program have one that is built, if the device can build.
struct Scene<'a> {
    t: &'a Test<'a>,
    buffer: Mem,
    memory: Host<u8>,
    program: Option<Program>,
    kernel: Option<Kernel>,
}

impl Scene<'_> {
    fn memory<P>(&self) -> Spelled<*mut P> {
        let Spelled(start, spelling) = self.memory.const_pointer::<P>();
        Spelled(start.cast_mut(), spelling)
    }

    fn program(&self) -> &Program {
        self.program.as_ref().expect("the row requires a compiler, or its absence")
    }

    fn kernel(&self) -> &Kernel {
        self.kernel.as_ref().expect("the row requires a compiler")
    }

    /// A list of one pointer.
    fn pointers<P>(&self) -> Spelled<*mut P> {
        let Spelled(pointer, spelling) = self.memory::<c_void>();
        Spelled(
            Box::into_raw(Box::new(pointer)).cast(),
            format!("(void *)(void *[]){{{spelling}}}"),
        )
    }

    fn format(&self) -> Spelled<*const cl_image_format> {
        let format = &cl_image_format {
            image_channel_order: CL_RGBA,
            image_channel_data_type: CL_UNORM_INT8,
        };
        Spelled(format, "&(cl_image_format){CL_RGBA, CL_UNORM_INT8}".into())
    }

    /// Describes a 2D image over the buffer.
    fn image(&self) -> Spelled<*const cl_image_desc> {
        let buffer = self.buffer.as_ref();
        let description = cl_image_desc {
            image_type: CL_MEM_OBJECT_IMAGE2D,
            image_width: 4,
            image_height: 4,
            buffer: buffer.raw,
            // SAFETY: the other fields are numbers, for which zero means none.
            ..unsafe { mem::zeroed() }
        };
        let spelling = format!(
            "&(cl_image_desc){{CL_MEM_OBJECT_IMAGE2D, 4, 4, .buffer = {}}}",
            buffer.variable
        );
        Spelled(Box::into_raw(Box::new(description)), spelling)
    }
}

struct Row {
    name: &'static str,
    requires: &'static [Requirement],
    khronos: &'static [&'static str],
    function: &'static str,
    codes: &'static [cl_int],
    call: fn(&Scene<'_>) -> cl::Result<()>,
}

macro_rules! rows {
    ($($requires:expr, $khronos:expr, $codes:expr => {
        $($name:literal $function:ident |$s:ident| $call:expr;)*
    })*) => {
        &[$($(Row {
            name: $name,
            requires: &$requires,
            khronos: &$khronos,
            function: stringify!($function),
            codes: &$codes,
            #[allow(unused_unsafe)]
            // SAFETY: each pointer is null or has the room that its call is told of.
            call: |$s| unsafe { $call },
        },)*)*]
    };
}

const ROWS: &[Row] = rows! {
    [NO_SVM], ["consistency_svm"], [CL_INVALID_OPERATION] => {
        "svm_free_command" clEnqueueSVMFree |s|
            call!(clEnqueueSVMFree(&s.t.queue, 1, s.pointers(), Null, Null, 0, Null, Null));
        "svm_memcpy" clEnqueueSVMMemcpy |s| call!(clEnqueueSVMMemcpy(
            &s.t.queue, named!(CL_TRUE), s.memory(), Bytes(&[1; 16]), 16, 0, Null, Null));
        "svm_fill" clEnqueueSVMMemFill |s|
            call!(clEnqueueSVMMemFill(&s.t.queue, s.memory(), Bytes(&[1; 4]), 4, 16, 0, Null, Null));
        "svm_map" clEnqueueSVMMap |s| call!(clEnqueueSVMMap(
            &s.t.queue, named!(CL_TRUE), named!(CL_MAP_READ), s.memory(), 16, 0, Null, Null));
        "svm_unmap" clEnqueueSVMUnmap |s|
            call!(clEnqueueSVMUnmap(&s.t.queue, s.memory(), 0, Null, Null));
        "svm_migrate" clEnqueueSVMMigrateMem |s|
            call!(clEnqueueSVMMigrateMem(&s.t.queue, 1, s.pointers(), Null, 0, 0, Null, Null));
    }
    [NO_SVM, COMPILER], ["consistency_svm"], [CL_INVALID_OPERATION] => {
        "svm_argument" clSetKernelArgSVMPointer |s|
            call!(clSetKernelArgSVMPointer(s.kernel(), 0, Null));
        "svm_exec_info" clSetKernelExecInfo |s| call!(clSetKernelExecInfo(
            s.kernel(), named!(CL_KERNEL_EXEC_INFO_SVM_PTRS), size_of::<usize>(),
            Bytes(&[0; size_of::<usize>()])));
    }
    [NO_NEW_DEFAULT_QUEUE], ["consistency_device_enqueue"],
    [CL_INVALID_OPERATION, CL_INVALID_COMMAND_QUEUE] => {
        "default_device_queue" clSetDefaultDeviceCommandQueue |s|
            call!(clSetDefaultDeviceCommandQueue(s.t.context, s.t.device, &s.t.queue));
    }
    [NO_PIPES], ["consistency_pipes"], [CL_INVALID_OPERATION] => {
        "pipe" clCreatePipe |s| create!(clCreatePipe(s.t.context, 0, 4, 4, Null)).map(drop::<Mem>);
    }
    [NO_PIPES], ["consistency_pipes"], [CL_INVALID_MEM_OBJECT] => {
        "pipe_info" clGetPipeInfo |s|
            call!(clGetPipeInfo(&s.buffer, named!(CL_PIPE_PACKET_SIZE), 4, s.memory(), Null));
    }
    [NO_BUFFER_IMAGES], ["consistency_2d_image_from_buffer"], [CL_INVALID_OPERATION] => {
        "image_from_buffer" clCreateImage |s| create!(clCreateImage(
            s.t.context, named!(CL_MEM_READ_ONLY), s.format(), s.image(), Null)).map(drop::<Mem>);
        "image_from_buffer_with_properties" clCreateImageWithProperties |s|
            create!(clCreateImageWithProperties(
                s.t.context, Null, named!(CL_MEM_READ_ONLY), s.format(), s.image(), Null
            )).map(drop::<Mem>);
    }
    [NO_TIMERS], ["consistency_device_and_host_timer", "negative_get_host_timer"],
    [CL_INVALID_OPERATION] => {
        "host_timer" clGetHostTimer |s| host_time(s.t).map(drop);
    }
    [NO_TIMERS], ["consistency_device_and_host_timer", "negative_get_device_and_host_timer"],
    [CL_INVALID_OPERATION] => {
        "device_timer" clGetDeviceAndHostTimer |s| both_times(s.t).map(drop);
    }
    [NO_IL], ["consistency_il_programs"], [CL_INVALID_OPERATION] => {
        "il_program" clCreateProgramWithIL |s|
            Program::from_il(s.t.context, bytemuck::cast_slice(&EMPTY_MODULE)).map(drop);
    }
    // A program from source is a second reason to refuse.
    [NO_IL, COMPILER], ["consistency_il_programs"], [CL_INVALID_OPERATION, CL_INVALID_PROGRAM] => {
        "specialization_constant" clSetProgramSpecializationConstant |s|
            call!(clSetProgramSpecializationConstant(s.program(), 0, 4, Bytes(&[1; 4])));
    }
    [NO_SUB_GROUPS, COMPILER], ["consistency_subgroups"], [CL_INVALID_OPERATION] => {
        "sub_group_info" clGetKernelSubGroupInfo |s| call!(clGetKernelSubGroupInfo(
            s.kernel(), s.t.device, named!(CL_KERNEL_MAX_NUM_SUB_GROUPS), 0, Null,
            size_of::<usize>(), s.memory(), Null));
    }
    [V3_0, COMPILER], ["consistency_prog_ctor_dtor"], [CL_INVALID_OPERATION] => {
        "program_release_callback" clSetProgramReleaseCallback |s| {
            let listener = Callbacks::default().listener(0, None);
            call!(clSetProgramReleaseCallback(s.program(), Callbacks::on_object(), listener))
        };
    }
    [NO_COMPILER], ["consistency_missing_compiler"], [CL_COMPILER_NOT_AVAILABLE] => {
        "build" clBuildProgram |s| s.program().build(s.t.device, c"");
        "compile" clCompileProgram |s|
            call!(clCompileProgram(s.program(), 0, Null, c"", 0, Null, Null, Null, Null));
    }
    // Without a compiler there is no object to link, which is a second reason to refuse.
    [NO_LINKER, NO_COMPILER], ["consistency_missing_linker"],
    [CL_LINKER_NOT_AVAILABLE, CL_INVALID_OPERATION] => {
        "link" clLinkProgram |s| create!(clLinkProgram(
            s.t.context, 0, Null, c"", 1, &Handles::of(&[s.program()]), Null, Null
        )).map(drop::<Program>);
    }
};

/// A SPIR-V 1.0 header, the capabilities Addresses, Linkage and Kernel, and a memory model.
const EMPTY_MODULE: [u32; 14] =
    [0x0723_0203, 0x1_0000, 0, 1, 0, 0x2_0011, 4, 0x2_0011, 5, 0x2_0011, 6, 0x3_000E, 2, 2];

pub fn cases() -> Vec<Case> {
    let case = |name: &str, body: Box<dyn Fn(&Test<'_>) -> Result + Send + Sync>| {
        Case::new(format!("device.absent.{name}"), SPEC, body).family("device.absent")
    };
    let row_case = |row: &'static Row| {
        let plain = case(row.name, Box::new(|t| refuse(t, row)))
            .requires(row.requires.iter().copied())
            .provokes(row.function, row.codes[0]);
        row.khronos.iter().fold(plain, |case, test| case.khronos(format!("test_api:{test}")))
    };
    let others = [
        case("svm_alloc", Box::new(svm_alloc))
            .requires([NO_SVM])
            .khronos("test_api:consistency_svm"),
        case("non_uniform_groups", Box::new(uneven_groups))
            .requires([NO_UNEVEN_GROUPS, COMPILER])
            .provokes("clEnqueueNDRangeKernel", CL_INVALID_WORK_GROUP_SIZE)
            .khronos("test_api:consistency_non_uniform_work_group"),
    ];
    ROWS.iter().map(row_case).chain(others).collect()
}

fn refuse(t: &Test<'_>, row: &Row) -> Result {
    for requirement in row.requires {
        t.rests_on(*requirement)?;
    }
    let buffer = t.context.buffer(named!(CL_MEM_READ_WRITE), BYTES)?;
    let mut scene = Scene { t, buffer, memory: Host::new(BYTES), program: None, kernel: None };
    if row.requires.contains(&COMPILER) {
        scene.kernel = Some(scene.program.insert(work::build(t.context, c"")?).kernel(c"flip")?);
    } else if row.requires.contains(&NO_COMPILER) {
        scene.program = Some(Program::from_source(t.context, SOURCE)?);
    }
    let (what, mut code) = (format!("{} without its feature", row.function), None);
    let call = || (row.call)(&scene).inspect_err(|error| code = error.code());
    let verdict = t.expect_error(&what, row.codes, call).and_then(|()| {
        if row.codes[0] == CL_INVALID_OPERATION && code != Some(CL_INVALID_OPERATION) {
            t.warn(format!("{what}: Khronos's tests accept only CL_INVALID_OPERATION"));
        }
        untouched(t, "the memory given to a refused call", scene.memory.view())
    });
    // A command that was wrongly accepted may use the memory yet.
    mem::forget(scene.memory);
    verdict
}

/// Nothing can be allocated, and freeing does nothing.
fn svm_alloc(t: &Test<'_>) -> Result {
    t.rests_on(NO_SVM)?;
    let allocate = cl::table().clSVMAlloc.ok_or(cl::Error::Missing("clSVMAlloc"))?;
    let free = cl::table().clSVMFree.ok_or(cl::Error::Missing("clSVMFree"))?;
    let (context, name) = (t.context.as_ref().raw, t.context.as_ref().variable);
    trace::statement(|| format!("void *shared = clSVMAlloc({name}, CL_MEM_READ_WRITE, 64, 0);"));
    // SAFETY: only a handle and numbers are passed.
    let shared = unsafe { allocate(context, CL_MEM_READ_WRITE, 64, 0) };
    t.expect_that("clSVMAlloc must return NULL", shared.is_null(), || "!shared".into())?;
    let mut memory: Host<u8> = Host::new(BYTES);
    let Spelled(pointer, spelling) = memory.pointer();
    trace::statement(|| format!("clSVMFree({name}, {spelling});"));
    // SAFETY: without SVM this call does nothing.
    unsafe { free(context, pointer) };
    untouched(t, "the memory given to clSVMFree", memory.view())
}

fn uneven_groups(t: &Test<'_>) -> Result {
    t.rests_on(NO_UNEVEN_GROUPS)?;
    let kernel = work::build(t.context, c"-cl-std=CL3.0")?.kernel(c"flip")?;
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
    t.expect_equal("the buffer after refused launches", &t.read(&buffer)?, before.values())
}
