//! OpenCL, loaded at run time.

mod table;

pub use opencl_sys as sys;
pub use table::{LoadError, SYSTEM_LOADER, Table, load, open_table, table};
