//! Vector literals, from every list of scalars and shorter vectors.

use harness::Case;
use harness::oracle::Type;
use harness::rules::prelude::*;

use super::script::{Expression, Lane, Script};
use super::scripted::Family;
use super::values::Values;
use super::{WIDTHS, WIDTHS_AND_SCALAR, type_name};

const LITERALS: Rule = Rule {
    id: "vector.literal",
    text: "A vector literal has the components of its scalars and vectors in their order, or a \
           single scalar in all of them.",
    section: opencl_c("vector-literals"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

/// Among which full depth deals out the lists of sixteen lanes.
const LONG_SCRIPTS: usize = 88;

/// Quick depth takes one in this many of those lists.
const QUICK_STRIDE: usize = 1409;

pub fn cases() -> Vec<Case> {
    let about = "Builds TYPE vectors from lists of scalars and shorter vectors.";
    let family = Family::new("literal", LITERALS, about, &["test_basic:vector_creation"]);
    Family { scripts: 1 + LONG_SCRIPTS as u32, ..family }.case_for_each_type(script)
}

/// Every list of widths whose sum is `lanes`.
fn lists(lanes: usize) -> Vec<Vec<usize>> {
    let mut by_sum: Vec<Vec<Vec<usize>>> = vec![vec![Vec::new()]];
    for sum in 1..=lanes {
        let ending_in =
            |last: usize| by_sum[sum - last].iter().map(move |list| [&list[..], &[last]].concat());
        let lasts = WIDTHS_AND_SCALAR.into_iter().filter(|last| *last <= sum);
        by_sum.push(lasts.flat_map(ending_in).collect());
    }
    by_sum.swap_remove(lanes)
}

/// The lists of one script. The first has all those of up to eight lanes, and some of sixteen.
fn lists_of(number: usize) -> Vec<Vec<usize>> {
    let long = lists(16).into_iter();
    if number > 0 {
        return long.skip(number - 1).step_by(LONG_SCRIPTS).collect();
    }
    let short = WIDTHS[..4].iter().flat_map(|width| lists(*width));
    let sample = long.enumerate().filter(|(n, list)| n % QUICK_STRIDE == 0 || list.len() <= 3);
    short.chain(sample.map(|(_, list)| list)).collect()
}

/// As many variables of each width as a literal can take, indexed by width.
fn variables(script: &mut Script, ty: Type) -> Vec<Vec<Expression>> {
    let mut variables: Vec<Vec<Expression>> = vec![Vec::new(); 17];
    for width in WIDTHS_AND_SCALAR {
        for index in 0..16 / width {
            let (input, name) =
                (script.input(ty, width, Values::Distinct), format!("v{width}_{index}"));
            script.line(format!("{} {name} = {};", type_name(ty, width), input.text));
            variables[width].push(Expression { text: name, lanes: input.lanes });
        }
    }
    variables
}

fn literal(ty: Type, operands: &[Expression]) -> Expression {
    let lanes: Vec<Lane> = operands.iter().flat_map(|operand| operand.lanes.clone()).collect();
    let texts: Vec<&str> = operands.iter().map(|operand| operand.text.as_str()).collect();
    Expression { text: format!("({})({})", type_name(ty, lanes.len()), texts.join(", ")), lanes }
}

fn constant(ty: Type, value: u32) -> Expression {
    let bits = if ty.is_float() { ty.nearest(value.into()) } else { value.into() };
    Expression { text: format!("({}){value}", ty.name()), lanes: vec![Lane::Constant(bits)] }
}

fn script(ty: Type, number: u32) -> Script {
    let mut script = Script::default();
    let variables = variables(&mut script, ty);
    for list in lists_of(number as usize) {
        let operand = |(position, width): (usize, &usize)| {
            let earlier = list[..position].iter().filter(|other| *other == width).count();
            variables[*width][earlier].clone()
        };
        let operands: Vec<Expression> = list.iter().enumerate().map(operand).collect();
        script.store(ty, literal(ty, &operands));
    }
    let scalar = &variables[1][0];
    for width in WIDTHS {
        let mut operands: Vec<Expression> =
            (0..width as u32).map(|lane| constant(ty, 3 + 7 * lane)).collect();
        script.store(ty, literal(ty, &operands));
        operands[width / 2] = scalar.clone();
        script.store(ty, literal(ty, &operands));
        let text = format!("({})({})", type_name(ty, width), scalar.text);
        script.store(ty, Expression { text, lanes: scalar.lanes.repeat(width) });
    }
    script
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lists_are_those_of_the_specification() {
        let mut found = lists(4);
        found.sort();
        let expected: [&[usize]; 8] =
            [&[1, 1, 1, 1], &[1, 1, 2], &[1, 2, 1], &[1, 3], &[2, 1, 1], &[2, 2], &[3, 1], &[4]];
        assert_eq!(found, expected);
    }
}
