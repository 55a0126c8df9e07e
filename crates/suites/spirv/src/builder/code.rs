//! Instructions within a function.

use harness::oracle::Type;
use rspirv::dr::{InsertPoint, Instruction, Operand};
use rspirv::spirv::{BuiltIn, CLOp, Op, Word};

use super::{Builder, Shape, UINT, Value, ids, operands};

impl Builder {
    fn add(&self, instruction: Instruction) {
        let mut inner = self.inner.borrow_mut();
        inner.insert_into_block(InsertPoint::End, instruction).expect("a block is open");
    }

    /// An instruction without a result.
    pub fn statement(&self, op: Op, operands: Vec<Operand>) {
        self.add(Instruction::new(op, None, None, operands));
    }

    /// A value that may be used before [`define`](Self::define) gives it, as a loop needs.
    pub fn reserve(&self, ty: Word) -> Value {
        Value { id: self.id(), ty }
    }

    pub fn define(&self, value: Value, op: Op, operands: Vec<Operand>) -> Value {
        self.add(Instruction::new(op, Some(value.ty), Some(value.id), operands));
        value
    }

    pub fn op(&self, op: Op, ty: Word, operands: Vec<Operand>) -> Value {
        self.define(self.reserve(ty), op, operands)
    }

    /// An instruction whose result has the type of its first operand.
    pub fn apply(&self, op: Op, values: &[Value]) -> Value {
        self.op(op, values[0].ty, ids(values))
    }

    /// An instruction whose result is one `bool`.
    pub fn test(&self, op: Op, values: &[Value]) -> Value {
        self.op(op, self.bools(1), ids(values))
    }

    pub fn is_odd(&self, value: Value) -> Value {
        self.test(Op::INotEqual, &[self.low_bits(value, 1), self.uint(0)])
    }

    pub fn low_bits(&self, value: Value, mask: u32) -> Value {
        self.apply(Op::BitwiseAnd, &[value, self.uint(mask)])
    }

    pub fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.op(Op::Select, then.ty, ids(&[condition, then, otherwise]))
    }

    pub fn one_if(&self, condition: Value) -> Value {
        self.select(condition, self.uint(1), self.uint(0))
    }

    pub fn construct(&self, shape: Shape, parts: &[Value]) -> Value {
        self.op(Op::CompositeConstruct, self.ty(shape), ids(parts))
    }

    pub fn extract(&self, composite: Value, index: u32, part: Shape) -> Value {
        self.op(Op::CompositeExtract, self.ty(part), operands![composite, index])
    }

    /// An instruction of `OpenCL.std`.
    pub fn extended(&self, op: CLOp, ty: Word, values: &[Value]) -> Value {
        let imported = self.edit(|module| module.ext_inst_imports.first()?.result_id);
        let set = imported.unwrap_or_else(|| self.inner.borrow_mut().ext_inst_import("OpenCL.std"));
        let head = vec![Operand::IdRef(set), Operand::LiteralExtInstInteger(op as u32)];
        self.op(Op::ExtInst, ty, [head, ids(values)].concat())
    }

    pub fn load(&self, pointer: Value) -> Value {
        self.op(Op::Load, self.target(pointer).1, operands![pointer])
    }

    pub fn store(&self, pointer: Value, value: Value) {
        self.statement(Op::Store, operands![pointer, value]);
    }

    /// One of the four access chains, to a `part`.
    pub fn chain(&self, op: Op, base: Value, indices: &[Value], part: Shape) -> Value {
        let ty = self.pointer(self.target(base).0, self.ty(part));
        self.op(op, ty, ids(&[&[base], indices].concat()))
    }

    pub fn offset(&self, pointer: Value, elements: Value) -> Value {
        self.apply(Op::InBoundsPtrAccessChain, &[pointer, elements])
    }

    /// The first dimension of a built-in that has three.
    pub fn position(&self, built_in: BuiltIn) -> Value {
        let ty = self.size_type();
        self.extract(self.built_in(built_in, Shape::Vector(ty, 3)), 0, Shape::Scalar(ty))
    }

    /// A value of the size of an address, as 32 bits.
    pub fn narrowed(&self, size: Value) -> Value {
        match self.size_type() {
            Type::Uint => size,
            _ => self.op(Op::UConvert, self.ty(UINT), operands![size]),
        }
    }

    /// Points to this work-item's element of a buffer.
    pub fn own(&self, buffer: Value) -> Value {
        self.offset(buffer, self.position(BuiltIn::GlobalInvocationId))
    }

    pub fn get(&self, buffer: Value) -> Value {
        self.load(self.own(buffer))
    }

    pub fn put(&self, buffer: Value, value: Value) {
        self.store(self.own(buffer), value);
    }

    pub fn labels<const N: usize>(&self) -> [Word; N] {
        [(); N].map(|()| self.id())
    }

    /// Starts a block. The one before must have been ended.
    pub fn begin(&self, label: Word) {
        let mut inner = self.inner.borrow_mut();
        inner.select_block(None).and_then(|()| inner.begin_block(Some(label))).expect("a function");
    }

    pub fn jump(&self, to: Word) {
        self.statement(Op::Branch, vec![Operand::IdRef(to)]);
    }

    /// Ends the block with a jump to the next.
    pub fn enter(&self, label: Word) {
        self.jump(label);
        self.begin(label);
    }

    pub fn fork(&self, condition: Value, targets: [Word; 2], weights: &[u32]) {
        let mut operands = operands![condition];
        operands.extend(targets.map(Operand::IdRef));
        operands.extend(weights.iter().copied().map(Operand::from));
        self.statement(Op::BranchConditional, operands);
    }

    pub fn phi(&self, sources: &[(Value, Word)]) -> Value {
        let pairs = sources.iter().flat_map(|&(value, from)| [value.id, from]);
        self.op(Op::Phi, sources[0].0.ty, pairs.map(Operand::IdRef).collect())
    }

    pub fn either(&self, condition: Value, then: impl FnOnce(), otherwise: impl FnOnce()) {
        let [first, second, end] = self.labels();
        self.fork(condition, [first, second], &[]);
        self.begin(first);
        then();
        self.jump(end);
        self.begin(second);
        otherwise();
        self.enter(end);
    }
}
