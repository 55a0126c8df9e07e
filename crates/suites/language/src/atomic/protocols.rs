//! The table of litmus tests: what an item does in a round, and what may come of that.

use harness::Requirement;

use super::outcomes::{self, Outcomes};
use super::support::{ACQ_REL, DEVICE, SEQ_CST, SEQ_CST_FENCES};
use crate::common::{Line, here};

#[derive(Clone, Copy)]
pub struct Protocol {
    pub name: &'static str,
    /// Statements for `ROUND` in `litmus.cl`, in the shorthand of [`MACROS`].
    pub round: &'static str,
    pub allowed: Outcomes,
    pub requires: &'static [Requirement],
    /// Whether a local flag carries a global message, as it does between two fences with both flags.
    pub is_bridged: bool,
    /// Whether it takes scopes beyond the work-group.
    pub is_wide: bool,
    pub line: Line,
}

/// Shorthand in a round. Each is replaced as text, since it uses the parameters of `ROUND`.
pub const MACROS: [(&str, &str); 5] = [
    ("SEND", "sent[i - 1] = i"),
    ("RECEIVE", "also = seen - 1 < rounds ? received[seen - 1] : 0"),
    ("READ_BACK", "also = atomic_load_explicit(mine, memory_order_relaxed, SCOPE)"),
    ("FENCE(", "atomic_work_item_fence(FLAGS, memory_order_"),
    ("@", "memory_order_"),
];

#[track_caller]
const fn row(
    name: &'static str,
    allowed: Outcomes,
    requires: &'static [Requirement],
    round: &'static str,
) -> Protocol {
    Protocol { name, round, allowed, requires, is_bridged: false, is_wide: true, line: here() }
}

#[track_caller]
const fn message(
    name: &'static str,
    requires: &'static [Requirement],
    round: &'static str,
) -> Protocol {
    row(name, outcomes::MESSAGE_PASSING, requires, round)
}

impl Protocol {
    const fn bridged(self) -> Protocol {
        Protocol { is_bridged: true, ..self }
    }

    const fn narrow(self) -> Protocol {
        Protocol { is_wide: false, ..self }
    }
}

pub const PROTOCOLS: [Protocol; 17] = [
    message(
        "message_passing.acq_rel",
        &[ACQ_REL],
        "SEND; atomic_store_explicit(mine, i, @release, SCOPE);
         seen = atomic_load_explicit(theirs, @acquire, SCOPE); RECEIVE;",
    ),
    message(
        "message_passing.seq_cst",
        &[SEQ_CST],
        "SEND; atomic_store_explicit(mine, i, @seq_cst, SCOPE);
         seen = atomic_load_explicit(theirs, @seq_cst, SCOPE); RECEIVE;",
    ),
    message(
        "message_passing.read_modify_write",
        &[ACQ_REL],
        "SEND; atomic_exchange_explicit(mine, i, @acq_rel, SCOPE);
         seen = atomic_fetch_or_explicit(theirs, 0u, @acq_rel, SCOPE); RECEIVE;",
    ),
    message(
        "message_passing.failed_exchange",
        &[ACQ_REL],
        "SEND; atomic_fetch_add_explicit(mine, 1u, @release, SCOPE); seen = ~0u;
         atomic_compare_exchange_strong_explicit(theirs, &seen, 0u, @acquire, @acquire, SCOPE);
         RECEIVE;",
    ),
    message(
        "message_passing.fences",
        &[],
        "SEND; FENCE(release, SCOPE); atomic_store_explicit(mine, i, @relaxed, SCOPE);
         seen = atomic_load_explicit(theirs, @relaxed, SCOPE); FENCE(acquire, SCOPE); RECEIVE;",
    )
    .bridged(),
    message(
        "message_passing.seq_cst_fences",
        &[SEQ_CST_FENCES],
        "SEND; FENCE(seq_cst, SCOPE); atomic_store_explicit(mine, i, @relaxed, SCOPE);
         seen = atomic_load_explicit(theirs, @relaxed, SCOPE); FENCE(seq_cst, SCOPE); RECEIVE;",
    )
    .bridged(),
    message(
        "message_passing.fence_to_acquire",
        &[ACQ_REL],
        "SEND; FENCE(acq_rel, SCOPE); atomic_store_explicit(mine, i, @relaxed, SCOPE);
         seen = atomic_load_explicit(theirs, @acquire, SCOPE); RECEIVE;",
    ),
    message(
        "message_passing.release_to_fence",
        &[ACQ_REL],
        "SEND; atomic_store_explicit(mine, i, @release, SCOPE);
         seen = atomic_load_explicit(theirs, @relaxed, SCOPE); FENCE(acq_rel, SCOPE); RECEIVE;",
    ),
    message(
        "message_passing.mem_fence",
        &[],
        "SEND; if (i % 2) mem_fence(FLAGS); else write_mem_fence(FLAGS);
         atomic_store_explicit(mine, i, @relaxed, SCOPE);
         seen = atomic_load_explicit(theirs, @relaxed, SCOPE);
         if (i % 3) mem_fence(FLAGS); else read_mem_fence(FLAGS); RECEIVE;",
    )
    .bridged()
    .narrow(),
    row(
        "store_buffering.seq_cst",
        outcomes::STORE_BUFFERING,
        &[SEQ_CST],
        "atomic_store_explicit(mine, i, @seq_cst, SCOPE);
         seen = atomic_load_explicit(theirs, @seq_cst, SCOPE); READ_BACK;",
    ),
    row(
        "store_buffering.default",
        outcomes::STORE_BUFFERING,
        &[SEQ_CST, DEVICE],
        "atomic_store(mine, i); seen = atomic_load(theirs); also = atomic_load(mine);",
    ),
    row(
        "store_buffering.fences",
        outcomes::STORE_BUFFERING,
        &[SEQ_CST_FENCES],
        "atomic_store_explicit(mine, i, @relaxed, SCOPE); FENCE(seq_cst, SCOPE);
         seen = atomic_load_explicit(theirs, @relaxed, SCOPE); READ_BACK;",
    ),
    row(
        "load_buffering.acq_rel",
        outcomes::LOAD_BUFFERING,
        &[ACQ_REL],
        "seen = atomic_load_explicit(theirs, @acquire, SCOPE);
         atomic_store_explicit(mine, i, @release, SCOPE); READ_BACK;",
    ),
    row(
        "load_buffering.seq_cst",
        outcomes::LOAD_BUFFERING,
        &[SEQ_CST],
        "seen = atomic_load_explicit(theirs, @seq_cst, SCOPE);
         atomic_store_explicit(mine, i, @seq_cst, SCOPE); READ_BACK;",
    ),
    row(
        "load_buffering.fences",
        outcomes::LOAD_BUFFERING,
        &[],
        "seen = atomic_load_explicit(theirs, @relaxed, SCOPE); FENCE(acq_rel, SCOPE);
         atomic_store_explicit(mine, i, @relaxed, SCOPE); READ_BACK;",
    ),
    row(
        "coherence.two_reads",
        outcomes::TWO_READS,
        &[],
        "atomic_store_explicit(mine, i, @relaxed, SCOPE); FENCE(relaxed, SCOPE);
         seen = atomic_load_explicit(theirs, @relaxed, SCOPE);
         also = atomic_load_explicit(theirs, @relaxed, SCOPE);",
    ),
    row(
        "coherence.two_writers",
        outcomes::TWO_WRITERS,
        &[],
        "atomic_store_explicit(common, 2 * i + role, @relaxed, SCOPE);
         seen = atomic_load_explicit(common, @relaxed, SCOPE); also = 0;",
    ),
];
