//! Random numbers that follow from the seed alone.

use std::ops::{Deref, DerefMut, RangeBounds};

/// `fastrand`'s generator. Its own ways to choose an index depend on the width of `usize`, and these
/// do not, so a 32-bit build tries the same inputs and kernels.
#[derive(Clone, Debug)]
pub struct Rng(fastrand::Rng);

impl Rng {
    pub fn with_seed(seed: u64) -> Rng {
        Rng(fastrand::Rng::with_seed(seed))
    }

    pub fn usize(&mut self, range: impl RangeBounds<usize>) -> usize {
        let [start, end] =
            [range.start_bound(), range.end_bound()].map(|bound| bound.map(|it| *it as u64));
        self.0.u64((start, end)) as usize
    }

    pub fn choice<I: IntoIterator<IntoIter: ExactSizeIterator>>(
        &mut self,
        items: I,
    ) -> Option<I::Item> {
        let mut items = items.into_iter();
        let index = (items.len() > 0).then(|| self.usize(..items.len()))?;
        items.nth(index)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.usize(..=last));
        }
    }
}

impl Deref for Rng {
    type Target = fastrand::Rng;

    fn deref(&self) -> &fastrand::Rng {
        &self.0
    }
}

impl DerefMut for Rng {
    fn deref_mut(&mut self) -> &mut fastrand::Rng {
        &mut self.0
    }
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::*;

    #[test]
    fn it_chooses_what_fastrand_does_with_64_bits() {
        let (mut ours, mut theirs) = (Rng::with_seed(1), fastrand::Rng::with_seed(1));
        for len in 0..50 {
            assert_eq!(ours.usize(3..=3 + len), theirs.usize(3..=3 + len));
            assert_eq!(ours.choice(0..len), theirs.choice(0..len));
            let [mut a, mut b] = [(); 2].map(|()| Vec::from_iter(0..len));
            ours.shuffle(&mut a);
            theirs.shuffle(&mut b);
            assert_eq!(a, b);
        }
    }
}
