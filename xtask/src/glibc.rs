//! Linking for Linux systems that are older than this one.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use regex::Regex;

use crate::shell::{command, conda, output, target};

/// A version of glibc, without its leading "2.".
pub type Minor = u32;

/// That of RHEL 8 and Debian 10.
pub const OLDEST: Minor = 28;

/// Installs that glibc, from the conda-forge `platform` such as `linux-64`. Returns its root.
pub fn install(architecture: &str, platform: &str) -> Result<PathBuf> {
    let folder = target().join(format!("sysroot-{architecture}"));
    conda(&folder, &format!("sysroot_{platform}=2.{OLDEST}"))?;
    Ok(folder.join(format!("{architecture}-conda-linux-gnu/sysroot")))
}

/// A value of `CARGO_ENCODED_RUSTFLAGS` that makes GCC link with the glibc in `root`.
pub fn flags(root: &Path) -> OsString {
    // This machine's libgcc_s needs a newer glibc, but the program will meet its own system's.
    let mut flags = OsString::from("-Clink-arg=-Wl,--allow-shlib-undefined");
    // A cross-compiler looks in its own folders before the root.
    let libraries = root.join("usr/lib64");
    for (option, path) in [("--sysroot=", root), ("-B", &libraries), ("-L", &libraries)] {
        flags.push(format!("\x1f-Clink-arg={option}"));
        flags.push(path);
    }
    flags
}

/// The oldest glibc that can load all of `files`.
pub fn needed_by(files: &[PathBuf]) -> Result<Minor> {
    newest(&output(command("readelf --version-info").args(files))?).context("nothing needs glibc")
}

fn newest(versions: &str) -> Option<Minor> {
    let version = Regex::new(r"GLIBC_2\.(\d+)").expect("it is valid");
    version.captures_iter(versions).filter_map(|found| found[1].parse().ok()).max()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_as_numbers() {
        let listed = "Name: GLIBC_2.9  Name: GCC_4.2.0  Name: GLIBC_2.35  Name: GLIBC_2.2.5";
        assert_eq!(newest(listed), Some(35));
    }
}
