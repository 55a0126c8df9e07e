//! Operators that change a variable.

use harness::Case;
use harness::oracle::Type::{self, Uchar};
use harness::oracle::integer::Operator::{self, Add, Subtract};
use harness::oracle::integer::{promoted, unfiltered};
use harness::oracle::model::{Model, Profile, Span};

use super::operators::{Row, assignable};
use super::{aims, case, switch};
use crate::operator_rules as rules;
use crate::sweep::{Form, Operation, WIDTHS};

const COMPOUND_CLAIMS: [&str; 8] = [
    "integer_addAssign",
    "integer_subtractAssign",
    "integer_multiplyAssign",
    "integer_divideAssign",
    "integer_moduloAssign",
    "integer_andAssign",
    "integer_orAssign",
    "integer_exclusiveOrAssign",
];

/// Each with whether the expression has the new value.
const STEPS: [(&str, Operator, bool); 4] =
    [("++r", Add, true), ("r++", Add, false), ("--r", Subtract, true), ("r--", Subtract, false)];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for ty in Type::INTEGERS {
        let is_promoted = ty.bits() < 32;
        cases.push(compound("compound_assignment", ty, &WIDTHS[usize::from(is_promoted)..]));
        cases.extend(is_promoted.then(|| compound("compound_assignment_promoted", ty, &[1])));
        cases.push(steps(ty));
    }
    cases
}

fn compound(name: &str, ty: Type, widths: &[usize]) -> Case {
    let statements = assignable().map(|row| format!("r {}= y;", row.symbol));
    let (code, is_scalar) =
        (format!("r = x; {}", switch("z", statements.collect())), widths == [1]);
    let model = move |_: &Profile| {
        let of_row = |Row { operator, .. }: Row| {
            promoted(operator, ty).filter(|_| is_scalar).unwrap_or_else(|| operator.model(ty))
        };
        let models: Vec<Box<dyn Model>> = assignable().map(of_row).collect();
        unfiltered(move |[x, y, z]| models[z as usize % models.len()].answer([x, y, 0]))
    };
    let operation = Operation::new(&[ty, ty, Uchar], &[ty], &code, model)
        .scalar_operand(2)
        .specials(2, 0..assignable().count() as u64)
        .forms(widths.iter().map(|width| Form::new(*width, &code)))
        .full(1 << 22);
    case(aims::usual(operation, ty), name, ty, rules::ASSIGNMENT, &COMPOUND_CLAIMS)
}

/// The first result is the variable afterwards, and the second the value of the expression.
fn steps(ty: Type) -> Case {
    let statements = STEPS.map(|(expression, ..)| format!("s = {expression};"));
    let code = format!("r = x; {}", switch("y", statements.into()));
    let model = move |_: &Profile| {
        let models = STEPS.map(|(_, operator, gives_new)| (operator.model(ty), gives_new));
        unfiltered(move |[x, y, _]| {
            let (model, gives_new) = &models[y as usize % models.len()];
            let mut answer = model.answer([x, 1, 0]);
            for [new, given] in &mut answer.outcomes {
                *given = if *gives_new { *new } else { Span::bits(x) };
            }
            answer
        })
    };
    let operation = Operation::new(&[ty, Uchar], &[ty, ty], &code, model)
        .scalar_operand(1)
        .specials(1, 0..STEPS.len() as u64)
        .forms(WIDTHS.map(|width| Form::new(width, &code)));
    let claims = ["unary_ops_increment", "unary_ops_decrement", "unary_ops_full"];
    case(operation, "increment_decrement", ty, rules::INCREMENT, &claims)
}
