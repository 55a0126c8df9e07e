//! After any command, every object that it used can still be destroyed.

use fixtures::Site;
use fixtures::features::V3_0;
use fixtures::memory::{Storage, watch};
use fixtures::sequence::{
    Class, Form, OPERATIONS, Operation, QueueKind, Run, Sequence, WithKernels,
};
use harness::cl::call;
use harness::rules::prelude::*;
use harness::{Callbacks, Case, Effort, Result, Rng, Test};

const MEMORY_GOES: Rule = Rule {
    id: "endurance.destroyed.memory",
    text: "A memory object is deleted once it is released and the commands that used it have \
           finished, whichever commands those were.",
    section: api("clReleaseMemObject"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

const CONTEXT_GOES: Rule = Rule {
    id: "endurance.destroyed.context",
    text: "A context is deleted once it and all its objects are released, whichever commands ran \
           in it.",
    section: api("clReleaseContext"),
    ..MEMORY_GOES
};

pub fn cases() -> Vec<Case> {
    let case = |operation: &'static Operation| {
        let about = format!("Releases all that {} has used, and awaits its end.", operation.name);
        operation.case("endurance.destroyed", MEMORY_GOES, memories).about(about)
    };
    let mut cases: Vec<Case> =
        OPERATIONS.iter().filter(|it| !it.uses(Class::Svm)).map(case).collect();
    let effort = Effort { seconds: 3.0, ..Effort::SMALL };
    cases.push(
        Case::new("endurance.destroyed.context", CONTEXT_GOES, contexts)
            .about("Does each command in a context of its own, and awaits the end of that.")
            .requires([V3_0])
            .with_kernels()
            .efforts(effort, effort),
    );
    cases
}

/// Does the operation twice, the second time behind the first in another queue.
fn sequence_of(t: &Test<'_>, operation: &'static Operation, form: Option<Form>) -> Sequence {
    let mut sequence = Sequence::new(&[QueueKind::InOrder, QueueKind::Profiling], t.rng(0).u64(..));
    let forms = operation.classes().map(|class| form.filter(|_| class == Some(Class::Buffer)));
    let (rng, request) = (&mut Rng::with_seed(1), sequence.request(operation, forms, 3004));
    sequence.add_step(rng, request);
    let second = sequence.add_step(rng, request);
    (second.queue, second.is_blocking) = (1, operation.kind().can_block());
    sequence
}

fn memories(t: &Test<'_>, operation: &'static Operation) -> Result {
    let forms = ["buffer", "use_host_ptr", "sub_buffer"].map(Form::named);
    let count = if operation.uses(Class::Buffer) { forms.len() } else { 1 };
    forms[..count].iter().try_for_each(|form| {
        t.variant(if count > 1 { form.name } else { "image" }, || {
            let (log, sequence) = (Callbacks::default(), sequence_of(t, operation, Some(*form)));
            // A driver may keep finished commands, and their objects, for as long as their queue.
            let run = Run::new(t, &Site::of(t)?.on(t.device)?, &sequence)?;
            let objects = run.memories.values().filter(|memory| memory.storage != Storage::Host);
            let objects = objects.flat_map(|memory| memory.parent.iter().chain([memory.object()]));
            let count = objects.map(|it| watch(it, &log, 1)).collect::<Result<Vec<()>>>()?.len();
            run.complete_unchecked()?;
            t.expect_calls("destructor calls once all is released", &log, &vec![(1, 0); count])
        })
    })
}

fn contexts(t: &Test<'_>) -> Result {
    for operation in OPERATIONS {
        if !operation.is_supported(t)? {
            continue;
        }
        t.variant(operation.name, || {
            let (log, site) = (Callbacks::default(), Site::apart(t)?);
            let (function, listener) =
                (Callbacks::on_object(), log.listener(1, Some(site.context().as_ref())));
            // SAFETY: the listener is never freed.
            unsafe { call!(clSetContextDestructorCallback(site.context(), function, listener)) }?;
            Run::new(t, &site, &sequence_of(t, operation, None))?.complete_unchecked()?;
            drop(site);
            t.expect_calls("destructor calls of the context", &log, &[(1, 0)])
        })?;
    }
    Ok(())
}
