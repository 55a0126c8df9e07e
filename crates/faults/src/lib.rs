//! Breaks a working driver in a named way, to prove that the cases notice.
//!
//! Name one or more entries of [`all`] in `CLPROOF_FAULT`, as `NAME[:PARAMETER],…`. On Linux the
//! library is a layer for `OPENCL_LAYERS`. On Windows it stands as `OpenCL.dll`, in front of the bridge.

mod advertise;
mod answers;
mod api;
mod calls;
mod collectives;
#[cfg(windows)]
mod dll;
mod extensions;
mod gl;
mod images;
mod language;
mod launch;
mod mishaps;
mod numeric;
mod outages;
mod runtime;
mod sharing;
mod source;
pub mod trial;

use cl::Table;
use forward::intercept;

use trial::Trial;

forward::layer!(install_requested);

/// The variable that names the faults.
pub const VARIABLE: &str = "CLPROOF_FAULT";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A plausible, subtle bug. Some case must fail.
    Bug,
    /// Unusual, but within the specification. No case may fail.
    Oddity,
    /// A crash, a hang or the like, for the runner's own tests. It proves no case.
    Mishap,
}

pub struct Fault {
    pub name: &'static str,
    pub kind: Kind,
    pub trials: &'static [Trial],
    /// Gets the driver's functions to change, and the parameter or "".
    install: fn(&mut Table, &'static str),
}

impl Fault {
    const fn bug(name: &'static str, install: fn(&mut Table, &'static str)) -> Fault {
        Fault { name, kind: Kind::Bug, trials: &[], install }
    }

    const fn oddity(name: &'static str, install: fn(&mut Table, &'static str)) -> Fault {
        Fault { name, kind: Kind::Oddity, trials: &[], install }
    }

    const fn mishap(name: &'static str, install: fn(&mut Table, &'static str)) -> Fault {
        Fault { name, kind: Kind::Mishap, trials: &[], install }
    }

    const fn tried(self, trials: &'static [Trial]) -> Fault {
        Fault { trials, ..self }
    }
}

pub fn all() -> impl Iterator<Item = &'static Fault> {
    [collectives::FAULTS, api::FAULTS, mishaps::FAULTS, outages::FAULTS, answers::FAULTS]
        .into_iter()
        .chain(images::FAULTS)
        .chain(numeric::FAULTS)
        .chain(runtime::FAULTS)
        .chain(language::FAULTS)
        .chain(sharing::FAULTS)
        .chain(gl::FAULTS)
        .chain(extensions::FAULTS.iter().copied())
        .flatten()
}

/// The fault that `NAME[:PARAMETER]` names, and the parameter.
pub fn find(request: &str) -> Option<(&'static Fault, &str)> {
    let (name, parameter) = request.split_once(':').unwrap_or((request, ""));
    all().find(|fault| fault.name == name).map(|fault| (fault, parameter))
}

/// Puts the faults that [`VARIABLE`] names into `table`.
fn install_requested(table: &mut Table) {
    let requests: &'static str = std::env::var(VARIABLE).unwrap_or_default().leak();
    for request in requests.split(',').filter(|request| !request.is_empty()) {
        // A loader would quietly go on without a layer that returns an error.
        let Some((fault, parameter)) = find(request) else {
            eprintln!("{VARIABLE}: there is no fault {request:?}");
            std::process::exit(2)
        };
        (fault.install)(table, parameter);
    }
    source::install(table);
    gl::hand_out_functions(table);
}
