//! The loop that programs of OpenCL C 1.x build on cmpxchg: load, compute, exchange, and try again.

use harness::rules::prelude::*;
use harness::{Case, Demand, Language, Local, Result, Test, Value};

use super::operation::Operation;
use super::sites::{SELECTIONS, sites};
use super::subjects::Subject;
use super::support::guarded;
use super::{group_size, range, source};

/// The load races with other items' calls, so the memory model promises nothing of it.
const FRESH_LOAD: Rule = Rule {
    id: "atomic.legacy_retry",
    text: "A volatile load sees what other work-items of the work-group have stored with cmpxchg, \
           so a loop of the two comes to an end, as programs assume.",
    section: opencl_c("atomic-legacy"),
    binds: Binds::Never,
    harm: Harm::WrongResult,
    khronos: Khronos::Only,
};

/// It follows the one program of these subjects' scripts.
const PROGRAM: usize = 1;
const MOST_ITEMS: usize = 1024;
/// With fresh loads, an item loses at most once to each other item.
const MOST_TRIES: u32 = 16 * MOST_ITEMS as u32;

fn is_due(subject: Subject) -> bool {
    subject.is_old() && subject.operations[0] == Operation::Strong
}

/// Gives the loop's rule and program to a case that has it.
pub fn declare(case: Case, subject: Subject) -> Case {
    if !is_due(subject) {
        return case;
    }
    let needs = sites(subject, SELECTIONS[0])[0].needs(subject);
    let program = source(Language::C12, move || guarded(&needs, include_str!("retry.cl")))
        .define("T", subject.object.name())
        .define("CMPXCHG", subject.function(Operation::Strong));
    case.also([FRESH_LOAD]).program(program)
}

pub fn run(t: &Test<'_>, subject: Subject) -> Result {
    if !is_due(subject) {
        return Ok(());
    }
    let kernel = t.kernel_of(PROGRAM, "retry")?;
    let (group, widest) = (group_size(t, &kernel, MOST_ITEMS, 0)?, t.work_group_size(&kernel)?);
    [("buffer", 0_u32), ("local", 1)].into_iter().try_for_each(|(memory, is_local)| {
        let draw = || {
            let (object, taken) = (t.input(&[0_u64])?, t.output::<u32>(group)?);
            let (is_local, tries, scratch) = (Value(is_local), Value(MOST_TRIES), Local(8));
            t.launch(&kernel, &range(1, group), &[&is_local, &tries, &object, &scratch, &taken])?;
            let (taken, all) = (t.read(&taken)?, vec![1; group]);
            t.under(&FRESH_LOAD, || t.expect_equal("the tickets that were drawn", &taken, &all))
        };
        t.variant(format!("retry-{memory}"), || t.at_limit(Demand::of_group(group, widest), draw))
    })
}
