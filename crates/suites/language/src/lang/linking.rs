//! Programs of two units in OpenCL C 2.0 or 3.0, of which one is made a library.

use std::ffi::{CStr, CString};

use fixtures::features::LINKER;
use harness::cl::arg::{Handles, Null};

use harness::cl::{Program, Version, call, create};
use harness::{Requirement, Result, Test};

pub const NEEDS: [Requirement; 2] = [Requirement::Compiler, LINKER];

pub fn standard(version: Version) -> &'static str {
    if version < Version(3, 0) { "-cl-std=CL2.0" } else { "-cl-std=CL3.0" }
}

pub fn link(t: &Test<'_>, main: &str, library: &str) -> Result<Program> {
    let library = linked(t, c"-create-library", &[&compiled(t, library)?])?;
    linked(t, c"", &[&compiled(t, main)?, &library])
}

fn compiled(t: &Test<'_>, text: &str) -> Result<Program> {
    let c_text = |text: String| CString::new(text).expect("our texts hold no NUL");
    let program =
        Program::from_source(t.context, &c_text(format!("#define OWN(name) name\n{text}")))?;
    let devices = Handles::of(&[t.device]);
    let options = harness::cl::with_added_options(&c_text(standard(t.version).into()));
    // SAFETY: the list holds one device, and there is no header and no callback.
    unsafe {
        call!(clCompileProgram(
            &program,
            1,
            &devices,
            options.as_c_str(),
            0,
            Null,
            Null,
            Null,
            Null
        ))
    }?;
    Ok(program)
}

fn linked(t: &Test<'_>, options: &CStr, units: &[&Program]) -> Result<Program> {
    let (devices, units) = (Handles::of(&[t.device]), Handles::of(units));
    // SAFETY: the counts are those of the lists, and there is no callback.
    Ok(unsafe {
        create!(clLinkProgram(t.context, 1, &devices, options, units.count(), &units, Null, Null))
    }?)
}
