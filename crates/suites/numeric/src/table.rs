//! A row of a table of built-ins.

use std::panic::Location;

#[derive(Clone, Copy)]
pub struct Row<T> {
    pub name: &'static str,
    pub function: T,
    pub operands: usize,
    pub source: &'static Location<'static>,
}

#[track_caller]
pub const fn row<T>(name: &'static str, function: T, operands: usize) -> Row<T> {
    Row { name, function, operands, source: Location::caller() }
}
