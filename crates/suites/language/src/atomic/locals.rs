//! Atomic objects in local memory that a kernel declares, or takes as an argument of their type.

use fixtures::features::V2_0;
use harness::oracle::{Scalar, with_scalar};
use harness::{Case, Language, Local, Result, Test};

use super::subjects::{claiming, tests_on};
use super::types::Object;
use super::{group_size, range, rules, source};

/// Two arrays of so many fit the local memory of any device.
const MOST_ITEMS: usize = 61;

pub fn cases() -> Vec<Case> {
    let case = |object: Object| {
        let (name, is_flag) = (object.name(), object == Object::Flag);
        let source = source(Language::C20, || include_str!("locals.cl").into())
            .define("A", format!("atomic_{name}"))
            .define("IS_FLAG", u8::from(is_flag))
            .define("MOST_ITEMS", MOST_ITEMS);
        let rule = if is_flag { rules::FLAG } else { rules::STORE_LOAD };
        let case = Case::new(format!("atomic.local_array.{name}"), rule, move |t| {
            object.skip_unless_in(t, true)?;
            with_scalar!(object.ty(t)?, T => run::<T>(t, if is_flag { 1 } else { 2000 }))
        })
        .about(format!(
            "Passes values through two local arrays of atomic_{name}, one of them an argument."
        ))
        .family("atomic.local_array")
        .requires([V2_0])
        .requires(object.requirements())
        .program(object.define(source));
        claiming(case, tests_on(object))
    };
    Object::all().map(case).collect()
}

fn run<T: Scalar>(t: &Test<'_>, greatest: i64) -> Result {
    let (kernel, mut rng) = (t.kernel("pass_on")?, t.rng(0));
    let group = group_size(t, &kernel, MOST_ITEMS, 0)?;
    let values: Vec<T> = (0..2 * group).map(|_| T::from_integer(rng.i64(0..=greatest))).collect();
    let (given, found) = (t.input(&values)?, t.output::<T>(values.len())?);
    t.launch(&kernel, &range(1, group), &[&given, &found, &Local(group * size_of::<T>())])?;
    t.expect_equal("the declared array, and then the argument", &t.read(&found)?, &values)
}
