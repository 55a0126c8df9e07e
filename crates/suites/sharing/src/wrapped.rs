//! A Direct3D resource, the memory objects that wrap parts of it, and which of them are acquired.

use std::ffi::c_void;
use std::ops::Range;

use fixtures::Site;
use fixtures::arguments::{List, handle};
use fixtures::command::Submission;
use fixtures::exchange::Access;
use harness::cl;
use harness::cl::arg::{Arg, Null};

use crate::direct3d::Resource;
use crate::functions::{Direction, Functions};
use crate::memory::Object;

pub struct Wrapped {
    pub objects: Vec<Object>,
    pub resource: Resource,
    pub access: Access,
    pub is_acquired: Vec<bool>,
    pub functions: Functions,
    pub site: Site,
}

impl Wrapped {
    pub fn all(&self) -> Range<usize> {
        0..self.objects.len()
    }

    pub fn list(&self, objects: Range<usize>) -> List {
        List::of(self.objects[objects].iter().map(|object| handle(&object.memory)))
    }

    /// A valid acquire or release.
    pub fn submit(
        &mut self,
        direction: Direction,
        objects: Range<usize>,
        submission: &Submission,
        event: impl Arg<*mut *mut c_void>,
    ) -> cl::Result<()> {
        self.functions.enqueue(direction, submission, &self.list(objects.clone()), event)?;
        self.is_acquired[objects].fill(direction == Direction::Acquire);
        Ok(())
    }

    /// The same on its own queue, with no wait list and no event.
    pub fn submit_plainly(
        &mut self,
        direction: Direction,
        objects: Range<usize>,
    ) -> cl::Result<()> {
        self.submit(direction, objects, &Submission::new(&self.site), Null)
    }
}

/// After a failed check, leaves the context fit for the next case.
impl Drop for Wrapped {
    fn drop(&mut self) {
        for index in self.all() {
            if self.is_acquired[index] {
                let _ = self.submit_plainly(Direction::Release, index..index + 1);
            }
        }
        let _ = self.site.queue().finish();
    }
}
