//! The macros of extensions, against the device's list.

use harness::cl::sys::*;
use harness::cl::{Info, Version, named, trace};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::feature_macros::{definitions, reporter};

const LISTED_IS_DEFINED: Rule = Rule {
    id: "program.extension_macro.listed",
    text: "If a device lists an extension that changes OpenCL C, the compiler defines its macro.",
    section: opencl_c("preprocessor-directives-for-optional-extensions"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const UNLISTED_IS_UNDEFINED: Rule = Rule {
    id: "program.extension_macro.unlisted",
    text: "If a device does not list an extension that changes OpenCL C, its macro is undefined.",
    khronos: Khronos::Not,
    ..LISTED_IS_DEFINED
};

const CUSTOMARY_IS_DEFINED: Rule = Rule {
    id: "program.extension_macro.customary",
    text: "A few listed extensions have a macro by custom, though they add nothing to OpenCL C.",
    binds: Binds::Never,
    khronos: Khronos::Only,
    ..LISTED_IS_DEFINED
};

const NO_STRAY_MACRO: Rule = Rule {
    id: "program.extension_macro.stray",
    text: "An unlisted extension has no macro, even if it adds nothing to OpenCL C or has become \
           part of the core.",
    binds: Binds::Never,
    ..UNLISTED_IS_UNDEFINED
};

const LIST_IS_TEXT: Rule = Rule {
    id: "program.extension_names.text",
    text: "CL_DEVICE_EXTENSIONS is printable names with spaces between them, and ends in one NUL.",
    section: api("CL_DEVICE_EXTENSIONS"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const NAME_IS_KNOWN: Rule = Rule {
    id: "program.extension_names.known",
    text: "Each extension is a known one of Khronos or has the form cl_VENDOR_NAME, though an \
           unknown name may come from a later specification.",
    section: api("naming-convention-for-optional-extensions"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const KHRONOS_KNOWS_NAME: Rule = Rule {
    id: "program.extension_names.known_to_khronos",
    text: "A device lists no cl_khr_ extension that the Khronos suite does not know yet, though \
           the specification has it.",
    ..NAME_IS_KNOWN
};

/// The Khronos suite fails a device that lists one of these.
const UNKNOWN_TO_KHRONOS: [&str; 3] = [
    "cl_khr_async_work_group_copy_fence",
    "cl_khr_spirv_extended_debug_info",
    "cl_khr_work_group_uniform_arithmetic",
];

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

/// The other `cl_khr_` extensions.
const OTHERS: &str = "command_buffer command_buffer_multi_device command_buffer_mutable_dispatch \
    create_command_queue d3d10_sharing d3d11_sharing device_uuid dx9_media_sharing egl_event egl_image \
    expect_assume extended_versioning external_memory external_memory_android_hardware_buffer \
    external_memory_dma_buf external_memory_opaque_fd external_memory_win32 external_semaphore \
    external_semaphore_dx_fence external_semaphore_opaque_fd external_semaphore_sync_fd \
    external_semaphore_win32 gl_event gl_sharing icd icd_unloadable il_program image2d_from_buffer \
    initialize_memory pci_bus_info priority_hints semaphore spir spirv_extended_debug_info \
    spirv_linkonce_odr spirv_no_integer_wrap_decoration spirv_queries suggested_local_work_size \
    terminate_context throttle_hints unified_svm";

/// Drafts and withdrawn extensions, which the Khronos suite accepts.
const OUTSIDE_THE_SPECIFICATION: &str =
    "command_buffer_mutable_memory_commands cooperative_matrix external_memory_dx";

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
    let khr = |name: &str| format!("cl_khr_{name}");
    let required = LANGUAGE.split_whitespace().map(|name| extension(khr(name), LISTED_IS_DEFINED));
    let customary = CUSTOMARY.split_whitespace().map(khr).chain(["cles_khr_int64".into()]);
    let customary = customary.map(|name| extension(name, CUSTOMARY_IS_DEFINED));
    let names = Case::new("program.extension_names", LIST_IS_TEXT, names)
        .about("Checks each byte and each name of CL_DEVICE_EXTENSIONS.")
        .also([NAME_IS_KNOWN, KHRONOS_KNOWS_NAME]);
    let all = required.chain(customary).chain([names]);
    all.map(|case| case.khronos("test_compiler:compiler_defines_for_extensions")).collect()
}

/// `if_listed` is the rule for a device that lists the extension.
#[track_caller]
fn extension(name: String, if_listed: Rule) -> Case {
    let pragmas = format!(
        "#ifdef {name}\n#pragma OPENCL EXTENSION {name} : enable\n\
         #pragma OPENCL EXTENSION {name} : disable\n#endif\n"
    );
    let source = reporter(&pragmas, std::slice::from_ref(&name));
    let about = format!("Compares the macro {name} with CL_DEVICE_EXTENSIONS.");
    Case::new(format!("program.extension_macro.{name}"), if_listed, move |t| {
        agree(t, &name, if_listed)
    })
    .about(about)
    .also((if_listed == LISTED_IS_DEFINED).then_some(UNLISTED_IS_UNDEFINED))
    .also([NO_STRAY_MACRO])
    .family("program.extension_macro")
    .needing_source()
    .program(source)
}

fn agree(t: &Test<'_>, name: &str, if_listed: Rule) -> Result {
    let (found, is_listed) =
        (definitions(t, 1)?, trace::resting_on(|| t.device.has_extension(name))?);
    let rule = match is_listed {
        true => if_listed,
        false if if_listed == CUSTOMARY_IS_DEFINED || is_core(name, t.version) => NO_STRAY_MACRO,
        false => UNLISTED_IS_UNDEFINED,
    };
    let listing = if is_listed { "lists it" } else { "does not list it" };
    let what = format!("defined({name}) in a kernel, where CL_DEVICE_EXTENSIONS {listing}");
    t.under(&rule, || t.expect(what, &found, Allowed::exactly(is_listed.into())))
}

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
            ["cl", "khr", rest] => [LANGUAGE, CUSTOMARY, OTHERS, OUTSIDE_THE_SPECIFICATION]
                .iter()
                .any(|known| known.split(' ').any(|one| one == rest)),
            ["cles", "khr", "int64"] => t.is_embedded()?,
            ["cl", vendor, rest] => !vendor.is_empty() && !rest.is_empty(),
            _ => false,
        };
        if UNKNOWN_TO_KHRONOS.contains(&name) {
            t.broke(&KHRONOS_KNOWS_NAME, format!("the Khronos suite does not know {name}"));
        }
        if !is_sound {
            t.broke(
                &NAME_IS_KNOWN,
                format!(
                    "{name} is neither a Khronos extension for this profile nor cl_VENDOR_NAME"
                ),
            );
        }
    }
    Ok(())
}
