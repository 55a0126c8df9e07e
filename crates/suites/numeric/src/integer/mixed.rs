//! Operators whose operands are converted first: a scalar beside a vector, or a small scalar.

use harness::Case;
use harness::oracle::Type;
use harness::oracle::integer::{Format, unfiltered};
use harness::oracle::model::{Answer, Profile, Span};

use super::operators::{ARITHMETIC, BITWISE, COMPARISONS, Row, assignable};
use super::{aims, case, switch};
use crate::operator_rules as rules;
use crate::sweep::{Form, Operation};

/// One of an expression's two operands.
#[derive(Clone, Copy)]
enum Operand {
    X,
    Y,
    /// `y`, cast to a type of lower rank.
    Narrowed(Type),
}
use Operand::{Narrowed, X, Y};

impl Operand {
    fn code(self) -> String {
        match self {
            X => "x".into(),
            Y => "y".into(),
            Narrowed(ty) => format!("as_{}(({})y)", ty.name(), ty.unsigned().name()),
        }
    }

    fn extended(self, ty: Type, x: u64, y: u64) -> u64 {
        match self {
            X => Format::of(ty).extend(x),
            Y => Format::of(ty).extend(y),
            Narrowed(narrow) => Format::of(narrow).extend(y),
        }
    }
}

type Expression = (Row, [Operand; 2]);

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for ty in Type::INTEGERS {
        let mut with_scalar = |name: &str, operation: Operation, claims: &[&str]| {
            cases.push(case(
                operation.scalar_operand(1).scalar_operand(2),
                name,
                ty,
                rules::CONVERSIONS,
                claims,
            ));
        };
        let claims: &[&str] = &["vector_scalar"];
        for (name, rows, result) in [
            ("arithmetic_with_scalar", &ARITHMETIC[..], ty),
            ("bitwise_with_scalar", &BITWISE, ty),
            ("comparison_with_scalar", &COMPARISONS, ty.signed()),
        ] {
            let sides = rows.iter().flat_map(|row| [(*row, [X, Y]), (*row, [Y, X])]);
            with_scalar(name, converted(ty, ty, result, sides.collect()), claims);
        }
        with_scalar("conditional_with_scalar", conditionals(ty), claims);

        // The integer types are listed by rank.
        let lower = Type::INTEGERS.into_iter().take_while(|lower| *lower != ty).map(Narrowed);
        let [_, subtract, _, divide, _] = ARITHMETIC;
        let narrower: Vec<Expression> =
            lower.flat_map(|y| [(divide, [X, y]), (subtract, [y, X])]).collect();
        if !narrower.is_empty() {
            with_scalar("narrower_scalar", converted(ty, ty, ty, narrower), &[]);
        }
        if ty.bits() < 32 {
            let expressions: Vec<Expression> = assignable().map(|row| (row, [X, Y])).collect();
            let scalar = Form::new(1, choice(&codes(&expressions)));
            let operation = converted(ty, Type::Int, Type::Int, expressions).forms([scalar]);
            cases.push(case(operation, "promotion", ty, rules::CONVERSIONS, &[]));
        }
    }
    cases
}

fn codes(expressions: &[Expression]) -> Vec<String> {
    let code = |(row, [a, b]): &Expression| format!("{} {} {}", a.code(), row.symbol, b.code());
    expressions.iter().map(code).collect()
}

fn choice(expressions: &[String]) -> String {
    switch("z", expressions.iter().map(|code| format!("r = {code};")).collect())
}

/// `x` and `y` are of type `ty`, and each expression is computed in `common`.
fn converted(ty: Type, common: Type, result: Type, expressions: Vec<Expression>) -> Operation {
    let (code, count) = (choice(&codes(&expressions)), expressions.len() as u64);
    let model = move |_: &Profile| {
        let with_model = |(row, operands): &Expression| (row.operator.model(common), *operands);
        let models: Vec<_> = expressions.iter().map(with_model).collect();
        unfiltered(move |[x, y, z]| {
            let (model, operands) = &models[(z % count) as usize];
            let [a, b] = operands.map(|operand| operand.extended(ty, x, y) & common.mask());
            model.answer([a, b, 0])
        })
    };
    let operation = Operation::new(&[ty, ty, Type::Uchar], &[result], code, model);
    aims::usual(operation.specials(2, 0..count), ty)
}

/// Every mixture of scalars and vectors. A vector decides by its top bit, and a scalar by any.
fn conditionals(ty: Type) -> Operation {
    let not_y = format!("({})~y", ty.name());
    let expressions = [
        "x ? ~x : y".into(),
        "x ? y : ~x".into(),
        format!("x ? y : {not_y}"),
        format!("y ? x : {not_y}"),
        format!("y ? {not_y} : x"),
        format!("({}@)(y ? y : {not_y})", ty.name()),
    ];
    let model = move |_: &Profile| {
        unfiltered(move |[x, y, z]| {
            let (by_x, by_y) = (x & ty.sign_bit() != 0, y != 0);
            let parts = [
                (by_x, !x, y),
                (by_x, y, !x),
                (by_x, y, !y),
                (by_y, x, !y),
                (by_y, !y, x),
                (by_y, y, !y),
            ];
            let (holds, then, otherwise) = parts[z as usize % parts.len()];
            Answer::of(Span::bits(if holds { then } else { otherwise } & ty.mask()))
        })
    };
    let operation = Operation::new(&[ty, ty, Type::Uchar], &[ty], choice(&expressions), model);
    aims::usual(operation.specials(2, 0..expressions.len() as u64), ty)
}
