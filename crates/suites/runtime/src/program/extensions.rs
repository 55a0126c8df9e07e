//! The macros of extensions, against the device's list.

use harness::cl::sys::*;
use harness::cl::{Info, Version, named, trace};
use harness::oracle::Allowed;
use harness::{Case, Result, Test};

use super::features::{definitions, reporter};
use super::{Declare, only_warn};

const SPEC: &str = "OpenCL C 6.12.1";

/// The `cl_khr_` extensions that change the language.
const LANGUAGE: &str = "3d_image_writes async_work_group_copy_fence byte_addressable_store \
    depth_images device_enqueue_local_arg_types extended_async_copies extended_bit_ops fp16 fp64 \
    gl_msaa_sharing global_int32_base_atomics global_int32_extended_atomics int64_base_atomics \
    int64_extended_atomics integer_dot_product kernel_clock local_int32_base_atomics \
    local_int32_extended_atomics mipmap_image mipmap_image_writes select_fprounding_mode \
    subgroup_ballot subgroup_clustered_reduce subgroup_extended_types subgroup_non_uniform_arithmetic \
    subgroup_non_uniform_vote subgroup_rotate subgroup_shuffle subgroup_shuffle_relative subgroups \
    work_group_uniform_arithmetic";

/// These add nothing to OpenCL C, but Khronos expects their macros too.
const CUSTOMARY: &str = "gl_depth_images srgb_image_writes subgroup_named_barrier";

const OTHERS: &str = "command_buffer command_buffer_multi_device command_buffer_mutable_dispatch \
    create_command_queue d3d10_sharing d3d11_sharing device_uuid dx9_media_sharing egl_event egl_image \
    expect_assume extended_versioning external_memory external_memory_android_hardware_buffer \
    external_memory_dma_buf external_memory_opaque_fd external_memory_win32 external_semaphore \
    external_semaphore_dx_fence external_semaphore_opaque_fd external_semaphore_sync_fd \
    external_semaphore_win32 gl_event gl_sharing icd icd_unloadable il_program image2d_from_buffer \
    initialize_memory pci_bus_info priority_hints semaphore spir spirv_extended_debug_info \
    spirv_linkonce_odr spirv_no_integer_wrap_decoration spirv_queries suggested_local_work_size \
    terminate_context throttle_hints unified_svm";

/// Those that OpenCL 3.1 made part of the core, whose macros say nothing about the list there.
fn is_core(name: &str, version: Version) -> bool {
    const IN_3_1: [&str; 6] = [
        "extended_bit_ops",
        "integer_dot_product",
        "subgroup_extended_types",
        "subgroup_rotate",
        "subgroup_shuffle",
        "subgroup_shuffle_relative",
    ];
    version >= Version(3, 1) && IN_3_1.iter().any(|core| name.strip_prefix("cl_khr_") == Some(core))
}

pub fn cases() -> Vec<Case> {
    let extension = |name: String, is_required: bool| {
        let pragmas = format!(
            "#ifdef {name}\n#pragma OPENCL EXTENSION {name} : enable\n\
             #pragma OPENCL EXTENSION {name} : disable\n#endif\n"
        );
        let source = reporter(&pragmas, std::slice::from_ref(&name));
        Case::new(format!("program.extension_macro.{name}"), SPEC, move |t| {
            agree(t, &name, is_required)
        })
        .family("program.extension_macro")
        .needing_source()
        .program(source)
    };
    let khronos = |names: &'static str, is_required: bool| {
        names.split_whitespace().map(move |name| extension(format!("cl_khr_{name}"), is_required))
    };
    let others = [
        extension("cles_khr_int64".into(), false),
        Case::new("program.extension_names", "API 4.2", names),
    ];
    let all = khronos(LANGUAGE, true).chain(khronos(CUSTOMARY, false)).chain(others);
    all.map(|case| case.claiming("compiler_defines_for_extensions")).collect()
}

fn agree(t: &Test<'_>, name: &str, is_required: bool) -> Result {
    let (found, is_listed) =
        (definitions(t, 1)?, trace::resting_on(|| t.device.has_extension(name))?);
    let what = format!("whether {name} is defined, going by CL_DEVICE_EXTENSIONS");
    let verdict = t.expect(what, &found, Allowed::exactly(is_listed.into()));
    match is_required && (is_listed || !is_core(name, t.version)) {
        true => verdict,
        false => only_warn("the specification does not tie this macro to the list", verdict),
    }
}

/// A name that is strange to us may come from a later specification, so it is only a warning.
fn names(t: &Test<'_>) -> Result {
    let list = t.device.info_list::<u8>(named!(CL_DEVICE_EXTENSIONS))?;
    let last = list.values().len().saturating_sub(1);
    let is_allowed = |index: usize| match index == last {
        true => Some(Allowed::exactly(0)),
        false => Some(Allowed::between(b' ', b'~')),
    };
    t.expect_each("CL_DEVICE_EXTENSIONS", &list, is_allowed, |index| format!("byte {index}"))?;
    for name in String::from_utf8_lossy(&list.values()[..last]).split_whitespace() {
        let is_sound = match name.splitn(3, '_').collect::<Vec<&str>>()[..] {
            ["cl", "khr", rest] => [LANGUAGE, CUSTOMARY, OTHERS]
                .iter()
                .any(|known| known.split(' ').any(|one| one == rest)),
            ["cles", "khr", "int64"] => t.is_embedded()?,
            ["cl", vendor, rest] => !vendor.is_empty() && !rest.is_empty(),
            _ => false,
        };
        if !is_sound {
            t.warn(format!(
                "{name} is neither a Khronos extension for this profile nor cl_VENDOR_NAME"
            ));
        }
    }
    Ok(())
}
