//! The host and a running kernel on the same fine-grained memory.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};
use std::{slice, thread};

use fixtures::kernels::{CommonProgram, kernel};
use fixtures::memory::random_bytes;
use harness::cl::{NdRange, trace};
use harness::patience::stretched;
use harness::rules::prelude::*;
use harness::{Case, Language, Requirement, Result, Source, Test, Value};

use super::memory::{GRAINS, Grain, Shared};
use super::source;

const BYTE_GRANULARITY: Rule = Rule {
    id: "svm.neighbouring_bytes",
    text: "In fine-grained memory, the host and a kernel can write neighbouring bytes at the same \
           time, and neither one's are lost.",
    section: api("_shared_virtual_memory"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const ATOMICS: Rule = Rule {
    id: "svm.atomics",
    text: "With SVM atomics, the atomic operations of the host and of a running kernel on the \
           same memory are indivisible, and order their other writes.",
    section: api("_memory_consistency_for_svm_allocations"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const PAIRS: usize = 4099;

/// How many values the kernel pushes, and as many the host.
const PUSHES: u32 = 16_385;
const FIRST_NODE: u32 = 64;
const WORDS: usize = (FIRST_NODE + 3 * 2 * PUSHES) as usize;

/// The host starts when the kernel has, or after this long. No verdict depends on it.
const PATIENCE: Duration = Duration::from_secs(2);

pub fn cases() -> Vec<Case> {
    let bytes = |&(name, grain): &(&str, Grain)| {
        Case::new(format!("svm.neighbouring_bytes.{name}"), BYTE_GRANULARITY, move |t| {
            neighbouring_bytes(t, grain)
        })
        .about("A kernel inverts the even bytes while the host inverts the odd ones.")
        .family("svm.neighbouring_bytes")
        .requires([grain.requirement()])
        .common_program(source())
        .khronos("test_svm:svm_byte_granularity")
    };
    let atomics = |(name, grain): (&str, Grain)| {
        let needs = ["__opencl_c_atomic_order_seq_cst", "__opencl_c_atomic_scope_all_devices"];
        Case::new(format!("svm.atomics.{name}"), ATOMICS, move |t| stacks(t, grain))
            .about("The host and a kernel push values on the same lock-free stacks.")
            .family("svm.atomics")
            .requires([Grain::Atomic.requirement()])
            .requires((grain == Grain::System).then(|| grain.requirement()))
            .requires(needs.map(Requirement::LanguageFeature))
            .common_program(
                Source::new(include_str!("stacks.cl"))
                    .language(Language::C20)
                    .define("FIRST", FIRST_NODE),
            )
            .khronos("test_svm:svm_fine_grain_memory_consistency")
            .khronos("test_svm:svm_fine_grain_sync_buffers")
    };
    GRAINS[1..]
        .iter()
        .map(bytes)
        .chain([("fine", Grain::Atomic), ("system", Grain::System)].map(atomics))
        .collect()
}

fn neighbouring_bytes(t: &Test<'_>, grain: Grain) -> Result {
    let old = random_bytes(t, 0, 2 * PAIRS);
    let new: Vec<u8> = old.iter().map(|byte| !byte).collect();
    let (mut shared, out) = (Shared::new(t, grain, &old)?, t.output::<u8>(new.len())?);
    t.launch(&kernel(t, "invert_even")?, &NdRange::of(&[PAIRS]), &[&shared.argument(0)])?;
    t.queue.flush()?;
    for index in (1..new.len()).step_by(2) {
        shared.host.write(index, &new[index..=index]);
    }
    shared.expect(t, "the bytes as the host sees them", &new)?;
    t.launch(&kernel(t, "copy_bytes")?, &NdRange::of(&[new.len()]), &[&shared.argument(0), &out])?;
    t.expect_equal("the bytes as a kernel sees them", &t.read(&out)?, &new)
}

/// As in `stacks.c`. It stops at a node that a broken driver put out of range.
fn push_on_host(shared: &Shared<u32>, stacks: u32, values: Range<u32>) -> Option<()> {
    trace::declaration(include_str!("stacks.c"));
    trace::statement(|| {
        format!(
            "push_on_host({}, {FIRST_NODE}, {stacks}, {}, {});",
            shared.at(0).1,
            values.start,
            values.end
        )
    });
    // SAFETY: the memory has this many aligned words, and the device keeps to the same protocol.
    let words: &[AtomicU32] = unsafe { slice::from_raw_parts(shared.at(0).0.cast(), WORDS) };
    let started = Instant::now();
    while words[0].load(SeqCst) == 0 && started.elapsed() < stretched(PATIENCE) {
        thread::yield_now();
    }
    for value in values {
        let node = words[0].fetch_add(1, SeqCst).checked_mul(3)?.checked_add(FIRST_NODE)?;
        let (top, fields) =
            (&words[(1 + value % stacks) as usize], words.get(node as usize..)?.get(..3)?);
        fields[1].store(value, SeqCst);
        let link = |below: u32| {
            fields[0].store(below, SeqCst);
            fields[2].store(
                if below == 0 { 0 } else { words.get(below as usize + 1)?.load(SeqCst) },
                SeqCst,
            );
            Some(node)
        };
        top.fetch_update(SeqCst, SeqCst, link).ok()?;
    }
    Some(())
}

/// One stack, two in a cache line, and many.
fn stacks(t: &Test<'_>, grain: Grain) -> Result {
    let (push, tally) = (kernel(t, "push")?, kernel(t, "tally")?);
    [1, 2, 37].into_iter().try_for_each(|stacks: u32| {
        t.variant(format!("stacks{stacks}"), || {
            let mut shared = Shared::new(t, grain, &vec![0u32; WORDS])?;
            let counts = t.input(&vec![0u32; 2 * PUSHES as usize])?;
            t.launch(
                &push,
                &NdRange::of(&[PUSHES as usize]),
                &[&shared.argument(0), &Value(stacks)],
            )?;
            t.queue.flush()?;
            // Values that it could not push are missed below.
            let _ = push_on_host(&shared, stacks, PUSHES..2 * PUSHES);
            shared.access(|host| {
                t.expect_equal("the number of nodes", host.view().slice(0..1), &[2 * PUSHES])
            })??;
            let range = NdRange::of(&[stacks as usize]);
            t.launch(&tally, &range, &[&shared.argument(0), &Value(2 * PUSHES), &counts])?;
            t.expect_equal(
                "how often each value is in its stack",
                &t.read(&counts)?,
                &vec![1; counts.len],
            )
        })
    })
}
