//! The local size that a driver suggests, against the one that it then chooses.

use fixtures::features;
use fixtures::kernels::{CommonProgram, kernel};
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{
    self, Function, Host, Info, Kernel, NdRange, Queue, Version, call_found, named, trace,
};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Depth, Effort, Language, Requirement, Result, Source, Test};

const AS_CHOSEN: Rule = Rule {
    id: "kernel.suggested_size",
    text: "The suggested local size is one that the kernel can have, and the one that the same \
           launch gets with a NULL local_work_size.",
    section: api("clGetKernelSuggestedLocalWorkSize"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

pub const FUNCTION: &str = "clGetKernelSuggestedLocalWorkSize";
const EXTENSION: &str = "cl_khr_suggested_local_work_size";

/// Each has a program of its own, since a device may lack the room.
const DECLARED_BYTES: [u64; 5] = [512, 1024, 4096, 16384, 32768];
const OTHER_SIDES: [usize; 5] = [1, 5, 12, 64, 113];

/// The seconds and the parts at full depth, for each number of dimensions. With a prime first side
/// a driver has only tiny groups, and one launch in three dimensions can take seconds.
const SWEEPS: [(f64, u32); 3] = [(3.0, 16), (70.0, 64), (2700.0, 1024)];

features! {
    pub SUGGESTIONS "cl_khr_suggested_local_work_size"
        |device, version| Ok(version >= Version(3, 1) || device.has_extension(EXTENSION)?);
}

/// The function of OpenCL 3.1, or its equivalent in the extension.
pub struct Suggester(Function<clGetKernelSuggestedLocalWorkSizeKHR_fn>);

/// A loader that is older than the device lacks the core function.
fn has_core(t: &Test<'_>) -> bool {
    t.version >= Version(3, 1) && cl::table().clGetKernelSuggestedLocalWorkSize.is_some()
}

impl Suggester {
    pub fn new(t: &Test<'_>) -> Result<Suggester> {
        let core = cl::table().clGetKernelSuggestedLocalWorkSize;
        if has_core(t) || !t.has(Requirement::Extension(EXTENSION))? {
            trace::declaration(
                "cl_int CL_API_CALL clGetKernelSuggestedLocalWorkSize(cl_command_queue, cl_kernel, \
                 cl_uint, const size_t *, const size_t *, size_t *);\n",
            );
            return Ok(Suggester(Function { name: FUNCTION, pointer: core }));
        }
        trace::declaration(
            "#define clGetKernelSuggestedLocalWorkSize clGetKernelSuggestedLocalWorkSizeKHR\n",
        );
        Ok(Suggester(Function { name: FUNCTION, ..Suggester::of_extension(t)?.0 }))
    }

    fn of_extension(t: &Test<'_>) -> Result<Suggester> {
        // SAFETY: the field has the signature that the extension gives.
        let found =
            unsafe { t.device.platform()?.function("clGetKernelSuggestedLocalWorkSizeKHR") };
        Ok(Suggester(found?))
    }

    /// Both functions, where a device has both.
    pub fn all(t: &Test<'_>) -> Result<Vec<Suggester>> {
        let mut all = vec![Suggester::new(t)?];
        if has_core(t) && t.has(Requirement::Extension(EXTENSION))? {
            all.push(Suggester::of_extension(t)?);
        }
        Ok(all)
    }

    /// # Safety
    /// `result` and the arrays of `range` must be null, or have `dimensions` entries.
    pub unsafe fn call(
        &self,
        [queue, kernel]: [Pointer; 2],
        dimensions: cl_uint,
        range: &NdRange,
        result: Pointer,
    ) -> cl::Result<()> {
        let (offset, global) = (&range.offset[..], &range.global[..]);
        // SAFETY: passed on to the caller.
        unsafe { call_found!(self.0, queue, kernel, dimensions, offset, global, result.cast_mut()) }
    }

    pub fn suggest(
        &self,
        queue: &Queue,
        kernel: &Kernel,
        range: &NdRange,
    ) -> cl::Result<Host<usize>> {
        let (local, handles) =
            (Host::new(range.global.len()), [Pointer::of(queue), Pointer::of(kernel)]);
        // SAFETY: the block has one entry per dimension.
        unsafe { self.call(handles, range.global.len() as cl_uint, range, local.address(0)) }?;
        Ok(local)
    }
}

pub fn cases() -> Vec<Case> {
    let source = |bytes: u64| {
        Source::new(include_str!("suggested.cl"))
            .language(Language::Newest)
            .define("DECLARED_BYTES", bytes)
    };
    let case = |dimensions: usize| {
        let (seconds, parts) = SWEEPS[dimensions - 1];
        let full = Effort { seconds, inputs: parts.into(), parts, ..Effort::SMALL };
        let case = Case::new(format!("kernel.suggested_size.{dimensions}d"), AS_CHOSEN, move |t| {
            sweep(t, dimensions, parts)
        })
        .about(format!("Compares the suggested and the chosen local size of {dimensions}D ranges."))
        .call(FUNCTION)
        .family("kernel.suggested_size")
        .requires([SUGGESTIONS])
        .efforts(Effort { seconds: 0.3, ..Effort::SMALL }, full)
        .khronos(format!("test_api:work_group_suggested_local_size_{dimensions}D"))
        .common_program(source(DECLARED_BYTES[0]));
        DECLARED_BYTES[1..].iter().fold(case, |case, bytes| case.program(source(*bytes)))
    };
    [1, 2, 3].map(case).into()
}

fn is_prime(n: usize) -> bool {
    (2..=n.isqrt()).all(|factor| !n.is_multiple_of(factor))
}

/// Odd and even sizes up to the largest group, and primes beyond it.
fn first_sides(t: &Test<'_>, parts: u32) -> Result<Vec<usize>> {
    let most: usize = t.device.get(named!(CL_DEVICE_MAX_WORK_GROUP_SIZE))?;
    let most = most.min(harness::LARGEST_GROUP_TRIED);
    let mut primes = (most + 1..=2 * most).filter(|n| is_prime(*n));
    if t.depth < Depth::Full {
        return Ok([1, 33, 50, 64, most].into_iter().chain(primes.next()).collect());
    }
    let all = (1..=most).filter(|n| matches!(n % 16, 1 | 2)).chain(primes);
    let is_ours = |(index, _): &(u64, usize)| t.inputs().contains(&(index % u64::from(parts)));
    Ok((0..).zip(all).filter(is_ours).map(|(_, side)| side).collect())
}

fn kernels(t: &Test<'_>) -> Result<Vec<(String, Kernel)>> {
    let room: u64 = t.device.get(named!(CL_DEVICE_LOCAL_MEM_SIZE))?;
    let given = kernel(t, "given")?;
    given.set_local(1, 1024.min(room as usize / 2))?;
    let mut kernels = vec![("plain".into(), kernel(t, "plain")?), ("given".into(), given)];
    let count = if t.depth < Depth::Full { 1 } else { DECLARED_BYTES.len() };
    for (program, bytes) in
        (1..).zip(DECLARED_BYTES).take(count).filter(|(_, bytes)| *bytes <= room)
    {
        let kernel = t.kernel_of(program, "declared")?;
        if (&kernel, t.device).get::<u64>(named!(CL_KERNEL_LOCAL_MEM_SIZE))? <= room {
            kernels.push((format!("declared{bytes}"), kernel));
        }
    }
    Ok(kernels)
}

fn sweep(t: &Test<'_>, dimensions: usize, parts: u32) -> Result {
    let (suggesters, kernels, out) = (Suggester::all(t)?, kernels(t)?, t.output::<u32>(3)?);
    let others = if t.depth < Depth::Full { &OTHER_SIDES[..3] } else { &OTHER_SIDES };
    for first in first_sides(t, parts)? {
        let mut rng = t.rng(first as u64);
        let global = [first, others[rng.usize(..others.len())], others[rng.usize(..others.len())]];
        for offset in [&[][..], &[10, 3, 7][..dimensions]] {
            let range = NdRange { offset: offset.to_vec(), ..NdRange::of(&global[..dimensions]) };
            for (name, kernel) in &kernels {
                t.variant(format!("{name}-{range}"), || {
                    kernel.set_memory(0, &out.memory)?;
                    let local = suggesters[0].suggest(&t.queue, kernel, &range)?;
                    t.check_host_guards(&local)?;
                    // Each side may use only what the sides before it have left.
                    let most = t.stated_work_group_size(kernel)?;
                    let left = |index: usize| {
                        local.values()[..index].iter().fold(most, |n, side| n / side.max(&1))
                    };
                    let allowed = |index: usize| Some(Allowed::between(1, left(index).max(1)));
                    t.expect_each("the suggested local size", &local, allowed, |index| {
                        format!("dimension {index}")
                    })?;

                    local.view().rest_on("the suggested local size");
                    for other in &suggesters[1..] {
                        let same = other.suggest(&t.queue, kernel, &range)?;
                        t.expect_equal("the extension's suggestion", &same, local.values())?;
                    }
                    t.poison(&out)?;
                    t.queue.launch(kernel, &range, &[])?;
                    let expected = [0, 1, 2]
                        .map(|index| local.values().get(index).map_or(1, |side| *side as u32));
                    let what = "the local size that a launch got, against the suggested one";
                    t.expect_equal(what, &t.read(&out)?, &expected)
                })?;
            }
        }
    }
    t.covered(t.inputs().end - t.inputs().start);
    Ok(())
}
