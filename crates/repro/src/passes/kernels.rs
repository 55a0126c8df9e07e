//! Leaves out of a source the kernels, helpers and parameters that are not used.

use std::collections::HashMap;

use crate::outline::{self, Part};
use crate::program::Program;
use crate::statement::{Statement, variables_in};
use crate::syntax::{code_of, is_word, is_word_part, listed, words};

/// A source that is only built, and asked for kernels by name.
struct Source {
    variable: String,
    parts: Vec<Part>,
    /// The words of its options, which may define macros.
    options: String,
    /// The indices of the statements that make its kernels.
    kernels: Vec<usize>,
    is_at_fault: bool,
}

impl Source {
    fn of(
        program: &Program,
        uses: &[usize],
        mentions: &HashMap<String, Vec<usize>>,
    ) -> Option<Source> {
        let made = &program.statements[uses[0]];
        let [variable] = <[String; 1]>::try_from(variables_in(made.argument(2))).ok()?;
        let is_one_text = made.is("clCreateProgramWithSource") && made.argument(3) == "NULL";
        let text = program
            .constants
            .get(&variable)
            .filter(|_| is_one_text && mentions[&variable].len() == 1);
        let text = str::from_utf8(text?).ok()?;
        if !is_plain(text) {
            return None;
        }
        let parts = outline::parts(&without_own(text))?;
        let mut source = Source {
            variable,
            parts,
            options: String::new(),
            kernels: Vec::new(),
            is_at_fault: false,
        };
        for &index in &uses[1..] {
            let statement = &program.statements[index];
            match &*statement.function {
                _ if !statement.succeeds() => return None,
                "clBuildProgram" => {
                    source.options += &statement.argument(3).replace("-D", " ");
                    source.is_at_fault = statement.id == program.fault;
                }
                "clCreateKernel" if statement.argument(1).starts_with('"') => {
                    source.kernels.push(index)
                }
                _ if statement.counts_reference() => {}
                _ => return None,
            }
        }
        Some(source)
    }

    fn all(program: &Program) -> Vec<Source> {
        // A kernel can lead back to its program.
        if program.has_text("CL_KERNEL_PROGRAM") {
            return Vec::new();
        }
        let mentions = program.mentions();
        let programs = mentions.iter().filter(|(name, _)| name.starts_with("program"));
        programs.filter_map(|(_, uses)| Source::of(program, uses, &mentions)).collect()
    }

    fn kernel_names(&self) -> Vec<&str> {
        let kernels = self.parts.iter().filter(|part| part.is_kernel());
        kernels.filter_map(|part| part.name.as_deref()).collect()
    }

    fn store(&self, parts: &[Part], program: &mut Program) {
        program.constants.insert(self.variable.clone(), outline::joined(parts).into_bytes().into());
    }
}

/// Whether every use of a name can be seen in `text`, and its lines may move.
fn is_plain(text: &str) -> bool {
    let mut splices = text.lines().filter_map(|line| line.strip_suffix('\\'));
    let signs = ["__LINE__", "__COUNTER__", "#include", "# include", "??", "%:", "<%", "\r", "\0"];
    !signs.iter().any(|sign| text.contains(sign)) && !splices.any(|it| it.ends_with(is_word_part))
}

/// Writes out each `OWN(name)`, which hides the names of functions.
fn without_own(text: &str) -> String {
    let (mut result, mut suffix) = (String::new(), None);
    for line in text.split_inclusive('\n') {
        if let Some(value) = line.strip_prefix("#define OWN(name) name") {
            suffix = Some(value.trim().trim_start_matches("##"));
        } else if line.trim_end() != "#undef OWN" {
            let (code, mut done) = (code_of(line), 0);
            for (start, _) in code.match_indices("OWN(") {
                let name = line[start + 4..].split(')').next().unwrap_or_default();
                let is_own = words(&code[..start + 3]).next_back() == Some("OWN");
                let Some(suffix) = suffix.filter(|_| is_word(name) && is_own) else {
                    return text.into();
                };
                result.extend([&line[done..start], name, suffix]);
                done = start + name.len() + 5;
            }
            result += &line[done..];
        }
    }
    // In another macro, the name may be a parameter.
    let macros = text.replace("\\\n", "");
    let is_in_macro = |line: &str| {
        let heading = line.strip_prefix("#define ").and_then(|rest| rest.split_once('('));
        heading
            .filter(|(name, _)| is_word(name))
            .and_then(|(_, rest)| rest.split_once(')'))
            .is_some_and(|(parameters, body)| {
                words(parameters).any(|it| body.contains(&format!("OWN({it})")))
            })
    };
    if macros.lines().any(is_in_macro) || words(&code_of(&result)).any(|word| word == "OWN") {
        return text.into();
    }
    result
}

/// How many kernels there are in a program whose build is the fault, if more than one.
pub fn kernels_to_choose_from(program: &Program) -> usize {
    let at_fault = Source::all(program).into_iter().find(|source| source.is_at_fault);
    at_fault.map(|source| source.kernel_names().len()).filter(|count| *count > 1).unwrap_or(0)
}

/// Where the build is the fault, all kernels stay, or else the one with the number `only`.
pub fn prune(program: &mut Program, only: Option<usize>) {
    for source in Source::all(program) {
        let asked =
            source.kernels.iter().map(|index| program.statements[*index].argument(1).to_owned());
        let asked: String = asked.collect();
        let mut roots: Vec<&str> = words(&asked).collect();
        if roots.is_empty() {
            roots = source.kernel_names();
            if let Some(only) = only.filter(|_| source.is_at_fault) {
                roots = roots.get(only).copied().into_iter().collect();
            }
        }
        if roots.is_empty() {
            continue;
        }
        roots.extend(words(&source.options));
        let mut parts = source.parts.clone();
        while parts.last().is_some_and(|last| !last.has_code() || last.directive() == Some("undef"))
        {
            parts.pop();
        }
        source.store(&outline::used(&parts, &roots), program);
    }
}

pub fn drop_unused_parameters(program: &mut Program) {
    let (mentions, mut unused) = (program.mentions(), Vec::new());
    for source in Source::all(program) {
        let [made] = source.kernels[..] else { continue };
        let uses =
            program.statements[made].declared().map_or(&[][..], |kernel| &mentions[kernel][1..]);
        let is_usual = |it: &Statement| {
            it.succeeds() && (it.is_launch() || it.is("clSetKernelArg") && !program.is_pinned(it))
        };
        if !uses.iter().all(|index| is_usual(&program.statements[*index])) {
            continue;
        }
        let settings =
            Vec::from_iter(uses.iter().filter(|it| !program.statements[**it].is_launch()));
        let count = settings.iter().filter_map(|it| program.statements[**it].number(1)).max();
        let name = program.statements[made].argument(1).trim_matches('"');
        let Some((parts, kept)) = count.and_then(|last| used_parameters(&source, name, last + 1))
        else {
            continue;
        };
        source.store(&parts, program);
        for &index in settings {
            let setting = &mut program.statements[index];
            match kept.iter().position(|old| Some(*old) == setting.number(1)) {
                Some(new) => setting.arguments[1] = new.to_string(),
                None => unused.push(index),
            }
        }
    }
    program.remove(unused);
}

/// The source without the parameters that its kernel never names, and the indices of the others.
fn used_parameters(source: &Source, name: &str, count: usize) -> Option<(Vec<Part>, Vec<usize>)> {
    let code = code_of(&outline::joined(&source.parts)) + &source.options;
    let is_named_once = |name: &str| words(&code).filter(|word| *word == name).count() == 1;
    let mut parts = source.parts.clone();
    let kernel = parts.iter_mut().find(|part| part.name.as_deref() == Some(name))?;
    let place = kernel.parameters()?;
    let text = kernel.text[place.clone()].to_owned();
    let parameters = listed(&text);
    if parameters.len() != count
        || !is_named_once(name)
        || code.contains("##")
        || text.contains(['#', '/', '[', '('])
    {
        return None;
    }
    let is_used =
        |index: &usize| !words(parameters[*index]).skip(1).last().is_some_and(is_named_once);
    let kept: Vec<usize> = (0..count).filter(is_used).collect();
    let list = Vec::from_iter(kept.iter().map(|index| parameters[*index])).join(", ");
    kernel.text.replace_range(place, if kept.is_empty() { "void" } else { &list });
    (kept.len() < count).then_some((parts, kept))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn own_names_are_written_out_unless_a_macro_passes_them() {
        let own = |text: &str| format!("#define OWN(name) name##_a\n{text}\n#undef OWN\n");
        assert_eq!(without_own(&own("OWN(f)(OWN(g)); // OWN(h)")), "f_a(g_a); // OWN(h)\n");
        let passed = own("#define CALL(f) \\\n    OWN(f)()");
        assert_eq!(without_own(&passed), passed);
    }

    #[test]
    fn a_source_that_can_hide_a_name_is_not_plain() {
        assert!(is_plain("#define A \\\n    1\n"));
        assert!(!["hel\\\nper();", "%:define A", "a = __LINE__;"].into_iter().any(is_plain));
    }
}
