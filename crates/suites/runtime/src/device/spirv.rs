//! The SPIR-V queries must list what the device's features require, and what defines each
//! capability.

use std::ffi::{CStr, c_char};

use fixtures::arguments::declared;
use fixtures::features::*;
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Host, Info, Version, named, trace};
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Test};

const DEMANDED: Rule = Rule {
    id: "device.spirv.requirements",
    text: "The SPIR-V queries list each instruction set, extension and capability that the \
           device's features and extensions require.",
    section: spirv_env("required-capabilities"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const UNIFORM_DECORATION: Rule = Rule {
    id: "device.spirv.uniform_decoration",
    text: "A device that takes SPIR-V 1.6 lists the capability UniformDecoration.",
    section: spirv_env("required-capabilities"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const DEPENDENCIES: Rule = Rule {
    id: "device.spirv.dependencies",
    text: "Each listed SPIR-V capability comes with a version or an extension that defines it.",
    section: api("CL_DEVICE_SPIRV_CAPABILITIES_KHR"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const VERY_VERSION: Rule = Rule {
    id: "device.spirv.dependencies.very_version",
    text: "The SPIR-V version that first defined a listed capability is listed, and not only a \
        later one.",
    binds: Binds::Never,
    khronos: Khronos::Only,
    ..DEPENDENCIES
};

const CAPABILITIES: &str = include_str!("spirv_capabilities.tsv");

/// What an extension demands: capabilities, `SPV_` extensions and `OpenCL.` instruction sets.
const OF_EXTENSIONS: &[(&str, &str)] = &[
    ("cl_khr_expect_assume", "SPV_KHR_expect_assume ExpectAssumeKHR"),
    ("cl_khr_extended_bit_ops", "SPV_KHR_bit_instructions BitInstructions"),
    ("cl_khr_fp16", "Float16"),
    ("cl_khr_fp64", "Float64"),
    ("cl_khr_int64_base_atomics", "Int64Atomics"),
    ("cl_khr_int64_extended_atomics", "Int64Atomics"),
    (DOT_PRODUCT, "SPV_KHR_integer_dot_product DotProduct DotProductInput4x8BitPacked"),
    ("cl_khr_kernel_clock", "SPV_KHR_shader_clock ShaderClockKHR"),
    ("cl_khr_mipmap_image_writes", "ImageMipmap"),
    ("cl_khr_spirv_extended_debug_info", "OpenCL.DebugInfo.100"),
    ("cl_khr_spirv_linkonce_odr", "SPV_KHR_linkonce_odr"),
    ("cl_khr_spirv_no_integer_wrap_decoration", "SPV_KHR_no_integer_wrap_decoration"),
    ("cl_khr_subgroup_ballot", "GroupNonUniformBallot"),
    ("cl_khr_subgroup_clustered_reduce", "GroupNonUniformClustered"),
    ("cl_khr_subgroup_named_barrier", "NamedBarrier"),
    ("cl_khr_subgroup_non_uniform_arithmetic", "GroupNonUniformArithmetic"),
    ("cl_khr_subgroup_non_uniform_vote", "GroupNonUniform GroupNonUniformVote"),
    ("cl_khr_subgroup_rotate", "SPV_KHR_subgroup_rotate GroupNonUniformRotateKHR"),
    ("cl_khr_subgroup_shuffle", "GroupNonUniformShuffle"),
    ("cl_khr_subgroup_shuffle_relative", "GroupNonUniformShuffleRelative"),
    (
        "cl_khr_work_group_uniform_arithmetic",
        "SPV_KHR_uniform_group_instructions GroupUniformArithmeticKHR",
    ),
    ("cl_intel_bfloat16_conversions", "SPV_INTEL_bfloat16_conversion BFloat16ConversionINTEL"),
    (
        "cl_intel_spirv_device_side_avc_motion_estimation",
        "SPV_INTEL_device_side_avc_motion_estimation SubgroupAvcMotionEstimationINTEL \
         SubgroupAvcMotionEstimationIntraINTEL SubgroupAvcMotionEstimationChromaINTEL",
    ),
    ("cl_intel_spirv_media_block_io", "SPV_INTEL_media_block_io SubgroupImageMediaBlockIOINTEL"),
    (
        "cl_intel_spirv_subgroups",
        "SPV_INTEL_subgroups SubgroupShuffleINTEL SubgroupBufferBlockIOINTEL \
         SubgroupImageBlockIOINTEL",
    ),
    ("cl_intel_split_work_group_barrier", "SPV_INTEL_split_barrier SplitBarrierEXT"),
    (
        "cl_intel_subgroup_buffer_prefetch",
        "SPV_INTEL_subgroup_buffer_prefetch SubgroupBufferPrefetchINTEL",
    ),
];

const DOT_PRODUCT: &str = "cl_khr_integer_dot_product";

const OF_FEATURES: &[(Requirement, &str)] = &[
    (Requirement::Int64, "Int64"),
    (Requirement::Images, "ImageBasic LiteralSampler Sampled1D Image1D SampledBuffer ImageBuffer"),
    (READ_WRITE_IMAGES, "ImageReadWrite"),
    (GENERIC_SPACE, "GenericPointer"),
    (SUB_GROUPS, "Groups"),
    (Requirement::WorkGroupCollectives, "Groups"),
    (PIPES, "Pipes"),
    (DEVICE_QUEUES, "DeviceEnqueue"),
    (Requirement::VectorDotProduct, "DotProductInput4x8Bit"),
];

/// The queries of `cl_ext_float_atomics` by width, and its bits for global and local memory.
const FLOAT_ATOMICS: [(u32, cl_device_info); 3] = [(32, 0x4231), (64, 0x4232), (16, 0x4233)];
const ATOMIC_ADD: cl_bitfield = 0x2_0002;
const ATOMIC_MIN_MAX: cl_bitfield = 0x4_0004;

pub fn cases() -> Vec<Case> {
    let cases = [
        Case::new("device.spirv.requirements", DEMANDED, requirements)
            .about("Looks in the SPIR-V queries for all that the device's features require.")
            .also([UNIFORM_DECORATION])
            .khronos("test_api:spirv_query_requirements"),
        Case::new("device.spirv.dependencies", DEPENDENCIES, dependencies)
            .about("Looks for the version or extension behind each listed SPIR-V capability.")
            .also([VERY_VERSION])
            .khronos("test_api:spirv_query_dependencies"),
    ];
    let queries = Requirement::Extension("cl_khr_spirv_queries");
    cases.map(|case| case.family("device.spirv").requires([queries])).into()
}

/// Each capability's number and name, and what may bring it.
fn known() -> impl Iterator<Item = (cl_uint, &'static str, Vec<&'static str>)> {
    CAPABILITIES.lines().filter(|line| !line.starts_with('#')).filter_map(|line| {
        let mut words = line.split_whitespace();
        Some((words.next()?.parse().ok()?, words.next()?, words.collect()))
    })
}

/// The strings of an answer that is an array of pointers.
fn strings(pointers: &[usize]) -> Vec<String> {
    // SAFETY: the driver keeps a string at each of them.
    let string = |pointer: &usize| unsafe { CStr::from_ptr(*pointer as *const c_char) };
    let pointers = pointers.iter().filter(|pointer| **pointer != 0);
    pointers.map(|pointer| string(pointer).to_string_lossy().into_owned()).collect()
}

/// Every version, instruction set, extension and known capability that the device lists.
fn listed(t: &Test<'_>) -> Result<Vec<String>> {
    let mut names: Vec<String> = Vec::new();
    if t.has(IL_QUERIES)? {
        names.extend(
            t.device.text(named!(CL_DEVICE_IL_VERSION))?.split_whitespace().map(Into::into),
        );
    }
    for (query, is_of_extensions) in [
        (named!(CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR), false),
        (named!(CL_DEVICE_SPIRV_EXTENSIONS_KHR), true),
    ] {
        // A name in the wrong list does not count.
        let found = strings(t.device.info_list(declared(query))?.values()).into_iter();
        names.extend(found.filter(|name| name.starts_with("SPV_") == is_of_extensions));
    }
    let numbers: Host<cl_uint> =
        t.device.info_list(declared(named!(CL_DEVICE_SPIRV_CAPABILITIES_KHR)))?;
    let capabilities = known().filter(|(number, ..)| numbers.values().contains(number));
    names.extend(capabilities.map(|(_, name, _)| name.into()));
    Ok(names)
}

/// Whether the device lists a name of any kind, in C.
fn spell_listed(name: &str) -> String {
    trace::declaration(include_str!("spirv.c"));
    match known().find(|(_, own, _)| *own == name) {
        Some((number, ..)) => format!("has_capability({number})"),
        None => format!("has_spirv(\"{name}\")"),
    }
}

fn demanded(t: &Test<'_>, listed: &[String]) -> Result<Vec<String>> {
    let has_version = |version: &str| listed.iter().any(|name| name == version);
    let mut demands = vec!["OpenCL.std Addresses Float16Buffer Int16 Int8 Kernel Linkage Vector16"];
    let of_extensions =
        OF_EXTENSIONS.iter().map(|&(name, all)| (Requirement::Extension(name), all));
    for (feature, names) in of_extensions.chain(OF_FEATURES.iter().copied()) {
        demands.extend(t.has(feature)?.then_some(names));
    }
    let is_2_2 = t.version == Version(2, 2);
    if has_version("SPIR-V_1.1") {
        let dispatches = is_2_2 || (t.version >= Version(3, 0) && t.has(SUB_GROUPS)?);
        demands.extend(dispatches.then_some("SubgroupDispatch"));
        demands.extend(is_2_2.then_some("PipeStorage"));
    }
    let mut names: Vec<String> =
        demands.iter().flat_map(|names| names.split(' ')).map(Into::into).collect();
    if t.has(Requirement::Extension("cl_ext_float_atomics"))? {
        for (width, value) in FLOAT_ATOMICS {
            let query = Named { value, name: "a query of cl_ext_float_atomics" };
            let bits: cl_bitfield = trace::unless_at_fault(|| t.device.get(query))?;
            if bits & ATOMIC_ADD != 0 {
                let kind = if width == 16 { "float16" } else { "float" };
                names.push(format!("SPV_EXT_shader_atomic_{kind}_add"));
                names.push(format!("AtomicFloat{width}AddEXT"));
            }
            if bits & ATOMIC_MIN_MAX != 0 {
                names.push("SPV_EXT_shader_atomic_float_min_max".into());
                names.push(format!("AtomicFloat{width}MinMaxEXT"));
            }
        }
    }
    names.sort();
    names.dedup();
    Ok(names)
}

fn requirements(t: &Test<'_>) -> Result {
    let listed = listed(t)?;
    let has = |name: &str| listed.iter().any(|own| own == name);
    for name in demanded(t, &listed)? {
        t.variant(&name, || {
            let complaint = format!(
                "the device's features demand {name}, which its SPIR-V queries do not list"
            );
            t.expect_that(complaint, has(&name), || spell_listed(&name))
        })?;
    }
    if has("SPIR-V_1.6") && !has("UniformDecoration") {
        t.broke(&UNIFORM_DECORATION, "SPIR-V 1.6 is listed without UniformDecoration");
    }
    Ok(())
}

fn dependencies(t: &Test<'_>) -> Result {
    let listed = listed(t)?;
    let has = |name: &str| listed.iter().any(|own| own == name);
    t.expect_that("CL_DEVICE_SPIRV_CAPABILITIES_KHR must list Kernel", has("Kernel"), || {
        spell_listed("Kernel")
    })?;
    for (_, name, sources) in known().filter(|(_, name, sources)| has(name) && !sources.is_empty())
    {
        t.variant(name, || {
            // A version holds all that earlier ones do.
            let is_given = |source: &&str| match source.starts_with("SPIR-V_") {
                true => listed.iter().any(|own| own.starts_with("SPIR-V_") && **own >= **source),
                false => has(source),
            };
            let complaint = format!("{name} is listed without {}", sources.join(" or "));
            t.expect_that(&complaint, sources.iter().any(is_given), || {
                let given: Vec<String> =
                    sources.iter().map(|source| spell_listed(source)).collect();
                format!("!{} || {}", spell_listed(name), given.join(" || "))
            })?;
            if !sources.iter().any(|source| has(source)) {
                t.broke(&VERY_VERSION, complaint);
            }
            Ok(())
        })?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_demanded_capability_has_a_number() {
        let demands =
            OF_EXTENSIONS.iter().map(|row| row.1).chain(OF_FEATURES.iter().map(|row| row.1));
        for name in demands.flat_map(|names| names.split(' ')) {
            let is_string = name.starts_with("SPV_") || name.starts_with("OpenCL.");
            assert!(is_string || known().any(|(_, own, _)| own == name), "{name}");
        }
    }
}
