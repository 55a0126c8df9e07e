//! The one service that builds programs.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::CString;
use std::path::PathBuf;
use std::rc::Rc;

use cl::{Context, Device, Program, trace};
use serde::{Deserialize, Serialize};

use crate::{Result, Stop};

/// A worker moves on from one join set to the next, so it needs only the last few.
const MOST_KEPT: usize = 8;

/// The form in which programs reach the driver.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Compile {
    #[default]
    Source,
}

/// A whole program, as the compiler gets it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Recipe {
    /// Names the file that the program is dumped to.
    pub label: String,
    pub text: String,
    pub options: String,
}

pub(crate) struct Programs {
    device: Device,
    dump_to: Option<PathBuf>,
    kept: RefCell<VecDeque<(Recipe, Rc<Program>)>>,
}

pub(crate) fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|error| Stop::Error(format!("a program holds a NUL: {error}")))
}

impl Programs {
    pub fn new(device: Device, _: cl::Version, settings: &crate::Settings) -> Self {
        Programs { device, dump_to: settings.dump_programs.clone(), kept: RefCell::default() }
    }

    /// Like [`build`](Self::build), but once for each recipe. `context` must always be the same.
    pub fn shared(&self, context: &Context, recipe: Recipe) -> Result<Rc<Program>> {
        let mut kept = self.kept.borrow_mut();
        let is_same = |other: &Recipe| other.text == recipe.text && other.options == recipe.options;
        let program = match kept.iter().position(|(other, _)| is_same(other)) {
            Some(index) => kept.remove(index).expect("it was just found").1,
            None => Rc::new(self.build(context, &recipe)?),
        };
        kept.push_front((recipe, program.clone()));
        kept.truncate(MOST_KEPT);
        Ok(program)
    }

    pub fn build(&self, context: &Context, recipe: &Recipe) -> Result<Program> {
        if let Some(folder) = &self.dump_to {
            let dump = format!("// Options: {}\n{}", recipe.options, recipe.text);
            fs_err::write(folder.join(format!("{}.cl", recipe.label)), dump)
                .map_err(|error| Stop::Halt(error.to_string()))?;
        }
        let program = Program::from_source(context, &c_string(&recipe.text)?)?;
        if let Err(error) = program.build(&self.device, &c_string(&recipe.options)?) {
            let log = trace::paused(|| program.build_log(&self.device))
                .unwrap_or_else(|error| error.to_string());
            let excerpt = log.lines().take(40).collect::<Vec<&str>>().join("\n");
            return Err(Stop::Refused {
                error,
                detail: format!(" with options \"{}\":\n{excerpt}", recipe.options),
            });
        }
        Ok(program)
    }
}
