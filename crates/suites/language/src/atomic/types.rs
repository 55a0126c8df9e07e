//! The types of atomic objects.

use harness::cl::sys::*;
use harness::cl::{Info, named};
use harness::oracle::Type;
use harness::{Requirement, Result, Source, Test};

use super::floats::{FloatFunctions, Kind};
use super::support::{Need, supported};
use crate::limits::{ADDRESS_ATOMICS, WIDE_ATOMICS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Object {
    Fixed(Type),
    /// As wide as an address.
    Address {
        name: &'static str,
        is_signed: bool,
    },
    Flag,
}

impl Object {
    /// Those of OpenCL C 2.0 that hold a number.
    pub const NUMBERS: [Object; 10] = [
        Object::Fixed(Type::Int),
        Object::Fixed(Type::Uint),
        Object::Fixed(Type::Long),
        Object::Fixed(Type::Ulong),
        Object::Address { name: "intptr_t", is_signed: true },
        Object::Address { name: "uintptr_t", is_signed: false },
        Object::Address { name: "size_t", is_signed: false },
        Object::Address { name: "ptrdiff_t", is_signed: true },
        Object::Fixed(Type::Float),
        Object::Fixed(Type::Double),
    ];

    /// Those, and the half of `cl_ext_float_atomics`, and the flag.
    pub fn all() -> impl Iterator<Item = Object> {
        Object::NUMBERS.into_iter().chain([Object::Fixed(Type::Half), Object::Flag])
    }

    /// Skips unless it can be loaded and stored in local memory, or else in global memory.
    pub fn skip_unless_in(self, t: &Test<'_>, is_local: bool) -> Result {
        let half = Need::Float { functions: FloatFunctions(Type::Half, Kind::LoadStore), is_local };
        let needs = Vec::from_iter((self.float() == Some(Type::Half)).then_some(half));
        supported(t, [self], |_| needs.clone()).map(drop)
    }

    /// What follows `atomic_` in its name.
    pub fn name(self) -> &'static str {
        match self {
            Object::Fixed(ty) => ty.name(),
            Object::Address { name, .. } => name,
            Object::Flag => "flag",
        }
    }

    pub fn float(self) -> Option<Type> {
        match self {
            Object::Fixed(ty) if ty.is_float() => Some(ty),
            _ => None,
        }
    }

    /// The type of its values on this device.
    pub fn ty(self, t: &Test<'_>) -> Result<Type> {
        Ok(match self {
            Object::Fixed(ty) => ty,
            Object::Flag => Type::Uint,
            Object::Address { is_signed, .. } => {
                let bits: cl_uint = t.device.get(named!(CL_DEVICE_ADDRESS_BITS))?;
                let ty = if bits == 32 { Type::Uint } else { Type::Ulong };
                if is_signed { ty.signed() } else { ty }
            }
        })
    }

    /// Of its atomic type in OpenCL C 2.0.
    pub fn requirements(self) -> Vec<Requirement> {
        match self {
            Object::Fixed(ty) => {
                let wide = WIDE_ATOMICS.into_iter().filter(|_| ty.bits() == 64);
                wide.chain(Requirement::of_type_named(ty.name())).collect()
            }
            Object::Address { .. } => vec![ADDRESS_ATOMICS],
            Object::Flag => Vec::new(),
        }
    }

    /// Defines `T` for values, `B` for their bits, and `BITS` and `VALUE` to go between them.
    pub fn define(self, source: Source) -> Source {
        let (value, bits) = match self {
            Object::Fixed(ty) => (ty.name(), ty.unsigned().name()),
            Object::Address { name, .. } => (name, "size_t"),
            Object::Flag => ("uint", "uint"),
        };
        let to = |name: &str| match self {
            Object::Address { .. } => format!("(({name})(v))"),
            _ => format!("as_{name}(v)"),
        };
        let source = if value == "half" { source.extension("cl_khr_fp16") } else { source };
        source
            .define("T", value)
            .define("B", bits)
            .define("BITS(v)", to(bits))
            .define("VALUE(v)", to(value))
    }
}
