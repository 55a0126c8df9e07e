//! `cargo xtask test`.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail, ensure};

use crate::drivers::{Driver, Environment};
use crate::gl_bridge;
use crate::mutate::VULKAN;
use crate::shell::{
    LeftOut, NotOffered, apt, build, cargo, command, is_installed, offered, run, say, set_up,
    succeeds, target,
};
use crate::windows::{self, Wine};

/// For the oracle's tests.
pub const MPFR: &[&str] = &["libgmp-dev", "libmpfr-dev"];

/// For the tests of SPIR-V modules.
const SPIRV_TOOLS: &[&str] = &["spirv-tools"];

/// For the tests of `--compile spirv`: two tools of one LLVM version. The first pair at hand is used.
const COMPILERS: [[&str; 2]; 2] = [["clang-15", "llvm-spirv-15"], ["clang-19", "llvm-spirv-19"]];

/// For building and running reproducers.
pub const C_TOOLS: &[&str] =
    &["gcc", "libc6-dev", "ocl-icd-libopencl1", "ocl-icd-opencl-dev", "opencl-c-headers"];

/// For GLX.
const X_SERVER: &[&str] = &["xvfb", "xauth"];

const LINT: &str = "--workspace --all-targets -- --deny warnings";

/// The groups that run whole in the tests.
const OTHER_GROUPS: &str = "workgroups platform d3d11 d3d10 dx9";

/// Something of each group of the host API, of images and of the language.
const SAMPLE: &str = "--no-join device.query.name context.references queue.flush buffer.map \
    buffer.map_error.zero_size event.wait_list.copy_buffer program.source kernel.task \
    queue.pairs.copy_buffer_rect queue.second_call.write_buffer endurance.destroyed.kernel \
    svm.neighbouring_bytes limits.least image.fill.2d.unorm_int8 image.copy.2d_to_3d.float \
    image.sample_nearest.2d.float image.store.2d.unorm_int8 sampler.create lang.flow.branches \
    vector.vload.global.int workitem.out_of_range.loaded printf.signed spirv.flow generated.*.seed1 \
    atomic.c11.fetch_add_sub.int subgroup.reduce.int pipe.count enqueue.ndrange";

/// All numeric cases would take half an hour, nearly all of it in the drivers' compilers. Each family
/// is here, with cases whose verdicts do not depend on the host's instruction set.
const NUMERIC_SAMPLE: &str = "--no-join math.atan2.f32 math.cbrt.f64 math.fma.f16 math.frexp.f32 \
    math.lgamma_r.f32 math.asin.relaxed_f32 math.native_sqrt.f32 convert.char_sat.long \
    convert.short_rtz.f32 convert.f32_rtz.ulong half.vload_half half.vstore_half_rte.f32 \
    integer.divide.short integer.mul_hi.ulong integer.dot_capabilities common.max.f32 common.mix.f32 \
    common.radians.f32 geometric.cross.f32 relational.isless.f32 relational.select.int_uint \
    relational.any.int relational.shuffle.int contraction.mul_add.f64 contraction.default.f64";

/// Something of each family of `gl` and `gles`. With a format of each class, it reaches every target.
const GL_SAMPLE: &str = "gl.extension gl.context.egl gl.context.glx gl.context_info gl.buffer.tiny \
    gl.texture.*.rgba8 gl.texture.2d.bgra gl.texture.3d.rg16i gles.texture.*.r16f gl.renderbuffer.drawn \
    gles.level.cube.all gl.depth.2d gl.msaa.2d.*8_snorm gl.msaa.2d.srgb8_alpha8 gles.msaa.2d_array.r32ui \
    gl.access.write_only gl.query.1d_buffer gles.order.implicit_* gl.order.every_queue gl.event \
    gl.fence.acquire gles.egl_event.wait gles.egl_image.*.rgba8 gl.lifetime gl*_error.null_context \
    gl.context_error.two_displays gles.acquire_error.count gl.fence_error.other_command";

const VULKAN_SAMPLE: &str = "vulkan.data.buffer* vulkan.data.image2d vulkan.fence vulkan.command \
    vulkan.info vulkan.buffer_error.empty";

pub fn test() -> Result<()> {
    ensure!(
        cfg!(all(target_os = "linux", target_arch = "x86_64")),
        "these tests need x86-64 Linux, for Intel's runtime"
    );
    // All is installed first, so that `sudo` asks for no password later.
    let mut left_out = LeftOut::default();
    apt(&[MPFR, SPIRV_TOOLS, C_TOOLS, gl_bridge::PACKAGES, X_SERVER, VULKAN].concat())?;
    for (tool, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if !succeeds(&mut cargo(&format!("{tool} --version"))) {
            set_up(command("rustup component add").arg(component))?;
        }
    }
    let browser = left_out.unless("the tests of the HTML page", apt(&["chromium"]))?;
    let compiler = left_out.unless("the tests that need clang", install_compiler())?;
    let intel = Driver::Intel.install()?;
    let drivers = install(&Driver::ALL, &mut left_out)?;
    let toolchain = left_out.unless("linting for Windows", windows::toolchain())?;
    let wine = left_out.unless("the tests under Wine", apt(&["wine", "wine64"]))?;

    say("linting");
    run(&mut cargo("fmt --all --check"))?;
    run(&mut cargo(&format!("clippy {LINT}")))?;
    if let Some(toolchain) = &toolchain {
        run(&mut toolchain.cargo("clippy", LINT))?;
    }
    crate::cross::check(&mut left_out)?;

    // One unoptimised build serves every step below: a release build too would take a quarter of the time.
    say("testing the crates, and the command on Intel's runtime");
    run(&mut cargo("build --workspace --all-targets"))?;
    let built = target().join("debug");
    // Many tests only wait for a driver that hangs.
    let threads = 2 + std::thread::available_parallelism()?.get();
    let mut tests = cargo(&format!("test --workspace --no-fail-fast -- --test-threads {threads}"));
    if browser.is_none() {
        tests.args(["--skip", "page::"]);
    }
    match compiler {
        Some([clang, translator]) => tests.env("CLANG", clang).env("LLVM_SPIRV", translator),
        None => tests.args(["--skip", "with_clang"]),
    };
    run(tests.envs(intel).env("CLPROOF_TEST_LAYER", built.join("libfaults.so")))?;

    on_drivers(&built, &[OTHER_GROUPS, NUMERIC_SAMPLE, SAMPLE], &drivers)?;
    on_layers(&built)?;
    if wine.is_some()
        && let Some(wine) = left_out.unless("the tests under Wine", Wine::install())?
    {
        crate::test_wine::test(&wine, &mut left_out)?;
    }
    left_out.report();
    Ok(())
}

fn install_compiler() -> Result<[&'static str; 2]> {
    if let Some(pair) = COMPILERS.into_iter().find(|pair| pair.iter().all(|it| is_installed(it))) {
        return Ok(pair);
    }
    for pair in COMPILERS {
        if offered(&pair)?.iter().all(Option::is_some) {
            return apt(&pair).map(|()| pair);
        }
    }
    let pairs = COMPILERS.map(|pair| pair.join(" with "));
    bail!(NotOffered(format!("this system has neither {}", pairs.join(" nor "))))
}

/// Those of `drivers` that can be had.
fn install(drivers: &[Driver], left_out: &mut LeftOut) -> Result<Vec<(Driver, Environment)>> {
    let mut installed = Vec::new();
    for &driver in drivers {
        let environment = left_out.unless(driver.name(), driver.install())?;
        installed.extend(environment.map(|environment| (driver, environment)));
    }
    Ok(installed)
}

/// No driver at hand shares with OpenGL or Vulkan, so these run on the GL bridge and on an emulation.
fn on_layers(built: &Path) -> Result<()> {
    say("running cases of sharing with OpenGL and Vulkan");
    let emulation = vec![
        ("OPENCL_LAYERS", built.join("libfaults.so").into()),
        ("CLPROOF_FAULT", "has_semaphores,has_external_memory".into()),
    ];
    for (layer, args) in
        [(vec![gl_bridge::layers(built, None)], GL_SAMPLE), (emulation, VULKAN_SAMPLE)]
    {
        let mut clproof = command("xvfb-run --auto-servernum");
        clproof.arg(built.join("clproof")).arg("run").args(args.split_whitespace());
        let printed = run_against(&mut clproof, &[Driver::Intel.install()?, layer].concat(), None)?;
        ensure!(!printed.contains(" skip, "), "no case may skip here\n{printed}");
    }
    Ok(())
}

/// `cargo xtask drivers`: every case at quick depth, against each driver's baseline.
pub fn drivers(chosen: &[Driver]) -> Result<()> {
    let (built, mut left_out) = (build("-p clproof")?, LeftOut::default());
    let drivers = if chosen.is_empty() { &Driver::ALL } else { chosen };
    on_drivers(&built, &[""], &install(drivers, &mut left_out)?)?;
    left_out.report();
    Ok(())
}

fn on_drivers(built: &Path, runs: &[&str], drivers: &[(Driver, Environment)]) -> Result<()> {
    for (driver, environment) in drivers {
        say(&format!("running cases on {}", driver.name()));
        for args in runs {
            let mut clproof = Command::new(built.join("clproof"));
            clproof.arg("run").args(args.split_whitespace());
            if let Some(flakes) = driver.flakes() {
                clproof.arg("--flakes").arg(flakes);
            }
            run_against(&mut clproof, environment, Some(&driver.baseline()))?;
        }
    }
    Ok(())
}

/// Finishes a `clproof run` command and runs it. All must be as expected. Returns what it printed.
pub fn run_against(
    clproof: &mut Command,
    driver: &Environment,
    baseline: Option<&Path>,
) -> Result<String> {
    let folder = tempfile::tempdir()?;
    clproof.envs(driver.clone()).arg("--out").arg(folder.path());
    if let Some(baseline) = baseline {
        clproof.arg("--baseline").arg(baseline);
    }
    let ended = clproof.output()?;
    let printed = String::from_utf8_lossy(&ended.stdout);
    let errors = String::from_utf8_lossy(&ended.stderr);
    ensure!(
        ended.status.success(),
        "the run is not as expected ({})\n{printed}{errors}",
        ended.status
    );
    println!("{}\n{errors}", printed.lines().last().unwrap_or_default());
    Ok(printed.into())
}
