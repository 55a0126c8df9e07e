//! A kernel as a tree. Expressions have no side effects, so no order of evaluation matters.

use harness::oracle::collective::Form;

use crate::operation::Op;
use crate::types::{Lanes, Type, UINT};

/// An index into [`Kernel::variables`].
pub type Name = usize;
/// Each is used once in a kernel.
pub type Label = usize;
pub type Block = Vec<Statement>;

#[derive(Clone, Debug)]
pub struct Kernel {
    pub(crate) group: Vec<usize>,
    /// How many groups there are in each dimension.
    pub(crate) groups: Vec<usize>,
    /// Those of the kernel's one struct.
    pub(crate) members: Vec<Member>,
    /// Those of its one union. Each fills it, and the first is an array of `uint`.
    pub(crate) union_members: Vec<Member>,
    pub(crate) variables: Vec<Variable>,
    /// Each calls only those before it. The last is the kernel's own.
    pub(crate) functions: Vec<Function>,
}

/// One value, or an array of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    pub ty: Type,
    pub len: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Plain(Member),
    Struct,
    Union,
}

/// Every function can name a variable that is not private: it is passed along where it is needed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Storage {
    Private,
    /// To private memory, or generic if the kernel takes an address in another space.
    Pointer,
    Local,
    /// With what the buffer holds at first.
    Global(Vec<u32>),
    Argument(u32),
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub layout: Layout,
    pub storage: Storage,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub parameters: Vec<Name>,
    pub body: Block,
    /// What it returns at its end.
    pub result: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub variable: Name,
    pub member: Option<usize>,
    pub index: Option<Box<Expr>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Id {
    /// The number of items in a group.
    Size,
    /// The item's number in its group.
    Lid,
    /// The same, after all items of earlier groups.
    Gid,
    Local(usize),
    Global(usize),
    Group(usize),
    /// The size of a group in one dimension.
    Side(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub ty: Type,
    pub node: Node,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Constant(Lanes),
    Id(Id),
    Read(Place),
    Apply(Op, Vec<Expr>),
}

/// What a whole variable or a parameter is given.
#[derive(Clone, Debug)]
pub enum Whole {
    /// The first elements or members. The rest are zero.
    Values(Vec<Expr>),
    Address(Place),
    Struct(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fences {
    pub local: bool,
    pub global: bool,
}

#[derive(Clone, Debug)]
pub struct Arm {
    /// `None` is `default`.
    pub label: Option<i128>,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Collective {
    /// By `Add`, `Min` or `Max`.
    Combine(Form, Op),
    Broadcast,
    All,
    Any,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Declare(Name, Whole),
    Set(Name, Whole),
    Assign { place: Place, lane: Option<usize>, value: Expr },
    Atomic { op: Op, place: Place, value: Expr, old: Option<Name> },
    Call { function: usize, arguments: Vec<Whole>, result: Option<Name> },
    Barrier(Fences),
    // A broadcast's second operand is the number of an item in its group.
    WorkGroup { function: Collective, operands: Vec<Expr>, result: Name },
    // Each sub-group combines its values, and one of its items passes that on to an atomic. So the
    // outcome is the same however the device divides the group.
    SubGroup { function: Collective, place: Place, value: Expr },
    If(Expr, Block, Block),
    Switch(Expr, Vec<Arm>),
    For { counter: Name, start: Expr, condition: Expr, next: Expr, body: Block },
    While { condition: Expr, body: Block, tests_first: bool },
    // A block with a label before or after it. Only its own statements go there, so control flow
    // stays reducible.
    Labelled { label: Label, is_at_start: bool, body: Block },
    Goto(Label),
    Break,
    Continue,
    Return(Option<Expr>),
}

impl Kernel {
    pub(crate) fn group_size(&self) -> usize {
        self.group.iter().product()
    }

    pub(crate) fn group_count(&self) -> usize {
        self.groups.iter().product()
    }

    /// What a place names before its index.
    pub(crate) fn member_at(&self, place: &Place) -> Member {
        let member = || place.member.expect("only a member has a value");
        match self.variables[place.variable].layout {
            Layout::Plain(member) => member,
            Layout::Struct => self.members[member()],
            Layout::Union => self.union_members[member()],
        }
    }
}

impl Collective {
    /// What joins the results of sub-groups.
    pub fn atomic(&self) -> Op {
        match self {
            Collective::Combine(_, op) => op.clone(),
            Collective::Broadcast => Op::Add,
            Collective::All => Op::Min,
            Collective::Any => Op::Max,
        }
    }

    pub fn is_vote(&self) -> bool {
        matches!(self, Collective::All | Collective::Any)
    }
}

impl Layout {
    pub fn single(ty: Type) -> Layout {
        Layout::Plain(Member { ty, len: None })
    }
}

impl Place {
    pub fn whole(variable: Name) -> Place {
        Place { variable, member: None, index: None }
    }

    pub fn at(self, index: Expr) -> Place {
        Place { index: Some(Box::new(index)), ..self }
    }

    pub fn read(self, ty: Type) -> Expr {
        Expr { ty, node: Node::Read(self) }
    }

    pub fn assign(self, value: Expr) -> Statement {
        Statement::Assign { place: self, lane: None, value }
    }
}

impl From<Id> for Expr {
    fn from(id: Id) -> Expr {
        Expr { ty: UINT, node: Node::Id(id) }
    }
}

impl Expr {
    pub fn constant(ty: Type, lane: i128) -> Expr {
        Expr { ty, node: Node::Constant(vec![lane; ty.width]) }
    }

    pub fn apply(op: Op, ty: Type, operands: impl Into<Vec<Expr>>) -> Expr {
        Expr { ty, node: Node::Apply(op, operands.into()) }
    }

    pub fn with(self, op: Op, other: Expr) -> Expr {
        Expr::apply(op, self.ty, [self, other])
    }

    pub fn with_constant(self, op: Op, lane: i128) -> Expr {
        let other = Expr::constant(self.ty, lane);
        self.with(op, other)
    }

    pub fn compare(self, op: Op, other: Expr) -> Expr {
        Expr::apply(op, self.ty.truth(), [self, other])
    }

    /// As a value of another type; an integer wraps. A scalar may become a vector.
    pub fn convert(self, ty: Type) -> Expr {
        match () {
            () if self.ty == ty => self,
            () if self.ty.width == ty.width => Expr::apply(Op::Convert, ty, [self]),
            () => Expr::apply(Op::Gather, ty, [self.convert(ty.with_width(1))]),
        }
    }
}
