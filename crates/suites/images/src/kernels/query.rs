//! The built-ins that describe an image.

use harness::cl::NdRange;
use harness::cl::sys::{CL_FLOAT, CL_LUMINANCE, CL_R, CL_SNORM_INT8};
use harness::oracle::Allowed;
use harness::{Case, Effort, Result, Test};
use pixels::table::{DATA_TYPES, ORDERS};

use super::programs::{Programs, Recipe, Text, kernel_for};
use super::setting::{Access, Plan, Setting, Shape};
use super::table::claim;
use crate::descriptor::Descriptor;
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

const ROWS: [(&str, Access, Setting); 5] = [
    ("", Access::ReadOnly, Setting::Plain),
    ("_max", Access::ReadOnly, Setting::Largest),
    ("_write_only", Access::WriteOnly, Setting::Plain),
    ("_read_write", Access::ReadWrite, Setting::Plain),
    ("_mipmap", Access::ReadOnly, Setting::Mipmapped),
];

const MIP_LEVELS: u32 = 3;

/// A function from the language's constants to the API's, whose values need not be the same.
fn translation(name: &str, constants: impl Iterator<Item = (&'static str, u32)>) -> String {
    let line = |(constant, value): (&str, u32)| {
        let own = constant.replacen("CL_", "CLK_", 1);
        let test = format!("    if (own == {own}) return {value:#x};\n");
        // A compiler may lack the names of later versions and of extensions, but then it must not
        // be given such an image. The first names are always there, if not as macros.
        let is_first = matches!(value, CL_R..=CL_LUMINANCE | CL_SNORM_INT8..=CL_FLOAT);
        if is_first { test } else { format!("#ifdef {own}\n{test}#endif\n") }
    };
    format!(
        "int {name}(int own)\n{{\n{}    return -1;\n}}\n\n",
        constants.map(line).collect::<String>()
    )
}

pub fn text() -> String {
    translation("host_order", ORDERS.iter().map(|order| (order.constant, order.value)))
        + &translation("host_data_type", DATA_TYPES.iter().map(|each| (each.constant, each.value)))
        + include_str!("query.cl")
}

pub fn cases(programs: &mut Programs) -> Vec<Case> {
    let mut cases = Vec::new();
    for kind in Kind::ALL {
        for (suffix, access, setting) in ROWS {
            let has_levels = setting == Setting::Mipmapped;
            let recipe = Recipe {
                text: Text::Query,
                access: access.qualifier(),
                scalar: "float",
                has_levels,
            };
            for &data_type in DATA_TYPES.iter().filter(|_| !has_levels || kind != Kind::Buffer1d) {
                let plan = Plan { kind, data_type, access, setting, is_half: false };
                let name = format!("image.describe{suffix}.{}.{}", kind.name(), data_type.name());
                let body =
                    move |t: &Test<'_>| plan.each_shape(t, |shape| described(t, plan, shape));
                let light = Effort { seconds: 0.005, ..Effort::SMALL };
                let case = Case::new(name, "OpenCL C 6.15.15.5", body)
                    .family("image.describe")
                    .requires(access.requirements(kind).chain(has_levels.then_some(MIPMAPS)))
                    .efforts(
                        light,
                        Effort {
                            memory_mib: if setting == Setting::Largest { 640 } else { 64 },
                            ..light
                        },
                    );
                cases.push(programs.give(
                    claim(case, "test_kernel_image_methods", kind),
                    recipe,
                    kind,
                ));
            }
        }
    }
    cases
}

fn described(t: &Test<'_>, plan: Plan, Shape { format, size, .. }: Shape) -> Result {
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
    let (kernel, answers) = (kernel_for(t, format, "query")?, t.output::<u32>(ANSWERS.len())?);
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
    t.expect_each(
        format_args!("the queries of an image of {format}"),
        &t.read(&answers)?,
        |index| Some(Allowed::exactly(expected[index])),
        |index| ANSWERS[index].into(),
    )
}
