//! Which extensions the bridge offers: Khronos's three, or those that the user names.

use std::sync::LazyLock;

use crate::api::{self, Api};

const VARIABLE: &str = "CLPROOF_BRIDGE_EXTENSIONS";

pub static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let (names, unknown) = parse(&std::env::var(VARIABLE).unwrap_or_default());
    for name in unknown {
        eprintln!(
            "clproof bridge: {VARIABLE} names {name}, which is none of {}",
            known().collect::<Vec<&str>>().join(", ")
        );
    }
    names
});

fn known() -> impl Iterator<Item = &'static str> {
    api::ALL.into_iter().flat_map(|api| [api.extension].into_iter().chain(api.nv_extension))
}

/// The extensions that `text` names, and its other words.
fn parse(text: &str) -> (Vec<&'static str>, Vec<String>) {
    let words: Vec<&str> = text.split([',', ' ']).filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        return (api::ALL.map(|api| api.extension).into(), Vec::new());
    }
    let unknown = words.iter().filter(|word| !known().any(|name| name == **word));
    (
        known().filter(|name| words.contains(name)).collect(),
        unknown.map(|word| word.to_string()).collect(),
    )
}

/// Whether NVIDIA's form of this extension is among them.
pub fn has_nv(api: &Api) -> bool {
    api.nv_extension.is_some_and(|name| NAMES.contains(&name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_names_the_extensions_are_those_of_khronos() {
        assert_eq!(
            parse(" ").0,
            ["cl_khr_d3d10_sharing", "cl_khr_d3d11_sharing", "cl_khr_dx9_media_sharing"]
        );
        assert_eq!(
            parse("cl_nv_d3d11_sharing, d3d10"),
            (vec!["cl_nv_d3d11_sharing"], vec!["d3d10".into()])
        );
    }
}
