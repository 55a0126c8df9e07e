//! What one work-item reads, computes and writes.

use super::Machine;
use super::memory::{Access, Address, Cell};
use super::union::{from_bytes, to_bytes};
use crate::operation::{Op, Undefined};
use crate::tree::{Expr, Id, Layout, Member, Name, Node, Place, Storage, Whole};
use crate::types::{Lanes, UINT};

pub fn cells_in(members: &[Member]) -> usize {
    members.iter().map(|member| member.len.unwrap_or(1)).sum()
}

/// The coordinate in `dimension` of the point with this number.
fn coordinate(number: usize, sizes: &[usize], dimension: usize) -> usize {
    let stride: usize = sizes.iter().take(dimension).product();
    sizes.get(dimension).map_or(0, |size| number / stride % size)
}

impl<'a> Machine<'a> {
    pub(super) fn members_of(&self, variable: Name) -> &'a [Member] {
        match &self.kernel.variables[variable].layout {
            Layout::Plain(member) => std::slice::from_ref(member),
            Layout::Struct => &self.kernel.members,
            Layout::Union => &self.kernel.union_members[..1],
        }
    }

    fn id(&self, id: Id, item: usize) -> usize {
        let (group, groups) = (&self.kernel.group, &self.kernel.groups);
        match id {
            Id::Size => self.size,
            Id::Lid => item,
            Id::Gid => self.group * self.size + item,
            Id::Local(dimension) => coordinate(item, group, dimension),
            Id::Group(dimension) => coordinate(self.group, groups, dimension),
            Id::Side(dimension) => *group.get(dimension).unwrap_or(&1),
            Id::Global(dimension) => {
                self.id(Id::Group(dimension), item) * self.id(Id::Side(dimension), item)
                    + self.id(Id::Local(dimension), item)
            }
        }
    }

    pub(super) fn value(&mut self, expr: &Expr, item: usize) -> Result<Lanes, Undefined> {
        let value = match &expr.node {
            Node::Constant(lanes) => lanes.clone(),
            Node::Id(id) => vec![self.id(*id, item) as i128],
            Node::Read(place) => self.load(place, item, &Access::Read)?,
            Node::Apply(Op::Choose, operands) if expr.ty.width == 1 => {
                let holds = self.holds(&operands[0], item)?;
                self.value(&operands[if holds { 1 } else { 2 }], item)?
            }
            Node::Apply(op @ (Op::Both | Op::Either), operands) if expr.ty.width == 1 => {
                let first = self.holds(&operands[0], item)?;
                let decides = first == (*op == Op::Either);
                vec![if decides { first } else { self.holds(&operands[1], item)? }.into()]
            }
            Node::Apply(op, operands) => {
                let mut values = Vec::with_capacity(operands.len());
                for operand in operands {
                    values.push(self.value(operand, item)?);
                }
                op.apply(expr.ty, operands[0].ty, &values)?
            }
        };
        if std::ptr::eq(expr, self.watched) {
            self.seen = Some(value.clone());
        }
        Ok(value)
    }

    pub(super) fn holds(&mut self, condition: &Expr, item: usize) -> Result<bool, Undefined> {
        Ok(self.value(condition, item)?[0] != 0)
    }

    fn index(&mut self, place: &Place, item: usize) -> Result<usize, Undefined> {
        let Some(index) = &place.index else { return Ok(0) };
        let index = self.value(index, item)?[0] as usize;
        if Some(index) >= self.kernel.member_at(place).len {
            return Err("an index out of bounds");
        }
        Ok(index)
    }

    /// Not of a member of a union.
    pub(super) fn address(&mut self, place: &Place, item: usize) -> Result<Address, Undefined> {
        let (variable, start) = match self.kernel.variables[place.variable].storage {
            Storage::Pointer => self.targets[place.variable][item],
            Storage::Private => (place.variable, item * cells_in(self.members_of(place.variable))),
            _ => (place.variable, 0),
        };
        let before = place.member.map_or(0, |member| cells_in(&self.kernel.members[..member]));
        Ok((variable, start + before + self.index(place, item)?))
    }

    pub(super) fn load(
        &mut self,
        place: &Place,
        item: usize,
        access: &Access,
    ) -> Result<Lanes, Undefined> {
        if self.kernel.variables[place.variable].layout != Layout::Union {
            let address = self.address(place, item)?;
            return self.read(address, item, access);
        }
        let ty = self.kernel.member_at(place).ty;
        let start = self.index(place, item)? * ty.bytes();
        from_bytes(ty, &self.union_bytes(place.variable, item)?[start..][..ty.bytes()])
    }

    pub(super) fn store(
        &mut self,
        place: &Place,
        new: Lanes,
        item: usize,
    ) -> Result<(), Undefined> {
        if self.kernel.variables[place.variable].layout != Layout::Union {
            let address = self.address(place, item)?;
            self.cell(address, item, &Access::Write)?.value = Some(new);
            return Ok(());
        }
        let (ty, mut bytes) =
            (self.kernel.member_at(place).ty, self.union_bytes(place.variable, item)?);
        let start = self.index(place, item)? * ty.bytes();
        bytes[start..][..ty.bytes()].copy_from_slice(&to_bytes(ty, &new)?);
        let words = from_bytes(UINT, &bytes)?;
        for (cell, word) in self.cells[place.variable][item * words.len()..].iter_mut().zip(words) {
            cell.value = Some(vec![word]);
        }
        Ok(())
    }

    /// A union's cells are the words of its first member.
    fn union_bytes(&mut self, name: Name, item: usize) -> Result<Vec<u8>, Undefined> {
        let len = cells_in(self.members_of(name));
        let words = (0..len).map(|word| self.read((name, item * len + word), item, &Access::Read));
        to_bytes(UINT, &words.collect::<Result<Vec<Lanes>, Undefined>>()?.concat())
    }

    pub(super) fn cell(
        &mut self,
        (variable, index): Address,
        item: usize,
        access: &Access,
    ) -> Result<&mut Cell, Undefined> {
        let cell = &mut self.cells[variable][index];
        if let Storage::Local | Storage::Global(_) = self.kernel.variables[variable].storage {
            cell.by_items.add(item, access)?;
            cell.by_groups.add(self.group, access)?;
            cell.is_used = true;
        }
        Ok(cell)
    }

    pub(super) fn read(
        &mut self,
        address: Address,
        item: usize,
        access: &Access,
    ) -> Result<Lanes, Undefined> {
        self.cell(address, item, access)?.value.clone().ok_or("a read of what was never written")
    }

    /// Gives a private variable or a pointer its whole value.
    pub(super) fn set(&mut self, name: Name, whole: &Whole, item: usize) -> Result<(), Undefined> {
        let members = self.members_of(name);
        let mut cells: Vec<Cell> = Vec::new();
        match whole {
            Whole::Address(place) => {
                self.targets[name][item] = self.address(place, item)?;
                return Ok(());
            }
            Whole::Struct(other) => {
                let (variable, start) = self.address(&Place::whole(*other), item)?;
                cells.extend_from_slice(&self.cells[variable][start..][..cells_in(members)]);
            }
            Whole::Values(values) => {
                let is_struct = self.kernel.variables[name].layout == Layout::Struct;
                let mut values = values.iter();
                for member in members {
                    for index in 0..member.len.unwrap_or(1) {
                        let given = if is_struct && index > 0 { None } else { values.next() };
                        cells.push(Cell::holding(match given {
                            Some(value) => self.value(value, item)?,
                            None => vec![0; member.ty.width],
                        }));
                    }
                }
            }
        }
        let (variable, start) = self.address(&Place::whole(name), item)?;
        self.cells[variable][start..][..cells.len()].swap_with_slice(&mut cells);
        Ok(())
    }

    pub(super) fn set_single(&mut self, name: Name, value: Lanes, item: usize) {
        self.cells[name][item] = Cell::holding(value);
    }
}
