//! The shuffles of `cl_intel_subgroups`, and what its extensions add for `char` and `short`.

use harness::oracle::Type;
use harness::rules::prelude::*;
use harness::rules::{Section, vendor};
use harness::{Case, Requirement};

use super::call::{Call, Effect};
use super::flow::Flow::{Masked, Uniform};
use super::functions::{FORMS, Family, OPERATORS, Origin, and_minus_one, family};
use super::moves::Move;

pub const SUB_GROUPS: Requirement = Requirement::Extension("cl_intel_subgroups");
pub const CHAR: Requirement = Requirement::Extension("cl_intel_subgroups_char");
pub const SHORT: Requirement = Requirement::Extension("cl_intel_subgroups_short");

/// Of `cl_intel_subgroups`.
pub const fn section(title: &'static str) -> Section {
    vendor("cl_intel_subgroups", "intel/cl_intel_subgroups.html", title)
}

const SHUFFLES: Rule = Rule {
    id: "subgroup.intel_shuffle",
    text: "Intel's shuffles give each caller the unchanged value of the active work-item that its \
           own argument selects; _up and _down go on into their other source at the greatest \
           sub-group size.",
    section: section("Sub-group Shuffle Functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const OF_CHARS: Rule = Rule {
    id: "subgroup.intel_char",
    text: "Intel's broadcast, reductions and scans do for char and uchar what those of the core do \
           for wider types.",
    section: vendor("cl_intel_subgroups_char", "intel/cl_intel_subgroups_char.html", "6.13.15"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const OF_SHORTS: Rule = Rule {
    id: "subgroup.intel_short",
    text: "Intel's broadcast, reductions and scans do for short and ushort what those of the core \
           do for wider types.",
    section: vendor("cl_intel_subgroups_short", "intel/cl_intel_subgroups_short.html", "6.13.15"),
    ..OF_CHARS
};

/// Each with the literals that stand for its last argument.
const MOVES: [(&str, Move, &[i32]); 4] = [
    ("shuffle", Move::Shuffle, &[2]),
    ("shuffle_xor", Move::Xor, &[1]),
    ("shuffle_up", Move::UpFromTwo, &[3]),
    ("shuffle_down", Move::DownFromTwo, &[3]),
];

/// The extension that adds a type to those of `cl_intel_subgroups`.
pub fn extension_for(of: Type) -> Option<Requirement> {
    match of {
        Type::Char | Type::Uchar => Some(CHAR),
        Type::Short | Type::Ushort => Some(SHORT),
        _ => None,
    }
}

/// Of the vectors that can be shuffled.
fn widths(of: Type) -> &'static [usize] {
    match of {
        Type::Char | Type::Uchar => &[2, 4, 8, 16],
        Type::Short | Type::Ushort | Type::Int | Type::Uint | Type::Float => &[2, 3, 4, 8, 16],
        _ => &[],
    }
}

fn call(name: &str, effect: Effect) -> Call {
    Call::new(format!("intel_sub_group_{name}"), effect)
}

/// The case `subgroup.intel_NAME.TYPE`, which calls `what`.
fn case(
    family: Family,
    (name, what): (&str, &str),
    of: Type,
    calls: impl Fn() -> Vec<Call> + Clone + Send + Sync + 'static,
) -> Case {
    let what = format!("intel_sub_group_{what} on {}", of.name());
    family.case(format!("intel_{name}.{}", of.name()), &what, of, calls)
}

fn shuffles(of: Type) -> Vec<Case> {
    const ALL: &str = "shuffle, _xor, _up and _down";
    fn each(vary: impl Fn(Call, &[i32]) -> Vec<Call>) -> Vec<Call> {
        let calls = MOVES.map(|(name, kind, it)| vary(call(name, Effect::Move(kind)), it));
        calls.concat()
    }
    let uniform = family("intel_shuffle", SHUFFLES, Origin::Intel, Uniform);
    let masked = family("intel_shuffle", SHUFFLES, Origin::Intel, Masked);
    let mut cases = vec![
        case(uniform, ("shuffle_all_active", ALL), of, || each(Call::and_constants)),
        case(masked, ("shuffle", ALL), of, || each(|call, _| vec![call])),
    ];
    if !widths(of).is_empty() {
        let vectors = move |call: Call, _: &[i32]| {
            widths(of).iter().map(|&width| Call { width, ..call.clone() }).collect()
        };
        let what = format!("{ALL} at each vector width");
        let family = family("intel_shuffle_vector", SHUFFLES, Origin::Intel, Uniform);
        cases.push(case(family, ("shuffle_vector", &what), of, move || each(vectors)));
    }
    cases
}

fn collectives((of, rule): (Type, Rule)) -> Vec<Case> {
    let family = family("intel_collective", rule, Origin::Intel, Uniform);
    let broadcasts = || call("broadcast", Effect::Move(Move::Broadcast)).and_constants(&[0, 3]);
    let mut cases = vec![case(family, ("broadcast", "broadcast"), of, broadcasts)];
    cases.extend(FORMS.map(|(name, form)| {
        let with = move |&(suffix, operator): &(&str, _)| {
            and_minus_one(call(&format!("{name}_{suffix}"), Effect::Combine(form, operator)))
        };
        let what = format!("{name}_add, _min and _max");
        case(family, (name, &what), of, move || OPERATORS[..3].iter().flat_map(with).collect())
    }));
    cases
}

pub fn cases() -> Vec<Case> {
    let narrow = [
        (Type::Char, OF_CHARS),
        (Type::Uchar, OF_CHARS),
        (Type::Short, OF_SHORTS),
        (Type::Ushort, OF_SHORTS),
    ];
    Type::all().flat_map(shuffles).chain(narrow.into_iter().flat_map(collectives)).collect()
}
