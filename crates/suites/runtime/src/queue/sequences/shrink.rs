//! Cutting a failing chain down.

/// Leaves out runs of steps, ever shorter, while the rest `fails`. At the end no single step can go.
pub fn shrink(mut kept: Vec<usize>, mut fails: impl FnMut(&[usize]) -> bool) -> Vec<usize> {
    let mut run = kept.len().div_ceil(2);
    loop {
        let (mut start, before) = (0, kept.len());
        while start < kept.len() {
            let rest = [&kept[..start], &kept[kept.len().min(start + run)..]].concat();
            if !rest.is_empty() && fails(&rest) {
                kept = rest;
            } else {
                start += run;
            }
        }
        if run <= 1 && kept.len() == before {
            return kept;
        }
        run = run.div_ceil(2);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_steps_that_matter_are_left() {
        for needed in [vec![0], vec![47], vec![3, 4], vec![2, 17, 46]] {
            let mut tries = 0;
            let fails = |kept: &[usize]| {
                tries += 1;
                needed.iter().all(|step| kept.contains(step))
            };
            assert_eq!(shrink((0..48).collect(), fails), needed);
            assert!(tries < 48, "{tries} tries");
        }
    }

    #[test]
    fn a_step_that_is_needed_only_beside_a_later_one_goes_too() {
        let fails = |kept: &[usize]| kept.contains(&1) && (kept.contains(&0) || !kept.contains(&2));
        assert_eq!(shrink(vec![0, 1, 2], fails), [1]);
    }

    #[test]
    fn a_failure_that_does_not_come_again_keeps_its_chain() {
        assert_eq!(shrink(vec![0, 1, 2], |_| false), [0, 1, 2]);
        assert_eq!(shrink(vec![0, 1, 2], |_| true).len(), 1);
    }
}
