//! The feature macros of OpenCL C 3.0, against the device's queries.

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Host, Info, NdRange, Version, named, trace};
use harness::oracle::Allowed;
use harness::{Case, Language, Requirement, Result, Source, Test};

use super::needs::version;
use super::{Declare, Site, case};
use fixtures::query::expect_feature_listed;

const FEATURES: &str = "OpenCL C 6.2.1";

type Query = fn(&Test<'_>) -> Result<bool>;

/// A feature, the query that tells of it, and the features that it must come with.
const ROWS: [(&str, Query, &[&str]); 20] = [
    ("3d_image_writes", |t| t.has(Requirement::Extension("cl_khr_3d_image_writes")), &["images"]),
    ("atomic_order_acq_rel", |t| atomics(t, CL_DEVICE_ATOMIC_ORDER_ACQ_REL), &[]),
    ("atomic_order_seq_cst", |t| atomics(t, CL_DEVICE_ATOMIC_ORDER_SEQ_CST), &[]),
    ("atomic_scope_device", |t| atomics(t, CL_DEVICE_ATOMIC_SCOPE_DEVICE), &[]),
    ("atomic_scope_all_devices", |t| atomics(t, CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES), &[]),
    (
        "device_enqueue",
        |t| has_bits(t, named!(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES), CL_DEVICE_QUEUE_SUPPORTED),
        &["generic_address_space", "program_scope_global_variables"],
    ),
    ("generic_address_space", |t| nonzero(t, named!(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT)), &[]),
    ("fp64", |t| has_bits(t, named!(CL_DEVICE_DOUBLE_FP_CONFIG), LEAST_DOUBLE), &["int64"]),
    ("images", |t| t.has(Requirement::Images), &[]),
    ("int64", |t| Ok(t.has(Requirement::Int64)? || t.has(Requirement::Fp64)?), &[]),
    ("pipes", |t| nonzero(t, named!(CL_DEVICE_PIPE_SUPPORT)), &["generic_address_space"]),
    (
        "program_scope_global_variables",
        |t| Ok(t.device.is_nonzero::<usize>(named!(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE))?),
        &[],
    ),
    ("read_write_images", |t| nonzero(t, named!(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS)), &["images"]),
    ("subgroups", |t| nonzero(t, named!(CL_DEVICE_MAX_NUM_SUB_GROUPS)), &[]),
    ("work_group_collective_functions", |t| t.has(Requirement::WorkGroupCollectives), &[]),
    (
        "integer_dot_product_input_4x8bit",
        |t| dot_product(t, CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR),
        &[],
    ),
    (
        "integer_dot_product_input_4x8bit_packed",
        |t| dot_product(t, CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR),
        &[],
    ),
    ("kernel_clock_scope_device", |t| clock(t, CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR), &[]),
    (
        "kernel_clock_scope_work_group",
        |t| clock(t, CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR),
        &[],
    ),
    ("kernel_clock_scope_sub_group", |t| clock(t, CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR), &[]),
];

const LEAST_DOUBLE: cl_device_fp_config =
    CL_FP_FMA | CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN | CL_FP_DENORM;

fn nonzero(t: &Test<'_>, query: Named<cl_device_info>) -> Result<bool> {
    Ok(t.device.is_nonzero::<cl_uint>(query)?)
}

fn has_bits(t: &Test<'_>, query: Named<cl_device_info>, bits: cl_bitfield) -> Result<bool> {
    Ok(t.device.has_bits(query, bits)?)
}

fn atomics(t: &Test<'_>, bit: cl_bitfield) -> Result<bool> {
    has_bits(t, named!(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES), bit)
}

fn dot_product(t: &Test<'_>, bit: cl_bitfield) -> Result<bool> {
    let can_ask =
        t.version >= Version(3, 1) || t.device.has_extension("cl_khr_integer_dot_product")?;
    Ok(can_ask && has_bits(t, named!(CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR), bit)?)
}

fn clock(t: &Test<'_>, bit: cl_bitfield) -> Result<bool> {
    // Older headers lack the name, so a reproducer gets the number.
    let query = Named { value: CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR, name: "0x1076" };
    Ok(t.device.has_extension("cl_khr_kernel_clock")? && has_bits(t, query, bit)?)
}

fn has_writable_3d_formats(t: &Test<'_>) -> Result<bool> {
    if !t.has(Requirement::Images)? {
        return Ok(false);
    }
    let (flags, kind) = (named!(CL_MEM_WRITE_ONLY), named!(CL_MEM_OBJECT_IMAGE3D));
    let has_some = !t.context.image_formats(flags, kind)?.is_empty();
    let (context, said) = (t.context.as_ref().variable, u8::from(has_some));
    trace::fact(|| trace::Fact {
        what: "the writable formats of 3D images".into(),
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
        "{preamble}kernel void OWN(defined_macros)(global uint *out) {{\n{}}}",
        stores(names)
    );
    Source::new(text).language(Language::Newest)
}

/// 1 for each of the `count` macros of the case's [`reporter`] that is defined, and 0 for the others.
pub fn definitions(t: &Test<'_>, count: usize) -> Result<Host<u32>> {
    let output = t.output::<u32>(count)?;
    t.launch(&t.kernel("defined_macros")?, &NdRange::of(&[1]), &[&output])?;
    t.read(&output)
}

/// `why` says what makes these macros a must.
pub fn expect_defined(s: &Site<'_>, why: &str, names: &[String]) -> Result {
    let text = format!("kernel void probe(global uint *out) {{\n{}}}\n", stores(names));
    let options = format!("-cl-std=CL{}", s.t.version.min(Version(3, 1)));
    let found =
        s.run(&s.built(&text, &options)?.kernel(c"probe")?, &NdRange::of(&[1]), names.len())?;
    let label = |index: usize| format!("whether {} is defined", names[index]);
    s.t.expect_each(format_args!("the macros {why}"), &found, |_| Some(Allowed::exactly(1)), label)
}

pub fn cases() -> Vec<Case> {
    let feature = |segment: &str, (name, query, implied): (&str, Query, &[&str])| {
        let names: Vec<String> =
            [name].iter().chain(implied).map(|name| format!("__opencl_c_{name}")).collect();
        let source = reporter("", &names);
        let claims = if implied.is_empty() { "" } else { "features_macro_coupling" };
        Case::new(format!("program.feature_macro.{segment}"), FEATURES, move |t| {
            agree(t, &names, query)
        })
        .family("program.feature_macro")
        .program(source)
        .claiming(claims)
    };
    let others = [
        feature("3d_image_formats", ("3d_image_writes", has_writable_3d_formats, &[])),
        case("listed_features", FEATURES, all_listed),
    ];
    let all = ROWS.into_iter().map(|row| feature(row.0, row)).chain(others);
    all.map(|case| case.requires([version(3, 0)]).claiming("features_macro")).collect()
}

fn listed(t: &Test<'_>) -> Result<Vec<String>> {
    let list = t.device.info_list::<u8>(named!(CL_DEVICE_OPENCL_C_FEATURES))?;
    let name = |entry: &[u8]| {
        let bytes = entry[size_of::<cl_version>()..].split(|byte| *byte == 0).next();
        String::from_utf8_lossy(bytes.unwrap_or_default()).into_owned()
    };
    Ok(list.values().chunks_exact(size_of::<cl_name_version>()).map(name).collect())
}

/// `names` are the feature's macro, and then those that it must come with.
fn agree(t: &Test<'_>, names: &[String], query: Query) -> Result {
    let (found, name) = (definitions(t, names.len())?, &names[0]);
    let expect = |index: usize, why: &str, is_defined: bool| {
        let what = format!("whether {} is defined, {why}", names[index]);
        t.expect(what, found.view().slice(index..index + 1), Allowed::exactly(is_defined.into()))
    };
    let is_there = trace::resting_on(|| query(t))?;
    expect(0, "going by the device's capabilities", is_there)?;
    expect_feature_listed(t, name, is_there)?;
    (1..names.len())
        .filter(|_| is_there)
        .try_for_each(|index| expect(index, &format!("as {name} is"), true))
}

fn all_listed(s: &Site<'_>) -> Result {
    let is_name = |name: &String| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let (mut names, others): (Vec<String>, Vec<String>) =
        listed(s.t)?.into_iter().partition(is_name);
    for other in others {
        s.t.warn(format!("the feature {other:?} cannot be a macro"));
    }
    // This keeps the list from being empty.
    names.push("CL_VERSION_3_0".into());
    expect_defined(s, "that CL_DEVICE_OPENCL_C_FEATURES lists", &names)
}
