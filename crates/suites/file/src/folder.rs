//! Finds test files, and reads them and the programs that they name.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::script::{Origin, Script};
use crate::spirv::Spirv;
use crate::syntax::{self, Malformed};

const MOST_FILE_MIB: u64 = 16;
const MOST_ERRORS_SHOWN: usize = 20;

#[derive(Debug)]
pub enum Code {
    Source(String),
    Binary(Vec<u8>),
    Spirv(Arc<Spirv>),
}

impl Code {
    pub fn source(bytes: &[u8]) -> Result<Code> {
        Ok(Code::Source(syntax::clean(bytes)?))
    }

    pub fn binary(bytes: &[u8]) -> Result<Code> {
        Ok(Code::Binary(bytes.into()))
    }

    pub fn spirv(bytes: &[u8]) -> Result<Code> {
        Ok(Code::Spirv(Arc::new(Spirv::parse(bytes)?)))
    }
}

#[derive(Debug)]
pub struct TestFile {
    /// Its path below the folder that the user named, with `/` on every host.
    pub place: String,
    /// The same by whichever path or link it was reached.
    pub real_path: PathBuf,
    pub script: Script,
    pub code: Code,
    /// Of its bytes, and of those of the file that holds its program.
    pub hash: u64,
    /// The other file that holds its program.
    program_file: Option<PathBuf>,
    has_header: bool,
}

impl TestFile {
    pub fn stem(&self) -> &str {
        let name = self.place.rsplit('/').next().unwrap_or_default();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }
}

/// In the order of their paths. One malformed file is an error, since a run without its tests
/// could pass.
pub fn read(root: &Path) -> Result<Vec<TestFile>> {
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    for (path, place) in find(root)? {
        match read_file(&path, place) {
            Ok(file) => files.push(file),
            Err(error) => errors.push(match error.downcast_ref::<Malformed>() {
                Some(Malformed { line, cause }) => format!("{}:{line}: {cause}", path.display()),
                None => format!("{}: {error:#}", path.display()),
            }),
        }
    }
    if errors.len() > MOST_ERRORS_SHOWN {
        let more = errors.split_off(MOST_ERRORS_SHOWN).len();
        errors.push(format!("and {more} more malformed files"));
    }
    ensure!(errors.is_empty(), "{}", errors.join("\n"));
    ensure!(!files.is_empty(), "{} holds no .cl or .program_test file", root.display());

    // A bare source that another file names may not build without that file's options.
    let named: HashSet<PathBuf> =
        files.iter().filter_map(|file| file.program_file.clone()).collect();
    files.retain(|file| file.has_header || !named.contains(&file.real_path));
    Ok(files)
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn find(root: &Path) -> Result<Vec<(PathBuf, String)>> {
    if !fs_err::metadata(root)?.is_dir() {
        let name = root.file_name().unwrap_or_default().to_string_lossy();
        return Ok(vec![(root.into(), name.into())]);
    }
    let walk = WalkDir::new(root).min_depth(1).sort_by_file_name().follow_links(true);
    let mut found = Vec::new();
    for entry in walk.into_iter().filter_entry(|entry| !is_hidden(entry.path())) {
        let entry = match entry {
            Ok(entry) => entry,
            // An editor's lock is a hidden link to nothing.
            Err(error) if error.depth() > 0 && error.path().is_some_and(is_hidden) => continue,
            Err(error) => bail!("{error}"),
        };
        if !entry.file_type().is_dir() && matches!(&*extension(entry.path()), "cl" | "program_test")
        {
            let parts = entry.path().strip_prefix(root)?.iter().map(|part| part.to_string_lossy());
            let place = parts.collect::<Vec<_>>().join("/");
            found.push((entry.into_path(), place));
        }
    }
    Ok(found)
}

fn read_file(path: &Path, place: String) -> Result<TestFile> {
    let (bytes, real_path) = (read_bytes(path)?, fs_err::canonicalize(path)?);
    let hash = xxh3_64(&bytes);
    let own = |script: Option<Script>, code: Code| TestFile {
        place: place.clone(),
        real_path: real_path.clone(),
        hash,
        has_header: script.is_some(),
        script: script.unwrap_or_default(),
        code,
        program_file: None,
    };
    let file = match &*extension(path) {
        "bin" => Ok(own(None, Code::Binary(bytes))),
        "spv" => Ok(own(None, Code::spirv(&bytes)?)),
        "cl" => {
            let text = syntax::clean(&bytes)?;
            let header = syntax::header(&text)?;
            let script = header.map(|(line, header)| Script::parse(&header, line)).transpose()?;
            if let Some((line, _)) = script.as_ref().and_then(|script| script.origin.as_ref()) {
                bail!(Malformed::at(*line, "a .cl file is its own program, and can name no other"));
            }
            Ok(own(script, Code::Source(text)))
        }
        "program_test" => {
            let mut script = Script::parse(&syntax::clean(&bytes)?, 1)?;
            let lack = "there is no program: add [program source], \
                        program_source_file or program_spirv_file";
            let (line, origin) = script.origin.take().context(Malformed::at(1, lack))?;
            match origin {
                Origin::Inline(code) => Ok(own(Some(script), code)),
                Origin::File(name, read) => {
                    let named = path.with_file_name("").join(name);
                    let blame = |error: anyhow::Error| {
                        Malformed::at(line, format!("{}: {error}", named.display()))
                    };
                    let bytes = read_bytes(&named).map_err(blame)?;
                    Ok(TestFile {
                        program_file: Some(fs_err::canonicalize(&named)?),
                        hash: xxh3_64_with_seed(&bytes, hash),
                        ..own(Some(script), read(&bytes).map_err(blame)?)
                    })
                }
            }
        }
        _ => bail!("the name of a kernel test ends in .cl, .program_test, .spv or .bin"),
    };
    file.and_then(|file| Ok(check_kernel_names(&file).map(|()| file)?))
}

/// Every name that a kernel of the program can have, where that is known without a build. A source
/// can make a name that it does not spell only by pasting, including or an option.
fn possible_kernels(file: &TestFile) -> Option<HashSet<String>> {
    let text = match &file.code {
        Code::Source(text) => text,
        Code::Binary(_) => return None,
        Code::Spirv(spirv) => return Some(spirv.kernels.iter().cloned().collect()),
    };
    let code = text.split_once("!*/").map_or(text.clone(), |(before, after)| {
        format!("{}{after}", before.rsplit_once("/*!").map_or(before, |(code, _)| code))
    });
    let is_plain = !["##", "include", "\\\n"].iter().any(|mark| code.contains(mark))
        && !file.script.target.has_own_options();
    let words = code.split(|c: char| !c.is_alphanumeric() && c != '_');
    is_plain.then(|| words.map(String::from).collect())
}

fn check_kernel_names(file: &TestFile) -> Result<(), Malformed> {
    let Some(possible) = possible_kernels(file) else { return Ok(()) };
    match file.script.tests.iter().find(|test| !possible.contains(&*test.kernel)) {
        Some(test) => {
            let cause = format!(
                "the program has no kernel {}; mend kernel_name",
                syntax::quoted(&test.kernel)
            );
            Err(Malformed::at(test.line, cause))
        }
        None => Ok(()),
    }
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    ensure!(path.metadata()?.is_file(), "it is not a plain file");
    let (mut bytes, most) = (Vec::new(), MOST_FILE_MIB << 20);
    std::fs::File::open(path)?.take(most + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= most, "it is larger than the limit of {MOST_FILE_MIB} MiB");
    ensure!(!bytes.trim_ascii().is_empty(), "it is empty");
    Ok(bytes)
}
