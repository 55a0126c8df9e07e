//! A command on an object that is not acquired must be refused. Khronos's extensions for Direct3D 10
//! and 11 leave that undefined, so there the cases are only for NVIDIA's.

use std::panic::Location;
use std::slice;

use fixtures::arguments::handle;
use fixtures::command::{Command, Kind, Mapped, Operand};
use fixtures::errors::{self, Row, row, variants};
use fixtures::exchange::{Launch, NOTHING, READ_WRITE, program_for_2d_and_3d};
use harness::cl::{self, Host};
use harness::rules;
use harness::{Case, Result, Test};

use super::error_case;
use crate::adapter::Adapter;
use crate::api::Api;
use crate::description;
use crate::format::NV12;
use crate::functions::Direction::{Acquire, Release};
use crate::interop::Interop;
use crate::memory::Object;
use crate::shapes::{Shape, padded_surface, samples};
use crate::shared::{SHAPE, Shared};
use crate::wrapped::Wrapped;

/// Which operand of the command the shared object is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Src,
    Dst,
}

/// The command is on the first object of a resource, which is acquired.
struct Call {
    command: Command,
    /// The same on the second, which never is. A buffer has no second. Setting an argument of a
    /// kernel might count as use, so there is no such launch.
    on_second: Option<Command>,
    mapped: Option<Mapped>,
    wrapped: Wrapped,
}

pub fn cases(api: Api) -> Vec<Case> {
    let api = api.of_nv().unwrap_or(api);
    let [(_, buffer), (_, texture), _] = &samples(api);
    let image = &if api.is_dx9() { padded_surface(NV12) } else { texture.clone() };
    let mut cases = vec![
        case(api, "read", image, Kind::ReadImage, Role::Src),
        case(api, "write", image, Kind::WriteImage, Role::Dst),
        case(api, "copy_from", image, Kind::CopyImage, Role::Src),
        case(api, "copy_to", image, Kind::CopyImage, Role::Dst),
        case(api, "copy_to_buffer", image, Kind::CopyImageToBuffer, Role::Src),
        case(api, "copy_from_buffer", image, Kind::CopyBufferToImage, Role::Dst),
        case(api, "fill", image, Kind::FillImage, Role::Dst),
        case(api, "map", image, Kind::MapImage, Role::Src),
        case(api, "kernel_read", image, Kind::NdRangeKernel, Role::Src),
        case(api, "kernel_write", image, Kind::NdRangeKernel, Role::Dst),
    ];
    if !api.is_dx9() {
        cases.extend([
            case(api, "buffer_read", buffer, Kind::ReadBuffer, Role::Src),
            case(api, "buffer_write", buffer, Kind::WriteBuffer, Role::Dst),
            case(api, "buffer_copy_from", buffer, Kind::CopyBuffer, Role::Src),
            case(api, "buffer_copy_to", buffer, Kind::CopyBuffer, Role::Dst),
            case(api, "buffer_fill", buffer, Kind::FillBuffer, Role::Dst),
            case(api, "buffer_map", buffer, Kind::MapBuffer, Role::Src),
            case(api, "buffer_kernel_read", buffer, Kind::NdRangeKernel, Role::Src),
            case(api, "buffer_kernel_write", buffer, Kind::NdRangeKernel, Role::Dst),
        ]);
    }
    cases
}

#[track_caller]
fn case(api: Api, name: &'static str, shape: &Shape, kind: Kind, role: Role) -> Case {
    let (has_second, shape) = (shape.wrapped.len() > 1 && !kind.is_launch(), shape.clone());
    let row = Row::<Call> {
        name,
        when: match role {
            Role::Src => "it would read an object that is not acquired",
            Role::Dst => "it would write an object that is not acquired",
        },
        codes: slice::from_ref(&api.extension.not_acquired),
        section: Some(api.nv.map_or(rules::api(api.extension.acquire), |(_, section)| section)),
        change: variants(move |v| {
            if has_second {
                v.refuses("never_acquired", |call: &mut Call| {
                    call.command = call.on_second.take().expect("it has a second");
                })?;
            }
            v.refuses("released", |call| -> Result {
                Ok(call.wrapped.submit_plainly(Release, 0..1)?)
            })
        }),
        source: Location::caller(),
        ..row()
    };
    let case = error_case(api, "unacquired", &[kind.function()], row, move |adapter| {
        let shape = shape.clone();
        vec![adapter.valid_call(kind.function(), name, move |it| Call::new(it, &shape, kind, role))]
    });
    let case = case.also([SHAPE.of(api)]);
    if kind.is_launch() { case.program(program_for_2d_and_3d()) } else { case }
}

impl Call {
    fn new(adapter: &Adapter<'_>, shape: &Shape, kind: Kind, role: Role) -> Result<Call> {
        let interop = &Interop::common(adapter)?;
        let mut wrapped = Shared::new(interop, shape, Some(READ_WRITE))?.wrapped;
        wrapped.submit_plainly(Acquire, 0..1)?;
        let on = |object: &Object| command(interop, kind, role, object);
        let command = on(&wrapped.objects[0])?;
        let on_second = wrapped.objects.get(1).filter(|_| !kind.is_launch()).map(on).transpose()?;
        Ok(Call { command, on_second, mapped: None, wrapped })
    }
}

/// Between `shared` and ordinary memory of its size, which lives until the case ends.
fn command(interop: &Interop<'_>, kind: Kind, role: Role, shared: &Object) -> Result<Command> {
    let (t, rows) = (interop.t, shared.part.rows);
    let alike = interop.ordinary(shared.part, READ_WRITE)?;
    let buffer = interop.exchange.ordinary_buffer(shared.layout)?;
    let host: Host<u8> = Host::new(rows.bytes());
    let other = match kind {
        Kind::ReadImage | Kind::WriteImage | Kind::ReadBuffer | Kind::WriteBuffer => {
            host.address(0)
        }
        Kind::CopyImageToBuffer | Kind::CopyBufferToImage => handle(&buffer),
        _ => handle(&alike.memory),
    };
    let (own, other) = (Operand::new(handle(&shared.memory)), Operand::new(other));
    let (src, dst) = if role == Role::Src { (own, other) } else { (other, own) };
    let mut command = Command::new(kind, &interop.exchange.site, src, dst, rows.size);
    command.blocking = true;
    let is_buffer = shared.part.kind == description::Kind::Buffer;
    command.set_pattern(if is_buffer { &[0] } else { &[0; size_of::<[f32; 4]>()] });
    if kind.is_launch() {
        let (src, dst) = if role == Role::Src { (shared, &alike) } else { (&alike, shared) };
        let launch = Launch::new(&interop.exchange, (src, 0), dst, NOTHING)?;
        (command.kernel, command.range) = (handle(&launch.kernel), launch.range.clone());
        command.work_dim = launch.range.global.len() as u32;
        t.keep_alive(launch);
    }
    t.keep_alive((alike, buffer, host));
    Ok(command)
}

impl errors::Call for Call {
    fn make(&mut self) -> cl::Result<()> {
        // SAFETY: the host memory holds the object, and lives until the case ends.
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
