//! Counters in shared memory, from which many work-items draw numbers.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use fixtures::events::expect_to_complete;
use fixtures::kernels::{CommonProgram, SvmPointer, added, kernel, random_words};
use harness::cl::sys::*;
use harness::cl::{Host, NdRange, named, trace};
use harness::rules::prelude::*;
use harness::{Case, Language, Requirement, Result, Source, Test};

use super::concurrent::{ATOMICS, wait_for_start};
use super::memory::{GRAINS, Grain, Shared};
use super::sharers::{ALL_DEVICES, SEQ_CST};

const COUNTS: Rule = Rule {
    id: "svm.counter",
    text: "A device's own atomic functions work on shared virtual memory that has no \
           CL_MEM_SVM_ATOMICS, and through a pointer with the attribute nosvm.",
    section: opencl_c("specifying-attributes-of-variables"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const DRAW: &str = "
kernel void draw(volatile global uint *shared, volatile __attribute__((nosvm)) global uint *plain,
                 global uint *drawn) {
    atomic_inc(&drawn[atomic_inc(shared) % get_global_size(0)]);
    atomic_inc(&drawn[atomic_inc(plain) % get_global_size(0)]);
}";

/// The first word of `board` counts the notices, which follow it.
const POST: &str = "
kernel void post(global const uint *notices, volatile global atomic_uint *board) {
    uint place = atomic_fetch_add_explicit(board, 1u, memory_order_relaxed, memory_scope_device);
    atomic_exchange_explicit(board + 1 + place % get_global_size(0), notices[place % get_global_size(0)] + 1,
                             memory_order_relaxed, memory_scope_all_svm_devices);
}";

/// Each work-item also stores to a word of its own, after the first.
const ADVANCE: &str = "
kernel void advance(volatile global atomic_uintptr_t *words) {
    uintptr_t seen = atomic_load_explicit(words, memory_order_seq_cst, memory_scope_all_svm_devices);
    while (!atomic_compare_exchange_strong_explicit(words, &seen, seen + STEP, memory_order_seq_cst,
                                                    memory_order_relaxed, memory_scope_all_svm_devices)) {}
    atomic_store_explicit(words + 1 + get_global_id(0), STEP, memory_order_seq_cst, memory_scope_all_svm_devices);
}";

const ITEMS: usize = 16_385;

/// It changes both halves of a word, and often carries from one into the other.
const STEP: usize = usize::MAX / 7;

pub fn cases() -> Vec<Case> {
    let program = |text: &'static str| Source::new(text).language(Language::C20);
    let counter = |(name, grain): (&str, Grain)| {
        let tests: &[&str] = match grain {
            Grain::Coarse => &["coarse_grain_old_api", "coarse_grain_new_api"],
            Grain::Fine => &["fine_grain_buffers"],
            _ => &["fine_grain"],
        };
        let case = Case::new(format!("svm.counter.{name}"), COUNTS, move |t| draw(t, grain))
            .about(format!("Draws numbers from a counter in {name} memory, and one in a buffer."))
            .family("svm.counter")
            .requires([grain.requirement()])
            .common_program(program(DRAW));
        let claims = tests.iter().map(|test| format!("test_svm:svm_shared_address_space_{test}"));
        claims.fold(case, Case::khronos)
    };
    let wide = ["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"];
    let advancing = wide.into_iter().fold(program(ADVANCE), Source::extension);
    let atomics = [
        Case::new("svm.atomics.relaxed", ATOMICS, post)
            .about(
                "A kernel posts words with relaxed atomics, while the host only polls its status.",
            )
            .common_program(program(POST))
            .khronos("test_svm:svm_fine_grain_sync_buffers"),
        Case::new("svm.atomics.pointer_sized", ATOMICS, advance)
            .about("The host and a kernel add to one atomic_uintptr_t.")
            .requires(wide.map(Requirement::Extension))
            .requires([SEQ_CST])
            .common_program(advancing.define("STEP", "((uintptr_t)-1 / 7)"))
            .khronos("test_svm:svm_fine_grain_memory_consistency"),
    ];
    let atomics = atomics.map(|case| {
        case.family("svm.atomics").requires([Grain::Atomic.requirement(), ALL_DEVICES])
    });
    GRAINS.map(counter).into_iter().chain(atomics).collect()
}

fn draw(t: &Test<'_>, grain: Grain) -> Result {
    let (mut shared, plain) = (Shared::new(t, grain, &[0u32])?, t.input(&[0u32])?);
    let mut drawn = Shared::new(t, grain, &vec![0u32; ITEMS])?;
    let (kernel, range) = (kernel(t, "draw")?, NdRange::of(&[ITEMS]));
    t.launch(&kernel, &range, &[&shared.argument(0), &plain, &drawn.argument(0)])?;
    shared.expect(t, "the counter in shared memory", &[ITEMS as u32])?;
    t.expect_equal("the counter in a buffer", &t.read(&plain)?, &[ITEMS as u32])?;
    drawn.expect(t, "how often each number was drawn from the two", &vec![2; ITEMS])
}

fn post(t: &Test<'_>) -> Result {
    let (values, flags) =
        (random_words(t, 0, ITEMS), named!(CL_MEM_READ_ONLY | CL_MEM_SVM_FINE_GRAIN_BUFFER));
    // SAFETY: the values are written at once, and the memory is fine-grained.
    let mut notices: Host<u32> = unsafe { Host::shared((t.context, &t.queue), flags, ITEMS, 0) }?;
    notices.write(0, &values);
    let board = Shared::new(t, Grain::Atomic, &vec![0u32; 1 + ITEMS])?;
    let (kernel, range) = (kernel(t, "post")?, NdRange::of(&[ITEMS]));
    let event =
        t.launch(&kernel, &range, &[&SvmPointer(notices.address(0)), &board.argument(0)])?;
    t.queue.flush()?;
    expect_to_complete(t, "a flushed kernel", &event)?;
    let expected = [vec![ITEMS as u32], added(&values, 1)].concat();
    t.expect_equal("the count and the words, with no wait for the kernel", &board.host, &expected)
}

fn advance(t: &Test<'_>) -> Result {
    let mut words = Shared::new(t, Grain::Atomic, &vec![0usize; 1 + ITEMS])?;
    t.launch(&kernel(t, "advance")?, &NdRange::of(&[ITEMS]), &[&words.argument(0)])?;
    t.queue.flush()?;
    trace::declaration(include_str!("advance.c"));
    trace::statement(|| format!("advance_on_host({}, {ITEMS});", words.at(0).1));
    // SAFETY: the word is aligned, and the device uses it only atomically.
    let word = unsafe { AtomicUsize::from_ptr(words.at(0).0.cast()) };
    wait_for_start(|| word.load(SeqCst) != 0);
    (0..ITEMS).for_each(|_| _ = word.fetch_add(STEP, SeqCst));
    let expected = [vec![STEP.wrapping_mul(2 * ITEMS)], vec![STEP; ITEMS]].concat();
    words.expect(t, "the sum, and the word of each work-item", &expected)
}
