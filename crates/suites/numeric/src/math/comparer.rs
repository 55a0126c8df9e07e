//! Compares the widths on the device, so that only scalar results need cross a slow bus.
//!
//! The comparer runs on the driver under test, so it is not trusted: every block has a difference
//! planted for it to find, and some blocks are also compared on the host.

use std::cell::RefCell;

use harness::cl::{Host, Kernel, Pending};
use harness::{Buffer, Result, Test};
use rayon::prelude::*;

use super::WIDTHS;
use super::rig::{AIDS, Rig};

/// With more differences than this, reading the whole block is as quick.
pub const CAPACITY: usize = 4096;

const LIST_WORDS: usize = 1 + 3 * CAPACITY;

/// Replaces one scalar result. Should a width have these very bits, the host compares the block.
const PLANTED: u32 = 0xDEAD_BEEF;

pub struct Comparer {
    kernel: Kernel,
    /// One for each slot.
    lists: Vec<Buffer<u32>>,
    spare: RefCell<Vec<Host<u32>>>,
}

pub struct Comparison {
    planted_at: usize,
    list: Pending<Host<u32>>,
}

/// A place where a width's result is not the scalar one, bit for bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Difference {
    pub width_index: usize,
    pub place: usize,
    pub bits: u32,
}

/// What the device says of one block.
pub struct Claim {
    planted_at: usize,
    /// Sorted; `None` if there were too many to list.
    pub differences: Option<Vec<Difference>>,
}

impl Comparer {
    pub fn new(t: &Test<'_>, rig: &Rig) -> Result<Comparer> {
        let lists = rig.slots.iter().map(|_| t.output(LIST_WORDS)).collect::<Result<_>>()?;
        t.queue.finish()?;
        Ok(Comparer { kernel: t.kernel_of(AIDS, "compare")?, lists, spare: RefCell::default() })
    }

    /// Spoils the scalar results on the device, so they must have been fetched already.
    pub fn enqueue(
        &self,
        t: &Test<'_>,
        rig: &Rig,
        slot: usize,
        planted_at: usize,
    ) -> Result<Comparison> {
        let (list, slot) = (&self.lists[slot], &rig.slots[slot]);
        slot.queue.fill(&slot.outputs[0].memory, &PLANTED, 4 * planted_at, 4, &[])?;
        slot.queue.fill(&list.memory, &0u32, 0, 4, &[])?;
        slot.run_aid(&self.kernel, &[list])?;
        let pinned = self.spare.borrow_mut().pop().map_or_else(|| t.pinned(LIST_WORDS), Ok)?;
        Ok(Comparison { planted_at, list: slot.queue.read_later(&list.memory, 0, pinned, &[])? })
    }

    /// Leaves out differences in the padding after the first `len` places.
    pub fn collect(&self, comparison: Comparison, len: usize) -> Result<Claim> {
        let list = comparison.list.wait()?;
        let (count, entries) = (list.values()[0] as usize, &list.values()[1..]);
        let differences = (count <= CAPACITY).then(|| {
            let difference = |entry: &[u32]| Difference {
                width_index: entry[0] as usize,
                place: entry[1] as usize,
                bits: entry[2],
            };
            let mut listed: Vec<Difference> = entries
                .chunks(3)
                .take(count)
                .map(difference)
                .filter(|found| found.place < len)
                .collect();
            listed.sort();
            listed
        });
        self.spare.borrow_mut().push(list);
        Ok(Claim { planted_at: comparison.planted_at, differences })
    }
}

impl Claim {
    /// The differences, if they are all listed and the planted one is among them for every width.
    pub fn credible(&self) -> Option<&[Difference]> {
        let differences = self.differences.as_deref()?;
        let at_plant = differences.iter().filter(|found| found.place == self.planted_at);
        at_plant.map(|found| found.width_index).eq(1..WIDTHS.len()).then_some(differences)
    }

    /// Whether the claim is just what the host finds in the results of all widths.
    pub fn is_true_of(&self, results: &[&[f32]]) -> bool {
        let Some(claimed) = &self.differences else { return true };
        let scalar = |place: usize| {
            if place == self.planted_at { PLANTED } else { results[0][place].to_bits() }
        };
        let differences_of = |width_index: usize| {
            let others = results[width_index].par_iter().map(|result| result.to_bits()).enumerate();
            others
                .filter(move |(place, bits)| scalar(*place) != *bits)
                .map(move |(place, bits)| Difference { width_index, place, bits })
        };
        (1..results.len()).into_par_iter().flat_map(differences_of).collect::<Vec<Difference>>()
            == *claimed
    }
}
