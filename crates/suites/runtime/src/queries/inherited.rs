//! The answers that a sub-device shares with its parent.

use fixtures::arguments::declared;
use fixtures::devices::Devices;
use fixtures::features::TWO_SUB_DEVICES;
use harness::cl::{Info, text_of};
use harness::oracle::Scalar;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::device::DEVICE;
use super::table::Shape;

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

fn shown(shape: Shape, answer: &[u8]) -> String {
    match (shape, answer.len()) {
        (Shape::Text, _) => format!("{:?}", text_of(answer)),
        (Shape::One(_), 4) => bytemuck::pod_read_unaligned::<u32>(answer).show(),
        (Shape::One(_), 8) => bytemuck::pod_read_unaligned::<u64>(answer).show(),
        _ => format!("the bytes {answer:02x?}"),
    }
}

fn inherited(t: &Test<'_>) -> Result {
    let parts = Devices::sub_devices(t)?;
    for query in DEVICE.iter().filter(|query| query.is_inherited) {
        if !query.is_known(t)? {
            continue;
        }
        let name = declared(query.name);
        t.checked(1);
        let (own, parents) = (parts[0].info_list::<u8>(name)?, t.device.info_list::<u8>(name)?);
        if own.values() != parents.values() {
            let [own, parents] = [own, parents].map(|answer| shown(query.shape, answer.values()));
            let message =
                format!("{} is {own} for a sub-device, but {parents} for its parent", name.name);
            t.broke(&INHERITED, message);
        }
    }
    Ok(())
}
