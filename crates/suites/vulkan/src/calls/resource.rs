//! A buffer or an image whose memory can be exported.
//!
//! Between Vulkan's commands it belongs to `VK_QUEUE_FAMILY_EXTERNAL`, and an image has the layout
//! `VK_IMAGE_LAYOUT_GENERAL`.

use std::cell::{Cell, OnceCell};
use std::fmt;

use ash::{khr, vk};
use fixtures::exchange::Layout;
use fixtures::properties::Item;
use harness::cl::arg::Spelled;
use harness::cl::sys::*;
use harness::cl::trace::{self, Variable};
use harness::cl::{Host, POISON};
use harness::{Result, Stop};

use super::exportable::{Exportable, Object};
use super::{NtHandle, Outcome, Staging, Vulkan};
use crate::handles::MemoryHandle;

#[derive(Clone, Copy)]
pub struct Description {
    pub layout: Layout,
    pub by: MemoryHandle,
    /// Of an image. Otherwise its tiling is optimal.
    pub is_linear: bool,
    /// Which of the types that suit it, with those that are local to the device first.
    pub memory_type: usize,
}

pub struct Resource {
    pub description: Description,
    vulkan: &'static Vulkan,
    made: Exportable,
    /// What is written, and after it what is read.
    staging: Staging,
    was_used: Cell<bool>,
    /// Vulkan gives it only once.
    nt_handle: OnceCell<NtHandle>,
    variable: Variable,
}

impl Resource {
    /// Skips if Vulkan cannot export such a thing.
    pub fn new(vulkan: &'static Vulkan, description: Description) -> Result<Resource> {
        let (made, bytes) =
            (Exportable::new(vulkan, description)?, description.layout.rows.bytes());
        let variable = Variable::new("resource");
        trace::statement(|| {
            let (fields, by) = (made.spell(), description.by.vulkan.name);
            format!(
                "vulkan_resource_t {variable} = {{.bytes = {bytes}, .handle_type = {by},\n        \
                 {fields}}};\n    vulkan_create(&{variable});"
            )
        });
        let (staging, was_used) = (vulkan.staging(2 * bytes)?, false.into());
        Ok(Resource {
            description,
            vulkan,
            made,
            staging,
            was_used,
            nt_handle: OnceCell::new(),
            variable,
        })
    }

    /// How many memory types suit it.
    pub fn memory_types(&self) -> usize {
        self.made.memory_types
    }

    pub fn allocation_bytes(&self) -> usize {
        self.made.allocation_bytes as usize
    }

    /// The row pitch and the slice pitch for its import.
    pub fn pitches(&self) -> [usize; 2] {
        self.made.pitches
    }

    /// A handle for one import.
    pub fn export(&self) -> Result<Item> {
        let (variable, by) = (Variable::new("handle"), self.description.by);
        trace::statement(|| format!("cl_ulong {variable} = vulkan_export(&{});", self.variable));
        let (Vulkan { instance, device, .. }, memory) = (self.vulkan, self.made.memory);
        let value = if let Some(handle) = self.nt_handle.get() {
            handle.0 as u64
        } else if cfg!(windows) {
            let info = vk::MemoryGetWin32HandleInfoKHR::default().memory(memory);
            let functions = khr::external_memory_win32::Device::new(instance, device);
            // SAFETY: the memory was allocated for this type.
            let handle =
                unsafe { functions.get_memory_win32_handle(&info.handle_type(by.vulkan.value)) };
            let handle = handle.or_error("vkGetMemoryWin32HandleKHR")?;
            if by.opencl.value == CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KHR {
                self.nt_handle.get_or_init(|| NtHandle(handle));
            }
            handle as u64
        } else {
            let info =
                vk::MemoryGetFdInfoKHR::default().memory(memory).handle_type(by.vulkan.value);
            // SAFETY: as above.
            let fd = unsafe {
                khr::external_memory_fd::Device::new(instance, device).get_memory_fd(&info)
            };
            fd.or_error("vkGetMemoryFdKHR")? as u64
        };
        Ok(Spelled(value, variable.to_string()))
    }

    fn bytes(&self) -> usize {
        self.description.layout.rows.bytes()
    }

    /// Submits a copy from the host. The last one must have ended.
    pub fn write(&self, contents: &Host<u8>) -> Result {
        assert_eq!(contents.values().len(), self.bytes());
        trace::statement(|| {
            format!("vulkan_write(&{}, {});", self.variable, contents.view().place())
        });
        // SAFETY: the mapping is twice as long, and no command reads this half now.
        unsafe { self.staging.start.copy_from(contents.values().as_ptr(), self.bytes()) };
        self.copy(true)
    }

    /// Submits a copy to the host. The last one must have ended.
    pub fn start_reading(&self) -> Result {
        trace::statement(|| format!("vulkan_start_reading(&{});", self.variable));
        // SAFETY: this is the mapping's second half, which no command writes now.
        unsafe { self.staging.start.add(self.bytes()).write_bytes(POISON, self.bytes()) };
        self.copy(false)
    }

    /// What that copy has brought, once Vulkan has finished.
    pub fn contents(&self) -> Host<u8> {
        assert!(!self.vulkan.is_busy.get());
        let mut host = Host::new(self.bytes());
        trace::statement(|| {
            format!("vulkan_contents(&{}, {});", self.variable, host.view().place())
        });
        // SAFETY: this is the mapping's second half, and no command is under way.
        let read = unsafe {
            std::slice::from_raw_parts(self.staging.start.add(self.bytes()), self.bytes())
        };
        trace::paused(|| host.write(0, read));
        host
    }

    /// Destroys it and frees its memory, in a reproducer too. Vulkan must have finished.
    pub fn destroy(self) {
        assert!(!self.vulkan.is_busy.get());
        trace::statement(|| format!("vulkan_destroy(&{});", self.variable));
    }

    fn copy(&self, is_write: bool) -> Result {
        let (Vulkan { device, family, .. }, staging) = (self.vulkan, self.staging.buffer);
        let (bytes, general) = (self.bytes() as u64, vk::ImageLayout::GENERAL);
        let offset = if is_write { 0 } else { bytes };
        let is_new = !self.was_used.replace(true);
        self.vulkan.run(|commands| {
            let owner = if is_new { *family } else { vk::QUEUE_FAMILY_EXTERNAL };
            self.transfer_ownership(commands, [owner, *family], is_new);
            // SAFETY: the command buffer is being recorded, and each region lies within its object.
            unsafe {
                match self.made.object {
                    Object::Buffer(buffer) => {
                        let region = vk::BufferCopy::default().dst_offset(offset).size(bytes);
                        let (src, dst) =
                            if is_write { (staging, buffer) } else { (buffer, staging) };
                        device.cmd_copy_buffer(commands, src, dst, &[region]);
                    }
                    Object::Image(image, info) => {
                        let layers = vk::ImageSubresourceLayers::default()
                            .aspect_mask(vk::ImageAspectFlags::COLOR)
                            .layer_count(info.array_layers);
                        let region = vk::BufferImageCopy::default().buffer_offset(offset);
                        let regions = &[region.image_subresource(layers).image_extent(info.extent)];
                        match is_write {
                            true => device.cmd_copy_buffer_to_image(
                                commands, staging, image, general, regions,
                            ),
                            false => device.cmd_copy_image_to_buffer(
                                commands, image, general, staging, regions,
                            ),
                        }
                    }
                }
            }
            self.transfer_ownership(commands, [*family, vk::QUEUE_FAMILY_EXTERNAL], false);
            self.vulkan.barrier(commands, &[], &[]);
        })
    }

    fn transfer_ownership(&self, commands: vk::CommandBuffer, [from, to]: [u32; 2], is_new: bool) {
        let before = vk::AccessFlags::MEMORY_WRITE;
        let after = vk::AccessFlags::MEMORY_READ | before;
        match self.made.object {
            Object::Buffer(buffer) => {
                let barrier = vk::BufferMemoryBarrier::default()
                    .src_access_mask(before)
                    .dst_access_mask(after)
                    .src_queue_family_index(from)
                    .dst_queue_family_index(to);
                self.vulkan.barrier(commands, &[barrier.buffer(buffer).size(vk::WHOLE_SIZE)], &[]);
            }
            Object::Image(image, info) => {
                let range = vk::ImageSubresourceRange::default()
                    .aspect_mask(vk::ImageAspectFlags::COLOR)
                    .level_count(1)
                    .layer_count(info.array_layers);
                let barrier = vk::ImageMemoryBarrier::default()
                    .src_access_mask(before)
                    .dst_access_mask(after)
                    .old_layout(if is_new {
                        vk::ImageLayout::UNDEFINED
                    } else {
                        vk::ImageLayout::GENERAL
                    })
                    .new_layout(vk::ImageLayout::GENERAL)
                    .src_queue_family_index(from)
                    .dst_queue_family_index(to);
                self.vulkan.barrier(
                    commands,
                    &[],
                    &[barrier.image(image).subresource_range(range)],
                );
            }
        }
    }

    /// Wrong data is the OpenCL driver's failure only if Vulkan alone keeps such data.
    pub fn blame(&self, failure: Stop, data: &[u8]) -> Stop {
        let is_kept = trace::paused(|| -> Result<bool> {
            let alone = Resource::new(self.vulkan, self.description)?;
            alone.write(&Host::of(data))?;
            alone.start_reading()?;
            self.vulkan.finish()?;
            Ok(alone.contents().values() == data)
        });
        match is_kept {
            Ok(false) => Stop::Error(format!("Vulkan alone changes the data of {self}")),
            Ok(true) | Err(_) => failure,
        }
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        if !self.vulkan.is_busy.get() {
            // SAFETY: no command uses them.
            unsafe {
                self.vulkan.device.destroy_buffer(self.staging.buffer, None);
                self.vulkan.device.free_memory(self.staging.memory, None);
                self.made.destroy(self.vulkan);
            }
        }
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Layout { kind, format, rows } = self.layout;
        let lengths = rows.size[..self.layout.coordinates()].iter().map(usize::to_string);
        let size = Vec::from_iter(lengths).join(" x ");
        let tiling = if self.is_linear { "linear" } else { "optimal" };
        match self.layout.is_buffer() {
            true => write!(f, "a buffer of {size} bytes")?,
            false => {
                let (kind, order, data_type) =
                    (kind.name, format.order.name, format.data_type.name);
                write!(f, "a {kind} of {size}, {order} {data_type}, with {tiling} tiling")?
            }
        }
        write!(f, ", by {}", self.by.name)
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Exportable { allocation_bytes, memory_type, is_dedicated, pitches, .. } = self.made;
        let dedicated = if is_dedicated { " dedicated" } else { "" };
        let flags = self.vulkan.memory_types[memory_type as usize];
        write!(f, "{} ({allocation_bytes}{dedicated} bytes of ", self.description)?;
        write!(f, "memory type {memory_type} [{flags:?}]")?;
        if pitches != [0; 2] {
            write!(f, ", row pitch {}, slice pitch {}", pitches[0], pitches[1])?;
        }
        f.write_str(")")
    }
}
