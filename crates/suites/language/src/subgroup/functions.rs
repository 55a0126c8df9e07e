//! The built-ins that work-items call together, as a table of cases.

use std::cmp::Ordering;

use harness::cl::Version;
use harness::oracle::collective::Form::{self, ExclusiveScan, InclusiveScan, Reduce};
use harness::oracle::collective::Operator::{Add, Max, Min};
use harness::oracle::{Type, with_scalar};
use harness::{Case, Effort, Language, Requirement};

use super::arithmetic::Operator::{self, And, Mul, Or, Plain, Xor};
use super::ballot::Ballot;
use super::call::{Call, Rule};
use super::flow::Flow::{self, BySubGroup, Masked, Split, Uniform};
use super::routes::Route;
use super::{body, claim_core, source};
use crate::workgroups::collective::Truth;

const SPEC: &str = "OpenCL C, Sub-Group Functions";

/// What offers a function.
#[derive(Clone, Copy)]
enum Origin {
    Core,
    /// The extension, and the Khronos test of it.
    Extension(&'static str, &'static str),
    /// OpenCL C 3.1, with no extension.
    C31,
}

use Origin::{C31, Core, Extension};

const TYPES: Origin = Extension("cl_khr_subgroup_extended_types", "extended_types");
const VOTE: Origin = Extension("cl_khr_subgroup_non_uniform_vote", "non_uniform_vote");
const BALLOT: Origin = Extension("cl_khr_subgroup_ballot", "ballot");
const ARITHMETIC: Origin =
    Extension("cl_khr_subgroup_non_uniform_arithmetic", "non_uniform_arithmetic");
const CLUSTERED: Origin = Extension("cl_khr_subgroup_clustered_reduce", "clustered_reduce");
const SHUFFLE: Origin = Extension("cl_khr_subgroup_shuffle", "shuffle");
const RELATIVE: Origin = Extension("cl_khr_subgroup_shuffle_relative", "shuffle_relative");
const ROTATE: Origin = Extension("cl_khr_subgroup_rotate", "rotate");

/// The first three are core, and the last three are for integers.
const OPERATORS: [(&str, Operator); 7] = [
    ("add", Plain(Add)),
    ("min", Plain(Min)),
    ("max", Plain(Max)),
    ("mul", Mul),
    ("and", And),
    ("or", Or),
    ("xor", Xor),
];

const FORMS: [(&str, Form); 3] =
    [("reduce", Reduce), ("scan_inclusive", InclusiveScan), ("scan_exclusive", ExclusiveScan)];

const TRUTHS: [(&str, Truth); 2] = [("int", Truth::One), ("nonzero", Truth::NonZero)];

/// Each with the literals that stand for its second argument.
const MOVES: [(&str, Route, &[i32], Origin, Flow); 8] = [
    ("broadcast", Route::Broadcast, &[0, 3], Core, Uniform),
    ("non_uniform_broadcast", Route::Broadcast, &[3], BALLOT, Split),
    ("broadcast_first", Route::First, &[], BALLOT, Split),
    ("shuffle", Route::Shuffle, &[2], SHUFFLE, Masked),
    ("shuffle_xor", Route::Xor, &[1, 6], SHUFFLE, Masked),
    ("shuffle_up", Route::Up, &[1, 4], RELATIVE, Masked),
    ("shuffle_down", Route::Down, &[1, 4], RELATIVE, Masked),
    ("rotate", Route::Rotate, &[1, 6], ROTATE, Masked),
];

const BITFIELDS: [(&str, Ballot); 7] = [
    ("inverse_ballot", Ballot::Inverse),
    ("ballot_bit_extract", Ballot::Extract),
    ("ballot_bit_count", Ballot::Count),
    ("ballot_inclusive_scan", Ballot::InclusiveScan),
    ("ballot_exclusive_scan", Ballot::ExclusiveScan),
    ("ballot_find_lsb", Ballot::Lowest),
    ("ballot_find_msb", Ballot::Highest),
];

const MASKS: [(&str, Ballot); 5] = [
    ("eq_mask", Ballot::Mask(Ordering::is_eq)),
    ("ge_mask", Ballot::Mask(Ordering::is_ge)),
    ("gt_mask", Ballot::Mask(Ordering::is_gt)),
    ("le_mask", Ballot::Mask(Ordering::is_le)),
    ("lt_mask", Ballot::Mask(Ordering::is_lt)),
];

fn call(name: &str, rule: Rule) -> Call {
    Call::new(format!("sub_group_{name}"), rule)
}

fn operators(of: Type) -> &'static [(&'static str, Operator)] {
    &OPERATORS[..if of.is_float() { 4 } else { 7 }]
}

/// `stem` with each operator, and with what `vary` makes of each.
fn combining(
    stem: &str,
    operators: &[(&str, Operator)],
    rule: impl Fn(Operator) -> Rule,
    vary: fn(Call) -> Vec<Call>,
) -> Vec<Call> {
    operators
        .iter()
        .flat_map(|(name, it)| vary(call(&format!("{stem}_{name}"), rule(*it))))
        .collect()
}

fn and_minus_one(call: Call) -> Vec<Call> {
    call.and_constants(&[-1])
}

fn and_both_truths(call: Call) -> Vec<Call> {
    call.and_constants(&[0, 1])
}

fn vectors(name: &str) -> Vec<Call> {
    [2, 3, 4, 8, 16].map(|width| Call { width, ..call(name, Rule::Move(Route::Broadcast)) }).into()
}

fn clustered_rotations() -> Vec<Call> {
    call("clustered_rotate", Rule::Move(Route::Rotate)).clustered()
}

/// The cases that share a join set, a flow and what they need.
#[derive(Clone, Copy)]
struct Family(&'static str, Origin, Flow);

impl Family {
    /// `calls` waits until it is needed, since every process lists every case.
    fn case(
        self,
        name: String,
        of: Type,
        calls: impl Fn() -> Vec<Call> + Clone + Send + Sync + 'static,
    ) -> Case {
        let Family(family, origin, flow) = self;
        let written = calls.clone();
        let source = source(move || body::text(of.name(), flow, &written()));
        let source = with_scalar!(of, T => source.define_type::<T>("T"));
        let run =
            with_scalar!(of, T => body::run::<T> as fn(&harness::Test<'_>, _, &[Call], _) -> _);
        let is_thorough = of == Type::Int || family == "ballot";
        let case = super::case(&name, SPEC, move |t| run(t, flow, &calls(), is_thorough))
            .family(format!("subgroup.{family}"))
            .requires(Requirement::of_type_named(of.name()))
            .efforts(
                Effort { seconds: 0.2, ..Effort::SMALL },
                Effort { seconds: 2.0, ..Effort::SMALL },
            );
        let is_extended = of.bytes() < 4 && !of.is_float();
        match if is_extended && matches!(origin, Core) { TYPES } else { origin } {
            Core => claim_core(case.program(source), "subgroup_functions"),
            Extension(extension, test) => case
                .requires([Requirement::Extension(extension)])
                .khronos(format!("test_subgroups:subgroup_functions_{test}"))
                .program(source),
            C31 => case
                .requires([Requirement::Version(Version(3, 1))])
                .program(source.language(Language::Default).option("-cl-std=CL3.1")),
        }
    }

    fn of_each_type(
        self,
        name: &str,
        calls: impl Fn(Type) -> Vec<Call> + Copy + Send + Sync + 'static,
    ) -> Vec<Case> {
        let case = |of: Type| self.case(format!("{name}.{}", of.name()), of, move || calls(of));
        Type::all().map(case).collect()
    }

    fn of_each_truth(
        self,
        name: &str,
        of: Type,
        calls: impl Fn(Truth) -> Vec<Call> + Copy + Send + Sync + 'static,
    ) -> [Case; 2] {
        TRUTHS.map(|(label, truth)| self.case(format!("{name}.{label}"), of, move || calls(truth)))
    }
}

fn reductions_and_scans() -> Vec<Case> {
    let mut cases = Vec::new();
    for (name, form) in FORMS {
        let rule = move |operator| Rule::Combine(form, operator);
        cases
            .extend(Family("arithmetic", Core, Uniform).of_each_type(name, move |_| {
                combining(name, &OPERATORS[..3], rule, and_minus_one)
            }));
        let family = Family("non_uniform_arithmetic", ARITHMETIC, Masked);
        cases.extend(family.of_each_type(&format!("non_uniform_{name}"), move |of| {
            combining(&format!("non_uniform_{name}"), operators(of), rule, and_minus_one)
        }));
        for (operator_name, operator) in &OPERATORS[4..] {
            let logical = move || format!("non_uniform_{name}_logical_{operator_name}");
            cases.extend(family.of_each_truth(&logical(), Type::Int, move |truth| {
                and_both_truths(call(&logical(), Rule::Logical(form, *operator, truth)))
            }));
        }
    }
    let family = Family("clustered_reduce", CLUSTERED, Masked);
    cases.extend(family.of_each_type("clustered_reduce", |of| {
        let rule = |operator| Rule::Combine(Reduce, operator);
        let mut calls = combining("clustered_reduce", operators(of), rule, Call::clustered);
        calls.push(Call { constant: Some(-1), ..calls[2].clone() });
        calls
    }));
    cases.extend(family.of_each_truth("clustered_reduce_logical", Type::Int, |truth| {
        let rule = |operator| Rule::Logical(Reduce, operator, truth);
        combining("clustered_reduce_logical", &OPERATORS[4..], rule, Call::clustered)
    }));
    cases
}

fn moves() -> Vec<Case> {
    let mut cases = Vec::new();
    for (name, route, constants, origin, flow) in MOVES {
        cases.extend(
            Family(name, origin, flow).of_each_type(name, move |_| {
                call(name, Rule::Move(route)).and_constants(constants)
            }),
        );
    }
    // A compiler that sees no branch may take another path.
    for (name, route, _, origin, _) in MOVES.into_iter().filter(|(.., flow)| *flow == Masked) {
        let calls = move |_| vec![call(name, Rule::Move(route))];
        cases.extend(
            Family(name, origin, Uniform).of_each_type(&format!("{name}_all_active"), calls),
        );
    }
    for family in
        [Family("broadcast", TYPES, Uniform), Family("non_uniform_broadcast", BALLOT, Split)]
    {
        cases.extend(
            family.of_each_type(&format!("{}_vector", family.0), move |_| vectors(family.0)),
        );
    }
    let family = Family("rotate", ROTATE, Masked);
    cases.extend(family.of_each_type("clustered_rotate", |_| clustered_rotations()));
    cases
}

fn votes() -> Vec<Case> {
    let mut cases = Vec::new();
    let (plain, masked) = (Family("vote", Core, Uniform), Family("non_uniform_vote", VOTE, Masked));
    for (family, name, operator) in [
        (plain, "all", And),
        (plain, "any", Or),
        (masked, "non_uniform_all", And),
        (masked, "non_uniform_any", Or),
    ] {
        cases.extend(family.of_each_truth(name, Type::Int, move |truth| {
            and_both_truths(call(name, Rule::Logical(Reduce, operator, truth)))
        }));
    }
    let name = "non_uniform_all_equal";
    cases.extend(masked.of_each_type(name, move |_| and_minus_one(call(name, Rule::AllEqual))));
    let elect = || vec![call("elect", Rule::Elect)];
    cases.push(Family(masked.0, VOTE, Split).case("elect".into(), Type::Int, elect));
    cases
}

fn ballots() -> Vec<Case> {
    let family = Family("ballot", BALLOT, Masked);
    let mut cases = Vec::new();
    for (name, flow) in [("ballot", Masked), ("ballot_all_active", Uniform)] {
        cases.extend(Family(family.0, BALLOT, flow).of_each_truth(name, Type::Uint, |truth| {
            and_both_truths(call("ballot", Rule::Ballot(Ballot::Cast(truth))))
        }));
    }
    for (operand, constants) in
        [("loaded", &[None][..]), ("constant", &[Some(-1), Some(0x4812_0a26)])]
    {
        cases.extend(BITFIELDS.map(|(name, function)| {
            let with = move |it: &Option<i32>| Call {
                constant: *it,
                ..call(name, Rule::Ballot(function))
            };
            family.case(format!("{name}.{operand}"), Type::Uint, move || {
                constants.iter().map(with).collect()
            })
        }));
    }
    cases.extend(MASKS.map(|(name, mask)| {
        let calls = move || vec![Call::new(format!("get_sub_group_{name}"), Rule::Ballot(mask))];
        family.case(name.into(), Type::Uint, calls)
    }));
    cases
}

/// The core functions need only be reached by a whole sub-group, whatever the others do.
fn in_some_sub_groups() -> Vec<Case> {
    let case = |name: &str, origin, calls: fn() -> Vec<Call>| {
        let family = Family("in_some_sub_groups", origin, BySubGroup);
        family.case(format!("{}.{name}", family.0), Type::Int, calls)
    };
    vec![
        case("any", Core, || vec![call("any", Rule::Logical(Reduce, Or, Truth::One))]),
        case("add", Core, || {
            FORMS
                .map(|(name, form)| call(&format!("{name}_add"), Rule::Combine(form, Plain(Add))))
                .into()
        }),
        case("broadcast", Core, || vec![call("broadcast", Rule::Move(Route::Broadcast))]),
        case("broadcast_vector", TYPES, || vectors("broadcast")),
    ]
}

/// What OpenCL C 3.1 took in from four extensions, in that language and one of the added types.
fn promoted() -> Vec<Case> {
    let case = |name: &str, flow, calls: fn() -> Vec<Call>| {
        Family("c31", C31, flow).case(format!("c31.{name}"), Type::Short, calls)
    };
    fn moves_by(wanted: &[Route]) -> Vec<Call> {
        let rows = MOVES.iter().filter(|(_, route, ..)| wanted.contains(route));
        rows.map(|(name, route, ..)| call(name, Rule::Move(*route))).collect()
    }
    vec![
        case("extended_types", Uniform, || {
            let least = call("scan_exclusive_min", Rule::Combine(ExclusiveScan, Plain(Min)));
            [vectors("broadcast"), vec![least]].concat()
        }),
        case("shuffle", Masked, || moves_by(&[Route::Shuffle, Route::Xor])),
        case("shuffle_relative", Masked, || moves_by(&[Route::Up, Route::Down])),
        case("rotate", Masked, || [moves_by(&[Route::Rotate]), clustered_rotations()].concat()),
    ]
}

pub fn cases() -> Vec<Case> {
    [votes(), moves(), reductions_and_scans(), in_some_sub_groups(), ballots(), promoted()]
        .into_iter()
        .flatten()
        .collect()
}
