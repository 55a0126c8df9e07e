//! The operators, on operands of one type.

use harness::Case;
use harness::oracle::Type;
use harness::oracle::integer::Operator::{self, *};
use harness::oracle::integer::{Builtin, promoted};
use harness::oracle::relational::select;
use harness::oracle::rule::Profile;

use super::{aims, case};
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
    spec: &'static str,
    /// The Khronos test of each type that has it, as `math` for `int_math`.
    khronos: Option<&'static str>,
}

const fn row(
    operator: Operator,
    name: &'static str,
    symbol: &'static str,
    spec: &'static str,
    khronos: &'static str,
) -> Row {
    Row {
        operator,
        name,
        symbol,
        spec,
        khronos: if khronos.is_empty() { None } else { Some(khronos) },
    }
}

pub const ARITHMETIC: [Row; 5] = [
    row(Add, "add", "+", "OpenCL C 6.5.1", "math"),
    row(Subtract, "subtract", "-", "OpenCL C 6.5.1", "math"),
    row(Multiply, "multiply", "*", "OpenCL C 6.5.1", "math"),
    row(Divide, "divide", "/", "OpenCL C 6.5.1", "math"),
    row(Remainder, "remainder", "%", "OpenCL C 6.5.1", "math"),
];
pub const BITWISE: [Row; 3] = [
    row(And, "and", "&", "OpenCL C 6.5.6", "logic"),
    row(Or, "or", "|", "OpenCL C 6.5.6", "logic"),
    row(Xor, "xor", "^", "OpenCL C 6.5.6", "logic"),
];
const SHIFTS: [Row; 2] = [
    row(ShiftLeft, "shift_left", "<<", "OpenCL C 6.5.10", "shift"),
    row(ShiftRight, "shift_right", ">>", "OpenCL C 6.5.10", "shift"),
];
pub const COMPARISONS: [Row; 8] = [
    row(Less, "less", "<", "OpenCL C 6.5.4", "compare"),
    row(Greater, "greater", ">", "OpenCL C 6.5.4", "compare"),
    row(LessEqual, "less_equal", "<=", "OpenCL C 6.5.4", "compare"),
    row(GreaterEqual, "greater_equal", ">=", "OpenCL C 6.5.4", "compare"),
    row(Equal, "equal", "==", "OpenCL C 6.5.5", "compare"),
    row(NotEqual, "not_equal", "!=", "OpenCL C 6.5.5", "compare"),
    row(LogicalAnd, "logical_and", "&&", "OpenCL C 6.5.7", "logic"),
    row(LogicalOr, "logical_or", "||", "OpenCL C 6.5.7", "logic"),
];
const UNARY: [Row; 4] = [
    row(LogicalNot, "logical_not", "!", "OpenCL C 6.5.8", "logic"),
    row(Complement, "complement", "~", "OpenCL C 6.5.6", "logic"),
    row(Negate, "negate", "-", "OpenCL C 6.5.2", ""),
    row(Plus, "plus", "+", "OpenCL C 6.5.2", ""),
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
fn claiming(
    operation: Operation,
    name: &str,
    ty: Type,
    spec: &'static str,
    kind: Option<&str>,
) -> Case {
    let Some(kind) = kind else {
        return case(operation.full(FULL_OF_THE_REST), name, ty, spec, &[]);
    };
    let test = format!("{}_{kind}", ty.name());
    case(operation.full(FULL), name, ty, spec, &[&test, &format!("quick_{test}")])
}

fn aimed(operation: Operation, operator: Operator, ty: Type) -> Operation {
    let operation = aims::usual(operation, ty);
    match operator {
        Multiply => aims::products(operation, ty),
        Divide | Remainder => aims::quotients(operation, ty),
        _ => operation,
    }
}

/// One case, or two where scalars have a rule of their own.
fn binary(row: Row, ty: Type) -> Vec<Case> {
    let (operator, code) = (row.operator, format!("r = x {} y;", row.symbol));
    let named = |operation: Operation, name: &str| {
        claiming(aimed(operation, operator, ty), name, ty, row.spec, row.khronos)
    };
    let plain = Operation::new(&[ty, ty], &[ty], &code, move |_| operator.rule(ty));
    if promoted(operator, ty).is_none() {
        return vec![named(plain, row.name)];
    }
    let rule = move |_: &Profile| promoted(operator, ty).expect("it was there just now");
    let scalar = Operation::new(&[ty, ty], &[ty], &code, rule).forms([Form::new(1, &code)]);
    vec![
        named(plain.forms(vector_forms(&code)), row.name),
        named(scalar, &format!("{}_promoted", row.name)),
    ]
}

fn by_scalar(row: Row, ty: Type) -> Case {
    let code = format!("r = x {} y;", row.symbol);
    let operation = Operation::new(&[ty, ty], &[ty], code, move |_| row.operator.rule(ty));
    let name = format!("{}_by_scalar", row.name);
    claiming(operation.scalar_operand(1), &name, ty, row.spec, row.khronos)
}

fn comparison(row: Row, ty: Type) -> Case {
    let operation =
        truth(&[ty, ty], &format!("x {} y", row.symbol), move |_| row.operator.rule(ty));
    claiming(aims::usual(operation, ty), row.name, ty, row.spec, row.khronos)
}

fn unary(row: Row, ty: Type) -> Case {
    let rule = move |_: &Profile| row.operator.rule(ty);
    let operation = match row.operator {
        LogicalNot => truth(&[ty], "!x", rule),
        _ => Operation::new(&[ty], &[ty], format!("r = {}x;", row.symbol), rule),
    };
    claiming(aims::usual(operation, ty), row.name, ty, row.spec, row.khronos)
}

fn conditionals(ty: Type) -> [Case; 3] {
    const CODE: &str = "r = z ? y : x;";
    let lesser =
        Operation::new(&[ty, ty], &[ty], "r = x < y ? x : y;", move |_| Builtin::Min.rule(ty));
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
    .map(|(operation, name, kind)| claiming(operation, name, ty, "OpenCL C 6.5.9", kind))
}
