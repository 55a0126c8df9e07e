//! The time between two moments, which a reproducer works out from its own.

use std::fmt::Display;

use cl::sys::cl_ulong;
use cl::{Host, trace};
use oracle::Allowed;

use crate::{Result, Test};

/// Times differ from run to run, so a reproducer takes the difference of its own.
pub fn expect_gap(
    t: &Test<'_>,
    what: impl Display,
    [earlier, later]: [&Host<cl_ulong>; 2],
    allowed: Allowed<i64>,
) -> Result {
    let mut gap: Host<i64> = Host::new(1);
    trace::paused(|| gap.write(0, &[later.values()[0].wrapping_sub(earlier.values()[0]) as i64]));
    trace::statement(|| {
        let [gap, later, earlier] =
            [gap.view().place(), later.view().place(), earlier.view().place()];
        format!("*(cl_ulong *)({gap}) = *(cl_ulong *)({later}) - *(cl_ulong *)({earlier});")
    });
    t.expect(format_args!("the nanoseconds from {what}"), &gap, allowed)
}
