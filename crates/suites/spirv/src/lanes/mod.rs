//! Instructions that work lane by lane, judged by the oracle.

mod convert;
mod extended;
mod float;
mod inputs;
mod integer;

use std::ffi::CString;

use harness::cl::{Host, Kernel, NdRange};
use harness::oracle::model::{Model, Operands, Profile, finite_only};
use harness::oracle::{Allowed, Type, with_scalar};
use harness::rules::Rule;
use harness::{Argument, Buffer, Case, Depth, Result, Test};
use rspirv::spirv::{Op, Word};

use crate::builder::{Builder, Shape, Value, ids};
use crate::needs::{self, Needs};

pub fn cases() -> Vec<Case> {
    [integer::cases(), float::cases(), convert::cases(), extended::cases()]
        .into_iter()
        .flatten()
        .collect()
}

/// What one kernel of an operation has to work with.
struct Site<'a> {
    m: &'a Builder,
    operands: &'a [Value],
    result: Shape,
    width: u32,
}

impl Site<'_> {
    fn op(&self, op: Op) -> Value {
        self.m.op(op, self.m.ty(self.result), ids(self.operands))
    }

    /// All ones where `condition` holds, as the oracle has it.
    fn truth(&self, condition: Value) -> Value {
        self.m.select(
            condition,
            self.m.filled(self.result, u64::MAX),
            self.m.filled(self.result, 0),
        )
    }

    fn test(&self, op: Op) -> Value {
        self.m.op(op, self.m.bools(self.width), ids(self.operands))
    }
}

type ChooseModel = dyn Fn(&Profile) -> Box<dyn Model> + Send + Sync;
/// The results at a width that a rule demands, where that is more than the oracle does.
type Usual = fn(&Test<'_>, &Lanes, u32, &[Operands]) -> Result<Vec<Option<u64>>>;

struct Lanes {
    operands: Vec<Type>,
    result: Type,
    model: Box<ChooseModel>,
    widths: Vec<u32>,
    /// Of SPIR-V 1.x.
    minor: u8,
    /// Inputs for which the oracle has an answer, but the instruction has none, are never run.
    is_defined: Box<dyn Fn(Operands) -> bool + Send + Sync>,
    /// The lanes of a vector have the same second operand.
    shares_second: bool,
    usual: Option<(Rule, Usual)>,
}

impl Lanes {
    /// Scalars, and vectors of 16 bytes.
    fn new(
        operands: &[Type],
        result: Type,
        model: impl Fn(&Profile) -> Box<dyn Model> + Send + Sync + 'static,
    ) -> Lanes {
        Lanes {
            operands: operands.to_vec(),
            result,
            model: Box::new(model),
            widths: vec![1, 16 / operands[0].bytes() as u32],
            minor: 0,
            is_defined: Box::new(|_| true),
            shares_second: false,
            usual: None,
        }
    }

    #[track_caller]
    fn case(
        self,
        name: &str,
        rule: Rule,
        instruction: impl Into<String>,
        code: impl Fn(&Site<'_>) -> Value + Send + Sync + 'static,
    ) -> Case {
        let (minor, widths) = (self.minor, self.widths.clone());
        let types: Vec<Type> = [&[self.result], &self.operands[..]].concat();
        let needed: Vec<_> = needs::of_types(types.clone()).collect();
        let write = move |m: &Builder| {
            for &width in &widths {
                let buffer = |ty: &Type| m.global_pointer(Shape::lanes(*ty, width));
                let parameters: Vec<Word> = types.iter().map(buffer).collect();
                m.kernel(&format!("width{width}"), &parameters, |buffers| {
                    let operands: Vec<Value> = buffers[1..].iter().map(|b| m.get(*b)).collect();
                    let result = Shape::lanes(types[0], width);
                    m.put(buffers[0], code(&Site { m, operands: &operands, result, width }));
                });
            }
        };
        let (instruction, usual) = (instruction.into(), self.usual.map(|(rule, _)| rule));
        let (from, to) = (self.operands[0].name(), self.result.name());
        let types_in_words = if from == to { from.into() } else { format!("{from} to {to}") };
        let about =
            format!("Runs {instruction} on special and random values, for {types_in_words}.");
        crate::case(name, rule, move |t| self.run(t))
            .also(usual)
            .about(about)
            .call(instruction)
            .written(minor, write)
            .needing(needed)
    }

    fn run(&self, t: &Test<'_>) -> Result {
        let (program, profile) = (t.built_module()?, t.profile()?);
        let lacks = |ty: Type| profile.of(ty).lacks_infinity_and_nan;
        let model = finite_only((self.model)(&profile), &self.operands, &[self.result], lacks);
        let is_defined = |x: Operands| (self.is_defined)(x) && !model.answer(x).is_undefined();
        let count = if t.depth < Depth::Full { 1 << 11 } else { 1 << 20 };
        for &width in &self.widths {
            t.variant(format!("width{width}"), || {
                let (stride, mut rng) = (width.next_power_of_two() as usize, t.rng(0));
                let mut inputs: Vec<Operands> =
                    t.parallel(|| inputs::defined(&self.operands, count, &mut rng, is_defined));
                if self.shares_second {
                    (0..count).for_each(|lane| inputs[lane][1] = inputs[lane - lane % stride][1]);
                }
                let name = CString::new(format!("width{width}")).expect("it holds no NUL");
                let found = self.launch(t, &program.kernel(&name)?, width, &inputs)?;
                self.judge(t, &*model, width, &inputs, &found)?;
                self.remark(t, width, &inputs, &found)
            })?;
        }
        Ok(())
    }

    fn launch(
        &self,
        t: &Test<'_>,
        kernel: &Kernel,
        width: u32,
        inputs: &[Operands],
    ) -> Result<Host<u8>> {
        let mut buffers: Vec<Buffer<u8>> = vec![t.output(inputs.len() * self.result.bytes())?];
        for (index, ty) in self.operands.iter().enumerate() {
            let column: Vec<u64> = inputs.iter().map(|operands| operands[index]).collect();
            buffers.push(t.input(&Shape::Scalar(*ty).stored(&column))?);
        }
        let arguments: Vec<&dyn Argument> = buffers.iter().map(|b| b as &dyn Argument).collect();
        let lanes = width.next_power_of_two() as usize;
        let items = inputs.len() / lanes;
        buffers.iter().for_each(|buffer| buffer.note_per_item(buffer.len / inputs.len() * lanes));
        t.launch(kernel, &NdRange::of(&[items]), &arguments)?;
        t.read(&buffers[0])
    }

    fn show(&self, operands: Operands) -> String {
        let shown = self.operands.iter().zip(operands).map(|(ty, bits)| ty.show(bits));
        shown.collect::<Vec<String>>().join(" and ")
    }

    fn judge(
        &self,
        t: &Test<'_>,
        model: &dyn Model,
        width: u32,
        inputs: &[Operands],
        found: &Host<u8>,
    ) -> Result {
        let answers: Vec<_> =
            t.parallel(|| inputs.iter().map(|x| model.answer(*x).outcomes).collect());
        let is_padding = |lane: usize| width == 3 && lane % 4 == 3;
        let label =
            |lane: usize| format!("result {lane}, from the operands {}", self.show(inputs[lane]));
        with_scalar!(self.result, T => {
            let allowed = |lane: usize| {
                let spans = answers[lane].iter().map(|[span, _]| span.typed::<T>());
                spans.reduce(Allowed::or).filter(|_| !is_padding(lane))
            };
            t.expect_each("the results", found.view().cast::<T>(), allowed, label)
        })
    }

    fn remark(&self, t: &Test<'_>, width: u32, inputs: &[Operands], found: &Host<u8>) -> Result {
        let Some((rule, usual)) = self.usual else { return Ok(()) };
        let found = Shape::Scalar(self.result).loaded(found.values());
        let mut wanted = usual(t, self, width, inputs)?.into_iter().enumerate();
        if let Some((lane, Some(bits))) =
            wanted.find(|(lane, bits)| bits.is_some_and(|bits| bits != found[*lane]))
        {
            t.broke(
                &rule,
                format!(
                    "the result of {} is {}, and not {}",
                    self.show(inputs[lane]),
                    self.result.show(found[lane]),
                    self.result.show(bits)
                ),
            );
        }
        Ok(())
    }
}

/// Such as `OpSLessThan`.
fn spelled(op: Op) -> String {
    format!("Op{op:?}")
}

/// An instruction's name in a case's name: `s_less_than` for `OpSLessThan`.
fn word(op: Op) -> String {
    let name: Vec<char> = format!("{op:?}").chars().collect();
    let letters = name.iter().enumerate().flat_map(|(index, letter)| {
        let starts_word = index > 0 && letter.is_uppercase();
        starts_word.then_some('_').into_iter().chain(letter.to_lowercase())
    });
    letters.collect()
}

/// The width-specific names of a Khronos test, such as `float` and `float4`.
fn khronos_types(ty: Type, with_vectors: &[Type]) -> Vec<String> {
    let vector = with_vectors.contains(&ty).then(|| format!("{}{}", ty.name(), 16 / ty.bytes()));
    [ty.name().to_string()].into_iter().chain(vector).collect()
}
