//! The emulation's own Vulkan device, through which it maps the memory behind a file descriptor.

use std::ffi::c_int;
use std::sync::OnceLock;

use ash::vk;

pub struct Lavapipe {
    pub device_uuid: [u8; vk::UUID_SIZE],
    pub driver_uuid: [u8; vk::UUID_SIZE],
    device: ash::Device,
    _entry: ash::Entry,
}

/// Imported memory, and its address.
pub struct Mapping {
    memory: vk::DeviceMemory,
    pub start: usize,
}

pub fn get() -> &'static Lavapipe {
    static LAVAPIPE: OnceLock<Lavapipe> = OnceLock::new();
    LAVAPIPE.get_or_init(|| open().expect("lavapipe, of Mesa's Vulkan drivers, is installed"))
}

fn open() -> Option<Lavapipe> {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let extensions = [ash::khr::external_memory_fd::NAME.as_ptr()];
    // SAFETY: each structure outlives its call, and nothing is ever destroyed.
    unsafe {
        let entry = ash::Entry::load().ok()?;
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        let instance = entry.create_instance(&info, None).ok()?;
        let physical = instance.enumerate_physical_devices().ok()?.into_iter().find(|it| {
            instance.get_physical_device_properties(*it).vendor_id
                == vk::VendorId::MESA.as_raw() as u32
        })?;
        let mut ids = vk::PhysicalDeviceIDProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut ids);
        instance.get_physical_device_properties2(physical, &mut properties);
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions);
        let device = instance.create_device(physical, &info, None).ok()?;
        let (device_uuid, driver_uuid) = (ids.device_uuid, ids.driver_uuid);
        Some(Lavapipe { device_uuid, driver_uuid, device, _entry: entry })
    }
}

impl Mapping {
    /// Takes over `fd`. `None` unless it stands for at least so many `bytes`.
    pub fn of(fd: c_int, bytes: usize) -> Option<Mapping> {
        let device = &get().device;
        let mut import = vk::ImportMemoryFdInfoKHR::default()
            .handle_type(vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD)
            .fd(fd);
        let info = vk::MemoryAllocateInfo::default().allocation_size(bytes as u64);
        // SAFETY: lavapipe judges the descriptor. Its one memory type is visible to the host.
        unsafe {
            let memory = device.allocate_memory(&info.push_next(&mut import), None).ok()?;
            let start = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()).ok()?;
            Some(Mapping { memory, start: start as usize })
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the memory is ours, and no command of Vulkan's uses it.
        unsafe { get().device.free_memory(self.memory, None) }
    }
}
