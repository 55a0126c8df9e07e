//! Puts a library in front of a driver, with a [`Table`] that the library has patched as it likes.
//!
//! With [`layer!`], an ICD loader takes the library in. With [`export!`], a Windows DLL stands where
//! `OpenCL.dll` does: it exports every function, and each jumps through the table.

pub mod intercept;
#[doc(hidden)]
pub mod layer;

use std::any::Any;
use std::ffi::c_void;

use cl::sys::{CL_INVALID_OPERATION, cl_int};
#[doc(hidden)]
pub use cl::{Table, exported_functions};

/// Exports every OpenCL function from the invoking `cdylib`, on x86-64 Windows.
///
/// `$build` is a `fn() -> Table`. It runs at the first call, since a DLL may not load another while
/// it is being loaded itself. The functions that it leaves out are filled by [`complete`].
/// The exports are items of a new module, `exports`.
#[macro_export]
macro_rules! export {
    ($build:path) => {
        static ROUTES: ::std::sync::LazyLock<$crate::Table> =
            ::std::sync::LazyLock::new(|| $crate::complete($build()));

        mod exports {
            use $crate::trampolines;

            extern "win64" fn routes() -> &'static $crate::Table {
                &super::ROUTES
            }

            $crate::exported_functions!(trampolines);
        }
    };
}

/// A jump leaves the arguments where the caller put them, so one body serves every signature.
/// No OpenCL function takes a float, so only the four integer registers need saving.
#[doc(hidden)]
#[macro_export]
macro_rules! trampolines {
    ($($name:ident)*) => {$(
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        pub unsafe extern "win64" fn $name() {
            ::std::arch::naked_asm!(
                "push rcx", "push rdx", "push r8", "push r9",
                // The callee's 32 bytes of shadow space, and 8 to align the stack.
                "sub rsp, 40",
                "call {routes}",
                "add rsp, 40",
                "pop r9", "pop r8", "pop rdx", "pop rcx",
                "jmp qword ptr [rax + {offset}]",
                routes = sym routes,
                offset = const ::std::mem::offset_of!($crate::Table, $name),
            )
        }
    )*};
}

/// A table with no functions.
pub fn empty() -> Table {
    // SAFETY: every field is an optional function pointer, for which zero is `None`.
    unsafe { std::mem::zeroed() }
}

/// Fills each exported function that `table` lacks with one that gives `CL_INVALID_OPERATION`.
pub fn complete(mut table: Table) -> Table {
    macro_rules! fill {
        ($($name:ident)*) => {$( table.$name.get_or_insert(Refusing::FUNCTION); )*};
    }
    exported_functions!(fill);
    table
}

/// What a function of this return type gives when it fails.
trait Failure {
    const VALUE: Self;
}

impl Failure for cl_int {
    const VALUE: Self = CL_INVALID_OPERATION;
}

impl Failure for *mut c_void {
    const VALUE: Self = std::ptr::null_mut();
}

impl Failure for () {
    const VALUE: Self = ();
}

/// A function type, and a function of that type that always fails.
trait Refusing {
    const FUNCTION: Self;
}

impl Refusing for unsafe extern "system" fn() -> cl_int {
    const FUNCTION: Self = {
        extern "system" fn refuse() -> cl_int {
            CL_INVALID_OPERATION
        }
        refuse
    };
}

/// Implements [`Refusing`] for each number of arguments before the last, down to none.
macro_rules! refusing {
    (@one $($argument:ident)*) => {
        impl<$($argument,)* Last: Any, R: Failure> Refusing
            for unsafe extern "system" fn($($argument,)* Last) -> R
        {
            const FUNCTION: Self = {
                unsafe extern "system" fn refuse<$($argument,)* Last: Any, R: Failure>(
                    $(_: $argument,)* last: Last,
                ) -> R {
                    let errcode_ret = (&last as &dyn Any).downcast_ref::<*mut cl_int>();
                    // SAFETY: a last argument of this type is `errcode_ret`: null or writable.
                    if let Some(code) = errcode_ret.and_then(|code| unsafe { code.as_mut() }) {
                        *code = CL_INVALID_OPERATION;
                    }
                    R::VALUE
                }
                refuse::<$($argument,)* Last, R>
            };
        }
    };
    () => { refusing!(@one); };
    ($first:ident $($rest:ident)*) => {
        refusing!(@one $first $($rest)*);
        refusing!($($rest)*);
    };
}
refusing!(A B C D E F G H I J K L M);

#[cfg(test)]
mod tests {
    use std::ptr::{null, null_mut};

    use super::*;

    #[test]
    fn missing_functions_refuse_in_their_own_way() {
        let table = complete(empty());
        let mut code = 0;
        // SAFETY: the refusing functions touch only `errcode_ret`.
        unsafe {
            assert_eq!(table.clFinish.unwrap()(null_mut()), CL_INVALID_OPERATION);
            let create = table.clCreateProgramWithIL.unwrap();
            assert!(create(null_mut(), null(), 0, &mut code).is_null());
            assert!(create(null_mut(), null(), 0, null_mut()).is_null());
            assert!(table.clSVMAlloc.unwrap()(null_mut(), 0, 1, 8).is_null());
        }
        assert_eq!(code, CL_INVALID_OPERATION);
    }

    #[test]
    fn present_functions_stay() {
        extern "system" fn finish(_: *mut c_void) -> cl_int {
            7
        }
        let table = complete(Table { clFinish: Some(finish), ..empty() });
        // SAFETY: `finish` ignores its argument.
        assert_eq!(unsafe { table.clFinish.unwrap()(null_mut()) }, 7);
    }
}
