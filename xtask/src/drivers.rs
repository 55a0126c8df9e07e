//! The real drivers that we test on, and how each is installed.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::shell::{apt, command, conda, install_once, root, set_up, succeeds, target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Driver {
    Intel,
    Pocl7,
    Pocl3,
    Rusticl,
}

/// The variables that select a driver.
pub type Environment = Vec<(&'static str, OsString)>;

const INTEL_PACKAGES: &str = "intel-opencl-rt==2026.2.1 intel-cmplr-lib-rt==2026.2.1";

const INTEL_TARGET: &str = "CL_CONFIG_CPU_TARGET_ARCH";

impl Driver {
    pub const ALL: [Driver; 4] = [Driver::Intel, Driver::Pocl7, Driver::Pocl3, Driver::Rusticl];

    pub fn name(self) -> &'static str {
        match self {
            Driver::Intel => "intel-cpu",
            Driver::Pocl7 => "pocl-7.1",
            Driver::Pocl3 => "pocl-3.1",
            Driver::Rusticl => "rusticl-22.3",
        }
    }

    pub fn folder(self) -> PathBuf {
        target().join("drivers").join(self.name())
    }

    pub fn baseline(self) -> PathBuf {
        root().join(format!("baselines/{}.csv", self.name()))
    }

    /// The cases whose faults come and go.
    pub fn flakes(self) -> Option<PathBuf> {
        Some(root().join(format!("baselines/{}-flakes.txt", self.name())))
            .filter(|path| path.exists())
    }

    /// The variables that its baseline was made with.
    pub fn settings(self) -> Environment {
        let setting = match self {
            // Its faults differ from one instruction set to the next. The user's own choice stands.
            Driver::Intel if has_avx2() && env::var_os(INTEL_TARGET).is_none() => {
                Some((INTEL_TARGET, "core-avx2"))
            }
            Driver::Rusticl => Some(("RUSTICL_ENABLE", "llvmpipe")),
            Driver::Intel | Driver::Pocl7 | Driver::Pocl3 => None,
        };
        setting.into_iter().map(|(name, value)| (name, value.into())).collect()
    }

    /// For runs that are not compared with its baseline.
    pub fn install_for_speed(self) -> Result<Environment> {
        // Otherwise PoCL compiles each kernel again for each group size.
        let setting =
            (self == Driver::Pocl7).then(|| ("POCL_WORK_GROUP_SPECIALIZATION", "0".into()));
        Ok(self.install()?.into_iter().chain(setting).collect())
    }

    pub fn install(self) -> Result<Environment> {
        let folder = self.folder();
        let vendors: PathBuf = match self {
            Driver::Intel => {
                install_once(&folder, INTEL_PACKAGES, || install_intel(&folder))?;
                folder.join("vendors")
            }
            Driver::Pocl7 => {
                conda(&folder, "pocl-cpu=7.1")?;
                folder.join("etc/OpenCL/vendors")
            }
            Driver::Pocl3 => packaged("pocl-opencl-icd", "3.1", "pocl.icd")?,
            Driver::Rusticl => packaged("mesa-opencl-icd", "22.3", "rusticl.icd")?,
        };
        Ok(self.settings().into_iter().chain([("OCL_ICD_VENDORS", vendors.into())]).collect())
    }
}

fn has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// A driver of Debian 12. Another version has other faults, so our baseline would not fit it.
fn packaged(package: &str, version: &str, icd: &str) -> Result<PathBuf> {
    apt(&[package])?;
    let found =
        crate::shell::output(command("dpkg-query --show --showformat=${Version}").arg(package))?;
    ensure!(
        found.starts_with(version),
        "{package} is at {found} here, and the baseline is for {version}"
    );
    Ok(Path::new("/etc/OpenCL/vendors").join(icd))
}

/// Unpacks Intel's own pip packages. `pip install` would lay them out differently on each system.
fn install_intel(folder: &Path) -> Result<()> {
    ensure!(
        cfg!(target_arch = "x86_64"),
        "Intel's runtime is for x86-64 only; install pocl-opencl-icd"
    );
    if !succeeds(&mut command("python3 -m pip --version")) {
        apt(&["python3-pip"])?;
    }
    let (library, vendors) = (folder.join("lib"), folder.join("vendors"));
    fs_err::create_dir_all(&library)?;
    fs_err::create_dir_all(&vendors)?;
    let (wheels, unpacked) = (tempfile::tempdir_in(folder)?, tempfile::tempdir_in(folder)?);
    set_up(
        command(&format!(
            "python3 -m pip download --quiet --only-binary=:all: {INTEL_PACKAGES} --dest"
        ))
        .arg(wheels.path()),
    )?;
    for wheel in fs_err::read_dir(wheels.path())? {
        set_up(command("python3 -m zipfile --extract").arg(wheel?.path()).arg(unpacked.path()))?;
    }
    for package in fs_err::read_dir(unpacked.path())? {
        for file in fs_err::read_dir(package?.path().join("data/lib")).into_iter().flatten() {
            let file = file?;
            fs_err::rename(file.path(), library.join(file.file_name()))?;
        }
    }
    Ok(fs_err::write(
        vendors.join("intel.icd"),
        format!("{}\n", library.join("libintelocl.so").display()),
    )?)
}
