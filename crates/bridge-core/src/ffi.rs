//! OpenCL's conventions for lists, errors and queries, from both sides of a call.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use cl::sys::{CL_INVALID_VALUE, CL_SUCCESS, cl_int, cl_uint};

pub type Handle = *mut c_void;
pub type Result<T> = std::result::Result<T, cl_int>;

pub fn require(condition: bool, error: cl_int) -> Result<()> {
    if condition { Ok(()) } else { Err(error) }
}

pub fn check(code: cl_int) -> Result<()> {
    require(code == CL_SUCCESS, code)
}

/// The return value of a function that reports its error code.
pub fn status(body: impl FnOnce() -> Result<()>) -> cl_int {
    body().err().unwrap_or(CL_SUCCESS)
}

/// Writes to an optional output parameter.
pub unsafe fn store<T>(target: *mut T, value: T) {
    if !target.is_null() {
        // SAFETY: an output parameter that is not null is writable.
        unsafe { target.write_unaligned(value) };
    }
}

/// The return value of a function that makes an object and reports through `errcode_ret`.
pub unsafe fn give(errcode_ret: *mut cl_int, result: Result<Handle>) -> Handle {
    // SAFETY: `errcode_ret` is an optional output.
    unsafe { store(errcode_ret, result.err().unwrap_or(CL_SUCCESS)) };
    result.unwrap_or_default()
}

/// Calls a function that makes an object, passing it its `errcode_ret`.
pub fn make(create: impl FnOnce(*mut cl_int) -> Handle) -> Result<Handle> {
    let mut code = CL_SUCCESS;
    let handle = create(&mut code);
    check(code).map(|()| handle)
}

/// A counted list, or `None` if only one of count and pointer says that it is empty.
pub unsafe fn list<'a, T>(count: cl_uint, items: *const T) -> Option<&'a [T]> {
    match (count, items.is_null()) {
        (0, true) => Some(&[]),
        // SAFETY: the application passes `count` items.
        (1.., false) => Some(unsafe { std::slice::from_raw_parts(items, count as usize) }),
        _ => None,
    }
}

/// The inverse of [`list`].
pub fn counted<T>(items: &[T]) -> (cl_uint, *const T) {
    (items.len() as cl_uint, if items.is_empty() { null() } else { items.as_ptr() })
}

/// A list of names and values with its closing zero; empty for a null pointer.
pub unsafe fn property_list<'a, T: Default + PartialEq>(properties: *const T) -> &'a [T] {
    if properties.is_null() {
        return &[];
    }
    let mut end = 0;
    // SAFETY: the list is made of pairs, up to a zero name.
    unsafe {
        while *properties.add(end) != T::default() {
            end += 2;
        }
        std::slice::from_raw_parts(properties, end + 1)
    }
}

/// The last three parameters of a `clGet…Info` function.
#[derive(Clone, Copy)]
pub struct Reply(pub usize, pub *mut c_void, pub *mut usize);

impl Reply {
    pub unsafe fn send<T: Copy>(self, values: &[T]) -> cl_int {
        let Reply(room, target, size_ret) = self;
        let size = size_of_val(values);
        if !target.is_null() {
            if room < size {
                return CL_INVALID_VALUE;
            }
            // SAFETY: the application gave `room` bytes.
            unsafe { target.cast::<u8>().copy_from_nonoverlapping(values.as_ptr().cast(), size) };
        }
        // SAFETY: `size_ret` is an optional output.
        unsafe { store(size_ret, size) };
        CL_SUCCESS
    }
}

/// Asks a `clGet…Info` function for an array. All zeroes must be a valid `T`.
pub unsafe fn ask_all<T: Copy>(query: impl Fn(Reply) -> cl_int) -> Result<Vec<T>> {
    let mut size = 0;
    check(query(Reply(0, null_mut(), &mut size)))?;
    // SAFETY: the caller's promise.
    let mut values: Vec<T> = vec![unsafe { std::mem::zeroed() }; size.div_ceil(size_of::<T>())];
    if size > 0 {
        check(query(Reply(size, values.as_mut_ptr().cast(), null_mut())))?;
    }
    Ok(values)
}

/// Asks a function that lists objects, given room, a place and a count to fill.
pub fn ask_list<T: Clone>(
    blank: T,
    query: impl Fn(cl_uint, *mut T, *mut cl_uint) -> cl_int,
) -> Result<Vec<T>> {
    let mut count = 0;
    check(query(0, null_mut(), &mut count))?;
    let mut items = vec![blank; count as usize];
    if count > 0 {
        check(query(count, items.as_mut_ptr(), null_mut()))?;
    }
    Ok(items)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_that_does_not_fit_writes_nothing() {
        let (mut values, mut size) = ([0u32; 3], 99);
        // SAFETY: the room given is never more than there is.
        let mut send =
            |room| unsafe { Reply(room, values.as_mut_ptr().cast(), &mut size).send(&[1u32, 2]) };
        assert_eq!(send(7), CL_INVALID_VALUE);
        assert_eq!((values, size), ([0; 3], 99));
        // SAFETY: as above.
        let code = unsafe { Reply(12, values.as_mut_ptr().cast(), &mut size).send(&[1u32, 2]) };
        assert_eq!((code, values, size), (CL_SUCCESS, [1, 2, 0], 8));
    }

    #[test]
    fn a_zero_value_does_not_end_a_property_list() {
        let properties = [5isize, 0, 6, 1, 0, 9];
        // SAFETY: the list has its closing zero.
        assert_eq!(unsafe { property_list(properties.as_ptr()) }, &properties[..5]);
    }
}
