//! `cl_khr_command_buffer_multi_device`: several queues in one command-buffer, and remapping.

use std::rc::Rc;

use fixtures::arguments::{List, declared, handle, kept_block};
use fixtures::command_buffer::{
    MULTI_DEVICE, MUTABLE, MutableCommand, Recording, Slot, fit_site, is_capable, with_flags,
};
use fixtures::devices::{Devices, devices_in};
use fixtures::errors::{self, ValidCall, change, error_case, handle_rows, row, set, variants};
use fixtures::features::TWO_DEVICES;
use fixtures::properties::PropertyList;
use fixtures::query::{Answer, expect_handle, expect_value};
use fixtures::{Site, features};
use harness::cl::arg::{Pointer, boolean};
use harness::cl::sys::*;
use harness::cl::{self, CommandBuffer, Device, Host, Info, create, named};
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Stop, Test};

use super::blends::{Blends, case, with_kernel};
use super::errors::kept_queue;

const SEVERAL_QUEUES: Rule = Rule {
    id: "command_buffer.several_queues",
    text: "Commands that are recorded to several queues of one command-buffer are ordered by their \
           sync-points, and its event completes after all of them.",
    section: api("_command_buffers_and_multiple_devices"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const REMAP: Rule = Rule {
    id: "command_buffer.remap",
    text: "A remapped command-buffer is a deep copy on the given queues, with the commands, the \
           order and the state of the original.",
    section: api("clRemapCommandBufferKHR"),
    ..SEVERAL_QUEUES
};

const CAPABILITIES: Rule = Rule {
    id: "command_buffer.multi_device_capabilities",
    text: "A platform that remaps automatically also remaps explicitly, and a device lists as many \
           devices that it can synchronize with as it says.",
    section: api("CL_PLATFORM_COMMAND_BUFFER_CAPABILITIES_KHR"),
    harm: Harm::Detail,
    ..SEVERAL_QUEUES
};

const REMAPS: cl_bitfield = CL_COMMAND_BUFFER_PLATFORM_REMAP_QUEUES_KHR;
const AUTOMATIC: cl_bitfield = CL_COMMAND_BUFFER_PLATFORM_AUTOMATIC_REMAP_KHR;

fn platform_can(device: &Device, capability: cl_bitfield) -> cl::Result<bool> {
    let query = declared(named!(CL_PLATFORM_COMMAND_BUFFER_CAPABILITIES_KHR));
    Ok(device.platform()?.get::<cl_bitfield>(query)? & capability != 0)
}

features! {
    pub MULTIPLE_QUEUES "command-buffers on several of its queues"
        |d, _| is_capable(d, CL_COMMAND_BUFFER_CAPABILITY_MULTIPLE_QUEUE_KHR);
    CAN_REMAP "remapping of command-buffers" |d, _| platform_can(d, REMAPS);
    CAN_REMAP_ALONE "automatic remapping of command-buffers" |d, _| platform_can(d, AUTOMATIC);
    CANNOT_REMAP OnlyFor "a platform without remapping" |d, _| Ok(!platform_can(d, REMAPS)?);
    CANNOT_REMAP_ALONE OnlyFor "a platform without automatic remapping"
        |d, _| Ok(!platform_can(d, AUTOMATIC)?);
}

const LAUNCHES: [usize; 12] = [0, 1, 2, 2, 0, 1, 0, 2, 1, 1, 0, 2];

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let cases = [
        case("multi_device", "capabilities", CAPABILITIES, capabilities)
            .about("Compares what the platform and the device say that they can do."),
        case("multi_device", "named_queue", SEVERAL_QUEUES, |t| of_queues(t, &[Site::of(t)?]))
            .about("Records to a command-buffer's one queue by name."),
        case("multi_device", "two_queues", SEVERAL_QUEUES, |t| of_queues(t, &[Site::of(t)?, Site::of(t)?]))
            .about("Records a chain to two queues of one device in turn.").requires([MULTIPLE_QUEUES]),
        case("multi_device", "two_devices", SEVERAL_QUEUES, of_devices)
            .about("Records a chain to the queues of two devices in turn.").requires([TWO_DEVICES]),
        case("remap", "other_queue", REMAP, |t| remap(t, &[Site::of(t)?, Site::of(t)?], false))
            .about("Remaps to another queue of the device, while recording and once finalized.").requires([CAN_REMAP]),
        case("remap", "other_device", REMAP, |t| remap(t, &Devices::any(t)?.sites()?, false))
            .about("Remaps to a queue of another device, while recording and once finalized.")
            .requires([CAN_REMAP, TWO_DEVICES]),
        case("remap", "automatic", REMAP, |t| remap(t, &[Site::of(t)?, Site::of(t)?], true))
            .about("Lets the driver remap a command-buffer.").requires([CAN_REMAP_ALONE]),
        case("remap", "handles", REMAP, handles)
            .about("Remaps the handles of two launches, and asks them what they belong to.")
            .requires([CAN_REMAP, MUTABLE]),
    ];
    let first = |mut case: Case| {
        case.requires.insert(0, MULTI_DEVICE);
        case
    };
    cases.into_iter().chain(refusals()).map(first).collect()
}

fn capabilities(t: &Test<'_>) -> Result {
    let query = declared(named!(CL_PLATFORM_COMMAND_BUFFER_CAPABILITIES_KHR));
    let answer = Answer::ask(t, &t.device.platform()?, query)?;
    answer.has_len::<cl_bitfield>(1)?;
    let is_sound = answer.number() & (AUTOMATIC | REMAPS) != AUTOMATIC;
    t.go_on(answer.must("have remapping if it has automatic remapping", is_sound))?;
    let count: cl_uint =
        t.device.get(declared(named!(CL_DEVICE_COMMAND_BUFFER_NUM_SYNC_DEVICES_KHR)))?;
    let query = declared(named!(CL_DEVICE_COMMAND_BUFFER_SYNC_DEVICES_KHR));
    Answer::ask(t, t.device, query)?.has_len::<usize>(count as usize)
}

fn fitted(sites: &[Site]) -> Result<Vec<Site>> {
    sites.iter().take(2).map(|site| fit_site(site, 0)).collect()
}

/// The launches go to the queues in turn.
fn record_chain(
    recording: &Rc<Recording>,
    blends: &Blends,
    sites: &[Site],
    launches: &[usize],
) -> Result {
    let mut last = None;
    for (n, site) in launches.iter().zip(sites.iter().cycle()) {
        let slot = Slot::after(recording, &Vec::from_iter(&last));
        last = Some(blends.command(*n).record(&Slot { queue: handle(site.queue()), ..slot })?);
    }
    Ok(())
}

fn of_queues(t: &Test<'_>, sites: &[Site]) -> Result {
    let (mut blends, own) = (Blends::in_context(t, &sites[0], 3)?, fitted(sites)?);
    let recording = Recording::on(&Vec::from_iter(&own), &PropertyList::default())?;
    record_chain(&recording, &blends, &own, &LAUNCHES)?;
    recording.finalize()?;
    let query = named!(CL_COMMAND_BUFFER_NUM_QUEUES_KHR);
    t.go_on(expect_value(t, &recording.command_buffer, query, own.len() as cl_uint))?;
    let substitutes = fitted(sites)?;
    for (when, given) in [("on its own queues", &[][..]), ("on substitute queues", &substitutes)] {
        recording.enqueue_on(&Vec::from_iter(given), &[])?.wait()?;
        blends.expect_ran(t, &LAUNCHES, &format!("once the command-buffer is complete {when}"))?;
        own.iter().chain(given).try_for_each(|site| site.queue().finish())?;
    }
    Ok(())
}

fn of_devices(t: &Test<'_>) -> Result {
    let devices = Devices::any(t)?;
    // A listed root device stands for its sub-devices too.
    let query = declared(named!(CL_DEVICE_COMMAND_BUFFER_SYNC_DEVICES_KHR));
    let listed = devices_in(t.device.info_list::<usize>(query)?.view());
    let root = if devices[0] == *t.device { devices[1] } else { *t.device };
    let is_universal = platform_can(t.device, CL_COMMAND_BUFFER_PLATFORM_UNIVERSAL_SYNC_KHR)?;
    if !MULTI_DEVICE.is_met_by(&devices[1])? || !is_universal && !listed.contains(&root) {
        return Err(Stop::Skip(
            "the device lacks a second one that it can synchronize with".into(),
        ));
    }
    of_queues(t, &devices.sites()?)
}

/// The arguments of `clRemapCommandBufferKHR`.
struct Remap {
    command_buffer: Pointer,
    automatic: bool,
    queues: List,
    handles: List,
    handles_ret: Pointer,
    original: Rc<Recording>,
    site: Site,
}

impl Remap {
    fn new(original: &Rc<Recording>, site: &Site) -> Remap {
        Remap {
            command_buffer: handle(&original.command_buffer),
            automatic: false,
            queues: List::of([handle(site.queue())]),
            handles: List::default(),
            handles_ret: Pointer::null(),
            original: original.clone(),
            site: site.clone(),
        }
    }

    fn copy(&self) -> cl::Result<Rc<Recording>> {
        let (Remap { queues, handles, .. }, table) =
            (self, self.original.command_buffer.functions());
        // SAFETY: each array is null or as long as its count at least.
        let made = unsafe {
            create!(table => clRemapCommandBufferKHR(
                self.command_buffer.clone(), boolean(self.automatic), queues.count, &queues.array(),
                handles.count, &handles.array(), self.handles_ret.cast_mut()
            ))
        }?;
        Ok(Recording::of(CommandBuffer::own(made, table), &self.site))
    }
}

impl errors::Call for Remap {
    fn make(&mut self) -> cl::Result<()> {
        self.copy().map(drop)
    }
}

fn remap(t: &Test<'_>, sites: &[Site], automatic: bool) -> Result {
    if !MULTI_DEVICE.is_met_by(&sites[1].device)? {
        return Err(Stop::Skip("the second device lacks the extension".into()));
    }
    [("finalized", true), ("recording", false)].into_iter().try_for_each(|(name, is_finalized)| {
        t.variant(name, || {
            let (mut blends, own) = (Blends::in_context(t, &sites[0], 3)?, fitted(sites)?);
            let original = Recording::on(&[&own[0]], &PropertyList::default())?;
            record_chain(&original, &blends, &own[..1], &LAUNCHES)?;
            if is_finalized {
                original.finalize()?;
            }
            let copy = Remap { automatic, ..Remap::new(&original, &own[1]) }.copy()?;
            let (buffer, query) = (&copy.command_buffer, named!(CL_COMMAND_BUFFER_STATE_KHR));
            expect_value(t, buffer, query, cl_uint::from(is_finalized))?;
            t.go_on(
                Answer::ask(t, buffer, named!(CL_COMMAND_BUFFER_QUEUES_KHR))?
                    .points_to(own[1].queue()),
            )?;
            if !is_finalized {
                copy.finalize()?;
            }
            original.run()?;
            blends.expect_ran(t, &LAUNCHES, "after the original")?;
            drop(original);
            copy.enqueue(&[])?.wait()?;
            blends.expect_ran(t, &LAUNCHES, "after the copy, once the original is released")?;
            Ok(own[1].queue().finish()?)
        })
    })
}

fn handles(t: &Test<'_>) -> Result {
    let blends = Blends::new(t, 2)?;
    let own = fitted(&[Site::of(t)?, Site::of(t)?])?;
    let original = Recording::on(&[&own[0]], &with_flags(CL_COMMAND_BUFFER_MUTABLE_KHR))?;
    let record = |n: usize| Slot::after(&original, &[]).record_mutable(&blends.command(n));
    let commands: [MutableCommand; 2] = [record(0)?.1, record(1)?.1];
    original.finalize()?;
    // Not in the order of recording, which a driver might take them to be in.
    let (handles, mut listed) =
        (List::of([1, 0].map(|n| handle(&commands[n]))), Host::<usize>::new(2));
    let copy = Remap { handles, handles_ret: listed.pointer(), ..Remap::new(&original, &own[1]) }
        .copy()?;
    t.check_host_guards(&listed)?;
    let query = named!(CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR);
    for (place, n) in [1, 0].into_iter().enumerate() {
        let command = &commands[n].remapped(listed.view().slice(place..place + 1));
        t.go_on(expect_handle(t, command, query, &copy.command_buffer))?;
        t.go_on(expect_handle(
            t,
            command,
            named!(CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR),
            own[1].queue(),
        ))?;
        t.go_on(expect_handle(t, &commands[n], query, &original.command_buffer))?;
    }
    Ok(())
}

#[rustfmt::skip]
fn refusals() -> Vec<Case> {
    type Row = errors::Row<Remap>;
    let valid = ValidCall::new("clRemapCommandBufferKHR", |t| {
        let blends = Blends::new(t, 1)?;
        let remap = Remap::new(&blends.recorded(0)?, &fit_site(blends.site(), 0)?);
        t.keep_alive(blends);
        Ok(remap)
    });
    let room = |t: &Test<'_>| kept_block(t, Host::<usize>::new(1));
    let rows = [
        Row { name: "null_command_buffer", when: "command_buffer is NULL", codes: &[CL_INVALID_COMMAND_BUFFER_KHR],
            change: change(|_, call: &mut Remap| call.command_buffer = Pointer::null()), ..row() },
        Row { name: "no_queues", when: "num_queues is 0, or queues is NULL", codes: &[CL_INVALID_VALUE],
            change: variants(|v| {
                v.refuses("no_count", |call: &mut Remap| call.queues.count = 0)?;
                v.refuses("no_list", |call| call.queues.items.clear())
            }), ..row() },
        Row { name: "more_queues", when: "automatic is CL_FALSE, and there are more queues than at creation",
            codes: &[CL_INVALID_VALUE], requires: &[MULTIPLE_QUEUES],
            change: change(|t, call: &mut Remap| {
                call.queues.items.push(kept_queue(t, fit_site(&call.site, 0)?));
                set(&mut call.queues.count, 2)
            }), ..row() },
        Row { name: "foreign_queue", when: "a queue is of another context", codes: &[CL_INVALID_CONTEXT],
            change: change(|t, call: &mut Remap| {
                set(&mut call.queues.items[0], kept_queue(t, fit_site(&Site::apart(t)?, 0)?))
            }), ..row() },
        Row { name: "handle_count", when: "num_handles does not agree with handles and handles_ret",
            codes: &[CL_INVALID_VALUE], change: variants(move |v| {
                v.refuses("no_lists", |call: &mut Remap| call.handles.count = 1)?;
                v.refuses("no_count", |call| call.handles_ret = room(v.t))
            }), ..row() },
        Row { name: "null_handle", when: "a handle in handles is NULL", codes: &[CL_INVALID_VALUE],
            change: change(move |t, call: &mut Remap| {
                (call.handles, call.handles_ret) = (List::of([Pointer::null()]), room(t))
            }), ..row() },
        Row { name: "automatic", when: "automatic is CL_TRUE, and the platform lacks that",
            codes: &[CL_INVALID_OPERATION], requires: &[CANNOT_REMAP_ALONE],
            change: change(|_, call: &mut Remap| call.automatic = true), ..row() },
    ];
    let queue = handle_rows(["null_queue", "wrong_kind_queue"], "a queue in queues",
        &[CL_INVALID_COMMAND_QUEUE], |call: &mut Remap| &mut call.queues.items[0]);
    let unsupported = Row { name: "unsupported", when: "the platform lacks remapping",
        codes: &[CL_INVALID_OPERATION], has_valid_call: false, ..row() };
    let case = |row: Row, needs: Requirement| {
        with_kernel(error_case("command_buffer.remap_error", vec![valid.clone()], row)).requires([needs])
    };
    let mut cases = Vec::from_iter(rows.into_iter().chain(queue).map(|row| case(row, CAN_REMAP)));
    cases.push(case(unsupported, CANNOT_REMAP));
    cases
}
