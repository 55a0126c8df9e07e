//! The one body of the cases that are scripts.

use std::sync::Arc;

use harness::cl::{Kernel, NdRange, View};
use harness::oracle::model::Profile;
use harness::oracle::{Allowed, Scalar, Type, with_scalar};
use harness::rules::Rule;
use harness::{Case, Effort, Language, Result, Source, Test, Value};

use super::casts::cast;
use super::script::{Lane, Output, Script};
use super::{requirement, with_program};
use crate::common::moves::MOVES_KEEP_BITS;
use crate::common::{Line, here};

const ITEMS: usize = 131;

/// The cases of one kind.
pub struct Family {
    pub name: &'static str,
    pub rule: Rule,
    /// For results that are left to the implementation, if it has any.
    pub usual: Option<Rule>,
    /// What a case does. Its types stand for `TYPE`.
    pub about: &'static str,
    pub line: Line,
    pub khronos: &'static [&'static str],
    pub language: Language,
    /// Quick depth runs the first script alone.
    pub scripts: u32,
    /// Its statements only move lanes, so they are also run on NaNs and subnormals.
    pub only_moves: bool,
}

impl Family {
    #[track_caller]
    pub const fn new(
        name: &'static str,
        rule: Rule,
        about: &'static str,
        khronos: &'static [&'static str],
    ) -> Family {
        Family {
            name,
            rule,
            usual: None,
            about,
            line: here(),
            khronos,
            language: Language::C12,
            scripts: 1,
            only_moves: false,
        }
    }

    /// `write` gives the script with each number.
    pub fn case(
        &self,
        label: &str,
        types: &[Type],
        write: impl Fn(u32) -> Script + Send + Sync + 'static,
    ) -> Case {
        let write = Arc::new(write);
        let source = |number: u32| {
            let write = write.clone();
            Source::generated(move || write(number).text())
                .language(self.language)
                .define("IN(type, at)", "(*(global const type *)(in + at))")
                .define("OUT(type, at)", "(*(global type *)(out + at))")
        };
        let sources: Vec<Source> = (0..self.scripts).map(source).collect();
        let usual = self.usual;
        let moves_floats = self.only_moves && types.iter().any(|ty| ty.is_float());
        let body = move |t: &Test<'_>| {
            t.inputs().try_for_each(|number| {
                t.covered(1);
                let (kernel, script) =
                    (t.kernel_of(number as usize, "script")?, write(number as u32));
                run(t, &kernel, &script, usual)?;
                if !moves_floats {
                    return Ok(());
                }
                let script = script.with_nans_and_subnormals();
                t.under(&MOVES_KEEP_BITS, || run(t, &kernel, &script, None))
            })
        };
        let effort = |parts: u32| Effort {
            seconds: 0.2 + f64::from(parts - 1),
            inputs: parts.into(),
            parts,
            ..Effort::SMALL
        };
        let names: Vec<&str> = types.iter().map(|ty| ty.name()).collect();
        let case = Case::new(format!("vector.{}.{label}", self.name), self.rule, body)
            .also(usual)
            .also(moves_floats.then_some(MOVES_KEEP_BITS))
            .about(self.about.replace("TYPE", &names.join(" and ")))
            .declared_at(self.line)
            .family(format!("vector.{}", self.name))
            .requires(types.iter().copied().filter_map(requirement))
            .efforts(effort(1), effort(self.scripts));
        let case = self.khronos.iter().fold(case, |case, test| case.khronos(*test));
        sources.into_iter().fold(case, |case, source| with_program(case, source, types))
    }

    pub fn case_for_each_type(&self, write: fn(Type, u32) -> Script) -> Vec<Case> {
        let case = |ty: Type| self.case(ty.name(), &[ty], move |number| write(ty, number));
        Type::all().map(case).collect()
    }
}

/// The bits that a lane should hold.
pub struct Expected {
    pub bits: u64,
    /// If not, other bits are only a warning.
    pub is_required: bool,
}

fn bits_at(block: &[u8], ty: Type, at: usize) -> u64 {
    with_scalar!(ty, T => bytemuck::pod_read_unaligned::<T>(&block[at..at + ty.bytes()]).bits())
}

fn inputs(t: &Test<'_>, script: &Script) -> Vec<u8> {
    let [block_bytes, _] = script.block_bytes();
    let (mut blocks, mut rng) = (vec![0; ITEMS * block_bytes], t.rng(0));
    for input in &script.inputs {
        let values = input.values.generate(input.ty, ITEMS * input.count, &mut rng);
        for (index, bits) in values.into_iter().enumerate() {
            let (item, lane) = (index / input.count, index % input.count);
            let place = &mut blocks[item * block_bytes + input.at + lane * input.ty.bytes()..];
            with_scalar!(input.ty, T => {
                place[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&T::with_bits(bits)))
            });
        }
    }
    blocks
}

fn run(t: &Test<'_>, kernel: &Kernel, script: &Script, usual: Option<Rule>) -> Result {
    let (blocks, [input_bytes, output_bytes]) = (inputs(t, script), script.block_bytes());
    let (input, output) = (t.input(&blocks)?, t.output::<u8>(ITEMS * output_bytes)?);
    let sizes = [input_bytes, output_bytes].map(|bytes| Value(bytes as u32));
    t.launch(kernel, &NdRange::of(&[ITEMS]), &[&input, &sizes[0], &output, &sizes[1]])?;
    let (found, profile) = (t.read(&output)?, t.profile()?);
    let judge = |is_required: bool| {
        for (item, input) in blocks.chunks(input_bytes).enumerate() {
            let found = found.view().slice(item * output_bytes..(item + 1) * output_bytes);
            let block = Block { t, profile: &profile, input, found, is_required };
            for output in &script.outputs {
                with_scalar!(output.ty, T => block.judge::<T>(output))?;
            }
        }
        Ok(())
    };
    judge(true)?;
    usual.map_or(Ok(()), |rule| t.under(&rule, || judge(false)))
}

/// What one work-item read and wrote.
struct Block<'a> {
    t: &'a Test<'a>,
    profile: &'a Profile,
    input: &'a [u8],
    found: View<'a, u8>,
    /// Which of the lanes are judged.
    is_required: bool,
}

impl Block<'_> {
    fn expected(&self, ty: Type, lane: Lane) -> Option<Expected> {
        let bits = match lane {
            Lane::Copy(at) => bits_at(self.input, ty, at),
            Lane::Cast(from, at) => {
                return cast(from, ty, bits_at(self.input, from, at), self.profile);
            }
            Lane::Truth(at) => u64::from(self.input[at] & 1) * ty.mask(),
            Lane::Constant(bits) => bits,
            Lane::Undefined => return None,
        };
        Some(Expected { bits, is_required: true })
    }

    fn judge<T: Scalar>(&self, output: &Output) -> Result {
        let found = self.found.slice(output.at..output.at + output.lanes.len() * size_of::<T>());
        let allowed = |lane: usize| {
            let expected = self.expected(output.ty, output.lanes[lane])?;
            ((expected.is_required && output.is_required) == self.is_required)
                .then(|| Allowed::exactly(T::with_bits(expected.bits)))
        };
        let label = |lane: usize| match output.lanes[lane] {
            Lane::Cast(from, at) => {
                format!("lane {lane}, from {}", from.show(bits_at(self.input, from, at)))
            }
            _ => format!("lane {lane}"),
        };
        self.t.expect_each(
            format_args!("`{}`", output.statement),
            found.cast::<T>(),
            allowed,
            label,
        )
    }
}
