//! Every case of a run, finished or not, as the reports list it.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::{Attempt, CaseResult, Planned, Run, Status};

pub struct Entry<'a> {
    pub case: &'a str,
    pub spec: &'a str,
    /// Its parts in this folder, where other shards have the rest.
    pub share: Option<&'a [u32]>,
    /// Provisional if the case is open.
    pub result: Option<Cow<'a, CaseResult>>,
    open: Option<Open>,
}

struct Open {
    done: usize,
    parts: u32,
}

impl<'a> Entry<'a> {
    /// In the order of the plan.
    pub fn all(run: &'a Run) -> Vec<Entry<'a>> {
        let plan = &run.manifest.plan;
        let places: HashMap<&str, usize> =
            plan.iter().enumerate().map(|(place, planned)| (&*planned.case, place)).collect();
        let entry = |case: &'a str, result: Option<Cow<'a, CaseResult>>, open: Option<Open>| {
            let planned: Option<&Planned> = places.get(case).map(|place| &plan[*place]);
            let spec = planned.map_or("", |planned| &planned.spec);
            let share = planned.and_then(|planned| planned.only_parts.as_deref());
            Entry { case, spec, share, result, open }
        };
        let ended =
            run.results.iter().map(|result| entry(&result.case, Some(Cow::Borrowed(result)), None));
        let open = run.open_cases().into_iter().map(|(planned, done, so_far)| {
            entry(&planned.case, so_far.map(Cow::Owned), Some(Open { done, parts: planned.parts }))
        });
        let mut entries: Vec<Entry<'a>> = ended.chain(open).collect();
        entries.sort_by_cached_key(|entry| places.get(entry.case));
        entries
    }

    /// The first segment of its name.
    pub fn group(&self) -> &'a str {
        self.case.split('.').next().unwrap_or_default()
    }

    pub fn attempt(&self) -> Option<&Attempt> {
        self.result.as_ref().map(|result| &result.attempt)
    }

    /// Whether it has work left in this folder.
    pub fn is_unfinished(&self) -> bool {
        self.open.as_ref().is_some_and(|open| self.share.map(<[u32]>::len) != Some(open.done))
    }

    /// One bad part settles that a case is bad, but it takes all of them to make it good.
    pub fn status(&self) -> Option<Status> {
        let status = self.attempt()?.status;
        (self.open.is_none() || !status.is_good()).then_some(status)
    }

    /// Its status, or why it has none yet.
    pub fn label(&self) -> String {
        match self.status() {
            Some(status) => status.to_string(),
            None if self.is_unfinished() => "unfinished".into(),
            None => "partial".into(),
        }
    }

    /// How far an open case has come.
    pub fn progress(&self) -> Option<String> {
        let Open { done, parts } = self.open.as_ref()?;
        Some(match (done, self.is_unfinished()) {
            (0, _) => "the run has no result for it".into(),
            (_, true) => format!("only {done} of its {parts} parts have ended"),
            (_, false) => {
                format!("{done} of its {parts} parts are here; other shards have the rest")
            }
        })
    }
}
