//! The memory object of a part, and the comparison of its bytes.

use std::fmt::Display;
use std::ops::Deref;

use fixtures::exchange::{self, Access};
use harness::cl::{Mem, View};
use harness::oracle::Allowed;
use harness::{Result, Stop};

use crate::description::{Kind, Part};
use crate::interop::Interop;

pub struct Object {
    plain: exchange::Object,
    pub part: Part,
}

impl Object {
    pub fn new(memory: Mem, part: Part) -> Object {
        Object { plain: exchange::Object { memory, layout: part.layout() }, part }
    }
}

impl Deref for Object {
    type Target = exchange::Object;

    fn deref(&self) -> &exchange::Object {
        &self.plain
    }
}

impl Interop<'_> {
    /// An unshared object like `part`, poisoned on the device.
    pub fn ordinary(&self, part: Part, access: Access) -> Result<Object> {
        if part.kind == Kind::Surface && !self.exchange.supports(part.layout(), access)? {
            return Err(Stop::Skip(format!("the device has no ordinary image like {part}")));
        }
        Ok(Object { plain: self.exchange.ordinary(part.layout(), access)?, part })
    }

    /// Compares every byte of a part but its padding.
    pub fn compare(
        &self,
        what: impl Display,
        part: &Part,
        found: View<'_, u8>,
        expected: &[u8],
    ) -> Result {
        let (what, layout) = (format_args!("{part}, {what}"), part.layout());
        if !part.is_padded {
            return self.exchange.compare(what, layout, found, expected);
        }
        let allowed = |at: usize| part.is_significant(at).then(|| Allowed::exactly(expected[at]));
        self.t.expect_each(what, found, allowed, |at| layout.locate(at))
    }
}
