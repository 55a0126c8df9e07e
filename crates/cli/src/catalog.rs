//! Every case of every suite.

use std::path::PathBuf;

use anyhow::Result;
use harness::Catalog;

pub fn catalog(kernel_tests: &[PathBuf]) -> Result<Catalog> {
    let own = file::cases(kernel_tests)?;
    let areas = [
        language::cases(),
        numeric::cases(),
        runtime::cases(),
        sharing::cases(),
        images::cases(),
        spirv::cases(),
        generated::cases(),
        extensions::cases(),
        gl::cases(),
        vulkan::cases(),
        own,
    ];
    Ok(Catalog::new(areas.into_iter().flatten().collect()))
}

#[cfg(test)]
mod tests {
    use harness::Depth;

    /// A third of the limit on a quick device, which then needs no longer one for any case.
    const MOST_SECONDS: f64 = 30.0;

    #[test]
    fn no_part_comes_near_the_time_out() {
        for case in super::catalog(&[]).unwrap().cases() {
            for effort in [Depth::Quick, Depth::Full].map(|depth| case.effort(depth)) {
                assert!(effort.part_seconds() <= MOST_SECONDS, "{}", case.name);
            }
        }
    }
}
