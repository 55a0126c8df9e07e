//! `cargo xtask dist`: archives for Linux and Windows, and Debian packages.

use std::env::consts::ARCH;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::cross::Toolchain;
use crate::glibc::{self, OLDEST};
use crate::shell::{LeftOut, apt, command, root, say, set_up, target};
use crate::{gl_bridge, windows};

const VERSION: &str = env!("CARGO_PKG_VERSION");

const DOCUMENTS: [&str; 7] =
    ["README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE", "docs", "examples", "baselines"];

/// An architecture of Linux, by the name that each tool has for it.
struct Linux {
    name: &'static str,
    triple: &'static str,
    debian: &'static str,
    conda: &'static str,
}

const LINUXES: [Linux; 2] = [
    Linux {
        name: "x86_64",
        triple: "x86_64-unknown-linux-gnu",
        debian: "amd64",
        conda: "linux-64",
    },
    Linux {
        name: "aarch64",
        triple: "aarch64-unknown-linux-gnu",
        debian: "arm64",
        conda: "linux-aarch64",
    },
];

/// The program and the GL bridge.
struct Built {
    files: [PathBuf; 2],
    glibc: glibc::Minor,
}

impl Linux {
    fn toolchain(&self) -> Result<Toolchain> {
        if self.name != ARCH {
            let gcc = format!("gcc-{}-linux-gnu", self.name.replace('_', "-"));
            apt(&[&gcc, &format!("libc6-dev-{}-cross", self.debian)])?;
        }
        Toolchain::install(self.triple, "cross")
    }

    fn build(&self, toolchain: &Toolchain, left_out: &mut LeftOut) -> Result<Built> {
        let what = format!("support for glibc 2.{OLDEST} on {}", self.name);
        let sysroot = left_out.unless(&what, glibc::install(self.name, self.conda))?;
        let linker =
            format!("CARGO_TARGET_{}_LINKER", self.triple.replace('-', "_").to_uppercase());
        set_up(
            toolchain
                .cargo("build", "--release -p clproof -p clproof-gl-bridge")
                .env(linker, format!("{}-linux-gnu-gcc", self.name))
                .envs(sysroot.iter().map(|root| ("CARGO_ENCODED_RUSTFLAGS", glibc::flags(root)))),
        )?;
        let files = ["clproof", gl_bridge::LIBRARY].map(|name| toolchain.built().join(name));
        let glibc = glibc::needed_by(&files)?;
        let needs = format!("the build for {} needs glibc 2.{glibc}", self.name);
        ensure!(sysroot.is_none() || glibc <= OLDEST, "{needs}, but must run on 2.{OLDEST}");
        say(&needs);
        Ok(Built { files, glibc })
    }
}

pub fn dist() -> Result<()> {
    apt(&["zip", "binutils"])?;
    let (out, stage) = (target().join("dist"), tempfile::tempdir()?);
    fs_err::create_dir_all(&out)?;
    let (mut made, mut left_out) = (Vec::new(), LeftOut::default());
    let manuals = stage.path().join("manuals");

    // This machine's own comes first, since its program writes the manuals.
    let own = LINUXES.iter().find(|it| it.name == ARCH).context("this needs x86-64 or AArch64")?;
    for linux in [own].into_iter().chain(LINUXES.iter().filter(|it| it.name != ARCH)) {
        let what = format!("the archive for {} Linux", linux.name);
        let Some(toolchain) = left_out.unless(&what, linux.toolchain())? else { continue };
        let built = linux.build(&toolchain, &mut left_out)?;
        if linux.name == ARCH {
            set_up(Command::new(&built.files[0]).arg("manuals").arg(&manuals))?;
        }
        let name = format!("clproof-{VERSION}-{}-linux", linux.name);
        gather(&stage.path().join(&name), built.files.iter().cloned().chain([manuals.join(".")]))?;
        let archive = out.join(format!("{name}.tar.gz"));
        let mut tar = command("tar --create --gzip --owner=0 --group=0 --file");
        set_up(tar.arg(&archive).arg(&name).current_dir(&stage))?;
        made.extend([archive, debian(linux.debian, &built, &manuals, stage.path(), &out)?]);
    }

    if let Some(toolchain) = left_out.unless("the archive for Windows", windows::toolchain())? {
        set_up(&mut toolchain.cargo("build", "--release -p clproof"))?;
        let name = format!("clproof-{VERSION}-x86_64-windows");
        let files =
            [toolchain.built().join("clproof.exe"), manuals.join("completions/_clproof.ps1")];
        gather(&stage.path().join(&name), files)?;
        set_up(command("zip --quiet --recurse-paths new.zip").arg(&name).current_dir(&stage))?;
        let archive = out.join(format!("{name}.zip"));
        fs_err::copy(stage.path().join("new.zip"), &archive)?;
        made.push(archive);
    }
    left_out.report();
    made.iter().for_each(|path| println!("{}", path.display()));
    Ok(())
}

fn copy(folder: &Path, files: impl IntoIterator<Item = PathBuf>) -> Result<()> {
    fs_err::create_dir_all(folder)?;
    set_up(command("cp --recursive").args(files).arg(folder))
}

/// Copies `files` and the documents.
fn gather(folder: &Path, files: impl IntoIterator<Item = PathBuf>) -> Result<()> {
    copy(folder, files.into_iter().chain(DOCUMENTS.map(|name| root().join(name))))
}

fn debian(
    architecture: &str,
    built: &Built,
    manuals: &Path,
    stage: &Path,
    out: &Path,
) -> Result<PathBuf> {
    let package = stage.join(architecture);
    let (share, completions) = (package.join("usr/share"), manuals.join("completions"));
    copy(&package.join("usr/bin"), [built.files[0].clone()])?;
    gather(&share.join("doc/clproof"), [])?;
    copy(&share.join("man/man1"), [manuals.join("man/.")])?;
    set_up(command("gzip --best --no-name --recursive").arg(share.join("man")))?;
    for (made, installed) in [
        (completions.join("clproof.bash"), "bash-completion/completions/clproof"),
        (completions.join("_clproof"), "zsh/vendor-completions/_clproof"),
        (completions.join("clproof.fish"), "fish/vendor_completions.d/clproof.fish"),
        (root().join("LICENSE-MIT"), "doc/clproof/copyright"),
    ] {
        set_up(command("install -D --mode=644").arg(made).arg(share.join(installed)))?;
    }

    let depends = format!("libc6 (>= 2.{}), libgcc-s1 | libgcc1", built.glibc);
    let control = format!(
        "Package: clproof\nVersion: {VERSION}\nArchitecture: {architecture}\n\
         Maintainer: The clproof authors\nSection: devel\nPriority: optional\n\
         Depends: {depends}\nRecommends: ocl-icd-libopencl1 | libopencl1\n\
         Description: conformance suite for OpenCL drivers\n \
         Tells whether a driver does what the specification says, and writes\n \
         a small C program for each fault that it finds.\n"
    );
    fs_err::create_dir(package.join("DEBIAN"))?;
    fs_err::write(package.join("DEBIAN/control"), control)?;
    set_up(command("chmod --recursive u=rwX,go=rX").arg(&package))?;
    let deb = out.join(format!("clproof_{VERSION}_{architecture}.deb"));
    set_up(command("dpkg-deb --root-owner-group --build").arg(&package).arg(&deb))?;
    Ok(deb)
}
