//! Labels, and jumps to them out of any depth of loops and branches.

use super::{Generator, Jump, Visible};
use crate::operation::Op;
use crate::tree::*;
use crate::types::UINT;

impl Generator {
    /// A block with a label after it, or before it to make a loop.
    pub(super) fn labelled(&mut self) -> Block {
        self.labels += 1;
        let (label, spread) = (self.labels, self.some_spread(2));
        let counter = (self.scope.loops < 3 && self.one_in(3)).then(|| self.single("i#", UINT));
        let count = counter.map(|counter| Place::whole(counter).read(UINT));
        let turns = Expr::constant(UINT, 2 + self.below(2) as i128);
        let bound = count.clone().map(|count| count.compare(Op::Less, turns));
        let body = self.within(spread, |g| {
            let mut body = Vec::new();
            if let Some((name, count)) = counter.zip(count) {
                g.scope.visible.push(Visible { name, spread, is_counter: true });
                g.scope.loops += 1;
                body.push(Place::whole(name).assign(count.with_constant(Op::Add, 1)));
            }
            let jump = Jump { statement: Statement::Goto(label), exit: g.exit(), bound };
            g.scope.gotos.push(jump.clone());
            body.extend(g.statements(3));
            body.extend(g.jump_among(vec![jump]).into_iter().flatten());
            body.extend(g.statements(2));
            body
        });
        let start = |name| Statement::Declare(name, Whole::Values(vec![Expr::constant(UINT, 0)]));
        let block = Statement::Labelled { label, is_at_start: counter.is_some(), body };
        counter.map(start).into_iter().chain([block]).collect()
    }

    pub(super) fn goto(&mut self) -> Option<Block> {
        self.jump_among(self.scope.gotos.clone())
    }
}
