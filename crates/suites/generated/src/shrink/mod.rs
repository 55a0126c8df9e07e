//! Makes a kernel smaller while it stays well defined and still goes wrong.
//!
//! An edit need not keep the kernel's meaning: the evaluator gives each candidate its own right
//! answer, or turns it down.

mod edits;
mod walk;

use std::collections::{BTreeSet, HashSet};

use crate::generate::LARGEST_ORDINARY_GROUP;
use crate::need::Need;
use crate::operation::{Op, Spelling};
use crate::tree::{Kernel, Layout, Node, Statement, Storage, Variable};
use crate::{Launch, print};
use edits::{Candidates, Targets};

struct Shrinker<'a, E> {
    best: Kernel,
    tried: HashSet<(String, Vec<usize>, Vec<usize>)>,
    goes_wrong: &'a mut dyn FnMut(&Kernel, Launch) -> Result<bool, E>,
}

fn size(kernel: &Kernel, source: &str) -> (usize, usize) {
    (kernel.group_size() * kernel.group_count(), source.len())
}

/// Each kernel for which `goes_wrong` holds is smaller than the one before. Its error ends the work.
pub fn shrink<E>(
    kernel: Kernel,
    goes_wrong: &mut dyn FnMut(&Kernel, Launch) -> Result<bool, E>,
) -> Result<Kernel, E> {
    let mut shrinker = Shrinker { best: kernel, tried: HashSet::new(), goes_wrong };
    // A large group is slow to evaluate.
    if shrinker.best.group_size() > LARGEST_ORDINARY_GROUP {
        shrinker.pass(&edits::reshape)?;
    }
    let mut runs: &[usize] = &[16, 8, 4, 2, 1];
    loop {
        let mut has_shrunk = false;
        for &run in runs {
            has_shrunk |=
                shrinker.pass(&|k, site| edits::remove(k, site * run..(site + 1) * run))?;
            has_shrunk |= shrinker.pass(&edits::remove_unread)?;
        }
        for edit in [edits::reshape, edits::unwrap, edits::simplify] {
            has_shrunk |= shrinker.pass(&edit)?;
        }
        if !has_shrunk {
            return Ok(shrinker.best);
        }
        runs = &[1];
    }
}

impl<E> Shrinker<'_, E> {
    /// Tries an edit at every site, and says whether any was kept.
    fn pass(&mut self, edit: &dyn Fn(&Kernel, usize) -> Candidates) -> Result<bool, E> {
        let (mut site, mut has_shrunk) = (0, false);
        'sites: while let Some(candidates) = edit(&self.best, site) {
            let best = size(&self.best, &print::print(&self.best).source);
            for candidate in candidates {
                if self.accept(candidate, best)? {
                    has_shrunk = true;
                    continue 'sites;
                }
            }
            site += 1;
        }
        Ok(has_shrunk)
    }

    fn accept(&mut self, mut candidate: Kernel, best: (usize, usize)) -> Result<bool, E> {
        edits::tidy(&mut candidate);
        let source = print::print(&candidate).source;
        let is_worth_trying = size(&candidate, &source) < best
            && !candidate
                .functions
                .iter_mut()
                .any(|f| edits::has_stray_jump(&mut f.body, &Targets::default()))
            && self.tried.insert((source, candidate.group.clone(), candidate.groups.clone()));
        let Some(Ok(launch)) = is_worth_trying.then(|| Launch::of(&candidate)) else {
            return Ok(false);
        };
        let goes_wrong = (self.goes_wrong)(&candidate, launch)?;
        if goes_wrong {
            self.best = candidate;
        }
        Ok(goes_wrong)
    }
}

/// What a kernel is made of. Shrunk kernels that agree in this likely show the same bug.
///
/// Where there is a barrier only control flow counts, and operators count only without a built-in:
/// the rest is then what feeds or observes the fault.
pub fn ingredients(kernel: &Kernel) -> BTreeSet<String> {
    let mut kernel = kernel.clone();
    let [mut control, mut data, mut builtins, mut operators] = [(); 4].map(|()| BTreeSet::new());
    kernel.visit_statements(&mut |statement| {
        control.insert(String::from(match statement {
            Statement::Atomic { op, .. } => return builtins.extend([print::atomic_name(op)]),
            Statement::Declare(..) | Statement::Set(..) | Statement::Assign { .. } => return,
            Statement::WorkGroup { function, .. } => {
                return builtins
                    .extend([format!("work_group_{}", print::collective_name(function))]);
            }
            Statement::SubGroup { function, .. } => {
                return builtins
                    .extend([format!("sub_group_{}", print::collective_name(function))]);
            }
            Statement::Labelled { .. } | Statement::Goto(_) => "goto",
            Statement::Call { .. } => "call",
            Statement::Barrier(_) => "barrier",
            Statement::If(..) => "if",
            Statement::Switch(..) => "switch",
            Statement::For { .. } | Statement::While { .. } => "loop",
            Statement::Break | Statement::Continue | Statement::Return(_) => "jump",
        }));
    });
    if control.contains("barrier") {
        return control;
    }
    for need in print::print(&kernel).needs {
        if matches!(need, Need::Half | Need::Double | Need::Generic) {
            data.insert(format!("{need:?}").to_lowercase());
        }
    }
    let variables = kernel.variables.clone();
    kernel.visit_expressions(&mut |expr| match &expr.node {
        Node::Apply(op, _) => match op.spelling(expr.ty) {
            Spelling::Builtin(name) => _ = builtins.insert(name.into()),
            Spelling::Infix(sign) | Spelling::Prefix(sign) => _ = operators.insert(sign.into()),
            _ if matches!(op, Op::Saturate(_)) => _ = builtins.insert("convert_sat".into()),
            _ if *op == Op::Choose => _ = operators.insert("?:".into()),
            Spelling::Special => {}
        },
        Node::Read(place) => {
            let Variable { storage, layout, .. } = &variables[place.variable];
            let kinds = [
                (*layout == Layout::Struct, "struct"),
                (*layout == Layout::Union, "union"),
                (*storage == Storage::Pointer, "pointer"),
                (*storage == Storage::Local, "local"),
            ];
            data.extend(kinds.into_iter().filter(|(is, _)| *is).map(|(_, kind)| kind.into()));
        }
        Node::Constant(_) | Node::Id(_) => {}
    });
    let computing = if builtins.is_empty() { operators } else { builtins };
    [control, data, computing].into_iter().flatten().collect()
}
