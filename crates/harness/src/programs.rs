//! The one service that builds programs.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::{CString, c_void};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use cl::arg::Bytes;
use cl::sys::*;
use cl::{Context, Device, Info, Program, Version, create_found, named, trace};

use crate::offline::{self, Form};
use crate::recipe::{Recipe, excerpt};
use crate::{Compile, Result, Settings, Stop};

/// A worker moves on from one join set to the next, so it needs only the last few.
const MOST_KEPT: usize = 8;

pub(crate) struct Programs {
    device: Device,
    version: Version,
    compile: Compile,
    dump_to: Option<PathBuf>,
    kept: RefCell<VecDeque<(Recipe, Rc<Program>)>>,
}

pub(crate) fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|error| Stop::Error(format!("a program holds a NUL: {error}")))
}

/// As the driver gets them, with those of `--build-options`.
pub(crate) fn all_options(own: &str) -> Result<String> {
    Ok(cl::with_added_options(&c_string(own)?).to_string_lossy().into())
}

impl Programs {
    pub fn new(device: Device, version: Version, settings: &Settings) -> Self {
        Programs {
            device,
            version,
            compile: settings.compile.clone(),
            dump_to: settings.dump_programs.clone(),
            kept: RefCell::default(),
        }
    }

    /// Like [`build`](Self::build), but once for each recipe. `context` must always be the same.
    pub fn shared(&self, context: &Context, recipe: Recipe) -> Result<Rc<Program>> {
        let mut kept = self.kept.borrow_mut();
        let is_same = |other: &Recipe| {
            (&other.text, &other.options, other.needs_source)
                == (&recipe.text, &recipe.options, recipe.needs_source)
        };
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
            let dump = format!("// Options: {}\n{}", all_options(&recipe.options)?, recipe.text);
            fs_err::write(folder.join(format!("{}.cl", recipe.label)), dump)
                .map_err(|error| Stop::Halt(error.to_string()))?;
        }
        let from_source = || {
            let program = Program::from_source(context, &c_string(&recipe.text)?)?;
            self.built(program, &recipe.options)
        };
        let offline = |compiler: &Path, form: Form| {
            trace::paused(|| offline::compile(compiler, form, recipe, &self.device, self.version))
        };
        let program = match self.form_of(recipe) {
            Compile::Source => return from_source(),
            Compile::Binary => from_source()?.reloaded(context, &self.device)?,
            Compile::OfflineBinary(compiler) => {
                Program::from_binary(context, &self.device, &offline(compiler, Form::Binary)?)?
            }
            Compile::Spirv(compiler) => self.of_il(context, &offline(compiler, Form::Spirv)?)?,
        };
        self.built(program, &recipe.options)
    }

    /// For every device of `context`. A binary is made for the device under test alone, so with
    /// others this goes from source.
    pub fn build_for_all(&self, context: &Context, recipe: &Recipe) -> Result<Program> {
        let program = match self.form_of(recipe) {
            Compile::Spirv(compiler) => {
                let compile =
                    || offline::compile(compiler, Form::Spirv, recipe, &self.device, self.version);
                self.of_il(context, &trace::paused(compile)?)?
            }
            Compile::Binary | Compile::OfflineBinary(_) if self.is_alone_in(context)? => {
                return self.build(context, recipe);
            }
            _ => Program::from_source(context, &c_string(&recipe.text)?)?,
        };
        Ok(program.build_for_all(&c_string(&recipe.options)?).map(|()| program)?)
    }

    fn form_of(&self, recipe: &Recipe) -> &Compile {
        if recipe.needs_source { &Compile::Source } else { &self.compile }
    }

    /// Through `cl_khr_il_program` before OpenCL 2.1.
    pub fn of_il(&self, context: &Context, il: &[u8]) -> Result<Program> {
        type Create =
            unsafe extern "system" fn(cl_context, *const c_void, usize, *mut cl_int) -> cl_program;
        if self.version >= Version(2, 1) {
            return Ok(Program::from_il(context, il)?);
        }
        let platform = self.device.platform()?;
        // SAFETY: the signature is that of the extension, and the length that of the module.
        unsafe {
            let create = platform.function::<Create>("clCreateProgramWithILKHR")?;
            Ok(create_found!(create, context, Bytes(il), il.len())?)
        }
    }

    fn is_alone_in(&self, context: &Context) -> Result<bool> {
        let devices = trace::paused(|| context.info_list::<usize>(named!(CL_CONTEXT_DEVICES)))?;
        Ok(devices.values() == [self.device.as_ref().raw as usize])
    }

    pub fn built(&self, program: Program, options: &str) -> Result<Program> {
        if let Err(error) = program.build(&self.device, &c_string(options)?) {
            let log = trace::paused(|| program.build_log(&self.device))
                .unwrap_or_else(|error| error.to_string());
            let options = all_options(options)?;
            return Err(Stop::Refused {
                error,
                detail: format!(" with options \"{options}\":\n{}", excerpt(&log)),
            });
        }
        Ok(program)
    }
}
