//! The built-ins that every device has.

use harness::cl::Version;
use harness::oracle::Type;
use harness::oracle::integer::Builtin::{self, *};
use harness::oracle::integer::Format;
use harness::rules::prelude::*;
use harness::{Case, Language, Requirement};

use super::{aims, case};
use crate::sweep::Operation;
use crate::table::{Row, row};

pub const BUILTIN: Rule = Rule {
    id: "integer.builtin",
    text: "An integer built-in gives the exact result of its definition in every lane, with no overflow on the way.",
    section: opencl_c("integer-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const FULL: u64 = 1 << 24;

const BUILTINS: [Row<Builtin>; 19] = [
    row("abs", Abs, 1),
    row("clz", Clz, 1),
    row("ctz", Ctz, 1),
    row("popcount", Popcount, 1),
    row("abs_diff", AbsDiff, 2),
    row("add_sat", AddSat, 2),
    row("sub_sat", SubSat, 2),
    row("hadd", Hadd, 2),
    row("rhadd", Rhadd, 2),
    row("max", Max, 2),
    row("min", Min, 2),
    row("mul_hi", MulHi, 2),
    row("rotate", Rotate, 2),
    row("upsample", Upsample, 2),
    row("mul24", Mul24, 2),
    row("mad24", Mad24, 3),
    row("mad_hi", MadHi, 3),
    row("mad_sat", MadSat, 3),
    row("clamp", Clamp, 3),
];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for Row { name, function: builtin, operands: arity, source } in BUILTINS {
        let claim = if builtin == Popcount { name.into() } else { format!("integer_{name}") };
        let takes = |ty: &Type| match builtin {
            Upsample => ty.bits() < 64,
            Mul24 | Mad24 => ty.bits() == 32,
            _ => true,
        };
        for ty in Type::INTEGERS.into_iter().filter(takes) {
            let operation = || operation(builtin, name, arity, ty);
            let version = (builtin == Ctz).then_some(Requirement::Version(Version(2, 0)));
            cases.push(
                case(operation(), name, ty, BUILTIN, &[&claim])
                    .declared_at(source)
                    .requires(version),
            );
            if matches!(builtin, Max | Min | Clamp) {
                let with_scalar = (1..arity).fold(operation(), Operation::scalar_operand);
                cases.push(
                    case(with_scalar, &format!("{name}_with_scalar"), ty, BUILTIN, &[&claim])
                        .declared_at(source),
                );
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
    let operation = Operation::new(&operands[..arity], &[result], code, move |_| builtin.model(ty));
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
