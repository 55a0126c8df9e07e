//! One recorded statement, read back into its parts.

use crate::syntax::{as_call, code_of, is_word_part, number, words};

const LONGEST_LINE: usize = 120;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Statement {
    /// Its place in the recording.
    pub id: usize,
    /// The C type and the name of a variable that takes the result.
    pub declares: Option<(String, String)>,
    /// Empty unless the statement is one call. Then the only argument is its text, or the value of
    /// the variable that it declares.
    pub function: String,
    pub arguments: Vec<String>,
    pub outcome: Outcome,
}

/// What a call must do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    #[default]
    Unchecked,
    Succeeds,
    /// As `Succeeds`, for a function that returns an object.
    Makes,
    /// It returns one of these codes.
    Returns(String),
    /// As `Returns`, for a function that returns an object.
    Gives(String),
}

/// A variable without its number, which says what kind it is: `memory`, `host`, `queue`…
pub fn stem(variable: &str) -> &str {
    variable.trim_end_matches(|c: char| c.is_ascii_digit())
}

/// The variables of the recording that `text` names.
pub fn variables_in(text: &str) -> Vec<String> {
    let is_variable = |word: &&str| {
        let stem = stem(word);
        (2..word.len()).contains(&stem.len())
            && stem.chars().all(|c| c.is_ascii_lowercase() || c == '_')
            && !stem.starts_with("cl_")
            || word.starts_with("direct3d") && !word.ends_with("_t")
    };
    words(&code_of(text)).filter(is_variable).map(String::from).collect()
}

impl Statement {
    pub fn parse(id: usize, text: &str) -> Statement {
        let verbatim = || Statement { arguments: vec![text.into()], ..Statement::default() };
        Statement { id, ..parse_parts(text).unwrap_or_else(verbatim) }
    }

    /// A call that takes this one's place, and must succeed.
    pub fn replaced_by(&self, function: &str, queue: &str) -> Statement {
        Statement::parse(self.id, &format!("MUST_SUCCEED({function}({queue}));"))
    }

    pub fn is(&self, function: &str) -> bool {
        self.function == function
    }

    pub fn is_opencl(&self) -> bool {
        self.function.starts_with("cl")
    }

    pub fn succeeds(&self) -> bool {
        matches!(self.outcome, Outcome::Succeeds | Outcome::Makes)
    }

    /// Whether a sound driver refuses it.
    pub fn is_invalid(&self) -> bool {
        matches!(&self.outcome, Outcome::Returns(codes) | Outcome::Gives(codes)
            if !codes.contains("CL_SUCCESS"))
    }

    /// Whether it is a call of `clRetain…` or `clRelease…`.
    pub fn counts_reference(&self) -> bool {
        self.function.starts_with("clRetain") || self.function.starts_with("clRelease")
    }

    pub fn is_query(&self) -> bool {
        self.function.starts_with("clGet") && self.function.ends_with("Info")
    }

    pub fn is_launch(&self) -> bool {
        self.is("clEnqueueNDRangeKernel") || self.is("clEnqueueTask")
    }

    pub fn declared(&self) -> Option<&str> {
        self.declares.as_ref().map(|(_, name)| name.as_str())
    }

    /// Without its casts to `void *`. Empty if there is no such argument.
    pub fn argument(&self, index: usize) -> &str {
        self.arguments.get(index).map_or("", |text| text.trim_start_matches("(void *)"))
    }

    pub fn number(&self, index: usize) -> Option<usize> {
        number(self.argument(index))?.try_into().ok()
    }

    /// The variable and the offset of an argument such as `host3 + 8`.
    pub fn place(&self, index: usize) -> Option<(&str, usize)> {
        let text = self.argument(index).trim_start_matches('(').trim_end_matches(')');
        let (variable, offset) = text.split_once(" + ").unwrap_or((text, "0"));
        Some((variable, offset.parse().ok()?)).filter(|_| variables_in(variable) == [variable])
    }

    /// All that it names or declares.
    pub fn variables(&self) -> Vec<String> {
        let named = self.arguments.iter().flat_map(|argument| variables_in(argument));
        named.chain(self.declared().map(String::from)).collect()
    }

    /// As C, indented for `main`.
    pub fn text(&self) -> String {
        let declaration = self.declares.as_ref().map_or(String::new(), |(c_type, name)| {
            format!("{c_type}{}{name} = ", if c_type.ends_with('*') { "" } else { " " })
        });
        let function = &self.function;
        let (before, after) = match &self.outcome {
            _ if function.is_empty() => {
                let end = if self.declares.is_some() { ";" } else { "" };
                return format!("    {declaration}{}{end}\n", self.arguments[0]);
            }
            Outcome::Unchecked => ("", ";".into()),
            Outcome::Succeeds => ("MUST_SUCCEED(", ");".into()),
            Outcome::Makes => ("MUST_MAKE(", ");".into()),
            Outcome::Returns(codes) => ("MUST_RETURN(", format!(", {codes});")),
            Outcome::Gives(codes) => ("", format!(";\n    MUST_HAVE_GIVEN({function}, {codes});")),
        };
        let mut text = format!("    {declaration}{before}{function}(");
        for (index, argument) in self.arguments.iter().enumerate() {
            let is_last = index + 1 == self.arguments.len();
            let end = if is_last { after.lines().next().map_or(0, str::len) } else { 0 };
            let line = text.lines().next_back().map_or(0, str::len);
            text += match index {
                0 => "",
                _ if line + argument.len() + end + 3 > LONGEST_LINE => ",\n        ",
                _ => ", ",
            };
            text += argument;
        }
        format!("{text}){after}\n")
    }
}

fn parse_parts(text: &str) -> Option<Statement> {
    let (text, given) = match text.rsplit_once("\n    MUST_HAVE_GIVEN(") {
        Some((call, check)) => (call, Some(check.strip_suffix(");")?.split_once(", ")?.1)),
        None => (text, None),
    };
    let text = text.strip_suffix(';').filter(|text| !code_of(text).contains(';'))?;
    let (declares, value) = match text.split_once(" = ") {
        Some((left, value)) if is_declaration(left) => {
            let name = words(left).next_back()?;
            (Some((left.strip_suffix(name)?.trim().into(), name.into())), value)
        }
        _ => (None, text),
    };
    let Some((outer, inner)) = as_call(value) else {
        declares.as_ref()?;
        return Some(Statement { declares, arguments: vec![value.into()], ..Statement::default() });
    };
    let (outcome, call) = match (outer, given) {
        ("MUST_SUCCEED", _) => (Outcome::Succeeds, *inner.first()?),
        ("MUST_MAKE", _) => (Outcome::Makes, *inner.first()?),
        ("MUST_RETURN", _) => (Outcome::Returns(inner.get(1..)?.join(", ")), inner[0]),
        (_, Some(codes)) => (Outcome::Gives(codes.into()), value),
        (_, None) => (Outcome::Unchecked, value),
    };
    let (function, arguments) = as_call(call)?;
    let arguments = arguments.into_iter().map(String::from).collect();
    Some(Statement { id: 0, declares, function: function.into(), arguments, outcome })
}

fn is_declaration(left: &str) -> bool {
    words(left).count() > 1 && left.chars().all(|c| is_word_part(c) || c == ' ' || c == '*')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_is_written_as_it_was_read() {
        for (text, function) in [
            ("MUST_SUCCEED(clFinish(queue2));", "clFinish"),
            ("MUST_RETURN(clFlush(NULL), CL_A, CL_B);", "clFlush"),
            ("cl_mem memory3 = MUST_MAKE(clCreateBuffer(context1, &status));", "clCreateBuffer"),
            (
                "cl_mem memory3 = clMake(&status);\n    MUST_HAVE_GIVEN(clMake, CL_A, CL_B);",
                "clMake",
            ),
            ("unsigned char *host4 = host_block(larger(8, *(size_t *)host3));", "host_block"),
            ("expect(\"a = b; c\", host4[0] == 1);", "expect"),
            ("leave();", "leave"),
            ("cl_event event5 = NULL;", ""),
            ("*(int *)(host4 + 0) = f(1);", ""),
            ("hold_t hold6 = {event5};\n    spawn(keep_hold, &hold6);", ""),
            ("#ifndef A\n    #define A 1\n    #endif", ""),
        ] {
            let statement = Statement::parse(0, text);
            assert_eq!(
                (statement.text(), &*statement.function),
                (format!("    {text}\n"), function)
            );
        }
    }

    #[test]
    fn variables_are_found_outside_literals() {
        let text = "f(\"host1\", (cl_uint4 *)host2, 0x10, &direct3d3, uint64_t, CL_IMAGE2D, data4)";
        assert_eq!(variables_in(text), ["host2", "direct3d3", "data4"]);
    }
}
