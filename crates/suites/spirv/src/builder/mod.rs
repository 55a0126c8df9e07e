//! Writes modules. Every method takes `&self`, so that calls nest as expressions do.

mod code;
mod custom;
mod declarations;
mod functions;
mod shape;

use std::cell::{Cell, RefCell};

use harness::Module;
use rspirv::binary::Assemble;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{
    AddressingModel, Capability, Decoration, ExecutionModel, MemoryModel, Op, StorageClass, Word,
};

pub use custom::Custom;
pub use shape::{Shape, UINT};

/// An id with the id of its type.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub id: Word,
    pub ty: Word,
}

impl From<Value> for Operand {
    fn from(value: Value) -> Operand {
        Operand::IdRef(value.id)
    }
}

/// Values, literal numbers, strings and enumerants as the operands of an instruction.
macro_rules! operands {
    ($($operand:expr),* $(,)?) => { vec![$(rspirv::dr::Operand::from($operand)),*] };
}
pub(crate) use operands;

pub fn ids(values: &[Value]) -> Vec<Operand> {
    values.iter().copied().map(Operand::from).collect()
}

pub struct Builder {
    inner: RefCell<dr::Builder>,
    /// Of SPIR-V 1.x.
    pub minor: u8,
    pub address_bits: u32,
    kernels: RefCell<Vec<Kernel>>,
    omitted: RefCell<Vec<Custom>>,
    built_ins_loaded: Cell<u32>,
}

struct Kernel {
    id: Word,
    name: String,
    parameters: Vec<Value>,
}

pub fn module(minor: u8, write: impl Fn(&Builder) + Send + Sync + 'static) -> Module {
    Module::new(move |address_bits| {
        // The default builder would hand out the id 0, which is invalid.
        let inner = RefCell::new(dr::Builder::new());
        let m = Builder {
            inner,
            minor,
            address_bits,
            kernels: Default::default(),
            omitted: Default::default(),
            built_ins_loaded: Cell::new(0),
        };
        m.capability(Capability::Addresses);
        m.capability(Capability::Kernel);
        write(&m);
        m.finish()
    })
}

fn add_once(section: &mut Vec<Instruction>, op: Op, operands: Vec<Operand>) {
    let instruction = Instruction::new(op, None, None, operands);
    if !section.contains(&instruction) {
        section.push(instruction);
    }
}

impl Builder {
    pub fn id(&self) -> Word {
        self.inner.borrow_mut().id()
    }

    fn edit<T>(&self, change: impl FnOnce(&mut dr::Module) -> T) -> T {
        change(self.inner.borrow_mut().module_mut())
    }

    pub fn capability(&self, capability: Capability) {
        self.edit(|module| {
            add_once(&mut module.capabilities, Op::Capability, operands![capability])
        });
    }

    pub fn extension(&self, name: &str) {
        self.edit(|module| add_once(&mut module.extensions, Op::Extension, operands![name]));
    }

    pub fn annotate(&self, op: Op, target: Word, rest: Vec<Operand>) {
        let operands = [vec![Operand::IdRef(target)], rest].concat();
        self.edit(|module| add_once(&mut module.annotations, op, operands));
    }

    pub fn decorate(&self, value: Value, decoration: Vec<Operand>) -> Value {
        self.annotate(Op::Decorate, value.id, decoration);
        value
    }

    /// Decorates through a decoration group.
    pub fn decorate_all(&self, values: &[Value], decoration: Vec<Operand>) {
        let group = self.id();
        self.annotate(Op::Decorate, group, decoration);
        let declaration = Instruction::new(Op::DecorationGroup, None, Some(group), Vec::new());
        self.edit(|module| module.annotations.push(declaration));
        self.annotate(Op::GroupDecorate, group, ids(values));
    }

    pub fn link_as(&self, id: Word, name: &str, kind: rspirv::spirv::LinkageType) {
        self.capability(Capability::Linkage);
        self.annotate(Op::Decorate, id, operands![Decoration::LinkageAttributes, name, kind]);
    }

    fn finish(self) -> Vec<u32> {
        self.follow_custom();
        let mut inner = self.inner.into_inner();
        inner.set_version(1, self.minor);
        let addressing = match self.address_bits {
            32 => AddressingModel::Physical32,
            _ => AddressingModel::Physical64,
        };
        inner.memory_model(addressing, MemoryModel::OpenCL);
        // An interface lists inputs, and from 1.4 on every variable at module scope.
        let interface: Vec<Word> = (inner.module_ref().types_global_values.iter())
            .filter(|global| global.class.opcode == Op::Variable)
            .filter(|global| self.minor >= 4 || global.operands[0] == StorageClass::Input.into())
            .filter_map(|global| global.result_id)
            .collect();
        for Kernel { id, name, .. } in self.kernels.into_inner() {
            inner.entry_point(ExecutionModel::Kernel, id, name, &interface);
        }
        let mut module = inner.module();
        // Declarations come before definitions.
        module.functions.sort_by_key(|function| !function.blocks.is_empty());
        module.assemble()
    }
}
