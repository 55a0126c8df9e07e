//! The built-ins and queries of `cl_khr_integer_dot_product`.

use fixtures::constants::DOT_PRODUCT_INPUTS;
use harness::cl::sys::*;
use harness::cl::{Info, named};
use harness::oracle::Allowed;
use harness::oracle::Type::{self, Char, Int, Uchar, Uint};
use harness::oracle::integer::{Format, dot};
use harness::rules::prelude::*;
use harness::{Case, Language, Requirement, Result, Test};

use super::builtins::{BUILTIN, FULL};
use crate::sweep::{Form, Operation};

const EXTENSION: &str = "cl_khr_integer_dot_product";
const CLAIM: &str = "test_integer_ops:integer_dot_product";

const CAPABILITIES: Rule = Rule {
    id: "integer.dot_capabilities",
    text: "A device with integer dot products supports packed inputs, and from revision 2 of the extension vectors too.",
    section: api("cl_khr_integer_dot_product"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

/// Words whose bytes are at the ends of `char` and `uchar`.
const WORDS: [u64; 8] =
    [0xFFFF_FFFF, 0x8080_8080, 0x7F7F_7F7F, 0, 0x0101_0101, 0x807F_FF01, 0xFF, 0x8000_0000];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for is_packed in [false, true] {
        for accumulates in [false, true] {
            let pairs = [[Uchar, Uchar], [Char, Char], [Uchar, Char], [Char, Uchar]];
            cases.extend(pairs.map(|bytes| product(bytes, is_packed, accumulates)));
        }
    }
    cases
}

fn product(bytes: [Type; 2], is_packed: bool, accumulates: bool) -> Case {
    let result = if bytes == [Uchar, Uchar] { Uint } else { Int };
    let (stem, addend) = if accumulates { ("dot_acc_sat", ", z") } else { ("dot", "") };
    let (name, code, requirement) = if is_packed {
        let [a, b] = bytes.map(|ty| if ty == Char { 's' } else { 'u' });
        let code = format!("r = {stem}_4x8packed_{a}{b}_{}(x, y{addend});", result.name());
        (format!("{stem}_4x8packed"), code, Requirement::Extension(EXTENSION))
    } else {
        let unpacked = |ty: Type, word: &str| {
            format!("as_{}4(convert_uchar4((uint4)({word}) >> (uint4)(0, 8, 16, 24)))", ty.name())
        };
        let (a, b) = (unpacked(bytes[0], "x"), unpacked(bytes[1], "y"));
        (stem.into(), format!("r = {stem}({a}, {b}{addend});"), Requirement::VectorDotProduct)
    };
    let operands = &[Uint, Uint, result][..2 + usize::from(accumulates)];
    let least = Format::of(result).sign;
    Operation::new(operands, &[result], &code, move |_| dot(bytes, result))
        .forms([Form::new(1, &code)])
        .specials(0, WORDS)
        .specials(1, WORDS)
        // Within a product's reach of either end, so that a partial sum may saturate.
        .aim(move |[x, y, z]| [x, y, least.wrapping_add_signed(z as i64 >> (46 + (z & 3)))])
        .full(FULL)
        .built(|source| source.language(Language::Newest))
        .case(format!("integer.{name}.{}_{}", bytes[0].name(), bytes[1].name()), BUILTIN)
        .requires([requirement])
        .khronos(CLAIM)
}

pub fn capabilities() -> Case {
    Case::new("integer.dot_capabilities", CAPABILITIES, check_capabilities)
        .about("Asks which integer dot products the device has, and which it accelerates.")
        .requires([Requirement::Extension(EXTENSION)])
        .khronos(CLAIM)
}

fn check_capabilities(t: &Test<'_>) -> Result {
    let mut needed = CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR;
    if t.device.extension_revision(EXTENSION)? >= Some([2, 0, 0]) {
        needed |= CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR;
        for query in [
            named!(CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR),
            named!(CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR),
        ] {
            let size = Allowed::exactly(6 * size_of::<cl_bool>());
            t.expect(
                format_args!("the size in bytes of {}", query.name),
                &t.device.info_size(query)?,
                size,
            )?;
            let flags = t.device.info_list::<cl_bool>(query)?;
            let is_flag = |_| Some(Allowed::between(CL_FALSE, CL_TRUE));
            t.expect_each(query.name, &flags, is_flag, |index| {
                format!("member {index}, a cl_bool")
            })?;
        }
    }
    let query = named!(CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR);
    let size = Allowed::exactly(size_of::<cl_bitfield>());
    t.expect(
        format_args!("the size in bytes of {}", query.name),
        &t.device.info_size(query)?,
        size,
    )?;
    let found = t.device.info::<cl_bitfield>(query)?;
    let bits = found.values()[0];
    let [wanted, answer] = [needed, bits].map(|bits| DOT_PRODUCT_INPUTS.show(bits));
    let complaint = format!("{} must hold {wanted}, but is {answer}", query.name);
    t.expect_that(complaint, bits & needed == needed, || {
        format!("(*(cl_bitfield *)({}) & {needed}) == {needed}", found.view().place())
    })
}
