//! Puts a function in front of a COM method, for every object that shares its table.

use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use parking_lot::Mutex;
use windows::Win32::System::Memory::{PAGE_PROTECTION_FLAGS, PAGE_READWRITE, VirtualProtect};
use windows_core::{IUnknown, Interface};

pub type Object = *mut c_void;

/// `hook!(table.Method, |next, this: Object, …| -> HRESULT { … })`. The types need only be passed
/// as the method's are. The body is an `unsafe` block, which may rely on what Direct3D demands of
/// the caller. Each use changes the first table that it meets, so the tables of two classes need two.
macro_rules! hook {
    ($slot:expr, |$next:ident, $($arg:ident: $type:ty),*| $(-> $result:ty)? $body:block) => {{
        static NEXT: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);

        #[allow(clippy::too_many_arguments)]
        unsafe extern "system" fn replacement($($arg: $type),*) $(-> $result)? {
            // SAFETY: `NEXT` is the method that this replaced. For the body, see above.
            unsafe {
                let address = NEXT.load(std::sync::atomic::Ordering::SeqCst);
                let $next = std::mem::transmute::<usize, unsafe extern "system" fn($($type),*) $(-> $result)?>(address);
                $body
            }
        }

        $crate::hook::replace(&$slot, replacement as *const () as usize, &NEXT);
    }};
}
pub(crate) use hook;

pub fn replace<F>(slot: &F, replacement: usize, next: &AtomicUsize) {
    static REPLACING: Mutex<()> = Mutex::new(());
    let (_replacing, slot) = (REPLACING.lock(), std::ptr::from_ref(slot) as *mut usize);
    if next.load(SeqCst) != 0 {
        return;
    }
    let mut before = PAGE_PROTECTION_FLAGS::default();
    // SAFETY: the slot is an entry of a table of methods, which is made writable first.
    unsafe {
        VirtualProtect(slot.cast(), size_of::<usize>(), PAGE_READWRITE, &mut before)
            .expect("the table is mapped");
        next.store(slot.read_volatile(), SeqCst);
        slot.write_volatile(replacement);
    }
}

/// # Safety
/// `object` must be null or a COM object.
pub unsafe fn query<I: Interface>(object: Object) -> Option<I> {
    // SAFETY: passed on to the caller.
    unsafe { IUnknown::from_raw_borrowed(&object) }?.cast().ok()
}
