//! The group `integer`: the operators and built-ins on integers.

mod aims;
mod assignments;
mod bit_fields;
mod builtins;
mod dot;
mod mixed;
mod operators;

use harness::Case;
use harness::oracle::Type;
use harness::rules::Rule;

use crate::sweep::Operation;

pub fn cases() -> Vec<Case> {
    let operators =
        operators::cases().into_iter().chain(assignments::cases()).chain(mixed::cases());
    let builtins = builtins::cases().into_iter().chain(bit_fields::cases()).chain(dot::cases());
    let operators = operators.map(|case| case.family("integer.operator"));
    let builtins = builtins.map(|case| case.family("integer.builtin"));
    operators.chain(builtins).chain([dot::capabilities()]).collect()
}

/// `claims` are tests of the Khronos suite's `test_integer_ops`.
#[track_caller]
fn case(operation: Operation, name: &str, ty: Type, rule: Rule, claims: &[&str]) -> Case {
    let case = operation.case(format!("integer.{name}.{}", ty.name()), rule);
    claims.iter().fold(case, |case, test| case.khronos(format!("test_integer_ops:{test}")))
}

/// To save kernels, one case may hold several statements, of which a scalar operand chooses one.
fn switch(operand: &str, statements: Vec<String>) -> String {
    let arm = |(index, code): (usize, &String)| format!("case {index}: {code} break;");
    let arms: Vec<String> = statements.iter().enumerate().map(arm).collect();
    format!("switch ({operand} % {}) {{ {} }}", statements.len(), arms.join(" "))
}
