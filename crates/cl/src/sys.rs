//! The types and constants of OpenCL's headers.
//!
//! They are those of `opencl-sys`, which declares functions and callbacks as `extern "C"`. On 32-bit
//! Windows they are `__stdcall`, so here they are `extern "system"`. No other kind can be called.

#![allow(non_camel_case_types, non_snake_case)]

use std::mem::offset_of;

pub use opencl_sys::*;

/// A type that a signature may hold.
pub trait Convention {
    /// The same type, with every function in it `extern "system"`.
    type System;
}

macro_rules! unchanged {
    ($($type:ty),*) => {$(
        impl Convention for $type {
            type System = Self;
        }
    )*};
}
unchanged!((), i32, u32, u64, isize, usize);

impl<T> Convention for *const T {
    type System = Self;
}

impl<T> Convention for *mut T {
    type System = Self;
}

macro_rules! functions {
    ($($parameter:ident)*) => {
        impl<R, $($parameter: Convention),*> Convention
            for Option<unsafe extern "C" fn($($parameter),*) -> R>
        {
            type System = Option<unsafe extern "system" fn($($parameter::System),*) -> R>;
        }
        functions!(@fewer $($parameter)*);
    };
    (@fewer) => {};
    (@fewer $first:ident $($rest:ident)*) => { functions!($($rest)*); };
}
functions!(P1 P2 P3 P4 P5 P6 P7 P8 P9 P10 P11 P12 P13 P14 P15 P16);

macro_rules! extension_functions {
    ($($name:ident)*) => {$( pub type $name = <cl_icd::$name as Convention>::System; )*};
}

extension_functions! {
    clCommandBarrierWithWaitListKHR_fn clCommandCopyBufferKHR_fn clCommandCopyBufferRectKHR_fn
    clCommandCopyBufferToImageKHR_fn clCommandCopyImageKHR_fn clCommandCopyImageToBufferKHR_fn
    clCommandFillBufferKHR_fn clCommandFillImageKHR_fn clCommandNDRangeKernelKHR_fn
    clCommandSVMMemFillKHR_fn clCommandSVMMemcpyKHR_fn clCreateCommandBufferKHR_fn
    clCreateCommandQueueWithPropertiesKHR_fn clCreateEventFromEGLSyncKHR_fn
    clCreateEventFromGLsyncKHR_fn clCreateFromD3D11BufferKHR_fn clCreateFromD3D11Texture2DKHR_fn
    clCreateFromD3D11Texture3DKHR_fn clCreateFromDX9MediaSurfaceKHR_fn clCreateFromEGLImageKHR_fn
    clCreateFromGLBuffer_fn clCreateFromGLRenderbuffer_fn clCreateFromGLTexture2D_fn
    clCreateFromGLTexture3D_fn clCreateFromGLTexture_fn clCreateSemaphoreWithPropertiesKHR_fn
    clDeviceMemAllocINTEL_fn clEnqueueAcquireD3D11ObjectsKHR_fn clEnqueueAcquireEGLObjectsKHR_fn
    clEnqueueAcquireExternalMemObjectsKHR_fn clEnqueueAcquireGLObjects_fn
    clEnqueueCommandBufferKHR_fn clEnqueueMemAdviseINTEL_fn clEnqueueMemFillINTEL_fn
    clEnqueueMemcpyINTEL_fn clEnqueueMigrateMemINTEL_fn clEnqueueReleaseD3D11ObjectsKHR_fn
    clEnqueueReleaseEGLObjectsKHR_fn clEnqueueReleaseExternalMemObjectsKHR_fn
    clEnqueueReleaseGLObjects_fn clEnqueueSignalSemaphoresKHR_fn clEnqueueWaitSemaphoresKHR_fn
    clFinalizeCommandBufferKHR_fn clGetCommandBufferInfoKHR_fn clGetDeviceIDsFromD3D11KHR_fn
    clGetDeviceIDsFromDX9MediaAdapterKHR_fn clGetGLContextInfoKHR_fn clGetGLObjectInfo_fn
    clGetGLTextureInfo_fn clGetImageRequirementsInfoEXT_fn clGetKernelSubGroupInfoKHR_fn
    clGetKernelSuggestedLocalWorkSizeKHR_fn clGetMemAllocInfoINTEL_fn clGetMutableCommandInfoKHR_fn
    clGetSemaphoreHandleForTypeKHR_fn clGetSemaphoreInfoKHR_fn
    clGetSupportedD3D10TextureFormatsINTEL_fn clGetSupportedD3D11TextureFormatsINTEL_fn
    clHostMemAllocINTEL_fn clMemBlockingFreeINTEL_fn clMemFreeINTEL_fn
    clReImportSemaphoreSyncFdKHR_fn clReleaseCommandBufferKHR_fn clReleaseSemaphoreKHR_fn
    clRemapCommandBufferKHR_fn clRetainCommandBufferKHR_fn clRetainSemaphoreKHR_fn
    clSetKernelArgDevicePointerEXT_fn clSetKernelArgMemPointerINTEL_fn clSharedMemAllocINTEL_fn
    clUpdateMutableCommandsKHR_fn
}

macro_rules! table {
    ($($name:ident: $signature:ident)*) => {
        /// One optional pointer per entry point, laid out as the ICD loader's dispatch table.
        #[repr(C)]
        #[derive(Clone, Copy, Debug)]
        pub struct Table {
            $(pub $name: <cl_icd::$signature as Convention>::System,)*
        }

        const _: () = {
            assert!(size_of::<Table>() == size_of::<cl_icd::cl_icd_dispatch>());
            $(assert!(offset_of!(Table, $name) == offset_of!(cl_icd::cl_icd_dispatch, $name));)*
        };
    };
}

table! {
    clGetPlatformIDs: clGetPlatformIDs_t
    clGetPlatformInfo: clGetPlatformInfo_t
    clGetDeviceIDs: clGetDeviceIDs_t
    clGetDeviceInfo: clGetDeviceInfo_t
    clCreateContext: clCreateContext_t
    clCreateContextFromType: clCreateContextFromType_t
    clRetainContext: clRetainContext_t
    clReleaseContext: clReleaseContext_t
    clGetContextInfo: clGetContextInfo_t
    clCreateCommandQueue: clCreateCommandQueue_t
    clRetainCommandQueue: clRetainCommandQueue_t
    clReleaseCommandQueue: clReleaseCommandQueue_t
    clGetCommandQueueInfo: clGetCommandQueueInfo_t
    clSetCommandQueueProperty: clSetCommandQueueProperty_t
    clCreateBuffer: clCreateBuffer_t
    clCreateImage2D: clCreateImage2D_t
    clCreateImage3D: clCreateImage3D_t
    clRetainMemObject: clRetainMemObject_t
    clReleaseMemObject: clReleaseMemObject_t
    clGetSupportedImageFormats: clGetSupportedImageFormats_t
    clGetMemObjectInfo: clGetMemObjectInfo_t
    clGetImageInfo: clGetImageInfo_t
    clCreateSampler: clCreateSampler_t
    clRetainSampler: clRetainSampler_t
    clReleaseSampler: clReleaseSampler_t
    clGetSamplerInfo: clGetSamplerInfo_t
    clCreateProgramWithSource: clCreateProgramWithSource_t
    clCreateProgramWithBinary: clCreateProgramWithBinary_t
    clRetainProgram: clRetainProgram_t
    clReleaseProgram: clReleaseProgram_t
    clBuildProgram: clBuildProgram_t
    clUnloadCompiler: clUnloadCompiler_t
    clGetProgramInfo: clGetProgramInfo_t
    clGetProgramBuildInfo: clGetProgramBuildInfo_t
    clCreateKernel: clCreateKernel_t
    clCreateKernelsInProgram: clCreateKernelsInProgram_t
    clRetainKernel: clRetainKernel_t
    clReleaseKernel: clReleaseKernel_t
    clSetKernelArg: clSetKernelArg_t
    clGetKernelInfo: clGetKernelInfo_t
    clGetKernelWorkGroupInfo: clGetKernelWorkGroupInfo_t
    clWaitForEvents: clWaitForEvents_t
    clGetEventInfo: clGetEventInfo_t
    clRetainEvent: clRetainEvent_t
    clReleaseEvent: clReleaseEvent_t
    clGetEventProfilingInfo: clGetEventProfilingInfo_t
    clFlush: clFlush_t
    clFinish: clFinish_t
    clEnqueueReadBuffer: clEnqueueReadBuffer_t
    clEnqueueWriteBuffer: clEnqueueWriteBuffer_t
    clEnqueueCopyBuffer: clEnqueueCopyBuffer_t
    clEnqueueReadImage: clEnqueueReadImage_t
    clEnqueueWriteImage: clEnqueueWriteImage_t
    clEnqueueCopyImage: clEnqueueCopyImage_t
    clEnqueueCopyImageToBuffer: clEnqueueCopyImageToBuffer_t
    clEnqueueCopyBufferToImage: clEnqueueCopyBufferToImage_t
    clEnqueueMapBuffer: clEnqueueMapBuffer_t
    clEnqueueMapImage: clEnqueueMapImage_t
    clEnqueueUnmapMemObject: clEnqueueUnmapMemObject_t
    clEnqueueNDRangeKernel: clEnqueueNDRangeKernel_t
    clEnqueueTask: clEnqueueTask_t
    clEnqueueNativeKernel: clEnqueueNativeKernel_t
    clEnqueueMarker: clEnqueueMarker_t
    clEnqueueWaitForEvents: clEnqueueWaitForEvents_t
    clEnqueueBarrier: clEnqueueBarrier_t
    clGetExtensionFunctionAddress: clGetExtensionFunctionAddress_t
    clCreateFromGLBuffer: clCreateFromGLBuffer_t
    clCreateFromGLTexture2D: clCreateFromGLTexture2D_t
    clCreateFromGLTexture3D: clCreateFromGLTexture3D_t
    clCreateFromGLRenderbuffer: clCreateFromGLRenderbuffer_t
    clGetGLObjectInfo: clGetGLObjectInfo_t
    clGetGLTextureInfo: clGetGLTextureInfo_t
    clEnqueueAcquireGLObjects: clEnqueueAcquireGLObjects_t
    clEnqueueReleaseGLObjects: clEnqueueReleaseGLObjects_t
    clGetGLContextInfoKHR: clGetGLContextInfoKHR_t
    clGetDeviceIDsFromD3D10KHR: clGetDeviceIDsFromD3D10KHR_t
    clCreateFromD3D10BufferKHR: clCreateFromD3D10BufferKHR_t
    clCreateFromD3D10Texture2DKHR: clCreateFromD3D10Texture2DKHR_t
    clCreateFromD3D10Texture3DKHR: clCreateFromD3D10Texture3DKHR_t
    clEnqueueAcquireD3D10ObjectsKHR: clEnqueueAcquireD3D10ObjectsKHR_t
    clEnqueueReleaseD3D10ObjectsKHR: clEnqueueReleaseD3D10ObjectsKHR_t
    clSetEventCallback: clSetEventCallback_t
    clCreateSubBuffer: clCreateSubBuffer_t
    clSetMemObjectDestructorCallback: clSetMemObjectDestructorCallback_t
    clCreateUserEvent: clCreateUserEvent_t
    clSetUserEventStatus: clSetUserEventStatus_t
    clEnqueueReadBufferRect: clEnqueueReadBufferRect_t
    clEnqueueWriteBufferRect: clEnqueueWriteBufferRect_t
    clEnqueueCopyBufferRect: clEnqueueCopyBufferRect_t
    clCreateSubDevicesEXT: clCreateSubDevicesEXT_t
    clRetainDeviceEXT: clRetainDeviceEXT_t
    clReleaseDeviceEXT: clReleaseDeviceEXT_t
    clCreateEventFromGLsyncKHR: clCreateEventFromGLsyncKHR_t
    clCreateSubDevices: clCreateSubDevices_t
    clRetainDevice: clRetainDevice_t
    clReleaseDevice: clReleaseDevice_t
    clCreateImage: clCreateImage_t
    clCreateProgramWithBuiltInKernels: clCreateProgramWithBuiltInKernels_t
    clCompileProgram: clCompileProgram_t
    clLinkProgram: clLinkProgram_t
    clUnloadPlatformCompiler: clUnloadPlatformCompiler_t
    clGetKernelArgInfo: clGetKernelArgInfo_t
    clEnqueueFillBuffer: clEnqueueFillBuffer_t
    clEnqueueFillImage: clEnqueueFillImage_t
    clEnqueueMigrateMemObjects: clEnqueueMigrateMemObjects_t
    clEnqueueMarkerWithWaitList: clEnqueueMarkerWithWaitList_t
    clEnqueueBarrierWithWaitList: clEnqueueBarrierWithWaitList_t
    clGetExtensionFunctionAddressForPlatform: clGetExtensionFunctionAddressForPlatform_t
    clCreateFromGLTexture: clCreateFromGLTexture_t
    clGetDeviceIDsFromD3D11KHR: clGetDeviceIDsFromD3D11KHR_t
    clCreateFromD3D11BufferKHR: clCreateFromD3D11BufferKHR_t
    clCreateFromD3D11Texture2DKHR: clCreateFromD3D11Texture2DKHR_t
    clCreateFromD3D11Texture3DKHR: clCreateFromD3D11Texture3DKHR_t
    clCreateFromDX9MediaSurfaceKHR: clCreateFromDX9MediaSurfaceKHR_t
    clEnqueueAcquireD3D11ObjectsKHR: clEnqueueAcquireD3D11ObjectsKHR_t
    clEnqueueReleaseD3D11ObjectsKHR: clEnqueueReleaseD3D11ObjectsKHR_t
    clGetDeviceIDsFromDX9MediaAdapterKHR: clGetDeviceIDsFromDX9MediaAdapterKHR_t
    clEnqueueAcquireDX9MediaSurfacesKHR: clEnqueueAcquireDX9MediaSurfacesKHR_t
    clEnqueueReleaseDX9MediaSurfacesKHR: clEnqueueReleaseDX9MediaSurfacesKHR_t
    clCreateFromEGLImageKHR: clCreateFromEGLImageKHR_t
    clEnqueueAcquireEGLObjectsKHR: clEnqueueAcquireEGLObjectsKHR_t
    clEnqueueReleaseEGLObjectsKHR: clEnqueueReleaseEGLObjectsKHR_t
    clCreateEventFromEGLSyncKHR: clCreateEventFromEGLSyncKHR_t
    clCreateCommandQueueWithProperties: clCreateCommandQueueWithProperties_t
    clCreatePipe: clCreatePipe_t
    clGetPipeInfo: clGetPipeInfo_t
    clSVMAlloc: clSVMAlloc_t
    clSVMFree: clSVMFree_t
    clEnqueueSVMFree: clEnqueueSVMFree_t
    clEnqueueSVMMemcpy: clEnqueueSVMMemcpy_t
    clEnqueueSVMMemFill: clEnqueueSVMMemFill_t
    clEnqueueSVMMap: clEnqueueSVMMap_t
    clEnqueueSVMUnmap: clEnqueueSVMUnmap_t
    clCreateSamplerWithProperties: clCreateSamplerWithProperties_t
    clSetKernelArgSVMPointer: clSetKernelArgSVMPointer_t
    clSetKernelExecInfo: clSetKernelExecInfo_t
    clGetKernelSubGroupInfoKHR: clGetKernelSubGroupInfoKHR_t
    clCloneKernel: clCloneKernel_t
    clCreateProgramWithIL: clCreateProgramWithIL_t
    clEnqueueSVMMigrateMem: clEnqueueSVMMigrateMem_t
    clGetDeviceAndHostTimer: clGetDeviceAndHostTimer_t
    clGetHostTimer: clGetHostTimer_t
    clGetKernelSubGroupInfo: clGetKernelSubGroupInfo_t
    clSetDefaultDeviceCommandQueue: clSetDefaultDeviceCommandQueue_t
    clSetProgramReleaseCallback: clSetProgramReleaseCallback_t
    clSetProgramSpecializationConstant: clSetProgramSpecializationConstant_t
    clCreateBufferWithProperties: clCreateBufferWithProperties_t
    clCreateImageWithProperties: clCreateImageWithProperties_t
    clSetContextDestructorCallback: clSetContextDestructorCallback_t
    clGetKernelSuggestedLocalWorkSize: clGetKernelSuggestedLocalWorkSize_t
}
