//! A huge buffer or shared allocation, of which only a few windows are written and checked.

use std::ops::Range;

use fixtures::Site;
use fixtures::arguments::handle;
use fixtures::command::{Command, Kind, Operand};
use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{Host, Mem, named};
use harness::{Result, Test};

/// A window reaches this far to each side of its edge.
pub const REACH: usize = 1 << 17;

enum Allocation {
    Buffer(Mem),
    Svm(Host<u8>),
}

pub struct Sparse {
    allocation: Allocation,
    site: Site,
    /// Where each starts, and what it must hold.
    windows: Vec<(usize, Vec<u8>)>,
}

impl Sparse {
    /// It ends [`REACH`] past `edge`. An offset that loses its top bits lands in another window.
    pub fn new(t: &Test<'_>, site: &Site, edge: usize, is_svm: bool) -> Result<Sparse> {
        let (flags, len) = (named!(CL_MEM_READ_WRITE), edge + REACH);
        let allocation = match is_svm {
            // SAFETY: only commands touch the bytes.
            true => Allocation::Svm(unsafe {
                Host::shared((site.context(), site.queue()), flags, len, 0)
            }?),
            false => Allocation::Buffer(site.context().buffer(flags, len)?),
        };
        let mut sparse = Sparse { allocation, site: site.clone(), windows: Vec::new() };
        let lower = (edge > 1 << 31).then_some(1 << 31);
        let round_edges = lower.into_iter().chain([edge]).map(|edge| edge - REACH..edge + REACH);
        for (stream, window) in (0..).zip(std::iter::once(0..REACH).chain(round_edges)) {
            let noise = Host::noise(window.len(), t.rng(stream).u64(..));
            sparse.transfer(Kind::WriteBuffer, window.start, &noise)?;
            sparse.windows.push((window.start, noise.values().into()));
        }
        Ok(sparse)
    }

    pub fn pointer(&self) -> Pointer {
        match &self.allocation {
            Allocation::Buffer(buffer) => handle(buffer),
            Allocation::Svm(block) => block.address(0),
        }
    }

    pub fn buffer(&self) -> &Mem {
        let Allocation::Buffer(buffer) = &self.allocation else { unreachable!("it is a buffer") };
        buffer
    }

    /// Blocks. `kind` is that of a buffer.
    fn transfer(&self, kind: Kind, offset: usize, host: &Host<u8>) -> Result {
        let (operand, region) = (Operand::new(host.address(0)), [host.values().len(), 1, 1]);
        let mut command = Command::new(kind, &self.site, operand.clone(), operand, region);
        *command.object() = Operand { origin: vec![offset, 0, 0], ..Operand::new(self.pointer()) };
        command.blocking = true;
        if let Allocation::Svm(_) = self.allocation {
            command.kind = Kind::SvmMemcpy;
        }
        // SAFETY: the block holds the region, and the command blocks.
        unsafe { command.enqueue() }?;
        Ok(())
    }

    /// The parts of the model that lie in `bytes`, each with its place in the whole.
    pub fn model(&mut self, bytes: Range<usize>) -> impl Iterator<Item = (usize, &mut [u8])> {
        self.windows.iter_mut().filter_map(move |(start, model)| {
            let part = bytes.start.max(*start)..bytes.end.min(*start + model.len());
            (!part.is_empty())
                .then(|| (part.start, &mut model[part.start - *start..part.end - *start]))
        })
    }

    /// The model of bytes that lie in one window.
    pub fn bytes(&mut self, bytes: Range<usize>) -> &mut [u8] {
        self.model(bytes).next().expect("they lie in a window").1
    }

    pub fn expect(&self, t: &Test<'_>) -> Result {
        self.windows.iter().try_for_each(|(start, model)| {
            let found: Host<u8> = Host::new(model.len());
            self.transfer(Kind::ReadBuffer, *start, &found)?;
            t.check_host_guards(&found)?;
            t.expect_equal(format_args!("the huge memory from byte {start:#x} on"), &found, model)
        })
    }
}
