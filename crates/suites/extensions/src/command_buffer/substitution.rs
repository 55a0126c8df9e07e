//! A command-buffer that is enqueued on another queue than it was recorded to.

use fixtures::Site;
use fixtures::command::{Command, Kind};
use fixtures::command_buffer::{
    KNOWN_SIGNATURES, OUT_OF_ORDER, Recording, fit_site, is_since, required_properties,
    supported_properties,
};
use fixtures::events::release_unstarted;
use fixtures::features;
use fixtures::properties::PropertyList;
use harness::cl::sys::*;
use harness::cl::{Info, named};
use harness::rules::prelude::*;
use harness::{Case, Hold, Result, Test};

use super::blends::{Blends, case};
use super::claims;

const SUBSTITUTE: Rule = Rule {
    id: "command_buffer.substitute_queue",
    text: "A command-buffer that is enqueued on a substitute queue takes its place in that queue, \
           and its commands keep the order that they were recorded with.",
    section: api("_command_buffers"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LAUNCHES: [usize; 20] = [0, 2, 3, 3, 1, 2, 1, 3, 2, 2, 1, 0, 3, 2, 3, 1, 2, 1, 3, 2];

features! {
    pub ANY_SUBSTITUTE "substitute queues with other properties, of revision 0.9.7"
        |d, _| is_since(d, [0, 9, 7]);
}

pub fn cases() -> Vec<Case> {
    vec![
        claims(
            case("substitution", "same_properties", SUBSTITUTE, |t| each_pair(t, true))
                .about("Enqueues on a second queue, for each set of properties that is supported."),
            "queue_substitution queue_substitution_properties",
        ),
        claims(
            case("substitution", "other_properties", SUBSTITUTE, |t| each_pair(t, false))
                .about(
                    "Records to a queue of any properties, and enqueues on each supported other.",
                )
                .requires([ANY_SUBSTITUTE]),
            "queue_substitution_in_order queue_substitution_out_of_order \
             queue_substitution_record_unsupported_prop queue_substitution_record_without_reqd_props",
        ),
    ]
}

/// Each set of the two core properties that lies within `most`, with its name.
pub fn property_sets(
    most: cl_bitfield,
) -> impl Iterator<Item = (&'static str, cl_bitfield)> + Clone {
    let names = ["plain", "out_of_order", "profiling", "out_of_order_profiling"];
    names.into_iter().zip(0..).filter(move |(_, bits)| bits & !most == 0)
}

fn each_pair(t: &Test<'_>, is_same: bool) -> Result {
    let of_device: cl_bitfield = t.device.get(named!(CL_DEVICE_QUEUE_PROPERTIES))?;
    let (required, supported) = (required_properties(t.device)?, supported_properties(t.device)?);
    for (to_name, to) in
        property_sets(supported).filter(|(_, bits)| required & supported & !bits == 0)
    {
        for (from_name, from) in property_sets(of_device).filter(|it| (it.1 == to) == is_same) {
            t.variant(format_args!("{from_name}-to-{to_name}"), || {
                let site = Site::of(t)?;
                let own =
                    if is_same { fit_site(&site, from)? } else { site.with_properties(from)? };
                substitute(t, (&own, from), (&fit_site(&site, to)?, to))
            })?;
        }
    }
    Ok(())
}

fn substitute(t: &Test<'_>, own: (&Site, cl_bitfield), other: (&Site, cl_bitfield)) -> Result {
    let mut blends = Blends::new(t, 4)?;
    let recording = Recording::on(&[own.0], &PropertyList::default())?;
    // The held launch reads the source that this fills.
    let fill = t
        .has(KNOWN_SIGNATURES)?
        .then(|| Command::between(Kind::FillBuffer, &blends.sources[0], &blends.sources[0]));
    let mut last = fill.as_ref().map(|fill| recording.record(fill, &[])).transpose()?;
    for n in LAUNCHES {
        // What was recorded to an in-order queue needs no sync-points, wherever it runs.
        let after = Vec::from_iter(last.as_ref().filter(|_| own.1 & OUT_OF_ORDER != 0));
        last = Some(recording.record(&blends.command(n), &after)?);
    }
    recording.finalize()?;
    let (substitute, hold) = (other.0, Hold::new(t.context)?);
    blends.enqueue(substitute, 0, &[hold.event()])?;
    if other.1 & OUT_OF_ORDER != 0 {
        fixtures::events::barrier(substitute.queue(), &[])?;
    }
    let event = recording.enqueue_on(&[substitute], &[])?;
    substitute.queue().flush()?;
    own.0.queue().flush()?;
    t.go_on(release_unstarted(t, "a command-buffer behind a held launch", hold, &[&event]))?;
    substitute.queue().finish()?;
    blends.ran(&[0]);
    fill.inspect(|fill| fill.apply(&[], blends.sources[0].bytes_mut()));
    blends.expect_ran(t, &LAUNCHES, "once the substitute queue is finished")?;
    Ok(own.0.queue().finish()?)
}
