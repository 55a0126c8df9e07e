//! Commands on shared virtual memory that must be refused.

use fixtures::Site;
use fixtures::arguments::List;
use fixtures::command::{Command, Kind, Prepared};
use fixtures::errors::{
    Change, ValidCall, Variants, change, enqueue_rows, failed_event_row, inherited_cases, row,
    variants,
};
use fixtures::features::{NO_SVM, SVM};
use fixtures::memory::Storage;
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::waits::{BYTES, SIZE, prepare};

type Row = fixtures::errors::Row<Prepared>;

const UNKNOWN_FLAG: cl_bitfield = 1 << 20;

/// The defaults of a row that expects `CL_INVALID_VALUE`.
#[track_caller]
fn invalid_value() -> Row {
    Row { codes: &[CL_INVALID_VALUE], ..row() }
}

fn with(edit: fn(&mut Command)) -> Change<Prepared> {
    change(move |_, prepared: &mut Prepared| edit(&mut prepared.command))
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let memcpy = vec![
        Row { name: "null_target", when: "dst_ptr is NULL",
              change: with(|c| c.dst.memory = Pointer::null()), ..invalid_value() },
        Row { name: "null_source", when: "src_ptr is NULL",
              change: with(|c| c.src.memory = Pointer::null()), ..invalid_value() },
        Row { name: "overlap", when: "the two ranges overlap", codes: &[CL_MEM_COPY_OVERLAP],
              khronos: Khronos::Also, claims: &["test_svm:svm_negative_memcpy_overlap"],
              change: variants(overlaps), ..row() },
    ];
    let fill = vec![
        Row { name: "null_target", when: "svm_ptr is NULL",
              change: with(|c| c.dst.memory = Pointer::null()), ..invalid_value() },
        Row { name: "misaligned_target", when: "svm_ptr is not aligned to pattern_size",
              change: with(|c| c.dst.origin[0] = 2), ..invalid_value() },
        Row { name: "null_pattern", when: "pattern is NULL",
              change: with(|c| c.pattern = None), ..invalid_value() },
        Row { name: "empty_pattern", when: "pattern_size is 0",
              change: with(|c| c.pattern_size = 0), ..invalid_value() },
        Row { name: "odd_pattern", when: "pattern_size is 3",
              change: with(|c| (c.pattern_size, c.region[0]) = (3, 96)), ..invalid_value() },
        Row { name: "long_pattern", when: "pattern_size is 256",
              change: with(|c| c.set_pattern(&[1; 256])), ..invalid_value() },
        Row { name: "partial_pattern", when: "size is no multiple of pattern_size",
              change: with(|c| c.region[0] = 6), ..invalid_value() },
    ];
    let null_pointer =
        Row { name: "null_pointer", when: "svm_ptr is NULL",
              change: with(|c| c.src.memory = Pointer::null()), ..invalid_value() };
    let map = vec![
        null_pointer.clone(),
        Row { name: "zero_size", when: "size is 0",
              change: with(|c| c.region[0] = 0), ..invalid_value() },
        Row { name: "unknown_flag", when: "map_flags has an unknown bit",
              change: with(|c| c.flags = UNKNOWN_FLAG), ..invalid_value() },
        Row { name: "exclusive_flags",
              when: "map_flags has both CL_MAP_READ and CL_MAP_WRITE_INVALIDATE_REGION",
              change: with(|c| c.flags |= CL_MAP_WRITE_INVALIDATE_REGION), ..invalid_value() },
    ];
    let list = vec![
        Row { name: "zero_count", when: "num_svm_pointers is 0, and svm_pointers is not NULL",
              change: with(|c| c.list.count = 0), ..invalid_value() },
        Row { name: "null_list", when: "svm_pointers is NULL, and num_svm_pointers is not 0",
              change: with(|c| c.list.items.clear()), ..invalid_value() },
    ];
    let migrate = vec![
        Row { name: "unknown_flag", when: "flags has an unknown bit", binds: Binds::Since(3, 1),
              change: with(|c| c.flags = UNKNOWN_FLAG), ..invalid_value() },
        Row { name: "long_range", when: "a range is longer than its allocation",
              change: with(|c| c.region[0] = BYTES + 1), ..invalid_value() },
        Row { name: "late_range", when: "a range starts at the last byte of its allocation",
              change: with(|c| c.list = List::of([c.dst.memory.offset(BYTES - 1)])),
              ..invalid_value() },
    ];
    let recorded = [(Kind::SvmMemcpy, &memcpy), (Kind::SvmMemFill, &fill)]
        .map(|(kind, rows)| inherited_cases(kind, &valid(kind), rows));
    let enqueued = [
        cases_of("memcpy", Kind::SvmMemcpy, memcpy),
        cases_of("fill", Kind::SvmMemFill, fill),
        cases_of("map", Kind::SvmMap, map),
        cases_of("unmap", Kind::SvmUnmap, vec![null_pointer]),
        cases_of("migrate", Kind::SvmMigrate, [list.clone(), migrate].concat()),
        cases_of("free", Kind::SvmFree, list),
    ].into_iter().flatten().map(|case| case.family("svm.command_error"));
    enqueued.chain(recorded.into_iter().flatten()).collect()
}

fn valid(kind: Kind) -> ValidCall<Prepared> {
    ValidCall::new(kind.function(), move |t| prepare(t, &Site::of(t)?, Storage::COARSE_SVM, kind))
}

/// Adds to `rows` those that the commands have in common.
fn cases_of(word: &str, kind: Kind, mut rows: Vec<Row>) -> Vec<Case> {
    let (prefix, function) = (format!("svm.command_error.{word}"), kind.function());
    // No error is defined for a free that waits for another context's event.
    rows.extend(enqueue_rows(if kind == Kind::SvmFree { &[("foreign_event", "")] } else { &[] }));
    let mut cases = valid(kind).cases(&prefix, rows);
    if kind.can_block() {
        let blocking = ValidCall::new(function, move |t| {
            let mut prepared = prepare(t, &Site::apart(t)?, Storage::COARSE_SVM, kind)?;
            prepared.command.blocking = true;
            Ok(prepared)
        });
        cases.extend(blocking.cases(&prefix, [failed_event_row()]));
    }
    let unsupported = Row {
        name: "unsupported",
        when: "the device has no shared virtual memory",
        codes: match kind {
            // Its range lies in no allocation of `clSVMAlloc` either.
            Kind::SvmMigrate => &[CL_INVALID_OPERATION, CL_INVALID_VALUE],
            _ => &[CL_INVALID_OPERATION],
        },
        requires: &[NO_SVM],
        khronos: Khronos::Also,
        khronos_code: Some(CL_INVALID_OPERATION),
        has_valid_call: false,
        ..row()
    };
    let cases = cases.into_iter().map(|case| case.requires([SVM]).requires(kind.requirement()));
    let without_svm = ValidCall::new(function, move |t| on_host_memory(t, kind));
    cases.chain(without_svm.cases(&prefix, [unsupported])).collect()
}

fn on_host_memory(t: &Test<'_>, kind: Kind) -> Result<Prepared> {
    // Preparing an unmap would make a map, which such a device refuses.
    let prepared_as = if kind.is_unmap() { Kind::SvmMap } else { kind };
    let mut prepared = prepare(t, &Site::of(t)?, Storage::Host, prepared_as)?;
    prepared.command.kind = kind;
    if kind == Kind::SvmFree {
        // A driver that took the call must not free our memory.
        prepared.command.list = List::default();
    }
    Ok(prepared)
}

fn overlaps(v: &Variants<'_, Prepared>) -> Result {
    for (src, dst) in [(0, 0), (0, SIZE / 2), (SIZE / 2, 0), (0, SIZE - 1), (SIZE - 1, 0)] {
        v.refuses(format!("src{src}-dst{dst}"), |Prepared { command, .. }| {
            (command.blocking, command.src.memory) = (true, command.dst.memory.clone());
            (command.src.origin[0], command.dst.origin[0]) = (src, dst);
        })?;
    }
    Ok(())
}
