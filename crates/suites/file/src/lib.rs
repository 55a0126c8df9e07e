//! Cases from users' kernel tests, in piglit's format.

pub fn cases(_: &std::path::Path) -> anyhow::Result<Vec<harness::Case>> {
    anyhow::bail!("--kernel-tests is not written yet")
}
