//! What a part leaves for a later run with `--reuse`, and what it gets from an earlier one.
//!
//! Only the body knows what its digest means. The runner keeps it with the part's result.

use std::io::Read;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::Xxh3;

use crate::{Result, Stop, Test};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reuse {
    /// For a later run.
    pub digest: Option<Value>,
    /// How many of the part's checks were taken from the earlier run.
    pub checks: u64,
    /// Why the earlier run's digests do not fit.
    pub passed_over: Option<String>,
}

impl Test<'_> {
    /// What this part kept in the earlier run.
    pub fn earlier_digest(&self) -> Option<&Value> {
        self.earlier_digest.as_ref()
    }

    pub fn keep_digest(&self, digest: Value) {
        self.account.borrow_mut().reuse.digest = Some(digest);
    }

    /// Says of so many checks that their results are those that the earlier run judged.
    pub fn reused(&self, checks: u64) {
        self.account.borrow_mut().reuse.checks += checks;
    }

    pub fn pass_over(&self, reason: String) {
        self.account.borrow_mut().reuse.passed_over = Some(reason);
    }

    /// A hash of this executable. Another may judge the same results differently.
    pub fn clproof_build(&self) -> Result<u128> {
        static HASH: LazyLock<std::io::Result<u128>> = LazyLock::new(|| {
            let (mut file, mut hash) = (fs_err::File::open(std::env::current_exe()?)?, Xxh3::new());
            let mut piece: Vec<u8> = vec![0; 1 << 16];
            while let len @ 1.. = file.read(&mut piece)? {
                hash.update(&piece[..len]);
            }
            Ok(hash.digest128())
        });
        HASH.as_ref().copied().map_err(|error| Stop::Halt(error.to_string()))
    }

    /// What the user has changed about every build.
    pub fn build_settings(&self) -> String {
        let settings = &self.session.settings;
        format!("{:?}", (&settings.build_options, settings.compile.options().0))
    }

    pub fn has_added_build_options(&self) -> bool {
        self.session.settings.build_options.is_some()
    }
}
