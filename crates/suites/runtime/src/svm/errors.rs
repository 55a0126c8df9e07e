//! Calls of shared virtual memory that must be refused.

use harness::cl::arg::{Named, Pointer, Pointers, Properties};
use harness::cl::sys::*;
use harness::cl::{Context, Event, Host, call, named};
use harness::{Case, Requirement, Result, Test};

use super::command::{BYTES, COMMANDS, Call, Command, Rig, SIZE};
use super::memory::{
    BUFFERS_ONLY, Grain, NO_SHARING, Shared, declare_pointers, declare_system, set_pointer,
};
use super::{SHARING, claim, source};
use crate::kernel::route::{DETOURS, Detour, INVALID_HANDLES, Route};
use crate::kernel::stamp::Stamp;
use crate::kernel::{ARGUMENTS, Sharing, kernel, null};
use crate::only_warn;

const SET_POINTER: &str = "clSetKernelArgSVMPointer";
const SET_INFO: &str = "clSetKernelExecInfo";

type Spoil = fn(&mut Call, &Shared<u8>);

const BAD_VALUES: [(Command, &str, Spoil); 21] = [
    (Command::Memcpy, "null_target", |call, _| call.target = null()),
    (Command::Memcpy, "null_source", |call, _| call.source = null()),
    (Command::Fill, "null_target", |call, _| call.target = null()),
    (Command::Fill, "misaligned_target", |call, memory| call.target = memory.at(2)),
    (Command::Fill, "null_pattern", |call, _| call.source = null()),
    (Command::Fill, "empty_pattern", |call, _| call.pattern_size = 0),
    (Command::Fill, "odd_pattern", |call, _| (call.pattern_size, call.size) = (3, 96)),
    (Command::Fill, "long_pattern", |call, _| call.pattern_size = 256),
    (Command::Fill, "partial_pattern", |call, _| call.size = 6),
    (Command::Map, "null_pointer", |call, _| call.target = null()),
    (Command::Map, "zero_size", |call, _| call.size = 0),
    (Command::Map, "unknown_flag", |call, _| call.flags = 1 << 20),
    (Command::Map, "exclusive_flags", |call, _| call.flags |= CL_MAP_WRITE_INVALIDATE_REGION),
    (Command::Unmap, "null_pointer", |call, _| call.target = null()),
    (Command::Migrate, "zero_count", |call, _| call.count = 0),
    (Command::Migrate, "null_list", |call, _| call.list = Pointers::default()),
    (Command::Migrate, "unknown_flag", |call, _| call.flags = 1 << 20),
    (Command::Migrate, "long_range", |call, _| call.size = BYTES + 1),
    (Command::Migrate, "late_range", |call, memory| {
        call.list = Pointers::of([memory.at(BYTES - 1)])
    }),
    (Command::Free, "zero_count", |call, _| call.count = 0),
    (Command::Free, "null_list", |call, _| call.list = Pointers::default()),
];

fn bare_case(
    command: Command,
    name: &str,
    code: cl_int,
    body: impl Fn(&Test<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    let (segment, function, _) = command.names();
    let case = Case::new(format!("svm.command_error.{segment}.{name}"), SHARING, body);
    case.family("svm.command_error").provokes(function, code)
}

fn command_case(
    command: Command,
    name: &str,
    code: cl_int,
    provoke: impl Fn(&Test<'_>, &Rig) -> Result + Send + Sync + 'static,
) -> Case {
    let case = bare_case(command, name, code, move |t| {
        let new_rig = || Rig::new(t, (t.context, &t.queue), Grain::Coarse, command);
        let valid = new_rig()?;
        valid.call.make()?;
        valid.expect_done(t)?;
        let rig = new_rig()?;
        let verdict = provoke(t, &rig);
        rig.expect_unchanged(t, verdict)
    });
    case.requires(command.requirements())
}

fn command_cases(command: Command) -> Vec<Case> {
    let mut cases = Vec::new();
    // No error is defined for a free that waits for another context's event.
    for (name, detour, code) in
        DETOURS.into_iter().filter(|row| (command, row.1) != (Command::Free, Detour::ForeignEvent))
    {
        cases.push(command_case(command, name, code, move |t, rig| {
            detour.expect_refusal(t, code, |route| {
                let mut call = rig.call.clone();
                call.route = route;
                call.make()
            })
        }));
    }
    for (_, name, spoil) in BAD_VALUES.into_iter().filter(|row| row.0 == command) {
        cases.push(command_case(command, name, CL_INVALID_VALUE, move |t, rig| {
            let mut call = rig.call.clone();
            spoil(&mut call, &rig.memory);
            t.expect_error(name.replace('_', " "), &[CL_INVALID_VALUE], || call.make())
        }));
    }
    if matches!(command, Command::Memcpy | Command::Map) {
        let code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        cases.push(
            bare_case(command, "failed_event", code, move |t| failed_event(t, command))
                .requires(command.requirements()),
        );
    }
    let case =
        bare_case(command, "unsupported", CL_INVALID_OPERATION, move |t| unsupported(t, command));
    cases.push(case.requires([Requirement::Feature(&NO_SHARING)]));
    cases
}

fn overlap(t: &Test<'_>, rig: &Rig) -> Result {
    [(0, 0), (0, SIZE / 2), (SIZE / 2, 0), (0, SIZE - 1), (SIZE - 1, 0)].into_iter().try_for_each(
        |(from, to)| {
            let mut call = rig.call.clone();
            (call.blocking, call.source, call.target) =
                (named!(CL_TRUE), rig.memory.at(from), rig.memory.at(to));
            t.expect_error(
                format_args!("{SIZE} bytes from offset {from} to {to}"),
                &[CL_MEM_COPY_OVERLAP],
                || call.make(),
            )
        },
    )
}

/// A failed event may leave its context unusable, so nothing is checked or freed afterwards.
fn failed_event(t: &Test<'_>, command: Command) -> Result {
    let context = Context::new(t.device, &Properties::default())?;
    let queue = context.queue(t.device, named!(0))?;
    let blocking_on = |status: cl_int| -> Result<(Rig, Event)> {
        let (mut rig, event) =
            (Rig::new(t, (&context, &queue), Grain::Coarse, command)?, Event::user(&context)?);
        event.set_status(status)?;
        (rig.call.blocking, rig.call.route) = (named!(CL_TRUE), Route::new(&queue, &[&event]));
        Ok((rig, event))
    };
    let (valid, _complete) = blocking_on(CL_COMPLETE)?;
    valid.call.make()?;
    valid.expect_done(t)?;
    let failed = std::mem::ManuallyDrop::new(blocking_on(-1)?);
    let code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    t.expect_error("a blocking command after a failed event", &[code], || failed.0.call.make())
}

fn unsupported(t: &Test<'_>, command: Command) -> Result {
    let mut rig = Rig::new(t, (t.context, &t.queue), Grain::Host, command)?;
    let mut codes = vec![CL_INVALID_OPERATION];
    match command {
        Command::Free => (rig.call.count, rig.call.list) = (0, Pointers::default()),
        Command::Migrate => codes.push(CL_INVALID_VALUE),
        _ => {}
    }
    let verdict =
        t.expect_error("a device without shared virtual memory", &codes, || rig.call.make());
    rig.expect_unchanged(t, verdict)
}

/// `provoke` gets a kernel and a pointer that is valid for it, if the device has any.
fn set_case(
    function: &'static str,
    name: &str,
    code: cl_int,
    provoke: impl Fn(&Test<'_>, &Stamp, Pointer) -> Result + Send + Sync + 'static,
) -> Case {
    let is_shared = name != "unsupported";
    let body = move |t: &Test<'_>| {
        let memory = Shared::new(t, if is_shared { Grain::Coarse } else { Grain::Host }, &[0u32])?;
        let stamp = Stamp::new(t)?;
        if is_shared {
            set_pointer(&kernel(t, "stamp")?, 0, memory.at(0))?;
            declare_pointers(&stamp.kernel, &[memory.at(0)])?;
        }
        provoke(t, &stamp, memory.at(0))?;
        stamp.expect_intact(t)
    };
    let segment = if function == SET_POINTER { "pointer" } else { "exec_info" };
    Case::new(format!("svm.set_error.{segment}.{name}"), ARGUMENTS, body)
        .family("svm.set_error")
        .requires([if is_shared {
            Grain::Coarse.requirement()
        } else {
            Requirement::Feature(&NO_SHARING)
        }])
        .provokes(function, code)
        .sharing(source())
}

fn bad_info(t: &Test<'_>, stamp: &Stamp, pointer: Pointer) -> Result {
    let mut value = Host::of(&[0usize; 2]);
    value.write_pointer(0, pointer);
    let (pointers, system) =
        (named!(CL_KERNEL_EXEC_INFO_SVM_PTRS), named!(CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM));
    let rows: [(&str, Named<cl_uint>, usize, Pointer); 4] = [
        ("unknown_name", named!(0x10FF), size_of::<usize>(), value.address(0)),
        ("null_value", pointers, size_of::<usize>(), null()),
        ("part_of_a_pointer", pointers, size_of::<usize>() - 1, value.address(0)),
        ("part_of_a_flag", system, 1, value.address(1)),
    ];
    rows.into_iter().try_for_each(|(name, parameter, size, value)| {
        // SAFETY: the value is null or has at least this size.
        let set =
            || unsafe { call!(clSetKernelExecInfo(&stamp.kernel, parameter, size, value.cast())) };
        t.variant(name, || t.expect_error(name.replace('_', " "), &[CL_INVALID_VALUE], set))
    })
}

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = COMMANDS.into_iter().flat_map(command_cases).collect();
    cases.extend([
        command_case(Command::Memcpy, "overlap", CL_MEM_COPY_OVERLAP, overlap)
            .khronos(claim("negative_memcpy_overlap")),
        set_case(SET_POINTER, "index", CL_INVALID_ARG_INDEX, |t, stamp, pointer| {
            t.expect_error("index 2 of 2", &[CL_INVALID_ARG_INDEX], || {
                set_pointer(&stamp.kernel, 2, pointer)
            })
        }),
        set_case(SET_POINTER, "for_a_value", CL_INVALID_ARG_VALUE, |t, stamp, pointer| {
            let codes = [CL_INVALID_ARG_VALUE, CL_INVALID_ARG_INDEX];
            let set = || set_pointer(&stamp.kernel, 1, pointer);
            only_warn(
                "the specification forbids this, but is unclear about its error",
                t.expect_error("a pointer for an integer", &codes, set),
            )
        }),
        set_case(SET_INFO, "value", CL_INVALID_VALUE, bad_info),
        set_case(SET_INFO, "system", CL_INVALID_OPERATION, |t, stamp, _| {
            declare_system(&stamp.kernel, CL_FALSE)?;
            let set = || declare_system(&stamp.kernel, CL_TRUE);
            t.expect_error(
                "system pointers, on a device without them",
                &[CL_INVALID_OPERATION],
                set,
            )
        })
        .requires([Requirement::Feature(&BUFFERS_ONLY)]),
    ]);
    for function in [SET_POINTER, SET_INFO] {
        let set = move |kernel: Pointer, pointer: Pointer| match function {
            SET_POINTER => set_pointer(kernel, 0, pointer),
            _ => declare_pointers(kernel, &[pointer]),
        };
        cases.extend(INVALID_HANDLES.map(|(name, invalid)| {
            set_case(
                function,
                &format!("{name}_kernel"),
                CL_INVALID_KERNEL,
                move |t, _, pointer| {
                    let kernel = invalid(t)?;
                    t.expect_error("an invalid kernel", &[CL_INVALID_KERNEL], || {
                        set(kernel, pointer)
                    })
                },
            )
        }));
        cases.push(set_case(
            function,
            "unsupported",
            CL_INVALID_OPERATION,
            move |t, stamp, pointer| {
                let what = "a device without shared virtual memory";
                t.expect_error(what, &[CL_INVALID_OPERATION], || {
                    set(Pointer::of(&stamp.kernel), pointer)
                })
            },
        ));
    }
    cases
}
