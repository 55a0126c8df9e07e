//! The operands of `printf`, each as an argument of the kernel and as a constant.

use harness::cl::NdRange;
use harness::oracle::Scalar;
use harness::oracle::Type::{self, Double, Float, Uchar, Uint, Ulong};
use harness::oracle::with_scalar;
use harness::rules::prelude::*;
use harness::{Case, Forms, Result, Test};
use rspirv::spirv::{CLOp, Decoration, Op, StorageClass};

use crate::Claims;
use crate::builder::{Builder, Shape, UINT, Value, operands};
use crate::needs::{self, Needs};

const OPERANDS: Rule = Rule {
    id: "spirv.printf",
    text: "The printf of OpenCL.std takes 32-bit and 64-bit integers and floats, and prints each \
           as its conversion and length modifier say.",
    section: spirv_env("_printf_operands"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LEADING_ONE: Rule = Rule {
    id: "spirv.printf_leading_one",
    text: "The printf of OpenCL.std starts %a with the digit 1, though that is left to the \
           implementation.",
    section: spirv_env("_printf_operands"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const BYTE: Shape = Shape::Scalar(Uchar);

pub fn cases() -> Vec<Case> {
    [("int32", Uint), ("int64", Ulong), ("fp32", Float), ("fp64", Double)].map(case).into()
}

/// An integer is negative at every length.
fn operand(ty: Type) -> u64 {
    if ty.is_float() { ty.nearest(-3.0) } else { 0x9a00_0bc1_8123_c5f7 & ty.mask() }
}

/// Each conversion, with the ways in which it may write the operand.
fn conversions(ty: Type) -> Vec<(String, Forms)> {
    if ty.is_float() {
        let rows: [(&str, &[&str]); 4] = [
            (".1a", &["-0x1.8p+1", "-0x3.0p+0", "-0x6.0p-1", "-0xc.0p-2"]),
            (".2e", &["-3.00e+00"]),
            (".3f", &["-3.000"]),
            ("g", &["-3"]),
        ];
        let in_case = |change: fn(&str) -> String| {
            rows.map(|(format, forms)| {
                (change(format), forms.iter().copied().map(change).collect())
            })
        };
        return [in_case(str::to_lowercase), in_case(str::to_uppercase)].concat();
    }
    let lengths: &[(&str, u32)] =
        if ty == Ulong { &[("l", 64)] } else { &[("", 32), ("h", 16), ("hh", 8)] };
    let of_length = |&(length, bits): &(&str, u32)| {
        let top = operand(ty) << (64 - bits);
        let (signed, unsigned) = (top as i64 >> (64 - bits), top >> (64 - bits));
        let texts = [
            ('d', signed.to_string()),
            ('i', signed.to_string()),
            ('o', format!("{unsigned:o}")),
            ('u', unsigned.to_string()),
            ('x', format!("{unsigned:x}")),
            ('X', format!("{unsigned:X}")),
        ];
        texts.map(|(letter, text)| (format!("{length}{letter}"), vec![text]))
    };
    lengths.iter().flat_map(of_length).collect()
}

/// Compilers point to its first byte by a cast or by a chain, and may decorate it as constant.
fn string(m: &Builder, text: &str, turn: usize) -> Value {
    let bytes: Vec<u64> = text.bytes().chain([0]).map(u64::from).collect();
    let text = m.constant(Shape::Array(&BYTE, bytes.len() as u32), &bytes);
    let variable = m.variable(StorageClass::UniformConstant, text.ty, Some(text));
    if turn % 4 >= 2 {
        m.decorate(variable, operands![Decoration::Constant]);
    }
    match turn % 2 == 1 {
        true => m.op(
            Op::Bitcast,
            m.pointer(StorageClass::UniformConstant, m.ty(BYTE)),
            operands![variable],
        ),
        false => m.chain(Op::InBoundsPtrAccessChain, variable, &[m.size(0), m.size(0)], BYTE),
    }
}

fn case((name, ty): (&str, Type)) -> Case {
    let write = move |m: &Builder| {
        m.keep_bare();
        let constant = m.filled(Shape::Scalar(ty), operand(ty));
        m.kernel("probe", &[constant.ty], |argument| {
            for (index, (conversion, _)) in conversions(ty).into_iter().enumerate() {
                let format = string(m, &format!("%{conversion} %{conversion}\n"), index);
                m.extended(CLOp::printf, m.ty(UINT), &[format, argument[0], constant]);
            }
        })
    };
    crate::case(&format!("printf.{name}"), OPERANDS, move |t| run(t, ty))
        .also(ty.is_float().then_some(LEADING_ONE))
        .about(format!("Prints a {} argument and constant with each conversion.", ty.name()))
        .call("printf")
        .written(0, write)
        .needing(needs::of_types([ty]))
        .claims([format!("extinst_printf_operands_scalar_{name}")])
}

fn run(t: &Test<'_>, ty: Type) -> Result {
    let kernel = t.built_module()?.kernel(c"probe")?;
    with_scalar!(ty, T => kernel.set_value(0, &T::with_bits(operand(ty))))?;
    let printed = t.captured(|| {
        t.queue.launch(&kernel, &NdRange::of(&[1]), &[])?;
        Ok(t.queue.finish()?)
    })?;
    let line =
        |(_, forms): (String, Forms)| [forms.clone(), vec![" ".into()], forms, vec!["\n".into()]];
    let pieces: Vec<Forms> = conversions(ty).into_iter().flat_map(line).collect();
    t.expect_printed("a line for each conversion", &printed, &pieces)?;
    let usual: Vec<Forms> = pieces.iter().map(|forms| forms[..1].to_vec()).collect();
    if !printed.matches(&usual) {
        t.broke(&LEADING_ONE, format!("printf printed {}", printed.shown()));
    }
    Ok(())
}
