//! The kernel whose operands are constants, so that the compiler's own arithmetic is judged.

use harness::cl::{NdRange, trace};
use harness::oracle::Type;
use harness::oracle::model::{Operands, Profile};
use harness::{Argument, Buffer, Result, Test};

use super::findings::Findings;
use super::inputs::{Inputs, mix};
use super::kernels::{OPERAND_NAMES, RESULT_NAMES, heading, suffix};
use super::{Operation, judging, specials};

pub const NAME: &str = "constants";

/// The widths that the kernel holds.
pub const WIDTHS: [usize; 2] = [1, 4];

/// How many loaded values meet a constant that is not alone.
const LOADED: usize = 192;

/// One use of the operation. `None` is an operand that is loaded.
struct Call {
    lanes: Vec<[Option<u64>; 3]>,
}

impl Call {
    fn loads(&self) -> bool {
        self.lanes[0].contains(&None)
    }

    fn results(&self) -> usize {
        if self.loads() { LOADED } else { self.lanes.len() }
    }
}

/// Constants for all operands, scalar and then in vectors; then for the first or for all but it.
fn calls(operation: &Operation) -> Vec<Call> {
    let arity = operation.operands.len();
    let few = |k: usize| -> Vec<u64> {
        let usual =
            operation.usual_specials(k).iter().take(specials::few(operation.operands[k]).len());
        usual.chain(operation.landmarks[k].iter().take(6)).copied().collect()
    };
    let values: Vec<Vec<u64>> = (0..arity).map(few).collect();
    let pick = |index: &dyn Fn(usize) -> usize| -> Operands {
        [0, 1, 2].map(|k| values.get(k).map_or(0, |values| values[index(k) % values.len()]))
    };
    let most = values.iter().map(Vec::len).max().unwrap_or(0);
    let crossed: usize = [0, 6, 3][arity - 1];
    let tuples = (0..most).map(|n| pick(&|k| n + 5 * k));
    let tuples = tuples.chain(
        (0..crossed.pow(arity as u32)).map(|n| pick(&|k| n / crossed.pow(k as u32) % crossed)),
    );

    // Undefined behaviour that the compiler can see might spoil the whole kernel.
    let model = operation.model(&Profile::default());
    let is_defined =
        |operands: &Operands| operation.has_no_bound || !model.answer(*operands).is_undefined();
    let tuples: Vec<Operands> = tuples.filter(is_defined).collect();

    let has_width = |width: usize| operation.forms.iter().any(|form| form.width == width);
    let mut calls: Vec<Call> = Vec::new();
    if has_width(1) {
        calls.extend(tuples.iter().map(|tuple| Call { lanes: vec![tuple.map(Some)] }));
    }
    for lanes in
        tuples.chunks_exact(4).filter(|_| has_width(4)).take(if has_width(1) { 2 } else { 8 })
    {
        let lane = |own: &Operands| {
            [0, 1, 2].map(|k| if operation.is_scalar[k] { lanes[0][k] } else { own[k] })
        };
        let lanes: Vec<Operands> = lanes.iter().map(lane).collect();
        if lanes.iter().all(is_defined) {
            calls.push(Call { lanes: lanes.iter().map(|lane| lane.map(Some)).collect() });
        }
    }
    let mixed = (0..most.min(10)).map(|n| (n, false)).chain([1, 3, 6].map(|n| (n, true)));
    for (n, is_first) in mixed.filter(|_| arity > 1 && has_width(1)) {
        let is_constant = |k: usize| k >= arity || (k == 0) == is_first;
        let beside = |other: usize| pick(&|k| if is_constant(k) { n + k / 2 } else { other });
        if (0..most).any(|other| is_defined(&beside(other))) {
            calls.push(Call {
                lanes: vec![[0, 1, 2].map(|k| is_constant(k).then_some(beside(0)[k]))],
            });
        }
    }
    calls
}

fn literal(ty: Type, bits: u64) -> String {
    format!("as_{}(({}){bits:#x})", ty.name(), ty.unsigned().name())
}

/// The kernel's code for one call, whose results start at `place`.
fn line(operation: &Operation, call: &Call, place: usize) -> String {
    let n = suffix(call.lanes.len());
    let mut statements: Vec<String> = Vec::new();
    for (k, ty) in operation.operands.iter().map(|ty| operation.declared(*ty)).enumerate() {
        let value =
            |lane: &[Option<u64>; 3]| lane[k].map_or(format!("in{k}[i]"), |bits| literal(ty, bits));
        let (name, ty) = (OPERAND_NAMES[k], ty.name());
        statements.push(match call.lanes.len() == 1 || operation.is_scalar[k] {
            true => format!("{ty} {name} = {};", value(&call.lanes[0])),
            false => {
                let lanes: Vec<String> = call.lanes.iter().map(value).collect();
                format!("{ty}{n} {name} = ({ty}{n})({});", lanes.join(", "))
            }
        });
    }
    let results = || operation.results.iter().zip(RESULT_NAMES).enumerate();
    statements.extend(
        results().map(|(_, (ty, name))| format!("{}{n} {name};", operation.declared(*ty).name())),
    );
    statements.push(operation.code.replace('@', &n));
    statements.extend(results().map(|(k, (_, name))| match (call.loads(), call.lanes.len()) {
        (true, _) => format!("out{k}[{place} + i] = {name};"),
        (false, 1) => format!("out{k}[{place}] = {name};"),
        (false, _) => format!("vstore{n}({name}, 0, out{k} + {place});"),
    }));
    format!("    {{ {} }}\n", statements.join(" "))
}

pub fn kernel(operation: &Operation) -> String {
    let (mut text, mut place) = (heading(operation, NAME, "global", ""), 0);
    let (mut once, mut by_all) = (String::new(), String::new());
    for call in calls(operation) {
        *(if call.loads() { &mut by_all } else { &mut once }) += &line(operation, &call, place);
        place += call.results();
    }
    if !by_all.is_empty() {
        text += &format!("{by_all}    if (i > 0) return;\n");
    }
    text + &once + "}\n"
}

/// The bytes of the low part of each value.
fn narrowed(ty: Type, values: &[u64]) -> Vec<u8> {
    values.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(ty.bytes())).collect()
}

fn note_writers(operation: &Operation, calls: &[Call], outputs: &[Buffer<u8>]) {
    let mut place = 0;
    for call in calls {
        let (code, end) = (line(operation, call, place), place + call.results());
        for (output, ty) in outputs.iter().zip(&operation.results) {
            output.note_writer(place * ty.bytes()..end * ty.bytes(), &code);
        }
        place = end;
    }
}

pub fn run(t: &Test<'_>, inputs: &Inputs<'_>, findings: &mut Findings<'_>) -> Result {
    let operation = inputs.operation;
    let calls = t.parallel(|| calls(operation));
    let loaded = |k: usize, i: usize| {
        let random = mix(inputs.seed ^ (3 * i + k) as u64) & operation.operands[k].mask();
        inputs.specials[k].get((i + 7 * k) % LOADED).copied().unwrap_or(random)
    };
    let mut operands: Vec<Operands> = Vec::new();
    for call in &calls {
        let lane = |i: usize| {
            [0, 1, 2].map(|k| call.lanes[i % call.lanes.len()][k].unwrap_or_else(|| loaded(k, i)))
        };
        operands.extend((0..call.results()).map(lane));
    }
    if operands.is_empty() {
        return Ok(());
    }

    let mut buffers: Vec<Buffer<u8>> = Vec::new();
    for (k, ty) in operation.operands.iter().enumerate() {
        buffers.push(
            t.input(&narrowed(*ty, &(0..LOADED).map(|i| loaded(k, i)).collect::<Vec<u64>>()))?,
        );
    }
    for ty in &operation.results {
        buffers.push(t.output(operands.len() * ty.bytes())?);
    }
    if trace::is_recording() {
        note_writers(operation, &calls, &buffers[operation.operands.len()..]);
    }
    let arguments: Vec<&dyn Argument> =
        buffers.iter().map(|buffer| buffer as &dyn Argument).collect();
    let items = if calls.iter().any(Call::loads) { LOADED } else { 1 };
    t.launch(&t.kernel(NAME)?, &NdRange::of(&[items]), &arguments)?;
    let outputs = buffers[operation.operands.len()..].iter().map(|buffer| t.read(buffer));
    let outputs = outputs.collect::<Result<Vec<_>>>()?;

    let column = |(k, ty): (usize, &Type)| {
        // As words, so that the bytes are aligned for any type.
        let bytes =
            narrowed(*ty, &operands.iter().map(|operands| operands[k]).collect::<Vec<u64>>());
        bytemuck::pod_collect_to_vec::<u8, u64>(&bytes)
    };
    let columns: Vec<Vec<u64>> = operation.operands.iter().enumerate().map(column).collect();
    let stored = judging::Operands::Stored(
        columns.iter().map(|column| bytemuck::cast_slice(column)).collect(),
    );
    let describe = |place: usize| {
        let mut places = calls.iter().flat_map(|call| (0..call.results()).map(move |_| call));
        let call = places.nth(place).expect("each result has its call");
        let names = OPERAND_NAMES.iter().zip(call.lanes[0]).take(operation.operands.len());
        let names: Vec<&str> =
            names.filter_map(|(name, constant)| constant.and(Some(*name))).collect();
        format!("at width {} with constant {}", call.lanes.len(), names.join(", "))
    };
    let views = outputs.iter().map(|output| output.view()).collect();
    findings.judge_constants(t, operands.len(), &stored, views, &describe);
    Ok(())
}
