//! Atomic objects of static storage, as their initialisers leave them.

use fixtures::features::V2_0;
use harness::oracle::{Scalar, Type, with_scalar};
use harness::rules::prelude::*;
use harness::{Case, Language, Result, Test};

use super::subjects::{claiming, tests_on};
use super::types::Object;
use super::{range, source};
use crate::limits::PROGRAM_SCOPE;

const FIRST_VALUES: Rule = Rule {
    id: "atomic.first_values",
    text: "An atomic object at program scope starts with the value of its ATOMIC_VAR_INIT, clear \
           after ATOMIC_FLAG_INIT, and as zero without an initialiser.",
    section: opencl_c("the-atomic_var_init-macro"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

/// Each of the two flags in `variables.cl` is found clear, and then set.
const FLAGS: [i64; 4] = [0, 1, 0, 1];

/// What it gives its other objects, in its order; zero where it gives nothing.
fn numbers(ty: Type) -> [i64; 9] {
    let large = large(ty);
    [42, 0, 7, large, 0, 99, 5, -2, if ty.bits() == 64 { large * 0x1000_0001 } else { large }]
}

fn large(ty: Type) -> i64 {
    if ty == Type::Half { 1000 } else { 0x1234_5600 }
}

pub fn cases() -> Vec<Case> {
    let case = |object: Object| {
        let source = source(Language::C20, || include_str!("variables.cl").into())
            .define("A", format!("atomic_{}", object.name()))
            .define("LARGE", large(object.float().unwrap_or(Type::Int)))
            .define("IS_FLAG", u8::from(object == Object::Flag));
        let case =
            Case::new(format!("atomic.var_init.{}", object.name()), FIRST_VALUES, move |t| {
                object.skip_unless_in(t, false)?;
                let ty = object.ty(t)?;
                let expected = if object == Object::Flag { &FLAGS[..] } else { &numbers(ty) };
                with_scalar!(ty, T => run::<T>(t, expected))
            })
            .about(format!(
                "Reads the first values of program-scope objects of atomic_{}.",
                object.name()
            ))
            .family("atomic.var_init")
            .requires([V2_0, PROGRAM_SCOPE])
            .requires(object.requirements())
            .program(object.define(source));
        claiming(case, tests_on(object))
    };
    Object::all().map(case).collect()
}

fn run<T: Scalar>(t: &Test<'_>, expected: &[i64]) -> Result {
    let expected: Vec<T> = expected.iter().map(|value| T::from_integer(*value)).collect();
    let found = t.output::<T>(expected.len())?;
    t.launch(&t.kernel("first_values")?, &range(1, 1), &[&found])?;
    t.expect_equal("the first values of the objects", &t.read(&found)?, &expected)
}
