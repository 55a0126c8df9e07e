//! The OpenCL call that a worker is in, kept in memory that the runner shares. It outlasts any end
//! of the worker, also one that no handler sees.

use std::ffi::CStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use memmap2::MmapMut;
use tempfile::NamedTempFile;

const BYTES: u64 = 128;

pub struct Note(NamedTempFile);

impl Note {
    pub fn new() -> io::Result<Note> {
        let file = NamedTempFile::new()?;
        file.as_file().set_len(BYTES)?;
        Ok(Note(file))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Once the worker has ended.
    pub fn call(&mut self) -> Option<String> {
        let mut bytes = Vec::new();
        self.0.read_to_end(&mut bytes).ok()?;
        let name = CStr::from_bytes_until_nul(&bytes).ok()?.to_str().ok()?;
        (!name.is_empty()).then(|| name.into())
    }
}

/// The worker's side.
pub fn keep(path: &Path) -> io::Result<()> {
    let file = File::options().read(true).write(true).open(path)?;
    // SAFETY: the runner does not touch the file until this process has ended.
    let memory = unsafe { MmapMut::map_mut(&file) }?;
    let memory: &'static mut MmapMut = Box::leak(Box::new(memory));
    cl::activity::keep_note_in(memory);
    // Both sides have it open, and a runner that is killed must not leave it behind.
    let _ = std::fs::remove_file(path);
    Ok(())
}
