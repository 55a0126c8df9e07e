//! A Direct3D adapter, and the contexts that are made from its device.

use std::cell::RefCell;
use std::fmt::Display;
use std::rc::Rc;

use fixtures::errors::{Call, ValidCall};
use fixtures::exchange::{Bits, noise};
use fixtures::once::{Kept, once};
use harness::cl::arg::{Arg, Named, Pointer, Properties};
use harness::cl::sys::*;
use harness::cl::{Context, Host, Platform, named, trace};
use harness::{Listing, Result, Rng, Test};

use crate::api::{Api, Interface};
use crate::direct3d::Device;
use crate::functions::{DeviceQuery, Functions};

/// Room for the devices of any platform.
pub const MOST_DEVICES: usize = 256;

thread_local! {
    static FUNCTIONS: Kept<&'static str, Functions> = Kept::default();
    static DEVICES: Kept<(Interface, u32), Result<Rc<Device>>> = Kept::default();
}

pub fn functions(t: &Test<'_>, api: Api) -> Result<Functions> {
    let find = || Ok(Functions::find(&t.device.platform()?, api.extension)?);
    once(&FUNCTIONS, api.extension.name, find)
}

/// Names an adapter where its objects cannot go, as between the steps of an error case.
#[derive(Clone, Copy)]
pub struct AdapterId {
    pub api: Api,
    pub index: u32,
}

impl AdapterId {
    /// Skips if the adapter lacks this kind of device.
    pub fn open<'a>(self, t: &'a Test<'a>) -> Result<Adapter<'a>> {
        let (interface, index) = (self.api.interface, self.index);
        self.with(t, once(&DEVICES, (interface, index), || Ok(Device::open(interface, index)))??)
    }

    /// Asks something of the adapter, and leaves no trace of it in a reproducer.
    pub fn unrecorded<T>(
        self,
        t: &Test<'_>,
        ask: impl FnOnce(&Adapter<'_>) -> Result<T>,
    ) -> Result<T> {
        if !trace::is_recording() {
            return ask(&self.open(t)?);
        }
        // A device that is kept would be used later without having been declared.
        trace::paused(|| ask(&self.with(t, Device::open(self.api.interface, self.index)?)?))
    }

    fn with<'a>(self, t: &'a Test<'a>, direct3d: Rc<Device>) -> Result<Adapter<'a>> {
        let AdapterId { api, index } = self;
        let (platform, functions) = (t.device.platform()?, functions(t, api)?);
        let seeds = Rc::new(RefCell::new(t.rng(0)));
        Ok(Adapter { t, api, platform, functions, index, direct3d, seeds })
    }

    /// A valid call on this adapter, named as by [`Adapter::variant`].
    pub fn valid_call<C: Call>(
        self,
        function: &'static str,
        variant: &str,
        prepare: impl Fn(&Adapter<'_>) -> Result<C> + Send + Sync + 'static,
    ) -> ValidCall<C> {
        let function = self.api.extension.own(function);
        ValidCall::new(function, move |t| prepare(&self.open(t)?)).variant(self.variant(variant))
    }

    pub fn variant(self, name: impl Display) -> String {
        format!("adapter{}-{name}", self.index)
    }
}

/// One Direct3D adapter, with a device on it.
#[derive(Clone)]
pub struct Adapter<'a> {
    pub t: &'a Test<'a>,
    pub api: Api,
    pub platform: Platform,
    pub functions: Functions,
    pub index: u32,
    pub direct3d: Rc<Device>,
    seeds: Rc<RefCell<Rng>>,
}

impl Adapter<'_> {
    pub fn id(&self) -> AdapterId {
        AdapterId { api: self.api, index: self.index }
    }

    /// A variant whose name starts with the adapter's number.
    pub fn variant(&self, name: impl Display, body: impl FnOnce() -> Result) -> Result {
        self.t.variant(self.id().variant(name), || {
            self.seeds.replace(self.t.rng(0));
            body()
        })
    }

    /// Contents that differ from all earlier ones.
    pub fn noise(&self, bytes: usize, bits: Bits) -> Host<u8> {
        noise(bytes, self.seeds.borrow_mut().u64(..), bits)
    }

    /// Another device on this adapter, which no other case has used. Skips if there is none.
    pub fn fresh_device(&self, interface: Interface) -> Result<Rc<Device>> {
        Device::open(interface, self.index)
    }

    /// A valid query for all devices that can share with ours.
    pub fn device_query(&self) -> DeviceQuery {
        DeviceQuery {
            platform: Pointer::of(&self.platform),
            adapters: 1,
            kind: Some(self.api.device_kind),
            object: Some(self.direct3d.pointer()),
            set: self.api.extension.all_devices,
            entries: MOST_DEVICES as cl_uint,
            wants_list: true,
            wants_count: true,
        }
    }

    /// Whether the driver lists the device under test for this adapter's device.
    pub fn is_listed(&self) -> Result<bool> {
        self.shares_with(self.api, &self.direct3d)
    }

    /// The same for `direct3d`, which is of `api`.
    pub fn shares_with(&self, api: Api, direct3d: &Device) -> Result<bool> {
        let (functions, set) = (functions(self.t, api)?, api.extension.all_devices);
        let (kind, object) = (Some(api.device_kind), Some(direct3d.pointer()));
        let query = DeviceQuery { kind, object, set, ..self.device_query() };
        let listing = trace::unless_at_fault(|| list_devices(&functions, &query))?;
        Ok(listing.listed().contains(&(self.t.device.raw() as usize)))
    }

    /// The properties of a context that shares with `device`.
    pub fn properties(&self, device: Pointer) -> Properties {
        let platform = (&self.platform).raw() as isize;
        let plain = Properties::default().with(named!(CL_CONTEXT_PLATFORM), platform, "platform");
        with_device(plain, self.api, device)
    }

    pub fn new_context(&self, properties: &Properties) -> harness::cl::Result<Context> {
        Context::new(self.t.device, properties)
    }
}

pub fn with_device(properties: Properties, api: Api, device: Pointer) -> Properties {
    let Named { value, name } = api.context_property;
    properties.with(Named { value: value as isize, name }, device.0 as isize, &device.1)
}

/// Makes a valid query. Finding no device gives an empty list.
pub fn list_devices(functions: &Functions, query: &DeviceQuery) -> Result<Listing> {
    let mut listing = Listing::new(query.entries as usize);
    let allowed = [CL_SUCCESS, CL_DEVICE_NOT_FOUND];
    match trace::expecting(&allowed, || functions.get_devices(query, &mut listing)) {
        Err(error) if error.code() == Some(CL_DEVICE_NOT_FOUND) => {
            trace::paused(|| listing.count.write(0, &[0]));
        }
        other => other?,
    }
    Ok(listing)
}
