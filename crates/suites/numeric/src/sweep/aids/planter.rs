//! Spoils one result on the device for as long as an aid looks at it.

use harness::oracle::{Scalar, Type, with_scalar};
use harness::{Buffer, Result, Test};

use crate::sweep::rig::Rig;

/// A word that is hardly ever a result.
pub const ODD_WORD: u32 = 0xDEAD_BEEF;

#[derive(Clone, Copy)]
pub struct Plant {
    /// The number of the output.
    pub result: usize,
    pub ty: Type,
    /// In values of that type.
    pub index: usize,
    pub bits: u64,
}

impl Plant {
    pub fn odd_word(result: usize, index: usize) -> Plant {
        Plant { result, ty: Type::Uint, index, bits: ODD_WORD.into() }
    }
}

pub struct Planter {
    /// For each slot, room for the true value.
    saved: Vec<Buffer<u64>>,
}

impl Planter {
    pub fn new(t: &Test<'_>, rig: &Rig) -> Result<Planter> {
        Ok(Planter { saved: rig.slots.iter().map(|_| t.output(1)).collect::<Result<_>>()? })
    }

    /// `look` enqueues the aid.
    pub fn during(
        &self,
        rig: &Rig,
        slot: usize,
        plant: Plant,
        look: impl FnOnce() -> Result,
    ) -> Result {
        let (queue, size) = (&rig.slots[slot].queue, plant.ty.bytes());
        let spoiled = (&rig.slots[slot].outputs[plant.result].memory, plant.index * size);
        let saved = (&self.saved[slot].memory, 0);
        queue.copy(spoiled, saved, size, &[])?;
        with_scalar!(plant.ty, T => queue.fill(spoiled.0, &T::with_bits(plant.bits), spoiled.1, size, &[]))?;
        look()?;
        queue.copy(saved, spoiled, size, &[])?;
        Ok(())
    }
}
