//! Shared handles. Each names the object that it was made for, but shares no memory with another
//! device or process.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use parking_lot::Mutex;
use windows::Win32::Foundation::HANDLE;
use windows_core::{IUnknown, Interface};

use crate::hook::Object;

/// The object of each handle, which holds no reference to it.
static OBJECTS: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());

/// Makes a handle valid until it is dropped. The object keeps it in its private data.
pub struct Handle {
    value: usize,
    object: usize,
}

impl Handle {
    /// Of the older kind, which is only a number.
    pub fn new(object: Object) -> Handle {
        static NEXT: AtomicUsize = AtomicUsize::new(0x4000_0002);
        Handle::of(HANDLE(NEXT.fetch_add(0x40, SeqCst) as Object), object)
    }

    pub fn of(handle: HANDLE, object: Object) -> Handle {
        OBJECTS.lock().insert(handle.0 as usize, object as usize);
        Handle { value: handle.0 as usize, object: object as usize }
    }

    pub fn raw(&self) -> HANDLE {
        HANDLE(self.value as Object)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // The value of an NT handle that has been closed may be another object's by now.
        OBJECTS.lock().retain(|value, object| (*value, *object) != (self.value, self.object));
    }
}

pub fn resolve(handle: HANDLE) -> Option<IUnknown> {
    let object = *OBJECTS.lock().get(&(handle.0 as usize))? as Object;
    // SAFETY: an object's handles go when it does.
    unsafe { IUnknown::from_raw_borrowed(&object) }.cloned()
}
