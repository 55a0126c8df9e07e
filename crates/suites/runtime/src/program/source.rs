//! Sources that come whole or in pieces, with and without lengths.

use harness::cl::named;
use harness::cl::sys::*;
use harness::{Case, Result};

use super::call::from_pieces;
use super::site::{counting_kernel, probe};
use super::{CREATING, Declare, Site, row};

type Cut = fn(&str) -> Vec<String>;

#[derive(Clone, Copy, PartialEq)]
enum Lengths {
    Absent,
    Given,
    EveryOtherZero,
    /// Each piece goes on, past its length, with text that does not compile.
    BeforeJunk,
}
use Lengths::*;

const WHOLE: Cut = |text| vec![text.into()];
const LINES: Cut = |text| text.split_inclusive('\n').map(String::from).collect();
const KERNELS: Cut = |text| text.split_inclusive("}\n").map(String::from).collect();
const CHARACTERS: Cut = |text| text.chars().map(String::from).collect();
const WITH_EMPTY: Cut =
    |text| text.lines().flat_map(|line| ["", line, ""]).map(String::from).collect();
const CRLF: Cut = |text| vec![text.replace('\n', "\r\n")];

const FORMS: [(&str, Cut, Lengths, &str); 10] = [
    ("whole", WHOLE, Absent, "load_null_terminated_source get_program_source"),
    ("whole_with_length", WHOLE, Given, "load_program_source"),
    ("lines", LINES, Absent, "load_null_terminated_multi_line_source"),
    ("lines_with_lengths", LINES, Given, "load_multistring_source"),
    ("some_lengths_zero", LINES, EveryOtherZero, "load_null_terminated_partial_multi_line_source"),
    ("text_past_lengths", LINES, BeforeJunk, "load_discreet_length_source"),
    ("kernel_in_each_piece", KERNELS, Given, "load_two_kernel_source"),
    ("single_characters", CHARACTERS, BeforeJunk, ""),
    (
        "empty_pieces",
        WITH_EMPTY,
        Given,
        "load_multistring_source load_null_terminated_multi_line_source",
    ),
    ("crlf", CRLF, Absent, ""),
];

pub fn cases() -> Vec<Case> {
    let case = |(name, cut, lengths, claims): (&str, Cut, Lengths, &str)| {
        row("source", name, CREATING, move |s| load(s, cut, lengths)).claiming(claims)
    };
    FORMS.map(case).into()
}

fn load(s: &Site<'_>, cut: Cut, form: Lengths) -> Result {
    let mut pieces = cut(&(probe(1234) + &counting_kernel("second", 567)));
    let text = pieces.concat();
    let length = |(index, piece): (usize, &String)| match form {
        Absent => None,
        EveryOtherZero if index % 2 == 1 => Some(0),
        _ => Some(piece.len()),
    };
    let lengths: Vec<usize> = pieces.iter().enumerate().filter_map(length).collect();
    if form == BeforeJunk {
        pieces.iter_mut().for_each(|piece| piece.push_str("} junk ("));
    }
    let program = from_pieces(s.context, &pieces, &lengths)?;
    s.expect_text(&program, named!(CL_PROGRAM_SOURCE), &text)?;
    s.build(&program, "")?;
    s.expect_text(&program, named!(CL_PROGRAM_SOURCE), &text)?;
    s.expect_probe("the first kernel", &program, 1234)?;
    s.expect_counting("the second kernel", &program.kernel(c"second")?, 567)
}
