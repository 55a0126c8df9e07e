//! Reads a recording back.

use std::path::Path;
use std::{fs, io};

use super::{DECLARATIONS, END_MARK, REFUSAL, SEPARATOR, STATEMENTS};

/// C text, in the pieces in which it was recorded.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    /// For file scope.
    pub declarations: Vec<String>,
    pub statements: Vec<String>,
    /// Whether it ends at a check that failed. If not, it was cut short.
    pub ends_at_a_check: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("this failure cannot be written as a C program: {0}")]
    Refused(String),
    #[error("cannot read the recording")]
    Io(#[from] io::Error),
}

pub fn read(folder: &Path) -> Result<Recording, ReadError> {
    if folder.join(REFUSAL).exists() {
        return Err(ReadError::Refused(fs::read_to_string(folder.join(REFUSAL))?));
    }
    let pieces = |name: &str| -> io::Result<Vec<String>> {
        let text = fs::read_to_string(folder.join(name))?;
        Ok(text.split_terminator(SEPARATOR).map(String::from).collect())
    };
    Ok(Recording {
        declarations: pieces(DECLARATIONS)?,
        statements: pieces(STATEMENTS)?,
        ends_at_a_check: folder.join(END_MARK).exists(),
    })
}
