//! The built-ins of `cl_khr_extended_bit_ops`, with every offset and count.

use harness::oracle::Type::{self, Uint};
use harness::oracle::integer::Builtin;
use harness::rules::prelude::*;
use harness::{Case, Requirement};

use super::builtins::FULL;
use super::case;
use crate::sweep::{Form, Operation, WIDTHS, mix};

const BIT_FIELDS: Rule = Rule {
    id: "integer.bit_fields",
    text: "A bit field is inserted, extracted or reversed exactly, for every offset and count that fit its type.",
    section: opencl_c("extended-bit-operations"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub fn cases() -> Vec<Case> {
    let of_type = |ty: Type| {
        let reverse = Operation::new(&[ty], &[ty], "r = bit_reverse(x);", move |_| {
            Builtin::BitReverse.model(ty)
        });
        let extract = |name: &'static str, builtin: Builtin, result: Type| {
            (extract(name, builtin, ty, result), name, "extended_bit_ops_extract")
        };
        [
            (reverse.swept(), "bit_reverse", "extended_bit_ops_reverse"),
            extract("bitfield_extract_signed", Builtin::ExtractSigned, ty.signed()),
            extract("bitfield_extract_unsigned", Builtin::ExtractUnsigned, ty.unsigned()),
            (insert(ty), "bitfield_insert", "extended_bit_ops_insert"),
        ]
        .map(|(operation, name, claim)| {
            case(operation.full(FULL), name, ty, BIT_FIELDS, &[claim])
                .requires([Requirement::Extension("cl_khr_extended_bit_ops")])
        })
    };
    Type::INTEGERS.into_iter().flat_map(of_type).collect()
}

/// The first few are tried as constants, and so should be unlike each other.
fn scrambled(values: impl Iterator<Item = u64>) -> Vec<u64> {
    let mut values: Vec<u64> = values.collect();
    values.sort_by_cached_key(|value| mix(*value));
    values
}

/// Few, as they are crossed with every field.
fn patterns(seed: u64) -> [u64; 5] {
    [mix(seed), !mix(seed), u64::MAX, 0, mix(!seed)]
}

/// An offset and a count that fit in `bits`.
fn field(bits: u64, random: u64) -> (u64, u64) {
    let offset = (random >> 32) % (bits + 1);
    (offset, (random & 0xFFFF_FFFF) % (bits - offset + 1))
}

fn extract(name: &str, builtin: Builtin, ty: Type, result: Type) -> Operation {
    let (code, bits) = (format!("r = {name}(x, y, z);"), u64::from(ty.bits()));
    Operation::new(&[ty, Uint, Uint], &[result], &code, move |_| builtin.model(ty))
        .scalar_operand(1)
        .scalar_operand(2)
        .forms(WIDTHS.map(|width| Form::new(width, &code)))
        .specials(0, patterns(1))
        .specials(1, scrambled(0..=bits))
        .specials(2, scrambled(0..=bits))
        .aim(move |[x, y, _]| {
            let (offset, count) = field(bits, y);
            [x, offset, count]
        })
}

fn insert(ty: Type) -> Operation {
    const CODE: &str = "r = bitfield_insert(x, y, z & 0xFFFF, z >> 16);";
    let bits = u64::from(ty.bits());
    let fields =
        (0..=bits).flat_map(|offset| (0..=bits - offset).map(move |count| count << 16 | offset));
    Operation::new(&[ty, ty, Uint], &[ty], CODE, move |_| Builtin::Insert.model(ty))
        .scalar_operand(2)
        .forms(WIDTHS.map(|width| Form::new(width, CODE)))
        .specials(0, patterns(1))
        .specials(1, patterns(2))
        .specials(2, scrambled(fields))
        .aim(move |[x, y, z]| {
            let (offset, count) = field(bits, z);
            [x, y, count << 16 | offset]
        })
}
