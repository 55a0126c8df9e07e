//! Functions that all items of a group call together. They order no access to memory.

use harness::oracle::collective::Form;

use super::Machine;
use super::memory::Access;
use crate::operation::{Op, Undefined, fit};
use crate::tree::{Collective, Expr, Name, Place};
use crate::types::Type;

impl Machine<'_> {
    /// One lane for each item.
    fn operands(&mut self, function: &Collective, value: &Expr) -> Result<Vec<i128>, Undefined> {
        let items = 0..self.size;
        let operand = |item: usize| {
            let lane = self.value(value, item)?[0];
            Ok(if function.is_vote() { (lane != 0).into() } else { lane })
        };
        items.map(operand).collect()
    }

    pub(super) fn work_group(
        &mut self,
        function: &Collective,
        operands: &[Expr],
        result: Name,
    ) -> Result<(), Undefined> {
        let (ty, lanes) = (operands[0].ty, self.operands(function, &operands[0])?);
        let results = match function {
            Collective::Broadcast => {
                let source = agreed(self.operands(function, &operands[1])?)?;
                vec![*lanes.get(source as usize).ok_or("an index out of bounds")?; self.size]
            }
            Collective::Combine(form, op) => combine(*form, op, ty, &lanes)?,
            Collective::All | Collective::Any => {
                combine(Form::Reduce, &function.atomic(), ty, &lanes)?
            }
        };
        (0..).zip(results).for_each(|(item, lane)| self.set_single(result, vec![lane], item));
        Ok(())
    }

    pub(super) fn sub_group(
        &mut self,
        function: &Collective,
        place: &Place,
        value: &Expr,
    ) -> Result<(), Undefined> {
        let addresses = (0..self.size).map(|item| self.address(place, item));
        let address = agreed(addresses.collect::<Result<Vec<_>, Undefined>>()?)?;
        let (op, access) = (function.atomic(), Access::Atomic(function.atomic()));
        for (item, lane) in (0..).zip(self.operands(function, value)?) {
            let before = self.read(address, item, &access)?;
            let after = op.apply(value.ty, value.ty, &[before, vec![lane]])?;
            self.cell(address, item, &access)?.value = Some(after);
        }
        Ok(())
    }
}

fn agreed<T: Copy + PartialEq>(all: Vec<T>) -> Result<T, Undefined> {
    let is_same = all.iter().all(|each| *each == all[0]);
    if is_same { Ok(all[0]) } else { Err("an argument that differs between items") }
}

fn combine(form: Form, op: &Op, ty: Type, lanes: &[i128]) -> Result<Vec<i128>, Undefined> {
    if *op == Op::Add {
        // The device chooses the order, so every partial sum must fit.
        let bits = lanes.iter().fold(0, |bits, lane| bits | lane);
        fit(ty, lanes.iter().map(|lane| lane.abs()).sum::<i128>() | bits & -bits)?;
    }
    let mut scan = vec![lanes[0]];
    for lane in &lanes[1..] {
        scan.push(op.apply(ty, ty, &[vec![scan[scan.len() - 1]], vec![*lane]])?[0]);
    }
    let identity = match op {
        Op::Add => Ok(0),
        _ if ty.is_float() => Err("an infinity"),
        Op::Min => Ok(ty.most()),
        _ => Ok(ty.least()),
    };
    Ok(match form {
        Form::Reduce => vec![scan[scan.len() - 1]; scan.len()],
        Form::InclusiveScan => scan,
        Form::ExclusiveScan => [&[identity?], &scan[..scan.len() - 1]].concat(),
    })
}
