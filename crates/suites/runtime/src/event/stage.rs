//! One command with its memory: setting it up, enqueuing it, and checking what it did.

use std::cell::OnceCell;
use std::ffi::c_void;
use std::mem::ManuallyDrop;

use harness::cl::arg::{Bytes, Handles, Named, Null, Out, Spelled};
use harness::cl::sys::*;
use harness::cl::trace;
use harness::cl::{
    self, Created, Event, Host, Kernel, Made, NdRange, Queue, call, create, enqueue, named,
};
use harness::{Result, Test, set_arguments};

use super::calls::barrier;
use super::commands::{Command, Effect, PART};
use super::store::{Address, BYTES, ORIGIN, ROW_BYTES, SOLID, Store, constant};
use crate::random_bytes;

const FILL: u8 = 0x3C;
const RECTANGLE: &[usize] = &[ROW_BYTES, SOLID[1], SOLID[2]];
const SLICE: &[usize] = &[SOLID[0], SOLID[1], 1];
const LATER: Named<cl_bool> = named!(CL_FALSE);

/// What a map call returns.
struct Mapped(Address);

impl Created for Mapped {
    const C_TYPE: &str = "unsigned char *";
    const STEM: &str = "mapped";

    unsafe fn adopt(made: Made) -> Self {
        Mapped(Spelled(made.raw, made.variable.to_string()))
    }
}

pub struct Stage {
    pub command: &'static Command,
    from: Store,
    to: Store,
    from_bytes: Vec<u8>,
    to_bytes: Vec<u8>,
    kernel: Option<Kernel>,
    mapped: OnceCell<Address>,
    /// The pointer in the store of SVM, as a list of one. Some drivers read it late.
    svm_list: Box<[*mut c_void; 1]>,
    /// What a migration moves. The specification does not say when its list may be freed.
    migrated: OnceCell<Handles>,
}

/// A stage that is not [checked](Stage::check) leaks, since its command may yet use its memory.
pub type Staged = ManuallyDrop<Stage>;

extern "C" fn do_nothing(_: *mut c_void) {}

impl Stage {
    pub fn new(t: &Test<'_>, command: &'static Command) -> Result<Staged> {
        let [from_bytes, to_bytes] = [0, 1].map(|stream| random_bytes(t, stream, BYTES));
        let from = Store::new(t, command.from, &from_bytes)?;
        let to = Store::new(t, command.to, &to_bytes)?;
        let kernel = command.runs_a_kernel().then(|| t.kernel("copy")).transpose()?;
        if let Some(kernel) = &kernel {
            set_arguments(kernel, &[from.memory(), to.memory()])?;
        }
        let svm = [&from, &to].into_iter().find(|store| matches!(store, Store::Svm(_)));
        let svm_list = Box::new([svm.map_or(std::ptr::null_mut(), |store| store.address().0)]);
        let (mapped, migrated) = (OnceCell::new(), OnceCell::new());
        let stage =
            Stage { command, from, to, from_bytes, to_bytes, kernel, mapped, svm_list, migrated };
        if command.effect() == Effect::Unmaps {
            stage.map(&t.queue, &stage.to, named!(CL_MAP_WRITE), &[])?.wait()?;
            let (Spelled(raw, spelling), bytes) = (stage.mapped(), &stage.from_bytes);
            trace::statement(|| format!("memcpy({spelling}, {}, {BYTES});", trace::data(bytes)));
            // SAFETY: this many bytes are mapped for writing.
            unsafe { raw.cast::<u8>().copy_from(bytes.as_ptr(), BYTES) };
        }
        t.queue.finish()?;
        Ok(ManuallyDrop::new(stage))
    }

    /// Gives the memory of a held command other contents, which it must then work on.
    pub fn restock(&mut self, t: &Test<'_>, queue: &Queue) -> Result {
        if let Effect::Maps(_) | Effect::Unmaps | Effect::FreesSource = self.command.effect() {
            return Ok(());
        }
        let stores = [(&self.from, &mut self.from_bytes), (&self.to, &mut self.to_bytes)];
        for (stream, (store, bytes)) in (2..).zip(stores) {
            let new_bytes = random_bytes(t, stream, BYTES);
            if store.rewrite(queue, &new_bytes)? {
                *bytes = new_bytes;
            }
        }
        Ok(queue.finish()?)
    }

    /// Enqueues the command, once and without blocking.
    #[rustfmt::skip]
    pub fn enqueue(&self, q: &Queue, after: &[&Event]) -> cl::Result<Event> {
        let Stage { from, to, .. } = self;
        let kernel = || self.kernel.as_ref().expect("the stage has made it");
        // SAFETY: each store has `BYTES` bytes, and stays until the command is complete.
        unsafe {
            match self.command.kind.value {
                CL_COMMAND_MARKER => q.marker(after),
                CL_COMMAND_BARRIER => barrier(q, after),
                CL_COMMAND_COPY_BUFFER => q.copy((from.memory(), PART.0), (to.memory(), PART.1), PART.2, after),
                CL_COMMAND_FILL_BUFFER => q.fill(to.memory(), &FILL, 0, BYTES, after),
                CL_COMMAND_READ_BUFFER => enqueue!(clEnqueueReadBuffer(q, from.memory(), LATER, 0, BYTES, to.address()), after),
                CL_COMMAND_WRITE_BUFFER => enqueue!(clEnqueueWriteBuffer(q, to.memory(), LATER, 0, BYTES, constant(from.address())), after),
                CL_COMMAND_COPY_BUFFER_RECT => enqueue!(clEnqueueCopyBufferRect(q, from.memory(), to.memory(), ORIGIN, ORIGIN, RECTANGLE, 0, 0, 0, 0), after),
                CL_COMMAND_READ_BUFFER_RECT => enqueue!(clEnqueueReadBufferRect(q, from.memory(), LATER, ORIGIN, ORIGIN, RECTANGLE, 0, 0, 0, 0, to.address()), after),
                CL_COMMAND_WRITE_BUFFER_RECT => enqueue!(clEnqueueWriteBufferRect(q, to.memory(), LATER, ORIGIN, ORIGIN, RECTANGLE, 0, 0, 0, 0, constant(from.address())), after),
                CL_COMMAND_MAP_BUFFER | CL_COMMAND_MAP_IMAGE | CL_COMMAND_SVM_MAP => self.map(q, from, named!(CL_MAP_READ), after),
                CL_COMMAND_UNMAP_MEM_OBJECT | CL_COMMAND_SVM_UNMAP => self.unmap(q, to, after),
                CL_COMMAND_MIGRATE_MEM_OBJECTS => enqueue!(clEnqueueMigrateMemObjects(q, 1, self.migrated.get_or_init(|| Handles::of(&[to.memory()])), 0), after),
                CL_COMMAND_NDRANGE_KERNEL => q.launch(kernel(), &NdRange::of(&[BYTES]), after),
                CL_COMMAND_TASK => enqueue!(clEnqueueTask(q, kernel()), after),
                CL_COMMAND_NATIVE_KERNEL => {
                    trace::declaration("\nstatic void CL_CALLBACK do_nothing(void *unused) { (void)unused; }\n");
                    let function: Option<unsafe extern "C" fn(*mut c_void)> = Some(do_nothing);
                    enqueue!(clEnqueueNativeKernel(q, Spelled(function, "do_nothing".into()), Null, 0, 0, Null, Null), after)
                }
                CL_COMMAND_READ_IMAGE => enqueue!(clEnqueueReadImage(q, from.memory(), LATER, ORIGIN, from.pixels(), 0, 0, to.address()), after),
                CL_COMMAND_WRITE_IMAGE => enqueue!(clEnqueueWriteImage(q, to.memory(), LATER, ORIGIN, to.pixels(), 0, 0, constant(from.address())), after),
                CL_COMMAND_COPY_IMAGE => {
                    let size = if from.pixels() == to.pixels() { to.pixels() } else { SLICE };
                    enqueue!(clEnqueueCopyImage(q, from.memory(), to.memory(), ORIGIN, ORIGIN, size), after)
                }
                CL_COMMAND_COPY_IMAGE_TO_BUFFER => enqueue!(clEnqueueCopyImageToBuffer(q, from.memory(), to.memory(), ORIGIN, from.pixels(), 0), after),
                CL_COMMAND_COPY_BUFFER_TO_IMAGE => enqueue!(clEnqueueCopyBufferToImage(q, from.memory(), to.memory(), 0, ORIGIN, to.pixels()), after),
                CL_COMMAND_FILL_IMAGE => {
                    let colour: [u32; 4] = [FILL.into(); 4];
                    enqueue!(clEnqueueFillImage(q, to.memory(), Bytes(bytemuck::bytes_of(&colour)), ORIGIN, to.pixels()), after)
                }
                CL_COMMAND_SVM_MEMCPY => enqueue!(clEnqueueSVMMemcpy(q, LATER, to.address(), constant(from.address()), BYTES), after),
                CL_COMMAND_SVM_MEMFILL => enqueue!(clEnqueueSVMMemFill(q, to.address(), Bytes(&[FILL]), 1, BYTES), after),
                CL_COMMAND_SVM_MIGRATE_MEM => enqueue!(clEnqueueSVMMigrateMem(q, 1, self.svm_list(to), Null, 0), after),
                CL_COMMAND_SVM_FREE => enqueue!(clEnqueueSVMFree(q, 1, self.svm_list(from), Null, Null), after),
                _ => unreachable!("{} is not in the table of commands", self.command.kind.name),
            }
        }
    }

    /// Checks the work of the command, which must be complete and waited for.
    pub fn check(staged: Staged, t: &Test<'_>) -> Result {
        let stage = ManuallyDrop::into_inner(staged);
        let Stage { command, from_bytes, .. } = &stage;
        let mut expected = stage.to_bytes.clone();
        match command.effect() {
            Effect::Copies((from, to, len)) => {
                expected[to..to + len].copy_from_slice(&from_bytes[from..from + len])
            }
            Effect::Fills => expected.fill(FILL),
            Effect::Unmaps => expected.copy_from_slice(from_bytes),
            Effect::Maps(len) => {
                let shown = stage.copy_of_mapped(len);
                stage.unmap(&t.queue, &stage.from, &[])?.wait()?;
                let what = format!("what {} shows", command.name);
                t.expect_equal(what, &shown, &from_bytes[..len])?;
            }
            Effect::FreesSource | Effect::Nothing => {}
        }
        stage.to.expect(t, &format!("the target of {}", command.name), &expected)?;
        if command.effect() != Effect::FreesSource {
            stage.from.free(t)?;
        }
        stage.to.free(t)
    }

    fn svm_list<T>(&self, store: &Store) -> Spelled<*mut T> {
        let spelling = format!("(void *)(void *[]){{{}}}", store.address().1);
        Spelled(self.svm_list.as_ptr().cast_mut().cast(), spelling)
    }

    fn mapped(&self) -> Address {
        self.mapped.get().expect("a store has been mapped").clone()
    }

    fn copy_of_mapped(&self, len: usize) -> Host<u8> {
        let (Spelled(raw, spelling), mut copy) = (self.mapped(), Host::new(len));
        // SAFETY: the map is complete, and shows at least this many bytes in a row.
        trace::paused(|| copy.write(0, unsafe { std::slice::from_raw_parts(raw.cast(), len) }));
        trace::statement(|| format!("memcpy({}, {spelling}, {len});", copy.view().place()));
        copy
    }

    #[rustfmt::skip]
    fn map(&self, q: &Queue, store: &Store, flags: Named<cl_map_flags>, after: &[&Event]) -> cl::Result<Event> {
        let (list, event) = (Handles::of(after), Out::<Event>::default());
        // SAFETY: the whole store is mapped, and the pitch has a block.
        let Mapped(address) = unsafe {
            match store {
                Store::Image(image, _) => {
                    let mut pitch: Host<usize> = Host::new(1);
                    create!(clEnqueueMapImage(q, image, LATER, flags, ORIGIN, store.pixels(), pitch.pointer(), Null, list.count(), &list, &event))?
                }
                Store::Svm(address) => {
                    call!(clEnqueueSVMMap(q, LATER, flags, address.clone(), BYTES, list.count(), &list, &event))?;
                    Mapped(address.clone())
                }
                _ => create!(clEnqueueMapBuffer(q, store.memory(), LATER, flags, 0, BYTES, list.count(), &list, &event))?,
            }
        };
        self.mapped.get_or_init(|| address);
        event.take("a map command")
    }

    fn unmap(&self, q: &Queue, store: &Store, after: &[&Event]) -> cl::Result<Event> {
        // SAFETY: this store was mapped there, and the mapping is not used again.
        unsafe {
            match store {
                Store::Svm(_) => enqueue!(clEnqueueSVMUnmap(q, self.mapped()), after),
                _ => enqueue!(clEnqueueUnmapMemObject(q, store.memory(), self.mapped()), after),
            }
        }
    }
}
