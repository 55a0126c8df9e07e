//! What the tables say of a query, and of a kind of object.

use harness::cl::arg::{Named, Spelled};
use harness::cl::sys::*;
use harness::{Requirement, Result, Test, cl};

use super::answer::Answer;
use super::objects::Object;
use crate::device::check::Handle;

/// The type of an answer. Sizes are in bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    One(usize),
    /// One value whose bytes may be undefined.
    Opaque(usize),
    List(usize),
    Text,
}

pub const UINT: Shape = Shape::One(size_of::<cl_uint>());
pub const ULONG: Shape = Shape::One(size_of::<cl_ulong>());
/// Also a handle or a pointer.
pub const SIZE: Shape = Shape::One(size_of::<usize>());
pub const TEXT: Shape = Shape::Text;
pub const UINTS: Shape = Shape::List(size_of::<cl_uint>());
pub const ULONGS: Shape = Shape::List(size_of::<cl_ulong>());
pub const SIZES: Shape = Shape::List(size_of::<usize>());
pub const NAMES: Shape = Shape::List(size_of::<cl_name_version>());

pub type Make = fn(&Test<'_>) -> Result<Object>;

pub struct Query {
    pub name: Named<cl_uint>,
    pub shape: Shape,
    pub rule: fn(&Answer<'_>) -> Result,
    pub requires: Option<Requirement>,
    pub khronos: &'static [&'static str],
    /// For a query that the kind's plain object cannot answer.
    pub make: Option<Make>,
    pub is_inherited: bool,
}

impl Query {
    pub const fn new(name: Named<cl_uint>, shape: Shape, rule: fn(&Answer<'_>) -> Result) -> Query {
        let is_inherited = matches!(shape, Shape::One(_) | Shape::Text);
        Query { name, shape, rule, requires: None, khronos: &[], make: None, is_inherited }
    }

    pub const fn needs(self, requirement: Requirement) -> Query {
        Query { requires: Some(requirement), ..self }
    }

    pub const fn of(self, extension: &'static str) -> Query {
        self.needs(Requirement::Extension(extension))
    }

    pub const fn claims(self, khronos: &'static [&'static str]) -> Query {
        Query { khronos, ..self }
    }

    pub const fn on(self, make: Make) -> Query {
        Query { make: Some(make), ..self }
    }

    /// A sub-device may have an answer of its own.
    pub const fn own(self) -> Query {
        Query { is_inherited: false, ..self }
    }

    pub fn is_known(&self, t: &Test<'_>) -> Result<bool> {
        self.requires.map_or(Ok(true), |requirement| t.has(requirement))
    }
}

/// Each row is a name, a shape, any methods of [`Query`], and the rule for its value.
macro_rules! queries {
    ($($name:ident: $shape:expr $(, $method:ident($($arg:expr)?))* => $rule:expr;)*) => {
        &[$(Query::new(harness::cl::named!($name), $shape, $rule)$(.$method($($arg)?))*),*]
    };
}
pub(super) use queries;

/// The arguments of a `clGet…Info`. Its pointers are null or have the room that `size` says.
pub struct Request {
    pub object: Handle,
    /// For the one function that also takes a device.
    pub device: Handle,
    pub name: Named<cl_uint>,
    pub size: Spelled<usize>,
    pub value: Handle,
    pub size_ret: Spelled<*mut usize>,
}

pub struct Function {
    pub name: &'static str,
    pub call: fn(Request) -> cl::Result<()>,
}

pub struct Kind {
    pub group: &'static str,
    /// Sets its error cases apart from those of another kind in the same group.
    pub label: &'static str,
    /// What the names of its queries start with, and those of its cases do not.
    pub prefix: &'static str,
    pub spec: &'static str,
    pub function: Function,
    /// The error for a bad handle.
    pub invalid: cl_int,
    pub requires: &'static [Requirement],
    pub make: Make,
    /// The first needs nothing more than the kind does.
    pub queries: &'static [Query],
    pub khronos: &'static [&'static str],
    pub khronos_errors: &'static [&'static str],
}

impl Kind {
    /// Without the suffix of an extension, since a query keeps its case when it becomes core.
    pub fn word_for(&self, query: &Query) -> String {
        let name = query.name.name;
        let word = name.strip_prefix(self.prefix).unwrap_or(name).trim_start_matches("CL_");
        word.trim_end_matches("_KHR").trim_end_matches("_EXT").to_lowercase()
    }
}

/// A test without an executable is one of `test_api`.
pub fn khronos(test: &str) -> String {
    if test.contains(':') { test.into() } else { format!("test_api:{test}") }
}
