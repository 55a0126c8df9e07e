//! Direct3D devices and resources. Each step is made here and recorded here, for the C helpers of
//! the same name. What goes wrong in this module is never the OpenCL driver's failure.

mod com;
#[cfg(windows)]
mod d3d10;
#[cfg(windows)]
mod d3d11;
#[cfg(windows)]
mod dx9;
#[cfg(windows)]
mod dxgi;
#[cfg(windows)]
mod failure;
#[cfg(windows)]
mod shaders;

use std::cell::Cell;
use std::ffi::c_void;
use std::rc::Rc;

use harness::Result;
use harness::cl::arg::{Pointer, Spelled};
use harness::cl::trace::{self, Variable};
use harness::cl::{Host, Rows};

use crate::api::Interface;
use crate::description::Description;
use com::Com;
pub use com::References;

/// What each version of Direct3D does in its own way. Contents are all parts, packed in order.
trait Backend {
    fn device(&self) -> *mut c_void;
    /// The DXGI adapter; null for DX9.
    fn adapter(&self) -> *mut c_void;
    /// Skips if the adapter lacks such resources.
    fn create(&self, description: &Description) -> Result<Native>;
    fn write(&self, to: &Native, contents: &[u8]) -> Result;
    fn read(&self, from: &Native) -> Result<Vec<u8>>;
    fn copy(&self, from: &Native, to: &Native) -> Result;
    fn finish(&self) -> Result;
    fn expect_not_lost(&self) -> Result;

    fn clear(&self, _target: &Native, _colour: [f32; 4]) -> Result {
        unreachable!("no case of DX9 clears")
    }

    fn draw(&self, _texture: &Native, _target: &Native, _area: Area) -> Result {
        unreachable!("no case of DX9 draws")
    }
}

/// Left, top, width and height, in pixels.
pub type Area = [u32; 4];

const SHADERS: &str = include_str!("draw.hlsl");

struct Native {
    object: Com,
    handle: *mut c_void,
    description: Description,
    /// What `object` was opened from, which keeps the handle valid.
    _creator: Option<Com>,
}

/// In the order of their indices, which need not be the same for DX9 as for the others.
#[cfg(windows)]
pub fn adapter_names(interface: Interface) -> Result<Vec<String>> {
    match interface {
        Interface::D3d11 | Interface::D3d11Level10 | Interface::D3d10 => dxgi::adapter_names(),
        Interface::D3d9 | Interface::D3d9Ex | Interface::Dxva => dx9::adapter_names(),
    }
}

#[cfg(not(windows))]
pub fn adapter_names(_: Interface) -> Result<Vec<String>> {
    Ok(Vec::new())
}

#[cfg(windows)]
fn open(interface: Interface, adapter: u32) -> Result<Box<dyn Backend>> {
    match interface {
        Interface::D3d11 | Interface::D3d11Level10 => {
            dxgi::open::<d3d11::Device>(interface, adapter)
        }
        Interface::D3d10 => dxgi::open::<d3d10::Device>(interface, adapter),
        Interface::D3d9 | Interface::D3d9Ex | Interface::Dxva => dx9::open(interface, adapter),
    }
}

#[cfg(not(windows))]
fn open(_: Interface, _: u32) -> Result<Box<dyn Backend>> {
    unreachable!("there is no adapter")
}

/// Records the headers that name the extensions' functions and constants.
pub fn declare_headers() {
    trace::declaration(Rows::C);
    trace::declaration(include_str!("common.c"));
}

pub struct Device {
    backend: Box<dyn Backend>,
    /// What the names of its C helpers start with.
    helpers: &'static str,
    variable: Variable,
    /// It has been given work since it was last known to have finished.
    is_busy: Cell<bool>,
}

impl Device {
    /// Skips if the adapter lacks this kind of device.
    pub fn open(interface: Interface, adapter: u32) -> Result<Rc<Device>> {
        let backend = open(interface, adapter)?;
        let (helpers, text) = match interface {
            Interface::D3d11 | Interface::D3d11Level10 => {
                ("d3d11", concat!(include_str!("d3d11.c"), include_str!("dxgi.c")))
            }
            Interface::D3d10 => ("d3d10", concat!(include_str!("d3d10.c"), include_str!("dxgi.c"))),
            _ => ("dx9", include_str!("dx9.c")),
        };
        let variable = Variable::new("direct3d");
        declare_headers();
        trace::declaration(text);
        trace::statement(|| {
            format!("direct3d_t {variable} = {}_open({adapter});", interface.name())
        });
        Ok(Rc::new(Device { backend, helpers, variable, is_busy: Cell::new(false) }))
    }

    pub fn pointer(&self) -> Pointer {
        Spelled(self.backend.device(), format!("{}.object", self.variable))
    }

    pub fn adapter(&self) -> Pointer {
        Spelled(self.backend.adapter(), format!("{}.adapter", self.variable))
    }

    /// Starts to watch the device's reference count.
    pub fn references(&self) -> References<'_> {
        // SAFETY: the device lives as long as `self`.
        unsafe { References::of(self.pointer()) }
    }

    /// A resource with undefined contents. Skips if the adapter lacks such resources.
    pub fn create(self: &Rc<Self>, description: Description) -> Result<Resource> {
        let native = self.backend.create(&description)?;
        let variable = Variable::new("resource");
        trace::statement(|| {
            let (helpers, device, fields) = (self.helpers, self.variable, spell(&description));
            format!(
                "resource_t {variable} = {{{fields}}};\n    {helpers}_create(&{device}, &{variable});"
            )
        });
        Ok(Resource { native, device: self.clone(), variable })
    }

    /// Waits until the device has done all that it was asked to. An idle one is not touched: after
    /// an acquire, a thread of the driver's may be using its immediate context.
    pub fn finish(&self) -> Result {
        if self.is_busy.get() {
            self.record("finish", &[]);
            self.backend.finish()?;
            self.is_busy.set(false);
        }
        Ok(())
    }

    /// An error if Direct3D has lost the device, as it does when a screen locks or a GPU is reset.
    pub fn expect_not_lost(&self) -> Result {
        self.backend.expect_not_lost()
    }

    /// Notes one piece of work, which the C helper `step` does too.
    fn record(&self, step: &str, arguments: &[String]) {
        self.is_busy.set(true);
        trace::statement(|| {
            let all = [&[format!("&{}", self.variable)], arguments].concat();
            format!("{}_{step}({});", self.helpers, all.join(", "))
        });
    }
}

fn spell(description: &Description) -> String {
    let Description { kind, format, size, mips, slices, usage, bind, samples, misc, is_opened } =
        *description;
    format!(
        "{}, {}, .pixel_bytes = {}, .size = {{{}, {}, {}}}, .mips = {mips}, .levels = {},\n        \
         .slices = {slices}, .usage = USAGE_{}, .bind = {bind:#x}, .samples = {samples}, .misc = {misc:#x}, .is_opened = {}",
        kind.name().to_uppercase(),
        format.c_name,
        description.parts()[0].rows.pixel_bytes,
        size[0],
        size[1],
        size[2],
        description.levels(),
        format!("{usage:?}").to_uppercase(),
        u8::from(is_opened),
    )
}

pub struct Resource {
    native: Native,
    device: Rc<Device>,
    variable: Variable,
}

impl Resource {
    pub fn description(&self) -> Description {
        self.native.description
    }

    pub fn pointer(&self) -> Pointer {
        Spelled(self.native.object.raw(), format!("{}.object", self.variable))
    }

    /// Null, but for a surface that is made with one.
    pub fn handle(&self) -> Pointer {
        Spelled(self.native.handle, format!("{}.handle", self.variable))
    }

    /// Starts to watch the resource's reference count.
    pub fn references(&self) -> References<'_> {
        // SAFETY: the resource lives as long as `self`.
        unsafe { References::of(self.pointer()) }
    }

    /// Replaces every part. The device may do it later.
    pub fn write(&self, contents: &Host<u8>) -> Result {
        self.device.record("write", &[self.address(), contents.view().place()]);
        self.device.backend.write(&self.native, contents.values())
    }

    /// Every part, packed in order.
    pub fn read(&self) -> Result<Host<u8>> {
        let mut host = Host::new(self.description().bytes());
        self.device.record("read", &[self.address(), host.view().place()]);
        let contents = self.device.backend.read(&self.native)?;
        trace::paused(|| host.write(0, &contents));
        Ok(host)
    }

    /// Asks the device for a copy from an equal resource, and does not flush.
    pub fn copy_from(&self, from: &Resource) -> Result {
        self.device.record("copy", &[from.address(), self.address()]);
        self.device.backend.copy(&from.native, &self.native)
    }

    /// Clears the first mip level of a texture.
    pub fn clear(&self, colour: [f32; 4]) -> Result {
        let spelled = colour.map(|value| format!("{value:?}f")).join(", ");
        self.device.record("clear", &[self.address(), format!("(float[]){{{spelled}}}")]);
        self.device.backend.clear(&self.native, colour)
    }

    /// Draws over `area`, with a shader that gives each pixel the texel of `texture` at its place.
    pub fn draw(&self, texture: &Resource, area: Area) -> Result {
        let spelled = format!("(UINT[]){{{}}}", area.map(|value| value.to_string()).join(", "));
        let shaders = trace::c_string(SHADERS.as_bytes());
        self.device.record("draw", &[texture.address(), self.address(), spelled, shaders]);
        self.device.backend.draw(&texture.native, &self.native, area)
    }

    fn address(&self) -> String {
        format!("&{}", self.variable)
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        trace::statement(|| format!("release({}.object);", self.variable));
    }
}
