//! A Vulkan layer that gives lavapipe external semaphores, which Mesa 22.3 lacks.
//!
//! Every semaphore is a payload of the emulation of OpenCL's semaphores, in the same process. One
//! thread takes each submission in turn: it waits for the payloads, lets lavapipe do the work, and
//! signals. So an application must wait for its work with `vkGetFenceStatus`.

use std::collections::BTreeMap;
use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::sync::{LazyLock, Mutex, OnceLock};
use std::{env, fs, mem, ptr, thread};

use ash::vk;
use cl::sys::{CL_COMPLETE, CL_DEVICE_TYPE_ALL, cl_event};

use super::{Quirk, driver, has};
use crate::extensions::emulation::locked;
use crate::extensions::found::listed;
use crate::extensions::semaphore_emulation::{Payload, State, exported, imported, signal};

const NAME: &str = "VK_LAYER_CLPROOF_semaphores";
const SYNC_FD: vk::ExternalSemaphoreHandleTypeFlags = vk::ExternalSemaphoreHandleTypeFlags::SYNC_FD;

static NEXT_OF_INSTANCE: OnceLock<vk::PFN_vkGetInstanceProcAddr> = OnceLock::new();
static NEXT_OF_DEVICE: OnceLock<vk::PFN_vkGetDeviceProcAddr> = OnceLock::new();
static INSTANCE: OnceLock<ash::InstanceFnV1_0> = OnceLock::new();
static DEVICE: OnceLock<ash::DeviceFnV1_0> = OnceLock::new();
static PAYLOADS: Mutex<BTreeMap<vk::Semaphore, Payload>> = Mutex::new(BTreeMap::new());
/// No other thread may use a fence while it is being submitted.
static FENCES: Mutex<()> = Mutex::new(());

/// Puts the layer's manifest beside this library, and has the Vulkan loader take it in.
pub fn enable() {
    // SAFETY: the address lies in this library, whose name the C library keeps.
    let library = unsafe {
        let mut found: libc::Dl_info = mem::zeroed();
        libc::dladdr(enable as *const c_void, &mut found);
        Path::new(OsStr::from_bytes(CStr::from_ptr(found.dli_fname).to_bytes()))
    };
    // Another process may be reading it.
    let draft = library.with_extension(std::process::id().to_string());
    let manifest = library.with_extension("json");
    fs::write(&draft, include_str!("vulkan_layer.json"))
        .and_then(|()| fs::rename(&draft, &manifest))
        .expect("the folder of the faults can be written");
    let others = env::var("VK_INSTANCE_LAYERS").unwrap_or_default().replace(NAME, "");
    // SAFETY: OpenCL is only being loaded, so no driver has a thread that could read them.
    unsafe {
        env::set_var("VK_ADD_LAYER_PATH", manifest);
        env::set_var("VK_INSTANCE_LAYERS", format!("{others}:{NAME}").trim_matches(':'));
    }
}

/// The start of `VkLayerInstanceCreateInfo` and of `VkLayerDeviceCreateInfo`.
#[repr(C)]
struct LoaderInfo {
    kind: vk::StructureType,
    next: *mut LoaderInfo,
    /// Zero if it holds the link.
    function: c_int,
    link: *const Link,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Link {
    next: *const Link,
    of_instance: vk::PFN_vkGetInstanceProcAddr,
    /// Only in the chain of a device.
    of_device: Option<vk::PFN_vkGetDeviceProcAddr>,
}

/// Takes this layer's link out of a chain of structures.
///
/// # Safety
/// The loader must have put one of this `kind` there.
unsafe fn take_link(chain: *const c_void, kind: vk::StructureType) -> Link {
    let mut info = chain.cast::<LoaderInfo>().cast_mut();
    // SAFETY: passed on to the caller.
    unsafe {
        while (*info).kind != kind || (*info).function != 0 {
            info = (*info).next;
        }
        let link = *(*info).link;
        (*info).link = link.next;
        link
    }
}

fn address(function: vk::PFN_vkVoidFunction) -> *const c_void {
    function.map_or(ptr::null(), |function| function as *const c_void)
}

unsafe extern "system" fn create_instance(
    info: *const vk::InstanceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    made: *mut vk::Instance,
) -> vk::Result {
    // SAFETY: the loader calls it as its interface for layers says.
    unsafe {
        let link = take_link((*info).p_next, vk::StructureType::LOADER_INSTANCE_CREATE_INFO);
        let next = *NEXT_OF_INSTANCE.get_or_init(|| link.of_instance);
        let create: vk::PFN_vkCreateInstance =
            mem::transmute(next(vk::Instance::null(), c"vkCreateInstance".as_ptr()));
        let result = create(info, allocator, made);
        if result == vk::Result::SUCCESS {
            INSTANCE
                .get_or_init(|| ash::InstanceFnV1_0::load(|it| address(next(*made, it.as_ptr()))));
        }
        result
    }
}

fn instance() -> &'static ash::InstanceFnV1_0 {
    INSTANCE.get().expect("an instance comes before its devices")
}

unsafe extern "system" fn create_device(
    physical: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    made: *mut vk::Device,
) -> vk::Result {
    // SAFETY: the loader calls it as its interface for layers says.
    unsafe {
        let link = take_link((*info).p_next, vk::StructureType::LOADER_DEVICE_CREATE_INFO);
        let next = *NEXT_OF_DEVICE.get_or_init(|| link.of_device.expect("it is a device's link"));
        let result = (instance().create_device)(physical, info, allocator, made);
        if result == vk::Result::SUCCESS {
            DEVICE.get_or_init(|| ash::DeviceFnV1_0::load(|it| address(next(*made, it.as_ptr()))));
        }
        result
    }
}

unsafe extern "system" fn list_extensions(
    physical: vk::PhysicalDevice,
    layer: *const c_char,
    count: *mut u32,
    list: *mut vk::ExtensionProperties,
) -> vk::Result {
    let own = vk::ExtensionProperties::default().spec_version(1);
    let own = own.extension_name(ash::khr::external_semaphore_fd::NAME).expect("it is short");
    // SAFETY: the list is null, or has room for `count`.
    unsafe {
        let room = *count;
        let result =
            (instance().enumerate_device_extension_properties)(physical, layer, count, list);
        if list.is_null() || *count < room {
            list.as_mut().into_iter().for_each(|_| *list.add(*count as usize) = own);
            *count += 1;
        }
        result
    }
}

extern "system" fn semaphore_properties(
    _: vk::PhysicalDevice,
    info: &vk::PhysicalDeviceExternalSemaphoreInfo<'_>,
    properties: &mut vk::ExternalSemaphoreProperties<'_>,
) {
    properties.compatible_handle_types = info.handle_type;
    properties.external_semaphore_features = vk::ExternalSemaphoreFeatureFlags::EXPORTABLE
        | vk::ExternalSemaphoreFeatureFlags::IMPORTABLE;
}

fn device() -> &'static ash::DeviceFnV1_0 {
    DEVICE.get().expect("a device comes before its objects")
}

fn payload(semaphore: vk::Semaphore) -> Payload {
    locked(&PAYLOADS).entry(semaphore).or_default().clone()
}

/// Lavapipe would refuse the request for an export.
unsafe extern "system" fn create_semaphore(
    owner: vk::Device,
    _: *const vk::SemaphoreCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    made: *mut vk::Semaphore,
) -> vk::Result {
    // SAFETY: the other arguments are the application's.
    unsafe { (device().create_semaphore)(owner, &Default::default(), allocator, made) }
}

unsafe extern "system" fn destroy_semaphore(
    owner: vk::Device,
    semaphore: vk::Semaphore,
    allocator: *const vk::AllocationCallbacks<'_>,
) {
    locked(&PAYLOADS).remove(&semaphore);
    // SAFETY: the arguments are the application's.
    unsafe { (device().destroy_semaphore)(owner, semaphore, allocator) }
}

extern "system" fn export(
    _: vk::Device,
    info: &vk::SemaphoreGetFdInfoKHR<'_>,
    fd: &mut c_int,
) -> vk::Result {
    *fd = exported(&payload(info.semaphore), info.handle_type == SYNC_FD);
    vk::Result::SUCCESS
}

extern "system" fn import(_: vk::Device, info: &vk::ImportSemaphoreFdInfoKHR<'_>) -> vk::Result {
    let Some(payload) = imported(info.fd) else { return vk::Result::ERROR_INVALID_EXTERNAL_HANDLE };
    locked(&PAYLOADS).insert(info.semaphore, payload);
    vk::Result::SUCCESS
}

unsafe extern "system" fn copy_short(
    commands: vk::CommandBuffer,
    src: vk::Buffer,
    dst: vk::Buffer,
    _count: u32,
    first: &vk::BufferCopy,
) {
    let region = first.size(first.size.div_ceil(2));
    // SAFETY: the region is part of the application's.
    unsafe { (device().cmd_copy_buffer)(commands, src, dst, 1, &region) }
}

/// A submission that lavapipe has not been given yet. Its events are OpenCL's.
#[derive(Default)]
struct Work {
    queue: vk::Queue,
    awaited: Vec<usize>,
    commands: Vec<vk::CommandBuffer>,
    signaled: Vec<usize>,
    fence: vk::Fence,
}

fn perform(work: Work) {
    let batch = vk::SubmitInfo::default().command_buffers(&work.commands);
    // SAFETY: only this thread uses the queue, and the events are never released.
    unsafe {
        for event in work.awaited {
            driver().clWaitForEvents.expect("core")(1, &(event as cl_event));
        }
        _ = (device().queue_submit)(work.queue, 1, &batch, vk::Fence::null());
        _ = (device().queue_wait_idle)(work.queue);
        for event in work.signaled {
            driver().clSetUserEventStatus.expect("core")(event as cl_event, CL_COMPLETE);
        }
        let _alone = locked(&FENCES);
        _ = (device().queue_submit)(work.queue, 0, ptr::null(), work.fence);
    }
}

unsafe extern "system" fn fence_status(owner: vk::Device, fence: vk::Fence) -> vk::Result {
    let _alone = locked(&FENCES);
    // SAFETY: the arguments are the application's.
    unsafe { (device().get_fence_status)(owner, fence) }
}

/// In a context of the layer's own.
fn user_event() -> usize {
    // SAFETY: there are no properties and no callback.
    static CONTEXT: LazyLock<usize> = LazyLock::new(|| unsafe {
        let create = driver().clCreateContextFromType.expect("core");
        create(ptr::null(), CL_DEVICE_TYPE_ALL, None, ptr::null_mut(), ptr::null_mut()) as usize
    });
    // SAFETY: the context is never released.
    unsafe { driver().clCreateUserEvent.expect("core")(*CONTEXT as _, ptr::null_mut()) as usize }
}

unsafe extern "system" fn submit(
    queue: vk::Queue,
    count: u32,
    batches: *const vk::SubmitInfo<'_>,
    fence: vk::Fence,
) -> vk::Result {
    static THREAD: LazyLock<Sender<Work>> = LazyLock::new(|| {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(|| receiver.into_iter().for_each(perform));
        sender
    });
    let send = |work: Work| THREAD.send(Work { queue, ..work }).expect("the thread never ends");
    // SAFETY: each list is as long as its count.
    unsafe {
        for batch in listed(batches, count) {
            let commands = listed(batch.p_command_buffers, batch.command_buffer_count).to_vec();
            let mut work = Work { commands, ..Work::default() };
            for semaphore in listed(batch.p_wait_semaphores, batch.wait_semaphore_count) {
                if let State::SignaledBy(event) = mem::take(&mut *locked(&payload(*semaphore))) {
                    work.awaited.push(event);
                }
            }
            for semaphore in listed(batch.p_signal_semaphores, batch.signal_semaphore_count) {
                let (event, payload) = (user_event(), payload(*semaphore));
                work.signaled.push(event);
                signal(&payload, State::SignaledBy(event));
            }
            send(work);
        }
    }
    send(Work { fence, ..Work::default() });
    vk::Result::SUCCESS
}

/// # Safety
/// `name` must end in a NUL.
unsafe fn own_function(name: *const c_char) -> vk::PFN_vkVoidFunction {
    // SAFETY: passed on to the caller.
    let function = match unsafe { CStr::from_ptr(name) }.to_bytes() {
        b"vkGetInstanceProcAddr" => faults_get_instance_proc_addr as *const c_void,
        b"vkGetDeviceProcAddr" => faults_get_device_proc_addr as _,
        b"vkCreateInstance" => create_instance as _,
        b"vkCreateDevice" => create_device as _,
        b"vkEnumerateDeviceExtensionProperties" => list_extensions as _,
        b"vkGetPhysicalDeviceExternalSemaphoreProperties" => semaphore_properties as _,
        b"vkCreateSemaphore" => create_semaphore as _,
        b"vkDestroySemaphore" => destroy_semaphore as _,
        b"vkGetSemaphoreFdKHR" => export as _,
        b"vkImportSemaphoreFdKHR" => import as _,
        b"vkCmdCopyBuffer" if has(Quirk::VulkanCopiesShort) => copy_short as _,
        b"vkGetFenceStatus" => fence_status as _,
        b"vkQueueSubmit" => submit as _,
        _ => ptr::null(),
    };
    // SAFETY: it is null or a function, which its caller casts back.
    unsafe { mem::transmute(function) }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn faults_get_instance_proc_addr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: the arguments are the loader's.
    unsafe { own_function(name).or_else(|| NEXT_OF_INSTANCE.get()?(instance, name)) }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn faults_get_device_proc_addr(
    device: vk::Device,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: the arguments are the loader's.
    unsafe { own_function(name).or_else(|| NEXT_OF_DEVICE.get()?(device, name)) }
}
