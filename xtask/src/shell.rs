//! Running other programs, and installing them.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result, bail, ensure};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// Where builds go, and everything that we install without root.
pub fn target() -> PathBuf {
    env::var_os("CARGO_TARGET_DIR")
        .map_or_else(|| root().join("target"), |folder| root().join(folder))
}

pub fn say(message: &str) {
    eprintln!("xtask: {message}");
}

/// `line` is split at spaces.
pub fn command(line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().expect("a command has a name"));
    command.args(words);
    command
}

pub fn cargo(line: &str) -> Command {
    let mut command = command(&format!("cargo {line}"));
    command.current_dir(root());
    command
}

pub fn run(command: &mut Command) -> Result<()> {
    let status = command
        .status()
        .with_context(|| format!("cannot start {}", command.get_program().display()))?;
    ensure!(status.success(), "{command:?} failed ({status})");
    Ok(())
}

/// Runs a set-up step. Its output goes to standard error, which leaves standard output to clproof.
pub fn set_up(command: &mut Command) -> Result<()> {
    run(command.stdout(std::io::stderr()))
}

pub fn output(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .with_context(|| format!("cannot start {}", command.get_program().display()))?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

pub fn succeeds(command: &mut Command) -> bool {
    command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()
        .is_ok_and(|status| status.success())
}

/// Runs a program whose exit status is to be ours.
pub fn hand_over(command: &mut Command) -> Result<ExitCode> {
    let status = command
        .status()
        .with_context(|| format!("cannot start {}", command.get_program().display()))?;
    Ok(ExitCode::from(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(2)))
}

/// Builds packages for this machine, and returns the folder that they are in.
pub fn build(packages: &str) -> Result<PathBuf> {
    set_up(&mut cargo(&format!("build --release {packages}")))?;
    Ok(target().join("release"))
}

pub fn debug_build() -> Result<PathBuf> {
    set_up(&mut cargo("build -p clproof -p clproof-faults -p clproof-gl-bridge -p xtask"))?;
    Ok(target().join("debug"))
}

/// Installs those of Debian's `packages` that are missing.
pub fn apt(packages: &[&str]) -> Result<()> {
    let is_installed = |package: &&str| {
        output(command("dpkg-query --show --showformat=${db:Status-Status}").arg(package))
            .is_ok_and(|state| state.starts_with("installed"))
    };
    let missing: Vec<&str> =
        packages.iter().copied().filter(|package| !is_installed(package)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    say(&format!("installing {}", missing.join(" ")));
    let sudo = if output(&mut command("id -u"))?.trim() == "0" { "" } else { "sudo" };
    let apt_get = |line: &str| {
        command(&format!("{sudo} env DEBIAN_FRONTEND=noninteractive apt-get -qq {line}"))
    };
    set_up(&mut apt_get("update"))
        .and_then(|()| set_up(apt_get("install --yes --no-install-recommends").args(&missing)))
        .with_context(|| format!("cannot install {}", missing.join(" ")))
}

/// Removes `folder`, if it is there.
pub fn emptied<P: AsRef<Path>>(folder: P) -> Result<P> {
    if folder.as_ref().exists() {
        fs_err::remove_dir_all(&folder)?;
    }
    Ok(folder)
}

/// Fills `folder` once. One that was left half filled is emptied first.
pub fn install_once(folder: &Path, what: &str, install: impl FnOnce() -> Result<()>) -> Result<()> {
    let mark = folder.join(".complete");
    // The mark holds the path, since drivers and their `.icd` files cannot be moved.
    let stamp = format!("{what} in {}", folder.display());
    if fs_err::read_to_string(&mark).is_ok_and(|found| found == stamp) {
        return Ok(());
    }
    say(&format!("installing {stamp}"));
    emptied(folder)?;
    install().with_context(|| format!("cannot install {what}"))?;
    Ok(fs_err::write(mark, stamp)?)
}

/// Installs one package from conda-forge into a folder of its own.
pub fn conda(folder: &Path, package: &str) -> Result<()> {
    install_once(folder, package, || {
        if !succeeds(&mut command("micromamba --version")) {
            bail!("it comes from conda-forge, and micromamba is not on the PATH");
        }
        set_up(command("micromamba create --quiet --yes --override-channels --channel conda-forge --prefix").arg(folder).arg(package))
    })
}

/// Things that could not be had. In CI there may be none.
#[derive(Default)]
pub struct LeftOut(Vec<String>);

impl LeftOut {
    pub fn unless<T>(&mut self, what: &str, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if env::var("CI").as_deref() != Ok("true") => {
                self.0.push(format!("left out {what}: {error:#}"));
                Ok(None)
            }
            result => result.map(Some).with_context(|| format!("CI may not leave out {what}")),
        }
    }

    pub fn report(&self) {
        self.0.iter().for_each(|line| say(line));
    }
}
