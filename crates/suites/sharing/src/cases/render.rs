//! Textures that Direct3D renders to, or samples. A GPU may keep a cleared or drawn render target in
//! a compressed form, and old texels in a cache, where an upload or a copy would meet neither.

use std::panic::Location;

use fixtures::exchange::{Bits, Way, program_for_2d_and_3d, while_acquired};
use harness::cl::Host;
use harness::rules::prelude::*;
use harness::{Case, Result, Stop};

use super::frame::{RELEASED, applies};
use super::{case, effort};
use crate::api::Api;
use crate::description::{Description, Kind, misc};
use crate::direct3d::{Area, Resource};
use crate::format::Format;
use crate::interop::{Interop, each_interop};
use crate::rule::{RuleOfEach, rule_of_each};
use crate::shapes::whole;
use crate::shared::{COMMAND_TYPE, SHAPE, Shared};

const RENDERED: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "data.rendered",
    text: "Commands on an acquired image see what Direct3D has cleared it to, and drawn on it.",
    section: api(extension.acquire),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
});

const SAMPLED: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "data.sampled",
    text: "After a release, a Direct3D shader reads the texels that OpenCL wrote.",
    section: api(extension.release),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
});

const FORMATS: [&str; 5] =
    ["r8g8b8a8_unorm", "b8g8r8a8_unorm", "r16g16b16a16_float", "r32_float", "r8_unorm"];

/// Hardware has short cuts for clearing to zeros and to ones. No value lies so near the middle of two
/// steps that Direct3D could round it either way.
const COLOURS: [[f32; 4]; 3] = [[0.25, 0.875, 0.75, 0.125], [0.0; 4], [1.0; 4]];

const WAYS: [Way; 4] = [Way::Kernel, Way::Transfer, Way::Map, Way::Corners];

/// Several tiles each way, and no whole number of them.
const SIZE: [usize; 3] = [200, 136, 1];
const SIZE_3D: [usize; 3] = [72, 40, 5];
const ALL: Area = [0, 0, SIZE[0] as u32, SIZE[1] as u32];
const MIDDLE: Area = [21, 13, 101, 77];

type Body = fn(&Interop<'_>, &mut Shared<'_>) -> Result;

#[derive(Clone, Copy)]
struct Row {
    name: &'static str,
    about: &'static str,
    rule: &'static RuleOfEach,
    kinds: &'static [Kind],
    body: Body,
    source: &'static Location<'static>,
}

#[track_caller]
const fn row() -> Row {
    let (kinds, source) = (&[Kind::Texture2d], Location::caller());
    Row { name: "", about: "", rule: &RENDERED, kinds, body: sampled, source }
}

#[rustfmt::skip]
const ROWS: [Row; 3] = [
    Row { name: "cleared", about: "Reads and changes a render target that Direct3D has just cleared",
        kinds: &[Kind::Texture2d, Kind::Texture3d], body: |interop, shared| rendered(interop, shared, None), ..row() },
    Row { name: "drawn", about: "Reads and changes a render target that Direct3D has just cleared and drawn on",
        body: |interop, shared| rendered(interop, shared, Some(MIDDLE)), ..row() },
    Row { name: "sampled", about: "Writes a texture between two draws that read it",
        rule: &SAMPLED, body: sampled, ..row() },
];

pub fn cases(api: Api) -> Vec<Case> {
    let of = |row: Row| {
        FORMATS.map(Format::named).map(|format| {
            let leaf = format!("{}.{}", row.name, format.name());
            case(api, ("render", &leaf), row.rule.of(api), move |t| {
                each_interop(t, api, |interop| each_texture(interop, row, format))
            })
            .about(format!("{}, in {}.", row.about, format.c_name))
            .declared_at(row.source)
            .also([RELEASED.of(api), SHAPE.of(api), COMMAND_TYPE.of(api)])
            .program(program_for_2d_and_3d())
            .efforts(effort(0.3, 64), effort(0.3, 64))
        })
    };
    ROWS.into_iter().filter(|_| !api.is_dx9()).flat_map(of).collect()
}

fn each_texture(interop: &Interop<'_>, row: Row, format: Format) -> Result {
    for &kind in row.kinds {
        for (name, misc) in [("private", 0), ("misc_shared", misc::SHARED)] {
            let size = if kind == Kind::Texture3d { SIZE_3D } else { SIZE };
            let shape = whole(Description { misc, ..Description::new(kind, format, size) });
            interop.variant(format_args!("{}-{name}", kind.name()), || {
                (row.body)(interop, &mut Shared::new(interop, &shape, None)?)
            })?;
        }
    }
    Ok(())
}

/// Values that both a kernel and a shader pass on unchanged.
fn bits_of(shared: &Shared<'_>) -> Bits {
    Bits::kept_by_kernels(shared.objects[0].part.format)
}

/// Reading the shared texture through Direct3D might undo its compression. So a twin gets the same
/// commands, and says what both hold.
fn rendered(interop: &Interop<'_>, shared: &mut Shared<'_>, area: Option<Area>) -> Result {
    let (description, bits) = (shared.description().private(), bits_of(shared));
    let (twin, texture) = (interop.create(shared.description())?, interop.create(description)?);
    let frames = COLOURS.into_iter().flat_map(|colour| WAYS.map(|way| (colour, way)));
    for (number, (colour, way)) in frames.enumerate() {
        if !applies(way, interop, shared)? {
            continue;
        }
        let texels = interop.noise(description.bytes(), bits);
        texture.write(&texels)?;
        let render = |target: &Resource| {
            target.clear(colour)?;
            area.map_or(Ok(()), |area| target.draw(&texture, area))
        };
        render(&twin)?;
        let contents = twin.read()?;
        area.map_or(Ok(()), |area| expect_drawn(&description, &contents, texels.values(), area))?;
        render(&shared.resource)?;
        shared.now_holds(&contents);

        let drawn = if area.is_some() { " and a draw" } else { "" };
        let when = format!("after a clear to {colour:?}{drawn}, in a frame of {}", way.words());
        shared.begin_frame(number);
        while_acquired(&interop.exchange, shared, way, bits, &when)?;
        interop.t.under(&RELEASED.of(interop.api), || shared.check_direct3d(when))?;
    }
    Ok(())
}

/// The first draw fills the GPU's caches with the old texels.
fn sampled(interop: &Interop<'_>, shared: &mut Shared<'_>) -> Result {
    let (description, bits) = (shared.description().private(), bits_of(shared));
    let target = interop.create(description)?;
    for (number, way) in WAYS.into_iter().enumerate() {
        if !applies(way, interop, shared)? {
            continue;
        }
        shared.refill(bits)?;
        target.draw(&shared.resource, ALL)?;
        expect_drawn(&description, &target.read()?, shared.expected(0), ALL)?;

        let when = format!("in a frame of {}", way.words());
        shared.begin_frame(number);
        while_acquired(&interop.exchange, shared, way, bits, &when)?;
        target.draw(&shared.resource, ALL)?;
        let what = format_args!("as a Direct3D shader read it {when}");
        shared.compare(what, &shared.objects[0].part, &target.read()?, shared.expected(0))?;
    }
    Ok(())
}

/// OpenCL has had no part in this draw, so it is not to blame for it.
fn expect_drawn(description: &Description, found: &Host<u8>, texels: &[u8], area: Area) -> Result {
    let (rows, [left, top, width, height]) =
        (description.parts()[0].rows, area.map(|it| it as usize));
    let starts = (top..top + height).map(|y| y * rows.row_bytes() + left * rows.pixel_bytes);
    let mut spans = starts.map(|start| start..start + width * rows.pixel_bytes);
    match spans.all(|span| found.values()[span.clone()] == texels[span]) {
        true => Ok(()),
        false => Err(Stop::Error(format!("Direct3D alone draws {description} wrongly"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_step_lies_within_the_tolerance_of_direct3d() {
        for steps in COLOURS.as_flattened().iter().map(|value| value * 255.0) {
            assert!((steps - steps.round()).abs() < 1.0 - 0.6, "{steps}");
        }
    }
}
