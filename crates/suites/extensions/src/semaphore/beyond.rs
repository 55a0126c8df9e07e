//! What the Khronos suite needs of a device with semaphores, and the specification does not.

use std::collections::BTreeSet;

use fixtures::external_semaphore::{self, EXPORTED, OPAQUE_FD, lists};
use fixtures::features;
use fixtures::features::OUT_OF_ORDER;
use harness::cl::SemaphoreFunctions;
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Test};

use super::queries::DEVICE_LIST;
use super::{OPAQUE_EXTENSION, claims};
use crate::expect_function;

const QUEUES: Rule = Rule {
    id: "semaphore.khronos_queues",
    text: "A device with semaphores has out-of-order queues, which the Khronos suite uses unasked.",
    section: api("cl_khr_semaphore"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const REVISION: Rule = Rule {
    id: "semaphore.khronos_revision",
    text: "A device with semaphores reports revision 0.9.1 or a later one, whose list of devices \
           the Khronos suite uses unasked.",
    ..QUEUES
};

const EXPORT_FUNCTION: Rule = Rule {
    id: "semaphore.khronos_export_function",
    text: "A platform with semaphores has clGetSemaphoreHandleForTypeKHR, even if none of them is \
           external, since every Khronos test of semaphores looks it up.",
    ..QUEUES
};

const OPAQUE_EXPORT: Rule = Rule {
    id: "semaphore.khronos_opaque_export",
    text: "A device with cl_khr_external_semaphore_opaque_fd exports that type of handle.",
    ..QUEUES
};

features! {
    NOT_EXTERNAL OnlyFor "a device without cl_khr_external_semaphore"
        |d, _| Ok(!d.has_extension(external_semaphore::EXTENSION)?);
}

/// `others` are the rest of the group.
#[rustfmt::skip]
pub fn cases(others: &[Case]) -> Vec<Case> {
    let mut function = Case::new("semaphore.info.export_function", EXPORT_FUNCTION, export_function)
        .about("Looks up the function that exports a semaphore.").requires([NOT_EXTERNAL]);
    let claimed = others.iter().flat_map(|case| case.khronos.clone());
    function.khronos.extend(BTreeSet::from_iter(claimed));
    let cases = [
        // Other groups claim these.
        claims(function, "negative_get_info_invalid_semaphore negative_create_invalid_operation \
            negative_create_import_invalid_device"),
        claims(Case::new("semaphore.info.queues", QUEUES, |t| expect_met(t, OUT_OF_ORDER, "out-of-order queues"))
            .about("Asks whether the device has out-of-order queues."),
            "simple_1 reuse multi_signal multi_wait cross_queues_ooo ooo_ops_single_queue ooo_ops_cross_queue"),
        claims(Case::new("semaphore.info.revision", REVISION, |t| expect_met(t, DEVICE_LIST, "revision 0.9.1"))
            .about("Asks for the revision of the extension."),
            "device_list_queries no_device_list_queries negative_get_info_invalid_value"),
        claims(Case::new("semaphore.info.opaque_export", OPAQUE_EXPORT, opaque_export)
            .about("Looks for the opaque fd among the types that the device exports.").requires([OPAQUE_EXTENSION]),
            "negative_create_invalid_operation"),
    ];
    cases.map(|case| case.family("semaphore.info")).into()
}

fn expect_met(t: &Test<'_>, requirement: Requirement, name: &str) -> Result {
    t.expect_that(format!("the device lacks {name}"), t.has(requirement)?, || "0".into())
}

fn export_function(t: &Test<'_>) -> Result {
    let found = SemaphoreFunctions::of(t.device)?.clGetSemaphoreHandleForTypeKHR;
    expect_function(t, "clGetSemaphoreHandleForTypeKHR", found.is_some())
}

fn opaque_export(t: &Test<'_>) -> Result {
    let ask = || Ok(lists(t.device, EXPORTED, OPAQUE_FD.constant.value)?);
    let complaint = format!("{} lacks {}", EXPORTED.name, OPAQUE_FD.constant.name);
    t.expect_that(complaint, t.must_accept(&OPAQUE_EXPORT, ask)?, || "0".into())
}
