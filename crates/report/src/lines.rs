//! Text files as people save them.

use std::path::Path;

use anyhow::{Result, bail};

/// UTF-8, unless a byte-order mark says otherwise.
pub fn read(path: &Path) -> Result<String> {
    let text = encoding_rs::UTF_8.decode(&fs_err::read(path)?).0.into_owned();
    if let Some(index) = text.lines().position(|line| line.contains('\0')) {
        bail!("{}:{}: there is a NUL; save the file as UTF-8", path.display(), index + 1);
    }
    Ok(text)
}

/// Every line, numbered from one.
pub(crate) fn numbered(text: &str) -> impl Iterator<Item = (usize, &str)> {
    // A lone carriage return ends an entry too; otherwise a comment would swallow the file.
    let lines = (1..).zip(text.lines().map(|line| line.trim_end_matches('\r')));
    lines.flat_map(|(number, line)| line.split('\r').map(move |piece| (number, piece)))
}

/// The trimmed lines that are neither blank nor comments, numbered from one.
pub fn entries(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = numbered(text).map(|(number, line)| (number, line.trim()));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

/// A word without the spaces and quotes round it. Files that were joined have marks inside, too.
pub(crate) fn unquoted(word: &str) -> &str {
    word.trim_matches(|c: char| c.is_whitespace() || "\"'“”‘’\u{feff}".contains(c))
}

#[cfg(test)]
pub(crate) mod tests {
    use tempfile::NamedTempFile;

    pub fn saved(bytes: impl AsRef<[u8]>) -> NamedTempFile {
        let file = NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        file
    }

    /// In both byte orders, each with its mark.
    pub fn utf_16(text: &str) -> [Vec<u8>; 2] {
        [u16::to_le_bytes, u16::to_be_bytes]
            .map(|bytes| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect())
    }
}
