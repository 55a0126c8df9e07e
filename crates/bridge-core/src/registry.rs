//! What a bridge knows about the driver's objects, and for how long.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::ffi::Handle;

/// A value for each handle. It lives while the application holds a reference to the object, or
/// another value holds it, as a queue holds its context.
///
/// References are counted here because some libraries, Wine's among them, have no destructor
/// callbacks.
pub struct Registry<T>(Mutex<BTreeMap<usize, Entry<T>>>);

struct Entry<T> {
    value: Weak<T>,
    /// One for each reference that the application holds.
    references: Vec<Arc<T>>,
}

impl<T> Registry<T> {
    #[allow(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub fn insert(&self, handle: Handle, value: T) {
        let value = Arc::new(value);
        let entry = Entry { value: Arc::downgrade(&value), references: vec![value] };
        self.0.lock().insert(handle.addr(), entry);
    }

    pub fn get(&self, handle: Handle) -> Option<Arc<T>> {
        self.0.lock().get(&handle.addr())?.value.upgrade()
    }

    pub fn contains(&self, handle: Handle) -> bool {
        self.get(handle).is_some()
    }

    /// Whether an object that the application still holds passes the test.
    pub fn any(&self, test: impl Fn(&T) -> bool) -> bool {
        self.0.lock().values().filter_map(|entry| entry.references.first()).any(|value| test(value))
    }

    pub fn retain(&self, handle: Handle) {
        if let Some(entry) = self.0.lock().get_mut(&handle.addr()) {
            entry.references.extend(entry.value.upgrade());
        }
    }

    pub fn release(&self, handle: Handle) {
        let mut entries = self.0.lock();
        let Some(entry) = entries.get_mut(&handle.addr()) else { return };
        let reference = entry.references.pop();
        if entry.value.strong_count() <= 1 {
            entries.remove(&handle.addr());
        }
        // Dropping a value calls the graphics API, which must not happen under the lock.
        drop(entries);
        drop(reference);
    }
}

/// Patches a pair of retain and release functions, so that a registry follows them.
#[macro_export]
macro_rules! count_references {
    ($table:ident, $registry:ident, $retain:ident, $release:ident) => {{
        unsafe extern "system" fn retain(handle: $crate::ffi::Handle) -> cl::sys::cl_int {
            $registry.retain(handle);
            // SAFETY: the application's own call.
            unsafe { $crate::call!($retain(handle)) }
        }
        unsafe extern "system" fn release(handle: $crate::ffi::Handle) -> cl::sys::cl_int {
            // First, since the driver may give the address to a new object at once.
            $registry.release(handle);
            // SAFETY: the application's own call.
            unsafe { $crate::call!($release(handle)) }
        }
        $table.$retain = Some(retain);
        $table.$release = Some(release);
    }};
}

#[cfg(test)]
mod tests {
    use super::*;

    const HANDLE: Handle = std::ptr::without_provenance_mut(8);

    #[test]
    fn a_value_is_dropped_at_the_last_release() {
        let (registry, witness) = (Registry::new(), Arc::new(()));
        registry.insert(HANDLE, witness.clone());
        registry.retain(HANDLE);
        registry.release(HANDLE);
        assert_eq!(Arc::strong_count(&witness), 2);
        registry.release(HANDLE);
        assert_eq!(Arc::strong_count(&witness), 1);
        assert!(!registry.contains(HANDLE));
    }

    #[test]
    fn a_value_that_another_holds_can_be_retained_again() {
        let registry = Registry::new();
        registry.insert(HANDLE, 5);
        let holder = registry.get(HANDLE);
        registry.release(HANDLE);
        assert!(!registry.any(|_| true));
        registry.retain(HANDLE);
        drop(holder);
        assert_eq!(registry.get(HANDLE).as_deref(), Some(&5));
    }
}
