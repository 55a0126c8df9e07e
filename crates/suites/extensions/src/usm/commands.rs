//! Copies, fills and hints: with every pair of their features, at large sizes, and as commands
//! with events.

use fixtures::Site;
use fixtures::command::table::{Row, WORK_IS_DONE, enqueue, expect_work_done, row};
use fixtures::command::{Command, Kind, Prepared};
use fixtures::events::expect_to_wait;
use fixtures::features::pattern_sizes;
use fixtures::memory::{Memory, Storage, random_bytes};
use fixtures::query::expect_value;
use fixtures::sequence::{USM_OPERATIONS, pairs_case, sizes_case};
use fixtures::usm::{EXTENSION, UsmType};
use harness::cl::sys::*;
use harness::cl::{named, trace};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::{RULE, of_types};

const ANY_REGION: Rule = Rule {
    id: "usm.any_region",
    text: "A copy, a fill or a kernel changes the bytes of its region and no others, wherever that \
           lies in whichever type of allocation, and however large it is.",
    ..RULE
};

const WAITS: Rule = Rule {
    id: "usm.waits",
    text: "A command on unified shared memory starts only once its wait list is complete, and its \
           event has the type of that command.",
    ..RULE
};

const HINT: Rule = Rule {
    id: "usm.hint",
    text: "A migration or an advice does not change what an allocation holds.",
    ..RULE
};

const TO_DEVICE: Rule = Rule {
    id: "usm.migrate_to_device",
    text: "A migration with no flags is valid.",
    binds: Binds::SinceRevision(EXTENSION, [1, 2, 0]),
    harm: Harm::ValidProgramFails,
    ..RULE
};

const DEVICE: Storage = Storage::Usm(UsmType::Device);
const SHARED: Storage = Storage::Usm(UsmType::Shared);

pub const COPY: &Row = &row("copy", Kind::UsmMemcpy, DEVICE, DEVICE);
pub const FILL: &Row = &row("fill", Kind::UsmMemFill, Storage::Host, DEVICE);
pub const MIGRATE: &Row = &row("migrate", Kind::UsmMigrate, Storage::Host, SHARED);
pub const ADVISE: &Row = &row("advise", Kind::UsmAdvise, Storage::Host, SHARED);

const READ: &Row = &row("read", Kind::UsmMemcpy, DEVICE, Storage::Host);
const WRITE: &Row = &row("write", Kind::UsmMemcpy, Storage::Host, DEVICE);

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for operation in USM_OPERATIONS {
        cases.push(pairs_case("usm.pairs", ANY_REGION, operation));
        cases.push(sizes_case("usm.size", ANY_REGION, operation));
    }
    cases.extend([COPY, READ, WRITE, FILL, MIGRATE].map(|row| {
        let about =
            format!("Holds {} on a user event, and then checks its work.", row.kind.function());
        row.case("usm.wait_list", WAITS, waits).about(about).also([WORK_IS_DONE])
    }));
    let about = "Fills a part of a TYPE allocation with a pattern of each size.";
    cases.extend(of_types(&UsmType::ALL, ["fill", "patterns"], ANY_REGION, about, patterns));
    cases.extend([
        MIGRATE
            .case("usm.hint", HINT, migrate)
            .about("Migrates to the host and to the device.")
            .also([TO_DEVICE]),
        ADVISE.case("usm.hint", HINT, advise).about("Gives the advice 0, which may be refused."),
    ]);
    cases
}

fn waits(t: &Test<'_>, row: &'static Row) -> Result {
    let mut prepared = row.prepare(t)?;
    let event = expect_to_wait(t, &t.queue, |after| enqueue(&mut prepared, &t.queue, after))?;
    t.go_on(expect_value(t, &event, named!(CL_EVENT_COMMAND_TYPE), row.kind.command_type().value))?;
    expect_work_done(t, prepared)
}

fn patterns(t: &Test<'_>, of: UsmType) -> Result {
    pattern_sizes(t)?.try_for_each(|size| {
        t.variant(format_args!("pattern{size}"), || {
            let mut dst = Memory::random(t, &Site::of(t)?, Storage::Usm(of), 0, 41 * size)?;
            let mut fill = Command::between(Kind::UsmMemFill, &dst, &dst);
            (fill.dst.origin[0], fill.region[0]) = (3 * size, 37 * size);
            fill.set_pattern(&random_bytes(t, 1, size));
            // SAFETY: a fill uses no host memory once it is enqueued.
            unsafe { fill.enqueue() }?;
            fill.apply(&[], dst.bytes_mut());
            dst.expect(t, "the allocation after the fill")
        })
    })
}

fn expect_hinted(t: &Test<'_>, prepared: Prepared) -> Result {
    t.queue.finish()?;
    prepared.expect_done(t)
}

fn migrate(t: &Test<'_>, row: &'static Row) -> Result {
    t.variant("to_host", || {
        let mut prepared = row.prepare(t)?;
        prepared.enqueue()?;
        expect_hinted(t, prepared)
    })?;
    // Earlier revisions call it invalid.
    if t.is_bound_by(&TO_DEVICE)? {
        t.variant("to_device", || {
            let mut prepared = row.prepare(t)?;
            prepared.command.flags = 0;
            t.must_accept(&TO_DEVICE, || Ok(prepared.enqueue()?))?;
            expect_hinted(t, prepared)
        })?;
    }
    Ok(())
}

/// The extension defines no advice at all.
fn advise(t: &Test<'_>, row: &'static Row) -> Result {
    let mut prepared = row.prepare(t)?;
    match trace::expecting(&[CL_SUCCESS, CL_INVALID_VALUE], || prepared.enqueue()) {
        Err(error) if error.code() != Some(CL_INVALID_VALUE) => Err(error.into()),
        _ => expect_hinted(t, prepared),
    }
}
