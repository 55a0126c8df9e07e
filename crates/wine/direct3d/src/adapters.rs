//! More adapters, each of which is Wine's one under another name.

use windows::Win32::Graphics::Dxgi::*;
use windows_core::{GUID, HRESULT, Interface};

use crate::hook::{Object, hook, query};
use crate::switch::Switch;

/// Names the private data in which an adapter keeps its index.
const INDEX: GUID = GUID::from_u128(0x5d1c_0a53_7f0e_4c6b_9a41_2c1e_6b7d_0001);

#[derive(Clone, Copy)]
pub struct Disguise {
    pub name: &'static str,
    pub vendor: u32,
}

const SECOND: Disguise = Disguise { name: "Second Adapter", vendor: 0xFFFF };
const SOFTWARE: Disguise = Disguise { name: "Microsoft Basic Render Driver", vendor: 0x1414 };

/// `None` is Wine's own. Direct3D 9 lists no software adapter.
pub fn listed(is_dxgi: bool) -> Vec<Option<Disguise>> {
    let second = Switch::SecondAdapter.is_on().then_some(Some(SECOND));
    let software = (is_dxgi && Switch::SoftwareAdapter.is_on()).then_some(Some(SOFTWARE));
    second.into_iter().chain([None]).chain(software).collect()
}

/// # Safety
/// `device` must be a device of Direct3D 10 or 11.
pub unsafe fn is_on_second(device: Object) -> bool {
    // SAFETY: passed on to the caller.
    let vendor = || unsafe {
        Some(query::<IDXGIDevice>(device)?.GetAdapter().ok()?.GetDesc().ok()?.VendorId)
    };
    vendor() == Some(SECOND.vendor)
}

pub fn wrap_factory(factory: &IDXGIFactory) {
    hook!(factory.vtable().EnumAdapters, |next,
                                          this: Object,
                                          index: u32,
                                          made: *mut Object|
     -> HRESULT {
        if index as usize >= listed(true).len() {
            return DXGI_ERROR_NOT_FOUND;
        }
        // Wine makes a new object each time.
        let status = next(this, 0, made);
        if let Some(adapter) = status.is_ok().then(|| query::<IDXGIAdapter>(*made)).flatten() {
            adapter.SetPrivateData(&INDEX, 4, (&raw const index).cast()).expect("there is room");
            wrap_adapter(&adapter);
        }
        status
    });
}

fn wrap_adapter(adapter: &IDXGIAdapter) {
    hook!(adapter.vtable().GetDesc, |next,
                                     this: Object,
                                     description: *mut DXGI_ADAPTER_DESC|
     -> HRESULT {
        let (status, mut index, mut size) = (next(this, description), 0_u32, 4);
        let adapter: IDXGIAdapter = query(this).expect("it is one");
        let is_ours = adapter.GetPrivateData(&INDEX, &mut size, (&raw mut index).cast()).is_ok();
        if let Some(disguise) = listed(true)[index as usize].filter(|_| is_ours && status.is_ok()) {
            let description = &mut *description;
            description.Description.fill(0);
            description
                .Description
                .iter_mut()
                .zip(disguise.name.encode_utf16())
                .for_each(|(to, unit)| *to = unit);
            description.VendorId = disguise.vendor;
        }
        status
    });
}
