//! Turns a recording into a stand-alone C program.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::{DECLARATIONS, END_MARK, REFUSAL, STATEMENTS, c_string};

/// What a reproducer says about itself, and where it runs.
pub struct Heading<'a> {
    /// Any text; it becomes the opening comment.
    pub description: &'a str,
    pub platform: &'a str,
    pub device: &'a str,
    /// After this long the program counts as hung.
    pub timeout_seconds: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum ProgramError {
    #[error("this failure cannot be written as a C program: {0}")]
    Refused(String),
    #[error("cannot read the recording")]
    Io(#[from] io::Error),
}

/// Whether the recording in `folder` ends at a check that failed. If not, it was cut short.
pub fn ends_at_a_check(folder: &Path) -> bool {
    folder.join(END_MARK).exists()
}

/// Ends a recording that a crash cut short with a wait of `seconds` for that crash.
pub fn await_crash(folder: &Path, seconds: u64) -> io::Result<()> {
    let mut statements = File::options().append(true).open(folder.join(STATEMENTS))?;
    writeln!(statements, "    await_crash({seconds});")
}

/// Ends a recording by letting the driver shut down, which a reproducer otherwise never does.
pub fn leave(folder: &Path) -> io::Result<()> {
    writeln!(File::options().append(true).open(folder.join(STATEMENTS))?, "    leave();")
}

/// The program that replays what was recorded in `folder`.
pub fn program(folder: &Path, heading: &Heading<'_>) -> Result<String, ProgramError> {
    if folder.join(REFUSAL).exists() {
        return Err(ProgramError::Refused(fs::read_to_string(folder.join(REFUSAL))?));
    }
    Ok(format!(
        "{comment}\n{prelude}\n{declarations}\nint main(int argc, char **argv) {{\n    \
         start(argc, argv, {platform}, {device}, {timeout});\n\n{statements}\n    \
         finish(FAULT_GONE, \"ok: the driver did what was expected\");\n}}\n",
        comment = comment(heading.description),
        prelude = include_str!("prelude.c"),
        declarations = fs::read_to_string(folder.join(DECLARATIONS))?,
        platform = c_string(heading.platform.as_bytes()),
        device = c_string(heading.device.as_bytes()),
        timeout = heading.timeout_seconds,
        statements = fs::read_to_string(folder.join(STATEMENTS))?,
    ))
}

/// A block comment that no text can close. Each line gets a prefix, so splicing lines cannot either.
fn comment(text: &str) -> String {
    // Compilers object to some characters even in a comment, such as those that reorder text.
    let ascii = |c: char| if c.is_ascii() { c.to_string() } else { c.escape_default().to_string() };
    let tame = |line: &str| {
        String::from_iter(line.replace(char::is_control, " ").chars().map(ascii))
            .replace("*/", "* /")
            .replace("/*", "/ *")
            .replace("??", "? ?")
    };
    let lines: String =
        text.lines().map(|line| format!("{}\n", format!(" * {}", tame(line)).trim_end())).collect();
    format!("/*\n{lines} */\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_close_the_comment() {
        let written = comment("a */ b **// c\n*\\\r/ d\n/");
        assert_eq!(written.matches("*/").count(), 1);
        assert!(written.ends_with("\n */\n") && !written.contains('\r'));
    }
}
