//! Invalid handles, and tables of calls that must refuse them.

use std::ffi::c_void;
use std::mem::ManuallyDrop;

use harness::cl::arg::Spelled;
use harness::cl::sys::*;
use harness::cl::{self, Info, Made, Mem, named};
use harness::oracle::Allowed;
use harness::{Case, Requirement, Result, Test};

use super::kinds::ON_DEVICE;
use super::ways::{DEVICE_QUEUE, FLAGS, Maker};

/// A handle of any kind.
pub type Handle = Spelled<*mut c_void>;

pub fn handle(object: &impl AsRef<Made>) -> Handle {
    Spelled(object.as_ref().raw, format!("(void *){}", object.as_ref().variable))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bad {
    Null,
    WrongKind,
    /// Where a host queue is needed.
    DeviceQueue,
}

impl Bad {
    pub fn name(self) -> &'static str {
        match self {
            Bad::Null => "null",
            Bad::WrongKind => "wrong_kind",
            Bad::DeviceQueue => "device_queue",
        }
    }

    /// `misuse` gets words for the handle, and the handle.
    pub fn lend(self, t: &Test<'_>, misuse: impl FnOnce(&str, Handle) -> Result) -> Result {
        match self {
            Bad::Null => misuse("a null handle", Spelled(std::ptr::null_mut(), "NULL".into())),
            Bad::DeviceQueue => {
                let list = [FLAGS, DEVICE_QUEUE];
                let queue = Maker::with_properties().make(t.context, t.device, &list)?;
                misuse("a device queue in place of a host queue", handle(&queue))
            }
            Bad::WrongKind => {
                // A driver that takes the buffer may release or damage it, so then it is leaked.
                let buffer = t.context.buffer(named!(CL_MEM_READ_WRITE), 64)?;
                let references: ManuallyDrop<[Mem; 2]> =
                    ManuallyDrop::new([buffer.retain()?, buffer]);
                let count = || references[0].info::<cl_uint>(named!(CL_MEM_REFERENCE_COUNT));
                let before = count()?.values()[0];
                let stranger = t.wrong_kind(handle(&references[0]));
                misuse("a buffer in place of another kind of object", stranger)?;
                t.expect(
                    "the buffer's references after that",
                    &count()?,
                    Allowed::exactly(before),
                )?;
                drop(ManuallyDrop::into_inner(references));
                Ok(())
            }
        }
    }
}

/// Gives a call one bad handle.
pub struct Spoiler<'a> {
    pub t: &'a Test<'a>,
    pub bad: Bad,
    pub codes: &'a [cl_int],
}

impl Spoiler<'_> {
    pub fn refused<T>(&self, call: impl FnOnce(Handle) -> cl::Result<T>) -> Result {
        self.bad.lend(self.t, |what, bad| self.t.expect_error(what, self.codes, || call(bad)))
    }

    /// Makes the call with `good` first.
    pub fn spoil<T>(
        &self,
        good: &impl AsRef<Made>,
        call: impl Fn(Handle) -> cl::Result<T>,
    ) -> Result {
        call(handle(good))?;
        self.refused(call)
    }
}

/// A name, the function, its error, and the body.
pub type HandleRow = (&'static str, &'static str, cl_int, fn(&Test<'_>, Spoiler<'_>) -> Result);

/// The cases `family.row.bad`.
pub fn handle_cases(
    family: &str,
    spec: &'static str,
    rows: &[HandleRow],
    bads: &[Bad],
) -> Vec<Case> {
    let case = |&(name, function, code, body): &HandleRow, bad: Bad| {
        let body = move |t: &Test<'_>| body(t, Spoiler { t, bad, codes: &[code] });
        Case::new(format!("{family}.{name}.{}", bad.name()), spec, body)
            .family(family)
            .requires((bad == Bad::DeviceQueue).then_some(Requirement::Feature(&ON_DEVICE)))
            .provokes(function, code)
    };
    rows.iter().flat_map(|row| bads.iter().map(|bad| case(row, *bad))).collect()
}
