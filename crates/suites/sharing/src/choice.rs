//! Which Direct3D adapters a case runs on.

use std::rc::Rc;

use fixtures::once::{Kept, once};
use harness::{Result, Stop, Test};

use crate::adapter::{Adapter, AdapterId, functions};
use crate::api::{Api, Interface};
use crate::direct3d;
use crate::interop::{Interop, UserSync};
use crate::shapes::samples;

thread_local! {
    static NAMES: Kept<Interface, Rc<[String]>> = Kept::default();
    static IS_LISTED: Kept<(Interface, u32), bool> = Kept::default();
    /// A surface with a shared handle may be refused where a plain one is not.
    static IS_REFUSED: Kept<(Interface, bool, u32), bool> = Kept::default();
}

fn names(interface: Interface) -> Result<Rc<[String]>> {
    once(&NAMES, interface, || Ok(direct3d::adapter_names(interface)?.into()))
}

/// Such as "adapter 1 (Microsoft Basic Render Driver)".
pub fn title(AdapterId { api, index }: AdapterId) -> String {
    let name = names(api.interface).map(|names| names[index as usize].clone());
    format!("adapter {index} ({})", name.unwrap_or_default())
}

/// Adds to a refused call which adapter it was on.
pub fn naming(adapter: AdapterId, stop: Stop) -> Stop {
    match stop {
        Stop::Refused { error, detail } => {
            Stop::Refused { error, detail: format!(" on {}{detail}", title(adapter)) }
        }
        other => other,
    }
}

/// The indices that `--adapter` leaves: one index, or else those whose names hold the text.
fn matching(names: &[String], wanted: Option<&str>) -> Vec<u32> {
    let text = wanted.unwrap_or_default().to_lowercase();
    match text.parse::<u32>() {
        // A single digit is in too many names to mean one.
        Ok(index) if (index as usize) < names.len().max(10) => {
            Vec::from_iter(names.get(index as usize).map(|_| index))
        }
        _ => {
            let holding = (0..).zip(names).filter(|(_, name)| name.to_lowercase().contains(&text));
            holding.map(|(index, _)| index).collect()
        }
    }
}

fn chosen(t: &Test<'_>, api: Api) -> Result<Vec<AdapterId>> {
    let api = api.on_device(t)?;
    t.uses_extension(api.extension.name);
    functions(t, api)?;
    let indices = matching(&names(api.interface)?, t.wanted_adapter());
    if let Some(wanted) = t.wanted_adapter().filter(|_| indices.is_empty()) {
        return Err(no_such_adapter(api.interface, wanted)?);
    }
    let all: Vec<AdapterId> = indices.into_iter().map(|index| AdapterId { api, index }).collect();
    // So a reproducer opens only the adapter that its failure is on.
    let variant = t.wanted_variant().unwrap_or_default();
    let of_variant = all.iter().copied().find(|adapter| variant.starts_with(&adapter.variant("")));
    Ok(of_variant.map_or(all, |adapter| vec![adapter]))
}

fn no_such_adapter(interface: Interface, wanted: &str) -> Result<Stop> {
    // Direct3D 9 lists only the adapters that drive a display.
    let all = names(Interface::D3d11)?;
    if !matching(&all, Some(wanted)).is_empty() {
        return Ok(Stop::Skip(format!("adapter {wanted} has no {} device", interface.name())));
    }
    let all: Vec<String> =
        (0..).zip(&*all).map(|(index, name)| format!("{index}: {name}")).collect();
    Ok(Stop::Halt(format!("--adapter {wanted} matches none of the adapters: {}", all.join("; "))))
}

/// Runs `body` on each of `adapters` that has this kind of device. Skips if it skipped on all.
fn on_each(
    t: &Test<'_>,
    adapters: &[AdapterId],
    mut body: impl FnMut(&Adapter<'_>) -> Result,
) -> Result {
    let (mut has_run, mut first_skip) = (false, None);
    for (number, &id) in adapters.iter().enumerate() {
        let ended = id.open(t).and_then(|adapter| {
            let ended = body(&adapter);
            // Calls on a lost device may seem to work, so neither a pass nor a failure stands.
            adapter.direct3d.expect_not_lost().and(ended)
        });
        has_run |= !matches!(ended, Err(Stop::Skip(_)));
        let has_others = names(id.api.interface)?.len() > 1;
        let named = |stop: Stop| match stop {
            _ if !has_others => stop,
            Stop::Error(text) => Stop::Error(format!("on {}: {text}", title(id))),
            _ => naming(id, stop),
        };
        match ended.map_err(named) {
            Ok(()) => {}
            Err(skip @ Stop::Skip(_)) => first_skip = first_skip.or(Some(skip)),
            Err(stop) if number + 1 == adapters.len() => return Err(stop),
            Err(stop) => t.go_on_after(stop)?,
        }
    }
    let none = || Stop::Skip("this system has no Direct3D adapter".into());
    if has_run { Ok(()) } else { Err(first_skip.unwrap_or_else(none)) }
}

/// Runs `body` on every chosen adapter.
pub fn every_adapter(t: &Test<'_>, api: Api, body: impl FnMut(&Adapter<'_>) -> Result) -> Result {
    on_each(t, &chosen(t, api)?, body)
}

/// Runs `body` on the chosen adapters that the driver lists the device under test for.
pub fn listed_adapters(t: &Test<'_>, api: Api, body: impl FnMut(&Adapter<'_>) -> Result) -> Result {
    where_listed(t, &listed(t, api)?, body)
}

/// Like [`listed_adapters`]. A driver that shares with one adapter may wrongly list its device for
/// others too. That is the failure of `devices.listed`, and those adapters are left out here.
pub fn sharing_adapters(
    t: &Test<'_>,
    api: Api,
    body: impl FnMut(&Adapter<'_>) -> Result,
) -> Result {
    let mut adapters = listed(t, api)?;
    let mut refused = Vec::new();
    if adapters.len() > 1 && !adapters.iter().all(|adapter| is_refused(t, *adapter)) {
        (refused, adapters) = adapters.into_iter().partition(|adapter| is_refused(t, *adapter));
    }
    where_listed(t, &adapters, body)?;
    refused.into_iter().try_for_each(|adapter| {
        let reason = format!("the device is listed for {}, but refuses it", title(adapter));
        t.variant(adapter.variant("any"), || Err(Stop::Skip(reason)))
    })
}

/// Once the device is listed for one adapter, trouble with another is left to `devices.sets`, so
/// that it hides no verdict. Until then every adapter is tried, and says what is wrong.
fn listed(t: &Test<'_>, api: Api) -> Result<Vec<AdapterId>> {
    let mut adapters = chosen(t, api)?;
    if adapters.len() > 1 && adapters.iter().any(|adapter| is_listed(t, *adapter)) {
        adapters.retain(|adapter| is_listed(t, *adapter));
    }
    Ok(adapters)
}

fn where_listed(
    t: &Test<'_>,
    adapters: &[AdapterId],
    mut body: impl FnMut(&Adapter<'_>) -> Result,
) -> Result {
    on_each(t, adapters, |adapter| {
        if adapter.is_listed()? {
            return body(adapter);
        }
        let kind = adapter.api.interface.name();
        Err(Stop::Skip(match t.wanted_adapter() {
            Some(_) => format!("the device is not listed for {kind} on {}", title(adapter.id())),
            None => format!("the driver lists this device for no {kind} adapter"),
        }))
    })
}

/// Whether the driver lists the device for this kind of device on some other adapter.
pub fn is_listed_elsewhere(adapter: &Adapter<'_>) -> Result<bool> {
    let (t, api) = (adapter.t, adapter.api);
    let mut others = (0..names(api.interface)?.len() as u32).filter(|it| *it != adapter.index);
    Ok(others.any(|index| is_listed(t, AdapterId { api, index })))
}

fn is_listed(t: &Test<'_>, id: AdapterId) -> bool {
    let ask = || Ok(id.unrecorded(t, |adapter| adapter.is_listed()).is_ok_and(|it| it));
    once(&IS_LISTED, (id.api.interface, id.index), ask).is_ok_and(|it| it)
}

fn is_refused(t: &Test<'_>, id: AdapterId) -> bool {
    let ask = || Ok(matches!(id.unrecorded(t, share_something), Err(Stop::Refused { .. })));
    once(&IS_REFUSED, (id.api.interface, id.api.uses_handles, id.index), ask).is_ok_and(|it| it)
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
        assert_eq!(matching(&names, Some("1080")), [0]);
        assert!(matching(&names, Some("8")).is_empty());
    }
}
