//! Local and global arrays with one element for each item, atomics, and barriers.

use super::expression::Want;
use super::{Generator, LARGEST_ORDINARY_GROUP, Spread, TOTALS, TOTALS_LEN};
use crate::operation::Op;
use crate::tree::*;
use crate::types::{INT, Type, UINT};

/// One for each element of `totals`. The last two would overflow an `int`.
const ATOMICS: [Op; TOTALS_LEN] = [Op::Min, Op::Max, Op::And, Op::Or, Op::Xor, Op::Add, Op::Sub];

/// How an array may be used. Only a barrier changes that, so there is no race.
#[derive(Clone, PartialEq)]
pub enum Mode {
    /// Each item has the element this far after its own number, going round.
    Owned(usize),
    /// Each item has the element at its own distance from the end.
    Mirrored,
    ReadOnly,
    Atomic(Op),
}

impl Generator {
    /// Makes the arrays, and the statements that fill the local ones.
    pub(super) fn shared_arrays(&mut self) -> Block {
        let size = self.kernel.group_size();
        let mut block = Vec::new();
        for _ in 0..self.policy.shared_arrays {
            // Local memory has room for one array of 16 bits in a large group.
            let is_large = size > LARGEST_ORDINARY_GROUP;
            let name = if self.one_in(4) || is_large && !block.is_empty() {
                let words = self.words(size * self.kernel.group_count());
                self.buffer("g#", words)
            } else {
                let (any, word) = (self.some_type(), self.pick(&[INT, UINT]));
                let ty = if is_large { Type { bits: 16, ..word } } else { self.pick(&[any, word]) };
                let layout = Layout::Plain(Member { ty, len: Some(size) });
                let name = self.variable("l#", layout, Storage::Local);
                block.push(
                    Place::whole(name).at(Id::Lid.into()).assign(self.value(ty, Spread::Varying)),
                );
                name
            };
            self.shared.push(name);
            self.scope.modes.push(Mode::Owned(0));
        }
        block
    }

    fn is_local(&self, array: usize) -> bool {
        self.kernel.variables[self.shared[array]].storage == Storage::Local
    }

    fn element_type(&self, array: usize) -> Type {
        self.kernel.member_at(&Place::whole(self.shared[array])).ty
    }

    /// An element of the group's own part of an array.
    fn element(&self, array: usize, index: Expr) -> Place {
        Place::whole(self.shared[array]).at(match index.node {
            _ if self.is_local(array) => index,
            Node::Id(Id::Lid) => Id::Gid.into(),
            _ => Expr::from(Id::Gid).with(Op::Sub, Id::Lid.into()).with(Op::Add, index),
        })
    }

    fn owned(&self, array: usize) -> Option<Place> {
        let (lid, size) = (Expr::from(Id::Lid), Expr::from(Id::Size));
        let index = match self.scope.modes[array] {
            Mode::Owned(0) => lid,
            Mode::Owned(far) => lid.with_constant(Op::Add, far as i128).with(Op::Rem, size),
            Mode::Mirrored => size.with_constant(Op::Sub, 1).with(Op::Sub, lid),
            Mode::ReadOnly | Mode::Atomic(_) => return None,
        };
        Some(self.element(array, index))
    }

    fn any_element(&mut self, array: usize, spread: Spread) -> Place {
        let index = self.less_than(Id::Size.into(), spread);
        self.element(array, index)
    }

    fn some_array(&mut self) -> Option<usize> {
        (!self.shared.is_empty()).then(|| self.below(self.shared.len()))
    }

    pub(super) fn shared_value(&mut self, want: Want) -> Option<Expr> {
        let array = self.some_array()?;
        let place = match self.scope.modes[array] {
            Mode::ReadOnly => self.any_element(array, want.spread),
            _ => self.owned(array).filter(|_| want.spread == Spread::Varying)?,
        };
        Some(place.read(self.element_type(array)))
    }

    pub(super) fn store(&mut self) -> Option<Block> {
        let array = self.some_array()?;
        let (place, ty) = (self.owned(array)?, self.element_type(array));
        Some(vec![self.update(place, ty, Spread::Varying)])
    }

    fn atomic_for(&mut self, ty: Type) -> Option<Op> {
        match ty {
            UINT => Some(self.pick(&ATOMICS)),
            INT => Some(self.pick(&ATOMICS[..TOTALS_LEN - 2])),
            _ => None,
        }
    }

    pub(super) fn atomic(&mut self) -> Block {
        self.some_array().and_then(|array| self.atomic_on(array)).unwrap_or_else(|| {
            let index = self.below(TOTALS_LEN);
            let place = Place::whole(TOTALS).at(Expr::constant(UINT, index as i128));
            let value = self.value(UINT, Spread::Varying);
            vec![Statement::Atomic { op: ATOMICS[index].clone(), place, value, old: None }]
        })
    }

    /// The old value is known only where no other item takes part.
    fn atomic_on(&mut self, array: usize) -> Option<Block> {
        let ty = self.element_type(array);
        let (op, place, old) = match self.scope.modes[array].clone() {
            Mode::Atomic(op) => (op, self.any_element(array, Spread::Varying), None),
            _ => (self.atomic_for(ty)?, self.owned(array)?, self.receiver(ty)),
        };
        Some(vec![Statement::Atomic { op, place, value: self.value(ty, Spread::Varying), old }])
    }

    /// A variable that can take the result of a call.
    pub(super) fn receiver(&mut self, ty: Type) -> Option<Name> {
        let names = self.writable(|name, layout| {
            layout == Layout::single(ty) && self.kernel.variables[name].storage == Storage::Private
        });
        self.pick_any(&names)
    }

    pub(super) fn barrier(&mut self) -> Option<Block> {
        if !self.scope.is_together {
            return None;
        }
        let mut modes = self.scope.modes.clone();
        if let Some(array) = self.some_array().filter(|_| !self.one_in(3)) {
            let atomic =
                self.atomic_for(self.element_type(array)).map_or(Mode::ReadOnly, Mode::Atomic);
            let shifted = Mode::Owned(1 + self.below(4));
            modes[array] =
                self.pick(&[Mode::Owned(0), shifted, Mode::Mirrored, Mode::ReadOnly, atomic]);
        }
        Some(vec![self.barrier_into(modes)])
    }

    fn barrier_into(&mut self, modes: Vec<Mode>) -> Statement {
        let local = !self.one_in(5);
        let mut fences = Fences { local, global: !local };
        for array in (0..modes.len()).filter(|array| modes[*array] != self.scope.modes[*array]) {
            *if self.is_local(array) { &mut fences.local } else { &mut fences.global } = true;
        }
        if modes != self.scope.modes {
            self.scope.repeatable.clear();
        }
        self.scope.modes = modes;
        Statement::Barrier(fences)
    }

    /// The barrier, if one is needed, that brings back earlier modes where paths meet.
    pub(super) fn restore(&mut self, modes: &[Mode]) -> Option<Statement> {
        (self.scope.modes != modes).then(|| self.barrier_into(modes.to_vec()))
    }

    /// Ends the atomic modes, so that every array can be read.
    pub(super) fn settle_shared_arrays(&mut self) -> Option<Statement> {
        let settled = |mode: &Mode| match mode {
            Mode::Atomic(_) => Mode::ReadOnly,
            _ => mode.clone(),
        };
        self.restore(&self.scope.modes.iter().map(settled).collect::<Vec<Mode>>())
    }

    pub(super) fn observe_shared_arrays(&self) -> Block {
        let observe = |array: usize| {
            let place = self.owned(array).unwrap_or_else(|| self.element(array, Id::Lid.into()));
            self.observe(place.read(self.element_type(array)))
        };
        (0..self.shared.len()).filter(|array| self.is_local(*array)).map(observe).collect()
    }
}
