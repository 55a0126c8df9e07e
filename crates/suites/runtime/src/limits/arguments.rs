//! Kernels with as much constant memory, local memory and parameters as the device allows.

use harness::cl::arg::Bytes;
use harness::cl::sys::*;
use harness::cl::{Info, Kernel, Mem, NdRange, call, named};
use harness::{
    Argument, Buffer, Case, Demand, Effort, Local, Requirement, Result, Source, Test, Value,
};

use super::{SECTION, affordable, completed, limit};

/// What a pointer takes of the parameters, on a device with the widest addresses.
const POINTER_BYTES: usize = 8;

const FROM_CONSTANT: &str = "
kernel void OWN(reverse)(global uint *out, constant uint *in) {
    out[get_global_id(0)] = in[get_global_size(0) - 1 - get_global_id(0)];
}";

/// Each group reverses its own stretch of `in` through local memory.
const THROUGH_LOCAL: &str = "
kernel void REVERSE(global uint *out, global const uint *in, uint words PARAMETER) {
    DECLARATION
    size_t start = get_group_id(0) * words;
    for (uint i = get_local_id(0); i < words; i += get_local_size(0)) shared[i] = in[start + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_local_id(0); i < words; i += get_local_size(0))
        out[start + i] = shared[words - 1 - i];
}";

type Body = fn(&Test<'_>) -> Result;

pub fn cases() -> Vec<Case> {
    let case = |name: &str, test: &str, body: Body| {
        let effort = Effort { seconds: 0.5, ..Effort::SMALL };
        Case::new(format!("limits.{name}"), SECTION, body)
            .requires([Requirement::Compiler])
            .khronos(format!("test_api:min_max_{test}"))
            .efforts(effort, effort)
    };
    let local_argument = Source::new(THROUGH_LOCAL)
        .define("REVERSE", "OWN(reverse)")
        .define("PARAMETER", ", local uint *shared")
        .define("DECLARATION", "");
    let quick = Effort { seconds: 0.3, memory_mib: 128, ..Effort::SMALL };
    let full = Effort { seconds: 5.0, memory_mib: 1 << 20, alone: true, ..Effort::SMALL };
    vec![
        case("constant.buffer_size", "constant_buffer_size", constant_buffer)
            .khronos("test_basic:constant")
            .program(Source::new(FROM_CONSTANT))
            .efforts(quick, full),
        case("constant.arguments", "constant_args", |t| {
            t.at_limit(Demand::of_largest_launch("CL_DEVICE_MAX_CONSTANT_ARGS"), || {
                constant_arguments(t)
            })
        }),
        case("local.argument", "local_mem_size", |t| {
            t.at_limit(local_demand(t)?, || local_as_argument(t))
        })
        .family("limits.local")
        .program(local_argument),
        case("local.array", "local_mem_size", |t| {
            t.at_limit(local_demand(t)?, || local_as_array(t))
        })
        .family("limits.local"),
        case("parameters.scalars", "parameter_size", |t| {
            t.at_limit(Demand::of_largest_launch(PARAMETERS), || scalars(t))
        })
        .family("limits.parameters"),
        case("parameters.structure", "parameter_size", |t| {
            t.at_limit(Demand::of_largest_launch(PARAMETERS), || structure(t))
        })
        .family("limits.parameters"),
    ]
}

const PARAMETERS: &str = "CL_DEVICE_MAX_PARAMETER_SIZE";

fn local_demand(t: &Test<'_>) -> Result<Demand> {
    let query = named!(CL_DEVICE_LOCAL_MEM_SIZE);
    let most = limit(t, query)?;
    Ok(Demand::of_launch(query.name, affordable(t, most, 16), most as usize))
}

fn random_words(t: &Test<'_>, len: usize) -> Vec<u32> {
    let mut words = vec![0; len];
    t.rng(0).fill(bytemuck::cast_slice_mut(&mut words));
    words
}

/// Runs a kernel whose first argument is its output.
fn expect_output(
    t: &Test<'_>,
    kernel: &Kernel,
    range: &NdRange,
    arguments: &[&dyn Argument],
    expected: &[u32],
) -> Result {
    let output: Buffer<u32> = t.output(expected.len())?;
    completed(t.launch(kernel, range, &[&[&output as &dyn Argument], arguments].concat())?)?;
    t.expect_equal("the words that the kernel passed on", &t.read(&output)?, expected)
}

fn constant(t: &Test<'_>, words: &[u32]) -> Result<Mem> {
    let memory = t.context.buffer(named!(CL_MEM_READ_ONLY), size_of_val(words))?;
    t.queue.write(&memory, 0, words)?;
    Ok(memory)
}

fn constant_buffer(t: &Test<'_>) -> Result {
    // The output, with its guards, must fit too.
    let room = limit(t, named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE))? / 2;
    let room = room.min(limit(t, named!(CL_DEVICE_GLOBAL_MEM_SIZE))? / 4);
    let most = limit(t, named!(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE))?.min(room);
    let mut words = random_words(t, affordable(t, most, 4) / 4);
    let bytes = 4 * words.len() as u64;
    let query = named!(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    let of_constants = Demand::of_launch(query.name, bytes as usize, most as usize);
    t.at_limit(Demand::of_memory("CL_DEVICE_MAX_MEM_ALLOC_SIZE", bytes, room), || {
        let (input, range) = (constant(t, &words)?, NdRange::of(&[words.len()]));
        words.reverse();
        t.at_limit(of_constants, || {
            expect_output(t, &t.kernel("reverse")?, &range, &[&input], &words)
        })
    })
}

/// The bytes that are left for parameters beside the output.
fn parameter_bytes(t: &Test<'_>) -> Result<usize> {
    let most: usize = t.device.get(named!(CL_DEVICE_MAX_PARAMETER_SIZE))?;
    Ok(most.saturating_sub(POINTER_BYTES))
}

/// A kernel with `count` parameters, where `#` in either pattern stands for the index.
fn with_parameters(t: &Test<'_>, count: usize, parameter: &str, store: &str) -> Result<Kernel> {
    let repeat = |pattern: &str| -> String {
        (0..count).map(|index| pattern.replace('#', &index.to_string())).collect()
    };
    let (parameters, stores) =
        (repeat(&format!(",\n    {parameter}")), repeat(&format!("    {store}\n")));
    Ok(t.program_for_all(
        t.context,
        &format!("kernel void many(global uint *out{parameters}) {{\n{stores}}}"),
    )?
    .kernel(c"many")?)
}

fn constant_arguments(t: &Test<'_>) -> Result {
    let most: cl_uint = t.device.positive(named!(CL_DEVICE_MAX_CONSTANT_ARGS))?;
    let count = (most as usize).min(parameter_bytes(t)? / POINTER_BYTES);
    // Together they take at most half of the constant memory.
    let share = limit(t, named!(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE))? / 8 / count.max(1) as u64;
    let len = share.clamp(1, 1021) as usize;
    let words = random_words(t, count * len);
    let store = "out[# * get_global_size(0) + get_global_id(0)] = c#[get_global_id(0)];";
    let kernel = with_parameters(t, count, "constant uint *c#", store)?;
    let inputs: Vec<Mem> =
        words.chunks(len).map(|part| constant(t, part)).collect::<Result<_>>()?;
    let arguments: Vec<&dyn Argument> = inputs.iter().map(|input| input as &dyn Argument).collect();
    expect_output(t, &kernel, &NdRange::of(&[len]), &arguments, &words)
}

/// Words that are passed as one value.
struct Words<'a>(&'a [u32]);

impl Argument for Words<'_> {
    fn set(&self, kernel: &Kernel, index: cl_uint) -> harness::cl::Result<()> {
        let (size, bytes) = (size_of_val(self.0), Bytes(bytemuck::cast_slice(self.0)));
        // SAFETY: the size is that of the words.
        unsafe { call!(clSetKernelArg(kernel, index, size, bytes)) }
    }
}

fn scalars(t: &Test<'_>) -> Result {
    // The least limit promises only 128 arguments, which is as many as there are eight bytes.
    let parameter = if t.has(Requirement::Int64)? { "ulong p#" } else { "uint2 p#" };
    let count = parameter_bytes(t)? / 8;
    let kernel = with_parameters(t, count, parameter, "vstore2(as_uint2(p#), #, out);")?;
    let words = random_words(t, 2 * count);
    let values: Vec<Words<'_>> = words.chunks(2).map(Words).collect();
    let arguments: Vec<&dyn Argument> = values.iter().map(|value| value as &dyn Argument).collect();
    expect_output(t, &kernel, &NdRange::of(&[1]), &arguments, &words)
}

fn structure(t: &Test<'_>) -> Result {
    let len = parameter_bytes(t)? / 4;
    let text = format!(
        "typedef struct {{ uint words[{len}]; }} block;
kernel void unpack(global uint *out, block in) {{
    out[get_global_id(0)] = in.words[get_global_id(0)];
}}"
    );
    let (kernel, words) =
        (t.program_for_all(t.context, &text)?.kernel(c"unpack")?, random_words(t, len));
    expect_output(t, &kernel, &NdRange::of(&[len]), &[&Words(&words)], &words)
}

/// The words of local memory that are left beside what the driver needs for this kernel.
fn local_words(t: &Test<'_>, kernel: &Kernel) -> Result<usize> {
    let used: cl_ulong = (kernel, t.device).get(named!(CL_KERNEL_LOCAL_MEM_SIZE))?;
    Ok(affordable(t, limit(t, named!(CL_DEVICE_LOCAL_MEM_SIZE))?.saturating_sub(used), 16) / 4)
}

fn through_local(t: &Test<'_>, kernel: &Kernel, len: usize, more: &[&dyn Argument]) -> Result {
    const GROUPS: usize = 3;
    let size = t.work_group_size(kernel)?.min(t.work_item_sizes()?[0]).min(32);
    let range = NdRange { local: vec![size], ..NdRange::of(&[GROUPS * size]) };
    let mut words = random_words(t, GROUPS * len);
    let input = t.input(&words)?;
    words.chunks_mut(len).for_each(<[u32]>::reverse);
    let first: [&dyn Argument; 2] = [&input, &Value(len as u32)];
    expect_output(t, kernel, &range, &[&first, more].concat(), &words)
}

fn local_as_argument(t: &Test<'_>) -> Result {
    let kernel = t.kernel("reverse")?;
    let len = local_words(t, &kernel)?;
    through_local(t, &kernel, len, &[&Local(4 * len)])
}

fn local_as_array(t: &Test<'_>) -> Result {
    let with_array = |len: usize| -> Result<Kernel> {
        let macros = format!("#define PARAMETER\n#define DECLARATION local uint shared[{len}];");
        Ok(t.program_for_all(t.context, &(macros + THROUGH_LOCAL))?.kernel(c"REVERSE")?)
    };
    // This leaves as much to spare as the small array takes, or what the driver rounds that to.
    let len = local_words(t, &with_array(1)?)?;
    through_local(t, &with_array(len)?, len, &[])
}
