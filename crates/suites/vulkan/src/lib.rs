//! Cases for sharing with Vulkan: `cl_khr_external_memory` and `cl_khr_external_semaphore`.
//!
//! `calls` is all that touches Vulkan. `import` and `link` make OpenCL's objects from its handles,
//! and `shared` keeps a model of the data that passes between the two.

mod calls;
mod cases;
mod formats;
mod handles;
mod import;
mod link;
mod shared;

pub use cases::cases;
