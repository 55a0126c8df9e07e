//! A product and a sum in one expression, which `FP_CONTRACT` allows or forbids fusing.

use harness::Case;
use harness::oracle::Type;
use harness::oracle::contraction::{Negated, multiply_add};
use harness::oracle::model::Operands;
use harness::rules::prelude::*;

use crate::common::uniform;
use crate::sweep::{Operation, mix};

const CONTRACTION: Rule = Rule {
    id: "contraction.pragma",
    text: "A product and a sum in one expression are each rounded, unless FP_CONTRACT is on, when they may be fused.",
    section: opencl_c("floating-point-macros-and-pragmas"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const NOTHING: Negated = Negated { product: false, addend: false, result: false };
const ADDEND: Negated = Negated { addend: true, ..NOTHING };
const PRODUCT: Negated = Negated { product: true, ..NOTHING };

/// These and then their negations are in the order of the Khronos suite's numbers.
const FORMS: [(&str, &str, Negated); 4] = [
    ("mul_add", "x * y + z", NOTHING),
    ("mul_sub", "x * y - z", ADDEND),
    ("add_mul", "z + x * y", NOTHING),
    ("sub_mul", "z - x * y", PRODUCT),
];

/// With no pragma at file scope: the name, the code, what it negates, and whether it may be fused.
const SCOPED: [(&str, &str, Negated, bool); 3] = [
    ("default", "r = x * y + z;", NOTHING, true),
    ("block_on", "{\n#pragma OPENCL FP_CONTRACT ON\nr = z - x * y;\n}", PRODUCT, true),
    ("block_off", "{\n#pragma OPENCL FP_CONTRACT OFF\nr = x * y + z;\n}", NOTHING, false),
];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for number in 0..2 * FORMS.len() {
        cases.extend(Type::FLOATS.map(|ty| off_at_file_scope(number, ty)));
    }
    for (name, code, negated, may_fuse) in SCOPED {
        cases.extend(Type::FLOATS.map(|ty| {
            operation(ty, code, negated, may_fuse)
                .case(format!("contraction.{name}.{}", ty.label()), CONTRACTION)
                .family("contraction.scoped")
        }));
    }
    cases
}

fn off_at_file_scope(number: usize, ty: Type) -> Case {
    let ((name, sum, negated), result) = (FORMS[number % FORMS.len()], number >= FORMS.len());
    let (prefix, code) =
        if result { ("neg_", format!("r = -({sum});")) } else { ("", format!("r = {sum};")) };
    let case = operation(ty, &code, Negated { result, ..negated }, false)
        .preamble("#pragma OPENCL FP_CONTRACT OFF\n")
        .case(format!("contraction.{prefix}{name}.{}", ty.label()), CONTRACTION)
        .family("contraction.off");
    match ty {
        Type::Half => case,
        _ => case.khronos(format!("test_contractions:contractions_{}_{number}", ty.name())),
    }
}

fn operation(ty: Type, code: &str, negated: Negated, may_fuse: bool) -> Operation {
    let opposite = if negated.product == negated.addend { ty.sign_bit() } else { 0 };
    let ordinary = move |bits: u64| ty.nearest(64.0 * uniform(bits));
    // An addend that leaves little but the product's rounding error.
    let cancelling = move |[x, y, z]: Operands| {
        let product = ty.nearest(ty.value(x & ty.mask()) * ty.value(y & ty.mask()));
        [x, y, product ^ opposite ^ (z & mix(z) & 3)]
    };
    Operation::new(&[ty; 3], &[ty], code, move |profile| {
        multiply_add(ty, profile, negated, may_fuse)
    })
    .aim(cancelling)
    .aim(move |[x, y, z]| cancelling([ordinary(x), ordinary(y), z]))
    .aim(move |[x, y, z]| [ordinary(x), ordinary(y), ordinary(z)])
    .full(1 << 22)
}
