//! Records what this thread does with OpenCL as C statements, from which a reproducer is made.
//!
//! Each statement is on disk before its call is made, so a recording survives the crash that it
//! leads to. What a call is expected to return is therefore stated beforehand: success, unless
//! [`expecting`] says otherwise. When nothing is being recorded, no statement is even formatted.

// For the MinGW target, clippy asks for the `const` that the thread-locals already have.
#![cfg_attr(windows, allow(clippy::missing_const_for_thread_local))]

mod premise;
mod recording;
mod spelling;

use std::cell::{Cell, RefCell};
use std::fmt;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use premise::{Fact, fact, premise, resting_on};
pub use recording::{ReadError, Recording, read};
pub use spelling::{c_array, c_bytes, c_string};

use crate::Code;
use crate::sys::{CL_SUCCESS, cl_int};

const DECLARATIONS: &str = "declarations";
const STATEMENTS: &str = "statements";
const REFUSAL: &str = "refusal.txt";
/// Is there once the recording has been ended on purpose, which a crash or a hang does not do.
const END_MARK: &str = "ended";
/// Follows each declaration and statement.
const SEPARATOR: char = '\0';

/// More data than this makes a file that a C compiler takes minutes over.
const MOST_DATA_BYTES: usize = 32 << 20;

struct Recorder {
    folder: PathBuf,
    declarations: File,
    statements: File,
    declared: Vec<&'static str>,
    variables: u32,
    data_bytes: usize,
    expected: Option<Vec<cl_int>>,
    /// The statements of the first round of [`repeated`].
    round: Option<Vec<String>>,
}

thread_local! {
    static RECORDER: RefCell<Option<Recorder>> = const { RefCell::new(None) };
    /// The folder of a recording that a check has ended, until that check is known to be a failure.
    static UNCONFIRMED: Cell<Option<PathBuf>> = const { Cell::new(None) };
    static FIRST_CALL: Cell<Option<&'static str>> = const { Cell::new(None) };
    pub(crate) static STRAY_RESULT: Cell<Option<Variable>> = const { Cell::new(None) };
}

fn with_recorder<T>(act: impl FnOnce(&mut Recorder) -> T) -> Option<T> {
    RECORDER.with_borrow_mut(|recorder| recorder.as_mut().map(act))
}

pub fn is_recording() -> bool {
    with_recorder(|_| ()).is_some()
}

fn append(file: &mut File, text: &str) {
    file.write_all(format!("{text}{SEPARATOR}").as_bytes()).expect("the recording can be written");
}

/// Starts recording this thread into `folder`, for [`read`] to read.
pub fn start(folder: &Path) -> io::Result<()> {
    RECORDER.set(Some(Recorder {
        folder: folder.to_owned(),
        declarations: File::create(folder.join(DECLARATIONS))?,
        statements: File::create(folder.join(STATEMENTS))?,
        declared: Vec::new(),
        variables: 0,
        data_bytes: 0,
        expected: None,
        round: None,
    }));
    Ok(())
}

/// A variable of the recorded program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable {
    stem: &'static str,
    number: Option<u32>,
}

impl Variable {
    /// A name that has not been used yet.
    pub fn new(stem: &'static str) -> Self {
        let number = with_recorder(|recorder| {
            recorder.variables += 1;
            recorder.variables
        });
        Variable { stem, number }
    }

    /// A name that `prelude.c` declares.
    pub(crate) fn fixed(stem: &'static str) -> Self {
        Variable { stem, number: None }
    }
}

impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.stem)?;
        self.number.map_or(Ok(()), |number| write!(f, "{number}"))
    }
}

/// Records a C statement.
pub fn statement(spell: impl FnOnce() -> String) {
    if is_recording() {
        let text = spell();
        with_recorder(|recorder| {
            append(&mut recorder.statements, &text);
            recorder.round.iter_mut().for_each(|round| round.push(text.clone()));
        });
    }
}

/// Does `round` so many times, at least once, and records all but the first as one loop. Each time
/// it must make the same calls, and leave nothing that it has made.
pub fn repeated<E>(rounds: usize, mut round: impl FnMut() -> Result<(), E>) -> Result<(), E> {
    let outer = with_recorder(|recorder| recorder.round.replace(Vec::new())).flatten();
    let first = round();
    let body = with_recorder(|recorder| recorder.round.take()).flatten().unwrap_or_default();
    with_recorder(|recorder| recorder.round = outer.map(|outer| [outer, body.clone()].concat()));
    first?;
    let spell = || {
        let lines: String = body.iter().map(|line| format!("        {line}\n")).collect();
        format!("for (long again = 1; again < {rounds}; again++) {{\n{lines}    }}")
    };
    as_statement(spell, || (1..rounds).try_for_each(|_| round()))
}

/// Records one statement that does the same as `act`, in place of the calls that `act` makes.
pub fn as_statement<T>(spell: impl FnOnce() -> String, act: impl FnOnce() -> T) -> T {
    statement(spell);
    let recorder = RECORDER.take();
    let result = act();
    RECORDER.set(recorder);
    result
}

/// Records C for file scope, such as the helpers of later statements. Repeats are dropped.
pub fn declaration(text: &'static str) {
    with_recorder(|recorder| {
        if !recorder.declared.contains(&text) {
            recorder.declared.push(text);
            append(&mut recorder.declarations, text);
        }
    });
}

/// Whether the recording has yet to declare a variable of this name. It may hold several cases.
pub(crate) fn is_undeclared(name: &'static str) -> bool {
    let declare = |recorder: &mut Recorder| {
        let is_new = !recorder.declared.contains(&name);
        recorder.declared.extend(is_new.then_some(name));
        is_new
    };
    with_recorder(declare).unwrap_or(false)
}

/// Records the statement that shows the fault, and ends the recording.
pub fn conclude(spell: impl FnOnce() -> String) {
    statement(spell);
    stop();
}

/// Ends the recording.
pub fn stop() {
    if let Some(recorder) = RECORDER.take() {
        File::create(recorder.folder.join(END_MARK)).expect("the recording can be written");
        UNCONFIRMED.set(Some(recorder.folder));
    }
}

/// Says what came of the check that ended the recording. If it only warns, the program would show
/// no fault, and not reach a later one.
pub fn confirm(is_failure: bool) {
    if let Some(folder) = UNCONFIRMED.take().filter(|_| !is_failure) {
        write_refusal(&folder, "a check that only warns comes before it");
    }
}

fn write_refusal(folder: &Path, reason: &str) {
    fs::write(folder.join(REFUSAL), reason).expect("the recording can be written");
}

/// Ends the recording at something that C cannot express, so that no reproducer is made.
pub fn refuse(reason: &str) {
    if let Some(recorder) = RECORDER.take() {
        write_refusal(&recorder.folder, reason);
    }
}

/// Leaves out of the recording what `act` does. Nothing that it makes may be used afterwards.
pub fn paused<T>(act: impl FnOnce() -> T) -> T {
    let Some(recorder) = RECORDER.take() else { return act() };
    // This stays only if `act` never returns.
    write_refusal(&recorder.folder, "it happens in a step that is not recorded");
    let result = act();
    fs::remove_file(recorder.folder.join(REFUSAL)).expect("the recording can be written");
    RECORDER.set(Some(recorder));
    result
}

/// Leaves a query out of the recording, unless it goes wrong: then it is the fault.
pub fn unless_at_fault<T, E>(ask: impl Fn() -> Result<T, E>) -> Result<T, E> {
    match paused(&ask) {
        Err(_) if is_recording() => ask(),
        answer => answer,
    }
}

/// Records that the first call made by `act` may return any of `codes`, and nothing else.
pub fn expecting<T>(codes: &[cl_int], act: impl FnOnce() -> T) -> T {
    with_recorder(|recorder| recorder.expected = Some(codes.to_vec()));
    FIRST_CALL.set(None);
    STRAY_RESULT.set(None);
    let result = act();
    with_recorder(|recorder| recorder.expected = None);
    result
}

/// The function that the latest [`expecting`] applied to, recording or not.
pub fn expected_of() -> Option<&'static str> {
    FIRST_CALL.get()
}

/// What that function returned beside an error code, if it should have been null and was not.
pub fn stray_result() -> Option<Variable> {
    STRAY_RESULT.get()
}

/// Records constant bytes, and returns a C expression for their address.
pub fn data(bytes: &[u8]) -> String {
    let total = with_recorder(|recorder| {
        recorder.data_bytes += bytes.len();
        recorder.data_bytes
    });
    if total > Some(MOST_DATA_BYTES) {
        refuse(&format!("it needs more than {} MiB of data", MOST_DATA_BYTES >> 20));
    }
    if bytes.len() <= 16 {
        return c_bytes(bytes);
    }
    let variable = Variable::new("data");
    with_recorder(|recorder| {
        let text = format!("const char {variable}[] =\n{};", c_bytes(bytes));
        append(&mut recorder.declarations, &text);
    });
    variable.to_string()
}

/// Records a call that is about to be made, with the C type and variable of what it returns.
/// Gives the codes that [`returned`] allows, if it is recorded.
pub(crate) fn call(
    function: &'static str,
    result: Option<(&str, Variable)>,
    arguments: impl FnOnce() -> String,
) -> Option<Vec<cl_int>> {
    FIRST_CALL.set(FIRST_CALL.get().or(Some(function)));
    let expected = with_recorder(|recorder| recorder.expected.take())?;
    let call = format!("{function}({})", arguments());
    let allowed = expected.as_ref().map(|codes| {
        codes.iter().map(|code| Code(*code).to_string()).collect::<Vec<String>>().join(", ")
    });
    statement(|| match (result, allowed) {
        (None, None) => format!("MUST_SUCCEED({call});"),
        (None, Some(codes)) => format!("MUST_RETURN({call}, {codes});"),
        (Some((c_type, variable)), None) => format!("{c_type} {variable} = MUST_MAKE({call});"),
        (Some((c_type, variable)), Some(codes)) => {
            format!("{c_type} {variable} = {call};\n    MUST_HAVE_GIVEN({function}, {codes});")
        }
    });
    Some(expected.unwrap_or(vec![CL_SUCCESS]))
}

/// The program ends at a call that gives a code which it should not. What follows, such as
/// the release of an event that it should not have made, would fail on a sound driver.
pub(crate) fn returned(code: cl_int, allowed: Option<Vec<cl_int>>) {
    if allowed.is_some_and(|codes| !codes.contains(&code)) {
        stop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_declared_once_for_all_the_cases_of_a_recording() {
        let folder = tempfile::tempdir().unwrap();
        start(folder.path()).unwrap();
        assert_eq!(["clA", "clB", "clA"].map(is_undeclared), [true, true, false]);
    }

    #[test]
    fn repeated_rounds_are_recorded_as_one_loop() {
        let (folder, mut rounds) = (tempfile::tempdir().unwrap(), 0);
        start(folder.path()).unwrap();
        let ended = repeated(1000, || {
            statement(|| "step();".into());
            rounds += 1;
            if rounds < 700 { Ok(()) } else { Err("refused") }
        });
        assert_eq!((ended, rounds, is_recording()), (Err("refused"), 700, true));
        let text = fs::read_to_string(folder.path().join(STATEMENTS)).unwrap();
        assert!(text.matches("step();").count() == 2 && text.contains("again < 1000"), "{text}");
    }

    #[test]
    fn loops_nest() {
        let folder = tempfile::tempdir().unwrap();
        start(folder.path()).unwrap();
        let step = || {
            statement(|| "step();".into());
            Ok::<(), ()>(())
        };
        repeated(3, || repeated(5, step)).unwrap();
        let text = fs::read_to_string(folder.path().join(STATEMENTS)).unwrap();
        assert_eq!([text.matches("step();").count(), text.matches("again < 5").count()], [4, 2]);
    }

    /// A driver that throws never returns, and our objects are released on its way out.
    #[test]
    fn expected_codes_apply_to_one_call_even_if_it_does_not_return() {
        let folder = tempfile::tempdir().unwrap();
        start(folder.path()).unwrap();
        expecting(&[-30], || {
            call("throws", None, String::new);
            returned(CL_SUCCESS, call("release", None, String::new));
        });
        assert!(!read(folder.path()).unwrap().ends_at_a_check);
        expecting(&[-30], || returned(CL_SUCCESS, call("accepts", None, String::new)));
        assert!(read(folder.path()).unwrap().ends_at_a_check);
    }
}
