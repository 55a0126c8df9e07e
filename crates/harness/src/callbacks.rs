//! Callbacks that log their calls, here and in a reproducer.

use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard};

use cl::arg::Spelled;
use cl::sys::cl_int;
use cl::trace::{self, Variable};
use cl::{Host, Made};
use rules::Symptom;

use crate::patience::wait_until;
use crate::{FailedCheck, Result, Test};

/// A call's tag, its status, and 1 if it was about the right object.
type Row = [i32; 3];

#[derive(Default)]
struct Log {
    rows: Mutex<Vec<Row>>,
}

struct Listener {
    log: &'static Log,
    tag: i32,
    object: Option<usize>,
}

extern "system" fn on_event(object: *mut c_void, status: cl_int, data: *mut c_void) {
    // SAFETY: `Callbacks::listener` made this, and it is never freed.
    let listener: &Listener = unsafe { &*data.cast() };
    let is_right = listener.object.is_none_or(|expected| expected == object as usize);
    listener.log.rows().push([listener.tag, status, is_right.into()]);
}

extern "system" fn on_object(object: *mut c_void, data: *mut c_void) {
    on_event(object, 0, data);
}

impl Log {
    fn rows(&self) -> MutexGuard<'_, Vec<Row>> {
        self.rows.lock().expect("no holder panics")
    }
}

/// A log of calls. It is never freed, since a driver may call late or twice.
pub struct Callbacks {
    log: &'static Log,
    variable: Variable,
}

impl Default for Callbacks {
    fn default() -> Self {
        let variable = Variable::new("calls");
        trace::declaration(include_str!("callbacks.c"));
        trace::statement(|| format!("static calls_t {variable};"));
        Callbacks { log: Box::leak(Box::default()), variable }
    }
}

impl Callbacks {
    /// The function for `clSetEventCallback`.
    pub fn on_event() -> Spelled<Option<unsafe extern "system" fn(*mut c_void, cl_int, *mut c_void)>>
    {
        Spelled(Some(on_event), "(void *)on_event".into())
    }

    /// The function for builds and destructors. Its status is zero.
    pub fn on_object() -> Spelled<Option<unsafe extern "system" fn(*mut c_void, *mut c_void)>> {
        Spelled(Some(on_object), "(void *)on_object".into())
    }

    /// The user data for one callback, which must be called about `object`, if that is known.
    pub fn listener(&self, tag: i32, object: Option<&Made>) -> Spelled<*mut c_void> {
        let name = object.map_or("NULL".into(), |made| made.variable.to_string());
        let object = object.map(|made| made.raw as usize);
        let listener = Box::into_raw(Box::new(Listener { log: self.log, tag, object }));
        Spelled(listener.cast(), format!("&(listener_t){{&{}, {tag}, {name}}}", self.variable))
    }

    /// Waits until there have been `count` calls.
    pub fn wait_for(&self, count: usize) -> Result {
        trace::statement(|| format!("await_calls(&{}, {count});", self.variable));
        if wait_until("the wait for a callback", || self.log.rows().len() >= count) {
            return Ok(());
        }
        trace::stop();
        let came = self.log.rows().len();
        let message = format!("{came} of {count} callbacks were called within the time limit");
        Err(FailedCheck::new(Symptom::Hang, message).into())
    }

    /// How many calls there have been.
    pub fn count(&self) -> Host<i32> {
        let mut count = Host::new(1);
        trace::paused(|| count.write(0, &[self.log.rows().len() as i32]));
        trace::statement(|| {
            format!("*(int32_t *)({}) = {}.ended;", count.view().place(), self.variable)
        });
        count
    }

    /// The first `count` calls, three values each: the tag, the status, and 1 for the right object.
    pub fn calls(&self, count: usize) -> Result<Host<i32>> {
        self.wait_for(count)?;
        let mut calls = Host::new(3 * count);
        trace::paused(|| calls.write(0, self.log.rows()[..count].as_flattened()));
        let (place, bytes) = (calls.view().place(), count * size_of::<Row>());
        trace::statement(|| format!("memcpy({place}, {}.rows, {bytes});", self.variable));
        Ok(calls)
    }
}

impl Test<'_> {
    /// Waits for these calls, each a tag and a status, which must come in this order and alone.
    pub fn expect_calls(&self, what: &str, log: &Callbacks, expected: &[(i32, cl_int)]) -> Result {
        let rows: Vec<Row> = expected.iter().map(|&(tag, status)| [tag, status, 1]).collect();
        self.expect_equal(
            format_args!("{what} (for each call: its tag, its status, and 1 for the right object)"),
            &log.calls(rows.len())?,
            rows.as_flattened(),
        )?;
        self.expect_equal(format_args!("the number of {what}"), &log.count(), &[rows.len() as i32])
    }
}
