//! Printing, and exit statuses.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use report::text::{printable, quoted};

pub const CANNOT_RUN: u8 = 2;

/// Prints a line. A reader that has seen enough, as `head` does, is no error.
pub fn say(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

pub fn warn(warning: &str) -> Result<()> {
    Ok(writeln!(io::stderr(), "warning: {}", printable(warning))?)
}

pub fn show(text: String) -> Result<ExitCode> {
    say(&text).map(|()| ExitCode::SUCCESS)
}

/// How the user starts clproof, for the commands that we suggest. A wrapper names itself.
pub fn program() -> String {
    let own_name = || {
        quoted(&std::env::args_os().next().unwrap_or("clproof".into()).to_string_lossy())
            .into_owned()
    };
    std::env::var("CLPROOF_INVOKED_AS").unwrap_or_else(|_| own_name())
}
