//! The right answer of a kernel, or why it has none.
//!
//! The items of a group take each statement together. That is one legal order, and if it shows no
//! race then every order gives the same.

mod collective;
mod memory;
mod union;
mod values;

use std::mem::take;

use crate::operation::Undefined;
use crate::tree::{Arm, Block, Expr, Fences, Kernel, Label, Name, Statement, Storage, Whole};
use crate::types::Lanes;
use memory::{Access, Address, Cell, Unordered};
use values::cells_in;

/// More than any generated loop takes. Shrinking can make one endless.
const MOST_TURNS: usize = 80;

/// The work-items that are at some point of the program.
type Items = Vec<usize>;

struct Machine<'a> {
    kernel: &'a Kernel,
    size: usize,
    group: usize,
    /// By variable. A private one has the cells of each item in turn.
    cells: Vec<Vec<Cell>>,
    /// Where each pointer points, by variable and item.
    targets: Vec<Vec<Address>>,
    broke: Items,
    continued: Items,
    jumped: Vec<(Label, usize)>,
    returned: Vec<(usize, Option<Lanes>)>,
    watched: *const Expr,
    seen: Option<Lanes>,
}

/// What each variable that is a buffer holds at the end, up to the last element that was used.
pub fn buffers(kernel: &Kernel) -> Result<Vec<Vec<u32>>, Undefined> {
    let mut machine = Machine::new(kernel);
    machine.run()?;
    let contents = |(name, cells): (Name, &Vec<Cell>)| {
        let Storage::Global(_) = kernel.variables[name].storage else { return Vec::new() };
        let used = &cells[..=cells.iter().rposition(|cell| cell.is_used).unwrap_or(0)];
        used.iter().flat_map(|cell| &cell.value).map(|lanes| lanes[0] as u32).collect()
    };
    Ok(machine.cells.iter().enumerate().map(contents).collect())
}

/// The last value that an expression of the kernel takes, if it is ever reached.
pub fn last_value(kernel: &Kernel, watched: *const Expr) -> Option<Lanes> {
    let mut machine = Machine { watched, ..Machine::new(kernel) };
    machine.run().ok().and(machine.seen)
}

impl<'a> Machine<'a> {
    fn new(kernel: &'a Kernel) -> Self {
        let (size, count) = (kernel.group_size(), kernel.variables.len());
        let mut machine = Machine {
            kernel,
            size,
            group: 0,
            cells: Vec::new(),
            targets: vec![vec![(0, 0); size]; count],
            broke: Vec::new(),
            continued: Vec::new(),
            jumped: Vec::new(),
            returned: Vec::new(),
            watched: std::ptr::null(),
            seen: None,
        };
        let word = |word: &u32| Cell::holding(vec![i128::from(*word)]);
        for (name, variable) in kernel.variables.iter().enumerate() {
            let len = cells_in(machine.members_of(name));
            machine.cells.push(match &variable.storage {
                Storage::Private => vec![Cell::default(); len * size],
                Storage::Pointer => Vec::new(),
                Storage::Local => vec![Cell::default(); len],
                Storage::Global(words) => words.iter().map(word).collect(),
                Storage::Argument(value) => vec![word(value)],
            });
        }
        machine
    }

    fn run(&mut self) -> Result<(), Undefined> {
        let kernel = self.kernel;
        for group in 0..kernel.group_count() {
            self.group = group;
            self.call(kernel.functions.len() - 1, (0..self.size).collect(), None)?;
            self.fence(Fences { local: true, global: true });
            for (variable, cells) in kernel.variables.iter().zip(&mut self.cells) {
                if variable.storage == Storage::Local {
                    cells.fill(Cell::default());
                }
            }
        }
        Ok(())
    }

    fn fence(&mut self, fences: Fences) {
        for (variable, cells) in self.kernel.variables.iter().zip(&mut self.cells) {
            let is_fenced = match variable.storage {
                Storage::Local => fences.local,
                Storage::Global(_) => fences.global,
                _ => false,
            };
            if is_fenced {
                cells.iter_mut().for_each(|cell| cell.by_items = Unordered::default());
            }
        }
    }

    fn call(&mut self, index: usize, items: Items, result: Option<Name>) -> Result<(), Undefined> {
        let function = &self.kernel.functions[index];
        let outer = take(&mut self.returned);
        let at_end = self.block(&function.body, items)?;
        self.leave(function.result.as_ref(), at_end)?;
        for (item, value) in std::mem::replace(&mut self.returned, outer) {
            if let Some((name, value)) = result.zip(value) {
                self.set_single(name, value, item);
            }
        }
        Ok(())
    }

    fn leave(&mut self, value: Option<&Expr>, items: Items) -> Result<(), Undefined> {
        for item in items {
            let value = value.map(|value| self.value(value, item)).transpose()?;
            self.returned.push((item, value));
        }
        Ok(())
    }

    /// This and the functions below return the items that come out at the end.
    fn block(&mut self, block: &Block, mut items: Items) -> Result<Items, Undefined> {
        for statement in block {
            if !items.is_empty() {
                items = self.statement(statement, items)?;
            }
        }
        Ok(items)
    }

    fn statement(&mut self, statement: &Statement, mut items: Items) -> Result<Items, Undefined> {
        match statement {
            Statement::Declare(name, whole) | Statement::Set(name, whole) => {
                self.set_each(*name, whole, &items)?;
            }
            Statement::Assign { place, lane, value } => {
                for &item in &items {
                    let mut new = self.value(value, item)?;
                    if let Some(lane) = lane {
                        let scalar = new[0];
                        new = self.load(place, item, &Access::Write)?;
                        new[*lane] = scalar;
                    }
                    self.store(place, new, item)?;
                }
            }
            Statement::Atomic { op, place, value, old } => {
                let access = if old.is_some() { Access::Write } else { Access::Atomic(op.clone()) };
                for &item in &items {
                    let (address, operand) = (self.address(place, item)?, self.value(value, item)?);
                    let before = self.read(address, item, &access)?;
                    let after = op.apply(value.ty, value.ty, &[before.clone(), operand])?;
                    self.cell(address, item, &access)?.value = Some(after);
                    if let Some(name) = old {
                        self.set_single(*name, before, item);
                    }
                }
            }
            Statement::Call { function, arguments, result } => {
                let parameters = &self.kernel.functions[*function].parameters;
                for (parameter, argument) in parameters.iter().zip(arguments) {
                    self.set_each(*parameter, argument, &items)?;
                }
                self.call(*function, items.clone(), *result)?;
            }
            Statement::Barrier(_) if items.len() < self.size => return Err("a divergent barrier"),
            Statement::Barrier(fences) => self.fence(*fences),
            Statement::WorkGroup { .. } | Statement::SubGroup { .. } if items.len() < self.size => {
                return Err("a divergent collective");
            }
            Statement::WorkGroup { function, operands, result } => {
                self.work_group(function, operands, *result)?;
            }
            Statement::SubGroup { function, place, value } => {
                self.sub_group(function, place, value)?;
            }
            Statement::If(condition, then, otherwise) => {
                let (yes, no) = self.split(condition, items)?;
                items = [self.block(then, yes)?, self.block(otherwise, no)?].concat();
            }
            Statement::Switch(selector, arms) => items = self.switch(selector, arms, items)?,
            Statement::For { counter, start, condition, next, body } => {
                self.count(*counter, start, &items)?;
                items = self.repeat(condition, body, true, Some((*counter, next)), items)?;
            }
            Statement::While { condition, body, tests_first } => {
                items = self.repeat(condition, body, *tests_first, None, items)?;
            }
            Statement::Labelled { label, is_at_start, body } => {
                items = self.labelled(*label, *is_at_start, body, items)?;
            }
            Statement::Goto(label) => {
                self.jumped.extend(items.drain(..).map(|item| (*label, item)))
            }
            Statement::Break => self.broke.append(&mut items),
            Statement::Continue => self.continued.append(&mut items),
            Statement::Return(value) => self.leave(value.as_ref(), take(&mut items))?,
        }
        Ok(items)
    }

    fn set_each(&mut self, name: Name, whole: &Whole, items: &Items) -> Result<(), Undefined> {
        items.iter().try_for_each(|item| self.set(name, whole, *item))
    }

    fn count(&mut self, counter: Name, value: &Expr, items: &Items) -> Result<(), Undefined> {
        items.iter().try_for_each(|&item| {
            self.value(value, item).map(|value| self.set_single(counter, value, item))
        })
    }

    fn split(&mut self, condition: &Expr, items: Items) -> Result<(Items, Items), Undefined> {
        let (mut yes, mut no) = (Vec::new(), Vec::new());
        for item in items {
            if self.holds(condition, item)? { yes.push(item) } else { no.push(item) }
        }
        Ok((yes, no))
    }

    fn switch(&mut self, selector: &Expr, arms: &[Arm], items: Items) -> Result<Items, Undefined> {
        // The last entry is for the items that match no arm.
        let mut entering: Vec<Items> = vec![Vec::new(); arms.len() + 1];
        let arm_of = |label: Option<i128>| arms.iter().position(|arm| arm.label == label);
        for item in items {
            let value = self.value(selector, item)?[0];
            entering[arm_of(Some(value)).or(arm_of(None)).unwrap_or(arms.len())].push(item);
        }
        let outer = take(&mut self.broke);
        let mut falling = Vec::new();
        for (arm, items) in arms.iter().zip(&mut entering) {
            falling.append(items);
            falling = self.block(&arm.body, falling)?;
        }
        Ok([falling, entering.concat(), std::mem::replace(&mut self.broke, outer)].concat())
    }

    fn labelled(
        &mut self,
        label: Label,
        is_at_start: bool,
        body: &Block,
        mut items: Items,
    ) -> Result<Items, Undefined> {
        let mut at_end = Vec::new();
        for _ in 0..MOST_TURNS {
            at_end.extend(self.block(body, items)?);
            items = self.jumped.extract_if(.., |(to, _)| *to == label).map(|jump| jump.1).collect();
            if !is_at_start || items.is_empty() {
                return Ok([at_end, items].concat());
            }
        }
        Err("an endless loop")
    }

    fn repeat(
        &mut self,
        condition: &Expr,
        body: &Block,
        tests_first: bool,
        step: Option<(Name, &Expr)>,
        mut items: Items,
    ) -> Result<Items, Undefined> {
        let outer = (take(&mut self.broke), take(&mut self.continued));
        for turn in 0..MOST_TURNS {
            if tests_first || turn > 0 {
                let (staying, leaving) = self.split(condition, items)?;
                self.broke.extend(leaving);
                items = staying;
            }
            if items.is_empty() {
                let left = take(&mut self.broke);
                (self.broke, self.continued) = outer;
                return Ok(left);
            }
            items = self.block(body, items)?;
            items.append(&mut self.continued);
            if let Some((counter, next)) = step {
                self.count(counter, next, &items)?;
            }
        }
        Err("an endless loop")
    }
}
