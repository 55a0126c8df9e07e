//! A digest of results, in steps that suit a device: 32-bit integers, and no work-item waits.
//!
//! It tells results apart that differ by accident. It is no defence against forgery.

use crate::simd::{Simd, vectorised};

/// Each column of a piece is hashed by one work-item.
pub const COLUMNS: usize = 64;

/// A work-item takes in four words at each of these steps.
pub const STEPS: usize = 64;

pub const PIECE_WORDS: usize = 4 * COLUMNS * STEPS;

/// Odd, so that no bit is lost.
pub const FACTORS: [u32; 4] = [0x9E37_79B1, 0x85EB_CA77, 0xC2B2_AE3D, 0x27D4_EB2F];

/// Each of the four words comes to depend on all, and no two states give the same.
#[inline(always)]
fn stirred(mut state: [u32; 4]) -> [u32; 4] {
    for _ in 0..2 {
        for (k, factor) in FACTORS.into_iter().enumerate() {
            state[k] =
                (state[k] ^ state[k] >> 15).wrapping_mul(factor).wrapping_add(state[(k + 3) % 4]);
        }
    }
    state
}

/// A short piece counts as filled up with zeros.
pub fn of_piece(simd: Simd, piece: &[u32]) -> [u32; 4] {
    if piece.len() < PIECE_WORDS {
        return of_piece(simd, &[piece, &vec![0; PIECE_WORDS - piece.len()]].concat());
    }
    let steps: &[[[u32; COLUMNS]; 4]] = bytemuck::cast_slice(piece);
    let mut states: [[u32; COLUMNS]; 4] =
        FACTORS.map(|factor| std::array::from_fn(|column| factor.wrapping_add(column as u32)));
    vectorised(
        simd,
        #[inline(always)]
        || {
            let [a, b, c, d] = &mut states;
            for rows in steps {
                for i in 0..COLUMNS {
                    let taken_in = [
                        a[i] ^ rows[0][i],
                        b[i] ^ rows[1][i],
                        c[i] ^ rows[2][i],
                        d[i] ^ rows[3][i],
                    ];
                    [a[i], b[i], c[i], d[i]] = stirred(taken_in);
                }
            }
        },
    );
    states.map(|words| words.into_iter().fold(0, |sum, word| sum ^ word))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::simd;

    #[test]
    fn changed_bits_and_swapped_words_all_give_other_digests() {
        let mut rng = fastrand::Rng::with_seed(1);
        let pieces = [vec![0; PIECE_WORDS], (0..PIECE_WORDS as u32).collect()];
        let mut seen: HashSet<Vec<u32>> = pieces.iter().cloned().collect();
        for piece in pieces.iter().cycle().take(600) {
            let mut piece = piece.clone();
            let distance = [1, COLUMNS, 4 * COLUMNS][rng.usize(..3)];
            let place = rng.usize(..PIECE_WORDS - distance);
            match rng.u8(..3) {
                0 => piece[place] ^= 1 << rng.u32(..32),
                1 => piece.swap(place, place + distance),
                _ => [place, place + distance].into_iter().for_each(|at| piece[at] ^= 1 << 31),
            }
            seen.insert(piece);
        }
        for word in 0..4 {
            let of = |piece: &Vec<u32>| of_piece(simd::best(), piece)[word];
            assert_eq!(seen.iter().map(of).collect::<HashSet<_>>().len(), seen.len());
        }
    }
}
