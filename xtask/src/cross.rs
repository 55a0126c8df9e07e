//! Building for another target.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{LeftOut, cargo, command, conda, output, run, succeeds, target};

/// Android's is also the one with 32 bits.
const CHECKED: [&str; 2] = ["armv7-linux-androideabi", "aarch64-apple-darwin"];

/// Type-checks the program for the systems that the tests cannot run it on. That needs no linker.
pub fn check(left_out: &mut LeftOut) -> Result<()> {
    for triple in CHECKED {
        let what = format!("the check for {triple}");
        if let Some(toolchain) = left_out.unless(&what, Toolchain::install(triple, "cross"))? {
            run(toolchain.cargo("check", "-p clproof").env("CARGO_INCREMENTAL", "0"))?;
        }
    }
    Ok(())
}

/// The means to build for one target.
pub struct Toolchain {
    triple: &'static str,
    folder: &'static str,
    /// Where rustup has no standard library for the target, we build one from this source.
    library_source: Option<PathBuf>,
}

impl Toolchain {
    /// Builds will go in `folder`, under the usual one.
    pub fn install(triple: &'static str, folder: &'static str) -> Result<Toolchain> {
        let library = PathBuf::from(
            output(&mut command(&format!("rustc --print target-libdir --target {triple}")))?.trim(),
        );
        let version = output(&mut command("rustc --version"))?;
        let version = version.split_whitespace().nth(1).context("rustc gave no version")?;
        let source = target().join("rust-src");
        if !library.exists() && !source.exists() {
            succeeds(&mut command(&format!("timeout 60 rustup target add {triple}")));
        }
        if library.exists() {
            return Ok(Toolchain { triple, folder, library_source: None });
        }
        conda(&source, &format!("rust-src={version}"))
            .with_context(|| format!("`rustup target add {triple}` failed or took a minute"))?;
        Ok(Toolchain {
            triple,
            folder,
            library_source: Some(source.join("lib/rustlib/src/rust/library")),
        })
    }

    /// Where release builds go.
    pub fn built(&self) -> PathBuf {
        target().join(self.folder).join(self.triple).join("release")
    }

    /// A cargo command for the target.
    pub fn cargo(&self, subcommand: &str, rest: &str) -> Command {
        let build_std = if self.library_source.is_some() { "-Zbuild-std" } else { "" };
        let mut command =
            cargo(&format!("{subcommand} {build_std} --target {} {rest}", self.triple));
        if let Some(source) = &self.library_source {
            command.env("RUSTC_BOOTSTRAP", "1").env("__CARGO_TESTS_ONLY_SRC_ROOT", source);
        }
        // Apart, since build scripts would otherwise be built again at each change of target.
        command.env("CARGO_TARGET_DIR", target().join(self.folder));
        command
    }
}
