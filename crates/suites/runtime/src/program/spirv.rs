//! A tiny SPIR-V module: a probe that counts from a sum of specialization constants.

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Error, Operand};
use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionModel, FunctionControl, LinkageType,
    MemoryAccess, MemoryModel, StorageClass, Word,
};

/// A specialization constant of the module.
#[derive(Clone, Copy, PartialEq)]
pub struct Constant {
    pub id: u32,
    pub bytes: usize,
    pub default: u64,
}

pub const FLAG: Constant = Constant { id: 0, bytes: 1, default: 0 };
pub const SET_FLAG: Constant = Constant { id: 1, bytes: 1, default: 1 };
pub const BYTE: Constant = Constant { id: 3, bytes: 1, default: 2 };
pub const SHORT: Constant = Constant { id: 7, bytes: 2, default: 30 };
pub const INT: Constant = Constant { id: 100, bytes: 4, default: 400 };
pub const FLOAT: Constant = Constant { id: 101, bytes: 4, default: 0x3f80_0000 };
/// Only in a module with 64-bit integers.
pub const LONG: Constant = Constant { id: 70_000, bytes: 8, default: 0 };

/// What each flag adds when it is true.
const FLAGS: [(Constant, u32); 2] = [(FLAG, 5000), (SET_FLAG, 60_000)];

/// What the probe counts from, when each constant has the bits that `value` gives.
pub fn sum(value: impl Fn(Constant) -> u64) -> u32 {
    let flags = FLAGS.map(|(flag, weight)| if value(flag) != 0 { weight } else { 0 });
    let numbers = [BYTE, SHORT, INT, FLOAT, LONG].map(|constant| value(constant) as u32);
    flags.into_iter().chain(numbers).fold((value(LONG) >> 32) as u32, u32::wrapping_add)
}

pub fn module(address_bits: u32, has_int64: bool) -> Vec<u8> {
    let mut b = Builder::new();
    b.set_version(1, 0);
    let has_int64 = has_int64 || address_bits == 64;
    let capabilities = [
        Capability::Addresses,
        Capability::Kernel,
        Capability::Linkage,
        Capability::Int8,
        Capability::Int16,
    ];
    for capability in capabilities.into_iter().chain(has_int64.then_some(Capability::Int64)) {
        b.capability(capability);
    }
    b.ext_inst_import("OpenCL.std");
    let addressing =
        if address_bits == 64 { AddressingModel::Physical64 } else { AddressingModel::Physical32 };
    b.memory_model(addressing, MemoryModel::OpenCL);
    add_probe(&mut b, address_bits, has_int64).expect("the module is well formed");
    bytemuck::cast_slice(&b.module().assemble()).to_vec()
}

fn add_probe(b: &mut Builder, address_bits: u32, has_int64: bool) -> Result<(), Error> {
    let (void, uint, size) = (b.type_void(), b.type_int(32, 0), b.type_int(address_bits, 0));
    let (ids_type, pointer) =
        (b.type_vector(size, 3), b.type_pointer(None, StorageClass::CrossWorkgroup, uint));
    let ids_pointer = b.type_pointer(None, StorageClass::Input, ids_type);
    let ids = b.variable(ids_pointer, None, StorageClass::Input, None);
    b.decorate(ids, Decoration::BuiltIn, [Operand::BuiltIn(BuiltIn::GlobalInvocationId)]);
    b.decorate(ids, Decoration::Constant, []);
    // Not required, but some readers find a built-in by this name alone.
    let import = [
        Operand::from("__spirv_BuiltInGlobalInvocationId"),
        Operand::LinkageType(LinkageType::Import),
    ];
    b.decorate(ids, Decoration::LinkageAttributes, import);

    let signature = b.type_function(void, [pointer]);
    let function = b.begin_function(void, None, FunctionControl::NONE, signature)?;
    let out = b.function_parameter(pointer)?;
    b.begin_block(None)?;
    let loaded = b.load(ids_type, None, ids, None, [])?;
    let item = b.composite_extract(size, None, loaded, [0])?;
    let mut value = if size == uint { item } else { b.u_convert(uint, None, item)? };
    for term in terms(b, has_int64)? {
        value = b.i_add(uint, None, value, term)?;
    }
    let place = b.in_bounds_ptr_access_chain(pointer, None, out, item, [])?;
    b.store(place, value, Some(MemoryAccess::ALIGNED), [Operand::LiteralBit32(4)])?;
    b.ret()?;
    b.end_function()?;
    b.entry_point(ExecutionModel::Kernel, function, "probe", [ids]);
    Ok(())
}

/// The terms of [`sum`], each of 32 bits.
fn terms(b: &mut Builder, has_int64: bool) -> Result<Vec<Word>, Error> {
    let identify = |b: &mut Builder, made: Word, constant: Constant| {
        b.decorate(made, Decoration::SpecId, [Operand::LiteralBit32(constant.id)]);
    };
    let (uint, boolean, mut terms) = (b.type_int(32, 0), b.type_bool(), Vec::new());
    let zero = b.constant_bit32(uint, 0);
    for (flag, weight) in FLAGS {
        let made = if flag.default == 0 {
            b.spec_constant_false(boolean)
        } else {
            b.spec_constant_true(boolean)
        };
        identify(b, made, flag);
        let weight = b.constant_bit32(uint, weight);
        terms.push(b.select(uint, None, made, weight, zero)?);
    }
    for constant in [BYTE, SHORT, INT, FLOAT] {
        let kind = if constant == FLOAT {
            b.type_float(32)
        } else {
            b.type_int(8 * constant.bytes as u32, 0)
        };
        let made = b.spec_constant_bit32(kind, constant.default as u32);
        identify(b, made, constant);
        terms.push(match constant {
            INT => made,
            FLOAT => b.bitcast(uint, None, made)?,
            _ => b.u_convert(uint, None, made)?,
        });
    }
    if has_int64 {
        let ulong = b.type_int(64, 0);
        let (made, shift) =
            (b.spec_constant_bit64(ulong, LONG.default), b.constant_bit64(ulong, 32));
        identify(b, made, LONG);
        let high = b.shift_right_logical(ulong, None, made, shift)?;
        terms.extend([b.u_convert(uint, None, made)?, b.u_convert(uint, None, high)?]);
    }
    Ok(terms)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_the_module_parses_and_has_its_constants() {
        for (address_bits, has_int64, constants) in [(32, false, 6), (32, true, 7), (64, true, 7)] {
            let parsed = rspirv::dr::load_bytes(module(address_bits, has_int64)).unwrap();
            let spec_id = Operand::Decoration(Decoration::SpecId);
            let ids = parsed.annotations.iter().filter(|note| note.operands[1] == spec_id);
            assert_eq!(ids.count(), constants);
        }
    }
}
