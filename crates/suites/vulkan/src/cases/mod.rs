//! The families of cases, and what they all require.

mod arguments;
mod commands;
mod enqueue_errors;
mod import_errors;
mod info;
mod lifetime;
mod order;
mod queries;
mod rounds;
mod semaphores;

use fixtures::exchange::Layout;
use fixtures::features::V3_0;
use fixtures::{external_semaphore, features, semaphore};
use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{ExternalMemoryFunctions, Version, named};
use harness::{Case, Requirement};

use crate::formats::RGBA8;

const EXTENSION: &str = ExternalMemoryFunctions::EXTENSION;

const SEMAPHORES: [Requirement; 2] =
    [Requirement::Extension(external_semaphore::EXTENSION), semaphore::SEMAPHORES];

features! {
    UUIDS "a UUID (cl_khr_device_uuid)"
        |d, v| Ok(v >= Version(3, 1) || d.has_extension("cl_khr_device_uuid")?);
}

/// A type of memory object.
#[derive(Clone, Copy)]
struct Kind {
    name: &'static str,
    constant: Named<cl_mem_object_type>,
    /// For cases that are not about sizes. No side is a multiple of 4, so rows and slices have padding.
    size: [usize; 3],
}

const BUFFER: Kind =
    Kind { name: "buffer", constant: named!(CL_MEM_OBJECT_BUFFER), size: [4099, 1, 1] };
const IMAGE1D: Kind =
    Kind { name: "image1d", constant: named!(CL_MEM_OBJECT_IMAGE1D), size: [183, 1, 1] };
const IMAGE1D_ARRAY: Kind = Kind {
    name: "image1d_array",
    constant: named!(CL_MEM_OBJECT_IMAGE1D_ARRAY),
    size: [183, 5, 1],
};
const IMAGE2D: Kind =
    Kind { name: "image2d", constant: named!(CL_MEM_OBJECT_IMAGE2D), size: [37, 21, 1] };
const IMAGE2D_ARRAY: Kind = Kind {
    name: "image2d_array",
    constant: named!(CL_MEM_OBJECT_IMAGE2D_ARRAY),
    size: [37, 21, 5],
};
const IMAGE3D: Kind =
    Kind { name: "image3d", constant: named!(CL_MEM_OBJECT_IMAGE3D), size: [37, 21, 5] };

const IMAGES: [Kind; 5] = [IMAGE1D, IMAGE1D_ARRAY, IMAGE2D, IMAGE2D_ARRAY, IMAGE3D];

impl Kind {
    fn is_buffer(self) -> bool {
        self.constant == BUFFER.constant
    }

    fn sized(self, size: [usize; 3]) -> Layout {
        if self.is_buffer() {
            Layout::buffer(size[0])
        } else {
            Layout::image(self.constant, RGBA8, size)
        }
    }

    fn layout(self) -> Layout {
        self.sized(self.size)
    }

    fn requirement(self) -> Option<Requirement> {
        (!self.is_buffer()).then_some(Requirement::Images)
    }
}

pub fn cases() -> Vec<Case> {
    let requiring = |more: &[Requirement], mut case: Case| {
        case.requires
            .splice(0..0, [Requirement::Extension(EXTENSION), V3_0].iter().chain(more).copied());
        case
    };
    let with_vulkan = [
        rounds::cases(),
        arguments::cases(),
        semaphores::cases(),
        order::cases(),
        lifetime::cases(),
        commands::cases(),
        info::cases(),
        import_errors::cases(),
        enqueue_errors::cases(),
    ];
    let with_vulkan = with_vulkan.into_iter().flatten().map(|case| requiring(&[UUIDS], case));
    let queries = queries::cases().into_iter().map(|case| requiring(&[], case));
    let mut cases: Vec<Case> = with_vulkan.chain(queries).collect();
    cases.push(requiring(&SEMAPHORES, info::uuid_case(&cases)));
    cases
}

/// Khronos's tests of buffers that use semaphores. Each has a twin whose name ends in `_fence`.
const BUFFER_TESTS: &str = "buffer_single_queue buffer_multiple_queue buffer_multiImport_sameCtx buffer_multiImport_diffCtx";
const IMAGE_TESTS: &str = "image_single_queue image_multiple_queue";

fn fence_twins(tests: &str) -> String {
    tests.split_whitespace().map(|test| format!("{test}_fence ")).collect()
}

/// Each of their names begins with `test_`. Spaces part them.
fn claims(case: Case, tests: &str) -> Case {
    tests
        .split_whitespace()
        .fold(case, |case, test| case.khronos(format!("test_vulkan:test_{test}")))
}

/// The same for the tests of `cl_khr_external_semaphore`, most of which import from Vulkan.
fn claims_of_semaphores(case: Case, tests: &str) -> Case {
    tests.split_whitespace().fold(case, |case, test| {
        case.khronos(format!("test_cl_khr_external_semaphore:external_semaphores_{test}"))
    })
}
