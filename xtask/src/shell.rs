//! Running other programs, and installing them.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fmt};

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

pub fn is_installed(package: &str) -> bool {
    output(command("dpkg-query --show --showformat=${db:Status-Status}").arg(package))
        .is_ok_and(|state| state.starts_with("installed"))
}

fn apt_get(line: &str) -> Result<Command> {
    ensure!(succeeds(&mut command("apt-get --version")), "this system has no apt-get");
    let sudo = if output(&mut command("id -u"))?.trim() == "0" { "" } else { "sudo" };
    Ok(command(&format!("{sudo} env DEBIAN_FRONTEND=noninteractive apt-get -qq {line}")))
}

/// Fetches apt's lists, unless this process has done so.
pub fn apt_update() -> Result<()> {
    static IS_FRESH: AtomicBool = AtomicBool::new(false);
    if !IS_FRESH.load(Ordering::Relaxed) {
        set_up(&mut apt_get("update")?)?;
        IS_FRESH.store(true, Ordering::Relaxed);
    }
    Ok(())
}

/// The version of each package that apt would install. A name that only leads to another package
/// has none: on Ubuntu, `chromium` leads to a snap.
pub fn offered(packages: &[&str]) -> Result<Vec<Option<String>>> {
    let ask = || -> Result<Vec<Option<String>>> {
        let policy = output(command("apt-cache policy").args(packages).env("LC_ALL", "C"))?;
        Ok(packages.iter().map(|package| candidate(&policy, package)).collect())
    };
    match ask() {
        Ok(versions) if versions.iter().all(Option::is_some) => Ok(versions),
        _ => apt_update().and_then(|()| ask()),
    }
}

fn candidate(policy: &str, package: &str) -> Option<String> {
    let mut lines = policy.lines().skip_while(|line| line.strip_suffix(':') != Some(package));
    let version = lines.find_map(|line| line.trim().strip_prefix("Candidate: "))?;
    (version != "(none)").then(|| version.into())
}

/// Installs those of Debian's `packages` that are missing.
pub fn apt(packages: &[&str]) -> Result<()> {
    let missing: Vec<&str> =
        packages.iter().copied().filter(|package| !is_installed(package)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    say(&format!("installing {}", missing.join(" ")));
    let install = || {
        apt_update()?;
        for (package, version) in missing.iter().zip(offered(&missing)?) {
            ensure!(version.is_some(), NotOffered(format!("this system has no package {package}")));
        }
        set_up(apt_get("install --yes --no-remove --no-install-recommends")?.args(&missing))
    };
    install().with_context(|| format!("cannot install {}", missing.join(" ")))
}

/// Removes `folder`, if it is there.
pub fn emptied<P: AsRef<Path>>(folder: P) -> Result<P> {
    if folder.as_ref().exists() {
        fs_err::remove_dir_all(&folder)?;
    }
    Ok(folder)
}

/// Fills `folder` once. One that was left half filled is emptied first, and so is one that holds
/// something other than `what`. The first line of `what` is shown.
pub fn install_once(folder: &Path, what: &str, install: impl FnOnce() -> Result<()>) -> Result<()> {
    let mark = folder.join(".complete");
    // The mark holds the path, since drivers and their `.icd` files cannot be moved.
    let stamp = format!("{what} in {}", folder.display());
    if fs_err::read_to_string(&mark).is_ok_and(|found| found == stamp) {
        return Ok(());
    }
    let name = what.lines().next().unwrap_or_default().trim_start_matches("# ");
    say(&format!("installing {name} in {}", folder.display()));
    emptied(folder)?;
    install().with_context(|| format!("cannot install {name}"))?;
    Ok(fs_err::write(mark, stamp)?)
}

/// Installs `packages` from conda-forge into a folder of their own. A line with `#` is a comment.
pub fn conda(folder: &Path, packages: &str) -> Result<()> {
    install_once(folder, packages, || {
        if !succeeds(&mut command("micromamba --version")) {
            bail!("it comes from conda-forge, and micromamba is not on the PATH");
        }
        let lines = packages.lines().filter(|line| !line.starts_with('#'));
        let create = "micromamba create --quiet --yes --override-channels --channel conda-forge";
        set_up(
            command(create).arg("--prefix").arg(folder).args(lines.flat_map(str::split_whitespace)),
        )
    })
}

/// The distribution lacks a package, or has another version of it. Nothing went wrong.
#[derive(Debug)]
pub struct NotOffered(pub String);

impl fmt::Display for NotOffered {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// Things that could not be had.
#[derive(Default)]
pub struct LeftOut(Vec<String>);

impl LeftOut {
    pub fn unless<T>(&mut self, what: &str, result: Result<T>) -> Result<Option<T>> {
        let is_ci = env::var("CI").as_deref() == Ok("true");
        let system = fs_err::read_to_string("/etc/os-release").unwrap_or_default();
        match result {
            Err(error) if !is_ci || ci_may_leave_out(&error, &system) => {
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

/// Only what the distribution does not offer. Debian 12 is known to offer everything.
fn ci_may_leave_out(error: &anyhow::Error, os_release: &str) -> bool {
    error.is::<NotOffered>() && !os_release.lines().any(|line| line == "VERSION_CODENAME=bookworm")
}

#[cfg(test)]
mod tests {
    use anyhow::anyhow;

    use super::*;

    #[test]
    fn a_package_that_is_unknown_or_virtual_is_not_offered() {
        let policy = "chromium:\n  Installed: (none)\n  Candidate: (none)\n  Version table:\n\
            wine64:\n  Installed: (none)\n  Candidate: 9.0~repack-4\n  Version table:\n";
        assert_eq!(candidate(policy, "wine64").as_deref(), Some("9.0~repack-4"));
        assert_eq!(candidate(policy, "chromium"), None);
        assert_eq!(candidate(policy, "wine"), None);
    }

    #[test]
    fn ci_leaves_out_only_what_is_not_offered_and_on_debian_12_nothing() {
        let other_version = anyhow!(NotOffered("it is at 6.0".into())).context("cannot install");
        assert!(ci_may_leave_out(&other_version, "ID=debian\nVERSION_CODENAME=trixie\n"));
        assert!(!ci_may_leave_out(&other_version, "ID=debian\nVERSION_CODENAME=bookworm\n"));
        assert!(!ci_may_leave_out(&anyhow!("no network"), "VERSION_CODENAME=trixie\n"));
    }
}
