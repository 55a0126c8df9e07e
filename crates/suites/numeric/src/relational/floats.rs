//! The built-ins and operators that test floating-point values.

use harness::Case;
use harness::oracle::Type;
use harness::oracle::relational::Relation::{self, *};

use super::{SPEC, truth};
use crate::sweep::{Operation, mix};

/// Each with its name and its number of operands.
const BUILTINS: [(Relation, &str, usize); 14] = [
    (Equal, "isequal", 2),
    (NotEqual, "isnotequal", 2),
    (Greater, "isgreater", 2),
    (GreaterEqual, "isgreaterequal", 2),
    (Less, "isless", 2),
    (LessEqual, "islessequal", 2),
    (LessGreater, "islessgreater", 2),
    (Ordered, "isordered", 2),
    (Unordered, "isunordered", 2),
    (Finite, "isfinite", 1),
    (Infinite, "isinf", 1),
    (Nan, "isnan", 1),
    (Normal, "isnormal", 1),
    (SignBit, "signbit", 1),
];

const OPERATORS: [(Relation, &str, &str, &str); 9] = [
    (Equal, "equal", "x == y", "OpenCL C 6.5.5"),
    (NotEqual, "not_equal", "x != y", "OpenCL C 6.5.5"),
    (Greater, "greater", "x > y", "OpenCL C 6.5.4"),
    (GreaterEqual, "greater_equal", "x >= y", "OpenCL C 6.5.4"),
    (Less, "less", "x < y", "OpenCL C 6.5.4"),
    (LessEqual, "less_equal", "x <= y", "OpenCL C 6.5.4"),
    (LessGreater, "less_or_greater", "x < y || x > y", "OpenCL C 6.5.4"),
    (BothNonzero, "logical_and", "x && y", "OpenCL C 6.5.7"),
    (EitherNonzero, "logical_or", "x || y", "OpenCL C 6.5.7"),
];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for ty in Type::FLOATS {
        let case = |relation: Relation,
                    name: &str,
                    arity: usize,
                    expression: &str,
                    spec: &'static str,
                    full: u64| {
            let operation =
                truth(&[ty; 2][..arity], expression, move |profile| relation.rule(ty, profile));
            let case = aimed(operation, ty)
                .full(full)
                .case(format!("relational.{name}.{}", ty.label()), spec);
            // These Khronos tests each try a built-in and its operator.
            let twin = BUILTINS[..7].iter().find(|(other, ..)| *other == relation);
            let claims = twin.map(|(_, name, _)| format!("test_relationals:relational_{name}"));
            claims.into_iter().fold(case.family("relational.float"), Case::khronos)
        };
        for (relation, name, arity) in BUILTINS {
            let call = format!("{name}({})", ["x", "y"][..arity].join(", "));
            cases.push(
                case(relation, name, arity, &call, SPEC, 1 << 32)
                    .khronos(format!("test_bruteforce:{name}")),
            );
        }
        cases.push(
            case(Zero, "logical_not", 1, "!x", "OpenCL C 6.5.8", 1 << 32)
                .khronos("test_bruteforce:not"),
        );
        cases.extend(
            OPERATORS
                .map(|(relation, name, code, spec)| case(relation, name, 2, code, spec, 1 << 24)),
        );
    }
    cases
}

/// Operands that are equal, opposite or a bit apart, and values at the ends of the exponent's range.
fn aimed(operation: Operation, ty: Type) -> Operation {
    let (sign, infinity, normal, last) =
        (ty.sign_bit(), ty.infinity(), ty.least_normal(), u64::from(ty.bits() - 1));
    operation
        .aim(
            #[inline(always)]
            move |[x, y, z]| [x, x ^ (((y >> 63) << (y & last)) ^ (y & (y << 1) & sign)), z],
        )
        .aim(
            #[inline(always)]
            move |[x, y, z]| {
                let (x, y) =
                    (extreme(x, sign, infinity, normal), extreme(y, sign, infinity, normal));
                [x, y, z]
            },
        )
}

/// The exponent is within one of an end, and the fraction is of any length.
#[inline(always)]
fn extreme(bits: u64, sign: u64, infinity: u64, normal: u64) -> u64 {
    let choice = mix(bits);
    let exponent = ((choice >> 63).wrapping_neg() & infinity) ^ (bits & normal);
    bits & sign | exponent | (bits & (normal - 1)) >> (choice & 63)
}
