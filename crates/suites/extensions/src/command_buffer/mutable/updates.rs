//! Updates of each field, alone and together, and how long they last.

use fixtures::Site;
use fixtures::command_buffer::{MUTABLE_DISPATCH, fit_site, updatable_fields};
use fixtures::features;
use fixtures::properties::{Item, PropertyList, constant};
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Info, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Argument, Case, Requirement, Result, Test};

use super::arguments::unused_buffers;
use super::claims;
use super::dispatch::Change::{self, *};
use super::dispatch::*;

pub const UPDATE: Rule = Rule {
    id: "command_buffer.update",
    text: "An update changes the fields that it gives, of the commands that it names, for every \
           later enqueue, and changes nothing else.",
    section: api("clUpdateMutableCommandsKHR"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const ANY_GLOBAL_SIZE: Rule = Rule {
    id: "command_buffer.update.any_global_size",
    text: "A launch that was recorded with no local size takes any new global size, though no \
           sentence says that the driver must then choose its work-groups again.",
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
    ..UPDATE
};

const APART: Rule = Rule {
    id: "command_buffer.update.apart_from_kernel",
    text: "An update does not change the kernel object, nor does clSetKernelArg change an updated \
           command.",
    section: api("mutable-commands"),
    ..UPDATE
};

const DEFERRED: Rule = Rule {
    id: "command_buffer.update.deferred",
    text: "A launch whose arguments can be updated may be recorded without them. Its \
           command-buffer is then finalized, and not executable, until updates have set them all.",
    section: api("CL_COMMAND_BUFFER_STATE_FINALIZED_KHR"),
    ..UPDATE
};

/// `opencl-sys` has 0x1287 for it.
pub const ASSERTS_OF_ALL: Named<cl_properties> =
    Named { value: 0x12B7, name: "CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR" };

features! {
    pub ASSERTS "assertions about updates, of revision 0.9.1"
        |d, _| Ok(MUTABLE_DISPATCH.revision(d)? >= Some([0, 9, 1]));
    pub LATE_ARGUMENTS "arguments that are set after recording, of revision 0.9.5"
        |d, _| Ok(MUTABLE_DISPATCH.revision(d)? >= Some([0, 9, 5]));
}

/// The updates before each enqueue. Each update is a list of changes.
type Rounds = &'static [&'static [&'static [Change]]];

#[track_caller]
fn row(name: &str, needs: &[Requirement], words: &str, tests: &str, rounds: Rounds) -> Case {
    let gives_buffer =
        rounds.iter().copied().flatten().copied().flatten().any(|it| matches!(it, Out(_)));
    let body = move |t: &Test<'_>| {
        if gives_buffer && updatable_fields(t.device)? & ARGUMENTS != 0 {
            t.variant("unused_buffers", || unused_buffers(t))?;
        }
        for it in 1..=3 {
            t.variant(format_args!("{it}d"), || in_rounds(t, State::first(it), rounds))?;
        }
        [1, 3].into_iter().try_for_each(|it| {
            t.variant(format_args!("{it}d-bare"), || in_rounds(t, State::bare(it), rounds))
        })
    };
    let about = format!(
        "Updates {words}, in 1D to 3D, with and without the optional arguments of recording."
    );
    claims(case("update", name, UPDATE, needs, body).about(about).also([ANY_GLOBAL_SIZE]), tests)
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    vec![
        row("global_offset", &[NEW_OFFSET], "the global offset", "mutable_dispatch_global_offset",
            &[&[&[Offset([9, 3, 2])]], &[&[Offset([0, 0, 0])]]]),
        row("global_size", &[NEW_GLOBAL], "the global size, up and down", "mutable_dispatch_global_size",
            &[&[&[Global([12, 6, 3])]], &[&[Global([2, 2, 1])]]]),
        row("local_size", &[NEW_LOCAL], "the local size, up and down", "mutable_dispatch_local_size",
            &[&[&[Local([4, 1, 2])]], &[&[Local([1, 4, 1])]]]),
        row("work_dim", &[NEW_GLOBAL], "the global size with work_dim given", "mutable_dispatch_work_dim",
            &[&[&[SameDimensions, Global([8, 2, 4])]]]),
        row("value", &[NEW_ARGUMENTS], "an argument that is a number",
            "mutable_dispatch_pod_arguments mutable_dispatch_updates_persist",
            &[&[&[Value(0xFFFF_0001)]], &[&[Value(0)]]]),
        row("buffer", &[NEW_ARGUMENTS], "the buffers that are written and read", "mutable_dispatch_global_arguments",
            &[&[&[Out(1)]], &[&[Src(Some(1))]], &[&[Src(Some(0)), Out(2)]]]),
        row("null_buffer", &[NEW_ARGUMENTS], "a buffer to NULL and back", "mutable_dispatch_null_arguments",
            &[&[&[Src(None)]], &[&[Src(Some(1))]]]),
        row("arguments_in_turn", &[NEW_ARGUMENTS], "each argument in a call of its own before one enqueue",
            "mutable_command_iterative_arg_update",
            &[&[&[Value(1)], &[Out(3)], &[Src(Some(1))]]]),
        row("overwritten", &[MOVABLE], "each field twice before one enqueue", "mutable_command_overwrite_update",
            &[&[&[Value(1), Out(1), Offset([3, 3, 1])], &[Value(2), Out(2), Offset([7, 0, 2])]]]),
        row("all_at_once", &[], "every field that the device can, in one config", "mutable_command_full_dispatch mutable_dispatch_local_size",
            &[&[&[Offset([5, 2, 0]), Global([8, 4, 4]), Local([1, 2, 2]), Out(1), Src(Some(1)), Value(3)]]]),
        row("one_by_one", &[], "every field that the device can, with enqueues between them", "",
            &[&[&[Offset([5, 2, 0])]], &[&[Value(3)]], &[&[Global([8, 4, 4])]], &[&[Local([1, 2, 2])]], &[&[Out(1)]]]),
        claims(case("update", "several_commands", UPDATE, &[MOVABLE], several_commands)
            .about("Updates one of three launches of one kernel, and then two in one call."),
            "mutable_command_multiple_dispatches"),
        claims(case("update", "several_kernels", UPDATE, &[NEW_ARGUMENTS], several_kernels)
            .about("Updates other arguments of the launches of two kernels, in one call."),
            "mutable_command_multiple_dispatches"),
        case("update", "default_fields", UPDATE, &[MOVABLE], default_fields)
            .about("Updates a launch that was recorded with no properties."),
        claims(case("update", "apart_from_kernel", APART, &[NEW_ARGUMENTS], apart_from_kernel)
            .about("Launches an updated command's kernel by itself, and then sets its arguments."),
            "mutable_dispatch_set_kernel_arg"),
        claims(case("update", "deferred", DEFERRED, &[NEW_ARGUMENTS, LATE_ARGUMENTS], deferred)
            .about("Records a launch with no arguments or with one, and sets the rest in two updates.")
            .provokes("clEnqueueCommandBufferKHR", CL_INVALID_OPERATION),
            "mutable_dispatch_defer_arguments"),
        claims(case("update", "no_more_groups", UPDATE, &[ASSERTS, NEW_GLOBAL], no_more_groups)
            .about("Lowers the global size, having promised no more work-groups in each way."),
            "command_buffer_with_no_additional_work_groups ndrange_with_no_additional_work_groups \
             ndrange_command_buffer_with_no_additional_work_groups"),
    ]
}

/// Changes that the device cannot make are left out. Each round is enqueued twice.
fn in_rounds(t: &Test<'_>, first: State, rounds: Rounds) -> Result {
    let all_changes = rounds.iter().copied().flatten().copied().flatten();
    let fields = updatable_fields(t.device)? & all_changes.fold(0, |all, it| all | it.field());
    let mut all = Dispatches::new(t, &[first], fields)?;
    // In two dimensions the first update comes before any enqueue.
    if first.dimensions != 2 {
        all.expect_run(t, "before any update")?;
    }
    for (round, updates) in (1..).zip(rounds) {
        for changes in *updates {
            let possible = changes.iter().copied().filter(|it| it.field() & !fields == 0);
            let changes = Vec::from_iter(possible);
            let mut update = || all.update(&[(0, &changes)]);
            match first.is_bare && changes.iter().any(|it| it.field() == GLOBAL) {
                true => t.must_accept(&ANY_GLOBAL_SIZE, update)?,
                false => update()?,
            }
        }
        all.expect_run(t, &format!("after round {round} of updates"))?;
        all.expect_run(t, &format!("at the second enqueue after round {round} of updates"))?;
    }
    Ok(())
}

fn several_commands(t: &Test<'_>) -> Result {
    let elsewhere = [Change::elsewhere(t, 0)?, Change::elsewhere(t, 1)?, Change::elsewhere(t, 2)?];
    let mut all = Dispatches::empty(t, &fit_site(&Site::of(t)?, 0)?, &mutable())?;
    let kernel = all.kernel(t, &State::first(2))?;
    for n in 0..3 {
        let state = State::first(2).after(&[Global([4, 6 - 2 * n, 1]), Value(n as u32)]);
        all.set_arguments(&kernel, &state)?;
        all.record_kernel(kernel.retain()?, state, updatable(elsewhere[0].field()))?;
    }
    all.expect_run(t, "before any update")?;
    all.update(&[(1, &elsewhere[..1])])?;
    all.expect_run(t, "after an update of the second launch")?;
    all.update(&[(2, &elsewhere[1..2]), (0, &elsewhere[2..])])?;
    all.expect_run(t, "after one update of the third launch and the first")
}

fn several_kernels(t: &Test<'_>) -> Result {
    let states = [State::first(1), State::bare(1).after(&[Out(1)])];
    let mut all = Dispatches::new(t, &states, ARGUMENTS)?;
    all.expect_run(t, "before any update")?;
    all.update(&[(0, &[Value(1)]), (1, &[Out(2), Src(Some(1))])])?;
    all.expect_run(t, "after one update of both launches")
}

fn default_fields(t: &Test<'_>) -> Result {
    let mut all = Dispatches::empty(t, &fit_site(&Site::of(t)?, 0)?, &mutable())?;
    all.record(t, State::first(3), PropertyList::default())?;
    all.recording.finalize()?;
    all.update(&[(0, &[Change::elsewhere(t, 0)?])])?;
    all.expect_run(t, "after an update")
}

fn apart_from_kernel(t: &Test<'_>) -> Result {
    let first = State::first(1);
    let mut all = Dispatches::new(t, &[first], ARGUMENTS)?;
    all.update(&[(0, &[Out(1), Value(1)])])?;
    t.queue.launch(&all.kernels[0], &first.range(), &[])?;
    all.ran(first);
    all.expect(t, "after a launch of the kernel object")?;
    let set = first.after(&[Out(2), Src(Some(1)), Value(2)]);
    all.set_arguments(&all.kernels[0], &set)?;
    all.expect_run(t, "after clSetKernelArg")?;
    all.update(&[(0, &[Value(3)])])?;
    all.expect_run(t, "after clSetKernelArg and an update of another argument")?;
    t.queue.launch(&all.kernels[0], &first.range(), &[])?;
    all.ran(set);
    all.expect(t, "after clSetKernelArg, an update, and a launch of the kernel object")
}

fn deferred(t: &Test<'_>) -> Result {
    t.variant("none_set", || set_late(t, false))?;
    t.variant("one_set", || set_late(t, true))
}

fn set_late(t: &Test<'_>, has_source: bool) -> Result {
    let mut all = Dispatches::empty(t, &fit_site(&Site::of(t)?, 0)?, &mutable())?;
    let kernel = fixtures::kernels::kernel(t, "report")?;
    if has_source {
        all.sources[0].set(&kernel, 1)?;
    }
    all.record_kernel(kernel, State::first(1), updatable(ARGUMENTS))?;
    all.recording.finalize()?;
    let expect_state = |all: &Dispatches, when: &str, state: cl_uint| {
        let found = all.recording.command_buffer.info(named!(CL_COMMAND_BUFFER_STATE_KHR))?;
        let what = format!("the state {when} (1 is executable, and 2 finalized)");
        t.go_on(t.expect(what, &found, Allowed::exactly(state)))
    };
    expect_state(&all, "before any update", CL_COMMAND_BUFFER_STATE_FINALIZED_KHR)?;
    all.update(&[(0, if has_source { &[Out(1)] } else { &[Out(1), Src(None)] })])?;
    expect_state(&all, "with one argument unset", CL_COMMAND_BUFFER_STATE_FINALIZED_KHR)?;
    // The unset argument is a number, so a driver that runs the kernel comes to no harm.
    let what = "clEnqueueCommandBufferKHR while an argument is unset";
    t.expect_error(what, &[CL_INVALID_OPERATION], || all.recording.enqueue(&[]))?;
    all.update(&[(0, &[Value(5)])])?;
    expect_state(&all, "with every argument set", CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR)?;
    all.expect_run(t, "after both updates")
}

/// The promise, as a property of this name.
pub fn no_more_groups_as(name: Named<cl_properties>) -> [Item; 2] {
    [constant(name), constant(named!(CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR))]
}

fn no_more_groups(t: &Test<'_>) -> Result {
    let ways = [("command_buffer", true, false), ("command", false, true), ("both", true, true)];
    ways.into_iter().try_for_each(|(name, of_all, of_one)| {
        t.variant(name, || {
            let given = |is_given: bool, name| {
                no_more_groups_as(name).into_iter().filter(move |_| is_given)
            };
            let properties = mutable().and(given(of_all, ASSERTS_OF_ALL));
            let mut all = Dispatches::empty(t, &fit_site(&Site::of(t)?, 0)?, &properties)?;
            let own = given(of_one, named!(CL_MUTABLE_DISPATCH_ASSERTS_KHR));
            all.record(
                t,
                State::first(3).after(&[Global([12, 6, 3])]),
                updatable(GLOBAL).and(own),
            )?;
            all.expect_run(t, "before any update")?;
            [[4, 2, 2], [12, 6, 3]].into_iter().try_for_each(|global| {
                all.update(&[(0, &[Global(global)])])?;
                all.expect_run(t, &format!("after an update to the global size {global:?}"))
            })
        })
    })
}
