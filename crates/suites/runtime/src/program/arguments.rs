//! The arguments of the calls about programs, as values that a case can change one at a time.
//!
//! The methods are safe only as this group uses them: whatever a field points to outlives the call,
//! and a count is that of its list, unless one of the two is zero or `NULL`.

use std::ffi::{CString, c_char, c_void};
use std::ptr;

use fixtures::arguments::List;
use harness::cl::arg::{Arg, Null, Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{
    self, Context, Device, Host, Program, Result, Status, Strings, call, create, trace,
};

pub type Notify = Spelled<Option<unsafe extern "system" fn(*mut c_void, *mut c_void)>>;

pub fn no_callback() -> Notify {
    Spelled(None, "NULL".into())
}

pub fn c_text(text: &str) -> CString {
    CString::new(text).expect("our texts hold no NUL")
}

pub fn list_of<A: Arg<*mut c_void>>(handles: impl IntoIterator<Item = A>) -> List {
    List::of(handles.into_iter().map(Pointer::of))
}

/// Options or names, or `NULL`.
#[derive(Default)]
pub struct Text(Option<CString>);

impl Text {
    /// An empty one is `NULL`.
    pub fn of(text: &str) -> Text {
        Text((!text.is_empty()).then(|| c_text(text)))
    }

    pub fn empty_string() -> Text {
        Text(Some(CString::default()))
    }
}

impl Arg<*const c_char> for &Text {
    fn raw(&self) -> *const c_char {
        self.0.as_ref().map_or(ptr::null(), |text| text.as_ptr())
    }

    fn spell(&self) -> String {
        self.0.as_ref().map_or("NULL".into(), |text| trace::c_string(text.to_bytes()))
    }
}

/// Of `clBuildProgram`, `clCompileProgram` and `clLinkProgram`. Each takes those that it has.
pub struct BuildArguments {
    /// The program, or for a link the context.
    pub handle: Pointer,
    pub device_list: List,
    pub options: Text,
    /// `input_headers` or `input_programs`.
    pub inputs: List,
    pub header_include_names: Strings,
    pub pfn_notify: Notify,
    pub user_data: Pointer,
}

impl BuildArguments {
    /// With no list of devices, and so for all of them.
    pub fn on(handle: impl Arg<*mut c_void>) -> Self {
        BuildArguments {
            handle: Pointer::of(handle),
            device_list: List::default(),
            options: Text::default(),
            inputs: List::default(),
            header_include_names: Strings::of(&[""; 0]),
            pfn_notify: no_callback(),
            user_data: Pointer::null(),
        }
    }

    pub fn inputs<'p>(self, programs: impl IntoIterator<Item = &'p Program>) -> Self {
        BuildArguments { inputs: list_of(programs), ..self }
    }

    pub fn headers(self, names: &[impl AsRef<[u8]>], headers: &[Program]) -> Self {
        BuildArguments { header_include_names: Strings::of(names), ..self.inputs(headers) }
    }

    pub fn build(&self) -> Result<()> {
        let (program, count, devices) =
            (self.handle.clone(), self.device_list.count, self.device_list.array());
        let (notify, data) = (self.pfn_notify.clone(), self.user_data.clone());
        // SAFETY: see the module.
        unsafe { call!(clBuildProgram(program, count, &devices, &self.options, notify, data)) }
    }

    pub fn compile(&self) -> Result<()> {
        // SAFETY: see the module.
        unsafe {
            call!(clCompileProgram(
                self.handle.clone(),
                self.device_list.count,
                &self.device_list.array(),
                &self.options,
                self.inputs.count,
                &self.inputs.array(),
                &self.header_include_names,
                self.pfn_notify.clone(),
                self.user_data.clone()
            ))
        }
    }

    pub fn link(&self) -> Result<Program> {
        let status = Status::default();
        self.link_reporting(&status, &status)
    }

    /// Links, and gives the program whatever error code goes to `errcode_ret`.
    pub fn link_regardless(&self, errcode_ret: &mut Host<cl_int>) -> Result<Program> {
        let ignored = Status::default();
        trace::statement(|| "status = CL_SUCCESS;".into());
        // SAFETY: the pointer is to the code inside `ignored`.
        unsafe { *(&ignored).raw() = CL_SUCCESS };
        self.link_reporting(errcode_ret.pointer(), &ignored)
    }

    fn link_reporting(&self, code: impl Arg<*mut cl_int>, judged: &Status) -> Result<Program> {
        let arguments = (
            self.handle.clone(),
            self.device_list.count,
            &self.device_list.array(),
            &self.options,
            self.inputs.count,
            &self.inputs.array(),
            self.pfn_notify.clone(),
            self.user_data.clone(),
            code,
        );
        let function = cl::table().clLinkProgram;
        // SAFETY: see the module.
        unsafe { cl::invoke_creating("clLinkProgram", function, arguments, judged) }
    }
}

/// Of `clCreateProgramWithBinary`.
pub struct BinaryArguments {
    pub context: Pointer,
    pub device_list: List,
    pub lengths: Option<Host<usize>>,
    pub binaries: List,
    pub binary_status: Pointer,
    /// What `binaries` points to.
    pub blocks: Vec<Host<u8>>,
}

impl BinaryArguments {
    pub fn create(&self) -> Result<Program> {
        let (context, count, devices) =
            (self.context.clone(), self.device_list.count, self.device_list.array());
        let lengths = self.lengths.as_ref().map_or(Pointer::null().cast(), Host::const_pointer);
        let (binaries, status) = (self.binaries.array(), self.binary_status.cast_mut());
        // SAFETY: see the module.
        unsafe {
            create!(clCreateProgramWithBinary(context, count, &devices, lengths, &binaries, status))
        }
    }

    pub fn pass_zero_length(&mut self) {
        self.lengths = Some(Host::of(&[0]));
    }

    pub fn pass_null_binary(&mut self) {
        self.binaries = list_of([Null]);
    }

    pub fn pass_prose(&mut self) {
        let prose = "This is no program for any device. ".repeat(8);
        (self.lengths, self.blocks) =
            (Some(Host::of(&[prose.len()])), vec![Host::of(prose.as_bytes())]);
        self.binaries = list_of([self.blocks[0].address(0)]);
    }
}

/// Of `clCreateProgramWithBuiltInKernels`.
pub struct BuiltInArguments {
    pub context: Pointer,
    pub device_list: List,
    pub kernel_names: Text,
}

impl BuiltInArguments {
    pub fn new(context: &Context, device: &Device, names: &str) -> Self {
        let (context, device_list) = (Pointer::of(context), list_of([device]));
        BuiltInArguments { context, device_list, kernel_names: Text::of(names) }
    }

    pub fn create(&self) -> Result<Program> {
        let (context, count, devices) =
            (self.context.clone(), self.device_list.count, self.device_list.array());
        // SAFETY: see the module.
        unsafe {
            create!(clCreateProgramWithBuiltInKernels(context, count, &devices, &self.kernel_names))
        }
    }
}

/// Of `clSetProgramSpecializationConstant`.
pub struct SpecializationArguments {
    pub program: Pointer,
    pub spec_id: cl_uint,
    pub spec_size: usize,
    pub spec_value: Option<Host<u8>>,
}

impl SpecializationArguments {
    pub fn set(&self) -> Result<()> {
        let (program, id, size) = (self.program.clone(), self.spec_id, self.spec_size);
        let value = self.spec_value.as_ref().map_or(Pointer::null().cast(), Host::const_pointer);
        // SAFETY: see the module.
        unsafe { call!(clSetProgramSpecializationConstant(program, id, size, value)) }
    }
}

/// A program whose text comes in `pieces`. No `lengths` are passed as `NULL`.
pub fn from_pieces(context: &Context, pieces: &[String], lengths: &[usize]) -> Result<Program> {
    let (count, strings) = (pieces.len() as cl_uint, Strings::of(pieces));
    // SAFETY: every piece ends in a NUL, and the callers give no length past it.
    unsafe { create!(clCreateProgramWithSource(context, count, &strings, lengths)) }
}
