//! Devices and sub-devices.

mod absent;
mod agreement;
mod ids;
mod partition;
mod partition_errors;
mod plan;
mod required;
mod spirv;
mod timers;

pub fn cases() -> Vec<harness::Case> {
    let lists = [
        ids::cases(),
        partition::cases(),
        partition_errors::cases(),
        timers::cases(),
        agreement::cases(),
        required::cases(),
        absent::cases(),
        spirv::cases(),
    ];
    lists.into_iter().flatten().collect()
}
