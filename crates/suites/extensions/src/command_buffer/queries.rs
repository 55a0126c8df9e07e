//! What a command-buffer says about itself. `command_buffer.query` tries each way of asking.

use std::collections::BTreeSet;

use fixtures::Site;
use fixtures::arguments::declared;
use fixtures::command_buffer::{
    BASE, COMMAND_BUFFERS, KNOWN_SIGNATURES, MULTI_DEVICE, MUTABLE, MUTABLE_DISPATCH, Recording,
    SIMULTANEOUS_USE, fit_site, functions, with_flags,
};
use fixtures::features;
use fixtures::properties::PropertyList;
use fixtures::query::{Answer, expect_counted, expect_handle, expect_value};
use harness::cl::sys::*;
use harness::cl::{CommandBuffer, Info, Provisional, RecordingFunctions, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Hold, Requirement, Result, Test};

use super::blends::{Blends, with_kernel};
use super::claims;
use crate::expect_function;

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
    text: "A command-buffer is in the recording state until it is finalized, and then executable. \
           Only before revision 0.9.8 is it pending from an enqueue until that is complete.",
    section: api("CL_COMMAND_BUFFER_STATE_KHR"),
    ..QUEUES
};

const PROPERTIES: Rule = Rule {
    id: "command_buffer.properties",
    text: "A command-buffer can be made with any flags that the device supports, and gives the \
           list of properties that it was made with.",
    section: api("CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR"),
    ..QUEUES
};

const REFERENCES: Rule = Rule {
    id: "command_buffer.references",
    text: "A command-buffer has one reference at first; a retain adds one, and a release takes one.",
    section: api("clRetainCommandBufferKHR"),
    ..QUEUES
};

const NATIVE_SYNC: Rule = Rule {
    id: "command_buffer.device_side_sync_alone",
    text: "A command-buffer of one queue can be made with CL_COMMAND_BUFFER_DEVICE_SIDE_SYNC_KHR, \
           also on a device that synchronizes with no other.",
    section: api("CL_COMMAND_BUFFER_DEVICE_SIDE_SYNC_KHR"),
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
};

const FUNCTIONS: Rule = Rule {
    id: "command_buffer.functions",
    text: "The platform has every function of the extension, also those for a feature that the \
           device lacks.",
    section: api("clGetExtensionFunctionAddressForPlatform"),
    harm: Harm::ValidProgramFails,
    ..QUEUES
};

/// From mutable dispatch 0.9.5 on, this number is the finalized state.
const PENDING: cl_uint = 2;

features! {
    HAS_REVISION OnlyFor "a device that reports the revisions of its extensions"
        |d, _| Ok(BASE.revision(d)?.is_some());
}

pub fn cases() -> Vec<Case> {
    let asking = |case: Case, tests: &str| claims(case.call("clGetCommandBufferInfoKHR"), tests);
    let cases = [
        Case::new("command_buffer.info.revision", REVISION, revisions)
            .about("Compares the revisions that the device reports with those that are known.")
            .requires([HAS_REVISION]),
        asking(
            Case::new("command_buffer.info.queues", QUEUES, queues)
                .about("Asks a command-buffer for its queues and its context, new and finalized."),
            "info_queues info_context",
        ),
        asking(
            with_kernel(Case::new("command_buffer.info.state", STATE, state))
                .about("Asks for the state as a command-buffer is finalized, held and run."),
            "info_state negative_enqueue_command_buffer_not_finalized \
             negative_finalize_command_buffer_not_recording_state",
        ),
        asking(
            Case::new("command_buffer.info.properties", PROPERTIES, properties)
                .also([NATIVE_SYNC])
                .about("Makes a command-buffer with each set of flags, and asks for them again."),
            "info_prop_array multi_flag_creation",
        ),
        asking(
            Case::new("command_buffer.info.references", REFERENCES, references)
                .about("Asks for the reference count between retains and releases."),
            "info_ref_count",
        ),
    ];
    cases.map(|case| case.family("command_buffer.info")).into()
}

/// Khronos's tests all begin by finding these functions. The case claims those that any of `others`
/// tries on every device, so that the rest still skip where their feature is missing.
pub fn functions_case(others: &[Case]) -> Case {
    let mut case = Case::new("command_buffer.info.functions", FUNCTIONS, has_functions)
        .about("Looks up each function that every revision of the extension has.")
        .family("command_buffer.info")
        .requires([KNOWN_SIGNATURES]);
    let always = [&case.requires[..], &[COMMAND_BUFFERS, Requirement::Compiler]].concat();
    let tried = others.iter().filter(|it| it.requires.iter().all(|it| always.contains(it)));
    case.khronos.extend(BTreeSet::from_iter(tried.flat_map(|it| it.khronos.clone())));
    case
}

#[rustfmt::skip]
fn has_functions(t: &Test<'_>) -> Result {
    macro_rules! expect {
        ($table:expr, $($name:ident)*) => {{$(
            t.go_on(expect_function(t, stringify!($name), $table.$name.is_some()))?;
        )*}};
    }
    macro_rules! expect_recording {
        ($table:expr) => {
            expect!($table, clCommandBarrierWithWaitListKHR clCommandCopyBufferKHR clCommandCopyBufferRectKHR
                clCommandCopyBufferToImageKHR clCommandCopyImageKHR clCommandCopyImageToBufferKHR
                clCommandFillBufferKHR clCommandFillImageKHR)
        };
    }
    let table = functions(t.device)?;
    expect!(table, clCreateCommandBufferKHR clRetainCommandBufferKHR clReleaseCommandBufferKHR
        clGetCommandBufferInfoKHR clFinalizeCommandBufferKHR clEnqueueCommandBufferKHR clCommandNDRangeKernelKHR);
    match table.recording.expect("the case requires a known revision") {
        RecordingFunctions::Current(table) => expect_recording!(table),
        RecordingFunctions::Early(table) => expect_recording!(table),
    }
    Ok(())
}

/// One warning, however many revisions are unknown.
fn revisions(t: &Test<'_>) -> Result {
    let dotted = |revision: [u32; 3]| revision.map(|number| number.to_string()).join(".");
    let mut unknown = Vec::new();
    for extension @ Provisional { name, latest } in [BASE, MUTABLE_DISPATCH] {
        let Some(reported) = extension.revision(t.device)? else { continue };
        t.checked(1);
        let how = match extension.has_known_signatures(reported) {
            true if reported <= latest => continue,
            true => format!("it is tested as {}", dotted(latest)),
            false => "no function whose signature has ever changed is called".into(),
        };
        unknown.push(format!("{name} is at {}, so {how}", dotted(reported)));
    }
    if !unknown.is_empty() {
        t.broke(&REVISION, unknown.join("; "));
    }
    Ok(())
}

fn queues(t: &Test<'_>) -> Result {
    let recording = Recording::new(&Site::of(t)?)?;
    expect_queues(t, &recording)?;
    recording.finalize()?;
    expect_queues(t, &recording)
}

fn expect_queues(t: &Test<'_>, recording: &Recording) -> Result {
    let buffer = &recording.command_buffer;
    t.go_on(expect_value::<cl_uint>(t, buffer, named!(CL_COMMAND_BUFFER_NUM_QUEUES_KHR), 1))?;
    let queues = Answer::ask(t, buffer, named!(CL_COMMAND_BUFFER_QUEUES_KHR))?;
    t.go_on(queues.points_to(recording.site.queue()))?;
    // Earlier revisions have no such query.
    if buffer.functions().revision >= [0, 9, 2] {
        expect_handle(t, buffer, declared(named!(CL_COMMAND_BUFFER_CONTEXT_KHR)), t.context)?;
    }
    Ok(())
}

fn state(t: &Test<'_>) -> Result {
    let blends = Blends::new(t, 1)?;
    let recording = Recording::new(blends.site())?;
    let ask = || recording.command_buffer.info::<cl_uint>(named!(CL_COMMAND_BUFFER_STATE_KHR));
    let expect = |when: &str, found, state: cl_uint| {
        let what = format!("the state {when} (0 is recording, 1 executable and 2 pending)");
        t.go_on(t.expect(what, &found, Allowed::exactly(state)))
    };
    expect("of a new command-buffer", ask()?, CL_COMMAND_BUFFER_STATE_RECORDING_KHR)?;
    recording.record(&blends.command(0), &[])?;
    expect("after a command", ask()?, CL_COMMAND_BUFFER_STATE_RECORDING_KHR)?;
    recording.finalize()?;
    expect("after finalizing", ask()?, CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR)?;

    let hold = Hold::new(t.context)?;
    let event = recording.enqueue(&[hold.event()])?;
    let (held, was_held) = (ask()?, hold.is_closed());
    hold.release()?;
    event.wait()?;
    recording.site.queue().finish()?;
    if was_held {
        let has_pending = recording.command_buffer.functions().revision < [0, 9, 8];
        let state = if has_pending { PENDING } else { CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR };
        expect("while an enqueue waits for a user event", held, state)?;
    }
    expect("after an enqueue is complete", ask()?, CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR)
}

fn properties(t: &Test<'_>) -> Result {
    let site = fit_site(&Site::of(t)?, 0)?;
    let ask = |list: &PropertyList| {
        let recording = Recording::on(&[&site], list)?;
        recording.finalize()?;
        Answer::ask(t, &recording.command_buffer, named!(CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR))
    };
    t.variant("null", || {
        let answer = ask(&PropertyList::default())?;
        // No properties may be given as nothing, or as the closing zero.
        answer.is_list::<u64>(if answer.size.values()[0] == 0 { &[] } else { &[0] })
    })?;
    let mut supported = 0;
    for (flag, has_it) in [
        (CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR, t.has(SIMULTANEOUS_USE)?),
        (CL_COMMAND_BUFFER_MUTABLE_KHR, t.has(MUTABLE)?),
        (CL_COMMAND_BUFFER_DEVICE_SIDE_SYNC_KHR, t.has(MULTI_DEVICE)? && has_native_sync(t)?),
    ] {
        supported |= if has_it { flag } else { 0 };
    }
    (0..=supported).filter(|flags| flags & !supported == 0).try_for_each(|flags| {
        let list = || with_flags(flags);
        t.variant(format_args!("flags{flags}"), || ask(&list())?.is_properties(&list()))
    })?;
    if t.has(MULTI_DEVICE)? && !has_native_sync(t)? {
        let list = with_flags(supported | CL_COMMAND_BUFFER_DEVICE_SIDE_SYNC_KHR);
        t.must_accept(&NATIVE_SYNC, || Recording::on(&[&site], &list))?;
    }
    Ok(())
}

fn has_native_sync(t: &Test<'_>) -> Result<bool> {
    let query = declared(named!(CL_DEVICE_COMMAND_BUFFER_NUM_SYNC_DEVICES_KHR));
    Ok(t.device.get::<cl_uint>(query)? > 0)
}

fn references(t: &Test<'_>) -> Result {
    let recording = Recording::new(&Site::of(t)?)?;
    let (buffer, query) =
        (&recording.command_buffer, named!(CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR));
    let count = || expect_counted(t, buffer, query, CommandBuffer::retain, CommandBuffer::release);
    count()?;
    recording.finalize()?;
    count()
}
