//! Which inputs a case has. Each is a function of the seed and its index alone.
//!
//! First comes the sample: the special values crossed, then random and hard inputs. After it may
//! come every bit pattern in turn.

use std::hint::select_unpredictable;
use std::ops::Range;

use harness::Depth;
use harness::oracle::model::{BATCH, Column};
use harness::oracle::simd::{Simd, vectorised};

use super::Operation;

/// A multiple of every width. A scalar operand beside vectors changes only after this many inputs.
pub const LANES: usize = 48;

/// Enough for 2^16 to be judged where half of the results are undefined.
const QUICK_SAMPLE: u64 = 1 << 17;

/// Special values are repeated until there are this many, or they have met every lane.
const CROSSED: u64 = 1 << 16;

/// Beside every input in turn, whose vectors hold only neighbours, a few random ones are enough.
const SMALL_SAMPLE: u64 = 1 << 12;

/// Random bits from any others (the finaliser of SplitMix64).
#[inline(always)]
pub const fn mix(bits: u64) -> u64 {
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

/// A batch's random words are these two columns, stirred by the batch's own keys. Each word is
/// uniform, and independent of other batches and operands, at a tenth of the cost of [`mix`].
static NOISE: [Column; 2] = {
    let (mut noise, mut n) = ([[0; BATCH]; 2], 0);
    while n < 2 * BATCH {
        noise[n / BATCH][n % BATCH] = mix(GOLDEN.wrapping_mul(n as u64 + 1));
        n += 1;
    }
    noise
};

const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

/// How many inputs there are of each kind.
#[derive(Clone, Copy)]
pub struct Plan {
    /// The crossing of the vector operands' special values, padded to suit the lanes.
    period: u64,
    crossed: u64,
    sample: u64,
    every: u64,
}

impl Plan {
    pub fn of(operation: &Operation, depth: Depth) -> Plan {
        let product = |of_scalars: bool| -> u64 {
            let operands =
                (0..operation.operands.len()).filter(|k| operation.is_scalar[*k] == of_scalars);
            operands
                .map(|k| (operation.usual_specials(k).len() + operation.landmarks[k].len()) as u64)
                .product()
        };
        let has_scalars = operation.is_scalar.contains(&true);
        let (period, repeats) = if has_scalars {
            (product(false).next_multiple_of(LANES as u64), product(true))
        } else {
            // With a period coprime to every width, repeats take each value through the lanes.
            let period = (product(false)..).find(|len| len % 2 != 0 && len % 3 != 0);
            let period = period.expect("such numbers never end");
            (period, CROSSED.div_ceil(period).min(16))
        };

        let bits: u32 = operation.operands.iter().map(|ty| ty.bits()).sum();
        let all = (!has_scalars && bits <= 32).then(|| 1u64 << bits);
        let wanted = if depth == Depth::Quick { QUICK_SAMPLE } else { operation.full_sample };
        let (random, every) = match all {
            Some(all) if all <= QUICK_SAMPLE => (SMALL_SAMPLE, all),
            Some(all) if all <= wanted => (QUICK_SAMPLE, all),
            Some(all) if operation.is_swept && depth == Depth::Full => (wanted, all),
            _ => (wanted, 0),
        };
        let whole = |inputs: u64| inputs.next_multiple_of(BATCH as u64);
        let crossed = whole(period * repeats);
        Plan { period, crossed, sample: crossed + whole(random), every }
    }

    pub fn len(&self) -> u64 {
        self.sample + self.every
    }

    /// The inputs with these indices in the whole plan.
    pub fn stretches(&self, indices: Range<u64>) -> [Stretch; 2] {
        let after_sample = |index: u64| index.saturating_sub(self.sample);
        [
            Stretch { is_sample: true, indices: indices.start..indices.end.min(self.sample) },
            Stretch {
                is_sample: false,
                indices: after_sample(indices.start)..after_sample(indices.end),
            },
        ]
    }
}

/// Consecutive inputs, from a multiple of [`BATCH`] on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    /// If not, an index is itself the operands' bits, with the first operand lowest.
    pub is_sample: bool,
    pub indices: Range<u64>,
}

impl Stretch {
    pub fn len(&self) -> usize {
        self.indices.end.saturating_sub(self.indices.start) as usize
    }

    pub fn blocks(&self, len: usize) -> impl Iterator<Item = Stretch> {
        let block = move |start: u64| start..self.indices.end.min(start + len as u64);
        let starts = self.indices.clone().step_by(len);
        starts.map(move |start| Stretch { is_sample: self.is_sample, indices: block(start) })
    }
}

pub struct Inputs<'a> {
    pub operation: &'a Operation,
    pub plan: Plan,
    pub simd: Simd,
    pub seed: u64,
    /// For each operand.
    pub specials: Vec<Vec<u64>>,
}

impl<'a> Inputs<'a> {
    pub fn new(operation: &'a Operation, depth: Depth, seed: u64) -> Inputs<'a> {
        let specials = |k: usize| [operation.usual_specials(k), &operation.landmarks[k]].concat();
        Inputs {
            operation,
            plan: Plan::of(operation, depth),
            simd: harness::oracle::simd::best(),
            seed,
            specials: (0..operation.operands.len()).map(specials).collect(),
        }
    }

    /// Writes the batch that starts at `place` in `stretch`. It may reach past the stretch's end.
    pub fn fill(&self, stretch: &Stretch, place: usize, columns: &mut [Column; 3]) {
        let first = stretch.indices.start + place as u64;
        match (stretch.is_sample, first < self.plan.crossed) {
            (false, _) => self.fill_in_turn(first, columns),
            (true, true) => self.fill_crossed(first, columns),
            (true, false) => self.fill_random(first, columns),
        }
    }

    fn fill_in_turn(&self, first: u64, columns: &mut [Column; 3]) {
        vectorised(
            self.simd,
            #[inline(always)]
            || {
                let mut shift = 0;
                for (ty, column) in self.operation.operands.iter().zip(columns) {
                    let mask = ty.mask();
                    for (i, bits) in column.iter_mut().enumerate() {
                        *bits = ((first + i as u64) >> shift) & mask;
                    }
                    shift += ty.bits();
                }
            },
        );
    }

    fn fill_crossed(&self, first: u64, columns: &mut [Column; 3]) {
        for (i, index) in (first..).take(BATCH).enumerate() {
            let mut digits = [index % self.plan.period, index / self.plan.period];
            for (k, specials) in self.specials.iter().enumerate() {
                let digits = &mut digits[usize::from(self.operation.is_scalar[k])];
                columns[k][i] = specials[(*digits % specials.len() as u64) as usize];
                *digits /= specials.len() as u64;
            }
        }
    }

    fn fill_random(&self, first: u64, columns: &mut [Column; 3]) {
        let Operation { operands, aims, is_scalar, .. } = self.operation;
        vectorised(
            self.simd,
            #[inline(always)]
            || {
                for (k, column) in columns.iter_mut().enumerate().take(operands.len()) {
                    let key = mix(self.seed.wrapping_add((first + k as u64).wrapping_mul(GOLDEN)));
                    let (other_key, turn) = (mix(key), key as u32 % 64);
                    for (i, bits) in column.iter_mut().enumerate() {
                        let turned = NOISE[1][i].wrapping_add(other_key).rotate_left(turn);
                        *bits = (NOISE[0][i] ^ key).wrapping_add(turned);
                    }
                }
            },
        );
        // A batch is of one kind, as a driver's fast path often needs every lane to be ordinary.
        match (first / BATCH as u64) as usize {
            batch if batch % 2 == 1 && !aims.is_empty() => {
                aims[batch / 2 % aims.len()](self.simd, columns)
            }
            batch if batch % 32 == 0 => self.sprinkle_specials(columns),
            _ => {}
        }
        vectorised(
            self.simd,
            #[inline(always)]
            || {
                for (k, column) in columns.iter_mut().enumerate() {
                    match operands.get(k).map(|ty| ty.mask()) {
                        None => column.fill(0),
                        Some(u64::MAX) => {}
                        Some(mask) => column.iter_mut().for_each(|bits| *bits &= mask),
                    }
                    if is_scalar[k] {
                        column.chunks_mut(LANES).for_each(|run| run.fill(run[0]));
                    }
                }
            },
        );
    }

    fn sprinkle_specials(&self, columns: &mut [Column; 3]) {
        for (specials, column) in self.specials.iter().zip(columns) {
            for bits in column {
                let choice = mix(*bits);
                let special = specials[(((choice >> 32) * specials.len() as u64) >> 32) as usize];
                *bits = select_unpredictable(choice.is_multiple_of(4), special, *bits);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use harness::oracle::Type::{self, Char, Float};
    use harness::oracle::model::{Operands, Pattern, exact};

    use super::super::specials;
    use super::*;

    fn operation(operands: &[Type]) -> Operation {
        Operation::new(operands, &[Float], "", |_| exact(|_| Pattern::UNDEFINED))
    }

    fn all(operation: &Operation, stretch: usize) -> Vec<Operands> {
        let (inputs, mut columns) = (Inputs::new(operation, Depth::Quick, 1), [[0; BATCH]; 3]);
        let stretch = &inputs.plan.stretches(0..inputs.plan.len())[stretch];
        let batch = |place| {
            inputs.fill(stretch, place, &mut columns);
            (0..BATCH).map(move |i| columns.map(|column| column[i])).collect::<Vec<_>>()
        };
        (0..stretch.len()).step_by(BATCH).flat_map(batch).take(stretch.len()).collect()
    }

    #[test]
    fn every_special_value_meets_every_lane() {
        let inputs = all(&operation(&[Float]), 0);
        for width in [3, 16] {
            let met: HashSet<_> =
                inputs.iter().enumerate().map(|(i, x)| (x[0], i % width)).collect();
            let mut specials = specials::many(Float).iter();
            assert!(specials.all(|x| (0..width).all(|lane| met.contains(&(*x, lane)))));
        }
    }

    #[test]
    fn special_values_are_crossed_even_with_a_scalar() {
        for operation in [operation(&[Float, Char]), operation(&[Float, Char]).scalar_operand(1)] {
            let inputs = all(&operation, 0);
            let met: HashSet<_> = inputs.iter().collect();
            for x in specials::some(Float) {
                assert!(specials::some(Char).iter().all(|y| met.contains(&[*x, *y, 0])));
            }
            let is_steady = inputs.chunks(LANES).all(|run| run.iter().all(|x| x[1] == run[0][1]));
            assert_eq!(is_steady, operation.is_scalar[1]);
        }
    }

    #[test]
    fn random_inputs_are_spread_as_chance_would_have_it() {
        let inputs = all(&operation(&[Type::Ulong, Type::Ulong]), 0);
        let random = &inputs[inputs.len() - (1 << 16)..];
        // 2^16 draws from 2^16 values leave 1/e of them out.
        for (x_shift, y_shift) in [(0, 0), (56, 56), (0, 56), (24, 32)] {
            let pairs: HashSet<_> = random
                .iter()
                .map(|[x, y, _]| ((x >> x_shift) as u8, (y >> y_shift) as u8))
                .collect();
            let halves: HashSet<_> =
                random.iter().map(|[x, ..]| (x >> x_shift.min(48)) as u16).collect();
            assert!([pairs.len(), halves.len()].iter().all(|len| (40_500..42_000).contains(len)));
        }
    }

    #[test]
    fn small_types_get_every_input() {
        let inputs = all(&operation(&[Char, Char]), 1);
        assert!(inputs.iter().map(|[x, y, _]| x | y << 8).eq(0..1 << 16));
    }

    #[test]
    fn parts_and_blocks_tile_a_sweep() {
        let operation = operation(&[Float]).full(1 << 32);
        let plan = Plan::of(&operation, Depth::Full);
        let effort = operation.case("a.b", crate::sweep::KHRONOS_DEMANDS).effort(Depth::Full);
        let mut next = 0;
        for part in 0..effort.parts {
            for block in plan.stretches(effort.inputs_of(part))[1].blocks(BATCH << 12) {
                assert!(block.indices.start == next && next % BATCH as u64 == 0);
                next = block.indices.end;
            }
        }
        assert_eq!(next, 1 << 32);
    }
}
