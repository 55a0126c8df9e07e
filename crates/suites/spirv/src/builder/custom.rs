//! What compilers write into every module, though it changes no result. A driver meets it in nearly
//! all modules, and so do the cases.

use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, FunctionParameterAttribute, LinkageType, Op, Word};

use super::{Builder, Value, operands};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Custom {
    KernelNames,
    ImportedBuiltIns,
    ConstantBuiltIns,
    NoCapture,
}

impl Builder {
    /// Leaves these out, as a module that is written by hand may.
    pub fn omit(&self, customs: &[Custom]) {
        self.omitted.borrow_mut().extend(customs);
    }

    pub fn keep_bare(&self) {
        self.omit(&[Custom::KernelNames, Custom::ImportedBuiltIns, Custom::NoCapture]);
    }

    pub(super) fn follows(&self, custom: Custom) -> bool {
        !self.omitted.borrow().contains(&custom)
    }

    pub(super) fn follow_custom(&self) {
        // No driver may depend on these, so modules of later versions do without.
        if self.minor > 0 {
            self.omit(&[Custom::KernelNames, Custom::NoCapture]);
        }
        if self.follows(Custom::KernelNames) {
            for kernel in self.kernels.borrow().iter() {
                self.inner.borrow_mut().name(kernel.id, kernel.name.as_str());
            }
        }
        if self.follows(Custom::ImportedBuiltIns) {
            self.import_built_ins();
        }
        if self.follows(Custom::NoCapture) {
            self.promise_no_capture();
        }
    }

    fn import_built_ins(&self) {
        for annotation in self.edit(|module| module.annotations.clone()) {
            if let [Operand::IdRef(id), _, Operand::BuiltIn(built_in)] = annotation.operands[..] {
                self.link_as(id, &format!("__spirv_BuiltIn{built_in:?}"), LinkageType::Import);
            }
        }
    }

    /// Of every pointer that a kernel takes; through a group, if one takes three or more.
    fn promise_no_capture(&self) {
        let has_group = self.edit(|module| {
            module.annotations.iter().any(|it| it.class.opcode == Op::DecorationGroup)
        });
        // Such a module is about its own decorations of the parameters.
        if has_group {
            return;
        }
        let of_kernel = |parameters: &[Value]| -> Vec<Value> {
            parameters.iter().copied().filter(|it| self.is_pointer(it.ty)).collect()
        };
        let pointers: Vec<Vec<Value>> =
            self.kernels.borrow().iter().map(|kernel| of_kernel(&kernel.parameters)).collect();
        let decoration =
            operands![Decoration::FuncParamAttr, FunctionParameterAttribute::NoCapture];
        // Some readers give a group every decoration that stands before it.
        let others = self.edit(|module| std::mem::take(&mut module.annotations));
        if pointers.iter().any(|of_kernel| of_kernel.len() >= 3) {
            self.decorate_all(&pointers.concat(), decoration);
        } else {
            for pointer in pointers.concat() {
                self.decorate(pointer, decoration.clone());
            }
        }
        self.edit(|module| module.annotations.extend(others));
    }

    fn is_pointer(&self, ty: Word) -> bool {
        self.edit(|module| {
            let mut declarations = module.types_global_values.iter();
            declarations.any(|it| it.result_id == Some(ty) && it.class.opcode == Op::TypePointer)
        })
    }
}
