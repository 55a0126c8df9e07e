//! The trials that the faults declare.

use std::ops::Deref;

use faults::{Fault, trial};

use crate::drivers::Driver;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Host {
    Linux(Driver),
    /// With the bridge.
    Wine(Driver),
}

pub struct Trial {
    /// What `CLPROOF_FAULT` is set to. It is a bug if any of these is.
    pub faults: String,
    pub host: Host,
    declared: trial::Trial,
}

impl Deref for Trial {
    type Target = trial::Trial;

    fn deref(&self) -> &trial::Trial {
        &self.declared
    }
}

impl Trial {
    fn new(fault: &Fault, declared: trial::Trial) -> Trial {
        let driver = match declared.driver {
            trial::Intel => Driver::Intel,
            trial::Pocl7 => Driver::Pocl7,
            trial::Pocl3 => Driver::Pocl3,
            trial::Rusticl => Driver::Rusticl,
        };
        let host = if declared.is_under_wine { Host::Wine(driver) } else { Host::Linux(driver) };
        let faults = format!("{},{}:{}", declared.others, fault.name, declared.parameter);
        Trial { faults: faults.trim_matches([',', ':']).into(), host, declared }
    }

    pub fn each_fault(&self) -> impl Iterator<Item = &'static Fault> {
        self.faults.split(',').map(|request| faults::find(request).expect("it is a fault's name").0)
    }
}

pub fn all() -> impl Iterator<Item = Trial> {
    faults::all().flat_map(|fault| fault.trials.iter().map(|trial| Trial::new(fault, *trial)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bug_and_oddity_is_in_a_trial() {
        let trials: Vec<Trial> = all().collect();
        let tried: Vec<&str> =
            trials.iter().flat_map(Trial::each_fault).map(|it| it.name).collect();
        for fault in faults::all() {
            let is_mishap = fault.kind == faults::Kind::Mishap;
            assert_eq!(tried.contains(&fault.name), !is_mishap, "{}", fault.name);
        }
    }
}
