//! Branches, loops, jumps and calls.

use super::policy::Step;
use super::{Exit, Generator, Jump, Scope, Spread, Visible};
use crate::operation::Op;
use crate::tree::*;
use crate::types::{INT, UINT};

impl Generator {
    /// Runs `make` in a scope of its own, which the items enter by a condition with this spread.
    pub(super) fn within<T>(&mut self, spread: Spread, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        self.scope.is_together &= spread == Spread::Uniform;
        self.scope.depth += 1;
        let made = make(self);
        self.scope = outer;
        made
    }

    /// A few statements, after which the modes are as they were.
    pub(super) fn statements(&mut self, most: usize) -> Block {
        let (first, modes) = (self.scope.visible.len(), self.scope.modes.clone());
        let mut block = self.step();
        for _ in 0..self.below(most) {
            if self.statements_left > 0 {
                block.extend(self.step());
            }
        }
        if self.one_in(2) {
            block.extend(self.observe_all(first));
        }
        block.extend(self.restore(&modes));
        block
    }

    pub(super) fn branch(&mut self) -> Block {
        let spread = self.some_spread(2);
        let condition = self.condition(spread, 1);
        let then = self.within(spread, |g| g.statements(4));
        let otherwise = self.one_in(2).then(|| self.within(spread, |g| g.statements(3)));
        vec![Statement::If(condition, then, otherwise.unwrap_or_default())]
    }

    /// Code that no item reaches, and in which any barrier or jump is therefore legal.
    pub(super) fn unreached(&mut self) -> Block {
        let condition = self.hidden_zero().compare(Op::Unequal, Expr::constant(UINT, 0));
        let body = self.within(Spread::Uniform, |g| {
            g.scope.is_together = true;
            g.statements(3)
        });
        vec![Statement::If(condition, body, Vec::new())]
    }

    pub(super) fn switch(&mut self) -> Block {
        let (spread, count) = (self.some_spread(2), 2 + self.below(3));
        let stride = self.pick(&[1, 1, 1000]);
        let mut selector = self.less_than(Expr::constant(UINT, count as i128 + 1), spread);
        if stride > 1 {
            selector = selector.with_constant(Op::Mul, stride);
        }
        let default = self.below(count + 1);
        let arm = |index: usize| {
            let mut body = self.within(spread, |g| {
                g.scope.breaks = Some(g.exit());
                g.statements(2)
            });
            body.extend((!self.one_in(3)).then_some(Statement::Break));
            Arm { label: (index != default).then_some(index as i128 * stride), body }
        };
        vec![Statement::Switch(selector, (0..count).map(arm).collect())]
    }

    pub(super) fn repeat(&mut self) -> Block {
        let (spread, ty) = (self.some_spread(2), self.pick(&[UINT, INT]));
        let most = [9, 4, 3][self.scope.loops as usize];
        let turns = match self.below(3) {
            0 => Expr::constant(UINT, 1 + self.below(most) as i128),
            _ => {
                self.less_than(Expr::constant(UINT, most as i128), spread).with_constant(Op::Add, 1)
            }
        };
        let counter = self.single("i#", ty);
        let (count, constant) = (Place::whole(counter).read(ty), |lane| Expr::constant(ty, lane));
        let first = match spread {
            Spread::Varying if self.one_in(4) => {
                Expr::from(Id::Lid).with_constant(Op::And, 3).convert(ty)
            }
            _ => constant(0),
        };
        let (start, comparison, end, step, by) = match self.below(6) {
            0 => (turns.convert(ty), Op::Greater, constant(0), Op::Sub, 1),
            1 => (turns.convert(ty), Op::Unequal, constant(0), Op::Shr, 1),
            2 => (constant(1), Op::AtMost, turns.convert(ty), Op::Mul, 2),
            _ => (first, Op::Less, turns.convert(ty), Op::Add, self.pick(&[1, 1, 2])),
        };
        let condition = count.clone().compare(comparison, end);
        let next = count.with_constant(step, by);
        let mut body = self.within(spread, |g| {
            g.scope.visible.push(Visible { name: counter, spread, is_counter: true });
            (g.scope.breaks, g.scope.continues) = (Some(g.exit()), Some(g.exit()));
            g.scope.loops += 1;
            g.statements(5)
        });
        if !self.one_in(3) {
            return vec![Statement::For { counter, start, condition, next, body }];
        }
        body.insert(0, Place::whole(counter).assign(next));
        self.scope.visible.push(Visible { name: counter, spread, is_counter: true });
        vec![
            Statement::Declare(counter, Whole::Values(vec![start])),
            Statement::While { condition, body, tests_first: self.one_in(2) },
        ]
    }

    pub(super) fn guarded_jump(&mut self) -> Option<Block> {
        let Scope { breaks, continues, returns, .. } = self.scope.clone();
        let jumps = [(Statement::Break, breaks), (Statement::Continue, continues)];
        let mut jumps: Vec<(Statement, Exit)> =
            jumps.into_iter().filter_map(|(jump, exit)| Some((jump, exit?))).collect();
        // Returning often would leave little of the kernel to run.
        if self.one_in(3) {
            jumps.extend(returns.map(|exit| (Statement::Return(None), exit)));
        }
        let jump = |(statement, exit)| Jump { statement, exit, bound: None };
        self.jump_among(jumps.into_iter().map(jump).collect())
    }

    pub(super) fn jump_among(&mut self, mut jumps: Vec<Jump>) -> Option<Block> {
        jumps.retain(|jump| self.scope.is_together || !jump.exit.is_together);
        let Jump { statement: jump, exit, bound } = self.pick_any(&jumps)?;
        let spread = if exit.is_together { Spread::Uniform } else { Spread::Varying };
        let mut condition = self.condition(spread, 1);
        if let Statement::Return(_) = jump {
            condition = condition.with(Op::Both, self.condition(spread, 0));
        }
        if let Some(bound) = bound {
            condition = condition.with(Op::Both, bound);
        }
        let body = self.within(spread, |g| {
            let mut body = if g.one_in(2) { g.statements(1) } else { Vec::new() };
            body.extend(g.restore(&exit.modes));
            body.push(match jump {
                Statement::Return(_) => g.return_something(),
                _ => jump,
            });
            body
        });
        Some(vec![Statement::If(condition, body, Vec::new())])
    }

    pub(super) fn return_something(&mut self) -> Statement {
        Statement::Return(self.scope.result.map(|ty| self.value(ty, Spread::Varying)))
    }

    pub(super) fn call(&mut self) -> Block {
        let (function, arguments) = self.old_function().unwrap_or_else(|| self.new_function());
        let ty = self.kernel.functions[function].result.as_ref().map(|result| result.ty);
        let (mut block, mut result) = (Vec::new(), ty.and_then(|ty| self.receiver(ty)));
        if let (Some(ty), None) = (ty, result) {
            let (name, declaration) = self.declare_as(Expr::constant(ty, 0), Spread::Varying);
            block.push(declaration);
            result = Some(name);
        }
        block.push(Statement::Call { function, arguments, result });
        block
    }

    /// A function that was made for a scope like this one, with new arguments.
    fn old_function(&mut self) -> Option<(usize, Vec<Whole>)> {
        let suits = |caller: &Scope| {
            caller.modes == self.scope.modes
                && caller.loops >= self.scope.loops
                && (self.scope.is_together || !caller.is_together)
        };
        let all = 0..self.callers.len();
        let suitable: Vec<usize> = all.filter(|index| suits(&self.callers[*index])).collect();
        let function = self.pick_any(&suitable).filter(|_| !self.one_in(3))?;
        let parameters = self.kernel.functions[function].parameters.clone();
        let argument = |name: Name| {
            let Variable { layout, storage, .. } = self.kernel.variables[name].clone();
            Some(match (storage, layout) {
                (Storage::Pointer, _) => Whole::Address(self.target_like(layout, Name::MAX)?),
                (_, Layout::Struct) => Whole::Struct(self.target_like(layout, Name::MAX)?.variable),
                (_, Layout::Union) => unreachable!("no parameter is a union"),
                (_, Layout::Plain(one)) => Whole::Values(vec![self.value(one.ty, Spread::Varying)]),
            })
        };
        Some((function, parameters.into_iter().map(argument).collect::<Option<Vec<Whole>>>()?))
    }

    /// A parameter, and its first argument.
    fn parameter(&mut self) -> (Name, Whole) {
        match self.target().filter(|_| self.one_in(2)) {
            Some((Layout::Struct, place)) if self.one_in(2) => (
                self.variable("s#", Layout::Struct, Storage::Private),
                Whole::Struct(place.variable),
            ),
            Some((layout, place)) => {
                (self.variable("p#", layout, Storage::Pointer), Whole::Address(place))
            }
            None => {
                let ty = self.some_type();
                (self.single("v#", ty), Whole::Values(vec![self.value(ty, Spread::Varying)]))
            }
        }
    }

    fn new_function(&mut self) -> (usize, Vec<Whole>) {
        let (parameters, arguments): (Vec<Name>, Vec<Whole>) =
            (0..=self.below(3)).map(|_| self.parameter()).unzip();
        let Scope { is_together, modes, depth, loops, .. } = self.scope.clone();
        let result = (!self.one_in(4)).then(|| self.some_type());
        let entry = Scope { is_together, modes, depth, loops, result, ..Scope::default() };
        let function = self.within(Spread::Uniform, |g| {
            g.scope = Scope { depth: depth + 1, ..entry.clone() };
            g.scope.returns = Some(g.exit());
            parameters.iter().for_each(|name| g.show(*name, Spread::Varying));
            if g.policy.has(Step::Leave) && g.one_in(2) {
                g.part_ways();
            }
            let mut body = g.statements(4);
            g.part_ways();
            body.extend(g.step());
            Function { parameters, body, result: result.map(|ty| g.value(ty, Spread::Varying)) }
        });
        self.callers.push(entry);
        self.kernel.functions.push(function);
        (self.callers.len() - 1, arguments)
    }
}
