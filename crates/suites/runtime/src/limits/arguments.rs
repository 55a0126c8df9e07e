//! Kernels with as much constant memory, local memory and parameters as the device allows.

use harness::cl::sys::*;
use harness::cl::{Info, Kernel, Mem, NdRange, Version, named};
use harness::rules::prelude::*;
use harness::{
    Argument, Buffer, Case, Demand, Effort, Local, Requirement, Result, Source, Test, Value,
};

use super::{affordable, completed, limit, running_out_under};

const CONSTANT_SIZE: Rule = Rule {
    id: "limits.constant.buffer_size",
    text: "A kernel reads every word of a constant buffer of up to \
           CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE bytes.",
    section: api("CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const ALL_CONSTANT: Rule = Rule {
    id: "limits.constant.all_is_there",
    text: "A kernel can use all of the advertised constant memory, though a driver may run out of \
           resources near that size.",
    section: api("CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE"),
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

const CONSTANT_ARGS: Rule = Rule {
    id: "limits.constant.arguments",
    text: "A kernel with CL_DEVICE_MAX_CONSTANT_ARGS pointers to constant memory reads the right \
           buffer through each.",
    section: api("CL_DEVICE_MAX_CONSTANT_ARGS"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LOCAL_SIZE: Rule = Rule {
    id: "limits.local",
    text: "Each work-group can have CL_DEVICE_LOCAL_MEM_SIZE bytes to itself, less what its \
           kernel already uses.",
    section: api("CL_DEVICE_LOCAL_MEM_SIZE"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const PARAMETER_SIZE: Rule = Rule {
    id: "limits.parameters",
    text: "A kernel gets every byte of arguments that take up to CL_DEVICE_MAX_PARAMETER_SIZE \
           bytes together.",
    section: api("CL_DEVICE_MAX_PARAMETER_SIZE"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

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
    let local_argument = Source::new(THROUGH_LOCAL)
        .define("REVERSE", "OWN(reverse)")
        .define("PARAMETER", ", local uint *shared")
        .define("DECLARATION", "");
    let quick = Effort { seconds: 0.3, memory_mib: 128, ..Effort::SMALL };
    let full = Effort { seconds: 5.0, memory_mib: 1 << 20, alone: true, ..Effort::SMALL };
    vec![
        case("constant.buffer_size", CONSTANT_SIZE, "constant_buffer_size", constant_buffer)
            .about("Reverses a constant buffer of an eighth of the largest size, and then of all.")
            .also([ALL_CONSTANT])
            .khronos("test_basic:constant")
            .program(Source::new(FROM_CONSTANT))
            .efforts(quick, full),
        case("constant.arguments", CONSTANT_ARGS, "constant_args", |t| {
            let demand = Demand::of_largest_launch("CL_DEVICE_MAX_CONSTANT_ARGS");
            t.at_limit(demand, || constant_arguments(t))
        })
        .about("Passes as many constant buffers as the device allows to one kernel."),
        case("local.argument", LOCAL_SIZE, "local_mem_size", |t| {
            t.at_limit(local_demand(t)?, || local_as_argument(t))
        })
        .about("Reverses words through an argument that takes all of local memory.")
        .family("limits.local")
        .program(local_argument),
        case("local.array", LOCAL_SIZE, "local_mem_size", |t| {
            t.at_limit(local_demand(t)?, || local_as_array(t))
        })
        .about("Reverses words through an array that takes all of local memory.")
        .family("limits.local"),
        case("parameters.scalars", PARAMETER_SIZE, "parameter_size", |t| {
            t.at_limit(Demand::of_largest_launch(PARAMETERS), || scalars(t))
        })
        .about("Passes as many arguments of 8 bytes as the device allows to one kernel.")
        .family("limits.parameters"),
        case("parameters.structure", PARAMETER_SIZE, "parameter_size", |t| {
            t.at_limit(Demand::of_largest_launch(PARAMETERS), || structure(t))
        })
        .about("Passes a structure that takes all the room for arguments beside one pointer.")
        .family("limits.parameters"),
    ]
}

#[track_caller]
fn case(name: &str, rule: Rule, test: &str, body: Body) -> Case {
    let effort = Effort { seconds: 0.5, ..Effort::SMALL };
    Case::new(format!("limits.{name}"), rule, body)
        .requires([Requirement::Compiler])
        .khronos(format!("test_api:min_max_{test}"))
        .efforts(effort, effort)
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
    let reverse = |bytes: usize| {
        let mut words = random_words(t, bytes / 4);
        let of_constants =
            Demand::of_launch("CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE", bytes, most as usize);
        t.at_limit(Demand::of_memory("CL_DEVICE_MAX_MEM_ALLOC_SIZE", bytes as u64, room), || {
            let (input, range) = (constant(t, &words)?, NdRange::of(&[words.len()]));
            words.reverse();
            t.at_limit(of_constants, || {
                expect_output(t, &t.kernel("reverse")?, &range, &[&input], &words)
            })
        })
    };
    // The Khronos suite settles for an eighth.
    let bytes = affordable(t, most, 4);
    t.variant("eighth", || reverse(bytes / 8))?;
    t.variant("all", || running_out_under(ALL_CONSTANT, reverse(bytes)))
}

/// The bytes that are left for parameters beside the output.
fn parameter_bytes(t: &Test<'_>) -> Result<usize> {
    let most: usize = t.device.get(named!(CL_DEVICE_MAX_PARAMETER_SIZE))?;
    Ok(most.saturating_sub(POINTER_BYTES))
}

/// How many parameters of 8 bytes a kernel may have beside its output. From 3.0 on, no kernel may
/// have more than 255, whatever the room.
fn most_parameters(version: Version, bytes: usize) -> usize {
    (bytes / 8).min(if version >= Version(3, 0) { 254 } else { usize::MAX })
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
    let count = (most as usize).min(most_parameters(t.version, parameter_bytes(t)?));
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
        kernel.set_bytes(index, bytemuck::cast_slice(self.0))
    }
}

fn scalars(t: &Test<'_>) -> Result {
    // With the least limit of 1024 bytes, that makes the 128 arguments which it promises.
    let parameter = if t.has(Requirement::Int64)? { "ulong p#" } else { "uint2 p#" };
    let count = most_parameters(t.version, parameter_bytes(t)?);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_kernel_has_more_than_255_arguments_from_3_0_on() {
        assert_eq!(most_parameters(Version(3, 0), 1016), 127);
        assert_eq!(most_parameters(Version(3, 0), 4088), 254);
        assert_eq!(most_parameters(Version(2, 2), 4088), 511);
    }
}
