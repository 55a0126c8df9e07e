//! Kinds of call that keep hanging. A kind is one function, or every function that enqueues.

use std::collections::{HashMap, HashSet};

use cl::activity::{ENQUEUE, is_of_kind};

use crate::executor::Usage;

/// After this many cases running, a kind of call is no longer made.
pub const MOST_RUNNING: usize = 10;

#[derive(Default)]
struct Streak {
    cases: HashSet<usize>,
    /// One of them outlasted the limit that counts.
    is_confirmed: bool,
}

#[derive(Default)]
pub struct Hangs {
    streaks: HashMap<String, Streak>,
    pub withheld: Vec<String>,
}

fn kinds_of(function: &str) -> impl Iterator<Item = &str> {
    [function].into_iter().chain(is_of_kind(function, ENQUEUE).then_some(ENQUEUE))
}

impl Hangs {
    /// Ends the streak of each kind of call that worked in a task that ended.
    pub fn learn(&mut self, usage: &Usage) {
        self.streaks.retain(|kind, _| !usage.succeeded.iter().any(|it| is_of_kind(it, kind)));
    }

    /// Whether such a call has hung for good, and has not worked since.
    pub fn is_hanging(&self, function: &str) -> bool {
        kinds_of(function).any(|kind| self.streaks.get(kind).is_some_and(|it| it.is_confirmed))
    }

    pub fn add(&mut self, function: &str, case: usize, is_confirmed: bool) {
        for kind in kinds_of(function) {
            let streak = self.streaks.entry(kind.into()).or_default();
            streak.cases.insert(case);
            streak.is_confirmed |= is_confirmed;
        }
    }

    /// Withholds `function` if its streak is long enough; failing that, every enqueue if theirs is.
    pub fn withhold_if_hopeless(&mut self, function: &str) {
        let is_hopeless = |kind: &&str| {
            let streak = self.streaks.get(*kind);
            streak.is_some_and(|streak| streak.is_confirmed && streak.cases.len() >= MOST_RUNNING)
        };
        let kind = kinds_of(function).find(is_hopeless).map(String::from);
        self.withheld.extend(kind.filter(|kind| !self.withheld.contains(kind)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(calls: &[(&str, bool)]) -> Vec<String> {
        let mut hangs = Hangs::default();
        for (case, (function, has_hung)) in calls.iter().enumerate() {
            if *has_hung {
                hangs.add(function, case, true);
                hangs.withhold_if_hopeless(function);
            } else {
                hangs
                    .learn(&Usage { succeeded: [function.to_string()].into(), ..Usage::default() });
            }
        }
        hangs.withheld
    }

    #[test]
    fn a_kind_is_withheld_only_after_ten_cases_in_which_it_never_worked() {
        let (copy, fill) = ("clEnqueueCopyBuffer", "clEnqueueFillBuffer");
        let five = |function| vec![(function, true); 5];
        assert_eq!(after(&[five(copy), vec![(fill, false)], five(copy)].concat()), [copy]);
        assert_eq!(after(&[five(copy), five(fill)].concat()), [ENQUEUE]);
        assert!(after(&[five(copy), vec![(copy, false)], five(copy)].concat()).is_empty());
        assert!(after(&[five(copy), five("clBuildProgram")].concat()).is_empty());
    }
}
