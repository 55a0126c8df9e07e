//! Checks and arguments that the cases about platforms, devices, contexts and queries share.

use std::ffi::c_void;
use std::fmt::Display;
use std::{mem, ptr};

use bytemuck::Pod;
use harness::cl::arg::{Named, Properties, Spelled};
use harness::cl::sys::*;
use harness::cl::trace::{self, Variable};
use harness::cl::{Created, Device, Host, Info, Made, POISON, View, named};
use harness::{Result, Test};

/// A handle of any kind.
pub type Handle = Spelled<*mut c_void>;

pub fn handle(object: &impl AsRef<Made>) -> Handle {
    Spelled(object.as_ref().raw, format!("(void *){}", object.as_ref().variable))
}

pub fn null<T>() -> Spelled<*mut T> {
    Spelled(ptr::null_mut(), "NULL".into())
}

/// A buffer to pass where another kind belongs. It has a spare reference and is never released,
/// so that a driver which takes it for the other kind harms no later case.
pub fn stranger(t: &Test<'_>) -> Result<Handle> {
    let buffer = t.context.buffer(named!(CL_MEM_READ_WRITE), 64)?;
    let stranger = handle(&buffer);
    mem::forget((buffer.retain()?, buffer));
    Ok(t.wrong_kind(stranger))
}

/// A query that the headers of a reproducer may be too old to know.
pub fn declared(query: Named<cl_uint>) -> Named<cl_uint> {
    let Named { name, value } = query;
    trace::statement(|| format!("#ifndef {name}\n    #define {name} {value:#x}\n    #endif"));
    query
}

pub fn platform_property(t: &Test<'_>) -> Result<Properties> {
    let platform = t.device.platform()?.as_ref().raw as isize;
    Ok(Properties::default().with(named!(CL_CONTEXT_PLATFORM), platform, "platform"))
}

/// The devices that a driver listed, each with a variable of its own in a reproducer.
pub fn devices_in(listed: View<'_, usize>) -> Vec<Device> {
    let adopt = |(index, raw): (usize, &usize)| {
        let variable = Variable::new("device");
        let place = listed.place();
        trace::statement(|| {
            format!("cl_device_id {variable} = ((cl_device_id *)({place}))[{index}];")
        });
        // SAFETY: the driver listed it as a device, and `Device` counts no references.
        unsafe { Device::adopt(Made { raw: *raw as *mut c_void, variable }) }
    };
    listed.values().iter().enumerate().map(adopt).collect()
}

/// A rule about answers that are the same in every run. A reproducer shows the fault for as long
/// as the driver gives these very answers.
pub fn judge(t: &Test<'_>, rule: impl Display, is_kept: bool, answers: &[View<'_, u8>]) -> Result {
    let differs = |answer: &View<'_, u8>| {
        let bytes = answer.values();
        format!("memcmp({}, {}, {})", answer.place(), trace::data(bytes), bytes.len())
    };
    t.expect_that(rule, is_kept, || {
        answers.iter().map(differs).collect::<Vec<String>>().join(" || ")
    })
}

pub fn untouched<T: Pod>(t: &Test<'_>, what: impl Display, memory: View<'_, T>) -> Result {
    let bytes: View<'_, u8> = memory.cast();
    t.expect_equal(what, bytes, &vec![POISON; bytes.values().len()])
}

/// A `cl_uint` answer.
pub fn expect_count(
    t: &Test<'_>,
    object: &impl Info,
    query: Named<cl_uint>,
    when: &str,
    expected: usize,
) -> Result {
    let found: Host<cl_uint> = object.info(query)?;
    t.expect_equal(format_args!("{} {when}", query.name), &found, &[expected as cl_uint])
}

/// Up to the first NUL.
pub fn text_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|byte| *byte == 0).next().unwrap_or_default()).into_owned()
}

/// The names and versions in an array of `cl_name_version`.
pub fn versioned_names(bytes: &[u8]) -> Vec<(String, cl_version)> {
    let entry = |entry: &[u8]| {
        let (version, name) = entry.split_at(size_of::<cl_version>());
        (text_of(name), bytemuck::pod_read_unaligned(version))
    };
    bytes.chunks_exact(size_of::<cl_name_version>()).map(entry).collect()
}
