//! The files of one process.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process;
use std::sync::LazyLock;

use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64;

use crate::format::{SECTION, VARIABLE};

pub static TRACE: LazyLock<Mutex<Trace>> = LazyLock::new(|| Mutex::new(Trace::open()));

#[derive(Clone, Default)]
pub struct Program {
    /// A linked program has several.
    pub files: Vec<String>,
    /// The lines of its build options.
    pub options: Vec<String>,
}

pub struct Trace {
    folder: PathBuf,
    file: File,
    sections: usize,
    in_section: HashSet<String>,
    /// By handle.
    pub programs: HashMap<usize, Program>,
}

impl Trace {
    fn open() -> Trace {
        let folder: PathBuf = std::env::var_os(VARIABLE).expect("a folder is named").into();
        let path = folder.join(format!("{}.trace", process::id()));
        let file = File::options().create(true).append(true).open(path).expect("it is writable");
        Trace { folder, file, sections: 0, in_section: HashSet::new(), programs: HashMap::new() }
    }

    pub fn note(&mut self, line: &str) {
        if !self.in_section.contains(line) {
            self.file.write_all(format!("{line}\n").as_bytes()).expect("the disk has room");
            self.in_section.insert(line.into());
        }
    }

    pub fn begin_section(&mut self) {
        self.sections += 1;
        self.in_section.clear();
        let line = format!("{SECTION} {}.{}", process::id(), self.sections);
        self.note(&line);
        _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
    }

    /// Keeps the text or the SPIR-V of a new program.
    pub fn keep(&mut self, program: usize, contents: &[u8], extension: &str) {
        let name = format!("{:016x}.{extension}", xxh3_64(contents));
        let path = self.folder.join(&name);
        if !path.exists() {
            fs::write(path, contents).expect("the disk has room");
        }
        self.programs.insert(program, Program { files: vec![name], options: Vec::new() });
    }
}
