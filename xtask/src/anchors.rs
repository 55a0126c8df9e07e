//! `cargo xtask anchors`: lists the anchors of the published specifications, from their sources.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use regex::Regex;

use crate::shell::root;

/// Name, source, and the number of chapters that come before its first.
const DOCUMENTS: [(&str, &str, usize); 3] = [
    ("API", "OpenCL_API.txt", 0),
    ("OpenCL C", "OpenCL_C.txt", 5),
    ("SPIR-V Environment", "OpenCL_Env.txt", 0),
];

pub fn write_list(sources: &Path) -> Result<()> {
    let mut list = String::from("document\tanchor\tsection\n");
    for (document, file, chapters_before) in DOCUMENTS {
        let mut found = anchors(&with_includes(&sources.join(file))?, chapters_before);
        if document == "API" {
            found.extend(extensions(sources)?.into_iter().map(|name| (name, "appendix I".into())));
        }
        let mut seen = HashSet::new();
        for (anchor, section) in found.into_iter().filter(|it| seen.insert(it.0.clone())) {
            list += &format!("{document}\t{anchor}\t{section}\n");
        }
    }
    Ok(fs_err::write(root().join("lists/spec-anchors.tsv"), list)?)
}

/// Lines that include generated files stay as they are.
fn with_includes(path: &Path) -> Result<String> {
    let mut text = String::new();
    for line in fs_err::read_to_string(path)?.lines() {
        let name = line.strip_prefix("include::").and_then(|rest| rest.strip_suffix("[]"));
        match name.map(|name| path.with_file_name(name)).filter(|path| path.exists()) {
            Some(included) => text += &with_includes(&included)?,
            None => text += &format!("{line}\n"),
        }
    }
    Ok(text)
}

/// Each has a section of its own in the last appendix.
fn extensions(sources: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs_err::read_dir(sources.join("api"))? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        let name = file.strip_suffix(".asciidoc").filter(|name| name.starts_with("cl_"));
        names.extend(name.map(String::from));
    }
    names.sort();
    Ok(names)
}

/// Each anchor with the number of its section.
fn anchors(text: &str, chapters_before: usize) -> Vec<(String, String)> {
    let pattern = |text: &str| Regex::new(text).expect("the pattern is valid");
    let heading = pattern(r"^(=+) +(\S.*)");
    let given = pattern(r"\[\[([\w-]+)[\],]|^\[#([\w-]+)|\{(\w+)_anchor\}|/protos/(\w+)\.txt");
    let (mut found, mut numbers) = (Vec::<(String, String)>::new(), vec![chapters_before]);
    let (mut level_offset, mut appendices, mut is_appendix) = (0, 0, false);
    // How many of the last anchors stand just above this line, and so would name its heading.
    let (mut above, mut is_in_paragraph, mut comment_or_listing) = (0, false, None);
    for line in text.lines().map(str::trim_end) {
        if ["----", "////"].iter().any(|mark| line.starts_with(mark)) {
            comment_or_listing = match comment_or_listing {
                None => Some(line),
                open => open.filter(|open| *open != line),
            };
        }
        let is_directive = ["//", "ifdef::", "ifndef::", "endif::"].map(|it| line.starts_with(it));
        if comment_or_listing.is_some() || is_directive.contains(&true) {
            continue;
        }
        level_offset += usize::from(line == ":leveloffset: 1");
        is_appendix |= line == "[appendix]";
        let title = heading.captures(line).filter(|_| !is_in_paragraph);
        let level = title.as_ref().map_or(0, |title| title[1].len() + level_offset - 1);
        if level > 0 {
            numbers.resize(level, 0);
            numbers[level - 1] += 1;
            appendices += u8::from(is_appendix && level == 1);
        }
        let section = match appendices {
            0 => numbers.iter().map(usize::to_string).collect::<Vec<String>>().join("."),
            _ => format!("appendix {}", char::from(b'A' + appendices - 1)),
        };
        if let Some(title) = title.filter(|_| level > 0) {
            let made = automatic_anchor(&title[2]).filter(|_| above == 0);
            found.iter_mut().rev().take(above).for_each(|anchor| anchor.1 = section.clone());
            found.extend(made.map(|anchor| (anchor, section.clone())));
        }
        let names = given.captures_iter(line).filter_map(|it| it.iter().skip(1).flatten().next());
        found.extend(names.map(|name| (name.as_str().into(), section.clone())));
        let is_anchor = line.starts_with("[#") || (line.starts_with("[[") && line.ends_with("]]"));
        above = match line {
            _ if is_anchor => above + 1,
            "" | "[appendix]" => above,
            _ => 0,
        };
        is_in_paragraph = level == 0 && line.starts_with(|c: char| c.is_alphanumeric() || c == '{');
    }
    found
}

/// What Asciidoctor makes of a title. One with markup is left out.
fn automatic_anchor(title: &str) -> Option<String> {
    let is_plain = title.chars().all(|c| c.is_ascii_alphanumeric() || " ,-.".contains(c));
    let lower = title.to_lowercase().replace(',', "");
    let words = lower.split([' ', '-', '.']).filter(|word| !word.is_empty());
    is_plain.then(|| words.map(|word| format!("_{word}")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_anchor_belongs_to_the_heading_under_it_or_else_to_the_one_above() {
        let text = "= Title\n:leveloffset: 1\n\n= One, Two\n\n[[a]]\n== Named\n| {CL_X_anchor}\nif x\n\
            = 1.\n\n----\n== no\n----\n\n[appendix]\n= Last-Part\ninclude::{g}/protos/clY.txt[]\n";
        let found: Vec<_> = anchors(text, 5).iter().map(|(a, n)| format!("{a} {n}")).collect();
        let expected =
            ["_one_two 6", "a 6.1", "CL_X 6.1", "_last_part appendix A", "clY appendix A"];
        assert_eq!(found, expected);
    }
}
