//! Objects in shared virtual memory, for which host threads contend with a kernel.

use std::ffi::c_void;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU16, AtomicU32, AtomicU64};
use std::thread;

use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{self, Host, Kernel, Mem, call, create, named, trace};
use harness::oracle::Scalar;
use harness::{Argument, Result, Test};

use super::history::Step;
use super::operation::Operation;
use super::script::{Author, Call};

const THREADS: usize = 2;

/// The bits of an object, with the host's atomic type for them.
pub trait Word: Scalar {
    type Atomic: Sync;

    fn load(object: &Self::Atomic) -> u64;
    fn store(object: &Self::Atomic, bits: u64);
    /// Returns the old value.
    fn update(object: &Self::Atomic, change: impl Fn(u64) -> u64) -> u64;
}

macro_rules! words {
    ($($word:ty: $atomic:ty),*) => {$(
        impl Word for $word {
            type Atomic = $atomic;

            fn load(object: &$atomic) -> u64 {
                object.load(Acquire).bits()
            }

            fn store(object: &$atomic, bits: u64) {
                object.store(Self::with_bits(bits), Release);
            }

            fn update(object: &$atomic, change: impl Fn(u64) -> u64) -> u64 {
                let change = |old: Self| Some(Self::with_bits(change(old.bits())));
                object.fetch_update(SeqCst, Relaxed, change).expect("it always changes").bits()
            }
        }
    )*};
}

words!(u16: AtomicU16, u32: AtomicU32, u64: AtomicU64);

pub struct Shared<B> {
    /// If there is one, the kernel gets it. It is released before its memory.
    buffer: Option<Mem>,
    host: Host<B>,
}

impl<B: Word> Argument for Shared<B> {
    fn set(&self, kernel: &Kernel, index: cl_uint) -> cl::Result<()> {
        if let Some(buffer) = &self.buffer {
            return buffer.set(kernel, index);
        }
        let start: Pointer = self.host.address(0);
        // SAFETY: the driver only keeps the pointer.
        unsafe { call!(clSetKernelArgSVMPointer(kernel, index, start.cast::<c_void>())) }
    }
}

impl<B: Word> Shared<B> {
    pub fn new(t: &Test<'_>, values: &[B], has_buffer: bool) -> Result<Self> {
        let flags = named!(CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
        // SAFETY: the values are written at once, and only atomics touch them while a kernel runs.
        let mut host = unsafe { Host::shared((t.context, &t.queue), flags, values.len(), 0) }?;
        host.write(0, values);
        let (flags, start) = (named!(CL_MEM_USE_HOST_PTR), host.address(0));
        // SAFETY: the memory has that size, and outlives the buffer.
        let buffer =
            || unsafe { create!(clCreateBuffer(t.context, flags, size_of_val(values), start)) };
        Ok(Shared { buffer: has_buffer.then(buffer).transpose()?, host })
    }

    /// For when no kernel runs.
    pub fn into_host(self) -> Host<B> {
        self.host
    }

    /// Makes `calls` on other threads while `launch` runs a kernel to its end.
    pub fn contend(
        &self,
        author: Author,
        calls: &[Call],
        launch: impl FnOnce() -> Result,
    ) -> Result<Vec<Step>> {
        trace::refuse("host threads contend with the kernel");
        let (start, len) = (self.host.address(0).0, self.host.values().len());
        // SAFETY: an atomic has the size of its word, and the allocation is aligned for any type.
        // Until the threads end, the host touches these values in no other way.
        let objects: &[B::Atomic] = unsafe { std::slice::from_raw_parts(start.cast(), len) };
        // Every script that contends has calls on this one.
        let watched = &objects[1];
        let (unchanged, is_done) = (B::load(watched), AtomicBool::new(false));
        let follow = |calls: &[Call]| {
            // The calls are worth most while the kernel runs, but are right at any time.
            while B::load(watched) == unchanged && !is_done.load(Relaxed) {
                thread::yield_now();
            }
            calls.iter().filter_map(|call| make::<B>(objects, author, call)).collect::<Vec<Step>>()
        };
        thread::scope(|scope| {
            let shares = calls.chunks(calls.len().div_ceil(THREADS));
            let threads: Vec<_> = shares.map(|calls| scope.spawn(|| follow(calls))).collect();
            let launched = {
                let _done = SetOnDrop(&is_done);
                launch()
            };
            let steps = threads.into_iter().flat_map(|each| each.join().expect("it cannot panic"));
            let steps: Vec<Step> = steps.collect();
            launched.map(|()| steps)
        })
    }
}

/// Lets the threads go on even if the launch panics.
struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

/// Makes one call, and returns its step if it read the object.
fn make<B: Word>(objects: &[B::Atomic], author: Author, call: &Call) -> Option<Step> {
    let (operation, place) = (author.operation(call), call.slot);
    let after = |old: u64| operation.after(author.ty, old, call.operand, call.compare);
    let (place, before) = match operation {
        Operation::Store => {
            B::store(&objects[place], call.operand);
            return None;
        }
        Operation::Load => (place, B::load(&objects[place])),
        Operation::Lock => {
            if B::update(&objects[place], |flag| flag.max(1)) != 0 {
                return None;
            }
            let before = B::load(&objects[place + 1]);
            B::store(&objects[place + 1], after(before));
            B::store(&objects[place], 0);
            (place + 1, before)
        }
        _ => (place, B::update(&objects[place], after)),
    };
    Some(Step { place, before, after: after(before) })
}
