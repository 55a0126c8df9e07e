//! Partitions that must be refused.

use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{self, Host, call, trace};
use harness::{Case, Result, Test};

use super::check::{Handle, devices_in, handle, null, stranger, untouched};
use super::features::*;
use super::partition::SPEC;
use super::parts::{Parts, Plan, Scheme, by_counts, most_parts, units_of};
use super::refusal::{Call, Refusal, refusals, set};

const FAMILY: &str = "device.partition_error";
const KHRONOS: &str = "negative_create_sub_devices";

pub fn cases() -> Vec<Case> {
    let mut cases = refusals(FAMILY, SPEC, KHRONOS, REFUSALS);
    let unsupported = Case::new(format!("{FAMILY}.unsupported_scheme"), SPEC, unsupported_scheme)
        .family(FAMILY)
        .requires([A_SCHEME_MISSING])
        .provokes(Split::FUNCTION, CL_INVALID_VALUE)
        .khronos(format!("test_api:{KHRONOS}"));
    cases.push(unsupported);
    cases
}

struct Split {
    device: Handle,
    properties: Vec<cl_device_partition_property>,
    room: cl_uint,
    slots: Host<usize>,
    /// What `device` may be one of.
    parts: Parts,
}

impl Split {
    fn new(t: &Test<'_>, properties: Vec<cl_device_partition_property>) -> Result<Split> {
        // More than any row asks for, so that the room is never a second reason to refuse.
        let room = units_of(t.device)?.max(most_parts(t.device)?) + 1;
        let (device, slots, parts) = (handle(t.device), Host::new(room), Parts(Vec::new()));
        Ok(Split { device, properties, room: room as cl_uint, slots, parts })
    }
}

impl Call for Split {
    const FUNCTION: &str = "clCreateSubDevices";

    fn valid(t: &Test<'_>) -> Result<Self> {
        Split::new(t, Plan::any(t.device)?.properties)
    }

    fn make(&mut self) -> cl::Result<()> {
        let (device, properties) = (self.device.clone(), &self.properties[..]);
        // SAFETY: the properties are null or end in a zero, and the room is there.
        unsafe {
            call!(clCreateSubDevices(device, properties, self.room, self.slots.pointer(), Null))
        }?;
        let unwritten = trace::paused(|| Host::<usize>::new(1)).values()[0];
        let made = self.slots.values().iter().take_while(|slot| ![0, unwritten].contains(slot));
        drop(Parts(devices_in(self.slots.view().slice(0..made.count()))));
        Ok(())
    }

    fn expect_no_change(&self, t: &Test<'_>) -> Result {
        untouched(t, "the list of a refused partition", self.slots.view())
    }
}

const BAD_COUNT: cl_int = CL_INVALID_DEVICE_PARTITION_COUNT;

const REFUSALS: &[Refusal<Split>] = &[
    ("null_handle", &[SUB_DEVICES], &[CL_INVALID_DEVICE], |_, c| set(&mut c.device, null())),
    ("wrong_kind", &[SUB_DEVICES], &[CL_INVALID_DEVICE], |t, c| set(&mut c.device, stranger(t)?)),
    ("no_properties", &[SUB_DEVICES], &[CL_INVALID_VALUE], |_, c| set(&mut c.properties, vec![])),
    ("unknown_scheme", &[SUB_DEVICES], &[CL_INVALID_VALUE], |_, c| set(&mut c.properties[0], -1)),
    ("no_room", &[SUB_DEVICES], &[CL_INVALID_VALUE], |_, c| set(&mut c.room, 0)),
    ("short_list", &[SUB_DEVICES], &[CL_INVALID_VALUE], |t, c| {
        set(&mut c.room, Plan::any(t.device)?.count(t.device)?.values()[0] - 1)
    }),
    (
        "empty_parts",
        &[EQUAL_PARTS],
        &[CL_INVALID_VALUE, BAD_COUNT, CL_DEVICE_PARTITION_FAILED],
        |_, c| set(&mut c.properties, vec![CL_DEVICE_PARTITION_EQUALLY, 0, 0]),
    ),
    (
        "oversized_parts",
        &[EQUAL_PARTS],
        &[CL_DEVICE_PARTITION_FAILED, BAD_COUNT, CL_INVALID_VALUE],
        |t, c| {
            let size = units_of(t.device)? as isize + 1;
            set(&mut c.properties, vec![CL_DEVICE_PARTITION_EQUALLY, size, 0])
        },
    ),
    ("too_many_parts", &[COUNTED_PARTS], &[BAD_COUNT], |t, c| {
        set(&mut c.properties, by_counts(&vec![1; most_parts(t.device)? + 1]))
    }),
    ("too_many_units", &[COUNTED_PARTS], &[BAD_COUNT], |t, c| {
        set(&mut c.properties, by_counts(&[units_of(t.device)? as isize, 1]))
    }),
    ("oversized_count", &[COUNTED_PARTS], &[BAD_COUNT], |t, c| {
        set(&mut c.properties, by_counts(&[units_of(t.device)? as isize + 1]))
    }),
    ("negative_count", &[COUNTED_PARTS], &[BAD_COUNT], |_, c| {
        set(&mut c.properties, by_counts(&[-1]))
    }),
    // Such a part may also say that it has no schemes.
    (
        "part_of_one_unit",
        &[COUNTED_PARTS],
        &[CL_DEVICE_PARTITION_FAILED, BAD_COUNT, CL_INVALID_VALUE],
        |t, c| {
            let plans = trace::paused(|| Scheme::ByCounts.plans(t.device))?;
            c.properties = by_counts(&[1, 1]);
            c.parts = plans.last().expect("the case requires the scheme").split(t, t.device)?;
            set(&mut c.device, handle(&c.parts.0[0]))
        },
    ),
];

/// A device with no scheme at all has no valid call to make first.
fn unsupported_scheme(t: &Test<'_>) -> Result {
    if t.has(SUB_DEVICES)? {
        Split::valid(t)?.make()?;
    }
    let (properties, codes) = match missing_scheme(t.device)?.expect("the case requires one") {
        CL_DEVICE_PARTITION_EQUALLY => (vec![CL_DEVICE_PARTITION_EQUALLY, 1, 0], 2),
        CL_DEVICE_PARTITION_BY_COUNTS => (by_counts(&[1]), 3),
        scheme => (vec![scheme, CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE as isize, 0], 2),
    };
    // The implementation may have the scheme though this device has not, and may count first.
    let codes = &[CL_INVALID_VALUE, CL_DEVICE_PARTITION_FAILED, BAD_COUNT][..codes];
    let mut call = Split::new(t, properties)?;
    t.expect_error("a scheme that the device does not list", codes, || call.make())?;
    call.expect_no_change(t)
}
