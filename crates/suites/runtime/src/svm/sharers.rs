//! The devices that share an allocation: the one under test, alone or with its peers.

use std::ffi::CString;

use fixtures::devices::{Devices, Fit, has_peer};
use fixtures::kernels::kernel;
use fixtures::{Site, features};
use harness::cl::{Kernel, Program};
use harness::{Language, Requirement, Result, Test};

use super::memory::Grain;

const COARSE: Fit = |_, peer| Grain::Coarse.requirement().is_met_by(peer);
const FINE: Fit = |_, peer| Grain::Fine.requirement().is_met_by(peer);
const SYSTEM: Fit = |_, peer| Grain::System.requirement().is_met_by(peer);
const ATOMIC: Fit = |_, peer| {
    let mut needs = [Grain::Atomic.requirement(), ALL_DEVICES, SEQ_CST].into_iter();
    needs.try_fold(true, |all, next| Ok(all && next.is_met_by(peer)?))
};

pub const ALL_DEVICES: Requirement =
    Requirement::LanguageFeature("__opencl_c_atomic_scope_all_devices");
pub const SEQ_CST: Requirement = Requirement::LanguageFeature("__opencl_c_atomic_order_seq_cst");

features! {
    COARSE_PEER OnlyFor "a platform with a second device that has SVM" |d, _| has_peer(d, COARSE);
    FINE_PEER OnlyFor "a platform with a second device that has fine-grained shared buffers"
        |d, _| has_peer(d, FINE);
    SYSTEM_PEER OnlyFor "a platform with a second device that has fine-grained system sharing"
        |d, _| has_peer(d, SYSTEM);
    ATOMIC_PEER OnlyFor "a platform with a second device that has SVM atomics"
        |d, _| has_peer(d, ATOMIC);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    OneDevice,
    Peers,
}

fn peers(grain: Grain) -> (Fit, Requirement) {
    match grain {
        Grain::Host | Grain::Coarse => (COARSE, COARSE_PEER),
        Grain::Fine => (FINE, FINE_PEER),
        Grain::System => (SYSTEM, SYSTEM_PEER),
        Grain::Atomic => (ATOMIC, ATOMIC_PEER),
    }
}

impl Reach {
    /// Beside that of the grain itself.
    pub fn requirement(self, grain: Grain) -> Option<Requirement> {
        (self == Reach::Peers).then(|| peers(grain).1)
    }
}

pub struct Sharers {
    /// The first is on the device under test.
    pub sites: Vec<Site>,
    /// The case's common program, if it had to be built for peers.
    program: Option<Program>,
}

impl Sharers {
    /// `language` is that of the case's common program.
    pub fn new(t: &Test<'_>, reach: Reach, grain: Grain, language: Language) -> Result<Sharers> {
        if reach == Reach::OneDevice {
            return Ok(Sharers { sites: vec![Site::of(t)?], program: None });
        }
        let sites = Devices::with_peers(t, peers(grain).0)?.sites()?;
        let program = t.program_in(sites[0].context())?;
        program.build_for_all(&CString::new(language.option(t.version)).expect("it has no NUL"))?;
        Ok(Sharers { sites, program: Some(program) })
    }

    pub fn kernel(&self, t: &Test<'_>, name: &str) -> Result<Kernel> {
        match &self.program {
            Some(program) => Ok(program.kernel(&CString::new(name).expect("it has no NUL"))?),
            None => kernel(t, name),
        }
    }

    pub fn finish(&self) -> Result {
        Ok(self.sites.iter().try_for_each(|site| site.queue().finish())?)
    }
}
