//! The table of functions and types. Two functions that undo each other share a case, so that an
//! object keeps changing for as long as calls contend for it.

use std::collections::BTreeSet;

use fixtures::features::{SVM_ATOMICS, V2_0};
use harness::oracle::Type;
use harness::rules::Rule;
use harness::{Case, Effort, Requirement, Test};

use super::floats::{FloatFunctions, Kind};
use super::operation::Operation::{self, *};
use super::sites::SELECTIONS;
use super::types::Object;
use super::{body, retry, rules, sites};
use crate::common::{Line, here};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generation {
    /// `atomic_add` and its kin.
    Legacy,
    /// `atom_add` and its kin.
    Atom,
    C11,
    /// As `C11`, in memory that the host shares.
    Svm,
}

#[derive(PartialEq)]
struct Row {
    name: &'static str,
    operations: [Operation; 2],
    /// The Khronos tests of those, less `atomic_`.
    tests: &'static [&'static str],
    line: Line,
}

#[track_caller]
const fn row(
    name: &'static str,
    operations: [Operation; 2],
    tests: &'static [&'static str],
) -> Row {
    Row { name, operations, tests, line: here() }
}

const OLD: [Row; 7] = [
    row("add_sub", [Add, Sub], &["add", "sub"]),
    row("inc_dec", [Inc, Dec], &["inc", "dec"]),
    row("xchg", [Exchange; 2], &["xchg"]),
    row("cmpxchg", [Strong; 2], &["cmpxchg"]),
    row("min_max", [Min, Max], &["min", "max"]),
    row("and_or", [And, Or], &["and", "or"]),
    row("xor", [Xor; 2], &["xor"]),
];

const NEW: [Row; 10] = [
    row("init", [Init, Load], &["init"]),
    row("store_load", [Store, Load], &["store", "load"]),
    row("exchange", [Exchange; 2], &["exchange"]),
    row("compare_exchange", [Strong, Weak], &["compare_exchange_strong", "compare_exchange_weak"]),
    row("fetch_add_sub", [Add, Sub], &["fetch_add", "fetch_sub"]),
    row("fetch_min_max", [Min, Max], &["fetch_min", "fetch_max"]),
    row("fetch_and_or", [And, Or], &["fetch_and", "fetch_or", "fetch_orand"]),
    row("fetch_xor", [Xor; 2], &["fetch_xor", "fetch_xor2"]),
    row("set_clear", [Set, Clear], &["flag"]),
    row("lock", [Lock; 2], &["flag"]),
];

const EXPECTED_IN_MEMORY: Row = row("expected_in_memory", [Strong, Weak], &[]);

/// What one case tests.
#[derive(Clone, Copy, Debug)]
pub struct Subject {
    pub generation: Generation,
    pub operations: [Operation; 2],
    pub object: Object,
    /// Whether a compare-and-exchange keeps the value that it expects outside private memory.
    pub expects_in_memory: bool,
    /// Which of how many shares of the forms it takes at quick depth.
    pub share: (usize, usize),
}

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for generation in [Generation::Legacy, Generation::Atom, Generation::C11, Generation::Svm] {
        let is_old = matches!(generation, Generation::Legacy | Generation::Atom);
        let rows = if is_old { &OLD[..] } else { &NEW };
        for row in rows.iter().chain((generation == Generation::C11).then_some(&EXPECTED_IN_MEMORY))
        {
            let objects = objects(generation, row.operations[0]);
            for (turn, object) in objects.iter().copied().enumerate() {
                let (share, expects_in_memory) =
                    ((turn, objects.len()), *row == EXPECTED_IN_MEMORY);
                let subject = Subject {
                    generation,
                    operations: row.operations,
                    object,
                    expects_in_memory,
                    share,
                };
                cases.push(subject.case(row));
            }
        }
    }
    cases
}

fn objects(generation: Generation, first: Operation) -> Vec<Object> {
    let (all, integers) = (&Object::NUMBERS, &Object::NUMBERS[..8]);
    match (generation, first) {
        (Generation::Legacy, Exchange) => [&all[..2], &[Object::Fixed(Type::Float)]].concat(),
        (Generation::Legacy, _) => all[..2].into(),
        (Generation::Atom, _) => all[..4].into(),
        (_, Set | Lock) => vec![Object::Flag],
        (_, And | Xor) => integers.into(),
        (_, Init | Strong) => all.into(),
        _ => [&all[..], &[Object::Fixed(Type::Half)]].concat(),
    }
}

/// The Khronos tests of OpenCL C 2.0 that use `object`, less `atomic_`.
pub fn tests_on(object: Object) -> BTreeSet<&'static str> {
    let uses = |row: &&Row| {
        let first = row.operations[0];
        objects(Generation::C11, first).contains(&object)
            && !(first == Strong && object.float().is_some())
    };
    NEW.iter().filter(uses).flat_map(|row| row.tests).copied().collect()
}

/// The same for any object.
pub fn all_tests() -> BTreeSet<&'static str> {
    NEW.iter().flat_map(|row| row.tests).copied().collect()
}

/// Claims `tests` whose objects are not in shared virtual memory.
pub fn claiming(case: Case, tests: BTreeSet<&str>) -> Case {
    tests
        .into_iter()
        .fold(case, |case, test| case.khronos(format!("test_c11_atomics:atomic_{test}")))
}

impl Subject {
    pub fn is_old(self) -> bool {
        matches!(self.generation, Generation::Legacy | Generation::Atom)
    }

    /// The name of a function, less `_explicit`.
    pub fn function(self, operation: Operation) -> String {
        let (old, new) = operation.words();
        match self.generation {
            Generation::Legacy => format!("atomic_{old}"),
            Generation::Atom => format!("atom_{old}"),
            Generation::C11 | Generation::Svm => format!("atomic_{new}"),
        }
    }

    /// What it needs of `cl_ext_float_atomics`.
    pub fn float_functions(self) -> Option<FloatFunctions> {
        let ty = self.object.float()?;
        match self.operations[0] {
            Add => Some(FloatFunctions(ty, Kind::Add)),
            Min => Some(FloatFunctions(ty, Kind::MinMax)),
            _ => (ty == Type::Half).then_some(FloatFunctions(ty, Kind::LoadStore)),
        }
    }

    fn rule(self) -> Rule {
        match self.operations[0] {
            _ if self.is_old() => match self.object {
                Object::Fixed(Type::Long | Type::Ulong) => rules::LEGACY_64,
                _ => rules::LEGACY,
            },
            _ if self.float_functions().is_some() => rules::FLOAT_FUNCTIONS,
            _ if self.expects_in_memory => rules::EXPECTED_IN_MEMORY,
            Strong if self.object.float().is_some() => rules::COMPARE_EXCHANGE_FLOAT,
            Strong => rules::COMPARE_EXCHANGE,
            Init => rules::INIT,
            Store => rules::STORE_LOAD,
            Exchange => rules::EXCHANGE,
            Set | Lock => rules::FLAG,
            _ => rules::FETCH,
        }
    }

    /// The names of its one or two functions.
    pub fn functions(self) -> String {
        let [one, other] = self.operations.map(|each| self.function(each));
        if one == other { one } else { format!("{one} and {other}") }
    }

    fn about(self) -> String {
        let how = match (self.operations[0], self.generation) {
            _ if self.expects_in_memory => "with the expected value in global and local memory",
            (_, Generation::Svm) => "in shared virtual memory, where host threads may take part",
            (Init | Set, _) => "with an object for each work-item",
            (Lock, _) => "as a lock that guards a plain word",
            _ => "alone on edge values and then under contention",
        };
        format!("Calls {} on {}, {how}.", self.functions(), self.object.name())
    }

    fn case(self, Row { name, tests, line, .. }: &Row) -> Case {
        let (family, claim) = match self.generation {
            Generation::Legacy => ("atomic.legacy", "test_atomics:atomic"),
            Generation::Atom => ("atomic.atom", "test_atomics:atomic"),
            Generation::C11 => ("atomic.c11", "test_c11_atomics:atomic"),
            Generation::Svm => ("atomic.svm", "test_c11_atomics:svm_atomic"),
        };
        let name = format!("{family}.{name}.{}", self.object.name());
        let effort = |seconds: f64| Effort { seconds, memory_mib: 256, ..Effort::SMALL };
        let body = move |t: &Test<'_>| body::run(t, self).and_then(|()| retry::run(t, self));
        let case = Case::new(name, self.rule(), body)
            .also(self.is_old().then_some(rules::ACROSS_GROUPS))
            .also(
                [rules::RELEASE_OR_ACQUIRE, rules::WEAK_SUCCEEDS]
                    .into_iter()
                    .filter(|_| self.operations[1] == Weak),
            )
            .about(self.about())
            .call(self.functions())
            .declared_at(line)
            .family(family)
            .program(sites::program(self, SELECTIONS[0]))
            .efforts(effort(0.15), effort(if self.is_old() { 1.0 } else { 4.0 }));
        let case = tests.iter().fold(case, |case, test| case.khronos(format!("{claim}_{test}")));
        let indexes = self.generation == Generation::Atom
            && self.operations[0] == Add
            && self.object == Object::Fixed(Type::Int);
        let case = crate::common::claiming(
            case,
            "test_atomics",
            if indexes { "atomic_add_index atomic_add_index_bin" } else { "" },
        );
        if self.is_old() {
            return retry::declare(case, self)
                .requires(Requirement::of_type_named(self.object.name()));
        }
        let others = SELECTIONS[1..].iter().map(|selection| sites::program(self, *selection));
        others
            .fold(case, Case::program)
            .requires([V2_0])
            .requires((self.generation == Generation::Svm).then_some(SVM_ATOMICS))
            .requires(self.object.requirements())
            .requires(self.float_functions().map(FloatFunctions::requirement))
    }
}
