//! The calls in a subject's kernel. The host picks one of these sites for each launch.

use harness::oracle::Type;
use harness::{Depth, Language, Requirement, Source};

use super::forms::Order::{self, *};
use super::forms::{Form, Scope, Spelled};
use super::operation::Operation::{self, *};
use super::subjects::{Generation, Subject};
use super::support::{Need, guarded};
use super::types::Object;
use crate::limits::GENERIC;

/// The length of the array at program scope.
pub const VARIABLE_SLOTS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Global,
    Local,
    Generic,
}

impl Space {
    pub fn word(self) -> &'static str {
        ["global", "local", "generic"][self as usize]
    }

    fn qualifier(self) -> &'static str {
        if self == Space::Generic { "" } else { self.word() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// Of the pointer to the object.
    pub space: Space,
    pub form: Form,
    /// Where a compare-and-exchange keeps the value that it expects, if not in private memory.
    pub expected_in: Option<Space>,
}

/// Every device has this form, and it is what the functions of OpenCL C 1.x mean.
const PLAINEST: Form =
    Form { order: Relaxed, failure: None, scope: Scope::WorkGroup, spelled: Spelled::All };

fn forms(subject: Subject) -> Vec<Form> {
    let single = |orders: &[Order]| orders.iter().map(|order| (*order, None)).collect();
    let orders: Vec<(Order, Option<Order>)> = match subject.operations[0] {
        _ if subject.is_old() => return vec![Form { spelled: Spelled::Nothing, ..PLAINEST }],
        Init => return vec![PLAINEST],
        Store => single(&[Relaxed, AcqRel, SeqCst]),
        Strong => [
            (Relaxed, Relaxed),
            (Acquire, Relaxed),
            (Acquire, Acquire),
            (Release, Relaxed),
            (Release, Acquire),
            (AcqRel, Relaxed),
            (AcqRel, Acquire),
            (SeqCst, Relaxed),
            (SeqCst, Acquire),
            (SeqCst, SeqCst),
        ]
        .map(|(success, failure)| (success, Some(failure)))
        .into(),
        _ => single(&[Relaxed, Acquire, Release, AcqRel, SeqCst]),
    };
    Form::all(&orders)
}

/// The sites of one program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selection {
    pub depth: Depth,
    /// These are apart, since some compilers take ten times as long over a kernel with sub-groups.
    pub of_sub_groups: bool,
}

/// A case's programs, in their order. The functions of OpenCL C 1.x have only the first.
pub const SELECTIONS: [Selection; 4] = [
    Selection { depth: Depth::Quick, of_sub_groups: false },
    Selection { depth: Depth::Quick, of_sub_groups: true },
    Selection { depth: Depth::Full, of_sub_groups: false },
    Selection { depth: Depth::Full, of_sub_groups: true },
];

/// At quick depth the types of a function share its forms out, but each has the leading ones.
/// Sub-groups then get one order in each space, in the first type.
pub fn sites(subject: Subject, Selection { depth, of_sub_groups }: Selection) -> Vec<Site> {
    let spaces: &[Space] = match subject.generation {
        Generation::Legacy | Generation::Atom => &[Space::Global, Space::Local],
        Generation::C11 => &[Space::Global, Space::Local, Space::Generic],
        Generation::Svm => &[Space::Global, Space::Generic],
    };
    let ((turn, shares), mut forms) = (subject.share, forms(subject));
    forms.retain(|form| (form.scope == Scope::SubGroup) == of_sub_groups);
    let mut sites: Vec<Site> = Vec::new();
    for &space in spaces {
        for (index, &form) in forms.iter().enumerate() {
            let site = Site { space, form, expected_in: None };
            let is_plainest = subject.is_old() || form.is_relaxed_in(Scope::WorkGroup);
            let is_its_turn = match of_sub_groups {
                true => turn == 0 && index == 2 * space as usize % forms.len(),
                false => (index + space as usize) % shares == turn,
            };
            let is_sampled = is_its_turn
                && (subject.generation != Generation::Svm || form.scope > Scope::Device);
            if subject.expects_in_memory {
                let elsewhere = |space| Site { expected_in: Some(space), ..site };
                let is_due = is_plainest || depth == Depth::Full && form.order == SeqCst;
                sites
                    .extend([Space::Global, Space::Local].map(elsewhere).iter().filter(|_| is_due));
            } else if depth == Depth::Full || is_plainest || is_sampled || site.leads(subject) {
                sites.push(site);
            }
        }
    }
    sites
}

impl Site {
    /// Whether it meets the heaviest contention.
    pub fn leads(self, subject: Subject) -> bool {
        let is_relaxed_in = |scope| self.expected_in.is_none() && self.form.is_relaxed_in(scope);
        match (subject.generation, self.space) {
            (Generation::Legacy | Generation::Atom, _) => true,
            (Generation::C11, Space::Global) => {
                is_relaxed_in(Scope::WorkGroup) || is_relaxed_in(Scope::Device)
            }
            (Generation::C11, Space::Local) => is_relaxed_in(Scope::WorkGroup),
            (Generation::Svm, Space::Global) => is_relaxed_in(Scope::AllSvmDevices),
            _ => false,
        }
    }

    pub fn needs(self, subject: Subject) -> Vec<Need> {
        let mut needs = self.form.needs(subject.operations[0] == Lock);
        if self.space == Space::Generic {
            needs.push(Need::Has(GENERIC, "HAS_GENERIC"));
        }
        if let Some(functions) = subject.float_functions() {
            let reached = [(false, Space::Local), (true, Space::Global)];
            let reached = reached.into_iter().filter(|(_, other)| self.space != *other);
            needs.extend(reached.map(|(is_local, _)| Need::Float { functions, is_local }));
        }
        // Every device must have the four extensions for 32 bits.
        let is_wide = matches!(subject.object, Object::Fixed(Type::Long | Type::Ulong));
        if subject.generation == Generation::Atom && is_wide {
            let name = match subject.operations[0] {
                Min | And | Xor => "cl_khr_int64_extended_atomics",
                _ => "cl_khr_int64_base_atomics",
            };
            needs.push(Need::Has(Requirement::Extension(name), name));
        }
        needs
    }

    /// Statements that make one call and return, in the terms of `sites.cl`.
    fn statements(self, subject: Subject, operation: Operation) -> String {
        let (form, function) = (self.form, subject.function(operation));
        let storing = Form { order: form.order.of_store(), ..form };
        let loading = Form { order: form.order.of_load(), ..form };
        let returning = |call: String| format!("return {call};");
        match operation {
            Inc | Dec => returning(form.call(&function, "p")),
            Strong if subject.is_old() => returning(form.call(&function, "p, compare, x")),
            Strong | Weak => {
                let place = self.expected_in.map_or("private", Space::word);
                let call = form.call(&function, &format!("p, in_{place}, x"));
                format!("*in_{place} = compare; if ({call}) *status = SWAPPED; return *in_{place};")
            }
            Add | Sub if subject.object.name() == "uintptr_t" => {
                returning(form.call(&function, "p, (ptrdiff_t)x"))
            }
            Load => returning(loading.call(&function, "p")),
            Store => format!("{}; return x;", storing.call(&function, "p, x")),
            Init => format!("{function}(p, x); return x;"),
            Set => returning(form.call(&function, "p")),
            Clear => format!("{}; return x;", storing.call(&function, "p")),
            Lock => format!(
                "if ({}) {{ *status = BUSY; return x; }} {}\
                 *in_private = *GUARDED; *GUARDED = *in_private + x; {}{}; return *in_private;",
                form.call(&function, "p"),
                self.fence_unless(loading.order, Acquire),
                self.fence_unless(storing.order, Release),
                storing.call(&subject.function(Clear), "p"),
            )
            .replace("GUARDED", &format!("(({} T *)p + 1)", self.space.qualifier())),
            _ => returning(form.call(&function, "p, x")),
        }
    }

    /// A statement that makes the call for an operand of 1 with a constant of another type, which
    /// the compiler must convert. Only the plainest sites have it.
    fn converting(self, subject: Subject, operation: Operation) -> String {
        let one = match operation {
            _ if self.form != PLAINEST && !subject.is_old() => return String::new(),
            Add | Sub | Exchange if subject.is_old() => "1",
            And | Or | Xor if subject.is_old() => "(ptrdiff_t)1",
            Exchange | Store | Init => "1u",
            _ => return String::new(),
        };
        let call = self.statements(subject, operation).replace("(p, x", &format!("(p, {one}"));
        format!("if (x == 1) {{ {call} }} ")
    }

    /// A fence of the order `needed`, unless the operation beside it has an `order` of its own.
    fn fence_unless(self, order: Order, needed: Order) -> String {
        let flags = match self.space {
            _ if order != Relaxed => return String::new(),
            Space::Global => "CLK_GLOBAL_MEM_FENCE",
            Space::Local => "CLK_LOCAL_MEM_FENCE",
            Space::Generic => "CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE",
        };
        let (order, scope) = (needed.word(), self.form.scope.word());
        format!("atomic_work_item_fence({flags}, memory_order_{order}, memory_scope_{scope}); ")
    }
}

/// The function of `sites.cl` that holds the sites of one space.
fn function(subject: Subject, sites: &[Site], space: Space) -> String {
    let label = |(index, site): (usize, &Site)| {
        let [first, second] = subject
            .operations
            .map(|each| site.converting(subject, each) + &site.statements(subject, each));
        let choice =
            if first == second { first } else { format!("if (is_second) {{ {second} }} {first}") };
        guarded(&site.needs(subject), &format!("    case {index}: {choice}"))
    };
    let own = sites.iter().enumerate().filter(|(_, site)| site.space == space);
    include_str!("sites.cl")
        .replace("NAME", &format!("through_{}", space.word()))
        .replace("SPACE", space.qualifier())
        .replace("SITES", &own.map(label).collect::<String>())
}

pub fn program(subject: Subject, selection: Selection) -> Source {
    let language = match subject.object {
        _ if !subject.is_old() => Language::C20,
        // Later versions of the language keep the old functions.
        Object::Fixed(Type::Uint | Type::Ulong) => Language::Newest,
        _ => Language::C12,
    };
    let source = super::source(language, move || {
        let sites = sites(subject, selection);
        let functions = [Space::Global, Space::Local, Space::Generic];
        let [global, local, generic] = functions.map(|space| function(subject, &sites, space));
        format!("{global}{local}#ifdef HAS_GENERIC\n{generic}#endif\n{}", include_str!("script.cl"))
    });
    let (name, is_float) = (subject.object.name(), subject.object.float().is_some());
    let [first, second] = subject.operations.map(|each| each.after_in_kernel(is_float));
    let mark = match subject.operations {
        [_, Weak] => "(status == SWAPPED) != (old == compare)",
        [Store, _] => "old != operand && old != compare",
        [first, _] if first.is_bitwise() => "(old & compare) != 0",
        _ => "0",
    };
    subject
        .object
        .define(source)
        .define("A", if subject.is_old() { name.into() } else { format!("atomic_{name}") })
        .define("AFTER", format!("(is_second ? ({second}) : ({first}))"))
        .define("MARK", format!("({mark})"))
        .define("IS_WEAK", if subject.operations[1] == Weak { "is_second" } else { "0" })
        .define("IS_LOCK", u8::from(subject.operations[0] == Lock))
        .define("OFFSET", if selection.of_sub_groups { "3 * get_sub_group_id()" } else { "0" })
        .define("EXPECTED_SLOT", if subject.expects_in_memory { "span + me" } else { "0" })
        .define("VARIABLE_SLOTS", VARIABLE_SLOTS)
        .define("SWAPPED", 1)
        .define("BUSY", 2)
        .define("GAVE_UP", super::verdict::GAVE_UP)
        .define("MISSING", super::verdict::MISSING)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_types_of_a_function_together_have_every_site_at_quick_depth() {
        let subject = |turn: usize| Subject {
            generation: Generation::C11,
            operations: [Strong, Weak],
            object: Object::NUMBERS[turn],
            expects_in_memory: false,
            share: (turn, Object::NUMBERS.len()),
        };
        let quick = (0..Object::NUMBERS.len()).flat_map(|turn| sites(subject(turn), SELECTIONS[0]));
        let quick: Vec<Site> = quick.collect();
        assert!(sites(subject(0), SELECTIONS[2]).iter().all(|site| quick.contains(site)));
    }
}
