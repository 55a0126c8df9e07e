//! Faster ways through blocks that are too large for the host's caches.

pub use host::{prefetch, stream};

#[cfg(target_arch = "x86_64")]
mod host {
    use std::arch::x86_64::*;

    pub fn prefetch(line: &[u8]) {
        // SAFETY: a prefetch changes nothing, and every x86-64 processor has it.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(line.as_ptr().cast()) }
    }

    /// Copies without first reading the old bytes into the cache.
    pub fn stream(from: &[u8], to: &mut [u8]) {
        let (head, words, tail) = bytemuck::pod_align_to_mut::<u8, __m128i>(to);
        let (first, rest) = from.split_at(head.len());
        let (middle, last) = rest.split_at(size_of_val(words));
        head.copy_from_slice(first);
        tail.copy_from_slice(last);
        // SAFETY: each word is aligned, and the fence comes before any other access to it.
        unsafe {
            for (word, bytes) in words.iter_mut().zip(middle.chunks_exact(size_of::<__m128i>())) {
                _mm_stream_si128(word, bytemuck::pod_read_unaligned(bytes));
            }
            _mm_sfence();
        }
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod host {
    pub fn prefetch(_: &[u8]) {}

    pub fn stream(from: &[u8], to: &mut [u8]) {
        to.copy_from_slice(from);
    }
}

#[test]
fn streaming_copies_at_any_alignment() {
    let from: Vec<u8> = (1..=100).collect();
    for (start, len) in (0..17).flat_map(|start| [0, 7, 16, 100].map(|len| (start, len))) {
        let mut to = [0; 120];
        stream(&from[..len], &mut to[start..start + len]);
        assert_eq!(to[..], [&vec![0; start], &from[..len], &vec![0; 120 - start - len]].concat());
    }
}
