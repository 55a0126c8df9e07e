//! References to COM objects, and their counts.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::thread;
use std::time::{Duration, Instant};

use harness::cl::Host;
use harness::cl::trace::{self, Variable};
use harness::patience::{stretched, wait_until};

use super::Pointer;

/// How every COM object's table of methods begins.
#[repr(C)]
struct Methods {
    _query_interface: usize,
    add_ref: unsafe extern "system" fn(*mut c_void) -> u32,
    release: unsafe extern "system" fn(*mut c_void) -> u32,
}

/// # Safety
/// `object` must be a live COM object.
unsafe fn methods<'a>(object: *mut c_void) -> &'a Methods {
    // SAFETY: such an object starts with a pointer to its methods.
    unsafe { *object.cast::<&Methods>() }
}

/// One reference to an object, through the interface that it was made with.
pub(super) struct Com(*mut c_void);

impl Com {
    #[cfg(windows)]
    pub fn new(object: impl windows::core::Interface) -> Com {
        Com(object.into_raw())
    }

    /// # Safety
    /// The object must have been made as a `T`, or as an interface that derives from `T`.
    #[cfg(windows)]
    pub unsafe fn seen_as<T: windows::core::Interface>(&self) -> &T {
        // SAFETY: passed on to the caller.
        unsafe { T::from_raw_borrowed(&self.0) }.expect("an object is not null")
    }

    pub fn raw(&self) -> *mut c_void {
        self.0
    }
}

impl Drop for Com {
    fn drop(&mut self) {
        // SAFETY: this is our own reference, and it is not used again.
        unsafe { (methods(self.0).release)(self.0) };
    }
}

/// An object's reference count, from the moment that this was made.
pub struct References<'a> {
    object: Pointer,
    start: i32,
    variable: Variable,
    owner: PhantomData<&'a ()>,
}

impl References<'_> {
    /// # Safety
    /// `object` must be a COM object that outlives the result.
    pub(super) unsafe fn of(object: Pointer) -> Self {
        let variable = Variable::new("references");
        trace::statement(|| format!("int {variable} = references({});", object.1));
        let mut references = References { object, start: 0, variable, owner: PhantomData };
        references.start = references.now();
        references
    }

    fn now(&self) -> i32 {
        let object = self.object.0;
        // SAFETY: the object is alive, and the two calls cancel.
        let count = unsafe {
            (methods(object).add_ref)(object);
            (methods(object).release)(object)
        };
        count as i32 - self.start
    }

    /// By how much the count has grown.
    pub fn gained(&self) -> Host<i32> {
        let mut host = Host::new(1);
        trace::statement(|| {
            let (place, object) = (host.view().place(), &self.object.1);
            format!("*(int *)({place}) = references({object}) - {};", self.variable)
        });
        trace::paused(|| host.write(0, &[self.now()]));
        host
    }

    /// Waits for [`gained`](Self::gained) to come down to `most`, since a driver may let go on a
    /// thread of its own.
    pub fn await_at_most(&self, most: i32) {
        self.record_wait(most, "patience_ms");
        wait_until("the wait for a Direct3D reference", || self.now() <= most);
    }

    /// The same where it need never come down.
    pub fn pause_until_at_most(&self, most: i32) {
        let (started, pause) = (Instant::now(), stretched(Duration::from_secs(5)));
        self.record_wait(most, pause.as_millis());
        while self.now() > most && started.elapsed() < pause {
            thread::sleep(Duration::from_millis(10));
        }
    }

    fn record_wait(&self, most: i32, millis: impl std::fmt::Display) {
        let (object, before) = (&self.object.1, self.variable);
        trace::statement(|| format!("await_references({object}, {before} + {most}, {millis});"));
    }
}
