//! The calls of the extensions, with arguments that a case can change.

use std::ops::Range;

use fixtures::Site;
use fixtures::arguments::{List, handle, memory_flags};
use fixtures::command::Submission;
use fixtures::exchange::{Access, Object};
use harness::cl::arg::{Arg, Named, Null, Out, Pointer, Spelled};
use harness::cl::sys::cl_egl::*;
use harness::cl::sys::*;
use harness::cl::{self, Context, Event, GlFunctions, Mem, call, create, named};

use crate::description::{BUFFER, Part, RENDERBUFFER, TEXTURE_3D, Target};
use crate::native::{Constant, EglImage, Resource};

/// All that a driver must take for an EGL image.
pub const KERNEL_READ_ONLY: Access = named!(CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS);

/// How an object of OpenGL gets to OpenCL.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Gl,
    /// By the functions of OpenCL 1.1 for 2D and 3D textures.
    GlDeprecated,
    EglImage,
}

impl Route {
    pub fn create_function(self, target: Target) -> &'static str {
        match (self, target) {
            (Route::EglImage, _) => "clCreateFromEGLImageKHR",
            (_, BUFFER) => "clCreateFromGLBuffer",
            (_, RENDERBUFFER) => "clCreateFromGLRenderbuffer",
            (Route::Gl, _) => "clCreateFromGLTexture",
            (Route::GlDeprecated, TEXTURE_3D) => "clCreateFromGLTexture3D",
            (Route::GlDeprecated, _) => "clCreateFromGLTexture2D",
        }
    }
}

/// The arguments of a function that makes a memory object from an object of OpenGL.
pub struct GlWrapping {
    pub function: &'static str,
    pub context: Pointer,
    pub flags: cl_mem_flags,
    pub texture_target: Constant,
    pub miplevel: i32,
    pub name: Spelled<u32>,
}

impl GlWrapping {
    pub fn new(
        context: &Context,
        route: Route,
        resource: &Resource,
        part: Part,
        access: Access,
    ) -> Self {
        GlWrapping {
            function: route.create_function(resource.description.target),
            context: handle(context),
            flags: access.value,
            texture_target: part.target,
            miplevel: part.level as i32,
            name: resource.name.clone(),
        }
    }

    pub fn make(&self, table: &GlFunctions) -> cl::Result<Mem> {
        let (context, flags, name) =
            (self.context.clone(), memory_flags(self.flags), self.name.clone());
        let (target, level) = (self.texture_target, self.miplevel);
        // SAFETY: only handles and numbers are passed.
        unsafe {
            match self.function {
                "clCreateFromGLBuffer" => {
                    create!(table => clCreateFromGLBuffer(context, flags, name))
                }
                "clCreateFromGLRenderbuffer" => {
                    create!(table => clCreateFromGLRenderbuffer(context, flags, name))
                }
                "clCreateFromGLTexture2D" => {
                    create!(table => clCreateFromGLTexture2D(context, flags, target, level, name))
                }
                "clCreateFromGLTexture3D" => {
                    create!(table => clCreateFromGLTexture3D(context, flags, target, level, name))
                }
                _ => create!(table => clCreateFromGLTexture(context, flags, target, level, name)),
            }
        }
    }
}

/// The arguments of `clCreateFromEGLImageKHR`.
pub struct EglWrapping {
    pub context: Pointer,
    pub display: Pointer,
    pub image: Pointer,
    pub flags: cl_mem_flags,
    /// An empty list is `NULL`.
    pub properties: &'static [isize],
}

impl EglWrapping {
    pub fn new(context: &Context, image: &EglImage, access: Access) -> Self {
        let (display, image) = (image.display.clone(), image.handle.clone());
        EglWrapping {
            context: handle(context),
            display,
            image,
            flags: access.value,
            properties: &[],
        }
    }

    pub fn make(&self, table: &GlFunctions) -> cl::Result<Mem> {
        let (context, display, image) =
            (self.context.clone(), self.display.clone(), self.image.clone());
        let flags = memory_flags(self.flags);
        // SAFETY: a list of properties has its end.
        unsafe {
            create!(table => clCreateFromEGLImageKHR(context, display, image, flags, self.properties))
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Acquire,
    Release,
}

impl Operation {
    pub const BOTH: [Operation; 2] = [Operation::Acquire, Operation::Release];

    pub fn name(self) -> &'static str {
        if self == Operation::Acquire { "acquire" } else { "release" }
    }

    pub fn function(self, route: Route) -> &'static str {
        match (self, route) {
            (Operation::Acquire, Route::EglImage) => "clEnqueueAcquireEGLObjectsKHR",
            (Operation::Release, Route::EglImage) => "clEnqueueReleaseEGLObjectsKHR",
            (Operation::Acquire, _) => "clEnqueueAcquireGLObjects",
            (Operation::Release, _) => "clEnqueueReleaseGLObjects",
        }
    }

    pub fn command_type(self, route: Route) -> Named<cl_command_type> {
        match (self, route) {
            (Operation::Acquire, Route::EglImage) => named!(CL_COMMAND_ACQUIRE_EGL_OBJECTS_KHR),
            (Operation::Release, Route::EglImage) => named!(CL_COMMAND_RELEASE_EGL_OBJECTS_KHR),
            (Operation::Acquire, _) => named!(CL_COMMAND_ACQUIRE_GL_OBJECTS),
            (Operation::Release, _) => named!(CL_COMMAND_RELEASE_GL_OBJECTS),
        }
    }
}

/// An object of OpenGL, and the memory objects of some of its parts. Those are dropped first.
pub struct Wrapped {
    pub objects: Vec<Object>,
    /// Of each object.
    pub parts: Vec<Part>,
    pub is_acquired: Vec<bool>,
    pub egl_images: Vec<EglImage>,
    pub resource: Resource,
    pub route: Route,
    pub access: Access,
    pub functions: GlFunctions,
    pub site: Site,
}

impl Wrapped {
    pub fn all(&self) -> Range<usize> {
        0..self.objects.len()
    }

    pub fn list(&self, objects: Range<usize>) -> List {
        List::of(self.objects[objects].iter().map(|object| handle(&object.memory)))
    }

    /// Notes which of its objects are acquired afterwards.
    pub fn submit(
        &mut self,
        operation: Operation,
        Submission { queue, wait_list, .. }: &Submission,
        mem_objects: &List,
        event: impl Arg<*mut cl_event>,
    ) -> cl::Result<()> {
        let (table, objects, events) = (self.functions, mem_objects.array(), wait_list.array());
        macro_rules! enqueue {
            ($function:ident) => {
                // SAFETY: only handles are passed.
                unsafe {
                    call!(table => $function(
                        queue.clone(), mem_objects.count, &objects, wait_list.count, &events, event
                    ))
                }
            };
        }
        match (operation, self.route) {
            (Operation::Acquire, Route::EglImage) => enqueue!(clEnqueueAcquireEGLObjectsKHR),
            (Operation::Release, Route::EglImage) => enqueue!(clEnqueueReleaseEGLObjectsKHR),
            (Operation::Acquire, _) => enqueue!(clEnqueueAcquireGLObjects),
            (Operation::Release, _) => enqueue!(clEnqueueReleaseGLObjects),
        }?;
        for (object, is_acquired) in self.objects.iter().zip(&mut self.is_acquired) {
            if mem_objects.items.iter().any(|item| item.0 == object.memory.as_ref().raw) {
                *is_acquired = operation == Operation::Acquire;
            }
        }
        Ok(())
    }

    /// On its own queue, with no wait list and no event.
    pub fn submit_plainly(
        &mut self,
        operation: Operation,
        objects: Range<usize>,
    ) -> cl::Result<()> {
        self.submit(operation, &Submission::new(&self.site), &self.list(objects), Null)
    }

    /// Of all its objects. Nothing is done to synchronise with OpenGL.
    pub fn enqueue(
        &mut self,
        operation: Operation,
        site: &Site,
        after: &[&Event],
    ) -> cl::Result<Event> {
        let event = Out::default();
        self.submit(operation, &Submission::after(site, after), &self.list(self.all()), &event)?;
        event.take(operation.function(self.route))
    }
}

/// After a failed check, leaves the context fit for the next case.
impl Drop for Wrapped {
    fn drop(&mut self) {
        for index in self.all() {
            if self.is_acquired[index] {
                let _ = self.submit_plainly(Operation::Release, index..index + 1);
            }
        }
        let _ = self.site.queue().finish();
    }
}
