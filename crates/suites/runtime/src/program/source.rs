//! Sources that come whole or in pieces, with and without lengths.

use fixtures::query::Answer;
use harness::cl::named;
use harness::cl::sys::*;
use harness::rules::prelude::*;
use harness::{Case, Result};

use super::arguments::from_pieces;
use super::toolchain::{counting_kernel, probe};
use super::{Toolchain, family_case};

const STRINGS_ARE_JOINED: Rule = Rule {
    id: "program.source.strings",
    text: "A source is its strings joined, each up to its length, or up to its NUL if the length \
           is zero or absent.",
    section: api("clCreateProgramWithSource"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const SOURCE_QUERY: Rule = Rule {
    id: "program.source.query",
    text: "CL_PROGRAM_SOURCE gives the joined strings and one NUL, before and after a build.",
    section: api("CL_PROGRAM_SOURCE"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

struct Cut {
    about: &'static str,
    pieces: fn(&str) -> Vec<String>,
}

const WHOLE: Cut = Cut { about: "one string", pieces: |text| vec![text.into()] };
const LINES: Cut = Cut {
    about: "a string for each line and an empty one",
    pieces: |text| {
        let mut lines = cut_after(text, "\n");
        lines.insert(3, String::new());
        lines
    },
};
const KERNELS: Cut =
    Cut { about: "a string for each kernel", pieces: |text| cut_after(text, "}\n") };
const CHARACTERS: Cut = Cut {
    about: "a string for each character",
    pieces: |text| text.chars().map(String::from).collect(),
};
const WITH_EMPTY: Cut = Cut {
    about: "lines between empty strings",
    pieces: |text| text.lines().flat_map(|line| ["", line, ""]).map(String::from).collect(),
};
const CRLF: Cut = Cut {
    about: "one string with CRLF line ends",
    pieces: |text| vec![text.replace('\n', "\r\n")],
};

#[derive(Clone, Copy, PartialEq)]
enum Lengths {
    Absent,
    Given,
    EveryOtherZero,
    /// Each piece goes on, past its length, with text that does not compile.
    BeforeJunk,
}
use Lengths::*;

pub fn cases() -> Vec<Case> {
    vec![
        source("whole", WHOLE, Absent)
            .khronos("test_compiler:load_null_terminated_source")
            .khronos("test_compiler:get_program_source"),
        source("whole_with_length", WHOLE, Given).khronos("test_compiler:load_program_source"),
        source("lines", LINES, Absent)
            .khronos("test_compiler:load_null_terminated_multi_line_source"),
        source("lines_with_lengths", LINES, Given).khronos("test_compiler:load_multistring_source"),
        source("some_lengths_zero", LINES, EveryOtherZero)
            .khronos("test_compiler:load_null_terminated_partial_multi_line_source"),
        source("text_past_lengths", LINES, BeforeJunk)
            .khronos("test_compiler:load_discreet_length_source"),
        source("kernel_in_each_piece", KERNELS, Given)
            .khronos("test_compiler:load_two_kernel_source"),
        source("single_characters", CHARACTERS, BeforeJunk),
        source("empty_pieces", WITH_EMPTY, Given)
            .khronos("test_compiler:load_multistring_source")
            .khronos("test_compiler:load_null_terminated_multi_line_source"),
        source("crlf", CRLF, Absent),
    ]
}

#[track_caller]
fn source(name: &str, cut: Cut, lengths: Lengths) -> Case {
    let with = match lengths {
        Absent => "no lengths",
        Given => "lengths",
        EveryOtherZero => "every other length zero",
        BeforeJunk => "junk past each length",
    };
    let about = format!("Loads two kernels from {}, with {with}, and runs them.", cut.about);
    family_case("source", name, STRINGS_ARE_JOINED, move |tc| load(tc, &cut, lengths))
        .about(about)
        .also([SOURCE_QUERY])
        .call("clCreateProgramWithSource")
}

fn cut_after(text: &str, end: &str) -> Vec<String> {
    text.split_inclusive(end).map(String::from).collect()
}

fn load(tc: &Toolchain<'_>, cut: &Cut, form: Lengths) -> Result {
    let mut pieces = (cut.pieces)(&(probe(1234) + &counting_kernel("second", 567)));
    let text = pieces.concat();
    let length = |(index, piece): (usize, &String)| match form {
        Absent => None,
        EveryOtherZero if index % 2 == 1 => Some(0),
        _ => Some(piece.len()),
    };
    let lengths: Vec<usize> = pieces.iter().enumerate().filter_map(length).collect();
    if form == BeforeJunk {
        // A length of zero does not end a string.
        let ended = pieces.iter_mut().filter(|piece| !piece.is_empty());
        ended.for_each(|piece| piece.push_str("} junk ("));
    }
    let program = from_pieces(tc.context(), &pieces, &lengths)?;
    let is_kept = || Answer::ask(tc.t, &program, named!(CL_PROGRAM_SOURCE))?.says(&text);
    tc.check(&SOURCE_QUERY, is_kept)?;
    tc.build(&program, "")?;
    tc.check(&SOURCE_QUERY, is_kept)?;
    tc.expect_probe("the first kernel", &program, 1234)?;
    tc.expect_counting("the second kernel", &program.kernel(c"second")?, 567)
}
