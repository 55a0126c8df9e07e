//! The one body of the cases that pass data both ways.
//!
//! In a round, OpenGL writes new contents; OpenCL acquires, reads, writes and releases; and OpenGL reads.

use fixtures::exchange::{Modelled, WRITE_ONLY, Way, while_acquired};
use harness::rules::prelude::*;
use harness::{Case, Result};

use super::Scope;
use crate::description::BUFFER;
use crate::interop::Interop;
use crate::shared::{Shared, Sharing};

pub const ACQUIRED: Rule = Rule {
    id: "gl.data.acquired",
    text: "Commands on an acquired object see all that OpenGL wrote before, and what they write themselves.",
    section: api("clEnqueueAcquireGLObjects"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const RELEASED: Rule = Rule {
    id: "gl.data.released",
    text: "After a release, OpenGL sees all that OpenCL wrote, and no other change.",
    section: api("clEnqueueReleaseGLObjects"),
    ..ACQUIRED
};

/// Enough for a case about sizes, since the case of each format tries every way.
pub const FEW_WAYS: &[Way] = &[Way::Kernel, Way::Transfer];

/// A case whose body uses the functions below.
#[track_caller]
pub fn rounds_case(
    scope: Scope,
    name: &str,
    body: impl Fn(&Interop<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    scope.case(name, ACQUIRED, body).also([RELEASED])
}

/// A variant with [`rounds`] on a new object.
pub fn variant(interop: &Interop<'_>, sharing: impl Into<Sharing>, ways: &[Way]) -> Result {
    let sharing: Sharing = sharing.into();
    interop.variant(sharing, || rounds(&mut Shared::new(interop, sharing)?, ways))
}

/// One round in which a kernel only reads an image, and one for each of `ways` that applies.
pub fn rounds(shared: &mut Shared<'_>, ways: &[Way]) -> Result {
    let mut has_run = false;
    if shared.description().target != BUFFER && shared.access != WRITE_ONLY {
        reading_round(shared, "in the first round")?;
        has_run = true;
    }
    if !shared.has_bytes() {
        shared.refill()?;
        return reading_round(shared, "in the second round");
    }
    for &way in ways {
        if shared.interop.exchange.applies(way, shared.objects[0].layout)? {
            // The first round finds what was written before the object was wrapped.
            has_run.then(|| shared.refill()).transpose()?;
            round(shared, way)?;
            has_run = true;
        }
    }
    Ok(())
}

/// From the acquire on.
pub fn round(shared: &mut Shared<'_>, way: Way) -> Result {
    let (interop, bits) = (shared.interop, shared.description().format.bits());
    let when = format!("in the round of {}", way.words());
    while_acquired(&interop.exchange, shared, way, bits, &when)?;
    interop.t.under(&RELEASED, || shared.check_opengl(&when))
}

/// From the acquire on.
pub fn reading_round(shared: &mut Shared<'_>, when: &str) -> Result {
    shared.acquire(shared.all())?;
    shared.check_kernel(when)?;
    shared.release(shared.all())?;
    shared
        .interop
        .t
        .under(&RELEASED, || shared.check_opengl(&format!("after OpenCL only read it {when}")))
}
