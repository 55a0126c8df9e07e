//! Checks of stored texels. A failure names the first wrong one, and leaves pictures.
//!
//! Bits that belong to no channel are never judged.

use std::fmt::Display;

use harness::cl::View;
use harness::cl::trace::{self, Variable};
use harness::oracle::Allowed;
use harness::{Result, Stop, Test};
use pixels::{Channel, Colour, Encoding, Expected, Format, Region, Stored, Texels};

use crate::pictures::{self, Shown, Source};

/// `found` must hold the same channels as `expected`.
pub fn expect_texels(
    t: &Test<'_>,
    what: impl Display,
    found: View<'_, u8>,
    expected: &Texels,
) -> Result {
    expect_part(t, what, found, expected, [0; 3])
}

/// Like [`expect_texels`] for a part of an image, which starts at `origin` there.
pub fn expect_part(
    t: &Test<'_>,
    what: impl Display,
    found: View<'_, u8>,
    expected: &Texels,
    origin: [usize; 3],
) -> Result {
    if found.values() == expected.bytes {
        t.checked(expected.count() as u64);
        return Ok(());
    }
    let (format, region) = (expected.format, Region { origin, size: expected.size });
    expect_each(t, what, found, format, region, |index| {
        Expected::Stored(format.load(&expected.bytes, index))
    })
}

/// `found` holds `region` of an image, without padding. `expected` gets each index in it.
pub fn expect_each(
    t: &Test<'_>,
    what: impl Display,
    found: View<'_, u8>,
    format: Format,
    region: Region,
    expected: impl Fn(usize) -> Expected,
) -> Result {
    expect_within(t, what, found, format, region, Channel::written, expected)
}

/// The bits that a channel may hold, once it was given a component of a colour.
pub type Conversion = fn(Channel, u32) -> Allowed<u32>;

/// Like [`expect_each`], with a conversion that allows more than that of a kernel's write.
pub fn expect_within(
    t: &Test<'_>,
    what: impl Display,
    found: View<'_, u8>,
    format: Format,
    region: Region,
    conversion: Conversion,
    expected: impl Fn(usize) -> Expected,
) -> Result {
    let count = region.texels();
    assert_eq!(found.values().len(), format.bytes(count), "{what} has the expected length");
    t.checked(count as u64);
    let stored = |index: usize| format.load(found.values(), index);
    let allowed = |index: usize, slot: usize| match (expected(index), format.channel(slot)) {
        (Expected::Written(colour), channel) => {
            conversion(channel, colour[channel.role.components().start])
        }
        (exact, _) => exact.allowed(format, slot),
    };
    let wrong_slot = |index: usize| {
        let first = expected(index).wrong_slot(format, stored(index))?;
        (first..format.channels().len())
            .find(|slot| !allowed(index, *slot).contains(stored(index)[*slot]))
    };
    let mut wrong = (0..count).filter_map(|index| Some((index, wrong_slot(index)?)));
    let Some((first, slot)) = wrong.next() else { return Ok(()) };

    pictures::show(t, format, Source::Texels(region), first, |index| Shown {
        expected: format.decode(expected(index).preferred(format)),
        actual: format.decode(stored(index)),
        is_wrong: wrong_slot(index).is_some(),
    });
    let at = region.position(first);
    let label = format!("the bits of {:?} in texel {at:?}", format.channel(slot).role);
    let (bits, variable) = ([stored(first)[slot]], record_channel(found, format, first, slot));
    let line = t.wrong(label, View::new(&bits, variable), &allowed(first, slot));
    let source = match expected(first) {
        Expected::Stored(stored) => format!("should hold {}", channels(format, stored)),
        Expected::Written(colour) => format!("was given the colour {}", shown(format, colour)),
    };
    let wrong = wrong.count() + 1;
    Err(Stop::wrong_values(
        wrong,
        format!(
            "{what} ({format}): {wrong} of {count} texels are wrong\n{line}\nit holds {}, and {source}",
            channels(format, stored(first))
        ),
    ))
}

/// Gives a reproducer the bits of one channel in a variable.
fn record_channel(found: View<'_, u8>, format: Format, index: usize, slot: usize) -> Variable {
    let (variable, place) = (Variable::new("channel"), found.place());
    let [(high, high_bits), (low, low_bits)] = format.bit_runs(index, slot);
    trace::declaration(include_str!("bits.c"));
    trace::statement(|| {
        format!(
            "uint32_t {variable}[] = \
             {{bits_at({place}, {high}, {high_bits}) << {low_bits} | bits_at({place}, {low}, {low_bits})}};"
        )
    });
    variable
}

fn channels(format: Format, stored: Stored) -> String {
    let named: Vec<String> = format
        .channels()
        .zip(stored)
        .map(|(channel, bits)| format!("{:?} {bits:#x}", channel.role))
        .collect();
    named.join(", ")
}

pub fn shown(format: Format, colour: Colour) -> String {
    let component = |bits: u32| match format.data_type.encoding {
        Encoding::Signed => (bits as i32).to_string(),
        Encoding::Unsigned => bits.to_string(),
        _ => harness::oracle::Scalar::show(f32::from_bits(bits)),
    };
    format!("({})", colour.map(component).join(", "))
}
