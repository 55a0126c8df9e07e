//! Arguments of calls: each has a raw value for the driver and a spelling for a recording.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::marker::PhantomData;
use std::ptr;

use crate::sys::*;
use crate::trace::{self, Variable};
use crate::{Created, Error, Made, Result};

/// A value that can stand for a parameter of type `Raw`.
pub trait Arg<Raw> {
    fn raw(&self) -> Raw;

    /// A C expression. Asked for only while recording; may record declarations that it needs.
    fn spell(&self) -> String;
}

macro_rules! integers {
    ($($integer:ty: $c_type:literal),*) => {$(
        impl Arg<$integer> for $integer {
            fn raw(&self) -> $integer {
                *self
            }

            fn spell(&self) -> String {
                // C gives a number without a suffix only signed types.
                format!("{self}{}", if *self as i128 > i64::MAX.into() { "u" } else { "" })
            }
        }

        /// An empty slice is `NULL`.
        impl Arg<*const $integer> for &[$integer] {
            fn raw(&self) -> *const $integer {
                if self.is_empty() { ptr::null() } else { self.as_ptr() }
            }

            fn spell(&self) -> String {
                trace::c_array($c_type, self.iter().map(Arg::<$integer>::spell))
            }
        }
    )*};
}

integers!(i32: "cl_int", u32: "cl_uint", u64: "cl_ulong", isize: "intptr_t", usize: "size_t");

/// `CL_TRUE` or `CL_FALSE`.
pub fn boolean(value: bool) -> Named<cl_bool> {
    if value {
        Named { value: CL_TRUE, name: "CL_TRUE" }
    } else {
        Named { value: CL_FALSE, name: "CL_FALSE" }
    }
}

/// A null pointer, handle or callback.
pub struct Null;

macro_rules! nulls {
    ($($raw:ty: $null:expr),*) => {$(
        impl<T> Arg<$raw> for Null {
            fn raw(&self) -> $raw {
                $null
            }

            fn spell(&self) -> String {
                "NULL".into()
            }
        }
    )*};
}

nulls!(*const T: ptr::null(), *mut T: ptr::null_mut(), Option<T>: None);

/// Any raw value with its C spelling, for what no other argument type covers.
#[derive(Clone, Debug)]
pub struct Spelled<Raw>(pub Raw, pub String);

impl<Raw: Copy> Arg<Raw> for Spelled<Raw> {
    fn raw(&self) -> Raw {
        self.0
    }

    fn spell(&self) -> String {
        self.1.clone()
    }
}

/// A handle of any kind or an address, which may stand where another belongs.
pub type Pointer = Spelled<*mut c_void>;

impl Pointer {
    pub fn of(pointer: impl Arg<*mut c_void>) -> Pointer {
        Spelled(pointer.raw(), pointer.spell())
    }

    pub fn null() -> Pointer {
        Pointer::of(Null)
    }

    /// A null pointer stays null.
    pub fn offset(&self, bytes: usize) -> Pointer {
        match bytes == 0 || self.0.is_null() {
            true => self.clone(),
            false => {
                Spelled(self.0.wrapping_byte_add(bytes), format!("((char *){} + {bytes})", self.1))
            }
        }
    }

    /// The same for a parameter of another type that the driver writes through.
    pub fn cast_mut<P>(&self) -> Spelled<*mut P> {
        Spelled(self.0.cast(), format!("(void *){}", self.1))
    }

    /// The same for a parameter of another type.
    pub fn cast<P>(&self) -> Spelled<*const P> {
        Spelled(self.0.cast_const().cast(), format!("(void *){}", self.1))
    }
}

/// An array of any pointers. An empty one is `NULL`.
#[derive(Clone, Debug, Default)]
pub struct Pointers {
    raw: Vec<*mut c_void>,
    spellings: Vec<String>,
}

impl Pointers {
    pub fn of(pointers: impl IntoIterator<Item = Pointer>) -> Self {
        let (raw, spellings) = pointers.into_iter().map(|pointer| (pointer.0, pointer.1)).unzip();
        Pointers { raw, spellings }
    }

    pub fn count(&self) -> cl_uint {
        self.raw.len() as cl_uint
    }
}

impl<P> Arg<*const P> for &Pointers {
    fn raw(&self) -> *const P {
        if self.raw.is_empty() { ptr::null() } else { self.raw.as_ptr().cast() }
    }

    fn spell(&self) -> String {
        format!("(void *){}", trace::c_array("void *", self.spellings.iter()))
    }
}

/// Some functions declare as writable an array that they only read.
impl<P> Arg<*mut P> for &Pointers {
    fn raw(&self) -> *mut P {
        Arg::<*const P>::raw(self).cast_mut()
    }

    fn spell(&self) -> String {
        Arg::<*const P>::spell(self)
    }
}

/// A constant with its name; made by [`named!`](crate::named).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Named<T> {
    pub value: T,
    pub name: &'static str,
}

/// A constant, or constants joined by `|`, that keeps its name in messages and recordings.
#[macro_export]
macro_rules! named {
    ($constant:expr) => {
        $crate::arg::Named { value: $constant, name: stringify!($constant) }
    };
}

impl<T: Copy> Arg<T> for Named<T> {
    fn raw(&self) -> T {
        self.value
    }

    fn spell(&self) -> String {
        self.name.into()
    }
}

/// Bytes that the driver reads before the call returns.
pub struct Bytes<'a>(pub &'a [u8]);

impl Arg<*const c_void> for Bytes<'_> {
    fn raw(&self) -> *const c_void {
        self.0.as_ptr().cast()
    }

    fn spell(&self) -> String {
        trace::data(self.0)
    }
}

impl Arg<*const c_char> for &CStr {
    fn raw(&self) -> *const c_char {
        self.as_ptr()
    }

    fn spell(&self) -> String {
        trace::c_string(self.to_bytes())
    }
}

/// An array of handles. An empty one is `NULL`.
pub struct Handles {
    raw: Vec<*mut c_void>,
    variables: Vec<Variable>,
    c_type: &'static str,
}

impl Handles {
    pub fn of<T: Created + AsRef<Made>>(handles: &[&T]) -> Self {
        let (raw, variables) =
            handles.iter().map(|handle| (handle.as_ref().raw, handle.as_ref().variable)).unzip();
        Handles { raw, variables, c_type: T::C_TYPE }
    }

    pub fn count(&self) -> cl_uint {
        self.raw.len() as cl_uint
    }
}

impl Arg<*const *mut c_void> for &Handles {
    fn raw(&self) -> *const *mut c_void {
        if self.raw.is_empty() { ptr::null() } else { self.raw.as_ptr() }
    }

    fn spell(&self) -> String {
        trace::c_array(self.c_type, self.variables.iter())
    }
}

/// The same array as the value of a kernel argument.
impl Arg<*const c_void> for &Handles {
    fn raw(&self) -> *const c_void {
        self.raw.as_ptr().cast()
    }

    fn spell(&self) -> String {
        trace::c_array(self.c_type, self.variables.iter())
    }
}

/// Receives a handle through a pointer, as the last parameter of every enqueue does.
pub struct Out<T> {
    raw: Cell<*mut c_void>,
    variable: Variable,
    kind: PhantomData<T>,
}

impl<T: Created> Default for Out<T> {
    fn default() -> Self {
        Out { raw: Cell::default(), variable: Variable::new(T::STEM), kind: PhantomData }
    }
}

impl<T: Created> Out<T> {
    /// The handle that a successful call to `function` left here.
    pub fn take(self, function: &'static str) -> Result<T> {
        let raw = self.raw.get();
        if raw.is_null() {
            trace::conclude(|| {
                format!("expect(\"{function} gave an object\", {} != NULL);", self.variable)
            });
            return Err(Error::Null(function));
        }
        // SAFETY: only a driver writes here, and it gives a new reference to a `T`.
        Ok(unsafe { T::adopt(Made { raw, variable: self.variable }) })
    }
}

impl<T: Created> Arg<*mut *mut c_void> for &Out<T> {
    fn raw(&self) -> *mut *mut c_void {
        self.raw.as_ptr()
    }

    fn spell(&self) -> String {
        trace::statement(|| format!("{} {} = NULL;", T::C_TYPE, self.variable));
        format!("&{}", self.variable)
    }
}

/// A list of context properties, closed by a zero when it is passed. An empty one is `NULL`.
#[derive(Clone, Debug)]
pub struct Properties {
    raw: Vec<cl_context_properties>,
    spellings: Vec<String>,
}

impl Default for Properties {
    fn default() -> Self {
        Properties { raw: vec![0], spellings: vec!["0".into()] }
    }
}

impl Properties {
    /// Adds a property whose value is the C expression `spelling`.
    pub fn with(mut self, key: Named<cl_context_properties>, value: isize, spelling: &str) -> Self {
        let end = self.raw.len() - 1;
        self.raw.splice(end..end, [key.value, value]);
        let cast = format!("(cl_context_properties){spelling}");
        self.spellings.splice(end..end, [key.name.into(), cast]);
        self
    }

    /// The list as the driver gets it, with its closing zero.
    pub fn values(&self) -> &[cl_context_properties] {
        &self.raw
    }
}

impl Arg<*const cl_context_properties> for &Properties {
    fn raw(&self) -> *const cl_context_properties {
        if self.raw.len() == 1 { ptr::null() } else { self.raw.as_ptr() }
    }

    fn spell(&self) -> String {
        let listed = if self.raw.len() == 1 { &[][..] } else { &self.spellings };
        trace::c_array("cl_context_properties", listed.iter())
    }
}
