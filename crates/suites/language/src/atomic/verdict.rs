//! Judges what the calls of a script returned, and what they left.

use harness::cl::{Host, View, trace};
use harness::oracle::{Allowed, Scalar};
use harness::rules::Symptom;
use harness::{FailedCheck, Result, Stop, Test};

use super::history::{Flaw, Step, flaw};
use super::operation::Operation;
use super::rules::WEAK_SUCCEEDS;
use super::script::{Author, Pattern, Script};
use super::subjects::Subject;

/// The mark of a weak exchange that never stopped failing for no reason.
pub const GAVE_UP: u64 = 3;
/// The mark of a call whose site the compiler left out.
pub const MISSING: u64 = 4;

/// The parts of the records, in their order.
#[derive(Clone, Copy)]
enum Column {
    Returned,
    After,
    Place,
    Mark,
}

pub struct Outcome<'a, B> {
    pub t: &'a Test<'a>,
    pub subject: Subject,
    pub author: Author,
    pub script: &'a Script,
    pub initial: &'a Host<B>,
    pub records: Host<B>,
    pub last: Host<B>,
    pub host_steps: Vec<Step>,
}

fn within<B: Scalar>(ranges: impl IntoIterator<Item = (u64, u64)>) -> Option<Allowed<B>> {
    let between = |(low, high)| Allowed::between(B::with_bits(low), B::with_bits(high));
    ranges.into_iter().map(between).reduce(Allowed::or)
}

fn bits<B: Scalar>(values: &[B]) -> Vec<u64> {
    values.iter().map(|value| value.bits()).collect()
}

impl<B: Scalar> Outcome<'_, B> {
    pub fn judge(&self, pattern: Pattern) -> Result {
        self.marks()?;
        match (pattern, self.author.operations[0]) {
            (Pattern::Alone, _) => self.in_order(),
            (_, Operation::Store) => self.untorn(),
            _ => self.in_some_order(),
        }
    }

    fn column(&self, column: Column) -> View<'_, B> {
        let (calls, index) = (self.script.calls.len(), column as usize);
        self.records.view().slice(index * calls..(index + 1) * calls)
    }

    fn describe(&self, index: usize) -> String {
        let (call, items, ty) = (&self.script.calls[index], self.script.items(), self.author.ty);
        let operation = self.author.operation(call);
        let operands = match operation {
            Operation::Inc | Operation::Dec | Operation::Load => String::new(),
            Operation::Set | Operation::Clear | Operation::Lock => String::new(),
            Operation::Strong | Operation::Weak => {
                format!(" of {} for {}", ty.show(call.operand), ty.show(call.compare))
            }
            _ => format!(" of {}", ty.show(call.operand)),
        };
        let function = self.subject.function(operation);
        format!("{function}{operands}, call {} of item {}", index / items, index % items)
    }

    fn marks(&self) -> Result {
        let (found, calls) = (self.column(Column::Mark), &self.script.calls);
        let is_right =
            |index: &usize| found.values()[*index].bits() == u64::from(calls[*index].mark);
        let Some(wrong) = (0..calls.len()).find(|index| !is_right(index)) else {
            self.t.checked(calls.len() as u64);
            return Ok(());
        };
        let what = match (found.values()[wrong].bits(), self.author.operations) {
            (GAVE_UP, _) => {
                let call = self.describe(wrong);
                let message = format!("{call} failed for no reason 1000 times running");
                return self.t.under(&WEAK_SUCCEEDS, || {
                    Err(FailedCheck::new(Symptom::Hang, message).into())
                });
            }
            (MISSING, _) => "the compiler lacks a feature macro for what the device reports",
            (0 | 1, [_, Operation::Weak]) => "its result and `expected` disagree",
            (0 | 1, [Operation::Store, _]) => "it gave a value that the object cannot have held",
            (0 | 1, _) => "it returned another value in the bit that only this item changes",
            _ => "it left no record",
        };
        let returned = self.author.ty.show(self.column(Column::Returned).values()[wrong].bits());
        let marks: Vec<B> = calls.iter().map(|call| B::with_bits(call.mark.into())).collect();
        let what = format!(
            "{} returned {returned}; {what}. The mark that each call left",
            self.describe(wrong)
        );
        self.t.expect_equal(what, found, &marks)
    }

    /// `usual` is one right answer, which spares working out the rest.
    fn expect(
        &self,
        what: &str,
        (found, usual): (View<'_, B>, &[u64]),
        allowed: impl Fn(usize) -> Option<Allowed<B>>,
        label: impl Fn(usize) -> String,
    ) -> Result {
        if !self.author.operations[0].rounds(self.author.ty) && bits(found.values()) == usual {
            self.t.checked(usual.len() as u64);
            return Ok(());
        }
        self.t.expect_each(what, found, allowed, label)
    }

    /// Each object has one item, so every value is known.
    fn in_order(&self) -> Result {
        let (script, Author { ty, arithmetic, operations }) = (self.script, self.author);
        let place = |index| script.place(index) + usize::from(operations[0] == Operation::Lock);
        let (mut held, mut returned) = (script.initial.clone(), Vec::new());
        // The last call on each slot, and what it found there.
        let mut latest: Vec<Option<(usize, u64)>> = vec![None; held.len()];
        for (index, call) in script.calls.iter().enumerate() {
            let (operation, place) = (self.author.operation(call), place(index));
            returned.push(operation.returned(held[place], call.operand));
            latest[place] = Some((index, held[place]));
            held[place] = operation.after(ty, held[place], call.operand, call.compare);
        }
        let rounds = operations[0].rounds(ty);
        let moved = |bits: u64| {
            let quiet = if rounds && ty.is_nan(bits) { bits | ty.quiet_nan() } else { bits };
            within([(bits, bits), (quiet, quiet)])
        };
        self.expect(
            "the bits that calls returned",
            (self.column(Column::Returned), &returned),
            |index| moved(returned[index]),
            |index| self.describe(index),
        )?;
        let rounded = |&latest: &Option<(usize, u64)>| {
            latest.filter(|_| rounds).map(|(index, old)| {
                let call = &script.calls[index];
                (self.author.operation(call), old, call.operand)
            })
        };
        let sums: Vec<Option<(Operation, u64, u64)>> = latest.iter().map(rounded).collect();
        let ranges = |sum: &Option<(Operation, u64, u64)>| {
            sum.map(|(operation, old, operand)| operation.rounded(ty, arithmetic, old, operand))
        };
        let ranges: Vec<Option<Vec<(u64, u64)>>> = match rounds {
            true => self.t.parallel(|| sums.iter().map(ranges).collect()),
            false => Vec::new(),
        };
        self.expect(
            "the bits of the objects afterwards",
            (self.last.view(), &held),
            |slot| match ranges.get(slot) {
                Some(Some(ranges)) => within(ranges.iter().copied()),
                _ => within([(held[slot], held[slot])]),
            },
            |slot| match latest[slot] {
                Some((index, old)) => format!("{}, on {}", self.describe(index), ty.show(old)),
                None => format!("slot {slot}, which no call should change"),
            },
        )
    }

    /// Stores contend, each with one of two values. The marks have judged the kernel's loads.
    fn untorn(&self) -> Result {
        let first = self.script.calls[0];
        let stored = [first.operand, first.compare];
        if let Some(step) = self.host_steps.iter().find(|step| !stored.contains(&step.before)) {
            let value = self.author.ty.show(step.before);
            return Err(Stop::fail(format!("the host loaded {value}, which nobody stored")));
        }
        let mut is_stored = vec![[false; 2]; self.script.initial.len()];
        for (call, place) in self.script.calls.iter().zip(self.column(Column::Place).values()) {
            if let Some(flags) =
                is_stored.get_mut(place.bits() as usize).filter(|_| !call.is_second)
            {
                flags[usize::from(call.operand == stored[1])] = true;
            }
        }
        self.t.expect_each(
            "the bits of the objects after contending stores",
            &self.last,
            |slot| match is_stored[slot] {
                [false, false] => within([(self.script.initial[slot], self.script.initial[slot])]),
                flags => within((0..2).filter(|n| flags[*n]).map(|n| (stored[n], stored[n]))),
            },
            |slot| format!("slot {slot}"),
        )
    }

    fn in_some_order(&self) -> Result {
        let (calls, places) = (self.script.calls.len(), self.script.initial.len());
        let [before, after, place] =
            [Column::Returned, Column::After, Column::Place].map(|each| self.column(each).values());
        let mut steps = self.host_steps.clone();
        for call in 0..calls {
            // A call that found its lock taken has no place.
            if place[call].bits() < places as u64 {
                let (before, after) = (before[call].bits(), after[call].bits());
                steps.push(Step { place: place[call].bits() as usize, before, after });
            }
        }
        self.t.checked((steps.len() + places) as u64);
        let last = bits(self.last.values());
        let Some(Flaw { place, value, excess }) = flaw(&self.script.initial, &steps, &last) else {
            return Ok(());
        };
        trace::declaration(include_str!("history.c"));
        trace::conclude(|| {
            let [records, first, last] =
                [&self.records, self.initial, &self.last].map(|host| host.view().place());
            let size = size_of::<B>();
            format!("expect_serial_order({size}, {records}, {calls}, {first}, {last}, {places});")
        });
        let functions = self.subject.functions();
        let [first, last, value] =
            [self.script.initial[place], last[place], value].map(|bits| self.author.ty.show(bits));
        let why = match excess {
            0 => format!("calls returned {value}, but none leads there from the first value"),
            _ => format!("{value} was returned or left at the end {excess} more times than stored"),
        };
        let count = steps.iter().filter(|step| step.place == place).count();
        Err(Stop::fail(format!(
            "no serial order explains the {count} calls of {functions} on slot {place}, \
             which went from {first} to {last}: {why}"
        )))
    }
}
