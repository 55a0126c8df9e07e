//! The digests that `--reuse` offers to parts. Each part decides whether its own fits.

use std::collections::HashMap;

use harness::Catalog;
use harness::rules::general::AID;
use report::Run;
use serde_json::Value;

use crate::executor::Task;

/// By case and part.
#[derive(Default)]
pub struct Digests(HashMap<(usize, u32), Value>);

impl Digests {
    /// The error says why nothing of the run can be reused.
    pub fn of(earlier: &Run, catalog: &Catalog) -> Result<Digests, String> {
        // A case of one part has no line among the parts.
        let results = earlier.results.iter().map(|it| (&it.case, it.part, &it.attempt));
        let parts = earlier.parts.values().flatten().map(|it| (&it.case, it.part, &it.attempt));
        let mut digests = HashMap::new();
        for (case, part, attempt) in results.chain(parts) {
            if attempt.failures.iter().any(|failure| failure.rule == AID.id) {
                return Err(format!(
                    "in {case}, its device ran a kernel wrongly that judging relies on"
                ));
            }
            if let Some(digest) = &attempt.digest {
                digests.extend(catalog.find(case).map(|case| ((case, part), digest.clone())));
            }
        }
        match digests.is_empty() {
            true => {
                Err("it has no digests, which only long numeric sweeps leave, at full depth".into())
            }
            false => Ok(Digests(digests)),
        }
    }

    pub fn for_task(&self, task: Task) -> Option<Value> {
        let Task::Run(assignment) = task else { return None };
        self.0.get(&(assignment.case, assignment.part)).cloned()
    }
}
