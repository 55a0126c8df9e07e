//! Data crosses between Direct3D and OpenCL: every format, shape and access flag.

use harness::rules::prelude::*;
use harness::{Case, Depth, Result, Test};

use super::frame::{RELEASED, Way, frame};
use super::{case, claim, effort, queries};
use crate::api::Api;
use crate::description::{Description, Kind};
use crate::displace;
use crate::format::{DX9_FORMATS, DXGI_FORMATS, Format};
use crate::interop::{ACCESSES, Access, Interop, READ_ONLY, each_interop};
use crate::rule::{RuleOfEach, rule_of_each};
use crate::shapes::{self, BUFFERS, Buffers, SMALL_TEXTURES, Shape, TEXTURES, Texture};
use crate::shared::{COMMAND_TYPE, SHAPE, Shared};

const ACQUIRED: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "data.acquired",
    text: "Commands on an acquired object see every byte that Direct3D wrote before, and what they write themselves.",
    section: api(extension.acquire),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
});

const ACCESS: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "data.access_flags",
    text: "Access flags restrict only kernels, so with any of them an acquired object holds Direct3D's data.",
    section: api("memory-flags-table"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: if extension.dxgi.is_some() { Khronos::Not } else { Khronos::Also },
});

/// Direct3D 10 and 11 promise no larger resource.
const MOST_BYTES: usize = 128 << 20;

/// Enough for the case of a shape, since the case of each format tries every way.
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

/// What [`exchange`] checks, beside the first rule of its case.
pub fn rules(api: Api) -> impl Iterator<Item = Rule> {
    [RELEASED.of(api), SHAPE.of(api), COMMAND_TYPE.of(api)].into_iter().chain(queries::rules(api))
}

/// One variant: shares a resource, runs a frame for each of `ways`, and asks what can be asked.
pub fn exchange(
    interop: &Interop<'_>,
    shape: &Shape,
    access: Option<Access>,
    ways: &[Way],
) -> Result {
    let mut shared = Shared::new(interop, shape, access)?;
    for (number, way) in ways.iter().enumerate() {
        frame(interop, &mut shared, number, *way)?;
    }
    queries::check(interop, &shared)
}

fn variant(interop: &Interop<'_>, shape: &Shape, ways: &[Way]) -> Result {
    interop.variant(shape, || exchange(interop, shape, None, ways))
}

/// At full depth, a format is also tried with each access flag.
fn with_each_access(interop: &Interop<'_>, shape: &Shape) -> Result {
    for (name, access) in ACCESSES.into_iter().filter(|_| interop.t.depth == Depth::Full) {
        interop.variant(format!("{shape}-{name}"), || {
            exchange(interop, shape, Some(access), &Way::ALL)
        })?;
    }
    Ok(())
}

#[track_caller]
fn exchange_case(
    api: Api,
    name: (&str, &str),
    kind: Kind,
    rule: RuleOfEach,
    body: impl Fn(&Interop<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    let case = case(api, name, rule.of(api), move |t: &Test<'_>| each_interop(t, api, &body));
    let case = case.also(rules(api));
    let case = if kind == Kind::Texture3d { case } else { case.program(displace::source()) };
    let case = if api.is_dx9() { case } else { claim(case, api, kind.name()) };
    case.family("sharing.exchange")
}

fn buffer_cases(api: Api) -> [Case; 7] {
    BUFFERS.map(|buffers| {
        let Buffers { name, sizes, source, .. } = buffers;
        let body = move |interop: &Interop<'_>| {
            buffers.shapes().try_for_each(|shape| {
                variant(interop, &shape, &Way::ALL)?;
                with_each_access(interop, &shape)
            })
        };
        let mib = sizes.iter().sum::<usize>() as f64 / f64::from(1 << 20);
        let seconds = 0.05 + 0.2 * mib;
        exchange_case(api, ("buffer", name), Kind::Buffer, ACQUIRED, body)
            .about(format!("Passes data both ways through {name} buffers of {sizes:?} bytes."))
            .declared_at(source)
            .efforts(effort(seconds, 64), effort(5.0 * seconds, 64))
    })
}

fn format_case(api: Api, small: Texture, format: Format) -> Case {
    let kind = small.kind();
    let body = move |interop: &Interop<'_>| {
        variant(interop, &small.of(format), &Way::ALL)?;
        with_each_access(interop, &small.of(format))?;
        let crossed = |texture: &&Texture| texture.kind() == kind && interop.t.depth == Depth::Full;
        let shapes = TEXTURES.iter().filter(crossed).map(|texture| texture.of(format));
        let mut fitting = shapes.filter(|shape| shape.description.bytes() <= MOST_BYTES);
        fitting.try_for_each(|shape| variant(interop, &shape, FEW_WAYS))
    };
    let full_seconds = if kind == Kind::Texture2d { 10.0 } else { 1.0 };
    exchange_case(api, (kind.name(), &format.name()), kind, ACQUIRED, body)
        .about(format!(
            "Passes data both ways through mip levels of a {} of {}.",
            kind.name(),
            format.c_name
        ))
        .declared_at(format.source)
        .efforts(effort(0.05, 64), effort(full_seconds, 1024))
}

fn shape_case(api: Api, texture: Texture) -> Case {
    let chosen = texture.of(Format::named(texture.format));
    let about =
        format!("Passes data both ways through sub-resources {:?} of {chosen}.", chosen.wrapped);
    let mib = chosen.description.bytes() as u64 >> 20;
    let body =
        move |interop: &Interop<'_>| match interop.supports(&chosen.description, READ_ONLY)? {
            true => variant(interop, &chosen, FEW_WAYS),
            // Every device with images has this one.
            false => variant(interop, &texture.of(Format::named("r8g8b8a8_unorm")), FEW_WAYS),
        };
    let (kind, cost) = (texture.kind(), effort(0.05 + 0.2 * mib as f64, 64 + 32 * mib));
    exchange_case(api, (kind.name(), &format!("shape.{}", texture.name)), kind, ACQUIRED, body)
        .about(about)
        .declared_at(texture.source)
        .efforts(cost, cost)
}

fn surface_case(api: Api, format: Format) -> Case {
    let body = move |interop: &Interop<'_>| {
        // `stream` runs many frames of the YUV formats.
        let ways = Way::ALL.repeat(if format.is_planar() { 1 } else { 2 });
        shapes::surfaces(api, format)
            .iter()
            .try_for_each(|shape| variant(interop, shape, &ways))?;
        with_each_access(interop, &shapes::padded_surface(format))
    };
    let case = exchange_case(api, ("surface", &format.name()), Kind::Surface, ACQUIRED, body)
        .about(format!(
            "Passes data both ways through every plane of surfaces of {}.",
            format.c_name
        ))
        .declared_at(format.source);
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
            let body = move |interop: &Interop<'_>| {
                let run = |shape: &Shape| exchange(interop, shape, Some(access), &Way::ALL);
                shapes.iter().try_for_each(|shape| interop.variant(shape, || run(shape)))
            };
            let case = exchange_case(
                api,
                ("access", &format!("{sample_name}.{name}")),
                kind,
                ACCESS,
                body,
            )
            .about(format!(
                "Passes data both ways through a {sample_name} with flags {}.",
                access.name
            ))
            .efforts(effort(0.1, 64), effort(0.1, 64));
            cases.push(if format.is_planar() { claim(case, api, "memory_access") } else { case });
        }
    }
    cases
}
