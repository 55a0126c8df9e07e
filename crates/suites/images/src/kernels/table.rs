//! The cases that read and write texels: each operation in each setting, for every type of image
//! and data type that it suits.

use std::panic::Location;

use fixtures::features::{FROM_BUFFER_2D, V2_0};
use harness::rules::prelude::*;
use harness::{Case, Effort, Requirement, Test};
use pixels::sampler::Filter::{self, Linear, Nearest};
use pixels::table::*;
use pixels::{DataType, Encoding};

use super::compare::{AS_SAMPLED, compares};
use super::programs::{Programs, Recipe, Text, letter_of, scalar_of};
use super::read::{self, FETCH, LINEAR, NEAREST, reads};
use super::setting::Setting::{self, *};
use super::setting::{Access, Plan};
use super::write::{self, STORE, writes};
use crate::features::MIPMAPS;
use crate::kind::Kind::{self, *};

const LITERAL: Rule = Rule {
    id: "sampler.literal",
    text: "A sampler that is declared in a program addresses and filters as one that is passed \
        to its kernel.",
    section: opencl_c("samplers"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operation {
    Sample(Filter),
    /// A read without a sampler.
    Fetch,
    /// A read with a sampler and one without.
    Compare,
    Store,
}

use Operation::*;

const EVERY: &[Operation] = &[Sample(Nearest), Sample(Linear), Fetch, Store];
const COMPARED_TOO: &[Operation] = &[Sample(Nearest), Sample(Linear), Fetch, Compare, Store];
const UNFILTERED: &[Operation] = &[Sample(Nearest), Fetch, Store];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Functions {
    Usual,
    Half,
    ReadWrite,
}

struct Row {
    /// Follows the operation in a case's name.
    suffix: &'static str,
    operations: &'static [Operation],
    setting: Setting,
    functions: Functions,
    /// Ends a case's description.
    how: &'static str,
    source: &'static Location<'static>,
}

#[track_caller]
const fn row() -> Row {
    let (operations, functions) = (EVERY, Functions::Usual);
    Row { suffix: "", operations, setting: Plain, functions, how: "", source: Location::caller() }
}

#[rustfmt::skip]
const ROWS: [Row; 19] = [
    Row { operations: COMPARED_TOO, how: "at several small sizes", ..row() },
    Row { suffix: "_half", functions: Functions::Half, how: "with colours of half", ..row() },
    Row { suffix: "_read_write", operations: &[Fetch, Store], functions: Functions::ReadWrite,
          how: "as read_write images", ..row() },
    Row { suffix: "_literal", operations: &[Sample(Nearest), Sample(Linear)], setting: Literal,
          how: "with samplers that the program declares", ..row() },
    Row { suffix: "_extreme", operations: &[Store], setting: Extreme,
          how: "with colours out of range", ..row() },
    Row { suffix: "_extreme_read_write", operations: &[Store], setting: Extreme,
          functions: Functions::ReadWrite, how: "as read_write, with colours out of range", ..row() },
    Row { suffix: "_nan", operations: &[Store], setting: Nan, how: "with NaNs", ..row() },
    Row { suffix: "_nan_read_write", operations: &[Store], setting: Nan,
          functions: Functions::ReadWrite, how: "as read_write, with NaNs", ..row() },
    Row { suffix: "_sweep", operations: UNFILTERED, setting: Sweep,
          how: "with every value of a channel", ..row() },
    Row { suffix: "_sweep_half", operations: &[Fetch, Store], setting: Sweep,
          functions: Functions::Half, how: "with every value of a channel, as half", ..row() },
    Row { suffix: "_large", operations: &[Sample(Nearest), Store], setting: Large,
          how: "of the size of a picture, without a local size", ..row() },
    Row { suffix: "_max", operations: COMPARED_TOO, setting: Largest,
          how: "with each side at its limit", ..row() },
    Row { suffix: "_read_write_max", operations: &[Fetch, Store], setting: Largest,
          functions: Functions::ReadWrite, how: "as read_write, with each side at its limit", ..row() },
    Row { suffix: "_powers", operations: &[Sample(Nearest), Store], setting: Powers,
          how: "with sides at and beside each power of two", ..row() },
    Row { suffix: "_pitched", operations: COMPARED_TOO, setting: Pitched,
          how: "made from padded host memory", ..row() },
    Row { suffix: "_from_buffer", setting: FromBuffer, how: "made from buffers", ..row() },
    Row { suffix: "_from_buffer_read_write", operations: &[Fetch, Store], setting: FromBuffer,
          functions: Functions::ReadWrite, how: "made from buffers, as read_write", ..row() },
    Row { suffix: "_from_image", setting: FromImage, how: "made from other images", ..row() },
    Row { suffix: "_mipmap", operations: &[Sample(Nearest), Sample(Linear), Store],
          setting: Mipmapped, how: "at each mip level", ..row() },
];

/// The tests of `test_basic` that a case covers, by its name after `image.`.
const BASIC: [(&str, &[&str]); 13] = [
    (
        "sample_nearest_large.2d.unorm_int8",
        &["readimage", "imagenpot", "image_param", "mri_one", "mri_multiple"],
    ),
    ("sample_nearest_large.2d.unorm_int16", &["readimage_int16", "image_param", "mri_multiple"]),
    ("sample_nearest_large.2d.float", &["readimage_fp32", "image_param", "mri_multiple"]),
    ("sample_nearest_large.2d.unsigned_int8", &["image_r8"]),
    ("sample_nearest_large.3d.unorm_int8", &["readimage3d"]),
    ("sample_nearest_large.3d.unorm_int16", &["readimage3d_int16"]),
    ("sample_nearest_large.3d.float", &["readimage3d_fp32"]),
    (
        "store_large.2d.unorm_int8",
        &[
            "writeimage",
            "imagenpot",
            "image_multipass_integer_coord",
            "image_multipass_float_coord",
        ],
    ),
    ("store_large.2d.unorm_int16", &["writeimage_int16"]),
    ("store_large.2d.float", &["writeimage_fp32"]),
    ("sample_nearest_powers.2d.unorm_int8", &["imagedim_pow2", "imagedim_non_pow2", "imagenpot"]),
    ("store_powers.2d.unorm_int8", &["imagedim_pow2", "imagedim_non_pow2", "imagenpot"]),
    ("store_read_write.2d.unsigned_int32", &["rw_image_access_qualifier"]),
];

pub fn cases(programs: &mut Programs) -> Vec<Case> {
    let mut cases = Vec::new();
    // In this order, cases that share a program lie together.
    for kind in Kind::ALL {
        for &operation in COMPARED_TOO {
            for row in ROWS.iter().filter(|row| row.operations.contains(&operation)) {
                let access = match operation {
                    _ if row.functions == Functions::ReadWrite => Access::ReadWrite,
                    Store => Access::WriteOnly,
                    _ => Access::ReadOnly,
                };
                let (setting, is_half) = (row.setting, row.functions == Functions::Half);
                let plan = |data_type: &&'static DataType| Plan {
                    kind,
                    data_type,
                    access,
                    setting,
                    is_half,
                    is_thin: operation == Compare || access == Access::ReadWrite,
                };
                let plans = DATA_TYPES.iter().map(plan).filter(|plan| is_defined(operation, *plan));
                cases.extend(plans.map(|plan| case(programs, operation, row, plan)));
            }
        }
    }
    cases
}

fn is_raw(data_type: &DataType) -> bool {
    matches!(data_type.storage, Storage::Raw { .. })
}

fn is_defined(operation: Operation, plan: Plan) -> bool {
    let Plan { kind, data_type, access, setting, is_half, .. } = plan;
    let suits_operation = match operation {
        Sample(_) if kind == Buffer1d => false,
        Sample(Linear) => !data_type.encoding.is_integer(),
        Sample(Nearest) | Fetch | Compare => true,
        // Neighbours in a raw format share a byte.
        Store => !is_raw(data_type),
    };
    // One for each built-in.
    let is_typical = [UNORM_INT8, SIGNED_INT16, UNSIGNED_INT32].contains(&data_type);
    let is_variation = operation == Compare || access == Access::ReadWrite;
    let suits_setting = match setting {
        Largest | Pitched | FromBuffer if is_variation && !is_typical => false,
        Plain | Extreme | Largest => true,
        Large => match kind {
            Buffer1d => false,
            Image2d if data_type == UNSIGNED_INT8 => operation != Store,
            Image2d | Image3d => [UNORM_INT8, UNORM_INT16, FLOAT].contains(&data_type),
            _ => data_type == UNORM_INT8,
        },
        Nan => !data_type.encoding.is_integer(),
        Literal => is_typical,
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

fn case(programs: &mut Programs, operation: Operation, row: &Row, plan: Plan) -> Case {
    let (stem, rule, text) = match operation {
        Sample(filter) if plan.setting == Literal => ("sample", LITERAL, Text::literal(filter)),
        Sample(Nearest) => ("sample", NEAREST, Text::Sample),
        Sample(Linear) => ("sample", LINEAR, Text::Sample),
        Fetch => ("fetch", FETCH, Text::Fetch),
        Compare => ("fetch_as_sampled", AS_SAMPLED, Text::Fetch),
        Store => ("store", STORE, Text::Store),
    };
    let verb = match operation {
        Sample(Nearest) => "Reads the nearest texels of",
        Sample(Linear) => "Reads through the linear filter",
        Fetch => "Reads without a sampler",
        Compare => "Reads in one kernel, with a sampler and without,",
        Store => "Writes from a kernel to",
    };
    let scalar = if plan.is_half { "half" } else { scalar_of(plan.data_type.encoding) };
    let (call, other_rules) = match operation {
        Store => ("write", write::other_rules(plan)),
        Compare => ("read", Vec::new()),
        _ => ("read", read::other_rules(plan)),
    };
    let filter = if let Sample(filter) = operation { Some(filter) } else { None };
    let word = filter.map_or(stem.into(), |filter| format!("{stem}_{}", filter.name()));
    let name = format!("{word}{}.{}.{}", row.suffix, plan.kind.name(), plan.data_type.name());
    let group = if plan.setting == Literal { "sampler" } else { "image" };
    let body = move |t: &Test<'_>| match operation {
        Store => writes(t, plan),
        Compare => compares(t, plan),
        _ => reads(t, plan, filter),
    };
    let mut case = Case::new(format!("{group}.{name}"), rule, body)
        .about(format!(
            "{verb} {} of {}, {}.",
            plan.kind.plural(),
            plan.data_type.constant,
            row.how
        ))
        .declared_at(row.source)
        .also(other_rules)
        .call(format!("{call}_image{}", letter_of(scalar)))
        .family(format!("{group}.{stem}"))
        .requires(requirements(operation, plan))
        .efforts(Effort { seconds: 0.01, ..Effort::SMALL }, full_effort(plan));
    for test in BASIC.iter().filter(|row| row.0 == name).flat_map(|row| row.1) {
        case = case.khronos(format!("test_basic:{test}"));
    }
    let recipe = Recipe {
        text,
        access: plan.access.qualifier(),
        scalar,
        has_levels: plan.setting == Mipmapped,
    };
    programs.give(claims(case, operation, plan), recipe, plan.kind)
}

fn requirements(operation: Operation, plan: Plan) -> Vec<Requirement> {
    let of_setting = match plan.setting {
        FromBuffer => vec![FROM_BUFFER_2D],
        FromImage => vec![V2_0, FROM_BUFFER_2D],
        Mipmapped if operation == Store => {
            vec![MIPMAPS, Requirement::Extension("cl_khr_mipmap_image_writes")]
        }
        Mipmapped => vec![MIPMAPS, V2_0],
        _ => Vec::new(),
    };
    let halves = Requirement::of_type_named("half").filter(|_| plan.is_half);
    let of_access = plan.access.requirements(plan.kind);
    [Requirement::Images].into_iter().chain(of_access).chain(of_setting).chain(halves).collect()
}

fn full_effort(plan: Plan) -> Effort {
    let in_parts = Effort { inputs: plan.parts().into(), parts: plan.parts(), ..Effort::SMALL };
    match plan.setting {
        Largest if plan.is_thin => Effort { seconds: 0.3, ..Effort::SMALL },
        Largest => Effort { seconds: 20.0, memory_mib: 1280, ..in_parts },
        Powers => Effort { seconds: 240.0, memory_mib: 4352, ..in_parts },
        _ => Effort { seconds: 0.3, ..Effort::SMALL },
    }
}

fn claims(mut case: Case, operation: Operation, plan: Plan) -> Case {
    if plan.is_half || plan.setting == Powers {
        return case;
    }
    let is_plain_2d = plan.kind == Image2d && plan.setting == Plain;
    if is_plain_2d && is_raw(plan.data_type) && operation != Compare {
        case = case.khronos("test_image_streams:cl_ext_image_raw10_raw12");
    }
    let is_copying = matches!(operation, Fetch | Store) && plan.access != Access::ReadWrite;
    if is_plain_2d && is_copying && plan.data_type == UNSIGNED_INT32 {
        case = case.khronos("test_api:image_properties_queries");
    }
    if matches!(operation, Fetch | Compare) {
        case = case.khronos(plan.kind.test_in("test_samplerless_reads"));
    }
    let is_streamed = match operation {
        Fetch | Compare => plan.access == Access::ReadWrite,
        Sample(_) | Store => true,
    };
    match is_streamed && plan.kind != Buffer1d {
        true => case.khronos(plan.kind.test_in("test_image_streams")),
        false => case,
    }
}
