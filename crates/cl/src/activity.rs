//! What a case's thread is waiting for, so that another thread can tell a hang from slow progress.

// For the MinGW target, clippy asks for the `const` that the thread-local already has.
#![cfg_attr(windows, allow(clippy::missing_const_for_thread_local))]

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::{Error, Result};

pub const LAUNCH: &str = "clEnqueueNDRangeKernel";

/// The kind of every function that enqueues a command.
pub const ENQUEUE: &str = "clEnqueue";

/// A kind of call is one function, or [`ENQUEUE`].
pub fn is_of_kind(function: &str, kind: &str) -> bool {
    function == kind || (kind == ENQUEUE && function.starts_with(ENQUEUE))
}

/// Whether a function runs the driver's compiler.
pub fn is_build(function: &str) -> bool {
    ["clBuildProgram", "clCompileProgram", "clLinkProgram", "clCreateProgram", "clCreateKernel"]
        .iter()
        .any(|start| function.starts_with(start))
}

/// Whether a function may wait for the commands before it.
fn may_wait(function: &str) -> bool {
    ["clFinish", "clWaitForEvents", "clEnqueueRead", "clEnqueueMap"]
        .iter()
        .any(|start| function.starts_with(start))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// Changes whenever a call begins or returns.
    pub steps: u64,
    /// The call under way.
    pub call: Option<&'static str>,
    /// That call may be waiting for a kernel, which is then the likelier cause of a hang.
    pub awaits_launch: bool,
}

/// The calls of one sort that have returned.
#[derive(Clone, Copy, Debug)]
pub struct Times {
    pub total: Duration,
    pub longest: Duration,
}

/// What was called between [`begin`] and [`end`].
#[derive(Clone, Debug)]
pub struct Tally {
    /// The functions that returned `CL_SUCCESS`.
    pub succeeded: BTreeSet<&'static str>,
    pub builds: Times,
    /// The calls that enqueue commands or wait for them.
    pub commands: Times,
    pub others: Times,
    /// The first function that was needed, but withheld.
    pub withheld: Option<&'static str>,
}

struct State {
    progress: Progress,
    tally: Tally,
    has_pending_launch: bool,
    /// See [`discount_call`].
    is_discounted: bool,
    withheld: Vec<String>,
    note: Option<&'static mut [u8]>,
}

impl State {
    fn move_to(&mut self, progress: Progress) {
        self.progress = progress;
        let function = progress.call.filter(|call| call.starts_with("cl"));
        let is_kernel = progress.awaits_launch || (function.is_none() && self.has_pending_launch);
        let name = if is_kernel { LAUNCH } else { function.unwrap_or_default() };
        let note = self.note.iter_mut().flat_map(|note| note.iter_mut());
        note.zip(name.bytes().chain([0])).for_each(|(place, byte)| *place = byte);
    }
}

const NO_TIME: Times = Times { total: Duration::ZERO, longest: Duration::ZERO };
const NO_CALLS: Tally = Tally {
    succeeded: BTreeSet::new(),
    builds: NO_TIME,
    commands: NO_TIME,
    others: NO_TIME,
    withheld: None,
};

static STATE: Mutex<State> = Mutex::new(State {
    progress: Progress { steps: 0, call: None, awaits_launch: false },
    tally: NO_CALLS,
    has_pending_launch: false,
    is_discounted: false,
    withheld: Vec::new(),
    note: None,
});

static CALLS_OF_OTHER_THREADS: AtomicU64 = AtomicU64::new(0);
static IS_ANY_WITHHELD: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// Other threads take no lock, which would hide the races that they look for.
    static IS_WATCHED: Cell<bool> = const { Cell::new(false) };
}

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts watching this thread. No thread makes calls of the `withheld` kinds.
pub fn begin(withheld: Vec<String>) {
    IS_WATCHED.set(true);
    IS_ANY_WITHHELD.store(!withheld.is_empty(), Ordering::Relaxed);
    let mut state = state();
    (state.tally, state.has_pending_launch, state.withheld) = (NO_CALLS, false, withheld);
}

pub fn end() -> Tally {
    IS_WATCHED.set(false);
    state().tally.clone()
}

pub fn progress() -> Progress {
    let own = state().progress;
    // Outside a call it may be waiting for other threads. Inside one, they must not hide its hang.
    let others =
        if own.call.is_none() { CALLS_OF_OTHER_THREADS.load(Ordering::Relaxed) } else { 0 };
    Progress { steps: own.steps.wrapping_add(others << 32), ..own }
}

/// Keeps the name of the function that a crash would be put down to in `note`, followed by a NUL.
pub fn keep_note_in(note: &'static mut [u8]) {
    state().note = Some(note);
}

/// Whether a crash of the calling thread would be that of a kernel, whatever call is under way.
pub fn may_be_kernel() -> bool {
    !IS_WATCHED.get() && state().has_pending_launch
}

/// Leaves the call under way out of the times, since it is clproof that has kept it waiting. Such
/// waits grow with the device's slowness, so they must not be taken for a measure of it.
pub fn discount_call() {
    let mut state = state();
    state.is_discounted = state.progress.call.is_some();
}

/// Runs `wait` as one step, so that the calls with which it polls do not look like progress.
pub fn as_one_step<T>(name: &'static str, wait: impl FnOnce() -> T) -> T {
    if !IS_WATCHED.replace(false) {
        return wait();
    }
    let result = step(name, wait);
    IS_WATCHED.set(true);
    result
}

/// Makes a call of `function`. `call` also says whether it succeeded.
pub(crate) fn watch<T>(function: &'static str, call: impl FnOnce() -> (T, bool)) -> Result<T> {
    if IS_ANY_WITHHELD.load(Ordering::Relaxed) {
        let mut state = state();
        if state.withheld.iter().any(|kind| is_of_kind(function, kind)) {
            state.tally.withheld.get_or_insert(function);
            return Err(Error::Withheld(function));
        }
    }
    if !IS_WATCHED.get() {
        CALLS_OF_OTHER_THREADS.fetch_add(1, Ordering::Relaxed);
        return Ok(call().0);
    }
    let (result, has_succeeded) = step(function, call);
    if has_succeeded {
        let mut state = state();
        state.tally.succeeded.insert(function);
        state.has_pending_launch =
            function == LAUNCH || (state.has_pending_launch && !may_wait(function));
    }
    Ok(result)
}

fn step<T>(name: &'static str, act: impl FnOnce() -> T) -> T {
    let mut before = state();
    // A driver may run a callback inside a call, and the callback may make calls.
    let outer = before.progress;
    let awaits_launch = before.has_pending_launch && may_wait(name);
    before.move_to(Progress { steps: outer.steps + 1, call: Some(name), awaits_launch });
    drop(before);

    let started = Instant::now();
    let result = act();
    let took = started.elapsed();

    let mut after = state();
    let steps = after.progress.steps + 1;
    after.move_to(Progress { steps, ..outer });
    if std::mem::take(&mut after.is_discounted) {
        return result;
    }
    let times = match () {
        () if is_build(name) => &mut after.tally.builds,
        () if is_of_kind(name, ENQUEUE) || may_wait(name) => &mut after.tally.commands,
        () => &mut after.tally.others,
    };
    *times = Times { total: times.total + took, longest: times.longest.max(took) };
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_put_down_to_a_launch_and_a_withheld_call_is_not_made() {
        let during = |function| watch(function, || (progress(), true)).unwrap();
        begin(vec!["clEnqueueCopyImage".into()]);
        assert!(!during("clFinish").awaits_launch);
        during(LAUNCH);
        assert!(!during("clSetKernelArg").awaits_launch);
        assert!(during("clEnqueueReadBuffer").awaits_launch);
        assert!(!during("clFinish").awaits_launch);
        let polled = as_one_step("a poll", || [(); 2].map(|()| during("clGetEventInfo")));
        assert_eq!((polled[0], polled[0].call), (polled[1], Some("a poll")));
        let in_other_thread =
            || std::thread::spawn(|| watch("clFlush", || ((), true))).join().unwrap();
        let moves = || {
            let before = progress();
            in_other_thread().unwrap();
            before != progress()
        };
        assert!(moves() && !as_one_step("a poll", moves));
        let copy = || watch("clEnqueueCopyImage", || -> ((), bool) { unreachable!() });
        for copied in [copy(), std::thread::spawn(copy).join().unwrap()] {
            assert_eq!(copied, Err(Error::Withheld("clEnqueueCopyImage")));
        }
        let before = state().tally.commands.total;
        let held = || (std::thread::spawn(discount_call).join().unwrap(), true);
        watch("clEnqueueReadBuffer", held).unwrap();
        let tally = end();
        assert_eq!(tally.commands.total, before);
        assert_eq!((tally.succeeded.len(), tally.withheld), (4, Some("clEnqueueCopyImage")));
    }
}
