//! Callbacks of builds, compilations and links.

use std::ffi::c_void;
use std::sync::Mutex;

use fixtures::constants::{self, ERROR_CODE, expect_constant};
use fixtures::events::expect_complete;
use fixtures::features::LINKER;
use harness::cl::arg::{Null, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Device, Event, Host, Program, trace};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Callbacks, Case, Result};

use super::answers::BUILD_STATUS;
use super::arguments::BuildArguments;
use super::link::{LINK_GIVES_PROGRAM, begin_link, unresolved};
use super::toolchain::probe;
use super::{Toolchain, family_case};

const CALLED_ONCE: Rule = Rule {
    id: "program.callback.called",
    text: "Whether a build, compilation or link succeeds or fails, pfn_notify is called once, with \
           the program and user_data.",
    section: api("clBuildProgram"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

const SEES_STATUS: Rule = Rule {
    id: "program.callback.sees_status",
    text: "When pfn_notify is called, CL_PROGRAM_BUILD_STATUS already tells how the work ended.",
    section: api("clBuildProgram"),
    binds: Binds::Since(3, 0),
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const TAG: i32 = 7;

/// What [`on_built`] logs when its query fails. No status is positive.
const UNANSWERED: cl_build_status = 1;

/// The device that [`on_built`] asks about; its user data is the harness's.
static DEVICE: Mutex<Option<Device>> = Mutex::new(None);

/// The user event that it completes, as an application does to wait for the work.
static DONE: Mutex<Option<Event>> = Mutex::new(None);

#[derive(Clone, Copy, PartialEq)]
enum Work {
    Build,
    Compile,
    Link,
    Library,
}
use Work::*;

pub fn cases() -> Vec<Case> {
    const BOTH: &str = "test_compiler:execute_after_simple_compile_and_link_with_callbacks";
    const STATUS: &str = "test_compiler:compile_and_link_status_options_log";
    vec![
        callback("build", Build, CL_BUILD_SUCCESS).khronos("test_compiler:async_build"),
        callback("failed_build", Build, CL_BUILD_ERROR).khronos("test_compiler:async_build"),
        callback("compile", Compile, CL_BUILD_SUCCESS)
            .khronos("test_compiler:simple_compile_with_callback")
            .khronos(BOTH)
            .khronos(STATUS),
        callback("failed_compile", Compile, CL_BUILD_ERROR),
        callback("link", Link, CL_BUILD_SUCCESS)
            .khronos("test_compiler:simple_link_with_callback")
            .khronos(BOTH)
            .khronos(STATUS),
        callback("failed_link", Link, CL_BUILD_ERROR),
        callback("library", Library, CL_BUILD_SUCCESS)
            .khronos("test_compiler:simple_library_with_callback")
            .khronos(STATUS),
    ]
}

#[track_caller]
fn callback(name: &str, work: Work, status: cl_build_status) -> Case {
    let (function, noun) = match work {
        Build => ("clBuildProgram", "a build"),
        Compile => ("clCompileProgram", "a compilation"),
        Link => ("clLinkProgram", "a link"),
        Library => ("clLinkProgram", "the link of a library"),
    };
    let ending = if status == CL_BUILD_ERROR { "fails" } else { "succeeds" };
    family_case("callback", name, CALLED_ONCE, move |tc| notified(tc, work, status))
        .about(format!(
            "Gives a callback to {noun} that {ending}. It asks the status and sets an event."
        ))
        .also([SEES_STATUS, BUILD_STATUS])
        .also(matches!(work, Link | Library).then_some(LINK_GIVES_PROGRAM))
        .call(function)
        .requires((work != Build).then_some(LINKER))
}

/// Completes [`DONE`], and logs the status that it can see. `callback.c` does the same.
extern "system" fn on_built(program: *mut c_void, data: *mut c_void) {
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
        let done = DONE.lock().expect("no holder panics").take();
        // A refusal shows in the event's status.
        _ = trace::paused(|| done.map(|event| event.set_status(CL_COMPLETE)));
        let log = Callbacks::on_event().0.expect("it is a function");
        log(program, asked.map_or(UNANSWERED, |()| seen), data);
    }
}

fn notified(tc: &Toolchain<'_>, work: Work, status: cl_build_status) -> Result {
    *DEVICE.lock().expect("no holder panics") = Some(tc.device);
    let (log, fails) = (Callbacks::default(), status == CL_BUILD_ERROR);
    let done = Event::user(tc.context())?;
    trace::declaration(include_str!("callback.c"));
    trace::statement(|| format!("built_event = {};", done.as_ref().variable));
    trace::paused(|| done.retain().map(|it| *DONE.lock().expect("no holder panics") = Some(it)))?;
    let listening = |mut call: BuildArguments, object: Option<&Program>| {
        call.pfn_notify = Spelled(Some(on_built), "on_built".into());
        call.user_data = log.listener(TAG, object.map(AsRef::as_ref));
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
        Build | Compile => tc.source(&probe(if fails { "undeclared" } else { "31" }))?,
        Link | Library if fails => unresolved(tc)?,
        Link | Library => tc.compiled(&probe(31), "")?,
    };
    let program = if let Build | Compile = work {
        let call = listening(tc.arguments(&input, ""), Some(&input));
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
            (listening(tc.arguments(tc.context(), options).inputs([&input]), None), Host::new(1));
        let program = begin_link(tc, &call, &mut code)?;
        let allowed = Allowed::exactly(CL_SUCCESS).or(Allowed::exactly(codes[codes.len() - 1]));
        tc.check(&LINK_GIVES_PROGRAM, || {
            expect_constant(tc.t, "the code of clLinkProgram", ERROR_CODE, &code, allowed)
        })?;
        program
    };
    let call = log.calls(1)?;
    let [tag, seen, is_of_program] = [0, 1, 2].map(|at| call.view().slice(at..at + 1));
    tc.t.expect_equal("the tag in user_data", tag, &[TAG])?;
    tc.t.expect_equal("whether the callback got the program (1 if so)", is_of_program, &[1])?;
    expect_complete(tc.t, "the user event that the callback completes", &done)?;
    tc.check(&SEES_STATUS, || {
        let what = "CL_PROGRAM_BUILD_STATUS in the callback";
        expect_constant(tc.t, what, constants::BUILD_STATUS, seen, Allowed::exactly(status))
    })?;
    tc.t.expect_equal("the number of calls of the callback", &log.count(), &[1])?;
    tc.expect_status(&program, status)?;
    match work {
        _ if fails => Ok(()),
        Build | Link => tc.expect_probe("the program", &program, 31),
        Compile | Library => tc.expect_probe("the program", &tc.linked([&program], "")?, 31),
    }?;
    tc.t.expect_equal("the number of calls of the callback in the end", &log.count(), &[1])
}
