//! Unloading the compiler, which is only a hint and must change nothing.

use std::ffi::c_void;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use harness::cl::arg::Spelled;
use harness::cl::sys::*;
use harness::cl::{self, Info, Program, Version, named, trace};
use harness::{Case, Result};

use super::binary::reload;
use super::call::Call;
use super::il::{default_sum, from_module};
use super::needs::{IL, LINKER};
use super::site::{Route, probe};
use super::{Declare, Site, UNLOADING, case, row};

const OPTIONS: &str = "-cl-opt-disable";

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Source,
    Binary,
    Module,
}

pub fn cases() -> Vec<Case> {
    let routes = [
        ("build", Route::Build, "unload_valid unload_repeated unload_build_unload_create_kernel"),
        ("link", Route::CompileAndLink, "unload_compile_unload_link"),
    ];
    let of_origin = |(from, origin): (&str, Origin)| {
        routes.map(|(name, route, claims)| {
            row("unload", &format!("{from}_{name}"), UNLOADING, move |s| {
                at_each_step(s, origin, route)
            })
            .requires((origin == Origin::Module).then_some(IL))
            .requires((route == Route::CompileAndLink).then_some(LINKER))
            .claiming(claims)
        })
    };
    let others = [
        case("unload_between_compiles", UNLOADING, between_compiles)
            .requires([LINKER])
            .claiming("unload_link_different"),
        case("unload_then_query", UNLOADING, then_query)
            .claiming("unload_build_info unload_program_binaries"),
        case("unload_while_building", UNLOADING, while_building)
            .claiming("unload_build_threaded")
            .taking(0.6, 10.0),
    ];
    let origins = [("source", Origin::Source), ("binary", Origin::Binary), ("il", Origin::Module)];
    origins.into_iter().flat_map(of_origin).chain(others).collect()
}

fn unload(s: &Site<'_>) -> Result {
    Ok(Call::on(s.platform()?).unload()?)
}

fn at_each_step(s: &Site<'_>, origin: Origin, route: Route) -> Result {
    let text = probe(default_sum());
    unload(s)?;
    unload(s)?;
    let mut program: Program = match (origin, route) {
        (Origin::Source, _) => s.source(&text)?,
        (Origin::Module, _) => from_module(s)?,
        (Origin::Binary, Route::Build) => reload(s, &s.built(&text, "")?)?,
        (Origin::Binary, Route::CompileAndLink) => reload(s, &s.compiled(&text, "")?)?,
    };
    unload(s)?;
    if route == Route::Build {
        s.build(&program, "")?;
    } else {
        if origin != Origin::Binary {
            s.compile(&program, "")?;
            unload(s)?;
        }
        program = s.linked([&program], "")?;
    }
    unload(s)?;
    let kernel = program.kernel(c"probe")?;
    unload(s)?;
    s.expect_counting("the program", &kernel, default_sum())
}

fn between_compiles(s: &Site<'_>) -> Result {
    let first = s.compiled("uint twice(uint x) { return 2 * x; }\n", "")?;
    unload(s)?;
    let second = s.compiled(&format!("uint twice(uint x);\n{}", probe("twice(8)")), "")?;
    s.expect_probe("the linked program", &s.linked([&first, &second], "")?, 16)
}

fn then_query(s: &Site<'_>) -> Result {
    let program = s.built(&probe(19), OPTIONS)?;
    unload(s)?;
    s.expect_record(&program, CL_BUILD_SUCCESS, OPTIONS)?;
    s.expect_binary_type(&program, CL_PROGRAM_BINARY_TYPE_EXECUTABLE)?;
    if s.t.version >= Version(2, 0) {
        (&program, s.device)
            .info_list::<usize>(named!(CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE))?;
    }
    let loaded = reload(s, &program)?;
    s.build(&loaded, "")?;
    s.expect_probe("the binary that was fetched after unloading", &loaded, 19)
}

fn while_building(s: &Site<'_>) -> Result {
    let platform = s.platform()?.0 as usize;
    trace::declaration(include_str!("unload.c"));
    trace::statement(|| "spawn(keep_unloading, NULL);".into());
    let (running, stopped) = mpsc::channel::<()>();
    let unloader = thread::spawn(move || -> cl::Result<()> {
        let call = Call::on(Spelled(platform as *mut c_void, String::new()));
        while stopped.recv_timeout(Duration::from_millis(1)) == Err(RecvTimeoutError::Timeout) {
            call.unload()?;
        }
        Ok(())
    });
    let built = (0..s.by_depth(3, 50)).try_for_each(|first: u32| {
        s.expect_probe("a build meanwhile", &s.built(&probe(first), "")?, first)
    });
    drop(running);
    let unloaded = unloader.join().expect("the thread only makes calls");
    built.and_then(|()| Ok(unloaded?))
}
