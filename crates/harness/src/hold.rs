//! Holding commands back on a user event, to test ordering without depending on timing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use cl::sys::{CL_COMPLETE, cl_int};
use cl::trace::{self, Variable};
use cl::{Context, Event, activity};

use crate::Result;
use crate::patience::stretched;

/// Any enqueue may block until the event completes. After this long on a quick device, we take it
/// that one has.
const PATIENCE: Duration = Duration::from_secs(2);

/// Long enough for a command that wrongly started to show it.
const PAUSE: Duration = Duration::from_millis(20);

/// A user event that another thread completes: on [`release`](Self::release), on drop, or when
/// patience runs out.
pub struct Hold {
    event: Event,
    ending: cl_int,
    opened: Arc<AtomicBool>,
    /// Dropping this wakes the thread.
    request: Sender<()>,
    thread: JoinHandle<cl::Result<()>>,
    variable: Variable,
}

impl Hold {
    pub fn new(context: &Context) -> Result<Hold> {
        Hold::at_most(context, stretched(PATIENCE))
    }

    /// A hold with less patience, for a call that is meant to block on it.
    pub fn at_most(context: &Context, patience: Duration) -> Result<Hold> {
        Hold::start(context, patience, CL_COMPLETE)
    }

    /// A hold that ends in a negative status, and so terminates its commands. That may spoil the
    /// context, which must be the case's own.
    pub fn failing(context: &Context, error: cl_int) -> Result<Hold> {
        Hold::start(context, stretched(PATIENCE), error)
    }

    fn start(context: &Context, patience: Duration, ending: cl_int) -> Result<Hold> {
        let event = Event::user(context)?;
        let opened = Arc::new(AtomicBool::new(false));
        let (request, requested) = mpsc::channel();
        let (same_event, same_flag) = (event.retain()?, opened.clone());
        let thread = thread::spawn(move || {
            if requested.recv_timeout(patience) == Err(RecvTimeoutError::Timeout) {
                activity::discount_call();
            }
            same_flag.store(true, Ordering::SeqCst);
            same_event.set_status(ending)
        });
        let variable = Variable::new("hold");
        trace::declaration(include_str!("hold.c"));
        trace::statement(|| {
            let (event, patience) = (event.as_ref().variable, patience.as_millis());
            format!(
                "hold_t {variable} = {{{event}, {patience}, {ending}, 0, 0, 0}};\n    spawn(keep_hold, &{variable});"
            )
        });
        Ok(Hold { event, ending, opened, request, thread, variable })
    }

    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Gives a bug time to show. No verdict may depend on it.
    pub fn pause(&self) {
        trace::statement(|| format!("pause_ms({});", PAUSE.as_millis()));
        thread::sleep(PAUSE);
    }

    /// Whether the event is still incomplete. Observe first, then ask: what was seen before a
    /// `true` happened while the commands were held.
    pub fn is_closed(&self) -> bool {
        let closed = !self.opened.load(Ordering::SeqCst);
        if closed {
            trace::statement(|| format!("need_hold_closed(&{});", self.variable));
        }
        closed
    }

    /// Completes the event.
    pub fn release(self) -> Result {
        let Hold { event, ending, request, thread, variable, .. } = self;
        trace::statement(|| format!("release_hold(&{variable});"));
        drop(request);
        thread.join().expect("the thread makes only one call")?;
        if ending == CL_COMPLETE {
            event.wait()?;
        }
        Ok(())
    }
}
