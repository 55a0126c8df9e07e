//! Writes the two kernels of an overload: one loads its operands, and one has them as literals.

use harness::oracle::geometric::{Overload, Vector};

use super::vectors;
use crate::sweep::suffix;

pub fn kernels(name: &str, overload: Overload) -> String {
    let Overload { function, ty, width } = overload;
    let statement = |operands: [String; 2], place: &str| {
        let call =
            format!("{name}({})", operands[..1 + usize::from(function.is_binary())].join(", "));
        match overload.result_width() {
            1 => format!("    out[{place}] = {call};\n"),
            _ => format!("    vstore{width}({call}, {place}, out);\n"),
        }
    };
    let load = |array: &str| match width {
        1 => format!("{array}[i]"),
        _ => format!("vload{width}(i, {array})"),
    };
    let literal = |vector: Vector| {
        let component =
            |bits: &u64| format!("as_{}(({}){bits:#x})", ty.name(), ty.unsigned().name());
        let components: Vec<String> = vector[..width].iter().map(component).collect();
        format!("({}{})({})", ty.name(), suffix(width), components.join(", "))
    };
    let loaded = statement(["p", "q"].map(load), "i");
    let constants = vectors::constants(overload).into_iter().enumerate();
    let constants: String =
        constants.map(|(place, pair)| statement(pair.map(literal), &place.to_string())).collect();
    format!(
        "kernel void OWN(w{width})(global T *out, global const T *p, global const T *q) {{\n    \
         size_t i = get_global_id(0);\n{loaded}}}\n\n\
         kernel void OWN(w{width}constants)(global T *out) {{\n{constants}}}\n\n"
    )
}
