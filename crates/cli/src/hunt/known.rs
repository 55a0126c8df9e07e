//! Shrunk finds, as far as they can be told apart.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

/// In the folder of each shrunk find.
const FILE: &str = "find.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Known {
    pub name: String,
    /// Every way in which it was seen to go wrong.
    pub symptoms: BTreeSet<String>,
    pub ingredients: BTreeSet<String>,
}

impl Known {
    /// The shrunk finds in the folder of an earlier hunt, or the one whose folder this is.
    pub fn all_in(folder: &Path) -> Result<Vec<Known>> {
        let mut files = vec![folder.join(FILE)];
        for entry in fs_err::read_dir(folder)? {
            files.push(entry?.path().join(FILE));
        }
        files.retain(|file| file.is_file());
        let has_log =
            ["kernels.jsonl", "programs.jsonl"].iter().any(|it| folder.join(it).is_file());
        ensure!(has_log || !files.is_empty(), "{} holds no hunt and no find", folder.display());
        let read = |file: &PathBuf| {
            let known = serde_json::from_str(&report::lines::read(file)?);
            known.with_context(|| format!("{} is not a find", file.display()))
        };
        files.iter().map(read).collect()
    }

    pub fn save_in(&self, folder: &Path) -> Result<()> {
        Ok(fs_err::write(folder.join(FILE), serde_json::to_string_pretty(self)? + "\n")?)
    }

    pub fn is_twin(&self, symptoms: &BTreeSet<&str>, ingredients: &BTreeSet<String>) -> bool {
        self.ingredients == *ingredients && symptoms.iter().any(|it| self.symptoms.contains(*it))
    }
}
