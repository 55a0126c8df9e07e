//! Extension functions, which a platform hands out by name.

use std::ffi::{CString, c_void};

use crate::signature::Signature;
use crate::sys::CL_DEVICE_PLATFORM;
use crate::trace::{self, Variable};
use crate::{Created, Device, Error, Info, Made, Platform, Result, named, table};

const LOOKUP: &str = "clGetExtensionFunctionAddressForPlatform";

/// An extension function. `F` is its `…_fn` type, an optional function pointer.
#[derive(Clone, Copy, Debug)]
pub struct Function<F> {
    pub name: &'static str,
    pub pointer: F,
}

/// Like [`call!`](crate::call), for a [`Function`]: `call_found!(acquire, &queue, ..)`.
#[macro_export]
macro_rules! call_found {
    ($function:expr, $($arg:expr),* $(,)?) => {
        $crate::invoke($function.name, $function.pointer, ($($arg,)*))
    };
}

/// Like [`create!`](crate::create), for a [`Function`].
#[macro_export]
macro_rules! create_found {
    ($function:expr, $($arg:expr),* $(,)?) => {{
        let status = $crate::Status::default();
        $crate::invoke_creating($function.name, $function.pointer, ($($arg,)* &status,), &status)
    }};
}

impl Device {
    pub fn platform(&self) -> Result<Platform> {
        let ask = || self.get::<usize>(named!(CL_DEVICE_PLATFORM));
        let raw = trace::unless_at_fault(ask)? as *mut c_void;
        // SAFETY: the driver gave this platform, and it has no reference count.
        Ok(unsafe { Platform::adopt(Made { raw, variable: Variable::fixed(Platform::STEM) }) })
    }
}

impl Platform {
    /// Finds a function that has no table, and must exist. A recording declares a variable of its name.
    ///
    /// # Safety
    /// `F` must be the signature that the specification gives `name`.
    pub unsafe fn function<F: Copy>(&self, name: &'static str) -> Result<Function<Option<F>>> {
        trace::statement(|| {
            let kind = if trace::is_undeclared(name) { format!("{name}_fn ") } else { "".into() };
            format!(
                "{kind}{name} = ({name}_fn){LOOKUP}(platform, \"{name}\");\n    \
                 expect(\"{name} is found\", {name} != NULL);"
            )
        });
        // SAFETY: passed on to the caller.
        let pointer = unsafe { self.look_up(name) }?;
        if pointer.is_none() {
            trace::stop();
            return Err(Error::Missing(name));
        }
        Ok(Function { name, pointer })
    }

    /// One entry of a table. A function that is missing fails only the cases that call it.
    ///
    /// # Safety
    /// `F` must be the signature of `name` in the revision that the platform implements.
    pub(crate) unsafe fn entry<F: Signature>(&self, name: &'static str) -> Result<Option<F>> {
        if trace::is_undeclared(name) {
            // Headers know only one revision, so the reproducer spells the signature itself.
            trace::statement(|| {
                format!("{} =\n        {LOOKUP}(platform, \"{name}\");", F::declare(name))
            });
        }
        // SAFETY: passed on to the caller.
        unsafe { self.look_up(name) }
    }

    /// # Safety
    /// `F` must be the signature of `name`.
    unsafe fn look_up<F: Copy>(&self, name: &str) -> Result<Option<F>> {
        const { assert!(size_of::<F>() == size_of::<*mut c_void>()) };
        let lookup =
            table().clGetExtensionFunctionAddressForPlatform.ok_or(Error::Missing(LOOKUP))?;
        let text = CString::new(name).expect("a function's name holds no NUL");
        // SAFETY: the platform is valid, and the name is NUL-terminated.
        let address = unsafe { lookup(self.as_ref().raw, text.as_ptr()) };
        // SAFETY: passed on to the caller.
        Ok((!address.is_null()).then(|| unsafe { std::mem::transmute_copy(&address) }))
    }
}
