//! Keeps what cases leave behind on purpose out of a leak checker's report on the driver.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_void;
use std::io::Write;
use std::sync::OnceLock;

struct LeakSanitizer {
    ignore: unsafe extern "C" fn(*const c_void),
    disable: unsafe extern "C" fn(),
    enable: unsafe extern "C" fn(),
}

static SANITIZER: OnceLock<LeakSanitizer> = OnceLock::new();

/// Looks for LeakSanitizer in this process.
pub fn attach() {
    #[cfg(unix)]
    {
        let this = libloading::os::unix::Library::this();
        // SAFETY: these are the signatures of `lsan_interface.h`, and a sanitizer is never unloaded.
        let find = || unsafe {
            Some(LeakSanitizer {
                ignore: *this.get(b"__lsan_ignore_object").ok()?,
                disable: *this.get(b"__lsan_disable").ok()?,
                enable: *this.get(b"__lsan_enable").ok()?,
            })
        };
        let _ = find().map(|found| SANITIZER.set(found));
    }
}

/// What the driver allocates on this thread during `work` is never reported.
pub(crate) fn unwatched<T>(work: impl FnOnce() -> T) -> T {
    let Some(sanitizer) = SANITIZER.get() else { return work() };
    // SAFETY: the two calls are paired, on one thread.
    unsafe {
        (sanitizer.disable)();
        let result = work();
        (sanitizer.enable)();
        result
    }
}

/// The system's allocator, whose blocks are never reported: memory that a driver may still use is
/// never freed.
pub struct Allocator;

/// Printed before the abort that follows, which would otherwise look like the driver's crash.
pub(crate) const OUT_OF_MEMORY: &str = "clproof itself ran out of memory";

/// A request for more than any process can address comes from a length that was overwritten, so
/// the abort is a crash like any other on a damaged heap.
fn is_shortage(failed_size: usize) -> bool {
    (failed_size as u64) < 1 << 48
}

fn ignored(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() && is_shortage(size) {
        let _ = writeln!(std::io::stderr(), "{OUT_OF_MEMORY}");
    }
    if let Some(sanitizer) = SANITIZER.get().filter(|_| !block.is_null()) {
        // SAFETY: the block has just come from `malloc`.
        unsafe { (sanitizer.ignore)(block.cast()) };
    }
    block
}

// SAFETY: each call goes on to the system's allocator as it came.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see above.
        ignored(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see above.
        ignored(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: see above.
        ignored(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: see above.
        unsafe { System.dealloc(block, layout) }
    }
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::*;

    #[test]
    fn a_length_from_a_damaged_heap_is_no_shortage_of_memory() {
        assert!(is_shortage(1 << 46));
        assert!(!is_shortage(7_435_946_686_485_646_496));
    }
}
