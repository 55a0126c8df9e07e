//! A process that ends while a launch is under way, as one does when its user quits.

use std::time::Instant;
use std::{mem, process, thread};

use fixtures::Site;
use harness::cl::sys::*;
use harness::cl::{Kernel, NdRange, named};
use harness::rules::prelude::*;
use harness::{Case, Effort, Requirement, Result, Source, Test};

const ENDS_WELL: Rule = Rule {
    id: "endurance.exit.ends_well",
    text: "A process that returns from main with a flushed launch pending neither crashes nor \
           hangs.",
    section: api("_flush_and_finish"),
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
};

/// A driver may do most of its compiling at the first launch, on a thread of its own.
const TEXT: &str = "kernel void wave(global float *out) {
    out[get_global_id(0)] = sin((float)get_global_id(0) + PHASE);
}";
const ITEMS: usize = 32;

pub fn cases() -> Vec<Case> {
    let effort = |moments: u32| Effort {
        seconds: 0.5 * f64::from(moments),
        inputs: moments.into(),
        parts: moments,
        ..Effort::SMALL
    };
    let case = |(name, releases): (&str, bool)| {
        Case::new(format!("endurance.exit.{name}"), ENDS_WELL, move |t| leave(t, releases))
            .about(format!(
                "Ends processes at several moments of a launch, with its objects {name}."
            ))
            .family("endurance.exit")
            .requires([Requirement::Compiler])
            .leaving_work_pending()
            .efforts(effort(8), effort(48))
    };
    [("released", true), ("kept", false)].map(case).into()
}

fn leave(t: &Test<'_>, releases: bool) -> Result {
    let site = Site::apart(t)?;
    let out = site.context().buffer(named!(CL_MEM_READ_WRITE), 4 * ITEMS)?;
    let flushed = |number: u32| -> Result<Kernel> {
        // A kernel that is in the driver's cache on disk would be over too soon.
        let source =
            Source::new(TEXT).define("PHASE", 2 * u64::from(process::id()) + u64::from(number));
        let kernel = t.program_of(site.context(), &source)?.kernel(c"wave")?;
        kernel.set_memory(0, &out)?;
        site.queue().launch(&kernel, &NdRange::of(&[ITEMS]), &[])?;
        site.queue().flush()?;
        Ok(kernel)
    };
    let (_first, started) = (flushed(0)?, Instant::now());
    site.queue().finish()?;
    let time = started.elapsed();

    // In eighths of the time that the first launch took.
    let moment = (t.inputs().start * 3 % 8) as u32;
    let kernel = flushed(1)?;
    thread::sleep(time * moment / 8);
    if !releases {
        mem::forget((kernel, out, site));
    }
    t.covered(1);
    t.checked(1);
    Ok(())
}
