//! `clproof khronos-tree`.

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use anyhow::Result;
use harness::Catalog;
use report::text::printable;

use super::{Claims, Executable};
use crate::lists;

#[derive(clap::Args)]
pub struct TreeArgs {
    /// A new folder, or test_conformance in a build of the Khronos suite, whose covered executables are replaced
    dir: PathBuf,
    /// Put every stand-in in DIR itself
    #[arg(long)]
    flat: bool,
}

/// Lists that are `full` with more arguments.
const OFFLINE_LISTS: [(&str, &str); 2] =
    [("full_binary", " --compilation-mode binary"), ("full_spirv", " --compilation-mode spir-v")];

pub fn lay_out(catalog: &Catalog, args: &TreeArgs) -> Result<String> {
    let claims = Claims::of(catalog);
    let (covered, others): (Vec<Executable>, Vec<Executable>) =
        Executable::all().into_iter().partition(|executable| claims.cover(executable));
    let place =
        |executable: &Executable| if args.flat { executable.name() } else { executable.path };

    // Links to one copy take no more room, and outlive this executable.
    fs_err::create_dir_all(&args.dir)?;
    let scratch = tempfile::tempdir_in(&args.dir)?;
    let (copy, link) = (scratch.path().join("copy"), scratch.path().join("link"));
    fs_err::copy(std::env::current_exe()?, &copy)?;
    for executable in &covered {
        let path = args.dir.join(format!("{}{EXE_SUFFIX}", place(executable)));
        fs_err::create_dir_all(path.parent().unwrap_or(&args.dir))?;
        fs_err::hard_link(&copy, &link)?;
        fs_err::rename(&link, path)?;
    }

    let mut csv: BTreeMap<&str, String> = BTreeMap::new();
    for [lists, name, command] in lists::khronos_runs() {
        let (path, words) = command.split_at(command.find(' ').unwrap_or(command.len()));
        let Some(executable) = covered.iter().find(|executable| executable.path == path) else {
            continue;
        };
        let plain = lists.split(' ').map(|list| (list, ""));
        let is_in_full = plain.clone().any(|(list, _)| list == "full");
        for (list, more) in plain.chain(OFFLINE_LISTS.into_iter().filter(|_| is_in_full)) {
            *csv.entry(list).or_default() +=
                &format!("{name},{}{words}{more}\n", place(executable));
        }
    }
    let others = others.iter().map(Executable::name).collect::<Vec<&str>>().join(", ");
    let kept = write_lists(&args.dir, csv, &others)?;
    Ok(printable(&format!(
        "Wrote {} stand-ins under {}.{kept}\nNot covered, and left as they are: {}.",
        covered.len(),
        args.dir.display(),
        others
    )))
}

/// Khronos's own lists name the other executables too, so they stay. Returns a note on those.
fn write_lists(folder: &Path, lists: BTreeMap<&str, String>, others: &str) -> Result<String> {
    const MARK: &str = "# Written by clproof khronos-tree.";
    let mut kept = String::new();
    for (list, rows) in lists {
        let name = format!("opencl_conformance_tests_{list}.csv");
        let path = folder.join(&name);
        if path.exists() && !fs_err::read(&path)?.starts_with(MARK.as_bytes()) {
            kept += &format!("\nKept {name}.");
        } else {
            fs_err::write(path, format!("{MARK} It has no rows for: {others}\n{rows}"))?;
        }
    }
    Ok(kept)
}
