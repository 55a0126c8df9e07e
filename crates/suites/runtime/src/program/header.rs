//! Headers, embedded and on disk.

use fixtures::features::LINKER;
use harness::cl::Program;
use harness::rules::prelude::*;
use harness::{Case, Result};

use super::folder::Folder;
use super::toolchain::probe;
use super::{Toolchain, family_case};

const ON_DISK: Rule = Rule {
    id: "program.header.on_disk",
    text: "#include finds a file by its full path, or in the folders that -I names for this build.",
    section: api("preprocessor-options"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const QUOTED_FOLDER: Rule = Rule {
    id: "program.header.quoted_folder",
    text: "The folder after -I may stand in double quotes, and then hold a space.",
    section: api("preprocessor-options"),
    binds: Binds::Since(2, 2),
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

const FOLDER_WITHOUT_SPACE: Rule = Rule {
    id: "program.header.folder_without_space",
    text: "-Idir does what -I dir does, though the specification asks for the space.",
    binds: Binds::Never,
    khronos: Khronos::Only,
    ..QUOTED_FOLDER
};

const EMBEDDED: Rule = Rule {
    id: "program.header.embedded",
    text: "#include finds an embedded header by its whole name, in quotes or angle brackets, and \
           from another header too.",
    section: api("clCompileProgram"),
    ..ON_DISK
};

const SEARCH_ORDER: Rule = Rule {
    id: "program.header.search_order",
    text: "Of headers with one name, the first embedded one is used, before any in a folder of -I.",
    khronos: Khronos::Not,
    ..EMBEDDED
};

const FILES: [(&str, &str); 5] = [
    ("first/value.h", "#define VALUE 11\n"),
    ("second/value.h", "#define VALUE 22\n"),
    ("second/only.h", "#define ONLY 300\n"),
    ("with space/value.h", "#define VALUE 33\n"),
    ("first/helper.h", "uint helper(uint x);\n#define VALUE helper(4)\n"),
];

const HELPER: &str = "uint helper(uint x) { return 11 * x; }\n";

/// Where one build or compilation looks for headers.
#[derive(Clone, Copy)]
struct Search {
    /// Names and texts.
    embedded: &'static [(&'static str, &'static str)],
    /// Of [`FILES`].
    folders: &'static [&'static str],
    /// What the macro `VALUE` must come to.
    value: u32,
}

const NOWHERE: Search = Search { embedded: &[], folders: &[], value: 0 };

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    vec![
        built("full_path", ON_DISK, "#include \"@/first/value.h\"",
            &[Search { value: 11, ..NOWHERE }])
            .about("Includes a file by its full path.")
            .khronos("test_compiler:preprocessor_include"),
        built("angle_brackets", ON_DISK, "#include <value.h>",
            &[Search { folders: &["second"], value: 22, ..NOWHERE }])
            .about("Includes a file in angle brackets, from a folder of -I."),
        built("two_folders", ON_DISK,
            "#include \"only.h\"\n#include \"helper.h\"\n#define helper(x) ONLY + x",
            &[Search { folders: &["first", "second"], value: 304, ..NOWHERE }])
            .about("Includes a file from each of two folders of -I."),
        built("quoted_folder", QUOTED_FOLDER, "#include \"value.h\"",
            &[Search { folders: &["with space"], value: 33, ..NOWHERE }])
            .about("Includes a file from a folder whose name has a space."),
        built("other_folder_on_rebuild", ON_DISK, "#include \"./value.h\"",
            &[Search { folders: &["first"], value: 11, ..NOWHERE },
              Search { folders: &["second"], value: 22, ..NOWHERE }])
            .about("Builds one program twice, with two folders that have a file of one name.")
            .khronos("test_compiler:options_include_directory"),
        compiled("embedded", EMBEDDED, "#include \"helper.h\"", Search {
            embedded: &[("helper.h", "extern uint helper(uint x);\n#define VALUE helper(5)\n")],
            value: 55, ..NOWHERE })
            .about("Calls a function of another object that an embedded header declares.")
            .khronos("test_compiler:simple_embedded_header_compile")
            .khronos("test_compiler:simple_embedded_header_link")
            .khronos("test_compiler:execute_after_embedded_header_link"),
        compiled("embedded_in_folders", EMBEDDED,
            "#include \"a/b/c/x.h\"\n#include \"a/x.h\"\n#define VALUE DEEP + SHALLOW", Search {
            embedded: &[("a/x.h", "#define SHALLOW 6\n"), ("x.h", "#error unused\n"),
                        ("a/b/c/x.h", "#define DEEP 60\n")],
            value: 66, ..NOWHERE })
            .about("Includes two of three embedded headers whose names differ only in folders.")
            .khronos("test_compiler:multiple_embedded_headers"),
        compiled("embedded_in_angle_brackets", EMBEDDED, "#include <x.h>",
            Search { embedded: &[("x.h", "#define VALUE 33\n")], value: 33, ..NOWHERE })
            .about("Includes an embedded header in angle brackets."),
        compiled("embedded_nested", EMBEDDED, "#include \"outer.h\"", Search {
            embedded: &[("outer.h", "#include \"inner.h\"\n#define VALUE 7 * INNER\n"),
                        ("inner.h", "#define INNER 11\n")],
            value: 77, ..NOWHERE })
            .about("Includes an embedded header that includes another."),
        compiled("first_of_one_name", SEARCH_ORDER, "#include \"twice.h\"", Search {
            embedded: &[("twice.h", "#define VALUE 88\n"), ("twice.h", "#define VALUE 1\n")],
            value: 88, ..NOWHERE })
            .about("Includes a name that two embedded headers have."),
        compiled("embedded_before_folder", SEARCH_ORDER, "#include \"value.h\"", Search {
            embedded: &[("value.h", "#define VALUE 99\n")], folders: &["first"], value: 99 })
            .about("Includes a name that both an embedded header and a file in a folder have."),
        compiled("from_folder", ON_DISK, "#include \"helper.h\"",
            Search { folders: &["first"], value: 44, ..NOWHERE })
            .about("Calls a function of another object that a file in a folder of -I declares.")
            .khronos("test_compiler:execute_after_included_header_link"),
        compiled("folder_without_space", FOLDER_WITHOUT_SPACE, "#include \"value.h\"",
            Search { folders: &["second"], value: 22, ..NOWHERE })
            .about("Includes a file from a folder that follows -I without a space.")
            .khronos("test_compiler:execute_after_included_header_link"),
    ]
}

/// Builds one program for each search. In `directives`, `@` stands for the folder of [`FILES`].
#[track_caller]
fn built(name: &str, rule: Rule, directives: &'static str, searches: &'static [Search]) -> Case {
    family_case("include", name, rule, move |tc| {
        let folder = Folder::with(&FILES)?;
        let directives = directives.replace('@', &folder.path);
        let program = tc.source(&format!("{directives}\n{}", probe("VALUE")))?;
        for Search { folders, value, .. } in searches {
            let build = || tc.build(&program, &folder.options(folders));
            if rule == QUOTED_FOLDER { tc.t.must_accept(&rule, build) } else { build() }?;
            tc.expect_probe(&format!("a build that searches {folders:?}"), &program, *value)?;
        }
        Ok(())
    })
    .call("clBuildProgram")
}

#[track_caller]
fn compiled(name: &str, rule: Rule, directives: &'static str, search: Search) -> Case {
    family_case("header", name, rule, move |tc| compile(tc, &rule, directives, search))
        .call("clCompileProgram")
        .requires([LINKER])
}

fn compile(tc: &Toolchain<'_>, rule: &Rule, directives: &str, search: Search) -> Result {
    let folder = Folder::with(&FILES)?;
    let names: Vec<&str> = search.embedded.iter().map(|(name, _)| *name).collect();
    let headers: Vec<Program> =
        search.embedded.iter().map(|(_, text)| tc.source(text)).collect::<Result<_>>()?;
    let program = tc.source(&format!("{directives}\n{}", probe("VALUE")))?;
    let options = match *rule == FOLDER_WITHOUT_SPACE {
        true => folder.options_without_space(search.folders),
        false => folder.options(search.folders),
    };
    let call = tc.arguments(&program, &options).headers(&names, &headers);
    tc.t.under(rule, || tc.logged(&program, call.compile()))?;
    // The object must need neither any more.
    drop((headers, folder));
    let executable = tc.linked([&program, &tc.compiled(HELPER, "")?], "")?;
    tc.expect_probe("the program", &executable, search.value)
}
