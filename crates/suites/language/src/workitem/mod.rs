//! The work-item functions, and work-groups that are not all of one size.

mod body;
mod census;
mod launches;
mod work;

use fixtures::features::V2_0;
use harness::cl::sys::*;
use harness::cl::{Info, named};
use harness::rules::prelude::*;
use harness::{Case, Effort, Feature, Language, Requirement};

use body::Probe;
use launches::{Launches, REQUIRED_SIZE};
use work::Work;

const FUNCTIONS: Rule = Rule {
    id: "workitem.functions",
    text: "The work-item functions give each work-item the sizes and offset of its launch, and \
           the IDs that follow from its place in it.",
    section: opencl_c("work-item-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const NON_UNIFORM_FUNCTIONS: Rule = Rule {
    id: "workitem.non_uniform_functions",
    text: "In a smaller work-group at the edge of a launch, get_local_size and the linear local \
           ID follow its real size, while get_enqueued_local_size and the global IDs follow the \
           enqueued one.",
    section: opencl_c("work-item-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const WIDE_IDS: Rule = Rule {
    id: "workitem.wide_ids",
    text: "With 64-bit addresses, get_global_offset and get_global_id keep every bit of an offset \
           that passes 31 or 32 bits.",
    section: opencl_c("work-item-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const OUT_OF_RANGE: Rule = Rule {
    id: "workitem.out_of_range",
    text: "For a dimension of get_work_dim() or more, the work-item functions return 1 for a size \
           or a count, and 0 for an ID or an offset.",
    section: opencl_c("work-item-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const BARRIERS: Rule = Rule {
    id: "workitem.barriers",
    text: "A barrier holds exactly the work-items of one work-group, whole or not, and makes \
           their earlier stores in the named memory visible to each other.",
    section: opencl_c("synchronization-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const ATOMICS: Rule = Rule {
    id: "workitem.atomics",
    text: "atomic_inc and atomic_add in local and global memory take effect once for each \
           work-item of a launch, and for none outside it.",
    section: opencl_c("atomic-legacy"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const WIDE_ADDRESSES: Feature = Feature {
    name: "a device and a host with 64-bit addresses",
    is_there: |device, _| {
        Ok(usize::BITS == 64 && device.get::<cl_uint>(named!(CL_DEVICE_ADDRESS_BITS))? == 64)
    },
};

const TESTS_OF_C12: &[&str] = &["work_item_functions", "get_global_offset", "global_work_offsets"];
const TESTS_OF_C20: &[&str] =
    &["enqueued_local_size", "get_linear_ids", "global_linear_id", "local_linear_id"];

/// Each with its word in the names of Khronos's tests.
const WORK_IN_GROUPS: [(Work, &str); 3] =
    [(Work::Functions, "basic"), (Work::Barriers, "barriers"), (Work::Atomics, "atomics")];

pub fn cases() -> Vec<Case> {
    let basic = |case: Case, tests: &[&str]| {
        tests.iter().fold(case, |case, test| case.khronos(format!("test_basic:{test}")))
    };
    let mut cases: Vec<Case> = Vec::new();
    for (work, word) in WORK_IN_GROUPS {
        let claim = |case: Case, kind: &str| {
            let test =
                |word: &str| format!("test_non_uniform_work_group:non_uniform_{kind}_{word}");
            // Khronos's basic kernel has a barrier too.
            let case = if work == Work::Barriers { case.khronos(test("basic")) } else { case };
            case.khronos(test(word))
        };
        let tests =
            |tests: &'static [&'static str]| if work == Work::Functions { tests } else { &[] };
        for dimensions in 1..=3 {
            let kind = format!("{dimensions}d");
            let uniform = |label: &str, is_c20: bool| {
                case(
                    &format!("{label}_{kind}"),
                    Probe { work, launches: Launches::Uniform(dimensions), is_c20 },
                )
            };
            // Khronos falls back on uniform groups, and has its launches with offsets in `other`.
            let claims = |case: Case| claim(claim(case, &kind), "other");
            cases.push(claims(basic(uniform("uniform", false), tests(TESTS_OF_C12))));
            if work == Work::Functions {
                cases.push(claims(basic(uniform("c20", true), TESTS_OF_C20)));
            }
            let probe = Probe { work, launches: Launches::NonUniform(dimensions), is_c20: true };
            let non_uniform = case(&format!("non_uniform_{kind}"), probe);
            cases.push(claims(basic(non_uniform, tests(&["enqueued_local_size"]))));
        }
        let probe = Probe { work, launches: Launches::Required, is_c20: true };
        cases.push(claim(case("non_uniform_required_size", probe), "other"));
        let probe = Probe { launches: Launches::UniformRequired, ..probe };
        cases.push(claim(case("uniform_required_size", probe), "other"));
    }
    cases.extend(census::cases());
    let wide = Probe { work: Work::Functions, launches: Launches::WideOffsets, is_c20: false };
    cases.push(case("wide_offsets", wide));
    for (label, is_loaded, test) in [
        ("loaded", true, "work_item_functions_out_of_range"),
        ("constant", false, "work_item_functions_out_of_range_hardcoded"),
    ] {
        for (suffix, is_c20) in [("", false), ("_c20", true)] {
            let probe = |is_near: bool| Probe {
                work: Work::OutOfRange { is_loaded, is_near },
                launches: Launches::Few,
                is_c20,
            };
            cases.push(case(&format!("{label}{suffix}"), probe(false)));
            cases.push(basic(case(&format!("near_{label}{suffix}"), probe(true)), &[test]));
        }
    }
    cases
}

#[track_caller]
fn case(label: &str, probe: Probe) -> Case {
    let (family, rule, work) = match probe.work {
        Work::Functions => {
            let rule = match probe.launches {
                Launches::WideOffsets => WIDE_IDS,
                launches if launches.are_uniform() => FUNCTIONS,
                _ => NON_UNIFORM_FUNCTIONS,
            };
            ("workitem.functions", rule, "Calls every work-item function in every work-item")
        }
        Work::OutOfRange { is_loaded, is_near } => {
            let work = match (is_loaded, is_near) {
                (true, false) => {
                    "Calls the work-item functions with loaded dimensions that are out of range"
                }
                (false, false) => {
                    "Calls the work-item functions with constant dimensions that are out of range"
                }
                (true, true) => "Calls the work-item functions with loaded dimensions up to 4",
                (false, true) => "Calls the work-item functions with constant dimensions up to 4",
            };
            ("workitem.out_of_range", OUT_OF_RANGE, work)
        }
        Work::Barriers => ("workitem.barriers", BARRIERS, "Exchanges words across barriers"),
        Work::Atomics => ("workitem.atomics", ATOMICS, "Counts and sums work-items by atomics"),
    };
    let is_wide = probe.launches == Launches::WideOffsets;
    let is_required = matches!(probe.launches, Launches::Required | Launches::UniformRequired);
    let [x, y, z] = REQUIRED_SIZE;
    let attribute = format!("__attribute__((reqd_work_group_size({x}, {y}, {z})))");
    let source = (probe.work.source(probe.is_c20))
        .language(if probe.is_c20 { Language::C20 } else { Language::C12 })
        .define("ANSWER", if is_wide { "ulong" } else { "uint" })
        .define("ATTRIBUTE", if is_required { &attribute } else { "" });
    // A joined program has hidden a compiler's crash on these.
    let source =
        if matches!(probe.work, Work::OutOfRange { .. }) { source.apart() } else { source };
    let body = if is_wide { Probe::run::<u64> } else { Probe::run::<u32> };
    Case::new(format!("{family}.{label}"), rule, move |t| body(probe, t))
        .also([body::CHOSEN_GROUPS, body::CHOSEN_FITS])
        .about(format!("{work}, in {}.", probe.launches.in_words()))
        .family(family)
        .requires(probe.is_c20.then_some(V2_0))
        .requires((!probe.launches.are_uniform()).then_some(Requirement::NonUniformWorkGroups))
        .requires(
            [Requirement::Int64, Requirement::OnlyFor(&WIDE_ADDRESSES)]
                .into_iter()
                .filter(|_| is_wide),
        )
        .program(source)
        .efforts(Effort::SMALL, Effort { seconds: 1.0, memory_mib: 512, ..Effort::SMALL })
}
