//! What follows from the type of an extension function: its declaration in C, and its earlier form.

use std::ffi::c_void;

use crate::sys::{cl_command_properties_khr, cl_int};

/// A parameter or a result. Pointers lose their type, which the headers may not know.
pub trait CType {
    const NAME: &str;
}

macro_rules! c_types {
    ($($rust:ty: $c:literal),*) => {$(
        impl CType for $rust {
            const NAME: &str = $c;
        }
    )*};
}

c_types!((): "void", u8: "cl_uchar", i32: "cl_int", u32: "cl_uint", u64: "cl_ulong");
c_types!(isize: "intptr_t", usize: "size_t");

impl<T> CType for *const T {
    const NAME: &str = "const void *";
}

impl<T> CType for *mut T {
    const NAME: &str = "void *";
}

pub trait Signature: Copy {
    /// A C variable that can point to such a function.
    fn declare(name: &str) -> String;
}

/// A function that records a command, and whose third parameter is `properties`.
pub trait WithProperties {
    /// The same function before it had that parameter.
    type Without;
}

type Handle = *mut c_void;

macro_rules! signatures {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<R: CType, $first: CType, $($rest: CType),*> Signature
            for unsafe extern "system" fn($first, $($rest),*) -> R
        {
            fn declare(name: &str) -> String {
                let parameters = [$first::NAME, $($rest::NAME),*].join(", ");
                format!("{} (CL_API_CALL *{name})({parameters})", R::NAME)
            }
        }

        impl<$($rest),*> WithProperties for Option<
            unsafe extern "system" fn(Handle, Handle, *const cl_command_properties_khr, $($rest),*) -> cl_int,
        > {
            type Without = Option<unsafe extern "system" fn(Handle, Handle, $($rest),*) -> cl_int>;
        }

        signatures!($($rest)*);
    };
}

signatures!(P1 P2 P3 P4 P5 P6 P7 P8 P9 P10 P11 P12 P13 P14 P15 P16);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::clCommandBarrierWithWaitListKHR_fn as Barrier;

    fn declared<F: Signature>(_: Option<F>) -> String {
        F::declare("f")
    }

    #[test]
    fn the_earlier_form_lacks_only_the_third_parameter() {
        let rest = "cl_uint, const void *, void *, void *)";
        assert_eq!(
            declared(Barrier::None),
            format!("cl_int (CL_API_CALL *f)(void *, void *, const void *, {rest}")
        );
        assert_eq!(
            declared(<Barrier as WithProperties>::Without::default()),
            format!("cl_int (CL_API_CALL *f)(void *, void *, {rest}")
        );
    }
}
