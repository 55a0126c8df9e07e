//! Faults in sharing with Vulkan, each a quirk of an emulation of external memory over lavapipe.

mod commands;
mod import;
mod lavapipe;
mod vulkan_layer;

use std::ffi::c_void;
use std::sync::OnceLock;

use cl::Table;
use cl::sys::*;

use super::emulation::{list_extensions, report_command_types};
use super::found::answer;
use super::semaphore_emulation as semaphores;
use crate::Fault;
use crate::intercept::intercept;
use crate::trial::{Intel, on};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Quirk {
    BuffersAreNotCopied,
    CommandsBlock,
    UuidIsItsOwn,
    LayoutIsUnstated,
    LayoutIsItsOwn,
    AcquireCopiesOnce,
    ReleaseDropsTail,
    RowPitchIsIgnored,
    SlicePitchIsIgnored,
    PixelsHaveFourBytesAtMost,
    WriteOnlyIsNotAcquired,
    ReadOnlyIsNotReleased,
    OnlyFirstIsReleased,
    ImportsAreOneObject,
    DeletionClearsPayload,
    ReleaseDropsItsList,
    EmptyListIsRefused,
    ReleaseHasTypeOfAcquire,
    PropertiesLoseDevices,
    LinearListHasDmaBuf,
    AllocHostPtrIsTaken,
    LastHandleCounts,
    OrdinaryObjectsAreSkipped,
    VulkanCopiesShort,
}

use Quirk::*;

const SOUND: &str = "has_external_memory";
const WITH_SEMAPHORES: &str = "has_semaphores,has_external_memory";

macro_rules! quirk {
    ($kind:ident $name:literal, $quirk:ident, $cases:literal $(, $more:ident)?) => {
        Fault::$kind($name, |table, _| emulate(table, Some($quirk)))
            .tried(&[on(Intel, $cases).against(SOUND)$(.$more())?])
    };
}

macro_rules! semaphore_quirk {
    ($kind:ident $name:literal, $quirk:ident, $cases:literal $(, $more:ident)?) => {
        Fault::$kind($name, |table, _| {
            semaphores::emulate(table, Some(semaphores::Quirk::$quirk));
            emulate(table, None);
        })
        .tried(&[on(Intel, $cases).against(WITH_SEMAPHORES)$(.$more())?])
    };
}

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    Fault::oddity(SOUND, |table, _| emulate(table, None)).tried(&[
        on(Intel, "vulkan").beside("has_semaphores"),
        on(Intel, "vulkan.fence"),
    ]),
    quirk!(oddity "imported_buffers_are_not_copied", BuffersAreNotCopied,
        "vulkan.data.buffer* vulkan.fence.buffer vulkan.lifetime"),
    quirk!(oddity "external_commands_block", CommandsBlock, "vulkan.command vulkan.fence.buffer"),
    Fault::oddity("imported_layout_is_unstated", |table, _| emulate(table, Some(LayoutIsUnstated)))
        .tried(&[on(Intel, "vulkan.data.image* vulkan.query").against(SOUND).changing("vulkan.query.formats")]),
    quirk!(oddity "imported_layout_is_its_own", LayoutIsItsOwn,
        "vulkan.data.image* vulkan.info vulkan.image_error"),
    Fault::oddity("unknown_to_vulkan", |table, _| emulate(table, Some(UuidIsItsOwn)))
        .tried(&[on(Intel, "vulkan.info vulkan.query").against(SOUND).changing("vulkan.info")]),
    Fault::mishap("vulkan_copies_short", |table, _| emulate(table, Some(VulkanCopiesShort))),
    semaphore_quirk!(oddity "signal_for_vulkan_blocks", SignalBlocks,
        "vulkan.order vulkan.semaphore.buffer.one_queue"),
    quirk!(bug "external_acquire_copies_once", AcquireCopiesOnce, "vulkan.fence.buffer.one_queue", short),
    quirk!(bug "external_release_drops_tail", ReleaseDropsTail, "vulkan.data.buffer"),
    quirk!(bug "import_ignores_row_pitch", RowPitchIsIgnored, "vulkan.data.image2d"),
    quirk!(bug "import_ignores_slice_pitch", SlicePitchIsIgnored, "vulkan.data.image3d vulkan.data.image2d_array"),
    quirk!(bug "imported_pixels_have_four_bytes", PixelsHaveFourBytesAtMost, "vulkan.format.r32*_uint"),
    quirk!(bug "write_only_import_is_not_acquired", WriteOnlyIsNotAcquired, "vulkan.data.*_write_only"),
    quirk!(bug "read_only_import_is_not_released", ReadOnlyIsNotReleased, "vulkan.data.*_read_only"),
    quirk!(bug "only_first_import_is_released", OnlyFirstIsReleased, "vulkan.fence.image2d.one_queue"),
    quirk!(bug "imports_are_one_object", ImportsAreOneObject, "vulkan.info.distinct"),
    quirk!(bug "deleted_import_is_cleared", DeletionClearsPayload, "vulkan.lifetime"),
    quirk!(bug "external_release_drops_its_list", ReleaseDropsItsList, "vulkan.command"),
    quirk!(bug "empty_external_list_is_refused", EmptyListIsRefused, "vulkan.command"),
    quirk!(bug "external_release_has_type_of_acquire", ReleaseHasTypeOfAcquire, "vulkan.command"),
    quirk!(bug "import_properties_lose_devices", PropertiesLoseDevices, "vulkan.info"),
    quirk!(bug "linear_types_list_dma_buf", LinearListHasDmaBuf, "vulkan.query"),
    quirk!(bug "import_takes_alloc_host_ptr", AllocHostPtrIsTaken, "vulkan.*_error.host_flags"),
    quirk!(bug "last_external_handle_counts", LastHandleCounts, "vulkan.*_error.two_handles"),
    quirk!(bug "acquire_skips_ordinary_objects", OrdinaryObjectsAreSkipped, "vulkan.*_error.not_imported"),
    semaphore_quirk!(bug "semaphore_of_vulkan_takes_no_signal", ImportIsOnlyAwaited, "vulkan.relay"),
    semaphore_quirk!(bug "signal_for_vulkan_overtakes", SignalOvertakes, "vulkan.order.signal.imported", short),
    semaphore_quirk!(bug "signal_for_vulkan_is_lost", SignalIsLost, "vulkan.order.signal.imported --timeout 6"),
    semaphore_quirk!(bug "semaphore_of_vulkan_stays_signaled", WaitLeavesItSignaled, "vulkan.order.wait"),
    semaphore_quirk!(bug "semaphore_of_vulkan_is_signaled", ImportIsSignaled, "vulkan.order.wait.imported"),
];

const EXTENSIONS: &[&str] = &["cl_khr_external_memory", "cl_khr_external_memory_opaque_fd"];

static EMULATION: OnceLock<(Table, Option<Quirk>)> = OnceLock::new();

fn driver() -> &'static Table {
    &EMULATION.get().expect("it is set before any function is handed out").0
}

fn has(quirk: Quirk) -> bool {
    EMULATION.get().is_some_and(|emulation| emulation.1 == Some(quirk))
}

fn emulate(table: &mut Table, quirk: Option<Quirk>) {
    EMULATION.get_or_init(|| (*table, quirk));
    vulkan_layer::enable();
    let handles = &[CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR];
    list_extensions(
        table,
        EXTENSIONS,
        &[(CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR, handles)],
    );
    report_command_types(table);
    answer_queries(table);
    import::install(table);
    intercept!(table.clGetExtensionFunctionAddressForPlatform, |next, platform, name| {
        match if name.is_null() { b"" } else { std::ffi::CStr::from_ptr(name).to_bytes() } {
            b"clEnqueueAcquireExternalMemObjectsKHR" => commands::enqueue::<true> as *mut c_void,
            b"clEnqueueReleaseExternalMemObjectsKHR" => commands::enqueue::<false> as *mut c_void,
            _ => next(platform, name),
        }
    });
}

fn answer_queries(table: &mut Table) {
    const OPAQUE_FD: [u8; 4] = CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR.to_ne_bytes();
    const DMA_BUF: [u8; 4] = CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR.to_ne_bytes();
    intercept!(table.clGetDeviceInfo, |next, device, query, size, value, size_ret| {
        let bytes: Vec<u8> = match query {
            CL_DEVICE_UUID_KHR | CL_DRIVER_UUID_KHR if has(UuidIsItsOwn) => {
                vec![0x11; CL_UUID_SIZE_KHR]
            }
            CL_DEVICE_UUID_KHR => lavapipe::get().device_uuid.into(),
            CL_DRIVER_UUID_KHR => lavapipe::get().driver_uuid.into(),
            CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR => OPAQUE_FD.into(),
            CL_DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR => match () {
                () if has(LayoutIsUnstated) || has(LayoutIsItsOwn) => Vec::new(),
                () if has(LinearListHasDmaBuf) => [OPAQUE_FD, DMA_BUF].concat(),
                () => OPAQUE_FD.into(),
            },
            _ => return next(device, query, size, value, size_ret),
        };
        answer(&bytes, size, value, size_ret)
    });
}
