//! What a driver prints, cut into one bounded piece for each request.

use std::io::Read;
use std::sync::{Arc, Condvar, Mutex};
use std::thread;
use std::time::Duration;

/// Printed by a worker after each request. Short enough for a pipe to keep it in one piece.
pub const END_MARK: &[u8] = b"\0clproof: end of output\0";

/// How much of the start, and of the end, of a flood is kept.
const KEPT_BYTES: usize = 8 << 10;

/// A process that the driver started may hold the pipe open for ever.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
struct Piece {
    bytes: Vec<u8>,
    dropped: usize,
}

#[derive(Default)]
struct State {
    current: Piece,
    ended: Option<Piece>,
    closed: bool,
}

impl State {
    fn add(&mut self, bytes: &[u8]) {
        let Piece { bytes: all, dropped } = &mut self.current;
        let searched = all.len().saturating_sub(END_MARK.len());
        all.extend_from_slice(bytes);
        let mark = memchr::memmem::find(&all[searched..], END_MARK).map(|at| searched + at);
        let rest = mark.map(|at| all.split_off(at).split_off(END_MARK.len()));
        let excess = all.len().saturating_sub(2 * KEPT_BYTES);
        if excess > 0 {
            all.drain(KEPT_BYTES..KEPT_BYTES + excess);
            *dropped += excess;
        }
        if let Some(rest) = rest {
            self.ended = Some(std::mem::take(&mut self.current));
            self.add(&rest);
        }
    }
}

impl Piece {
    fn text(mut self) -> String {
        if self.dropped > 0 {
            self.bytes.splice(
                KEPT_BYTES..KEPT_BYTES,
                format!("\n[{} bytes left out]\n", self.dropped).bytes(),
            );
        }
        String::from_utf8_lossy(&self.bytes).into_owned()
    }
}

pub struct Output(Arc<(Mutex<State>, Condvar)>);

impl Output {
    /// Drains `pipe` on a thread, so that printing never blocks a driver.
    pub fn collect(mut pipe: impl Read + Send + 'static) -> Output {
        let shared: Arc<(Mutex<State>, Condvar)> = Arc::default();
        let output = Output(shared.clone());
        thread::spawn(move || {
            let mut buffer = vec![0; 64 << 10];
            loop {
                let length = pipe.read(&mut buffer).unwrap_or(0);
                let mut state = shared.0.lock().expect("no holder panics");
                state.add(&buffer[..length]);
                state.closed = length == 0;
                shared.1.notify_all();
                if state.closed {
                    break;
                }
            }
        });
        output
    }

    /// What was printed during the request that has just been answered, or that the worker died in.
    pub fn take(&self) -> String {
        let (state, changed) = &*self.0;
        let is_pending = |state: &mut State| state.ended.is_none() && !state.closed;
        let waited = changed.wait_timeout_while(
            state.lock().expect("no holder panics"),
            PATIENCE,
            is_pending,
        );
        let mut state = waited.expect("no holder panics").0;
        state.ended.take().unwrap_or_else(|| std::mem::take(&mut state.current)).text()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_is_found_however_the_pipe_cuts_it() {
        let stream = [b"one", END_MARK, b"two"].concat();
        for cut in 0..stream.len() {
            let mut state = State::default();
            state.add(&stream[..cut]);
            state.add(&stream[cut..]);
            assert_eq!(
                (state.ended.unwrap().text(), state.current.text()),
                ("one".into(), "two".into())
            );
        }
    }

    #[test]
    fn a_flood_keeps_its_start_and_its_end() {
        let flood = [b"first", &vec![b'x'; 1 << 20][..], b"last", END_MARK].concat();
        let text = Output::collect(std::io::Cursor::new(flood)).take();
        assert!(
            text.starts_with("firstx")
                && text.ends_with("xlast")
                && text.contains("bytes left out")
        );
        assert!(text.len() < 3 * KEPT_BYTES);
    }
}
