//! What a worker says as it crashes, and the runner's record of that.

use std::borrow::Cow;

use cpp_demangle::{DemangleOptions, Symbol};
use harness::rules::{self, Failure};
use serde::{Deserialize, Serialize};

const MOST_FRAMES: usize = 6;

/// Each is sent by itself, since the worker may not live to send the next.
#[derive(Debug, Serialize, Deserialize)]
pub enum Word {
    /// The OpenCL function to blame.
    Call(Cow<'static, str>),
    /// Innermost first. `symbol` is empty unless the library exports one.
    Frame { library: Cow<'static, str>, offset: usize, symbol: Cow<'static, str> },
}

#[derive(Default)]
pub struct LastWords {
    pub call: Option<String>,
    frames: Vec<String>,
}

/// The libraries that deliver a signal or end a process, and are not where a bug lies.
fn is_of_system(library: &str) -> bool {
    let starts = ["libc.so", "libc-", "ld-", "libpthread", "libgcc_s", "libstdc++", "linux-vdso"];
    let of_windows = ["ntdll", "kernel32", "kernelbase", "ucrtbase", "msvcrt"];
    starts.iter().chain(&of_windows).any(|start| library.to_lowercase().starts_with(start))
}

impl LastWords {
    pub fn hear(&mut self, word: Word) {
        match word {
            Word::Call(call) => self.call = self.call.take().or(Some(call.into())),
            Word::Frame { library, offset, symbol } => {
                let options = DemangleOptions::new().no_params().no_return_type();
                let demangled =
                    Symbol::new(&*symbol).ok().and_then(|it| it.demangle(&options).ok());
                let symbol = demangled.as_deref().unwrap_or(&symbol);
                if self.frames.len() < MOST_FRAMES && !is_of_system(&library) {
                    self.frames
                        .push(format!("{library}+{offset:#x} {symbol:.100}").trim_end().into());
                }
            }
        }
    }

    /// What follows the first line of a message.
    pub fn frame_lines(&self) -> String {
        self.frames.iter().map(|frame| format!("\n  at {frame}")).collect()
    }

    /// `failure`, with the frames, and the complaint in what the driver printed.
    pub fn failure(&self, failure: Failure, output: &str) -> Failure {
        Failure { frames: self.frames.clone(), complaint: rules::complaint(output), ..failure }
    }
}
