//! Work that a device has been given, and has not done yet.
//!
//! Later commands follow it, as on a GPU. A driver that reads a resource's memory directly does not,
//! so it must wait. One in front of the bridge acts that out with [`clproof_overtake`].

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use parking_lot::Mutex;
use windows_core::IUnknown;

use crate::hook::{Object, query};

struct Work {
    command: Box<dyn FnOnce()>,
    _objects: Vec<IUnknown>,
}

// SAFETY: it is done by a thread that is using the device anyway.
unsafe impl Send for Work {}

static PENDING: Mutex<Vec<Work>> = Mutex::new(Vec::new());
static IS_OVERTAKEN: AtomicBool = AtomicBool::new(false);

/// While this is on, commands are done before the pending work.
#[unsafe(no_mangle)]
extern "system" fn clproof_overtake(is_on: bool) {
    IS_OVERTAKEN.store(is_on, SeqCst);
}

/// # Safety
/// `objects` must be the COM objects that `command` uses.
pub unsafe fn postpone(objects: &[Object], command: impl FnOnce() + 'static) {
    // SAFETY: passed on to the caller.
    let _objects = objects.iter().filter_map(|object| unsafe { query(*object) }).collect();
    PENDING.lock().push(Work { command: Box::new(command), _objects });
}

pub fn catch_up() {
    if !IS_OVERTAKEN.load(SeqCst) {
        let pending = std::mem::take(&mut *PENDING.lock());
        pending.into_iter().for_each(|work| (work.command)());
    }
}
