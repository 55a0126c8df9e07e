//! Turns a recording of OpenCL calls into a C program, and makes that program small.
//!
//! A reduced program must still pass on a driver without the bug, and no such driver is at hand.
//! So each [pass](passes) keeps a valid program valid by construction, and leaves alone what it does
//! not understand. Running a program only confirms that the fault is still there.

mod confirm;
mod kernel_test;
mod outline;
mod passes;
mod program;
mod reduce;
mod render;
mod statement;
mod syntax;

pub use kernel_test::{Argument, Code, KernelTest, Launch};
pub use program::{End, Program};
pub use reduce::{Limits, Reduced, reduce};
pub use render::Heading;
