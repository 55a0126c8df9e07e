//! The one point that every OpenCL call passes.

use std::cell::Cell;
use std::ffi::c_void;

use crate::arg::Arg;
use crate::sys::{CL_SUCCESS, cl_int};
use crate::trace::{self, Variable};
use crate::{Code, Error, Result, activity};

/// Calls a function that returns an error code: `call!(clFinish(&queue))`.
///
/// `call!(functions => name(..))` takes the pointer from the field `functions.name`. Needs
/// `unsafe`: the arguments must be ones for which the specification defines the outcome.
#[macro_export]
macro_rules! call {
    ($name:ident($($arg:expr),* $(,)?)) => { $crate::call!($crate::table() => $name($($arg),*)) };
    ($table:expr => $name:ident($($arg:expr),* $(,)?)) => {
        $crate::invoke(stringify!($name), $table.$name, ($($arg,)*))
    };
}

/// Like [`call!`], for a function that returns an object. Leave out its last argument, the
/// pointer to the error code.
#[macro_export]
macro_rules! create {
    ($name:ident($($arg:expr),* $(,)?)) => { $crate::create!($crate::table() => $name($($arg),*)) };
    ($table:expr => $name:ident($($arg:expr),* $(,)?)) => {{
        let status = $crate::Status::default();
        $crate::invoke_creating(stringify!($name), $table.$name, ($($arg,)* &status,), &status)
    }};
}

/// A pointer that a call returned, and the variable that holds it in a recording.
#[derive(Clone, Copy, Debug)]
pub struct Made {
    pub raw: *mut c_void,
    pub variable: Variable,
}

/// What [`create!`] can return.
pub trait Created {
    const C_TYPE: &str;
    /// What variables of this type are called in a recording.
    const STEM: &str;

    /// # Safety
    /// `made` must be a pointer of this kind, whose reference passes to the result.
    unsafe fn adopt(made: Made) -> Self;
}

/// Receives the error code of a function that returns an object.
pub struct Status(Cell<cl_int>);

impl Default for Status {
    /// No valid code is positive, so a driver that forgets to set it is noticed.
    fn default() -> Self {
        Status(Cell::new(cl_int::MAX))
    }
}

impl Arg<*mut cl_int> for &Status {
    fn raw(&self) -> *mut cl_int {
        self.0.as_ptr()
    }

    fn spell(&self) -> String {
        "&status".into()
    }
}

/// A tuple of arguments that fits the function type `F`.
pub trait Arguments<F> {
    type Return;

    fn spell(&self) -> String;

    /// # Safety
    /// As for `function`.
    unsafe fn pass_to(&self, function: F) -> Self::Return;
}

macro_rules! arguments {
    () => {};
    ($first:ident $first_raw:ident $($arg:ident $raw:ident)*) => {
        #[allow(non_snake_case)]
        impl<R, $first_raw, $first: Arg<$first_raw>, $($raw, $arg: Arg<$raw>),*>
            Arguments<unsafe extern "system" fn($first_raw, $($raw),*) -> R> for ($first, $($arg,)*)
        {
            type Return = R;

            fn spell(&self) -> String {
                let ($first, $($arg,)*) = self;
                [$first.spell(), $($arg.spell()),*].join(", ")
            }

            unsafe fn pass_to(&self, function: unsafe extern "system" fn($first_raw, $($raw),*) -> R) -> R {
                let ($first, $($arg,)*) = self;
                // SAFETY: passed on to the caller.
                unsafe { function($first.raw(), $($arg.raw()),*) }
            }
        }
        arguments!($($arg $raw)*);
    };
}

arguments!(A1 P1 A2 P2 A3 P3 A4 P4 A5 P5 A6 P6 A7 P7 A8 P8 A9 P9 A10 P10 A11 P11 A12 P12 A13 P13 A14 P14 A15 P15 A16 P16);

fn succeeded(function: &'static str, code: cl_int) -> Result<()> {
    if code == CL_SUCCESS { Ok(()) } else { Err(Error::Code { function, code: Code(code) }) }
}

/// # Safety
/// As for `function`.
pub unsafe fn invoke<F, A>(name: &'static str, function: Option<F>, arguments: A) -> Result<()>
where
    A: Arguments<F, Return = cl_int>,
{
    let function = function.ok_or(Error::Missing(name))?;
    let allowed = trace::call(name, None, || arguments.spell());
    let code = activity::watch(name, || {
        // SAFETY: passed on to the caller.
        let code = unsafe { arguments.pass_to(function) };
        (code, code == CL_SUCCESS)
    })?;
    trace::returned(code, allowed);
    succeeded(name, code)
}

/// # Safety
/// As for `function`, which must return a `T`.
pub unsafe fn invoke_creating<T: Created, F, A>(
    name: &'static str,
    function: Option<F>,
    arguments: A,
    status: &Status,
) -> Result<T>
where
    A: Arguments<F, Return = *mut c_void>,
{
    let function = function.ok_or(Error::Missing(name))?;
    let variable = Variable::new(T::STEM);
    let allowed = trace::call(name, Some((T::C_TYPE, variable)), || arguments.spell());
    let raw = activity::watch(name, || {
        // SAFETY: passed on to the caller.
        (unsafe { arguments.pass_to(function) }, status.0.get() == CL_SUCCESS)
    })?;
    trace::returned(status.0.get(), allowed);
    // A link that fails may give a program, for the sake of its log.
    if status.0.get() != CL_SUCCESS && !raw.is_null() && name != "clLinkProgram" {
        trace::STRAY_RESULT.set(Some(variable));
    }
    succeeded(name, status.0.get())?;
    if raw.is_null() {
        return Err(Error::Null(name));
    }
    // SAFETY: the function returns a new reference to a `T`.
    Ok(unsafe { T::adopt(Made { raw, variable }) })
}
