//! Updates that must be refused, and must then change nothing; and such recordings.

use fixtures::arguments::handle;
use fixtures::command::Command;
use fixtures::command_buffer::{
    DispatchConfig, Setting, Settings, Slot, Update, fit_site, updatable_fields, with_flags,
};
use fixtures::errors::{self, ValidCall, Variants, change, row, set, variants};
use fixtures::properties::PropertyList;
use fixtures::{Site, features};
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{self, Info, NdRange, UpdateFunction, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::dispatch::*;
use super::updates::{ASSERTS, ASSERTS_OF_ALL, no_more_groups_as};

type Row = errors::Row<Call>;

const ALL_OR_NOTHING: Rule = Rule {
    id: "command_buffer.update.all_or_nothing",
    text: "A refused update changes no command, not even by those of its configs and fields that \
           are valid.",
    section: api("clUpdateMutableCommandsKHR"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Not,
};

const EVERY_FIELD: cl_bitfield = OFFSET | GLOBAL | LOCAL | ARGUMENTS | EXEC_INFO;

features! {
    ARRAYS OnlyFor "a revision from 0.9.2 on, whose updates take arrays"
        |d, _| Ok(matches!(UpdateFunction::of(d)?, Some(UpdateFunction::Arrays(_))));
    SOME_FIELD_FIXED OnlyFor "a device that cannot update every field"
        |d, _| Ok(updatable_fields(d)? & EVERY_FIELD != EVERY_FIELD);
}

/// An update of the second of two launches, which changes nothing unless a row makes it.
struct Call {
    update: Update,
    other_codes: Vec<cl_int>,
    all: Dispatches,
}

impl Call {
    fn of(all: Dispatches) -> Call {
        Call { update: all.arguments(vec![all.config(1, &[])]), other_codes: Vec::new(), all }
    }

    /// Its launches can have just these `fields` updated, as far as the device can.
    fn new(t: &Test<'_>, fields: cl_bitfield) -> Result<Call> {
        Ok(Call::of(Dispatches::new(
            t,
            &[State::first(2); 2],
            fields & updatable_fields(t.device)?,
        )?))
    }

    fn config(&mut self) -> &mut DispatchConfig {
        self.update.configs.last_mut().and_then(Option::as_mut).expect("it has one")
    }
}

impl errors::Call for Call {
    fn make(&mut self) -> cl::Result<()> {
        self.update.make(&self.all.function)
    }

    fn after_valid_call(self, _: &Test<'_>) -> Result<Option<Self>> {
        Ok(Some(self))
    }

    fn other_codes(&self) -> Vec<cl_int> {
        self.other_codes.clone()
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        t.under(&ALL_OR_NOTHING, || self.all.expect_run(t, "after a refused update"))
    }
}

fn in_config(edit: fn(&mut DispatchConfig)) -> errors::Change<Call> {
    change(move |_, call: &mut Call| edit(call.config()))
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    const VALUE: &[cl_int] = &[CL_INVALID_VALUE];
    const OPERATION: &[cl_int] = &[CL_INVALID_OPERATION];
    let rows = [
        Row { name: "null_command_buffer", when: "command_buffer is NULL", codes: &[CL_INVALID_COMMAND_BUFFER_KHR],
            change: change(|_, call: &mut Call| call.update.command_buffer = Pointer::null()), ..row() },
        Row { name: "not_finalized", when: "command_buffer has not been finalized", codes: OPERATION,
            change: change(not_finalized), ..row() },
        Row { name: "not_mutable", when: "command_buffer lacks CL_COMMAND_BUFFER_MUTABLE_KHR", codes: OPERATION,
            change: change(not_mutable), ..row() },
        Row { name: "config_count", when: "num_configs does not agree with config_types and configs",
            codes: VALUE, requires: &[ARRAYS], change: variants(|v| {
                v.refuses("no_count", |call: &mut Call| call.update.num_configs = 0)?;
                v.refuses("no_types", |call| call.update.config_types.clear())?;
                v.refuses("no_configs", |call| call.update.configs.clear())
            }), ..row() },
        Row { name: "config_type", when: "an element of config_types is unknown", codes: VALUE, requires: &[ARRAYS],
            change: change(|_, call: &mut Call| call.update.config_types[0] = 0xFED), ..row() },
        Row { name: "null_config", when: "an element of configs is NULL", codes: VALUE, requires: &[ARRAYS],
            change: change(|_, call: &mut Call| call.update.configs[0] = None), ..row() },
        Row { name: "null_command", when: "command is NULL", codes: &[CL_INVALID_MUTABLE_COMMAND_KHR],
            change: in_config(|config| config.command = Pointer::null()), ..row() },
        Row { name: "foreign_command", when: "command is of another command-buffer",
            codes: &[CL_INVALID_MUTABLE_COMMAND_KHR], change: change(|t, call: &mut Call| {
                let other = Call::new(t, EVERY_FIELD)?;
                call.config().command = handle(&other.all.commands[1]);
                t.keep_alive(other);
                Ok(())
            }), ..row() },
        Row { name: "work_dim", when: "work_dim is neither 0 nor that of the recording", codes: OPERATION,
            change: in_config(|config| config.work_dim = 3), ..row() },
        Row { name: "fixed_field", when: "a field is given that was not recorded as updatable", codes: OPERATION,
            change: variants(fixed_fields), ..row() },
        Row { name: "list_count", when: "only one of a list of a config and its length is given", codes: VALUE,
            requires: &[NEW_ARGUMENTS], change: variants(list_counts), ..row() },
        Row { name: "uneven_groups", when: "new sizes would make the work-groups of a uniform launch uneven",
            codes: &[CL_INVALID_OPERATION, CL_INVALID_WORK_GROUP_SIZE], requires: &[NEW_GLOBAL],
            change: in_config(|config| config.range.global = vec![5, 4]), ..row() },
        Row { name: "large_group", when: "the new work-group is larger than the device allows",
            codes: &[CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE], requires: &[NEW_GLOBAL, NEW_LOCAL],
            change: change(large_group), ..row() },
        Row { name: "arg_index", when: "an argument's index is past the last", codes: &[CL_INVALID_ARG_INDEX],
            requires: &[NEW_ARGUMENTS], change: in_config(|config| config.args.push(Setting::bytes(3, &[0; 4]))), ..row() },
        Row { name: "arg_size", when: "an argument has the wrong size", codes: &[CL_INVALID_ARG_SIZE],
            requires: &[NEW_ARGUMENTS], change: in_config(|config| config.args.push(Setting::bytes(2, &[0; 2]))), ..row() },
        Row { name: "after_valid_config", when: "the first config is valid, and the second has another work_dim",
            codes: OPERATION, requires: &[MOVABLE], change: change(after_valid_config), ..row() },
        Row { name: "after_valid_argument", when: "the first argument is valid, and the second's index is past the last",
            codes: &[CL_INVALID_ARG_INDEX], requires: &[NEW_ARGUMENTS], change: change(|_, call: &mut Call| {
                *call.config() = call.all.config(1, &[Change::Out(1)]);
                call.config().args.push(Setting::bytes(3, &[0; 4]))
            }), ..row() },
    ];
    let valid = ValidCall::new("clUpdateMutableCommandsKHR", |t| Call::new(t, EVERY_FIELD));
    let updates = valid.cases("command_buffer.update_error", rows).into_iter();
    updates.map(|case| case.also([ALL_OR_NOTHING])).chain(recordings()).map(with_kernel).collect()
}

fn not_finalized(t: &Test<'_>, call: &mut Call) -> Result {
    let mut all = Dispatches::empty(t, &call.all.recording.site, &mutable())?;
    (0..2).try_for_each(|_| all.record(t, State::first(2), PropertyList::default()))?;
    set(call, Call::of(all))
}

/// With no config, since no sentence says that such a command-buffer gives handles.
fn not_mutable(t: &Test<'_>, call: &mut Call) -> Result {
    call.all = Dispatches::empty(t, &call.all.recording.site, &with_flags(0))?;
    call.all.recording.finalize()?;
    // A linked list with no config is an error too.
    call.other_codes.extend((!t.has(ARRAYS)?).then_some(CL_INVALID_VALUE));
    set(&mut call.update, call.all.arguments(Vec::new()))
}

fn fixed_fields(v: &Variants<'_, Call>) -> Result {
    let changes = [
        ("global_offset", Change::Offset([2, 2, 0])),
        ("global_size", Change::Global([8, 2, 1])),
        ("local_size", Change::Local([1, 1, 1])),
        ("argument", Change::Value(1)),
    ];
    changes.into_iter().try_for_each(|(name, change)| {
        v.refuses(name, |call| {
            *call = Call::new(v.t, !change.field())?;
            let config = call.all.config(1, &[change]);
            set(call.config(), config)
        })
    })
}

fn list_counts(v: &Variants<'_, Call>) -> Result {
    type List = fn(&mut DispatchConfig) -> &mut Settings;
    let lists: [(&str, List); 3] = [
        ("arg_list", |config| &mut config.args),
        ("arg_svm_list", |config| &mut config.svm_args),
        ("exec_info_list", |config| &mut config.exec_infos),
    ];
    for (name, list) in lists {
        v.refuses(format_args!("no_{name}"), |call| {
            // Either may be a field that the device cannot update, or of a feature that it lacks.
            call.other_codes.extend((name != "arg_list").then_some(CL_INVALID_OPERATION));
            list(call.config()).count = 1
        })?;
        v.refuses(format_args!("no_count_of_{name}"), |call| {
            list(call.config()).items.push(Setting::bytes(2, &[0; 4]))
        })?;
    }
    Ok(())
}

fn large_group(t: &Test<'_>, call: &mut Call) -> Result {
    let most: usize = t.device.get(named!(CL_DEVICE_MAX_WORK_GROUP_SIZE))?;
    let sizes = vec![most, 2];
    set(&mut call.config().range, NdRange { local: sizes.clone(), ..NdRange::of(&sizes) })
}

fn after_valid_config(t: &Test<'_>, call: &mut Call) -> Result {
    let configs = vec![call.all.config(0, &[Change::elsewhere(t, 0)?]), call.all.config(1, &[])];
    call.update = call.all.arguments(configs);
    set(&mut call.config().work_dim, 3)
}

/// The recording of a launch in a mutable command-buffer.
struct Record {
    slot: Slot,
    launch: Command,
    all: Dispatches,
}

impl Record {
    fn new(t: &Test<'_>, properties: &PropertyList) -> Result<Record> {
        let mut all = Dispatches::empty(t, &fit_site(&Site::of(t)?, 0)?, properties)?;
        all.kernels.push(all.kernel(t, &State::first(2))?);
        let launch = Command::launch(&all.recording.site, &all.kernels[0], State::first(2).range());
        Ok(Record { slot: Slot::after(&all.recording, &[]), launch, all })
    }
}

impl errors::Call for Record {
    fn make(&mut self) -> cl::Result<()> {
        self.slot.clone().record_mutable(&self.launch).map(drop)
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        self.all.expect_run(t, "after a refused recording")
    }
}

#[rustfmt::skip]
fn recordings() -> Vec<Case> {
    let rows = [
        errors::Row { name: "fixed_field", when: "the updatable fields have one that the device lacks",
            codes: &[CL_INVALID_OPERATION], requires: &[SOME_FIELD_FIXED],
            change: change(|_, call: &mut Record| call.slot.properties = updatable(EVERY_FIELD)), ..row() },
        errors::Row { name: "no_local_size", when: "local_work_size is NULL, and no more work-groups are promised",
            codes: &[CL_INVALID_VALUE], requires: &[ASSERTS], change: variants(|v| {
                v.refuses("by_command", |call: &mut Record| {
                    call.slot.properties = PropertyList::of(no_more_groups_as(named!(CL_MUTABLE_DISPATCH_ASSERTS_KHR)));
                    call.launch.range.local.clear()
                })?;
                v.refuses("by_command_buffer", |call| {
                    *call = Record::new(v.t, &mutable().and(no_more_groups_as(ASSERTS_OF_ALL)))?;
                    set(&mut call.launch.range.local, Vec::new())
                })
            }), ..row() },
    ];
    let valid = ValidCall::new("clCommandNDRangeKernelKHR", |t| Record::new(t, &mutable()));
    let cases = valid.cases("command_buffer.kernel_error", rows).into_iter();
    cases.map(|case| case.family("command_buffer.update_error")).collect()
}
