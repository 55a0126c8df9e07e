//! What is noted of a call's arguments.

use std::ffi::{CStr, c_char};
use std::slice;

use cl::sys::*;

use crate::format::KERNEL;
use crate::trace::{Program, TRACE};

type Flags = &'static [(&'static str, u64)];

macro_rules! flags {
    ($($flag:ident)*) => { &[$((stringify!($flag), $flag)),*] };
}

const MEMORY: Flags = flags! {
    CL_MEM_READ_WRITE CL_MEM_WRITE_ONLY CL_MEM_READ_ONLY CL_MEM_USE_HOST_PTR CL_MEM_ALLOC_HOST_PTR
    CL_MEM_COPY_HOST_PTR CL_MEM_HOST_WRITE_ONLY CL_MEM_HOST_READ_ONLY CL_MEM_HOST_NO_ACCESS
    CL_MEM_SVM_FINE_GRAIN_BUFFER CL_MEM_SVM_ATOMICS CL_MEM_KERNEL_READ_AND_WRITE
};
const MAP: Flags = flags!(CL_MAP_READ CL_MAP_WRITE CL_MAP_WRITE_INVALIDATE_REGION);
const MIGRATION: Flags = flags!(CL_MIGRATE_MEM_OBJECT_HOST CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
const QUEUE: Flags = flags! {
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE CL_QUEUE_PROFILING_ENABLE CL_QUEUE_ON_DEVICE
    CL_QUEUE_ON_DEVICE_DEFAULT
};

enum Argument {
    Flags(Flags),
    /// A `param_name`, noted in hex.
    Query,
    /// A list that ends in 0. Its names are noted in hex.
    Properties,
    Options,
}

/// The arguments that are noted, each with its place.
fn arguments_of(function: &str) -> &'static [(usize, Argument)] {
    use Argument::*;
    match function {
        "clCreateBuffer" | "clCreateSubBuffer" | "clCreateImage" | "clCreateImage2D"
        | "clCreateImage3D" | "clCreatePipe" | "clSVMAlloc" => &[(1, Flags(MEMORY))],
        "clCreateBufferWithProperties" | "clCreateImageWithProperties" => {
            &[(1, Properties), (2, Flags(MEMORY))]
        }
        "clEnqueueMapBuffer" | "clEnqueueMapImage" => &[(3, Flags(MAP))],
        "clEnqueueSVMMap" => &[(2, Flags(MAP))],
        "clEnqueueMigrateMemObjects" => &[(3, Flags(MIGRATION))],
        "clEnqueueSVMMigrateMem" => &[(4, Flags(MIGRATION))],
        "clCreateCommandQueue" => &[(2, Flags(QUEUE))],
        "clCreateCommandQueueWithProperties"
        | "clCreateCommandQueueWithPropertiesKHR"
        | "clCreateCommandBufferKHR" => &[(2, Properties)],
        "clCreateSamplerWithProperties" | "clCreateSemaphoreWithPropertiesKHR" => {
            &[(1, Properties)]
        }
        "clBuildProgram" | "clCompileProgram" | "clLinkProgram" => &[(3, Options)],
        "clGetProgramBuildInfo"
        | "clGetKernelArgInfo"
        | "clGetKernelWorkGroupInfo"
        | "clGetKernelSubGroupInfo"
        | "clGetKernelSubGroupInfoKHR" => &[(2, Query)],
        "clGetGLObjectInfo" | "clGetImageRequirementsInfoEXT" => &[],
        "clSetKernelExecInfo" => &[(1, Query)],
        _ if function.starts_with("clGet") && function.contains("Info") => &[(1, Query)],
        _ => &[],
    }
}

/// # Safety
/// `words` must be the arguments of `function`.
pub unsafe fn note(function: &str, words: &[usize; 16]) {
    let mut trace = TRACE.lock();
    if function.starts_with("clCreateCommandQueue") {
        trace.begin_section();
    }
    trace.note(function);
    for (place, argument) in arguments_of(function) {
        // SAFETY: passed on to the caller.
        let values = unsafe { values_of(argument, words[*place]) };
        let lines = values.iter().map(|value| match argument {
            Argument::Options => format!("option:{value}"),
            _ => format!("{function}:{value}"),
        });
        let lines: Vec<String> = lines.collect();
        lines.iter().for_each(|line| trace.note(line));
        if matches!(argument, Argument::Options) && function != "clLinkProgram" {
            trace.programs.entry(words[0]).or_default().options = lines;
        }
    }
    let kernel = match function {
        // SAFETY: as above.
        "clCreateKernel" => unsafe { text(words[1]) },
        "clCreateKernelsInProgram" => "*".into(),
        _ => return,
    };
    // An earlier case may have built the program.
    let program = trace.programs.get(&words[0]).cloned().unwrap_or_default();
    program.options.iter().for_each(|line| trace.note(line));
    program.files.iter().for_each(|file| trace.note(&format!("{KERNEL} {file} {kernel}")));
}

unsafe fn values_of(argument: &Argument, word: usize) -> Vec<String> {
    let named = |flags: Flags, bits: u64| -> Vec<String> {
        flags.iter().filter(|(_, flag)| bits & flag != 0).map(|(name, _)| (*name).into()).collect()
    };
    match argument {
        Argument::Flags(flags) => named(flags, word as u64),
        Argument::Query => vec![format!("{:#06x}", word as cl_uint)],
        Argument::Properties if word == 0 => Vec::new(),
        Argument::Properties => {
            // SAFETY: the list is read no further than its end.
            let at = |index: usize| unsafe { *(word as *const u64).add(index) };
            let names = (0..).step_by(2).take_while(|index| at(*index) != 0);
            // What follows the name of a list of devices is no pair.
            let names = names.take_while(|index| *index == 0 || !is_list(at(index - 2)));
            let values = |index: usize| match at(index) {
                name if name == u64::from(CL_QUEUE_PROPERTIES) => named(QUEUE, at(index + 1)),
                name => vec![format!("{name:#06x}")],
            };
            names.flat_map(values).collect()
        }
        Argument::Options => {
            // SAFETY: passed on to the caller.
            let options = unsafe { text(word) };
            let options = options.split_whitespace().filter(|option| option.starts_with('-'));
            // The names of macros and folders are each suite's own.
            let bare = |option: &str| match option.get(..2) {
                Some(start @ ("-D" | "-I")) => start.into(),
                _ => option.into(),
            };
            options.map(bare).collect()
        }
    }
}

fn is_list(property: u64) -> bool {
    let of_semaphores = u64::from(CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR);
    [CL_MEM_DEVICE_HANDLE_LIST_KHR, of_semaphores, CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR]
        .contains(&property)
}

/// Remembers what the new `program` is made of, if `function` makes programs.
///
/// # Safety
/// `function` must have returned `program` for the arguments `words`.
pub unsafe fn note_program(function: &str, words: &[usize; 16], program: usize) {
    // SAFETY: the driver has accepted these arguments.
    unsafe {
        match function {
            "clCreateProgramWithSource" => {
                let piece = |index: usize| {
                    let string = *(words[2] as *const *const u8).add(index);
                    let lengths = words[3] as *const usize;
                    match if lengths.is_null() { 0 } else { *lengths.add(index) } {
                        0 => CStr::from_ptr(string.cast()).to_bytes(),
                        length => slice::from_raw_parts(string, length),
                    }
                };
                let pieces: Vec<&[u8]> = (0..words[1] as cl_uint as usize).map(piece).collect();
                TRACE.lock().keep(program, &pieces.concat(), "cl");
            }
            "clCreateProgramWithIL" | "clCreateProgramWithILKHR" if words[1] != 0 => {
                let module = slice::from_raw_parts(words[1] as *const u8, words[2]);
                TRACE.lock().keep(program, module, "spv");
            }
            "clLinkProgram" if words[5] != 0 => {
                let count = words[4] as cl_uint as usize;
                let mut trace = TRACE.lock();
                let inputs = slice::from_raw_parts(words[5] as *const usize, count).iter();
                let inputs: Vec<&Program> =
                    inputs.filter_map(|it| trace.programs.get(it)).collect();
                let files = inputs.iter().flat_map(|input| input.files.clone()).collect();
                let options = inputs.iter().flat_map(|input| input.options.clone()).collect();
                trace.programs.insert(program, Program { files, options });
            }
            // A released program's handle may come again.
            _ if function.starts_with("clCreateProgram") => {
                TRACE.lock().programs.remove(&program);
            }
            _ => {}
        }
    }
}

unsafe fn text(pointer: usize) -> String {
    // SAFETY: the application's string.
    let text = (pointer != 0).then(|| unsafe { CStr::from_ptr(pointer as *const c_char) });
    text.map(|text| text.to_string_lossy().replace('\n', " ")).unwrap_or_default()
}
