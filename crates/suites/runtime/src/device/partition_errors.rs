//! Partitions that must be refused.

use fixtures::arguments::handle;
use fixtures::devices::{Devices, count_sub_devices};
use fixtures::errors::{Call, ValidCall, change, error_case, handle_rows, row, set};
use fixtures::features::TWO_SUB_DEVICES;
use fixtures::query::expect_untouched;
use harness::cl::arg::{Null, Pointer};
use harness::cl::sys::*;
use harness::cl::{self, Device, Host, call};
use harness::rules::general::STATE_UNCHANGED;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::plan::*;

const BAD_COUNT: cl_int = CL_INVALID_DEVICE_PARTITION_COUNT;
const FAILED: cl_int = CL_DEVICE_PARTITION_FAILED;
/// The implementation may have a scheme that this device has not.
const UNSUPPORTED: &[cl_int] = &[CL_INVALID_VALUE, FAILED];

const FAMILY: &str = "device.partition_error";
const CLAIMS: &[&str] = &["test_api:negative_create_sub_devices"];

fixtures::features! {
    A_SCHEME "a partition scheme" |d, _| Ok(first_scheme(d, true)?.is_some());
    NO_SCHEME OnlyFor "a device with no partition scheme"
        |d, _| Ok(first_scheme(d, true)?.is_none());
    A_SCHEME_MISSING OnlyFor "a device that lacks some partition scheme"
        |d, _| Ok(first_scheme(d, false)?.is_some());
}

/// Well-formed properties of the first scheme that the device lists, or does not.
fn first_scheme(device: &Device, is_listed: bool) -> cl::Result<Option<Vec<isize>>> {
    let (listed, next) = (listed_schemes(device)?, CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE);
    let by_domain = vec![CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, next as isize, 0];
    let all = [equally(1), by_counts(&[1]), by_domain];
    Ok(all.into_iter().find(|properties| listed.contains(&properties[0]) == is_listed))
}

struct Partition {
    in_device: Pointer,
    properties: Vec<cl_device_partition_property>,
    num_devices: cl_uint,
    out_devices: Host<usize>,
    /// Whether the device lacks the scheme.
    is_unlisted: bool,
    /// Whether the device can be partitioned at all.
    is_divisible: bool,
}

impl Partition {
    fn new(t: &Test<'_>, properties: Vec<cl_device_partition_property>) -> Result<Self> {
        // More than any row asks for, so that the room is never a second reason to refuse.
        let room = units_of(t.device)?.max(most_sub_devices(t.device)?) + 1;
        Ok(Partition {
            in_device: handle(t.device),
            properties,
            num_devices: room as cl_uint,
            out_devices: Host::new(room),
            is_unlisted: false,
            is_divisible: t.has(TWO_SUB_DEVICES)?,
        })
    }

    fn valid(t: &Test<'_>) -> Result<Self> {
        match t.has(TWO_SUB_DEVICES)? {
            true => Partition::new(t, Plan::any(t.device)?.properties),
            false => Partition::new(t, first_scheme(t.device, true)?.expect("it is required")),
        }
    }

    fn unlisted(t: &Test<'_>) -> Result<Self> {
        let properties = first_scheme(t.device, false)?.expect("it is required");
        Ok(Partition { is_unlisted: true, ..Partition::new(t, properties)? })
    }
}

impl Call for Partition {
    fn make(&mut self) -> cl::Result<()> {
        let (device, properties) = (self.in_device.clone(), &self.properties[..]);
        let (room, out) = (self.num_devices, &mut self.out_devices);
        // SAFETY: the properties are null or end in a zero, and the room is there.
        unsafe { call!(clCreateSubDevices(device, properties, room, out.pointer(), Null)) }?;
        let unwritten = usize::from_ne_bytes([cl::POISON; size_of::<usize>()]);
        let made = out.values().iter().take_while(|slot| ![0, unwritten].contains(slot));
        drop(Devices::adopt(out.view().slice(0..made.count())));
        Ok(())
    }

    fn can_be_valid(&self) -> bool {
        self.is_divisible
    }

    fn other_codes(&self) -> Vec<cl_int> {
        // A driver may compare counts with its maximum before it looks at their scheme.
        let has_counts = self.properties.first() == Some(&CL_DEVICE_PARTITION_BY_COUNTS);
        let bad_count =
            (has_counts && (self.is_unlisted || !self.is_divisible)).then_some(BAD_COUNT);
        bad_count.into_iter().chain((!self.is_divisible).then_some(FAILED)).collect()
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        t.under(&STATE_UNCHANGED, || {
            expect_untouched(t, "out_devices after the refusal", self.out_devices.view())
        })
    }
}

type Row = fixtures::errors::Row<Partition>;

#[rustfmt::skip]
fn rows() -> Vec<Row> {
    let [null, wrong_kind] = handle_rows(["null_handle", "wrong_kind"], "in_device",
        &[CL_INVALID_DEVICE], |call: &mut Partition| &mut call.in_device);
    vec![
        Row { khronos: Khronos::Also, ..null },
        Row { claims: CLAIMS, requires: &[TWO_SUB_DEVICES], ..wrong_kind },
        Row { name: "unsupported_scheme", when: "the device does not list the scheme",
            codes: UNSUPPORTED, requires: &[A_SCHEME_MISSING], khronos: Khronos::Also,
            change: change(|t, call| set(call, Partition::unlisted(t)?)), ..row() },
        Row { name: "no_properties", when: "properties is NULL",
              codes: &[CL_INVALID_VALUE], khronos: Khronos::Also,
              change: change(|_, call: &mut Partition| call.properties.clear()), ..row() },
        Row { name: "unknown_scheme", when: "properties names no scheme",
              codes: &[CL_INVALID_VALUE], khronos: Khronos::Also,
              change: change(|_, call: &mut Partition| call.properties[0] = -1), ..row() },
        Row { name: "no_room", when: "num_devices is 0 and out_devices is not NULL",
              codes: &[CL_INVALID_VALUE], khronos: Khronos::Also,
              change: change(|_, call: &mut Partition| call.num_devices = 0), ..row() },
        Row { name: "short_list", when: "num_devices is one less than the number of sub-devices",
            codes: &[CL_INVALID_VALUE], requires: &[TWO_SUB_DEVICES],
              change: change(|t, call: &mut Partition| {
                  let count = count_sub_devices(t.device, &call.properties)?;
                  set(&mut call.num_devices, count.values()[0].saturating_sub(1))
              }), ..row() },
        Row { name: "empty_parts", when: "equal sub-devices are to have no compute units",
              codes: &[CL_INVALID_VALUE, BAD_COUNT, FAILED], requires: &[EQUALLY],
              change: change(|_, call: &mut Partition| call.properties = equally(0)), ..row() },
        Row { name: "oversized_parts", when: "equal sub-devices are to be larger than in_device",
              codes: &[FAILED, BAD_COUNT, CL_INVALID_VALUE], requires: &[LISTS_EQUALLY],
              khronos: Khronos::Also, khronos_code: Some(BAD_COUNT),
              change: change(|t, call: &mut Partition| {
                  set(&mut call.properties, equally(units_of(t.device)? + 1))
              }), ..row() },
        Row { name: "too_many_parts", codes: &[BAD_COUNT], requires: &[BY_COUNTS],
              when: "there are more counts than CL_DEVICE_PARTITION_MAX_SUB_DEVICES",
              change: change(|t, call: &mut Partition| {
                  set(&mut call.properties, by_counts(&vec![1; most_sub_devices(t.device)? + 1]))
              }), ..row() },
        Row { name: "too_many_units", codes: &[BAD_COUNT], requires: &[BY_COUNTS],
              when: "the counts add up to more than CL_DEVICE_MAX_COMPUTE_UNITS",
              change: change(|t, call: &mut Partition| {
                  set(&mut call.properties, by_counts(&[units_of(t.device)? as isize, 1]))
              }), ..row() },
        Row { name: "oversized_count", when: "one count is more than CL_DEVICE_MAX_COMPUTE_UNITS",
            codes: &[BAD_COUNT], requires: &[LISTS_COUNTS], khronos: Khronos::Also,
              change: change(|t, call: &mut Partition| {
                  set(&mut call.properties, by_counts(&[units_of(t.device)? as isize + 1]))
              }), ..row() },
        Row { name: "negative_count", when: "a count is negative",
            codes: &[BAD_COUNT], requires: &[LISTS_COUNTS], khronos: Khronos::Also,
              change: change(|_, call: &mut Partition| call.properties = by_counts(&[-1])),
              ..row() },
        // Such a sub-device may also list no schemes.
        Row { name: "part_of_one_unit", when: "a sub-device of one compute unit is to make two",
            codes: &[FAILED, BAD_COUNT, CL_INVALID_VALUE], requires: &[BY_COUNTS, TWO_SUB_DEVICES],
              change: change(|t, call: &mut Partition| {
                  call.properties = by_counts(&[1, 1]);
                  let plan = Plan { properties: call.properties.clone(), units: Some(vec![1, 1]) };
                  let parts = plan.partition(t, t.device)?;
                  call.in_device = handle(&parts[0]);
                  t.keep_alive(parts);
                  Result::Ok(())
              }), ..row() },
    ]
}

pub fn cases() -> Vec<Case> {
    let valid = ValidCall::new("clCreateSubDevices", Partition::valid);
    let case = |mut row: Row| {
        if row.khronos == Khronos::Also {
            row.claims = CLAIMS;
            row.khronos_code = row.khronos_code.or(Some(row.codes[0]));
        }
        error_case(FAMILY, vec![valid.clone()], row).requires([A_SCHEME])
    };
    let no_schemes = Row {
        name: "no_schemes",
        when: "the device lists no scheme",
        codes: UNSUPPORTED,
        requires: &[NO_SCHEME],
        has_valid_call: false,
        ..row()
    };
    let unlisted = ValidCall::new("clCreateSubDevices", Partition::unlisted);
    rows().into_iter().map(case).chain(unlisted.cases(FAMILY, [no_schemes])).collect()
}
