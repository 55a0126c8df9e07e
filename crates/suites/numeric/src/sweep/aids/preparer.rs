//! Makes a block's inputs on the device, with integers alone, and poisons its outputs.

use harness::cl::{Kernel, NdRange};
use harness::oracle::model::BATCH;
use harness::{Argument, Buffer, Result, Source, Test, Value, set_arguments};

use super::{LEAST_WORTH_A_BUILD, Miss, PROGRAM, audit};
use crate::sweep::inputs::{Inputs, Kind, LANES, Stretch};
use crate::sweep::rig::{Rig, Slot};
use crate::sweep::symbol::Functions;

pub struct Preparer {
    /// Poisons, and makes consecutive 32-bit patterns.
    prepare: Kernel,
    maker: Option<Maker>,
}

/// Makes any other inputs.
struct Maker {
    kernel: Kernel,
    tables: Buffer<u64>,
    /// If not, it makes every input in turn.
    is_for_sample: bool,
}

impl Preparer {
    pub fn new(t: &Test<'_>, inputs: &Inputs<'_>, may_build: bool) -> Result<Option<Preparer>> {
        let make = |is_for_sample: bool| -> Result<Maker> {
            let (source, tables) = program(inputs, is_for_sample);
            let kernel = t.labelled_program("maker", t.context, &source)?.kernel(c"make")?;
            Ok(Maker { kernel, tables: t.input(&tables)?, is_for_sample })
        };
        let maker = long_stretch(inputs).filter(|_| may_build).map(make).transpose()?;
        let [_, every] = inputs.plan.stretches(0..inputs.plan.len());
        if maker.is_none() && !inputs.counts_in(&every) {
            return Ok(None);
        }
        Ok(Some(Preparer { prepare: t.kernel_of(PROGRAM, "prepare")?, maker }))
    }

    /// Says whether it has made them. The crossed special values are left to the host.
    pub fn enqueue(&self, inputs: &Inputs<'_>, slot: &Slot, block: &Stretch) -> Result<bool> {
        let first = block.indices.start;
        let maker = self.maker.as_ref().filter(|maker| maker.is_for_sample == block.is_sample);
        let is_counted = inputs.counts_in(block);
        if !is_counted && (maker.is_none() || inputs.plan.has_crossed(block)) {
            return Ok(false);
        }
        for (result, output) in slot.outputs.iter().enumerate() {
            let in_vectors =
                if is_counted && result == 0 { slot.inputs[0].bytes() / 16 } else { 0 };
            let out_vectors = output.bytes() / 16;
            let [in_len, first, out_len] =
                [in_vectors, first as usize, out_vectors].map(|n| Value(n as u32));
            set_arguments(&self.prepare, &[&slot.inputs[0], &in_len, &first, output, &out_len])?;
            let items = in_vectors.max(out_vectors).next_multiple_of(1 << 12);
            slot.queue.launch(&self.prepare, &NdRange::of(&[items]), &[])?;
        }
        if let Some(Maker { kernel, tables, .. }) = maker {
            let phase = Value((first / BATCH as u64 % inputs.period()) as u32);
            let leading: [&dyn Argument; 4] = [tables, &Value(inputs.seed), &Value(first), &phase];
            let arrays = slot.inputs.iter().map(|input| input as &dyn Argument);
            set_arguments(kernel, &leading.into_iter().chain(arrays).collect::<Vec<_>>())?;
            let items = slot.inputs[0].bytes() / inputs.operation.operands[0].bytes();
            slot.queue.launch(kernel, &NdRange::of(&[items]), &[])?;
        }
        Ok(true)
    }

    /// Compares all the inputs on the device with the host's own.
    pub fn audit(
        t: &Test<'_>,
        inputs: &Inputs<'_>,
        rig: &Rig,
        slot: &Slot,
        block: &Stretch,
    ) -> Result<Option<Miss>> {
        let fetch = |input: &Buffer<u8>| Ok(rig.fetch(t, slot, input, input.bytes())?.wait()?);
        let hosts = slot.inputs.iter().map(fetch).collect::<Result<Vec<_>>>()?;
        let arrays: Vec<&[u8]> = hosts.iter().map(|host| host.values()).collect();
        let difference = t.parallel(|| inputs.first_difference(block, &arrays));
        let miss = difference.and_then(|(operand, word, right)| {
            let found = hosts[operand].view().cast::<u32>().slice(word..word + 1);
            audit(t, "makes inputs", block, found, &[right])
        });
        hosts.into_iter().try_for_each(|host| rig.release(host)).map(|()| miss)
    }
}

/// Whether the stretch that is worth a program of its own is the sample, if there is such a stretch.
pub fn long_stretch(inputs: &Inputs<'_>) -> Option<bool> {
    let stretches = inputs.plan.stretches(0..inputs.plan.len());
    let long = stretches.into_iter().find(|stretch| stretch.len() as u64 >= LEAST_WORTH_A_BUILD)?;
    (!inputs.counts_in(&long)).then_some(long.is_sample)
}

/// With its tables.
pub fn program(inputs: &Inputs<'_>, is_for_sample: bool) -> (Source, Vec<u64>) {
    let (operation, period) = (inputs.operation, inputs.period());
    let number = |kind: Kind| match kind {
        Kind::Random => 0,
        Kind::Sprinkled => 1,
        Kind::Aimed(aim) => 2 + aim as u64,
    };
    let tables = (0..period).map(|batch| number(inputs.kind_of(batch))).collect();
    let (mut functions, mut cases) = (Functions { text: String::new(), tables }, String::new());
    let mut call = |kind: Kind, name: &str| {
        cases += &format!("case {}: {name}(v, tables); break; ", number(kind))
    };
    if is_for_sample {
        functions.add("start", |[first, lane, seed]| inputs.random_at(seed, first, lane));
        functions.add("sprinkle", |words| inputs.sprinkled(words));
        call(Kind::Sprinkled, "sprinkle");
        for (index, aim) in operation.aims.iter().enumerate() {
            let name = format!("aim{index}");
            functions.add(&name, aim.on_device.as_ref().expect("a long sweep's aims are shared"));
            call(Kind::Aimed(index), &name);
        }
    } else {
        functions.add("start", |[first, lane]| inputs.in_turn(first + lane));
    }
    let types = || operation.operands.iter().map(|ty| ty.unsigned().name()).enumerate();
    let parameters: Vec<String> = types().map(|(k, ty)| format!("global {ty} *in{k}")).collect();
    let made = |k: usize| if operation.is_scalar[k] { "leading" } else { "own" };
    let stores: String =
        types().map(|(k, _)| format!("in{k}[place] = {}[{k}]; ", made(k))).collect();
    let text = [include_str!("integer_doubles.cl"), &functions.text, include_str!("maker.cl")];
    let source = Source::new(text.concat())
        .define("BATCH", BATCH)
        .define("LANES", LANES)
        .define("HAS_SCALARS", u8::from(operation.is_scalar.contains(&true)))
        .define("PERIOD", period)
        .define("INPUTS", parameters.join(", "))
        .define("CASES", cases + "default: break;")
        .define("STORES", stores);
    (source, functions.tables)
}
