//! What a device must say of its floating-point types before the Khronos suite tests any of them.

use std::collections::BTreeSet;

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Info, named};
use harness::oracle::Type;
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Test};

const LEAST: Rule = Rule {
    id: "math.least_config",
    text: "Doubles have fma, rounding to nearest, infinities and subnormals. Halves round to zero, or have rounding to nearest and infinities. Floats round to nearest, or in the embedded profile to zero.",
    section: api("CL_DEVICE_SINGLE_FP_CONFIG"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const DIRECTED_DOUBLES: Rule = Rule {
    id: "math.doubles_round_every_way",
    text: "The Khronos suite tests no math function unless doubles also round to zero and to infinity.",
    section: api("CL_DEVICE_DOUBLE_FP_CONFIG"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const NEAREST_HALVES: Rule = Rule {
    id: "math.halves_round_to_nearest",
    text: "The Khronos suite tests no conversion in the full profile unless halves round to nearest.",
    section: api("CL_DEVICE_HALF_FP_CONFIG"),
    ..DIRECTED_DOUBLES
};

const CONVERSIONS: &str = "test_conversions:conversions";

/// A refused device fails every test of the executable, so these claim all that `others` do of it.
pub fn fp_config_cases<'a>(others: impl Iterator<Item = &'a Case>) -> [Case; 3] {
    let claims = others.flat_map(|case| &case.khronos).map(String::as_str);
    let math: BTreeSet<&str> = claims.filter(|test| test.starts_with("test_bruteforce:")).collect();
    let case = |ty: Type, body: fn(&Test<'_>) -> Result| {
        Case::new(format!("math.fp_config.{}", ty.label()), LEAST, body)
            .about(format!("Asks how {} rounds, and what else it supports.", ty.name()))
            .requires(Requirement::of_type_named(ty.name()))
            .family("math.fp_config")
    };
    let gate = |case: Case| math.iter().copied().fold(case, Case::khronos);
    [
        gate(case(Type::Half, halves)).also([NEAREST_HALVES]).khronos(CONVERSIONS),
        case(Type::Float, floats).khronos(CONVERSIONS),
        gate(case(Type::Double, doubles)).also([DIRECTED_DOUBLES]),
    ]
}

fn halves(t: &Test<'_>) -> Result {
    let query = named!(CL_DEVICE_HALF_FP_CONFIG);
    let nearest = named!(CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN);
    holds_any(t, query, &[nearest, named!(CL_FP_ROUND_TO_ZERO)])?;
    if t.is_embedded()? {
        return Ok(());
    }
    t.under(&NEAREST_HALVES, || holds_any(t, query, &[named!(CL_FP_ROUND_TO_NEAREST)]))
}

fn floats(t: &Test<'_>) -> Result {
    let roundings = [named!(CL_FP_ROUND_TO_NEAREST), named!(CL_FP_ROUND_TO_ZERO)];
    let allowed = if t.is_embedded()? { &roundings[..] } else { &roundings[..1] };
    holds_any(t, named!(CL_DEVICE_SINGLE_FP_CONFIG), allowed)
}

fn doubles(t: &Test<'_>) -> Result {
    let query = named!(CL_DEVICE_DOUBLE_FP_CONFIG);
    let least = named!(CL_FP_FMA | CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN | CL_FP_DENORM);
    holds_any(t, query, &[least])?;
    let directed = named!(CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF);
    t.under(&DIRECTED_DOUBLES, || holds_any(t, query, &[directed]))
}

/// The answer must have every bit of one of `choices`.
fn holds_any(t: &Test<'_>, query: Named<cl_device_info>, choices: &[Named<cl_bitfield>]) -> Result {
    let found = t.device.info::<cl_device_fp_config>(query)?;
    let config = found.values()[0];
    let names: Vec<&str> = choices.iter().map(|bits| bits.name).collect();
    let complaint = format!("{} must hold {}, but is {config:#x}", query.name, names.join(" or "));
    t.expect_that(complaint, choices.iter().any(|bits| config & bits.value == bits.value), || {
        let answer = format!("*(cl_bitfield *)({})", found.view().place());
        let holds = |bits: &Named<cl_bitfield>| format!("({answer} & {0}) == {0}", bits.value);
        choices.iter().map(holds).collect::<Vec<String>>().join(" || ")
    })
}
