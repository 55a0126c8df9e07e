//! Cases for sharing with OpenGL, OpenGL ES and EGL. `docs/gl.md` says what they test.
//!
//! The groups `gl` and `gles` share every body. Only [`native`] calls the other API.

mod cases;
mod description;
mod format;
mod interop;
mod native;
mod shared;
mod values;
mod wrapped;

pub use cases::cases;
