//! Making a buffer with a device address, and passing that address.
//!
//! An address is always spelled as the driver's answer, since a reproducer gets another number.

use std::ops::Range;

use fixtures::arguments::declared;
use fixtures::kernels::random_words;
use fixtures::properties::{PropertyList, constant};
use fixtures::{Site, features};
use harness::cl::arg::{Named, Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{
    self, Context, DeviceAddressFunctions, Host, Info, Kernel, Mem, Queue, call, create, named,
};
use harness::{Argument, Result, Stop, Test};

features! {
    pub SET_ARGUMENT "cl_ext_buffer_device_address 1.0.2" |d, _| has_set_argument(d);
}

/// The words of a buffer, whose offsets go past 16 bits.
pub const WORDS: usize = 20_000;

pub type Address = Spelled<cl_ulong>;

pub fn has_set_argument(device: &cl::Device) -> cl::Result<bool> {
    Ok(device.extension_revision(DeviceAddressFunctions::EXTENSION)? >= Some([1, 0, 2]))
}

pub fn functions(t: &Test<'_>) -> Result<DeviceAddressFunctions> {
    let lack = || Stop::Skip(format!("the device lacks {SET_ARGUMENT}"));
    DeviceAddressFunctions::of(t.device)?.ok_or_else(lack)
}

/// An address as a kernel's argument.
pub struct DevicePointer<'a>(pub &'a DeviceAddressFunctions, pub Address);

impl Argument for DevicePointer<'_> {
    fn set(&self, kernel: &Kernel, index: cl_uint) -> cl::Result<()> {
        // SAFETY: only a handle and numbers are passed.
        unsafe { call!(self.0 => clSetKernelArgDevicePointerEXT(kernel, index, self.1.clone())) }
    }
}

/// # Safety
/// `host_ptr` must be as `flags` demand, for [`WORDS`] words.
pub unsafe fn new_buffer(
    context: &Context,
    flags: Named<cl_mem_flags>,
    host_ptr: Pointer,
) -> Result<Mem> {
    let list = PropertyList::of([
        constant(named!(CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT)),
        Spelled(CL_TRUE.into(), "CL_TRUE".into()),
    ]);
    // SAFETY: passed on to the caller.
    Ok(unsafe {
        create!(clCreateBufferWithProperties(context, &list, flags, 4 * WORDS, host_ptr))
    }?)
}

pub fn empty_buffer(context: &Context) -> Result<Mem> {
    // SAFETY: there is no host pointer.
    unsafe { new_buffer(context, named!(CL_MEM_READ_WRITE), Pointer::null()) }
}

/// One for each of the context's `devices`.
pub fn addresses(t: &Test<'_>, memory: &Mem, devices: usize) -> Result<Host<cl_ulong>> {
    let query = declared(named!(CL_MEM_DEVICE_ADDRESS_EXT));
    let (mut answer, mut size) = (Host::<cl_ulong>::new(devices), Host::<usize>::new(1));
    // SAFETY: the block has this room.
    unsafe { memory.raw_info(query, 8 * devices, answer.pointer(), size.pointer()) }?;
    t.check_host_guards(&answer)?;
    t.expect_equal(format_args!("the size in bytes of {}", query.name), &size, &[8 * devices])?;
    Ok(answer)
}

/// A buffer, its first addresses, and the words that it must hold.
pub struct Addressed {
    pub memory: Mem,
    pub addresses: Host<cl_ulong>,
    pub words: Vec<u32>,
}

impl Addressed {
    /// The addresses are asked for before any command uses the buffer.
    pub fn new(t: &Test<'_>, site: &Site, devices: usize, stream: u64) -> Result<Addressed> {
        let (memory, words) = (empty_buffer(site.context())?, random_words(t, stream, WORDS));
        let addresses = addresses(t, &memory, devices)?;
        site.queue().write(&memory, 0, &words)?;
        Ok(Addressed { memory, addresses, words })
    }

    pub fn address(&self, device: usize, word: usize) -> Address {
        let (place, offset) = (self.addresses.view().place(), 4 * word as u64);
        let spelling = format!("((cl_ulong *)({place}))[{device}] + {offset}");
        Spelled(self.addresses.values()[device].wrapping_add(offset), spelling)
    }

    /// Does what the kernels do.
    pub fn update(&mut self, words: Range<usize>, addend: u32) {
        self.words[words].iter_mut().for_each(|it| *it = it.wrapping_mul(3).wrapping_add(addend));
    }

    pub fn expect_words(&self, t: &Test<'_>, queue: &Queue, when: &str) -> Result {
        let found: Host<u32> = queue.read(&self.memory, 0, WORDS)?;
        t.expect_equal(format_args!("the buffer's words {when}"), &found, &self.words)
    }
}
