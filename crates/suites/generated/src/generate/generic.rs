//! Generic pointers, whose address space shows only at run time.

use super::{Generator, Spread};
use crate::tree::*;
use crate::types::{Type, UINT};

impl Generator {
    /// Makes the arrays of the items' own elements, and the statements that fill the local ones.
    pub(super) fn own_elements(&mut self) -> Block {
        let size = self.kernel.group_size();
        let words = self.words(size * self.kernel.group_count());
        let buffer = self.buffer("g#", words);
        self.own.push(Place::whole(buffer).at(Id::Gid.into()));
        // With 16 lanes, this and the shared arrays could be more than a device has.
        let other = self.some_type();
        let fill = |ty: Type| {
            let layout = Layout::Plain(Member { ty, len: Some(size) });
            let place =
                Place::whole(self.variable("l#", layout, Storage::Local)).at(Id::Lid.into());
            self.own.push(place.clone());
            place.assign(self.value(ty, Spread::Varying))
        };
        [UINT, other.with_width(other.width.min(4))].map(fill).into()
    }

    /// One of the item's own elements, half of the time that there is one.
    pub(super) fn own_element(&mut self, ty: Option<Type>) -> Option<Place> {
        let mut places = self.own.clone();
        places.retain(|place| ty.is_none_or(|ty| self.kernel.member_at(place).ty == ty));
        self.pick_any(&places).filter(|_| self.one_in(2))
    }

    /// A new pointer, which some items turn to another space before they store through it.
    pub(super) fn redirect(&mut self) -> Block {
        let first = self.pick(&self.own.clone());
        let ty = self.kernel.member_at(&first).ty;
        let second = self.target_like(Layout::single(ty), Name::MAX).unwrap_or(first.clone());
        let condition = self.condition(Spread::Varying, 1);
        let name = self.variable("p#", Layout::single(ty), Storage::Pointer);
        self.show(name, Spread::Varying);
        vec![
            Statement::Declare(name, Whole::Address(first)),
            Statement::If(
                condition,
                vec![Statement::Set(name, Whole::Address(second))],
                Vec::new(),
            ),
            self.update(Place::whole(name), ty, Spread::Varying),
        ]
    }
}
