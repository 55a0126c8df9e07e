//! Buffers, structures and local memory as arguments, and when arguments take effect.

use fixtures::kernels::{CommonProgram, added, kernel, random_words};
use fixtures::memory::{Memory, Storage};
use fixtures::{Site, features};
use harness::cl::arg::{Pointer, Pointers};
use harness::cl::sys::*;
use harness::cl::{self, Device, Info, NdRange, Version, call, enqueue, named};
use harness::rules::prelude::*;
use harness::{Buffer, Case, Hold, Local, Result, Test, Value};

use super::{LEN, newest_common};

pub const BUFFERS: Rule = Rule {
    id: "kernel.argument.buffers",
    text: "A pointer to global or constant memory reaches the contents of the buffer that was set \
           for it.",
    section: api("clSetKernelArg"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const STRUCTURE: Rule = Rule {
    id: "kernel.argument.structure",
    text: "A structure that is passed by value arrives with every field, and leaves its \
           neighbours as they were set.",
    section: api("clSetKernelArg"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const NULL_BUFFER: Rule = Rule {
    id: "kernel.argument.null_buffer",
    text: "A pointer argument is null in the kernel if arg_value is NULL or points to NULL.",
    section: api("clSetKernelArg"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LAST_SETTING: Rule = Rule {
    id: "kernel.argument.last_setting",
    text: "Arguments can be set in any order, and each keeps its last value from launch to \
           launch.",
    section: api("clSetKernelArg"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const CAPTURED: Rule = Rule {
    id: "kernel.argument.captured",
    text: "A launch uses the arguments that the kernel had when it was enqueued, whatever is set \
           later.",
    section: api("clSetKernelArg"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const EMPTY_LOCAL: Rule = Rule {
    id: "kernel.argument.empty_local",
    text: "On a platform of OpenCL 3.1, a local argument may have the size 0.",
    section: api("clSetKernelArg"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

const TASK: Rule = Rule {
    id: "kernel.task",
    text: "clEnqueueTask runs the kernel once, as one work-item in one dimension.",
    section: api("clEnqueueTask"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

/// The rule for empty local arguments goes by the platform's version, not the device's.
pub fn allows_empty_local(device: &Device) -> cl::Result<bool> {
    let version = device.platform()?.text(named!(CL_PLATFORM_VERSION))?;
    Ok(Version::parse(&version) >= Some(Version(3, 1)))
}

features! {
    PLATFORM_3_1 OnlyFor "a platform of OpenCL 3.1 or later" |device, _| allows_empty_local(device);
}

pub fn cases() -> Vec<Case> {
    let cases = [
        Case::new("kernel.argument.address_spaces", BUFFERS, address_spaces)
            .about("Mixes two constant buffers, a constant array and a global array of structures.")
            .khronos("test_api:bool_type")
            .khronos("test_api:kernel_global_constant")
            .khronos("test_api:set_kernel_arg_constant")
            .khronos("test_api:set_kernel_arg_struct_array"),
        Case::new("kernel.argument.structure", STRUCTURE, structure)
            .about("Passes a padded structure by value, between a uchar and a ushort."),
        Case::new("kernel.argument.null_buffer", NULL_BUFFER, null_buffer)
            .about("Replaces a global and a constant buffer by NULL, in both ways.")
            .khronos("test_api:null_buffer_arg"),
        Case::new("kernel.argument.any_order", LAST_SETTING, any_order)
            .about("Sets the arguments last to first, one of them twice, and launches twice.")
            .khronos("test_api:set_kernel_arg_by_index"),
        Case::new("kernel.argument.captured", CAPTURED, captured)
            .about("Enqueues eight held launches of one kernel, each with other arguments.")
            .khronos("test_api:kernel_arg_changes"),
        Case::new("kernel.argument.empty_local", EMPTY_LOCAL, empty_local)
            .about("Launches a kernel whose local argument has no bytes.")
            .requires([PLATFORM_3_1])
            .khronos("test_api:local_arg_size_zero"),
        Case::new("kernel.task", TASK, task)
            .about("Enqueues a task that reports its sizes and counts its runs.")
            .call("clEnqueueTask")
            .khronos("test_api:enqueue_task")
            .khronos("test_basic:sizeof"),
    ];
    cases.map(|case| case.common_program(newest_common())).into()
}

fn address_spaces(t: &Test<'_>) -> Result {
    // An embedded device has 1 KiB of constant memory.
    const LEN: usize = 101;
    let (first, second) = (random_words(t, 0, LEN), random_words(t, 1, LEN));
    let (pairs, out) = (random_words(t, 2, 2 * LEN), t.output::<u32>(LEN)?);
    // A driver may leave such contents on the host until a kernel first needs them.
    let (site, storage) = (Site::of(t)?, Storage::Buffer(CL_MEM_COPY_HOST_PTR));
    let copied = |words: &[u32]| Memory::new(t, &site, storage, bytemuck::cast_slice(words));
    let inputs = (copied(&first)?, t.input(&second)?, copied(&pairs)?);
    let kernel = kernel(t, "mix_spaces")?;
    t.launch(&kernel, &NdRange::of(&[LEN]), &[&inputs.0, &inputs.1, &inputs.2, &out])?;
    let mix = |i: usize| {
        let chosen = pairs[2 * i + usize::from(first[i] & 1 == 0)];
        (first[i] ^ second[i]).wrapping_mul([3, 1021, 65537][i % 3]).wrapping_add(chosen)
    };
    let expected: Vec<u32> = (0..LEN).map(mix).collect();
    t.expect_equal("a mix of constant and global values", &t.read(&out)?, &expected)
}

fn structure(t: &Test<'_>) -> Result {
    let mut words = [0u32; 12];
    words.copy_from_slice(&random_words(t, 0, 12));
    let (bytes, halves): (&[u8], &[u16]) =
        (bytemuck::cast_slice(&words), bytemuck::cast_slice(&words));
    let (before, after, out) = (0xC3u8, 0xD4E5u16, t.output::<u32>(12)?);
    let kernel = kernel(t, "unpack")?;
    t.launch(&kernel, &NdRange::of(&[1]), &[&Value(before), &Value(words), &Value(after), &out])?;
    let mut expected: Vec<u32> = vec![before.into(), bytes[0].into(), words[1]];
    expected.extend(halves[4..7].iter().map(|half| u32::from(*half)));
    expected.extend(&words[4..8]);
    expected.extend([u32::from(bytes[32]), u32::from(after)]);
    t.expect_equal("the fields of a structure and its neighbours", &t.read(&out)?, &expected)
}

fn null_buffer(t: &Test<'_>) -> Result {
    for (index, space) in [(1_u32, "global"), (2, "constant")] {
        for (form, handle) in [("null_value", None), ("null_handle", Some(Pointer::null()))] {
            t.variant(format!("{space}-{form}"), || {
                let (kernel, one) = (kernel(t, "find_nulls")?, NdRange::of(&[1]));
                let (buffer, out) = (t.input(&[1u32])?, t.output::<u32>(2)?);
                t.launch(&kernel, &one, &[&out, &buffer, &buffer])?;
                t.expect_equal("whether two buffers are null", &t.read(&out)?, &[0, 0])?;
                let value = Pointers::of(handle);
                // SAFETY: the value is null, or one null handle.
                unsafe { call!(clSetKernelArg(&kernel, index, size_of::<cl_mem>(), &value)) }?;
                t.queue.launch(&kernel, &one, &[])?;
                let expected = [1, 2].map(|each| u32::from(each == index));
                t.expect_equal("whether each pointer is null", &t.read(&out)?, &expected)
            })?;
        }
    }
    Ok(())
}

fn any_order(t: &Test<'_>) -> Result {
    let (kernel, values) = (kernel(t, "add")?, random_words(t, 0, LEN));
    let (input, out) = (t.input(&values)?, t.output::<u32>(LEN)?);
    kernel.set_value(2, &1u32)?;
    kernel.set_memory(1, &input.memory)?;
    kernel.set_memory(1, &out.memory)?;
    kernel.set_memory(0, &input.memory)?;
    for addend in [7u32, 8] {
        kernel.set_value(2, &addend)?;
        t.queue.launch(&kernel, &NdRange::of(&[LEN]), &[])?;
        t.expect_equal("each input plus the last addend", &t.read(&out)?, &added(&values, addend))?;
    }
    t.expect_equal("a buffer that was an argument only for a while", &t.read(&input)?, &values)
}

fn captured(t: &Test<'_>) -> Result {
    let kernel = kernel(t, "add")?;
    let mut rounds: Vec<(Vec<u32>, Buffer<u32>, Buffer<u32>)> = Vec::new();
    for round in 0..8 {
        let values = random_words(t, round, LEN);
        let (input, out) = (t.input(&values)?, t.output(LEN)?);
        rounds.push((values, input, out));
    }
    let hold = Hold::new(t.context)?;
    t.queue.marker(&[hold.event()])?;
    for (addend, (_, input, out)) in (1u32..).zip(&rounds) {
        harness::set_arguments(&kernel, &[input, out, &Value(addend)])?;
        t.queue.launch(&kernel, &NdRange::of(&[LEN]), &[])?;
    }
    kernel.set_value(2, &0u32)?;
    hold.release()?;
    (1u32..).zip(&rounds).try_for_each(|(addend, (values, _, out))| {
        let what = format!("the result of launch {addend}");
        t.expect_equal(what, &t.read(out)?, &added(values, addend))
    })
}

fn empty_local(t: &Test<'_>) -> Result {
    let out = t.output::<u32>(1)?;
    t.launch(&kernel(t, "ignore_local")?, &NdRange::of(&[1]), &[&out, &Local(0)])?;
    t.expect_equal("the result of a kernel with no bytes of local memory", &t.read(&out)?, &[1])
}

fn task(t: &Test<'_>) -> Result {
    let (kernel, out) = (kernel(t, "count_items")?, t.input(&[9u32, 9, 9, 9, 9, 9, 9, 9, 0])?);
    kernel.set_memory(0, &out.memory)?;
    // SAFETY: only handles are passed.
    unsafe { enqueue!(clEnqueueTask(&t.queue, &kernel), &[]) }?.wait()?;
    let what = "a task's global and local sizes, dimensions, identifier and number of runs";
    t.expect_equal(what, &t.read(&out)?, &[1, 1, 1, 1, 1, 1, 1, 0, 1])
}
