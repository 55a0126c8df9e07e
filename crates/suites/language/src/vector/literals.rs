//! Vector literals, from every list of scalars and shorter vectors.

use harness::Case;
use harness::oracle::Type;

use super::script::{Expression, Lane, Script};
use super::scripted::Family;
use super::values::Values;
use super::{WIDTHS, WIDTHS_AND_SCALAR, type_name};

/// Among which full depth deals out the lists of sixteen lanes.
const LONG_SCRIPTS: usize = 88;

/// Quick depth takes one in this many of those lists.
const QUICK_STRIDE: usize = 1409;

pub fn cases() -> Vec<Case> {
    let family = Family::new("literal", "OpenCL C 6.3.6", &["test_basic:vector_creation"]);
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

/// Its operands lie a lane apart, so that they do not merge into one load.
fn literal(ty: Type, array: usize, list: &[usize]) -> Expression {
    let (mut operands, mut lanes): (Vec<String>, Vec<Lane>) = Default::default();
    for (gaps, width) in list.iter().enumerate() {
        let first = lanes.len() + gaps;
        operands.push(match width {
            1 => format!("p[{first}]"),
            _ => format!("vload{width}(0, p + {first})"),
        });
        lanes.extend((first..first + width).map(|index| Lane::Copy(array + index * ty.bytes())));
    }
    Expression { text: format!("({})({})", type_name(ty, lanes.len()), operands.join(", ")), lanes }
}

/// Of constants, but for the lane `loaded` if there is one.
fn constants(ty: Type, array: usize, width: usize, loaded: Option<usize>) -> Expression {
    let operand = |lane: usize| {
        let value = 3 + 7 * lane as u32;
        let bits = if ty.is_float() { ty.nearest(value.into()) } else { value.into() };
        match loaded == Some(lane) {
            true => ("p[0]".into(), Lane::Copy(array)),
            false => (format!("({}){value}", ty.name()), Lane::Constant(bits)),
        }
    };
    let (operands, lanes): (Vec<String>, Vec<Lane>) = (0..width).map(operand).unzip();
    Expression { text: format!("({})({})", type_name(ty, width), operands.join(", ")), lanes }
}

fn script(ty: Type, number: u32) -> Script {
    let mut script = Script::default();
    let array = script.array(ty, 32, Values::Distinct);
    script.line(format!("global const {0} *p = &IN({0}, {array});", ty.name()));
    for list in lists_of(number as usize) {
        script.store(ty, literal(ty, array, &list));
    }
    for width in WIDTHS {
        script.store(ty, constants(ty, array, width, None));
        script.store(ty, constants(ty, array, width, Some(width / 2)));
        let text = format!("({})(p[0])", type_name(ty, width));
        script.store(ty, Expression { text, lanes: vec![Lane::Copy(array); width] });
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
