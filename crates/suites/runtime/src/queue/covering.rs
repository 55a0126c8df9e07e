//! Few rows in which every pair of values of any two factors meets.

use std::collections::BTreeSet;

/// A factor, and one of its values.
type Choice = (usize, usize);

/// `counts` has the number of values of each factor, and a row has a value of each. There must be
/// two factors or more.
pub fn pairwise(counts: &[usize]) -> Vec<Vec<usize>> {
    let choices =
        || counts.iter().enumerate().flat_map(|(it, count)| (0..*count).map(move |v| (it, v)));
    let mut unmet: BTreeSet<(Choice, Choice)> = choices()
        .flat_map(|one| {
            choices().filter(move |other| one.0 < other.0).map(move |other| (one, other))
        })
        .collect();
    let mut rows = Vec::new();
    while let Some(&(one, other)) = unmet.first() {
        let mut row: Vec<Choice> = vec![one, other];
        for factor in (0..counts.len()).filter(|factor| ![one.0, other.0].contains(factor)) {
            let gain = |new: &Choice| {
                row.iter().filter(|old| unmet.contains(&(**old.min(&new), **old.max(&new)))).count()
            };
            // Starting elsewhere in each row varies the values that gain nothing.
            let values = (0..counts[factor]).map(|it| (factor, (it + rows.len()) % counts[factor]));
            let best = values.max_by_key(gain).expect("a factor has a value");
            row.push(best);
        }
        unmet.retain(|(one, other)| !(row.contains(one) && row.contains(other)));
        row.sort_unstable();
        rows.push(row.into_iter().map(|(_, value)| value).collect());
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_meets_in_far_fewer_rows_than_every_combination_needs() {
        let counts = [7, 7, 4, 1, 4, 2, 3, 2];
        let rows = pairwise(&counts);
        assert!(rows.len() <= 60, "{} rows", rows.len());
        for one in 0..counts.len() {
            for other in 0..one {
                let met: BTreeSet<_> = rows.iter().map(|row| (row[one], row[other])).collect();
                assert_eq!(met.len(), counts[one] * counts[other]);
            }
        }
    }
}
