//! The real drivers that we test on, and how each is installed. Each has a folder of its own, so
//! none becomes a driver of the machine.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::shell::{
    NotOffered, apt, apt_update, command, conda, install_once, offered, root, set_up, succeeds,
    target,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Driver {
    Intel,
    Pocl7,
    Pocl3,
    Rusticl,
}

/// The variables that select a driver.
pub type Environment = Vec<(&'static str, OsString)>;

/// A driver of Debian 12. Another version has other faults, so our baseline would not fit it.
struct Packaged {
    /// These are unpacked. Installed, they would serve every program on the machine.
    packages: &'static [&'static str],
    /// Debian replaces a package's revisions, so this is only how the version starts.
    version: &'static str,
    library: &'static str,
    /// What the packages depend on. None of it is a driver.
    needs: &'static [&'static str],
}

const POCL_3: Packaged = Packaged {
    packages: &["libpocl2", "libpocl2-common"],
    version: "3.1-",
    library: "libpocl.so.2",
    needs: &["ocl-icd-libopencl1", "clang-15", "libhwloc15"],
};

const RUSTICL: Packaged = Packaged {
    packages: &["mesa-opencl-icd"],
    version: "22.3.",
    library: "libRusticlOpenCL.so.1",
    needs: &[
        "ocl-icd-libopencl1",
        "libclc-15",
        "libclang-cpp15",
        "libllvmspirvlib15",
        "libgl1-mesa-dri",
    ],
};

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

    /// The exact packages of a driver that is not Debian's.
    fn pins(self) -> PathBuf {
        root().join(format!("xtask/pins/{}.txt", self.name()))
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
        match self {
            Driver::Intel => install_once(&folder, &fs_err::read_to_string(self.pins())?, || {
                install_intel(&folder, &self.pins())
            })?,
            Driver::Pocl7 => conda(&folder, &fs_err::read_to_string(self.pins())?)?,
            Driver::Pocl3 => POCL_3.install(&folder, self.name())?,
            Driver::Rusticl => RUSTICL.install(&folder, self.name())?,
        }
        let vendors =
            folder.join(if self == Driver::Pocl7 { "etc/OpenCL/vendors" } else { "vendors" });
        // A loader puts the drivers of `OCL_ICD_FILENAMES` first, and oneAPI's scripts set it.
        let only = [("OCL_ICD_VENDORS", vendors.into()), ("OCL_ICD_FILENAMES", OsString::new())];
        Ok(self.settings().into_iter().chain(only).collect())
    }
}

fn has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

impl Packaged {
    fn install(&self, folder: &Path, name: &str) -> Result<()> {
        install_once(folder, name, || self.unpack(folder))?;
        // Each time, since CI may keep the folder and start from a bare system.
        apt(self.needs)
    }

    fn unpack(&self, folder: &Path) -> Result<()> {
        for (package, found) in self.packages.iter().zip(offered(self.packages)?) {
            self.check(package, found.as_deref())?;
        }
        apt_update()?;
        let downloads = tempfile::tempdir()?;
        set_up(command("apt-get -qq download").args(self.packages).current_dir(&downloads))?;
        fs_err::create_dir_all(folder)?;
        for package in fs_err::read_dir(downloads.path())? {
            set_up(command("dpkg-deb --extract").arg(package?.path()).arg(folder))?;
        }
        let libraries = folder.join(format!("usr/lib/{}-linux-gnu", env::consts::ARCH));
        write_icd(folder, &libraries.join(self.library))
    }

    fn check(&self, package: &str, found: Option<&str>) -> Result<()> {
        let wanted = self.version.trim_end_matches(['-', '.']);
        ensure!(
            found.is_some_and(|found| found.starts_with(self.version)),
            NotOffered(format!(
                "the baseline is for {package} {wanted}, and this system has {}",
                found.unwrap_or("no such package")
            ))
        );
        Ok(())
    }
}

fn write_icd(folder: &Path, library: &Path) -> Result<()> {
    fs_err::create_dir_all(folder.join("vendors"))?;
    Ok(fs_err::write(folder.join("vendors/driver.icd"), format!("{}\n", library.display()))?)
}

/// Unpacks Intel's own pip packages. `pip install` would lay them out differently on each system.
fn install_intel(folder: &Path, pins: &Path) -> Result<()> {
    ensure!(
        cfg!(target_arch = "x86_64"),
        "Intel's runtime is for x86-64 only; install pocl-opencl-icd"
    );
    if !succeeds(&mut command("python3 -m pip --version")) {
        apt(&["python3-pip"])?;
    }
    let library = folder.join("lib");
    fs_err::create_dir_all(&library)?;
    let (wheels, unpacked) = (tempfile::tempdir_in(folder)?, tempfile::tempdir_in(folder)?);
    set_up(
        command("python3 -m pip download --quiet --only-binary=:all: --require-hashes --no-deps")
            .arg("--requirement")
            .arg(pins)
            .arg("--dest")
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
    write_icd(folder, &library.join("libintelocl.so"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_version_is_not_offered() {
        assert!(POCL_3.check("libpocl2", Some("3.1-3+deb12u1")).is_ok());
        for found in [Some("3.10-1"), Some("1.8-3"), None] {
            assert!(POCL_3.check("libpocl2", found).unwrap_err().is::<NotOffered>());
        }
    }

    #[test]
    fn every_download_is_pinned() {
        for (driver, form) in [
            (Driver::Intel, r"^[\w-]+==[\d.]+ --hash=sha256:[0-9a-f]{64}$"),
            (Driver::Pocl7, r"^[\w.-]+=[\d.]+=\w+$"),
        ] {
            let (form, pins) =
                (regex::Regex::new(form).unwrap(), fs_err::read_to_string(driver.pins()).unwrap());
            for line in pins.lines().filter(|line| !line.starts_with('#')) {
                assert!(form.is_match(line), "{line}");
            }
        }
    }
}
