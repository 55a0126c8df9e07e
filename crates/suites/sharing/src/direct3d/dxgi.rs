//! What Direct3D 10 and 11 do alike.

use std::cell::OnceCell;
use std::ffi::c_void;
use std::{ptr, thread};

use harness::cl::Pitched;
use harness::{Result, Stop};
use windows::Win32::Foundation::{CloseHandle, HANDLE};
use windows::Win32::Graphics::Direct3D11::*;
use windows::Win32::Graphics::Dxgi::Common::DXGI_FORMAT;
use windows::Win32::Graphics::Dxgi::*;
use windows::core::{self as com, IUnknown, Interface as _};

use super::failure::{Outcome, unless_lost};
use super::shaders::{self, Shaders};
use super::{Area, Backend, Com, Native};
use crate::api::Interface;
use crate::description::{Description, Kind, Part, Usage, misc};

/// Direct3D 10 and 11 promise no larger resource.
const PROMISED_BYTES: usize = 128 << 20;

/// The calls of one version. Structures and flags are those of 11, which repeat those of 10.
/// Every resource passed in was made by [`create`](Self::create) of the same device.
pub trait Version: Sized + 'static {
    /// Its number for [`misc::KEYED_MUTEX`].
    const KEYED_MUTEX: u32;

    fn open(interface: Interface, adapter: &IDXGIAdapter) -> com::Result<Self>;
    fn removed_reason(&self) -> com::Result<()>;
    fn raw(&self) -> *mut c_void;
    fn format_support(&self, format: DXGI_FORMAT) -> com::Result<u32>;
    fn quality_levels(&self, format: DXGI_FORMAT, samples: u32) -> com::Result<u32>;
    /// # Safety
    /// `first` must hold the contents of a resource that has one part.
    unsafe fn create(&self, description: &Description, first: Option<Pitched>) -> com::Result<Com>;
    /// Gives the interface that [`create`](Self::create) gives for `description`.
    fn open_shared(&self, handle: HANDLE, description: &Description) -> com::Result<Com>;
    /// # Safety
    /// `from` must hold the rows of `part`.
    unsafe fn update(&self, to: &Com, part: &Part, from: Pitched);
    fn copy(&self, from: &Com, to: &Com);
    /// Each resource comes with the index of a sub-resource.
    fn copy_part(&self, from: (&Com, u32), to: (&Com, u32));
    fn map(&self, resource: &Com, part: &Part, how: D3D11_MAP) -> com::Result<Pitched>;
    fn unmap(&self, resource: &Com, part: &Part);
    fn clear(&self, target: &Com, colour: [f32; 4]) -> com::Result<()>;
    /// Leaves nothing bound.
    fn draw(&self, shaders: &Shaders, texture: &Com, target: &Com, area: Area) -> com::Result<()>;
    /// Ends an event query, and returns what tells whether the device has reached it.
    fn mark(&self) -> com::Result<impl Fn() -> com::Result<bool>>;
}

/// Fills one version's structure for a buffer or a texture from a [`Description`].
macro_rules! describe {
    ($description:expr, $usage:ident, $structure:ident { $($field:ident: $value:expr),* }) => {{
        let description: &crate::description::Description = $description;
        #[allow(clippy::needless_update)]
        $structure {
            $($field: $value as _,)*
            Usage: $usage(description.usage as i32),
            BindFlags: description.bind,
            CPUAccessFlags: super::dxgi::cpu_access(description.usage),
            MiscFlags: super::dxgi::misc_flags::<Self>(description),
            ..Default::default()
        }
    }};
}
pub(super) use describe;

pub fn cpu_access(usage: Usage) -> u32 {
    match usage {
        Usage::Default | Usage::Immutable => 0,
        Usage::Dynamic => D3D11_CPU_ACCESS_WRITE.0 as u32,
        Usage::Staging => D3D11_CPU_ACCESS_READ.0 as u32,
    }
}

pub fn misc_flags<V: Version>(description: &Description) -> u32 {
    let has_mutex = description.misc & misc::KEYED_MUTEX != 0;
    description.misc & !misc::KEYED_MUTEX | if has_mutex { V::KEYED_MUTEX } else { 0 }
}

pub fn format_of(description: &Description) -> DXGI_FORMAT {
    DXGI_FORMAT(description.format.code as i32)
}

struct Device<V> {
    calls: V,
    interface: Interface,
    adapter: IDXGIAdapter,
    /// Creates the resources that `calls` opens.
    other: OnceCell<com::Result<V>>,
    shaders: OnceCell<Result<Shaders>>,
}

fn adapters() -> Result<Vec<IDXGIAdapter>> {
    // SAFETY: nothing is passed.
    let factory: IDXGIFactory1 = unsafe { CreateDXGIFactory1() }.or_error("CreateDXGIFactory1")?;
    // SAFETY: only a number is passed.
    let each = (0..).map(|index| unsafe { factory.EnumAdapters(index) });
    each.take_while(|it| !it.as_ref().is_err_and(|error| error.code() == DXGI_ERROR_NOT_FOUND))
        .map(|adapter| adapter.or_error("EnumAdapters"))
        .collect()
}

pub fn adapter_names() -> Result<Vec<String>> {
    let name = |adapter: IDXGIAdapter| {
        // SAFETY: nothing is passed.
        let name = unsafe { adapter.GetDesc() }.or_error("GetDesc")?.Description;
        Ok(String::from_utf16_lossy(name.split(|unit| *unit == 0).next().unwrap_or_default()))
    };
    adapters()?.into_iter().map(name).collect()
}

pub fn open<V: Version>(interface: Interface, index: u32) -> Result<Box<dyn Backend>> {
    let gone = || Stop::Error(format!("Direct3D no longer lists adapter {index}"));
    let adapter = adapters()?.into_iter().nth(index as usize).ok_or_else(gone)?;
    let calls = V::open(interface, &adapter).or_lacks(&format!("{} devices", interface.name()))?;
    Ok(Box::new(Device {
        calls,
        interface,
        adapter,
        other: OnceCell::new(),
        shaders: OnceCell::new(),
    }))
}

fn query<T: com::Interface>(object: &Com) -> com::Result<T> {
    // SAFETY: every interface derives from this one.
    unsafe { object.seen_as::<IUnknown>() }.cast()
}

/// On a device that does not hold the mutex, commands on the resource do nothing. This one keeps it.
fn take_mutex(resource: &Com) -> Result {
    let mutex: IDXGIKeyedMutex = query(resource).or_error("asking for IDXGIKeyedMutex")?;
    // SAFETY: only numbers are passed. A new mutex is free, so this does not wait.
    unsafe { mutex.AcquireSync(0, u32::MAX) }.or_error("AcquireSync")
}

fn packed(part: &Part, contents: &[u8]) -> Pitched {
    let start = contents[part.range()].as_ptr().cast_mut();
    Pitched { start, row: part.rows.row_bytes(), slice: part.rows.slice_bytes() }
}

impl<V: Version> Device<V> {
    fn supports(&self, description: &Description) -> bool {
        let dimension = match description.kind {
            Kind::Buffer => return true,
            Kind::Texture3d => D3D11_FORMAT_SUPPORT_TEXTURE3D,
            Kind::Texture2d | Kind::Surface => D3D11_FORMAT_SUPPORT_TEXTURE2D,
        };
        let needed = (dimension.0 | D3D11_FORMAT_SUPPORT_RENDER_TARGET.0) as u32;
        let (format, samples) = (format_of(description), description.samples);
        self.calls.format_support(format).is_ok_and(|support| support & needed == needed)
            && (samples == 1 || self.calls.quality_levels(format, samples).is_ok_and(|n| n > 0))
    }

    fn other(&self) -> Result<&V> {
        let other = self.other.get_or_init(|| V::open(self.interface, &self.adapter));
        other.as_ref().map_err(Clone::clone).or_error("creating a second device")
    }

    /// As a program does that is handed the resource by another.
    fn open_again(&self, resource: &Com, description: &Description) -> com::Result<Com> {
        // SAFETY: the handle is the resource's, and only an NT handle has to be closed.
        unsafe {
            if description.misc & misc::NT_HANDLE == 0 {
                let handle = query::<IDXGIResource>(resource)?.GetSharedHandle()?;
                return self.calls.open_shared(handle, description);
            }
            let access = (DXGI_SHARED_RESOURCE_READ | DXGI_SHARED_RESOURCE_WRITE).0;
            let handle =
                query::<IDXGIResource1>(resource)?.CreateSharedHandle(None, access, None)?;
            let opened = self.calls.open_shared(handle, description);
            CloseHandle(handle).and(opened)
        }
    }

    /// Appends every part to `contents`, through a staging resource.
    fn stage(&self, from: &Native, contents: &mut Vec<u8>) -> Result {
        let description =
            Description { usage: Usage::Staging, bind: 0, ..from.description.private() };
        let staging = self.create(&description)?;
        self.copy(from, &staging)?;
        description.parts().iter().try_for_each(|part| {
            self.with_mapped(&staging.object, part, D3D11_MAP_READ, |mapped| {
                // SAFETY: the part is mapped for reading.
                unsafe { part.rows.gather(mapped, contents) }
            })
        })
    }

    fn with_mapped(
        &self,
        resource: &Com,
        part: &Part,
        how: D3D11_MAP,
        act: impl FnOnce(Pitched),
    ) -> Result {
        act(self.calls.map(resource, part, how).or_error("Map")?);
        self.calls.unmap(resource, part);
        Ok(())
    }
}

impl<V: Version> Backend for Device<V> {
    fn device(&self) -> *mut c_void {
        self.calls.raw()
    }

    fn adapter(&self) -> *mut c_void {
        self.adapter.as_raw()
    }

    fn create(&self, description: &Description) -> Result<Native> {
        if !self.supports(description) {
            return Err(Stop::Skip(format!("the Direct3D adapter lacks {description}")));
        }
        let zeros = (description.usage == Usage::Immutable).then(|| vec![0; description.bytes()]);
        let first = zeros.as_ref().map(|zeros| {
            let [only] = description.parts()[..] else { panic!("{description} has several parts") };
            packed(&only, zeros)
        });
        let creator = if description.is_opened { self.other()? } else { &self.calls };
        // SAFETY: the zeros cover the only part.
        let object = unsafe { creator.create(description, first) };
        let what = match description.misc {
            0 => format!("creating {description}"),
            misc => format!("creating {description} with the flags {misc:#x}"),
        };
        let judge = |object: com::Result<Com>, what: &str| match (
            description.has_promised_flags(),
            description.bytes() <= PROMISED_BYTES,
        ) {
            (true, true) => object.or_error(what),
            (true, false) => object.or_lacks_room(&description.to_string()),
            (false, _) => object.or_lacks(what),
        };
        let (mut object, mut _creator) = (judge(object, &what)?, None);
        if description.is_opened {
            let opened = self.open_again(&object, description);
            let opened = judge(opened, &format!("opening {description}"))?;
            _creator = Some(std::mem::replace(&mut object, opened));
        }
        if description.misc & misc::KEYED_MUTEX != 0 {
            take_mutex(&object)?;
        }
        Ok(Native { object, handle: ptr::null_mut(), description: *description, _creator })
    }

    fn write(&self, to: &Native, contents: &[u8]) -> Result {
        for part in &to.description.parts() {
            if to.description.usage == Usage::Dynamic {
                self.with_mapped(&to.object, part, D3D11_MAP_WRITE_DISCARD, |mapped| {
                    // SAFETY: the part is mapped for writing.
                    unsafe { part.rows.scatter(&contents[part.range()], mapped) }
                })?;
            } else {
                // SAFETY: `packed` has checked that the rows are there.
                unsafe { self.calls.update(&to.object, part, packed(part, contents)) };
            }
        }
        Ok(())
    }

    /// An array is read through a texture of one slice, because Wine fetches a whole array for each
    /// of its slices that is staged.
    fn read(&self, from: &Native) -> Result<Vec<u8>> {
        let Description { slices, .. } = from.description;
        let mut contents = Vec::with_capacity(from.description.bytes());
        if slices == 1 {
            self.stage(from, &mut contents)?;
            return Ok(contents);
        }
        let single = self.create(&Description { slices: 1, ..from.description.private() })?;
        let levels = from.description.levels() as u32;
        for slice in 0..slices as u32 {
            for level in 0..levels {
                self.calls
                    .copy_part((&from.object, slice * levels + level), (&single.object, level));
            }
            self.stage(&single, &mut contents)?;
        }
        Ok(contents)
    }

    fn copy(&self, from: &Native, to: &Native) -> Result {
        self.calls.copy(&from.object, &to.object);
        Ok(())
    }

    fn finish(&self) -> Result {
        let is_reached = self.calls.mark().or_error("CreateQuery")?;
        while !is_reached().or_error("GetData")? {
            thread::yield_now();
        }
        Ok(())
    }

    fn expect_not_lost(&self) -> Result {
        unless_lost(self.calls.removed_reason())
    }

    fn clear(&self, target: &Native, colour: [f32; 4]) -> Result {
        self.calls.clear(&target.object, colour).or_error("CreateRenderTargetView")
    }

    fn draw(&self, texture: &Native, target: &Native, area: Area) -> Result {
        let shaders = self.shaders.get_or_init(shaders::compile).as_ref().map_err(Stop::clone)?;
        self.calls.draw(shaders, &texture.object, &target.object, area).or_error("preparing a draw")
    }
}
