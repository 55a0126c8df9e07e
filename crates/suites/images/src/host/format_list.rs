//! The lists of formats: the minimum, and their agreement with the optional features.

use fixtures::features::{FROM_BUFFER_2D, V3_0};
use fixtures::query::{expect_allowed, expect_of_answers};
use harness::cl::sys::*;
use harness::cl::{Host, Version, View, call, named, trace};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Test};
use pixels::table::*;
use pixels::{DataType, Format, Order};

use super::sweep::Flags;
use crate::family::Family;
use crate::formats::READ_ONLY;
use crate::kind::Kind;

const MINIMUM: Rule = Rule {
    id: "image.minimum_formats",
    text: "A device lists the formats that its profile, version and features require, for each \
        type of image and kind of access.",
    section: api("minimum-list-of-supported-image-formats"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

const EMBEDDED_MINIMUM: Rule = Rule {
    id: "image.minimum_formats_embedded",
    text: "An embedded device lists its required formats for writing 2D arrays too, and for \
        read-write images if it has them.",
    binds: Binds::Never,
    khronos: Khronos::Only,
    ..MINIMUM
};

const COUNT: Rule = Rule {
    id: "image.format_count",
    text: "clGetSupportedImageFormats gives the number of all its formats, however few \
        num_entries has room for.",
    section: api("clGetSupportedImageFormats"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

/// The text refers to the whole table of flags, but explains only those for access.
const HOST_FLAG: Rule = Rule {
    id: "image.formats_with_host_flag",
    text: "clGetSupportedImageFormats takes CL_MEM_USE_HOST_PTR among its flags.",
    binds: Binds::Never,
    khronos: Khronos::Only,
    ..COUNT
};

const ALIGNMENTS: Rule = Rule {
    id: "image.consistency.2d_image_from_buffer",
    text: "The pitch and base address alignments are powers of two if a device makes 2D images \
        from buffers, and otherwise 0.",
    section: api("_creating_2d_images_from_buffers"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const WRITES_3D: Rule = Rule {
    id: "image.consistency.3d_image_writes",
    text: "A device lists writable 3D formats exactly if it has cl_khr_3d_image_writes.",
    section: api("_3d_image_writes"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const HAS_DEPTH: Rule = Rule {
    id: "image.consistency.depth_images",
    text: "A device with cl_khr_depth_images lists a format of CL_DEPTH.",
    section: api("_depth_images"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const LACKS_DEPTH: Rule = Rule {
    id: "image.consistency.no_depth_images",
    text: "A device without cl_khr_depth_images lists no format of CL_DEPTH.",
    binds: Binds::Never,
    khronos: Khronos::Only,
    ..HAS_DEPTH
};

const READ_AND_WRITE: Rule = Rule {
    id: "image.consistency.read_write_images",
    text: "A device lists formats for CL_MEM_KERNEL_READ_AND_WRITE exactly if its kernels take \
        read-write images.",
    section: api("_read_write_images"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const RAW_LISTED: Rule = Rule {
    id: "image.raw_formats",
    text: "A device with cl_ext_image_raw10_raw12 lists both raw data types for read-only 2D \
        images.",
    section: api("cl_ext_image_raw10_raw12"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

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

pub fn cases() -> Vec<Case> {
    let family = Family::new("minimum_formats", MINIMUM, "Looks for each required format of");
    let mut cases = family.by_kind(&Kind::ALL, minimum, |case, _| {
        case.also([EMBEDDED_MINIMUM]).khronos("test_api:min_image_formats")
    });
    let family =
        Family::new("format_count", COUNT, "Asks, with too little room, for the formats of");
    cases.extend(
        family.by_kind(&Kind::ALL, count, |case, _| case.call("clGetSupportedImageFormats")),
    );
    let about = "Asks, with a flag for host memory, for the formats of";
    cases.extend(Family::new("formats_with_host_flag", HOST_FLAG, about).by_kind(
        &Kind::WITHOUT_BUFFER,
        with_host_flag,
        |case, kind| {
            let case = case.call("clGetSupportedImageFormats").family("image.format_count");
            case.khronos(kind.test_in("test_cl_fill_images"))
        },
    ));
    cases.extend([
        consistency("2d_image_from_buffer", ALIGNMENTS, from_buffer).about(
            "Compares the alignments for images with the support for 2D images from buffers.",
        ),
        consistency("3d_image_writes", WRITES_3D, writes_3d)
            .about("Compares the lists of writable 3D formats with their extension."),
        consistency("depth_images", HAS_DEPTH, depth)
            .about("Compares the listed depth formats with their extension.")
            .also([LACKS_DEPTH]),
        consistency("read_write_images", READ_AND_WRITE, read_write)
            .about("Compares the lists of read-write formats with the limit on such arguments."),
        Case::new("image.raw_formats", RAW_LISTED, raw)
            .about("Looks for the raw formats in the list for 2D images.")
            .requires([Requirement::Images, Requirement::Extension(RAW)])
            .khronos(format!("test_image_streams:{RAW}")),
    ]);
    cases
}

#[track_caller]
fn consistency(name: &str, rule: Rule, body: fn(&Test<'_>) -> Result) -> Case {
    Case::new(format!("image.consistency.{name}"), rule, body)
        .family("image.consistency")
        .requires([V3_0])
        .khronos(format!("test_api:consistency_{name}"))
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

    fn listed(&self) -> View<'_, [cl_uint; 2]> {
        self.formats
            .view()
            .slice(0..self.formats.values().len().min(self.count.values()[0] as usize))
    }

    fn answers(&self) -> [View<'_, u8>; 2] {
        [self.count.view().cast(), self.listed().cast()]
    }

    fn expect(&self, t: &Test<'_>, format: Format, flags: Flags) -> Result {
        let complaint =
            format_args!("clGetSupportedImageFormats does not list {format} for {}", flags.name);
        let holds = self.listed().values().contains(&format.values());
        expect_of_answers(t, complaint, holds, &self.answers())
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
        if !is_embedded && (is_2_x || has_read_write_images(t)?) {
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

/// Where the specification requires nothing.
fn wanted_of_embedded(t: &Test<'_>, flags: Flags, kind: Kind) -> Result<Vec<Format>> {
    let is_wanted = t.is_embedded()?
        && (kind != Kind::Image3d || t.has(Requirement::Extension("cl_khr_3d_image_writes"))?)
        && (flags != IN_ONE_KERNEL || has_read_write_images(t)?);
    if is_wanted { required(t, READ_ONLY, kind) } else { Ok(Vec::new()) }
}

fn minimum(t: &Test<'_>, kind: Kind) -> Result {
    for flags in [READ_ONLY, WRITE_ONLY, IN_ONE_KERNEL] {
        let (rule, required) = match required(t, flags, kind)? {
            none if none.is_empty() => (EMBEDDED_MINIMUM, wanted_of_embedded(t, flags, kind)?),
            some => (MINIMUM, some),
        };
        if required.is_empty() {
            continue;
        }
        // As applications do, it makes just the room that a first call asks for.
        let room = t.context.image_formats(flags, kind.constant())?.len().max(1);
        let list = List::ask(t, flags, kind, room)?;
        for format in required {
            t.variant(
                format!("{}-{}-{:#x}", format.order.name(), format.data_type.name(), flags.value),
                || t.under(&rule, || list.expect(t, format, flags)),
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

fn with_host_flag(t: &Test<'_>, kind: Kind) -> Result {
    let flags = named!(CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR);
    t.checked(1);
    t.must_accept(&HOST_FLAG, || List::ask(t, flags, kind, ROOM).map(drop))
}

/// A short list is filled no further, and still gets the count of all.
fn count(t: &Test<'_>, kind: Kind) -> Result {
    let all = t.context.image_formats(READ_ONLY, kind.constant())?;
    List::ask(t, READ_ONLY, kind, ROOM)?.count.view().rest_on("the number of formats");
    [1, all.len().max(2) - 1, all.len() + 1].into_iter().try_for_each(|room| {
        t.variant(format!("room{room}"), || {
            let list = List::ask(t, READ_ONLY, kind, room)?;
            t.expect("the number of formats", &list.count, Allowed::exactly(all.len() as cl_uint))
        })
    })
}

/// Checks that formats for a feature are listed exactly if the device `has` it. Without an `order`,
/// any format counts.
fn agree(
    t: &Test<'_>,
    (feature, has): (&str, bool),
    flags: &[Flags],
    kinds: &[Kind],
    order: Option<cl_channel_order>,
) -> Result {
    let all =
        flags.iter().flat_map(|flags| kinds.iter().map(|kind| List::ask(t, *flags, *kind, ROOM)));
    let lists: Vec<List> = all.collect::<Result<_>>()?;
    let mut formats = lists.iter().flat_map(|list| list.listed().values());
    let is_listed = formats.any(|format| order.is_none_or(|order| order == format[0]));
    let (state, some) = if has { ("has", "no") } else { ("lacks", "a") };
    let complaint = format!(
        "the device {state} {feature}, but clGetSupportedImageFormats lists {some} format for it"
    );
    let answers: Vec<View<'_, u8>> = lists.iter().flat_map(List::answers).collect();
    let check = || expect_of_answers(t, complaint, is_listed == has, &answers);
    if order == Some(CL_DEPTH) && !has { t.under(&LACKS_DEPTH, check) } else { check() }
}

fn extension(t: &Test<'_>, name: &'static str) -> Result<(&'static str, bool)> {
    Ok((name, t.rests_on(Requirement::Extension(name))?))
}

fn writes_3d(t: &Test<'_>) -> Result {
    let flags = [WRITE_ONLY, READ_WRITE, IN_ONE_KERNEL];
    agree(t, extension(t, "cl_khr_3d_image_writes")?, &flags, &[Kind::Image3d], None)
}

fn depth(t: &Test<'_>) -> Result {
    let flags = [READ_ONLY, WRITE_ONLY, READ_WRITE, IN_ONE_KERNEL];
    agree(t, extension(t, "cl_khr_depth_images")?, &flags, &[Kind::Image2d], Some(CL_DEPTH))
}

fn read_write(t: &Test<'_>) -> Result {
    let is_told = trace::resting_on(|| has_read_write_images(t))?;
    agree(t, ("read-write images", is_told), &[IN_ONE_KERNEL], &Kind::ALL, None)
}

fn from_buffer(t: &Test<'_>) -> Result {
    let powers =
        (1..32).fold(Allowed::exactly(1u32), |powers, bit| powers.or(Allowed::exactly(1 << bit)));
    let is_told = t.rests_on(FROM_BUFFER_2D)?;
    let allowed = if is_told { powers } else { Allowed::exactly(0) };
    expect_allowed(t, t.device, named!(CL_DEVICE_IMAGE_PITCH_ALIGNMENT), allowed.clone())?;
    expect_allowed(t, t.device, named!(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT), allowed)
}
