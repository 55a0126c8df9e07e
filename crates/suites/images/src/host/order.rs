//! Each image command waits for its whole wait list, and its event names it.

use std::mem::ManuallyDrop;

use harness::cl::sys::*;
use harness::cl::{Event, Host, Info, named};
use harness::oracle::Allowed;
use harness::{Case, Hold, Requirement, Result, Test};

use super::mapping::Mapped;
use super::routes::Place;
use crate::answers::expect_exactly;
use crate::formats::{COMMON, READ_ONLY};
use crate::image::Image;
use crate::kind::Kind;

const COMMANDS: [(&str, cl_command_type); 7] = [
    ("read", CL_COMMAND_READ_IMAGE),
    ("write", CL_COMMAND_WRITE_IMAGE),
    ("fill", CL_COMMAND_FILL_IMAGE),
    ("copy", CL_COMMAND_COPY_IMAGE),
    ("copy_to_buffer", CL_COMMAND_COPY_IMAGE_TO_BUFFER),
    ("copy_from_buffer", CL_COMMAND_COPY_BUFFER_TO_IMAGE),
    ("map", CL_COMMAND_MAP_IMAGE),
];

pub fn cases() -> Vec<Case> {
    let case = |(name, command): (&str, cl_command_type)| {
        Case::new(format!("image.wait_list.{name}"), "API 5.3.4", move |t| waits(t, command))
            .family("image.wait_list")
            .requires([Requirement::Images])
    };
    COMMANDS.map(case).into()
}

fn waits(t: &Test<'_>, command: cl_command_type) -> Result {
    let image =
        |stream: u64| Image::seeded(t, READ_ONLY, Kind::Image2d, COMMON, [13, 7, 1], stream);
    let (image, other) = (image(0)?, image(1)?);
    let (place, whole, buffer) =
        (Place::from(&image), image.model.whole(), t.input(&other.model.bytes)?);
    let mut host = ManuallyDrop::new(Host::of(&other.model.bytes));
    let (done, hold, mut mapped) = (t.queue.marker(&[])?, Hold::new(t.context)?, None);
    let after: &[&Event] = &[&done, &done, hold.event()];
    let event = match command {
        // SAFETY: the block holds the image, and is freed only once the command is complete.
        CL_COMMAND_READ_IMAGE => unsafe { place.read(t, whole, &mut host, [0; 2], false, after) }?,
        // SAFETY: as above.
        CL_COMMAND_WRITE_IMAGE => unsafe { place.write(t, whole, &host, [0; 2], false, after) }?,
        CL_COMMAND_FILL_IMAGE => place.fill(t, whole, [1, 2, 3, 4], after)?,
        CL_COMMAND_COPY_IMAGE => place.copy(t, whole, ((&other).into(), [0; 3]), after)?,
        CL_COMMAND_COPY_IMAGE_TO_BUFFER => {
            place.copy_to_buffer(t, whole, (&buffer.memory, 0), after)?
        }
        CL_COMMAND_COPY_BUFFER_TO_IMAGE => {
            place.copy_from_buffer(t, whole, (&buffer.memory, 0), after)?
        }
        _ => mapped
            .insert(Mapped::enqueue(t, place, whole, named!(CL_MAP_READ), false, after)?)
            .event
            .retain()?,
    };
    t.queue.flush()?;
    hold.pause();
    let status: Host<cl_int> = event.info(named!(CL_EVENT_COMMAND_EXECUTION_STATUS))?;
    let waited = match hold.is_closed() {
        true => t.expect(
            "the status of a held command",
            &status,
            Allowed::between(CL_SUBMITTED, CL_QUEUED),
        ),
        false => Ok(()),
    };
    hold.release()?;
    event.wait()?;
    drop(ManuallyDrop::into_inner(host));
    mapped.map(|mapped| mapped.with(t, |_| Ok(()))).transpose()?;
    waited?;
    expect_exactly(t, &event, named!(CL_EVENT_COMMAND_TYPE), command)
}
