//! The types of packet.

use harness::Rng;
use harness::oracle::Type;

use crate::common::text::{WIDTHS, room};

/// Each with its size, and where its padding starts and ends.
type Aggregate = (&'static str, usize, &'static [(usize, usize)]);

const AGGREGATES: [Aggregate; 6] = [
    ("struct { char a; int b; }", 8, &[(1, 4)]),
    ("struct { uchar a[3]; }", 3, &[]),
    ("struct __attribute__((packed)) { uchar a; uint b; ushort c; }", 7, &[]),
    (
        "struct { short3 a; struct { uchar b; ushort c; } inner; int4 d; char e; }",
        48,
        &[(6, 8), (9, 10), (12, 16), (33, 48)],
    ),
    ("union { uint a[5]; uchar b; }", 20, &[]),
    ("struct { uint a[67]; }", 268, &[]),
];

#[derive(Clone)]
pub struct Packet {
    pub declaration: String,
    /// One for each byte: all ones, or zero for padding, which need not be kept.
    pub mask: Vec<u8>,
    float: Option<Type>,
}

impl Packet {
    fn new(declaration: String, bytes: usize, padding: &[(usize, usize)]) -> Packet {
        let mut mask = vec![u8::MAX; bytes];
        padding.iter().for_each(|&(start, end)| mask[start..end].fill(0));
        Packet { declaration, mask, float: None }
    }

    pub fn widths_of(ty: Type) -> Vec<Packet> {
        let packet = |(suffix, lanes): (&str, usize)| {
            let (used, bytes) = (lanes * ty.bytes(), room(lanes) * ty.bytes());
            let plain = Packet::new(format!("{}{suffix}", ty.name()), bytes, &[(used, bytes)]);
            Packet { float: ty.is_float().then_some(ty), ..plain }
        };
        WIDTHS.map(packet).into()
    }

    pub fn aggregates() -> Vec<Packet> {
        AGGREGATES.map(|(text, bytes, padding)| Packet::new(text.into(), bytes, padding)).into()
    }

    pub fn of_bytes(bytes: usize) -> Packet {
        Packet::new(format!("struct {{ uchar a[{bytes}]; }}"), bytes, &[])
    }

    pub fn word() -> Packet {
        Packet::new("uint".into(), size_of::<u32>(), &[])
    }

    /// The bytes of `count` packets. Floating-point lanes are normal, so that any move keeps them.
    pub fn random(&self, count: usize, rng: &mut Rng) -> Vec<u8> {
        let mut bytes = vec![0; count * self.mask.len()];
        rng.fill(&mut bytes);
        if let Some(ty) = self.float {
            let tops = bytes.iter_mut().skip(ty.bytes() - 1).step_by(ty.bytes());
            tops.for_each(|top| *top = *top & !0x40 | 0x20);
        }
        bytes
    }
}
