//! Shared memory in one context of all the devices that have it.

use fixtures::devices::{Devices, Fit, has_peer, platform_property};
use fixtures::features::{SVM, once_demanded};
use fixtures::kernels::random_words;
use fixtures::query::Answer;
use fixtures::{Site, features};
use harness::cl::arg::{Handles, Null, Pointers};
use harness::cl::sys::*;
use harness::cl::{Context, Device, Queue, create, enqueue, named, trace};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::memory::{Grain, Shared};

const COARSE_AT_LEAST: Rule = Rule {
    id: "svm.context",
    text: "A device of OpenCL 2.x, or one that has any shared virtual memory, has coarse-grained \
           buffers, which every such device of a context can use and free.",
    section: api("_shared_virtual_memory"),
    binds: Binds::Always,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Also,
};

const KNOWN_BITS: Rule = Rule {
    id: "svm.context.known_bits",
    text: "CL_DEVICE_SVM_CAPABILITIES has no bit but the four of the core specification.",
    section: api("CL_DEVICE_SVM_CAPABILITIES"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const HAS_SVM: Fit = |_, peer| SVM.is_met_by(peer);

features! {
    ANY_SVM "shared virtual memory of any kind"
        |d, v| once_demanded(d, v, named!(CL_DEVICE_SVM_CAPABILITIES));
}

/// Each of them starts by making such a context.
const TESTS: [&str; 16] = [
    "allocate_shared_buffer",
    "allocate_shared_buffer_negative",
    "byte_granularity",
    "cross_buffer_pointers_coarse_grain",
    "enqueue_api",
    "fine_grain_memory_consistency",
    "fine_grain_sync_buffers",
    "migrate",
    "negative_memcpy_overlap",
    "pointer_passing",
    "set_kernel_exec_info_svm_ptrs",
    "shared_address_space_coarse_grain_new_api",
    "shared_address_space_coarse_grain_old_api",
    "shared_address_space_fine_grain",
    "shared_address_space_fine_grain_buffers",
    "shared_sub_buffers",
];

pub fn cases() -> Vec<Case> {
    let case = Case::new("svm.context", COARSE_AT_LEAST, shared_by_all)
        .about("Passes words through a queue of each device that has shared memory, and frees it.")
        .also([KNOWN_BITS])
        .requires([ANY_SVM]);
    vec![TESTS.iter().map(|test| format!("test_svm:svm_{test}")).fold(case, Case::khronos)]
}

fn shared_by_all(t: &Test<'_>) -> Result {
    let answer = Answer::ask(t, t.device, named!(CL_DEVICE_SVM_CAPABILITIES))?;
    answer.has_len::<cl_device_svm_capabilities>(1)?;
    t.go_on(t.under(&KNOWN_BITS, || answer.within(&[(0, 2 * CL_DEVICE_SVM_ATOMICS - 1)])))?;
    answer.has_bits(named!(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER))?;

    let sites = sites(t)?;
    let (values, first) = (random_words(t, 0, 257), &sites[0]);
    let mut all = vec![Shared::new_in(first, Grain::Coarse, &values)?];
    for site in &sites {
        let mut next = Shared::new_in(site, Grain::Coarse, &[0; 257])?;
        let (dst, src) = (next.at(0), all[all.len() - 1].at(0).cast());
        // SAFETY: both have this size.
        unsafe {
            enqueue!(clEnqueueSVMMemcpy(site.queue(), named!(CL_FALSE), dst, src, 4 * 257), &[])
        }?;
        next.expect(t, "words that each device has copied in turn", &values)?;
        all.push(next);
    }
    // The specification does not say when the list may be freed.
    let list: &Pointers = Box::leak(Box::new(Pointers::of(all.iter().map(|it| it.at(0)))));
    all.into_iter().for_each(|shared| shared.host.disown());
    // SAFETY: the list holds this many allocations, which nothing else frees.
    Ok(unsafe { enqueue!(clEnqueueSVMFree(first.queue(), list.count(), list, Null, Null), &[]) }?
        .wait()?)
}

fn sites(t: &Test<'_>) -> Result<Vec<Site>> {
    let devices: Vec<Device> = match trace::unless_at_fault(|| has_peer(t.device, HAS_SVM))? {
        true => Devices::at_most(t, HAS_SVM, usize::MAX)?.to_vec(),
        false => vec![*t.device],
    };
    let (list, properties) = (Handles::of(&Vec::from_iter(&devices)), platform_property(t)?);
    // SAFETY: the count is that of the list, the properties are closed, and there is no callback.
    let context: Context =
        unsafe { create!(clCreateContext(&properties, list.count(), &list, Null, Null)) }?;
    let site = |device: &Device| {
        // SAFETY: there are no properties.
        let queue: Queue =
            unsafe { create!(clCreateCommandQueueWithProperties(&context, device, Null)) }?;
        Ok(Site::new(context.retain()?, device)?.with_queue(queue))
    };
    devices.iter().map(site).collect()
}
