//! Text files as people save them.

use std::path::Path;

use anyhow::Result;

pub fn read(path: &Path) -> Result<String> {
    Ok(fs_err::read_to_string(path)?)
}

pub fn without_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// The trimmed lines that are neither blank nor comments, numbered from one.
pub fn entries(text: &str) -> impl Iterator<Item = (usize, &str)> {
    // A lone carriage return ends an entry too; otherwise a comment would swallow the file.
    let numbered = (1..).zip(without_mark(text).lines());
    let pieces = numbered
        .flat_map(|(number, line)| line.split('\r').map(move |piece| (number, piece.trim())));
    pieces.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}
