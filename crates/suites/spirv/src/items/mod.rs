//! Kernels in which each work-item computes one exact value, of any shape, from its own inputs.

mod composites;
mod decorations;
mod flow;
mod functions;
mod linkage;
mod memory;
mod specialization;
mod values;

use harness::cl::arg::Bytes;
use harness::cl::sys::cl_uint;
use harness::cl::{self, Host, Kernel, NdRange, Program, call};
use harness::oracle::Type;
use harness::rules::Rule;
use harness::{Argument, Buffer, Case, Depth, Result, Rng, Test};
use rspirv::spirv::Word;

use crate::builder::{Builder, Shape, UINT, Value};
use crate::needs::{self, Needs};

pub fn cases() -> Vec<Case> {
    [
        values::cases(),
        composites::cases(),
        specialization::cases(),
        flow::cases(),
        functions::cases(),
        memory::cases(),
        decorations::cases(),
        linkage::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// The inputs as one work-item sees them.
#[derive(Clone, Copy)]
struct Item<'a> {
    index: usize,
    /// For each input, the leaves of each work-item.
    inputs: &'a [Vec<Vec<u64>>],
}

impl<'a> Item<'a> {
    fn input(self, number: usize) -> &'a [u64] {
        &self.inputs[number][self.index]
    }

    fn uint(self, number: usize) -> u32 {
        self.input(number)[0] as u32
    }

    fn first(self) -> Item<'a> {
        Item { index: 0, ..self }
    }
}

/// The leaves of a work-item's output, or none if they are undefined.
type Expect = dyn Fn(Item<'_>) -> Vec<u64> + Send + Sync;
type Build = dyn Fn(&Test<'_>) -> Result<Program> + Send + Sync;

/// A parameter after the buffers, which are the output and then the inputs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extra {
    /// The output buffer once more.
    Alias,
    /// The first work-item's first input, by value.
    Value,
}

struct Items {
    inputs: Vec<Shape>,
    output: Shape,
    expect: Box<Expect>,
    /// Of SPIR-V 1.x.
    minor: u8,
    extra: Option<Extra>,
    build: Box<Build>,
}

struct ByValue(Vec<u8>);

impl Argument for ByValue {
    fn set(&self, kernel: &Kernel, index: cl_uint) -> cl::Result<()> {
        // SAFETY: the size is that of the value.
        unsafe { call!(clSetKernelArg(kernel, index, self.0.len(), Bytes(&self.0))) }
    }
}

/// A float is normal, so that no device may change it. An integer is now and then small.
fn random(ty: Type, rng: &mut Rng) -> u64 {
    match ty.is_float() {
        true => rng.u64(ty.least_normal()..ty.infinity()) | (rng.u64(..) & ty.sign_bit()),
        false if rng.u8(..8) == 0 => rng.u64(..4),
        false => rng.u64(..) & ty.mask(),
    }
}

impl Items {
    fn new(
        inputs: &[Shape],
        output: Shape,
        expect: impl Fn(Item<'_>) -> Vec<u64> + Send + Sync + 'static,
    ) -> Items {
        Items {
            inputs: inputs.to_vec(),
            output,
            expect: Box::new(expect),
            minor: 0,
            extra: None,
            build: Box::new(|t| t.built_module()),
        }
    }

    /// A function of two 32-bit integers.
    fn of_uints(expect: impl Fn(u32, u32) -> u32 + Send + Sync + 'static) -> Items {
        Items::new(&[UINT, UINT], UINT, move |item| vec![expect(item.uint(0), item.uint(1)).into()])
    }

    /// The output is the one input.
    fn copy(shape: Shape) -> Items {
        Items::new(&[shape], shape, |item| item.input(0).to_vec())
    }

    fn since(self, minor: u8) -> Items {
        Items { minor, ..self }
    }

    /// `code` gets this work-item's inputs, and gives its output.
    #[track_caller]
    fn case(
        self,
        name: &str,
        rule: Rule,
        code: impl Fn(&Builder, &[Value]) -> Value + Send + Sync + 'static,
    ) -> Case {
        self.kernel_case(name, rule, move |m, buffers| {
            let inputs: Vec<Value> = buffers[1..].iter().map(|buffer| m.get(*buffer)).collect();
            m.put(buffers[0], code(m, &inputs));
        })
    }

    /// `code` gets the kernel's parameters.
    #[track_caller]
    fn kernel_case(
        self,
        name: &str,
        rule: Rule,
        code: impl Fn(&Builder, &[Value]) + Send + Sync + 'static,
    ) -> Case {
        let (shapes, extra) = ([&[self.output], &self.inputs[..]].concat(), self.extra);
        self.module_case(name, rule, move |m| {
            let mut parameters: Vec<Word> = shapes.iter().map(|s| m.global_pointer(*s)).collect();
            match extra {
                Some(Extra::Alias) => parameters.push(parameters[0]),
                Some(Extra::Value) => parameters.push(m.ty(shapes[1])),
                None => {}
            }
            m.kernel("probe", &parameters, |parameters| code(m, parameters));
        })
    }

    /// `write` must write a kernel named `probe`.
    #[track_caller]
    fn module_case(
        self,
        name: &str,
        rule: Rule,
        write: impl Fn(&Builder) + Send + Sync + 'static,
    ) -> Case {
        let types = self.inputs.iter().chain([&self.output]).flat_map(|shape| shape.types());
        let (needed, minor): (Vec<_>, u8) = (needs::of_types(types).collect(), self.minor);
        crate::case(name, rule, move |t| self.run(t, &rule)).written(minor, write).needing(needed)
    }

    fn run(&self, t: &Test<'_>, rule: &Rule) -> Result {
        let kernel = t.under(rule, || (self.build)(t))?.kernel(c"probe")?;
        let count = if t.depth < Depth::Full { 1021 } else { 1 << 20 };
        let mut rng = t.rng(0);
        let mut draw = |shape: &Shape| -> Vec<Vec<u64>> {
            let types: Vec<Type> = shape.types().collect();
            (0..count).map(|_| types.iter().map(|ty| random(*ty, &mut rng)).collect()).collect()
        };
        let inputs: Vec<Vec<Vec<u64>>> = self.inputs.iter().map(&mut draw).collect();
        let mut buffers: Vec<Buffer<u8>> = vec![t.output(count * self.output.bytes())?];
        for (shape, items) in self.inputs.iter().zip(&inputs) {
            buffers.push(t.input(&shape.stored(&items.concat()))?);
        }
        let mut arguments: Vec<&dyn Argument> =
            buffers.iter().map(|b| b as &dyn Argument).collect();
        let value: ByValue;
        match self.extra {
            Some(Extra::Alias) => arguments.push(&buffers[0]),
            Some(Extra::Value) => {
                value = ByValue(self.inputs[0].stored(&inputs[0][0]));
                arguments.push(&value);
            }
            None => {}
        }
        t.launch(&kernel, &NdRange::of(&[count]), &arguments)?;
        self.judge(t, &inputs, &t.read(&buffers[0])?)
    }

    fn judge(&self, t: &Test<'_>, inputs: &[Vec<Vec<u64>>], stored: &Host<u8>) -> Result {
        let (leaves, found) = (self.output.leaves(), self.output.loaded(stored.values()));
        for (index, found) in found.chunks(leaves.len()).enumerate() {
            let expected = (self.expect)(Item { index, inputs });
            assert!(expected.is_empty() || expected.len() == leaves.len(), "a value for each leaf");
            t.checked(expected.len() as u64);
            let Some(leaf) = (0..expected.len()).find(|leaf| expected[*leaf] != found[*leaf])
            else {
                continue;
            };
            let (offset, ty) = leaves[leaf];
            let own: Vec<&Vec<u64>> = inputs.iter().map(|input| &input[index]).collect();
            let what = format!(
                "scalar {leaf} of work-item {index}, whose inputs are {own:x?} in hex, is {}, not {}; its bytes",
                ty.show(found[leaf]),
                ty.show(expected[leaf])
            );
            // As bytes, since a member of a packed structure is not aligned.
            let start = index * self.output.bytes() + offset;
            let bytes = stored.view().slice(start..start + ty.bytes());
            t.expect_equal(what, bytes, &Shape::Scalar(ty).stored(&expected[leaf..=leaf]))?;
        }
        Ok(())
    }
}
