//! What a call can go wrong with.

use std::fmt;

use crate::sys::cl_d3d10::*;
use crate::sys::cl_d3d11::*;
use crate::sys::cl_dx9_media_sharing::*;
use crate::sys::cl_egl::*;
use crate::sys::*;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{function} returned {code}")]
    Code { function: &'static str, code: Code },
    #[error("{0} returned NULL with CL_SUCCESS")]
    Null(&'static str),
    #[error("the OpenCL library has no entry point {0}")]
    Missing(&'static str),
    #[error("{what} is {value}, which no device can mean")]
    Absurd { what: String, value: u64 },
    /// See [`activity::begin`](crate::activity::begin).
    #[error("{0} was not called, since it keeps hanging")]
    Withheld(&'static str),
}

impl Error {
    /// Whether the driver's compiler gave it.
    pub fn is_of_build(&self) -> bool {
        matches!(self, Error::Code { function, .. } if crate::activity::is_build(function))
    }

    /// The code that the driver returned, if it returned one.
    pub fn code(&self) -> Option<cl_int> {
        match self {
            Error::Code { code, .. } => Some(code.0),
            _ => None,
        }
    }
}

/// An error code, displayed by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code(pub cl_int);

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match NAMES.iter().find(|(code, _)| *code == self.0) {
            Some((_, name)) => f.write_str(name),
            None => write!(f, "{}", self.0),
        }
    }
}

macro_rules! names {
    ($($code:ident)*) => {
        const NAMES: &[(cl_int, &str)] = &[$(($code, stringify!($code))),*];
    };
}

names! {
    CL_SUCCESS CL_PLATFORM_NOT_FOUND_KHR
    CL_DEVICE_NOT_FOUND CL_DEVICE_NOT_AVAILABLE CL_COMPILER_NOT_AVAILABLE
    CL_MEM_OBJECT_ALLOCATION_FAILURE CL_OUT_OF_RESOURCES CL_OUT_OF_HOST_MEMORY
    CL_PROFILING_INFO_NOT_AVAILABLE CL_MEM_COPY_OVERLAP CL_IMAGE_FORMAT_MISMATCH
    CL_IMAGE_FORMAT_NOT_SUPPORTED CL_BUILD_PROGRAM_FAILURE CL_MAP_FAILURE
    CL_MISALIGNED_SUB_BUFFER_OFFSET CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
    CL_COMPILE_PROGRAM_FAILURE CL_LINKER_NOT_AVAILABLE CL_LINK_PROGRAM_FAILURE
    CL_DEVICE_PARTITION_FAILED CL_KERNEL_ARG_INFO_NOT_AVAILABLE CL_INVALID_VALUE
    CL_INVALID_DEVICE_TYPE CL_INVALID_PLATFORM CL_INVALID_DEVICE CL_INVALID_CONTEXT
    CL_INVALID_QUEUE_PROPERTIES CL_INVALID_COMMAND_QUEUE CL_INVALID_HOST_PTR
    CL_INVALID_MEM_OBJECT CL_INVALID_IMAGE_FORMAT_DESCRIPTOR CL_INVALID_IMAGE_SIZE
    CL_INVALID_SAMPLER CL_INVALID_BINARY CL_INVALID_BUILD_OPTIONS CL_INVALID_PROGRAM
    CL_INVALID_PROGRAM_EXECUTABLE CL_INVALID_KERNEL_NAME CL_INVALID_KERNEL_DEFINITION
    CL_INVALID_KERNEL CL_INVALID_ARG_INDEX CL_INVALID_ARG_VALUE CL_INVALID_ARG_SIZE
    CL_INVALID_KERNEL_ARGS CL_INVALID_WORK_DIMENSION CL_INVALID_WORK_GROUP_SIZE
    CL_INVALID_WORK_ITEM_SIZE CL_INVALID_GLOBAL_OFFSET CL_INVALID_EVENT_WAIT_LIST
    CL_INVALID_EVENT CL_INVALID_OPERATION CL_INVALID_GL_OBJECT CL_INVALID_BUFFER_SIZE
    CL_INVALID_MIP_LEVEL CL_INVALID_GLOBAL_WORK_SIZE CL_INVALID_PROPERTY
    CL_INVALID_IMAGE_DESCRIPTOR CL_INVALID_COMPILER_OPTIONS CL_INVALID_LINKER_OPTIONS
    CL_INVALID_DEVICE_PARTITION_COUNT CL_INVALID_PIPE_SIZE CL_INVALID_DEVICE_QUEUE
    CL_INVALID_SPEC_ID CL_MAX_SIZE_RESTRICTION_EXCEEDED CL_INVALID_D3D10_DEVICE_KHR
    CL_INVALID_D3D10_RESOURCE_KHR CL_D3D10_RESOURCE_ALREADY_ACQUIRED_KHR
    CL_D3D10_RESOURCE_NOT_ACQUIRED_KHR CL_INVALID_D3D11_DEVICE_KHR
    CL_INVALID_D3D11_RESOURCE_KHR CL_D3D11_RESOURCE_ALREADY_ACQUIRED_KHR
    CL_D3D11_RESOURCE_NOT_ACQUIRED_KHR CL_INVALID_DX9_MEDIA_ADAPTER_KHR
    CL_INVALID_DX9_MEDIA_SURFACE_KHR CL_DX9_MEDIA_SURFACE_ALREADY_ACQUIRED_KHR
    CL_DX9_MEDIA_SURFACE_NOT_ACQUIRED_KHR CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR
    CL_EGL_RESOURCE_NOT_ACQUIRED_KHR CL_INVALID_EGL_OBJECT_KHR CL_INVALID_SEMAPHORE_KHR
    CL_INVALID_COMMAND_BUFFER_KHR CL_INVALID_SYNC_POINT_WAIT_LIST_KHR
    CL_INCOMPATIBLE_COMMAND_QUEUE_KHR CL_INVALID_MUTABLE_COMMAND_KHR CL_CONTEXT_TERMINATED_KHR
    CL_DEVICE_PARTITION_FAILED_EXT CL_INVALID_PARTITION_COUNT_EXT CL_INVALID_PARTITION_NAME_EXT
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(list: &str) -> Vec<Vec<&str>> {
        list.lines().skip(1).map(|line| line.split('\t').collect()).collect()
    }

    #[test]
    fn every_error_of_a_core_function_shows_its_name() {
        for row in rows(include_str!("../../../lists/api-errors.tsv")) {
            assert_eq!(Code(row[2].parse().unwrap()).to_string(), row[1]);
        }
    }

    /// That appendix lists the extensions' errors too.
    #[test]
    fn every_error_in_the_appendix_of_error_codes_has_a_name() {
        let anchors = rows(include_str!("../../../lists/spec-anchors.tsv"));
        let is_error = |row: &&Vec<&str>| row[2] == "appendix F" && row[1].starts_with("CL_");
        let errors: Vec<&str> = anchors.iter().filter(is_error).map(|row| row[1]).collect();
        assert!(errors.contains(&"CL_INVALID_SEMAPHORE_KHR"));
        for error in errors {
            assert!(NAMES.iter().any(|(_, name)| *name == error), "{error}");
        }
    }
}
