//! Lets a kernel ask a depth-stencil image for its format.
//!
//! The driver's image is one of float depths, and a kernel can see nothing else of it but its size.
//! So a launch that might ask runs a copy of the program, which knows those images by their widths.

use std::collections::BTreeMap;
use std::ptr::{null, null_mut};

use bridge_core::ffi::{self, Result};
use bridge_core::{ask, call};
use cl::Table;
use cl::sys::*;
use forward::intercept;
use parking_lot::Mutex;

use crate::emulation::emulated;

/// It follows a definition of `CLPROOF_TYPE_OF(width)`, which is zero for an ordinary image.
const PRELUDE: &str = "
#define CLPROOF_TYPE(image) ((get_image_channel_order)(image) == CLK_DEPTH && \
    (get_image_channel_data_type)(image) == CLK_FLOAT ? CLPROOF_TYPE_OF(get_image_width(image)) : 0)
#define get_image_channel_order(image) \
    (CLPROOF_TYPE(image) ? CLK_DEPTH_STENCIL : (get_image_channel_order)(image))
#define get_image_channel_data_type(image) \
    (CLPROOF_TYPE(image) ? CLPROOF_TYPE(image) : (get_image_channel_data_type)(image))
";

/// By index, the size and the value, which local memory lacks.
type Arguments = BTreeMap<cl_uint, (usize, Option<Vec<u8>>)>;

static ARGUMENTS: Mutex<BTreeMap<usize, Arguments>> = Mutex::new(BTreeMap::new());

pub fn patch(table: &mut Table) {
    intercept!(table.clSetKernelArg, |next, kernel, index, size, value| {
        ffi::status(|| {
            ffi::check(next(kernel, index, size, value))?;
            let value =
                (!value.is_null()).then(|| std::slice::from_raw_parts(value.cast(), size).to_vec());
            ARGUMENTS.lock().entry(kernel.addr()).or_default().insert(index, (size, value));
            Ok(())
        })
    });
    intercept!(table.clReleaseKernel, |next, kernel| {
        let is_known = ARGUMENTS.lock().contains_key(&kernel.addr());
        if is_known && ask!(clGetKernelInfo(kernel, CL_KERNEL_REFERENCE_COUNT)) == Ok(vec![1_u32]) {
            ARGUMENTS.lock().remove(&kernel.addr());
        }
        next(kernel)
    });
    intercept!(
        table.clEnqueueNDRangeKernel,
        |next, queue, kernel, dimensions, offset, global, local, count, events, event_ret| {
            launch(kernel, |kernel| {
                next(queue, kernel, dimensions, offset, global, local, count, events, event_ret)
            })
        }
    );
    intercept!(table.clEnqueueTask, |next, queue, kernel, count, events, event_ret| {
        launch(kernel, |kernel| next(queue, kernel, count, events, event_ret))
    });
}

/// A term of `CLPROOF_TYPE_OF`, if the argument is a depth-stencil image.
fn term(value: &[u8]) -> Option<String> {
    let layout = emulated(usize::from_ne_bytes(value.try_into().ok()?) as cl_mem)?;
    let format = layout.format.filter(|format| format.has_stencil())?;
    let name = if format.data_type == CL_FLOAT { "CLK_FLOAT" } else { "CLK_UNORM_INT24" };
    Some(format!("width == {} ? {name} : ", layout.size[0]))
}

unsafe fn launch(kernel: cl_kernel, enqueue: impl FnOnce(cl_kernel) -> cl_int) -> cl_int {
    let arguments = ARGUMENTS.lock().get(&kernel.addr()).cloned().unwrap_or_default();
    let terms: String = arguments.values().filter_map(|(_, value)| term(value.as_ref()?)).collect();
    // SAFETY: the driver has accepted arguments for the kernel, and the copy is ours.
    unsafe {
        let copy = (!terms.is_empty()).then(|| copy_of(kernel, &terms, arguments.len()));
        let Some(Ok(Some(copy))) = copy else { return enqueue(kernel) };
        for (&index, (size, value)) in &arguments {
            let value = value.as_ref().map_or(null(), |value| value.as_ptr().cast());
            call!(clSetKernelArg(copy, index, *size, value));
        }
        let code = enqueue(copy);
        call!(clReleaseKernel(copy));
        code
    }
}

/// `None` if the program does not ask, or the bridge has not seen all of the kernel's arguments.
unsafe fn copy_of(kernel: cl_kernel, terms: &str, seen: usize) -> Result<Option<cl_kernel>> {
    // SAFETY: the caller's kernel, and the strings have their closing zeroes.
    unsafe {
        let program: cl_program = ask!(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM))?[0];
        let source: Vec<u8> = ask!(clGetProgramInfo(program, CL_PROGRAM_SOURCE))?;
        let count: cl_uint = ask!(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS))?[0];
        if count as usize != seen
            || !String::from_utf8_lossy(&source).contains("get_image_channel_")
        {
            return Ok(None);
        }
        let context: cl_context = ask!(clGetKernelInfo(kernel, CL_KERNEL_CONTEXT))?[0];
        let name: Vec<u8> = ask!(clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME))?;
        let device: cl_device_id = ask!(clGetProgramInfo(program, CL_PROGRAM_DEVICES))?[0];
        let mut options: Vec<u8> = ffi::ask_all(|ffi::Reply(room, value, size)| {
            call!(clGetProgramBuildInfo(
                program,
                device,
                CL_PROGRAM_BUILD_OPTIONS,
                room,
                value,
                size
            ))
        })?;
        options.push(0);
        let text =
            [format!("#define CLPROOF_TYPE_OF(width) ({terms}0){PRELUDE}").as_bytes(), &source]
                .concat();
        let copy = ffi::make(|code| {
            call!(clCreateProgramWithSource(context, 1, &mut text.as_ptr().cast(), null(), code))
        })?;
        call!(clBuildProgram(copy, 0, null(), options.as_ptr().cast(), None, null_mut()));
        let made = ffi::make(|code| call!(clCreateKernel(copy, name.as_ptr().cast(), code)));
        call!(clReleaseProgram(copy));
        made.map(Some)
    }
}
