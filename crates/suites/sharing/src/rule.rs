//! A rule that the three extensions state alike, each in a section of its own.

use harness::rules::Rule;

use crate::api::{Api, Interface};

/// For Direct3D 11, Direct3D 10 and DX9.
pub struct RuleOfEach(pub [Rule; 3]);

impl RuleOfEach {
    pub fn of(&self, api: Api) -> Rule {
        match api.interface {
            Interface::D3d11 | Interface::D3d11Level10 => self.0[0],
            Interface::D3d10 => self.0[1],
            Interface::D3d9 | Interface::D3d9Ex | Interface::Dxva => self.0[2],
        }
    }
}

/// `rule_of_each!(|extension| Rule { id: "topic.name", … })`. The group is put before the `id`.
macro_rules! rule_of_each {
    (|$extension:pat_param| Rule { id: $id:literal, $($fields:tt)* }) => {
        $crate::rule::RuleOfEach([
            {
                let $extension = &$crate::api::D3D11_SHARING;
                Rule { id: concat!("d3d11.", $id), $($fields)* }
            },
            {
                let $extension = &$crate::api::D3D10_SHARING;
                Rule { id: concat!("d3d10.", $id), $($fields)* }
            },
            {
                let $extension = &$crate::api::DX9_SHARING;
                Rule { id: concat!("dx9.", $id), $($fields)* }
            },
        ])
    };
}
pub(crate) use rule_of_each;
