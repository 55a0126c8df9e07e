//! Kernels in which each item turns three operands into the values of its lines `RESULT(…)`.

use fixtures::features::V2_0;
use harness::cl::sys::*;
use harness::cl::{NdRange, named};
use harness::oracle::{Allowed, Scalar, Type};
use harness::rules::Rule;
use harness::{Case, Depth, Effort, Language, Result, Rng, Source, Test, Value};

use super::{needs, with_type};
use crate::common::text::{framed, section, typed};
use crate::common::{Line, claiming, here};

/// The results in their order. Only the bits that the type holds count.
pub type Model = fn(Type, [u64; 3]) -> Vec<u64>;

/// The entries of the constant arguments `table` and `weights`.
pub const ENTRIES: u32 = 61;

pub fn entry(index: u32) -> u32 {
    (index + 1).wrapping_mul(0x9e37_79b9)
}

pub fn weight(index: u32) -> u32 {
    index * 7 % 23
}

#[derive(Clone, Copy)]
pub struct Row {
    pub file: &'static str,
    pub name: &'static str,
    pub rule: Rule,
    /// Its types stand for `UNSIGNED` and `TYPE`.
    pub about: &'static str,
    pub line: Line,
    pub model: Model,
    /// Unsigned, and `U` in the kernel.
    pub ty: Type,
    /// `TYPE` in the kernel.
    pub other: Type,
    pub language: Language,
    /// Each must give the same results.
    pub kernels: &'static [&'static str],
    /// `table` and `weights` each take a quarter of the constant memory, and operands index them.
    pub has_large_constants: bool,
    pub tests: &'static str,
}

impl Row {
    #[track_caller]
    pub const fn new(
        file: &'static str,
        name: &'static str,
        rule: Rule,
        about: &'static str,
        model: Model,
    ) -> Row {
        let (ty, language) = (Type::Uint, Language::C12);
        Row {
            file,
            name,
            rule,
            about,
            line: here(),
            model,
            ty,
            other: ty,
            language,
            kernels: &["run"],
            has_large_constants: false,
            tests: "",
        }
    }

    /// `suffix` follows the name, with its dot.
    pub fn case(self, suffix: &str) -> Case {
        let source = Source::generated(move || self.program())
            .language(self.language)
            .define("U", self.ty.name())
            .define("S", self.ty.signed().name())
            .define("SIGNED(x)", format!("as_{}((U)(x))", self.ty.signed().name()))
            // What a narrow type must be widened to, since its product may overflow an int.
            .define("WIDE", if self.ty == Type::Ulong { "ulong" } else { "uint" })
            .define("BITS", self.ty.bits());
        let body =
            move |t: &Test<'_>| harness::oracle::with_scalar!(self.ty, U => self.run::<U>(t));
        let case = Case::new(format!("lang.{}{suffix}", self.name), self.rule, body)
            .about(
                self.about.replace("UNSIGNED", self.ty.name()).replace("TYPE", self.other.name()),
            )
            .declared_at(self.line)
            .family("lang.item")
            .requires(needs(self.ty).into_iter().chain(needs(self.other)))
            .requires((self.language == Language::C20).then_some(V2_0))
            .program(with_type(source, "T", self.other));
        let memory_mib = if self.has_large_constants { 1024 } else { Effort::SMALL.memory_mib };
        let case = case.efforts(Effort::SMALL, Effort { memory_mib, ..Effort::SMALL });
        claiming(case, "test_basic", self.tests)
    }

    fn program(&self) -> String {
        let frame = section(include_str!("frames.cl"), "items");
        framed(frame, &typed(section(self.file, self.name), self.other))
    }

    fn run<U: Scalar>(&self, t: &Test<'_>) -> Result {
        let items = if t.depth < Depth::Full { 1024 } else { 1 << 16 };
        let mut operands = operands(self.ty, items, &mut t.rng(0));
        let entries = if self.has_large_constants { large_entries(t)? } else { ENTRIES };
        if self.has_large_constants {
            let index =
                |operand: &mut u64| *operand = u64::from(entries - 1 - *operand as u32 % entries);
            operands.as_flattened_mut().iter_mut().for_each(index);
        }
        let answers = operands.iter().flat_map(|three| (self.model)(self.ty, *three));
        let expected: Vec<U> = answers.map(U::with_bits).collect();
        let results = expected.len() / items;
        let lines: Vec<&str> =
            section(self.file, self.name).lines().flat_map(result_lines).collect();
        assert_eq!(lines.len(), results, "the model has a value for each result");
        let input: Vec<U> = operands.as_flattened().iter().copied().map(U::with_bits).collect();
        let input = t.input(&input)?;
        let table = t.input(&(0..entries).map(entry).collect::<Vec<u32>>())?;
        let weights =
            t.input(&(0..entries).map(|index| weight(index) as f32).collect::<Vec<f32>>())?;
        for name in self.kernels {
            t.variant(name, || {
                let (kernel, output) = (t.kernel(name)?, t.output::<U>(expected.len())?);
                let count = Value(results as u32);
                input.note_per_item(3);
                output.note_per_item(results);
                t.launch(
                    &kernel,
                    &NdRange::of(&[items]),
                    &[&input, &output, &count, &table, &weights],
                )?;
                t.expect_each(
                    "the kernel's RESULT(expression) lines",
                    &t.read(&output)?,
                    |index| Some(Allowed::exactly(expected[index])),
                    |index| {
                        let [x, y, z] = operands[index / results];
                        format!(
                            "`{}` with x = {x:#x}, y = {y:#x}, z = {z:#x}",
                            lines[index % results]
                        )
                    },
                )
            })?;
        }
        Ok(())
    }
}

/// The words in a quarter of the constant memory, as far as the device and the depth afford them.
fn large_entries(t: &Test<'_>) -> Result<u32> {
    let constant: cl_ulong = t.device.positive(named!(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE))?;
    let global: cl_ulong = t.device.positive(named!(CL_DEVICE_GLOBAL_MEM_SIZE))?;
    let most: cl_ulong = if t.depth < Depth::Full { 1 << 20 } else { 1 << 26 };
    Ok((constant.min(global / 4) / 16).clamp(1, most) as u32)
}

/// The line, once for each value that it stores.
fn result_lines(line: &str) -> Vec<&str> {
    let stores = [("RESULT(", 1), ("RESULT2(", 2), ("RESULT4(", 4)];
    let count = stores.iter().map(|(word, values)| line.matches(word).count() * values).sum();
    vec![line.trim(); count]
}

/// Every pair of edge values, and then values of every magnitude and either sign.
fn operands(ty: Type, items: usize, rng: &mut Rng) -> Vec<[u64; 3]> {
    let (sign, half) = (ty.sign_bit(), 1 << (ty.bits() / 2));
    let edges = [0, 1, 2, 7, half - 1, half, sign - 1, sign, sign + 1, ty.mask() - 1, ty.mask()];
    let mut any = || {
        let bits = rng.u64(..) & ty.mask();
        let short = bits >> rng.u32(..ty.bits());
        [bits, bits, short, !short & ty.mask()][rng.usize(..4)]
    };
    let three = |index: usize| match edges.get(index / edges.len()) {
        Some(x) => [*x, edges[index % edges.len()], any()],
        None => [any(), any(), any()],
    };
    (0..items).map(three).collect()
}
