//! `select` and `bitselect`.

use harness::Case;
use harness::oracle::Type;
use harness::oracle::relational::{bitselect, select};
use harness::rules::prelude::*;

use super::vector_forms;
use crate::sweep::{Form, Operation, mix, shared_aim, specials};

const SELECT: Rule = Rule {
    id: "relational.select",
    text: "select chooses by the top bit of a lane or by a scalar that is not zero, and bitselect by each bit; both copy the bits that they choose.",
    section: opencl_c("relational-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const CODE: &str = "r = select(x, y, z);";

/// Half are plain random bits, which draw each of the 2^16 masks of 16 lanes about 60 times.
const FULL: u64 = 1 << 27;

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for ty in Type::all() {
        for (condition, kind) in [(ty.signed(), "signed"), (ty.unsigned(), "unsigned")] {
            let case = |name: &str, deciding: u64, forms: Vec<Form>, full: u64| {
                let operation = Operation::new(&[ty, ty, condition], &[ty], CODE, move |profile| {
                    select(ty, deciding, profile)
                });
                conditions(operation.forms(forms).always_with_infinities(), ty)
                    .full(full)
                    .case(format!("relational.{name}.{}_{}", ty.label(), condition.name()), SELECT)
                    .khronos(format!("test_select:select_{}_{}", ty.name(), condition.name()))
                    .khronos(format!("test_relationals:relational_select_{kind}"))
            };
            cases.push(case("select", ty.sign_bit(), vector_forms(CODE), FULL));
            cases.push(case("select_scalar", ty.mask(), vec![Form::new(1, CODE)], 1 << 24));
        }
        let operation =
            Operation::new(&[ty; 3], &[ty], "r = bitselect(x, y, z);", move |_| bitselect(ty));
        let case = with_few_specials(operation.always_with_infinities(), ty)
            .full(1 << 24)
            .case(format!("relational.bitselect.{}", ty.label()), SELECT);
        cases.push(case.khronos("test_relationals:relational_bitselect"));
    }
    cases.into_iter().map(|case| case.family("relational.select")).collect()
}

/// For operands that are only copied, of which a signalling NaN is the hardest.
fn with_few_specials(operation: Operation, ty: Type) -> Operation {
    let signalling = ty.is_float().then(|| ty.infinity() + 1);
    let values = || signalling.into_iter().chain(specials::few(ty).iter().copied());
    operation.specials(0, values()).specials(1, values())
}

/// Aims at a choice between two values of `ty`: the condition is zero, or has a single bit.
pub fn conditions(operation: Operation, ty: Type) -> Operation {
    let last = u64::from(ty.bits() - 1);
    shared_aim!(with_few_specials(operation, ty), |[x, y, z]| [x, y, (z >> 63) << (mix(z) & last)])
}
