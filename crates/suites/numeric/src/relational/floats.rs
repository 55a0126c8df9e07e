//! The built-ins and operators that test floating-point values.

use harness::Case;
use harness::oracle::Type;
use harness::oracle::number::Word;
use harness::oracle::relational::Relation::{self, *};
use harness::rules::prelude::*;

use super::truth;
use crate::operator_rules as rules;
use crate::sweep::{Operation, mix, shared_aim};
use crate::table::{Row, row};

const TEST: Rule = Rule {
    id: "relational.float_test",
    text: "A test of floating-point values gives 1 for a scalar and -1 for a lane that holds, and else 0.",
    section: opencl_c("relational-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const BUILTINS: [Row<Relation>; 14] = [
    row("isequal", Equal, 2),
    row("isnotequal", NotEqual, 2),
    row("isgreater", Greater, 2),
    row("isgreaterequal", GreaterEqual, 2),
    row("isless", Less, 2),
    row("islessequal", LessEqual, 2),
    row("islessgreater", LessGreater, 2),
    row("isordered", Ordered, 2),
    row("isunordered", Unordered, 2),
    row("isfinite", Finite, 1),
    row("isinf", Infinite, 1),
    row("isnan", Nan, 1),
    row("isnormal", Normal, 1),
    row("signbit", SignBit, 1),
];

const OPERATORS: [(Relation, &str, &str, Rule); 9] = [
    (Equal, "equal", "x == y", rules::EQUALITY),
    (NotEqual, "not_equal", "x != y", rules::EQUALITY),
    (Greater, "greater", "x > y", rules::RELATIONAL),
    (GreaterEqual, "greater_equal", "x >= y", rules::RELATIONAL),
    (Less, "less", "x < y", rules::RELATIONAL),
    (LessEqual, "less_equal", "x <= y", rules::RELATIONAL),
    (LessGreater, "less_or_greater", "x < y || x > y", rules::RELATIONAL),
    (BothNonzero, "logical_and", "x && y", rules::LOGICAL),
    (EitherNonzero, "logical_or", "x || y", rules::LOGICAL),
];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for ty in Type::FLOATS {
        let case = |relation: Relation,
                    name: &str,
                    arity: usize,
                    expression: &str,
                    rule: Rule,
                    full: u64| {
            let operation =
                truth(&[ty; 2][..arity], expression, move |profile| relation.model(ty, profile));
            // The embedded profile lets only operators on two floats do without infinities.
            let needs_them = ty == Type::Float && (rule == TEST || arity == 1);
            let operation = if needs_them { operation.always_with_infinities() } else { operation };
            let case = aimed(operation, ty)
                .full(full)
                .case(format!("relational.{name}.{}", ty.label()), rule);
            // These Khronos tests each try a built-in and its operator.
            let twin = BUILTINS[..7].iter().find(|row| row.function == relation);
            let claims = twin.map(|row| format!("test_relationals:relational_{}", row.name));
            claims.into_iter().fold(case.family("relational.float"), Case::khronos)
        };
        for Row { name, function: relation, operands: arity, source } in BUILTINS {
            let call = format!("{name}({})", ["x", "y"][..arity].join(", "));
            cases.push(
                case(relation, name, arity, &call, TEST, 1 << 32)
                    .declared_at(source)
                    .khronos(format!("test_bruteforce:{name}")),
            );
        }
        cases.push(
            case(Zero, "logical_not", 1, "!x", rules::LOGICAL_NOT, 1 << 32)
                .khronos("test_bruteforce:not"),
        );
        cases.extend(
            OPERATORS
                .map(|(relation, name, code, rule)| case(relation, name, 2, code, rule, 1 << 24)),
        );
    }
    cases
}

/// Operands that are equal, opposite or a bit apart, and values at the ends of the exponent's range.
fn aimed(operation: Operation, ty: Type) -> Operation {
    let (sign, last) = (ty.sign_bit(), u64::from(ty.bits() - 1));
    let ends = [sign, ty.infinity(), ty.least_normal()];
    let operation = shared_aim!(operation, |[x, y, z]| [
        x,
        x ^ (((y >> 63) << (y & last)) ^ (y & (y << 1) & sign)),
        z
    ]);
    shared_aim!(operation, |[x, y, z]| [extreme(x, ends), extreme(y, ends), z])
}

/// The exponent is within one of an end, and the fraction is of any length.
#[inline(always)]
fn extreme<W: Word>(bits: W, [sign, infinity, normal]: [u64; 3]) -> W {
    let choice = mix(bits);
    let exponent = ((choice >> 63).wrapping_neg() & infinity) ^ (bits & normal);
    bits & sign | exponent | (bits & (normal - 1)) >> (choice & 63)
}
