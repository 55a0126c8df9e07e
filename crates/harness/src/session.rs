//! One device in this process, with the context and the programs that its cases share.

use std::any::Any;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use cl::arg::Properties;
use cl::sys::CL_DEVICE_VERSION;
use cl::{Context, Device, Info, Program, Version, named, trace};
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::{Deserialize, Serialize};

use crate::programs::Programs;
use crate::recipe::Recipe;
use crate::{Case, Catalog, Requirement, Result, Settings, Stop};

/// One part of one case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Assignment {
    pub case: usize,
    /// Past the case's last part, the numbers go round again, each time with the next seed.
    pub part: u32,
    /// Whether its program is built with the rest of its join set.
    pub joined: bool,
}

pub struct Session<'a> {
    pub(crate) catalog: &'a Catalog,
    pub(crate) settings: Settings,
    pub(crate) device: Device,
    pub(crate) version: Version,
    pub(crate) programs: Programs,
    pub(crate) one_core: ThreadPool,
    pub(crate) all_cores: ThreadPool,
    pub(crate) team: Option<ThreadPool>,
    /// What the last part left for the next part of its case.
    pub(crate) kept: RefCell<Option<(usize, Box<dyn Any>)>>,
    context: OnceCell<Context>,
}

impl<'a> Session<'a> {
    /// `open` loads the driver. Our threads start before that, because a driver may change the
    /// floating-point mode of the thread that calls it, and new threads would inherit the change.
    pub fn new<E: From<String>>(
        catalog: &'a Catalog,
        settings: Settings,
        open: impl FnOnce() -> std::result::Result<Device, E>,
    ) -> std::result::Result<Self, E> {
        let pool = |threads: usize| {
            let built = ThreadPoolBuilder::new().num_threads(threads).build();
            built.map_err(|error| format!("cannot start {threads} threads: {error}"))
        };
        let (one_core, all_cores) = (pool(1)?, pool(settings.cores)?);
        let team = settings.team.map(pool).transpose()?;
        settings.build_options.iter().for_each(|options| cl::add_build_options(options));
        let device = open()?;
        let stated = device.text(named!(CL_DEVICE_VERSION)).map_err(|error| error.to_string())?;
        let version = Version::parse(&stated)
            .ok_or_else(|| format!("CL_DEVICE_VERSION is malformed: {stated:?}"))?;
        let programs = Programs::new(device, version, &settings);
        Ok(Session {
            catalog,
            settings,
            device,
            version,
            programs,
            one_core,
            all_cores,
            team,
            kept: RefCell::default(),
            context: OnceCell::new(),
        })
    }

    pub(crate) fn case(&self, index: usize) -> &'a Case {
        &self.catalog.cases()[index]
    }

    pub(crate) fn context(&self) -> Result<&Context> {
        if let Some(context) = self.context.get() {
            return Ok(context);
        }
        let context = Context::new(&self.device, &Properties::default())?;
        Ok(self.context.get_or_init(|| context))
    }

    pub(crate) fn has(&self, requirement: Requirement) -> Result<bool> {
        trace::unless_at_fault(|| Ok(requirement.is_met(&self.device, self.version)?))
    }

    pub(crate) fn check_requirements(&self, case: usize) -> Result {
        for requirement in &self.case(case).requires {
            if !self.has(*requirement)? {
                return Err(Stop::Skip(requirement.lack()));
            }
        }
        Ok(())
    }

    /// What `OWN` appends to names in a case's program.
    pub(crate) fn suffix(&self, case: usize, program: usize) -> String {
        match program {
            0 if !self.catalog.is_verbatim(case) => {
                format!("_{}", self.case(case).name.replace(['.', '-'], "_"))
            }
            _ => String::new(),
        }
    }

    pub fn provokes_errors(&self, case: usize) -> bool {
        !self.case(case).provokes.is_empty()
    }

    pub(crate) fn recipe(&self, assignment: Assignment, program: usize) -> Result<Recipe> {
        let Assignment { case, joined, .. } = assignment;
        let mut members = vec![case];
        let is_verbatim = self.catalog.is_verbatim(case);
        if joined && program == 0 && !is_verbatim {
            let is_supported = |member: &usize| {
                *member == case
                    || (!self.settings.never_built.contains(member)
                        && trace::paused(|| self.check_requirements(*member)).is_ok())
            };
            members = self.catalog.join_set(case).iter().copied().filter(is_supported).collect();
        }
        let render = |member: &usize| {
            self.case(*member).programs[program].render(&self.suffix(*member, program))
        };
        let first = if is_verbatim { &self.case(case).family } else { &self.case(members[0]).name };
        Ok(Recipe {
            label: if members.len() > 1 {
                format!("{first}.joined")
            } else {
                format!("{first}.{program}")
            },
            text: members.iter().map(render).collect(),
            options: self.case(case).programs[program].options(&self.device, self.version)?,
            needs_source: self.case(case).needs_source,
        })
    }

    pub(crate) fn program(&self, assignment: Assignment, program: usize) -> Result<Rc<Program>> {
        self.programs.shared(self.context()?, self.recipe(assignment, program)?)
    }
}
