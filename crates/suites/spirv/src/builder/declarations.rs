//! Types, constants and variables. Each declares the capabilities that it needs.

use harness::oracle::Type;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{BuiltIn, Capability, Decoration, MemoryAccess, Op, StorageClass, Word};

use super::{Builder, Shape, UINT, Value, ids, operands};

impl Builder {
    /// Adds an instruction at module scope, even if one like it is there.
    pub fn declare_anew(&self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let id = self.id();
        let instruction = Instruction::new(op, ty, Some(id), operands);
        self.edit(|module| module.types_global_values.push(instruction));
        id
    }

    pub fn declare(&self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let is_same = |other: &&Instruction| {
            other.class.opcode == op && other.result_type == ty && other.operands == operands
        };
        let found = self.edit(|module| module.types_global_values.iter().find(is_same)?.result_id);
        found.unwrap_or_else(|| self.declare_anew(op, ty, operands))
    }

    pub fn global(&self, op: Op, ty: Word, operands: Vec<Operand>) -> Value {
        Value { id: self.declare(op, Some(ty), operands), ty }
    }

    pub fn void(&self) -> Word {
        self.declare(Op::TypeVoid, None, Vec::new())
    }

    pub fn bools(&self, width: u32) -> Word {
        self.vector(self.declare(Op::TypeBool, None, Vec::new()), width)
    }

    fn vector(&self, lane: Word, width: u32) -> Word {
        if width >= 8 {
            self.capability(Capability::Vector16);
        }
        match width {
            1 => lane,
            _ => self.declare(Op::TypeVector, None, operands![Operand::IdRef(lane), width]),
        }
    }

    fn scalar(&self, ty: Type) -> Word {
        match ty {
            Type::Char | Type::Uchar => self.capability(Capability::Int8),
            Type::Short | Type::Ushort => self.capability(Capability::Int16),
            Type::Long | Type::Ulong => self.capability(Capability::Int64),
            Type::Half => self.capability(Capability::Float16),
            Type::Double => self.capability(Capability::Float64),
            Type::Int | Type::Uint | Type::Float => {}
        }
        match ty.is_float() {
            true => self.declare(Op::TypeFloat, None, operands![ty.bits()]),
            false => self.declare(Op::TypeInt, None, operands![ty.bits(), 0u32]),
        }
    }

    pub fn members(&self, shape: Shape) -> Vec<Operand> {
        shape.parts().into_iter().map(|member| Operand::IdRef(self.ty(member))).collect()
    }

    /// A module may not have a packed and a plain structure of the same members.
    pub fn ty(&self, shape: Shape) -> Word {
        match shape {
            Shape::Scalar(ty) => self.scalar(ty),
            Shape::Vector(ty, width) => self.vector(self.scalar(ty), width),
            Shape::Array(element, len) => {
                let element = Operand::IdRef(self.ty(*element));
                self.declare(Op::TypeArray, None, operands![element, self.uint(len)])
            }
            Shape::Struct(_) => self.declare(Op::TypeStruct, None, self.members(shape)),
            Shape::Packed(members) => {
                let ty = self.ty(Shape::Struct(members));
                self.annotate(Op::Decorate, ty, operands![Decoration::CPacked]);
                ty
            }
        }
    }

    pub fn size_type(&self) -> Type {
        if self.address_bits == 32 { Type::Uint } else { Type::Ulong }
    }

    pub fn pointer(&self, class: StorageClass, pointee: Word) -> Word {
        self.declare(Op::TypePointer, None, operands![class, Operand::IdRef(pointee)])
    }

    pub fn global_pointer(&self, shape: Shape) -> Word {
        self.pointer(StorageClass::CrossWorkgroup, self.ty(shape))
    }

    /// The storage class and the type that a pointer points to.
    pub(super) fn target(&self, pointer: Value) -> (StorageClass, Word) {
        self.edit(|module| {
            let mut declarations = module.types_global_values.iter();
            let ty = declarations.find(|ty| ty.result_id == Some(pointer.ty)).expect("a type");
            (ty.operands[0].unwrap_storage_class(), ty.operands[1].unwrap_id_ref())
        })
    }

    pub fn literal(ty: Type, bits: u64) -> Operand {
        match ty.bits() {
            64 => Operand::LiteralBit64(bits),
            _ => Operand::LiteralBit32((bits & ty.mask()) as u32),
        }
    }

    /// `bits` has a value for each leaf.
    pub fn constant(&self, shape: Shape, bits: &[u64]) -> Value {
        if let Shape::Scalar(ty) = shape {
            return self.global(Op::Constant, self.ty(shape), vec![Self::literal(ty, bits[0])]);
        }
        let mut rest = bits;
        let part = |part: Shape| {
            let own = rest.split_off(..part.leaves().len()).expect("bits for each leaf");
            self.constant(part, own)
        };
        let parts: Vec<Value> = shape.parts().into_iter().map(part).collect();
        self.global(Op::ConstantComposite, self.ty(shape), ids(&parts))
    }

    /// A constant with these bits in every leaf.
    pub fn filled(&self, shape: Shape, bits: u64) -> Value {
        self.constant(shape, &vec![bits; shape.leaves().len()])
    }

    pub fn uint(&self, value: u32) -> Value {
        self.filled(UINT, value.into())
    }

    pub fn size(&self, value: u64) -> Value {
        self.filled(Shape::Scalar(self.size_type()), value)
    }

    pub fn variable(&self, class: StorageClass, pointee: Word, initial: Option<Value>) -> Value {
        let ty = self.pointer(class, pointee);
        let operands = [operands![class], ids(initial.as_slice())].concat();
        if class != StorageClass::Function {
            return Value { id: self.declare_anew(Op::Variable, Some(ty), operands), ty };
        }
        let (id, function) = (self.id(), self.inner.borrow().selected_function());
        let variable = Instruction::new(Op::Variable, Some(ty), Some(id), operands);
        self.edit(|module| {
            let first_block = &mut module.functions[function.expect("a function")].blocks[0];
            first_block.instructions.insert(0, variable);
        });
        Value { id, ty }
    }

    pub fn built_in_variable(&self, built_in: BuiltIn, shape: Shape) -> Value {
        let decoration = operands![Decoration::BuiltIn, built_in];
        let declared = self.edit(|module| {
            let found = module.annotations.iter().find(|a| a.operands.ends_with(&decoration));
            found.map(|annotation| annotation.operands[0].unwrap_id_ref())
        });
        if let Some(id) = declared {
            return Value { id, ty: self.pointer(StorageClass::Input, self.ty(shape)) };
        }
        let variable = self.variable(StorageClass::Input, self.ty(shape), None);
        self.decorate(variable, decoration);
        if self.follows(super::Custom::ConstantBuiltIns) {
            self.decorate(variable, operands![Decoration::Constant]);
        }
        variable
    }

    /// Every other load states its alignment.
    pub fn built_in(&self, built_in: BuiltIn, shape: Shape) -> Value {
        let variable = self.built_in_variable(built_in, shape);
        if self.built_ins_loaded.replace(self.built_ins_loaded.get() + 1) % 2 == 1 {
            return self.op(Op::Load, self.ty(shape), operands![variable]);
        }
        let alignment = shape.bytes() as u32;
        self.op(Op::Load, self.ty(shape), operands![variable, MemoryAccess::ALIGNED, alignment])
    }
}
