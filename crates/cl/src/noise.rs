//! Contents that a reproducer works out by itself, so that a block of any size fits in one.

use crate::{Host, trace};

impl Host<u8> {
    /// A block of seeded bytes.
    pub fn noise(len: usize, seed: u64) -> Self {
        let mut host = Host::new(len);
        host.write_noise(seed);
        host
    }

    pub fn write_noise(&mut self, seed: u64) {
        self.write_masked_noise(seed, u32::MAX, 0);
    }

    /// In each 32-bit word, only the bits of `keep` vary, and those of `set` are on.
    pub fn write_masked_noise(&mut self, mut seed: u64, keep: u32, set: u32) {
        let len = self.values().len();
        trace::declaration(include_str!("noise.c"));
        trace::statement(|| {
            format!("noise({}, {len}, {seed:#x}, {keep:#x}, {set:#x});", self.view().place())
        });
        // The same steps as in `noise.c`.
        let mut word = || {
            seed = seed.wrapping_add(0x9E37_79B9_7F4A_7C15);
            let mixed = (seed ^ seed >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
            let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
            ((mixed >> 32) as u32 & keep | set).to_ne_bytes()
        };
        let (words, rest) = self.unrecorded_values().as_chunks_mut::<4>();
        words.iter_mut().for_each(|bytes| *bytes = word());
        rest.copy_from_slice(&word()[..len % 4]);
    }

    pub fn fill(&mut self, byte: u8) {
        let len = self.values().len();
        trace::statement(|| format!("memset({}, {byte:#x}, {len});", self.view().place()));
        self.unrecorded_values().fill(byte);
    }
}
