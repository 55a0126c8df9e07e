//! Cells that hold one value each, and notice a race.

use crate::operation::{Op, Undefined};
use crate::types::Lanes;

#[derive(Clone, PartialEq)]
pub enum Access {
    Read,
    /// Its old value is not used, so the order of several does not matter.
    Atomic(Op),
    Write,
}

/// The accesses that nothing has yet ordered before the next.
#[derive(Clone, Default)]
pub struct Unordered(Option<(Option<usize>, Access)>);

impl Unordered {
    pub fn add(&mut self, actor: usize, access: &Access) -> Result<(), Undefined> {
        let (only_actor, kind) = self.0.get_or_insert((Some(actor), access.clone()));
        only_actor.take_if(|only| *only != actor);
        if kind != access {
            *kind = Access::Write;
        }
        if only_actor.is_none() && *kind == Access::Write { Err("a race") } else { Ok(()) }
    }
}

#[derive(Clone, Default)]
pub struct Cell {
    pub value: Option<Lanes>,
    pub by_items: Unordered,
    pub by_groups: Unordered,
    pub is_used: bool,
}

impl Cell {
    pub fn holding(value: Lanes) -> Cell {
        Cell { value: Some(value), ..Cell::default() }
    }
}

/// A variable, and a cell of it.
pub type Address = (usize, usize);
