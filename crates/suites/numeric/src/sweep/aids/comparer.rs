//! Compares the forms on the device, so that only the first form's results need cross a slow bus.

use harness::cl::{Host, Kernel, NdRange, Pending, View};
use harness::{Buffer, Result, Test, Value, set_arguments};
use rayon::prelude::*;

use super::planter::{ODD_WORD, Plant, Planter};
use super::{Miss, PROGRAM, audit, conclude_with};
use crate::sweep::inputs::Stretch;
use crate::sweep::rig::Rig;

pub struct Comparer {
    kernel: Kernel,
    planter: Planter,
    /// For each slot and result.
    sums: Vec<Vec<Buffer<u32>>>,
}

/// Of one result of one block.
pub struct Comparison {
    planted_at: usize,
    first_form: Pending<Host<u8>>,
    sums: Pending<Host<u8>>,
}

/// What the device says.
pub struct Claim {
    planted_at: usize,
    pub first_form: Host<u8>,
    pub sums: Host<u8>,
}

impl Comparer {
    pub fn new(t: &Test<'_>, rig: &Rig) -> Result<Comparer> {
        let sums = rig.for_each_output(|_| t.output(3 * rig.forms.len()))?;
        Ok(Comparer {
            kernel: t.kernel_of(PROGRAM, "compare")?,
            planter: Planter::new(t, rig)?,
            sums,
        })
    }

    /// Also starts to fetch the first form's results.
    pub fn enqueue(
        &self,
        t: &Test<'_>,
        rig: &Rig,
        slot: usize,
        block: &Stretch,
    ) -> Result<Vec<Comparison>> {
        let (buffers, forms) = (&rig.slots[slot], rig.forms.len());
        let compare = |(result, output): (usize, &Buffer<u8>)| {
            let (sums, queue) = (&self.sums[slot][result], &buffers.queue);
            let stride = output.bytes() / 4 / forms;
            let planted_at = t.rng(block.indices.start + 1).usize(..stride);
            queue.fill(&sums.memory, &0u32, 0, sums.bytes(), &[])?;
            self.planter.during(rig, slot, Plant::odd_word(result, planted_at), || {
                set_arguments(
                    &self.kernel,
                    &[sums, output, &Value(stride as u32), &Value(forms as u32)],
                )?;
                Ok(queue.launch(&self.kernel, &NdRange::of(&[stride]), &[]).map(drop)?)
            })?;
            let first_form = rig.fetch(t, buffers, output, 4 * stride)?;
            let sums = queue.read_later(&sums.memory, 0, rig.host_block(t, sums.bytes())?, &[])?;
            Ok(Comparison { planted_at, first_form, sums })
        };
        buffers.outputs.iter().enumerate().map(compare).collect()
    }
}

impl Comparison {
    pub fn wait(self) -> Result<Claim> {
        let Comparison { planted_at, first_form, sums } = self;
        Ok(Claim { planted_at, first_form: first_form.wait()?, sums: sums.wait()? })
    }
}

impl Claim {
    /// Whether it finds the planted difference in every form, and no other.
    pub fn finds_forms_equal(&self) -> bool {
        let replaced = bytemuck::cast_slice::<u8, u32>(self.first_form.values())[self.planted_at];
        let sums: &[[u32; 3]] = bytemuck::cast_slice(self.sums.values());
        sums[1..].iter().all(|sums| *sums == [1, self.planted_at as u32, replaced])
    }

    /// Against the results of all forms.
    pub fn audit(&self, t: &Test<'_>, block: &Stretch, whole: View<'_, u8>) -> Option<Miss> {
        let (claimed, planted_at) = (self.sums.view().cast::<u32>(), self.planted_at);
        let (forms, words) = (claimed.values().len() / 3, whole.cast::<u32>().values());
        let truth = t.parallel(|| true_sums(words, forms, planted_at));
        if claimed.values() != truth {
            conclude_with(include_str!("sums.c"), "the sums of where two buffers differ", || {
                let (claimed, whole, words) = (claimed.place(), whole.place(), words.len() / forms);
                format!(
                    "are_true_sums({claimed}, {whole}, {forms}, {words}, {planted_at}, {ODD_WORD:#x})"
                )
            });
        }
        audit(t, "sums up where two buffers differ", block, claimed, &truth)
    }
}

/// What the device should say of the results of all forms.
fn true_sums(words: &[u32], forms: usize, planted_at: usize) -> Vec<u32> {
    // Most pieces are equal, which is quicker to see of a whole piece.
    const PIECE: usize = 1024;
    let sums_of = |form: &[u32]| {
        let pieces = form.chunks(PIECE).zip(words.chunks(PIECE)).zip((0..).step_by(PIECE));
        let unequal = pieces.filter(|((other, first), start)| {
            other != first || start / PIECE == planted_at / PIECE
        });
        let places = unequal.flat_map(|((other, _), start)| start..start + other.len());
        let first = |place: usize| if place == planted_at { ODD_WORD } else { words[place] };
        places.filter(|place| form[*place] != first(*place)).fold(
            [0u32; 3],
            |[count, places, bits], place| {
                [count + 1, places.wrapping_add(place as u32), bits.wrapping_add(form[place])]
            },
        )
    };
    let others = words.par_chunks(words.len() / forms).skip(1).flat_map_iter(sums_of);
    [0; 3].into_par_iter().chain(others).collect()
}
