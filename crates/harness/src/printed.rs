//! What kernels print: capturing standard output, and checking it.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Seek, Write};

use cl::trace;
use libc::c_int;

use crate::{Result, Stop, Test};

/// In a form, this stands for any number of printing characters.
pub const ANY_TEXT: char = '\x01';

/// The ways in which one piece of a text may be written.
pub type Forms = Vec<String>;

/// How much of a text a message shows.
const MOST_SHOWN: usize = 400;

/// What reached standard output.
pub struct Printed(pub Vec<u8>);

impl Printed {
    /// Whether it is one form of each piece, and no more.
    pub fn matches(&self, pieces: &[Forms]) -> bool {
        matches(&self.0, b"", pieces)
    }

    pub fn shown(&self) -> String {
        let more = if self.0.len() > MOST_SHOWN { "…" } else { "" };
        format!("\"{}\"{more}", self.0[..self.0.len().min(MOST_SHOWN)].escape_ascii())
    }
}

fn matches(text: &[u8], form: &[u8], later: &[Forms]) -> bool {
    let literal = form.iter().take_while(|byte| char::from(**byte) != ANY_TEXT).count();
    let Some(text) = text.strip_prefix(&form[..literal]) else { return false };
    match &form[literal..] {
        [] => later.split_first().map_or(text.is_empty(), |(forms, later)| {
            forms.iter().any(|form| matches(text, form.as_bytes(), later))
        }),
        [_, rest @ ..] => {
            let most = text.iter().take_while(|byte| (b' '..=b'~').contains(byte)).count();
            (0..=most).any(|taken| matches(&text[taken..], rest, later))
        }
    }
}

/// Where two texts first differ, if a message would cut them short before that.
fn late_difference(expected: &[u8], found: &[u8]) -> Option<String> {
    let same = expected.iter().zip(found).take_while(|(one, other)| one == other).count();
    let line = expected[..same].iter().filter(|byte| **byte == b'\n').count() + 1;
    let [expected, found] = [expected, found].map(|text| Printed(text[same..].into()).shown());
    (same >= MOST_SHOWN).then(|| {
        format!("\nfrom byte {same} on, in line {line}: expected {expected}, found {found}")
    })
}

fn checked(result: c_int) -> io::Result<c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

#[cfg(unix)]
fn descriptor(file: File) -> c_int {
    std::os::fd::IntoRawFd::into_raw_fd(file)
}

#[cfg(windows)]
fn descriptor(file: File) -> c_int {
    let handle = std::os::windows::io::IntoRawHandle::into_raw_handle(file);
    // SAFETY: the handle is open, and ours to give away.
    unsafe { libc::open_osfhandle(handle as isize, 0) }
}

/// Flushes C's streams, and then moves `target` to descriptor 1.
fn move_to_stdout(target: c_int) -> io::Result<()> {
    // SAFETY: null means every stream, and nothing else owns `target`.
    unsafe {
        libc::fflush(std::ptr::null_mut());
        checked(libc::dup2(target, 1))?;
        checked(libc::close(target)).map(drop)
    }
}

/// The original standard output, which comes back on drop, after a panic too.
struct Saved(c_int);

impl Drop for Saved {
    fn drop(&mut self) {
        move_to_stdout(self.0).expect("an open descriptor can become standard output");
    }
}

fn capture<T>(work: impl FnOnce() -> T) -> io::Result<(T, Printed)> {
    // With no worker, our own threads print progress there. The lock makes them wait.
    let mut ours = io::stdout().lock();
    ours.flush()?;
    let mut file = tempfile::tempfile()?;
    // SAFETY: only a number is passed.
    let saved = Saved(checked(unsafe { libc::dup(1) })?);
    move_to_stdout(checked(descriptor(file.try_clone()?))?)?;
    let result = work();
    drop(saved);
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    // A driver's own C library may write in text mode.
    bytes.retain(|byte| !cfg!(windows) || *byte != b'\r');
    Ok((result, Printed(bytes)))
}

fn quoted(text: impl Display) -> String {
    trace::c_string(text.to_string().as_bytes())
}

impl Test<'_> {
    /// What is printed while `work` runs. Checks must be made on the latest capture.
    pub fn captured(&self, work: impl FnOnce() -> Result) -> Result<Printed> {
        trace::declaration(include_str!("printed.c"));
        trace::statement(|| "start_capture();".into());
        let (result, printed) = capture(work)
            .map_err(|error| Stop::Halt(format!("cannot capture standard output: {error}")))?;
        result?;
        trace::statement(|| "end_capture();".into());
        Ok(printed)
    }

    /// The text must be one form of each piece. A message shows the first forms.
    pub fn expect_printed(
        &self,
        what: impl Display,
        printed: &Printed,
        pieces: &[Forms],
    ) -> Result {
        self.checked(1);
        if printed.matches(pieces) {
            return Ok(());
        }
        let usual: String = pieces.iter().map(|forms| forms[0].replace(ANY_TEXT, "...")).collect();
        let others = if pieces.iter().any(|forms| forms.len() > 1) { " or the like" } else { "" };
        let late = late_difference(usual.as_bytes(), &printed.0).unwrap_or_default();
        let expectation = format!("{what}: expected {}{others}", Printed(usual.into()).shown());
        trace::conclude(|| {
            let end = || ["NULL".to_string()];
            let list = pieces.iter().flat_map(|forms| forms.iter().map(quoted).chain(end()));
            let list = trace::c_array("const char *", list.chain(end()));
            format!("expect_printed({}, {list});", quoted(&expectation))
        });
        Err(Stop::fail(format!("{expectation}, found {}{late}", printed.shown())))
    }

    /// The text must have the characters of `expected`, in any order.
    pub fn expect_printed_in_any_order(
        &self,
        what: impl Display,
        printed: &Printed,
        expected: &str,
    ) -> Result {
        self.checked(expected.len() as u64);
        let tally = |text: &[u8]| {
            let mut counts = [0_usize; 256];
            text.iter().for_each(|byte| counts[usize::from(*byte)] += 1);
            counts
        };
        let counts = (0..=u8::MAX).zip(tally(expected.as_bytes())).zip(tally(&printed.0));
        for ((byte, wanted), found) in counts {
            if wanted != found {
                let expectation = format!(
                    "{what}: expected the character '{}' {wanted} times",
                    byte.escape_ascii()
                );
                trace::conclude(|| {
                    format!("expect_count({}, {byte}, {wanted});", quoted(&expectation))
                });
                return Err(Stop::fail(format!(
                    "{expectation}, found it {found} times in {}",
                    printed.shown()
                )));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_one_form_of_each_piece_and_no_more() {
        let pieces =
            [vec!["inf".into(), "infinity".into(), format!("nan({ANY_TEXT})")], vec!["\n".into()]];
        let fits = |text: &str| Printed(text.into()).matches(&pieces);
        assert!(["inf\n", "infinity\n", "nan()\n", "nan(ind)\n"].into_iter().all(fits));
        assert!(!["", "inf", "infi\n", "inf\n\n", "inf\n\0", "nan(\n)\n"].into_iter().any(fits));
    }

    #[test]
    fn a_long_text_is_compared_whole_and_its_difference_shown() {
        let start = "line\n".repeat(100_000);
        let (expected, found) = (format!("{start}a"), Printed(format!("{start}b").into()));
        assert!(found.matches(&[vec![format!("{start}b")]]));
        assert_eq!(
            late_difference(expected.as_bytes(), &found.0).unwrap(),
            "\nfrom byte 500000 on, in line 100001: expected \"a\", found \"b\""
        );
        assert!(!found.matches(&[vec![expected]]));
    }

    #[test]
    fn what_c_has_buffered_is_captured() {
        // SAFETY: it is a string.
        let (_, printed) = capture(|| unsafe { libc::puts(c"from C".as_ptr()) }).unwrap();
        assert_eq!(printed.0, b"from C\n");
    }
}
