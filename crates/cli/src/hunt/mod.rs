//! `clproof hunt`.

#[derive(clap::Args)]
pub struct HuntArgs {}

pub fn hunt(_: HuntArgs) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("hunt is not written yet")
}
