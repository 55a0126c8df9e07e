//! Shrunk finds, as far as they can be told apart.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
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
    /// The shrunk finds in the folder of an earlier hunt.
    pub fn all_in(folder: &Path) -> Result<Vec<Known>> {
        let mut all = Vec::new();
        for entry in fs_err::read_dir(folder)? {
            let file = entry?.path().join(FILE);
            if file.is_file() {
                let text = report::lines::read(&file)?;
                let known = serde_json::from_str(&text);
                all.push(known.with_context(|| format!("{} is not a find", file.display()))?);
            }
        }
        Ok(all)
    }

    pub fn save_in(&self, folder: &Path) -> Result<()> {
        Ok(fs_err::write(folder.join(FILE), serde_json::to_string_pretty(self)? + "\n")?)
    }

    pub fn is_twin(&self, symptoms: &BTreeSet<&str>, ingredients: &BTreeSet<String>) -> bool {
        self.ingredients == *ingredients && symptoms.iter().any(|it| self.symptoms.contains(*it))
    }
}
