//! Images that are made from EGL images. Their acquires and releases are with those of OpenGL.

use fixtures::exchange::{Modelled, READ_WRITE, Way};
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result};

use super::rounds::{ACQUIRED, RELEASED, variant};
use super::{Scope, egl_sharing};
use crate::description::*;
use crate::format::{Format, RGBA8};
use crate::interop::Interop;
use crate::native::{Api, GlContext};
use crate::shared::{Shared, Sharing};

const DATA: Rule = Rule {
    id: "gl.egl_image.acquired",
    text: "Commands on an acquired image see all that was written to its EGL image before.",
    section: api("clEnqueueAcquireEGLObjectsKHR"),
    khronos: Khronos::Not,
    ..ACQUIRED
};

const OUTLIVES: Rule = Rule {
    id: "gl.egl_image.lifetime",
    text: "An image stays valid, with its data, when its EGL image and the source of that are deleted.",
    section: api("_lifetime_of_shared_eglimage_objects"),
    ..DATA
};

/// The specification lists none. These have each size of channel, class and number of channels.
const FORMATS: [&str; 8] = ["rgba8", "r8", "rg8", "r16f", "rgba16f", "rgba32f", "rgba8ui", "rg32i"];

pub fn cases(api: Api) -> Vec<Case> {
    let scope = Scope::EglImage(api);
    let small = |target: Target| egl_sharing(Description::small(target, RGBA8));
    let of_formats =
        FORMATS.map(|it| (it, egl_sharing(Description::small(TEXTURE_2D, Format::named(it)))));
    let level = Sharing {
        level: Some(2),
        ..egl_sharing(Description::small(TEXTURE_2D, RGBA8).mipmapped())
    };
    let of_sources =
        [("level", level), ("cube", small(CUBE)), ("renderbuffer", small(RENDERBUFFER))];
    let mut cases = Vec::new();
    for (name, sharing) in of_formats.into_iter().chain(of_sources) {
        let writable = Sharing { access: Some(READ_WRITE), ..sharing };
        cases.extend([
            scope.case(&format!("egl_image.read.{name}"), DATA, move |it| variant(it, sharing, &[]))
                .about(format!("Has a kernel read an EGL image of {sharing}, with the flags that every driver takes.")),
            scope.case(&format!("egl_image.write.{name}"), DATA, move |it| variant(it, writable, &Way::ALL))
                .about(format!("Passes data both ways through an EGL image of {sharing}, if the driver takes CL_MEM_READ_WRITE.")),
        ]);
    }
    cases.push(
        scope
            .case("egl_image.outlives", OUTLIVES, move |it| {
                it.variant("2d", || outlives(it, small(TEXTURE_2D)))
            })
            .about("Deletes the EGL image and its texture, and then has a kernel read the image."),
    );
    let finish = |case: Case| {
        case.also([RELEASED]).requires([Requirement::Images]).call("clCreateFromEGLImageKHR")
    };
    cases.into_iter().map(finish).collect()
}

fn outlives(interop: &Interop<'_>, sharing: Sharing) -> Result {
    let mut shared = Shared::new(interop, sharing)?;
    shared.refill()?;
    GlContext::finish()?;
    shared.wrapped.egl_images.clear();
    shared.wrapped.resource.delete()?;
    shared.acquire(shared.all())?;
    shared.check_kernel("after its EGL image and its texture were deleted")?;
    shared.release(shared.all())
}
