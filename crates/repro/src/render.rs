//! Writes a program as C.

use std::collections::HashSet;

use cl::trace::{c_bytes, c_string};

use crate::outline;
use crate::program::{Program, Support};
use crate::statement::{Statement, stem};
use crate::syntax::{code_of, words};

const PRELUDE: &str = include_str!("prelude.c");
const LONGEST_FILLED_LINE: usize = 115;
/// A longer list of numbers is slow to compile, and a string is not.
const MOST_WORD_BYTES: usize = 1 << 18;

/// Lines of the prelude, by a part of their text, and parts of the words that need them.
const OPTIONAL_LINES: [(&str, &[&str]); 10] = [
    ("_POSIX_C_SOURCE", &["nanosleep", "pthread_", "fileno", "mkdir"]),
    ("_1_2_APIS", &["clCreateCommandQueue", "clCreateSampler", "clEnqueueTask"]),
    ("_BETA_", &["KHR", "_khr"]),
    ("<CL/cl_ext.h>", &["KHR", "_khr", "EXT", "_ext", "INTEL", "_intel"]),
    ("<signal.h>", &["signal"]),
    ("<stdatomic.h>", &["atomic_"]),
    ("<pthread.h>", &["pthread_"]),
    ("<time.h>", &["nanosleep"]),
    ("-Wmissing-field", &["resource_t"]),
    (
        "-Wdeprecated",
        &[
            "clCreateImage2D",
            "clCreateImage3D",
            "clEnqueueMarker(",
            "clEnqueueBarrier(",
            "clEnqueueWaitForEvents",
            "clUnloadCompiler",
            "clGetExtensionFunctionAddress(",
            "clSetProgramReleaseCallback",
            "clSetCommandQueueProperty",
        ],
    ),
];

/// What a reproducer says about itself, and where it runs.
pub struct Heading<'a> {
    /// Any text; it becomes the opening comment.
    pub description: &'a str,
    pub platform: &'a str,
    pub device: &'a str,
}

impl Program {
    pub fn text(&self, heading: &Heading<'_>) -> String {
        self.text_with(heading, Statement::text)
    }

    pub(crate) fn text_with(
        &self,
        heading: &Heading<'_>,
        spell: impl Fn(&Statement) -> String,
    ) -> String {
        let names = [heading.platform, heading.device].map(|name| c_string(name.as_bytes()));
        let find = format!("find_device(argc > 1 ? argv[1] : NULL, {});", names.join(", "));
        let main = format!(
            "int main(int argc, char **argv) {{\n{}{}    \
             finish(FAULT_GONE, \"ok: the driver did what was expected\");\n}}\n",
            Statement::parse(0, &find).text(),
            self.statements.iter().map(spell).collect::<String>(),
        );
        let support = match self.support {
            Support::Whole => None,
            _ => self.used_support(heading, &code_of(&main)),
        };
        let support = support.unwrap_or_else(|| PRELUDE.to_owned() + &self.helpers.concat());
        format!("{}{support}\n{}{main}", comment(heading.description), self.used_constants())
    }

    fn used_support(&self, heading: &Heading<'_>, main: &str) -> Option<String> {
        let mut prelude = PRELUDE.to_owned();
        if !heading.platform.chars().chain(heading.device.chars()).any(|c| c == '\u{fffd}') {
            prelude = prelude.replace("compare_ascii(maker", "strcmp(maker");
            prelude = prelude.replace("compare_ascii(name", "strcmp(name");
        }
        if !main.contains("start_capture") {
            prelude = prelude.replace("fprintf(verdicts ? verdicts : stdout, ", "printf(");
        }
        let texts = [&prelude].into_iter().chain(&self.helpers);
        let parts: Option<Vec<_>> =
            texts.map(|text| outline::parts(&for_this_system(text))).collect();
        let roots: Vec<&str> = words(main).collect();
        let text = outline::joined(&outline::used(&parts?.concat(), &roots));
        if self.support == Support::UsedHelpers {
            return Some(text);
        }
        let lines = || text.split_inclusive('\n');
        let code =
            code_of(&String::from_iter(lines().filter(|line| !line.starts_with('#')))) + main;
        let has_unused_variable = (self.mentions().iter())
            .any(|(name, uses)| uses.len() == 1 && !self.constants.contains_key(name));
        let is_needed = |line: &&str| {
            let optional = OPTIONAL_LINES.iter().find(|(part, _)| line.contains(part));
            match optional.filter(|_| line.starts_with('#')) {
                Some((_, needs)) => needs.iter().any(|need| code.contains(need)),
                None => has_unused_variable || !line.contains("-Wunused-variable"),
            }
        };
        Some(lines().filter(is_needed).collect())
    }

    /// In the order of their first use.
    fn used_constants(&self) -> String {
        let (mut seen, mut text) = (HashSet::new(), String::new());
        for name in self.statements.iter().flat_map(Statement::variables) {
            let Some(bytes) = self.constants.get(&name).filter(|_| seen.insert(name.clone()))
            else {
                continue;
            };
            text += &if stem(&name) == "source" {
                declaration(&format!("const char *{name}"), &c_string(bytes))
            } else if self.support != Support::Whole
                && bytes.len().is_multiple_of(4)
                && bytes.len() <= MOST_WORD_BYTES
            {
                declaration(
                    &format!("_Alignas(128) const uint32_t {name}[{}]", bytes.len() / 4),
                    &word_list(bytes),
                )
            } else {
                // C fills the rest with zeros.
                let end = bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1);
                let array = format!("_Alignas(128) const char {name}[{}]", bytes.len() + 1);
                declaration(&array, &c_bytes(&bytes[..end]))
            };
        }
        if text.is_empty() { text } else { text + "\n" }
    }
}

/// An initialiser that leaves the last zeros to C.
fn word_list(bytes: &[u8]) -> String {
    let words: Vec<u32> =
        bytes.as_chunks().0.iter().map(|word| u32::from_ne_bytes(*word)).collect();
    let end = words.iter().rposition(|word| *word != 0).map_or(1, |last| last + 1);
    let spell = |word: &u32| if *word < 1000 { format!("{word},") } else { format!("{word:#x},") };
    format!("{{{}}}", filled(words[..end].iter().map(spell)).join("\n ").trim_end_matches(','))
}

/// Lines that each hold as many of `words` as fit.
fn filled(words: impl Iterator<Item = impl AsRef<str>>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut() {
            Some(last) if last.len() + word.as_ref().len() < LONGEST_FILLED_LINE => {
                last.extend([" ", word.as_ref()])
            }
            _ => lines.push(word.as_ref().into()),
        }
    }
    lines
}

fn declaration(variable: &str, literal: &str) -> String {
    let gap = if literal.len() > 70 || literal.contains('\n') { "\n    " } else { " " };
    format!("static {variable} ={gap}{};\n", literal.replace('\n', "\n    "))
}

/// Without the branches for the other operating systems.
fn for_this_system(text: &str) -> String {
    // For each open condition that is about the system, whether its present branch is ours.
    let mut branches: Vec<Option<bool>> = Vec::new();
    let mut is_kept = |line: &&str| {
        let is_about_system = match line.trim_end() {
            condition @ ("#ifdef _WIN32" | "#ifndef _WIN32") => {
                branches.push(Some(condition.starts_with("#ifdef") == cfg!(windows)));
                true
            }
            "#ifdef __APPLE__" => {
                branches.push(Some(cfg!(target_os = "macos")));
                true
            }
            "#else" => {
                let branch = branches.last_mut().and_then(Option::as_mut);
                branch.map(|is_ours| *is_ours = !*is_ours).is_some()
            }
            "#endif" => branches.pop().flatten().is_some(),
            other => {
                branches.extend(other.starts_with("#if").then_some(None));
                false
            }
        };
        !is_about_system && !branches.contains(&Some(false))
    };
    text.split_inclusive('\n').filter(&mut is_kept).collect()
}

/// A block comment that no text can close. Each line gets a prefix, so splicing lines cannot either.
fn comment(text: &str) -> String {
    // Compilers object to some characters even in a comment, such as those that reorder text.
    let ascii = |c: char| if c.is_ascii() { c.to_string() } else { c.escape_default().to_string() };
    let mut lines: Vec<String> = Vec::new();
    for line in text.lines() {
        let tame = String::from_iter(line.replace(char::is_control, " ").chars().map(ascii));
        let tame = tame.replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?");
        lines.extend(filled(tame.split(' ')));
    }
    let lines: String =
        lines.iter().map(|line| format!(" * {line}").trim_end().to_owned() + "\n").collect();
    format!("/{} */\n", lines.strip_prefix(' ').unwrap_or("*\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_close_the_comment() {
        let written = comment(&format!("a */ b **// c\n*\\\r/ d\n/\n{}* /", "word ".repeat(23)));
        assert_eq!(written.matches("*/").count(), 1);
        assert!(written.ends_with("\n */\n") && !written.contains('\r'));
    }

    #[test]
    fn only_macos_keeps_apples_header() {
        let prelude = for_this_system(PRELUDE);
        assert_eq!(prelude.contains("<OpenCL/opencl.h>"), cfg!(target_os = "macos"));
        assert_eq!(prelude.contains("<CL/cl.h>"), !cfg!(target_os = "macos"));
    }

    #[test]
    fn only_conditions_on_the_system_are_decided() {
        let text = "#ifdef _WIN32\nwindows\n#else\nunix\n#endif\n#if A\na\n#else\nb\n#endif\n";
        let ours = if cfg!(windows) { "windows" } else { "unix" };
        assert_eq!(for_this_system(text), format!("{ours}\n#if A\na\n#else\nb\n#endif\n"));
    }
}
