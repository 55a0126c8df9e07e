//! Every case of every suite.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::Result;
use harness::{Case, Catalog};

use crate::lists;

/// It lasts as long as the process, whose exit frees it far sooner than a drop would.
pub fn catalog(kernel_tests: &[PathBuf]) -> Result<ManuallyDrop<Catalog>> {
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
    let mut cases: Vec<Case> = areas.into_iter().flatten().collect();
    for [name, test, why] in lists::khronos_conflicts() {
        let case = cases.iter_mut().find(|case| case.name == name).expect("the list names cases");
        case.khronos_conflict =
            Some(format!("A driver that passes this case can fail Khronos's {test}. {why}"));
    }
    Ok(ManuallyDrop::new(Catalog::new(cases)))
}

#[cfg(test)]
mod tests {
    use harness::Depth;

    /// A third of the limit on a quick device, which then needs no longer one for any case.
    const MOST_SECONDS: f64 = 30.0;

    #[test]
    fn no_part_comes_near_the_time_out() {
        for case in super::catalog(&[]).unwrap().cases() {
            for effort in [Depth::Smoke, Depth::Quick, Depth::Full].map(|depth| case.effort(depth))
            {
                assert!(effort.part_seconds() <= MOST_SECONDS, "{}", case.name);
            }
        }
    }
}
