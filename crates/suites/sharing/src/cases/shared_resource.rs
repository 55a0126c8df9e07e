//! Resources that other Direct3D devices can open. Drivers share these without a copy, and each
//! kind of resource and of handle has a path of its own.

use std::panic::Location;

use fixtures::exchange::{Way, program_for_2d_and_3d};
use harness::rules::prelude::*;
use harness::{Case, Result};

use super::exchange::{self, exchange};
use super::{case, effort};
use crate::api::{Api, Interface};
use crate::description::misc::{KEYED_MUTEX, NT_HANDLE, SHARED};
use crate::description::{Description, Kind, Usage, bind};
use crate::format::Format;
use crate::interop::{Interop, each_interop};
use crate::rule::{RuleOfEach, rule_of_each};
use crate::shapes::{SMALL_TEXTURES, Shape, whole};

const SHARED_RESOURCE: RuleOfEach = rule_of_each!(|extension| Rule {
    id: "data.shared_resource",
    text: "An acquired object holds Direct3D's data also where its resource has a shared handle or a keyed mutex.",
    section: api(extension.acquire),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
});

#[derive(Clone, Copy)]
struct Flags {
    name: &'static str,
    misc: u32,
    source: &'static Location<'static>,
}

#[track_caller]
const fn flags(name: &'static str, misc: u32) -> Flags {
    Flags { name, misc, source: Location::caller() }
}

const FLAGS: [Flags; 4] = [
    flags("misc_shared", SHARED),
    flags("keyed_mutex", KEYED_MUTEX),
    flags("nt_handle", NT_HANDLE | SHARED),
    flags("nt_handle_keyed_mutex", NT_HANDLE | KEYED_MUTEX),
];

/// A render target may be laid out differently, so each kind of texture comes as one and as none.
fn shapes(kind: Kind) -> Vec<Shape> {
    let texture =
        |format: &str, size: [usize; 3]| Description::new(kind, Format::named(format), size);
    let only_sampled = |it: Description| whole(Description { bind: bind::SHADER_RESOURCE, ..it });
    match kind {
        Kind::Buffer => vec![
            whole(Description::buffer(0x1235, bind::VERTEX, Usage::Default)),
            whole(Description::buffer(0x2_0000, bind::SHADER_RESOURCE, Usage::Default)),
        ],
        Kind::Texture3d => vec![
            whole(texture("r8g8b8a8_unorm", [19, 11, 9])),
            only_sampled(texture("r16g16b16a16_float", [40, 24, 5])),
            SMALL_TEXTURES[1].of(Format::named("r32_uint")),
        ],
        Kind::Texture2d | Kind::Surface => vec![
            whole(texture("r8g8b8a8_unorm", [330, 186, 1])),
            whole(texture("b8g8r8a8_unorm", [65, 17, 1])),
            only_sampled(texture("r16g16b16a16_float", [67, 19, 1])),
            SMALL_TEXTURES[0].of(Format::named("r8_unorm")),
        ],
    }
}

pub fn cases(api: Api) -> Vec<Case> {
    let applies = |flags: &Flags| match api.interface {
        Interface::D3d11 => true,
        Interface::D3d10 => flags.misc & NT_HANDLE == 0,
        _ => false,
    };
    let of = |Flags { name, misc, source }: Flags| {
        [Kind::Buffer, Kind::Texture2d, Kind::Texture3d].map(|kind| {
            let leaf = format!("{name}.{}", kind.name());
            case(api, ("shared_resource", &leaf), SHARED_RESOURCE.of(api), move |t| {
                each_interop(t, api, |interop| each_shape(interop, kind, misc))
            })
            .about(format!(
                "Passes data both ways through a {} with {name}, as it is created and as it is opened from another device.",
                kind.name()
            ))
            .declared_at(source)
            .also(exchange::rules(api))
            .program(program_for_2d_and_3d())
            .efforts(effort(0.3, 64), effort(0.3, 64))
        })
    };
    FLAGS.into_iter().filter(applies).flat_map(of).collect()
}

fn each_shape(interop: &Interop<'_>, kind: Kind, misc: u32) -> Result {
    // A refusal ends the case, and is likelier of an opened resource.
    for (name, is_opened) in [("created", false), ("opened", true)] {
        for Shape { description, wrapped } in shapes(kind) {
            let description = Description { misc, is_opened, ..description };
            let shape = Shape { description, wrapped };
            interop.variant(format_args!("{shape}-{name}"), || {
                exchange(interop, &shape, None, &Way::ALL)
            })?;
        }
    }
    Ok(())
}
