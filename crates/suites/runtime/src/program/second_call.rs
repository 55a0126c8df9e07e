//! Two programs that differ as little as can be, which a driver's cache may take for one.

use std::panic::Location;

use fixtures::features::LINKER;
use harness::cl::Program;
use harness::rules::prelude::*;
use harness::{Case, Result};

use super::arguments::from_pieces;
use super::folder::Folder;
use super::toolchain::probe;
use super::{Toolchain, family_case, seconds};

const ITS_OWN: Rule = Rule {
    id: "program.second_call.its_own",
    text: "A program is made from its own sources, options, headers and inputs, however like them \
           those of an earlier program were.",
    section: api("clBuildProgram"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

/// They have the same length, and the same characters.
const VALUES: [u32; 3] = [1234, 1243, 1234];

/// Makes an executable whose probe counts from the value.
type Make = fn(&Toolchain<'_>, &Folder, u32) -> Result<Program>;

struct Row {
    name: &'static str,
    /// Completes "The two differ only in".
    difference: &'static str,
    links: bool,
    make: Make,
    source: &'static Location<'static>,
}

#[track_caller]
const fn built(name: &'static str, difference: &'static str, make: Make) -> Row {
    Row { name, difference, links: false, make, source: Location::caller() }
}

#[track_caller]
const fn linked(name: &'static str, difference: &'static str, make: Make) -> Row {
    Row { links: true, ..built(name, difference, make) }
}

const ROWS: &[Row] = &[
    built("source", "two digits amid a long source", |tc, _, value| {
        let comment = "// Nothing here matters.\n".repeat(3000);
        tc.built(&format!("{comment}{}{comment}", probe(value)), "")
    }),
    built("last_piece", "the last of the strings of their source", |tc, _, value| {
        let pieces = [format!("uint last(void);\n{}", probe("last()")), last(value)];
        let program = from_pieces(tc.context(), &pieces, &[])?;
        tc.build(&program, "").map(|()| program)
    }),
    built("option", "the end of long options", |tc, _, value| {
        let unused: String = (0..40).map(|index| format!("-D UNUSED_{index}={index} ")).collect();
        tc.built(&probe("VALUE"), &format!("{unused}-D VALUE={value}"))
    }),
    built("folder_order", "the order of their options -I", |tc, folder, value| {
        VALUES
            .iter()
            .try_for_each(|it| folder.write(&format!("{it}/value.h"), &definition(*it)))?;
        let order = if value == VALUES[0] { ["1234", "1243"] } else { ["1243", "1234"] };
        tc.built(&including("value.h"), &folder.options(&order))
    }),
    built("file", "what an included file holds by then", |tc, folder, value| {
        folder.write("headers/value.h", &definition(value))?;
        tc.built(&including("value.h"), &folder.options(&["headers"]))
    }),
    built("nested_file", "a file that an included file includes", |tc, folder, value| {
        folder.write("headers/value.h", &definition(value))?;
        tc.built(&including("outer.h"), &folder.options(&["headers"]))
    }),
    built("binary", "the binary that they are made from", |tc, _, value| {
        let program = tc.reloaded(&tc.built(&probe(value), "")?)?;
        tc.build(&program, "").map(|()| program)
    }),
    linked("embedded_header", "what an embedded header holds", |tc, _, value| {
        let (program, header) = (tc.source(&including("value.h"))?, tc.source(&definition(value))?);
        tc.logged(&program, tc.arguments(&program, "").headers(&["value.h"], &[header]).compile())?;
        tc.linked([&program], "")
    }),
    linked("second_object", "the second object of their link", |tc, _, value| {
        tc.linked([&caller(tc)?, &tc.compiled(&last(value), "")?], "")
    }),
    linked("library", "a library of their link", |tc, _, value| {
        let library = tc.linked([&tc.compiled(&last(value), "")?], "-create-library")?;
        tc.linked([&caller(tc)?, &library], "")
    }),
];

fn definition(value: u32) -> String {
    format!("#define VALUE {value}\n")
}

fn including(header: &str) -> String {
    format!("#include \"{header}\"\n{}", probe("VALUE"))
}

fn last(value: u32) -> String {
    format!("uint last(void) {{ return {value}; }}\n")
}

fn caller(tc: &Toolchain<'_>) -> Result<Program> {
    tc.compiled(&format!("uint last(void);\n{}", probe("last()")), "")
}

pub fn cases() -> Vec<Case> {
    let case = |row: &'static Row| {
        family_case("second_call", row.name, ITS_OWN, |tc| in_turn(tc, row))
            .about(format!("Makes and runs programs that differ only in {}.", row.difference))
            .declared_at(row.source)
            .requires(row.links.then_some(LINKER))
            .efforts(seconds(0.8), seconds(0.8))
    };
    ROWS.iter().map(case).collect()
}

/// The first is released before the second is made, and the second lives beside the third.
fn in_turn(tc: &Toolchain<'_>, row: &Row) -> Result {
    let folder = Folder::with(&[("headers/outer.h", "#include \"value.h\"\n")])?;
    tc.expect_probe("the first program", &(row.make)(tc, &folder, VALUES[0])?, VALUES[0])?;
    let second = (row.make)(tc, &folder, VALUES[1])?;
    tc.expect_probe("the second program", &second, VALUES[1])?;
    tc.expect_probe(
        "the first program, made again",
        &(row.make)(tc, &folder, VALUES[2])?,
        VALUES[2],
    )?;
    tc.expect_probe("the second program, run again", &second, VALUES[1])
}
