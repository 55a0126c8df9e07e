//! Callbacks of builds, compilations and links.

use std::ffi::c_void;
use std::sync::Mutex;

use harness::cl::arg::{Null, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Device, Host, Program, trace};
use harness::oracle::Allowed;
use harness::{Callbacks, Case, Result};

use super::call::Call;
use super::link::{begun, unresolved};
use super::needs::LINKER;
use super::site::probe;
use super::{BUILDING, Declare, LINKING, Site, row};

const TAG: i32 = 7;

/// What [`on_built`] logs when its query fails. No status is positive.
const UNANSWERED: cl_build_status = 1;

/// The device that [`on_built`] asks about; its user data is the harness's.
static DEVICE: Mutex<Option<Device>> = Mutex::new(None);

#[derive(Clone, Copy, PartialEq)]
enum Work {
    Build,
    Compile,
    Link,
    Library,
}
use Work::*;

const ROWS: [(&str, Work, cl_build_status, &str); 7] = [
    ("build", Build, CL_BUILD_SUCCESS, "async_build"),
    ("failed_build", Build, CL_BUILD_ERROR, "async_build"),
    (
        "compile",
        Compile,
        CL_BUILD_SUCCESS,
        "simple_compile_with_callback execute_after_simple_compile_and_link_with_callbacks",
    ),
    ("failed_compile", Compile, CL_BUILD_ERROR, ""),
    (
        "link",
        Link,
        CL_BUILD_SUCCESS,
        "simple_link_with_callback execute_after_simple_compile_and_link_with_callbacks",
    ),
    ("failed_link", Link, CL_BUILD_ERROR, ""),
    ("library", Library, CL_BUILD_SUCCESS, "simple_library_with_callback"),
];

pub fn cases() -> Vec<Case> {
    let case = |(name, work, status, claims): (&str, Work, cl_build_status, &str)| {
        let spec = if work == Build { BUILDING } else { LINKING };
        row("callback", name, spec, move |s| notified(s, work, status))
            .requires((work != Build).then_some(LINKER))
            .claiming(claims)
    };
    ROWS.map(case).into()
}

/// Logs the status that can be seen from the callback. `callback.c` does the same.
extern "C" fn on_built(program: *mut c_void, data: *mut c_void) {
    let device = DEVICE.lock().expect("no holder panics").expect("it is set before any build");
    let mut seen: cl_build_status = UNANSWERED;
    let (handle, room) =
        (Spelled(program, String::new()), Spelled((&raw mut seen).cast(), String::new()));
    // SAFETY: there is room for a status, and the data is a listener of `Callbacks`.
    unsafe {
        let (query, size) = (CL_PROGRAM_BUILD_STATUS, size_of::<cl_build_status>());
        let asked = trace::paused(|| {
            cl::call!(clGetProgramBuildInfo(handle, &device, query, size, room, Null))
        });
        let log = Callbacks::on_event().0.expect("it is a function");
        log(program, asked.map_or(UNANSWERED, |()| seen), data);
    }
}

fn notified(s: &Site<'_>, work: Work, status: cl_build_status) -> Result {
    *DEVICE.lock().expect("no holder panics") = Some(*s.device);
    let (log, fails) = (Callbacks::default(), status == CL_BUILD_ERROR);
    trace::declaration(include_str!("callback.c"));
    let listening = |mut call: Call, object: Option<&Program>| {
        call.notify = Spelled(Some(on_built), "on_built".into());
        call.data = log.listener(TAG, object.map(AsRef::as_ref));
        call
    };
    // A call that waits for the work may report its failure; one that does not, cannot.
    let failure = match work {
        Build => CL_BUILD_PROGRAM_FAILURE,
        Compile => CL_COMPILE_PROGRAM_FAILURE,
        Link | Library => CL_LINK_PROGRAM_FAILURE,
    };
    let codes: &[cl_int] = if fails { &[CL_SUCCESS, failure] } else { &[CL_SUCCESS] };
    let input = match work {
        Build | Compile => s.source(&probe(if fails { "undeclared" } else { "31" }))?,
        Link | Library if fails => unresolved(s)?,
        Link | Library => s.compiled(&probe(31), "")?,
    };
    let program = if let Build | Compile = work {
        let call = listening(s.call(&input, ""), Some(&input));
        match trace::expecting(codes, || if work == Build { call.build() } else { call.compile() })
        {
            Err(error) if !error.code().is_some_and(|code| codes.contains(&code)) => {
                return Err(error.into());
            }
            _ => input.retain()?,
        }
    } else {
        let options = if work == Library { "-create-library" } else { "" };
        let (call, mut code) =
            (listening(s.call(s.context, options).items([&input]), None), Host::new(1));
        let program = begun(&call, &mut code)?;
        let allowed = Allowed::exactly(CL_SUCCESS).or(Allowed::exactly(codes[codes.len() - 1]));
        s.t.expect("the error code", &code, allowed)?;
        program
    };
    s.t.expect_calls("calls of the callback", &log, &[(TAG, status)])?;
    s.expect_status(&program, status)?;
    match work {
        _ if fails => Ok(()),
        Build | Link => s.expect_probe("the program", &program, 31),
        Compile | Library => s.expect_probe("the program", &s.linked([&program], "")?, 31),
    }?;
    s.t.expect_equal("the number of calls in the end", &log.count(), &[1])
}
