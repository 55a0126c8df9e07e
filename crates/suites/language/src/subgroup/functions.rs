//! The built-ins that work-items call together, as a table of cases.

use std::cmp::Ordering;

use fixtures::features::V3_1;
use harness::oracle::collective::Form::{self, ExclusiveScan, InclusiveScan, Reduce};
use harness::oracle::collective::Operator::{Add, Max, Min};
use harness::oracle::{Type, with_scalar};
use harness::rules::Rule;
use harness::{Case, Effort, Language, Requirement};

use super::arithmetic::Operator::{self, And, Mul, Or, Plain, Xor};
use super::ballot::Ballot;
use super::call::{Call, Effect};
use super::flow::Flow::{self, BySubGroup, Masked, Split, Uniform};
use super::moves::Move;
use super::rules::*;
use super::{body, case_with, claim_core, intel, intel_source, source};
use crate::common::collective::Truth;
use crate::common::{Line, here};
use crate::limits::SUB_GROUP_FUNCTIONS;

/// What offers a function.
#[derive(Clone, Copy)]
pub enum Origin {
    Core,
    /// The extension, and the Khronos test of it.
    Extension(&'static str, &'static str),
    /// OpenCL C 3.1, with no extension.
    C31,
    /// `cl_intel_subgroups`, or the extension that adds the type to it.
    Intel,
}

use Origin::{C31, Core, Extension, Intel};

pub const EXTENSIONS: [Origin; 8] =
    [TYPES, VOTE, BALLOT, ARITHMETIC, CLUSTERED, SHUFFLE, RELATIVE, ROTATE];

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
pub const OPERATORS: [(&str, Operator); 7] = [
    ("add", Plain(Add)),
    ("min", Plain(Min)),
    ("max", Plain(Max)),
    ("mul", Mul),
    ("and", And),
    ("or", Or),
    ("xor", Xor),
];

pub const FORMS: [(&str, Form); 3] =
    [("reduce", Reduce), ("scan_inclusive", InclusiveScan), ("scan_exclusive", ExclusiveScan)];

const TRUTHS: [(&str, Truth); 2] = [("int", Truth::One), ("nonzero", Truth::NonZero)];

#[derive(Clone, Copy)]
struct MoveRow {
    kind: Move,
    /// The literals that stand for its second argument.
    constants: &'static [i32],
    family: Family,
}

#[rustfmt::skip]
const MOVES: [MoveRow; 8] = [
    MoveRow { kind: Move::Broadcast, constants: &[0, 3],
              family: family("broadcast", BROADCAST, Core, Uniform) },
    MoveRow { kind: Move::Broadcast, constants: &[3],
              family: family("non_uniform_broadcast", NON_UNIFORM_BROADCAST, BALLOT, Split) },
    MoveRow { kind: Move::First, constants: &[],
              family: family("broadcast_first", BROADCAST_FIRST, BALLOT, Split) },
    MoveRow { kind: Move::Shuffle, constants: &[2],
              family: family("shuffle", SHUFFLES, SHUFFLE, Masked) },
    MoveRow { kind: Move::Xor, constants: &[1, 6],
              family: family("shuffle_xor", SHUFFLES, SHUFFLE, Masked) },
    MoveRow { kind: Move::Up, constants: &[1, 4],
              family: family("shuffle_up", RELATIVE_SHUFFLES, RELATIVE, Masked) },
    MoveRow { kind: Move::Down, constants: &[1, 4],
              family: family("shuffle_down", RELATIVE_SHUFFLES, RELATIVE, Masked) },
    MoveRow { kind: Move::Rotate, constants: &[1, 6],
              family: family("rotate", ROTATIONS, ROTATE, Masked) },
];

const BITFIELDS: [(&str, Ballot, Line); 7] = [
    ("inverse_ballot", Ballot::Inverse, here()),
    ("ballot_bit_extract", Ballot::Extract, here()),
    ("ballot_bit_count", Ballot::Count, here()),
    ("ballot_inclusive_scan", Ballot::InclusiveScan, here()),
    ("ballot_exclusive_scan", Ballot::ExclusiveScan, here()),
    ("ballot_find_lsb", Ballot::Lowest, here()),
    ("ballot_find_msb", Ballot::Highest, here()),
];

const MASKS: [(&str, Ballot, Line); 5] = [
    ("eq_mask", Ballot::Mask(Ordering::is_eq), here()),
    ("ge_mask", Ballot::Mask(Ordering::is_ge), here()),
    ("gt_mask", Ballot::Mask(Ordering::is_gt), here()),
    ("le_mask", Ballot::Mask(Ordering::is_le), here()),
    ("lt_mask", Ballot::Mask(Ordering::is_lt), here()),
];

fn call(name: &str, effect: Effect) -> Call {
    Call::new(format!("sub_group_{name}"), effect)
}

fn operators(of: Type) -> &'static [(&'static str, Operator)] {
    &OPERATORS[..if of.is_float() { 4 } else { 7 }]
}

/// `stem` with each operator, and with what `vary` makes of each.
fn combining(
    stem: &str,
    operators: &[(&str, Operator)],
    effect: impl Fn(Operator) -> Effect,
    vary: fn(Call) -> Vec<Call>,
) -> Vec<Call> {
    operators
        .iter()
        .flat_map(|(name, it)| vary(call(&format!("{stem}_{name}"), effect(*it))))
        .collect()
}

pub fn and_minus_one(call: Call) -> Vec<Call> {
    call.and_constants(&[-1])
}

fn and_both_truths(call: Call) -> Vec<Call> {
    call.and_constants(&[0, 1])
}

fn vectors(name: &str) -> Vec<Call> {
    [2, 3, 4, 8, 16].map(|width| Call { width, ..call(name, Effect::Move(Move::Broadcast)) }).into()
}

/// Adds a product that overflows, where `of` is char.
fn and_overflow(of: Type, mut calls: Vec<Call>) -> Vec<Call> {
    let is_product = |call: &&Call| {
        matches!(call.effect, Effect::Combine(_, Mul)) && call.cluster.is_none_or(|size| size == 4)
    };
    let product = calls.iter().find(is_product).filter(|_| of == Type::Char);
    calls.extend(product.map(|call| call.loading(5, Some(CHAR_PRODUCTS_WRAP))));
    calls
}

/// Adds a rotation by -1.
fn and_backwards(mut calls: Vec<Call>) -> Vec<Call> {
    let is_rotation = |call: &&Call| {
        matches!(call.effect, Effect::Move(Move::Rotate))
            && call.cluster.is_none_or(|size| size == 4)
    };
    let rotation = calls.iter().find(is_rotation);
    calls.extend(rotation.map(|call| call.loading(-1, Some(NEGATIVE_ROTATION_WRAPS))));
    calls
}

fn clustered_rotations() -> Vec<Call> {
    call("clustered_rotate", Effect::Move(Move::Rotate)).clustered()
}

/// What some cases have in common. Those with one name share a join set.
#[derive(Clone, Copy)]
pub struct Family {
    name: &'static str,
    rule: Rule,
    origin: Origin,
    flow: Flow,
    line: Line,
}

#[track_caller]
pub const fn family(name: &'static str, rule: Rule, origin: Origin, flow: Flow) -> Family {
    Family { name, rule, origin, flow, line: here() }
}

impl Family {
    /// `calls` waits until it is needed, since every process lists every case. `what` describes it.
    pub fn case(
        self,
        name: String,
        what: &str,
        of: Type,
        calls: impl Fn() -> Vec<Call> + Clone + Send + Sync + 'static,
    ) -> Case {
        let Family { name: family, rule, origin, flow, line } = self;
        let written = calls.clone();
        let text = move || body::text(of.name(), flow, &written());
        let (sub_groups, source) = match origin {
            Intel => (intel::SUB_GROUPS, intel_source(text)),
            _ => (SUB_GROUP_FUNCTIONS, source(text)),
        };
        let source = with_scalar!(of, T => source.define_type::<T>("T"));
        let run =
            with_scalar!(of, T => body::run::<T> as fn(&harness::Test<'_>, _, &[Call], _) -> _);
        let is_thorough = of == Type::Int || family == "ballot";
        let case = case_with(sub_groups, &name, rule, move |t| run(t, flow, &calls(), is_thorough))
            .about(format!("Calls {what}, {}.", flow.in_words()))
            .also(match rule {
                NON_UNIFORM_ARITHMETIC | CLUSTERED_REDUCE if of == Type::Char => {
                    Some(CHAR_PRODUCTS_WRAP)
                }
                ROTATIONS => Some(NEGATIVE_ROTATION_WRAPS),
                BALLOT_BITS if name.starts_with("ballot_find") => Some(BITS_BEYOND_ARE_FOUND),
                _ => None,
            })
            .declared_at(line)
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
            Intel => case.requires(intel::extension_for(of)).program(source),
            C31 => case
                .requires([V3_1])
                .program(source.language(Language::Default).option("-cl-std=CL3.1")),
        }
    }

    fn of_each_type(
        self,
        name: &str,
        what: &str,
        calls: impl Fn(Type) -> Vec<Call> + Copy + Send + Sync + 'static,
    ) -> Vec<Case> {
        let case = |of: Type| {
            let (name, what) =
                (format!("{name}.{}", of.name()), format!("{what} on {}", of.name()));
            self.case(name, &what, of, move || calls(of))
        };
        Type::all().map(case).collect()
    }

    fn of_each_truth(
        self,
        name: &str,
        what: &str,
        of: Type,
        calls: impl Fn(Truth) -> Vec<Call> + Copy + Send + Sync + 'static,
    ) -> [Case; 2] {
        TRUTHS.map(|(label, truth)| {
            let (rule, predicates) = match truth {
                Truth::One => (self.rule, "predicates of 0 and 1"),
                Truth::NonZero => (NONZERO_IS_TRUE, "true predicates other than 1"),
            };
            let (name, what) = (format!("{name}.{label}"), format!("{what} on {predicates}"));
            Family { rule, ..self }.case(name, &what, of, move || calls(truth))
        })
    }
}

fn reductions_and_scans() -> Vec<Case> {
    let mut cases = Vec::new();
    for (name, form) in FORMS {
        let effect = move |operator| Effect::Combine(form, operator);
        let uniform = family("arithmetic", REDUCE_AND_SCAN, Core, Uniform);
        let what = format!("sub_group_{name}_add, _min and _max");
        cases.extend(uniform.of_each_type(name, &what, move |_| {
            combining(name, &OPERATORS[..3], effect, and_minus_one)
        }));
        let masked = family("non_uniform_arithmetic", NON_UNIFORM_ARITHMETIC, ARITHMETIC, Masked);
        let what = format!("sub_group_non_uniform_{name} with each operator");
        cases.extend(masked.of_each_type(&format!("non_uniform_{name}"), &what, move |of| {
            let stem = format!("non_uniform_{name}");
            and_overflow(of, combining(&stem, operators(of), effect, and_minus_one))
        }));
        let masked = family(masked.name, NON_UNIFORM_LOGICAL, ARITHMETIC, Masked);
        for (operator_name, operator) in &OPERATORS[4..] {
            let logical = move || format!("non_uniform_{name}_logical_{operator_name}");
            let what = format!("sub_group_{}", logical());
            cases.extend(masked.of_each_truth(&logical(), &what, Type::Int, move |truth| {
                let mut calls =
                    and_both_truths(call(&logical(), Effect::Logical(form, *operator, truth)));
                calls.extend((truth == Truth::One).then(|| calls[0].loading(0, None)));
                calls
            }));
        }
    }
    let clustered = family("clustered_reduce", CLUSTERED_REDUCE, CLUSTERED, Masked);
    let what = "sub_group_clustered_reduce with each operator and cluster size";
    cases.extend(clustered.of_each_type("clustered_reduce", what, |of| {
        let effect = |operator| Effect::Combine(Reduce, operator);
        let mut calls = combining("clustered_reduce", operators(of), effect, Call::clustered);
        calls.push(Call { constant: Some(-1), ..calls[2].clone() });
        and_overflow(of, calls)
    }));
    let what = "sub_group_clustered_reduce_logical_and, _or and _xor";
    cases.extend(clustered.of_each_truth("clustered_reduce_logical", what, Type::Int, |truth| {
        let effect = |operator| Effect::Logical(Reduce, operator, truth);
        combining("clustered_reduce_logical", &OPERATORS[4..], effect, Call::clustered)
    }));
    cases
}

fn moves() -> Vec<Case> {
    let mut cases = Vec::new();
    for MoveRow { kind, constants, family } in MOVES {
        let name = family.name;
        let calls = move |_| call(name, Effect::Move(kind)).and_constants(constants);
        cases.extend(family.of_each_type(name, &format!("sub_group_{name}"), calls));
    }
    // A compiler that sees no branch may take another path.
    for MoveRow { kind, family, .. } in MOVES.into_iter().filter(|row| row.family.flow == Masked) {
        let (name, family) = (family.name, Family { flow: Uniform, ..family });
        let has_wild_indices = kind != Move::Rotate;
        let calls = move |_| {
            and_backwards(vec![Call { has_wild_indices, ..call(name, Effect::Move(kind)) }])
        };
        let what = format!("sub_group_{name}");
        cases.extend(family.of_each_type(&format!("{name}_all_active"), &what, calls));
    }
    for family in [
        family("broadcast", BROADCAST, TYPES, Uniform),
        family("non_uniform_broadcast", NON_UNIFORM_BROADCAST, BALLOT, Split),
    ] {
        let name = family.name;
        let what = format!("sub_group_{name} at each vector width");
        cases.extend(family.of_each_type(&format!("{name}_vector"), &what, move |_| vectors(name)));
    }
    let clustered = family("rotate", ROTATIONS, ROTATE, Masked);
    let what = "sub_group_clustered_rotate with each cluster size";
    cases.extend(
        clustered.of_each_type("clustered_rotate", what, |_| and_backwards(clustered_rotations())),
    );
    cases
}

fn votes() -> Vec<Case> {
    let mut cases = Vec::new();
    for (name, operator, family) in [
        ("all", And, family("vote", VOTES, Core, Uniform)),
        ("any", Or, family("vote", VOTES, Core, Uniform)),
        ("non_uniform_all", And, family("non_uniform_vote", NON_UNIFORM_VOTES, VOTE, Masked)),
        ("non_uniform_any", Or, family("non_uniform_vote", NON_UNIFORM_VOTES, VOTE, Masked)),
    ] {
        let what = format!("sub_group_{name}");
        cases.extend(family.of_each_truth(name, &what, Type::Int, move |truth| {
            and_both_truths(call(name, Effect::Logical(Reduce, operator, truth)))
        }));
    }
    let (name, equal) =
        ("non_uniform_all_equal", family("non_uniform_vote", ALL_EQUAL, VOTE, Masked));
    let calls = move |of: Type| {
        let mut calls = and_minus_one(call(name, Effect::AllEqual));
        calls.extend(of.is_float().then(|| Call { is_ordinary: true, ..calls[0].clone() }));
        calls
    };
    cases.extend(equal.of_each_type(name, "sub_group_non_uniform_all_equal", calls));
    let elect = family("non_uniform_vote", ELECT, VOTE, Split);
    let calls = || vec![call("elect", Effect::Elect)];
    cases.push(elect.case("elect".into(), "sub_group_elect", Type::Int, calls));
    cases
}

fn ballots() -> Vec<Case> {
    let mut cases = Vec::new();
    for (name, family) in [
        ("ballot", family("ballot", BALLOTS, BALLOT, Masked)),
        ("ballot_all_active", family("ballot", BALLOTS, BALLOT, Uniform)),
    ] {
        cases.extend(family.of_each_truth(name, "sub_group_ballot", Type::Uint, |truth| {
            and_both_truths(call("ballot", Effect::Ballot(Ballot::Cast(truth))))
        }));
    }
    for (operand, constants) in
        [("loaded", &[None][..]), ("constant", &[Some(-1), Some(0x4812_0a26)])]
    {
        cases.extend(BITFIELDS.map(|(name, function, line)| {
            let with = move |it: &Option<i32>| Call {
                constant: *it,
                ..call(name, Effect::Ballot(function))
            };
            let finds = matches!(function, Ballot::Lowest | Ballot::Highest) && operand == "loaded";
            let beyond = move || with(&None).loading(0x4040_4040, Some(BITS_BEYOND_ARE_FOUND));
            let calls = move || constants.iter().map(with).chain(finds.then(beyond)).collect();
            let what = format!("sub_group_{name} on {operand} bitfields");
            let family = Family { line, ..family("ballot", BALLOT_BITS, BALLOT, Masked) };
            family.case(format!("{name}.{operand}"), &what, Type::Uint, calls)
        }));
    }
    cases.extend(MASKS.map(|(name, mask, line)| {
        let builtin = move || format!("get_sub_group_{name}");
        let calls = move || vec![Call::new(builtin(), Effect::Ballot(mask))];
        let family = Family { line, ..family("ballot", LANE_MASKS, BALLOT, Masked) };
        family.case(name.into(), &builtin(), Type::Uint, calls)
    }));
    cases
}

/// The core functions need only be reached by a whole sub-group, whatever the others do.
fn in_some_sub_groups() -> Vec<Case> {
    #[track_caller]
    fn case(name: &str, what: &str, origin: Origin, calls: fn() -> Vec<Call>) -> Case {
        let family = family("in_some_sub_groups", IN_SOME_SUB_GROUPS, origin, BySubGroup);
        family.case(format!("{}.{name}", family.name), what, Type::Int, calls)
    }
    vec![
        case("any", "sub_group_any", Core, || {
            vec![call("any", Effect::Logical(Reduce, Or, Truth::One))]
        }),
        case("add", "sub_group_reduce_add and both scans", Core, || {
            FORMS
                .map(|(name, form)| call(&format!("{name}_add"), Effect::Combine(form, Plain(Add))))
                .into()
        }),
        case("broadcast", "sub_group_broadcast", Core, || {
            vec![call("broadcast", Effect::Move(Move::Broadcast))]
        }),
        case("broadcast_vector", "sub_group_broadcast on vectors", TYPES, || vectors("broadcast")),
    ]
}

/// What OpenCL C 3.1 took in from four extensions, in that language and one of the added types.
fn promoted() -> Vec<Case> {
    #[track_caller]
    fn case(name: &str, flow: Flow, calls: fn() -> Vec<Call>) -> Case {
        let what = format!("the functions of cl_khr_subgroup_{name} on short in OpenCL C 3.1");
        family("c31", CORE_IN_3_1, C31, flow).case(format!("c31.{name}"), &what, Type::Short, calls)
    }
    fn moves_by(wanted: &[Move]) -> Vec<Call> {
        let rows = MOVES.iter().filter(|row| wanted.contains(&row.kind));
        rows.map(|row| call(row.family.name, Effect::Move(row.kind))).collect()
    }
    vec![
        case("extended_types", Uniform, || {
            let least = call("scan_exclusive_min", Effect::Combine(ExclusiveScan, Plain(Min)));
            [vectors("broadcast"), vec![least]].concat()
        }),
        case("shuffle", Masked, || moves_by(&[Move::Shuffle, Move::Xor])),
        case("shuffle_relative", Masked, || moves_by(&[Move::Up, Move::Down])),
        case("rotate", Masked, || [moves_by(&[Move::Rotate]), clustered_rotations()].concat()),
    ]
}

pub fn cases() -> Vec<Case> {
    [votes(), moves(), reductions_and_scans(), in_some_sub_groups(), ballots(), promoted()]
        .into_iter()
        .flatten()
        .collect()
}
