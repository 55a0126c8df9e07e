//! A command on a media surface that is not acquired must be refused. For Direct3D 10 and 11 that
//! is undefined, so they have no such cases.

use std::panic::Location;

use fixtures::arguments::{handle, kept};
use fixtures::command::{Command, Kind, Mapped, Operand};
use fixtures::errors::{self, Row, row, variants};
use harness::cl::sys::cl_dx9_media_sharing::CL_DX9_MEDIA_SURFACE_NOT_ACQUIRED_KHR;
use harness::cl::{self, Host};
use harness::rules::api;
use harness::{Case, Result, Test, Value, set_arguments};

use super::error_case;
use crate::adapter::Adapter;
use crate::api::Api;
use crate::displace;
use crate::format::NV12;
use crate::functions::Direction::{Acquire, Release};
use crate::interop::{Interop, READ_WRITE};
use crate::memory::Object;
use crate::shapes::padded_surface;
use crate::shared::{SHAPE, Shared};
use crate::wrapped::Wrapped;

/// Which operand of the command the plane is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Src,
    Dst,
}

/// The command is on the luma plane, which is acquired.
struct Call {
    command: Command,
    /// The same on the chroma plane, which never is. Setting an argument of a kernel might count as
    /// use, so there is no such launch.
    on_chroma: Option<Command>,
    mapped: Option<Mapped>,
    planes: Wrapped,
}

pub fn cases(api: Api) -> Vec<Case> {
    if !api.is_dx9() {
        return Vec::new();
    }
    vec![
        case(api, "read", Kind::ReadImage, Role::Src),
        case(api, "write", Kind::WriteImage, Role::Dst),
        case(api, "copy_from", Kind::CopyImage, Role::Src),
        case(api, "copy_to", Kind::CopyImage, Role::Dst),
        case(api, "copy_to_buffer", Kind::CopyImageToBuffer, Role::Src),
        case(api, "copy_from_buffer", Kind::CopyBufferToImage, Role::Dst),
        case(api, "fill", Kind::FillImage, Role::Dst),
        case(api, "map", Kind::MapImage, Role::Src),
        case(api, "kernel_read", Kind::NdRangeKernel, Role::Src),
        case(api, "kernel_write", Kind::NdRangeKernel, Role::Dst),
    ]
}

#[track_caller]
fn case(dx9: Api, name: &'static str, kind: Kind, role: Role) -> Case {
    let row = Row::<Call> {
        name,
        when: match role {
            Role::Src => "it would read a plane that is not acquired",
            Role::Dst => "it would write a plane that is not acquired",
        },
        codes: &[CL_DX9_MEDIA_SURFACE_NOT_ACQUIRED_KHR],
        section: Some(api(dx9.extension.acquire)),
        change: variants(move |v| {
            if !kind.is_launch() {
                v.refuses("never_acquired", |call: &mut Call| {
                    call.command = call.on_chroma.take().expect("it is no launch");
                })?;
            }
            v.refuses("released", |call| -> Result {
                Ok(call.planes.submit_plainly(Release, 0..1)?)
            })
        }),
        source: Location::caller(),
        ..row()
    };
    let case = error_case(dx9, "unacquired", &[kind.function()], row, move |adapter| {
        vec![adapter.valid_call(kind.function(), name, move |it| Call::new(it, kind, role))]
    });
    let case = case.also([SHAPE.of(dx9)]);
    if kind.is_launch() { case.program(displace::source()) } else { case }
}

impl Call {
    fn new(adapter: &Adapter<'_>, kind: Kind, role: Role) -> Result<Call> {
        let interop = &Interop::common(adapter)?;
        let mut planes = Shared::new(interop, &padded_surface(NV12), Some(READ_WRITE))?.wrapped;
        planes.submit_plainly(Acquire, 0..1)?;
        let on = |plane: usize| command(interop, kind, role, &planes.objects[plane]);
        let (command, on_chroma) = (on(0)?, (!kind.is_launch()).then(|| on(1)).transpose()?);
        Ok(Call { command, on_chroma, mapped: None, planes })
    }
}

/// Between `plane` and ordinary memory of its size, which lives until the case ends.
fn command(interop: &Interop<'_>, kind: Kind, role: Role, plane: &Object) -> Result<Command> {
    let (t, rows) = (interop.t, plane.part.rows);
    let image = interop.ordinary(plane.part, READ_WRITE)?.memory;
    let buffer = interop.ordinary_buffer(plane.part)?;
    let pixels: Host<u8> = Host::new(rows.bytes());
    let other = match kind {
        Kind::ReadImage | Kind::WriteImage => pixels.address(0),
        Kind::CopyImageToBuffer | Kind::CopyBufferToImage => handle(&buffer),
        _ => handle(&image),
    };
    let (own, other) = (Operand::new(handle(&plane.memory)), Operand::new(other));
    let (src, dst) = if role == Role::Src { (own, other) } else { (other, own) };
    let mut command = Command::new(kind, &interop.site, src, dst, rows.size);
    command.blocking = true;
    command.set_pattern(&[0; size_of::<[f32; 4]>()]);
    if kind.is_launch() {
        let kernel = interop.kernel(c"displace_floats")?;
        let (src, dst) =
            if role == Role::Src { (&plane.memory, &image) } else { (&image, &plane.memory) };
        set_arguments(&kernel, &[src, dst, &Value([0f32; 4]), &buffer])?;
        (command.kernel, command.work_dim) = (kept(t, kernel), 2);
        command.range = displace::range(rows);
    }
    t.keep_alive((image, buffer, pixels));
    Ok(command)
}

impl errors::Call for Call {
    fn make(&mut self) -> cl::Result<()> {
        // SAFETY: the host memory holds the plane, and lives until the case ends.
        self.mapped = unsafe { self.command.enqueue() }?.mapped;
        Ok(())
    }

    fn after_valid_call(mut self, _: &Test<'_>) -> Result<Option<Self>> {
        if let Some(mapped) = self.mapped.take() {
            // SAFETY: an unmap uses no host memory.
            unsafe { self.command.unmap(&mapped).enqueue() }?;
        }
        Ok(Some(self))
    }
}
