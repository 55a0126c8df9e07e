//! The built-ins that every device has.

use harness::cl::Version;
use harness::oracle::Type;
use harness::oracle::integer::Builtin::{self, *};
use harness::oracle::integer::Format;
use harness::{Case, Language, Requirement};

use super::{aims, case};
use crate::sweep::Operation;

pub const SPEC: &str = "OpenCL C 6.15.3";
pub const FULL: u64 = 1 << 24;

/// Each with its name and its number of operands.
const BUILTINS: [(Builtin, &str, usize); 19] = [
    (Abs, "abs", 1),
    (Clz, "clz", 1),
    (Ctz, "ctz", 1),
    (Popcount, "popcount", 1),
    (AbsDiff, "abs_diff", 2),
    (AddSat, "add_sat", 2),
    (SubSat, "sub_sat", 2),
    (Hadd, "hadd", 2),
    (Rhadd, "rhadd", 2),
    (Max, "max", 2),
    (Min, "min", 2),
    (MulHi, "mul_hi", 2),
    (Rotate, "rotate", 2),
    (Upsample, "upsample", 2),
    (Mul24, "mul24", 2),
    (Mad24, "mad24", 3),
    (MadHi, "mad_hi", 3),
    (MadSat, "mad_sat", 3),
    (Clamp, "clamp", 3),
];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for (builtin, name, arity) in BUILTINS {
        let claim = if builtin == Popcount { name.into() } else { format!("integer_{name}") };
        let takes = |ty: &Type| match builtin {
            Upsample => ty.bits() < 64,
            Mul24 | Mad24 => ty.bits() == 32,
            _ => true,
        };
        for ty in Type::INTEGERS.into_iter().filter(takes) {
            let operation = || operation(builtin, name, arity, ty);
            let version = (builtin == Ctz).then_some(Requirement::Version(Version(2, 0)));
            cases.push(case(operation(), name, ty, SPEC, &[&claim]).requires(version));
            if matches!(builtin, Max | Min | Clamp) {
                let with_scalar = (1..arity).fold(operation(), Operation::scalar_operand);
                cases.push(case(with_scalar, &format!("{name}_with_scalar"), ty, SPEC, &[&claim]));
            }
        }
    }
    cases
}

fn operation(builtin: Builtin, name: &str, arity: usize, ty: Type) -> Operation {
    let (operands, result) = match builtin {
        Abs | AbsDiff => ([ty; 3], ty.unsigned()),
        // Each type comes two places after the one of half its size.
        Upsample => ([ty, ty.unsigned(), ty], Type::INTEGERS[ty as usize + 2]),
        _ => ([ty; 3], ty),
    };
    let code = format!("r = {name}({});", ["x", "y", "z"][..arity].join(", "));
    let operation = Operation::new(&operands[..arity], &[result], code, move |_| builtin.rule(ty));
    let operation = if arity == 1 { operation.swept() } else { operation }.full(FULL);
    let f = Format::of(ty);
    match builtin {
        // Only the half of the inputs that is aimed is in range.
        Mul24 | Mad24 => aims::narrow_factors(operation, ty).full(2 * FULL),
        MulHi | MadHi | MadSat => aims::products(aims::usual(operation, ty), ty),
        Ctz => aims::usual(operation, ty).built(|source| source.language(Language::C20)),
        // Bounds in order.
        Clamp => aims::usual(operation, ty).aim(move |[x, y, z]| {
            let (y, z) = (f.rank(y & f.mask), f.rank(z & f.mask));
            [x, f.rank(y.min(z)), f.rank(y.max(z))]
        }),
        _ => aims::usual(operation, ty),
    }
}
