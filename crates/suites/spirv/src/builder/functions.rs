//! Functions and kernels.

use rspirv::dr::Operand;
use rspirv::spirv::{FunctionControl, LinkageType, Op, Word};

use super::{Builder, Kernel, Shape, Value, ids};

impl Builder {
    /// Writes a function, even from within another. Its type in the result is the one it returns.
    fn function_of(
        &self,
        control: FunctionControl,
        returns: Word,
        parameters: &[Word],
        blocks: impl FnOnce(&[Value]),
    ) -> Value {
        let signature = [&[returns], parameters].concat().into_iter().map(Operand::IdRef);
        let signature = self.declare(Op::TypeFunction, None, signature.collect());
        let mut inner = self.inner.borrow_mut();
        let (outer, block) = (inner.selected_function(), inner.selected_block());
        inner.select_function(None).expect("no function");
        let id = inner.begin_function(returns, None, control, signature).expect("none is open");
        let parameter = |&ty: &Word| Value { id: inner.function_parameter(ty).expect("open"), ty };
        let parameters: Vec<Value> = parameters.iter().map(parameter).collect();
        drop(inner);
        blocks(&parameters);
        let mut inner = self.inner.borrow_mut();
        inner.end_function().expect("it is open");
        inner.select_function(outer).and_then(|()| inner.select_block(block)).expect("they exist");
        Value { id, ty: returns }
    }

    pub fn function(
        &self,
        control: FunctionControl,
        returns: Shape,
        parameters: &[Word],
        body: impl FnOnce(&[Value]) -> Value,
    ) -> Value {
        self.function_returning(control, self.ty(returns), parameters, body)
    }

    /// For a type that has no [`Shape`].
    pub fn function_returning(
        &self,
        control: FunctionControl,
        returns: Word,
        parameters: &[Word],
        body: impl FnOnce(&[Value]) -> Value,
    ) -> Value {
        self.function_of(control, returns, parameters, |parameters| {
            self.begin(self.id());
            self.statement(Op::ReturnValue, ids(&[body(parameters)]));
        })
    }

    /// A function that returns nothing.
    pub fn procedure(&self, parameters: &[Word], body: impl FnOnce(&[Value])) -> Value {
        self.function_of(FunctionControl::NONE, self.void(), parameters, |parameters| {
            self.begin(self.id());
            body(parameters);
            self.statement(Op::Return, Vec::new());
        })
    }

    pub fn import(
        &self,
        name: &str,
        control: FunctionControl,
        returns: Shape,
        parameters: &[Word],
    ) -> Value {
        let function = self.function_of(control, self.ty(returns), parameters, |_| {});
        self.link_as(function.id, name, LinkageType::Import);
        function
    }

    pub fn call(&self, function: Value, arguments: &[Value]) -> Value {
        self.op(Op::FunctionCall, function.ty, ids(&[&[function], arguments].concat()))
    }

    pub fn kernel(&self, name: &str, types: &[Word], body: impl FnOnce(&[Value])) {
        let mut parameters: Vec<Value> = Vec::new();
        let function = self.procedure(types, |given| {
            parameters = given.to_vec();
            body(given);
        });
        self.kernels.borrow_mut().push(Kernel { id: function.id, name: name.into(), parameters });
    }
}
