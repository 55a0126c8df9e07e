//! Makes a kernel from a seed. It is well defined by construction: each operation gets operands
//! that suit it, and a [`Scope`] knows which items are present and who may touch shared memory.

mod collective;
mod control;
mod expression;
mod float;
mod generic;
mod goto;
mod guard;
mod policy;
mod private;
mod shared;
mod theme;
mod union;

use harness::Rng;

use crate::tree::*;
use crate::types::{Type, UINT};
pub use policy::LARGEST_ORDINARY_GROUP;
use policy::{Policy, Step};
use shared::Mode;
pub use theme::{FIRST_OF_ALL_THEMES, Theme};

#[derive(Clone, Copy, PartialEq)]
enum Spread {
    /// The same for every item of a group, though no compiler need be able to tell.
    Uniform,
    Varying,
}

#[derive(Clone, Copy)]
struct Visible {
    name: Name,
    spread: Spread,
    is_counter: bool,
}

/// What a jump leaves: a loop, a switch, a labelled block or a function.
#[derive(Clone)]
struct Exit {
    /// The items must stay together, since a barrier may follow.
    is_together: bool,
    modes: Vec<Mode>,
}

#[derive(Clone)]
struct Jump {
    statement: Statement,
    exit: Exit,
    /// What must hold as well, so that a jump back is not taken for ever.
    bound: Option<Expr>,
}

/// What holds at one point of the kernel.
#[derive(Clone, Default)]
struct Scope {
    visible: Vec<Visible>,
    /// Every item of the group is here, or none is.
    is_together: bool,
    /// One for each shared array.
    modes: Vec<Mode>,
    /// Expressions that may be used again.
    repeatable: Vec<(Expr, Spread)>,
    breaks: Option<Exit>,
    continues: Option<Exit>,
    returns: Option<Exit>,
    gotos: Vec<Jump>,
    result: Option<Type>,
    depth: u32,
    loops: u32,
}

struct Generator {
    rng: Rng,
    policy: Policy,
    kernel: Kernel,
    scope: Scope,
    statements_left: i32,
    /// The scope in which each finished function was first called.
    callers: Vec<Scope>,
    shared: Vec<Name>,
    /// Local and global elements that only their own item ever uses, so any pointer may point there.
    own: Vec<Place>,
    /// The buffer in which sub-groups join their results.
    parts: Option<Name>,
    labels: usize,
    constants: Vec<i128>,
}

/// The variables that every kernel has.
const OUT: Name = 0;
const INPUT: Name = 1;
const TOTALS: Name = 2;
const ZERO: Name = 3;
const SMALL: Name = 4;
const INPUT_LEN: usize = 16;
const TOTALS_LEN: usize = 7;

pub fn kernel(seed: u64) -> Kernel {
    let mut rng = Rng::with_seed(seed);
    let policy = Policy::new(&mut rng, Theme::of(seed));
    let (group, groups) = policy::pick(&mut rng, policy.shapes);
    let kernel = Kernel {
        group: group.into(),
        groups: groups.into(),
        members: Vec::new(),
        union_members: Vec::new(),
        variables: Vec::new(),
        functions: Vec::new(),
    };
    let mut generator = Generator {
        rng,
        statements_left: policy.statements,
        policy,
        kernel,
        scope: Scope { is_together: true, ..Scope::default() },
        callers: Vec::new(),
        shared: Vec::new(),
        own: Vec::new(),
        parts: None,
        labels: 0,
        constants: vec![0],
    };
    let body = generator.kernel_body();
    generator.kernel.functions.push(Function { body, ..Function::default() });
    generator.kernel
}

impl Kernel {
    /// With the longest side of its group halved, unless that is 1. The source stays the same.
    pub(crate) fn halved(&self) -> Option<Kernel> {
        let mut halved = self.clone();
        *halved.group.iter_mut().max()? /= 2;
        (self.group_size() > 1).then_some(halved)
    }
}

impl Generator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        policy::pick(&mut self.rng, choices)
    }

    fn pick_any<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        (!choices.is_empty()).then(|| self.pick(choices))
    }

    fn below(&mut self, end: usize) -> usize {
        self.rng.u32(..end as u32) as usize
    }

    fn one_in(&mut self, times: u32) -> bool {
        self.rng.u32(..times) == 0
    }

    fn some_type(&mut self) -> Type {
        policy::pick(&mut self.rng, &self.policy.types)
    }

    fn some_bits(&mut self) -> u32 {
        policy::pick(&mut self.rng, &self.policy.bits)
    }

    /// Uniform only where the items are together.
    fn some_spread(&mut self, one_in: u32) -> Spread {
        let is_uniform = self.scope.is_together && self.one_in(one_in);
        if is_uniform { Spread::Uniform } else { Spread::Varying }
    }

    /// A name that ends with `#` gets a number there.
    fn variable(&mut self, name: &str, layout: Layout, storage: Storage) -> Name {
        let number = self.kernel.variables.len();
        let name = name.replace('#', &number.to_string());
        self.kernel.variables.push(Variable { name, layout, storage });
        number
    }

    fn buffer(&mut self, name: &str, words: Vec<u32>) -> Name {
        let layout = Layout::Plain(Member { ty: UINT, len: Some(words.len()) });
        self.variable(name, layout, Storage::Global(words))
    }

    fn words(&mut self, len: usize) -> Vec<u32> {
        (0..len).map(|_| self.rng.u32(..) >> self.pick(&[0, 0, 16, 28])).collect()
    }

    fn kernel_body(&mut self) -> Block {
        let items = self.kernel.group_size() * self.kernel.group_count();
        self.buffer("out", (1..=items as u32).collect());
        for (name, len) in [("in", INPUT_LEN), ("totals", TOTALS_LEN)] {
            let words = self.words(len);
            self.buffer(name, words);
        }
        for (name, value) in [("zero", 0), ("small", self.rng.u32(1..6))] {
            self.variable(name, Layout::single(UINT), Storage::Argument(value));
        }
        self.kernel.members = (0..self.rng.u32(2..6)).map(|_| self.member(3)).collect();
        if self.policy.has(Step::Union) {
            self.kernel.union_members = self.union_members();
        }

        let mut body = self.shared_arrays();
        if self.policy.has(Step::Redirect) {
            body.extend(self.own_elements());
        }
        for _ in 0..3 {
            body.extend(self.declare());
        }
        self.scope.returns = Some(self.exit());
        // So that no kernel misses its theme by chance.
        body.extend(self.policy.own_step.and_then(|step| self.try_step(step)).unwrap_or_default());
        // Where no barrier follows, an item may return by itself.
        let alone = policy::pick(&mut self.rng, &self.policy.alone);
        while self.statements_left > alone {
            body.extend(self.step());
        }
        body.extend(self.settle_shared_arrays());
        self.part_ways();
        while self.statements_left > 0 {
            body.extend(self.step());
        }
        body.extend(self.observe_all(0));
        body.extend(self.observe_shared_arrays());
        body.extend(self.own.iter().map(|place| self.observe(self.read(place))));
        body
    }

    fn read(&self, place: &Place) -> Expr {
        place.clone().read(self.kernel.member_at(place).ty)
    }

    fn exit(&self) -> Exit {
        Exit { is_together: self.scope.is_together, modes: self.scope.modes.clone() }
    }

    /// From here to the end of the function there is no barrier.
    fn part_ways(&mut self) {
        self.scope.is_together = false;
        self.scope.returns = Some(self.exit());
    }

    /// One statement, with any that it needs round it.
    fn step(&mut self) -> Block {
        self.statements_left -= 1;
        loop {
            let step = policy::pick(&mut self.rng, &self.policy.steps);
            if let Some(statements) = self.try_step(step) {
                return statements;
            }
        }
    }

    fn try_step(&mut self, step: Step) -> Option<Block> {
        let may_nest = self.scope.depth < 4 && self.statements_left > 0;
        match step {
            Step::Declare => Some(self.declare()),
            Step::Aggregate => Some(self.aggregate()),
            Step::Pointer => self.pointer(),
            Step::Assign => Some(self.assign().unwrap_or_else(|| self.declare())),
            Step::Observe => Some(self.observe_something()),
            Step::Store => self.store(),
            Step::Atomic => Some(self.atomic()),
            Step::Barrier => self.barrier(),
            Step::Jump => self.guarded_jump(),
            Step::Accumulate => Some(self.accumulate()),
            Step::Live => self.live_across_barrier(),
            Step::Leave => self.leave(),
            Step::Goto => self.goto(),
            Step::Union => Some(self.use_union()),
            Step::Redirect => Some(self.redirect()),
            Step::WorkGroup => self.scope.is_together.then(|| self.work_group()),
            Step::SubGroup => self.scope.is_together.then(|| self.sub_group()),
            _ if !may_nest => None,
            Step::Guard => Some(self.guarded()),
            Step::Label => Some(self.labelled()),
            Step::Call => Some(self.call()),
            Step::If => Some(self.branch()),
            Step::Unreached => Some(self.unreached()),
            Step::Switch => Some(self.switch()),
            Step::Loop => (self.scope.loops < 3).then(|| self.repeat()),
        }
    }
}
