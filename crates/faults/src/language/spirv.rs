//! Faults in reading SPIR-V. Each changes a module on its way in, and leaves it valid.

use std::slice;

use cl::Table;
use rspirv::binary::Assemble;
use rspirv::dr::{self, Instruction, Module, Operand};
use rspirv::spirv::{CLOp, Decoration, Op};

use crate::Fault;
use crate::intercept::intercept;
use crate::trial::{Intel, on};

const SIGNS: &str = "spirv.integer.s_div.i32 spirv.convert.default.char_to_int \
    spirv.extended.s_max spirv.atomic.decrement";
const ORDER: &str = "spirv.flow.conditional.plain spirv.function.none spirv.linkage.import \
    spirv.memory.variable spirv.decoration.aliased spirv.composite.shuffle";
const OTHERS: &str = "spirv.float.f_unord_equal spirv.value.constant.ulong \
    spirv.specialization.default.ulong spirv.convert.rtp.f32_to_int spirv.broadcast.constant \
    spirv.printf.int64";

pub const FAULTS: &[Fault] = &[
    Fault::bug("spirv_loses_signs", |table, _| each_instruction(table, lose_sign))
        .tried(&[on(Intel, SIGNS)]),
    Fault::bug("spirv_orders_nans", |table, _| each_instruction(table, order_nans))
        .tried(&[on(Intel, OTHERS)]),
    Fault::bug("spirv_reads_one_word", |table, _| each_instruction(table, read_one_word))
        .tried(&[on(Intel, OTHERS)]),
    Fault::bug("spirv_swaps_operands", |table, _| each_instruction(table, swap_operands))
        .tried(&[on(Intel, ORDER)]),
    Fault::bug("spirv_skips_broadcast", |table, _| each_instruction(table, skip_broadcast))
        .tried(&[on(Intel, OTHERS)]),
    Fault::bug("spirv_skips_insertion", |table, _| each_instruction(table, skip_insertion))
        .tried(&[on(Intel, "spirv.image")]),
    Fault::bug("spirv_ignores_rounding", |table, _| patch(table, ignore_rounding))
        .tried(&[on(Intel, OTHERS)]),
];

fn patch(table: &mut Table, change: impl Fn(&mut Module) + Send + Sync + 'static) {
    intercept!(table.clCreateProgramWithIL, |next, context, il, length, status| {
        let bytes = (!il.is_null()).then(|| slice::from_raw_parts(il.cast::<u8>(), length));
        // What is not a module is the driver's to refuse.
        let Some(mut module) = bytes.and_then(|bytes| dr::load_bytes(bytes).ok()) else {
            return next(context, il, length, status);
        };
        change(&mut module);
        let words: Vec<u32> = module.assemble();
        next(context, words.as_ptr().cast(), size_of_val(&words[..]), status)
    });
}

fn each_instruction(table: &mut Table, change: fn(&mut Instruction)) {
    patch(table, move |module| module.all_inst_iter_mut().for_each(change));
}

fn replace_op(instruction: &mut Instruction, op: Op) {
    let operands = std::mem::take(&mut instruction.operands);
    *instruction = Instruction::new(op, instruction.result_type, instruction.result_id, operands);
}

/// Integer types have no sign in SPIR-V, and the reader takes them at their word.
fn lose_sign(instruction: &mut Instruction) {
    match (instruction.class.opcode, &mut instruction.operands[..]) {
        (Op::SDiv, _) => replace_op(instruction, Op::UDiv),
        (Op::SConvert, _) => replace_op(instruction, Op::UConvert),
        (Op::ShiftRightArithmetic, _) => replace_op(instruction, Op::ShiftRightLogical),
        (Op::AtomicIDecrement, _) => replace_op(instruction, Op::AtomicIIncrement),
        (Op::ExtInst, [_, Operand::LiteralExtInstInteger(op), ..]) if *op == CLOp::s_max as u32 => {
            *op = CLOp::u_max as u32
        }
        _ => {}
    }
}

fn order_nans(instruction: &mut Instruction) {
    match instruction.class.opcode {
        Op::FUnordEqual => replace_op(instruction, Op::FOrdEqual),
        Op::FUnordLessThan => replace_op(instruction, Op::FOrdLessThan),
        _ => {}
    }
}

/// A 64-bit constant loses its upper half.
fn read_one_word(instruction: &mut Instruction) {
    if let (Op::Constant | Op::SpecConstant, [Operand::LiteralBit64(bits)]) =
        (instruction.class.opcode, &mut instruction.operands[..])
    {
        *bits &= u64::from(u32::MAX);
    }
}

fn swap_operands(instruction: &mut Instruction) {
    if matches!(instruction.class.opcode, Op::ISub | Op::VectorShuffle) {
        instruction.operands.swap(0, 1);
    }
}

/// As if every sub-group had one work-item.
fn skip_broadcast(instruction: &mut Instruction) {
    copy_second_operand(instruction, Op::GroupNonUniformBroadcast);
}

/// The composite comes back as it was.
fn skip_insertion(instruction: &mut Instruction) {
    copy_second_operand(instruction, Op::CompositeInsert);
}

fn copy_second_operand(instruction: &mut Instruction, of: Op) {
    if instruction.class.opcode == of {
        instruction.operands = vec![instruction.operands[1].clone()];
        replace_op(instruction, Op::CopyObject);
    }
}

fn ignore_rounding(module: &mut Module) {
    let rounding = Operand::Decoration(Decoration::FPRoundingMode);
    module.annotations.retain(|annotation| !annotation.operands.contains(&rounding));
}
