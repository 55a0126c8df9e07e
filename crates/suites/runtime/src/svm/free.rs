//! Freeing through a command, with the application's own function.

use std::ffi::c_void;
use std::mem::ManuallyDrop;

use fixtures::features::SVM;
use harness::cl::arg::Spelled;
use harness::cl::sys::*;
use harness::cl::{self, Host, enqueue, trace};
use harness::rules::prelude::*;
use harness::{Callbacks, Case, Hold, Result, Test};

use super::memory::{Grain, Shared};

const CALLBACK: Rule = Rule {
    id: "svm.free_callback",
    text: "After its wait list, clEnqueueSVMFree calls pfn_free_func once, with its queue and \
           with the pointers that svm_pointers held when it was enqueued.",
    section: api("clEnqueueSVMFree"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const COUNT: usize = 32;

/// Where the user data holds a listener, the context that the callback finds, the count and the
/// pointers.
const LISTENER: usize = 0;
const CONTEXT: usize = 1;
const COUNTED: usize = 2;
const FIRST: usize = 3;

const ON_FREE_IN_C: &str = "
static void CL_CALLBACK on_free(cl_command_queue queue, cl_uint count, void **pointers, void *data) {
    void **words = data;
    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(void *), &words[1], NULL);
    words[2] = (void *)(uintptr_t)count;
    for (cl_uint i = 0; i < count && i < 32; i++) words[3 + i] = pointers[i], clSVMFree(words[1], pointers[i]);
    on_object(queue, words[0]);
}
";

unsafe extern "system" fn on_free(
    queue: cl_command_queue,
    count: cl_uint,
    pointers: *mut *mut c_void,
    data: *mut c_void,
) {
    let (words, log) =
        (data.cast::<*mut c_void>(), Callbacks::on_object().0.expect("it is a function"));
    // SAFETY: the data is the block of `callback`, which is never freed; the list is the driver's.
    unsafe {
        if let Some(ask) = cl::table().clGetCommandQueueInfo {
            let room = words.add(CONTEXT).cast();
            ask(queue, CL_QUEUE_CONTEXT, size_of::<usize>(), room, std::ptr::null_mut());
        }
        *words.add(COUNTED) = count as usize as *mut c_void;
        for index in 0..COUNT.min(count as usize) {
            *words.add(FIRST + index) = *pointers.add(index);
            if let Some(free) = cl::table().clSVMFree {
                free(*words.add(CONTEXT), *pointers.add(index));
            }
        }
        log(queue, *words.add(LISTENER));
    }
}

pub fn cases() -> Vec<Case> {
    let case = Case::new("svm.free_callback", CALLBACK, callback)
        .about("Holds a free of 32 allocations with a callback, and clears the list meanwhile.")
        .call("clEnqueueSVMFree");
    vec![case.requires([SVM]).khronos("test_svm:svm_enqueue_api")]
}

fn callback(t: &Test<'_>) -> Result {
    let log = Callbacks::default();
    trace::declaration(ON_FREE_IN_C);
    let mut pointers = Vec::new();
    for _ in 0..COUNT {
        let shared = Shared::new(t, Grain::Coarse, &[0u32; 16])?;
        pointers.push(shared.at(0));
        shared.host.disown();
    }
    let mut data = ManuallyDrop::new(Host::<usize>::new(FIRST + COUNT));
    data.write_pointer(LISTENER, log.listener(1, Some(t.queue.as_ref())));
    data.write(CONTEXT, &[0]);

    let (hold, mut list) = (Hold::new(t.context)?, ManuallyDrop::new(Host::<usize>::new(COUNT)));
    (0..COUNT).for_each(|index| list.write_pointer(index, pointers[index].clone()));
    let function =
        Spelled(Some(on_free as unsafe extern "system" fn(_, _, _, _)), "on_free".into());
    // SAFETY: the list holds this many allocations, which nothing else frees.
    unsafe {
        enqueue!(
            clEnqueueSVMFree(&t.queue, COUNT as cl_uint, list.pointer(), function, data.address(0)),
            &[hold.event()]
        )
    }?;
    // The list may be reused at once, so the driver must have copied it.
    list.write(0, &[0; COUNT]);
    t.queue.flush()?;
    hold.pause();
    let early = log.count();
    if hold.is_closed() {
        t.expect_equal(
            "the number of calls of pfn_free_func while the command is held",
            &early,
            &[0],
        )?;
    }
    hold.release()?;
    t.queue.finish()?;
    t.expect_calls("calls of pfn_free_func", &log, &[(1, 0)])?;
    let context = data.view().slice(CONTEXT..COUNTED);
    t.expect_pointer("the context of the queue, asked in pfn_free_func", context, t.context)?;
    t.expect_equal(
        "num_svm_pointers given to pfn_free_func",
        data.view().slice(COUNTED..FIRST),
        &[COUNT],
    )?;
    (FIRST..).zip(pointers).try_for_each(|(index, pointer)| {
        let what = format!("svm_pointers[{}] given to pfn_free_func", index - FIRST);
        t.expect_pointer(what, data.view().slice(index..index + 1), pointer)
    })
}
