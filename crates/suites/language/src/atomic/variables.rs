//! Atomic objects of static storage, as their initialisers leave them.

use harness::oracle::{Scalar, with_scalar};
use harness::{Case, Language, Result, Test};

use super::support::VARIABLES;
use super::types::Object;
use super::{C11, SPEC, range, source};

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
        Case::new(format!("atomic.var_init.{}", object.name()), SPEC, move |t| {
            let expected = if object == Object::Flag { &FLAGS[..] } else { &NUMBERS };
            with_scalar!(object.ty(t)?, T => run::<T>(t, expected))
        })
        .family("atomic.var_init")
        .requires([C11, VARIABLES])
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
