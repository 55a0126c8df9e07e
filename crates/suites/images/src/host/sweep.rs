//! What the cases go through: formats with their kinds of access, sizes and regions.

use harness::cl::arg::Named;
use harness::cl::named;
use harness::cl::sys::*;
use harness::{Depth, Effort, Result, Test};
use pixels::{DataType, Format, Region};

use crate::formats::{
    READ_ONLY, as_stored, listed_values, narrowed, narrowed_out, require_kind, unlisted,
};
use crate::kind::Kind;

pub type Flags = Named<cl_mem_flags>;

/// A case that makes a few hundred small calls.
pub const LIGHT: Effort = Effort { seconds: 0.01, ..Effort::SMALL };
pub const DEEPER: Effort = Effort { seconds: 0.2, ..Effort::SMALL };

pub const ACCESSES: [Flags; 3] = [named!(CL_MEM_READ_WRITE), READ_ONLY, named!(CL_MEM_WRITE_ONLY)];

/// A format, with the kinds of access that the device lists it for.
pub struct Offer {
    pub format: Format,
    accesses: Vec<Flags>,
}

impl Offer {
    /// Each in turn, since none limits the host.
    pub fn access(&self, turn: usize) -> Flags {
        self.accesses[turn % self.accesses.len()]
    }
}

/// Skips if there are none.
pub fn offers(t: &Test<'_>, kind: Kind, data_type: &'static DataType) -> Result<Vec<Offer>> {
    require_kind(t, kind)?;
    let of_type = |flags: &Flags| -> Result<Vec<[u32; 2]>> {
        let mut values = listed_values(t, *flags, kind)?;
        values.retain(|[_, listed]| *listed == data_type.value);
        Ok(values)
    };
    let lists: Vec<Vec<[u32; 2]>> = ACCESSES.iter().map(of_type).collect::<Result<_>>()?;
    let offer = |format: Format| {
        let having =
            ACCESSES.into_iter().zip(&lists).filter(|(_, list)| list.contains(&format.values()));
        let accesses: Vec<Flags> = having.map(|(flags, _)| flags).collect();
        Some(Offer { format: as_stored(t, *accesses.first()?, kind, format), accesses })
    };
    let offers: Vec<Offer> = Format::all_of(data_type).filter_map(offer).collect();
    if offers.is_empty() {
        return Err(unlisted(READ_ONLY, kind, data_type));
    }
    narrowed(t, offers, |offer| offer.format)
}

/// Those of `all` that `--only pitches=padded` or `pitches=tight` leaves; never none.
pub fn paddings(t: &Test<'_>, all: &[usize]) -> Result<Vec<usize>> {
    let word = |padding: usize| if padding == 0 { "tight" } else { "padded" };
    let left: Vec<usize> =
        all.iter().copied().filter(|padding| t.takes_in("pitches", word(*padding))).collect();
    if left.is_empty() { Err(narrowed_out("pitches")) } else { Ok(left) }
}

/// An image to make.
#[derive(Clone, Copy)]
pub struct Shape {
    pub kind: Kind,
    pub flags: Flags,
    pub format: Format,
    pub size: [usize; 3],
    /// Counts the sizes of one format, so that a body can vary something else with them.
    pub turn: usize,
}

/// A variant for each listed order at each small size.
pub fn each_shape(
    t: &Test<'_>,
    kind: Kind,
    data_type: &'static DataType,
    body: impl Fn(Shape) -> Result,
) -> Result {
    each_size(t, kind, data_type, |format| Ok(kind.sizes(t, format)), body)
}

pub fn each_size(
    t: &Test<'_>,
    kind: Kind,
    data_type: &'static DataType,
    sizes: impl Fn(Format) -> Result<Vec<[usize; 3]>>,
    body: impl Fn(Shape) -> Result,
) -> Result {
    for offer in offers(t, kind, data_type)? {
        for (turn, size) in sizes(offer.format)?.into_iter().enumerate() {
            let shape = Shape { kind, flags: offer.access(turn), format: offer.format, size, turn };
            t.variant(kind.variant(offer.format, size), || body(shape))?;
        }
    }
    Ok(())
}

/// All of it, the last texel, all but a border of unequal widths, and seeded ones.
pub fn regions(t: &Test<'_>, format: Format, size: [usize; 3]) -> Vec<Region> {
    let (group, mut rng) = (format.group(), t.rng(u64::MAX));
    let sides = [size[0] / group, size[1], size[2]];
    let mut spans: Vec<[(usize, usize); 3]> = vec![
        sides.map(|side| (0, side)),
        sides.map(|side| (side - 1, 1)),
        [0, 1, 2].map(|axis| {
            let start = (3 - axis).min(sides[axis] / 2);
            (start, (sides[axis] - start - 1).max(1))
        }),
    ];
    for _ in 0..if t.depth == Depth::Full { 12 } else { 1 } {
        spans.push(sides.map(|side| {
            let start = rng.usize(..side);
            (start, rng.usize(1..=side - start))
        }));
    }
    spans.dedup();
    let region = |[x, y, z]: [(usize, usize); 3]| Region {
        origin: [x.0 * group, y.0, z.0],
        size: [x.1 * group, y.1, z.1],
    };
    spans.into_iter().map(region).collect()
}
