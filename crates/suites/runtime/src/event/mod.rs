//! Events: what they tell, what they order, and how long they live.

mod blocking;
mod callbacks;
mod errors;
mod failed_lists;
mod in_callback;
mod lifetime;
mod marker_errors;
mod order;
mod profiling;
mod status;
mod terminated;
mod transfers;
mod user;
mod wait_list;

use harness::Case;

pub fn cases() -> Vec<Case> {
    [
        wait_list::cases(),
        blocking::cases(),
        status::cases(),
        order::cases(),
        user::cases(),
        callbacks::cases(),
        in_callback::cases(),
        terminated::cases(),
        failed_lists::cases(),
        lifetime::cases(),
        profiling::cases(),
        transfers::cases(),
        errors::cases(),
        marker_errors::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}
