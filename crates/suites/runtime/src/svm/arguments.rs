//! Pointers that reach a kernel as arguments or through other memory, also in clones.

use fixtures::features::{SVM, V2_1};
use fixtures::kernels::{CommonProgram, added, clone_kernel, kernel, random_words};
use fixtures::memory::{Memory, Storage, random_bytes};
use harness::cl::{Kernel, NdRange};
use harness::rules::prelude::*;
use harness::{Argument, Case, Language, Result, Test, Value, set_arguments};

use super::memory::{GRAINS, Grain, Shared, declare_pointers, declare_system};
use super::sharers::{Reach, Sharers};
use super::source;

const ANY_OFFSET: Rule = Rule {
    id: "svm.argument.any_offset",
    text: "A global or constant argument can be set to any address within shared virtual memory, \
           and the kernel gets exactly that address.",
    section: api("clSetKernelArgSVMPointer"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const REPLACED: Rule = Rule {
    id: "svm.argument.replaced",
    text: "An argument has the pointer or the buffer that was set last, whichever function set \
           the one before.",
    section: api("clSetKernelArgSVMPointer"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const DECLARED: Rule = Rule {
    id: "svm.exec_info.declared",
    text: "A kernel reaches every allocation that the last call of clSetKernelExecInfo declared, \
           in each later launch.",
    section: api("clSetKernelExecInfo"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const EMPTY_SET: Rule = Rule {
    id: "svm.exec_info.empty_set",
    text: "clSetKernelExecInfo takes a size of 0 and NULL as an empty set of pointers.",
    section: api("CL_KERNEL_EXEC_INFO_SVM_PTRS"),
    binds: Binds::Since(3, 1),
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
};

const CLONED: Rule = Rule {
    id: "svm.clone",
    text: "A clone starts with the pointer arguments and declared pointers of its source, and \
           from then on neither one's settings reach the other.",
    section: api("clCloneKernel"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LEN: usize = 257;

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (name, grain) in GRAINS {
        let peek =
            |kernel: &'static str| move |t: &Test<'_>| offsets(t, grain, kernel, Reach::OneDevice);
        let arguments = [
            Case::new(format!("svm.argument.global.{name}"), ANY_OFFSET, peek("peek_global"))
                .about(format!("Passes each byte of {name} memory as a global pointer."))
                .khronos("test_svm:svm_pointer_passing"),
            Case::new(format!("svm.argument.constant.{name}"), ANY_OFFSET, peek("peek_constant"))
                .about(format!("Passes each byte of {name} memory as a constant pointer.")),
            Case::new(format!("svm.argument.replaced.{name}"), REPLACED, move |t| {
                replaced(t, grain)
            })
            .about(format!("Sets one argument to {name} memory, a buffer, and that memory again.")),
        ];
        let exec_info =
            Case::new(format!("svm.exec_info.{name}"), DECLARED, move |t| exec_info(t, grain))
                .also([EMPTY_SET])
                .about(format!(
                    "Reaches {name} memory through stored pointers, with two sets in turn."
                ))
                .family("svm.exec_info")
                .khronos("test_svm:svm_set_kernel_exec_info_svm_ptrs");
        let all = arguments.map(|case| case.family("svm.argument")).into_iter().chain([exec_info]);
        cases.extend(all.map(|case| case.requires([grain.requirement()])));
    }
    let on_peers = |t: &Test<'_>| offsets(t, Grain::Coarse, "peek_global", Reach::Peers);
    let on_peers = Case::new("svm.argument.global.two_devices", ANY_OFFSET, on_peers)
        .about("Passes each byte of coarse memory as a global pointer, on several devices.")
        .family("svm.argument")
        .requires([SVM].into_iter().chain(Reach::Peers.requirement(Grain::Coarse)))
        .khronos("test_svm:svm_pointer_passing");
    cases.push(on_peers);
    let clones = [
        Case::new("svm.clone.arguments", CLONED, |t| clones(t, false))
            .about("Gives a kernel, its clone and that one's clone other pointers as arguments.")
            .khronos("test_api:clone_kernel_with_svm_ptrs"),
        Case::new("svm.clone.exec_info", CLONED, |t| clones(t, true))
            .about("Declares other pointers to a kernel, its clone and that one's clone.")
            .khronos("test_api:clone_kernel_with_exec_info"),
    ];
    cases.extend(clones.map(|case| case.family("svm.clone").requires([V2_1, SVM])));
    cases.into_iter().map(|case| case.common_program(source())).collect()
}

fn offsets(t: &Test<'_>, grain: Grain, name: &str, reach: Reach) -> Result {
    let sharers = Sharers::new(t, reach, grain, Language::C12)?;
    let (kernel, bytes, one) =
        (sharers.kernel(t, name)?, random_bytes(t, 0, LEN), NdRange::of(&[1]));
    let shared = Shared::new_in(&sharers.sites[0], grain, &bytes)?;
    sharers.sites.iter().try_for_each(|site| {
        let mut out = Memory::random(t, site, Storage::SubBuffer { parent: 0, flags: 0 }, 1, LEN)?;
        for index in 0..LEN {
            let arguments: [&dyn Argument; 3] =
                [&shared.argument(index), &out, &Value(index as u32)];
            t.launch_on(site.queue(), &kernel, &one, &arguments)?;
        }
        out.bytes_mut().copy_from_slice(&bytes);
        out.expect(t, "the byte behind each pointer")
    })
}

fn replaced(t: &Test<'_>, grain: Grain) -> Result {
    let (shared, buffer) = (Shared::new(t, grain, &[1u8, 3])?, t.input(&[2u8])?);
    let arguments: [&dyn Argument; 3] = [&shared.argument(0), &buffer, &shared.argument(1)];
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
        set_arguments(kernel, &[&self.holder.argument(0), &Value(addend)])?;
        let pointers = [0, 1, 2].map(|index| self.all[index].0.at(index * (LEN / 2)));
        Ok(if grain == Grain::System {
            declare_system(kernel)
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
    // The 3.0 text allows this, but also lists an error for any NULL value.
    t.must_accept(&EMPTY_SET, || Ok(declare_pointers(&kernel, &[])?))
}

fn clones(t: &Test<'_>, is_indirect: bool) -> Result {
    let reached = if is_indirect { 3 } else { 1 };
    let ready = |kernel: &Kernel, addend: u32| -> Result<Targets> {
        let targets = Targets::new(t, Grain::Coarse, addend.into())?;
        match is_indirect {
            true => targets.give_to(kernel, Grain::Coarse, addend)?,
            false => set_arguments(kernel, &[&targets.all[0].0.argument(0), &Value(addend)])?,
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
    let mut fourth = ready(&source, 4)?;
    fourth.expect_added(t, "a kernel that was changed after cloning", &source, 4, reached)?;
    second.expect_added(t, "a clone whose source was changed", &child, 2, reached)?;
    third.expect_added(t, "a clone's clone with pointers of its own", &grandchild, 3, reached)
}
