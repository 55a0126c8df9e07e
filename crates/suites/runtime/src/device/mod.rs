//! Devices and sub-devices.

mod absent;
pub mod agreement;
pub mod check;
pub mod features;
pub mod ids;
mod partition;
mod partition_errors;
mod parts;
pub mod refusal;
mod spirv;
pub mod timers;
pub mod work;

pub fn cases() -> Vec<harness::Case> {
    let lists = [
        ids::cases(),
        partition::cases(),
        partition_errors::cases(),
        timers::cases(),
        agreement::cases(),
        absent::cases(),
        spirv::cases(),
    ];
    lists.into_iter().flatten().collect()
}
