//! `cl_ext_immutable_memory_objects`: such an image or buffer can be the source of a copy.

use fixtures::arguments::memory_flags;
use fixtures::command::Kind::CopyImageToBuffer;
use fixtures::features::IMMUTABLE;
use harness::cl::sys::*;
use harness::cl::{Host, Mem, create, named};
use harness::{Case, Result, Test};
use pixels::Texels;

use super::create::{Hosted, common_shape, padded};
use super::operations::{OPERATIONS, Operation, Options};
use super::sweep::{Flags, Shape};
use super::transfers::{claims, on_image};
use crate::creation::Entry;
use crate::formats::{READ_ONLY, all_listed, narrowed};
use crate::image::Image;
use crate::kind::Kind::{self, *};

const FLAGS: Flags = named!(CL_MEM_IMMUTABLE_EXT);

pub fn cases() -> Vec<Case> {
    let of = |operation: Operation| {
        let family = operation.family("_immutable", "out of an immutable source, each format of");
        family.by_kind(
            &[Image2d, Image3d],
            move |t, kind| every_format(t, kind, operation),
            |case, kind| {
                let case = case.requires([IMMUTABLE]).call(operation.command.function());
                claims(case.family(format!("image.{}", operation.name)), operation, kind)
            },
        )
    };
    OPERATIONS.into_iter().filter(|operation| operation.has_buffer()).flat_map(of).collect()
}

fn every_format(t: &Test<'_>, kind: Kind, operation: Operation) -> Result {
    let flags = if operation.command == CopyImageToBuffer { FLAGS } else { READ_ONLY };
    narrowed(t, all_listed(t, flags, kind)?, |format| *format)?.into_iter().try_for_each(|format| {
        let shape =
            Shape { flags, format, size: kind.fit(format, [13, 7, 5]), ..common_shape(kind) };
        t.variant(format!("{}-{}", format.order.name(), format.data_type.name()), || {
            if operation.writes { from_buffer(t, shape) } else { from_image(t, shape, operation) }
        })
    })
}

fn from_image(t: &Test<'_>, shape: Shape, operation: Operation) -> Result {
    let mut hosted = Hosted::new(t, Entry::Plain, shape, padded(shape, 0), CL_MEM_USE_HOST_PTR)?;
    let (whole, image) = (hosted.image.model.whole(), &mut hosted.image);
    let options = Options::new(t, (&*image).into(), shape.size, 0)?;
    on_image(t, image, whole, (operation, options), 1)
}

fn from_buffer(t: &Test<'_>, Shape { kind, flags, format, size, .. }: Shape) -> Result {
    let mut image = Image::seeded(t, flags, kind, format, size, 0)?;
    image.model = Texels::random(format, size, &mut t.rng(1));
    let (mut host, bytes) = (Host::of(&image.model.bytes), image.model.bytes.len());
    let bits = memory_flags(FLAGS.value | CL_MEM_USE_HOST_PTR);
    // SAFETY: the block has this size, and outlives the buffer.
    let buffer: Mem = unsafe { create!(clCreateBuffer(t.context, bits, bytes, host.pointer())) }?;
    t.queue.copy_buffer_to_image(&buffer, &image.memory, size)?;
    image.expect_model(t, "the image after a copy from an immutable buffer")
}
