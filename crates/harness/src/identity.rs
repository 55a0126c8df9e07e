//! Checks of answers that differ from run to run, such as pointers. A reproducer compares them with
//! its own variables, not with the numbers that we saw.

use std::ffi::c_void;
use std::fmt::Display;

use cl::arg::{Arg, Properties};
use cl::sys::cl_uint;
use cl::{Host, View, trace};

use crate::{Result, Stop, Test};

const HELPERS: &str = include_str!("identity.c");

/// Handles that a driver listed, with the count that it gave.
pub struct Listing {
    pub handles: Host<usize>,
    pub count: Host<cl_uint>,
}

impl Listing {
    /// An empty list with room for `room` handles.
    pub fn new(room: usize) -> Listing {
        Listing { handles: Host::new(room), count: Host::of(&[0]) }
    }

    pub fn listed(&self) -> &[usize] {
        let room = self.handles.values();
        &room[..room.len().min(self.count.values()[0] as usize)]
    }

    /// Whether `handle` is missing. If so, a reproducer that finds it there ends without a fault.
    pub fn lacks(&self, handle: impl Arg<*mut c_void>) -> bool {
        let lacks = !self.listed().contains(&(handle.raw() as usize));
        if lacks {
            trace::declaration(HELPERS);
            trace::statement(|| {
                let (handle, list) = (handle.spell(), self.spell());
                format!("if (is_among({handle}, {list})) finish(FAULT_GONE, \"ok: it is listed\");")
            });
        }
        lacks
    }

    fn spell(&self) -> String {
        format!("{}, {}", self.handles.view().place(), self.count.view().place())
    }
}

impl Test<'_> {
    /// One pointer or handle.
    pub fn expect_pointer(
        &self,
        what: impl Display,
        found: View<'_, usize>,
        expected: impl Arg<*mut c_void>,
    ) -> Result {
        let (value, wanted) = (found.values()[0], expected.raw() as usize);
        self.verdict(
            value == wanted,
            || format!("{what}: expected {wanted:#x}, found {value:#x}"),
            |text| {
                format!("expect({text}, *(void **)({}) == {});", found.place(), expected.spell())
            },
        )
    }

    /// A list of properties, with its closing zero.
    pub fn expect_properties(
        &self,
        what: impl Display,
        found: View<'_, isize>,
        expected: &Properties,
    ) -> Result {
        let (values, wanted) = (found.values(), expected.values());
        let shown =
            |list: &[isize]| Vec::from_iter(list.iter().map(|it| format!("{it:#x}"))).join(", ");
        self.verdict(
            values == wanted,
            || format!("{what}: expected [{}], found [{}]", shown(wanted), shown(values)),
            |text| {
                let (place, bytes) = (found.place(), size_of_val(wanted));
                format!("expect_bytes({text}, {place}, {}, {bytes});", expected.spell())
            },
        )
    }

    pub fn expect_subset(&self, what: impl Display, part: &Listing, whole: &Listing) -> Result {
        let (some, all) = (part.listed(), whole.listed());
        self.verdict(
            some.iter().all(|handle| all.contains(handle)),
            || format!("{what}: {some:x?} does not lie within {all:x?}"),
            |text| format!("expect_subset({text}, {}, {});", part.spell(), whole.spell()),
        )
    }

    /// A string that ends at a NUL must hold `word` between spaces.
    pub fn expect_word(&self, what: impl Display, found: View<'_, u8>, word: &str) -> Result {
        let string = found.values().split(|byte| *byte == 0).next().unwrap_or_default();
        self.verdict(
            string.split(|byte| *byte == b' ').any(|listed| listed == word.as_bytes()),
            || format!("{what}: {word} is missing"),
            |text| {
                let word = trace::c_string(word.as_bytes());
                format!("expect_word({text}, {}, {word});", found.place())
            },
        )
    }

    /// `statement` gets the message as a C string, and repeats the check.
    fn verdict(
        &self,
        holds: bool,
        message: impl FnOnce() -> String,
        statement: impl FnOnce(&str) -> String,
    ) -> Result {
        self.checked(1);
        if holds {
            return Ok(());
        }
        let message = message();
        trace::declaration(HELPERS);
        trace::conclude(|| statement(&trace::c_string(message.as_bytes())));
        Err(Stop::fail(message))
    }
}
