//! A kernel in OpenCL C 1.2. What the kernel never reaches by name is left out.

mod expression;

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use crate::operation::{Op, Spelling};
use crate::tree::*;
use expression::literal;

pub const KERNEL_NAME: &str = "generated";

struct Printer<'a> {
    kernel: &'a Kernel,
    /// The finished functions, each with the shared variables that it must be passed.
    functions: BTreeMap<usize, (String, BTreeSet<Name>)>,
    has_struct: bool,
    /// These three are of the function under way.
    lines: Vec<String>,
    shared: BTreeSet<Name>,
    ids: BTreeSet<Id>,
}

/// The source, and the variables that are the kernel's parameters.
pub fn source(kernel: &Kernel) -> (String, Vec<Name>) {
    let mut printer = Printer {
        kernel,
        functions: BTreeMap::new(),
        has_struct: false,
        lines: Vec::new(),
        shared: BTreeSet::new(),
        ids: BTreeSet::new(),
    };
    let mut parameters: Vec<Name> = printer.function(kernel.functions.len() - 1);
    parameters.retain(|name| kernel.variables[*name].storage != Storage::Local);
    let mut parts: Vec<String> = printer.functions.into_values().map(|(text, _)| text).collect();
    if printer.has_struct {
        let member = |(n, member): (usize, &Member)| declarator(*member, &format!("m{n}")) + "; ";
        let members: String = kernel.members.iter().enumerate().map(member).collect();
        parts.insert(0, format!("typedef struct {{ {members}}} Record;\n"));
    }
    (parts.join("\n"), parameters)
}

fn declarator(Member { ty, len }: Member, name: &str) -> String {
    len.map_or(format!("{ty} {name}"), |len| format!("{ty} {name}[{len}]"))
}

/// The number of a point, from the functions that give its coordinates and their ranges.
fn linear(id: &str, size: &str, dimensions: usize) -> String {
    (0..dimensions - 1).rev().fold(format!("{id}({})", dimensions - 1), |outer, d| {
        let outer = if outer.contains('+') { format!("({outer})") } else { outer };
        format!("{outer} * {size}({d}) + {id}({d})")
    })
}

impl Printer<'_> {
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
            (Layout::Plain(member), Storage::Local) => format!("local {} *{name}", member.ty),
            (Layout::Plain(member), Storage::Global(_)) => format!("global {} *{name}", member.ty),
            (Layout::Plain(member), _) => declarator(*member, &format!("{star}{name}")),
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
                    opening.push(format!("local {};", declarator(*array, name)));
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
                let place = self.place(place, None);
                place.strip_prefix('*').map_or(format!("&{place}"), String::from)
            }
            (Whole::Struct(other), _) => self.place(&Place::whole(*other), None),
            (Whole::Values(values), Layout::Plain(Member { len: None, .. })) => self.list(values),
            (Whole::Values(values), Layout::Plain(_)) => format!("{{{}}}", self.list(values)),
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
            _ => unreachable!("the others fit on one line"),
        }
    }
}

pub fn atomic_name(op: &Op) -> String {
    format!("atomic_{op:?}").to_lowercase()
}
