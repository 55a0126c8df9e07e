//! Checks of the strings that queries return.

use harness::Result;
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Host, Info, Program, named, trace};
use harness::oracle::Allowed;

use super::Site;

/// Room beyond what the driver asked for, which must not change its answer.
const SPARE: usize = 9;

fn readable(string: &Host<u8>) -> String {
    let bytes = string.values().split(|byte| *byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(bytes).into_owned()
}

impl Site<'_> {
    /// An answer that must end in a NUL, with its size.
    pub fn string(
        &self,
        object: &impl Info,
        query: Named<cl_uint>,
    ) -> Result<(Host<u8>, Host<usize>)> {
        let (t, what) = (self.t, format!("the size of {}", query.name));
        let asked = object.info_size(query)?;
        t.expect(&what, asked.view().cast::<Size>(), Allowed::between(1, Size::MAX))?;
        let len = asked.values()[0];
        let ((mut string, room), mut size) = (Host::of_size(&asked, SPARE), Host::<usize>::new(1));
        // SAFETY: the blocks have this room.
        unsafe { object.raw_info(query, room, string.pointer(), size.pointer()) }?;
        t.check_host_guards(&string)?;
        // A mended answer may have another length.
        let [told, again] =
            [&asked, &size].map(|size| format!("*(size_t *)({})", size.view().place()));
        let (len_again, last) = (size.values()[0], string.values()[len - 1]);
        let complaint =
            format_args!("{what} is {len}, but {len_again} when it comes with the answer");
        t.expect_that(complaint, len_again == len, || format!("{again} == {told}"))?;
        let complaint = format_args!("the last byte of {} is {last:#04x}, not a NUL", query.name);
        t.expect_that(complaint, last == 0, || {
            format!("({})[{told} - 1] == 0", string.view().place())
        })?;
        Ok((string, size))
    }

    pub fn expect_size(&self, what: &str, found: &Host<usize>, expected: usize) -> Result {
        self.t.expect(what, found.view().cast::<Size>(), Allowed::exactly(expected as Size))
    }

    pub fn expect_text(&self, object: &impl Info, query: Named<cl_uint>, expected: &str) -> Result {
        let (string, size) = self.string(object, query)?;
        let (found, len) = (readable(&string), expected.len());
        let what = format!("{} ({found:.80?} for {expected:.80?})", query.name);
        self.expect_size(&format!("the size of {what}"), &size, len + 1)?;
        self.t.expect_equal(what, string.view().slice(0..len), expected.as_bytes())
    }

    /// The number of kernels, and their names in any order.
    pub fn expect_kernel_names(&self, program: &Program, names: &[impl AsRef<str>]) -> Result {
        let count = program.info(named!(CL_PROGRAM_NUM_KERNELS))?;
        self.expect_size("CL_PROGRAM_NUM_KERNELS", &count, names.len())?;
        let (string, size) = self.string(program, named!(CL_PROGRAM_KERNEL_NAMES))?;
        let listed = readable(&string);
        for name in names.iter().map(AsRef::as_ref) {
            self.expect_item(
                format!("CL_PROGRAM_KERNEL_NAMES ({listed:?}) must hold {name}"),
                listed.split(';').any(|item| item == name),
                [format!("(char *){}", string.view().place()), trace::c_string(name.as_bytes())],
            )?;
        }
        let bytes: usize = names.iter().map(|name| name.as_ref().len() + 1).sum();
        self.expect_size(&format!("the size of the names {listed:?}"), &size, bytes.max(1))
    }

    /// Which of `names` a string answer is.
    pub fn expect_one_of(
        &self,
        object: &impl Info,
        query: Named<cl_uint>,
        names: &[String],
    ) -> Result<usize> {
        let (string, size) = self.string(object, query)?;
        let (found, list) = (readable(&string), names.join(";"));
        let index = names.iter().position(|name| *name == found);
        self.expect_item(
            format!("{} ({found:?}) must be one of {list}", query.name),
            index.is_some(),
            [trace::c_string(list.as_bytes()), format!("(char *){}", string.view().place())],
        )?;
        self.expect_size(&format!("the size of {}", query.name), &size, found.len() + 1)?;
        Ok(index.expect("it was just checked"))
    }

    fn expect_item(&self, what: String, holds: bool, [list, item]: [String; 2]) -> Result {
        self.expect_that(what, holds, include_str!("text.c"), format!("has_item({list}, {item})"))
    }

    /// A condition that a reproducer tests as `condition`, with the C functions in `helpers`.
    pub fn expect_that(
        &self,
        what: String,
        holds: bool,
        helpers: &'static str,
        condition: String,
    ) -> Result {
        trace::declaration(helpers);
        self.t.expect_that(what, holds, || condition)
    }
}

/// `size_t` as a type that checks know.
#[cfg(target_pointer_width = "64")]
pub type Size = u64;
#[cfg(target_pointer_width = "32")]
pub type Size = u32;
