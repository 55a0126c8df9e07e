//! The built-ins that a kernel reaches, in OpenCL C or in SPIR-V.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;

const NOT_CALLS: [&str; 10] =
    ["if", "for", "while", "switch", "return", "sizeof", "else", "do", "case", "__attribute__"];

/// What each function of a program calls. A function that is only declared calls nothing.
#[derive(Default)]
pub struct Program(BTreeMap<String, BTreeSet<String>>);

impl Program {
    pub fn read(path: &Path) -> Result<Program> {
        let contents = fs_err::read(path)?;
        if path.extension().is_some_and(|extension| extension == "spv") {
            return Ok(Program([(String::new(), instructions(&contents))].into()));
        }
        let text = String::from_utf8_lossy(&contents);
        Ok(Program::of_text(&if text.contains("#define") {
            expanded(path, &text)?
        } else {
            text.into()
        }))
    }

    fn of_text(text: &str) -> Program {
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
            let ignored = r#"(?s:/\*.*?\*/)|//.*|(?m:^\s*#.*)|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"#;
            Regex::new(&format!(
                r"{ignored}|\w+\s*\(\s*\^\s*(?<block>\w+)\s*\)|(?<call>[A-Za-z_]\w*)\s*\(|\w+|[{{}}()]"
            ))
            .expect("it is valid")
        });
        let (mut program, mut function) = (Program::default(), String::new());
        let (mut braces, mut parentheses) = (0, 0);
        for token in TOKEN.captures_iter(text) {
            let call =
                token.name("call").map(|it| it.as_str()).filter(|it| !NOT_CALLS.contains(it));
            match (call, token.name("block")) {
                (Some(name), _) if braces == 0 && parentheses == 0 => {
                    function = name.into();
                    program.0.entry(name.into()).or_default();
                }
                (Some(name), _) if braces > 0 => {
                    program.0.entry(function.clone()).or_default().insert(name.into());
                }
                (_, Some(block)) => _ = program.0.entry(block.as_str().into()).or_default(),
                _ => {}
            }
            match &token[0] {
                "{" => braces += 1,
                "}" => braces -= 1,
                ")" => parentheses -= 1,
                other if other == "(" || token.name("call").is_some() => parentheses += 1,
                _ => {}
            }
        }
        program
    }

    /// For a `kernel` that the text does not show, such as `*`, those of every function.
    pub fn builtins_of<'a>(&'a self, kernel: &'a str) -> BTreeSet<&'a str> {
        let mut open: Vec<&str> = match self.0.contains_key(kernel) {
            true => vec![kernel],
            false => self.0.keys().map(String::as_str).collect(),
        };
        let mut reached: BTreeSet<&str> = BTreeSet::new();
        while let Some(name) = open.pop() {
            if reached.insert(name) {
                open.extend(self.0.get(name).into_iter().flatten().map(String::as_str));
            }
        }
        reached.retain(|name| !self.0.contains_key(*name));
        reached
    }
}

/// Through the C preprocessor, as for a device that has every feature that the text asks about.
fn expanded(path: &Path, text: &str) -> Result<String> {
    static FEATURE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b(cl_khr|cl_intel|__opencl_c)_\w+").expect("it is valid"));
    let features: BTreeSet<&str> = FEATURE.find_iter(text).map(|it| it.as_str()).collect();
    let output = Command::new("cpp")
        .args(["-P", "-undef", "-nostdinc", "-x", "c", "-D__OPENCL_C_VERSION__=300"])
        .args(features.iter().map(|feature| format!("-D{feature}")))
        .arg(path)
        .output()
        .context("cannot start cpp")?;
    // Some programs are wrong on purpose, so its status says nothing.
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

fn instructions(module: &[u8]) -> BTreeSet<String> {
    let Ok(module) = rspirv::dr::load_bytes(module) else { return BTreeSet::new() };
    let name = |instruction: &rspirv::dr::Instruction| {
        let detail = instruction.operands.iter().find_map(|operand| match operand {
            rspirv::dr::Operand::Decoration(decoration) => Some(format!(".{decoration:?}")),
            rspirv::dr::Operand::LiteralExtInstInteger(number) => Some(format!(".{number}")),
            _ => None,
        });
        format!("Op{}{}", instruction.class.opname, detail.unwrap_or_default())
    };
    module.all_inst_iter().map(name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_has_the_builtins_that_it_reaches_and_no_others() {
        let text = r#"
            #define WIDE(f, n) f##n
            int linked(int);
            float helper(float x) { if (x) return 1 ^ sin(x); /* tan(x) */ return (float)(1); }
            kernel __attribute__((reqd_work_group_size(1, 1, 1))) void one(global float *p) {
            #ifdef cl_khr_fp64
                int (^block)(void) = ^{ return linked(1); };
                printf("exp({", WIDE(vload, 4) (0, p), helper(block()));
            #endif
            }
            kernel void other() { cos(1.0f); }"#;
        let file = tempfile::Builder::new().suffix(".cl").tempfile().unwrap();
        std::fs::write(&file, text).unwrap();
        let program = Program::read(file.path()).unwrap();
        assert_eq!(Vec::from_iter(program.builtins_of("one")), ["printf", "sin", "vload4"]);
        assert_eq!(program.builtins_of("*").len(), 4);
    }
}
