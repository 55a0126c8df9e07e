//! `clSetCommandQueueProperty`, which a driver after 1.0 may refuse outright.

use fixtures::arguments::handle;
use fixtures::constants::{QUEUE_FLAGS, expect_constant};
use fixtures::errors::{Call, Row, ValidCall, change, row};
use fixtures::features::OUT_OF_ORDER;
use fixtures::query::expect_value;
use harness::cl::arg::{Named, Pointer};
use harness::cl::sys::*;
use harness::cl::{self, Host, Queue, call, named, trace};
use harness::oracle::Allowed;
use harness::rules::general::STATE_UNCHANGED;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

/// The texts of 1.1 to 2.2 only say that the function is no longer supported.
const SINCE: Binds = Binds::Since(3, 0);

const CHANGES_OR_REFUSES: Rule = Rule {
    id: "queue.set_property.changes_or_refuses",
    text: "clSetCommandQueueProperty either changes the flags and gives the old ones, or gives \
           CL_INVALID_OPERATION and changes nothing.",
    section: api("clSetCommandQueueProperty"),
    binds: SINCE,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const BOTH_WAYS: Rule = Rule {
    id: "queue.set_property.both_ways",
    text: "A driver that can disable a queue's flags can enable them too.",
    binds: Binds::Never,
    ..CHANGES_OR_REFUSES
};

type Flags = Named<cl_command_queue_properties>;

/// Those after the second need out-of-order queues.
const FLAGS: [Flags; 4] = [
    named!(0),
    named!(CL_QUEUE_PROFILING_ENABLE),
    named!(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
    named!(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE),
];

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let rows = [
        Row { name: "null_queue", when: "command_queue is NULL",
              codes: &[CL_INVALID_COMMAND_QUEUE, CL_INVALID_OPERATION],
              change: change(|_, call: &mut Enable| call.queue = Pointer::null()), ..row() },
        Row { name: "all_flags", when: "properties has every bit set",
              codes: &[CL_INVALID_VALUE, CL_INVALID_OPERATION],
              change: change(|_, call: &mut Enable| call.flags = named!(0xFFFFFFFFFFFFFFFF)),
              ..row() },
    ];
    let claims = &["test_api:negative_set_command_queue_property"];
    let rows = rows.map(|row| Row { binds: SINCE, claims, has_valid_call: false, ..row });
    let mut cases = ValidCall::new("clSetCommandQueueProperty", |t| {
        let object = t.context.queue(t.device, named!(0))?;
        Ok(Enable { queue: handle(&object), flags: FLAGS[1], object })
    }).cases("queue.set_property", rows);
    // A driver may give CL_INVALID_OPERATION for everything, so no other error counts as covered.
    cases.iter_mut().for_each(|case| case.provokes.clear());
    cases.push(
        Case::new("queue.set_property.changes_or_refuses", CHANGES_OR_REFUSES, changes_or_refuses)
            .about("Disables and enables each set of flags, on a queue made with each.")
            .also([BOTH_WAYS])
            .call("clSetCommandQueueProperty")
            .family("queue.set_property")
            .khronos("test_api:set_command_queue_property"),
    );
    cases
}

/// Returns the old properties.
fn set(queue: Pointer, flags: Flags, enable: bool) -> cl::Result<Host<cl_bitfield>> {
    // Headers declare it only on request.
    trace::declaration(
        "\nextern CL_API_ENTRY cl_int CL_API_CALL clSetCommandQueueProperty(cl_command_queue, \
         cl_command_queue_properties, cl_bool, cl_command_queue_properties *);\n",
    );
    let mut old = Host::new(1);
    // SAFETY: the block holds one set of flags.
    unsafe {
        call!(clSetCommandQueueProperty(queue, flags, cl_bool::from(enable), old.pointer()))
    }?;
    Ok(old)
}

fn changes_or_refuses(t: &Test<'_>) -> Result {
    let supported = if t.has(OUT_OF_ORDER)? { &FLAGS[..] } else { &FLAGS[..2] };
    let mut has_refused = false;
    for first in supported {
        let (queue, mut current) = (t.context.queue(t.device, *first)?, first.value);
        for (flags, enable) in
            supported[1..].iter().flat_map(|flags| [(*flags, false), (*flags, true)])
        {
            let codes = [CL_SUCCESS, CL_INVALID_OPERATION];
            let call = || trace::expecting(&codes, || set(handle(&queue), flags, enable));
            // As for an invalid call, a crash only warns where the rule does not bind.
            match t.invalid_call(call, |_| true) {
                Ok(old) => {
                    let what = "old_properties of clSetCommandQueueProperty";
                    expect_constant(t, what, QUEUE_FLAGS, &old, Allowed::exactly(current))?;
                    current = if enable { current | flags.value } else { current & !flags.value };
                }
                Err(error) if error.code() == Some(CL_INVALID_OPERATION) => {
                    if enable && !has_refused {
                        t.broke(&BOTH_WAYS, format!("{} can only be disabled", flags.name));
                    }
                    has_refused = true;
                }
                Err(error) => return t.under(&CHANGES_OR_REFUSES, || Err(error.into())),
            }
            expect_value(t, &queue, named!(CL_QUEUE_PROPERTIES), current)?;
        }
    }
    Ok(())
}

struct Enable {
    queue: Pointer,
    flags: Flags,
    object: Queue,
}

impl Call for Enable {
    fn make(&mut self) -> cl::Result<()> {
        set(self.queue.clone(), self.flags, true).map(drop)
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        let query = named!(CL_QUEUE_PROPERTIES);
        t.under(&STATE_UNCHANGED, || expect_value::<cl_bitfield>(t, &self.object, query, 0))
    }
}
