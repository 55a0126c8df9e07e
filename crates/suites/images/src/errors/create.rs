//! The ways to spoil the making of an image.

use std::fmt::Display;

use harness::cl::arg::{Named, Null};
use harness::cl::sys::*;
use harness::cl::{Host, Mem, Version, named};
use harness::{Case, Requirement, Result, Stop, Test};
use pixels::Format;
use pixels::table::*;

use super::{CONTRADICTORY_FLAGS, UNKNOWN_CONSTANT, UNKNOWN_FLAG};
use crate::creation::Entry::{self, *};
use crate::creation::{Creation, flags, spelled};
use crate::descriptor::{Descriptor, FormatArg};
use crate::features::{MIPMAPS, NO_FROM_BUFFER_2D, NO_IMAGES};
use crate::formats::{COMMON, READ_ONLY, all_listed, require_kind};
use crate::kind::Kind::{self, *};

const VALUE: &[cl_int] = &[CL_INVALID_VALUE];
const CONTEXT: &[cl_int] = &[CL_INVALID_CONTEXT];
const DESCRIPTOR: &[cl_int] = &[CL_INVALID_IMAGE_DESCRIPTOR];
/// The limits are also rules of the descriptor.
const SIZE: &[cl_int] = &[CL_INVALID_IMAGE_SIZE, CL_INVALID_IMAGE_DESCRIPTOR];
/// No device supports an invalid format either.
const FORMAT: &[cl_int] = &[CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, CL_IMAGE_FORMAT_NOT_SUPPORTED];
/// Without images, every format and size is unsupported too.
const IMAGELESS: &[cl_int] =
    &[CL_INVALID_OPERATION, CL_IMAGE_FORMAT_NOT_SUPPORTED, CL_INVALID_IMAGE_SIZE];

const ALL: &[Entry] = &Entry::ALL;
const NEW: &[Entry] = &[Plain, WithProperties];
const ONE: &[Kind] = &[Image2d];
const UNPARENTED: &[Kind] = &[Image1d, Array1d, Image2d, Array2d, Image3d];

/// Its name, its codes with the one aimed at first, and where it applies. An old entry point has
/// only its own type.
type Spoil =
    (&'static str, &'static [cl_int], &'static [Entry], &'static [Kind], fn(&Scene<'_>) -> Result);

const SPOILS: &[Spoil] = &[
    ("null_context", CONTEXT, ALL, ONE, |s| s.refuses("null", |call| call.context = spelled(Null))),
    ("wrong_kind_context", CONTEXT, ALL, ONE, |s| {
        s.refuses("queue", |call| call.context = spelled(s.t.wrong_kind(&s.t.queue)))
    }),
    ("contradictory_flags", VALUE, ALL, ONE, contradictory_flags),
    ("unknown_flag", VALUE, ALL, ONE, |s| {
        s.refuses("bit", |call| call.flags = flags(CL_MEM_READ_ONLY | UNKNOWN_FLAG))
    }),
    ("null_format", &[CL_INVALID_IMAGE_FORMAT_DESCRIPTOR], ALL, ONE, |s| {
        s.refuses("null", |call| call.format = None)
    }),
    ("invalid_format", FORMAT, ALL, ONE, invalid_format),
    ("unlisted_format", &[CL_IMAGE_FORMAT_NOT_SUPPORTED], ALL, ONE, unlisted_format),
    ("empty", SIZE, ALL, &Kind::ALL, |s| s.each_side(|_| 0)),
    ("too_large", SIZE, ALL, UNPARENTED, |s| {
        s.kind.max_size(s.t).and_then(|most| s.each_side(|axis| most[axis] + 1))
    }),
    ("single_slice", SIZE, &[Old3d], ONE, |s| {
        s.refuses("one", |call| call.descriptor.fields.image_depth = 1)
    }),
    ("pitch", SIZE, ALL, UNPARENTED, pitch),
    ("host_pointer", &[CL_INVALID_HOST_PTR], ALL, ONE, host_pointer),
    ("null_descriptor", DESCRIPTOR, NEW, ONE, |s| {
        s.refuses("null", |call| call.has_descriptor = false)
    }),
    ("descriptor", DESCRIPTOR, NEW, ONE, descriptor),
    ("property", &[CL_INVALID_PROPERTY], &[WithProperties], ONE, |s| {
        s.refuses("unknown", |call| call.properties = vec![UNKNOWN_CONSTANT.into(), 1, 0])
    }),
    ("parent_flags", VALUE, NEW, &[Buffer1d], parent_flags),
    ("small_parent", SIZE, NEW, &[Buffer1d], |s| {
        s.refuses("wider", |call| call.descriptor.fields.image_width += 1)
    }),
];

/// From 3.1 on, the entry points that take a descriptor list no error for these.
const UNLISTED_SINCE_3_1: [&str; 3] = ["pitch", "null_descriptor", "descriptor"];

const WITHOUT_FROM_BUFFER: &Spoil =
    &("2d_from_buffer", &[CL_INVALID_OPERATION], NEW, ONE, from_buffer);

pub fn cases() -> Vec<Case> {
    let case = |entry: Entry,
                name: &str,
                code: cl_int,
                body: Box<dyn Fn(&Test<'_>) -> Result + Send + Sync>| {
        let case = Case::new(format!("image.{}_error.{name}", entry.name()), "API 5.3.1", body)
            .family("image.create_error")
            .requires(entry.requirement());
        // Only versions before 3.1 name this error for the core.
        if code == CL_INVALID_IMAGE_DESCRIPTOR {
            case
        } else {
            case.provokes(entry.function(), code)
        }
    };
    let spoiled = |spoil: &'static Spoil| {
        spoil.2.iter().map(move |&entry| {
            case(entry, spoil.0, spoil.1[0], Box::new(move |t| body(t, entry, spoil)))
                .requires([Requirement::Images])
        })
    };
    let from_buffer = spoiled(WITHOUT_FROM_BUFFER).map(|case| {
        case.requires([NO_FROM_BUFFER_2D]).khronos("test_api:consistency_2d_image_from_buffer")
    });
    let imageless = Entry::ALL.map(|entry| {
        case(entry, "without_images", IMAGELESS[0], Box::new(move |t| without_images(t, entry)))
            .requires([NO_IMAGES])
    });
    SPOILS.iter().flat_map(spoiled).chain(from_buffer).chain(imageless).collect()
}

struct Scene<'a> {
    t: &'a Test<'a>,
    entry: Entry,
    kind: Kind,
    size: [usize; 3],
    parent: Option<Mem>,
    codes: &'static [cl_int],
    only_warns: bool,
}

impl<'a> Scene<'a> {
    fn new(
        t: &'a Test<'a>,
        entry: Entry,
        kind: Kind,
        codes: &'static [cl_int],
    ) -> Result<Scene<'a>> {
        let size = kind.fit(COMMON, [8, 6, 4]);
        let parent = (kind == Buffer1d)
            .then(|| t.context.buffer(READ_ONLY, COMMON.bytes(size[0])))
            .transpose()?;
        let is_old = !NEW.contains(&entry);
        let codes = if is_old && codes == SIZE { &SIZE[..1] } else { codes };
        Ok(Scene { t, entry, kind, size, parent, codes, only_warns: false })
    }

    fn descriptor(&self) -> Descriptor<'_> {
        Descriptor { parent: self.parent.as_ref(), ..Descriptor::new(self.kind, self.size) }
    }

    fn valid(&self) -> Creation {
        Creation::new(self.t.context, READ_ONLY, COMMON, self.descriptor())
    }

    fn refuses(&self, label: impl Display, spoil: impl FnOnce(&mut Creation)) -> Result {
        let mut call = self.valid();
        spoil(&mut call);
        self.t.variant(format!("{}-{label}", self.kind.name()), || {
            // SAFETY: a host pointer comes from `room`, and an image that is wrongly made is never used.
            self.t
                .expect_error("making an image", self.codes, || unsafe { call.make(self.entry) })
                .map_err(|stop| match stop {
                    Stop::Fail(why) if self.only_warns => Stop::Warn(why.message),
                    other => other,
                })
        })
    }

    /// A host block that is large enough for any pitches that are tried.
    fn room(&self) -> Host<u8> {
        Host::new(4 * COMMON.bytes(self.size.iter().product()))
    }

    fn each_side(&self, side: impl Fn(usize) -> usize) -> Result {
        (0..self.kind.axes()).try_for_each(|axis| {
            let mut descriptor = self.descriptor();
            descriptor.size[axis] = side(axis);
            self.refuses(format_args!("side{axis}"), |call| call.descriptor = descriptor.arg())
        })
    }
}

fn body(t: &Test<'_>, entry: Entry, &(name, codes, _, kinds, spoil): &Spoil) -> Result {
    if entry == Old3d {
        require_kind(t, Image3d)?;
    }
    let only_warns =
        t.version >= Version(3, 1) && NEW.contains(&entry) && UNLISTED_SINCE_3_1.contains(&name);
    let kinds = if NEW.contains(&entry) { kinds } else { entry.kinds() };
    kinds.iter().filter(|kind| require_kind(t, **kind).is_ok()).try_for_each(|kind| {
        let scene = Scene { only_warns, ..Scene::new(t, entry, *kind, codes)? };
        // SAFETY: there is no host pointer.
        unsafe { scene.valid().make(entry) }?;
        spoil(&scene)
    })
}

fn without_images(t: &Test<'_>, entry: Entry) -> Result {
    Scene::new(t, entry, if entry == Old3d { Image3d } else { Image2d }, IMAGELESS)?
        .refuses("any", |_| {})
}

fn contradictory_flags(s: &Scene<'_>) -> Result {
    for bits in CONTRADICTORY_FLAGS {
        s.refuses(format_args!("{bits:#x}"), |call| call.flags = flags(bits))?;
    }
    let mut host = s.room();
    [CL_MEM_ALLOC_HOST_PTR, CL_MEM_COPY_HOST_PTR].into_iter().try_for_each(|bit| {
        let bits = CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR | bit;
        s.refuses(format_args!("{bits:#x}"), |call| {
            (call.flags, call.host) = (flags(bits), host.pointer())
        })
    })
}

fn invalid_format(s: &Scene<'_>) -> Result {
    let unknown = Named { value: UNKNOWN_CONSTANT, name: "0x0fed" };
    let formats = [
        ("order", unknown, named!(CL_UNORM_INT8)),
        ("type", named!(CL_RGBA), unknown),
        ("pair", named!(CL_RGBA), named!(CL_UNORM_SHORT_565)),
    ];
    formats.into_iter().try_for_each(|(label, order, data_type)| {
        s.refuses(label, |call| call.format = Some(FormatArg::new(order, data_type)))
    })
}

fn unlisted_format(s: &Scene<'_>) -> Result {
    // Valid in every version, and rare.
    let candidates = [
        (RA, SIGNED_INT16),
        (RGB, UNORM_SHORT_555),
        (ARGB, SNORM_INT8),
        (INTENSITY, SNORM_INT16),
        (RGBX, UNORM_INT_101010),
    ];
    let mut known = all_listed(s.t, READ_ONLY, s.kind)?;
    known.extend(all_listed(s.t, named!(CL_MEM_WRITE_ONLY), s.kind)?);
    let mut formats = candidates.into_iter().map(|(order, data_type)| Format { order, data_type });
    match formats.find(|format| !known.contains(format)) {
        Some(format) => s.refuses("rare", |call| call.format = Some(format.into())),
        None => Err(Stop::Skip("the device lacks a format that it does not support".into())),
    }
}

fn pitch(s: &Scene<'_>) -> Result {
    let (row, texel, mut host) = (COMMON.bytes(s.size[0]), COMMON.bytes(1), s.room());
    let slice = row * if s.kind == Array1d { 1 } else { s.size[1] };
    let mut wrong = vec![("short_row", [row - texel, 0]), ("odd_row", [row + 1, 0])];
    if s.kind.is_array() || s.kind == Image3d {
        wrong.extend([("short_slice", [row, slice - texel]), ("odd_slice", [row, slice + texel])]);
    }
    let with = |pitches: [usize; 2]| Descriptor { pitches, ..s.descriptor() }.arg();
    for (label, pitches) in wrong {
        s.refuses(label, |call| {
            call.flags = flags(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR);
            (call.descriptor, call.host) = (with(pitches), host.pointer());
        })?;
    }
    s.refuses("no_pointer", |call| call.descriptor = with([row, 0]))
}

fn host_pointer(s: &Scene<'_>) -> Result {
    for bit in [CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR] {
        s.refuses(format_args!("missing{bit:#x}"), |call| {
            call.flags = flags(CL_MEM_READ_ONLY | bit)
        })?;
    }
    let mut host = s.room();
    s.refuses("unwanted", |call| call.host = host.pointer())
}

fn descriptor(s: &Scene<'_>) -> Result {
    s.refuses("type", |call| call.descriptor.fields.image_type = CL_MEM_OBJECT_BUFFER)?;
    s.refuses("samples", |call| call.descriptor.fields.num_samples = 2)?;
    if s.t.has(MIPMAPS)? {
        return Ok(());
    }
    s.refuses("levels", |call| call.descriptor.fields.num_mip_levels = 2)
}

fn parent_flags(s: &Scene<'_>) -> Result {
    const CLASHES: [(Named<cl_mem_flags>, cl_mem_flags); 9] = [
        (named!(CL_MEM_WRITE_ONLY), CL_MEM_READ_WRITE),
        (named!(CL_MEM_WRITE_ONLY), CL_MEM_READ_ONLY),
        (named!(CL_MEM_READ_ONLY), CL_MEM_READ_WRITE),
        (named!(CL_MEM_READ_ONLY), CL_MEM_WRITE_ONLY),
        (named!(CL_MEM_READ_WRITE), CL_MEM_ALLOC_HOST_PTR),
        (named!(CL_MEM_HOST_WRITE_ONLY), CL_MEM_HOST_READ_ONLY),
        (named!(CL_MEM_HOST_READ_ONLY), CL_MEM_HOST_WRITE_ONLY),
        (named!(CL_MEM_HOST_NO_ACCESS), CL_MEM_HOST_READ_ONLY),
        (named!(CL_MEM_HOST_NO_ACCESS), CL_MEM_HOST_WRITE_ONLY),
    ];
    CLASHES.into_iter().try_for_each(|(parents, bits)| {
        let parent = s.t.context.buffer(parents, COMMON.bytes(s.size[0]))?;
        let descriptor = Descriptor { parent: Some(&parent), ..s.descriptor() };
        s.refuses(format_args!("{:#x}-{bits:#x}", parents.value), |call| {
            (call.flags, call.descriptor) = (flags(bits), descriptor.arg());
        })
    })
}

fn from_buffer(s: &Scene<'_>) -> Result {
    let parent = s.t.context.buffer(READ_ONLY, COMMON.bytes(s.size.iter().product()))?;
    s.refuses("buffer", |call| {
        call.descriptor = Descriptor { parent: Some(&parent), ..s.descriptor() }.arg()
    })
}
