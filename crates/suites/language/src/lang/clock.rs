//! The clocks of `cl_khr_kernel_clock`.
//!
//! A clock has no set rate or width, so it may wrap between any two samples, and go all the way
//! round while a work-item is held up. So no single sample is wrong: only many together are.

use fixtures::features::has_kernel_clock;
use harness::cl::sys::*;
use harness::cl::{Host, NdRange, POISON, trace};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Language, Requirement, Result, Source, Stop, Test};

use crate::common::{Line, here};

const IN_ORDER: Rule = Rule {
    id: "lang.clock.in_order",
    text: "clock_read and clock_read_hilo of one scope sample one clock, which never runs \
           backwards, though it may wrap.",
    section: opencl_c("kernel-clock-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const ADVANCES: Rule = Rule {
    id: "lang.clock.advances",
    text: "A kernel's clock advances while a work-item makes thousands of accesses to memory.",
    section: opencl_c("kernel-clock-functions"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const ITEMS: usize = 16;
/// Of each work-item.
const ROUNDS: usize = 16;
/// Of the work that follows a round's samples.
const STEPS: usize = 2000;

const WHOLE: &str = "clock_read";
const HILO: &str = "clock_read_hilo";
/// The calls of a round. Each form comes between two of the other, and twice in a row.
const CALLS: [&str; 7] = [WHOLE, HILO, WHOLE, HILO, HILO, WHOLE, WHOLE];

type Round = [u64; CALLS.len()];

#[derive(Clone, Copy)]
struct Scope {
    name: &'static str,
    capability: cl_bitfield,
    khronos: &'static str,
    line: Line,
}

#[track_caller]
const fn scope(name: &'static str, capability: cl_bitfield, khronos: &'static str) -> Scope {
    Scope { name, capability, khronos, line: here() }
}

const SCOPES: [Scope; 3] = [
    scope("device", CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR, "device_scope"),
    scope("work_group", CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR, "workgroup_scope"),
    scope("sub_group", CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR, "subgroup_scope"),
];

pub fn cases() -> Vec<Case> {
    let case = |scope: Scope| {
        let name = scope.name;
        // Apart, since a device may lack the other scopes.
        let source = Source::new(include_str!("clock.cl"))
            .apart()
            .language(Language::Newest)
            .define("READ", format!("{WHOLE}_{name}"))
            .define("READ_HILO", format!("{HILO}_{name}"))
            .define("ROUNDS", ROUNDS)
            .define("STEPS", STEPS);
        Case::new(format!("lang.clock.{name}"), IN_ORDER, move |t| run(t, scope))
            .about(format!("Calls {WHOLE}_{name} and {HILO}_{name} in turn, between loops."))
            .also([ADVANCES])
            .declared_at(scope.line)
            .family("lang.clock")
            .requires([Requirement::Extension("cl_khr_kernel_clock"), Requirement::Int64])
            .khronos(format!("test_cl_khr_kernel_clock:{}", scope.khronos))
            .program(source)
    };
    SCOPES.map(case).into()
}

fn run(t: &Test<'_>, Scope { name, capability, .. }: Scope) -> Result {
    if !trace::unless_at_fault(|| has_kernel_clock(t, capability))? {
        return Err(Stop::Skip(format!("the device lacks a kernel clock of {name} scope")));
    }
    let count = ITEMS * ROUNDS;
    let (samples, work) = (t.output::<u64>(count * CALLS.len())?, t.output::<u32>(ITEMS)?);
    t.launch(&t.kernel("sample")?, &NdRange::of(&[ITEMS]), &[&samples, &work])?;
    let samples: Host<u64> = t.read(&samples)?;
    let poison = u64::from_ne_bytes([POISON; 8]);
    t.expect_each(
        "the samples, which must replace the poison",
        &samples,
        |_| Some(Allowed::between(0, poison - 1).or(Allowed::between(poison + 1, u64::MAX))),
        |index| format!("{}_{name}", CALLS[index % CALLS.len()]),
    )?;

    trace::declaration(include_str!("clock.c"));
    let (rounds, place): (&[Round], _) =
        (bytemuck::cast_slice(samples.values()), samples.view().place());
    for (first, calls) in CALLS.windows(3).enumerate() {
        let triples = rounds.iter().map(|round| &round[first..first + 3]);
        let wrong: Vec<&[u64]> = triples.filter(|it| !is_in_order(it[0], it[1], it[2])).collect();
        let complaint = format!(
            "{}_{name}, called in a row, give samples out of order in {} of {count} rounds, \
             such as {:x?} in hex",
            calls.join(&format!("_{name}, ")),
            wrong.len(),
            wrong.first().copied().unwrap_or_default()
        );
        t.expect_that(complaint, wrong.len() <= count / 4, || {
            format!("rounds_out_of_order({place}, {count}, {first}) <= {}", count / 4)
        })?;
    }
    for (at, call) in CALLS[..2].iter().enumerate() {
        let pairs = || rounds.chunks(ROUNDS).flat_map(|own| own.windows(2));
        let rises = pairs().filter(|pair| pair[1][at] > pair[0][at]).count();
        let falls = pairs().filter(|pair| pair[1][at] < pair[0][at]).count();
        let complaint = format!(
            "across {} loops of {STEPS} steps, {call}_{name} rose {rises} times and fell {falls} \
             times",
            pairs().count()
        );
        t.under(&ADVANCES, || {
            t.expect_that(complaint, 3 * rises > falls, || {
                format!("advances({place}, {count}, {ROUNDS}, {at})")
            })
        })?;
    }
    Ok(())
}

/// Whether a clock of any width can give these samples in less than one turn.
fn is_in_order(first: u64, second: u64, third: u64) -> bool {
    second.wrapping_sub(first) <= third.wrapping_sub(first)
}

#[cfg(test)]
mod tests {
    use super::is_in_order;

    #[test]
    fn a_wrap_is_in_order_and_a_step_back_is_not() {
        assert!(is_in_order(5, 5, 5) && is_in_order(5, 6, 9));
        assert!(is_in_order(0xfffe, 0xffff, 2) && is_in_order(0xfffe, 1, 2));
        assert!(!is_in_order(9, 6, 5) && !is_in_order(5, 9, 6) && !is_in_order(5, 6 << 32, 9));
    }
}
