//! Headers on disk. A reproducer writes them again, under the same paths.

use std::io;

use harness::cl::trace;
use harness::{Result, Stop};
use tempfile::TempDir;

fn halt(error: io::Error) -> Stop {
    Stop::Halt(format!("cannot write a header to the temporary folder: {error}"))
}

fn quoted(text: &str) -> String {
    trace::c_string(text.as_bytes())
}

/// A temporary folder, removed on drop.
pub struct Folder {
    /// With forward slashes, which need no escape in an option or an `#include`.
    pub path: String,
    _folder: TempDir,
}

impl Folder {
    /// Each file's name starts with one folder, as `first/value.h` does.
    pub fn with(files: &[(&str, &str)]) -> Result<Folder> {
        let folder = tempfile::Builder::new().prefix("clproof").tempdir().map_err(halt)?;
        let path = folder.path().display().to_string().replace('\\', "/");
        trace::declaration(include_str!("folder.c"));
        trace::statement(|| format!("make_folder({});", quoted(&path)));
        let folder = Folder { path, _folder: folder };
        files.iter().try_for_each(|(name, text)| folder.write(name, text)).map(|()| folder)
    }

    pub fn write(&self, name: &str, text: &str) -> Result {
        let file = format!("{}/{name}", self.path);
        let (parent, _) = file.rsplit_once('/').expect("a slash was just added");
        trace::statement(|| format!("make_folder({});", quoted(parent)));
        trace::statement(|| format!("write_file({}, {});", quoted(&file), quoted(text)));
        fs_err::create_dir_all(parent).and_then(|()| fs_err::write(&file, text)).map_err(halt)
    }

    /// The same as [`options`](Self::options), with no space after each `-I`.
    pub fn options_without_space(&self, names: &[&str]) -> String {
        self.options(names).replace("-I ", "-I")
    }

    /// The options that have these folders inside this one searched.
    pub fn options(&self, names: &[&str]) -> String {
        let option = |name: &&str| {
            let path = format!("{}/{name}", self.path);
            if path.contains(' ') { format!("-I \"{path}\"") } else { format!("-I {path}") }
        };
        names.iter().map(option).collect::<Vec<String>>().join(" ")
    }
}
