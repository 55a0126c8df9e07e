//! How a function is found, called and recorded.

use std::cell::Cell;
use std::ffi::{CString, c_char, c_void};
use std::fmt;

use fixtures::once::{Kept, once};
use harness::Stop;
use harness::cl::arg::{Arg, Spelled};
use harness::cl::trace::{self, Variable};
use harness::cl::{CType, activity};
use libloading::Library;

pub const C: &str = include_str!("call.c");

pub const EGL: &str = if cfg!(target_os = "android") { "libEGL.so" } else { "libEGL.so.1" };
pub const GLX: &str = "libGL.so.1";
pub const WGL: &str = "opengl32.dll";

/// A constant that a reproducer defines for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constant {
    pub value: u32,
    pub name: &'static str,
}

/// `gl!(TEXTURE_2D)` is `GL_TEXTURE_2D`. A constant of a window system comes with its value.
macro_rules! gl {
    ($name:ident) => {
        $crate::native::Constant { value: glow::$name, name: concat!("GL_", stringify!($name)) }
    };
    ($name:ident = $value:literal) => {
        $crate::native::Constant { value: $value, name: stringify!($name) }
    };
}
pub(crate) use gl;

impl Arg<u32> for Constant {
    fn raw(&self) -> u32 {
        self.value
    }

    fn spell(&self) -> String {
        trace::declaration(format!("#define {} {:#x}\n", self.name, self.value).leak());
        self.name.into()
    }
}

impl Arg<i32> for Constant {
    fn raw(&self) -> i32 {
        self.value as i32
    }

    fn spell(&self) -> String {
        Arg::<u32>::spell(self)
    }
}

/// A list of a window system's attributes, whose names a reproducer keeps.
pub struct Attributes {
    values: Vec<i32>,
    names: Vec<Constant>,
}

impl Attributes {
    pub fn new(pairs: &[(Constant, i32)], end: Constant) -> Attributes {
        let values = pairs.iter().flat_map(|(name, value)| [name.value as i32, *value]);
        let names = pairs.iter().map(|(name, _)| *name).chain([end]).collect();
        Attributes { values: values.chain([end.value as i32]).collect(), names }
    }
}

impl Arg<*const i32> for &Attributes {
    fn raw(&self) -> *const i32 {
        self.values.as_ptr()
    }

    fn spell(&self) -> String {
        let item = |(index, value): (usize, &i32)| match index % 2 {
            0 => Arg::<i32>::spell(&self.names[index / 2]),
            _ => value.to_string(),
        };
        trace::c_array("cl_int", self.values.iter().enumerate().map(item))
    }
}

/// Why a call did not work.
#[derive(Clone, Debug)]
pub enum Failure {
    Missing(&'static str),
    /// It gave zero or a null pointer.
    Refused(&'static str),
    Error(&'static str, u32),
    Other(&'static str),
}

pub type Called<T = ()> = Result<T, Failure>;

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::Missing(name) => write!(f, "{name} cannot be loaded"),
            Failure::Other(words) => f.write_str(words),
            Failure::Refused(function) => write!(f, "{function} failed"),
            Failure::Error(function, code) => write!(f, "{function} gave the error {code:#x}"),
        }
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Stop {
        Stop::Error(format!("OpenGL: {failure}"))
    }
}

pub trait Lacking<T> {
    /// For calls that are the only way to learn whether OpenGL has a feature.
    fn or_lacks(self, feature: impl fmt::Display) -> harness::Result<T>;
}

impl<T> Lacking<T> for Called<T> {
    fn or_lacks(self, feature: impl fmt::Display) -> harness::Result<T> {
        self.map_err(|failure| match failure {
            Failure::Error(_, glow::OUT_OF_MEMORY | glow::CONTEXT_LOST) => failure.into(),
            _ => Stop::Skip(format!("OpenGL lacks {feature}: {failure}")),
        })
    }
}

/// Where a function comes from.
#[derive(Clone, Copy)]
pub enum Origin {
    Library(&'static str),
    /// From `eglGetProcAddress`.
    EglExtension,
    /// From the window system whose context is current.
    Gl,
}

type GetProcAddress = unsafe extern "system" fn(*const c_char) -> *mut c_void;

thread_local! {
    static LIBRARIES: Kept<&'static str, Option<&'static Library>> = Kept::default();
    /// The library and the name of its function that finds those of OpenGL.
    static FINDER: Cell<(&'static str, &'static str)> = const { Cell::new((EGL, EGL_FINDER)) };
}

pub const EGL_FINDER: &str = "eglGetProcAddress";

pub fn find_functions_with(library: &'static str, finder: &'static str) {
    FINDER.set((library, finder));
    trace::statement(|| format!("get_proc_address = gl_symbol(\"{library}\", \"{finder}\");"));
}

fn symbol(library: &'static str, name: &'static str) -> Called<*mut c_void> {
    // SAFETY: these are the system's libraries, and they are never unloaded.
    let open = || Ok(unsafe { Library::new(library) }.ok().map(|it| &*Box::leak(Box::new(it))));
    let opened = once(&LIBRARIES, library, open).ok().flatten().ok_or(Failure::Missing(library))?;
    // SAFETY: only the address is taken.
    unsafe { opened.get::<*mut c_void>(name) }.map(|it| *it).map_err(|_| Failure::Missing(name))
}

impl Origin {
    pub fn find(self, name: &'static str) -> Called<*mut c_void> {
        let (library, finder) = match self {
            Origin::Library(library) => return symbol(library, name),
            Origin::EglExtension => (EGL, EGL_FINDER),
            Origin::Gl => FINDER.get(),
        };
        let text = CString::new(name).expect("a function's name holds no NUL");
        // SAFETY: every such finder has this signature.
        let found = unsafe {
            std::mem::transmute::<*mut c_void, GetProcAddress>(symbol(library, finder)?)(
                text.as_ptr(),
            )
        };
        // WGL exports the functions of OpenGL 1.1 instead.
        if found.is_null() { symbol(library, name) } else { Ok(found) }
    }

    /// Defines the function's name as a macro that finds it.
    pub fn declare(self, name: &str, result: &str, parameters: &[&str]) {
        let found = match self {
            Origin::Library(library) => format!("gl_symbol(\"{library}\", \"{name}\")"),
            Origin::EglExtension | Origin::Gl => format!("gl_function(\"{name}\")"),
        };
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        let text = format!("#define {name} (({result} (CL_API_CALL *)({parameters})){found})\n");
        trace::declaration(text.leak());
    }
}

/// What a function returns, and so how its failure shows.
pub trait Returned: CType + Sized {
    type Value;

    fn of_call(
        name: &'static str,
        spell: impl FnOnce() -> String,
        call: impl FnOnce() -> Self,
    ) -> Called<Self::Value>;
}

/// A function of OpenGL, which sets the error flag.
impl Returned for () {
    type Value = ();

    fn of_call(name: &'static str, spell: impl FnOnce() -> String, call: impl FnOnce()) -> Called {
        trace::statement(|| format!("GL({});", spell()));
        // SAFETY: that is its signature.
        let error = unsafe {
            std::mem::transmute::<*mut c_void, extern "system" fn() -> u32>(
                Origin::Gl.find("glGetError")?,
            )
        };
        error();
        activity::as_one_step(name, call);
        match error() {
            0 => Ok(()),
            code => Err(Failure::Error(name, code)),
        }
    }
}

macro_rules! fails_with_zero {
    ($($result:ty),*) => {$(
        impl Returned for $result {
            type Value = Spelled<$result>;

            fn of_call(
                name: &'static str,
                spell: impl FnOnce() -> String,
                call: impl FnOnce() -> Self,
            ) -> Called<Self::Value> {
                let variable = Variable::new("gl_result");
                trace::statement(|| format!("{} {variable} = {};", Self::NAME, spell()));
                trace::statement(|| format!("gl_need(\"{name}\", {variable} != 0);"));
                match activity::as_one_step(name, call) {
                    zero if zero as usize == 0 => Err(Failure::Refused(name)),
                    value => Ok(Spelled(value, variable.to_string())),
                }
            }
        }
    )*};
}
fails_with_zero!(u8, i32, u32, usize, *mut c_void);

/// Declares functions, each with the contract of the one that it calls.
macro_rules! functions {
    ($origin:expr => $($name:ident($($parameter:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        #[allow(non_snake_case, clippy::too_many_arguments, unused_parens)]
        pub unsafe fn $name(
            $($parameter: impl Arg<$type>),*
        ) -> Called<<($($result)?) as Returned>::Value> {
            type Result = ($($result)?);
            let (origin, name): (Origin, &str) = ($origin, stringify!($name));
            let spell = || {
                origin.declare(name, Result::NAME, &[$(<$type>::NAME),*]);
                let arguments: &[String] = &[$($parameter.spell()),*];
                format!("{name}({})", arguments.join(", "))
            };
            type Function = unsafe extern "system" fn($($type),*) -> Result;
            // SAFETY: the table gives its signature.
            let function = unsafe { std::mem::transmute::<Pointer, Function>(origin.find(name)?) };
            // SAFETY: passed on to the caller.
            Result::of_call(name, spell, || unsafe { function($($parameter.raw()),*) })
        }
    )*};
}
pub(super) use functions;

/// The one value that `call` writes through a pointer. `stem` names its variable in a recording.
pub fn written<T: CType + Default, R>(
    stem: &'static str,
    call: impl FnOnce(Spelled<*mut T>) -> Called<R>,
) -> Called<Spelled<T>> {
    let (mut value, variable) = (T::default(), Variable::new(stem));
    trace::statement(|| format!("{} {variable} = 0;", T::NAME));
    call(Spelled(&raw mut value, format!("&{variable}")))?;
    Ok(Spelled(value, variable.to_string()))
}
