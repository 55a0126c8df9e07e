//! Every module is valid, for both sizes of address.

use std::process::Command;

/// `spirv-val` knows OpenCL's rules up to SPIR-V 1.2, and none of the capabilities that extensions
/// of OpenCL allow. Other modules are held to the rules of SPIR-V alone.
fn environment(case: &harness::Case, module: &[u8]) -> String {
    let is_extended = |need: &harness::Requirement| {
        matches!(need, harness::Requirement::Extension("cl_khr_fp16"))
    };
    match module[5] {
        minor if minor > 2 || case.requires.iter().any(is_extended) => format!("spv1.{minor}"),
        _ => "opencl2.2".into(),
    }
}

#[test]
#[cfg_attr(windows, ignore = "it needs spirv-val")]
fn every_module_passes_spirv_val() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut complaints) = (folder.path().join("module.spv"), Vec::<String>::new());
    for case in crate::cases() {
        assert!(!case.modules.is_empty(), "{} has no module", case.name);
        for (module, address_bits) in case.modules.iter().flat_map(|m| [(m, 32), (m, 64)]) {
            let bytes = module.bytes(address_bits);
            fs_err::write(&path, &bytes).unwrap();
            let output = Command::new("spirv-val")
                .args(["--target-env", &environment(&case, &bytes)])
                .arg(&path)
                .output()
                .expect("spirv-val, of spirv-tools, is installed");
            if !output.status.success() {
                let said = String::from_utf8_lossy(&output.stderr);
                complaints.push(format!("{}, {address_bits} bits: {said}", case.name));
            }
        }
    }
    assert!(complaints.is_empty(), "{}", complaints.concat());
}
