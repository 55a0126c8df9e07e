//! Ways to make a kernel smaller. They keep types and scopes right, but may change its meaning.

use super::walk::blocks_in;
use crate::evaluate;
use crate::tree::*;
use crate::types::FLOAT_ONE;

/// The kernels that come of editing one site, or `None` when there is no such site.
pub type Candidates = Option<Vec<Kernel>>;

fn edited(kernel: &Kernel, edit: impl FnOnce(&mut Kernel)) -> Kernel {
    let mut kernel = kernel.clone();
    edit(&mut kernel);
    kernel
}

/// Removes the functions that nothing calls, and the declarations that nothing uses.
pub fn tidy(kernel: &mut Kernel) {
    let mut before = Vec::new();
    loop {
        let (calls, helpers) = (kernel.calls(), kernel.functions.len() - 1);
        for index in (0..helpers).filter(|index| calls[*index] == 0) {
            kernel.functions[index] = Function::default();
        }
        let used = kernel.used();
        let is_idle = |s: &Statement| matches!(s, Statement::Declare(name, _) if !used[*name]);
        kernel.visit_blocks(&mut |block| block.retain(|statement| !is_idle(statement)));
        let after = [calls, used.into_iter().map(usize::from).collect()].concat();
        if after == std::mem::replace(&mut before, after.clone()) {
            return;
        }
    }
}

/// Where a jump may go.
#[derive(Clone, Default)]
pub struct Targets {
    may_break: bool,
    may_continue: bool,
    labels: Vec<Label>,
}

/// Whether a `break` or `continue` has lost its loop, or a `goto` its label.
pub fn has_stray_jump(block: &mut Block, outer: &Targets) -> bool {
    block.iter_mut().any(|statement| {
        let mut targets = outer.clone();
        match statement {
            Statement::Break => return !outer.may_break,
            Statement::Continue => return !outer.may_continue,
            Statement::Goto(label) => return !outer.labels.contains(label),
            Statement::For { .. } | Statement::While { .. } => {
                (targets.may_break, targets.may_continue) = (true, true);
            }
            Statement::Switch(..) => targets.may_break = true,
            Statement::Labelled { label, .. } => targets.labels.push(*label),
            _ => {}
        }
        statement.blocks().into_iter().any(|inner| has_stray_jump(inner, &targets))
    })
}

/// Removes the statements with these numbers, counted from the end of each block. Declarations
/// have no number: `tidy` removes them.
pub fn remove(kernel: &Kernel, numbers: std::ops::Range<usize>) -> Candidates {
    let mut count = 0;
    let smaller = edited(kernel, |kernel| {
        kernel.visit_blocks(&mut |block| {
            block.reverse();
            block.retain(|statement| {
                matches!(statement, Statement::Declare(..)) || {
                    count += 1;
                    !numbers.contains(&(count - 1))
                }
            });
            block.reverse();
        })
    });
    (count > numbers.start).then_some(vec![smaller])
}

/// Removes all writes to what is never read, and all parameters and results that are not used.
pub fn remove_unread(kernel: &Kernel, site: usize) -> Candidates {
    let writes = |kernel: &mut Kernel| {
        let mut keep = kernel.needed();
        for (keep, variable) in keep.iter_mut().zip(&kernel.variables) {
            *keep |= matches!(variable.storage, Storage::Global(_) | Storage::Pointer);
        }
        kernel
            .visit_blocks(&mut |block| block.retain(|s| s.written().is_none_or(|name| keep[name])));
    };
    (site == 0).then(|| vec![edited(kernel, writes), edited(kernel, trim_signatures)])
}

fn trim_signatures(kernel: &mut Kernel) {
    let (used, functions) = (kernel.used(), kernel.functions.clone());
    let mut has_receiver = vec![false; functions.len()];
    kernel.visit_statements(&mut |statement| {
        if let Statement::Call { function, arguments, result } = statement {
            let mut parameters = functions[*function].parameters.iter();
            arguments.retain(|_| parameters.next().is_some_and(|name| used[*name]));
            has_receiver[*function] |= result.is_some();
        }
    });
    for (function, has_receiver) in kernel.functions.iter_mut().zip(has_receiver) {
        function.parameters.retain(|name| used[*name]);
        if !has_receiver {
            function.result = None;
            blocks_in(&mut function.body, &mut |block| {
                for statement in block.iter_mut().filter(|s| matches!(s, Statement::Return(_))) {
                    *statement = Statement::Return(None);
                }
            });
        }
    }
}

/// Fewer groups, or smaller ones.
pub fn reshape(kernel: &Kernel, site: usize) -> Candidates {
    let (size, count) = (kernel.group_size(), kernel.group_count());
    let shapes = [1, 2, 3, 4, 8, 16, 64, size.div_ceil(2), size].map(|size| (vec![size], vec![1]));
    let others = [(kernel.group.clone(), vec![1; kernel.group.len()]), (vec![size], vec![count])];
    let shapes = shapes.into_iter().filter(|(group, _)| group[0] <= size).chain(others);
    let reshaped = shapes.map(|(group, groups)| Kernel { group, groups, ..kernel.clone() });
    (site == 0).then(|| reshaped.collect())
}

fn replace_statement(kernel: &mut Kernel, site: usize, new: &mut dyn FnMut(Statement) -> Block) {
    let mut first = 0;
    kernel.visit_blocks(&mut |block| {
        let len = block.len();
        if let Some(index) = site.checked_sub(first).filter(|index| *index < len) {
            let old = block.remove(index);
            block.splice(index..index, new(old));
        }
        first += len;
    });
}

/// Puts a part of a statement in its place.
pub fn unwrap(kernel: &Kernel, site: usize) -> Candidates {
    let mut found = None;
    let mut copy = kernel.clone();
    let calls = copy.calls();
    replace_statement(&mut copy, site, &mut |old| vec![found.insert(old).clone()]);
    let with = |part: Block| edited(kernel, |k| replace_statement(k, site, &mut |_| part.clone()));
    Some(parts(found?, kernel, &calls).into_iter().map(with).collect())
}

fn parts(statement: Statement, kernel: &Kernel, calls: &[usize]) -> Vec<Block> {
    match statement {
        Statement::If(condition, then, otherwise) => {
            let swapped = Statement::If(condition, otherwise.clone(), Vec::new());
            vec![then, otherwise, vec![swapped]]
        }
        Statement::Switch(selector, arms) => {
            let alone = arms.iter().map(|arm| match arm.body.split_last() {
                Some((Statement::Break, rest)) => rest.to_vec(),
                _ => arm.body.clone(),
            });
            let without = |index: usize| {
                vec![Statement::Switch(
                    selector.clone(),
                    [&arms[..index], &arms[index + 1..]].concat(),
                )]
            };
            alone.chain((0..arms.len()).map(without)).collect()
        }
        Statement::For { counter, start, body, .. } => {
            vec![[vec![Statement::Declare(counter, Whole::Values(vec![start]))], body].concat()]
        }
        Statement::While { body, .. } | Statement::Labelled { body, .. } => vec![body],
        Statement::WorkGroup { mut operands, result, .. } => {
            vec![vec![Place::whole(result).assign(operands.remove(0))]]
        }
        Statement::SubGroup { function, place, value } => {
            vec![vec![Statement::Atomic { op: function.atomic(), place, value, old: None }]]
        }
        Statement::Declare(name, Whole::Values(values)) if values.len() > 1 => {
            vec![vec![Statement::Declare(name, Whole::Values(values[..1].to_vec()))]]
        }
        Statement::Atomic { op, place, value, old } => {
            let unused =
                Statement::Atomic { op, place: place.clone(), value: value.clone(), old: None };
            [vec![place.assign(value)]].into_iter().chain(old.map(|_| vec![unused])).collect()
        }
        Statement::Call { function, arguments, result } => {
            let only_call = Some(&kernel.functions[function]).filter(|_| calls[function] == 1);
            let body = only_call.and_then(|callee| inlined(callee.clone(), &arguments, result));
            body.into_iter()
                .chain([vec![Statement::Call { function, arguments, result: None }]])
                .collect()
        }
        _ => Vec::new(),
    }
}

fn inlined(mut callee: Function, arguments: &[Whole], result: Option<Name>) -> Option<Block> {
    let mut returns_early = false;
    blocks_in(&mut callee.body, &mut |block| {
        returns_early |= block.iter().any(|statement| matches!(statement, Statement::Return(_)));
    });
    let given = callee.parameters.iter().zip(arguments);
    let parameters = given.map(|(name, argument)| Statement::Declare(*name, argument.clone()));
    let last = result.zip(callee.result).map(|(name, value)| Place::whole(name).assign(value));
    (!returns_early).then(|| parameters.chain(callee.body).chain(last).collect())
}

fn at_expression(kernel: &mut Kernel, site: usize, visit: &mut dyn FnMut(&mut Expr)) {
    let mut count = 0;
    kernel.visit_expressions(&mut |expr| {
        if count == site {
            visit(expr);
        }
        count += 1;
    });
}

/// Replaces an expression by a value that it had, a part of it, or something plain.
pub fn simplify(kernel: &Kernel, site: usize) -> Candidates {
    const MOST_PARTS: usize = 4;
    let (mut copy, mut found) = (kernel.clone(), None);
    at_expression(&mut copy, site, &mut |expr| found = Some((expr.clone(), &raw const *expr)));
    let (mut old, address) = found?;
    let ty = old.ty;
    let mut parts: Vec<Expr> = Vec::new();
    old.visit(&mut |part| parts.extend((part.ty == ty).then(|| part.clone())));
    let mut new: Vec<Expr> = Vec::new();
    if !matches!(old.node, Node::Constant(_)) {
        let value = evaluate::last_value(&copy, address);
        new.extend(value.map(|lanes| Expr { ty, node: Node::Constant(lanes) }));
    }
    let operands = if let Node::Apply(_, operands) = old.node { operands } else { Vec::new() };
    new.extend(operands.into_iter().filter(|operand| operand.ty == ty));
    new.extend(parts.into_iter().skip(1).take(MOST_PARTS));
    if !ty.is_float() {
        new.push(Expr::from(Id::Lid).convert(ty));
    }
    new.extend([if ty.is_float() { FLOAT_ONE } else { 1 }, 0].map(|lane| Expr::constant(ty, lane)));
    let with =
        |new: Expr| edited(kernel, |k| at_expression(k, site, &mut |expr| *expr = new.clone()));
    Some(new.into_iter().map(with).collect())
}
