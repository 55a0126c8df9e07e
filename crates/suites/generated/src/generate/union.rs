//! A union whose members all fill it. Its floats are only written, since few words are exact ones.

use super::{Generator, Spread, float};
use crate::tree::*;
use crate::types::{Class, FLOAT, Type, UINT};

impl Generator {
    pub(super) fn union_members(&mut self) -> Vec<Member> {
        let bytes = self.pick(&[8, 16, 16, 32]);
        let mut types = vec![UINT];
        for _ in 0..2 {
            let class = self.pick(&[Class::Signed, Class::Unsigned]);
            types.push(Type { class, bits: self.some_bits(), width: self.pick(&[1, 1, 2, 4]) });
        }
        types.extend([self.some_type(), self.some_float().unwrap_or(FLOAT)]);
        types.retain(|ty| ty.width != 3 && ty.bytes() <= bytes);
        let member = |ty: Type| Member { ty, len: Some(bytes / ty.bytes()).filter(|len| *len > 1) };
        types.into_iter().map(member).collect()
    }

    /// Stores through one member, and observes another.
    pub(super) fn use_union(&mut self) -> Block {
        let names = self.scope.visible.iter().map(|visible| visible.name);
        let unions: Vec<Name> = names.filter(|name| self.layout(*name) == Layout::Union).collect();
        let mut block = Vec::new();
        let variable = self.pick_any(&unions).filter(|_| !self.one_in(4)).unwrap_or_else(|| {
            let words = 0..=self.below(self.kernel.union_members[0].len.unwrap_or(1));
            let values = words.map(|_| self.value(UINT, Spread::Varying)).collect();
            let name = self.variable("u#", Layout::Union, Storage::Private);
            self.show(name, Spread::Varying);
            block.push(Statement::Declare(name, Whole::Values(values)));
            name
        });
        let member = self.below(self.kernel.union_members.len());
        let (place, ty) = self.element_of(Place { variable, member: Some(member), index: None });
        block.push(match ty.is_float() {
            true => place.assign(float::nonzero(self.value(ty, Spread::Varying))),
            false => self.update(place, ty, Spread::Varying),
        });
        let other = self.place_among(&[variable], None);
        block.extend(other.map(|(place, ty)| self.observe(place.read(ty))));
        block
    }
}
