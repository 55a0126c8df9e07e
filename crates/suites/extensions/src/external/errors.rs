//! Exports and imports that must be refused. The few descriptors that they leave open are leaked.

use fixtures::Site;
use fixtures::arguments::{handle, kept};
use fixtures::command::Submission;
use fixtures::devices::context_and_stranger;
use fixtures::errors::{Arguments, Row, ValidCall, change, row, set, variants};
use fixtures::external_semaphore::*;
use fixtures::features;
use fixtures::features::TWO_DEVICES;
use fixtures::properties::{Item, PropertyList};
use fixtures::semaphore::Operation::Signal;
use fixtures::semaphore::{binary, binary_type, create, device_list};
use harness::cl::arg::{Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{SemaphoreFunctions, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use crate::semaphore::OPAQUE_EXTENSION;

features! {
    IMPORTS "the import of semaphores by a file descriptor that can be had here" |d, _| {
        let has_opaque = |query| lists(d, query, CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR);
        Ok(lists(d, IMPORTED, CL_SEMAPHORE_HANDLE_SYNC_FD_KHR)? || has_opaque(IMPORTED)? && has_opaque(EXPORTED)?)
    };
    EXPORTS "the export of semaphores by a file descriptor" |d, _| {
        Ok(lists(d, EXPORTED, CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR)? || lists(d, EXPORTED, CL_SEMAPHORE_HANDLE_SYNC_FD_KHR)?)
    };
}

fn any_export(t: &Test<'_>) -> Result<HandleType> {
    Ok(if t.has(EXPORTS_OPAQUE)? { OPAQUE_FD } else { SYNC_FD })
}

/// A property that imports a new descriptor.
fn any_import(t: &Test<'_>) -> Result<[Item; 2]> {
    match t.has(IMPORTS_SYNC)? {
        true => Ok(SYNC_FD.importing(signaled_fd())),
        false => opaque_import(t),
    }
}

fn opaque_import(t: &Test<'_>) -> Result<[Item; 2]> {
    Ok(OPAQUE_FD.importing(OPAQUE_FD.export(t, &OPAQUE_FD.exportable(&Site::of(t)?)?)?))
}

pub fn cases() -> Vec<Case> {
    [creations(), exports(), reimports()].into_iter().flatten().collect()
}

#[rustfmt::skip]
fn creations() -> Vec<Case> {
    type Creation = Arguments<(Pointer, PropertyList)>;
    let valid = |more: fn(&Test<'_>) -> Result<Vec<Item>>| ValidCall::new("clCreateSemaphoreWithPropertiesKHR", move |t| {
        let (functions, list) = (SemaphoreFunctions::of(t.device)?, binary_type().and(more(t)?));
        Creation::new((handle(t.context), list), move |it| create(&functions, it.0.clone(), &it.1))
    });
    let and = |more: fn(&Test<'_>) -> Result<Vec<Item>>| change(move |t, call: &mut Creation| {
        let longer = call.1.and(more(t)?);
        set(&mut call.1, longer)
    });
    let of_import = [
        Row { name: "import_and_export", when: "a semaphore is both imported and made exportable",
            codes: &[CL_INVALID_OPERATION], requires: &[IMPORTS, EXPORTS], khronos: Khronos::Also,
            claims: &["test_cl_khr_semaphore:semaphores_negative_create_invalid_operation"],
            change: and(|t| Ok(export_list(&[any_export(t)?]))).and(variants(|v| match v.t.has(EXPORTS_OPAQUE)? {
                true if v.t.has(IMPORTS_OPAQUE)? => v.refuses("opaque_fd", |call: &mut Creation| {
                    set(&mut call.1, binary_type().and(opaque_import(v.t)?).and(export_list(&[OPAQUE_FD])))
                }),
                _ => Ok(()),
            })), ..row() },
        Row { name: "two_handles", when: "two external handles are given", codes: &[CL_INVALID_PROPERTY],
            requires: &[IMPORTS], binds: Binds::SinceRevision(EXTENSION, [1, 0, 1]),
            change: and(|t| Ok(any_import(t)?.into())), ..row() },
        Row { name: "foreign_device", when: "a handle is imported for a device that is not of the context",
            codes: &[CL_INVALID_DEVICE], requires: &[IMPORTS, TWO_DEVICES], khronos: Khronos::Also,
            claims: &["test_cl_khr_semaphore:semaphores_negative_create_import_invalid_device"],
            change: change(|t, call: &mut Creation| {
                let (context, device) = context_and_stranger(t)?;
                let list = call.1.and(device_list([device]));
                set(&mut **call, (context, list))
            }), ..row() },
    ];
    // A type that the device does not export is an invalid value of the property, too.
    let two_types = Row { name: "two_export_types", when: "two types of handle are listed for export",
        codes: &[CL_INVALID_VALUE, CL_INVALID_PROPERTY], requires: &[EXPORTS],
        change: change(|_, call: &mut Creation| call.1 = binary_type().and(export_list(&[OPAQUE_FD, SYNC_FD]))),
        ..row() };
    // One type that is listed twice need not count as several.
    let repeated = Row { name: "repeated_export_type", when: "the opaque fd is listed twice for export",
        codes: &[CL_INVALID_VALUE], requires: &[OPAQUE_EXTENSION], has_valid_call: false,
        binds: Binds::Never, khronos: Khronos::Only,
        claims: &["test_cl_khr_semaphore:semaphores_negative_create_invalid_value"],
        change: change(|_, call: &mut Creation| call.1 = binary_type().and(export_list(&[OPAQUE_FD; 2]))),
        ..row() };
    let mut cases = valid(|t| Ok(any_import(t)?.into())).cases("external.create_error", of_import);
    cases.extend(valid(|t| Ok(export_list(&[any_export(t)?]))).cases("external.create_error", [two_types, repeated]));
    cases
}

#[rustfmt::skip]
fn exports() -> Vec<Case> {
    let valid = ValidCall::new("clGetSemaphoreHandleForTypeKHR", |t| {
        let (by, site) = (any_export(t)?, Site::of(t)?);
        let semaphore = by.exportable(&site)?;
        if by.is_sync_fd() {
            Signal.enqueue(&Submission::new(&site), &[&semaphore])?.wait()?;
        }
        let export = by.export_of(&semaphore, t.device);
        t.keep_alive(semaphore);
        Ok(export)
    });
    let rows = [
        Row { name: "null_semaphore", when: "sema_object is NULL", codes: &[CL_INVALID_SEMAPHORE_KHR],
            change: change(|_, call: &mut Export| call.semaphore = Pointer::null()), ..row() },
        Row { name: "null_device", when: "device is NULL", codes: &[CL_INVALID_DEVICE],
            change: change(|_, call: &mut Export| call.device = Pointer::null()), ..row() },
        Row { name: "other_type", when: "handle_type is not the one that the semaphore was made for",
            codes: &[CL_INVALID_VALUE],
            change: change(|_, call: &mut Export| call.handle_type = named!(CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_KHR)),
            ..row() },
        Row { name: "not_exportable", when: "the semaphore was made for no export", codes: &[CL_INVALID_VALUE],
            change: change(|t, call: &mut Export| set(&mut call.semaphore, kept(t, binary(&Site::of(t)?, [])?))),
            ..row() },
        Row { name: "short_size", when: "handle_size is less than that of the handle", codes: &[CL_INVALID_VALUE],
            change: change(|_, call: &mut Export| call.size -= 1), ..row() },
    ];
    // `external.order` makes the valid export. Where that hangs, it would hide all of these.
    valid.cases("external.export_error", rows.map(|row| Row { requires: &[EXPORTS], has_valid_call: false, ..row }))
}

#[rustfmt::skip]
fn reimports() -> Vec<Case> {
    type Reimport = Arguments<(Pointer, Fd)>;
    let valid = ValidCall::new("clReImportSemaphoreSyncFdKHR", |t| {
        let semaphore = SYNC_FD.import(&Site::of(t)?, signaled_fd())?;
        let functions = *semaphore.functions();
        Reimport::new((kept(t, semaphore), signaled_fd()), move |it| reimport(&functions, it.0.clone(), it.1.clone()))
    });
    let rows = [
        Row { name: "null_semaphore", when: "sema_object is NULL", codes: &[CL_INVALID_SEMAPHORE_KHR],
            change: change(|_, call: &mut Reimport| call.0 = Pointer::null()), ..row() },
        Row { name: "not_imported", when: "the semaphore was not made from a sync fd", codes: &[CL_INVALID_SEMAPHORE_KHR],
            change: change(|t, call: &mut Reimport| set(&mut call.0, kept(t, binary(&Site::of(t)?, [])?))), ..row() },
        Row { name: "invalid_fd", when: "fd is -2", codes: &[CL_INVALID_VALUE],
            change: change(|_, call: &mut Reimport| call.1 = Spelled(-2, "-2".into())), ..row() },
    ];
    valid.cases("external.reimport_error", rows.map(|row| Row { requires: &[IMPORTS_SYNC, REIMPORT], ..row }))
}
