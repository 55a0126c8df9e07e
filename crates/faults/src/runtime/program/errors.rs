//! Wrong error codes of the calls about programs.

use cl::Table;
use cl::sys::*;

use crate::intercept::intercept;

/// Each call has one error code for all that can go wrong.
pub fn program_errors_confused(table: &mut Table, _: &str) {
    fn confused(status: cl_int) -> cl_int {
        if status == CL_SUCCESS { status } else { CL_INVALID_VALUE }
    }
    macro_rules! returning {
        ($($function:ident($($arg:ident),*);)*) => {$(
            intercept!(table.$function, |next, $($arg),*| confused(next($($arg),*)));
        )*};
    }
    macro_rules! creating {
        ($($function:ident($($arg:ident),*);)*) => {$(
            intercept!(table.$function, |next, $($arg,)* status| {
                let made = next($($arg,)* status);
                if let Some(status) = status.as_mut() {
                    *status = confused(*status);
                }
                made
            });
        )*};
    }
    returning! {
        clBuildProgram(program, count, devices, options, notify, data);
        clCompileProgram(program, count, devices, options, n, headers, names, notify, data);
        clRetainProgram(program);
        clReleaseProgram(program);
        clSetProgramReleaseCallback(program, notify, data);
        clSetProgramSpecializationConstant(program, id, size, value);
        clUnloadPlatformCompiler(platform);
        clCreateKernelsInProgram(program, room, kernels, count);
        clGetProgramInfo(program, query, size, value, size_ret);
    }
    creating! {
        clCreateProgramWithSource(context, count, strings, lengths);
        clCreateProgramWithBinary(context, count, devices, lengths, binaries, each);
        clCreateProgramWithIL(context, module, length);
        clCreateProgramWithBuiltInKernels(context, count, devices, names);
        clLinkProgram(context, count, devices, options, n, inputs, notify, data);
        clCreateKernel(program, name);
    }
}
