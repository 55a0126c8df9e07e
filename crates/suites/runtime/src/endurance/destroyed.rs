//! After any command, every object that it used can still be destroyed.

use fixtures::Site;
use fixtures::command::table::{COMMANDS, Row};
use fixtures::events::{ended_event, listen};
use fixtures::features::V3_0;
use fixtures::memory::{Memory, Storage, watch};
use fixtures::sequence::{
    Class, FORMS, Form, OPERATIONS, Operation, QueueKind, Run, Sequence, Shape, WithKernels,
};
use harness::cl::sys::*;
use harness::cl::{Kernel, Program, call, create, named};
use harness::rules::prelude::*;
use harness::{Callbacks, Case, Effort, Requirement, Result, Rng, Test};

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

const TEXT: &str = "kernel void mark(global uint *out) { *out = 7; }";

type Make = fn(&Test<'_>, &Site) -> Result;

const COMPILER: &[Requirement] = &[Requirement::Compiler];

#[rustfmt::skip]
const OBJECTS: &[(&str, &[Requirement], Make)] = &[
    ("sampler", &[Requirement::Images], |_, site| {
        Ok(site.context().sampler(false, named!(CL_ADDRESS_NONE), named!(CL_FILTER_NEAREST))?.release()?)
    }),
    ("profiling_queue", &[], |_, site| {
        let queue = site.context().queue(&site.device, named!(CL_QUEUE_PROFILING_ENABLE))?;
        Ok(queue.marker(&[&ended_event(site.context(), CL_COMPLETE)?])?.wait()?)
    }),
    ("event_with_callback", &[], |_, site| {
        let event = site.queue().marker(&[])?;
        let log = listen(&event, named!(CL_COMPLETE))?;
        event.wait()?;
        log.wait_for(1)
    }),
    ("kernel", COMPILER, |t, site| Ok(t.program_for_all(site.context(), TEXT)?.kernel(c"mark")?.release()?)),
    ("kernel_clone", COMPILER, |t, site| {
        let kernel = t.program_for_all(site.context(), TEXT)?.kernel(c"mark")?;
        // SAFETY: only a handle is passed.
        let clone: Kernel = unsafe { create!(clCloneKernel(&kernel)) }?;
        Ok(clone.release()?)
    }),
    ("binary", COMPILER, |t, site| {
        let program = t.program_for_all(site.context(), TEXT)?;
        Ok(program.reloaded(site.context(), &site.device)?.build(&site.device, c"")?)
    }),
    ("failed_build", COMPILER, |t, site| {
        let program = Program::from_source(site.context(), c"#error on purpose")?;
        t.expect_error("a build that must fail", &[CL_BUILD_PROGRAM_FAILURE], || program.build(&site.device, c""))
    }),
];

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
    let has_no_operation =
        |row: &&Row| OPERATIONS.iter().all(|it| it.kind() != row.kind) && !row.kind.is_launch();
    cases.extend(COMMANDS.iter().filter(has_no_operation).map(|row| {
        row.case("endurance.destroyed.queue", CONTEXT_GOES, queue)
            .about(format!(
                "Does {} in a context of its own, and awaits the end of that.",
                row.name
            ))
            .requires([V3_0])
    }));
    cases.extend(OBJECTS.iter().map(|&(name, requires, make)| {
        let body = move |t: &Test<'_>| goes_after(t, |site| make(t, site));
        Case::new(format!("endurance.destroyed.object.{name}"), CONTEXT_GOES, body)
            .about(format!("Makes and releases this in a context of its own: {name}."))
            .family("endurance.destroyed.object")
            .requires(requires.iter().copied().chain([V3_0]))
    }));
    cases.push(
        Case::new("endurance.destroyed.object.memory", CONTEXT_GOES, each_form)
            .about("Makes and releases each form of memory in a context of its own.")
            .family("endurance.destroyed.object")
            .requires([V3_0]),
    );
    cases
}

fn each_form(t: &Test<'_>) -> Result {
    // The shared memory under a buffer is never freed here, and would keep the context.
    let goes = |shape: &Shape| ![Storage::Host, Storage::BufferOfSvm].contains(&shape.storage);
    for shape in FORMS.iter().map(|form| form.shape(3004)).filter(goes) {
        if shape.is_supported(t)? {
            let make = |site: &Site| Memory::noisy(site, shape.storage, 1, shape.bytes);
            t.variant(shape.form, || goes_after(t, |site| make(site)?.expect(t, "new memory")))?;
        }
    }
    Ok(())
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
            let sequence = sequence_of(t, operation, None);
            goes_after(t, |site| Run::new(t, site, &sequence)?.complete_unchecked())
        })?;
    }
    Ok(())
}

/// A queue has no destructor callback, but it holds its context.
fn queue(t: &Test<'_>, row: &'static Row) -> Result {
    goes_after(t, |site| {
        let mut prepared = row.prepare_in(t, site)?;
        prepared.enqueue()?.wait()?;
        site.queue().finish()?;
        prepared.expect_done(t)
    })
}

/// Does `work` in a new context, and awaits the end of that.
fn goes_after(t: &Test<'_>, work: impl FnOnce(&Site) -> Result) -> Result {
    let (log, site) = (Callbacks::default(), Site::apart(t)?);
    let (function, listener) =
        (Callbacks::on_object(), log.listener(1, Some(site.context().as_ref())));
    // SAFETY: the listener is never freed.
    unsafe { call!(clSetContextDestructorCallback(site.context(), function, listener)) }?;
    work(&site)?;
    drop(site);
    t.expect_calls("destructor calls of the context", &log, &[(1, 0)])
}
