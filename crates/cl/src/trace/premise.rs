//! Premises: what the driver said, where a fault is that it says one thing and does another.
//!
//! Either side may be mended, so a reproducer ends with "ok" once its premise no longer holds.

use std::cell::RefCell;

use super::{c_string, declaration, paused, statement};

/// Something that the device said, and C that asks again whether it is so.
pub struct Fact {
    pub what: String,
    pub helpers: &'static str,
    pub condition: String,
}

thread_local! {
    /// `Some` within [`resting_on`].
    static LATEST: RefCell<Option<Option<Fact>>> = const { RefCell::new(None) };
}

/// Records that the fault is gone unless `condition` holds, which says that `what` is as it was.
pub fn premise(what: &str, condition: impl FnOnce() -> String) {
    statement(|| format!("rest_on({}, {});", c_string(what.as_bytes()), condition()));
}

/// Makes a premise of the last [`fact`] that `ask` learns, which in a chain of `&&` and `||` is
/// the one that decides. `ask` must be about the device under test alone.
pub fn resting_on<E>(ask: impl Fn() -> Result<bool, E>) -> Result<bool, E> {
    LATEST.set(Some(None));
    let answer = paused(&ask);
    if let (Some(Some(fact)), Ok(_)) = (LATEST.take(), &answer) {
        declaration(fact.helpers);
        premise(&fact.what, || fact.condition);
    }
    // A query belongs in a reproducer only if it is the fault.
    answer.or_else(|_| ask())
}

pub fn fact(learnt: impl FnOnce() -> Fact) {
    LATEST.with_borrow_mut(|latest| latest.as_mut().map(|latest| *latest = Some(learnt())));
}
