//! Visits the parts of a kernel, outer ones first.

use crate::tree::*;

impl Place {
    fn expressions(&mut self) -> Vec<&mut Expr> {
        self.index.as_deref_mut().into_iter().collect()
    }
}

impl Whole {
    fn expressions(&mut self) -> Vec<&mut Expr> {
        match self {
            Whole::Values(values) => values.iter_mut().collect(),
            Whole::Address(place) => place.expressions(),
            Whole::Struct(_) => Vec::new(),
        }
    }

    fn variable(&self) -> Option<Name> {
        match self {
            Whole::Values(_) => None,
            Whole::Address(Place { variable, .. }) | Whole::Struct(variable) => Some(*variable),
        }
    }
}

impl Expr {
    pub fn visit(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        visit(self);
        match &mut self.node {
            Node::Read(place) => place.expressions().into_iter().for_each(|e| e.visit(visit)),
            Node::Apply(_, operands) => operands.iter_mut().for_each(|e| e.visit(visit)),
            Node::Constant(_) | Node::Id(_) => {}
        }
    }
}

impl Statement {
    pub fn blocks(&mut self) -> Vec<&mut Block> {
        match self {
            Statement::If(_, then, otherwise) => vec![then, otherwise],
            Statement::Switch(_, arms) => arms.iter_mut().map(|arm| &mut arm.body).collect(),
            Statement::For { body, .. }
            | Statement::While { body, .. }
            | Statement::Labelled { body, .. } => vec![body],
            _ => Vec::new(),
        }
    }

    /// Not those of the statements inside it.
    fn expressions(&mut self) -> Vec<&mut Expr> {
        match self {
            Statement::Declare(_, whole) | Statement::Set(_, whole) => whole.expressions(),
            Statement::Assign { place, value, .. }
            | Statement::Atomic { place, value, .. }
            | Statement::SubGroup { place, value, .. } => {
                std::iter::once(value).chain(place.expressions()).collect()
            }
            Statement::Call { arguments, .. } => {
                arguments.iter_mut().flat_map(Whole::expressions).collect()
            }
            Statement::If(condition, ..)
            | Statement::Switch(condition, _)
            | Statement::While { condition, .. } => vec![condition],
            Statement::For { start, condition, next, .. } => vec![start, condition, next],
            Statement::Return(value) => value.iter_mut().collect(),
            Statement::WorkGroup { operands, .. } => operands.iter_mut().collect(),
            Statement::Barrier(_)
            | Statement::Labelled { .. }
            | Statement::Goto(_)
            | Statement::Break
            | Statement::Continue => Vec::new(),
        }
    }

    /// The variable that it changes by name.
    pub fn written(&self) -> Option<Name> {
        match self {
            Statement::Set(name, _) => Some(*name),
            Statement::Assign { place, .. }
            | Statement::Atomic { place, .. }
            | Statement::SubGroup { place, .. } => Some(place.variable),
            _ => None,
        }
    }

    /// The variables that it copies, points to, or takes a result in.
    fn mentioned(&self) -> Vec<Name> {
        match self {
            Statement::Declare(_, whole) | Statement::Set(_, whole) => {
                Vec::from_iter(whole.variable())
            }
            Statement::Atomic { old, .. } => Vec::from_iter(*old),
            Statement::WorkGroup { result, .. } => vec![*result],
            Statement::Call { arguments, result, .. } => {
                arguments.iter().filter_map(Whole::variable).chain(*result).collect()
            }
            _ => Vec::new(),
        }
    }
}

pub fn blocks_in(block: &mut Block, visit: &mut dyn FnMut(&mut Block)) {
    visit(block);
    block.iter_mut().flat_map(Statement::blocks).for_each(|inner| blocks_in(inner, visit));
}

impl Kernel {
    pub(crate) fn visit_blocks(&mut self, visit: &mut dyn FnMut(&mut Block)) {
        self.functions.iter_mut().rev().for_each(|function| blocks_in(&mut function.body, visit));
    }

    pub(crate) fn visit_statements(&mut self, visit: &mut dyn FnMut(&mut Statement)) {
        self.visit_blocks(&mut |block| block.iter_mut().for_each(&mut *visit));
    }

    pub(crate) fn visit_expressions(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        self.visit_statements(&mut |s| s.expressions().into_iter().for_each(|e| e.visit(visit)));
        self.functions.iter_mut().flat_map(|f| &mut f.result).for_each(|e| e.visit(visit));
    }

    /// For each variable, whether anything but a write to it needs it.
    pub(crate) fn needed(&mut self) -> Vec<bool> {
        let mut uses: Vec<i32> = vec![0; self.variables.len()];
        self.visit_expressions(&mut |expr| {
            if let Node::Read(place) = &expr.node {
                uses[place.variable] += 1;
            }
        });
        self.visit_statements(&mut |statement| {
            statement.mentioned().into_iter().for_each(|name| uses[name] += 1);
            if let Statement::Assign { place, value, .. } = statement {
                value.visit(&mut |expr| match &expr.node {
                    Node::Read(read) if read.variable == place.variable => uses[read.variable] -= 1,
                    _ => {}
                });
            }
        });
        uses.into_iter().map(|uses| uses > 0).collect()
    }

    /// For each variable, whether it is named anywhere but in its declaration.
    pub(crate) fn used(&mut self) -> Vec<bool> {
        let mut used = self.needed();
        self.visit_statements(&mut |s| s.written().into_iter().for_each(|name| used[name] = true));
        used
    }

    /// For each function, how many calls it has.
    pub(crate) fn calls(&mut self) -> Vec<usize> {
        let mut calls = vec![0; self.functions.len()];
        self.visit_statements(&mut |statement| {
            if let Statement::Call { function, .. } = statement {
                calls[*function] += 1;
            }
        });
        calls
    }
}
