//! Which inputs a sweep has: a seeded sample, or every bit pattern.

use std::ops::Range;
use std::sync::Arc;

use harness::Rng;
use harness::oracle::Scalar;

pub const SAMPLE_LEN: usize = 1 << 17;

/// Consecutive inputs.
#[derive(Clone)]
pub struct Inputs {
    /// Without a sample, an index is itself the input's bits.
    pub sample: Option<Arc<[f32]>>,
    pub indices: Range<u64>,
}

impl Inputs {
    pub fn len(&self) -> usize {
        (self.indices.end.saturating_sub(self.indices.start)) as usize
    }

    pub fn at(&self, place: usize) -> f32 {
        let mut input = [0.0];
        self.fill(place, &mut input);
        input[0]
    }

    /// Writes the inputs from `place` on.
    pub fn fill(&self, place: usize, inputs: &mut [f32]) {
        let first = self.indices.start + place as u64;
        match &self.sample {
            Some(sample) => inputs.copy_from_slice(&sample[first as usize..][..inputs.len()]),
            None => {
                for (offset, input) in inputs.iter_mut().enumerate() {
                    *input = f32::from_bits((first as u32).wrapping_add(offset as u32));
                }
            }
        }
    }

    pub fn blocks(&self, len: usize) -> impl Iterator<Item = Inputs> {
        let block = move |start: u64| start..self.indices.end.min(start + len as u64);
        self.indices
            .clone()
            .step_by(len)
            .map(move |start| Inputs { sample: self.sample.clone(), indices: block(start) })
    }
}

/// Every special value in every lane, then random bits mixed with values among the landmarks.
///
/// A full sweep runs these too, since its own vectors hold only neighbouring values.
pub fn sample(landmarks: &[f32], mut rng: Rng) -> Arc<[f32]> {
    let mut specials = specials(landmarks);
    // With a length coprime to every width, sixteen repeats take each value through every lane.
    while specials.len().is_multiple_of(2) || specials.len().is_multiple_of(3) {
        specials.push(1.0);
    }
    let reach =
        landmarks.iter().fold(1.0, |reach: f32, landmark| reach.max(1.125 * landmark.abs()));
    let mut inputs = specials.repeat(16);
    assert!(inputs.len() <= SAMPLE_LEN / 2, "half of the sample is random");
    inputs.resize_with(SAMPLE_LEN, || match rng.u32(..8) {
        0 => specials[rng.usize(..specials.len())],
        1..4 => f32::from_bits(rng.u32(..)),
        _ => ((2.0 * rng.f64() - 1.0) * f64::from(reach)) as f32,
    });
    inputs.into()
}

fn specials(landmarks: &[f32]) -> Vec<f32> {
    const NANS: [u32; 3] = [0x7FC0_0000, 0x7FFF_FFFF, 0x7FA0_0000];
    let round = |centre: f32, reach: i64| {
        (-reach..=reach).map(move |step| f32::with_rank(centre.rank().wrapping_add_signed(step)))
    };
    let powers_of_two = (0..23)
        .map(|bit| 1 << bit)
        .chain((0..=255).map(|exponent| exponent << 23))
        .map(f32::from_bits);
    let magnitudes =
        powers_of_two.flat_map(|power| round(power, 1)).chain(NANS.map(f32::from_bits));
    magnitudes
        .flat_map(|magnitude| [magnitude, -magnitude])
        .chain(landmarks.iter().flat_map(|landmark| round(*landmark, 16)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_special_value_meets_every_lane() {
        let sample = sample(&[88.5], Rng::with_seed(1));
        for special in [
            0.0,
            -0.0,
            f32::INFINITY,
            f32::NEG_INFINITY,
            f32::NAN,
            f32::MAX,
            f32::from_bits(1),
            88.5,
        ] {
            for (width, lane) in
                [3, 16].into_iter().flat_map(|width| (0..width).map(move |lane| (width, lane)))
            {
                assert!(
                    sample[..SAMPLE_LEN / 4]
                        .iter()
                        .skip(lane)
                        .step_by(width)
                        .any(|input| input.to_bits() == special.to_bits())
                );
            }
        }
    }

    #[test]
    fn blocks_tile_the_inputs_up_to_the_last_pattern() {
        let inputs = Inputs { sample: None, indices: (1 << 32) - 10..1 << 32 };
        let bits = inputs
            .blocks(4)
            .flat_map(|block| (0..block.len()).map(move |place| block.at(place).to_bits()));
        assert!(bits.eq(u32::MAX - 9..=u32::MAX));
    }
}
