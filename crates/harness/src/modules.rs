//! A case's SPIR-V modules, which reach the driver as they are, whatever `--compile` says.

use cl::sys::*;
use cl::{Info, Program, named, trace};

use crate::{Result, Stop, Test};

impl Test<'_> {
    /// The case's modules, written for this device.
    pub fn modules(&self) -> Result<Vec<Vec<u8>>> {
        let case = self.session.case(self.assignment.case);
        let address_bits =
            trace::unless_at_fault(|| self.device.get(named!(CL_DEVICE_ADDRESS_BITS)))?;
        let modules: Vec<Vec<u8>> =
            case.modules.iter().map(|module| module.bytes(address_bits)).collect();
        if let Some(folder) = &self.session.settings.dump_programs {
            for (number, module) in modules.iter().enumerate() {
                fs_err::write(folder.join(format!("{}.{number}.spv", case.name)), module)
                    .map_err(|error| Stop::Halt(error.to_string()))?;
            }
        }
        Ok(modules)
    }

    /// A program of each of the case's modules, not yet built.
    pub fn module_programs(&self) -> Result<Vec<Program>> {
        self.modules()?.iter().map(|il| self.program_of_il(il)).collect()
    }

    /// Of one of the [`modules`](Self::modules).
    pub fn program_of_il(&self, il: &[u8]) -> Result<Program> {
        self.session.programs.of_il(self.context, il)
    }

    /// Builds one of [`module_programs`](Self::module_programs). A failure shows the log.
    pub fn build_module(&self, program: Program) -> Result<Program> {
        self.build_module_with(program, "")
    }

    pub fn build_module_with(&self, program: Program, options: &str) -> Result<Program> {
        self.session.programs.built(program, options)
    }

    /// The case's first module, built.
    pub fn built_module(&self) -> Result<Program> {
        self.build_module(self.module_programs()?.remove(0))
    }
}
