//! From the parts of a case to its verdict, under the settings of a run.

use crate::way::Way;
use crate::{Attempt, CaseResult, PartResult, Settings, Status, Verdict};

/// How much of a case there is to judge.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    AllParts,
    SomeParts,
}

impl Settings {
    /// Whether cases ran only some of their variants.
    pub(crate) fn is_narrowed(&self) -> bool {
        self.variant.is_some() || !self.only.is_empty()
    }

    /// Whether a case may pass here although the faults that are listed in `ways` are still there.
    pub(crate) fn can_miss(&self, ways: &[Way]) -> bool {
        let is_deeper = ways.is_empty() || ways.iter().any(|way| !way.is_of_depth(&self.depth));
        self.is_narrowed()
            || (self.is_smoke() && is_deeper)
            || (!ways.is_empty() && ways.iter().all(|way| way.can_be_missed(self)))
    }

    /// By the status alone.
    pub fn judge(&self, case: &str, status: Status) -> Verdict {
        let ways = self.expectations.baseline.ways(case);
        match self.expectations.judge(case, status) {
            // Only what is listed is gone, so a milder failure is judged by its ways.
            Verdict::Improvement
                if self.can_miss(ways) && !status.is_good() && !ways.is_empty() =>
            {
                Verdict::ExpectedFailure
            }
            Verdict::Improvement if self.can_miss(ways) => Verdict::Good,
            verdict => verdict,
        }
    }

    /// Whether one part is enough to make its case unexpected.
    pub fn is_unexpected(&self, case: &str, part: &Attempt) -> bool {
        self.judge(case, part.status) == Verdict::Unexpected
            || !self.news(case, part, Extent::SomeParts).is_empty()
    }

    pub(crate) fn ways(&self, attempt: &Attempt, extent: Extent) -> Vec<Way> {
        // Repeats have had inputs that the first seed does not give.
        let last_seed = self.seed.wrapping_add(self.repeat.map_or(0, |times| u64::from(times) - 1));
        let ways = Way::all(attempt, self).into_iter().map(|way| way.with_seed(last_seed));
        match extent == Extent::AllParts && !self.is_narrowed() {
            true => ways.collect(),
            false => ways.map(Way::without_share).collect(),
        }
    }

    fn news(&self, case: &str, attempt: &Attempt, extent: Extent) -> Vec<String> {
        match self.judge(case, attempt.status) {
            // A part that fails where a crash is listed may be all that a shard has.
            Verdict::Improvement if extent == Extent::SomeParts && !attempt.status.is_good() => {
                self.expectations.news(case, &self.ways(attempt, extent))
            }
            Verdict::ExpectedFailure | Verdict::KnownFlake => {
                self.expectations.news(case, &self.ways(attempt, extent))
            }
            _ => Vec::new(),
        }
    }

    /// The result of the case that `parts` belong to.
    pub fn conclude(&self, parts: Vec<PartResult>, extent: Extent) -> CaseResult {
        let case = &parts[0].case.clone();
        // For each part that fails in a new way, whether its last retry did not.
        let recoveries: Vec<bool> = (parts.iter())
            .filter(|part| self.is_unexpected(case, &part.attempt))
            .map(|part| part.retries.last().is_some_and(|retry| !self.is_unexpected(case, retry)))
            .collect();
        let mut result = CaseResult::of_parts(parts, |status| match self.judge(case, status) {
            // The other parts may yet show what the baseline lists.
            Verdict::Improvement if extent == Extent::SomeParts => Verdict::Good,
            verdict => verdict,
        });
        if result.verdict == Verdict::Improvement && result.attempt.is_inconclusive() {
            result.verdict = Verdict::Good;
        }
        result.news = self.news(case, &result.attempt, extent);
        if !result.news.is_empty() {
            let has_recovered = !recoveries.is_empty() && !recoveries.contains(&false);
            result.verdict = if has_recovered { Verdict::Flake } else { Verdict::Unexpected };
            // The new way is the bug to file.
            let is_new = |failure: &rules::Failure| {
                let alone = Attempt { failures: vec![failure.clone()], ..result.attempt.clone() };
                !self.news(case, &alone, extent).is_empty()
            };
            let failures: Vec<_> = result.attempt.failures.iter().filter(|it| is_new(it)).collect();
            if !failures.is_empty() {
                let failures = failures.into_iter().cloned().collect();
                let new = CaseResult::new(
                    case,
                    Attempt { failures, ..result.attempt.clone() },
                    result.verdict,
                );
                (result.harm, result.cause) = (new.harm, new.cause);
            }
        } else if matches!(result.verdict, Verdict::ExpectedFailure | Verdict::KnownFlake)
            && let Some((cause, title)) =
                result.cause.as_mut().zip(self.expectations.baseline.title(case))
        {
            *cause = title.into();
        }
        result
    }
}
