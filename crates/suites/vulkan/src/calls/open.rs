//! Finds the Vulkan device that has the UUID of the device under test.

use std::cell::OnceCell;

use ash::vk;
use fixtures::arguments::declared;
use harness::cl::sys::*;
use harness::cl::{Info, named, trace};
use harness::{Result, Stop, Test};

use super::{Outcome, Vulkan};
use crate::handles::{MEMORY_HANDLES, SEMAPHORE_HANDLES};

type Uuid = [u8; vk::UUID_SIZE];

thread_local! {
    /// A process tests one device.
    static OPENED: OnceCell<Result<&'static Vulkan>> = const { OnceCell::new() };
}

impl Vulkan {
    /// Skips without Vulkan, or without such a device.
    pub fn of(t: &Test<'_>) -> Result<&'static Vulkan> {
        let ask = |query| trace::unless_at_fault(|| t.device.get::<Uuid>(declared(query)));
        let uuids = [ask(named!(CL_DEVICE_UUID_KHR))?, ask(named!(CL_DRIVER_UUID_KHR))?];
        let vulkan =
            OPENED.with(|it| it.get_or_init(|| Ok(Box::leak(open(uuids)?.into()))).clone())?;
        trace::declaration(include_str!("vulkan.c"));
        Ok(vulkan)
    }
}

/// Whether the machine has a driver for Vulkan 1.1, for whichever device.
pub fn has_vulkan() -> bool {
    // SAFETY: nothing has been made from the instance.
    instance().map(|it| unsafe { it.destroy_instance(None) }).is_ok()
}

fn hex(uuid: Uuid) -> String {
    format!("{:032x}", u128::from_be_bytes(uuid))
}

fn instance() -> Result<ash::Instance> {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
    // SAFETY: the loader is never unloaded, and the structures outlive the call.
    let made = unsafe {
        let lack = |error| Stop::Skip(format!("the Vulkan loader cannot be had: {error}"));
        let entry = Box::leak(Box::new(ash::Entry::load().map_err(lack)?));
        entry.create_instance(
            &vk::InstanceCreateInfo::default().application_info(&application),
            None,
        )
    };
    match made {
        Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => {
            Err(Stop::Skip("the machine has no driver for Vulkan 1.1".into()))
        }
        made => made.or_error("vkCreateInstance"),
    }
}

/// Of several drivers for the device, takes the one whose UUID matches too.
fn choose(instance: &ash::Instance, [device, driver]: [Uuid; 2]) -> Result<vk::PhysicalDevice> {
    let (mut matching, mut others) = (Vec::new(), Vec::new());
    // SAFETY: the instance is alive.
    let listed = match unsafe { instance.enumerate_physical_devices() } {
        // The loader says this when no driver finds its hardware.
        Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
        listed => listed.or_error("vkEnumeratePhysicalDevices")?,
    };
    for physical in listed {
        let mut ids = vk::PhysicalDeviceIDProperties::default();
        // SAFETY: the second query is made only of a device that has it.
        let properties = unsafe {
            let properties = instance.get_physical_device_properties(physical);
            if properties.api_version >= vk::API_VERSION_1_1 {
                let mut more = vk::PhysicalDeviceProperties2::default().push_next(&mut ids);
                instance.get_physical_device_properties2(physical, &mut more);
            }
            properties
        };
        let name = properties.device_name_as_c_str().unwrap_or_default();
        match properties.api_version >= vk::API_VERSION_1_1 && ids.device_uuid == device {
            true => matching.push((ids.driver_uuid != driver, physical)),
            false => others.push(format!("{name:?} ({})", hex(ids.device_uuid))),
        }
    }
    matching.iter().min_by_key(|it| it.0).map(|it| it.1).ok_or_else(|| {
        let others = if others.is_empty() { "none".into() } else { others.join(", ") };
        Stop::Skip(format!("no device of Vulkan 1.1 has the UUID {}; it has {others}", hex(device)))
    })
}

fn open(uuids: [Uuid; 2]) -> Result<Vulkan> {
    let instance = instance()?;
    let physical = choose(&instance, uuids)?;
    let mut extensions = Vec::from_iter(MEMORY_HANDLES.map(|it| it.vulkan_extension));
    extensions.extend(SEMAPHORE_HANDLES.map(|it| it.vulkan_extension));
    extensions.dedup();
    // SAFETY: each structure outlives its call, and the objects are never destroyed.
    unsafe {
        let listed = instance.enumerate_device_extension_properties(physical);
        let listed = listed.or_error("vkEnumerateDeviceExtensionProperties")?;
        extensions.retain(|name| listed.iter().any(|it| it.extension_name_as_c_str() == Ok(name)));
        let families = instance.get_physical_device_queue_family_properties(physical);
        let family =
            families.iter().position(|it| it.queue_flags.contains(vk::QueueFlags::COMPUTE));
        let lack = || Stop::Skip("the Vulkan device lacks a queue for compute work".into());
        let family = family.ok_or_else(lack)? as u32;

        let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(family);
        let queues = [queue.queue_priorities(&[1.0])];
        let names = Vec::from_iter(extensions.iter().map(|name| name.as_ptr()));
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
        let device = instance.create_device(physical, &info.enabled_extension_names(&names), None);
        let device = device.or_error("vkCreateDevice")?;
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
        let memory = instance.get_physical_device_memory_properties(physical);
        Ok(Vulkan {
            pool: device.create_command_pool(&info, None).or_error("vkCreateCommandPool")?,
            queue: device.get_device_queue(family, 0),
            memory_types: memory
                .memory_types_as_slice()
                .iter()
                .map(|it| it.property_flags)
                .collect(),
            instance,
            physical,
            device,
            extensions,
            family,
            submitted: Default::default(),
            is_busy: false.into(),
            ballast: None.into(),
        })
    }
}
