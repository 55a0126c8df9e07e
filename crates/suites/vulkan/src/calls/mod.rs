//! The calls of Vulkan. Each records the helper in `vulkan.c` that does the same.
//!
//! Work is only submitted, and [`Vulkan::finish`] waits for it. No failure here is the OpenCL
//! driver's, but for a wait on its semaphore that never ends.

mod exportable;
mod open;
mod resource;
mod semaphore;

use std::cell::{Cell, RefCell};
use std::ffi::CStr;

use ash::prelude::VkResult;
use ash::vk;
use harness::cl::trace::{self, Variable};
use harness::patience::wait_until;
use harness::{Result, Stop, Test};

pub use open::has_vulkan;
pub use resource::{Description, Resource};
pub use semaphore::VulkanSemaphore;

/// One device and one of its queues. It lasts as long as the process.
pub struct Vulkan {
    instance: ash::Instance,
    physical: vk::PhysicalDevice,
    device: ash::Device,
    extensions: Vec<&'static CStr>,
    memory_types: Vec<vk::MemoryPropertyFlags>,
    family: u32,
    queue: vk::Queue,
    pool: vk::CommandPool,
    /// The command buffers that have been submitted since the last [`finish`](Self::finish).
    submitted: RefCell<Vec<vk::CommandBuffer>>,
    /// If so, an object that is dropped may still be in use, and is leaked.
    is_busy: Cell<bool>,
    /// What [`backlog`](Self::backlog) fills.
    ballast: Cell<Option<vk::Buffer>>,
}

trait Outcome<T> {
    fn or_error(self, call: &str) -> Result<T>;
}

impl<T> Outcome<T> for VkResult<T> {
    fn or_error(self, call: &str) -> Result<T> {
        self.map_err(|code| Stop::Error(format!("Vulkan: {call} returned VK_{code:?}")))
    }
}

/// A buffer that the host has mapped.
struct Staging {
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
    start: *mut u8,
}

impl Vulkan {
    pub fn has_extension(&self, name: &CStr) -> bool {
        self.extensions.contains(&name)
    }

    fn staging(&self, bytes: usize) -> Result<Staging> {
        use vk::MemoryPropertyFlags as Flags;
        let usage = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(bytes as u64).usage(usage);
        let device = &self.device;
        // SAFETY: each structure outlives its call, and the memory suits the buffer.
        unsafe {
            let buffer = device.create_buffer(&info, None).or_error("vkCreateBuffer")?;
            let needs = device.get_buffer_memory_requirements(buffer);
            let suits = |index: &usize| {
                needs.memory_type_bits >> index & 1 == 1
                    && self.memory_types[*index]
                        .contains(Flags::HOST_VISIBLE | Flags::HOST_COHERENT)
            };
            let index = (0..self.memory_types.len()).find(suits);
            let index =
                index.ok_or(vk::Result::ERROR_UNKNOWN).or_error("a search for host memory")?;
            let info = vk::MemoryAllocateInfo::default()
                .allocation_size(needs.size)
                .memory_type_index(index as u32);
            let memory = device.allocate_memory(&info, None).or_error("vkAllocateMemory")?;
            device.bind_buffer_memory(buffer, memory, 0).or_error("vkBindBufferMemory")?;
            let start = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default());
            Ok(Staging { buffer, memory, start: start.or_error("vkMapMemory")?.cast() })
        }
    }

    fn submit(&self, batch: vk::SubmitInfo<'_>, fence: vk::Fence) -> Result {
        self.is_busy.set(true);
        // SAFETY: only this thread uses the queue, and nothing is destroyed while it is busy.
        unsafe { self.device.queue_submit(self.queue, &[batch], fence) }.or_error("vkQueueSubmit")
    }

    /// Submits the commands that `record` makes. They follow all earlier ones.
    fn run(&self, record: impl FnOnce(vk::CommandBuffer)) -> Result {
        let info = vk::CommandBufferAllocateInfo::default().command_pool(self.pool);
        // SAFETY: only this thread uses the pool.
        let commands = unsafe {
            let made = self.device.allocate_command_buffers(&info.command_buffer_count(1));
            let commands = made.or_error("vkAllocateCommandBuffers")?[0];
            self.submitted.borrow_mut().push(commands);
            let begun = self.device.begin_command_buffer(commands, &Default::default());
            begun.or_error("vkBeginCommandBuffer")?;
            self.barrier(commands, &[], &[]);
            record(commands);
            self.device.end_command_buffer(commands).or_error("vkEndCommandBuffer")?;
            commands
        };
        self.submit(vk::SubmitInfo::default().command_buffers(&[commands]), vk::Fence::null())
    }

    /// Puts all earlier writes before all that follows, on the device and on the host.
    fn barrier(
        &self,
        commands: vk::CommandBuffer,
        buffers: &[vk::BufferMemoryBarrier<'_>],
        images: &[vk::ImageMemoryBarrier<'_>],
    ) {
        let all = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
        let before = vk::PipelineStageFlags::ALL_COMMANDS;
        let is_transfer = !buffers.is_empty() || !images.is_empty();
        let after = if is_transfer { before } else { before | vk::PipelineStageFlags::HOST };
        let flags = vk::DependencyFlags::empty();
        // SAFETY: the command buffer is being recorded.
        unsafe {
            self.device.cmd_pipeline_barrier(
                commands,
                before,
                after,
                flags,
                &[all],
                buffers,
                images,
            )
        }
    }

    /// Submits enough work that what follows it is most likely still waiting a moment later.
    pub fn backlog(&self) -> Result {
        trace::statement(|| "vulkan_backlog();".into());
        let ballast =
            self.ballast.get().map_or_else(|| Ok(self.staging(8 << 20)?.buffer), Ok::<_, Stop>)?;
        self.ballast.set(Some(ballast));
        self.run(|commands| {
            for value in 0..32 {
                // SAFETY: the command buffer is being recorded.
                unsafe { self.device.cmd_fill_buffer(commands, ballast, 0, vk::WHOLE_SIZE, value) };
                self.barrier(commands, &[], &[]);
            }
        })
    }

    /// Whether all work has ended within the time limit.
    fn await_end(&self) -> Result<bool> {
        let device = &self.device;
        // SAFETY: the fence and the command buffers are freed only once the work has ended.
        unsafe {
            let fence = device.create_fence(&Default::default(), None).or_error("vkCreateFence")?;
            self.submit(vk::SubmitInfo::default(), fence)?;
            wait_until("the wait for Vulkan", || device.get_fence_status(fence) != Ok(false));
            if !device.get_fence_status(fence).or_error("vkGetFenceStatus")? {
                return Ok(false);
            }
            device.destroy_fence(fence, None);
            for commands in self.submitted.take() {
                device.free_command_buffers(self.pool, &[commands]);
            }
        }
        self.is_busy.set(false);
        Ok(true)
    }

    /// For work that waits for nothing of OpenCL's.
    pub fn finish(&self) -> Result {
        trace::statement(|| "vulkan_finish();".into());
        let complaint = "Vulkan: work that waits for nothing did not end within the time limit";
        self.await_end()?.then_some(()).ok_or_else(|| Stop::Error(complaint.into()))
    }

    /// For work that waits for a signal of OpenCL's, whose event is complete.
    pub fn finish_after_signal(&self, t: &Test<'_>) -> Result {
        let ended = Variable::new("ended");
        trace::statement(|| format!("int {ended} = vulkan_await_end();"));
        let complaint = "a signal is complete, but Vulkan's wait for its semaphore does not end";
        t.expect_that(complaint, self.await_end()?, || ended.to_string())
    }
}

/// An NT handle, which its importer does not take over.
struct NtHandle(vk::HANDLE);

#[cfg(windows)]
impl Drop for NtHandle {
    fn drop(&mut self) {
        use std::os::windows::io::{FromRawHandle, OwnedHandle, RawHandle};
        // SAFETY: an export gave it to us, and it is not used again.
        drop(unsafe { OwnedHandle::from_raw_handle(self.0 as RawHandle) });
    }
}
