//! The errors that every recording function has, and those of contexts and immutable memory.

use fixtures::Site;
use fixtures::arguments::{handle, kept, kept_block};
use fixtures::command::table::{COMMANDS, Row as CommandRow, copying_kernel};
use fixtures::command::{Command, Kind, Operand, Prepared};
use fixtures::command_buffer::{
    KNOWN_SIGNATURES, MULTI_DEVICE, MUTABLE, MUTABLE_DISPATCH, Slot, SyncPoints, fit_site,
    is_since, updatable_fields,
};
use fixtures::errors::{Change, ValidCall, Variants, change, recorded_case, row, set, variants};
use fixtures::features;
use fixtures::features::IMMUTABLE;
use fixtures::memory::{Memory, Storage};
use fixtures::properties::{PropertyList, constant, number};
use harness::cl::arg::{Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{DescriptorArg, FormatArg, Host, Mem, create, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Test, set_arguments};

use super::creation::{ONE_QUEUE, kept_queue};
use crate::command_buffer::claims;

type Row = fixtures::errors::Row<Prepared>;

features! {
    HAS_PROPERTIES "the properties of recorded commands, of revision 0.9.5" |d, _| is_since(d, [0, 9, 5]);
    NOT_MUTABLE OnlyFor "a device without cl_khr_command_buffer_mutable_dispatch"
        |d, _| Ok(!MUTABLE.is_met_by(d)?);
}

/// A row of `COMMANDS` for each function, and how the names of Khronos's tests of it begin.
const FUNCTIONS: [(&str, &str); 11] = [
    ("copy_buffer", "command_buffer_command_copy_buffer"),
    ("copy_buffer_rect", "command_buffer_command_copy_buffer"),
    ("fill_buffer", "command_buffer_command_fill_buffer"),
    ("copy_image_2d", "command_buffer_copy_image"),
    ("copy_image_2d_to_buffer", "command_buffer_command_copy_image"),
    ("copy_buffer_to_image_2d", "command_buffer_command_copy_image"),
    ("fill_image", "command_buffer_command_fill_image"),
    ("svm_copy", "command_buffer_command_svm"),
    ("svm_fill", "command_buffer_command_svm"),
    ("kernel", "command_ndrange_kernel"),
    ("barrier", "command_buffer_barrier"),
];

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (name, stem) in FUNCTIONS {
        let command: &'static CommandRow =
            COMMANDS.iter().find(|row| row.name == name).expect("there is such a row");
        let valid = ValidCall::new(command.kind.function(), move |t| command.prepare(t));
        for row in rows(command) {
            let tests = khronos_tests(command.kind, stem, row.name);
            let khronos = if tests.is_empty() { Khronos::Not } else { Khronos::Also };
            let case = recorded_case(command.kind, &valid, Row { khronos, ..row })
                .requires(command.requirements());
            let case = if command.kind.is_launch() { case.program(copying_kernel()) } else { case };
            cases.push(claims(case, &tests));
        }
    }
    cases
}

/// Khronos names the tests of one error differently from one function to the next.
fn khronos_tests(kind: Kind, stem: &str, row: &str) -> String {
    use Kind::*;
    // Its two sets of tests of images are told apart only by the word "command".
    let stems = match kind {
        CopyImageToBuffer => vec!["command_buffer_copy_image", stem],
        CopyBufferToImage if row != "immutable" => Vec::new(),
        _ => vec![stem],
    };
    let is_plain = |stem: &str| stem.contains("command_copy");
    let test = |stem: &str| {
        let ending = match (row, kind) {
            ("given_queue", NdRangeKernel) => {
                return Some("negative_command_ndrange_queue_not_null".into());
            }
            ("given_queue", Barrier) => "not_null_queue",
            ("given_queue", _) => "queue_not_null",
            ("finalized", NdRangeKernel) => "command_buffer_finalized",
            ("finalized", Barrier) => "buffer_finalized",
            ("finalized", _) => "finalized_command_buffer",
            ("null_command_buffer" | "only_queue", _) => "invalid_command_buffer",
            ("mutable_handle", _) => "mutable_handle_not_null",
            ("sync_point_count" | "unknown_sync_point", _) => "sync_points_null_or_num_zero",
            ("invalid_property" | "unknown_field", NdRangeKernel) => "invalid_properties",
            ("foreign_kernel" | "foreign_unset_kernel", _) => "with_different_context",
            ("foreign_memory", _) if is_plain(stem) => "different_contexts",
            ("foreign_memory", _) => "context_not_same",
            ("immutable", _) => {
                let test = match kind {
                    CopyBuffer => "copy_to_immutable_buffer",
                    CopyBufferRect => "copy_to_immutable_buffer_rect",
                    CopyImage => "copy_to_immutable_image",
                    CopyImageToBuffer => "copy_image_to_immutable_buffer",
                    CopyBufferToImage => "copy_buffer_to_immutable_image",
                    FillBuffer => "fill_immutable_buffer",
                    _ => "fill_immutable_image",
                };
                return Some(format!("negative_{test}"));
            }
            _ => return None,
        };
        Some(format!("negative_{stem}_{ending}"))
    };
    let mut tests: Vec<String> = stems.into_iter().filter_map(test).collect();
    tests.dedup();
    tests.join(" ")
}

fn slot(call: &mut Prepared) -> &mut Slot {
    call.command.submission.slot.as_mut().expect("the call records")
}

fn with_queue(site: fn(&Test<'_>, &Slot) -> Result<Site>) -> Change<Prepared> {
    change(move |t, call| {
        let queue = kept_queue(t, site(t, slot(call))?);
        set(&mut slot(call).queue, queue)
    })
}

#[rustfmt::skip]
fn rows(command: &'static CommandRow) -> Vec<Row> {
    let is_launch = command.kind.is_launch();
    let mut rows = vec![
        Row { name: "null_command_buffer", when: "command_buffer is NULL", codes: &[CL_INVALID_COMMAND_BUFFER_KHR],
            change: change(|_, call| slot(call).command_buffer = Pointer::null()), ..row() },
        Row { name: "finalized", when: "command_buffer has been finalized", codes: &[CL_INVALID_OPERATION],
            change: change(|_, call| -> Result { Ok(slot(call).recording.finalize()?) }), ..row() },
        Row { name: "given_queue", codes: &[CL_INVALID_COMMAND_QUEUE], requires: &[ONE_QUEUE],
            when: "command_queue is not NULL, without cl_khr_command_buffer_multi_device",
            change: with_queue(|_, slot| Ok(slot.recording.site.clone())), ..row() },
        Row { name: "other_queue", when: "command_queue is not one that command_buffer was created with",
            codes: &[CL_INVALID_COMMAND_QUEUE], requires: &[MULTI_DEVICE],
            change: with_queue(|t, _| fit_site(&Site::of(t)?, 0)), ..row() },
        Row { name: "foreign_queue", when: "command_queue is of another context",
            codes: &[CL_INVALID_CONTEXT, CL_INVALID_COMMAND_QUEUE], requires: &[MULTI_DEVICE],
            change: with_queue(|t, _| fit_site(&Site::apart(t)?, 0)), ..row() },
        Row { name: "sync_point_count", when: "only one of sync_point_wait_list and its length is given",
            codes: &[CL_INVALID_SYNC_POINT_WAIT_LIST_KHR], change: variants(sync_point_counts), ..row() },
        Row { name: "unknown_sync_point", when: "it waits for a sync-point, and no command has been recorded",
            codes: &[CL_INVALID_SYNC_POINT_WAIT_LIST_KHR],
            change: variants(|v| [0, 1, cl_uint::MAX].into_iter().try_for_each(|value| {
                v.refuses(value, |call| slot(call).wait_list = SyncPoints::of([Spelled(value, value.to_string())]))
            })), ..row() },
        Row { name: "invalid_property", when: "a property is not valid", codes: &[CL_INVALID_VALUE],
            requires: if is_launch { &[] } else { &[HAS_PROPERTIES] },
            change: change(|_, call| slot(call).properties = PropertyList::of([number(0xFED), number(1)])),
            ..row() },
        Row { name: "mutable_handle", when: "mutable_handle is not NULL", codes: &[CL_INVALID_VALUE],
            requires: if is_launch { &[NOT_MUTABLE] } else { &[] },
            change: change(|t, call| slot(call).mutable_handle = kept_block(t, Host::<usize>::new(1))),
            ..row() },
    ];
    if is_launch {
        rows.extend([
            Row { name: "foreign_kernel", when: "kernel is of another context", codes: &[CL_INVALID_CONTEXT],
                change: change(foreign_kernel), ..row() },
            Row { name: "foreign_unset_kernel", when: "kernel is of another context, and has no argument set",
                codes: &[CL_INVALID_CONTEXT, CL_INVALID_KERNEL_ARGS], khronos_code: Some(CL_INVALID_CONTEXT),
                change: change(|t, call: &mut Prepared| {
                    set(&mut call.command.kernel, kept(t, t.kernel_in(Site::foreign(t)?.context(), "copy")?))
                }), ..row() },
            Row { name: "unknown_field", when: "the updatable fields have an unknown bit, and an unknown property follows",
                codes: &[CL_INVALID_VALUE, CL_INVALID_OPERATION], khronos_code: Some(CL_INVALID_VALUE),
                change: change(|_, call| {
                    let name = constant(named!(CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR));
                    slot(call).properties = PropertyList::of([name, number(1 << 27), number(0xFED), number(1)])
                }), ..row() },
            Row { name: "unset_argument", when: "an argument of kernel is not set, and cannot be set later",
                codes: &[CL_INVALID_KERNEL_ARGS], change: change(unset_argument), ..row() },
        ]);
    } else if command.kind == Kind::Barrier {
        rows.push(Row { name: "only_queue", when: "command_buffer is NULL, and command_queue is not",
            codes: &[CL_INVALID_COMMAND_BUFFER_KHR, CL_INVALID_COMMAND_QUEUE],
            khronos_code: Some(CL_INVALID_COMMAND_BUFFER_KHR),
            change: change(|_, call| {
                let slot = slot(call);
                (slot.command_buffer, slot.queue) = (Pointer::null(), handle(slot.recording.site.queue()))
            }), ..row() });
    } else if !matches!(command.kind, Kind::SvmMemcpy | Kind::SvmMemFill) {
        rows.extend([
            Row { name: "foreign_memory", when: "a memory object is of another context",
                codes: &[CL_INVALID_CONTEXT], change: variants(move |v| foreign_memory(v, command)), ..row() },
            Row { name: "immutable", when: "it would change a memory object of CL_MEM_IMMUTABLE_EXT",
                codes: &[CL_INVALID_OPERATION], requires: &[IMMUTABLE], change: change(immutable), ..row() },
        ]);
    }
    rows
}

fn sync_point_counts(v: &Variants<'_, Prepared>) -> Result {
    v.refuses("no_list", |call| slot(call).wait_list.count = 1)?;
    v.refuses("no_count", |call| {
        slot(call).wait_list = SyncPoints::of([Spelled(1, "1".into())]);
        slot(call).wait_list.count = 0;
    })?;
    if v.t.has(KNOWN_SIGNATURES)? {
        v.refuses("no_count_of_valid", |call| {
            let slot = slot(call);
            let barrier = Command::bare(Kind::Barrier, &slot.recording.site);
            slot.wait_list = SyncPoints::of([slot.recording.record(&barrier, &[])?.value()]);
            set(&mut slot.wait_list.count, 0)
        })?;
    }
    Ok(())
}

fn foreign_memory(v: &Variants<'_, Prepared>, command: &CommandRow) -> Result {
    let other = Site::foreign(v.t)?;
    let replace = |operand: &mut Operand, like: &Memory| {
        let memory = Memory::new(v.t, &other, like.storage, like.bytes())?;
        set(&mut operand.memory, kept(v.t, memory.object().retain()?))
    };
    if command.src != Storage::Host {
        v.refuses("src", |call| replace(&mut call.command.src, &call.src))?;
        v.refuses("both", |call| {
            replace(&mut call.command.src, &call.src)?;
            replace(&mut call.command.dst, &call.dst)
        })?;
    }
    v.refuses("dst", |call| replace(&mut call.command.dst, &call.dst))
}

fn foreign_kernel(t: &Test<'_>, call: &mut Prepared) -> Result {
    let site = Site::foreign(t)?;
    let kernel = t.kernel_in(site.context(), "copy")?;
    let memory = Memory::new(t, &site, Storage::BUFFER, call.src.bytes())?;
    set_arguments(&kernel, &[&memory, &memory])?;
    t.keep_alive(memory);
    set(&mut call.command.kernel, kept(t, kernel))
}

fn unset_argument(t: &Test<'_>, call: &mut Prepared) -> Result {
    let kernel = t.kernel("copy")?;
    set_arguments(&kernel, &[&call.src])?;
    // From 0.9.5 on, arguments that can be updated may be left for later.
    if MUTABLE_DISPATCH.revision(t.device)? >= Some([0, 9, 5]) {
        let fields = updatable_fields(t.device)? & !CL_MUTABLE_DISPATCH_ARGUMENTS_KHR;
        let name = constant(named!(CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR));
        slot(call).properties = PropertyList::of([name, number(fields)]);
    }
    set(&mut call.command.kernel, kept(t, kernel))
}

fn immutable(t: &Test<'_>, call: &mut Prepared) -> Result {
    let flags = fixtures::arguments::memory_flags(CL_MEM_IMMUTABLE_EXT | CL_MEM_COPY_HOST_PTR);
    let mut contents = Host::of(call.dst.bytes());
    let (bytes, host_ptr) = (call.dst.bytes().len(), contents.pointer());
    // SAFETY: the block is as large as the object, and is copied before the call returns.
    let object: Mem = unsafe {
        match call.dst.storage.image_size() {
            None => create!(clCreateBuffer(t.context, flags, bytes, host_ptr)),
            Some(size) => {
                let format = FormatArg::new(named!(CL_RGBA), named!(CL_UNSIGNED_INT8));
                let descriptor = DescriptorArg::new(CL_MEM_OBJECT_IMAGE2D, size, None);
                create!(clCreateImage(t.context, flags, &format, &descriptor, host_ptr))
            }
        }
    }?;
    set(&mut call.command.dst.memory, kept(t, object))
}
