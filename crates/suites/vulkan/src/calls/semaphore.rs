//! A binary semaphore of Vulkan's that is exported or imported.

use std::cell::OnceCell;

use ash::{khr, vk};
use fixtures::properties::Item;
use harness::Result;
use harness::cl::arg::Spelled;
use harness::cl::trace::{self, Variable};

use super::{NtHandle, Outcome, Vulkan};
use crate::handles::SemaphoreHandle;

pub struct VulkanSemaphore {
    vulkan: &'static Vulkan,
    by: SemaphoreHandle,
    semaphore: vk::Semaphore,
    nt_handle: OnceCell<NtHandle>,
    variable: Variable,
}

impl Vulkan {
    fn can(&self, by: SemaphoreHandle, feature: vk::ExternalSemaphoreFeatureFlags) -> bool {
        let question =
            vk::PhysicalDeviceExternalSemaphoreInfo::default().handle_type(by.vulkan.value);
        let mut answer = vk::ExternalSemaphoreProperties::default();
        if self.has_extension(by.vulkan_extension) {
            let Vulkan { instance, physical, .. } = self;
            // SAFETY: both structures outlive the call.
            unsafe {
                instance.get_physical_device_external_semaphore_properties(
                    *physical,
                    &question,
                    &mut answer,
                )
            };
        }
        answer.external_semaphore_features.contains(feature)
    }

    pub fn exports(&self, by: SemaphoreHandle) -> bool {
        self.can(by, vk::ExternalSemaphoreFeatureFlags::EXPORTABLE)
    }

    pub fn imports(&self, by: SemaphoreHandle) -> bool {
        self.can(by, vk::ExternalSemaphoreFeatureFlags::IMPORTABLE)
    }
}

impl VulkanSemaphore {
    pub fn new(vulkan: &'static Vulkan, by: SemaphoreHandle, is_exported: bool) -> Result<Self> {
        let variable = Variable::new("vulkan_semaphore");
        let exported = if is_exported { by.vulkan.name } else { "0" };
        trace::statement(|| {
            format!("VkSemaphore {variable} = vulkan_create_semaphore({exported});")
        });
        let mut export = vk::ExportSemaphoreCreateInfo::default().handle_types(by.vulkan.value);
        let info = vk::SemaphoreCreateInfo::default();
        let info = if is_exported { info.push_next(&mut export) } else { info };
        // SAFETY: the structures outlive the call.
        let semaphore =
            unsafe { vulkan.device.create_semaphore(&info, None) }.or_error("vkCreateSemaphore")?;
        Ok(VulkanSemaphore { vulkan, by, semaphore, nt_handle: OnceCell::new(), variable })
    }

    /// A sync fd needs a signal that has been submitted. Any other type is exported only once.
    pub fn export(&self) -> Result<Item> {
        let (variable, by) = (Variable::new("handle"), self.by.vulkan);
        trace::statement(|| {
            format!(
                "cl_ulong {variable} = vulkan_export_semaphore({}, {});",
                self.variable, by.name
            )
        });
        let Vulkan { instance, device, .. } = self.vulkan;
        let value = if cfg!(windows) {
            let info = vk::SemaphoreGetWin32HandleInfoKHR::default().semaphore(self.semaphore);
            let functions = khr::external_semaphore_win32::Device::new(instance, device);
            // SAFETY: the semaphore was made for this type.
            let handle =
                unsafe { functions.get_semaphore_win32_handle(&info.handle_type(by.value)) };
            self.own(handle.or_error("vkGetSemaphoreWin32HandleKHR")?) as u64
        } else {
            let info = vk::SemaphoreGetFdInfoKHR::default().semaphore(self.semaphore);
            let functions = khr::external_semaphore_fd::Device::new(instance, device);
            // SAFETY: as above.
            let fd = unsafe { functions.get_semaphore_fd(&info.handle_type(by.value)) };
            fd.or_error("vkGetSemaphoreFdKHR")? as u64
        };
        Ok(Spelled(value, variable.to_string()))
    }

    /// Gives it the payload of a handle that OpenCL has exported. Says whether Vulkan takes that
    /// for a handle, and gives the same in C.
    pub fn import(&self, handle: &Item) -> Result<(bool, String)> {
        let (variable, by) = (Variable::new("taken"), self.by.vulkan);
        trace::statement(|| {
            let (semaphore, by, handle) = (self.variable, by.name, &handle.1);
            format!("int {variable} = vulkan_import_semaphore({semaphore}, {by}, {handle});")
        });
        let Vulkan { instance, device, .. } = self.vulkan;
        let imported = if cfg!(windows) {
            let info = vk::ImportSemaphoreWin32HandleInfoKHR::default().semaphore(self.semaphore);
            let info = info.handle_type(by.value).handle(self.own(handle.0 as vk::HANDLE));
            let functions = khr::external_semaphore_win32::Device::new(instance, device);
            // SAFETY: no command uses the semaphore, and Vulkan judges the handle.
            unsafe { functions.import_semaphore_win32_handle(&info) }
        } else {
            let mut info = vk::ImportSemaphoreFdInfoKHR::default().semaphore(self.semaphore);
            if self.by.opencl.is_sync_fd() {
                info.flags = vk::SemaphoreImportFlags::TEMPORARY;
            }
            let functions = khr::external_semaphore_fd::Device::new(instance, device);
            // SAFETY: as above.
            unsafe {
                functions.import_semaphore_fd(&info.handle_type(by.value).fd(handle.0 as i32))
            }
        };
        let is_refused = imported == Err(vk::Result::ERROR_INVALID_EXTERNAL_HANDLE);
        if !is_refused {
            imported.or_error("the import of a semaphore")?;
        }
        Ok((!is_refused, variable.to_string()))
    }

    /// Sees to it that an NT handle is closed.
    fn own(&self, handle: vk::HANDLE) -> vk::HANDLE {
        if self.by.vulkan.value == vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_WIN32 {
            self.nt_handle.get_or_init(|| NtHandle(handle));
        }
        handle
    }

    /// Submits a signal, which follows all earlier work.
    pub fn signal(&self) -> Result {
        trace::statement(|| format!("vulkan_signal({});", self.variable));
        let semaphores = [self.semaphore];
        self.vulkan
            .submit(vk::SubmitInfo::default().signal_semaphores(&semaphores), vk::Fence::null())
    }

    /// Submits a wait, which all later work follows.
    pub fn wait(&self) -> Result {
        trace::statement(|| format!("vulkan_wait({});", self.variable));
        let (semaphores, stages) = ([self.semaphore], [vk::PipelineStageFlags::ALL_COMMANDS]);
        let batch =
            vk::SubmitInfo::default().wait_semaphores(&semaphores).wait_dst_stage_mask(&stages);
        self.vulkan.submit(batch, vk::Fence::null())
    }
}

impl Drop for VulkanSemaphore {
    fn drop(&mut self) {
        if !self.vulkan.is_busy.get() {
            // SAFETY: no command uses it.
            unsafe { self.vulkan.device.destroy_semaphore(self.semaphore, None) };
        }
    }
}
