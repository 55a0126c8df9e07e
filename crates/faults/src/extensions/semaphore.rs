//! Faults in semaphores and external semaphores, each a quirk of the emulation.

use super::semaphore_emulation::Quirk::*;
use super::semaphore_emulation::emulate;
use crate::Fault;
use crate::trial::{Intel, on};

const SOUND: &str = "has_semaphores";

macro_rules! bug {
    ($name:literal, $quirk:ident, $cases:literal) => {
        Fault::bug($name, |table, _| emulate(table, Some($quirk)))
            .tried(&[on(Intel, $cases).against(SOUND)])
    };
}

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    Fault::oddity(SOUND, |table, _| emulate(table, None)).tried(&[on(Intel, "semaphore external")]),
    Fault::oddity("semaphore_signal_blocks", |table, _| emulate(table, Some(SignalBlocks)))
        .tried(&[on(Intel, "semaphore.order semaphore.sequence external.order.*.two_contexts").against(SOUND)]),
    Fault::oddity("semaphores_are_not_external", |table, _| emulate(table, Some(NoneIsExternal)))
        .tried(&[on(Intel, "semaphore.order.one_queue semaphore.command").against(SOUND)]),
    bug!("semaphore_commands_need_an_event", EventIsNeeded, "semaphore.relay"),
    bug!("semaphore_type_is_optional", TypeIsOptional, "semaphore.create_error"),
    bug!("semaphore_count_is_ignored", EmptyListIsTaken, "semaphore.wait_error"),
    bug!("null_semaphore_is_retained", NullIsRetained, "semaphore.retain_error"),
    bug!("semaphore_properties_lose_their_zero", PropertiesLoseTheirZero, "semaphore.info"),
    bug!("semaphore_payload_is_narrow", PayloadIsNarrow, "semaphore.query"),
    bug!("semaphore_answers_are_cut", ShortAnswersAreTaken, "semaphore.query_error"),
    bug!("semaphore_stays_signaled", WaitLeavesItSignaled, "semaphore.order"),
    bug!("only_first_semaphore_is_awaited", OnlyFirstIsAwaited, "semaphore.order"),
    bug!("semaphore_wait_drops_its_list", WaitDropsItsList, "semaphore.command"),
    bug!("semaphore_signal_drops_its_list", SignalDropsItsList, "semaphore.sequence"),
    bug!("imported_semaphore_is_signaled", ImportIsSignaled, "external.order.*.two_contexts"),
    bug!("reimport_keeps_the_payload", ReimportKeepsPayload, "external.order.sync_fd.reimport"),
    bug!("imported_semaphore_is_exportable", ImportIsExportable, "external.info external.create_error"),
    bug!("export_takes_any_type", ExportTakesAnyType, "external.export_error"),
    bug!("reimport_takes_any_semaphore", ReimportTakesAny, "external.reimport_error"),
];
