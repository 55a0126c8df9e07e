//! Cross-building for Windows, and running the result under Wine.

use std::env;
use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, ExitCode, Stdio};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::cross::Toolchain;
use crate::drivers::Driver;
use crate::shell::{apt, command, hand_over, install_once, say, set_up, succeeds, target};

const TARGET: &str = "x86_64-pc-windows-gnu";

const WINE_PACKAGES: [&str; 6] =
    ["wine", "wine64", "xvfb", "libgl1", "libglx-mesa0", "libgl1-mesa-dri"];

/// Each as it is built and as it is installed. None is built under a name of the system's, since a
/// program's own folder is searched first, and a build on Windows would then load ours.
const STAND_INS: [(&str, &str); 4] = [
    ("clproof_wine_bcryptprimitives.dll", "bcryptprimitives.dll"),
    ("clproof_wine_direct3d.dll", "dxgi.dll"),
    ("clproof_wine_direct3d.dll", "d3d9.dll"),
    ("clproof_wine_direct3d.dll", "dxva2.dll"),
];

/// No Mono or Gecko prompt, no debugger to hold a crashed worker, and our DLLs before Wine's.
const OVERRIDES: &str = "mscoree=;mshtml=;winedbg.exe=d;opencl=n,b;dxgi,d3d9,dxva2=n,b";

pub fn toolchain() -> Result<Toolchain> {
    apt(&["gcc-mingw-w64-x86-64-posix"])?;
    Toolchain::install(TARGET, "windows")
}

/// Arguments for a release build that optimises only what the sharing cases spend their time in.
pub fn for_sharing(packages: &str) -> String {
    let level = |level: u8, names: &str| -> String {
        let setting = |name| format!("--config profile.release.package.{name}.opt-level={level} ");
        names.split(' ').map(setting).collect()
    };
    let fast = level(3, "core alloc std clproof-cl clproof-harness clproof-sharing clproof-bridge");
    // The manifest gives these a level of their own.
    let plain = level(0, "clproof-language clproof-runtime clproof-spirv");
    format!("--release --config profile.release.opt-level=0 {fast}{plain}{packages}")
}

/// What a program finds as `OpenCL.dll`.
#[derive(Clone, Copy)]
pub enum Front {
    /// Wine's own, which has no sharing.
    Plain,
    Bridge,
    /// The faults, with the bridge behind them.
    Faults,
}

/// Wine with a screen of its own, and clproof.exe laid out once for each [`Front`].
pub struct Wine {
    pub toolchain: Toolchain,
    folders: TempDir,
    screen: Child,
    display: String,
}

impl Wine {
    pub fn install() -> Result<Wine> {
        apt(&WINE_PACKAGES)?;
        let toolchain = toolchain()?;
        set_up(&mut toolchain.cargo("build", &for_sharing("--workspace --exclude xtask")))?;
        let folders = tempfile::tempdir_in(target())?;
        let mut screen = command("Xvfb -displayfd 1 -nolisten tcp -noreset")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let mut number = String::new();
        BufReader::new(screen.stdout.take().expect("it is piped")).read_line(&mut number)?;
        let wine = Wine { toolchain, folders, screen, display: format!(":{}", number.trim()) };
        ensure!(!number.is_empty(), "Xvfb did not start");
        wine.lay_out()?;
        install_once(&target().join("wine"), "a Wine prefix", || {
            set_up(wine.configure(&mut command("wine wineboot --init")))
        })?;
        Ok(wine)
    }

    pub fn folder(&self, front: Front) -> PathBuf {
        self.folders.path().join((front as u8).to_string())
    }

    fn lay_out(&self) -> Result<()> {
        let built = self.toolchain.built();
        let fronts: [(Front, &[(&str, &str)]); 3] = [
            (Front::Plain, &[]),
            (Front::Bridge, &[("clproof_bridge.dll", "OpenCL.dll")]),
            (
                Front::Faults,
                &[("faults.dll", "OpenCL.dll"), ("clproof_bridge.dll", "clproof_bridge.dll")],
            ),
        ];
        for (front, files) in fronts {
            fs_err::create_dir(self.folder(front))?;
            fs_err::hard_link(built.join("clproof.exe"), self.folder(front).join("clproof.exe"))?;
            // Copies, since Wine takes two links to a DLL for one module.
            for (name, installed) in STAND_INS.iter().chain(files) {
                fs_err::copy(built.join(name), self.folder(front).join(installed))?;
            }
        }
        Ok(())
    }

    /// Sets what `wine` needs, for a command that starts it.
    pub fn configure<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command
            .env("WINEPREFIX", target().join("wine"))
            .env("WINEDLLOVERRIDES", OVERRIDES)
            .env("WINEDEBUG", env::var_os("WINEDEBUG").unwrap_or("-all".into()))
            .env("DISPLAY", &self.display)
            // In an ASCII locale Wine cannot name other files.
            .env("LC_ALL", "C.UTF-8")
    }

    /// Wine's own processes linger for a moment, on the screen that they started with.
    pub fn wait_until_idle(&self) {
        succeeds(self.configure(&mut command("timeout 10 wineserver --wait")));
    }

    pub fn clproof(&self, front: Front) -> Command {
        let mut wine = Command::new("wine");
        self.configure(&mut wine).arg(self.folder(front).join("clproof.exe"));
        wine
    }
}

impl Drop for Wine {
    fn drop(&mut self) {
        self.wait_until_idle();
        // Unlike a kill, this lets the server remove its socket.
        succeeds(command("sh -c").arg(format!("kill {}", self.screen.id())));
        let _ = self.screen.wait();
    }
}

/// `cargo xtask wine`.
pub fn run(args: &[OsString]) -> Result<ExitCode> {
    let wine = Wine::install()?;
    let mut clproof = wine.clproof(if env::var_os(faults::VARIABLE).is_some() {
        Front::Faults
    } else {
        Front::Bridge
    });
    if env::var_os("OCL_ICD_VENDORS").is_none() {
        say("OCL_ICD_VENDORS is not set, so the driver is Intel's CPU runtime");
        clproof.envs(Driver::Intel.install()?);
    }
    hand_over(clproof.args(args).env("CLPROOF_INVOKED_AS", "cargo xtask wine --"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_stand_in_is_built_under_a_name_of_the_system() {
        assert!(STAND_INS.iter().all(|(built, _)| built.starts_with("clproof_")));
    }
}
