//! What devices and semaphores say about external handles.

use fixtures::Site;
use fixtures::arguments::{declared, narrowed};
use fixtures::external_semaphore::*;
use fixtures::query::{Answer, expect_counted, expect_handle, expect_value};
use fixtures::semaphore::{binary, binary_type};
use harness::cl::sys::*;
use harness::cl::{Info, Semaphore, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

const EXPORTABLE: Rule = Rule {
    id: "external.exportable",
    text: "A semaphore says whether it can be exported, and as which type, and gives the rest of \
           its answers as any other does.",
    section: api("semaphore-info-table"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const HANDLE: Rule = Rule {
    id: "external.handle",
    text: "An opaque fd is exported as one int, which is a file descriptor.",
    section: api("clGetSemaphoreHandleForTypeKHR"),
    khronos: Khronos::Also,
    ..EXPORTABLE
};

const PLATFORM: Rule = Rule {
    id: "external.platform_types",
    text: "Each type of semaphore and of handle that a platform lists is listed by its devices.",
    section: api("CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR"),
    ..EXPORTABLE
};

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let cases = [
        Case::new("external.info.opaque_fd", EXPORTABLE, |t| exportable(t, Some(OPAQUE_FD)))
            .about("Asks a semaphore that can be exported by opaque fd about itself.")
            .requires([EXPORTS_OPAQUE]),
        Case::new("external.info.sync_fd", EXPORTABLE, |t| exportable(t, Some(SYNC_FD)))
            .about("Asks a semaphore that can be exported by sync fd about itself.")
            .requires([EXPORTS_SYNC]),
        Case::new("external.info.not_exportable", EXPORTABLE, |t| exportable(t, None))
            .about("Asks a plain semaphore whether it can be exported."),
        Case::new("external.info.handle", HANDLE, opaque_handle)
            .about("Exports an opaque fd, and asks the semaphore that imports it about itself.")
            .also([EXPORTABLE]).requires(OPAQUE_FD.both_ways.iter().copied())
            .khronos("test_cl_khr_semaphore:semaphores_negative_create_invalid_operation"),
        Case::new("external.info.platform", PLATFORM, platform)
            .about("Compares the platform's lists of types with the device's."),
    ];
    cases.map(|case| case.family("external.info")).into()
}

fn expect_exportable(t: &Test<'_>, semaphore: &Semaphore, by: Option<HandleType>) -> Result {
    let listed = Answer::ask(
        t,
        semaphore,
        declared(narrowed(named!(CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR))),
    )?;
    t.go_on(listed.is_list(&Vec::from_iter(by.map(|it| it.constant.value))))?;
    if t.device.extension_revision(EXTENSION)? >= Some([0, 9, 1]) {
        let query = declared(named!(CL_SEMAPHORE_EXPORTABLE_KHR));
        t.go_on(expect_value(t, semaphore, query, cl_bool::from(by.is_some())))?;
    }
    Ok(())
}

fn exportable(t: &Test<'_>, by: Option<HandleType>) -> Result {
    let more = by.map_or(Vec::new(), |it| export_list(&[it]));
    let semaphore = &binary(&Site::of(t)?, more.clone())?;
    expect_exportable(t, semaphore, by)?;
    t.go_on(expect_handle(t, semaphore, named!(CL_SEMAPHORE_CONTEXT_KHR), t.context))?;
    t.go_on(expect_value(
        t,
        semaphore,
        named!(CL_SEMAPHORE_TYPE_KHR),
        CL_SEMAPHORE_TYPE_BINARY_KHR,
    ))?;
    t.go_on(expect_value(t, semaphore, named!(CL_SEMAPHORE_PAYLOAD_KHR), 0_u64))?;
    let properties = Answer::ask(t, semaphore, named!(CL_SEMAPHORE_PROPERTIES_KHR))?;
    t.go_on(properties.is_properties(&binary_type().and(more)))?;
    expect_counted(
        t,
        semaphore,
        named!(CL_SEMAPHORE_REFERENCE_COUNT_KHR),
        Semaphore::retain,
        Semaphore::release,
    )
}

fn opaque_handle(t: &Test<'_>) -> Result {
    let site = Site::of(t)?;
    let exported = OPAQUE_FD.exportable(&site)?;
    let mut export = OPAQUE_FD.export_of(&exported, t.device);
    export.make()?;
    t.go_on(t.expect(
        "the size of an opaque fd",
        &export.size_ret,
        Allowed::exactly(size_of::<cl_int>()),
    ))?;
    t.expect("the opaque fd", &export.fd, Allowed::between(0, cl_int::MAX))?;
    let imported = OPAQUE_FD.import(&site, export.into_fd())?;
    t.under(&EXPORTABLE, || expect_exportable(t, &imported, None))
}

fn platform(t: &Test<'_>) -> Result {
    for (of_platform, of_device) in [
        (named!(CL_PLATFORM_SEMAPHORE_TYPES_KHR), named!(CL_DEVICE_SEMAPHORE_TYPES_KHR)),
        (named!(CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR), IMPORTED),
        (named!(CL_PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR), EXPORTED),
    ] {
        let platform = t.device.platform()?;
        // The query belongs to the platform's own list of extensions.
        if !platform.text(named!(CL_PLATFORM_EXTENSIONS))?.split(' ').any(|it| it == EXTENSION) {
            return Err(harness::Stop::Skip(format!("the platform lacks {EXTENSION}")));
        }
        t.variant(of_platform.name, || {
            let ask = || {
                Ok([
                    Answer::ask(t, &platform, declared(of_platform))?,
                    Answer::ask(t, t.device, declared(of_device))?,
                ])
            };
            let [all, own] = t.must_accept(&PLATFORM, ask)?;
            let is_within =
                all.view::<u32>().values().iter().all(|it| own.view::<u32>().values().contains(it));
            all.must_beside(
                format_args!("list only what {} does", of_device.name),
                is_within,
                &[own.view()],
            )
        })?;
    }
    Ok(())
}
