//! `cl_ext_immutable_memory_objects`: no command may change such an image or buffer.

use harness::cl::arg::Spelled;
use harness::cl::sys::*;
use harness::cl::{Host, Mem, create, named};
use harness::{Case, Result};
use pixels::Texels;

use super::command::Command::*;
use super::scene::{Scene, Spoil};
use crate::creation::{Creation, Entry, flags, spelled};
use crate::descriptor::Descriptor;
use crate::features::IMMUTABLE;
use crate::formats::{READ_ONLY, all_listed, narrowed};
use crate::image::{Image, allocate};
use crate::judge::expect_texels;
use crate::kind::Kind::*;
use crate::transfer;

const SOURCES: [cl_mem_flags; 3] =
    [CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR, CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR];

const SPOILS: &[Spoil] = &[
    Spoil::new("immutable", &[CL_INVALID_OPERATION], image)
        .of(&[Write, Fill, Map, CopyTo, FromBuffer])
        .on(&[Image1d, Array1d, Image2d, Array2d, Image3d])
        .requiring(IMMUTABLE),
    Spoil::new("immutable", &[CL_INVALID_OPERATION], buffer)
        .of(&[ToBuffer])
        .on(&[Image2d, Image3d])
        .requiring(IMMUTABLE),
];

pub fn cases() -> Vec<Case> {
    let claim = |case: Case| match case.provokes[0].0 {
        "clEnqueueMapImage" => case.khronos("test_api:negative_enqueue_map_image"),
        "clEnqueueCopyImageToBuffer" => case
            .khronos("test_basic:negative_imagearraycopy")
            .khronos("test_basic:negative_imagearraycopy3d"),
        _ => case,
    };
    SPOILS.iter().flat_map(|spoil| spoil.cases("image.immutable_error")).map(claim).collect()
}

fn image(s: &mut Scene<'_>) -> Result {
    let t = s.t;
    let accesses: &[cl_map_flags] = match s.command {
        Map => &[CL_MAP_WRITE, CL_MAP_READ | CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION],
        _ => &[CL_MAP_WRITE],
    };
    let copyable = all_listed(t, READ_ONLY, s.kind)?;
    for format in narrowed(t, all_listed(t, named!(CL_MEM_IMMUTABLE_EXT), s.kind)?, |of| *of)? {
        let other = match s.command {
            CopyTo if !copyable.contains(&format) => continue,
            CopyTo => Some(Image::seeded(t, READ_ONLY, s.kind, format, s.size, 4)?),
            _ => None,
        };
        let texels = Texels::random(format, s.size, &mut t.rng(3));
        for source in SOURCES {
            let (mut host, bits) = (Host::of(&texels.bytes), flags(CL_MEM_IMMUTABLE_EXT | source));
            let mut creation =
                Creation::new(s.context, bits, format, Descriptor::new(s.kind, s.size));
            creation.host = host.pointer();
            // SAFETY: the block holds the image, and outlives it.
            let image = unsafe { creation.make(Entry::Plain) }?;
            for &access in accesses {
                let label = format!(
                    "{}-{}-{source:#x}-{access}",
                    format.order.name(),
                    format.data_type.name()
                );
                s.refuses(label, |call| {
                    (call.image, call.map_flags) = (spelled(&image), access);
                    call.other =
                        other.as_ref().map_or(call.other.clone(), |other| spelled(&other.memory));
                })?;
            }
            let found = transfer::read(t, &image, format, &[0; 3], s.size)?;
            expect_texels(t, "the immutable image", found.view(), &texels)?;
        }
    }
    Ok(())
}

fn buffer(s: &mut Scene<'_>) -> Result {
    let (t, bytes) = (s.t, s.bytes.clone());
    for source in SOURCES {
        let (mut host, bits) = (Host::of(&bytes), flags(CL_MEM_IMMUTABLE_EXT | source));
        let pointer: Spelled<*mut std::ffi::c_void> = host.pointer();
        // SAFETY: the block has this size, and outlives the buffer.
        let buffer: Mem =
            unsafe { create!(clCreateBuffer(s.context, bits, bytes.len(), pointer)) }?;
        for format in narrowed(t, all_listed(t, READ_ONLY, s.kind)?, |of| *of)? {
            let (image, _) = allocate(t, READ_ONLY, s.kind, format, s.size)?;
            let label = format!("{}-{}-{source:#x}", format.order.name(), format.data_type.name());
            s.refuses(label, |call| {
                (call.image, call.other) = (spelled(&image), spelled(&buffer))
            })?;
        }
        let found: Host<u8> = s.queue.read(&buffer, 0, bytes.len())?;
        t.expect_equal("the immutable buffer", &found, &bytes)?;
    }
    Ok(())
}
