//! Headers, embedded and on disk.

use harness::cl::Program;
use harness::{Case, Result};

use super::folder::Folder;
use super::needs::LINKER;
use super::site::probe;
use super::{Declare, LINKING, OPTIONS, Site, row};

const FILES: [(&str, &str); 5] = [
    ("first/value.h", "#define VALUE 11\n"),
    ("second/value.h", "#define VALUE 22\n"),
    ("second/only.h", "#define ONLY 300\n"),
    ("with space/value.h", "#define VALUE 33\n"),
    ("first/helper.h", "uint helper(uint x);\n#define VALUE helper(4)\n"),
];

const HELPER: &str = "uint helper(uint x) { return 11 * x; }\n";

/// A name, directives in which `@` is the temporary folder, and claims. Then for each build of the
/// one program, the folders to search and what `VALUE` must be.
type OnDisk = (&'static str, &'static str, &'static str, &'static [(&'static [&'static str], u32)]);

const ON_DISK: [OnDisk; 5] = [
    ("full_path", "#include \"@/first/value.h\"", "preprocessor_include", &[(&[], 11)]),
    ("angle_brackets", "#include <value.h>", "", &[(&["second"], 22)]),
    (
        "two_folders",
        "#include \"only.h\"\n#include \"helper.h\"\n#define helper(x) ONLY + x",
        "",
        &[(&["first", "second"], 304)],
    ),
    ("quoted_folder", "#include \"value.h\"", "", &[(&["with space"], 33)]),
    (
        "other_folder_on_rebuild",
        "#include \"./value.h\"",
        "options_include_directory",
        &[(&["first"], 11), (&["second"], 22)],
    ),
];

/// A name, directives, embedded headers, a folder to search, what `VALUE` must be, and claims.
type Separate = (
    &'static str,
    &'static str,
    &'static [(&'static str, &'static str)],
    Option<&'static str>,
    u32,
    &'static str,
);

const SEPARATE: [Separate; 7] = [
    (
        "embedded",
        "#include \"helper.h\"",
        &[("helper.h", "extern uint helper(uint x);\n#define VALUE helper(5)\n")],
        None,
        55,
        "simple_embedded_header_compile simple_embedded_header_link execute_after_embedded_header_link",
    ),
    (
        "embedded_in_folders",
        "#include \"a/b/c/x.h\"\n#include \"a/x.h\"\n#define VALUE DEEP + SHALLOW",
        &[
            ("a/x.h", "#define SHALLOW 6\n"),
            ("x.h", "#error unused\n"),
            ("a/b/c/x.h", "#define DEEP 60\n"),
        ],
        None,
        66,
        "multiple_embedded_headers",
    ),
    (
        "embedded_in_angle_brackets",
        "#include <x.h>",
        &[("x.h", "#define VALUE 33\n")],
        None,
        33,
        "",
    ),
    (
        "embedded_nested",
        "#include \"outer.h\"",
        &[
            ("outer.h", "#include \"inner.h\"\n#define VALUE 7 * INNER\n"),
            ("inner.h", "#define INNER 11\n"),
        ],
        None,
        77,
        "",
    ),
    (
        "first_of_one_name",
        "#include \"twice.h\"",
        &[("twice.h", "#define VALUE 88\n"), ("twice.h", "#define VALUE 1\n")],
        None,
        88,
        "",
    ),
    (
        "embedded_before_folder",
        "#include \"value.h\"",
        &[("value.h", "#define VALUE 99\n")],
        Some("first"),
        99,
        "",
    ),
    (
        "from_folder",
        "#include \"helper.h\"",
        &[],
        Some("first"),
        44,
        "execute_after_included_header_link",
    ),
];

pub fn cases() -> Vec<Case> {
    let included =
        |each: OnDisk| row("include", each.0, OPTIONS, move |s| build(s, each)).claiming(each.2);
    let separate = |each: Separate| {
        row("header", each.0, LINKING, move |s| compile(s, each))
            .requires([LINKER])
            .claiming(each.5)
    };
    ON_DISK.map(included).into_iter().chain(SEPARATE.map(separate)).collect()
}

fn build(s: &Site<'_>, (_, directives, _, builds): OnDisk) -> Result {
    let folder = Folder::with(&FILES)?;
    let program =
        s.source(&format!("{}\n{}", directives.replace('@', &folder.path), probe("VALUE")))?;
    for (searched, value) in builds {
        let options: Vec<String> = searched.iter().map(|name| folder.option(name)).collect();
        s.build(&program, &options.join(" "))?;
        s.expect_probe(&format!("a build that searches {searched:?}"), &program, *value)?;
    }
    Ok(())
}

fn compile(s: &Site<'_>, (_, directives, embedded, searched, value, _): Separate) -> Result {
    let folder = Folder::with(&FILES)?;
    let options = searched.map(|name| folder.option(name)).unwrap_or_default();
    let names: Vec<&str> = embedded.iter().map(|(name, _)| *name).collect();
    let headers: Vec<Program> =
        embedded.iter().map(|(_, text)| s.source(text)).collect::<Result<_>>()?;
    let program = s.source(&format!("{directives}\n{}", probe("VALUE")))?;
    s.logged(&program, s.call(&program, &options).headers(&names, &headers).compile())?;
    // The object must need neither any more.
    drop((headers, folder));
    s.expect_probe("the program", &s.linked([&program, &s.compiled(HELPER, "")?], "")?, value)
}
