//! The built-ins that describe an image.

use fixtures::constants::IMAGE_FORMAT;
use harness::cl::NdRange;
use harness::cl::sys::*;
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Effort, Result, Test};
use pixels::table::{DATA_TYPES, DEPTH, ORDERS, UNORM_INT8};

use super::programs::{Programs, Recipe, Text, has_depth_type};
use super::setting::{Access, Plan, Setting, Shape};
use crate::descriptor::Descriptor;
use crate::family::Family;
use crate::features::MIPMAPS;
use crate::image::allocate;
use crate::kind::Kind;

const ANSWERS: [&str; 11] = [
    "get_image_width",
    "get_image_height",
    "get_image_depth",
    "get_image_dim().x",
    "get_image_dim().y",
    "get_image_dim().z",
    "get_image_dim().w",
    "get_image_array_size",
    "get_image_num_mip_levels",
    "get_image_channel_order, as the API's constant",
    "get_image_channel_data_type, as the API's constant",
];

const DESCRIBES: Rule = Rule {
    id: "image.describe",
    text: "The query built-ins give the sides, layers and mip levels that an image was made with.",
    section: opencl_c("built-in-image-query-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const FORMAT: Rule = Rule {
    id: "image.describe_format",
    text: "The query built-ins give the channel order and data type that an image was made with.",
    ..DESCRIBES
};

const MIP_LEVELS: u32 = 3;

/// The version of OpenCL C that brought the name of a later channel order.
#[allow(non_upper_case_globals)]
fn named_since(constant: u32) -> Option<u32> {
    match constant {
        CL_Rx..=CL_RGBx => Some(110),
        CL_DEPTH | CL_sRGB..=CL_ABGR => Some(200),
        _ => None,
    }
}

/// A function from the language's constants to the API's, whose values need not be the same.
///
/// A name need not be a macro. Later ones are demanded only in a program of their own, so that a
/// compiler which lacks one still builds the other. Those of extensions are tried if they are macros.
fn translation(
    name: &str,
    constants: impl Iterator<Item = (&'static str, u32)>,
    demands_later: bool,
) -> String {
    let line = |(constant, value): (&str, u32)| {
        let own = constant.replacen("CL_", "CLK_", 1);
        let test = format!("    if (own == {own}) return {value:#x};\n");
        match named_since(value) {
            Some(version) if demands_later => {
                format!("#if defined({own}) || __OPENCL_C_VERSION__ >= {version}\n{test}#endif\n")
            }
            _ if matches!(value, CL_R..=CL_LUMINANCE | CL_SNORM_INT8..=CL_FLOAT) => test,
            _ => format!("#ifdef {own}\n{test}#endif\n"),
        }
    };
    format!(
        "int {name}(int own)\n{{\n{}    return -1;\n}}\n\n",
        constants.map(line).collect::<String>()
    )
}

pub fn text(demands_later: bool) -> String {
    let orders = ORDERS.iter().map(|order| (order.constant, order.value));
    let data_types = DATA_TYPES.iter().map(|each| (each.constant, each.value));
    translation("host_order", orders, demands_later)
        + &translation("host_data_type", data_types, false)
        + include_str!("query.cl")
}

#[track_caller]
fn family(suffix: &str, images: &str) -> Family {
    Family::new(
        format!("describe{suffix}"),
        DESCRIBES,
        format!("Calls the query built-ins on {images}"),
    )
}

pub fn cases(programs: &mut Programs) -> Vec<Case> {
    let rows = [
        (family("", "read_only"), Access::ReadOnly, Setting::Plain),
        (family("_max", "the largest"), Access::ReadOnly, Setting::Largest),
        (family("_write_only", "write_only"), Access::WriteOnly, Setting::Plain),
        (family("_read_write", "read_write"), Access::ReadWrite, Setting::Plain),
        (family("_mipmap", "mipmapped"), Access::ReadOnly, Setting::Mipmapped),
    ];
    let mut cases = Vec::new();
    for kind in Kind::ALL {
        for &(ref family, access, setting) in &rows {
            let has_levels = setting == Setting::Mipmapped;
            let recipe = Recipe {
                text: Text::Query,
                access: access.qualifier(),
                scalar: "float",
                has_levels,
            };
            for &data_type in DATA_TYPES.iter().filter(|_| !has_levels || kind != Kind::Buffer1d) {
                let plan =
                    Plan { kind, data_type, access, setting, is_half: false, is_thin: false };
                let body = move |t: &Test<'_>| {
                    let long = |format| match setting {
                        Setting::Plain => kind.long_sizes(t, format),
                        _ => Ok(Vec::new()),
                    };
                    plan.each_shape_with(t, long, |shape| described(t, plan, shape))
                };
                let light = Effort { seconds: 0.005, ..Effort::SMALL };
                let case = family
                    .of_format(kind, data_type, body)
                    .also([FORMAT])
                    .family("image.describe")
                    .requires(access.requirements(kind).chain(has_levels.then_some(MIPMAPS)))
                    .efforts(
                        light,
                        Effort {
                            memory_mib: if setting == Setting::Largest { 640 } else { 64 },
                            ..light
                        },
                    );
                let case = programs.give(claims(case, plan), recipe, kind);
                cases.push(programs.give(case, Recipe { text: Text::LaterQuery, ..recipe }, kind));
            }
        }
    }
    cases
}

/// The kernels of the tests that read and write ask for the sides too.
fn claims(case: Case, Plan { kind, data_type, access, setting, .. }: Plan) -> Case {
    let is_typical = data_type == UNORM_INT8 && setting != Setting::Mipmapped;
    let has_sides = is_typical && kind != Kind::Buffer1d;
    let executables = [
        ("test_kernel_image_methods", true),
        ("test_image_streams", has_sides),
        ("test_samplerless_reads", has_sides && access == Access::ReadOnly),
    ];
    let tests = executables.into_iter().filter(|it| it.1).map(|it| kind.test_in(it.0));
    let basic: &[&str] = match (kind, access) {
        _ if !is_typical || setting != Setting::Plain => &[],
        (Kind::Image2d, Access::ReadOnly) => &[
            "readimage",
            "readimage_int16",
            "readimage_fp32",
            "image_r8",
            "image_param",
            "mri_one",
            "mri_multiple",
        ],
        (Kind::Image2d, Access::WriteOnly) => {
            &["writeimage", "writeimage_int16", "writeimage_fp32", "imagenpot"]
        }
        (Kind::Image3d, Access::ReadOnly) => {
            &["readimage3d", "readimage3d_int16", "readimage3d_fp32"]
        }
        _ => &[],
    };
    tests.chain(basic.iter().map(|test| format!("test_basic:{test}"))).fold(case, Case::khronos)
}

fn described(t: &Test<'_>, plan: Plan, shape: Shape) -> Result {
    // Where the texels lie has no bearing on these queries.
    let Shape { format, size, is_in_host: false, .. } = shape else { return Ok(()) };
    let (kind, flags) = (plan.kind, plan.access.flags());
    let has_levels = plan.setting == Setting::Mipmapped;
    // Wide enough for the levels.
    let size = if has_levels { [size[0] << MIP_LEVELS, size[1], size[2]] } else { size };
    let mip_levels = if has_levels { MIP_LEVELS } else { 0 };
    let (image, _buffer) = match has_levels {
        true => {
            let descriptor = Descriptor { mip_levels, ..Descriptor::new(kind, size) };
            (descriptor.create(t.context, flags, format)?, None)
        }
        false => allocate(t, flags, kind, format, size)?,
    };
    let is_later = named_since(format.order.value).is_some();
    let first_program = if is_later { 1 + usize::from(has_depth_type(kind)) } else { 0 };
    let program = first_program + usize::from(format.order == DEPTH);
    let (kernel, answers) = (t.kernel_of(program, "query")?, t.output::<u32>(ANSWERS.len())?);
    t.launch(&kernel, &NdRange::of(&[1]), &[&image, &answers])?;

    let side = |axis: usize| if axis < kind.dimensions() { size[axis] as u32 } else { 0 };
    let dim = |axis: usize| if kind.dimensions() > 1 { side(axis) } else { 0 };
    let layers = if kind.is_array() { size[kind.dimensions()] as u32 } else { 0 };
    let [order, data_type] = format.values();
    let expected = [
        side(0),
        side(1),
        side(2),
        dim(0),
        dim(1),
        dim(2),
        0,
        layers,
        mip_levels,
        order,
        data_type,
    ];
    let found = t.read(&answers)?;
    let label = |index: usize| match ANSWERS[index].contains("channel") {
        true => format!("{}, gave {}", ANSWERS[index], IMAGE_FORMAT.show(found.values()[index])),
        false => ANSWERS[index].into(),
    };
    let expect = |of_format: bool| {
        let is_meant = |index: usize| ANSWERS[index].contains("channel") == of_format;
        t.expect_each(
            format_args!("the queries of an image of {format}"),
            &found,
            |index| is_meant(index).then(|| Allowed::exactly(expected[index])),
            label,
        )
    };
    t.go_on(expect(false))?;
    t.under(&FORMAT, || expect(true))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_names_of_core_orders_need_not_be_macros() {
        for name in ["CLK_Rx", "CLK_RGBx", "CLK_DEPTH", "CLK_sRGB", "CLK_sRGBA", "CLK_ABGR"] {
            assert!(text(true).contains(&format!("defined({name}) || __OPENCL_C_VERSION__ >=")));
            assert!(text(false).contains(&format!("#ifdef {name}\n")));
        }
    }
}
