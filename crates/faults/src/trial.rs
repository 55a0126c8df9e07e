//! Where a fault is tried: on which driver, and against which cases. `cargo xtask mutate` does it.

pub use Driver::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Driver {
    Intel,
    Pocl7,
    Pocl3,
    Rusticl,
}

#[derive(Clone, Copy)]
pub struct Trial {
    pub driver: Driver,
    /// With the Direct3D bridge.
    pub is_under_wine: bool,
    /// With the GL bridge behind the faults.
    pub has_gl_bridge: bool,
    /// Filters of `clproof run`, and then options.
    pub args: &'static str,
    /// The fault's parameter.
    pub parameter: &'static str,
    /// Other faults, which are put in first.
    pub others: &'static str,
    /// Text that the message of some failure must hold.
    pub must_say: &'static str,
    /// The oddity of the run to compare with, where the cases would skip on the plain driver.
    pub control: &'static str,
    /// Filters. A bug must fail or crash exactly these cases, and an oddity may make them skip.
    pub changes: &'static str,
    /// Whether CI has time for it.
    pub is_short: bool,
}

pub(crate) const fn on(driver: Driver, args: &'static str) -> Trial {
    let (parameter, others, must_say, control, changes) = ("", "", "", "", "");
    let (is_under_wine, has_gl_bridge, is_short) = (false, false, false);
    Trial {
        driver,
        is_under_wine,
        has_gl_bridge,
        args,
        parameter,
        others,
        must_say,
        control,
        changes,
        is_short,
    }
}

pub(crate) const fn wine(args: &'static str) -> Trial {
    Trial { is_under_wine: true, ..on(Pocl7, args) }
}

pub(crate) const fn gl(args: &'static str) -> Trial {
    Trial { has_gl_bridge: true, ..on(Intel, args) }
}

impl Trial {
    pub(crate) const fn given(self, parameter: &'static str) -> Trial {
        Trial { parameter, ..self }
    }

    pub(crate) const fn beside(self, others: &'static str) -> Trial {
        Trial { others, ..self }
    }

    pub(crate) const fn saying(self, must_say: &'static str) -> Trial {
        Trial { must_say, ..self }
    }

    pub(crate) const fn against(self, control: &'static str) -> Trial {
        Trial { control, ..self }
    }

    pub(crate) const fn changing(self, changes: &'static str) -> Trial {
        Trial { changes, ..self }
    }

    pub(crate) const fn short(self) -> Trial {
        Trial { is_short: true, ..self }
    }

    pub fn filters(&self) -> Vec<&'static str> {
        self.args.split_whitespace().take_while(|word| !word.starts_with('-')).collect()
    }
}
