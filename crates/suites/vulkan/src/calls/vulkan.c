
#ifdef _WIN32
#define VK_USE_PLATFORM_WIN32_KHR
#else
#include <dlfcn.h>
#endif
#include <vulkan/vulkan.h>

static struct {
    PFN_vkGetInstanceProcAddr find;
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    uint32_t family;
    VkQueue queue;
    VkCommandPool pool;
} vulkan;

/* A buffer, or with a format an image. Between Vulkan's commands it belongs to the external queue family. */
typedef struct {
    VkDeviceSize bytes;
    uint32_t handle_type, memory_type, is_dedicated;
    VkImageType type;
    VkFormat format;
    VkExtent3D extent;
    uint32_t layers;
    VkImageTiling tiling;
    VkImageUsageFlags usage;
    VkBuffer buffer, staging;
    VkImage image;
    VkDeviceMemory memory;
    unsigned char *mapping; /* what is written, and after it what is read */
    int was_used;
    cl_ulong nt_handle;
} vulkan_resource_t;

static inline PFN_vkVoidFunction vulkan_function(const char *name) {
    PFN_vkVoidFunction found = vulkan.find(vulkan.instance, name);
    if (!found) printf("%s is missing\n", name), finish(CANNOT_RUN, "a Vulkan call failed");
    return found;
}
#define VK(name) ((__typeof__(&name))vulkan_function(#name))

static inline VkResult vulkan_need(const char *call, VkResult result) {
    if (result < 0) printf("%s gave %d\n", call, result), finish(CANNOT_RUN, "a Vulkan call failed");
    return result;
}
#define NEED_VK(name, ...) vulkan_need(#name, VK(name)(__VA_ARGS__))

/* Takes the device that has the UUID of OpenCL's, and if it can the driver too. */
static inline void vulkan_choose(void) {
    unsigned char uuid[VK_UUID_SIZE] = {0}, driver_uuid[VK_UUID_SIZE] = {0};
    clGetDeviceInfo(device, CL_DEVICE_UUID_KHR, sizeof uuid, uuid, NULL);
    clGetDeviceInfo(device, CL_DRIVER_UUID_KHR, sizeof driver_uuid, driver_uuid, NULL);
    VkPhysicalDevice all[64];
    uint32_t count = 64;
    NEED_VK(vkEnumeratePhysicalDevices, vulkan.instance, &count, all);
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceIDProperties ids = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
        VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &ids};
        VK(vkGetPhysicalDeviceProperties2)(all[i], &properties);
        if (memcmp(ids.deviceUUID, uuid, sizeof uuid)) continue;
        if (!vulkan.physical || !memcmp(ids.driverUUID, driver_uuid, sizeof driver_uuid)) vulkan.physical = all[i];
    }
    if (!vulkan.physical) finish(CANNOT_RUN, "no Vulkan device has the UUID of this one");
}

static inline void vulkan_open(void) {
    if (vulkan.device) return;
#ifdef _WIN32
    HMODULE loader = LoadLibraryA("vulkan-1.dll");
    if (loader) vulkan.find = (PFN_vkGetInstanceProcAddr)(void (*)(void))GetProcAddress(loader, "vkGetInstanceProcAddr");
#else
    void *loader = dlopen("libvulkan.so.1", RTLD_NOW);
    if (!loader) loader = dlopen("libvulkan.so", RTLD_NOW); /* Android's name. */
    if (loader) vulkan.find = (PFN_vkGetInstanceProcAddr)dlsym(loader, "vkGetInstanceProcAddr");
#endif
    if (!vulkan.find) finish(CANNOT_RUN, "the Vulkan loader is not here");
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    NEED_VK(vkCreateInstance, &instance, NULL, &vulkan.instance);
    vulkan_choose();

    static VkExtensionProperties listed[1024];
    const char *wanted[] = {"VK_KHR_external_memory_fd", "VK_EXT_external_memory_dma_buf", "VK_KHR_external_memory_win32",
                            "VK_KHR_external_semaphore_fd", "VK_KHR_external_semaphore_win32"}, *names[1024];
    uint32_t count = 1024, enabled = 0;
    NEED_VK(vkEnumerateDeviceExtensionProperties, vulkan.physical, NULL, &count, listed);
    for (uint32_t i = 0; i < count; i++)
        for (size_t w = 0; w < sizeof wanted / sizeof *wanted; w++)
            if (!strcmp(listed[i].extensionName, wanted[w])) names[enabled++] = wanted[w];
    VkQueueFamilyProperties families[32];
    count = 32;
    VK(vkGetPhysicalDeviceQueueFamilyProperties)(vulkan.physical, &count, families);
    while (vulkan.family + 1 < count && !(families[vulkan.family].queueFlags & VK_QUEUE_COMPUTE_BIT)) vulkan.family++;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = vulkan.family, .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue, .enabledExtensionCount = enabled, .ppEnabledExtensionNames = names};
    NEED_VK(vkCreateDevice, vulkan.physical, &info, NULL, &vulkan.device);
    VK(vkGetDeviceQueue)(vulkan.device, vulkan.family, 0, &vulkan.queue);
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = vulkan.family};
    NEED_VK(vkCreateCommandPool, vulkan.device, &pool, NULL, &vulkan.pool);
}

/* Makes a buffer that the host has mapped, and gives its address. */
static inline void *vulkan_staging(VkDeviceSize bytes, VkBuffer *buffer) {
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkMemoryPropertyFlags flags = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties all;
    VkMemoryRequirements needs;
    VkDeviceMemory memory;
    uint32_t type = 0;
    void *start;
    NEED_VK(vkCreateBuffer, vulkan.device, &info, NULL, buffer);
    VK(vkGetBufferMemoryRequirements)(vulkan.device, *buffer, &needs);
    VK(vkGetPhysicalDeviceMemoryProperties)(vulkan.physical, &all);
    while (!(needs.memoryTypeBits >> type & 1) || (all.memoryTypes[type].propertyFlags & flags) != flags) type++;
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, type};
    NEED_VK(vkAllocateMemory, vulkan.device, &allocation, NULL, &memory);
    NEED_VK(vkBindBufferMemory, vulkan.device, *buffer, memory, 0);
    NEED_VK(vkMapMemory, vulkan.device, memory, 0, VK_WHOLE_SIZE, 0, &start);
    return start;
}

static inline void vulkan_create(vulkan_resource_t *r) {
    vulkan_open();
    VkMemoryRequirements needs;
    if (r->format) {
        VkExternalMemoryImageCreateInfo external = {VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, NULL, r->handle_type};
        VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .pNext = &external, .imageType = r->type,
            .format = r->format, .extent = r->extent, .mipLevels = 1, .arrayLayers = r->layers,
            .samples = VK_SAMPLE_COUNT_1_BIT, .tiling = r->tiling, .usage = r->usage};
        NEED_VK(vkCreateImage, vulkan.device, &info, NULL, &r->image);
        VK(vkGetImageMemoryRequirements)(vulkan.device, r->image, &needs);
    } else {
        VkExternalMemoryBufferCreateInfo external = {VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, NULL, r->handle_type};
        VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .pNext = &external, .size = r->bytes,
            .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
        NEED_VK(vkCreateBuffer, vulkan.device, &info, NULL, &r->buffer);
        VK(vkGetBufferMemoryRequirements)(vulkan.device, r->buffer, &needs);
    }
    VkMemoryDedicatedAllocateInfo owner = {VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, NULL, r->image, r->buffer};
    VkExportMemoryAllocateInfo export = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, r->is_dedicated ? &owner : NULL, r->handle_type};
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &export, needs.size, r->memory_type};
    NEED_VK(vkAllocateMemory, vulkan.device, &allocation, NULL, &r->memory);
    if (r->format) NEED_VK(vkBindImageMemory, vulkan.device, r->image, r->memory, 0);
    else NEED_VK(vkBindBufferMemory, vulkan.device, r->buffer, r->memory, 0);
    r->mapping = vulkan_staging(2 * r->bytes, &r->staging);
}

static inline void vulkan_destroy(vulkan_resource_t *r) {
    VK(vkDestroyImage)(vulkan.device, r->image, NULL);
    VK(vkDestroyBuffer)(vulkan.device, r->buffer, NULL);
    VK(vkFreeMemory)(vulkan.device, r->memory, NULL);
#ifdef _WIN32
    if (r->handle_type == VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_BIT) CloseHandle((HANDLE)(uintptr_t)r->nt_handle);
#endif
}

static inline cl_ulong vulkan_export(vulkan_resource_t *r) {
#ifdef _WIN32
    VkMemoryGetWin32HandleInfoKHR info = {VK_STRUCTURE_TYPE_MEMORY_GET_WIN32_HANDLE_INFO_KHR, NULL, r->memory, r->handle_type};
    if (!r->nt_handle) NEED_VK(vkGetMemoryWin32HandleKHR, vulkan.device, &info, (HANDLE *)&r->nt_handle);
    return r->nt_handle;
#else
    VkMemoryGetFdInfoKHR info = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, NULL, r->memory, r->handle_type};
    int fd;
    NEED_VK(vkGetMemoryFdKHR, vulkan.device, &info, &fd);
    return (cl_ulong)fd;
#endif
}

static inline void vulkan_submit(VkSubmitInfo batch, VkFence fence) {
    batch.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO;
    NEED_VK(vkQueueSubmit, vulkan.queue, 1, &batch, fence);
}

/* Puts all earlier writes before all that follows. With a resource, it also transfers that between queue families. */
static inline void vulkan_barrier(VkCommandBuffer commands, vulkan_resource_t *r, uint32_t from, uint32_t to) {
    VkAccessFlags before = VK_ACCESS_MEMORY_WRITE_BIT, after = before | VK_ACCESS_MEMORY_READ_BIT;
    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkMemoryBarrier all = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, before, after};
    if (!r) {
        VK(vkCmdPipelineBarrier)(commands, stages, stages | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0, NULL, 0, NULL);
        return;
    }
    VkBufferMemoryBarrier buffer = {VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER, NULL, before, after, from, to, r->buffer, 0, VK_WHOLE_SIZE};
    VkImageMemoryBarrier image = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, NULL, before, after,
        r->was_used ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL, from, to,
        r->image, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, r->layers}};
    VK(vkCmdPipelineBarrier)(commands, stages, stages, 0, 1, &all, !r->format, &buffer, !!r->format, &image);
    r->was_used = 1;
}

static inline VkCommandBuffer vulkan_begin(void) {
    VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = vulkan.pool, .commandBufferCount = 1};
    VkCommandBuffer commands;
    NEED_VK(vkAllocateCommandBuffers, vulkan.device, &info, &commands);
    NEED_VK(vkBeginCommandBuffer, commands, &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO});
    vulkan_barrier(commands, NULL, 0, 0);
    return commands;
}

static inline void vulkan_run(VkCommandBuffer commands) {
    NEED_VK(vkEndCommandBuffer, commands);
    vulkan_submit((VkSubmitInfo){.commandBufferCount = 1, .pCommandBuffers = &commands}, VK_NULL_HANDLE);
}

static inline void vulkan_copy(vulkan_resource_t *r, int is_write) {
    VkCommandBuffer commands = vulkan_begin();
    VkBufferCopy bytes = {0, is_write ? 0 : r->bytes, r->bytes};
    VkBufferImageCopy pixels = {bytes.dstOffset, 0, 0, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, r->layers}, {0, 0, 0}, r->extent};
    vulkan_barrier(commands, r, r->was_used ? VK_QUEUE_FAMILY_EXTERNAL : vulkan.family, vulkan.family);
    if (!r->format) VK(vkCmdCopyBuffer)(commands, is_write ? r->staging : r->buffer, is_write ? r->buffer : r->staging, 1, &bytes);
    else if (is_write) VK(vkCmdCopyBufferToImage)(commands, r->staging, r->image, VK_IMAGE_LAYOUT_GENERAL, 1, &pixels);
    else VK(vkCmdCopyImageToBuffer)(commands, r->image, VK_IMAGE_LAYOUT_GENERAL, r->staging, 1, &pixels);
    vulkan_barrier(commands, r, vulkan.family, VK_QUEUE_FAMILY_EXTERNAL);
    vulkan_barrier(commands, NULL, 0, 0);
    vulkan_run(commands);
}

static inline void vulkan_write(vulkan_resource_t *r, const void *from) {
    memcpy(r->mapping, from, r->bytes);
    vulkan_copy(r, 1);
}

static inline void vulkan_start_reading(vulkan_resource_t *r) {
    memset(r->mapping + r->bytes, 0xA5, r->bytes);
    vulkan_copy(r, 0);
}

static inline void vulkan_contents(vulkan_resource_t *r, void *to) { memcpy(to, r->mapping + r->bytes, r->bytes); }

/* Enough work that what follows it is most likely still waiting a moment later. */
static inline void vulkan_backlog(void) {
    VkBuffer ballast;
    vulkan_staging(8 << 20, &ballast);
    VkCommandBuffer commands = vulkan_begin();
    for (uint32_t value = 0; value < 32; value++) {
        VK(vkCmdFillBuffer)(commands, ballast, 0, VK_WHOLE_SIZE, value);
        vulkan_barrier(commands, NULL, 0, 0);
    }
    vulkan_run(commands);
}

static inline int vulkan_await_end(void) {
    VkFence fence;
    NEED_VK(vkCreateFence, vulkan.device, &(VkFenceCreateInfo){.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL, &fence);
    vulkan_submit((VkSubmitInfo){.commandBufferCount = 0}, fence);
    for (unsigned waited = 0; NEED_VK(vkGetFenceStatus, vulkan.device, fence) != VK_SUCCESS; waited++) {
        if (waited > patience_ms) return 0;
        pause_ms(1);
    }
    return 1;
}

static inline void vulkan_finish(void) {
    if (!vulkan_await_end()) finish(CANNOT_RUN, "Vulkan's work did not end");
}

static inline VkSemaphore vulkan_create_semaphore(uint32_t exported_type) {
    vulkan_open();
    VkExportSemaphoreCreateInfo export = {VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, NULL, exported_type};
    VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, exported_type ? &export : NULL, 0};
    VkSemaphore made;
    NEED_VK(vkCreateSemaphore, vulkan.device, &info, NULL, &made);
    return made;
}

static inline cl_ulong vulkan_export_semaphore(VkSemaphore exported, uint32_t type) {
#ifdef _WIN32
    VkSemaphoreGetWin32HandleInfoKHR info = {VK_STRUCTURE_TYPE_SEMAPHORE_GET_WIN32_HANDLE_INFO_KHR, NULL, exported, type};
    HANDLE handle;
    NEED_VK(vkGetSemaphoreWin32HandleKHR, vulkan.device, &info, &handle);
    return (uintptr_t)handle;
#else
    VkSemaphoreGetFdInfoKHR info = {VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, NULL, exported, type};
    int fd;
    NEED_VK(vkGetSemaphoreFdKHR, vulkan.device, &info, &fd);
    return (cl_ulong)fd;
#endif
}

/* Says whether Vulkan takes it for a handle. */
static inline int vulkan_import_semaphore(VkSemaphore into, uint32_t type, cl_ulong handle) {
#ifdef _WIN32
    VkImportSemaphoreWin32HandleInfoKHR info = {VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_WIN32_HANDLE_INFO_KHR, NULL,
        into, 0, type, (HANDLE)(uintptr_t)handle, NULL};
    VkResult result = VK(vkImportSemaphoreWin32HandleKHR)(vulkan.device, &info);
#else
    VkSemaphoreImportFlags flags = type == VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT ? VK_SEMAPHORE_IMPORT_TEMPORARY_BIT : 0;
    VkImportSemaphoreFdInfoKHR info = {VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_FD_INFO_KHR, NULL, into, flags, type, (int)handle};
    VkResult result = VK(vkImportSemaphoreFdKHR)(vulkan.device, &info);
#endif
    return result != VK_ERROR_INVALID_EXTERNAL_HANDLE && vulkan_need("the import of a semaphore", result) == VK_SUCCESS;
}

static inline void vulkan_signal(VkSemaphore signaled) {
    vulkan_submit((VkSubmitInfo){.signalSemaphoreCount = 1, .pSignalSemaphores = &signaled}, VK_NULL_HANDLE);
}

static inline void vulkan_wait(VkSemaphore awaited) {
    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    vulkan_submit((VkSubmitInfo){.waitSemaphoreCount = 1, .pWaitSemaphores = &awaited, .pWaitDstStageMask = &stages}, VK_NULL_HANDLE);
}
