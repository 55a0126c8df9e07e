//! The arguments of the calls about programs, as data that a case can change one at a time.

use std::any::Any;
use std::ffi::{CString, c_char, c_void};
use std::ptr;

use harness::cl::arg::{Arg, Null, Spelled};
use harness::cl::sys::*;
use harness::cl::trace::{self, Variable};
use harness::cl::{
    Context, Created, Device, Host, Kernel, Made, Program, Result, Status, Strings, call, create,
};

pub type Pointer = Spelled<*mut c_void>;
pub type Notify = Spelled<Option<unsafe extern "C" fn(*mut c_void, *mut c_void)>>;

pub fn pointer(object: impl Arg<*mut c_void>) -> Pointer {
    Spelled(object.raw(), object.spell())
}

pub fn c_text(text: &str) -> CString {
    CString::new(text).expect("our texts hold no NUL")
}

/// Takes over the handle that a driver left at `index` of a list.
///
/// # Safety
/// It must be a `T`, with a reference for the result.
pub unsafe fn adopt_listed<T: Created>(list: &Host<usize>, index: usize) -> T {
    let (variable, place) = (Variable::new(T::STEM), list.view().slice(index..index + 1).place());
    trace::statement(|| format!("{0} {variable} = *({0} *)({place});", T::C_TYPE));
    // SAFETY: passed on to the caller.
    unsafe { T::adopt(Made { raw: list.values()[index] as *mut c_void, variable }) }
}

/// An array of handles or other pointers. An empty one is `NULL`.
#[derive(Default)]
pub struct List {
    raw: Vec<*mut c_void>,
    spellings: Vec<String>,
}

impl List {
    pub fn of<A: Arg<*mut c_void>>(items: impl IntoIterator<Item = A>) -> List {
        let (raw, spellings) = items.into_iter().map(|item| (item.raw(), item.spell())).unzip();
        List { raw, spellings }
    }

    pub fn count(&self) -> cl_uint {
        self.raw.len() as cl_uint
    }

    pub fn replace_last(&mut self, Spelled(raw, spelling): Pointer) {
        let last = self.raw.len() - 1;
        (self.raw[last], self.spellings[last]) = (raw, spelling);
    }

    /// The array, for a parameter that points to `T`.
    pub fn as_mut<T>(&self) -> Spelled<*mut T> {
        let raw = if self.raw.is_empty() { ptr::null() } else { self.raw.as_ptr() };
        let spelling = format!("(void *){}", trace::c_array("void *", self.spellings.iter()));
        Spelled(raw.cast_mut().cast(), spelling)
    }

    pub fn as_const<T>(&self) -> Spelled<*const T> {
        let Spelled(raw, spelling) = self.as_mut::<T>();
        Spelled(raw.cast_const(), spelling)
    }
}

/// Each function takes the fields that it has parameters for.
///
/// The methods are safe only as this group uses them: whatever a field points to outlives the call,
/// and a count is that of its list, unless one of the two is zero or `NULL`.
pub struct Call {
    /// The first parameter: a context, a program or a platform.
    pub handle: Pointer,
    pub device_count: cl_uint,
    pub devices: List,
    /// Options, or the names of kernels.
    pub text: Option<CString>,
    /// How many `items` there are, the room for kernels, or the id of a constant.
    pub count: cl_uint,
    /// Sources, binaries, headers or inputs of a link.
    pub items: List,
    pub header_names: Strings,
    pub lengths: Spelled<*const usize>,
    pub notify: Notify,
    /// User data, a module, the value of a constant, or where results go.
    pub data: Pointer,
    pub data_size: usize,
    /// What the pointers point to.
    kept: Vec<Box<dyn Any>>,
}

impl Call {
    pub fn on(handle: impl Arg<*mut c_void>) -> Call {
        Call {
            handle: pointer(handle),
            device_count: 0,
            devices: List::default(),
            text: None,
            count: 0,
            items: List::default(),
            header_names: Strings::of(&[""; 0]),
            lengths: Spelled(ptr::null(), "NULL".into()),
            notify: Spelled(None, "NULL".into()),
            data: pointer(Null),
            data_size: 0,
            kept: Vec::new(),
        }
    }

    pub fn devices(mut self, devices: &[&Device]) -> Call {
        self.devices = List::of(devices.iter().copied());
        self.device_count = self.devices.count();
        self
    }

    /// No options are passed as `NULL`.
    pub fn text(mut self, text: &str) -> Call {
        self.text = (!text.is_empty()).then(|| c_text(text));
        self
    }

    pub fn items<A: Arg<*mut c_void>>(mut self, items: impl IntoIterator<Item = A>) -> Call {
        self.items = List::of(items);
        self.count = self.items.count();
        self
    }

    pub fn headers(mut self, names: &[impl AsRef<[u8]>], headers: &[Program]) -> Call {
        self.header_names = Strings::of(names);
        self.items(headers)
    }

    /// Keeps an object alive with the call, and gives its handle.
    pub fn keep<T: Any>(&mut self, object: T) -> Pointer
    where
        for<'a> &'a T: Arg<*mut c_void>,
    {
        let handle = pointer(&object);
        self.kept.push(Box::new(object));
        handle
    }

    /// Keeps a block alive with the call, and gives its address.
    pub fn keep_block<T: bytemuck::Pod>(&mut self, mut block: Host<T>) -> Pointer {
        let address = block.pointer();
        self.kept.push(Box::new(block));
        address
    }

    pub fn set_data(&mut self, bytes: &[u8]) {
        (self.data, self.data_size) = (self.keep_block(Host::of(bytes)), bytes.len());
    }

    fn text_argument(&self) -> Spelled<*const c_char> {
        match &self.text {
            Some(text) => Spelled(text.as_ptr(), trace::c_string(text.to_bytes())),
            None => Spelled(ptr::null(), "NULL".into()),
        }
    }

    fn data_as<T>(&self) -> Spelled<*mut T> {
        Spelled(self.data.0.cast(), self.data.1.clone())
    }

    fn const_data(&self) -> Spelled<*const c_void> {
        Spelled(self.data.0.cast_const(), self.data.1.clone())
    }

    pub fn with_source(&self) -> Result<Program> {
        let (context, lengths) = (self.handle.clone(), self.lengths.clone());
        // SAFETY: see the type.
        unsafe {
            create!(clCreateProgramWithSource(context, self.count, self.items.as_mut(), lengths))
        }
    }

    pub fn with_binary(&self) -> Result<Program> {
        let (context, devices) = (self.handle.clone(), self.devices.as_const());
        let (count, lengths, binaries) =
            (self.device_count, self.lengths.clone(), self.items.as_mut());
        // SAFETY: see the type.
        unsafe {
            create!(clCreateProgramWithBinary(
                context,
                count,
                devices,
                lengths,
                binaries,
                self.data_as()
            ))
        }
    }

    pub fn with_il(&self) -> Result<Program> {
        // SAFETY: see the type.
        unsafe {
            create!(clCreateProgramWithIL(self.handle.clone(), self.const_data(), self.data_size))
        }
    }

    pub fn with_built_in_kernels(&self) -> Result<Program> {
        let (context, devices, names) =
            (self.handle.clone(), self.devices.as_const(), self.text_argument());
        // SAFETY: see the type.
        unsafe {
            create!(clCreateProgramWithBuiltInKernels(context, self.device_count, devices, names))
        }
    }

    pub fn build(&self) -> Result<()> {
        let (program, devices, options) =
            (self.handle.clone(), self.devices.as_const(), self.text_argument());
        let (notify, data) = (self.notify.clone(), self.data.clone());
        // SAFETY: see the type.
        unsafe { call!(clBuildProgram(program, self.device_count, devices, options, notify, data)) }
    }

    pub fn compile(&self) -> Result<()> {
        // SAFETY: see the type.
        unsafe {
            call!(clCompileProgram(
                self.handle.clone(),
                self.device_count,
                self.devices.as_const(),
                self.text_argument(),
                self.count,
                self.items.as_const(),
                &self.header_names,
                self.notify.clone(),
                self.data.clone()
            ))
        }
    }

    pub fn link(&self) -> Result<Program> {
        let status = Status::default();
        self.link_reporting(&status, &status)
    }

    /// Links, and gives the program whatever error code goes to `code`.
    pub fn link_regardless(&self, code: &mut Host<cl_int>) -> Result<Program> {
        let ignored = Status::default();
        trace::statement(|| "status = CL_SUCCESS;".into());
        // SAFETY: the pointer is to the code inside `ignored`.
        unsafe { *(&ignored).raw() = CL_SUCCESS };
        self.link_reporting(code.pointer(), &ignored)
    }

    fn link_reporting(&self, code: impl Arg<*mut cl_int>, judged: &Status) -> Result<Program> {
        let arguments = (
            self.handle.clone(),
            self.device_count,
            self.devices.as_const(),
            self.text_argument(),
            self.count,
            self.items.as_const(),
            self.notify.clone(),
            self.data.clone(),
            code,
        );
        let function = harness::cl::table().clLinkProgram;
        // SAFETY: see the type.
        unsafe { harness::cl::invoke_creating("clLinkProgram", function, arguments, judged) }
    }

    pub fn specialize(&self) -> Result<()> {
        let (program, value) = (self.handle.clone(), self.const_data());
        // SAFETY: see the type.
        unsafe {
            call!(clSetProgramSpecializationConstant(program, self.count, self.data_size, value))
        }
    }

    pub fn set_release_callback(&self) -> Result<()> {
        let (program, notify) = (self.handle.clone(), self.notify.clone());
        // SAFETY: see the type.
        unsafe { call!(clSetProgramReleaseCallback(program, notify, self.data.clone())) }
    }

    pub fn kernel(&self) -> Result<Kernel> {
        // SAFETY: see the type.
        unsafe { create!(clCreateKernel(self.handle.clone(), self.text_argument())) }
    }

    pub fn kernels(&self, found: impl Arg<*mut cl_uint>) -> Result<()> {
        // SAFETY: see the type.
        unsafe {
            call!(clCreateKernelsInProgram(self.handle.clone(), self.count, self.data_as(), found))
        }
    }

    pub fn unload(&self) -> Result<()> {
        // SAFETY: see the type.
        unsafe { call!(clUnloadPlatformCompiler(self.handle.clone())) }
    }
}

/// A program whose text comes in `pieces`. No `lengths` are passed as `NULL`.
pub fn from_pieces(context: &Context, pieces: &[String], lengths: &[usize]) -> Result<Program> {
    let (count, strings) = (pieces.len() as cl_uint, Strings::of(pieces));
    // SAFETY: every piece ends in a NUL, and the callers give no length past it.
    unsafe { create!(clCreateProgramWithSource(context, count, &strings, lengths)) }
}
