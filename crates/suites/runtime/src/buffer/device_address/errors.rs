//! The errors of `CL_MEM_DEVICE_ADDRESS_EXT` and `clSetKernelArgDevicePointerEXT`.

use fixtures::Site;
use fixtures::arguments::{declared, kept};
use fixtures::errors::{Arguments, Row, ValidCall, change, kernel_rows, row, set, variants};
use fixtures::kernels::kernel;
use harness::Case;
use harness::cl::arg::{Null, Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{Host, Info, Mem, call, create, named};
use harness::rules::Khronos;

use super::addressed::{Address, Addressed, SET_ARGUMENT, empty_buffer, functions};

const ERRORS: &str = "test_cl_ext_buffer_device_address:negative_private_address";

pub fn cases() -> Vec<Case> {
    query_errors().into_iter().chain(argument_errors()).collect()
}

struct Query {
    memobj: Mem,
    param_value_size: usize,
}

fn query_errors() -> Vec<Case> {
    type Call = Arguments<Query>;
    let valid = ValidCall::new("clGetMemObjectInfo", |t| {
        let query = Query { memobj: empty_buffer(t.context)?, param_value_size: 8 };
        Arguments::new(query, |Query { memobj, param_value_size }| {
            let name = declared(named!(CL_MEM_DEVICE_ADDRESS_EXT));
            let mut room: Host<cl_ulong> = Host::new(1);
            // SAFETY: the block has at least this room.
            unsafe { memobj.raw_info(name, *param_value_size, room.pointer(), Null) }
        })
    });
    let rows = [
        Row {
            name: "plain_buffer",
            when: "CL_MEM_DEVICE_ADDRESS_EXT is asked of a buffer made without a device address",
            codes: &[CL_INVALID_OPERATION],
            change: variants(|v| {
                let (context, flags) = (v.t.context, named!(CL_MEM_READ_WRITE));
                v.refuses("clCreateBuffer", |call: &mut Call| {
                    set(&mut call.memobj, context.buffer(flags, 64)?)
                })?;
                v.refuses("no_properties", |call| {
                    // SAFETY: there is no list and no host pointer.
                    let plain = unsafe {
                        create!(clCreateBufferWithProperties(context, Null, flags, 64, Null))
                    };
                    set(&mut call.memobj, plain?)
                })
            }),
            khronos: Khronos::Also,
            claims: &[ERRORS],
            ..row()
        },
        Row {
            name: "small_size",
            when: "param_value_size is too small for CL_MEM_DEVICE_ADDRESS_EXT",
            codes: &[CL_INVALID_VALUE],
            change: change(|_, call: &mut Call| call.param_value_size = 7),
            ..row()
        },
    ];
    valid.cases("buffer.device_address_query_error", rows)
}

struct SetArgument {
    kernel: Pointer,
    arg_index: cl_uint,
    arg_value: Address,
}

fn argument_errors() -> Vec<Case> {
    type Call = Arguments<SetArgument>;
    /// The index is that of a parameter of the kernel `each_kind`.
    #[track_caller]
    fn index_row(name: &'static str, when: &'static str, index: cl_uint) -> Row<Call> {
        // Any address is valid, so one of no buffer must not bring another error.
        let change = change(move |_, call: &mut Call| {
            (call.arg_index, call.arg_value) = (index, Spelled(0x1234, "0x1234".into()))
        });
        let (codes, khronos) = (&[CL_INVALID_ARG_INDEX], Khronos::Also);
        Row { name, when, codes, change, khronos, claims: &[ERRORS], ..row() }
    }
    let valid = ValidCall::new("clSetKernelArgDevicePointerEXT", |t| {
        let (functions, buffer) = (functions(t)?, Addressed::new(t, &Site::of(t)?, 1, 0)?);
        let (kernel, arg_value) = (kept(t, kernel(t, "each_kind")?), buffer.address(0, 0));
        t.keep_alive(buffer);
        let arguments = SetArgument { kernel, arg_index: 0, arg_value };
        Arguments::new(arguments, move |SetArgument { kernel, arg_index, arg_value }| {
            let (kernel, address) = (kernel.clone(), arg_value.clone());
            // SAFETY: only a handle and numbers are passed.
            unsafe {
                call!(functions => clSetKernelArgDevicePointerEXT(kernel, *arg_index, address))
            }
        })
    });
    let [null, wrong_kind] = kernel_rows(|call: &mut Call| &mut call.kernel);
    let rows = [
        Row { khronos: Khronos::Also, claims: &[ERRORS], ..null },
        wrong_kind,
        index_row("local", "the argument is a pointer to local memory", 1),
        index_row("value", "the argument is no pointer", 2),
        Row {
            khronos: Khronos::Not,
            claims: &[],
            ..index_row("constant", "the argument is a pointer to constant memory", 3)
        },
        index_row("index", "arg_index is the number of arguments", 4),
    ];
    let rows = rows.map(|row| Row { requires: &[SET_ARGUMENT], ..row });
    valid.cases("buffer.device_address_argument_error", rows)
}
