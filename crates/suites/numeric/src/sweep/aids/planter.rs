//! Spoils one result on the device for as long as an aid looks at it.

use harness::cl::{Kernel, NdRange};
use harness::oracle::Type;
use harness::{Buffer, Result, Test, Value, set_arguments};

use super::PROGRAM;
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
    kernel: Kernel,
    /// For each slot, room for the true value.
    saved: Vec<Buffer<u64>>,
}

impl Planter {
    pub fn new(t: &Test<'_>, rig: &Rig) -> Result<Planter> {
        let saved = rig.slots.iter().map(|_| t.output(1)).collect::<Result<_>>()?;
        Ok(Planter { kernel: t.kernel_of(PROGRAM, "plant")?, saved })
    }

    /// `look` enqueues the aid.
    pub fn during(
        &self,
        rig: &Rig,
        slot: usize,
        plant: Plant,
        look: impl FnOnce() -> Result,
    ) -> Result {
        let (buffers, size) = (&rig.slots[slot], plant.ty.bytes());
        let [start, size] = [plant.index * size, size].map(|bytes| Value(bytes as u32));
        let bits = Value([plant.bits as u32, (plant.bits >> 32) as u32]);
        let enqueue = |puts_back: bool| -> Result {
            let (output, puts_back) = (&buffers.outputs[plant.result], Value(u32::from(puts_back)));
            set_arguments(
                &self.kernel,
                &[output, &start, &size, &self.saved[slot], &bits, &puts_back],
            )?;
            Ok(buffers.queue.launch(&self.kernel, &NdRange::of(&[1]), &[]).map(drop)?)
        };
        enqueue(false)?;
        let looked = look();
        enqueue(true).and(looked)
    }
}
