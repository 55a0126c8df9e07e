//! A wait on an imported semaphore holds data back until the exported one is signaled.

use fixtures::Site;
use fixtures::arguments::handle;
use fixtures::command::Submission;
use fixtures::events::expect_complete;
use fixtures::external_semaphore::{
    HandleType, IMPORTS_SYNC, OPAQUE_FD, REIMPORT, SYNC_FD, reimport, signaled_fd,
};
use fixtures::semaphore::Operation::Wait;
use harness::cl::Semaphore;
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
    khronos: Khronos::Not,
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
        row("one_queue", "in one queue", "simple_1 reuse", One, Passage { has_one_queue: true, ..PLAIN }),
        row("one_context", "in two queues of one context", "cross_queues_io import_export reuse", One, PLAIN),
        row("two_contexts", "in two contexts", "cross_context cross_queues_io2", Two, PLAIN),
        row("out_of_order", "in two out-of-order queues", "cross_queues_ooo", One, loose),
        row("signal_list", "two are signaled in one call", "multi_signal", Two, Passage { signals_together: true, ..two }),
        row("wait_on_list", "two are waited on in one call", "multi_wait", Two, Passage { waits_together: true, ..two }),
    ];
    let others = [
        Case::new("external.order.opaque_fd.between_imports", ONE_PAYLOAD, between_imports)
            .about("Imports a semaphore into two contexts, releases it, and passes data both ways.")
            .requires(OPAQUE_FD.both_ways.iter().copied()),
        claims(Case::new("external.order.sync_fd.reimport", ORDER, reimports)
            .about("Imports each new sync fd into one semaphore again.")
            .requires(SYNC_FD.both_ways.iter().copied().chain([REIMPORT])), "reuse"),
        Case::new("external.order.sync_fd.signaled", SIGNALED_FD, signaled)
            .about("Waits on an import of the sync fd -1.").requires([IMPORTS_SYNC]),
    ];
    rows.into_iter().flatten().chain(others.map(|case| case.family("external.order"))).collect()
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

fn signaled(t: &Test<'_>) -> Result {
    let site = Site::of(t)?;
    let semaphore = SYNC_FD.import(&site, signaled_fd())?;
    let wait = || {
        let event = Wait.enqueue(&Submission::new(&site), &[&semaphore])?;
        event.wait()?;
        expect_complete(t, "a wait on the sync fd -1", &event)
    };
    wait()?;
    if t.has(REIMPORT)? {
        reimport(semaphore.functions(), handle(&semaphore), signaled_fd())?;
        wait()?;
    }
    Ok(())
}
