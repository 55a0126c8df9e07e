//! Built-in kernels. What they compute is the device's own affair, so none is run.

use harness::cl::named;
use harness::cl::sys::*;
use harness::{Case, Result};

use super::needs::{BUILT_IN_KERNELS, built_in_names};
use super::state::expect_owners;
use super::{Body, CREATING, Site, plain_case};

pub fn cases() -> Vec<Case> {
    let case =
        |name: &str, body: Body| plain_case(name, CREATING, body).requires([BUILT_IN_KERNELS]);
    vec![case("built_in_program", program), case("built_in_kernels", kernels)]
}

fn program(s: &Site<'_>) -> Result {
    let names = built_in_names(s.device)?;
    expect_owners(s, &s.call(s.context, &names.join(";")).with_built_in_kernels()?)
}

/// Such a program cannot be built, so it must have its kernels from the start.
fn kernels(s: &Site<'_>) -> Result {
    let names = built_in_names(s.device)?;
    for (variant, chosen) in [("last", &names[names.len() - 1..]), ("all", &names[..])] {
        s.t.variant(variant, || {
            let program = s.call(s.context, &chosen.join(";")).with_built_in_kernels()?;
            for name in chosen {
                let kernel = s.call(&program, name).kernel()?;
                s.expect_text(&kernel, named!(CL_KERNEL_FUNCTION_NAME), name)?;
            }
            s.expect_kernel_names(&program, chosen)
        })?;
    }
    Ok(())
}
