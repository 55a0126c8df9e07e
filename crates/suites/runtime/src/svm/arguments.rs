//! Pointers that reach a kernel as arguments or through other memory, also in clones.

use harness::cl::sys::*;
use harness::cl::{Kernel, NdRange};
use harness::{Argument, Case, Result, Test, Value, set_arguments};

use super::memory::{At, GRAINS, Grain, Shared, declare_pointers, declare_system};
use super::{claim, source};
use crate::kernel::clone::{CLONING, clone_kernel};
use crate::kernel::{ARGUMENTS, COPYING, Sharing, added, kernel, random_words};
use crate::random_bytes;

const LEN: usize = 257;

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (name, grain) in GRAINS {
        let case = |name: String, body: fn(&Test<'_>, Grain) -> Result| {
            Case::new(name, ARGUMENTS, move |t| body(t, grain))
                .requires([grain.requirement()])
                .sharing(source())
        };
        cases.extend([
            case(format!("svm.argument.global.{name}"), |t, grain| {
                offsets(t, grain, "peek_global")
            })
            .family("svm.argument")
            .khronos(claim("pointer_passing")),
            case(format!("svm.argument.constant.{name}"), |t, grain| {
                offsets(t, grain, "peek_constant")
            })
            .family("svm.argument"),
            case(format!("svm.argument.replaced.{name}"), replaced).family("svm.argument"),
            case(format!("svm.exec_info.{name}"), exec_info)
                .family("svm.exec_info")
                .khronos(claim("set_kernel_exec_info_svm_ptrs")),
        ]);
    }
    for (name, is_indirect, test) in [
        ("arguments", false, "clone_kernel_with_svm_ptrs"),
        ("exec_info", true, "clone_kernel_with_exec_info"),
    ] {
        let case = Case::new(format!("svm.clone.{name}"), COPYING, move |t| clones(t, is_indirect));
        let case = case.family("svm.clone").requires([CLONING, Grain::Coarse.requirement()]);
        cases.push(case.sharing(source()).claims(&[test]));
    }
    cases
}

/// A pointer to each byte of an allocation.
fn offsets(t: &Test<'_>, grain: Grain, name: &str) -> Result {
    let (kernel, bytes, one) = (kernel(t, name)?, random_bytes(t, 0, LEN), NdRange::of(&[1]));
    let (shared, out) = (Shared::new(t, grain, &bytes)?, t.output::<u8>(LEN)?);
    for index in 0..LEN {
        t.launch(&kernel, &one, &[&At(shared.at(index)), &out, &Value(index as u32)])?;
    }
    t.expect_equal("the byte behind each pointer", &t.read(&out)?, &bytes)
}

/// One parameter takes a pointer, a buffer, and a pointer again.
fn replaced(t: &Test<'_>, grain: Grain) -> Result {
    let (shared, buffer) = (Shared::new(t, grain, &[1u8, 3])?, t.input(&[2u8])?);
    let arguments: [&dyn Argument; 3] = [&At(shared.at(0)), &buffer, &At(shared.at(1))];
    let out = t.output::<u8>(arguments.len())?;
    for name in ["peek_global", "peek_constant"] {
        let kernel = kernel(t, name)?;
        t.poison(&out)?;
        for (index, argument) in (0u32..).zip(arguments) {
            t.launch(&kernel, &NdRange::of(&[1]), &[argument, &out, &Value(index)])?;
        }
        let what = format_args!("the byte behind each argument of {name}");
        t.expect_equal(what, &t.read(&out)?, &[1, 2, 3])?;
    }
    Ok(())
}

/// Three allocations, and a fourth that points to them.
struct Targets {
    holder: Shared<usize>,
    all: Vec<(Shared<u32>, Vec<u32>)>,
}

impl Targets {
    fn new(t: &Test<'_>, grain: Grain, stream: u64) -> Result<Targets> {
        let mut targets = Targets { holder: Shared::new(t, grain, &[0; 3])?, all: Vec::new() };
        for index in 0..3 {
            let model = random_words(t, 3 * stream + index as u64, LEN);
            let shared = Shared::new(t, grain, &model)?;
            targets.holder.access(|host| host.write_pointer(index, shared.at(0)))?;
            targets.all.push((shared, model));
        }
        Ok(targets)
    }

    /// Readies `add_through`. A pointer into the middle of an allocation declares all of it.
    fn give_to(&self, kernel: &Kernel, grain: Grain, addend: u32) -> Result {
        set_arguments(kernel, &[&At(self.holder.at(0)), &Value(addend)])?;
        let pointers = [0, 1, 2].map(|index| self.all[index].0.at(index * (LEN / 2)));
        Ok(if grain == Grain::System {
            declare_system(kernel, CL_TRUE)
        } else {
            declare_pointers(kernel, &pointers)
        }?)
    }

    /// Launches a kernel, which must add to the first `reached` allocations.
    fn expect_added(
        &mut self,
        t: &Test<'_>,
        what: &str,
        kernel: &Kernel,
        addend: u32,
        reached: u32,
    ) -> Result {
        t.queue.launch(kernel, &NdRange::of(&[LEN]), &[])?;
        (0..reached).zip(&mut self.all).try_for_each(|(index, (shared, model))| {
            *model = added(model, addend + index);
            shared.expect(t, &format!("allocation {index} after {what}"), model)
        })
    }
}

fn exec_info(t: &Test<'_>, grain: Grain) -> Result {
    let kernel = kernel(t, "add_through")?;
    let (mut first, mut second) = (Targets::new(t, grain, 0)?, Targets::new(t, grain, 1)?);
    first.give_to(&kernel, grain, 5)?;
    first.expect_added(t, "a launch", &kernel, 5, 3)?;
    first.expect_added(t, "a second launch", &kernel, 5, 3)?;
    second.give_to(&kernel, grain, 9)?;
    drop(first);
    second.expect_added(t, "a launch with a new set of pointers", &kernel, 9, 3)?;
    Ok(declare_pointers(&kernel, &[])?)
}

fn clones(t: &Test<'_>, is_indirect: bool) -> Result {
    let reached = if is_indirect { 3 } else { 1 };
    let ready = |kernel: &Kernel, addend: u32| -> Result<Targets> {
        let targets = Targets::new(t, Grain::Coarse, addend.into())?;
        match is_indirect {
            true => targets.give_to(kernel, Grain::Coarse, addend)?,
            false => set_arguments(kernel, &[&At(targets.all[0].0.at(0)), &Value(addend)])?,
        }
        Ok(targets)
    };
    let source = kernel(t, if is_indirect { "add_through" } else { "add_in_place" })?;
    let mut first = ready(&source, 1)?;
    let child = clone_kernel(&source)?;
    first.expect_added(t, "a clone with its source's pointers", &child, 1, reached)?;
    let mut second = ready(&child, 2)?;
    let grandchild = clone_kernel(&child)?;
    second.expect_added(t, "a clone's clone", &grandchild, 2, reached)?;
    let mut third = ready(&grandchild, 3)?;
    first.expect_added(t, "a kernel whose clones were changed", &source, 1, reached)?;
    ready(&source, 4)?.expect_added(
        t,
        "a kernel that was changed after cloning",
        &source,
        4,
        reached,
    )?;
    second.expect_added(t, "a clone whose source was changed", &child, 2, reached)?;
    third.expect_added(t, "a clone's clone with pointers of its own", &grandchild, 3, reached)
}
