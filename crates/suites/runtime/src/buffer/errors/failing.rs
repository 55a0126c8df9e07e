//! A user event that another thread ends with an error.

use std::thread::{self, JoinHandle};
use std::time::Duration;

use harness::Result;
use harness::cl::{self, Context, Event, trace};

/// A correct driver gives the same answer whether or not a call has blocked by then.
const DELAY: Duration = Duration::from_millis(250);

const FAIL_LATER: &str = "static THREAD(fail_later) {
    pause_ms(250);
    clSetUserEventStatus(argument, -1);
    return 0;
}
";

pub struct Failing {
    pub event: Event,
    thread: Option<JoinHandle<cl::Result<()>>>,
}

impl Failing {
    pub fn new(context: &Context) -> Result<Failing> {
        let event = Event::user(context)?;
        let same = event.retain()?;
        trace::declaration(FAIL_LATER);
        trace::statement(|| format!("spawn(fail_later, {});", event.as_ref().variable));
        let thread = thread::spawn(move || {
            thread::sleep(DELAY);
            same.set_status(-1)
        });
        Ok(Failing { event, thread: Some(thread) })
    }
}

impl Drop for Failing {
    fn drop(&mut self) {
        self.thread.take().map(JoinHandle::join);
    }
}
