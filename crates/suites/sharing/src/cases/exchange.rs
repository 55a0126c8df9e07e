//! Data crosses between Direct3D and OpenCL: every format, shape and access flag.

use fixtures::exchange::{Access, READ_ONLY, Way, program_for_2d_and_3d};
use harness::rules::prelude::*;
use harness::{Case, Depth, Result, Test};

use super::frame::{RELEASED, frame};
use super::{case, claim, effort, queries};
use crate::api::Api;
use crate::description::{Description, Kind};
use crate::format::{DX9_FORMATS, DXGI_FORMATS, Format};
use crate::interop::{ACCESSES, Interop, each_interop};
use crate::rule::{RuleOfEach, rule_of_each};
use crate::shapes::{self, BUFFERS, Buffers, SMALL_TEXTURES, Shape, TEXTURES, Texture};
use crate::shared::{COMMAND_TYPE, SHAPE, Shared};

pub const ACQUIRED: RuleOfEach = rule_of_each!(|extension| Rule {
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

/// Full depth leaves out larger resources, but for these formats: Khronos's tests have them in the
/// one shape that passes the limit.
const MOST_BYTES: usize = 128 << 20;
const ALSO_LARGER: [&str; 2] = ["r16g16b16a16_uint", "r32g32_sint"];

/// Enough for the case of a shape, since the case of each format tries every way.
pub const FEW_WAYS: &[Way] = &[Way::Kernel, Way::Transfer];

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

pub fn variant(interop: &Interop<'_>, shape: &Shape, ways: &[Way]) -> Result {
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

/// A case whose `body` calls [`exchange`].
#[track_caller]
pub fn exchange_case(
    api: Api,
    name: (&str, &str),
    kind: Kind,
    rule: RuleOfEach,
    body: impl Fn(&Interop<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    let case = case(api, name, rule.of(api), move |t: &Test<'_>| each_interop(t, api, &body));
    let case = case.also(rules(api)).program(program_for_2d_and_3d());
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

/// The shapes that a format meets at full depth. One with a clamped side meets every format in its
/// own case instead, since that is a bug of its own.
fn crossed(kind: Kind, format: Format) -> impl Iterator<Item = Shape> {
    let alike = TEXTURES.iter().filter(move |it| it.kind() == kind && !it.has_clamped_side());
    let may_be_larger = ALSO_LARGER.contains(&&*format.name());
    let shapes = alike.map(move |texture| texture.of(format));
    shapes.filter(move |shape| may_be_larger || shape.description.bytes() <= MOST_BYTES)
}

fn format_case(api: Api, small: Texture, format: Format) -> Case {
    let kind = small.kind();
    let body = move |interop: &Interop<'_>| {
        variant(interop, &small.of(format), &Way::ALL)?;
        with_each_access(interop, &small.of(format))?;
        let mut shapes = crossed(kind, format).filter(|_| interop.t.depth == Depth::Full);
        shapes.try_for_each(|shape| variant(interop, &shape, FEW_WAYS))
    };
    let full = match (kind, ALSO_LARGER.contains(&&*format.name())) {
        (Kind::Texture2d, true) => effort(20.0, 2048),
        (Kind::Texture2d, false) => effort(10.0, 1024),
        _ => effort(5.0, 1024),
    };
    exchange_case(api, (kind.name(), &format.name()), kind, ACQUIRED, body)
        .about(format!(
            "Passes data both ways through mip levels of a {} of {}.",
            kind.name(),
            format.c_name
        ))
        .declared_at(format.source)
        .efforts(effort(0.05, 64), full)
}

fn shape_case(api: Api, texture: Texture) -> Case {
    let chosen = texture.of(Format::named(texture.format));
    let about =
        format!("Passes data both ways through sub-resources {:?} of {chosen}.", chosen.wrapped);
    let mib = chosen.description.bytes() as u64 >> 20;
    let body = move |interop: &Interop<'_>| {
        if texture.has_clamped_side() && interop.t.depth == Depth::Full {
            return DXGI_FORMATS
                .iter()
                .try_for_each(|it| variant(interop, &texture.of(*it), FEW_WAYS));
        }
        match interop.supports(&chosen.description, READ_ONLY)? {
            true => variant(interop, &chosen, FEW_WAYS),
            // Every device with images has this one.
            false => variant(interop, &texture.of(Format::named("r8g8b8a8_unorm")), FEW_WAYS),
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn full_depth_leaves_out_only_the_wider_formats_of_the_array_of_256_slices() {
        let meets = |texture: &Texture, format: Format| {
            crossed(texture.kind(), format)
                .any(|shape| shape.to_string() == texture.of(format).to_string())
        };
        for texture in TEXTURES.iter().filter(|it| !["256x256", "37x5"].contains(&it.name)) {
            assert!(DXGI_FORMATS.iter().all(|format| meets(texture, *format)), "{}", texture.name);
        }
        let array = TEXTURES.iter().find(|it| it.name == "256x256").unwrap();
        for of_khronos in ["r16g16b16a16_uint", "r32g32_sint", "r8g8_sint", "r8_unorm"] {
            assert!(meets(array, Format::named(of_khronos)), "{of_khronos}");
        }
    }
}
