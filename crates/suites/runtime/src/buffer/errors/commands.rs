//! Makes a valid command, spoils it, and checks that the refusal changed nothing.

use std::any::Any;

use harness::cl::sys::*;
use harness::cl::{Context, Event, Host, Info, Mem, named};
use harness::{Case, Result, Stop, Test};

use super::failing::Failing;
use super::spoils::{BYTES, Prop, SPOILS, Spoil, Way, valid_shape};
use super::stand_in;
use crate::buffer::command::{Command, Op};
use crate::buffer::image::Extent;
use crate::buffer::pipe;
use crate::buffer::raw::{self, Handle, handle};
use crate::buffer::team::{Team, alignment_of, peers};
use crate::buffer::tracked::{PLAIN, Site, Storage, Tracked, USE_HOST_PTR};
use crate::random_bytes;

const FAMILY: &str = "buffer.command_error";

pub fn cases() -> Vec<Case> {
    let case = |spoil: &'static Spoil, op: Op| {
        let name = format!("buffer.{}_error.{}", op.name(), spoil.name);
        Case::new(name, op.section(), move |t| refuse(t, op, spoil, spoil.ways))
            .family(FAMILY)
            .requires(spoil.prop.requirement())
            // Earlier wordings need both pitches to differ.
            .requires(
                (spoil.name == "one_unequal_pitch")
                    .then_some(harness::Requirement::Version(harness::cl::Version(3, 1))),
            )
            .provokes(op.function(), spoil.code)
    };
    let (joined, apart): (Vec<&Spoil>, Vec<&Spoil>) =
        SPOILS.iter().partition(|spoil| spoil.prop == Prop::FailedEvent);
    let pairs = apart.into_iter().flat_map(|spoil| spoil.ops.iter().map(move |op| (spoil, *op)));
    let mut pairs: Vec<(&Spoil, Op)> = pairs.collect();
    pairs.sort_by_key(|(_, op)| *op as u8);
    pairs
        .into_iter()
        .map(|(spoil, op)| case(spoil, op))
        .chain(joined.into_iter().map(on_all_calls))
        .collect()
}

/// A driver that hangs on one of these calls hangs on all, so they share one time-out.
fn on_all_calls(spoil: &'static Spoil) -> Case {
    let body = |t: &Test<'_>| {
        spoil.ops.iter().try_for_each(|&op| refuse(t, op, spoil, &[(op.name(), spoil.ways[0].1)]))
    };
    let case = Case::new(format!("buffer.blocking_error.{}", spoil.name), "API 5.2", body);
    let case = case.family(FAMILY);
    spoil.ops.iter().fold(case, |case, op| case.provokes(op.function(), spoil.code))
}

fn refuse(t: &Test<'_>, op: Op, spoil: &Spoil, ways: &[Way]) -> Result {
    let team = match spoil.prop {
        prop if prop.terminates() => Some(Team::with(vec![*t.device])?),
        Prop::Misaligned => Some(with_less_aligned_peer(t)?),
        _ => None,
    };
    let site = team.as_ref().map_or(Site::of(t), |team| team.site(t, 0));
    ways.iter().try_for_each(|&(name, apply)| {
        t.variant(name, || {
            let mut rig =
                Rig::new(site, if spoil.prop == Prop::Guards { USE_HOST_PTR } else { PLAIN })?;
            let valid = rig.command(op)?;
            rig.perform(&valid)?;
            rig.reset()?;

            let mut spoiled = rig.command(op)?;
            let prop = rig.prop(spoil.prop, &mut spoiled, team.as_ref())?;
            apply(&mut spoiled, prop);
            let mut codes = vec![spoil.code];
            // The address was not mapped from whatever stands in for its buffer.
            if op == Op::Unmap && spoiled.buffer.0 != valid.buffer.0 {
                codes.push(CL_INVALID_VALUE);
            }
            let what = format!("{} with {}", op.function(), spoil.name.replace('_', " "));
            let map_count = rig.map_count()?.values()[0];
            // SAFETY: the call must be refused, and the host block is never freed.
            let call = || unsafe { spoiled.enqueue() }.map(std::mem::forget);
            t.expect_error(what, &codes, call)?;
            // A context in which a command was terminated may be unusable.
            if !spoil.prop.terminates() {
                rig.check_buffers(map_count)?;
            }
            t.check_host_guards(rig.host)?;
            t.expect_equal("host memory after a refused call", &*rig.host, &rig.host_model)
        })
    })
}

fn with_less_aligned_peer(t: &Test<'_>) -> Result<Team> {
    for peer in peers(t)? {
        if alignment_of(&peer)? < alignment_of(t.device)? {
            return Team::with(vec![*t.device, peer]);
        }
    }
    Err(Stop::Skip("the platform lacks a second device that needs less alignment".into()))
}

/// The objects of one variant.
struct Rig<'a> {
    /// They come first, so as to be unmapped first.
    mappings: Vec<Host<u8>>,
    props: Vec<Box<dyn Any>>,
    site: Site<'a>,
    buffer: Tracked<'a>,
    source: Tracked<'a>,
    host: &'static mut Host<u8>,
    host_model: Vec<u8>,
    events: [Event; 2],
}

impl<'a> Rig<'a> {
    fn new(site: Site<'a>, storage: Storage) -> Result<Self> {
        // Longer than any region that is out of a buffer's bounds.
        let host_model = random_bytes(site.t, 2, 2 * BYTES);
        Ok(Rig {
            mappings: Vec::new(),
            props: Vec::new(),
            site,
            buffer: site.random(storage, 0, BYTES)?,
            source: site.random(storage, 1, BYTES)?,
            host: Box::leak(Box::new(Host::of(&host_model))),
            host_model,
            events: [site.queue.marker(&[])?, site.queue.marker(&[])?],
        })
    }

    fn command(&mut self, op: Op) -> Result<Command> {
        let other = match op {
            Op::Copy | Op::CopyRect | Op::Migrate => handle(&self.source.memory),
            Op::Unmap => self.map(true)?,
            _ => self.host.pointer(),
        };
        let command =
            Command::new(op, self.site.queue, &self.buffer.memory, other, valid_shape(op));
        Ok(command.after(&[&self.events[0], &self.events[1]]))
    }

    /// Maps for writing a part that the valid region overlaps, of the buffer or else of the source.
    fn map(&mut self, is_buffer: bool) -> Result<Handle> {
        let memory = if is_buffer { &self.buffer.memory } else { &self.source.memory };
        let mut mapped = self.site.queue.map(memory, named!(CL_MAP_WRITE), 20, 50)?;
        let address = mapped.pointer();
        self.mappings.push(mapped);

        Ok(address)
    }

    fn perform(&mut self, valid: &Command) -> Result {
        if valid.op == Op::Unmap {
            // The command itself unmaps it.
            std::mem::forget(self.mappings.pop());
        }
        // SAFETY: the host block holds the region, and is never freed.
        if let Some(mapped) = unsafe { valid.enqueue() }?.mapped {
            // SAFETY: the region was just mapped.
            unsafe {
                Command { op: Op::Unmap, other: mapped.address(), ..valid.clone() }.enqueue()
            }?;
        }
        Ok(self.site.queue.finish()?)
    }

    /// Undoes the valid command, so that doing it again would show.
    fn reset(&mut self) -> Result {
        self.host.write(0, &self.host_model);
        Ok(self.site.queue.write(&self.buffer.memory, 0, self.buffer.bytes())?)
    }

    fn keep(&mut self, memory: Mem) -> Handle {
        let kept = handle(&memory);
        self.props.push(Box::new(memory));
        kept
    }

    fn user_event(&mut self, context: &Context, status: cl_int) -> Result<Handle> {
        let event = Event::user(context)?;
        event.set_status(status)?;
        let kept = handle(&event);
        self.props.push(Box::new(event));
        Ok(kept)
    }

    fn prop(&mut self, prop: Prop, command: &mut Command, team: Option<&Team>) -> Result<Handle> {
        let Site { t, context, .. } = self.site;
        let flags = named!(CL_MEM_READ_WRITE);
        Ok(match prop {
            Prop::Null | Prop::Guards => raw::null(),
            Prop::SameBuffer => command.buffer.clone(),
            Prop::StandInEvent => t.wrong_kind(stand_in::event(context)?),
            Prop::StandInBuffer => t.wrong_kind(stand_in::buffer(context)?),
            Prop::ForeignBuffer | Prop::ForeignEvent => {
                let foreign = Context::new(t.device, &Default::default())?;
                let made = match prop {
                    Prop::ForeignBuffer => self.keep(foreign.buffer(flags, BYTES)?),
                    _ => self.user_event(&foreign, CL_COMPLETE)?,
                };
                self.props.push(Box::new(foreign));
                made
            }
            Prop::Image => self.keep(Extent::flat(256, 4).image(context, flags.value)?),
            Prop::Pipe => self.keep(pipe::Request::valid(context).create()?),
            Prop::FailedEvent => self.user_event(context, -1)?,
            Prop::FailingEvent => {
                let failing = Failing::new(context)?;
                let event = handle(&failing.event);
                self.props.push(Box::new(failing));
                event
            }
            Prop::Misaligned => {
                let origin = alignment_of(&team.expect("the prop has a team").devices[1])?;
                self.keep(context.buffer(flags, origin + BYTES)?.sub_buffer(origin, BYTES)?)
            }
            Prop::Sibling => {
                command.buffer = self.keep(self.buffer.memory.sub_buffer(0, BYTES)?);
                self.keep(self.buffer.memory.sub_buffer(0, BYTES)?)
            }
            Prop::MappedBuffer => self.map(true).map(|_| command.buffer.clone())?,
            Prop::OtherMapping => self.map(false)?,
        })
    }

    fn map_count(&self) -> Result<Host<cl_uint>> {
        Ok(self.buffer.memory.info(named!(CL_MEM_MAP_COUNT))?)
    }

    fn check_buffers(&mut self, map_count: cl_uint) -> Result {
        self.site.queue.finish()?;
        let what = "CL_MEM_MAP_COUNT after a refused call";
        self.site.t.expect_equal(what, &self.map_count()?, &[map_count])?;
        self.mappings.drain(..).try_for_each(Host::unmap)?;
        self.buffer.check("the buffer after a refused call")?;
        self.source.check("the other buffer after a refused call")
    }
}
