//! Which inputs a case has. Each is a function of the seed and its index alone.
//!
//! First comes the sample: the special values crossed, then random and hard inputs. After it may
//! come every bit pattern in turn.

use std::ops::Range;
use std::sync::LazyLock;

use harness::Depth;
use harness::oracle::model::{Aligned, BATCH, Column, Operands};
use harness::oracle::number::Word;
use harness::oracle::simd::{Simd, vectorised};
use rayon::prelude::*;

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
pub fn mix<W: Word>(bits: W) -> W {
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

/// A batch's random words are these two columns, stirred by the batch's own keys. Each word is
/// uniform, and independent of other batches and operands, at a tenth of the cost of [`mix`].
static NOISE: LazyLock<Aligned<[Column; 2]>> = LazyLock::new(|| {
    let word = |n: usize| mix(GOLDEN.wrapping_mul(n as u64 + 1));
    Aligned([0, BATCH].map(|start| std::array::from_fn(|i| word(start + i))))
});

/// The keys of an operand in the batch that starts at `first`.
#[inline(always)]
fn keys<W: Word>(seed: W, first: W, operand: usize) -> [W; 2] {
    let key = mix(seed.wrapping_add((first + operand as u64).wrapping_mul(GOLDEN)));
    [key, mix(key)]
}

#[inline(always)]
fn stirred<W: Word>(noise: [W; 2], keys: [W; 2]) -> W {
    (noise[0] ^ keys[0]).wrapping_add(noise[1].wrapping_add(keys[1]).rotated_left(keys[0] & 63))
}

/// What becomes of a batch's random bits. It is the same for all of them, as a driver's fast path
/// often needs every lane to be ordinary.
#[derive(Clone, Copy)]
pub enum Kind {
    Random,
    /// A quarter of the operands become special values.
    Sprinkled,
    /// By the aim with this number.
    Aimed(usize),
}

const SPRINKLED_PERIOD: u64 = 32;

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
            operands.map(|k| operation.crossed_specials(k, depth).len() as u64).product()
        };
        let has_scalars = operation.is_scalar.contains(&true);
        let (period, repeats) = if has_scalars {
            (product(false).next_multiple_of(LANES as u64), product(true))
        } else {
            // With a period coprime to every width, repeats take each value through the lanes.
            let period = (product(false)..).find(|len| len % 2 != 0 && len % 3 != 0);
            let period = period.expect("such numbers never end");
            (period, if depth == Depth::Smoke { 1 } else { CROSSED.div_ceil(period).min(16) })
        };

        let bits: u32 = operation.operands.iter().map(|ty| ty.bits()).sum();
        let all = (!has_scalars && bits <= 32).then(|| 1u64 << bits);
        let wanted = if depth < Depth::Full { QUICK_SAMPLE } else { operation.full_sample };
        let (random, every) = match all {
            _ if depth == Depth::Smoke => (BATCH as u64, 0),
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

    /// Whether some of the crossed special values are in `stretch`.
    pub fn has_crossed(&self, stretch: &Stretch) -> bool {
        stretch.is_sample && stretch.indices.start < self.crossed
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
        let specials = |k: usize| operation.crossed_specials(k, depth);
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

    /// The operands at one place.
    pub fn at(&self, stretch: &Stretch, place: usize) -> Operands {
        let Aligned(columns) = &mut Aligned([[0; BATCH]; 3]);
        self.fill(stretch, place - place % BATCH, columns);
        columns.each_ref().map(|column| column[place % BATCH])
    }

    /// The first word in which `arrays` are not these inputs: its operand, its index and its right value.
    pub fn first_difference(
        &self,
        stretch: &Stretch,
        arrays: &[&[u8]],
    ) -> Option<(usize, usize, u32)> {
        let types = &self.operation.operands;
        let compare = |(columns, own): &mut (Aligned<[Column; 3]>, Aligned<[u32; 2 * BATCH]>),
                       batch: usize| {
            self.fill(stretch, batch * BATCH, &mut columns.0);
            (0..types.len()).find_map(|k| {
                let words = BATCH * types[k].bytes() / 4;
                let own = &mut own.0[..words];
                vectorised(
                    self.simd,
                    #[inline(always)]
                    || narrow(&columns.0[k], bytemuck::cast_slice_mut(own)),
                );
                let found = &bytemuck::cast_slice::<u8, u32>(arrays[k])[batch * words..][..words];
                let wrong = (own != found).then(|| (0..words).find(|i| own[*i] != found[*i]))??;
                Some((k, batch * words + wrong, own[wrong]))
            })
        };
        let batches =
            (0..arrays[0].len() / types[0].bytes() / BATCH).into_par_iter().with_min_len(64);
        let room = || (Aligned([[0; BATCH]; 3]), Aligned([0; 2 * BATCH]));
        batches.map_init(room, compare).find_map_first(|difference| difference)
    }

    /// Whether the inputs of `stretch` are consecutive 32-bit patterns.
    pub fn counts_in(&self, stretch: &Stretch) -> bool {
        !stretch.is_sample && matches!(self.operation.operands[..], [only] if only.bits() == 32)
    }

    pub fn kind_of(&self, batch: u64) -> Kind {
        match self.operation.aims.len() as u64 {
            aims @ 1.. if batch % 2 == 1 => Kind::Aimed((batch / 2 % aims) as usize),
            _ if batch.is_multiple_of(SPRINKLED_PERIOD) => Kind::Sprinkled,
            _ => Kind::Random,
        }
    }

    /// After this many batches the kinds repeat.
    pub fn period(&self) -> u64 {
        SPRINKLED_PERIOD * self.operation.aims.len().max(1) as u64
    }

    /// The operands with this index among all inputs in turn. Only their low bits count.
    #[inline(always)]
    pub fn in_turn<W: Word>(&self, index: W) -> [W; 3] {
        [0, 1, 2].map(|k| index >> self.bits_before(k))
    }

    fn bits_before(&self, operand: usize) -> u64 {
        self.operation.operands.iter().take(operand).map(|ty| u64::from(ty.bits())).sum()
    }

    /// The random bits in one lane of the batch that starts at `first`.
    pub fn random_at<W: Word>(&self, seed: W, first: W, lane: W) -> [W; 3] {
        let noise = NOISE.0.each_ref().map(|column| lane.look_up(column));
        [0, 1, 2].map(|k| stirred(noise, keys(seed, first, k)))
    }

    #[inline(always)]
    pub fn sprinkled<W: Word>(&self, mut operands: [W; 3]) -> [W; 3] {
        for (specials, bits) in self.specials.iter().zip(&mut operands) {
            let choice = mix(*bits);
            let special = (((choice >> 32) * specials.len() as u64) >> 32).look_up(specials);
            *bits = W::select(choice.has(3), *bits, special);
        }
        operands
    }

    fn fill_in_turn(&self, first: u64, columns: &mut [Column; 3]) {
        vectorised(
            self.simd,
            #[inline(always)]
            || {
                for (k, (ty, column)) in self.operation.operands.iter().zip(columns).enumerate() {
                    let (shift, mask) = (self.bits_before(k), ty.mask());
                    for (i, bits) in column.iter_mut().enumerate() {
                        *bits = ((first + i as u64) >> shift) & mask;
                    }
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
        let (Operation { operands, aims, is_scalar, .. }, noise) = (self.operation, &NOISE.0);
        vectorised(
            self.simd,
            #[inline(always)]
            || {
                for (k, column) in columns.iter_mut().enumerate().take(operands.len()) {
                    let keys = keys(self.seed, first, k);
                    for (i, bits) in column.iter_mut().enumerate() {
                        *bits = stirred([noise[0][i], noise[1][i]], keys);
                    }
                }
            },
        );
        match self.kind_of(first / BATCH as u64) {
            Kind::Aimed(aim) => (aims[aim].on_host)(self.simd, columns),
            Kind::Sprinkled => {
                let [x, y, z] = columns;
                (0..BATCH).for_each(|i| [x[i], y[i], z[i]] = self.sprinkled([x[i], y[i], z[i]]));
            }
            Kind::Random => {}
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
}

/// Writes a column as its values lie in memory.
#[inline(always)]
pub fn narrow(column: &Column, bytes: &mut [u8]) {
    #[inline(always)]
    fn to<const SIZE: usize>(column: &Column, bytes: &mut [u8]) {
        for (narrow, bits) in bytes.chunks_exact_mut(SIZE).zip(column) {
            narrow.copy_from_slice(&bits.to_le_bytes()[..SIZE]);
        }
    }
    match bytes.len() / BATCH {
        1 => to::<1>(column, bytes),
        2 => to::<2>(column, bytes),
        4 => to::<4>(column, bytes),
        _ => to::<8>(column, bytes),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use harness::oracle::Type::{self, Char, Float};
    use harness::oracle::model::{Pattern, exact};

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
