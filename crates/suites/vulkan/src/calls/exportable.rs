//! Makes a buffer or an image, and memory for it that can be exported.

use ash::vk;
use harness::cl::sys::*;
use harness::{Result, Stop};

use super::{Description, Outcome, Vulkan};
use crate::formats::in_vulkan;

#[derive(Clone, Copy)]
pub enum Object {
    Buffer(vk::Buffer),
    Image(vk::Image, vk::ImageCreateInfo<'static>),
}

pub struct Exportable {
    pub object: Object,
    pub memory: vk::DeviceMemory,
    pub allocation_bytes: u64,
    /// Its index.
    pub memory_type: u32,
    /// How many suit the object.
    pub memory_types: usize,
    pub is_dedicated: bool,
    /// Zero unless it is a linear image that has them.
    pub pitches: [usize; 2],
}

fn lack(description: Description) -> Stop {
    Stop::Skip(format!("the Vulkan device lacks the export of {description}"))
}

fn is_exportable(properties: vk::ExternalMemoryProperties) -> bool {
    properties.external_memory_features.contains(vk::ExternalMemoryFeatureFlags::EXPORTABLE)
}

fn buffer(
    vulkan: &Vulkan,
    description: Description,
) -> Result<(Object, vk::ExternalMemoryProperties)> {
    use vk::BufferUsageFlags as Usage;
    let usage = Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::STORAGE_BUFFER;
    let (by, mut answer) = (description.by.vulkan.value, vk::ExternalBufferProperties::default());
    let question = vk::PhysicalDeviceExternalBufferInfo::default().usage(usage).handle_type(by);
    let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(by);
    let size = description.layout.rows.bytes() as u64;
    let info = vk::BufferCreateInfo::default().size(size).usage(usage).push_next(&mut external);
    let Vulkan { instance, physical, device, .. } = vulkan;
    // SAFETY: each structure outlives its call, and the device has said that it has such buffers.
    unsafe {
        instance.get_physical_device_external_buffer_properties(*physical, &question, &mut answer);
        if !is_exportable(answer.external_memory_properties) {
            return Err(lack(description));
        }
        let buffer = device.create_buffer(&info, None).or_error("vkCreateBuffer")?;
        Ok((Object::Buffer(buffer), answer.external_memory_properties))
    }
}

/// `None` unless the device can export such an image.
fn image_properties(
    vulkan: &Vulkan,
    info: vk::ImageCreateInfo<'_>,
    by: vk::ExternalMemoryHandleTypeFlags,
) -> Result<Option<vk::ExternalMemoryProperties>> {
    let mut handle = vk::PhysicalDeviceExternalImageFormatInfo::default().handle_type(by);
    let question = vk::PhysicalDeviceImageFormatInfo2::default()
        .format(info.format)
        .ty(info.image_type)
        .tiling(info.tiling)
        .usage(info.usage)
        .push_next(&mut handle);
    let mut external = vk::ExternalImageFormatProperties::default();
    let mut answer = vk::ImageFormatProperties2::default().push_next(&mut external);
    let Vulkan { instance, physical, .. } = vulkan;
    // SAFETY: each structure outlives the call.
    match unsafe {
        instance.get_physical_device_image_format_properties2(*physical, &question, &mut answer)
    } {
        Err(vk::Result::ERROR_FORMAT_NOT_SUPPORTED) => return Ok(None),
        asked => asked.or_error("vkGetPhysicalDeviceImageFormatProperties2")?,
    }
    let vk::ImageFormatProperties { max_extent: most, max_array_layers, .. } =
        answer.image_format_properties;
    let vk::Extent3D { width, height, depth } = info.extent;
    let fits = width <= most.width && height <= most.height && depth <= most.depth;
    let properties = external.external_memory_properties;
    Ok((fits && info.array_layers <= max_array_layers && is_exportable(properties))
        .then_some(properties))
}

fn image(
    vulkan: &Vulkan,
    description: Description,
) -> Result<(Object, vk::ExternalMemoryProperties)> {
    use vk::ImageUsageFlags as Usage;
    let Description { layout, by, is_linear, .. } = description;
    let [width, height, depth, layers] = layout.image_sizes().map(|it| it.1.max(1) as u32);
    let info = vk::ImageCreateInfo::default()
        .image_type(match layout.kind.value {
            CL_MEM_OBJECT_IMAGE1D | CL_MEM_OBJECT_IMAGE1D_ARRAY => vk::ImageType::TYPE_1D,
            CL_MEM_OBJECT_IMAGE3D => vk::ImageType::TYPE_3D,
            _ => vk::ImageType::TYPE_2D,
        })
        .format(in_vulkan(layout.format).value)
        .extent(vk::Extent3D { width, height, depth })
        .mip_levels(1)
        .array_layers(layers)
        .samples(vk::SampleCountFlags::TYPE_1)
        .tiling(if is_linear { vk::ImageTiling::LINEAR } else { vk::ImageTiling::OPTIMAL });
    // Only copies are made, but the usage should say what OpenCL's kernels will do.
    for more in [Usage::SAMPLED | Usage::STORAGE, Usage::SAMPLED] {
        let info = info.usage(Usage::TRANSFER_SRC | Usage::TRANSFER_DST | more);
        if let Some(properties) = image_properties(vulkan, info, by.vulkan.value)? {
            let mut external =
                vk::ExternalMemoryImageCreateInfo::default().handle_types(by.vulkan.value);
            // SAFETY: the structures outlive the call, and the device has such images.
            let image = unsafe { vulkan.device.create_image(&info.push_next(&mut external), None) };
            return Ok((Object::Image(image.or_error("vkCreateImage")?, info), properties));
        }
    }
    Err(lack(description))
}

/// `None` if a `cl_image_desc` cannot say where the rows lie.
fn pitches(vulkan: &Vulkan, object: Object, description: Description) -> Option<[usize; 2]> {
    let (Object::Image(image, info), true) = (object, description.is_linear) else {
        return Some([0; 2]);
    };
    let first = vk::ImageSubresource::default().aspect_mask(vk::ImageAspectFlags::COLOR);
    // SAFETY: the image is linear.
    let found = unsafe { vulkan.device.get_image_subresource_layout(image, first) };
    let rows = description.layout.rows;
    let row = (found.row_pitch as usize).max(rows.row_bytes());
    let slice = match () {
        () if info.array_layers > 1 => found.array_pitch as usize,
        () if info.image_type == vk::ImageType::TYPE_3D => found.depth_pitch as usize,
        () => 0,
    };
    let can_be_said = row.is_multiple_of(rows.pixel_bytes) && slice.is_multiple_of(row);
    (found.offset == 0 && can_be_said).then_some([row, slice])
}

/// The indices of the memory types among `bits`, with those that are local to the device first.
fn suitable_types(vulkan: &Vulkan, bits: u32) -> Vec<usize> {
    use vk::MemoryPropertyFlags as Flags;
    // The other flags need features of their own.
    let plain =
        Flags::DEVICE_LOCAL | Flags::HOST_VISIBLE | Flags::HOST_COHERENT | Flags::HOST_CACHED;
    let all = &vulkan.memory_types;
    let mut indices =
        Vec::from_iter((0..all.len()).filter(|it| bits >> it & 1 == 1 && plain.contains(all[*it])));
    indices.sort_by_key(|it| !all[*it].contains(Flags::DEVICE_LOCAL));
    indices
}

impl Exportable {
    pub fn new(vulkan: &Vulkan, description: Description) -> Result<Exportable> {
        let make = if description.layout.is_buffer() { buffer } else { image };
        let (device, (object, properties)) = (&vulkan.device, make(vulkan, description)?);
        let mut dedication = vk::MemoryDedicatedRequirements::default();
        let mut needs = vk::MemoryRequirements2::default().push_next(&mut dedication);
        let mut owner = vk::MemoryDedicatedAllocateInfo::default();
        // SAFETY: each structure outlives its call.
        unsafe {
            match object {
                Object::Buffer(buffer) => {
                    owner.buffer = buffer;
                    let info = vk::BufferMemoryRequirementsInfo2::default().buffer(buffer);
                    device.get_buffer_memory_requirements2(&info, &mut needs)
                }
                Object::Image(image, _) => {
                    owner.image = image;
                    let info = vk::ImageMemoryRequirementsInfo2::default().image(image);
                    device.get_image_memory_requirements2(&info, &mut needs)
                }
            }
        }
        let vk::MemoryRequirements { size, memory_type_bits, .. } = needs.memory_requirements;
        let types = suitable_types(vulkan, memory_type_bits);
        let memory_type =
            *types.get(description.memory_type).ok_or_else(|| lack(description))? as u32;
        let is_dedicated = dedication.requires_dedicated_allocation == vk::TRUE
            || (properties.external_memory_features)
                .contains(vk::ExternalMemoryFeatureFlags::DEDICATED_ONLY);
        let pitches = pitches(vulkan, object, description).ok_or_else(|| {
            Stop::Skip(format!("no cl_image_desc can hold Vulkan's pitches for {description}"))
        })?;

        let mut export =
            vk::ExportMemoryAllocateInfo::default().handle_types(description.by.vulkan.value);
        let info =
            vk::MemoryAllocateInfo::default().allocation_size(size).memory_type_index(memory_type);
        let info = if is_dedicated { info.push_next(&mut owner) } else { info };
        // SAFETY: the structures outlive the call, and the memory suits the object.
        let memory = unsafe {
            let call = format!("vkAllocateMemory of type {memory_type} for {description}");
            let memory =
                device.allocate_memory(&info.push_next(&mut export), None).or_error(&call)?;
            match object {
                Object::Buffer(it) => {
                    device.bind_buffer_memory(it, memory, 0).or_error("vkBindBufferMemory")
                }
                Object::Image(it, _) => {
                    device.bind_image_memory(it, memory, 0).or_error("vkBindImageMemory")
                }
            }?;
            memory
        };
        let (allocation_bytes, memory_types) = (size, types.len());
        Ok(Exportable {
            object,
            memory,
            allocation_bytes,
            memory_type,
            memory_types,
            is_dedicated,
            pitches,
        })
    }

    /// The fields of a `vulkan_resource_t` that hold the choices made here.
    pub fn spell(&self) -> String {
        let (memory_type, is_dedicated) = (self.memory_type, u8::from(self.is_dedicated));
        let memory = format!(".memory_type = {memory_type}, .is_dedicated = {is_dedicated}");
        let Object::Image(_, info) = self.object else { return memory };
        let vk::ImageCreateInfo { format, tiling, array_layers, .. } = info;
        let (dimensions, usage) = (info.image_type.as_raw() + 1, info.usage.as_raw());
        let vk::Extent3D { width, height, depth } = info.extent;
        format!(
            "{memory}, .type = VK_IMAGE_TYPE_{dimensions}D, .format = VK_FORMAT_{format:?},\n        \
             .extent = {{{width}, {height}, {depth}}}, .layers = {array_layers}, \
             .tiling = VK_IMAGE_TILING_{tiling:?}, .usage = {usage:#x}"
        )
    }

    /// # Safety
    /// No command may use it, now or later.
    pub unsafe fn destroy(&self, vulkan: &Vulkan) {
        // SAFETY: passed on to the caller.
        unsafe {
            match self.object {
                Object::Buffer(buffer) => vulkan.device.destroy_buffer(buffer, None),
                Object::Image(image, _) => vulkan.device.destroy_image(image, None),
            }
            vulkan.device.free_memory(self.memory, None);
        }
    }
}
