//! A kernel in OpenCL C. What the kernel never reaches by name is left out.

mod collective;
mod expression;

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use crate::need::{LEAST_LOCAL_BYTES, Need};
use crate::operation::{Op, Spelling};
use crate::tree::*;
pub use collective::collective_name;
use expression::literal;

pub const KERNEL_NAME: &str = "generated";

struct Printer<'a> {
    kernel: &'a Kernel,
    /// The finished functions, each with the shared variables that it must be passed.
    functions: BTreeMap<usize, (String, BTreeSet<Name>)>,
    has_struct: bool,
    has_union: bool,
    needs: BTreeSet<Need>,
    /// These three are of the function under way.
    lines: Vec<String>,
    shared: BTreeSet<Name>,
    ids: BTreeSet<Id>,
}

pub struct Printed {
    pub source: String,
    pub parameters: Vec<Name>,
    pub needs: Vec<Need>,
}

pub fn print(kernel: &Kernel) -> Printed {
    let mut printer = Printer {
        kernel,
        functions: BTreeMap::new(),
        has_struct: false,
        has_union: false,
        needs: BTreeSet::new(),
        lines: Vec::new(),
        shared: BTreeSet::new(),
        ids: BTreeSet::new(),
    };
    let shared = printer.function(kernel.functions.len() - 1).into_iter();
    let (arrays, parameters): (Vec<Name>, Vec<Name>) =
        shared.partition(|name| kernel.variables[*name].storage == Storage::Local);
    let bytes = |name: &Name| {
        let Member { ty, len } = kernel.member_at(&Place::whole(*name));
        ty.bytes().next_power_of_two() * len.unwrap_or(1)
    };
    if arrays.iter().map(bytes).sum::<usize>() > LEAST_LOCAL_BYTES {
        printer.needs.insert(Need::LocalMemory);
    }
    let mut parts: Vec<String> = Vec::new();
    if printer.has_struct {
        parts.push(format!("typedef struct {{ {}}} Record;\n", printer.members(&kernel.members)));
    }
    if printer.has_union {
        let members = printer.members(&kernel.union_members);
        parts.push(format!("typedef union {{ {members}}} Overlay;\n"));
        printer.needs.insert(Need::LittleEndian);
    }
    parts.extend(printer.functions.into_values().map(|(text, _)| text));
    let pragmas: String = printer.needs.iter().map(|need| need.pragma()).collect();
    let needs = printer.needs.into_iter().collect();
    Printed { source: pragmas + &parts.join("\n"), parameters, needs }
}

/// The number of a point, from the functions that give its coordinates and their ranges.
fn linear(id: &str, size: &str, dimensions: usize) -> String {
    (0..dimensions - 1).rev().fold(format!("{id}({})", dimensions - 1), |outer, d| {
        let outer = if outer.contains('+') { format!("({outer})") } else { outer };
        format!("{outer} * {size}({d}) + {id}({d})")
    })
}

impl Printer<'_> {
    fn declarator(&mut self, Member { ty, len }: Member, name: &str) -> String {
        self.needs.extend(Need::of_type(ty));
        len.map_or(format!("{ty} {name}"), |len| format!("{ty} {name}[{len}]"))
    }

    fn members(&mut self, members: &[Member]) -> String {
        let member = |(n, each): (usize, &Member)| self.declarator(*each, &format!("m{n}")) + "; ";
        members.iter().enumerate().map(member).collect()
    }

    fn name(&mut self, name: Name) -> String {
        let variable = &self.kernel.variables[name];
        if !matches!(variable.storage, Storage::Private | Storage::Pointer) {
            self.shared.insert(name);
        }
        variable.name.clone()
    }

    /// As a parameter, or a private variable.
    fn declaration(&mut self, name: Name) -> String {
        let Variable { name, layout, storage } = &self.kernel.variables[name];
        let star = if *storage == Storage::Pointer { "*" } else { "" };
        match (layout, storage) {
            (Layout::Struct, _) => {
                self.has_struct = true;
                format!("Record {star}{name}")
            }
            (Layout::Union, _) => {
                self.has_union = true;
                format!("Overlay {name}")
            }
            (Layout::Plain(member), Storage::Local) => format!("local {} *{name}", member.ty),
            (Layout::Plain(member), Storage::Global(_)) => format!("global {} *{name}", member.ty),
            (Layout::Plain(member), _) => self.declarator(*member, &format!("{star}{name}")),
        }
    }

    /// Prints a function once, and returns the shared variables that it needs.
    fn function(&mut self, index: usize) -> Vec<Name> {
        if !self.functions.contains_key(&index) {
            let outer = (take(&mut self.lines), take(&mut self.shared), take(&mut self.ids));
            let text = self.definition(index);
            self.functions.insert(index, (text, take(&mut self.shared)));
            (self.lines, self.shared, self.ids) = outer;
        }
        self.functions[&index].1.iter().copied().collect()
    }

    fn definition(&mut self, index: usize) -> String {
        let kernel = self.kernel;
        let (function, is_kernel) = (&kernel.functions[index], index + 1 == kernel.functions.len());
        self.block(&function.body, 1);
        if function.result.is_some() {
            self.statement(&Statement::Return(function.result.clone()), 1);
        }
        let (mut parameters, mut opening) = (Vec::new(), self.id_declarations());
        for name in function.parameters.iter().copied().chain(self.shared.clone()) {
            match &kernel.variables[name] {
                Variable { name, layout: Layout::Plain(array), storage: Storage::Local }
                    if is_kernel =>
                {
                    opening.push(format!("local {};", self.declarator(*array, name)));
                }
                _ => parameters.push(self.declaration(name)),
            }
        }
        let head = match &function.result {
            _ if is_kernel => format!("kernel void {KERNEL_NAME}"),
            Some(result) => format!("{} f{index}", result.ty),
            None => format!("void f{index}"),
        };
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        let opening: String = opening.iter().map(|line| format!("    {line}\n")).collect();
        format!("{head}({parameters}) {{\n{opening}{}}}\n", self.lines.concat())
    }

    fn id_declarations(&self) -> Vec<String> {
        let dimensions = self.kernel.group.len();
        let sizes: Vec<String> = (0..dimensions).map(|d| format!("get_local_size({d})")).collect();
        let gid = match (dimensions, self.kernel.group_count()) {
            (1, _) => "get_global_id(0)".into(),
            (_, 1) => "lid".into(),
            _ => format!("({}) * size + lid", linear("get_group_id", "get_num_groups", dimensions)),
        };
        let lid = linear("get_local_id", "get_local_size", dimensions);
        let ids = [(Id::Size, "size", sizes.join(" * ")), (Id::Lid, "lid", lid)];
        let has_gid = self.ids.contains(&Id::Gid);
        let needed = ids
            .into_iter()
            .filter(|(id, name, _)| self.ids.contains(id) || has_gid && gid.contains(name))
            .map(|(_, name, value)| format!("uint {name} = {value};"));
        needed.chain(has_gid.then(|| format!("uint gid = {gid};"))).collect()
    }

    fn line(&mut self, depth: usize, text: &str) {
        self.lines.push(format!("{}{text}\n", "    ".repeat(depth)));
    }

    fn block(&mut self, block: &Block, depth: usize) {
        block.iter().for_each(|statement| self.statement(statement, depth));
    }

    fn braced(&mut self, depth: usize, head: &str, block: &Block, tail: &str) {
        self.line(depth, &format!("{head} {{"));
        self.block(block, depth + 1);
        self.line(depth, &format!("}}{tail}"));
    }

    fn whole(&mut self, name: Name, whole: &Whole) -> String {
        match (whole, self.kernel.variables[name].layout) {
            (Whole::Address(place), _) => {
                let storage = &self.kernel.variables[place.variable].storage;
                if matches!(storage, Storage::Local | Storage::Global(_)) {
                    self.needs.insert(Need::Generic);
                }
                let place = self.place(place, None);
                place.strip_prefix('*').map_or(format!("&{place}"), String::from)
            }
            (Whole::Struct(other), _) => self.place(&Place::whole(*other), None),
            (Whole::Values(values), Layout::Plain(Member { len: None, .. })) => self.list(values),
            (Whole::Values(values), Layout::Plain(_)) => format!("{{{}}}", self.list(values)),
            (Whole::Values(values), Layout::Union) => format!("{{{{{}}}}}", self.list(values)),
            (Whole::Values(values), Layout::Struct) => {
                let members = values.iter().zip(&self.kernel.members).map(|(value, member)| {
                    let value = self.expression(value);
                    if member.len.is_some() { format!("{{{value}}}") } else { value }
                });
                format!("{{{}}}", members.collect::<Vec<String>>().join(", "))
            }
        }
    }

    /// With a compound operator where that means the same.
    fn assignment(&mut self, place: &Place, lane: Option<usize>, value: &Expr) -> String {
        let target = self.place(place, lane);
        if let Node::Apply(op, operands) = &value.node
            && let Spelling::Infix(sign @ ("+" | "-" | "*" | "&" | "|" | "^" | "<<" | ">>")) =
                op.spelling(value.ty)
            && matches!(&operands[0].node, Node::Read(read) if read == place)
            && !value.ty.is_promoted()
        {
            return format!("{target} {sign}= {}", self.expression(&operands[1]));
        }
        format!("{target} = {}", self.expression(value))
    }

    /// Whether `place` is in a union, and `value` reads another member of that.
    fn reads_other_member(&self, place: &Place, value: &Expr) -> bool {
        let mut reads = false;
        if self.kernel.variables[place.variable].layout == Layout::Union {
            value.clone().visit(&mut |expr| {
                reads |= matches!(&expr.node, Node::Read(read)
                    if read.variable == place.variable && read.member != place.member);
            });
        }
        reads
    }

    fn receiver(&mut self, name: Option<Name>) -> String {
        name.map(|name| self.name(name) + " = ").unwrap_or_default()
    }

    fn statement(&mut self, statement: &Statement, depth: usize) {
        let text = match statement {
            Statement::Declare(name, whole) => {
                format!("{} = {}", self.declaration(*name), self.whole(*name, whole))
            }
            Statement::Set(name, whole @ Whole::Address(_)) => {
                format!("{} = {}", self.name(*name), self.whole(*name, whole))
            }
            Statement::Set(name, whole) => {
                format!("{} = {}", self.place(&Place::whole(*name), None), self.whole(*name, whole))
            }
            // What is stored may not be read from an object that partly overlaps it (C99 6.5.16.1).
            Statement::Assign { place, lane, value } if self.reads_other_member(place, value) => {
                let (target, text) = (self.place(place, *lane), self.expression(value));
                let store = format!("{{ {} value = {text}; {target} = value; }}", value.ty);
                return self.line(depth, &store);
            }
            Statement::Assign { place, lane, value } => self.assignment(place, *lane, value),
            Statement::Atomic { op, place, value, old } => {
                let (receiver, place) = (self.receiver(*old), self.place(place, None));
                format!("{receiver}{}(&{place}, {})", atomic_name(op), self.expression(value))
            }
            Statement::Call { function, arguments, result } => {
                let given = self.kernel.functions[*function].parameters.iter().zip(arguments);
                let mut all: Vec<String> = given.map(|(name, a)| self.whole(*name, a)).collect();
                all.extend(self.function(*function).into_iter().map(|name| self.name(name)));
                format!("{}f{function}({})", self.receiver(*result), all.join(", "))
            }
            Statement::Barrier(fences) => match (fences.local, fences.global) {
                (true, true) => "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)".into(),
                (true, false) => "barrier(CLK_LOCAL_MEM_FENCE)".into(),
                (false, _) => "barrier(CLK_GLOBAL_MEM_FENCE)".into(),
            },
            Statement::WorkGroup { function, operands, result } => {
                format!("{} = {}", self.name(*result), self.work_group(function, operands))
            }
            Statement::Goto(label) => format!("goto label{label}"),
            Statement::Break => "break".into(),
            Statement::Continue => "continue".into(),
            Statement::Return(None) => "return".into(),
            Statement::Return(Some(value)) => format!("return {}", self.expression(value)),
            _ => return self.compound(statement, depth),
        };
        self.line(depth, &(text + ";"));
    }

    fn compound(&mut self, statement: &Statement, depth: usize) {
        match statement {
            Statement::If(condition, then, otherwise) => {
                let head = format!("if ({})", self.expression(condition));
                self.braced(depth, &head, then, "");
                if !otherwise.is_empty() {
                    self.lines.pop();
                    self.braced(depth, "} else", otherwise, "");
                }
            }
            Statement::Switch(selector, arms) => {
                let head = format!("switch ({}) {{", self.expression(selector));
                self.line(depth, &head);
                for Arm { label, body } in arms {
                    let case = label.map(|label| format!("case {}:", literal(selector.ty, label)));
                    self.braced(depth, case.as_deref().unwrap_or("default:"), body, "");
                }
                self.line(depth, "}");
            }
            Statement::For { counter, start, condition, next, body } => {
                let (counter, step) = (self.declaration(*counter), Place::whole(*counter));
                let (start, condition) = (self.expression(start), self.expression(condition));
                let step = self.assignment(&step, None, next);
                self.braced(
                    depth,
                    &format!("for ({counter} = {start}; {condition}; {step})"),
                    body,
                    "",
                );
            }
            Statement::While { condition, body, tests_first } => {
                let test = format!("while ({})", self.expression(condition));
                match tests_first {
                    true => self.braced(depth, &test, body, ""),
                    false => self.braced(depth, "do", body, &format!(" {test};")),
                }
            }
            Statement::Labelled { label, is_at_start: true, body } => {
                self.braced(depth, &format!("label{label}:"), body, "");
            }
            Statement::Labelled { label, is_at_start: false, body } => {
                self.line(depth, "{");
                self.block(body, depth + 1);
                self.line(depth, &format!("}} label{label}:;"));
            }
            Statement::SubGroup { function, place, value } => {
                self.sub_group(function, place, value, depth);
            }
            _ => unreachable!("the others fit on one line"),
        }
    }
}

pub fn atomic_name(op: &Op) -> String {
    format!("atomic_{op:?}").to_lowercase()
}
