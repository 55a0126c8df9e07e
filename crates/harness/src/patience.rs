//! Waiting for a driver without knowing how fast it is. Only the runner knows how long is too long.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use cl::activity;
use serde::{Deserialize, Serialize};

/// What the runner has learnt of the device.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Patience {
    /// How many times slower than a quick device it is; at least 1.
    pub slowness: f64,
    /// Ends each wait, where no other process can call [`give_up`].
    pub most: Option<Duration>,
}

impl Default for Patience {
    fn default() -> Patience {
        QUICK_DEVICE
    }
}

const QUICK_DEVICE: Patience = Patience { slowness: 1.0, most: None };

static PATIENCE: Mutex<Patience> = Mutex::new(QUICK_DEVICE);
static HAS_GIVEN_UP: AtomicBool = AtomicBool::new(false);

fn current() -> Patience {
    *PATIENCE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Applies to the part that is about to run.
pub fn set(patience: Patience) {
    *PATIENCE.lock().unwrap_or_else(PoisonError::into_inner) = patience;
    HAS_GIVEN_UP.store(false, Ordering::SeqCst);
}

/// Ends the wait under way, and with it the part. Any thread may call this.
pub fn give_up() {
    HAS_GIVEN_UP.store(true, Ordering::SeqCst);
}

pub(crate) fn has_given_up() -> bool {
    HAS_GIVEN_UP.load(Ordering::SeqCst)
}

/// Waits for something that must come in the end, and says whether it came within the time limit.
/// `name` is for messages, such as "the wait for a callback".
pub fn wait_until(name: &'static str, mut has_come: impl FnMut() -> bool) -> bool {
    const LONGEST_PAUSE: Duration = Duration::from_millis(2);
    let (started, most) = (Instant::now(), current().most);
    activity::as_one_step(name, || {
        while !has_come() {
            if most.is_some_and(|most| started.elapsed() > most) {
                give_up();
            }
            if has_given_up() {
                return false;
            }
            thread::sleep((started.elapsed() / 4).min(LONGEST_PAUSE));
        }
        true
    })
}

/// A time that suits a quick device, made to suit this one. It is for waits whose end fails nothing.
pub fn stretched(time: Duration) -> Duration {
    time.mul_f64(current().slowness)
}
