//! `cl_ext_cxx_for_opencl`, for a driver that builds the language but does not say so.

use std::ffi::{CStr, CString};

use cl::Table;
use cl::sys::*;

use crate::Fault;
use crate::advertise::advertise;
use crate::intercept::intercept;
use crate::source::misread;
use crate::trial::{Intel, on};

const SOUND: &str = "has_cxx_for_opencl";

/// `major` is that of the language's version.
fn offer(table: &mut Table, major: cl_uint) {
    advertise(table, "cl_ext_cxx_for_opencl");
    intercept!(table.clGetDeviceInfo, |next, device, query, size, value, size_ret| {
        if query != CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT {
            return next(device, query, size, value, size_ret);
        }
        // An answer of the same size, so that the driver checks the arguments.
        let status = next(device, CL_DEVICE_VENDOR_ID, size, value, size_ret);
        if status == CL_SUCCESS && !value.is_null() {
            value.cast::<cl_uint>().write_unaligned(major << 22);
        }
        status
    });
}

pub const FAULTS: &[Fault] = &[
    Fault::oddity(SOUND, |table, _| offer(table, 1)).tried(&[on(Intel, "program.cxx")]),
    // That of the OpenCL C on which the language builds.
    Fault::bug("cxx_version_is_that_of_c", |table, _| offer(table, 2)).tried(&[on(
        Intel,
        "program.cxx.version",
    )
    .against(SOUND)]),
    Fault::bug("cxx_lambdas_capture_by_reference", |table, _| {
        offer(table, 1);
        misread("[=]", "[&]");
    })
    .tried(&[on(Intel, "program.cxx.lambdas").against(SOUND)]),
    Fault::bug("cxx_is_only_for_builds", |table, _| {
        offer(table, 1);
        intercept!(table.clCompileProgram, |next,
                                            program,
                                            count,
                                            devices,
                                            options,
                                            header_count,
                                            headers,
                                            names,
                                            notify,
                                            data| {
            let given = if options.is_null() { c"" } else { CStr::from_ptr(options) };
            let changed = given.to_string_lossy().replace("CLC++", "CL2.0");
            let changed = CString::new(changed).expect("options hold no NUL");
            let options = changed.as_ptr();
            next(program, count, devices, options, header_count, headers, names, notify, data)
        });
    })
    .tried(&[on(Intel, "program.cxx.compile_and_link").against(SOUND)]),
];
