//! Compares runs of packets that may come in any order. A reproducer sorts them too.

use std::fmt::Display;

use harness::cl::{Host, trace};
use harness::{Result, Test};

fn sorted(bytes: &[u8], mask: &[u8], row: usize) -> Vec<u8> {
    let mut masked = bytes.to_vec();
    for (place, _) in mask.iter().enumerate().filter(|(_, kept)| **kept == 0) {
        masked.iter_mut().skip(place).step_by(mask.len()).for_each(|byte| *byte = 0);
    }
    let mut rows: Vec<&[u8]> = masked.chunks(row).collect();
    rows.sort_unstable();
    rows.concat()
}

/// `found` must hold each run of `length` packets in `sent` once, whole and in its own order.
pub fn expect_runs(
    t: &Test<'_>,
    what: impl Display,
    mut found: Host<u8>,
    sent: &[u8],
    mask: &[u8],
    length: usize,
) -> Result {
    let row = length * mask.len();
    let (came, expected) = (sorted(found.values(), mask, row), sorted(sent, mask, row));
    trace::declaration(include_str!("sorted.c"));
    trace::statement(|| {
        let (place, bytes, packet) = (found.view().place(), sent.len(), mask.len());
        format!("sort_rows({place}, {bytes}, {row}, {}, {packet});", trace::data(mask))
    });
    trace::paused(|| found.write(0, &came));
    let missing = if came == expected { 0 } else { count_missing(&came, &expected, row) };
    let runs = sent.len() / row;
    let what = format!(
        "{what}: {missing} of {runs} runs of {length} packets are broken; all bytes, sorted"
    );
    t.expect_equal(what, &found, &expected)
}

/// Both are sorted.
fn count_missing(came: &[u8], expected: &[u8], row: usize) -> usize {
    let mut came = came.chunks(row).peekable();
    let is_missing = |wanted: &&[u8]| {
        while came.next_if(|run| run < wanted).is_some() {}
        came.next_if_eq(wanted).is_none()
    };
    expected.chunks(row).filter(is_missing).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_is_cleared_and_a_run_keeps_its_own_order() {
        assert_eq!(sorted(&[4, 9, 3, 9, 2, 9, 1, 9], &[255, 0], 4), [2, 0, 1, 0, 4, 0, 3, 0]);
    }

    #[test]
    fn a_doubled_run_does_not_stand_for_a_lost_one() {
        assert_eq!(count_missing(&[1, 1, 2, 4], &[1, 2, 2, 3], 1), 2);
    }
}
