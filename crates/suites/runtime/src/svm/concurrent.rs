//! The host and a running kernel on the same fine-grained memory.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};
use std::{slice, thread};

use fixtures::kernels::CommonProgram;
use fixtures::memory::random_bytes;
use harness::cl::{NdRange, trace};
use harness::patience::stretched;
use harness::rules::prelude::*;
use harness::{Case, Language, Result, Source, Test, Value};

use super::memory::{Grain, Shared};
use super::sharers::{ALL_DEVICES, Reach, SEQ_CST, Sharers};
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

pub const ATOMICS: Rule = Rule {
    id: "svm.atomics",
    text: "With SVM atomics, the atomic operations of the host and of a running kernel on the \
           same memory are indivisible, and order their other writes.",
    section: api("_memory_consistency_for_svm_allocations"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

/// How many bytes the host writes, and as many each kernel.
const OWNED_BYTES: usize = 4099;

/// How many values each kernel pushes, and as many the host.
const PUSHES: u32 = 16_385;
const FIRST_NODE: u32 = 64;

/// The host starts when the kernel has, or after this long. No verdict depends on it.
const PATIENCE: Duration = Duration::from_secs(2);

pub fn cases() -> Vec<Case> {
    let bytes = |(name, grain, reach): (&str, Grain, Reach)| {
        let body = move |t: &Test<'_>| neighbouring_bytes(t, grain, reach);
        Case::new(format!("svm.neighbouring_bytes.{name}"), BYTE_GRANULARITY, body)
            .about("The host and a kernel on each device invert bytes that lie side by side.")
            .family("svm.neighbouring_bytes")
            .requires([grain.requirement()].into_iter().chain(reach.requirement(grain)))
            .common_program(source())
            .khronos("test_svm:svm_byte_granularity")
    };
    let atomics = |(name, grain, reach): (&str, Grain, Reach)| {
        Case::new(format!("svm.atomics.{name}"), ATOMICS, move |t| stacks(t, grain, reach))
            .about("The host and a kernel on each device push values on the same lock-free stacks.")
            .family("svm.atomics")
            .requires([Grain::Atomic.requirement()])
            .requires((grain == Grain::System).then(|| grain.requirement()))
            .requires([SEQ_CST, ALL_DEVICES].into_iter().chain(reach.requirement(grain)))
            .common_program(
                Source::new(include_str!("stacks.cl"))
                    .language(Language::C20)
                    .define("FIRST", FIRST_NODE),
            )
            .khronos("test_svm:svm_fine_grain_memory_consistency")
    };
    let with = |fine: Grain| {
        let alone = Reach::OneDevice;
        [
            ("fine", fine, alone),
            ("system", Grain::System, alone),
            ("two_devices", fine, Reach::Peers),
        ]
    };
    with(Grain::Fine).map(bytes).into_iter().chain(with(Grain::Atomic).map(atomics)).collect()
}

/// Each device owns one byte of every few, and the host the last.
fn neighbouring_bytes(t: &Test<'_>, grain: Grain, reach: Reach) -> Result {
    let sharers = Sharers::new(t, reach, grain, Language::C12)?;
    let (sites, invert) = (&sharers.sites, sharers.kernel(t, "invert_own")?);
    let owners = sites.len() + 1;
    let old = random_bytes(t, 0, owners * OWNED_BYTES);
    let new: Vec<u8> = old.iter().map(|byte| !byte).collect();
    let mut shared = Shared::new_in(&sites[0], grain, &old)?;
    for (own, site) in (0u32..).zip(sites) {
        let (range, bytes) = (NdRange::of(&[OWNED_BYTES]), shared.argument(0));
        t.launch_on(site.queue(), &invert, &range, &[&bytes, &Value(owners as u32), &Value(own)])?;
    }
    sites.iter().try_for_each(|site| site.queue().flush())?;
    for index in (sites.len()..new.len()).step_by(owners) {
        shared.host.write(index, &new[index..=index]);
    }
    sharers.finish()?;
    shared.expect(t, "the bytes as the host sees them", &new)?;
    let copy = sharers.kernel(t, "copy_bytes")?;
    sites.iter().try_for_each(|site| {
        let mut out = Shared::new_in(site, grain, &old)?;
        let range = NdRange::of(&[new.len()]);
        t.launch_on(site.queue(), &copy, &range, &[&shared.argument(0), &out.argument(0)])?;
        out.expect(t, "the bytes as a kernel sees them", &new)
    })
}

pub fn wait_for_start(has_started: impl Fn() -> bool) {
    let began = Instant::now();
    while !has_started() && began.elapsed() < stretched(PATIENCE) {
        thread::yield_now();
    }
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
    let len = (FIRST_NODE + 3 * values.end) as usize;
    // SAFETY: the memory has this many aligned words, and the device keeps to the same protocol.
    let words: &[AtomicU32] = unsafe { slice::from_raw_parts(shared.at(0).0.cast(), len) };
    wait_for_start(|| words[0].load(SeqCst) != 0);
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
fn stacks(t: &Test<'_>, grain: Grain, reach: Reach) -> Result {
    let sharers = Sharers::new(t, reach, grain, Language::C20)?;
    let (push, tally) = (sharers.kernel(t, "push")?, sharers.kernel(t, "tally")?);
    let (own, by_devices) = (&sharers.sites[0], sharers.sites.len() as u32 * PUSHES);
    let values = by_devices + PUSHES;
    [1, 2, 37].into_iter().try_for_each(|stacks: u32| {
        t.variant(format!("stacks{stacks}"), || {
            let mut shared =
                Shared::new_in(own, grain, &vec![0u32; (FIRST_NODE + 3 * values) as usize])?;
            let mut counts = Shared::new_in(own, grain, &vec![0u32; values as usize])?;
            let (range, words) = (NdRange::of(&[PUSHES as usize]), shared.argument(0));
            for (first, site) in (0..by_devices).step_by(PUSHES as usize).zip(&sharers.sites) {
                t.launch_on(site.queue(), &push, &range, &[&words, &Value(stacks), &Value(first)])?;
                site.queue().flush()?;
            }
            // Values that it could not push are missed below.
            let _ = push_on_host(&shared, stacks, by_devices..values);
            sharers.finish()?;
            shared.access(|host| {
                t.expect_equal("the number of nodes", host.view().slice(0..1), &[values])
            })??;
            let range = NdRange::of(&[stacks as usize]);
            t.launch_on(
                own.queue(),
                &tally,
                &range,
                &[&words, &Value(values), &counts.argument(0)],
            )?;
            counts.expect(t, "how often each value is in its stack", &vec![1; values as usize])
        })
    })
}
