//! Transfers of arbitrary bytes: NaNs, subnormals, the second form of -1, and unused bits.

use fixtures::command::Kind::MapImage;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};
use pixels::{Format, Texels};

use super::operations::{OPERATIONS, Operation, Options};
use super::transfers::claims;
use crate::family::Family;
use crate::formats::{READ_ONLY, all_listed, narrowed};
use crate::image::Image;
use crate::kind::Kind::{self, *};

pub const ANY_BITS: Rule = Rule {
    id: "image.transfer_keeps_any_bits",
    text: "Texels pass between an image and the host or a buffer bit for bit, unused bits \
        included.",
    section: api("_reading_writing_and_copying_image_objects"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

pub fn cases() -> Vec<Case> {
    let of = |operation: Operation| {
        let family = Family {
            rule: ANY_BITS,
            ..operation.family("_bits", "arbitrary bytes in each format of")
        };
        let kinds: &[Kind] = match operation.command {
            _ if operation.is_direct() => &Kind::ALL,
            MapImage => &Kind::WITHOUT_BUFFER,
            _ => &[Image2d, Image3d],
        };
        family.by_kind(
            kinds,
            move |t, kind| every_format(t, kind, operation),
            |case, kind| {
                claims(
                    case.call(operation.command.function()).family("image.special_bits"),
                    operation,
                    kind,
                )
            },
        )
    };
    OPERATIONS.into_iter().flat_map(of).collect()
}

fn every_format(t: &Test<'_>, kind: Kind, operation: Operation) -> Result {
    narrowed(t, all_listed(t, READ_ONLY, kind)?, |format| *format)?.into_iter().try_for_each(
        |format| {
            let name = format!("{}-{}", format.order.name(), format.data_type.name());
            t.variant(name, || transferred(t, kind, format, operation))
        },
    )
}

/// Random bytes, after special values in the first channels.
fn arbitrary(t: &Test<'_>, format: Format, size: [usize; 3], stream: u64) -> Texels {
    let (mut texels, channel) = (Texels::zeroed(format, size), format.channel(0));
    t.rng(stream).fill(&mut texels.bytes);
    let signalling = channel.preferred(f32::INFINITY.to_bits()).wrapping_add(1);
    for (index, bits) in
        [1, 1 << (channel.bits - 1), signalling, channel.mask()].into_iter().enumerate()
    {
        format.store(&mut texels.bytes, index, [bits; 4]);
    }
    texels
}

fn transferred(t: &Test<'_>, kind: Kind, format: Format, operation: Operation) -> Result {
    let size = kind.fit(format, [24, 3, 2]);
    let mut image = Image::holding(t, READ_ONLY, kind, arbitrary(t, format, size, 0))?;
    let options = Options::new(t, (&image).into(), size, 0)?;
    let found = if operation.writes {
        image.model = arbitrary(t, format, size, 1);
        operation.put(t, (&image).into(), [0; 3], &image.model, options)?;
        image.read(t)?
    } else {
        operation.get(t, (&image).into(), image.model.whole(), options)?
    };
    t.expect_equal(format_args!("the bytes of an image of {format}"), &found, &image.model.bytes)
}
