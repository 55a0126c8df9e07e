//! The tests by which applications pick some items of a group, and values that outlive a barrier.

use super::expression::Want;
use super::{Generator, SMALL, Spread};
use crate::operation::Op;
use crate::tree::*;
use crate::types::UINT;

impl Generator {
    pub(super) fn guard(&mut self) -> Expr {
        let [lid, gid, size] = [Id::Lid, Id::Gid, Id::Size].map(Expr::from);
        let (small, zero) = (Place::whole(SMALL).read(UINT), Expr::constant(UINT, 0));
        let dimension = self.below(self.kernel.group.len());
        match self.below(8) {
            0 => lid.compare(Op::Equal, zero),
            1 => lid.compare(Op::Equal, size.with_constant(Op::Sub, 1)),
            2 => lid.compare(Op::Less, size.with_constant(Op::Div, 2)),
            3 => lid.with_constant(Op::And, 1).compare(Op::Equal, zero),
            4 => gid.compare(Op::Less, small),
            5 => gid.with(Op::Add, small).compare(Op::Greater, size),
            6 => Expr::from(Id::Local(dimension)).compare(Op::Unequal, zero),
            _ => Expr::from(Id::Global(dimension)).compare(Op::Greater, small),
        }
    }

    pub(super) fn guarded(&mut self) -> Block {
        let guard = self.guard();
        vec![Statement::If(guard, self.within(Spread::Varying, |g| g.statements(3)), Vec::new())]
    }

    /// Some items return, where no barrier of this function follows.
    pub(super) fn leave(&mut self) -> Option<Block> {
        let exit = self.scope.returns.clone().filter(|exit| !exit.is_together)?;
        let guard = self.guard();
        let body = self.within(Spread::Varying, |g| {
            let mut body = g.observe_something();
            body.extend(g.restore(&exit.modes));
            body.push(g.return_something());
            body
        });
        Some(vec![Statement::If(guard, body, Vec::new())])
    }

    /// New variables, a barrier, stores to what they may have been loaded from, and then their use.
    pub(super) fn live_across_barrier(&mut self) -> Option<Block> {
        if !self.scope.is_together {
            return None;
        }
        let (first, mut block) = (self.scope.visible.len(), Vec::new());
        for _ in 0..2 + self.below(2) {
            let made = match self.below(5) {
                0 => Some(self.aggregate()),
                1 => self.pointer(),
                2 | 3 => self.loaded(),
                _ => None,
            };
            block.extend(made.unwrap_or_else(|| self.declare()));
        }
        if self.one_in(2) {
            let (guard, change) = (self.guard(), self.within(Spread::Varying, Self::assign));
            block.extend(change.map(|change| Statement::If(guard, change, Vec::new())));
        }
        block.extend(self.barrier().into_iter().flatten());
        for _ in 0..self.below(3) {
            block.extend(self.store().or_else(|| self.assign()).into_iter().flatten());
        }
        block.extend(self.observe_all(first));
        let names: Vec<Name> = self.scope.visible[first..].iter().map(|v| v.name).collect();
        for name in names {
            if self.kernel.variables[name].storage == Storage::Pointer
                && let Some((place, ty)) = self.place_among(&[name], None)
            {
                block.push(self.observe(place.read(ty)));
            }
        }
        Some(block)
    }

    /// A compiler may be tempted to load this again in place of keeping it.
    fn loaded(&mut self) -> Option<Block> {
        let (ty, spread) = (self.some_type(), self.some_spread(4));
        let value = self.shared_value(Want { ty, spread, depth: 0 })?;
        let value = if self.one_in(2) { self.adapt(value, ty) } else { value };
        Some(vec![self.declare_as(value, spread).1])
    }
}
