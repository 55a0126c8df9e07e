//! The entry points of an OpenCL library, found at run time.

use std::ffi::OsStr;
use std::sync::OnceLock;

use libloading::Library;

use crate::Table;

/// The usual name of the system's OpenCL library.
pub const SYSTEM_LOADER: &str = SYSTEM_LIBRARIES[0];

/// In the order in which they are tried.
const SYSTEM_LIBRARIES: &[&str] = if cfg!(windows) {
    &["OpenCL.dll"]
} else if cfg!(target_os = "macos") {
    &["/System/Library/Frameworks/OpenCL.framework/OpenCL"]
} else if cfg!(all(target_os = "android", target_pointer_width = "64")) {
    &[
        "libOpenCL.so",
        "/vendor/lib64/libOpenCL.so",
        "/vendor/lib64/egl/libGLES_mali.so",
        "libPVROCL.so",
    ]
} else if cfg!(target_os = "android") {
    &["libOpenCL.so", "/vendor/lib/libOpenCL.so", "/vendor/lib/egl/libGLES_mali.so", "libPVROCL.so"]
} else {
    // A board's driver may come without a loader, and without a version in its name.
    &["libOpenCL.so.1", "libOpenCL.so"]
};

/// Calls the macro `$with` with the name of every function that an ICD loader exports.
#[macro_export]
macro_rules! exported_functions {
    ($with:ident) => {
        $with! {
            clBuildProgram clCloneKernel clCompileProgram clCreateBuffer
            clCreateBufferWithProperties clCreateCommandQueue clCreateCommandQueueWithProperties
            clCreateContext clCreateContextFromType clCreateFromGLBuffer
            clCreateFromGLRenderbuffer clCreateFromGLTexture clCreateFromGLTexture2D
            clCreateFromGLTexture3D clCreateImage clCreateImage2D clCreateImage3D
            clCreateImageWithProperties clCreateKernel clCreateKernelsInProgram clCreatePipe
            clCreateProgramWithBinary clCreateProgramWithBuiltInKernels clCreateProgramWithIL
            clCreateProgramWithSource clCreateSampler clCreateSamplerWithProperties
            clCreateSubBuffer clCreateSubDevices clCreateUserEvent clEnqueueAcquireGLObjects
            clEnqueueBarrier clEnqueueBarrierWithWaitList clEnqueueCopyBuffer
            clEnqueueCopyBufferRect clEnqueueCopyBufferToImage clEnqueueCopyImage
            clEnqueueCopyImageToBuffer clEnqueueFillBuffer clEnqueueFillImage clEnqueueMapBuffer
            clEnqueueMapImage clEnqueueMarker clEnqueueMarkerWithWaitList
            clEnqueueMigrateMemObjects clEnqueueNDRangeKernel clEnqueueNativeKernel
            clEnqueueReadBuffer clEnqueueReadBufferRect clEnqueueReadImage
            clEnqueueReleaseGLObjects clEnqueueSVMFree clEnqueueSVMMap clEnqueueSVMMemFill
            clEnqueueSVMMemcpy clEnqueueSVMMigrateMem clEnqueueSVMUnmap clEnqueueTask
            clEnqueueUnmapMemObject clEnqueueWaitForEvents clEnqueueWriteBuffer
            clEnqueueWriteBufferRect clEnqueueWriteImage clFinish clFlush clGetCommandQueueInfo
            clGetContextInfo clGetDeviceAndHostTimer clGetDeviceIDs clGetDeviceInfo
            clGetEventInfo clGetEventProfilingInfo clGetExtensionFunctionAddress
            clGetExtensionFunctionAddressForPlatform clGetGLObjectInfo clGetGLTextureInfo
            clGetHostTimer clGetImageInfo clGetKernelArgInfo clGetKernelInfo
            clGetKernelSubGroupInfo clGetKernelSuggestedLocalWorkSize clGetKernelWorkGroupInfo
            clGetMemObjectInfo clGetPipeInfo clGetPlatformIDs clGetPlatformInfo
            clGetProgramBuildInfo clGetProgramInfo clGetSamplerInfo clGetSupportedImageFormats
            clLinkProgram clReleaseCommandQueue clReleaseContext clReleaseDevice clReleaseEvent
            clReleaseKernel clReleaseMemObject clReleaseProgram clReleaseSampler
            clRetainCommandQueue clRetainContext clRetainDevice clRetainEvent clRetainKernel
            clRetainMemObject clRetainProgram clRetainSampler clSVMAlloc clSVMFree
            clSetCommandQueueProperty
            clSetContextDestructorCallback clSetDefaultDeviceCommandQueue clSetEventCallback
            clSetKernelArg clSetKernelArgSVMPointer clSetKernelExecInfo
            clSetMemObjectDestructorCallback clSetProgramReleaseCallback
            clSetProgramSpecializationConstant clSetUserEventStatus clUnloadCompiler
            clUnloadPlatformCompiler clWaitForEvents
        }
    };
}

/// Why a library cannot serve as OpenCL.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("cannot load {library}")]
    Open { library: String, source: libloading::Error },
    #[error(
        "{0} does not export clGetPlatformIDs; a driver of that kind needs an ICD loader, and its \
         path in an .icd file in the folder OCL_ICD_VENDORS, or on Windows in OCL_ICD_FILENAMES"
    )]
    NotOpenCl(String),
}

static LOADED: OnceLock<Table> = OnceLock::new();

/// Loads a library for good and resolves its functions one by one, since some export only part of
/// the API.
pub fn open_table(library: &OsStr) -> Result<Table, LoadError> {
    let shown = library.display().to_string();
    // SAFETY: running the library's initialisers is what the user asked for by naming it.
    let opened = unsafe { Library::new(library) }
        .map_err(|source| LoadError::Open { library: shown.clone(), source })?;
    // Drivers keep threads running, so unloading one is never safe.
    let opened: &Library = Box::leak(Box::new(opened));
    // SAFETY: every field is an optional function pointer, for which zero is `None`.
    let mut table: Table = unsafe { std::mem::zeroed() };
    macro_rules! resolve {
        ($($name:ident)*) => {$(
            // SAFETY: the field of this name has the signature that the specification gives it.
            table.$name = unsafe { opened.get(stringify!($name)) }.ok().map(|symbol| *symbol);
        )*};
    }
    exported_functions!(resolve);
    match table.clGetPlatformIDs {
        Some(_) => Ok(table),
        None => Err(LoadError::NotOpenCl(shown)),
    }
}

/// Makes a library the OpenCL of this process. The first one loaded stays.
pub fn load(library: &OsStr) -> Result<(), LoadError> {
    let table = open_table(library)?;
    LOADED.get_or_init(|| table);
    Ok(())
}

/// Like [`load`], for the system's own library. An error is about its usual name.
pub fn load_system() -> Result<(), LoadError> {
    load(SYSTEM_LOADER.as_ref()).or_else(|error| {
        SYSTEM_LIBRARIES[1..].iter().find_map(|name| load(name.as_ref()).ok()).ok_or(error)
    })
}

/// The functions of the library given to [`load`].
pub fn table() -> &'static Table {
    LOADED.get().expect("an OpenCL library is loaded before any call")
}
