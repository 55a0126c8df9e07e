//! The lists of formats: the minimum, and their agreement with the optional features.

use harness::cl::sys::*;
use harness::cl::{Host, Version, call, named, trace};
use harness::oracle::Allowed;
use harness::{Case, Requirement, Result, Test};
use pixels::table::*;
use pixels::{DataType, Format, Order};

use super::sweep::{Flags, kind_cases};
use crate::answers::expect_answer;
use crate::features::FROM_BUFFER_2D;
use crate::formats::READ_ONLY;
use crate::kind::Kind;

const SPEC: &str = "API 5.3.2";
const RAW: &str = "cl_ext_image_raw10_raw12";

const WRITE_ONLY: Flags = named!(CL_MEM_WRITE_ONLY);
const READ_WRITE: Flags = named!(CL_MEM_READ_WRITE);
const IN_ONE_KERNEL: Flags = named!(CL_MEM_KERNEL_READ_AND_WRITE);

const BASIC: [&DataType; 9] = [
    UNORM_INT8,
    SIGNED_INT8,
    SIGNED_INT16,
    SIGNED_INT32,
    UNSIGNED_INT8,
    UNSIGNED_INT16,
    UNSIGNED_INT32,
    HALF_FLOAT,
    FLOAT,
];

type Body = fn(&Test<'_>) -> Result;

pub fn cases() -> Vec<Case> {
    let agreements: [(&str, Body); 4] = [
        ("2d_image_from_buffer", from_buffer),
        ("3d_image_writes", writes_3d),
        ("depth_images", depth),
        ("read_write_images", read_write),
    ];
    let mut cases = kind_cases("minimum_formats", SPEC, &Kind::ALL, minimum, |case, _| {
        case.khronos("test_api:min_image_formats")
    });
    cases.extend(kind_cases("format_count", SPEC, &Kind::ALL, count, |case, _| case));
    cases.extend(agreements.map(|(name, body)| {
        Case::new(format!("image.consistency.{name}"), "API appendix H", body)
            .family("image.consistency")
            .requires([Requirement::Version(Version(3, 0))])
            .khronos(format!("test_api:consistency_{name}"))
    }));
    cases.push(
        Case::new("image.raw_formats", RAW, raw)
            .requires([Requirement::Images, Requirement::Extension(RAW)])
            .khronos(format!("test_image_streams:{RAW}")),
    );
    cases
}

/// What `clGetSupportedImageFormats` gave, where a reproducer finds it.
struct List {
    formats: Host<[cl_uint; 2]>,
    count: Host<cl_uint>,
}

/// More than all orders times all types, vendors' included.
const ROOM: usize = 2048;

impl List {
    fn ask(t: &Test<'_>, flags: Flags, kind: Kind, room: usize) -> Result<List> {
        let (mut formats, mut count) = (Host::new(room), Host::new(1));
        let (kind, to) = (kind.constant(), formats.pointer());
        // SAFETY: the block has room for so many.
        unsafe {
            call!(clGetSupportedImageFormats(
                t.context,
                flags,
                kind,
                room as cl_uint,
                to,
                count.pointer()
            ))
        }?;
        t.check_host_guards(&formats)?;
        Ok(List { formats, count })
    }

    fn expect(&self, t: &Test<'_>, format: Format, flags: Flags) -> Result {
        let (holds, condition) = self.has(format.values());
        t.expect_that(format!("expected that {format} is listed for {}", flags.name), holds, || {
            condition
        })
    }

    /// Whether it has such a format, where a zero stands for any value, and the same in C.
    fn has(&self, [order, data_type]: [cl_uint; 2]) -> (bool, String) {
        let listed = self.formats.values().iter().take(self.count.values()[0] as usize);
        let fits = |format: &&[cl_uint; 2]| {
            [0, format[0]].contains(&order) && [0, format[1]].contains(&data_type)
        };
        let (formats, count) = (self.formats.view().place(), self.count.view().place());
        trace::declaration(include_str!("format_list.c"));
        (
            listed.clone().any(|format| fits(&format)),
            format!("lists({formats}, {count}, {order:#x}, {data_type:#x})"),
        )
    }
}

fn has_read_write_images(t: &Test<'_>) -> Result<bool> {
    Ok(t.version >= Version(2, 0)
        && t.device.is_nonzero::<cl_uint>(named!(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS))?)
}

fn required(t: &Test<'_>, flags: Flags, kind: Kind) -> Result<Vec<Format>> {
    let (is_embedded, is_2_x, writes) = (t.is_embedded()?, t.version.0 == 2, flags != READ_ONLY);
    let can_write = match kind {
        Kind::Image3d => t.has(Requirement::Extension("cl_khr_3d_image_writes"))?,
        Kind::Array2d if is_embedded => {
            t.has(Requirement::Extension("cles_khr_2d_image_array_writes"))?
        }
        _ => true,
    };
    let mut formats = Vec::new();
    let mut add = |order: &'static Order, data_types: &[&'static DataType]| {
        formats.extend(data_types.iter().map(|data_type| Format { order, data_type }));
    };
    if writes && !can_write {
        return Ok(Vec::new());
    } else if flags == IN_ONE_KERNEL {
        if !is_embedded && has_read_write_images(t)? {
            [R, RGBA].into_iter().for_each(|order| add(order, &BASIC));
        }
    } else if is_embedded || !is_2_x {
        add(RGBA, &BASIC);
        add(RGBA, &[UNORM_INT16]);
    } else {
        for order in [R, RG, RGBA] {
            add(order, &BASIC);
            add(order, &[UNORM_INT16, SNORM_INT8, SNORM_INT16]);
        }
        if !writes && kind != Kind::Buffer1d {
            add(SRGBA, &[UNORM_INT8]);
        }
    }
    if flags != IN_ONE_KERNEL && !is_embedded {
        add(BGRA, &[UNORM_INT8]);
        if kind.dimensions() == 2
            && (is_2_x || t.has(Requirement::Extension("cl_khr_depth_images"))?)
        {
            add(DEPTH, &[UNORM_INT16, FLOAT]);
        }
    }
    Ok(formats)
}

fn minimum(t: &Test<'_>, kind: Kind) -> Result {
    for flags in [READ_ONLY, WRITE_ONLY, IN_ONE_KERNEL] {
        let required = required(t, flags, kind)?;
        if required.is_empty() {
            continue;
        }
        let list = List::ask(t, flags, kind, ROOM)?;
        for format in required {
            t.variant(
                format!("{}-{}-{:#x}", format.order.name(), format.data_type.name(), flags.value),
                || list.expect(t, format, flags),
            )?;
        }
    }
    Ok(())
}

/// A device with the extension lists its formats, without which their cases skip.
fn raw(t: &Test<'_>) -> Result {
    t.rests_on(Requirement::Extension(RAW))?;
    let list = List::ask(t, READ_ONLY, Kind::Image2d, ROOM)?;
    [UNSIGNED_INT_RAW10, UNSIGNED_INT_RAW12]
        .into_iter()
        .try_for_each(|data_type| list.expect(t, Format { order: R, data_type }, READ_ONLY))
}

/// A short list is filled no further, and still gets the count of all.
fn count(t: &Test<'_>, kind: Kind) -> Result {
    let all = t.context.image_formats(READ_ONLY, kind.constant())?;
    [1, all.len().max(2) - 1, all.len() + 1].into_iter().try_for_each(|room| {
        t.variant(format!("room{room}"), || {
            let list = List::ask(t, READ_ONLY, kind, room)?;
            t.expect("the number of formats", &list.count, Allowed::exactly(all.len() as cl_uint))
        })
    })
}

/// Something is listed for one of these exactly if the device has a feature.
fn agree(
    t: &Test<'_>,
    feature: (&str, bool),
    flags: &[Flags],
    kinds: &[Kind],
    order: cl_channel_order,
) -> Result {
    let (mut is_listed, mut conditions) = (false, Vec::new());
    for (flags, kind) in flags.iter().flat_map(|flags| kinds.iter().map(move |kind| (flags, kind)))
    {
        let (has, condition) = List::ask(t, *flags, *kind, ROOM)?.has([order, 0]);
        is_listed |= has;
        conditions.push(condition);
    }
    if is_listed && !feature.1 && order == CL_DEPTH {
        t.checked(1);
        t.warn(
            "depth formats are listed without their extension, which only Khronos's tests forbid",
        );
        return Ok(());
    }
    let what = format!(
        "expected that formats for {} are {}listed, as the device says",
        feature.0,
        if feature.1 { "" } else { "not " }
    );
    t.expect_that(what, is_listed == feature.1, || {
        format!("({}) == {}", conditions.join(" || "), u8::from(feature.1))
    })
}

fn extension(t: &Test<'_>, name: &'static str) -> Result<(&'static str, bool)> {
    Ok((name, t.rests_on(Requirement::Extension(name))?))
}

fn writes_3d(t: &Test<'_>) -> Result {
    agree(
        t,
        extension(t, "cl_khr_3d_image_writes")?,
        &[WRITE_ONLY, READ_WRITE, IN_ONE_KERNEL],
        &[Kind::Image3d],
        0,
    )
}

fn depth(t: &Test<'_>) -> Result {
    agree(
        t,
        extension(t, "cl_khr_depth_images")?,
        &[READ_ONLY, WRITE_ONLY, READ_WRITE, IN_ONE_KERNEL],
        &[Kind::Image2d],
        CL_DEPTH,
    )
}

fn read_write(t: &Test<'_>) -> Result {
    let is_told = trace::resting_on(|| has_read_write_images(t))?;
    agree(t, ("read-write images", is_told), &[IN_ONE_KERNEL], &Kind::ALL, 0)
}

fn from_buffer(t: &Test<'_>) -> Result {
    let powers =
        (1..32).fold(Allowed::exactly(1u32), |powers, bit| powers.or(Allowed::exactly(1 << bit)));
    let is_told = t.rests_on(FROM_BUFFER_2D)?;
    let allowed = if is_told { powers } else { Allowed::exactly(0) };
    expect_answer(t, t.device, named!(CL_DEVICE_IMAGE_PITCH_ALIGNMENT), allowed.clone())?;
    expect_answer(t, t.device, named!(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT), allowed)
}
