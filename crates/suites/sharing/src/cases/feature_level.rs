//! A Direct3D 11 device at feature level 10_0, which is the one that Khronos's tests make.

use harness::Case;

use super::exchange::{ACQUIRED, FEW_WAYS, exchange_case, variant};
use super::{claim, effort};
use crate::api::{Api, D3D11_LEVEL_10, Interface};
use crate::description::Kind;
use crate::format::DXGI_FORMATS;
use crate::interop::Interop;
use crate::shapes::{BUFFERS, SMALL_TEXTURES, Shape};

pub fn cases(api: Api) -> Vec<Case> {
    if api.interface != Interface::D3d11 {
        return Vec::new();
    }
    let buffers: Vec<Shape> =
        BUFFERS.iter().filter_map(|buffers| buffers.shapes().next()).collect();
    let [texture2d, texture3d] =
        SMALL_TEXTURES.map(|small| DXGI_FORMATS.map(|it| small.of(it)).into());
    let of = |(kind, shapes): (Kind, Vec<Shape>)| {
        let body = move |interop: &Interop<'_>| {
            shapes.iter().try_for_each(|shape| variant(interop, shape, FEW_WAYS))
        };
        let (name, each) = (kind.name(), if kind == Kind::Buffer { "binding" } else { "format" });
        let case = exchange_case(
            D3D11_LEVEL_10,
            ("feature_level", &format!("10_0.{name}")),
            kind,
            ACQUIRED,
            body,
        );
        claim(case, api, "create_context")
            .about(format!("Passes data both ways through a {name} of each {each}, on a device of feature level 10_0."))
            .family("sharing.feature_level")
            .efforts(effort(1.0, 64), effort(1.0, 64))
    };
    [(Kind::Buffer, buffers), (Kind::Texture2d, texture2d), (Kind::Texture3d, texture3d)]
        .map(of)
        .into()
}
