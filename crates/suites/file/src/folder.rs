//! Finds test files, and reads them and the programs that they name.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use walkdir::WalkDir;

use crate::script::{Origin, Script};
use crate::syntax::{self, Malformed};

const MOST_FILE_MIB: u64 = 16;
const MOST_ERRORS_SHOWN: usize = 20;

#[derive(Debug)]
pub enum Code {
    Source(String),
    Binary(Vec<u8>),
}

#[derive(Debug)]
pub struct TestFile {
    /// Its path below the folder that the user named, with `/` on every host.
    pub place: String,
    pub script: Script,
    pub code: Code,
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
            Ok(file) => files.push((path, file)),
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
        files.iter().filter_map(|(_, file)| file.program_file.clone()).collect();
    files.retain(|(path, file)| {
        file.has_header || !path.canonicalize().is_ok_and(|path| named.contains(&path))
    });
    Ok(files.into_iter().map(|(_, file)| file).collect())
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
    let own = |script: Option<Script>, code: Code| TestFile {
        place: place.clone(),
        has_header: script.is_some(),
        script: script.unwrap_or_default(),
        code,
        program_file: None,
    };
    let file = match &*extension(path) {
        "bin" => Ok(own(None, Code::Binary(read_bytes(path)?))),
        "cl" => {
            let text = read_text(path)?;
            let header = syntax::header(&text)?;
            let script = header.map(|(line, header)| Script::parse(&header, line)).transpose()?;
            if let Some((line, _)) = script.as_ref().and_then(|script| script.origin.as_ref()) {
                bail!(Malformed::at(*line, "a .cl file is its own program, and can name no other"));
            }
            Ok(own(script, Code::Source(text)))
        }
        "program_test" => {
            let mut script = Script::parse(&read_text(path)?, 1)?;
            let lack = "there is no program: add [program source] or program_source_file";
            let (line, origin) = script.origin.take().context(Malformed::at(1, lack))?;
            let (code, program_file) =
                read_program(path, origin).map_err(|error| anyhow!(Malformed::at(line, error)))?;
            Ok(TestFile { program_file, ..own(Some(script), code) })
        }
        _ => bail!("the name of a kernel test ends in .cl, .program_test or .bin"),
    };
    file.and_then(|file| Ok(check_kernel_names(&file).map(|()| file)?))
}

/// A source can make a name that it does not spell only by pasting, including or an option.
fn check_kernel_names(file: &TestFile) -> Result<(), Malformed> {
    let Code::Source(text) = &file.code else { return Ok(()) };
    let code = text.split_once("!*/").map_or(text.clone(), |(before, after)| {
        format!("{}{after}", before.rsplit_once("/*!").map_or(before, |(code, _)| code))
    });
    let is_plain = !["##", "include", "\\\n"].iter().any(|mark| code.contains(mark))
        && !file.script.target.has_own_options();
    let words: HashSet<&str> = code.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    match file.script.tests.iter().find(|test| is_plain && !words.contains(&*test.kernel)) {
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

fn read_program(script: &Path, origin: Origin) -> Result<(Code, Option<PathBuf>)> {
    let beside = |name: &str| script.with_file_name("").join(name);
    let (path, code) = match origin {
        Origin::Inline(code) => return Ok((code, None)),
        Origin::SourceFile(name) => (beside(&name), read_text(&beside(&name)).map(Code::Source)),
        Origin::BinaryFile(name) => (beside(&name), read_bytes(&beside(&name)).map(Code::Binary)),
    };
    let code = code.map_err(|error| anyhow!("{}: {error}", path.display()))?;
    Ok((code, Some(fs_err::canonicalize(path)?)))
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    ensure!(path.metadata()?.is_file(), "it is not a plain file");
    let (mut bytes, most) = (Vec::new(), MOST_FILE_MIB << 20);
    std::fs::File::open(path)?.take(most + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= most, "it is larger than the limit of {MOST_FILE_MIB} MiB");
    ensure!(!bytes.trim_ascii().is_empty(), "it is empty");
    Ok(bytes)
}

fn read_text(path: &Path) -> Result<String> {
    Ok(syntax::clean(&read_bytes(path)?)?)
}
