//! Building one program again, with other options.

use harness::cl::sys::*;
use harness::cl::{Info, NdRange, Program, named};
use harness::oracle::Allowed;
use harness::{Case, Requirement, Result};

use super::needs::{LINKER, optional};
use super::site::{Route, counting_kernel, probe};
use super::{BUILDING, Declare, LINKING, Site, case, row};

/// The options of each build, with the value that they give; `None` is for a failure.
type Builds = &'static [(&'static str, Option<u32>)];

const VALUES: Builds = &[("-D VALUE=1", Some(1)), ("-D VALUE=5", Some(5)), ("", Some(24))];
const KERNELS: Builds = &[("", Some(24)), ("-D EXTRA", Some(24)), ("-D VALUE", Some(1))];
const FAILURE: Builds =
    &[("-D BROKEN", None), ("-D VALUE=3", Some(3)), ("-D BROKEN", None), ("", Some(24))];

const ROWS: [(&str, Route, Builds, &str); 5] = [
    ("other_value", Route::Build, VALUES, "options_build_macro multiple_build_program"),
    (
        "other_kernels",
        Route::Build,
        KERNELS,
        "options_build_macro_existence get_program_info_kernel_names",
    ),
    ("after_failure", Route::Build, FAILURE, ""),
    ("recompile_other_value", Route::CompileAndLink, VALUES, ""),
    (
        "recompile_other_kernels",
        Route::CompileAndLink,
        KERNELS,
        "get_linked_program_info_kernel_names",
    ),
];

const SUBNORMALS: Requirement = optional!("subnormal floats", |device, _| {
    Ok(device.get::<cl_device_fp_config>(named!(CL_DEVICE_SINGLE_FP_CONFIG))? & CL_FP_DENORM != 0)
});

pub fn cases() -> Vec<Case> {
    let repeated = |(name, route, builds, claims): (&str, Route, Builds, &str)| {
        row("rebuild", name, BUILDING, move |s| rebuild(s, route, builds))
            .requires((route == Route::CompileAndLink).then_some(LINKER))
            .claiming(claims)
            .taking(0.8, 0.8)
    };
    let others = [
        case("rebuild_without_flushing", BUILDING, without_flushing)
            .requires([SUBNORMALS])
            .claiming("options_denorm_cache"),
        case("recompile_after_link", LINKING, after_link)
            .requires([LINKER])
            .claiming("get_linked_program_info_kernel_names"),
    ];
    ROWS.map(repeated).into_iter().chain(others).collect()
}

/// The kernel `NAME`, and `NAME_extra` if `EXTRA` is defined.
fn variable_source(s: &Site<'_>, name: &str) -> Result<Program> {
    s.source(&format!(
        "#ifdef BROKEN\n#error broken\n#endif\n#ifndef VALUE\n#define VALUE 24\n#endif\n\
         {}#ifdef EXTRA\n{}#endif\n",
        counting_kernel(name, "VALUE"),
        counting_kernel(&format!("{name}_extra"), 900)
    ))
}

fn rebuild(s: &Site<'_>, route: Route, builds: Builds) -> Result {
    let program = variable_source(s, "probe")?;
    for &(options, value) in builds {
        let Some(value) = value else {
            let call = s.call(&program, options);
            s.t.expect_error(options, &[CL_BUILD_PROGRAM_FAILURE], || call.build())?;
            s.expect_status(&program, CL_BUILD_ERROR)?;
            continue;
        };
        let executable = s.executable(&program, route, options)?;
        s.expect_status(&program, CL_BUILD_SUCCESS)?;
        let names: &[&str] =
            if options == "-D EXTRA" { &["probe", "probe_extra"] } else { &["probe"] };
        if builds == KERNELS {
            s.expect_kernel_names(&executable, names)?;
        }
        s.expect_probe(&format!("a build with {options:?}"), &executable, value)?;
    }
    Ok(())
}

/// An executable keeps what its inputs held when it was linked.
fn after_link(s: &Site<'_>) -> Result {
    let objects = [variable_source(s, "probe")?, variable_source(s, "other")?];
    let link = |options: &str| {
        objects.iter().try_for_each(|object| s.compile(object, options))?;
        s.linked(&objects, "")
    };
    let (earlier, later) = (link("-D VALUE=6")?, link("-D VALUE=7 -D EXTRA")?);
    s.expect_kernel_names(&earlier, &["probe", "other"])?;
    s.expect_kernel_names(&later, &["probe", "probe_extra", "other", "other_extra"])?;
    s.expect_probe("the earlier link", &earlier, 6)?;
    s.expect_probe("the later link", &later, 7)
}

fn without_flushing(s: &Site<'_>) -> Result {
    // The operands are the least subnormal, but only at run time.
    let sum = "as_uint(as_float(get_work_dim()) + as_float((uint)get_global_size(0)))";
    let program = s.source(&probe(sum))?;
    let exact = || Allowed::exactly(2u32);
    for (options, allowed) in
        [("-cl-denorms-are-zero", exact().or(Allowed::exactly(0))), ("", exact())]
    {
        s.build(&program, options)?;
        let bits = s.run(&program.kernel(c"probe")?, &NdRange::of(&[1]), 1)?;
        s.t.expect(
            format_args!("the bits of twice the least subnormal under {options:?}"),
            &bits,
            allowed,
        )?;
    }
    Ok(())
}
