//! Reads the traces of both sides, and finds what only the Khronos test uses.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::tracer::{KERNEL, SECTION};
use anyhow::Result;
use rayon::prelude::*;
use regex::Regex;
use report::khronos::Wildcards;

use super::builtins::Program;
use super::{Claims, khronos, lists};
use crate::results::Results;

/// Words such as `clFlush`, `clCreateBuffer:CL_MEM_READ_ONLY`, `option:-w` and `builtin:sin`.
type Uses = BTreeSet<String>;

/// A process, and a number that grows within it.
type Section = (u32, u32);

pub struct Gap {
    pub test: String,
    pub word: String,
    /// Whether some case of the run uses it, though none that claims the test.
    pub is_used_elsewhere: bool,
    pub reason: Option<&'static str>,
}

/// `traces` is the folder of the run that gave `results`.
pub fn find(
    tests: &[&String],
    out: &Path,
    traces: &Path,
    (claims, results): (&Claims, &Results),
) -> Result<Vec<Gap>> {
    let (sections, names, reasons) = (read(traces)?, constants()?, lists::gap_reasons());
    let everywhere: BTreeSet<&String> = sections.values().flatten().collect();
    let of_test = |test: &&String| {
        let outputs = claims[*test].iter().filter_map(|case| results.get(case)?["output"].as_str());
        let spans = outputs.flat_map(spans_in);
        let ours: BTreeSet<&String> = spans
            .flat_map(|(first, last)| sections.range(first..=last))
            .flat_map(|it| it.1)
            .collect();
        let theirs: Uses = read(&khronos::folder_of(out, test))?.into_values().flatten().collect();
        let gap = |word: &String| {
            let is_used_elsewhere = everywhere.contains(word);
            let word =
                match word.split_once(':').and_then(|(call, it)| Some((call, names.get(it)?))) {
                    Some((call, name)) => format!("{call}:{name}"),
                    None => word.clone(),
                };
            let fits =
                |row: &&(Wildcards, Wildcards, &str)| row.0.take_in(test) && row.1.take_in(&word);
            let reason = reasons.iter().find(fits).map(|row| row.2);
            Gap { test: (*test).clone(), word, is_used_elsewhere, reason }
        };
        Ok(theirs.iter().filter(|word| !ours.contains(word)).map(gap).collect())
    };
    let gaps: Result<Vec<Vec<Gap>>> = tests.par_iter().map(of_test).collect();
    Ok(gaps?.into_iter().flatten().collect())
}

fn section(line: &str) -> Option<Section> {
    let (process, number) = line.split_once(SECTION)?.1.trim().split_once('.')?;
    Some((process.parse().ok()?, number.parse().ok()?))
}

/// For each process, its first and last section in `output`, whose middle may have been left out.
fn spans_in(output: &str) -> Vec<(Section, Section)> {
    let mut spans: BTreeMap<u32, (Section, Section)> = BTreeMap::new();
    // The line before a cut may be torn, and so hold a smaller number.
    for found in output.lines().filter_map(section) {
        let span = spans.entry(found.0).or_insert((found, found));
        span.1 = span.1.max(found);
    }
    spans.into_values().collect()
}

fn read(folder: &Path) -> Result<BTreeMap<Section, Uses>> {
    let mut sections: BTreeMap<Section, Uses> = BTreeMap::new();
    let mut programs: HashMap<String, Program> = HashMap::new();
    // A test that never began has no folder.
    for entry in std::fs::read_dir(folder).into_iter().flatten() {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let Some(Ok(process)) = name.strip_suffix(".trace").map(str::parse) else { continue };
        let mut current: Section = (process, 0);
        for line in fs_err::read_to_string(&path)?.lines() {
            current = section(line).unwrap_or(current);
            let uses = sections.entry(current).or_default();
            match line.splitn(3, ' ').collect::<Vec<&str>>()[..] {
                [KERNEL, file, kernel] => {
                    if !programs.contains_key(file) {
                        programs.insert(file.into(), Program::read(&folder.join(file))?);
                    }
                    let builtins = programs[file].builtins_of(kernel);
                    uses.extend(builtins.iter().map(|name| format!("builtin:{name}")));
                }
                [word] => _ = uses.insert(word.into()),
                _ => {}
            }
        }
    }
    Ok(sections)
}

/// The names of queries and properties, by their values in hex as the tracer writes them.
fn constants() -> Result<HashMap<String, String>> {
    let definition = Regex::new(r"(?m)^#define\s+(CL_\w+)\s+0x([0-9A-Fa-f]{4})\b")?;
    let mut names: HashMap<String, String> = HashMap::new();
    for header in ["cl.h", "cl_ext.h"] {
        let text = fs_err::read_to_string(Path::new("/usr/include/CL").join(header))?;
        for found in definition.captures_iter(&text) {
            names.entry(format!("0x{}", found[2].to_lowercase())).or_insert(found[1].into());
        }
    }
    Ok(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_is_what_no_claiming_case_uses() {
        let out = tempfile::tempdir().unwrap();
        let test = "test_api:get_buffer_info".to_string();
        let (theirs, ours) = (khronos::folder_of(out.path(), &test), out.path().join("traces"));
        let write = |folder: &Path, name, text: &str| {
            std::fs::create_dir_all(folder).unwrap();
            std::fs::write(folder.join(name), text.replace("SECTION", SECTION)).unwrap();
        };
        write(
            &theirs,
            "7.trace",
            "a\nSECTION 7.1\nb\nc\nclGetMemObjectInfo:0x1102\nkernel k.cl k\n",
        );
        write(&theirs, "k.cl", "kernel void k() { sin(1); }");
        write(&ours, "9.trace", "SECTION 9.1\nSECTION 9.2\na\nSECTION 9.3\nb\nSECTION 9.4\nc\n");
        let output = format!("{SECTION} 9.1\n[left out]\n{SECTION} 9.3\n");
        let results = [("x.y".into(), serde_json::json!({ "output": output }))].into();
        let claims = [(test.clone(), vec!["x.y".into()])].into();
        let gaps = find(&[&test], out.path(), &ours, (&claims, &results)).unwrap();
        let gaps: Vec<_> = gaps.iter().map(|gap| (&*gap.word, gap.is_used_elsewhere)).collect();
        let size = "clGetMemObjectInfo:CL_MEM_SIZE";
        assert_eq!(gaps, [("builtin:sin", false), ("c", true), (size, false)]);
    }
}
