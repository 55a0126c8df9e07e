//! The table of functions and types. Two functions that undo each other share a case, so that an
//! object keeps changing for as long as calls contend for it.

use harness::oracle::Type;
use harness::{Case, Effort, Requirement};

use super::floats::{FloatFunctions, Kind};
use super::operation::Operation::{self, *};
use super::sites::SELECTIONS;
use super::types::Object;
use super::{C11, SPEC, body, sharing, sites};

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

/// A name, its functions, and the Khronos tests of those, less `atomic_`.
type Row = (&'static str, [Operation; 2], &'static [&'static str]);

const OLD: [Row; 7] = [
    ("add_sub", [Add, Sub], &["add", "sub"]),
    ("inc_dec", [Inc, Dec], &["inc", "dec"]),
    ("xchg", [Exchange; 2], &["xchg"]),
    ("cmpxchg", [Strong; 2], &["cmpxchg"]),
    ("min_max", [Min, Max], &["min", "max"]),
    ("and_or", [And, Or], &["and", "or"]),
    ("xor", [Xor; 2], &["xor"]),
];

const NEW: [Row; 10] = [
    ("init", [Init, Load], &["init"]),
    ("store_load", [Store, Load], &["store", "load"]),
    ("exchange", [Exchange; 2], &["exchange"]),
    ("compare_exchange", [Strong, Weak], &["compare_exchange_strong", "compare_exchange_weak"]),
    ("fetch_add_sub", [Add, Sub], &["fetch_add", "fetch_sub"]),
    ("fetch_min_max", [Min, Max], &["fetch_min", "fetch_max"]),
    ("fetch_and_or", [And, Or], &["fetch_and", "fetch_or", "fetch_orand"]),
    ("fetch_xor", [Xor; 2], &["fetch_xor", "fetch_xor2"]),
    ("set_clear", [Set, Clear], &["flag"]),
    ("lock", [Lock; 2], &["flag"]),
];

const EXPECTED_IN_MEMORY: Row = ("expected_in_memory", [Strong, Weak], &[]);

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
            let objects = objects(generation, row.1[0]);
            for (turn, object) in objects.iter().copied().enumerate() {
                let (share, expects_in_memory) =
                    ((turn, objects.len()), *row == EXPECTED_IN_MEMORY);
                let subject =
                    Subject { generation, operations: row.1, object, expects_in_memory, share };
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

    fn case(self, (name, _, tests): &Row) -> Case {
        let (family, claim) = match self.generation {
            Generation::Legacy => ("atomic.legacy", "test_atomics:atomic"),
            Generation::Atom => ("atomic.atom", "test_atomics:atomic"),
            Generation::C11 => ("atomic.c11", "test_c11_atomics:atomic"),
            Generation::Svm => ("atomic.svm", "test_c11_atomics:svm_atomic"),
        };
        let name = format!("{family}.{name}.{}", self.object.name());
        let effort = |seconds: f64| Effort { seconds, memory_mib: 256, ..Effort::SMALL };
        let case = Case::new(name, SPEC, move |t| body::run(t, self))
            .family(family)
            .program(sites::program(self, SELECTIONS[0]))
            .efforts(effort(0.15), effort(if self.is_old() { 1.0 } else { 4.0 }));
        let case = tests.iter().fold(case, |case, test| case.khronos(format!("{claim}_{test}")));
        if self.is_old() {
            return case.requires(Requirement::of_type_named(self.object.name()));
        }
        let others = SELECTIONS[1..].iter().map(|selection| sites::program(self, *selection));
        others
            .fold(case, Case::program)
            .requires([C11])
            .requires((self.generation == Generation::Svm).then_some(sharing::SVM_ATOMICS))
            .requires(self.object.requirements())
            .requires(self.float_functions().map(FloatFunctions::requirement))
    }
}
