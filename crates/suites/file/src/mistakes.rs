//! Mistakes in a file that show only once its kernel is built. They are not the driver's.

use std::ffi::CString;

use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{ArgInfo, Info, Kernel, Program, named, trace};
use harness::{Requirement, Stop, Test};

use crate::argument::{Data, Holder, Input, Layout, Values};
use crate::folder::{Code, TestFile};
use crate::script::{Launch, missing_argument};

/// What is wrong with a test, if the driver was right to refuse it. Only a build can show this.
pub fn mistake(
    t: &Test<'_>,
    file: &TestFile,
    test: &Launch,
    kernel: &Kernel,
    stop: &Stop,
) -> Option<String> {
    let Stop::Refused { error, .. } = stop else { return None };
    let given = test.arguments.len() as cl_uint;
    let taken: cl_uint = trace::paused(|| kernel.get(named!(CL_KERNEL_NUM_ARGS))).ok()?;
    let (global, local) = (&test.range.global, &test.range.local);
    let is_uneven = global.iter().zip(local).any(|(global, local)| global % local != 0);
    let may_be_uneven = || {
        let is_new = matches!(file.code, Code::Spirv(_)) || {
            let options = file.script.target.options(t.device, t.version).ok()?;
            options.contains("-cl-std=CL2") || options.contains("-cl-std=CL3")
        };
        Some(is_new && t.has(Requirement::NonUniformWorkGroups).ok()?)
    };
    match error.code()? {
        CL_INVALID_KERNEL_ARGS if given < taken => Some(missing_argument(given)),
        CL_INVALID_ARG_INDEX if given > taken => {
            Some(format!("this test gives {given} arguments, but {} takes {taken}", test.kernel))
        }
        CL_INVALID_WORK_GROUP_SIZE if is_uneven && !may_be_uneven()? => Some(
            "this test's global_size must be a multiple of its local_size, unless [config] has \
             clc_version_min: 20 and the device has non-uniform work-groups"
                .into(),
        ),
        CL_INVALID_ARG_SIZE | CL_INVALID_ARG_VALUE | CL_INVALID_MEM_OBJECT => {
            trace::paused(|| wrong_type(t, file, test))
        }
        _ => None,
    }
}

/// An argument that does not fit its parameter, as the compiler describes that.
fn wrong_type(t: &Test<'_>, file: &TestFile, test: &Launch) -> Option<String> {
    let Code::Source(text) = &file.code else { return None };
    let options = file.script.target.options(t.device, t.version).ok()? + " -cl-kernel-arg-info";
    let program = Program::from_source(t.context, &CString::new(&**text).ok()?).ok()?;
    program.build(t.device, &CString::new(options).ok()?).ok()?;
    let kernel = program.kernel(&CString::new(&*test.kernel).ok()?).ok()?;
    test.arguments.iter().find_map(|(&index, argument)| {
        let name =
            ArgInfo(Pointer::of(&kernel), index).text(named!(CL_KERNEL_ARG_TYPE_NAME)).ok()?;
        let wanted = Layout::of_one(&name).ok();
        let fits = match &argument.input {
            Some(Input::Data(Data { values: Values::Null, .. })) => true,
            Some(Input::Data(Data { holder: Holder::Value, layout, .. })) => {
                !name.ends_with('*') && wanted.is_none_or(|wanted| wanted.bytes() == layout.bytes())
            }
            _ => wanted.is_none(),
        };
        let form = name
            .strip_suffix('*')
            .map_or(format!("{name} VALUES"), |of| format!("buffer {of}[N] VALUES"));
        (!fits)
            .then(|| format!("argument {index} does not fit its parameter; write {index} {form}"))
    })
}
