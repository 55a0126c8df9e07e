//! What is known of commands and their queues, and the passes that rest on it alone.

use std::collections::{HashMap, HashSet};

use crate::program::Program;
use crate::statement::{Statement, stem, variables_in};

/// The places of a command's arguments.
#[derive(Clone, Copy, Default)]
pub struct Command {
    pub blocking: Option<usize>,
    /// The memory that it copies from.
    pub src: Option<usize>,
    /// The memory that it writes.
    pub dst: Option<usize>,
    /// Whether it changes the state of its memory, such as being mapped.
    pub changes_state: bool,
}

/// `None` unless the statement enqueues a command whose effects are known.
pub fn command(statement: &Statement) -> Option<Command> {
    let copy = |blocking: Option<usize>, src: usize, dst: usize| Command {
        blocking,
        src: Some(src),
        dst: Some(dst),
        changes_state: false,
    };
    let state =
        |blocking: Option<usize>| Command { blocking, changes_state: true, ..Command::default() };
    Some(match statement.function.strip_prefix("clEnqueue")? {
        "ReadBuffer" => copy(Some(2), 1, 5),
        "ReadBufferRect" => copy(Some(2), 1, 10),
        "ReadImage" => copy(Some(2), 1, 7),
        "WriteBuffer" => copy(Some(2), 5, 1),
        "WriteBufferRect" => copy(Some(2), 10, 1),
        "WriteImage" => copy(Some(2), 7, 1),
        "CopyBuffer" | "CopyBufferRect" | "CopyImage" => copy(None, 1, 2),
        "CopyBufferToImage" | "CopyImageToBuffer" => copy(None, 1, 2),
        "FillBuffer" | "FillImage" | "SVMMemFill" => copy(None, 2, 1),
        "SVMMemcpy" => copy(Some(1), 3, 2),
        "MapBuffer" | "MapImage" => state(Some(2)),
        "SVMMap" => state(Some(1)),
        "UnmapMemObject" | "SVMUnmap" | "MigrateMemObjects" | "SVMMigrateMem" => state(None),
        "NDRangeKernel" | "Task" | "NativeKernel" => Command::default(),
        "MarkerWithWaitList" | "BarrierWithWaitList" => Command::default(),
        _ => return None,
    })
}

pub fn is_blocking(statement: &Statement) -> bool {
    let place = command(statement).and_then(|command| command.blocking);
    place.is_some_and(|place| !matches!(statement.argument(place), "CL_FALSE" | "0"))
}

/// The place of the argument that receives the event of a known command.
fn event_place(statement: &Statement) -> Option<usize> {
    command(statement)?;
    statement.arguments.len().checked_sub(if statement.function.contains("EnqueueMap") {
        2
    } else {
        1
    })
}

/// The event that a statement returns through a pointer.
pub fn own_event(statement: &Statement) -> Option<&str> {
    let mut pointers = statement.arguments.iter().filter_map(|argument| argument.strip_prefix('&'));
    pointers.find(|variable| stem(variable) == "event")
}

/// The queue of each command's event.
pub fn queues_of_events(program: &Program) -> HashMap<&str, &str> {
    program.statements.iter().filter_map(|it| Some((own_event(it)?, it.argument(0)))).collect()
}

/// The in-order queues whose commands are all known, and wait for nothing outside their queue. So
/// no command holds back another for long, and `clFinish` can stand for any wait.
pub fn simple_queues(program: &Program) -> HashSet<String> {
    let is_in_order = |it: &&Statement| {
        it.is("clCreateCommandQueue")
            && it.succeeds()
            && matches!(it.argument(2), "0" | "0x0" | "CL_QUEUE_PROFILING_ENABLE")
    };
    let made = program.statements.iter().filter(is_in_order).filter_map(Statement::declared);
    let mut queues: HashSet<String> = made.map(String::from).collect();
    if super::references::has_second_names(program) {
        return HashSet::new();
    }
    let queue_of = queues_of_events(program);
    // Nothing comes after the last statement that it could hold back.
    for statement in program.statements.split_last().map_or(&[][..], |(_, earlier)| earlier) {
        let is_harmless = match event_place(statement) {
            Some(place) => variables_in(statement.argument(place.saturating_sub(1)))
                .iter()
                .all(|event| queue_of.get(event.as_str()) == Some(&statement.argument(0))),
            None => {
                matches!(&*statement.function, "clCreateCommandQueue" | "clFinish" | "clFlush")
                    || statement.counts_reference()
                    || statement.is_query()
            }
        };
        if !is_harmless {
            statement.variables().iter().for_each(|variable| _ = queues.remove(variable));
        }
    }
    queues
}

/// Asks for no event that is at most waited for, and finishes its queue instead.
pub fn drop_events(program: &mut Program) {
    let (queues, mentions) = (simple_queues(program), program.mentions());
    let mut unused: Vec<usize> = Vec::new();
    for (event, uses) in mentions.iter().filter(|(name, _)| stem(name) == "event") {
        let [declared, made, waits @ ..] = &uses[..] else { continue };
        let command = &program.statements[*made];
        let queue = command.argument(0).to_owned();
        let is_wait = |index: &usize| {
            let wait = &program.statements[*index];
            (wait.is("clWaitForEvents") && wait.succeeds() && wait.argument(0) == "1")
                && (queues.contains(&queue) && !program.is_pinned(wait))
        };
        let place =
            event_place(command).filter(|place| command.argument(*place) == format!("&{event}"));
        let Some(place) = place.filter(|_| waits.iter().all(is_wait)) else { continue };
        program.statements[*made].arguments[place] = "NULL".into();
        for wait in waits {
            program.statements[*wait] = program.statements[*wait].replaced_by("clFinish", &queue);
        }
        unused.push(*declared);
    }
    program.remove(unused);
}

/// Leaves out `clFinish` and `clFlush` where the queue is empty, or is about to be waited for.
pub fn drop_idle_waits(program: &mut Program) {
    let (queues, mut busy, mut idle_waits) = (simple_queues(program), HashSet::new(), Vec::new());
    for (index, statement) in program.statements.iter().enumerate() {
        let queue = statement.argument(0);
        let is_wait = (statement.is("clFinish") || statement.is("clFlush")) && statement.succeeds();
        if is_wait
            && queues.contains(queue)
            && !program.is_pinned(statement)
            && (!busy.contains(queue) || is_emptied_next(&program.statements[index + 1..], queue))
        {
            idle_waits.push(index);
        } else if empties(statement, queue) {
            busy.remove(queue);
        } else if statement.function.starts_with("clEnqueue") {
            busy.insert(queue);
        }
    }
    program.remove(idle_waits);
}

/// Makes a read or a map blocking if its queue is finished right after it.
pub fn block_instead_of_finishing(program: &mut Program) {
    let (queues, mut unused) = (simple_queues(program), Vec::new());
    for index in 1..program.statements.len() {
        let (fetch, wait) = (&program.statements[index - 1], &program.statements[index]);
        if (fetch.is("clEnqueueReadBuffer") || fetch.is("clEnqueueMapBuffer"))
            && (wait.is("clFinish") && wait.argument(0) == fetch.argument(0))
            && queues.contains(wait.argument(0))
            && [fetch, wait].iter().all(|it| it.succeeds() && !program.is_pinned(it))
        {
            program.statements[index - 1].arguments[2] = "CL_TRUE".into();
            unused.push(index);
        }
    }
    program.remove(unused);
}

/// A blocking write is not counted, since before OpenCL 2.0 it may return early.
fn empties(statement: &Statement, queue: &str) -> bool {
    let reads =
        ["clEnqueueRead", "clEnqueueMap"].iter().any(|it| statement.function.starts_with(it));
    (statement.is("clFinish") || reads && is_blocking(statement))
        && statement.succeeds()
        && statement.argument(0) == queue
}

/// Whether `queue` is emptied before anything happens that could tell if it had been already.
fn is_emptied_next(later: &[Statement], queue: &str) -> bool {
    let cannot_tell = |it: &Statement| {
        let is_own_command = command(it).is_some() && it.succeeds() && it.argument(0) == queue;
        // An event tells when its command was enqueued.
        let is_own_command = is_own_command && own_event(it).is_none();
        let prepares =
            matches!(&*it.function, "clSetKernelArg" | "clCreateBuffer" | "clCreateKernel");
        let names_host =
            it.variables().iter().any(|it| matches!(stem(it), "host" | "shared" | "mapped"));
        it.is("host_block") && it.number(0).is_some() || (is_own_command || prepares) && !names_host
    };
    later
        .iter()
        .find(|it| empties(it, queue) || !cannot_tell(it))
        .is_some_and(|it| empties(it, queue))
}
