//! The OpenCL library behind a bridge.

use std::sync::OnceLock;

use cl::Table;

static DRIVER: OnceLock<Table> = OnceLock::new();

/// Takes `table` for the driver's functions, and gives it back with none missing: those that it
/// lacks refuse.
pub fn set(table: Table) -> Table {
    *DRIVER.get_or_init(|| forward::complete(table))
}

#[doc(hidden)]
pub fn table() -> &'static Table {
    DRIVER.get().expect("a bridge sets its driver before it hands out a function")
}

/// Calls a function of the driver.
#[macro_export]
macro_rules! call {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::table().$name.expect("the table is complete")($($argument),*)
    };
}

/// Asks the driver a query, whose answer is an array of plain values.
#[macro_export]
macro_rules! ask {
    ($name:ident($object:expr, $query:expr)) => {
        $crate::ffi::ask_all(|$crate::ffi::Reply(room, value, size)| {
            $crate::call!($name($object, $query, room, value, size))
        })
    };
}
