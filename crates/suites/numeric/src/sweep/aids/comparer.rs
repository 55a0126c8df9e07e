//! Compares the forms on the device, so that only the first form's results need cross a slow bus.
//!
//! The comparer runs on the driver under test, so it is not trusted: every block has a difference
//! planted for it to find, and some blocks are also compared on the host.

use harness::cl::{Host, Kernel, NdRange, Pending};
use harness::{Buffer, Result, Test, Value, set_arguments};
use rayon::prelude::*;

use super::rig::{AIDS, Rig};

/// Replaces one word of the first form's results.
const PLANTED: u32 = 0xDEAD_BEEF;

pub struct Comparer {
    kernel: Kernel,
    /// For each slot and result.
    sums: Vec<Vec<Buffer<u32>>>,
}

/// Of one result of one block.
pub struct Comparison {
    planted_at: usize,
    sums: Pending<Host<u8>>,
}

/// What the device says.
pub struct Claim {
    planted_at: usize,
    pub sums: Host<u8>,
}

impl Comparer {
    pub fn new(t: &Test<'_>, rig: &Rig) -> Result<Comparer> {
        let of_slot =
            |results: usize| (0..results).map(|_| t.output(3 * rig.forms.len())).collect();
        let sums =
            rig.slots.iter().map(|slot| of_slot(slot.outputs.len())).collect::<Result<_>>()?;
        t.queue.finish()?;
        Ok(Comparer { kernel: t.kernel_of(AIDS, "compare")?, sums })
    }

    /// Spoils the first form's results on the device, so they must have been fetched already.
    pub fn enqueue(
        &self,
        t: &Test<'_>,
        rig: &Rig,
        (slot, result): (usize, usize),
        planted_at: usize,
    ) -> Result<Comparison> {
        let (sums, forms) = (&self.sums[slot][result], rig.forms.len());
        let (queue, output) = (&rig.slots[slot].queue, &rig.slots[slot].outputs[result]);
        let stride = output.bytes() / 4 / forms;
        let planted_at = planted_at % stride;
        queue.fill(&output.memory, &PLANTED, 4 * planted_at, 4, &[])?;
        queue.fill(&sums.memory, &0u32, 0, sums.bytes(), &[])?;
        set_arguments(&self.kernel, &[sums, output, &Value(stride as u32), &Value(forms as u32)])?;
        queue.launch(&self.kernel, &NdRange::of(&[stride]), &[])?;
        let sums = queue.read_later(&sums.memory, 0, rig.host_block(t, sums.bytes())?, &[])?;
        Ok(Comparison { planted_at, sums })
    }
}

impl Comparison {
    pub fn wait(self) -> Result<Claim> {
        Ok(Claim { planted_at: self.planted_at, sums: self.sums.wait()? })
    }
}

impl Claim {
    /// Whether it finds the planted difference in every form, and no other.
    pub fn finds_forms_equal(&self, first_form: &[u8]) -> bool {
        let replaced = bytemuck::cast_slice::<u8, u32>(first_form)[self.planted_at];
        let sums: &[[u32; 3]] = bytemuck::cast_slice(self.sums.values());
        sums[1..].iter().all(|sums| *sums == [1, self.planted_at as u32, replaced])
    }
}

/// What the device should say of the results of all forms.
pub fn true_sums(results: &[u8], forms: usize) -> Vec<u32> {
    let words: &[u32] = bytemuck::cast_slice(results);
    let sums_of = |form: &[u32]| {
        // Most pieces are equal, which is quicker to see of a whole piece.
        const PIECE: usize = 1024;
        let pieces = form.chunks(PIECE).zip(words.chunks(PIECE)).zip((0u32..).step_by(PIECE));
        let unequal = pieces.filter(|((other, first), _)| other != first);
        let all = unequal.flat_map(|((other, first), start)| (start..).zip(other).zip(first));
        all.filter(|((_, other), first)| other != first).fold(
            [0u32; 3],
            |[count, places, bits], ((place, other), _)| {
                [count + 1, places.wrapping_add(place), bits.wrapping_add(*other)]
            },
        )
    };
    words.par_chunks(words.len() / forms).flat_map_iter(sums_of).collect()
}
