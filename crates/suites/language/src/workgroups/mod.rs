//! Work-group collective functions.

mod body;
pub(crate) mod collective;
pub(crate) mod operands;
pub(crate) mod shapes;

use harness::oracle::collective::{Form, Operator};
use harness::oracle::{Scalar, f16};
use harness::{Case, Effort, Language, Requirement, Source};

use collective::Collective::{self, All, Any, Broadcast, Combine};
use collective::Truth;

const COLLECTIVES: [(&str, Collective); 16] = [
    ("work_group_all", All(Truth::One)),
    ("work_group_all", All(Truth::NonZero)),
    ("work_group_any", Any(Truth::One)),
    ("work_group_any", Any(Truth::NonZero)),
    ("work_group_broadcast_1D", Broadcast { dimensions: 1 }),
    ("work_group_broadcast_2D", Broadcast { dimensions: 2 }),
    ("work_group_broadcast_3D", Broadcast { dimensions: 3 }),
    ("work_group_reduce_add", Combine(Form::Reduce, Operator::Add)),
    ("work_group_reduce_min", Combine(Form::Reduce, Operator::Min)),
    ("work_group_reduce_max", Combine(Form::Reduce, Operator::Max)),
    ("work_group_scan_inclusive_add", Combine(Form::InclusiveScan, Operator::Add)),
    ("work_group_scan_inclusive_min", Combine(Form::InclusiveScan, Operator::Min)),
    ("work_group_scan_inclusive_max", Combine(Form::InclusiveScan, Operator::Max)),
    ("work_group_scan_exclusive_add", Combine(Form::ExclusiveScan, Operator::Add)),
    ("work_group_scan_exclusive_min", Combine(Form::ExclusiveScan, Operator::Min)),
    ("work_group_scan_exclusive_max", Combine(Form::ExclusiveScan, Operator::Max)),
];

const TYPES: [fn(&'static str, Collective) -> Case; 7] =
    [case::<i32>, case::<u32>, case::<i64>, case::<u64>, case::<f16>, case::<f32>, case::<f64>];

pub fn cases() -> Vec<Case> {
    let cases_of = |(name, collective): (&'static str, Collective)| {
        let types = if matches!(collective, All(_) | Any(_)) { &TYPES[..1] } else { &TYPES };
        types.iter().map(move |case| case(name, collective))
    };
    COLLECTIVES.into_iter().flat_map(cases_of).collect()
}

fn case<T: Scalar>(name: &'static str, collective: Collective) -> Case {
    let (family, call, third_operand) = match collective {
        // Any non-zero result is true. So is the poison, so the kernel makes it 1.
        All(_) | Any(_) => ("vote", format!("({name}(operand) != 0)"), "1"),
        Broadcast { dimensions } => {
            let id = ["id.x", "id.y", "id.z"][..dimensions].join(", ");
            ("broadcast", format!("work_group_broadcast(operand, {id})"), "operands[item]")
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
    Case::new(format!("workgroups.{name}.{operands}"), "OpenCL C 6.15.16", move |t| {
        body::run::<T>(t, name, collective)
    })
    .family(format!("workgroups.{family}"))
    .requires([Requirement::WorkGroupCollectives])
    .requires(Requirement::of_type::<T>())
    .khronos(format!("test_workgroups:{name}"))
    .program(source)
    .efforts(Effort::SMALL, Effort { seconds: full_seconds, ..Effort::SMALL })
}
