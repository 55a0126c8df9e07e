//! The families. Each module has one body and its table.

mod acquire_release_error;
mod context;
mod create_error;
mod devices;
mod events;
mod exchange;
mod extension;
mod extra_formats;
mod feature_level;
mod frame;
mod ordering;
mod queries;
mod references;
mod render;
mod shared_resource;
mod stream;
mod unacquired;

use fixtures::errors::{Call, Row, ValidCall, error_case_finding};
use harness::rules::Rule;
use harness::{Case, Effort, Requirement, Result, Test};

use crate::adapter::AdapterId;
use crate::api::{APIS, Api, Interface};
use crate::choice::sharing_adapters;

type Family = fn(Api) -> Vec<Case>;

/// Families whose outcome a shared handle can change.
const ABOUT_DATA: [Family; 9] = [
    devices::listed_cases,
    context::cases,
    exchange::cases,
    shared_resource::cases,
    render::cases,
    feature_level::cases,
    stream::cases,
    ordering::cases,
    references::cases,
];

const ABOUT_CALLS: [Family; 9] = [
    extension::cases,
    devices::cases,
    context::error_cases,
    create_error::cases,
    extra_formats::cases,
    queries::cases,
    events::cases,
    acquire_release_error::cases,
    unacquired::cases,
];

pub fn cases() -> Vec<Case> {
    let of = |api: Api| {
        let about_calls = if api.uses_handles { &[][..] } else { &ABOUT_CALLS };
        about_calls.iter().chain(&ABOUT_DATA).flat_map(move |family| family(api))
    };
    APIS.into_iter().flat_map(of).collect()
}

/// `group.topic`; for DX9, `group.topic.adapter`.
fn prefix(api: Api, topic: &str) -> String {
    let (group, adapter) = (api.extension.group, api.interface.name());
    match (api.is_dx9(), api.uses_handles) {
        (false, _) => format!("{group}.{topic}"),
        (true, false) => format!("{group}.{topic}.{adapter}"),
        (true, true) => format!("{group}.{topic}.{adapter}_handle"),
    }
}

#[track_caller]
fn case(
    api: Api,
    (topic, leaf): (&str, &str),
    rule: Rule,
    body: impl Fn(&Test<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    Case::new(format!("{}.{leaf}", prefix(api, topic)), rule, body)
        .requires(requirements(api))
        .family(format!("sharing.{topic}"))
}

/// Tries a row on the `valid` calls of each adapter that the device shares with.
fn error_case<C: Call>(
    api: Api,
    topic: &str,
    functions: &[&'static str],
    row: Row<C>,
    valid: impl Fn(AdapterId) -> Vec<ValidCall<C>> + Send + Sync + 'static,
) -> Case {
    let find = move |t: &Test<'_>, try_row: &dyn Fn(&ValidCall<C>) -> Result| {
        sharing_adapters(t, api, |adapter| valid(adapter.id()).iter().try_for_each(try_row))
    };
    error_case_finding(&prefix(api, topic), functions, find, row)
        .requires(requirements(api))
        .family(format!("sharing.{topic}"))
}

fn requirements(api: Api) -> impl Iterator<Item = Requirement> {
    let images = api.is_dx9().then_some(Requirement::Images);
    [Requirement::Windows, api.requirement].into_iter().chain(images)
}

/// Claims the test of this name in the extension's Khronos executable.
fn claim(case: Case, api: Api, test: &str) -> Case {
    case.khronos(format!("{}:{test}", api.extension.khronos_executable))
}

/// The tests that pass data. They leave it to the driver to wait for Direct3D, and the reverse.
fn data_tests(api: Api) -> &'static [&'static str] {
    match api.is_dx9() {
        true => &[
            "api",
            "context_create",
            "interop_user_sync",
            "kernel",
            "memory_access",
            "other_data_types",
        ],
        false => &["buffer", "texture2d", "texture3d"],
    }
}

/// The claims of a row that the Khronos test `misc` covers. DX9 has no such test.
fn misc(api: Api) -> &'static [&'static str] {
    match api.interface {
        Interface::D3d11 | Interface::D3d11Level10 => &["test_d3d11:misc"],
        Interface::D3d10 => &["test_d3d10:misc"],
        Interface::D3d9 | Interface::D3d9Ex | Interface::Dxva => &[],
    }
}

fn effort(seconds: f64, memory_mib: u64) -> Effort {
    Effort { seconds, memory_mib, ..Effort::SMALL }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use harness::Catalog;

    use super::*;

    #[test]
    fn every_case_needs_windows_before_its_extension() {
        for case in Catalog::new(cases()).cases() {
            assert_eq!(case.requires[1], Requirement::Windows, "{}", case.name);
            if !case.name.ends_with("platform_string") {
                let group = case.name.split('.').next().unwrap();
                assert!(case.requires[2].to_string().contains(group), "{}", case.name);
            }
        }
    }

    #[test]
    fn the_nineteen_khronos_tests_are_claimed() {
        let claimed: BTreeSet<String> = cases().into_iter().flat_map(|case| case.khronos).collect();
        let dxgi = "buffer create_context enumeration misc texture2d texture3d";
        let dx9 = "api context_create get_device_ids interop_user_sync kernel memory_access other_data_types";
        let expected =
            [("test_d3d10", dxgi), ("test_d3d11", dxgi), ("test_media_surface_sharing", dx9)]
                .into_iter()
                .flat_map(|(program, tests)| {
                    tests.split(' ').map(move |test| format!("{program}:{test}"))
                });
        assert_eq!(claimed, expected.collect());
    }

    #[test]
    fn every_format_has_a_case_in_every_kind() {
        let names: Vec<String> = cases().into_iter().map(|case| case.name).collect();
        let count = |start: &str| {
            names.iter().filter(|name| name.starts_with(start) && !name.contains(".shape.")).count()
        };
        for start in
            ["d3d11.texture2d.", "d3d11.texture3d.", "d3d10.texture2d.", "d3d10.texture3d."]
        {
            assert_eq!(count(start), 37, "{start}");
        }
        assert_eq!(count("dx9.surface."), 5 * 18);
        assert!(names.iter().any(|name| name == "d3d11.texture2d.r16g16_snorm"));
    }
}
