//! Kernels with as much constant memory, local memory and parameters as the device allows.

use fixtures::limits::running_out_under;
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{self, Device, Host, Info, Kernel, Mem, NdRange, Version, create, named};
use harness::rules::prelude::*;
use harness::{
    ADDRESSABLE, Argument, Buffer, Case, Demand, Effort, Local, Requirement, Result, Source, Test,
    Value,
};

use super::{QUICK_BYTES, affordable, completed, limit};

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

const PAST_255: Rule = Rule {
    id: "limits.parameters.past_255",
    text: "A kernel can have all the arguments that CL_DEVICE_MAX_PARAMETER_SIZE has room for, \
        even more than 255.",
    section: api("CL_DEVICE_MAX_PARAMETER_SIZE"),
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
};

fixtures::features! {
    MANY_SCALARS OnlyFor "an OpenCL 3 device with room for more than 255 arguments" has_more_room;
    MANY_CONSTANTS OnlyFor "an OpenCL 3 device with room for more than 255 constant arguments"
        |d, v| Ok(has_more_room(d, v)?
            && d.get::<cl_uint>(named!(CL_DEVICE_MAX_CONSTANT_ARGS))? > 254);
}

fn has_more_room(device: &Device, version: Version) -> cl::Result<bool> {
    let bytes: usize = device.get(named!(CL_DEVICE_MAX_PARAMETER_SIZE))?;
    Ok(version >= Version(3, 0) && bytes / 8 > 255)
}

/// Keeps the source of a kernel within reason.
const MOST_TRIED: usize = 1 << 13;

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
        case("constant.buffer_size", CONSTANT_SIZE, constant_buffer)
            .khronos("test_api:min_max_constant_buffer_size")
            .about("Reverses a constant buffer of an eighth, of half and of all the largest size.")
            .also([ALL_CONSTANT])
            .khronos("test_basic:constant")
            .program(Source::new(FROM_CONSTANT))
            .efforts(quick, full),
        case("constant.arguments", CONSTANT_ARGS, |t| {
            let demand = Demand::of_largest_launch("CL_DEVICE_MAX_CONSTANT_ARGS");
            t.at_limit(demand, || constant_arguments(t, most_parameters(t.version)))
        })
        .about("Passes as many constant buffers as the device allows to one kernel.")
        .khronos("test_api:min_max_constant_args"),
        case("constant.past_255", PAST_255, |t| past_255(t, constant_arguments))
            .about("Passes more than 255 constant buffers to one kernel, as the limits allow.")
            .family("limits.parameters")
            .requires([MANY_CONSTANTS])
            .khronos("test_api:min_max_constant_args"),
        case("local.argument", LOCAL_SIZE, |t| {
            t.at_limit(local_demand(t)?, || local_as_argument(t))
        })
        .about("Reverses words through an argument that takes all of local memory.")
        .family("limits.local")
        .program(local_argument)
        .khronos("test_api:min_max_local_mem_size"),
        case("local.array", LOCAL_SIZE, |t| t.at_limit(local_demand(t)?, || local_as_array(t)))
            .about("Reverses words through an array that takes all of local memory.")
            .family("limits.local"),
        case("parameters.scalars", PARAMETER_SIZE, |t| {
            t.at_limit(Demand::of_largest_launch(PARAMETERS), || {
                scalars(t, most_parameters(t.version))
            })
        })
        .about("Passes as many of the widest integers as the device allows to one kernel.")
        .family("limits.parameters")
        .khronos("test_api:min_max_parameter_size"),
        case("parameters.past_255", PAST_255, |t| past_255(t, scalars))
            .about("Passes more than 255 integers to one kernel, as many as there is room for.")
            .family("limits.parameters")
            .requires([MANY_SCALARS])
            .khronos("test_api:min_max_parameter_size"),
        case("parameters.structure", PARAMETER_SIZE, |t| {
            t.at_limit(Demand::of_largest_launch(PARAMETERS), || structure(t))
        })
        .about("Passes a structure that takes all the room for arguments beside one pointer.")
        .family("limits.parameters"),
    ]
}

#[track_caller]
fn case(name: &str, rule: Rule, body: Body) -> Case {
    let effort = Effort { seconds: 0.5, ..Effort::SMALL };
    Case::new(format!("limits.{name}"), rule, body)
        .requires([Requirement::Compiler])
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

/// A buffer that kernels may write can stand behind a pointer to constant memory too.
const FLAGS: [Named<cl_mem_flags>; 2] =
    [named!(CL_MEM_READ_ONLY), named!(CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR)];

/// The buffer begins with `words`.
fn constant(t: &Test<'_>, flags: Named<cl_mem_flags>, bytes: usize, words: &[u32]) -> Result<Mem> {
    if flags.value & CL_MEM_COPY_HOST_PTR != 0 {
        let mut first: Host<u32> = Host::new(bytes / 4);
        first.write(0, words);
        // SAFETY: the block has that size.
        return Ok(unsafe { create!(clCreateBuffer(t.context, flags, bytes, first.pointer())) }?);
    }
    let memory = t.context.buffer(flags, bytes)?;
    t.queue.write(&memory, 0, words)?;
    Ok(memory)
}

fn constant_buffer(t: &Test<'_>) -> Result {
    // The output, with its guards, must fit too.
    let room = limit(t, named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE))? / 2;
    let room = room.min(limit(t, named!(CL_DEVICE_GLOBAL_MEM_SIZE))? / 4);
    let most = limit(t, named!(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE))?.min(room);
    let reverse = |bytes: usize, flags: Named<cl_mem_flags>, local: &[usize]| {
        let mut words = random_words(t, bytes / 4);
        let of_constants = Demand::of_launch(
            "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE",
            bytes,
            most.min(ADDRESSABLE) as usize,
        );
        t.at_limit(Demand::of_memory("CL_DEVICE_MAX_MEM_ALLOC_SIZE", bytes as u64, room), || {
            let input = constant(t, flags, 4 * words.len(), &words)?;
            let range = NdRange { local: local.to_vec(), ..NdRange::of(&[words.len()]) };
            words.reverse();
            t.at_limit(of_constants, || {
                expect_output(t, &t.kernel("reverse")?, &range, &[&input], &words)
            })
        })
    };
    // The Khronos suite begins at half, and settles for an eighth.
    let bytes = affordable(t, most, 4);
    let [read_only, writable] = FLAGS;
    t.variant("eighth", || reverse(bytes / 8, read_only, &[]))?;
    t.variant("half", || running_out_under(ALL_CONSTANT, reverse(bytes / 2 + 4, writable, &[1])))?;
    t.variant("all", || running_out_under(ALL_CONSTANT, reverse(bytes, read_only, &[])))
}

/// The bytes that are left for parameters beside the output.
fn parameter_bytes(t: &Test<'_>) -> Result<usize> {
    let most: usize = t.device.get(named!(CL_DEVICE_MAX_PARAMETER_SIZE))?;
    Ok(most.saturating_sub(POINTER_BYTES))
}

/// Beside the output. From 3.0 on, no kernel may have more than 255, whatever the room.
fn most_parameters(version: Version) -> usize {
    if version >= Version(3, 0) { 254 } else { MOST_TRIED }
}

/// As for an invalid call, even a crash only warns.
fn past_255(t: &Test<'_>, body: fn(&Test<'_>, usize) -> Result) -> Result {
    t.invalid_call(|| t.under(&PAST_255, || body(t, MOST_TRIED)), |_| true)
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

fn constant_arguments(t: &Test<'_>, most_parameters: usize) -> Result {
    let most: cl_uint = t.device.positive(named!(CL_DEVICE_MAX_CONSTANT_ARGS))?;
    let count = (most as usize).min(most_parameters).min(parameter_bytes(t)? / POINTER_BYTES);
    // Together they take at most half of the constant memory.
    let half = QUICK_BYTES.min(limit(t, named!(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE))? / 2);
    let share = (half as usize / 4 / count.max(1)).max(1);
    let len = share.min(1021);
    let words = random_words(t, count * len);
    let store = "out[# * get_global_size(0) + get_global_id(0)] = c#[get_global_id(0)];";
    let kernel = with_parameters(t, count, "constant uint *c#", store)?;
    let inputs: Vec<Mem> = words
        .chunks(len)
        .zip(FLAGS.iter().cycle())
        .map(|(part, flags)| constant(t, *flags, 4 * share, part))
        .collect::<Result<_>>()?;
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

fn scalars(t: &Test<'_>, most_parameters: usize) -> Result {
    // With the least limit of 1024 bytes, that makes the 128 arguments which it promises.
    let (len, parameter, store) = match t.has(Requirement::Int64)? {
        true => (2, "ulong p#", "vstore2(as_uint2(p#), #, out);"),
        false => (1, "uint p#", "out[#] = p#;"),
    };
    let count = most_parameters.min(parameter_bytes(t)? / 4 / len);
    let kernel = with_parameters(t, count, parameter, store)?;
    let words = random_words(t, len * count);
    let values: Vec<Words<'_>> = words.chunks(len).map(Words).collect();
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
    through_local(t, &kernel, len, &[&Local(4 * len)])?;
    // A driver may set memory aside for every group of a launch. Each of these uses one word.
    let words = random_words(t, len);
    let range = NdRange { local: vec![1], ..NdRange::of(&[len]) };
    expect_output(t, &kernel, &range, &[&t.input(&words)?, &Value(1u32), &Local(4 * len)], &words)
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
        assert_eq!(most_parameters(Version(3, 0)), 254);
        assert!(most_parameters(Version(2, 2)) > 511);
    }
}
