//! The cases that read and write texels: each operation in each setting, for every type of image
//! and data type that it suits.

use harness::cl::Version;
use harness::{Case, Effort, Requirement, Test};
use pixels::sampler::Filter::{self, Linear, Nearest};
use pixels::table::*;
use pixels::{DataType, Encoding};

use super::programs::{Programs, Recipe, Text, scalar_of};
use super::read::reads;
use super::setting::Setting::{self, *};
use super::setting::{Access, Plan};
use super::write::writes;
use crate::features::{FROM_BUFFER_2D, MIPMAPS};
use crate::kind::Kind::{self, *};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operation {
    Sample(Filter),
    /// A read without a sampler.
    Fetch,
    Store,
}

use Operation::*;

const EVERY: &[Operation] = &[Sample(Nearest), Sample(Linear), Fetch, Store];
const UNFILTERED: &[Operation] = &[Sample(Nearest), Fetch, Store];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Functions {
    Usual,
    Half,
    ReadWrite,
}

/// What follows the operation in a case's name, and what that means.
const ROWS: [(&str, &[Operation], Setting, Functions); 16] = [
    ("", EVERY, Plain, Functions::Usual),
    ("_half", EVERY, Plain, Functions::Half),
    ("_read_write", &[Fetch, Store], Plain, Functions::ReadWrite),
    ("_literal", &[Sample(Nearest), Sample(Linear)], Literal, Functions::Usual),
    ("_extreme", &[Store], Extreme, Functions::Usual),
    ("_extreme_read_write", &[Store], Extreme, Functions::ReadWrite),
    ("_nan", &[Store], Nan, Functions::Usual),
    ("_nan_read_write", &[Store], Nan, Functions::ReadWrite),
    ("_sweep", UNFILTERED, Sweep, Functions::Usual),
    ("_sweep_half", &[Fetch, Store], Sweep, Functions::Half),
    ("_max", EVERY, Largest, Functions::Usual),
    ("_powers", &[Sample(Nearest), Store], Powers, Functions::Usual),
    ("_pitched", EVERY, Pitched, Functions::Usual),
    ("_from_buffer", EVERY, FromBuffer, Functions::Usual),
    ("_from_image", EVERY, FromImage, Functions::Usual),
    ("_mipmap", &[Sample(Nearest), Sample(Linear), Store], Mipmapped, Functions::Usual),
];

/// The tests of `test_basic` that a case covers, by its name after `image.`.
const BASIC: [(&str, &[&str]); 15] = [
    ("sample_nearest.2d.unorm_int8", &["readimage", "imagenpot"]),
    ("sample_nearest.2d.unorm_int16", &["readimage_int16"]),
    ("sample_nearest.2d.float", &["readimage_fp32"]),
    ("sample_nearest.2d.unsigned_int8", &["image_r8"]),
    ("sample_nearest.3d.unorm_int8", &["readimage3d"]),
    ("sample_nearest.3d.unorm_int16", &["readimage3d_int16"]),
    ("sample_nearest.3d.float", &["readimage3d_fp32"]),
    ("store.2d.unorm_int8", &["writeimage", "imagenpot"]),
    ("store.2d.unorm_int16", &["writeimage_int16"]),
    ("store.2d.float", &["writeimage_fp32"]),
    ("sample_nearest_powers.2d.unorm_int8", &["imagedim_pow2", "imagedim_non_pow2"]),
    ("store_powers.2d.unorm_int8", &["imagedim_pow2", "imagedim_non_pow2"]),
    ("fetch_pitched.2d.unsigned_int8", &["simple_read_image_pitch"]),
    ("store_pitched.2d.unsigned_int8", &["simple_write_image_pitch"]),
    ("store_read_write.2d.unsigned_int32", &["rw_image_access_qualifier"]),
];

/// Claims the test that one of Khronos's image executables has for a type.
pub fn claim(case: Case, executable: &str, kind: Kind) -> Case {
    case.khronos(format!("{executable}:{}", kind.name().replacen('d', "D", 1).replace('_', "")))
}

pub fn cases(programs: &mut Programs) -> Vec<Case> {
    let mut cases = Vec::new();
    // In this order, cases that share a program lie together.
    for kind in Kind::ALL {
        for &operation in EVERY {
            for (suffix, _, setting, functions) in
                ROWS.iter().filter(|row| row.1.contains(&operation))
            {
                let access = match operation {
                    _ if *functions == Functions::ReadWrite => Access::ReadWrite,
                    Store => Access::WriteOnly,
                    _ => Access::ReadOnly,
                };
                let (setting, is_half) = (*setting, *functions == Functions::Half);
                let plan = |data_type: &&'static DataType| Plan {
                    kind,
                    data_type,
                    access,
                    setting,
                    is_half,
                };
                let plans = DATA_TYPES.iter().map(plan).filter(|plan| is_defined(operation, *plan));
                cases.extend(plans.map(|plan| case(programs, operation, suffix, plan)));
            }
        }
    }
    cases
}

fn is_raw(data_type: &DataType) -> bool {
    matches!(data_type.storage, Storage::Raw { .. })
}

fn is_defined(operation: Operation, Plan { kind, data_type, setting, is_half, .. }: Plan) -> bool {
    let suits_operation = match operation {
        Sample(_) if kind == Buffer1d => false,
        Sample(Linear) => !data_type.encoding.is_integer(),
        Sample(Nearest) | Fetch => true,
        // Neighbours in a raw format share a byte.
        Store => !is_raw(data_type),
    };
    let suits_setting = match setting {
        Plain | Extreme | Largest => true,
        Nan => !data_type.encoding.is_integer(),
        // One for each built-in.
        Literal => [UNORM_INT8, SIGNED_INT16, UNSIGNED_INT32].contains(&data_type),
        Sweep => kind == Image2d,
        Powers => kind == Image2d && data_type == UNORM_INT8,
        Pitched | Mipmapped => kind != Buffer1d && !is_raw(data_type),
        FromBuffer => kind == Image2d && !is_raw(data_type),
        FromImage => kind == Image2d && [UNORM_INT8, UNORM_INT16, FLOAT].contains(&data_type),
    };
    let has_halves =
        matches!(data_type.encoding, Encoding::Unorm | Encoding::Snorm | Encoding::Half);
    suits_operation && suits_setting && (has_halves || !is_half)
}

fn case(programs: &mut Programs, operation: Operation, suffix: &str, plan: Plan) -> Case {
    let (stem, spec, text) = match operation {
        Sample(filter) if plan.setting == Literal => {
            ("sample", "OpenCL C 6.15.15.1", Text::literal(filter))
        }
        Sample(_) => ("sample", "OpenCL C 6.15.15.2 and 8", Text::Sample),
        Fetch => ("fetch", "OpenCL C 6.15.15.3 and 8.3", Text::Fetch),
        Store => ("store", "OpenCL C 6.15.15.4 and 8.3", Text::Store),
    };
    let filter = if let Sample(filter) = operation { Some(filter) } else { None };
    let word = filter.map_or(stem.into(), |filter| format!("{stem}_{}", filter.name()));
    let name = format!("{word}{suffix}.{}.{}", plan.kind.name(), plan.data_type.name());
    let group = if plan.setting == Literal { "sampler" } else { "image" };
    let body = move |t: &Test<'_>| match operation {
        Store => writes(t, plan),
        _ => reads(t, plan, filter),
    };
    let mut case = Case::new(format!("{group}.{name}"), spec, body)
        .family(format!("{group}.{stem}"))
        .requires(requirements(operation, plan))
        .efforts(Effort { seconds: 0.01, ..Effort::SMALL }, full_effort(plan));
    for test in BASIC.iter().filter(|row| row.0 == name).flat_map(|row| row.1) {
        case = case.khronos(format!("test_basic:{test}"));
    }
    let recipe = Recipe {
        text,
        access: plan.access.qualifier(),
        scalar: if plan.is_half { "half" } else { scalar_of(plan.data_type.encoding) },
        has_levels: plan.setting == Mipmapped,
    };
    programs.give(claims(case, operation, plan), recipe, plan.kind)
}

fn requirements(operation: Operation, plan: Plan) -> Vec<Requirement> {
    let of_setting = match plan.setting {
        FromBuffer => vec![FROM_BUFFER_2D],
        FromImage => vec![Requirement::Version(Version(2, 0)), FROM_BUFFER_2D],
        Mipmapped if operation == Store => {
            vec![MIPMAPS, Requirement::Extension("cl_khr_mipmap_image_writes")]
        }
        Mipmapped => vec![MIPMAPS, Requirement::Version(Version(2, 0))],
        _ => Vec::new(),
    };
    let halves = Requirement::of_type_named("half").filter(|_| plan.is_half);
    plan.access.requirements(plan.kind).chain(of_setting).chain(halves).collect()
}

fn full_effort(plan: Plan) -> Effort {
    let in_parts = Effort { inputs: plan.parts().into(), parts: plan.parts(), ..Effort::SMALL };
    match plan.setting {
        Largest => Effort { seconds: 20.0, memory_mib: 1280, ..in_parts },
        Powers => Effort { seconds: 240.0, memory_mib: 4352, ..in_parts },
        _ => Effort { seconds: 0.3, ..Effort::SMALL },
    }
}

fn claims(mut case: Case, operation: Operation, plan: Plan) -> Case {
    if plan.is_half || plan.setting == Powers {
        return case;
    }
    if is_raw(plan.data_type) && plan.kind == Image2d && plan.setting == Plain {
        case = case.khronos("test_image_streams:cl_ext_image_raw10_raw12");
    }
    if operation == Fetch {
        case = claim(case, "test_samplerless_reads", plan.kind);
    }
    let is_streamed =
        plan.kind != Buffer1d && (operation != Fetch || plan.access == Access::ReadWrite);
    if is_streamed { claim(case, "test_image_streams", plan.kind) } else { case }
}
