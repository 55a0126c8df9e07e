//! The tests that need Windows, run under Wine.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use crate::drivers::{Driver, Environment};
use crate::shell::{LeftOut, command, run, say};
use crate::test::run_against;
use crate::windows::{Front, Wine, for_sharing};

const GROUPS: [&str; 3] = ["d3d11", "d3d10", "dx9"];

/// All that the bridge may skip for: it shares with every adapter, and has no vendor's extension.
const LACKED: [&str; 3] = ["is not listed for", "lacks cl_nv_d3d1", "lacks cl_intel_sharing"];

/// A fault for each extension and each kind of Direct3D call, with a case that it fails.
const REPRODUCED: [Reproduced; 6] = [
    Reproduced { beside: "", fault: "release_drops_odd_row", case: "d3d11.texture2d.r8_unorm" },
    Reproduced { beside: "", fault: "image_leaks_resource", case: "d3d10.references.texture2d" },
    Reproduced { beside: "", fault: "yv12_planes_swapped", case: "dx9.surface.d3d9ex_handle.yv12" },
    Reproduced {
        beside: "",
        fault: "acquire_misses_fast_clear",
        case: "d3d10.render.drawn.r8_unorm",
    },
    Reproduced {
        beside: "",
        fault: "zero_copy_loses_the_end:900",
        case: "d3d11.shared_resource.nt_handle_keyed_mutex.buffer",
    },
    Reproduced { beside: "nvidia", fault: "release_drops_buffer_tail", case: "d3d11.buffer.index" },
];

struct Reproduced {
    /// The oddity that the program passes under.
    beside: &'static str,
    fault: &'static str,
    case: &'static str,
}

pub fn test(wine: &Wine, left_out: &mut LeftOut) -> Result<()> {
    say("testing the bridge under Wine");
    let mut tests =
        wine.toolchain.cargo("test", &for_sharing("--lib -p clproof-bridge -p clproof-forward"));
    wine.configure(&mut tests)
        .env("CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER", "wine")
        .env("WINEPATH", wine.folder(Front::Plain));
    run(&mut tests)?;

    say("running the sharing cases under Wine");
    let pocl = left_out
        .unless("sharing over PoCL 7.1, for Intel's runtime", Driver::Pocl7.install_for_speed())?;
    let driver = pocl.map_or_else(|| Driver::Intel.install(), Ok)?;
    let mut clproof = wine.clproof(Front::Bridge);
    let printed = run_against(clproof.args(["run", "--verbose"]).args(GROUPS), &driver, None)?;
    let mut skips = printed.lines().filter(|line| line.starts_with("skip "));
    if let Some(line) = skips.find(|line| !LACKED.iter().any(|reason| line.contains(reason))) {
        bail!("the bridge lacks nothing that explains this: {line}");
    }

    say("testing clproof.exe against broken drivers");
    let scratch = tempfile::tempdir()?;
    let lab = Lab { wine, driver: Driver::Intel.install()?, folder: scratch.path() };
    lab.expect(
        Front::Plain,
        "",
        "run d3d11 d3d10 dx9",
        2,
        &["NOTHING WAS TESTED", "lacks cl_khr_d3d11_sharing"],
    )?;
    lab.expect(
        Front::Faults,
        "null_entry_points",
        "run d3d1*.buffer.index dx9.extension.entry_points",
        1,
        &["3 of 3 cases: 3 fail"],
    )?;
    lab.expect(
        Front::Faults,
        "shares_with_no_adapter",
        "run d*.extension.has_adapter",
        0,
        &["3 warn"],
    )?;
    lab.expect(
        Front::Faults,
        "device_lacks_d3d11",
        "run d3d11.extension --verbose",
        0,
        &["2 skip, 1 warn", "which one of its devices lacks"],
    )?;
    lab.expect(
        Front::Faults,
        "nvidia",
        "run d3d1*.buffer.index --verbose",
        0,
        &["2 pass", "through cl_nv_d3d11_sharing", "through cl_khr_d3d10_sharing"],
    )?;
    lab.adapters_are_chosen_and_each_is_tried()?;
    lab.troubles_of_direct3d_are_not_the_drivers()?;
    let mut without_desktop = wine.clproof(Front::Bridge);
    wine.wait_until_idle();
    lab.expect_of(
        without_desktop.args(["run", "dx9.devices.*.sets"]).env_remove("DISPLAY"),
        "",
        1,
        &["3 error"],
    )?;
    wine.wait_until_idle();
    // The program asks for this DLL by the name that it was built under.
    let dlls = wine.folder(Front::Faults);
    fs_err::copy(dlls.join("OpenCL.dll"), dlls.join("faults.dll"))?;
    // Side by side, since each mostly waits for a time limit.
    let (resumed, reproduced) = rayon::join(
        || lab.workers_are_replaced_and_a_run_resumes(),
        || REPRODUCED.par_iter().try_for_each(|it| lab.reproduces(it)),
    );
    resumed.and(reproduced)
}

struct Lab<'a> {
    wine: &'a Wine,
    driver: Environment,
    folder: &'a Path,
}

impl Lab<'_> {
    fn expect(
        &self,
        front: Front,
        fault: &str,
        args: &str,
        code: i32,
        parts: &[&str],
    ) -> Result<()> {
        self.expect_of(self.wine.clproof(front).args(args.split(' ')), fault, code, parts)
    }

    fn expect_of(
        &self,
        program: &mut Command,
        fault: &str,
        code: i32,
        parts: &[&str],
    ) -> Result<()> {
        let ended = program
            .current_dir(self.folder)
            .envs(self.driver.clone())
            .env(faults::VARIABLE, fault)
            .output()?;
        let text = String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()).into_owned();
        let is_right =
            ended.status.code() == Some(code) && parts.iter().all(|part| text.contains(part));
        ensure!(
            is_right,
            "{program:?} should exit with {code} and say {parts:?} ({}):\n{text}",
            ended.status
        );
        Ok(())
    }

    fn adapters_are_chosen_and_each_is_tried(&self) -> Result<()> {
        let expect = |faults: &str, options: &str, code: i32, parts: &[&str]| {
            let args = format!("run d3d11.buffer.index --verbose {options}");
            self.expect(Front::Faults, faults, args.trim(), code, parts)
        };
        let on_first = "acquire_fails_on_first_adapter";
        expect(on_first, "--adapter 1", 0, &["1 pass"])?;
        expect(on_first, "--adapter second", 1, &["CL_OUT_OF_RESOURCES", "--adapter second"])?;
        expect(on_first, "--adapter 7", 2, &["matches none", "0: Second Adapter; 1: "])?;
        expect("amd", "--adapter basic", 2, &["not listed for d3d11 on adapter 2 (Microsoft"])?;
        let on_both = format!("{on_first},release_drops_buffer_tail");
        expect(&on_both, "", 1, &["CL_OUT_OF_RESOURCES", "d3d11.data.released"])
    }

    fn troubles_of_direct3d_are_not_the_drivers(&self) -> Result<()> {
        for (switch, cases, parts) in [
            ("lose_device", "dx9.surface.d3d9*.nv12", ["3 error", "lost the device"]),
            ("lose_device", "d3d1*.buffer.index", ["2 error", "lost the device"]),
            ("spoil_uploads", "d3d1*.texture2d.r8_unorm", ["2 error", "Direct3D alone changes"]),
        ] {
            let mut clproof = self.wine.clproof(Front::Bridge);
            self.expect_of(
                clproof.args(["run", cases]).env("CLPROOF_DIRECT3D", switch),
                "",
                1,
                &parts,
            )?;
        }
        // Trouble with an adapter that the driver does not share with hides no verdict on its own.
        let mut clproof = self.wine.clproof(Front::Faults);
        clproof.args(["run", "d3d11.buffer.index", "d3d11.devices.sets"]);
        clproof.env("CLPROOF_DIRECT3D", "lose_second_adapter");
        self.expect_of(
            &mut clproof,
            "nvidia",
            1,
            &["1 pass, 1 error", "(Second Adapter): Direct3D has lost"],
        )?;
        // Without this, the profile that has a thread of its own would prove nothing.
        let run = "run d3d1*.context.from_devices.user_sync_absent --verbose";
        self.expect(Front::Faults, "thread_outlives_release", run, 1, &["2 crash", "two threads"])
    }

    fn workers_are_replaced_and_a_run_resumes(&self) -> Result<()> {
        let run = "run workgroups.work_group_reduce_*.uint --timeout 15";
        self.expect(Front::Faults, "crash:reduce_min", run, 1, &["2 pass, 1 crash", "last words"])?;
        self.expect(
            Front::Faults,
            "hang:reduce_min",
            &format!("{run} --out resumed"),
            1,
            &["2 pass, 1 timeout"],
        )?;
        let results = self.folder.join("resumed/results.jsonl");
        let lines = fs_err::read_to_string(&results)?;
        fs_err::write(&results, &lines[..lines.find('\n').unwrap_or_default() + 20])?;
        self.expect(
            Front::Faults,
            "crash:reduce_add",
            &format!("{run} --out resumed --resume"),
            0,
            &["after 1 cases", "3 pass"],
        )
    }

    fn reproduces(&self, &Reproduced { beside, fault, case }: &Reproduced) -> Result<()> {
        let faults = format!("{beside},{fault}");
        let fault = faults.trim_start_matches(',');
        // A reference that is never dropped is waited for until the time limit.
        let args = format!("run {case} --timeout 15 --out {case}");
        self.expect(Front::Faults, fault, &args, 1, &[])?;
        self.expect(Front::Faults, fault, &format!("repro {case} {case} --out {case}"), 0, &[])?;

        let (folder, dlls) = (self.folder.join(case), self.wine.folder(Front::Faults));
        let devices =
            fs_err::read_to_string(folder.join("repro.c"))?.matches("direct3d_t direct3d").count();
        ensure!(devices == 1, "the reproducer of {case} opens {devices} devices, and needs one");

        // MinGW must see the OpenCL headers and no other of this machine's. It links to that one DLL
        // by its path: the stand-ins beside it would be asked for by the name they were built under.
        #[cfg(unix)]
        std::os::unix::fs::symlink("/usr/include/CL", folder.join("CL"))?;
        let program = format!("{case}.exe");
        let mut compiler = command(
            "x86_64-w64-mingw32-gcc-posix -Wall -Werror -I. repro.c -ld3d11 -ld3d10 -ld3d9 -ldxgi -ldxguid -luuid",
        );
        compiler.current_dir(folder).arg(dlls.join("OpenCL.dll"));
        run(compiler.arg("-o").arg(dlls.join(&program)))?;
        // Wine ends a program's other threads with SIGQUIT, for which a driver's LLVM has put in a
        // handler of its own. That can kill the Unix process, so `cmd` fetches the Windows status.
        for (fault, code, verdict) in [(fault, 1, "FAULT: "), (beside, 0, "ok: ")] {
            self.expect_of(
                self.wine.configure(command("wine cmd /c").arg(&program)).env("WINEPATH", &dlls),
                fault,
                code,
                &[verdict],
            )?;
        }
        Ok(())
    }
}
