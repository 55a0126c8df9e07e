//! Launches on one buffer, whose contents show which of them ran, how often and in what order.
//!
//! They are kernels, since that is the one recording function whose signature has never changed.

use std::rc::Rc;

use fixtures::Site;
use fixtures::command::Command;
use fixtures::command_buffer::Recording;
use fixtures::kernels::{CommonProgram, kernel};
use fixtures::memory::{Memory, Storage};
use fixtures::properties::PropertyList;
use harness::cl::{Event, Kernel, NdRange};
use harness::rules::Rule;
use harness::{Case, Result, Source, Test, set_arguments};

pub const SOURCE: &str = "kernel void blend(global const uchar *src, global uchar *dst) {
    size_t i = get_global_id(0);
    dst[i] = (uchar)(3 * dst[i] + src[i]);
}

kernel void copy(global const uchar *src, global uchar *dst) {
    dst[get_global_id(0)] = src[get_global_id(0)];
}

kernel void store(global uint *out, uint value) { out[0] = value; }";

pub const BYTES: usize = 4096;

/// The case `command_buffer.FAMILY.NAME`, with the kernel of [`Blends`].
#[track_caller]
pub fn case(
    family: &str,
    name: &str,
    rule: Rule,
    body: impl Fn(&Test<'_>) -> Result + Send + Sync + 'static,
) -> Case {
    with_kernel(Case::new(format!("command_buffer.{family}.{name}"), rule, body))
        .family(format!("command_buffer.{family}"))
}

pub fn with_kernel(case: Case) -> Case {
    case.common_program(Source::new(SOURCE))
}

/// Blend number `n` has its own kernel object and source. It must outlive its command-buffers.
pub struct Blends {
    pub kernels: Vec<Kernel>,
    pub sources: Vec<Memory>,
    pub dst: Memory,
}

impl Blends {
    pub fn new(t: &Test<'_>, count: u64) -> Result<Blends> {
        Blends::of(t, &Site::of(t)?, count, || kernel(t, "blend"))
    }

    /// For all the devices of a context of the case's own.
    pub fn in_context(t: &Test<'_>, site: &Site, count: u64) -> Result<Blends> {
        let program = t.program_for_all(site.context(), SOURCE)?;
        Blends::of(t, site, count, || Ok(program.kernel(c"blend")?))
    }

    fn of(
        t: &Test<'_>,
        site: &Site,
        count: u64,
        new: impl Fn() -> Result<Kernel>,
    ) -> Result<Blends> {
        let memory = |stream: u64| Memory::random(t, site, Storage::BUFFER, stream, BYTES);
        let mut blends = Blends { kernels: Vec::new(), sources: Vec::new(), dst: memory(count)? };
        for stream in 0..count {
            let (kernel, src) = (new()?, memory(stream)?);
            set_arguments(&kernel, &[&src, &blends.dst])?;
            blends.kernels.push(kernel);
            blends.sources.push(src);
        }
        Ok(blends)
    }

    pub fn site(&self) -> &Site {
        &self.dst.site
    }

    pub fn command(&self, n: usize) -> Command {
        Command::launch(self.site(), &self.kernels[n], NdRange::of(&[BYTES]))
    }

    /// A finalized command-buffer of blend `n` alone, on a new queue.
    pub fn recorded(&self, n: usize) -> Result<Rc<Recording>> {
        self.finalized(Recording::new(self.site())?, n)
    }

    pub fn recorded_on(
        &self,
        site: &Site,
        properties: &PropertyList,
        n: usize,
    ) -> Result<Rc<Recording>> {
        self.finalized(Recording::on(&[site], properties)?, n)
    }

    fn finalized(&self, recording: Rc<Recording>, n: usize) -> Result<Rc<Recording>> {
        recording.record(&self.command(n), &[])?;
        recording.finalize()?;
        Ok(recording)
    }

    /// With no command-buffer.
    pub fn enqueue(&self, site: &Site, n: usize, after: &[&Event]) -> Result<Event> {
        Ok(site.queue().launch(&self.kernels[n], &NdRange::of(&[BYTES]), after)?)
    }

    /// Does to the model what these do.
    pub fn ran(&mut self, ran: &[usize]) {
        for n in ran {
            for (dst, src) in self.dst.bytes_mut().iter_mut().zip(self.sources[*n].bytes()) {
                *dst = dst.wrapping_mul(3).wrapping_add(*src);
            }
        }
    }

    /// Checks that just these have run since the last check, and goes on. They must be complete.
    pub fn expect_ran(&mut self, t: &Test<'_>, ran: &[usize], when: &str) -> Result {
        self.ran(ran);
        t.go_on(self.dst.expect(t, &format!("the kernels' buffer {when}")))
    }
}
