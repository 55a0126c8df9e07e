//! Unloading the compiler, which is only a hint and must change nothing.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use fixtures::features::LINKER;
use fixtures::threads::together;
use harness::cl::sys::*;
use harness::cl::{self, Host, Info, NdRange, Platform, Program, Version, call, named, trace};
use harness::rules::prelude::*;
use harness::{Case, Result};

use super::answers::{BINARY_TYPE, BUILD_LOG, BUILD_STATUS};
use super::arguments::{BuildArguments, c_text};
use super::il::{IL, default_sum, from_module, module};
use super::options::DEFINE_WITHOUT_SPACE;
use super::toolchain::{ITEMS, Steps, counted_from, probe};
use super::{Toolchain, case, family_case, seconds};

const ONLY_A_HINT: Rule = Rule {
    id: "program.unload.only_a_hint",
    text: "Unloading the compiler at any time leaves programs as they were, and a later build, \
           compilation or link loads it again.",
    section: api("clUnloadPlatformCompiler"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

/// A driver that gives back its parsed options might put a space in.
const OPTIONS: &str = "-DUNUSED";

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Source,
    Binary,
    Module,
}

pub fn cases() -> Vec<Case> {
    vec![
        between_steps("source_build", Origin::Source, Steps::Build),
        between_steps("source_link", Origin::Source, Steps::CompileAndLink),
        between_steps("binary_build", Origin::Binary, Steps::Build),
        between_steps("binary_link", Origin::Binary, Steps::CompileAndLink),
        between_steps("il_build", Origin::Module, Steps::Build),
        between_steps("il_link", Origin::Module, Steps::CompileAndLink),
        case("unload_between_compiles", ONLY_A_HINT, between_compiles)
            .about("Unloads the compiler between two compilations, and links their objects.")
            .requires([LINKER])
            .khronos("test_compiler:unload_link_different"),
        case("unload_then_query", ONLY_A_HINT, then_query)
            .about("Unloads the compiler after a build, and asks for its results and its binary.")
            .also([BUILD_STATUS, BUILD_LOG, BINARY_TYPE, DEFINE_WITHOUT_SPACE])
            .khronos("test_compiler:unload_build_info")
            .khronos("test_compiler:unload_program_binaries"),
        case("unload_while_building", ONLY_A_HINT, while_building)
            .about("Builds and runs programs while another thread keeps unloading the compiler.")
            .khronos("test_compiler:unload_build_threaded")
            .efforts(seconds(0.6), seconds(10.0)),
        family_case("unload", "while_threads_build", ONLY_A_HINT, while_threads_build)
            .about("Keeps unloading while three threads build a source, a binary and a module.")
            .requires([LINKER])
            .khronos("test_compiler:unload_build_threaded")
            .efforts(seconds(0.8), seconds(15.0)),
    ]
}

#[track_caller]
fn between_steps(name: &str, origin: Origin, steps: Steps) -> Case {
    let noun = match origin {
        Origin::Source => "a source",
        Origin::Binary => "a binary",
        Origin::Module => "a SPIR-V module",
    };
    let case = family_case("unload", name, ONLY_A_HINT, move |tc| at_each_step(tc, origin, steps))
        .about(format!("{} {noun}, unloading the compiler before each step.", steps.verbs()))
        .requires((origin == Origin::Module).then_some(IL));
    let case = case.requires((steps == Steps::CompileAndLink).then_some(LINKER));
    match (origin, steps) {
        (Origin::Source, Steps::Build) => case.khronos("test_compiler:unload_valid"),
        (Origin::Module, Steps::Build) | (Origin::Binary, Steps::CompileAndLink) => case,
        _ => case
            .khronos("test_compiler:unload_repeated")
            .khronos("test_compiler:unload_compile_unload_link")
            .khronos("test_compiler:unload_build_unload_create_kernel"),
    }
}

fn unload_from(platform: &Platform) -> cl::Result<()> {
    // SAFETY: only a handle is passed.
    unsafe { call!(clUnloadPlatformCompiler(platform)) }
}

fn unload(tc: &Toolchain<'_>) -> Result {
    Ok(unload_from(&tc.device.platform()?)?)
}

fn at_each_step(tc: &Toolchain<'_>, origin: Origin, steps: Steps) -> Result {
    let text = probe(default_sum());
    unload(tc)?;
    unload(tc)?;
    let mut program: Program = match (origin, steps) {
        (Origin::Source, _) => tc.source(&text)?,
        (Origin::Module, _) => from_module(tc)?,
        (Origin::Binary, Steps::Build) => tc.reloaded(&tc.built(&text, "")?)?,
        (Origin::Binary, Steps::CompileAndLink) => tc.reloaded(&tc.compiled(&text, "")?)?,
    };
    unload(tc)?;
    if steps == Steps::Build {
        tc.build(&program, "")?;
    } else {
        if origin != Origin::Binary {
            tc.compile(&program, "")?;
            unload(tc)?;
        }
        program = tc.linked([&program], "")?;
    }
    unload(tc)?;
    let kernel = program.kernel(c"probe")?;
    unload(tc)?;
    tc.expect_counting("the program", &kernel, default_sum())
}

fn between_compiles(tc: &Toolchain<'_>) -> Result {
    let first = tc.compiled("uint twice(uint x) { return 2 * x; }\n", "")?;
    unload(tc)?;
    let second = tc.compiled(&format!("uint twice(uint x);\n{}", probe("twice(8)")), "")?;
    tc.expect_probe("the linked program", &tc.linked([&first, &second], "")?, 16)
}

fn then_query(tc: &Toolchain<'_>) -> Result {
    let program = tc.t.under(&DEFINE_WITHOUT_SPACE, || tc.built(&probe(19), OPTIONS))?;
    unload(tc)?;
    tc.expect_build_info(&program, CL_BUILD_SUCCESS, (&ONLY_A_HINT, OPTIONS))?;
    tc.expect_binary_type(&program, CL_PROGRAM_BINARY_TYPE_EXECUTABLE)?;
    if tc.t.version >= Version(2, 0) {
        (&program, &tc.device)
            .info_list::<usize>(named!(CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE))?;
    }
    let loaded = tc.reloaded(&program)?;
    tc.build(&loaded, "")?;
    tc.expect_probe("the binary that was fetched after unloading", &loaded, 19)
}

fn while_building(tc: &Toolchain<'_>) -> Result {
    let platform = tc.device.platform()?;
    trace::declaration(include_str!("unload.c"));
    trace::statement(|| "spawn(keep_unloading, NULL);".into());
    let (running, stopped) = mpsc::channel::<()>();
    let unloader = thread::spawn(move || -> cl::Result<()> {
        while stopped.recv_timeout(Duration::from_millis(1)) == Err(RecvTimeoutError::Timeout) {
            unload_from(&platform)?;
        }
        Ok(())
    });
    let built = (0..tc.by_depth(3, 50)).try_for_each(|first: u32| {
        tc.expect_probe("a build meanwhile", &tc.built(&probe(first), "")?, first)
    });
    drop(running);
    let unloaded = unloader.join().expect("the thread only makes calls");
    built.and_then(|()| Ok(unloaded?))
}

fn while_threads_build(tc: &Toolchain<'_>) -> Result {
    let (context, device, platform) = (tc.context(), &tc.device, tc.device.platform()?);
    let (text, rounds) = (probe(default_sum()), tc.by_depth(2, 30));
    let (original, module) =
        (tc.executable(&tc.source(&text)?, Steps::CompileAndLink, "")?, module(tc)?);
    let make = |origin: Origin| -> cl::Result<Program> {
        let object = match origin {
            Origin::Source => Program::from_source(context, &c_text(&text))?,
            Origin::Module => Program::from_il(context, &module)?,
            Origin::Binary => {
                let loaded = original.reloaded(context, device)?;
                return BuildArguments::on(&loaded).build().map(|()| loaded);
            }
        };
        BuildArguments::on(&object).compile()?;
        BuildArguments::on(context).inputs([&object]).link()
    };
    let run = |origin: Origin| -> cl::Result<Vec<u32>> {
        let (kernel, queue) = (make(origin)?.kernel(c"probe")?, context.queue(device, named!(0))?);
        let out = context.buffer(named!(CL_MEM_READ_WRITE), 4 * ITEMS)?;
        queue.write(&out, 0, &[0u32; ITEMS])?;
        kernel.set_memory(0, &out)?;
        queue.launch(&kernel, &NdRange::of(&[ITEMS]), &[])?;
        Ok(queue.read::<u32>(&out, 0, ITEMS)?.values().to_vec())
    };

    let mut origins = vec![Origin::Source, Origin::Binary];
    origins.extend(tc.t.has(IL)?.then_some(Origin::Module));
    let building = AtomicUsize::new(origins.len());
    // The thread without an origin unloads.
    let results = together(origins.into_iter().map(Some).chain([None]), |origin| {
        let Some(origin) = origin else {
            while building.load(Ordering::Relaxed) > 0 {
                unload_from(&platform)?;
                // An unfair lock might otherwise starve the builds.
                thread::sleep(Duration::from_micros(50));
            }
            return Ok(Vec::new());
        };
        let runs: cl::Result<Vec<Vec<u32>>> = (0..rounds).map(|_| run(origin)).collect();
        building.fetch_sub(1, Ordering::Relaxed);
        runs
    })?;
    results.iter().flatten().try_for_each(|found| {
        let what = "the results of a program that a thread built";
        tc.t.expect_equal(what, &Host::of(found), &counted_from(default_sum()))
    })
}
