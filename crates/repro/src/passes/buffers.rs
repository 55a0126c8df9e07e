//! Makes plain buffers of those that cases put between guards, and fills each only once.

use std::collections::HashSet;

use cl::trace::c_bytes;

use super::queues::{is_blocking, simple_queues};
use super::references::watches_objects;
use crate::program::Program;
use crate::statement::{Statement, stem};
use crate::syntax::array_items;

/// A fill of up to this many bytes is as short when it is written out.
const LONGEST_SPELLED_FILL: usize = 16;

pub fn simplify(program: &mut Program) {
    if !watches_objects(program) {
        write_from_constants(program);
        shorten_patterns(program);
        drop_guards(program);
        drop_overwritten(program);
        drop_repeated_fills(program);
    }
}

/// The size of a buffer that is made with no host memory.
pub fn plain_size(made: &Statement) -> Option<usize> {
    made.number(2)
        .filter(|_| made.is("clCreateBuffer") && made.succeeds() && made.argument(3) == "NULL")
}

/// The places of the offset and the size in a valid command that reaches a range of one buffer.
pub fn range_places(statement: &Statement) -> Option<(usize, usize)> {
    match &*statement.function {
        _ if !statement.succeeds() => None,
        "clEnqueueReadBuffer" | "clEnqueueWriteBuffer" => Some((3, 4)),
        "clEnqueueFillBuffer" | "clEnqueueMapBuffer" => Some((4, 5)),
        _ => None,
    }
}

fn writes_all(statement: &Statement, size: usize) -> bool {
    (statement.is("clEnqueueWriteBuffer") || statement.is("clEnqueueFillBuffer"))
        && range_places(statement).is_some_and(|(offset, length)| {
            statement.number(offset) == Some(0) && statement.number(length) == Some(size)
        })
}

/// Whether it is valid for any buffer of that size, however that was made.
fn is_plain_use(statement: &Statement) -> bool {
    range_places(statement).is_some()
        || statement.succeeds()
            && (statement.is("clSetKernelArg") || statement.is("clEnqueueUnmapMemObject"))
}

fn names_event(statement: &Statement) -> bool {
    statement.variables().iter().any(|variable| stem(variable) == "event")
}

/// A block that only carries constant bytes to one write is not needed.
fn write_from_constants(program: &mut Program) {
    let mut unused: Vec<usize> = Vec::new();
    for (host, uses) in program.mentions() {
        let [made, filled, written] = uses[..] else { continue };
        let [block, copy, write] = [made, filled, written].map(|index| &program.statements[index]);
        if block.is("host_block")
            && (copy.is("memcpy") && copy.place(0) == Some((&host, 0)))
            && (write.is("clEnqueueWriteBuffer") && write.place(5) == Some((&host, 0)))
            && (write.succeeds() && write.number(4).is_some() && write.number(4) <= copy.number(2))
            && program.bytes(copy.argument(1)).is_some()
        {
            program.statements[written].arguments[5] = copy.argument(1).into();
            unused.extend([made, filled]);
        }
    }
    program.remove(unused);
}

/// A sub-buffer whose parent is at most filled becomes a buffer itself.
fn drop_guards(program: &mut Program) {
    if program.has_text("MISALIGNED_SUB_BUFFER") {
        return;
    }
    let (mentions, mut unused) = (program.mentions(), Vec::new());
    for uses in mentions.values() {
        let [made, ref fills @ .., divided] = uses[..] else { continue };
        let [parent, sub] = [made, divided].map(|index| program.statements[index].clone());
        let region = array_items(sub.argument(3)).unwrap_or_default();
        let (Some(whole), Some(name), &[_, size]) =
            (plain_size(&parent), sub.declared(), &region[..])
        else {
            continue;
        };
        let is_even_fill = |index: &usize| {
            let fill = &program.statements[*index];
            fill.is("clEnqueueFillBuffer")
                && writes_all(fill, whole)
                && fill.number(3) == Some(1)
                && !names_event(fill)
        };
        if (sub.is("clCreateSubBuffer") && sub.succeeds() && sub.argument(1) == "0")
            && fills.iter().all(is_even_fill)
            && mentions[name][1..].iter().all(|index| is_plain_use(&program.statements[*index]))
            && !uses.iter().any(|index| program.is_pinned(&program.statements[*index]))
        {
            let buffer = &mut program.statements[made];
            (buffer.declares, buffer.arguments[2]) = (sub.declares.clone(), size.into());
            for fill in fills {
                let arguments = &mut program.statements[*fill].arguments;
                (arguments[1], arguments[5]) = (name.into(), size.into());
            }
            unused.push(divided);
        }
    }
    program.remove(unused);
}

/// Leaves out a write to a buffer that is written again before anything can read it.
fn drop_overwritten(program: &mut Program) {
    let (queues, mut unused): (HashSet<String>, Vec<usize>) = (simple_queues(program), Vec::new());
    let statements = &program.statements;
    for uses in program.mentions().values() {
        let Some(size) = plain_size(&statements[uses[0]]) else { continue };
        let is_whole = |index: usize| {
            writes_all(&statements[index], size) && queues.contains(statements[index].argument(0))
        };
        // Until another statement names it, no kernel or sub-buffer can reach the buffer.
        let writes: Vec<usize> = uses[1..].iter().copied().take_while(|it| is_whole(*it)).collect();
        let earlier = writes.iter().rev().skip(1).filter(|index| {
            let write = &statements[**index];
            write.is("clEnqueueFillBuffer") && !names_event(write) && !program.is_pinned(write)
        });
        unused.extend(earlier);
    }
    program.remove(unused);
}

/// Leaves out a fill of a new buffer that holds nothing but that byte already.
fn drop_repeated_fills(program: &mut Program) {
    let (queues, statements, mut unused) =
        (simple_queues(program), &program.statements, Vec::new());
    for uses in program.mentions().values() {
        let [made, first, ref later @ ..] = uses[..] else { continue };
        let is_alike = |index: &usize| {
            let fill = &statements[*index];
            (fill.is("clEnqueueFillBuffer") && fill.succeeds() && fill.number(3) == Some(1))
                && fill.arguments[..3] == statements[first].arguments[..3]
                && queues.contains(fill.argument(0))
                && !(names_event(fill) || program.is_pinned(fill))
        };
        if plain_size(&statements[made]).is_some_and(|size| writes_all(&statements[first], size)) {
            unused.extend(later.iter().copied().take_while(is_alike));
        }
    }
    program.remove(unused);
}

fn shorten_patterns(program: &mut Program) {
    for index in 0..program.statements.len() {
        let fill = &program.statements[index];
        if (fill.is("clEnqueueFillBuffer") && fill.succeeds() && !program.is_pinned(fill))
            && let Some(pattern) = program.bytes(fill.argument(2))
            && let Some(first) =
                pattern.first().filter(|first| pattern.iter().all(|it| it == *first))
        {
            let arguments = [c_bytes(&[*first]), "1".into()];
            program.statements[index].arguments.splice(2..4, arguments);
        }
    }
}

/// Gives a buffer its first contents as it is made.
pub fn copy_at_creation(program: &mut Program) {
    let (queues, mut unused) = (simple_queues(program), Vec::new());
    for uses in program.mentions().values() {
        let [made, written, ..] = uses[..] else { continue };
        let (buffer, write) = (&program.statements[made], program.statements[written].clone());
        let Some(size) = plain_size(buffer).filter(|size| writes_all(&write, *size)) else {
            continue;
        };
        let contents = match write.is("clEnqueueWriteBuffer") {
            true => program.bytes(write.argument(5)).map(|_| write.argument(5).to_owned()),
            false => (program.bytes(write.argument(2)).filter(|_| size <= LONGEST_SPELLED_FILL))
                .map(|pattern| c_bytes(&pattern.repeat(size / pattern.len()))),
        };
        if let Some(contents) = contents
            && matches!(buffer.argument(1), "CL_MEM_READ_WRITE" | "0x0" | "0")
            && uses[1..].iter().all(|index| is_plain_use(&program.statements[*index]))
            && queues.contains(write.argument(0))
            && !(names_event(&write) || program.is_pinned(&write))
        {
            let arguments = &mut program.statements[made].arguments;
            (arguments[1], arguments[3]) =
                ("CL_MEM_COPY_HOST_PTR".into(), format!("(void *){contents}"));
            match is_blocking(&write) {
                true => {
                    program.statements[written] = write.replaced_by("clFinish", write.argument(0))
                }
                false => unused.push(written),
            }
        }
    }
    program.remove(unused);
}
