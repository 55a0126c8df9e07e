//! Data crosses between Direct3D and OpenCL: every format, shape and access flag.

use harness::{Case, Depth, Result, Test};

use super::frame::{Way, frame};
use super::{case, claim, effort, queries, wrapping_section};
use crate::api::Api;
use crate::description::{Description, Kind};
use crate::displace;
use crate::format::{DX9_FORMATS, DXGI_FORMATS, Format};
use crate::rig::{ACCESSES, Access, READ_ONLY, Rig, rigs};
use crate::shapes::{self, BUFFERS, SMALL_TEXTURES, Shape, TEXTURES, Texture};
use crate::shared::Shared;

/// Direct3D 10 and 11 promise no larger resource.
const MOST_BYTES: usize = 128 << 20;

/// Enough for a shape, where every way has met every format already.
const FEW_WAYS: &[Way] = &[Way::Kernel, Way::Transfer];

pub fn cases(api: Api) -> Vec<Case> {
    let mut cases = Vec::new();
    if api.is_dx9() {
        cases.extend(DX9_FORMATS.map(|format| surface_case(api, format)));
    } else {
        cases.extend(buffer_cases(api));
        for small in SMALL_TEXTURES {
            cases.extend(DXGI_FORMATS.map(|format| format_case(api, small, format)));
            let alike = TEXTURES.into_iter().filter(|texture| texture.kind() == small.kind());
            cases.extend(alike.map(|texture| shape_case(api, texture)));
        }
    }
    cases.extend(access_cases(api));
    cases
}

/// One variant: shares a resource, runs a frame for each of `ways`, and asks what can be asked.
pub fn exchange(rig: &Rig<'_>, shape: &Shape, access: Option<Access>, ways: &[Way]) -> Result {
    let mut shared = Shared::new(rig, shape, access)?;
    for (number, way) in ways.iter().enumerate() {
        frame(rig, &mut shared, number, *way)?;
    }
    queries::check(rig, &shared)
}

fn variant(rig: &Rig<'_>, shape: &Shape, ways: &[Way]) -> Result {
    rig.variant(shape, || exchange(rig, shape, None, ways))
}

/// At full depth, a format also meets each access flag.
fn with_each_access(rig: &Rig<'_>, shape: &Shape) -> Result {
    for (name, access) in ACCESSES.into_iter().filter(|_| rig.t.depth == Depth::Full) {
        rig.variant(format!("{shape}-{name}"), || exchange(rig, shape, Some(access), &Way::ALL))?;
    }
    Ok(())
}

fn exchange_case(
    api: Api,
    name: (&str, &str),
    kind: Kind,
    body: impl Fn(&Rig<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    let spec = wrapping_section(kind);
    let case = case(api, name, spec, move |t: &Test<'_>| rigs(t, api, &body));
    let case = if kind == Kind::Texture3d { case } else { case.program(displace::source()) };
    let case = if api.is_dx9() { case } else { claim(case, api, kind.name()) };
    case.family("sharing.exchange")
}

fn buffer_cases(api: Api) -> [Case; 7] {
    BUFFERS.map(|(name, bind, usage, sizes)| {
        let body = move |rig: &Rig<'_>| {
            let shape = |bytes: &usize| shapes::whole(Description::buffer(*bytes, bind, usage));
            sizes.iter().map(shape).try_for_each(|shape| {
                variant(rig, &shape, &Way::ALL)?;
                with_each_access(rig, &shape)
            })
        };
        let mib = sizes.iter().sum::<usize>() as f64 / f64::from(1 << 20);
        let seconds = 0.05 + 0.2 * mib;
        exchange_case(api, ("buffer", name), Kind::Buffer, body)
            .efforts(effort(seconds, 64), effort(5.0 * seconds, 64))
    })
}

fn format_case(api: Api, small: Texture, format: Format) -> Case {
    let kind = small.kind();
    let body = move |rig: &Rig<'_>| {
        variant(rig, &small.of(format), &Way::ALL)?;
        with_each_access(rig, &small.of(format))?;
        let crossed = |texture: &&Texture| texture.kind() == kind && rig.t.depth == Depth::Full;
        let shapes = TEXTURES.iter().filter(crossed).map(|texture| texture.of(format));
        let mut fitting = shapes.filter(|shape| shape.description.bytes() <= MOST_BYTES);
        fitting.try_for_each(|shape| variant(rig, &shape, FEW_WAYS))
    };
    let full_seconds = if kind == Kind::Texture2d { 10.0 } else { 1.0 };
    exchange_case(api, (kind.name(), &format.name()), kind, body)
        .efforts(effort(0.05, 64), effort(full_seconds, 1024))
}

fn shape_case(api: Api, texture: Texture) -> Case {
    let chosen = texture.of(Format::named(texture.format));
    let mib = chosen.description.bytes() as u64 >> 20;
    let body = move |rig: &Rig<'_>| match rig.supports(&chosen.description, READ_ONLY)? {
        true => variant(rig, &chosen, FEW_WAYS),
        // Every device with images has this one.
        false => variant(rig, &texture.of(Format::named("r8g8b8a8_unorm")), FEW_WAYS),
    };
    let (kind, cost) = (texture.kind(), effort(0.05 + 0.2 * mib as f64, 64 + 32 * mib));
    exchange_case(api, (kind.name(), &format!("shape.{}", texture.name)), kind, body)
        .efforts(cost, cost)
}

fn surface_case(api: Api, format: Format) -> Case {
    let body = move |rig: &Rig<'_>| {
        // YUV formats meet their long streams in `stream`.
        let ways = Way::ALL.repeat(if format.is_planar() { 1 } else { 2 });
        shapes::surfaces(api, format).iter().try_for_each(|shape| variant(rig, shape, &ways))?;
        with_each_access(rig, &shapes::padded_surface(format))
    };
    let case = exchange_case(api, ("surface", &format.name()), Kind::Surface, body);
    claim(case, api, if format.is_planar() { "api" } else { "other_data_types" })
        .efforts(effort(0.2, 64), effort(0.3, 64))
}

fn access_cases(api: Api) -> Vec<Case> {
    let mut cases = Vec::new();
    for (sample_name, sample) in shapes::samples(api) {
        let Description { kind, format, .. } = sample.description;
        for (name, access) in ACCESSES {
            let shapes =
                if api.is_dx9() { shapes::surfaces(api, format) } else { vec![sample.clone()] };
            let body = move |rig: &Rig<'_>| {
                let run = |shape: &Shape| exchange(rig, shape, Some(access), &Way::ALL);
                shapes.iter().try_for_each(|shape| rig.variant(shape, || run(shape)))
            };
            let case = exchange_case(api, ("access", &format!("{sample_name}.{name}")), kind, body)
                .efforts(effort(0.1, 64), effort(0.1, 64));
            cases.push(if format.is_planar() { claim(case, api, "memory_access") } else { case });
        }
    }
    cases
}
