//! The families. Each module has one body and its table.

mod context;
mod create_error;
mod devices;
mod exchange;
mod extension;
mod frame;
mod handover_error;
mod ordering;
mod queries;
mod references;
mod stream;
mod unacquired;

use harness::{Case, Effort, Requirement, Result, Test};

use crate::api::{APIS, Api};
use crate::description::Kind;

type Family = fn(Api) -> Vec<Case>;

/// Families whose outcome a shared handle can change.
const ABOUT_DATA: [Family; 5] =
    [context::cases, exchange::cases, stream::cases, ordering::cases, references::cases];

const ABOUT_CALLS: [Family; 7] = [
    extension::cases,
    devices::cases,
    context::error_cases,
    create_error::cases,
    queries::error_cases,
    handover_error::cases,
    unacquired::cases,
];

pub fn cases() -> Vec<Case> {
    let of = |api: Api| {
        let about_calls = if api.uses_handles { &[][..] } else { &ABOUT_CALLS };
        about_calls.iter().chain(&ABOUT_DATA).flat_map(move |family| family(api))
    };
    APIS.into_iter().flat_map(of).collect()
}

/// A case named `group.topic.leaf`; for DX9, `group.topic.adapter.leaf`.
fn case(
    api: Api,
    (topic, leaf): (&str, &str),
    spec: &'static str,
    body: impl Fn(&Test<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    let adapter = match (api.is_dx9(), api.uses_handles) {
        (false, _) => String::new(),
        (true, false) => format!("{}.", api.interface.name()),
        (true, true) => format!("{}_handle.", api.interface.name()),
    };
    let name = format!("{}.{topic}.{adapter}{leaf}", api.extension.group);
    Case::new(name, spec, body).requires(requirements(api)).family(format!("sharing.{topic}"))
}

/// The section about wrapping a resource of this kind.
fn wrapping_section(kind: Kind) -> &'static str {
    match kind {
        Kind::Buffer => "API 5.2.5",
        Kind::Surface => "API 5.3.10",
        Kind::Texture2d | Kind::Texture3d => "API 5.3.11",
    }
}

/// The section about acquiring and releasing.
fn handover_section(api: Api) -> &'static str {
    if api.is_dx9() { "API 5.5.10" } else { "API 5.5.11" }
}

fn requirements(api: Api) -> impl Iterator<Item = Requirement> {
    let images = api.is_dx9().then_some(Requirement::Images);
    [Requirement::Windows, Requirement::Extension(api.extension.name)].into_iter().chain(images)
}

/// Claims the test of this name in the extension's Khronos executable.
fn claim(case: Case, api: Api, test: &str) -> Case {
    case.khronos(format!("{}:{test}", api.extension.khronos_executable))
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
            let (windows, extension) = (case.requires[1], case.requires[2]);
            assert_eq!(windows, Requirement::Windows, "{}", case.name);
            assert!(extension.to_string().contains(case.name.split('.').next().unwrap()));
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
