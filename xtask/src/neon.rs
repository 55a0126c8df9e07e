//! `cargo xtask neon`.

use anyhow::Result;

use crate::cross::Toolchain;
use crate::shell::{apt, run};

const PACKAGES: [&str; 3] = ["gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross", "qemu-user"];

pub fn test() -> Result<()> {
    apt(&PACKAGES)?;
    let toolchain = Toolchain::install("aarch64-unknown-linux-gnu", "cross")?;
    let setting = |name: &str| format!("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_{name}");
    run(toolchain
        .cargo("test", "--release -p clproof-oracle --test forms")
        .env(setting("LINKER"), "aarch64-linux-gnu-gcc")
        .env(setting("RUNNER"), "qemu-aarch64 -L /usr/aarch64-linux-gnu")
        .env("RUSTFLAGS", "--cfg without_mpfr"))
}
