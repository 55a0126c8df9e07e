//! The feature macros of OpenCL C 3.0, against the device's queries.

use fixtures::features::{V3_0, has_atomics, has_dot_product, has_kernel_clock};
use fixtures::query::expect_feature_listed;
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{self, Host, Info, Version, named, trace};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Language, Requirement, Result, Source, Test};

use super::toolchain::stored_by;
use super::{Toolchain, case};

const MACRO_AGREES: Rule = Rule {
    id: "program.feature_macro.agrees",
    text: "A feature's macro is defined, and is in CL_DEVICE_OPENCL_C_FEATURES, exactly if the \
           device's query for the feature says that it is there.",
    section: opencl_c("features"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const CLOCK_MACRO_AGREES: Rule = Rule {
    id: "program.feature_macro.kernel_clock",
    text: "The macro of a kernel clock is defined, and is in CL_DEVICE_OPENCL_C_FEATURES, exactly \
           if the device has a clock of that scope.",
    khronos: Khronos::Not,
    ..MACRO_AGREES
};

const COUPLED: Rule = Rule {
    id: "program.feature_macro.coupled",
    text: "A compiler that has a feature defines and lists those that it depends on, too.",
    ..MACRO_AGREES
};

const LISTED_ARE_DEFINED: Rule = Rule {
    id: "program.feature_macro.listed",
    text: "Each name in CL_DEVICE_OPENCL_C_FEATURES is a macro that the compiler defines.",
    section: api("CL_DEVICE_OPENCL_C_FEATURES"),
    khronos: Khronos::Not,
    ..MACRO_AGREES
};

const LISTED_ARE_IDENTIFIERS: Rule = Rule {
    id: "program.feature_macro.identifier",
    text: "Each name in CL_DEVICE_OPENCL_C_FEATURES is an identifier, though no form is required.",
    binds: Binds::Never,
    khronos: Khronos::Not,
    ..LISTED_ARE_DEFINED
};

/// Whether the device says that it has a feature.
type Query = fn(&Test<'_>) -> Result<bool>;

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let all = [
        feature("3d_image_writes", &["images"],
            |t| t.has(Requirement::Extension("cl_khr_3d_image_writes"))),
        feature("atomic_order_acq_rel", &[], |t| has_atomics(t, CL_DEVICE_ATOMIC_ORDER_ACQ_REL)),
        feature("atomic_order_seq_cst", &[], |t| has_atomics(t, CL_DEVICE_ATOMIC_ORDER_SEQ_CST)),
        feature("atomic_scope_device", &[], |t| has_atomics(t, CL_DEVICE_ATOMIC_SCOPE_DEVICE)),
        feature("atomic_scope_all_devices", &[],
            |t| has_atomics(t, CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES)),
        feature("device_enqueue", &["generic_address_space", "program_scope_global_variables"],
            |t| t.has(fixtures::features::DEVICE_QUEUES)),
        feature("generic_address_space", &[],
            |t| nonzero(t, named!(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT))),
        feature("fp64", &["int64"],
            |t| has_bits(t, named!(CL_DEVICE_DOUBLE_FP_CONFIG), LEAST_DOUBLE)),
        feature("images", &[], |t| t.has(Requirement::Images)),
        feature("int64", &[], |t| t.has(Requirement::Int64)),
        feature("pipes", &["generic_address_space"],
            |t| nonzero(t, named!(CL_DEVICE_PIPE_SUPPORT))),
        feature("program_scope_global_variables", &[],
            |t| Ok(t.device.is_nonzero::<usize>(named!(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE))?)),
        feature("read_write_images", &["images"],
            |t| nonzero(t, named!(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS))),
        feature("subgroups", &[], |t| nonzero(t, named!(CL_DEVICE_MAX_NUM_SUB_GROUPS))),
        feature("work_group_collective_functions", &[],
            |t| t.has(Requirement::WorkGroupCollectives)),
        feature("integer_dot_product_input_4x8bit", &[],
            |t| has_dot_product(t, CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR)),
        feature("integer_dot_product_input_4x8bit_packed", &[],
            |t| has_dot_product(t, CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR)),
        feature("ext_image_unorm_int_2_101010", &[],
            |t| t.has(Requirement::Extension("cl_ext_image_unorm_int_2_101010"))),
        clock("kernel_clock_scope_device", CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR),
        clock("kernel_clock_scope_work_group", CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR),
        clock("kernel_clock_scope_sub_group", CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR),
        macro_case("3d_image_formats", MACRO_AGREES, &["3d_image_writes"], has_writable_3d_formats)
            .about("Compares __opencl_c_3d_image_writes with the writable formats of 3D images."),
        case("listed_features", LISTED_ARE_DEFINED, all_listed)
            .about("Tests the macro of each name in CL_DEVICE_OPENCL_C_FEATURES.")
            .also([LISTED_ARE_IDENTIFIERS]),
    ];
    all.map(|case| case.requires([V3_0]).khronos("test_compiler:features_macro")).into()
}

#[track_caller]
fn feature(name: &str, depends_on: &[&str], query: Query) -> Case {
    let case = macro_case(name, MACRO_AGREES, &[&[name], depends_on].concat(), query);
    match depends_on {
        [] => case,
        _ => case.also([COUPLED]).khronos("test_compiler:features_macro_coupling"),
    }
}

#[track_caller]
fn clock(name: &str, scope: cl_bitfield) -> Case {
    macro_case(name, CLOCK_MACRO_AGREES, &[name], move |t| has_kernel_clock(t, scope))
}

/// `features` are the one under test, and then those that it depends on.
#[track_caller]
fn macro_case(
    name: &str,
    rule: Rule,
    features: &[&str],
    query: impl Fn(&Test<'_>) -> Result<bool> + Send + Sync + 'static,
) -> Case {
    let macros: Vec<String> = features.iter().map(|name| format!("__opencl_c_{name}")).collect();
    let about = format!("Compares {} with the device's query and list of features.", macros[0]);
    let source = reporter("", &macros);
    Case::new(format!("program.feature_macro.{name}"), rule, move |t| agree(t, &macros, &query))
        .about(about)
        .family("program.feature_macro")
        .program(source)
}

const LEAST_DOUBLE: cl_device_fp_config =
    CL_FP_FMA | CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN | CL_FP_DENORM;

fn nonzero(t: &Test<'_>, query: Named<cl_device_info>) -> Result<bool> {
    Ok(t.device.is_nonzero::<cl_uint>(query)?)
}

fn has_bits(t: &Test<'_>, query: Named<cl_device_info>, bits: cl_bitfield) -> Result<bool> {
    Ok(t.device.has_bits(query, bits)?)
}

fn has_writable_3d_formats(t: &Test<'_>) -> Result<bool> {
    let uses = [
        named!(CL_MEM_WRITE_ONLY),
        named!(CL_MEM_READ_WRITE),
        named!(CL_MEM_KERNEL_READ_AND_WRITE),
    ];
    uses.into_iter().try_fold(false, |has_some, flags| Ok(has_3d_formats(t, flags)? || has_some))
}

fn has_3d_formats(t: &Test<'_>, flags: Named<cl_mem_flags>) -> Result<bool> {
    let kind = named!(CL_MEM_OBJECT_IMAGE3D);
    let has_some = !t.context.image_formats(flags, kind)?.is_empty();
    let (context, said) = (t.context.as_ref().variable, u8::from(has_some));
    trace::fact(|| trace::Fact {
        what: format!("the formats of 3D images with {}", flags.name),
        helpers: fixtures::query::IS_LISTED,
        condition: format!("has_format({context}, {}, {}, 0) == {said}", flags.name, kind.name),
    });
    Ok(has_some)
}

/// Statements that store, for each macro, whether it is defined.
fn stores(names: &[String]) -> String {
    let store =
        |name: &String| format!("#ifdef {name}\n    *out++ = 1;\n#else\n    *out++ = 0;\n#endif\n");
    names.iter().map(store).collect()
}

/// A kernel that can be joined with others, for [`definitions`].
pub fn reporter(preamble: &str, names: &[String]) -> Source {
    let text = format!(
        "kernel void OWN(defined_macros)(global uint *out) {{\n{preamble}{}}}",
        stores(names)
    );
    Source::new(text).language(Language::Newest)
}

/// 1 for each of the `count` macros of the case's [`reporter`] that is defined, and otherwise 0.
pub fn definitions(t: &Test<'_>, count: usize) -> Result<Host<u32>> {
    stored_by(t, &t.kernel("defined_macros")?, count)
}

/// `why` says what makes these macros a must.
pub fn expect_defined(tc: &Toolchain<'_>, why: &str, names: &[String]) -> Result {
    let text = format!("kernel void probe(global uint *out) {{\n{}}}\n", stores(names));
    let options = format!("-cl-std=CL{}", tc.t.version.min(Version(3, 1)));
    let found = stored_by(tc.t, &tc.built(&text, &options)?.kernel(c"probe")?, names.len())?;
    let label = |index: usize| format!("defined({})", names[index]);
    tc.t.expect_each(format_args!("the macros {why}"), &found, |_| Some(Allowed::exactly(1)), label)
}

fn agree(t: &Test<'_>, macros: &[String], query: impl Fn(&Test<'_>) -> Result<bool>) -> Result {
    let (found, name) = (definitions(t, macros.len())?, &macros[0]);
    let expect = |index: usize, why: &str, is_defined: bool| {
        let what = format!("defined({}) in a kernel, {why}", macros[index]);
        t.expect(what, found.view().slice(index..index + 1), Allowed::exactly(is_defined.into()))
    };
    let is_there = trace::resting_on(|| query(t))?;
    let state = if is_there { "has" } else { "lacks" };
    t.go_on(expect(
        0,
        &format!("on a device whose queries say that it {state} the feature"),
        is_there,
    ))?;
    t.go_on(expect_feature_listed(t, name, is_there))?;
    (1..macros.len()).filter(|_| is_there).try_for_each(|index| {
        t.under(&COUPLED, || {
            t.go_on(expect(index, &format!("where {name} is defined"), true))?;
            expect_feature_listed(t, &macros[index], true)
        })
    })
}

fn all_listed(tc: &Toolchain<'_>) -> Result {
    let list: Host<u8> = tc.device.info_list(named!(CL_DEVICE_OPENCL_C_FEATURES))?;
    let is_identifier = |name: &String| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let listed = cl::versioned_names(list.values()).into_iter().map(|(name, _)| name);
    let (mut names, others): (Vec<String>, Vec<String>) = listed.partition(is_identifier);
    for other in others {
        tc.t.broke(
            &LISTED_ARE_IDENTIFIERS,
            format!("CL_DEVICE_OPENCL_C_FEATURES lists {other:?}, which no macro can be named"),
        );
    }
    // This keeps the list from being empty.
    names.push("CL_VERSION_3_0".into());
    expect_defined(tc, "that CL_DEVICE_OPENCL_C_FEATURES lists", &names)
}
