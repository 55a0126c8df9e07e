//! The tests that need Windows, run under Wine.

use anyhow::Result;

use crate::shell::{LeftOut, run, say};
use crate::windows::{Front, Wine};

pub fn test(wine: &Wine, _: &mut LeftOut) -> Result<()> {
    say("testing the bridge under Wine");
    let mut tests =
        wine.toolchain.cargo("test", "--release --lib -p clproof-bridge -p clproof-forward");
    wine.configure(&mut tests)
        .env("CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER", "wine")
        .env("WINEPATH", wine.folder(Front::Plain));
    run(&mut tests)
}
