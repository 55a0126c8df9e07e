//! OpenCL, loaded at run time.
//!
//! Every call goes through [`call!`] or [`create!`], which can record it as C (see [`trace`]). The
//! methods on handles are safe, valid uses of those macros. A case that needs an invalid call uses
//! the macros itself, with the arguments in [`arg`].

pub mod activity;
pub mod arg;
mod call;
mod context;
mod descriptor;
mod device;
mod error;
mod event;
mod extension;
mod extension_tables;
mod handle;
mod host;
mod image;
mod info;
mod noise;
pub mod plausible;
mod program;
mod queue;
mod rows;
mod signature;
pub mod svm;
pub mod sys;
mod table;
pub mod trace;
pub mod usm;

pub use call::{Created, Made};
#[doc(hidden)]
pub use call::{Status, invoke, invoke_creating};
pub use descriptor::{DescriptorArg, FormatArg, IMAGE_TYPES};
pub use device::{Device, Platform, Version};
pub use error::{Code, Error, Result};
pub use event::Pending;
pub use extension::Function;
pub use extension_tables::{
    CommandBufferFunctions, DeviceAddressFunctions, ExternalMemoryFunctions, GlFunctions,
    Provisional, RecordingFunctions, SemaphoreFunctions, UpdateFunction, UsmFunctions,
};
pub use handle::{
    CommandBuffer, Context, Event, Kernel, Mem, Program, Queue, Sampler, Semaphore, Unowned,
};
pub use host::{Host, POISON, View};
pub use image::{ImageFormat, ImageInfo};
pub use info::{ArgInfo, Info, Profiling, text_of, versioned_names};
pub use program::{Strings, add_build_options, with_added_options};
pub use queue::NdRange;
pub use rows::{Pitched, Rows};
pub use signature::CType;
pub use sys::Table;
pub use table::{LoadError, SYSTEM_LOADER, load, load_system, open_table, table};
