//! Host memory that a driver writes to, kept so that a recording can name every byte of it.

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::ptr::NonNull;
use std::slice;

use bytemuck::Pod;

use crate::arg::{Arg, Named, Null, Spelled};
use crate::sys::{cl_svm_mem_flags, cl_uint};
use crate::trace::{self, Variable};
use crate::usm::Allocation;
use crate::{Context, Created, Error, Made, Mem, Queue, Result, UsmFunctions, call, svm};

/// The byte that fills memory which nothing should have written yet.
pub const POISON: u8 = 0xA5;

/// The size of each guard, and the alignment of the values. `prelude.c` has the same number.
const GUARD: usize = 128;

#[derive(Clone, Copy)]
#[repr(C, align(128))]
struct Line([u8; GUARD]);

enum Owner {
    Heap { _lines: Vec<Line> },
    Mapping { queue: Queue, memory: Mem },
    Shared { queue: Queue, context: Context },
    Unified { queue: Queue, context: Context, functions: Box<UsmFunctions> },
    Nobody,
}

/// Values in host memory: a poisoned block between two guards, a mapped region, or shared
/// virtual or unified shared memory.
///
/// There is no lasting mutable view, because every write must reach the recording.
pub struct Host<T> {
    start: NonNull<T>,
    len: usize,
    variable: Variable,
    owner: Owner,
}

/// What a map call returns.
pub(crate) struct MappedPointer(Made);

impl Created for MappedPointer {
    const C_TYPE: &str = "unsigned char *";
    const STEM: &str = "mapped";

    unsafe fn adopt(made: Made) -> Self {
        MappedPointer(made)
    }
}

impl<T: Pod> Host<T> {
    pub fn new(len: usize) -> Self {
        Host::spelled(len, |bytes| bytes.to_string())
    }

    /// Room for as many bytes as the driver has `stated`, and `spare` more; and that size. A
    /// recording goes by what the driver states when it runs, since a mended answer may be longer.
    pub fn of_size(stated: &Host<usize>, spare: usize) -> (Self, Spelled<usize>) {
        let more = if spare > 0 { format!(" + {spare}") } else { String::new() };
        let size =
            Spelled(stated.values()[0] + spare, format!("*(size_t *){}{more}", stated.variable));
        let len = size.0.div_ceil(size_of::<T>());
        (Host::spelled(len, |bytes| format!("larger({bytes}, {})", size.1)), size)
    }

    fn spelled(len: usize, spell_size: impl FnOnce(usize) -> String) -> Self {
        let bytes = len * size_of::<T>();
        let mut lines = vec![Line([POISON; GUARD]); bytes.div_ceil(GUARD) + 2];
        // SAFETY: there are at least two lines, so the second starts inside the allocation.
        let start = unsafe { NonNull::new_unchecked(lines.as_mut_ptr().add(1)) }.cast();
        let variable = Variable::new("host");
        trace::statement(|| {
            format!("unsigned char *{variable} = host_block({});", spell_size(bytes))
        });
        Host { start, len, variable, owner: Owner::Heap { _lines: lines } }
    }

    /// A block that ends where the process may neither read nor write. It has no guards, is aligned
    /// only as its length is, and is never freed.
    pub fn fenced(len: usize) -> Self {
        const FENCE: usize = 1 << 16;
        let bytes = len * size_of::<T>();
        let room = (bytes / FENCE + 1) * FENCE;
        let pages = region::alloc(room + FENCE, region::Protection::READ_WRITE);
        let first: *mut u8 = ManuallyDrop::new(pages.expect("there is memory")).as_mut_ptr();
        // SAFETY: both places lie in those pages, which nothing else uses.
        let start = unsafe {
            region::protect(first.add(room), FENCE, region::Protection::NONE)
                .expect("they are ours");
            NonNull::new_unchecked(first.add(room - bytes)).cast()
        };
        let variable = Variable::new("host");
        trace::declaration(include_str!("fenced.c"));
        trace::statement(|| format!("unsigned char *{variable} = fenced_block({bytes});"));
        Host { start, len, variable, owner: Owner::Nobody }
    }

    /// A block that starts out as a copy of `values`.
    pub fn of(values: &[T]) -> Self {
        let mut host = Host::new(values.len());
        host.write(0, values);
        host
    }

    /// # Safety
    /// `pointer` must be `len` values of `memory`, mapped through `queue`.
    pub(crate) unsafe fn mapped(
        pointer: MappedPointer,
        len: usize,
        queue: Queue,
        memory: Mem,
    ) -> Self {
        let Made { raw, variable } = pointer.0;
        let start = NonNull::new(raw.cast()).expect("`create!` refuses null");
        Host { start, len, variable, owner: Owner::Mapping { queue, memory } }
    }

    /// An allocation of `clSVMAlloc`. Dropping it finishes `queue`, and then frees it.
    ///
    /// # Safety
    /// Values may be read only once written, and touched only while the rules of their grain allow.
    /// Commands of other queues must be done with them before the drop.
    pub unsafe fn shared(
        (context, queue): (&Context, &Queue),
        flags: Named<cl_svm_mem_flags>,
        len: usize,
        alignment: cl_uint,
    ) -> Result<Self> {
        let Made { raw, variable } =
            svm::allocate(context, flags, len * size_of::<T>(), alignment)?;
        let Some(start) = NonNull::new(raw.cast()) else {
            trace::conclude(|| format!("expect(\"clSVMAlloc gave memory\", {variable} != NULL);"));
            return Err(Error::Null("clSVMAlloc"));
        };
        let owner = Owner::Shared { queue: queue.retain()?, context: context.retain()? };
        Ok(Host { start, len, variable, owner })
    }

    /// Owns `allocation`. Dropping it finishes `queue`, and then frees it.
    ///
    /// # Safety
    /// It must hold `len` values of `context`. Those of a device allocation may never be touched,
    /// and others only as for [`shared`](Self::shared).
    pub unsafe fn unified(
        (context, queue): (&Context, &Queue),
        functions: &UsmFunctions,
        allocation: Allocation,
        len: usize,
    ) -> Result<Self> {
        let Made { raw, variable } = allocation.0;
        let start = NonNull::new(raw.cast()).expect("`create!` refuses null");
        let (queue, context, functions) = (queue.retain()?, context.retain()?, (*functions).into());
        Ok(Host { start, len, variable, owner: Owner::Unified { queue, context, functions } })
    }

    /// Keeps shared memory from being freed on drop, since a command will free it.
    pub fn disown(mut self) {
        let is_shared = matches!(self.owner, Owner::Shared { .. } | Owner::Unified { .. });
        assert!(is_shared, "only shared memory can be disowned");
        self.owner = Owner::Nobody;
    }

    /// The address of the value at `index`, which may be the end.
    pub fn address(&self, index: usize) -> Spelled<*mut c_void> {
        assert!(index <= self.len, "an address lies outside its host block");
        let spelling = format!("(void *)({} + {})", self.variable, index * size_of::<T>());
        Spelled(self.start.as_ptr().wrapping_add(index).cast(), spelling)
    }

    pub fn values(&self) -> &[T] {
        assert!(self.start.is_aligned(), "a region was mapped at an address unfit for its type");
        // SAFETY: the owner keeps `len` initialised values here, and any bits are a `T`.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }

    pub fn view(&self) -> View<'_, T> {
        View { values: self.values(), variable: self.variable, offset: 0 }
    }

    /// Stores `values` from index `first` on.
    pub fn write(&mut self, first: usize, values: &[T]) {
        assert!(first + values.len() <= self.len, "a write lies outside its host block");
        let bytes: &[u8] = bytemuck::cast_slice(values);
        let offset = first * size_of::<T>();
        trace::statement(|| {
            format!(
                "memcpy({} + {offset}, {}, {});",
                self.variable,
                trace::data(bytes),
                bytes.len()
            )
        });
        // SAFETY: the range was checked, and `&mut self` rules out overlap.
        unsafe {
            self.start.cast::<u8>().add(offset).as_ptr().copy_from(bytes.as_ptr(), bytes.len())
        }
    }

    /// The caller records what it writes.
    pub(crate) fn unrecorded_values(&mut self) -> &mut [T] {
        // SAFETY: these are the values that `values` shows, and `&mut` makes them ours alone.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }

    /// Lets `change` write the values of several blocks in place, and then records them all.
    pub fn rewrite(blocks: &mut [Host<T>], change: impl FnOnce(Vec<&mut [T]>)) {
        change(blocks.iter_mut().map(Host::unrecorded_values).collect());
        for block in blocks {
            let bytes: &[u8] = bytemuck::cast_slice(block.values());
            trace::statement(|| {
                format!("memcpy({}, {}, {});", block.variable, trace::data(bytes), bytes.len())
            });
        }
    }

    /// Stores all of an equally long block. A recording copies what that block holds when it runs.
    pub fn copy_from(&mut self, other: &Host<T>) {
        assert_eq!(self.len, other.len, "both host blocks have the same length");
        let bytes = size_of_val(other.values());
        trace::statement(|| format!("memcpy({}, {}, {bytes});", self.variable, other.variable));
        trace::paused(|| self.write(0, other.values()));
    }

    /// The bytes just before and after the values, which must stay poisoned. A mapping has none.
    pub fn guards(&self) -> Vec<View<'_, u8>> {
        let Owner::Heap { .. } = self.owner else { return Vec::new() };
        let guard = |offset: isize| {
            // SAFETY: `new` allocated a guard on each side of the values.
            let values = unsafe {
                slice::from_raw_parts(self.start.cast::<u8>().offset(offset).as_ptr(), GUARD)
            };
            View { values, variable: self.variable, offset }
        };
        vec![guard(-(GUARD as isize)), guard(size_of_val(self.values()) as isize)]
    }

    /// The block as an argument that the driver may write through.
    pub fn pointer<P>(&mut self) -> Spelled<*mut P> {
        Spelled(self.start.as_ptr().cast(), format!("(void *){}", self.variable))
    }

    /// The block as an argument that the driver only reads.
    pub fn const_pointer<P>(&self) -> Spelled<*const P> {
        Spelled(self.start.as_ptr().cast_const().cast(), format!("(void *){}", self.variable))
    }

    /// Enqueues the unmapping of a mapped region, and unlike `drop` tells whether that worked.
    pub fn unmap(mut self) -> Result<()> {
        self.give_back()
    }
}

impl Host<usize> {
    /// A pointer, where a check or a driver can find it.
    pub fn of_pointer(pointer: impl Arg<*mut c_void>) -> Self {
        let mut host = Host::new(1);
        host.write_pointer(0, pointer);
        host
    }

    /// Stores a pointer. A recording stores the one that it has itself, not the number that we saw.
    pub fn write_pointer(&mut self, index: usize, pointer: impl Arg<*mut c_void>) {
        trace::statement(|| {
            format!("((void **){})[{index}] = {};", self.variable, pointer.spell())
        });
        trace::paused(|| self.write(index, &[pointer.raw() as usize]));
    }
}

impl<T> Host<T> {
    fn give_back(&mut self) -> Result<()> {
        let pointer = || Spelled(self.start.as_ptr().cast::<c_void>(), self.variable.to_string());
        match std::mem::replace(&mut self.owner, Owner::Nobody) {
            // SAFETY: the region was mapped from this object, and `self` is never used again.
            Owner::Mapping { queue, memory } => unsafe {
                call!(clEnqueueUnmapMemObject(&queue, &memory, pointer(), 0, Null, Null))
            },
            Owner::Shared { queue, context } => {
                queue.finish()?;
                // SAFETY: the memory is this context's, and neither a command nor `self` uses it again.
                unsafe { svm::free(&context, pointer()) }
            }
            Owner::Unified { queue, context, functions } => {
                queue.finish()?;
                // SAFETY: as above.
                unsafe { call!(functions => clMemFreeINTEL(&context, pointer())) }
            }
            Owner::Heap { .. } | Owner::Nobody => Ok(()),
        }
    }
}

impl<T> Drop for Host<T> {
    fn drop(&mut self) {
        let _ = self.give_back();
    }
}

/// Values that came from the driver, with the place where a reproducer finds them.
#[derive(Clone, Copy)]
pub struct View<'a, T> {
    values: &'a [T],
    variable: Variable,
    offset: isize,
}

impl<'a, T: Pod> View<'a, T> {
    /// Values that a recording keeps at the byte pointer `variable`.
    pub fn new(values: &'a [T], variable: Variable) -> Self {
        View { values, variable, offset: 0 }
    }

    pub fn values(&self) -> &'a [T] {
        self.values
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let offset = self.offset + (range.start * size_of::<T>()) as isize;
        View { values: &self.values[range], variable: self.variable, offset }
    }

    /// The same bytes as values of another type.
    pub fn cast<U: Pod>(&self) -> View<'a, U> {
        View {
            values: bytemuck::cast_slice(self.values),
            variable: self.variable,
            offset: self.offset,
        }
    }

    /// Records that the check to come is made for these values, which the driver gave as `what`.
    pub fn rest_on(&self, what: &str) {
        let bytes: &[u8] = bytemuck::cast_slice(self.values);
        trace::premise(what, || {
            format!("!memcmp({}, {}, {})", self.place(), trace::data(bytes), bytes.len())
        });
    }

    /// A C expression for the address of the first value.
    pub fn place(&self) -> String {
        format!("{} + {}", self.variable, self.offset)
    }
}

impl View<'_, usize> {
    /// The objects that a driver listed, each with a variable of its own in a reproducer.
    ///
    /// # Safety
    /// As for [`Created::adopt`], of each.
    pub unsafe fn adopt_all<T: Created>(&self) -> Vec<T> {
        let adopt = |(index, raw): (usize, &usize)| {
            let (variable, place, c_type) = (Variable::new(T::STEM), self.place(), T::C_TYPE);
            trace::statement(|| format!("{c_type} {variable} = (({c_type} *)({place}))[{index}];"));
            // SAFETY: passed on to the caller.
            unsafe { T::adopt(Made { raw: *raw as *mut c_void, variable }) }
        };
        self.values.iter().enumerate().map(adopt).collect()
    }
}

impl<'a, T: Pod> From<&'a Host<T>> for View<'a, T> {
    fn from(host: &'a Host<T>) -> Self {
        host.view()
    }
}
