//! A memory object lives for as long as anything needs it, and no longer.

use fixtures::Site;
use fixtures::command::{Command, Kind};
use fixtures::events::{backlog, status};
use fixtures::memory::{Memory, Storage, image, watch};
use fixtures::query::expect_value;
use harness::cl::sys::*;
use harness::cl::{Host, Mem, NdRange, named};
use harness::rules::prelude::*;
use harness::{Callbacks, Case, Requirement, Result, Source, Test, Value, set_arguments};

use super::kernels::{MIX, mix_model};
use super::kinds::{BufferKind, COPY_HOST_PTR, PLAIN, WHOLE, command_name};

const REFERENCES: Rule = Rule {
    id: "buffer.lifetime.reference_count",
    text: "Each retain adds one to the reference count and each release takes one away, and the \
           object is deleted only at zero.",
    section: api("clRetainMemObject"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const DESTRUCTORS: Rule = Rule {
    id: "buffer.lifetime.destructors",
    text: "Each destructor callback is called once, when its object is deleted, in the reverse of \
           the order of registration.",
    section: api("clSetMemObjectDestructorCallback"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const PARENT: Rule = Rule {
    id: "buffer.lifetime.parent",
    text: "A released buffer is deleted after its last sub-buffer, and not before.",
    section: api("clReleaseMemObject"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const ARGUMENT: Rule = Rule {
    id: "buffer.lifetime.kernel_argument",
    text: "A kernel takes no reference to a memory object that is set as its argument.",
    section: api("clSetKernelArg"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const IN_USE: Rule = Rule {
    id: "buffer.lifetime.held",
    text: "A released buffer is deleted after the enqueued commands that use it have finished, \
           and not before.",
    section: api("clReleaseMemObject"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const BYTES: usize = 70_001;

pub fn cases() -> Vec<Case> {
    let mix = Source::new(MIX).define("mix_in", "OWN(mix)");
    let held_case = |name: &str, kind: Kind| {
        Case::new(format!("buffer.lifetime.held.{name}"), IN_USE, move |t| held(t, kind))
            .about(format!("Releases a buffer that a waiting {} needs.", kind.function()))
            .family("buffer.lifetime.held")
    };
    let mut cases = vec![
        Case::new("buffer.lifetime.reference_count", REFERENCES, reference_count)
            .about("Retains and releases a buffer, and watches its count and its destructor.")
            .khronos("test_api:retain_mem_object_single")
            .khronos("test_api:retain_mem_object_multiple"),
        Case::new("buffer.lifetime.destructors", DESTRUCTORS, destructors)
            .about("Registers four destructor callbacks on each kind of buffer and on an image.")
            .khronos("test_api:mem_object_destructor_callback"),
        Case::new("buffer.lifetime.parent", PARENT, parent)
            .about("Releases a buffer, and then reads and releases its sub-buffer."),
        Case::new("buffer.lifetime.kernel_argument", ARGUMENT, kernel_argument)
            .about("Sets a buffer as an argument, and releases it while the kernel lives.")
            .program(mix.clone())
            .khronos("test_api:retain_mem_object_set_kernel_arg"),
        held_case("kernel", Kind::NdRangeKernel).program(mix),
    ];
    let kinds = [Kind::ReadBuffer, Kind::WriteBuffer, Kind::CopyBuffer, Kind::FillBuffer];
    cases.extend(kinds.map(|kind| held_case(command_name(kind), kind)));
    cases
}

fn expect_alive(t: &Test<'_>, log: &Callbacks, why: &str) -> Result {
    t.expect_equal(format_args!("the destructor calls of an object {why}"), &log.count(), &[0])
}

fn unused(t: &Test<'_>) -> Result<Mem> {
    Ok(t.context.buffer(named!(CL_MEM_READ_ONLY), BYTES)?)
}

fn reference_count(t: &Test<'_>) -> Result {
    let (memory, log, mut more) = (unused(t)?, Callbacks::default(), Vec::new());
    watch(&memory, &log, 1)?;
    for wanted in [0, 11, 3, 6, 0] {
        while more.len() < wanted {
            more.push(memory.retain()?);
        }
        more.drain(wanted..).try_for_each(Mem::release)?;
        expect_value(t, &memory, named!(CL_MEM_REFERENCE_COUNT), 1 + wanted as cl_uint)?;
        expect_alive(t, &log, "that has references")?;
    }
    memory.release()?;
    t.expect_calls("destructor calls after the last release", &log, &[(1, 0)])
}

/// Releases the queue too, since a driver may keep finished commands and their objects until then.
fn with_own_queue(t: &Test<'_>, work: impl FnOnce(&Site) -> Result) -> Result {
    let site = Site::of(t)?.on(t.device)?;
    work(&site)?;
    Ok(site.queue().finish()?)
}

fn destructors(t: &Test<'_>) -> Result {
    let never_used = |object: Mem| {
        let log = Callbacks::default();
        (1..=4).try_for_each(|tag| watch(&object, &log, tag))?;
        object.release()?;
        t.expect_calls("destructor calls", &log, &[(4, 0), (3, 0), (2, 0), (1, 0)])
    };
    t.variant("unused", || never_used(unused(t)?))?;
    if t.has(Requirement::Images)? {
        t.variant("image", || never_used(image(t.context, [13, 7, 1])?))?;
    }
    BufferKind::all().try_for_each(|kind| {
        t.variant(kind.name, || {
            let log = Callbacks::default();
            with_own_queue(t, |site| {
                let buffer = kind.random(t, site, 0, 257)?;
                // The same function and tag may be registered twice.
                [1, 2, 2, 3].into_iter().try_for_each(|tag| watch(buffer.object(), &log, tag))?;
                buffer.expect(t, "a buffer that has destructor callbacks")?;
                expect_alive(t, &log, "that has a reference")
            })?;
            t.expect_calls("destructor calls", &log, &[(3, 0), (2, 0), (2, 0), (1, 0)])
        })
    })
}

fn parent(t: &Test<'_>) -> Result {
    WHOLE.into_iter().try_for_each(|kind| {
        t.variant(kind.name, || {
            let (log, part_log) = (Callbacks::default(), Callbacks::default());
            with_own_queue(t, |site| {
                let mut part = kind.sub_buffer(0).random(t, site, 0, BYTES)?;
                let parent = part.parent.take().expect("it is a sub-buffer");
                let sibling = parent.sub_buffer(0, 1)?;
                watch(&parent, &log, 1)?;
                watch(part.object(), &part_log, 2)?;
                parent.release()?;
                sibling.release()?;
                // This would take over memory that was freed too soon.
                let _successor = kind.sub_buffer(0).random(t, site, 1, BYTES)?;
                let found: Host<u8> = site.queue().read(part.object(), 0, BYTES)?;
                t.expect_equal("a sub-buffer whose parent was released", &found, part.bytes())?;
                expect_alive(t, &log, "that has a sub-buffer")
            })?;
            t.expect_calls("destructor calls of the sub-buffer", &part_log, &[(2, 0)])?;
            t.expect_calls("destructor calls of the parent", &log, &[(1, 0)])
        })
    })
}

fn kernel_argument(t: &Test<'_>) -> Result {
    let (kernel, memory, log) = (t.kernel("mix")?, unused(t)?, Callbacks::default());
    watch(&memory, &log, 1)?;
    kernel.set_memory(0, &memory)?;
    expect_value(t, &memory, named!(CL_MEM_REFERENCE_COUNT), 1_u32)?;
    memory.release()?;
    t.expect_calls("destructor calls of a kernel's argument", &log, &[(1, 0)])
}

fn held(t: &Test<'_>, kind: Kind) -> Result {
    let log = Callbacks::default();
    with_own_queue(t, |site| {
        let (released, mut kept) =
            (PLAIN.random(t, site, 0, BYTES)?, PLAIN.random(t, site, 1, BYTES)?);
        let mut host = Memory::new(t, site, Storage::Host, kept.bytes())?;
        let kernel = kind.is_launch().then(|| t.kernel("mix")).transpose()?;
        watch(released.object(), &log, 1)?;

        backlog(site)?;
        let event = if let Some(kernel) = &kernel {
            set_arguments(kernel, &[kept.object(), released.object(), &Value(0u32)])?;
            mix_model(kept.bytes_mut(), released.bytes(), 0);
            site.queue().launch(kernel, &NdRange::of(&[BYTES]), &[])?
        } else {
            let other = if kind.is_copy() { &mut kept } else { &mut host };
            let mut command = Command::between(kind, other, &released);
            if kind.is_copy() || kind.is_read() {
                std::mem::swap(&mut command.src, &mut command.dst);
                command.apply(released.bytes(), other.bytes_mut());
            }
            command.set_pattern(&other.bytes()[..1]);
            // SAFETY: the host memory is as long as the buffer, and is freed only once checked.
            unsafe { command.enqueue() }?.event
        };
        drop(released);
        // The calls are counted first. A command that runs may be done with its memory already.
        let (calls, status) = (log.count(), status(&event)?);
        t.expect_that(
            "the destructor of a buffer was called before a command that needs it had started",
            calls.values() == [0] || status.values()[0] <= CL_RUNNING,
            || {
                let (calls, status) = (calls.view().place(), status.view().place());
                format!("*(cl_int *)({calls}) == 0 || *(cl_int *)({status}) <= CL_RUNNING")
            },
        )?;
        // This would take over memory that was freed too soon.
        let successor = COPY_HOST_PTR.random(t, &Site::of(t)?, 2, BYTES)?;
        site.queue().finish()?;

        // This read blocks, so what follows does not depend on `clFinish`, which has its own case.
        kept.expect(t, "the other buffer of the command")?;
        if kind.is_read() {
            host.expect(t, "what was read from a released buffer")?;
        }
        successor.expect(t, "a buffer made after the release")
    })?;
    t.expect_calls("destructor calls once the command is done", &log, &[(1, 0)])
}
