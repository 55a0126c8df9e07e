//! Faults in the numeric built-ins.

mod aids;
mod common;
mod convert;
mod integer;
mod math;

use crate::Fault;
use crate::source::prepend;

pub const FAULTS: [&[Fault]; 5] =
    [aids::FAULTS, math::FAULTS, convert::FAULTS, integer::FAULTS, common::FAULTS];

const SUFFIXES: [&str; 6] = ["", "2", "3", "4", "8", "16"];

/// Changes what a built-in gives in each lane, where its first operand has the type `operands[0]`.
/// An `@` in its name stands for each width, and an operand of type `*` is only passed on.
///
/// `change` is statements that may alter `r`, the result for `x`, `y` and `z` in `lane` of a vector
/// of `width`. In them the built-in is what it was. Only the last change of a built-in holds.
fn lanewise(builtin: &str, operands: &[&str], result: &str, change: &str) {
    let named = || ["x", "y", "z"].into_iter().zip(operands);
    let each = |piece: &dyn Fn(&str, &str) -> String| -> String {
        named().filter(|(_, ty)| **ty != "*").map(|(name, ty)| piece(name, ty)).collect()
    };
    let parameters =
        named().map(|(name, _)| format!("{name}_given")).collect::<Vec<String>>().join(", ");
    let is_type =
        |n: &str| format!("__builtin_types_compatible_p(__typeof__(x_.all), {}{n})", operands[0]);
    let keep = each(&|name, ty| {
        format!(
            "union {{ __typeof__(((void)0, {name}_given)) all; {ty} lanes[16]; }} {name}_; {name}_.all = {name}_given;"
        )
    });
    let take = each(&|name, ty| {
        format!("{ty} {name} = {name}_.lanes[vec_step({name}_.all) > 1 ? lane : 0];")
    });
    let widths = if builtin.contains('@') { &SUFFIXES[..] } else { &[""] };
    for name in widths.iter().map(|n| builtin.replace('@', n)) {
        let call = format!("{name}({parameters})");
        let body = format!(
            "({{ {keep} union {{ __typeof__({call}) all; {result} lanes[16]; }} r_; r_.all = {call};
                const int width = __builtin_types_compatible_p(__typeof__(r_.all), {result}3) ? 3 : vec_step(r_.all);
                if ({}) _Pragma(\"unroll\") for (int lane = 0; lane < width; lane++) {{
                    {take} {result} r = r_.lanes[lane]; {change} r_.lanes[lane] = r;
                }}
                r_.all; }})",
            SUFFIXES.map(is_type).join(" || ")
        );
        let halves = if body.contains("half ") {
            "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
        } else {
            ""
        };
        let text = format!("{halves}#undef {name}\n#define {call} {}", body.replace('\n', " "));
        prepend(format!("{name}(").leak(), &text);
    }
}
