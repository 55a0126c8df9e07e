//! One valid use of each command, and that each waits for its wait list.

use fixtures::Site;
use fixtures::command::{Command, Kind, Prepared};
use fixtures::events::expect_to_wait;
use fixtures::features::SVM;
use fixtures::memory::{Memory, Storage};
use fixtures::query::expect_value;
use harness::cl::sys::*;
use harness::cl::{Version, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

const WAITS: Rule = Rule {
    id: "svm.wait_list",
    text: "A command on shared virtual memory starts only after its wait list, does its work, and \
           has an event of its own command type.",
    section: api("_shared_virtual_memory"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

/// Of each allocation.
pub const BYTES: usize = 1024;
/// Of the region that a command works on.
pub const SIZE: usize = 256;

pub fn prepare(t: &Test<'_>, site: &Site, storage: Storage, kind: Kind) -> Result<Prepared> {
    let memory = |stream: u64| Memory::random(t, site, storage, stream, BYTES);
    let (src, dst) = (memory(0)?, memory(1)?);
    let mut command = Command::between(kind, &src, &dst);
    command.region[0] = SIZE;
    Prepared::new(command, src, dst)
}

pub fn cases() -> Vec<Case> {
    vec![
        case("memcpy", Kind::SvmMemcpy, "test_svm:svm_enqueue_api"),
        case("fill", Kind::SvmMemFill, "test_svm:svm_enqueue_api"),
        case("map", Kind::SvmMap, "test_svm:svm_enqueue_api"),
        case("unmap", Kind::SvmUnmap, "test_svm:svm_enqueue_api"),
        case("migrate", Kind::SvmMigrate, "test_svm:svm_migrate"),
        case("free", Kind::SvmFree, "test_svm:svm_enqueue_api"),
    ]
}

#[track_caller]
fn case(name: &str, kind: Kind, claim: &str) -> Case {
    Case::new(format!("svm.wait_list.{name}"), WAITS, move |t| waits(t, kind))
        .about(format!("Holds {} on a user event, and then checks its work.", kind.function()))
        .call(kind.function())
        .family("svm.wait_list")
        .requires([SVM].into_iter().chain(kind.requirement()))
        .khronos(claim)
}

fn waits(t: &Test<'_>, kind: Kind) -> Result {
    let mut prepared = prepare(t, &Site::of(t)?, Storage::COARSE_SVM, kind)?;
    let event = expect_to_wait(t, &t.queue, |after| {
        prepared.command.submission.wait_for(after);
        prepared.enqueue()
    })?;
    // A migration had no type of its own before OpenCL 3.0.
    if kind != Kind::SvmMigrate || t.version >= Version(3, 0) {
        t.go_on(expect_value(t, &event, named!(CL_EVENT_COMMAND_TYPE), kind.command_type().value))?;
    }
    prepared.expect_done(t)
}
