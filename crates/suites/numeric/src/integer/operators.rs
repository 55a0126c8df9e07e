//! The operators, on operands of one type.

use std::panic::Location;

use harness::Case;
use harness::oracle::Type;
use harness::oracle::integer::Operator::{self, *};
use harness::oracle::integer::{Builtin, promoted};
use harness::oracle::model::Profile;
use harness::oracle::relational::select;
use harness::rules::Rule;

use super::{aims, case};
use crate::operator_rules as rules;
use crate::relational::{conditions, truth, vector_forms};
use crate::sweep::{Form, Operation, WIDTHS};

/// The Khronos suite has 2^26 vectors of 16.
const FULL: u64 = 1 << 30;
const FULL_OF_THE_REST: u64 = 1 << 22;

#[derive(Clone, Copy)]
pub struct Row {
    pub operator: Operator,
    name: &'static str,
    pub symbol: &'static str,
    rule: Rule,
    /// The Khronos test of each type that has it, as `math` for `int_math`.
    khronos: Option<&'static str>,
    source: &'static Location<'static>,
}

#[track_caller]
const fn row(
    operator: Operator,
    name: &'static str,
    symbol: &'static str,
    rule: Rule,
    khronos: &'static str,
) -> Row {
    Row {
        operator,
        name,
        symbol,
        rule,
        khronos: if khronos.is_empty() { None } else { Some(khronos) },
        source: Location::caller(),
    }
}

pub const ARITHMETIC: [Row; 5] = [
    row(Add, "add", "+", rules::ARITHMETIC, "math"),
    row(Subtract, "subtract", "-", rules::ARITHMETIC, "math"),
    row(Multiply, "multiply", "*", rules::ARITHMETIC, "math"),
    row(Divide, "divide", "/", rules::ARITHMETIC, "math"),
    row(Remainder, "remainder", "%", rules::ARITHMETIC, "math"),
];
pub const BITWISE: [Row; 3] = [
    row(And, "and", "&", rules::BITWISE, "logic"),
    row(Or, "or", "|", rules::BITWISE, "logic"),
    row(Xor, "xor", "^", rules::BITWISE, "logic"),
];
const SHIFTS: [Row; 2] = [
    row(ShiftLeft, "shift_left", "<<", rules::SHIFT, "shift"),
    row(ShiftRight, "shift_right", ">>", rules::SHIFT, "shift"),
];
pub const COMPARISONS: [Row; 8] = [
    row(Less, "less", "<", rules::RELATIONAL, "compare"),
    row(Greater, "greater", ">", rules::RELATIONAL, "compare"),
    row(LessEqual, "less_equal", "<=", rules::RELATIONAL, "compare"),
    row(GreaterEqual, "greater_equal", ">=", rules::RELATIONAL, "compare"),
    row(Equal, "equal", "==", rules::EQUALITY, "compare"),
    row(NotEqual, "not_equal", "!=", rules::EQUALITY, "compare"),
    row(LogicalAnd, "logical_and", "&&", rules::LOGICAL, "logic"),
    row(LogicalOr, "logical_or", "||", rules::LOGICAL, "logic"),
];
const UNARY: [Row; 4] = [
    row(LogicalNot, "logical_not", "!", rules::LOGICAL_NOT, "logic"),
    row(Complement, "complement", "~", rules::BITWISE, "logic"),
    row(Negate, "negate", "-", rules::UNARY, ""),
    row(Plus, "plus", "+", rules::UNARY, ""),
];

/// The operators that have a compound assignment.
pub fn assignable() -> impl Iterator<Item = Row> {
    ARITHMETIC.into_iter().chain(BITWISE).chain(SHIFTS)
}

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    cases.extend(assignable().flat_map(|row| Type::INTEGERS.map(|ty| binary(row, ty))).flatten());
    cases.extend(SHIFTS.into_iter().flat_map(|row| Type::INTEGERS.map(|ty| by_scalar(row, ty))));
    cases.extend(
        COMPARISONS.into_iter().flat_map(|row| Type::INTEGERS.map(|ty| comparison(row, ty))),
    );
    cases.extend(UNARY.into_iter().flat_map(|row| Type::INTEGERS.map(|ty| unary(row, ty))));
    cases.extend(Type::INTEGERS.into_iter().flat_map(conditionals));
    cases
}

/// Sweeps as far as the Khronos test of this kind does, and claims it and its quick twin.
#[track_caller]
fn claiming(operation: Operation, name: &str, ty: Type, rule: Rule, kind: Option<&str>) -> Case {
    let Some(kind) = kind else {
        return case(operation.full(FULL_OF_THE_REST), name, ty, rule, &[]);
    };
    let test = format!("{}_{kind}", ty.name());
    case(operation.full(FULL), name, ty, rule, &[&test, &format!("quick_{test}")])
}

fn aimed(operation: Operation, operator: Operator, ty: Type) -> Operation {
    let operation = aims::usual(operation, ty);
    match operator {
        Multiply => aims::products(operation, ty),
        Divide | Remainder => aims::quotients(operation, ty),
        _ => operation,
    }
}

/// One case, or two where scalars have a model of their own.
fn binary(row: Row, ty: Type) -> Vec<Case> {
    let (operator, code) = (row.operator, format!("r = x {} y;", row.symbol));
    let named = |operation: Operation, name: &str| {
        claiming(aimed(operation, operator, ty), name, ty, row.rule, row.khronos)
            .declared_at(row.source)
    };
    let plain = Operation::new(&[ty, ty], &[ty], &code, move |_| operator.model(ty));
    if promoted(operator, ty).is_none() {
        return vec![named(plain, row.name)];
    }
    let model = move |_: &Profile| promoted(operator, ty).expect("it was there just now");
    let scalar = Operation::new(&[ty, ty], &[ty], &code, model).forms([Form::new(1, &code)]);
    vec![
        named(plain.forms(vector_forms(&code)), row.name),
        named(scalar, &format!("{}_promoted", row.name)),
    ]
}

fn by_scalar(row: Row, ty: Type) -> Case {
    let code = format!("r = x {} y;", row.symbol);
    let operation = Operation::new(&[ty, ty], &[ty], code, move |_| row.operator.model(ty));
    let name = format!("{}_by_scalar", row.name);
    claiming(operation.scalar_operand(1), &name, ty, row.rule, row.khronos).declared_at(row.source)
}

fn comparison(row: Row, ty: Type) -> Case {
    let operation =
        truth(&[ty, ty], &format!("x {} y", row.symbol), move |_| row.operator.model(ty));
    claiming(aims::usual(operation, ty), row.name, ty, row.rule, row.khronos)
        .declared_at(row.source)
}

fn unary(row: Row, ty: Type) -> Case {
    let model = move |_: &Profile| row.operator.model(ty);
    let operation = match row.operator {
        LogicalNot => truth(&[ty], "!x", model),
        _ => Operation::new(&[ty], &[ty], format!("r = {}x;", row.symbol), model),
    };
    claiming(aims::usual(operation, ty), row.name, ty, row.rule, row.khronos)
        .declared_at(row.source)
}

fn conditionals(ty: Type) -> [Case; 3] {
    const CODE: &str = "r = z ? y : x;";
    let lesser =
        Operation::new(&[ty, ty], &[ty], "r = x < y ? x : y;", move |_| Builtin::Min.model(ty));
    let decided_by = |bits: u64| {
        conditions(
            Operation::new(&[ty; 3], &[ty], CODE, move |profile| select(ty, bits, profile)),
            ty,
        )
    };
    let by_scalar =
        decided_by(ty.mask()).scalar_operand(2).forms(WIDTHS.map(|width| Form::new(width, CODE)));
    let by_vector = decided_by(ty.sign_bit()).forms(vector_forms(CODE));
    [
        (aims::usual(lesser, ty), "conditional", Some("compare")),
        (by_scalar, "conditional_by_scalar", Some("compare")),
        (by_vector, "conditional_by_vector", None),
    ]
    .map(|(operation, name, kind)| {
        let case = claiming(operation, name, ty, rules::CONDITIONAL, kind);
        let is_mixed = name == "conditional_by_scalar" && ty == Type::Char;
        if is_mixed { case.khronos("test_integer_ops:vector_scalar") } else { case }
    })
}
