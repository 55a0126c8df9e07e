//! Types that lie in memory, and their layout (SPIR-V Environment 2.10).

use harness::oracle::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Scalar(Type),
    Vector(Type, u32),
    Array(&'static Shape, u32),
    Struct(&'static [Shape]),
    /// A structure with the decoration `CPacked`.
    Packed(&'static [Shape]),
}

pub const UINT: Shape = Shape::Scalar(Type::Uint);

impl Shape {
    pub fn lanes(ty: Type, width: u32) -> Shape {
        if width == 1 { Shape::Scalar(ty) } else { Shape::Vector(ty, width) }
    }

    /// Lanes, elements or members. A scalar has none.
    pub fn parts(self) -> Vec<Shape> {
        match self {
            Shape::Scalar(_) => Vec::new(),
            Shape::Vector(ty, width) => vec![Shape::Scalar(ty); width as usize],
            Shape::Array(element, len) => vec![*element; len as usize],
            Shape::Struct(members) | Shape::Packed(members) => members.to_vec(),
        }
    }

    fn alignment(self) -> usize {
        match self {
            Shape::Scalar(ty) => ty.bytes(),
            Shape::Vector(ty, width) => ty.bytes() * width.next_power_of_two() as usize,
            Shape::Packed(_) => 1,
            _ => self.parts().into_iter().map(Shape::alignment).max().unwrap_or(1),
        }
    }

    /// Each part with its offset.
    fn placed(self) -> Vec<(usize, Shape)> {
        let mut end: usize = 0;
        let place = |part: Shape| {
            let is_packed = matches!(self, Shape::Packed(_));
            let offset = if is_packed { end } else { end.next_multiple_of(part.alignment()) };
            end = offset + part.bytes();
            (offset, part)
        };
        self.parts().into_iter().map(place).collect()
    }

    pub fn bytes(self) -> usize {
        let end = self.placed().last().map_or(1, |(offset, part)| offset + part.bytes());
        end.next_multiple_of(self.alignment())
    }

    /// Every scalar in it, in order, with its offset.
    pub fn leaves(self) -> Vec<(usize, Type)> {
        if let Shape::Scalar(ty) = self {
            return vec![(0, ty)];
        }
        let within = |(start, part): (usize, Shape)| {
            part.leaves().into_iter().map(move |(offset, ty)| (start + offset, ty))
        };
        self.placed().into_iter().flat_map(within).collect()
    }

    pub fn types(self) -> impl Iterator<Item = Type> {
        self.leaves().into_iter().map(|(_, ty)| ty)
    }

    /// An array of this shape, from the bits of its leaves. Padding is zero.
    pub fn stored(self, bits: &[u64]) -> Vec<u8> {
        let (leaves, size) = (self.leaves(), self.bytes());
        let mut bytes: Vec<u8> = vec![0; bits.len() / leaves.len() * size];
        for (element, bits) in bytes.chunks_mut(size).zip(bits.chunks(leaves.len())) {
            for ((offset, ty), bits) in leaves.iter().zip(bits) {
                element[*offset..][..ty.bytes()].copy_from_slice(&bits.to_le_bytes()[..ty.bytes()]);
            }
        }
        bytes
    }

    /// The reverse of [`stored`](Self::stored).
    pub fn loaded(self, bytes: &[u8]) -> Vec<u64> {
        let leaves = self.leaves();
        let load = |element: &[u8], (offset, ty): &(usize, Type)| {
            let bytes = element[*offset..][..ty.bytes()].iter();
            bytes.rfold(0, |bits: u64, byte| bits << 8 | u64::from(*byte))
        };
        (bytes.chunks(self.bytes()))
            .flat_map(|element| leaves.iter().map(move |leaf| load(element, leaf)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Shape::*;
    use super::Type::*;

    #[test]
    fn members_are_aligned_unless_packed() {
        const MEMBERS: &[super::Shape] = &[Scalar(Char), Vector(Short, 3), Scalar(Char)];
        let offsets = |shape: super::Shape| shape.leaves().iter().map(|leaf| leaf.0).collect();
        let (plain, packed): (Vec<usize>, Vec<usize>) =
            (offsets(Struct(MEMBERS)), offsets(Packed(MEMBERS)));
        assert_eq!((plain, Struct(MEMBERS).bytes()), (vec![0, 8, 10, 12, 16], 24));
        assert_eq!((packed, Packed(MEMBERS).bytes()), (vec![0, 1, 3, 5, 9], 10));
        let bits = [1, 0x203, 4, 5, 6];
        assert_eq!(Packed(MEMBERS).stored(&bits), [1, 3, 2, 4, 0, 5, 0, 0, 0, 6]);
        assert_eq!(Struct(MEMBERS).loaded(&Struct(MEMBERS).stored(&bits)), bits);
    }
}
