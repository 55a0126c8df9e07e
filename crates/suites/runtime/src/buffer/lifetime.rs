//! A memory object lives for as long as anything needs it, and no longer.

use harness::cl::sys::*;
use harness::cl::{Host, Mem, NdRange, call, named};
use harness::{Callbacks, Case, Hold, Result, Source, Test, Value, set_arguments};

use super::RETAINING;
use super::command::{Command, Op};
use super::info::expect_answer;
use super::kernels::MIX;
use super::raw::handle;
use super::shape::linear;
use super::tracked::{PLAIN, Site, Storage, Tracked, WHOLE};

const BYTES: usize = 70_001;

pub fn cases() -> Vec<Case> {
    let case = |name: &str, body: fn(&Test<'_>) -> Result| {
        Case::new(format!("buffer.lifetime.{name}"), RETAINING, body)
    };
    let mix = Source::new(MIX).define("mix_in", "OWN(mix)");
    let mut cases = vec![
        case("reference_count", reference_count)
            .khronos("test_api:retain_mem_object_single")
            .khronos("test_api:retain_mem_object_multiple"),
        case("destructors", destructors).khronos("test_api:mem_object_destructor_callback"),
        case("parent", parent),
        case("kernel_argument", kernel_argument)
            .program(mix.clone())
            .khronos("test_api:retain_mem_object_set_kernel_arg"),
        case("held.kernel", |t| held(t, None)).family("buffer.lifetime.held").program(mix),
    ];
    for op in [Op::Read, Op::Write, Op::Copy, Op::Fill] {
        let name = format!("buffer.lifetime.held.{}", op.name());
        let case = Case::new(name, RETAINING, move |t| held(t, Some(op)));
        cases.push(case.family("buffer.lifetime.held"));
    }
    cases
}

fn watch(memory: &Mem, log: &Callbacks, tag: i32) -> Result {
    let listener = log.listener(tag, Some(memory.as_ref()));
    // SAFETY: the listener is never freed.
    Ok(unsafe {
        call!(clSetMemObjectDestructorCallback(memory, Callbacks::on_object(), listener))
    }?)
}

fn expect_alive(t: &Test<'_>, log: &Callbacks, why: &str) -> Result {
    t.expect_equal(format_args!("the destructor calls of an object {why}"), &log.count(), &[0])
}

fn unused(t: &Test<'_>) -> Result<Mem> {
    Ok(t.context.buffer(named!(CL_MEM_READ_WRITE), BYTES)?)
}

fn reference_count(t: &Test<'_>) -> Result {
    let (memory, log, mut more) = (unused(t)?, Callbacks::default(), Vec::new());
    watch(&memory, &log, 1)?;
    for wanted in [0, 11, 3, 6, 0] {
        while more.len() < wanted {
            more.push(memory.retain()?);
        }
        more.drain(wanted..).try_for_each(Mem::release)?;
        expect_answer(t, &memory, named!(CL_MEM_REFERENCE_COUNT), 1 + wanted as u32)?;
        expect_alive(t, &log, "that has references")?;
    }
    memory.release()?;
    t.expect_calls("destructor calls after the last release", &log, &[(1, 0)])
}

/// Ends the queue too, since a driver may keep finished commands, and their objects, until then.
fn with_own_queue<T>(t: &Test<'_>, work: impl FnOnce(Site<'_>) -> Result<T>) -> Result<T> {
    let queue = t.new_queue()?;
    let result = work(Site { queue: &queue, ..Site::of(t) })?;
    queue.finish()?;
    queue.release()?;
    Ok(result)
}

fn destructors(t: &Test<'_>) -> Result {
    Storage::all().try_for_each(|storage| {
        t.variant(storage.name, || {
            let log = Callbacks::default();
            with_own_queue(t, |site| {
                let buffer = site.random(storage, 0, 257)?;
                // The same function and tag may be registered twice.
                [1, 2, 2, 3].into_iter().try_for_each(|tag| watch(&buffer.memory, &log, tag))?;
                buffer.check("a buffer that has destructor callbacks")?;
                expect_alive(t, &log, "that has a reference")
            })?;
            t.expect_calls("destructor calls", &log, &[(3, 0), (2, 0), (2, 0), (1, 0)])
        })
    })
}

/// A parent outlives its sub-buffers.
fn parent(t: &Test<'_>) -> Result {
    WHOLE.into_iter().try_for_each(|storage| {
        t.variant(storage.name, || {
            let (log, part_log) = (Callbacks::default(), Callbacks::default());
            with_own_queue(t, |site| {
                let mut part = site.random(storage.part(0), 0, BYTES)?;
                let parent = part.parent.take().expect("it is a sub-buffer");
                let sibling = parent.sub_buffer(0, 1)?;
                watch(&parent, &log, 1)?;
                watch(&part.memory, &part_log, 2)?;
                parent.release()?;
                sibling.release()?;
                // This would take over memory that was freed too soon.
                let _successor = site.random(storage.part(0), 1, BYTES)?;
                let found: Host<u8> = site.queue.read(&part.memory, 0, BYTES)?;
                t.expect_equal("a sub-buffer whose parent was released", &found, part.bytes())?;
                expect_alive(t, &log, "that has a sub-buffer")
            })?;
            t.expect_calls("destructor calls of the sub-buffer", &part_log, &[(2, 0)])?;
            t.expect_calls("destructor calls of the parent", &log, &[(1, 0)])
        })
    })
}

/// Setting an argument takes no reference.
fn kernel_argument(t: &Test<'_>) -> Result {
    let (kernel, memory, log) = (t.kernel("mix")?, unused(t)?, Callbacks::default());
    watch(&memory, &log, 1)?;
    kernel.set_memory(0, &memory)?;
    expect_answer(t, &memory, named!(CL_MEM_REFERENCE_COUNT), 1)?;
    memory.release()?;
    t.expect_calls("destructor calls of a kernel's argument", &log, &[(1, 0)])
}

/// A buffer is released while a command that uses it is held. No `op` stands for a kernel.
fn held(t: &Test<'_>, op: Option<Op>) -> Result {
    let log = Callbacks::default();
    with_own_queue(t, |site| {
        let (doomed, mut kept) = (site.random(PLAIN, 0, BYTES)?, site.random(PLAIN, 1, BYTES)?);
        let contents = doomed.bytes().to_vec();
        let Tracked { memory: doomed, .. } = doomed;
        // It is never freed, since the command may outlive a failed check.
        let host: &mut Host<u8> = Box::leak(Box::new(Host::of(kept.bytes())));
        let kernel = op.is_none().then(|| t.kernel("mix")).transpose()?;
        watch(&doomed, &log, 1)?;

        let hold = Hold::new(t.context)?;
        if let Some(kernel) = &kernel {
            set_arguments(kernel, &[&kept.memory, &doomed, &Value(0u32)])?;
            site.queue.launch(kernel, &NdRange::of(&[BYTES]), &[hold.event()])?;
            for (byte, other) in kept.bytes_mut().iter_mut().zip(&contents) {
                *byte = byte.wrapping_mul(3).wrapping_add(*other);
            }
        } else if let Some(op) = op {
            let (buffer, other) = match op {
                Op::Copy => (&kept.memory, handle(&doomed)),
                _ => (&doomed, host.pointer()),
            };
            let command = Command::new(op, site.queue, buffer, other, linear(0, 0, BYTES));
            // SAFETY: the block is as long as the buffer, and is never freed.
            unsafe { Command { is_blocking: false, ..command }.after(&[hold.event()]).enqueue() }?;
            if op == Op::Copy {
                kept.bytes_mut().copy_from_slice(&contents);
            }
        }
        site.queue.flush()?;
        doomed.release()?;
        // This would take over memory that was freed too soon.
        let successor = Site::of(t).random(WHOLE[2], 2, BYTES)?;
        hold.pause();
        let calls = log.count();
        if hold.is_closed() {
            t.expect_equal("the destructor calls of a buffer that a command needs", &calls, &[0])?;
        }
        hold.release()?;
        site.queue.finish()?;

        // This blocking read comes first, so that a `clFinish` which returns early fails only its own case.
        kept.check("the other buffer of the command")?;
        if op == Some(Op::Read) {
            t.expect_equal("what was read from a released buffer", &*host, &contents)?;
        }
        successor.check("a buffer made after the release")
    })?;
    t.expect_calls("destructor calls once the command is done", &log, &[(1, 0)])
}
