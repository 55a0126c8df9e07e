//! Makes a driver name an extension that a fault gives it.

use std::slice;
use std::sync::Mutex;

use cl::Table;
use cl::sys::*;

use crate::intercept::intercept;

pub fn advertise(table: &mut Table, extension: &str) {
    static NAMES: Mutex<Vec<u8>> = Mutex::new(Vec::new());
    let names = || NAMES.lock().expect("no holder panics");
    let is_hooked = !names().is_empty();
    names().extend(format!("{extension} ").bytes());
    if is_hooked {
        return;
    }
    intercept!(table.clGetDeviceInfo, |next, device, query, size, value, size_ret| {
        if query != CL_DEVICE_EXTENSIONS {
            return next(device, query, size, value, size_ret);
        }
        let (name, mut rest) = (names().clone(), value);
        if !value.is_null() && size >= name.len() {
            slice::from_raw_parts_mut(value.cast(), name.len()).copy_from_slice(&name);
            rest = value.add(name.len());
        }
        let status = next(device, query, size.saturating_sub(name.len()), rest, size_ret);
        size_ret.as_mut().into_iter().for_each(|size| *size += name.len());
        status
    });
}
