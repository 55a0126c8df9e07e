//! Splits C or OpenCL C into what stands at file scope, and leaves out what nothing uses.

use std::collections::HashSet;
use std::ops::Range;

use crate::syntax::{closing, code_of, depth_change, listed, words};

/// Whole lines: a definition with the comment above it, a directive, or anything else.
#[derive(Clone, Debug, Default)]
pub struct Part {
    pub text: String,
    code: String,
    /// The one name that it defines. A part without one is never left out.
    pub name: Option<String>,
}

impl Part {
    pub fn is_kernel(&self) -> bool {
        let mut heading = words(self.code.split('{').next().unwrap_or_default());
        self.directive().is_none() && heading.any(|word| word == "kernel" || word == "__kernel")
    }

    /// The word after `#`.
    pub fn directive(&self) -> Option<&str> {
        words(self.code.trim_start().strip_prefix('#')?).next()
    }

    pub fn has_code(&self) -> bool {
        !self.code.trim().is_empty()
    }

    /// Where the parameters of a function are in its text.
    pub fn parameters(&self) -> Option<Range<usize>> {
        let open = without_attributes(&self.code).find('(')?;
        Some(open + 1..closing(&self.code, open)?)
    }

    fn defined_name(&self) -> Option<String> {
        let code = without_attributes(&self.code);
        let code = code.trim();
        let name = match self.directive() {
            Some("define" | "undef") => words(code).nth(1),
            Some(_) => None,
            None if code.ends_with('}') => function_name(code),
            None => variable_name(code.strip_suffix(';')?),
        };
        name.map(String::from)
    }
}

fn without_attributes(code: &str) -> String {
    const ATTRIBUTE: &str = "__attribute__";
    let mut code = code.to_owned();
    while let Some(start) = code.find(ATTRIBUTE)
        && let Some(end) = closing(&code, start + ATTRIBUTE.len())
    {
        code.replace_range(start..=end, &" ".repeat(end + 1 - start));
    }
    code
}

fn function_name(code: &str) -> Option<&str> {
    let (open, body) = (code.find('(')?, code.find('{')?);
    let (before, close) = (&code[..open], closing(code, open)?);
    let is_one_function = words(before).count() > 1
        && !before.contains('\n')
        && code.get(close + 1..body)?.trim().is_empty()
        && closing(code, body)? + 1 == code.len();
    match words(before).next_back().filter(|_| is_one_function)? {
        "THREAD" => Some(&code[open + 1..close]),
        name => Some(name),
    }
}

/// Of one variable, or of a type that brings no tag or constants with it.
fn variable_name(code: &str) -> Option<&str> {
    if code.starts_with("typedef struct {") && !words(code).any(|word| word == "enum") {
        let (_, name) = code.rsplit_once('}')?;
        return words(name).next().filter(|word| *word == name.trim());
    }
    let before = code.split(['=', '[']).next()?;
    let is_one_variable = words(before).count() > 1
        && !before.contains(['(', '{', '\n'])
        && !code.contains(';')
        && listed(code).len() == 1;
    words(before).next_back().filter(|_| is_one_variable)
}

/// `None` if the brackets do not match, as where `#if` chooses between two headings.
pub fn parts(text: &str) -> Option<Vec<Part>> {
    let (code, mut parts, mut part) = (code_of(text), Vec::new(), Part::default());
    let (mut start, mut depth, mut is_continued, mut is_directive) = (0, 0, false, false);
    let mut is_in_comment = false;
    for line in text.split_inclusive('\n') {
        let line_code = &code[start..start + line.len()];
        start += line.len();
        part.text += line;
        part.code += line_code;
        if !is_continued {
            is_directive = line_code.trim_start().starts_with('#');
        }
        is_continued = line.trim_end().ends_with('\\');
        if line.contains("/*") || line.contains("*/") {
            is_in_comment = line.rfind("/*") > line.rfind("*/");
        }
        if !is_directive {
            depth += line_code.chars().map(depth_change).sum::<i32>();
        }
        let ends = match is_directive {
            true => part.directive().is_some(),
            false => line.trim().is_empty() || line_code.trim_end().ends_with([';', '}']),
        };
        if ends && depth == 0 && !is_continued && !is_in_comment {
            parts.push(Part { name: part.defined_name(), ..std::mem::take(&mut part) });
        }
    }
    parts.extend(Some(part).filter(|part| !part.text.is_empty()));
    spare_uncertain(&mut parts);
    (depth == 0).then_some(parts)
}

/// A header may read a macro, and a function whose name is a macro has another name.
fn spare_uncertain(parts: &mut [Part]) {
    let macros = parts.iter().filter(|part| part.directive().is_some());
    let macros: HashSet<String> = macros.filter_map(|part| part.name.clone()).collect();
    let last_include = parts.iter().rposition(|part| part.directive() == Some("include"));
    for (index, part) in parts.iter_mut().enumerate() {
        let is_directive = part.directive().is_some();
        part.name.take_if(|name| match is_directive {
            true => Some(index) < last_include,
            false => macros.contains(name),
        });
    }
}

/// The parts that define any of `roots`, those that are never left out, and all that these use.
pub fn used(parts: &[Part], roots: &[&str]) -> Vec<Part> {
    let (mut names, mut is_used) = (HashSet::from_iter(roots.to_vec()), vec![false; parts.len()]);
    let mut pastes = false;
    let is_wanted = |part: &Part, names: &HashSet<&str>, pastes: bool| {
        // Pasting can make any name.
        part.name.as_deref().is_none_or(|name| names.contains(name) || pastes && !part.is_kernel())
    };
    while let Some(index) =
        (0..parts.len()).find(|&index| !is_used[index] && is_wanted(&parts[index], &names, pastes))
    {
        is_used[index] = true;
        names.extend(words(&parts[index].code));
        pastes |= parts[index].code.replace("##__VA_ARGS__", "").contains("##");
    }
    let mut kept: Vec<Part> = Vec::new();
    for (part, _) in parts.iter().zip(is_used).filter(|(_, is_used)| *is_used) {
        let last_branch = kept.iter().rposition(|part| {
            part.has_code() && !matches!(part.directive(), Some("else" | "elif"))
        });
        let opens = |index: &usize| kept[*index].directive().is_some_and(|it| it.starts_with("if"));
        match last_branch.filter(opens).filter(|_| part.directive() == Some("endif")) {
            Some(empty_condition) => kept.truncate(empty_condition),
            None => kept.push(part.clone()),
        }
    }
    if kept.len() < parts.len() { used(&kept, roots) } else { kept }
}

/// The text of `parts`, with no two empty lines in a row and none at either end.
pub fn joined(parts: &[Part]) -> String {
    let mut text = String::new();
    for part in parts {
        if !(part.text.trim().is_empty() && (text.is_empty() || text.ends_with("\n\n"))) {
            text += &part.text;
        }
    }
    text.trim_end().to_owned() + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pruned(text: &str) -> String {
        joined(&used(&parts(text).unwrap(), &["k"]))
    }

    #[test]
    fn only_what_a_root_reaches_is_kept() {
        let text = "#define A 1\n#define B \\\n  }\n\n/* Unused. */\nint f(void) {\n    return B;\n}\n\n\
            typedef struct {\n    int a;\n} pair;\nconstant int table[2] = {A, 2};\n\n#ifdef B\n\
            __attribute__((x(1)))\nkernel void other(pair p) { f(); }\n#endif\n\
            kernel void k(global int *out) { *out = table[0]; /* f() */ }\n";
        let kernel = "kernel void k(global int *out) { *out = table[0]; /* f() */ }\n";
        assert_eq!(
            pruned(text),
            format!("#define A 1\n\nconstant int table[2] = {{A, 2}};\n\n{kernel}")
        );
    }

    #[test]
    fn what_may_be_used_unseen_is_kept() {
        for text in [
            "#define FOR_HEADER\n#include \"a.h\"\n",
            "#define NAME k\nkernel void NAME(void) {}\n",
            "#define NAME(n) n\nkernel void NAME(k)(void) {}\n",
            "#define CALL(n) f##n()\nint f1(void) { return 1; }\nkernel void k(void) { CALL(1); }\n",
            "HELPERS\nint f(void) { return 1; }\n",
            "int f(void) { return 1; } kernel void k(void) {}\n",
            "constant int a = 1, b = 2;\nconstant int c = 1; constant int d = 2;\n",
            "typedef struct { enum { A } a; } holder;\nenum { B };\n",
            "#if A\n#pragma OPENCL EXTENSION a : enable\n#else\n#endif\n",
        ] {
            assert_eq!(pruned(text), text);
        }
        assert!(parts("#if A\nvoid f(int a) {\n#else\nvoid f(void) {\n#endif\n}\n").is_none());
    }
}
