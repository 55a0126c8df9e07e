//! The answers that a sub-device shares with its parent.

use fixtures::arguments::declared;
use fixtures::devices::Devices;
use fixtures::features::TWO_SUB_DEVICES;
use harness::cl::Info;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::device::DEVICE;

const INHERITED: Rule = Rule {
    id: "device.partition.inherited",
    text: "A sub-device should answer most queries as its parent does.",
    section: api("clGetDeviceInfo"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

pub fn case() -> Case {
    Case::new("device.partition.inherited", INHERITED, inherited)
        .about("Compares a sub-device's answers with those of its parent.")
        .call("clGetDeviceInfo")
        .family("device.partition")
        .requires([TWO_SUB_DEVICES])
}

fn inherited(t: &Test<'_>) -> Result {
    let parts = Devices::sub_devices(t)?;
    for query in DEVICE.iter().filter(|query| query.is_inherited) {
        if !query.is_known(t)? {
            continue;
        }
        let name = declared(query.name);
        t.checked(1);
        if parts[0].info_list::<u8>(name)?.values() != t.device.info_list::<u8>(name)?.values() {
            t.broke(&INHERITED, format_args!("a sub-device's {} is not its parent's", name.name));
        }
    }
    Ok(())
}
