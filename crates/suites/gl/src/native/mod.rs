//! OpenGL and its window systems, loaded at run time.
//!
//! Every call is recorded as C, as those of OpenCL are, so a reproducer needs neither their headers
//! nor more libraries to link. A call that fails is never the OpenCL driver's failure.

mod call;
mod context;
mod draw;
mod fence;
mod functions;
mod resource;

pub use call::Constant;
pub(crate) use call::gl;
pub use context::{Api, Binding, GlContext, Place};
pub use fence::{Fence, FenceKind};
pub use resource::{EglImage, Resource};
