//! Work-group collective functions.

mod body;

use harness::oracle::collective::{Form, Operator};
use harness::oracle::{Scalar, f16};
use harness::rules::prelude::*;
use harness::{Case, Effort, Language, Requirement, Source};

use crate::common::collective::Collective::{self, All, Any, Broadcast, Combine};
use crate::common::collective::Truth;
use crate::common::{Line, here};

const ALL: Rule = Rule {
    id: "workgroups.all",
    text: "work_group_all returns non-zero to every work-item of a work-group if all their \
           predicates are true, and zero to every one otherwise.",
    section: opencl_c("work-group-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const ANY: Rule = Rule {
    id: "workgroups.any",
    text: "work_group_any returns non-zero to every work-item of a work-group if at least one \
           predicate is true, and zero to every one otherwise.",
    section: opencl_c("work-group-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const NONZERO_IS_TRUE: Rule = Rule {
    id: "workgroups.nonzero_is_true",
    text: "work_group_all and work_group_any take every non-zero int as a true predicate, \
           whichever of its bits are set.",
    section: opencl_c("work-group-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const BROADCAST: Rule = Rule {
    id: "workgroups.broadcast",
    text: "work_group_broadcast gives every work-item of a work-group the unchanged value of the \
           work-item with the given local ID.",
    section: opencl_c("work-group-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const REDUCE: Rule = Rule {
    id: "workgroups.reduce",
    text: "work_group_reduce_add, _min and _max give every work-item the sum, least or greatest \
           of the operands of exactly the work-items in its work-group.",
    section: opencl_c("work-group-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SCAN_INCLUSIVE: Rule = Rule {
    id: "workgroups.scan_inclusive",
    text: "work_group_scan_inclusive_add, _min and _max combine the operands of a work-group in \
           order of linear ID, up to and including that of the caller.",
    section: opencl_c("work-group-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SCAN_EXCLUSIVE: Rule = Rule {
    id: "workgroups.scan_exclusive",
    text: "work_group_scan_exclusive_add, _min and _max combine the operands before the caller's \
           in order of linear ID, and give the first work-item the identity: 0 for add, the \
           type's greatest value or +INF for min, and its least or -INF for max.",
    section: opencl_c("work-group-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const SIGNED_SUMS_WRAP: Rule = Rule {
    id: "workgroups.signed_sums_wrap",
    text: "A reduction or a scan whose signed sum overflows wraps round, though the specification \
           leaves such an overflow undefined.",
    section: opencl_c("work-group-functions"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

#[derive(Clone, Copy)]
struct Row {
    name: &'static str,
    collective: Collective,
    line: Line,
}

#[track_caller]
const fn row(name: &'static str, collective: Collective) -> Row {
    Row { name, collective, line: here() }
}

const COLLECTIVES: [Row; 16] = [
    row("work_group_all", All(Truth::One)),
    row("work_group_all", All(Truth::NonZero)),
    row("work_group_any", Any(Truth::One)),
    row("work_group_any", Any(Truth::NonZero)),
    row("work_group_broadcast_1D", Broadcast { dimensions: 1 }),
    row("work_group_broadcast_2D", Broadcast { dimensions: 2 }),
    row("work_group_broadcast_3D", Broadcast { dimensions: 3 }),
    row("work_group_reduce_add", Combine(Form::Reduce, Operator::Add)),
    row("work_group_reduce_min", Combine(Form::Reduce, Operator::Min)),
    row("work_group_reduce_max", Combine(Form::Reduce, Operator::Max)),
    row("work_group_scan_inclusive_add", Combine(Form::InclusiveScan, Operator::Add)),
    row("work_group_scan_inclusive_min", Combine(Form::InclusiveScan, Operator::Min)),
    row("work_group_scan_inclusive_max", Combine(Form::InclusiveScan, Operator::Max)),
    row("work_group_scan_exclusive_add", Combine(Form::ExclusiveScan, Operator::Add)),
    row("work_group_scan_exclusive_min", Combine(Form::ExclusiveScan, Operator::Min)),
    row("work_group_scan_exclusive_max", Combine(Form::ExclusiveScan, Operator::Max)),
];

const TYPES: [fn(Row) -> Case; 7] =
    [case::<i32>, case::<u32>, case::<i64>, case::<u64>, case::<f16>, case::<f32>, case::<f64>];

pub fn cases() -> Vec<Case> {
    let cases_of = |row: Row| {
        let types = if matches!(row.collective, All(_) | Any(_)) { &TYPES[..1] } else { &TYPES };
        types.iter().map(move |case| case(row))
    };
    COLLECTIVES.into_iter().flat_map(cases_of).collect()
}

fn rule(collective: Collective) -> Rule {
    match collective {
        All(Truth::One) => ALL,
        Any(Truth::One) => ANY,
        All(Truth::NonZero) | Any(Truth::NonZero) => NONZERO_IS_TRUE,
        Broadcast { .. } => BROADCAST,
        Combine(Form::Reduce, _) => REDUCE,
        Combine(Form::InclusiveScan, _) => SCAN_INCLUSIVE,
        Combine(Form::ExclusiveScan, _) => SCAN_EXCLUSIVE,
    }
}

/// What a collective is called with.
fn operands_in_words(collective: Collective) -> &'static str {
    match collective {
        All(Truth::One) | Any(Truth::One) => {
            "predicates of 0 and 1 that all agree, or from which one work-item differs"
        }
        All(Truth::NonZero) | Any(Truth::NonZero) => "true predicates such as -1, 256 and INT_MIN",
        Broadcast { dimensions: 1 } => "edge values and local IDs of one coordinate",
        Broadcast { dimensions: 2 } => "edge values and local IDs of two coordinates",
        Broadcast { .. } => "edge values and local IDs of three coordinates",
        Combine(_, Operator::Add) => "operands whose sum is exact in any order",
        Combine(..) => "sorted, edge and random operands, and an extreme in a single work-item",
    }
}

fn case<T: Scalar>(Row { name, collective, line }: Row) -> Case {
    let builtin =
        if matches!(collective, Broadcast { .. }) { "work_group_broadcast" } else { name };
    let (family, call, third_operand) = match collective {
        // Any non-zero result is true. So is the poison, so the kernel makes it 1.
        All(_) | Any(_) => ("vote", format!("({name}(operand) != 0)"), "1"),
        Broadcast { dimensions } => {
            let id = ["id.x", "id.y", "id.z"][..dimensions].join(", ");
            ("broadcast", format!("{builtin}(operand, {id})"), "operands[item]")
        }
        Combine(Form::Reduce, _) => ("reduce", format!("{name}(operand)"), "(T)1"),
        Combine(..) => ("scan", format!("{name}(operand)"), "(T)1"),
    };
    let source = Source::new(include_str!("collective.cl"))
        .language(Language::C20)
        .define_type::<T>("T")
        .define("CALL(operand, id)", call)
        .define("THIRD_OPERAND", third_operand);
    let operands = if matches!(collective, All(Truth::NonZero) | Any(Truth::NonZero)) {
        "nonzero"
    } else {
        T::NAME
    };
    let full_seconds = if matches!(collective, All(_) | Any(_)) { 10.0 } else { 0.5 };
    Case::new(format!("workgroups.{name}.{operands}"), rule(collective), move |t| {
        body::run::<T>(t, name, collective)
    })
    .about(format!(
        "Calls {builtin} on {} three times running, in work-groups of many shapes, with {}.",
        T::NAME,
        operands_in_words(collective)
    ))
    .also(body::is_signed_sum::<T>(collective).then_some(SIGNED_SUMS_WRAP))
    .call(builtin)
    .declared_at(line)
    .family(format!("workgroups.{family}"))
    .requires([Requirement::WorkGroupCollectives])
    .requires(Requirement::of_type::<T>())
    .khronos(format!("test_workgroups:{name}"))
    .program(source)
    .efforts(Effort::SMALL, Effort { seconds: full_seconds, ..Effort::SMALL })
}
