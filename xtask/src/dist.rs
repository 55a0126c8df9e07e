//! `cargo xtask dist`: archives for Linux and Windows, and a Debian package.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::shell::{LeftOut, apt, build, command, output, root, set_up, target};
use crate::{gl_bridge, windows};

const VERSION: &str = env!("CARGO_PKG_VERSION");

const DOCUMENTS: [&str; 7] =
    ["README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE", "docs", "examples", "baselines"];

pub fn dist() -> Result<()> {
    apt(&["zip", "dpkg-dev"])?;
    let (out, stage) = (target().join("dist"), tempfile::tempdir()?);
    fs_err::create_dir_all(&out)?;
    let built = build("-p clproof -p clproof-gl-bridge")?;
    let clproof = built.join("clproof");
    let manuals = stage.path().join("manuals");
    set_up(Command::new(&clproof).arg("manuals").arg(&manuals))?;

    let name = format!("clproof-{VERSION}-{}-linux", std::env::consts::ARCH);
    let files = [clproof.clone(), built.join(gl_bridge::LIBRARY), manuals.join(".")];
    gather(&stage.path().join(&name), files)?;
    let archive = out.join(format!("{name}.tar.gz"));
    let mut tar = command("tar --create --gzip --owner=0 --group=0 --file");
    set_up(tar.arg(&archive).arg(&name).current_dir(&stage))?;
    let mut made = vec![archive, debian(&clproof, &manuals, stage.path(), &out)?];

    let mut left_out = LeftOut::default();
    if let Some(toolchain) = left_out.unless("the archive for Windows", windows::toolchain())? {
        set_up(&mut toolchain.cargo("build", "--release -p clproof"))?;
        let name = format!("clproof-{VERSION}-x86_64-windows");
        let files =
            [windows::built().join("clproof.exe"), manuals.join("completions/_clproof.ps1")];
        gather(&stage.path().join(&name), files)?;
        set_up(command("zip --quiet --recurse-paths new.zip").arg(&name).current_dir(&stage))?;
        made.push(out.join(format!("{name}.zip")));
        fs_err::copy(stage.path().join("new.zip"), &made[2])?;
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

fn debian(clproof: &Path, manuals: &Path, stage: &Path, out: &Path) -> Result<PathBuf> {
    let package = stage.join("debian/clproof");
    let (share, completions) = (package.join("usr/share"), manuals.join("completions"));
    copy(&package.join("usr/bin"), [clproof.into()])?;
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

    // dpkg-shlibdeps wants to stand in a source package, however empty.
    fs_err::write(stage.join("debian/control"), "")?;
    let libraries = output(
        command("dpkg-shlibdeps -O").arg(package.join("usr/bin/clproof")).current_dir(stage),
    )?;
    let depends = libraries.trim().trim_start_matches("shlibs:Depends=");
    let architecture = output(&mut command("dpkg --print-architecture"))?.trim().to_owned();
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
