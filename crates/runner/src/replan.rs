//! The work of all shards, worked out again from what one of them recorded.

use harness::{Catalog, Depth};
use report::{Manifest, Planned};

use crate::plan::{digest, plan, repeated};
use crate::{budget, select};

/// `None` unless it is exactly the work that `shard` is a share of. It is not if `--failed-in` chose
/// the cases, or if this build has other ones.
pub fn whole_plan(catalog: &Catalog, shard: &Manifest) -> Option<Vec<Planned>> {
    let settings = &shard.settings;
    let (depth, rounds): (Depth, u32) =
        (settings.depth.parse().ok()?, settings.repeat.unwrap_or(1));
    let mut cases = select(catalog, &settings.filters).ok()?;
    if let Some(seconds) = settings.budget {
        cases =
            budget::choose(catalog, &cases, (depth, settings.seed, rounds), seconds).ok()?.cases;
    }
    (shard.whole_plan == Some(digest(catalog, &cases, depth)))
        .then(|| repeated(plan(catalog, &cases, depth, None), rounds))
}
