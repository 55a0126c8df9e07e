//! Which Direct3D adapters a case runs on.

use std::rc::Rc;

use harness::cl::trace;
use harness::{Result, Stop, Test};

use crate::adapter::{Adapter, AdapterId, Kept, functions, once};
use crate::api::{Api, Interface};
use crate::direct3d;
use crate::interop::{Interop, UserSync};
use crate::shapes::samples;

thread_local! {
    static NAMES: Kept<Interface, Rc<[String]>> = Kept::default();
    static IS_REFUSED: Kept<(Interface, u32), bool> = Kept::default();
}

fn names(interface: Interface) -> Result<Rc<[String]>> {
    once(&NAMES, interface, || Ok(direct3d::adapter_names(interface)?.into()))
}

/// The indices that `--adapter` leaves: one index, or those whose names hold the text.
fn matching(names: &[String], wanted: Option<&str>) -> Vec<u32> {
    let matches = |index: u32, name: &str| match wanted.map(|text| (text.parse::<u32>(), text)) {
        None => true,
        Some((Ok(number), _)) => index == number,
        Some((Err(_), text)) => name.to_lowercase().contains(&text.to_lowercase()),
    };
    (0..).zip(names).filter(|(index, name)| matches(*index, name)).map(|(index, _)| index).collect()
}

fn chosen(t: &Test<'_>, interface: Interface) -> Result<Vec<u32>> {
    let indices = matching(&names(interface)?, t.wanted_adapter());
    let Some(wanted) = t.wanted_adapter().filter(|_| indices.is_empty()) else {
        return Ok(indices);
    };
    // Direct3D 9 lists only the adapters that drive a display.
    let all = names(Interface::D3d11)?;
    if !matching(&all, Some(wanted)).is_empty() {
        return Err(Stop::Skip(format!("adapter {wanted} has no {} device", interface.name())));
    }
    let all: Vec<String> =
        (0..).zip(&*all).map(|(index, name)| format!("{index}: {name}")).collect();
    Err(Stop::Halt(format!("--adapter {wanted} matches none of the adapters: {}", all.join("; "))))
}

/// Runs `body` on every chosen adapter that has this kind of device. Skips if it skipped on all.
pub fn every_adapter(
    t: &Test<'_>,
    api: Api,
    mut body: impl FnMut(&Adapter<'_>) -> Result,
) -> Result {
    let api = api.on_device(t)?;
    t.uses_extension(api.extension.name);
    functions(t, api)?;
    let (names, indices) = (names(api.interface)?, chosen(t, api.interface)?);
    let (mut has_run, mut first_skip) = (false, None);
    for &index in &indices {
        let ended = AdapterId { api, index }.open(t).and_then(|adapter| {
            let ended = body(&adapter);
            // Calls on a lost device may seem to work, so neither a pass nor a failure stands.
            adapter.direct3d.expect_not_lost().and(ended)
        });
        let ended = ended.map_err(|stop| match stop {
            Stop::Refused { error, detail } if names.len() > 1 => {
                let name = &names[index as usize];
                Stop::Refused { error, detail: format!(" on adapter {index} ({name}){detail}") }
            }
            other => other,
        });
        has_run |= !matches!(ended, Err(Stop::Skip(_)));
        match ended {
            Ok(()) => {}
            Err(skip @ Stop::Skip(_)) => first_skip = first_skip.or(Some(skip)),
            Err(stop) if indices.last() == Some(&index) => return Err(stop),
            Err(stop) => t.go_on_after(stop)?,
        }
    }
    let none = || Stop::Skip(format!("this system has no {} adapter", api.interface.name()));
    if has_run { Ok(()) } else { Err(first_skip.unwrap_or_else(none)) }
}

/// Like [`every_adapter`], for those that the driver lists the device under test for.
pub fn listed_adapters(
    t: &Test<'_>,
    api: Api,
    mut body: impl FnMut(&Adapter<'_>) -> Result,
) -> Result {
    every_adapter(t, api, |adapter| match adapter.is_listed()? {
        true => body(adapter),
        false => {
            let kind = api.interface.name();
            Err(Stop::Skip(format!("the driver lists this device for no {kind} adapter")))
        }
    })
}

/// Like [`listed_adapters`]. A driver that shares with one adapter may wrongly list its device for
/// others too. That is the failure of `devices.listed`, and those adapters are left out here.
pub fn sharing_adapters(
    t: &Test<'_>,
    api: Api,
    mut body: impl FnMut(&Adapter<'_>) -> Result,
) -> Result {
    listed_adapters(t, api, |adapter| {
        let others = others_listed(adapter, chosen(t, api.interface)?)?;
        if others.is_empty() || !is_refused(adapter)? {
            return body(adapter);
        }
        for other in &others {
            if !is_refused(other)? {
                let reason =
                    "the driver lists this device for an adapter that it does not share with";
                return adapter.variant("any", || Err(Stop::Skip(reason.into())));
            }
        }
        body(adapter)
    })
}

/// Whether the driver lists the device for this kind of device on some other adapter.
pub fn is_listed_elsewhere(adapter: &Adapter<'_>) -> Result<bool> {
    let all = matching(&names(adapter.api.interface)?, None);
    Ok(!others_listed(adapter, all)?.is_empty())
}

fn others_listed<'a>(adapter: &Adapter<'a>, indices: Vec<u32>) -> Result<Vec<Adapter<'a>>> {
    let mut listed = Vec::new();
    for index in indices.into_iter().filter(|index| *index != adapter.index) {
        // What goes wrong with another adapter is reported when its turn comes.
        let Ok(other) = (AdapterId { api: adapter.api, index }).open(adapter.t) else { continue };
        if trace::paused(|| other.is_listed()).is_ok_and(|is_listed| is_listed) {
            listed.push(other);
        }
    }
    Ok(listed)
}

fn is_refused(adapter: &Adapter<'_>) -> Result<bool> {
    once(&IS_REFUSED, (adapter.api.interface, adapter.index), || {
        Ok(matches!(trace::paused(|| share_something(adapter)), Err(Stop::Refused { .. })))
    })
}

/// The least that an adapter must allow: a context, and in it one wrapped resource.
pub fn share_something(adapter: &Adapter<'_>) -> Result {
    let interop = Interop::with_sync(adapter, UserSync::Absent)?;
    let description = samples(adapter.api)[0].1.description;
    let (access, resource) =
        (interop.access_for(&description, None)?, interop.create(description)?);
    Ok(interop.functions.wrap(&interop.wrapping(&resource, 0, access))?.release()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_adapter_is_chosen_by_its_index_or_by_part_of_its_name() {
        let names = ["Acme 1080", "Other", "ACME 2"].map(String::from);
        assert_eq!(matching(&names, None), [0, 1, 2]);
        assert_eq!(matching(&names, Some("1")), [1]);
        assert_eq!(matching(&names, Some("acme")), [0, 2]);
        assert!(matching(&names, Some("3")).is_empty());
    }
}
