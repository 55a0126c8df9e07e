//! What a worker says as it crashes, and the runner's record of that.

use std::borrow::Cow;

use cpp_demangle::{DemangleOptions, Symbol};
use harness::rules::{self, Failure};
use serde::{Deserialize, Serialize};

const MOST_FRAMES: usize = 6;

/// Each is sent by itself, since the worker may not live to send the next.
#[derive(Debug, Serialize, Deserialize)]
pub enum Word {
    /// It is a thread of the driver's, and a kernel may still be running.
    InKernel,
    /// The frames so far were those of handlers. A driver's own may have passed the signal on.
    SignalFrame,
    /// Innermost first. `start` is the offset of its function, whose `symbol` may be empty.
    Frame { library: Cow<'static, str>, offset: usize, start: usize, symbol: Cow<'static, str> },
}

#[derive(Default)]
pub struct LastWords {
    pub is_in_kernel: bool,
    frames: Vec<String>,
}

/// The libraries that deliver a signal or end a process, and are not where a bug lies.
fn is_of_system(library: &str) -> bool {
    let starts = ["libc.so", "libc-", "ld-", "libpthread", "libgcc_s", "libstdc++", "libsystem_"];
    let of_windows = ["ntdll", "kernel32", "kernelbase", "ucrtbase", "msvcrt"];
    starts.iter().chain(&of_windows).any(|start| library.to_lowercase().starts_with(start))
}

/// The same for the functions through which a driver in Rust panics.
fn is_of_panic(function: &str) -> bool {
    let starts =
        ["std::sys", "std::panick", "std::process", "core::panick", "panic_", "rust_", "__rust"];
    starts.iter().any(|start| function.starts_with(start))
}

impl LastWords {
    pub fn hear(&mut self, word: Word) {
        match word {
            Word::InKernel => self.is_in_kernel = true,
            Word::SignalFrame => self.frames.clear(),
            Word::Frame { library, offset, start, symbol } => {
                let options = DemangleOptions::new().no_params().no_return_type();
                let demangled =
                    Symbol::new(&*symbol).ok().and_then(|it| it.demangle(&options).ok());
                let function = match demangled {
                    None if symbol.is_empty() => format!("function_{start:#x}"),
                    _ => demangled.unwrap_or(symbol.into()),
                };
                if self.frames.len() < MOST_FRAMES
                    && !is_of_system(&library)
                    && !is_of_panic(&function)
                {
                    self.frames.push(format!("{library}+{offset:#x} in {function:.100}"));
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
