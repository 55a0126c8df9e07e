//! Copies of kernels.

use fixtures::events::expect_complete;
use fixtures::features::V2_1;
use fixtures::kernels::{CommonProgram, added, clone_kernel, kernel, random_words};
use fixtures::query::expect_handle;
use harness::cl::sys::*;
use harness::cl::{Info, Kernel, NdRange, named};
use harness::rules::prelude::*;
use harness::{Case, Local, Requirement, Result, Test, Value, set_arguments};

use super::{LEN, expect_text, newest_common};

const ARGUMENTS: Rule = Rule {
    id: "kernel.clone.arguments",
    text: "A clone starts with exactly the arguments of its source, and from then on neither \
           one's settings reach the other.",
    section: api("clCloneKernel"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const IDENTITY: Rule = Rule {
    id: "kernel.clone.identity",
    text: "A clone has its source's name and context, runs like it, and has one reference of its \
           own.",
    section: api("clCloneKernel"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

pub fn cases() -> Vec<Case> {
    let cases = [
        Case::new("kernel.clone.arguments", ARGUMENTS, arguments)
            .about("Changes and releases a kernel, its clone and that one's clone, and runs each.")
            .khronos("test_api:clone_kernel_with_different_args"),
        Case::new("kernel.clone.identity", IDENTITY, identity)
            .about("Clones a kernel without arguments, and queries and runs both.")
            .khronos("test_api:clone_kernel_with_no_args"),
        Case::new("kernel.clone.unfinished", ARGUMENTS, unfinished)
            .about("Clones a kernel with values, local memory, a buffer and one unset argument.")
            .khronos("test_api:clone_kernel_with_buf_image_kernels"),
        Case::new("kernel.clone.double", ARGUMENTS, double)
            .about("Clones a kernel with a double argument, and then changes the source's.")
            .requires([Requirement::Fp64])
            .khronos("test_api:clone_kernel_with_buf_image_kernels"),
    ];
    cases
        .map(|case| case.call("clCloneKernel").requires([V2_1]).common_program(newest_common()))
        .into()
}

fn arguments(t: &Test<'_>) -> Result {
    let values = random_words(t, 0, LEN);
    let (input, out) = (t.input(&values)?, t.output::<u32>(LEN)?);
    let expect = |what: &str, kernel: &Kernel, addend: u32| {
        t.poison(&out)?;
        t.queue.launch(kernel, &NdRange::of(&[LEN]), &[])?;
        let what = format!("the results of {what}");
        t.go_on(t.expect_equal(what, &t.read(&out)?, &added(&values, addend)))
    };
    let source = kernel(t, "add")?;
    set_arguments(&source, &[&input, &out, &Value(1u32)])?;
    let child = clone_kernel(&source)?;
    expect("a clone with the arguments of its source", &child, 1)?;
    child.set_value(2, &2u32)?;
    let grandchild = clone_kernel(&child)?;
    expect("a clone's clone", &grandchild, 2)?;
    grandchild.set_value(2, &3u32)?;
    expect("a kernel whose clones were changed", &source, 1)?;
    source.set_value(2, &4u32)?;
    expect("a kernel that was changed after cloning", &source, 4)?;
    expect("a clone whose source was changed", &child, 2)?;
    source.release()?;
    child.release()?;
    expect("a clone whose sources were released", &grandchild, 3)
}

/// A clone has the values, local memory and buffers of its source, and lacks what that lacks.
fn unfinished(t: &Test<'_>) -> Result {
    let (words, real, one) = (random_words(t, 0, 4), -1.5f32, NdRange::of(&[1]));
    let (input, out) = (t.input(&[0u32])?, t.output::<u32>(5)?);
    let (source, pair) = (kernel(t, "gather")?, Value([words[1], words[2]]));
    set_arguments(&source, &[&Value(words[0]), &Value(real), &pair, &Local(128), &input])?;
    let copy = clone_kernel(&source)?;
    source.set_memory(5, &out.memory)?;
    let launch = || t.queue.launch(&copy, &one, &[]);
    t.expect_error("a clone whose last argument is not set", &[CL_INVALID_KERNEL_ARGS], launch)?;
    copy.set_memory(5, &out.memory)?;
    // The clone refers to the buffer itself, so it sees a later change.
    t.launch(&kernel(t, "store")?, &one, &[&input, &Value(words[3])])?;
    launch()?;
    let expected = [words[0], real.to_bits(), words[1], words[2], words[3]];
    t.expect_equal("the arguments of a clone", &t.read(&out)?, &expected)
}

fn double(t: &Test<'_>) -> Result {
    let (source, out) = (kernel(t, "keep_double")?, t.output::<u64>(1)?);
    let bits = std::f64::consts::PI.to_bits();
    set_arguments(&source, &[&Value(bits), &out])?;
    let copy = clone_kernel(&source)?;
    source.set_value(0, &0u64)?;
    t.queue.launch(&copy, &NdRange::of(&[1]), &[])?;
    t.expect_equal("the bits of a clone's double", &t.read(&out)?, &[bits])
}

fn identity(t: &Test<'_>) -> Result {
    let source = kernel(t, "nothing")?;
    let _second_reference = source.retain()?;
    let copy = clone_kernel(&source)?;
    for (what, kernel, references) in [("a clone", &copy, 1u32), ("its source", &source, 2)] {
        let count = kernel.info(named!(CL_KERNEL_REFERENCE_COUNT))?;
        let count_of = format!("the reference count of {what}");
        t.go_on(t.expect_equal(count_of, &count, &[references]))?;
        t.go_on(expect_text(t, what, kernel, named!(CL_KERNEL_FUNCTION_NAME), "nothing"))?;
        t.go_on(expect_handle(t, kernel, named!(CL_KERNEL_CONTEXT), t.context))?;
    }
    for kernel in [&source, &copy, &source] {
        let event = t.queue.launch(kernel, &NdRange::of(&[1]), &[])?;
        event.wait()?;
        expect_complete(t, "a launch without arguments", &event)?;
    }
    Ok(())
}
