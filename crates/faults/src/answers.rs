//! Absurd answers, which must fail the driver and not fell the suite.
//!
//! The parameter is `QUERY+QUERY…=VALUE`, in hexadecimal, for queries of a device or of a kernel on it.

use std::ffi::c_void;

use cl::Table;
use cl::sys::*;

use crate::Fault;
use crate::intercept::intercept;

/// Gets the room for an answer, the answer's size, and the value to put in one of them.
type Spoil = unsafe fn(*mut c_void, &mut usize, u64);

fn spoil_answers(table: &mut Table, parameter: &str, spoil: Spoil) {
    let hex = |digits: &str| u64::from_str_radix(digits, 16).expect("a hexadecimal number");
    let (spoiled, value) = parameter.split_once('=').expect("QUERY=VALUE");
    let (spoiled, value) = (&*Vec::leak(spoiled.split('+').map(hex).collect()), hex(value));
    let answer =
        move |query: cl_uint, room, size_ret: *mut usize, ask: &dyn Fn(*mut usize) -> cl_int| {
            let mut size = 0;
            let status = ask(&raw mut size);
            // SAFETY: the driver has filled the room, and the caller vouches for `size_ret`.
            unsafe {
                if status == CL_SUCCESS && spoiled.contains(&u64::from(query)) {
                    spoil(room, &mut size, value);
                }
                if let (CL_SUCCESS, Some(size_ret)) = (status, size_ret.as_mut()) {
                    *size_ret = size;
                }
            }
            status
        };
    intercept!(table.clGetDeviceInfo, |next, device, query, size, room, size_ret| {
        answer(query, room, size_ret, &|told| next(device, query, size, room, told))
    });
    intercept!(
        table.clGetKernelWorkGroupInfo,
        |next, kernel, device, query, size, room, size_ret| {
            answer(query, room, size_ret, &|told| next(kernel, device, query, size, room, told))
        }
    );
}

/// # Safety
/// `room` must be null, or hold `size` bytes of one number or of several `size_t`.
unsafe fn overwrite(room: *mut c_void, size: &mut usize, value: u64) {
    let width = (*size).clamp(1, size_of::<u64>());
    for offset in (0..*size).step_by(width).filter(|_| !room.is_null()) {
        // SAFETY: passed on to the caller.
        unsafe { room.cast::<u8>().add(offset).copy_from(value.to_le_bytes().as_ptr(), width) };
    }
}

pub const FAULTS: &[Fault] = &[
    Fault::mishap("answer", |table, parameter| spoil_answers(table, parameter, overwrite)),
    Fault::mishap("answer_size", |table, parameter| {
        spoil_answers(table, parameter, |_, size, value| *size = value as usize)
    }),
];
