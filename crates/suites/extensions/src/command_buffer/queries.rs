//! What a command-buffer says about itself.

use fixtures::arguments::declared;
use fixtures::query::{Answer, expect_handle, expect_value};
use harness::cl::sys::*;
use harness::cl::{CommandBufferFunctions, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::EXTENSION;
use super::recording::{Recording, functions};

const REVISION: Rule = Rule {
    id: "command_buffer.revision",
    text: "The revision that a device reports is one that the specification has.",
    section: api("cl_khr_command_buffer"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const QUEUES: Rule = Rule {
    id: "command_buffer.queues",
    text: "A command-buffer gives the queues that it was created with, and their context.",
    section: api("command-buffer-info-table"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const STATE: Rule = Rule {
    id: "command_buffer.state",
    text: "A command-buffer is in the recording state until it is finalized, and then executable.",
    section: api("CL_COMMAND_BUFFER_STATE_KHR"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

pub fn cases() -> Vec<Case> {
    let cases = [
        Case::new("command_buffer.info.revision", REVISION, revision)
            .about("Compares the revision that the device reports with the latest that is known."),
        Case::new("command_buffer.info.queues", QUEUES, queues)
            .about("Asks a new command-buffer for its queues and its context.")
            .call("clGetCommandBufferInfoKHR"),
        Case::new("command_buffer.info.state", STATE, state)
            .about("Asks for the state of a command-buffer before and after it is finalized.")
            .call("clGetCommandBufferInfoKHR"),
    ];
    cases.map(|case| case.family("command_buffer.info")).into()
}

fn revision(t: &Test<'_>) -> Result {
    let dotted = |revision: [u32; 3]| revision.map(|number| number.to_string()).join(".");
    let (reported, latest) = (functions(t)?.revision, CommandBufferFunctions::LATEST);
    t.checked(1);
    if reported > latest {
        let (reported, latest) = (dotted(reported), dotted(latest));
        t.broke(&REVISION, format!("{EXTENSION} is at {reported}, and is tested as {latest}"));
    }
    Ok(())
}

fn queues(t: &Test<'_>) -> Result {
    let recording = Recording::new(t)?;
    let buffer = &recording.command_buffer;
    t.go_on(expect_value::<cl_uint>(t, buffer, named!(CL_COMMAND_BUFFER_NUM_QUEUES_KHR), 1))?;
    let queues = Answer::ask(t, buffer, named!(CL_COMMAND_BUFFER_QUEUES_KHR))?;
    t.go_on(queues.points_to(&recording.queue))?;
    // Earlier revisions have no such query.
    if buffer.functions().revision >= [0, 9, 2] {
        expect_handle(t, buffer, declared(named!(CL_COMMAND_BUFFER_CONTEXT_KHR)), t.context)?;
    }
    Ok(())
}

fn state(t: &Test<'_>) -> Result {
    let (recording, query) = (Recording::new(t)?, named!(CL_COMMAND_BUFFER_STATE_KHR));
    let buffer = &recording.command_buffer;
    t.go_on(expect_value(t, buffer, query, CL_COMMAND_BUFFER_STATE_RECORDING_KHR))?;
    recording.finalize()?;
    expect_value(t, buffer, query, CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR)
}
