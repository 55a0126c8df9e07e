//! A wait on an imported semaphore holds data back until the exported one is signaled.

use fixtures::Site;
use fixtures::arguments::{List, handle};
use fixtures::command::Submission;
use fixtures::events::expect_complete;
use fixtures::external_semaphore::{
    HandleType, IMPORTS_SYNC, OPAQUE_FD, REIMPORT, SYNC_FD, reimport, signaled_fd,
};
use fixtures::features::OUT_OF_ORDER;
use fixtures::semaphore::Operation::{Signal, Wait};
use fixtures::semaphore::{binary, device_list};
use harness::cl::sys::*;
use harness::cl::{Host, Semaphore};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::claims;
use crate::passage::{PLAIN, Passage};

const ORDER: Rule = Rule {
    id: "external.semaphore_order",
    text: "A wait on a semaphore that was imported from another ends only after the other's \
           signal, in whichever context it is.",
    section: api("_importing_semaphore_external_handles"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const ONE_PAYLOAD: Rule = Rule {
    id: "external.one_payload",
    text: "All semaphores that share a payload by opaque fd act as one, also once the one that \
           exported it has been released.",
    khronos: Khronos::Not,
    ..ORDER
};

const SIGNALED_FD: Rule = Rule {
    id: "external.signaled_fd",
    text: "The sync fd -1 is imported as a semaphore that has been signaled already.",
    section: api("CL_SEMAPHORE_HANDLE_SYNC_FD_KHR"),
    harm: Harm::ValidProgramFails,
    ..ORDER
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Contexts {
    One,
    Two,
}

#[track_caller]
fn row(name: &str, words: &str, tests: &str, contexts: Contexts, passage: Passage) -> [Case; 2] {
    let source = std::panic::Location::caller();
    [OPAQUE_FD, SYNC_FD].map(|by| {
        let body = move |t: &Test<'_>| pass(t, by, contexts, passage);
        let case = Case::new(format!("external.order.{}.{name}", by.name), ORDER, body)
            .about(format!(
                "Signals behind a held command, and waits on an import by {}: {words}.",
                by.name
            ))
            .declared_at(source)
            .family("external.order")
            .requires(by.both_ways.iter().copied().chain(passage.requirement()));
        claims(case, tests)
    })
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    use Contexts::*;
    let loose = Passage { is_out_of_order: true, has_wait_lists: true, ..PLAIN };
    let two = Passage { semaphores: 2, ..PLAIN };
    let rows = [
        row("one_queue", "in one queue", "import_export", One, Passage { has_one_queue: true, ..PLAIN }),
        row("one_context", "in two queues of one context", "", One, PLAIN),
        row("two_contexts", "in two contexts", "cross_context", Two, PLAIN),
        row("out_of_order", "in two out-of-order queues", "", One, loose),
        row("signal_list", "two are signaled in one call", "", Two, Passage { signals_together: true, ..two }),
        row("wait_on_list", "two are waited on in one call", "", Two, Passage { waits_together: true, ..two }),
    ];
    let others = [
        Case::new("external.order.opaque_fd.between_imports", ONE_PAYLOAD, between_imports)
            .about("Imports a semaphore into two contexts, releases it, and passes data both ways.")
            .requires(OPAQUE_FD.both_ways.iter().copied()),
        Case::new("external.order.sync_fd.reimport", ORDER, reimports)
            .about("Imports each new sync fd into one semaphore again.")
            .requires(SYNC_FD.both_ways.iter().copied().chain([REIMPORT])),
        claims(Case::new("external.order.sync_fd.signaled", SIGNALED_FD, signaled)
            .about("Waits on imports of the sync fd -1, alone and in a list, in each kind of queue.")
            .requires([IMPORTS_SYNC]), "simple_1 reuse multi_wait cross_queues_io2"),
    ];
    let late = [OPAQUE_FD, SYNC_FD].map(|by| {
        let case = Case::new(format!("external.order.{}.after_signal", by.name), ORDER, move |t| after_signal(t, by))
            .about(format!("Exports by {} after a signal that is not flushed, and waits on the import.", by.name))
            .requires(by.both_ways.iter().copied());
        claims(case, "import_export cross_context")
    });
    let others = others.into_iter().chain(late).map(|case| case.family("external.order"));
    rows.into_iter().flatten().chain(others).collect()
}

fn pass(t: &Test<'_>, by: HandleType, contexts: Contexts, passage: Passage) -> Result {
    let from = Site::of(t)?;
    let to = if contexts == Contexts::Two { Site::apart(t)? } else { from.clone() };
    let made = (0..passage.semaphores).map(|_| Ok(by.exportable(&from)?));
    let exported: Vec<Semaphore> = made.collect::<Result<_>>()?;
    let mut import = |it: usize| Ok(by.import(&to, by.export(t, &exported[it])?)?);
    if by.is_sync_fd() {
        return passage.check(t, [&from, &to], &exported, &mut import);
    }
    let imported: Vec<Semaphore> = (0..exported.len()).map(import).collect::<Result<_>>()?;
    passage.check(t, [&from, &to], &exported, &mut |it| Ok(imported[it].retain()?))
}

fn between_imports(t: &Test<'_>) -> Result {
    let (one, other) = (Site::of(t)?, Site::apart(t)?);
    let exported = OPAQUE_FD.exportable(&one)?;
    let import = |site: &Site| -> Result<_> {
        Ok([OPAQUE_FD.import(site, OPAQUE_FD.export(t, &exported)?)?])
    };
    let (here, there) = (import(&one)?, import(&other)?);
    exported.release()?;
    t.variant("there", || PLAIN.check(t, [&one, &other], &here, &mut |_| Ok(there[0].retain()?)))?;
    t.variant("back", || PLAIN.check(t, [&other, &one], &there, &mut |_| Ok(here[0].retain()?)))
}

fn reimports(t: &Test<'_>) -> Result {
    let (from, to) = (Site::of(t)?, Site::apart(t)?);
    let (exported, imported) = ([SYNC_FD.exportable(&from)?], SYNC_FD.import(&to, signaled_fd())?);
    PLAIN.check(t, [&from, &to], &exported, &mut |_| {
        reimport(imported.functions(), handle(&imported), SYNC_FD.export(t, &exported[0])?)?;
        Ok(imported.retain()?)
    })
}

/// With a new queue of each kind that the device has, and a name for it.
fn queues(t: &Test<'_>) -> Result<Vec<(&'static str, Site)>> {
    let site = Site::of(t)?;
    let mut all = vec![("in_order", site.with_properties(0)?)];
    if t.has(OUT_OF_ORDER)? {
        all.push(("out_of_order", site.with_properties(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)?));
    }
    Ok(all)
}

fn after_signal(t: &Test<'_>, by: HandleType) -> Result {
    let pass = |from: &Site, to: &Site| {
        let exported = by.exportable(from)?;
        let functions = exported.functions();
        Signal.enqueue_plainly(functions, from, &List::of([handle(&exported)]), &[])?;
        // There may be more room than the handle needs.
        let mut export = by.export_of(&exported, t.device);
        (export.size, export.fd) = (size_of::<cl_properties>(), Host::of(&[0; 2]));
        export.make()?;
        let imported = by.import(to, export.into_fd())?;
        let list = List::of([handle(&imported)]);
        let waited = Wait.enqueue_list(functions, &Submission::new(to), &list, &[])?;
        from.queue().flush()?;
        [to, from].iter().try_for_each(|site| site.queue().finish())?;
        expect_complete(t, "the wait on the import", &waited)
    };
    queues(t)?.iter().try_for_each(|(name, site)| t.variant(name, || pass(site, site)))?;
    t.variant("two_contexts", || pass(&Site::of(t)?, &Site::apart(t)?))
}

fn signaled(t: &Test<'_>) -> Result {
    for (name, site) in queues(t)? {
        t.variant(name, || wait_on_signaled(t, &site, false))?;
        t.variant(format_args!("{name}-list"), || wait_on_signaled(t, &site, true))?;
    }
    Ok(())
}

/// The first of a list of two names its device.
fn wait_on_signaled(t: &Test<'_>, site: &Site, is_list: bool) -> Result {
    let mut semaphores = vec![SYNC_FD.import(site, signaled_fd())?];
    if is_list {
        let properties = SYNC_FD.importing(signaled_fd()).into_iter();
        semaphores.insert(0, binary(site, properties.chain(device_list([handle(t.device)])))?);
    }
    for round in 0..if t.has(REIMPORT)? { 3 } else { 1 } {
        for semaphore in semaphores.iter().filter(|_| round > 0) {
            reimport(semaphore.functions(), handle(semaphore), signaled_fd())?;
        }
        let event = Wait.enqueue(&Submission::new(site), &Vec::from_iter(&semaphores))?;
        event.wait()?;
        expect_complete(t, format_args!("wait {round} on the sync fd -1"), &event)?;
    }
    Ok(())
}
