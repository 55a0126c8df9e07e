//! Digests all the results and guard bytes of a block, by which a later run can know them again.

use harness::cl::{Host, Kernel, NdRange, trace};
use harness::oracle::digest::{COLUMNS, FACTORS, PIECE_WORDS, STEPS, of_piece};
use harness::oracle::simd;
use harness::{Buffer, Result, Test, Value, set_arguments};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

use super::planter::{ODD_WORD, Plant, Planter};
use super::{Miss, PROGRAM, audit, conclude_with};
use crate::sweep::inputs::Stretch;
use crate::sweep::rig::Rig;

pub enum Digester {
    /// The results of a CPU device are in the host's memory already.
    OnHost,
    OnDevice {
        kernel: Kernel,
        planter: Planter,
        /// For each slot and result, four words for each piece.
        sums: Vec<Vec<Buffer<u32>>>,
    },
}

fn pieces(output: &Buffer<u8>) -> usize {
    (output.bytes() / 4).div_ceil(PIECE_WORDS)
}

fn of_pieces(t: &Test<'_>, whole: &Host<u8>) -> Vec<[u32; 4]> {
    let (words, simd): (&[u32], _) = (bytemuck::cast_slice(whole.values()), simd::best());
    t.parallel(|| words.par_chunks(PIECE_WORDS).map(|piece| of_piece(simd, piece)).collect())
}

fn planted_at(t: &Test<'_>, block: &Stretch, output: &Buffer<u8>) -> usize {
    t.rng(block.indices.start + 2).usize(..output.bytes() / 4)
}

impl Digester {
    pub fn new(t: &Test<'_>, rig: &Rig) -> Result<Digester> {
        if rig.is_cpu {
            return Ok(Digester::OnHost);
        }
        Ok(Digester::OnDevice {
            kernel: t.kernel_of(PROGRAM, "digest")?,
            planter: Planter::new(t, rig)?,
            sums: rig.for_each_output(|output| t.output(4 * pieces(output)))?,
        })
    }

    pub fn enqueue(&self, t: &Test<'_>, rig: &Rig, slot: usize, block: &Stretch) -> Result {
        let Digester::OnDevice { kernel, planter, sums } = self else { return Ok(()) };
        let queue = &rig.slots[slot].queue;
        for (result, (output, sums)) in rig.slots[slot].outputs.iter().zip(&sums[slot]).enumerate()
        {
            queue.fill(&sums.memory, &0u32, 0, sums.bytes(), &[])?;
            planter.during(
                rig,
                slot,
                Plant::odd_word(result, planted_at(t, block, output)),
                || {
                    set_arguments(kernel, &[sums, output, &Value((output.bytes() / 4) as u32)])?;
                    let items = COLUMNS * pieces(output);
                    Ok(queue.launch(kernel, &NdRange::of(&[items]), &[]).map(drop)?)
                },
            )?;
        }
        Ok(())
    }

    /// The host digests the piece with the planted word itself, and all of `wholes`, which are the
    /// results if they have been fetched.
    pub fn conclude(
        &self,
        t: &Test<'_>,
        rig: &Rig,
        slot: usize,
        block: &Stretch,
        wholes: &[Host<u8>],
    ) -> Result<std::result::Result<u128, Miss>> {
        let mut all: Vec<[u32; 4]> = Vec::new();
        for (result, output) in rig.slots[slot].outputs.iter().enumerate() {
            let own = wholes.get(result).map(|whole| of_pieces(t, whole));
            let Digester::OnDevice { sums, .. } = self else {
                all.extend(own.expect("a CPU device's results are always fetched"));
                continue;
            };
            let (queue, sums) = (&rig.slots[slot].queue, &sums[slot][result]);
            let claimed: Host<u32> = queue.read(&sums.memory, 0, sums.len)?;
            let mut digests =
                own.unwrap_or_else(|| bytemuck::cast_slice(claimed.values()).to_vec());

            let planted_at = planted_at(t, block, output);
            let (piece, start) = (planted_at / PIECE_WORDS, planted_at - planted_at % PIECE_WORDS);
            let len = PIECE_WORDS.min(output.bytes() / 4 - start);
            let words: Host<u32> = queue.read(&output.memory, 4 * start, len)?;
            let mut spoiled = words.values().to_vec();
            spoiled[planted_at - start] = ODD_WORD;
            digests[piece] = of_piece(simd::best(), &spoiled);
            let claims: &[[u32; 4]] = bytemuck::cast_slice(claimed.values());
            if let Some(wrong) = (0..claims.len()).find(|piece| claims[*piece] != digests[*piece]) {
                let (words, planted_at) = match wholes.get(result).filter(|_| wrong != piece) {
                    Some(whole) => (
                        whole.view().cast::<u32>().slice(wrong * PIECE_WORDS..output.bytes() / 4),
                        PIECE_WORDS,
                    ),
                    None => (words.view(), planted_at - start),
                };
                let claim = claimed.view().slice(4 * wrong..4 * wrong + 4);
                conclude_with(include_str!("digests.c"), "the digest of some results", || {
                    let factors = trace::c_array(
                        "uint32_t",
                        FACTORS.iter().map(|factor| format!("{factor:#x}")),
                    );
                    let (claim, place, len) = (claim.place(), words.place(), words.values().len());
                    format!(
                        "is_true_digest({claim}, {place}, {len}, {planted_at}, {ODD_WORD:#x}, {COLUMNS}, {STEPS}, {factors})"
                    )
                });
                return Ok(Err(audit(t, "digests results", block, claim, &digests[wrong])
                    .expect("they differ")));
            }
            digests[piece] = of_piece(simd::best(), words.values());
            all.extend(digests);
        }
        Ok(Ok(xxh3_128(bytemuck::cast_slice(&all))))
    }
}
