//! Variables of the program in the global address space, which outlive launches.

use harness::cl::sys::*;
use harness::cl::{Host, Info, Kernel, NdRange, Program, Version, named};
use harness::oracle::{Allowed, Scalar, Type};
use harness::rules::prelude::*;
use harness::{Case, Demand, Depth, Effort, Requirement, Result, Source, Test, Value};

use super::linking::{self, link, standard};
use super::{PROGRAM_SCOPE, movable, needs};
use crate::common::moves::{MOVES_KEEP_BITS, nan_or_subnormal};
use crate::common::text::{WIDTHS, room, section};
use crate::common::{Line, claiming, here};
use crate::limits::{ADDRESS_ATOMICS, WIDE_ATOMICS};

const KEEP_VALUES: Rule = Rule {
    id: "lang.program_scope_variable",
    text: "A program-scope or static variable in the global address space starts from its \
           initialiser or zero, and keeps its value between the launches of all kernels of its \
           program.",
    section: opencl_c("_usage_for_declaration_scopes_and_variable_types"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LARGEST: Rule = Rule {
    id: "lang.largest_variable",
    text: "A variable of CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE bytes starts as zeros, and keeps what \
           is stored anywhere in it.",
    section: api("CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const TOTAL_SIZE: Rule = Rule {
    id: "lang.total_variable_size",
    text: "CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE is at least the size of all the program's \
           variables in the global address space.",
    section: api("CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const FILE: &str = include_str!("variables.cl");
const BUILD: Effort = Effort { seconds: 0.4, ..Effort::SMALL };
/// The largest variable that quick depth tries, whatever the device offers.
const MOST_BYTES: usize = 256 << 20;
/// Values for each declared type, as `variables.cl` lays them out.
const SLOTS: usize = 8;
const SLOT_LANES: usize = 16;

const SIZES: [&str; 4] = ["size_t", "ptrdiff_t", "intptr_t", "uintptr_t"];
const ATOMICS: [Type; 6] =
    [Type::Int, Type::Uint, Type::Float, Type::Long, Type::Ulong, Type::Double];

/// Variables of several types, whose values travel in buffers of one.
struct Typed {
    carrier: Type,
    /// Each with its lanes.
    declared: Vec<(String, usize)>,
    values: Values,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Values {
    Any,
    Truths,
    Addresses,
}

pub fn cases() -> Vec<Case> {
    let scalars = |prefix: &str, names: &[&str]| {
        names.iter().map(|name| (format!("{prefix}{name}"), 1)).collect()
    };
    let mut cases: Vec<Case> = Vec::new();
    let mut add = |name: &str, carrier: Type, declared: Vec<(String, usize)>, values: Values| {
        cases.push(Typed { carrier, declared, values }.case(name));
    };
    for ty in Type::all() {
        let widths = WIDTHS.map(|(suffix, lanes)| (format!("{}{suffix}", ty.name()), lanes));
        add(ty.name(), ty, widths.into(), Values::Any);
    }
    add("bool", Type::Uchar, scalars("", &["bool"]), Values::Truths);
    add("sizes", Type::Ulong, scalars("", &SIZES), Values::Addresses);
    for ty in ATOMICS {
        add(&format!("atomic_{}", ty.name()), ty, scalars("atomic_", &[ty.name()]), Values::Any);
    }
    add("atomic_sizes", Type::Ulong, scalars("atomic_", &SIZES), Values::Addresses);
    cases.extend(TOTALS.map(Totals::case));
    cases
}

fn largest_variable(device: &harness::cl::Device, depth: Depth) -> Result<usize> {
    let bytes: usize = device.positive(named!(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE))?;
    Ok(if depth < Depth::Full { bytes.min(MOST_BYTES) } else { bytes })
}

/// A text of its own, so that the program holds no variables but the case's.
fn source(text: String) -> Source {
    source_at(Depth::Quick, text)
}

fn source_at(depth: Depth, text: String) -> Source {
    Source::verbatim(text, move |device, version: Version| {
        Ok(format!("{} -D LARGEST={}", standard(version), largest_variable(device, depth)?))
    })
}

fn expect_total_size(t: &Test<'_>, program: &Program, least: usize) -> Result {
    t.variant("total_size", || {
        // A program that has variables may ask how many bytes of them the device prefers.
        t.device.get::<usize>(named!(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE))?;
        let total: Host<usize> =
            (program, t.device).info(named!(CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE))?;
        let enough = Allowed::between(least, usize::MAX);
        t.under(&TOTAL_SIZE, || {
            t.expect("CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE", &total, enough)
        })
    })
}

impl Typed {
    fn case(self, name: &str) -> Case {
        let is_atomic = self.declared[0].0.starts_with("atomic_");
        let atomics: &[Requirement] = match self.values {
            Values::Addresses if is_atomic => &[ADDRESS_ATOMICS],
            _ if is_atomic && self.carrier.bytes() == 8 => &WIDE_ATOMICS,
            _ => &[],
        };
        let mut text = String::new();
        if self.carrier == Type::Half {
            text += "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
        }
        text += &format!("typedef {} Carrier;\n", self.carrier.name());
        text += section(FILE, if is_atomic { "atomic access" } else { "plain access" });
        let each = self.declared.iter().enumerate().map(|(row, (declared, lanes))| {
            let carried = if *lanes == 1 { "Carrier" } else { declared };
            format!(" DO({row}, {declared}, {carried})")
        });
        text +=
            &format!("#define EACH(DO){}\n{}", each.collect::<String>(), section(FILE, "typed"));
        let (carrier, first) = (self.carrier, &self.declared[0].0);
        let others = if self.declared.len() > 1 { " and its kin" } else { "" };
        let about =
            format!("Loads and stores program-scope variables of {first}{others}, in turn.");
        let body =
            move |t: &Test<'_>| harness::oracle::with_scalar!(carrier, T => self.run::<T>(t));
        let case = Case::new(format!("lang.variable.{name}"), KEEP_VALUES, body)
            .also([TOTAL_SIZE])
            .also(carrier.is_float().then_some(MOVES_KEEP_BITS))
            .about(about)
            .family("lang.variable")
            .requires([PROGRAM_SCOPE].into_iter().chain(needs(carrier)))
            .requires(atomics.iter().copied())
            .program(source(text))
            .efforts(BUILD, BUILD);
        claiming(case, "test_basic", "progvar_prog_scope_init progvar_prog_scope_uninit")
    }

    fn run<T: Scalar>(&self, t: &Test<'_>) -> Result {
        // A fresh program, whose variables still have their first values.
        let program = t.program_in(t.context)?;
        let address_bits: cl_uint = t.device.get(named!(CL_DEVICE_ADDRESS_BITS))?;
        let (mask, bytes) = match self.values {
            Values::Any => (u64::MAX, size_of::<T>()),
            Values::Truths => (1, 1),
            Values::Addresses => (u64::MAX >> (65 - address_bits), address_bits as usize / 8),
        };
        let lanes: usize = self.declared.iter().map(|(_, lanes)| room(*lanes)).sum();
        let pointers = 2 * self.declared.len() * address_bits as usize / 8;
        expect_total_size(t, &program, 6 * lanes * bytes + pointers)?;
        let (store, load) = (program.kernel(c"store")?, program.kernel(c"load")?);
        let len = self.declared.len() * SLOTS * SLOT_LANES;
        // A vector lies at the start of its slot.
        let place = |index: usize| {
            (index / SLOT_LANES / SLOTS, index / SLOT_LANES % SLOTS, index % SLOT_LANES)
        };
        let first = |index: usize| T::from_integer([0, 0, 0, 1, 0, 1, 1, 0][place(index).1]);
        let mut expected: Vec<T> = (0..len).map(first).collect();
        let (mut rng, mut aim) = (t.rng(0), 1);
        for (round, pick) in [0usize, 1, 1, 0].into_iter().enumerate() {
            let found = t.output::<T>(len)?;
            t.launch(&load, &NdRange::of(&[1]), &[&found])?;
            t.expect_each(
                format_args!("the variables after {round} stores"),
                &t.read(&found)?,
                |index| {
                    let (row, _, lane) = place(index);
                    (lane < self.declared[row].1).then(|| Allowed::exactly(expected[index]))
                },
                |index| {
                    let (row, slot, lane) = place(index);
                    format!("lane {lane} of slot {slot} of {}", self.declared[row].0)
                },
            )?;
            let random = |_| T::with_bits(movable(self.carrier, rng.u64(..)) & mask);
            expected = (0..len).map(random).collect();
            t.launch(&store, &NdRange::of(&[1]), &[&t.input(&expected)?, &Value(pick as u32)])?;
            for row in expected.chunks_mut(SLOTS * SLOT_LANES) {
                for (from, to) in [(6, 4 + aim), (4 + pick, 6), (1 + pick, 7)] {
                    row.copy_within(from * SLOT_LANES..(from + 1) * SLOT_LANES, to * SLOT_LANES);
                }
            }
            aim = pick;
        }
        if !self.carrier.is_float() {
            return Ok(());
        }
        t.under(&MOVES_KEEP_BITS, || {
            harness::oracle::with_scalar!(self.carrier.unsigned(), U => self.move_bits::<U>(t, &store, &load))
        })
    }

    /// Judges the first four slots, which no pointer stores to.
    fn move_bits<U: Scalar>(&self, t: &Test<'_>, store: &Kernel, load: &Kernel) -> Result {
        let (len, mut rng) = (self.declared.len() * SLOTS * SLOT_LANES, t.rng(1));
        let random = |_| U::with_bits(nan_or_subnormal(self.carrier, rng.u64(..)));
        let (stored, found): (Vec<U>, _) = ((0..len).map(random).collect(), t.output::<U>(len)?);
        t.launch(store, &NdRange::of(&[1]), &[&t.input(&stored)?, &Value(0u32)])?;
        t.launch(load, &NdRange::of(&[1]), &[&found])?;
        let declared = |index: usize| &self.declared[index / SLOT_LANES / SLOTS];
        t.expect_each(
            "the variables after a store of NaNs and subnormals",
            &t.read(&found)?,
            |index| {
                (index / SLOT_LANES % SLOTS < 4 && index % SLOT_LANES < declared(index).1)
                    .then(|| Allowed::exactly(stored[index]))
            },
            |index| format!("lane {} of {}", index % SLOT_LANES, declared(index).0),
        )
    }
}

/// Variables that one kernel adds to and another shows.
#[derive(Clone, Copy)]
struct Totals {
    name: &'static str,
    /// The first value and the mask of each; none for the bytes of the largest variable.
    totals: &'static [(u32, u32)],
    least_bytes: usize,
    test: &'static str,
    rule: Rule,
    about: &'static str,
    line: Line,
}

const RECORD: &[(u32, u32)] = &[(200, 0xff), (70000, u32::MAX), (0, 0xffff)];

#[track_caller]
const fn totals(name: &'static str, rule: Rule, about: &'static str) -> Totals {
    let (least_bytes, test) = (12, "progvar_prog_scope_misc");
    Totals { name, totals: RECORD, least_bytes, test, rule, about, line: here() }
}

const TOTALS: [Totals; 5] = [
    totals("struct", KEEP_VALUES, "Adds to the members of a program-scope struct."),
    totals("linked", KEEP_VALUES, "Adds to a struct that a linked library defines."),
    Totals {
        totals: &[(0, 0xff), (0, u32::MAX), (0, 0xffff)],
        test: "progvar_prog_scope_uninit",
        ..totals("zeroed", KEEP_VALUES, "Adds to a struct in a program that has no initialiser.")
    },
    Totals {
        totals: &[],
        least_bytes: 0,
        ..totals("largest", LARGEST, "Adds to every byte of a variable of the greatest size.")
    },
    Totals {
        totals: &[(15, u32::MAX), (7, u32::MAX), (0, u32::MAX), (40, u32::MAX)],
        least_bytes: 2 * 64 + 8,
        test: "progvar_func_scope",
        ..totals("static", KEEP_VALUES, "Adds to static variables inside functions.")
    },
];

impl Totals {
    fn case(self) -> Case {
        let case = Case::new(format!("lang.variable.{}", self.name), self.rule, move |t| {
            // The case without totals of its own has one variable of the largest size.
            let demand = Demand::of_largest_objects("CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE");
            if self.totals.is_empty() { t.at_limit(demand, || self.run(t)) } else { self.run(t) }
        });
        let case = case
            .also([TOTAL_SIZE])
            .about(self.about)
            .declared_at(self.line)
            .family("lang.variable.totals")
            .requires([PROGRAM_SCOPE])
            .efforts(BUILD, BUILD);
        let case = claiming(case, "test_basic", self.test);
        match self.name {
            "linked" => case.requires(linking::NEEDS),
            "struct" | "zeroed" => case.program(source(self.units().concat())),
            name => case.program(source(section(FILE, name).into())),
        }
    }

    fn units(&self) -> [String; 3] {
        let initialiser = if self.totals == RECORD { " = {200, 70000}" } else { "" };
        ["record", "record shown", "record defined"]
            .map(|name| section(FILE, name).replace(" INITIALISER", initialiser))
    }

    fn run(&self, t: &Test<'_>) -> Result {
        let [record, shown, defined] = self.units();
        let program = match self.name {
            "linked" => link(t, &format!("{record}{shown}"), &format!("{record}{defined}"))?,
            "largest" if t.depth == Depth::Full => {
                t.program_of(t.context, &source_at(t.depth, section(FILE, self.name).into()))?
            }
            _ => t.program_in(t.context)?,
        };
        let (mut totals, mut least_bytes) = (self.totals.to_vec(), self.least_bytes);
        if totals.is_empty() {
            least_bytes = largest_variable(t.device, t.depth)?;
            totals = vec![(0, 0xff); least_bytes.min(1 << 16)];
        }
        expect_total_size(t, &program, least_bytes)?;
        let (add, show) = (program.kernel(c"add")?, program.kernel(c"show")?);
        let (range, mut rng) = (NdRange::of(&[totals.len()]), t.rng(0));
        for round in 0..3 {
            let found = t.output::<u32>(totals.len())?;
            t.launch(&show, &range, &[&found])?;
            let expected: Vec<u32> = totals.iter().map(|(total, mask)| total & mask).collect();
            t.expect_equal(
                format_args!("the totals after {round} additions"),
                &t.read(&found)?,
                &expected,
            )?;
            let steps: Vec<u32> = totals.iter().map(|_| rng.u32(..1 << 28)).collect();
            totals.iter_mut().zip(&steps).for_each(|((total, _), step)| *total += step);
            t.launch(&add, &range, &[&t.input(&steps)?])?;
        }
        Ok(())
    }
}
