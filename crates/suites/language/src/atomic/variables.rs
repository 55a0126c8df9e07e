//! Atomic objects of static storage, as their initialisers leave them.

use fixtures::features::V2_0;
use harness::oracle::{Scalar, with_scalar};
use harness::rules::prelude::*;
use harness::{Case, Language, Result, Test};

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

/// What `variables.cl` gives its objects, in its order; zero where it gives nothing.
const NUMBERS: [i64; 7] = [42, 0, 7, 0x1234_5600, 0, 99, 5];
/// Each of its two flags is found clear, and then set.
const FLAGS: [i64; 4] = [0, 1, 0, 1];

pub fn cases() -> Vec<Case> {
    let case = |object: Object| {
        let source = source(Language::C20, || include_str!("variables.cl").into())
            .define("A", format!("atomic_{}", object.name()))
            .define("IS_FLAG", u8::from(object == Object::Flag));
        let test = if object == Object::Flag { "flag" } else { "init" };
        Case::new(format!("atomic.var_init.{}", object.name()), FIRST_VALUES, move |t| {
            let expected = if object == Object::Flag { &FLAGS[..] } else { &NUMBERS };
            with_scalar!(object.ty(t)?, T => run::<T>(t, expected))
        })
        .about(format!(
            "Reads the first values of program-scope objects of atomic_{}.",
            object.name()
        ))
        .family("atomic.var_init")
        .requires([V2_0, PROGRAM_SCOPE])
        .requires(object.requirements())
        .khronos(format!("test_c11_atomics:atomic_{test}"))
        .program(object.define(source))
    };
    Object::NUMBERS.into_iter().chain([Object::Flag]).map(case).collect()
}

fn run<T: Scalar>(t: &Test<'_>, expected: &[i64]) -> Result {
    let expected: Vec<T> = expected.iter().map(|value| T::from_integer(*value)).collect();
    let found = t.output::<T>(expected.len())?;
    t.launch(&t.kernel("first_values")?, &range(1, 1), &[&found])?;
    t.expect_equal("the first values of the objects", &t.read(&found)?, &expected)
}
