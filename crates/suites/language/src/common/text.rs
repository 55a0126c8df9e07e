//! Cuts kernels out of a group's `.cl` files.
//!
//! A file holds sections, each under a line `// == name`. What stands before a line `// --` in a
//! section belongs at file scope, and the rest is a kernel's body. A line with `$` stands once for
//! each width, and a line with `@` once for each width but the scalar; the sign becomes the suffix.

use harness::oracle::Type;

/// Each suffix with its lanes.
pub const WIDTHS: [(&str, usize); 6] =
    [("", 1), ("2", 2), ("3", 3), ("4", 4), ("8", 8), ("16", 16)];

/// The scalars that a vector takes up.
pub fn room(lanes: usize) -> usize {
    lanes.next_power_of_two()
}

pub fn section(file: &'static str, name: &str) -> &'static str {
    let mut sections = file.split("// == ").filter_map(|section| section.split_once('\n'));
    let found = sections.find(|(heading, _)| heading.trim_end() == name);
    found.unwrap_or_else(|| panic!("there is no section {name}")).1
}

/// Puts a section at the words `FILE_SCOPE` and `BODY` of a frame.
pub fn framed(frame: &str, section: &str) -> String {
    let (file_scope, body) = section.split_once("// --").unwrap_or(("", section));
    for_each_width(&frame.replace("FILE_SCOPE", file_scope).replace("BODY", body.trim_end()))
}

pub fn for_each_width(text: &str) -> String {
    let copies = |line: &str| {
        let widths = match (line.contains('$'), line.contains('@')) {
            (true, _) => &WIDTHS[..],
            (_, true) => &WIDTHS[1..],
            _ => &WIDTHS[..1],
        };
        widths.iter().map(|(suffix, _)| line.replace(['$', '@'], suffix) + "\n").collect::<String>()
    };
    text.lines().map(copies).collect()
}

/// Writes the name of `ty` for the word `TYPE`, so that a suffix can follow it.
pub fn typed(text: &str, ty: Type) -> String {
    text.replace("TYPE", ty.name())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_section_is_found_by_its_whole_name_whatever_ends_its_lines() {
        assert_eq!(section("// == ab\r\n1\r\n// == a\r\n2\r\n// == b\r\n3", "a"), "2\r\n");
    }

    #[test]
    fn a_section_is_framed_and_its_widths_are_written_out() {
        let text = framed("FILE_SCOPE{BODY\n}", "f();\n// --\nint@ v@;\n");
        assert_eq!(text, "f();\n{\nint2 v2;\nint3 v3;\nint4 v4;\nint8 v8;\nint16 v16;\n}\n");
    }
}
