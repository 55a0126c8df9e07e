//! A command on a media surface that is not acquired must be refused. For Direct3D 10 and 11 that
//! is undefined, so they have no such cases.

use harness::cl::{self, Host, Kernel, Mem};
use harness::{Case, Result};

use super::case;
use crate::api::Api;
use crate::displace;
use crate::format::NV12;
use crate::functions::Direction::{Acquire, Release};
use crate::memory::Object;
use crate::rig::{READ_WRITE, Rig, rigs};
use crate::shapes::padded_surface;
use crate::shared::Shared;

/// Ordinary objects of a plane's size, for the other end of a command.
struct Aids {
    image: Mem,
    buffer: Mem,
    pixels: Host<u8>,
    /// Set to read or write the plane while it was acquired.
    kernel: Option<Kernel>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Command {
    Read,
    Write,
    CopyFrom,
    CopyTo,
    CopyToBuffer,
    CopyFromBuffer,
    Fill,
    Map,
    KernelRead,
    KernelWrite,
}

const COMMANDS: [(&str, Command); 10] = [
    ("read", Command::Read),
    ("write", Command::Write),
    ("copy_from", Command::CopyFrom),
    ("copy_to", Command::CopyTo),
    ("copy_to_buffer", Command::CopyToBuffer),
    ("copy_from_buffer", Command::CopyFromBuffer),
    ("fill", Command::Fill),
    ("map", Command::Map),
    ("kernel_read", Command::KernelRead),
    ("kernel_write", Command::KernelWrite),
];

pub fn cases(api: Api) -> Vec<Case> {
    let of = |(name, command): (&'static str, Command)| {
        let case = case(api, ("unacquired", name), "API 5.5.10", move |t| {
            rigs(t, api, |rig| rig.variant(name, || refused(rig, name, command)))
        });
        if command.is_kernel() { case.program(displace::source()) } else { case }
    };
    COMMANDS.into_iter().filter(|_| api.is_dx9()).map(of).collect()
}

fn refused(rig: &Rig<'_>, name: &str, command: Command) -> Result {
    let mut shared = Shared::new(rig, &padded_surface(NV12), Some(READ_WRITE))?;
    let expect_refusal = |when: &str, plane: &Object, aids: &Aids| {
        let what = format!("the command {name} on a plane {when}");
        rig.t.expect_error(what, &[rig.api.extension.not_acquired], || {
            command.enqueue(rig, plane, aids)
        })
    };
    shared.hand_over(Acquire, 0..1)?;
    let aids = command.aids(rig, &shared.objects[0])?;
    command.enqueue(rig, &shared.objects[0], &aids)?;
    // Setting a kernel's argument might count as use, so kernels meet only a released plane.
    if !command.is_kernel() {
        let chroma = &shared.objects[1];
        expect_refusal("that was never acquired", chroma, &command.aids(rig, chroma)?)?;
    }
    shared.hand_over(Release, 0..1)?;
    expect_refusal("that has been released", &shared.objects[0], &aids)
}

impl Command {
    fn is_kernel(self) -> bool {
        matches!(self, Command::KernelRead | Command::KernelWrite)
    }

    fn aids(self, rig: &Rig<'_>, plane: &Object) -> Result<Aids> {
        let (image, buffer) =
            (rig.ordinary(plane.part, READ_WRITE)?.memory, rig.ordinary_buffer(plane.part)?);
        let kernel = self.is_kernel().then(|| rig.kernel(c"displace_floats")).transpose()?;
        if let Some(kernel) = &kernel {
            let plane_at = cl::sys::cl_uint::from(self == Command::KernelWrite);
            kernel.set_memory(plane_at, &plane.memory)?;
            kernel.set_memory(1 - plane_at, &image)?;
            kernel.set_value(2, &[0f32; 4])?;
            kernel.set_memory(3, &buffer)?;
        }
        Ok(Aids { image, buffer, pixels: Host::new(plane.part.rows.bytes()), kernel })
    }

    fn enqueue(self, rig: &Rig<'_>, plane: &Object, aids: &Aids) -> cl::Result<()> {
        let (queue, rows, size) = (&rig.queue, plane.part.rows, plane.part.rows.size);
        let (plane, image) = ((&plane.memory, [0; 3]), (&aids.image, [0; 3]));
        match self {
            // SAFETY: an object's part has the size of its pixels.
            Command::Read => unsafe { queue.read_image(plane.0, rows) }.map(drop),
            // SAFETY: as above.
            Command::Write => unsafe { queue.write_image(plane.0, rows, &aids.pixels) },
            // SAFETY: as above.
            Command::Map => unsafe { queue.read_mapped_image(plane.0, rows) }.map(drop),
            Command::CopyFrom => queue.copy_image(plane, image, size, &[]).map(drop),
            Command::CopyTo => queue.copy_image(image, plane, size, &[]).map(drop),
            Command::CopyToBuffer => {
                queue.copy_image_to_buffer(plane.0, &aids.buffer, size).map(drop)
            }
            Command::CopyFromBuffer => {
                queue.copy_buffer_to_image(&aids.buffer, plane.0, size).map(drop)
            }
            Command::Fill => queue.fill_image(plane.0, [0; 4], size).map(drop),
            Command::KernelRead | Command::KernelWrite => {
                let kernel = aids.kernel.as_ref().expect("`aids` has made it");
                queue.launch(kernel, &displace::range(rows), &[]).map(drop)
            }
        }
    }
}
