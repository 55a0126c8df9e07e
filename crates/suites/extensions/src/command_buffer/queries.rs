//! What a command-buffer says about itself. `command_buffer.query` tries each way of asking.

use fixtures::Site;
use fixtures::arguments::declared;
use fixtures::command_buffer::{
    BASE, MULTI_DEVICE, MUTABLE, MUTABLE_DISPATCH, Recording, SIMULTANEOUS_USE, fit_site,
    with_flags,
};
use fixtures::features;
use fixtures::properties::PropertyList;
use fixtures::query::{Answer, expect_counted, expect_handle, expect_value};
use harness::cl::sys::*;
use harness::cl::{CommandBuffer, Info, Provisional, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Hold, Result, Test};

use super::blends::{Blends, with_kernel};
use super::claims;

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
                .about("Asks a new command-buffer for its queues and its context."),
            "info_queues info_context",
        ),
        asking(
            with_kernel(Case::new("command_buffer.info.state", STATE, state))
                .about("Asks for the state as a command-buffer is finalized, held and run."),
            "info_state",
        ),
        asking(
            Case::new("command_buffer.info.properties", PROPERTIES, properties)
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
    })
}

fn has_native_sync(t: &Test<'_>) -> Result<bool> {
    let query = declared(named!(CL_DEVICE_COMMAND_BUFFER_NUM_SYNC_DEVICES_KHR));
    Ok(t.device.get::<cl_uint>(query)? > 0)
}

fn references(t: &Test<'_>) -> Result {
    let recording = Recording::new(&Site::of(t)?)?;
    let query = named!(CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR);
    expect_counted(
        t,
        &recording.command_buffer,
        query,
        CommandBuffer::retain,
        CommandBuffer::release,
    )
}
