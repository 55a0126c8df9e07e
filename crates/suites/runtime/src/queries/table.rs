//! What the tables say of a query, and of a kind of object.

use std::fmt;
use std::panic::Location;

use harness::cl::arg::{Named, Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{CommandBufferFunctions, SemaphoreFunctions, UsmFunctions};
use harness::rules::Section;
use harness::rules::prelude::*;
use harness::{Requirement, Result, Test, cl};

use super::objects::Object;
use super::value::Value;

/// The type of an answer. Sizes are in bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    One(usize),
    /// One value whose bytes may be undefined.
    Opaque(usize),
    List(usize),
    Text,
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Shape::One(bytes) | Shape::Opaque(bytes) => write!(f, "exactly {bytes} bytes"),
            Shape::List(bytes) => write!(f, "a whole number of {bytes}-byte elements"),
            Shape::Text => write!(f, "a string whose size ends with its one NUL"),
        }
    }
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
    pub value: Value,
    /// Which devices the value binds.
    pub binds: Binds,
    /// Other rules that the check of the value names.
    pub also: &'static [Rule],
    pub requires: Option<Requirement>,
    pub claims: &'static [&'static str],
    /// For the value. Without one, the kind's.
    pub khronos: Option<Khronos>,
    pub khronos_of_size: Khronos,
    /// For a query that the kind's plain object cannot answer.
    pub make: Option<Make>,
    pub is_inherited: bool,
    pub source: &'static Location<'static>,
}

impl Query {
    #[track_caller]
    pub const fn new(name: Named<cl_uint>, shape: Shape, value: Value) -> Query {
        Query {
            name,
            shape,
            value,
            binds: Binds::Always,
            also: &[],
            requires: None,
            claims: &[],
            khronos: None,
            khronos_of_size: Khronos::Also,
            make: None,
            is_inherited: matches!(shape, Shape::One(_) | Shape::Text),
            source: Location::caller(),
        }
    }

    pub const fn binds(self, binds: Binds) -> Query {
        Query { binds, ..self }
    }

    pub const fn also(self, also: &'static [Rule]) -> Query {
        Query { also, ..self }
    }

    pub const fn needs(self, requirement: Requirement) -> Query {
        Query { requires: Some(requirement), ..self }
    }

    pub const fn of(self, extension: &'static str) -> Query {
        self.needs(Requirement::Extension(extension))
    }

    /// These tests are taken to check the value, unless [`khronos`](Self::khronos) follows.
    pub const fn claims(self, claims: &'static [&'static str]) -> Query {
        Query { claims, ..self }.khronos(Khronos::Also)
    }

    pub const fn khronos(self, khronos: Khronos) -> Query {
        Query { khronos: Some(khronos), ..self }
    }

    pub const fn khronos_ignores_size(self) -> Query {
        Query { khronos_of_size: Khronos::Not, ..self }
    }

    pub const fn on(self, make: Make) -> Query {
        Query { make: Some(make), ..self }
    }

    /// A sub-device may have an answer of its own.
    pub const fn not_inherited(self) -> Query {
        Query { is_inherited: false, ..self }
    }

    pub fn is_known(&self, t: &Test<'_>) -> Result<bool> {
        self.requires.map_or(Ok(true), |requirement| t.has(requirement))
    }
}

/// A row: the name, the type of the answer, and what its value must be.
macro_rules! query {
    ($name:ident: $shape:expr => $value:expr) => {
        Query::new(
            harness::cl::arg::Named { value: $name as cl_uint, name: stringify!($name) },
            $shape,
            $value,
        )
    };
}
pub(super) use query;

/// The arguments of a `clGet…Info`. Its pointers are null or have the room that `size` says.
#[derive(Clone)]
pub struct Request {
    pub object: Pointer,
    /// For the one function that also takes a device; or the address of an allocation.
    pub device: Pointer,
    /// The functions of an extension's object, which the loader lacks.
    pub found: Found,
    pub name: Named<cl_uint>,
    pub size: Spelled<usize>,
    pub value: Pointer,
    pub size_ret: Spelled<*mut usize>,
}

#[derive(Clone, Copy, Default)]
pub struct Found {
    pub command_buffer: Option<CommandBufferFunctions>,
    pub semaphore: Option<SemaphoreFunctions>,
    pub usm: Option<UsmFunctions>,
}

pub fn constant(size: usize) -> Spelled<usize> {
    Spelled(size, size.to_string())
}

pub struct Function {
    pub name: &'static str,
    pub call: fn(Request) -> cl::Result<()>,
}

/// Khronos tests that ask these queries. Unlike [`Query::claims`], it says nothing of their values.
pub struct AskedBy {
    pub tests: &'static [&'static str],
    pub queries: &'static [cl_uint],
}

pub struct Kind {
    pub group: &'static str,
    /// Sets its error cases apart from those of another kind in the same group.
    pub label: &'static str,
    /// What the names of its queries start with, and those of its cases do not.
    pub prefix: &'static str,
    pub function: Function,
    /// The error for a bad handle.
    pub invalid: &'static [cl_int],
    pub requires: &'static [Requirement],
    pub make: Make,
    /// The first needs nothing more than the kind does.
    pub queries: &'static [Query],
    /// Whether the Khronos suite checks the values of its queries.
    pub khronos: Khronos,
    pub asked_by: &'static [AskedBy],
    pub error_claims: &'static [&'static str],
}

impl Kind {
    /// Without the suffix of an extension, since a query keeps its case when it becomes core.
    pub fn word_for(&self, query: &Query) -> String {
        let name = query.name.name;
        let word = name.strip_prefix(self.prefix).unwrap_or(name).trim_start_matches("CL_");
        word.trim_end_matches("_KHR").trim_end_matches("_EXT").to_lowercase()
    }

    /// The name of a function or of a query is an anchor, but not in a vendor's text.
    pub fn section(name: &'static str) -> Section {
        if name.ends_with("INTEL") { fixtures::usm::SECTION } else { api(name) }
    }
}
