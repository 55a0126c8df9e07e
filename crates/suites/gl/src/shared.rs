//! A wrapped object of OpenGL, beside a model of what it should hold.

use std::fmt::{self, Display};
use std::ops::{Deref, Range};

use fixtures::constants::IMAGE_FORMAT;
use fixtures::exchange::{self, Access, Bits, Modelled, Object, READ_ONLY, READ_WRITE, WRITE_ONLY};
use fixtures::features::IMAGES_3D;
use fixtures::query::expect_of_answers;
use harness::cl::sys::*;
use harness::cl::{self, Host, ImageFormat, ImageInfo, Info, Mem, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Requirement, Result, Stop};

use crate::description::{BUFFER, Description, Part, TEXTURE_3D};
use crate::format::UNLISTED;
use crate::interop::Interop;
use crate::native::{EglImage, GlContext, Resource};
use crate::values;
use crate::wrapped::{EglWrapping, GlWrapping, KERNEL_READ_ONLY, Operation, Route, Wrapped};

const SHAPE: Rule = Rule {
    id: "gl.object.shape",
    text: "A shared image has the size and a listed format of what it wraps, and a buffer has room for all of it.",
    section: api("opengl-image-formats-table"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LATER_FORMAT: Rule = Rule {
    id: "gl.object.later_format",
    text: "Objects with one or two channels, signed normalized values or sRGB can be shared.",
    binds: Binds::Since(2, 0),
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Not,
    ..SHAPE
};

/// The table guarantees it, but such images are optional.
const OPTIONAL_FORMAT: Rule = Rule {
    id: "gl.object.optional_format",
    text: "Every format of the table can be shared, even one that the device has no ordinary images of.",
    binds: Binds::Never,
    ..LATER_FORMAT
};

const KERNEL_QUERIES: Rule = Rule {
    id: "gl.object.kernel_queries",
    text: "A kernel finds the same size, number of samples and format in a shared image as the host does.",
    section: api("clCreateFromGLTexture"),
    ..SHAPE
};

const SAMPLES_QUERY: Rule = Rule {
    id: "gl.object.samples_query",
    text: "clGetImageInfo takes CL_IMAGE_NUM_SAMPLES for a shared image, as for any other.",
    section: api("image-info-table"),
    harm: Harm::ValidProgramFails,
    ..SHAPE
};

/// What the functions here check, beside the first rule of their case.
pub const RULES: [Rule; 5] = [SHAPE, LATER_FORMAT, OPTIONAL_FORMAT, KERNEL_QUERIES, SAMPLES_QUERY];

/// What to share, and how.
#[derive(Clone, Copy)]
pub struct Sharing {
    pub description: Description,
    pub route: Route,
    /// It skips if the device has no such images with these flags. Otherwise the widest that the device has for such an image.
    pub access: Option<Access>,
    /// Otherwise every level from the base on.
    pub level: Option<usize>,
}

impl From<Description> for Sharing {
    fn from(description: Description) -> Sharing {
        Sharing { description, route: Route::Gl, access: None, level: None }
    }
}

/// One word, for a variant.
impl Display for Sharing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.description)?;
        self.level.map_or(Ok(()), |level| write!(f, "-only{level}"))
    }
}

pub struct Shared<'a> {
    pub interop: &'a Interop<'a>,
    pub wrapped: Wrapped,
    /// Every part, wrapped or not, packed in order. A wrapped one has the bytes that OpenCL should see.
    model: Vec<u8>,
    /// Whether each image has a format of the table. If not, only its values are known.
    is_listed: bool,
}

impl Deref for Shared<'_> {
    type Target = Wrapped;

    fn deref(&self) -> &Wrapped {
        &self.wrapped
    }
}

impl<'a> Shared<'a> {
    /// Makes an object, fills it and wraps its parts. Skips if OpenGL or the device lacks it.
    pub fn new(interop: &'a Interop<'a>, sharing: impl Into<Sharing>) -> Result<Self> {
        let sharing: Sharing = sharing.into();
        Shared::of(interop, Resource::new(&interop.gl, sharing.description)?, sharing)
    }

    /// The same for an object that exists.
    pub fn of(interop: &'a Interop<'a>, resource: Resource, sharing: Sharing) -> Result<Self> {
        let Sharing { description, route, .. } = sharing;
        let widest = widest_access(interop, description)?;
        let layout = description.layout(description.parts()[0], description.format.image);
        // A device may take depth and stencil for writing without listing it.
        let is_tried = |access: &Access| description.format.has_stencil() && *access == WRITE_ONLY;
        if let Some(access) = sharing.access.filter(|it| route != Route::EglImage && !is_tried(it))
            && !interop.exchange.supports(layout, access)?
        {
            return Err(Stop::Skip(format!("the device lacks {description} with {}", access.name)));
        }
        let wrapped = Wrapped {
            objects: Vec::new(),
            parts: Vec::new(),
            is_acquired: Vec::new(),
            egl_images: Vec::new(),
            resource,
            route,
            access: sharing.access.or(widest).unwrap_or(READ_ONLY),
            functions: interop.functions,
            site: interop.exchange.site.clone(),
        };
        let mut shared = Shared { interop, wrapped, model: Vec::new(), is_listed: true };
        let contents = shared.new_contents();
        shared.resource.write(&contents)?;
        GlContext::finish()?;
        let levels = sharing.level.map_or(description.base_level..usize::MAX, |it| it..it + 1);
        for part in description.parts().into_iter().filter(|it| levels.contains(&it.level)) {
            let memory = shared.wrap(part)?.or_else(|error| shared.excuse(error, part, widest))?;
            let format = interop.t.under(&SHAPE, || shared.check_shape(&memory, part))?;
            shared.is_listed &= format.is_some();
            let layout = description.layout(part, format.unwrap_or(description.format.image));
            shared.wrapped.objects.push(Object { memory, layout });
            shared.wrapped.parts.push(part);
            shared.wrapped.is_acquired.push(false);
        }
        shared.now_holds(contents.values());
        Ok(shared)
    }

    fn wrap(&mut self, part: Part) -> Result<cl::Result<Mem>> {
        let (context, functions) = (self.interop.context(), &self.interop.functions);
        if self.route != Route::EglImage {
            let wrapping = GlWrapping::new(context, self.route, &self.resource, part, self.access);
            return Ok(wrapping.make(functions));
        }
        let image = EglImage::new(&self.resource, part)?;
        let made = EglWrapping::new(context, &image, self.access).make(functions);
        self.wrapped.egl_images.push(image);
        Ok(made)
    }

    /// Makes a skip of a refusal that the specification allows.
    fn excuse(&self, error: cl::Error, part: Part, widest: Option<Access>) -> Result<Mem> {
        let (format, is_egl) = (self.description().format, self.route == Route::EglImage);
        let code = error.code().unwrap_or_default();
        let is_of_format =
            [CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, CL_IMAGE_FORMAT_NOT_SUPPORTED].contains(&code);
        let lacks = match code {
            CL_INVALID_OPERATION | CL_INVALID_MIP_LEVEL if part.level > 0 && !is_egl => {
                "images from levels above zero".into()
            }
            CL_INVALID_VALUE | CL_INVALID_OPERATION
                if is_egl && self.access != KERNEL_READ_ONLY =>
            {
                format!("EGL images with {}", self.access.name)
            }
            _ if is_of_format && (is_egl || UNLISTED.contains(&format)) => {
                format.internal.name.into()
            }
            _ if is_of_format && format.is_since_2_0() => {
                let rule = if widest.is_some() { &LATER_FORMAT } else { &OPTIONAL_FORMAT };
                return self.interop.t.must_accept(rule, || Err(error.into()));
            }
            _ => return Err(error.into()),
        };
        Err(Stop::Skip(format!("the device lacks {lacks}: {error}")))
    }

    /// What has to be right before any command may touch the object. Gives its format, if listed.
    fn check_shape(&self, memory: &Mem, part: Part) -> Result<Option<ImageFormat>> {
        let (t, image, description) = (self.interop.t, ImageInfo(memory), self.description());
        let (format, title) = (description.format, description.title(part));
        if description.target == BUFFER {
            // A size that is too large does no harm here. `query.buffer` fails for it.
            let enough = Allowed::between(part.bytes, usize::MAX);
            t.expect("CL_MEM_SIZE", &memory.info(named!(CL_MEM_SIZE))?, enough)?;
            return Ok(Some(format.image));
        }
        // What a size that the image lacks reads as is left to `query` too.
        let sizes = description.layout(part, format.image).image_sizes();
        for (query, size) in sizes.into_iter().filter(|(_, size)| *size > 0) {
            let what = format_args!("{} of {title}", query.name);
            t.expect(what, &image.info(query)?, Allowed::exactly(size))?;
        }
        // Its answer is left to `query` as well.
        let samples = || Ok(image.get::<cl_uint>(named!(CL_IMAGE_NUM_SAMPLES)).map(drop)?);
        t.go_on(t.must_accept(&SAMPLES_QUERY, samples))?;
        let found: Host<cl_uint> = image.info_list(named!(CL_IMAGE_FORMAT))?;
        let arrived = format.images().into_iter().find(|it| it.values() == found.values());
        if UNLISTED.contains(&format) || self.route == Route::EglImage {
            return Ok(arrived.filter(|_| !UNLISTED.contains(&format)));
        }
        let shown = |values: &[cl_uint]| IMAGE_FORMAT.list(values);
        let listed: Vec<String> = format.images().iter().map(|it| shown(&it.values())).collect();
        let complaint = format!(
            "CL_IMAGE_FORMAT of {title} with {} must be {}, but is {}",
            format.internal.name,
            listed.join(" or "),
            shown(found.values())
        );
        expect_of_answers(t, complaint, arrived.is_some(), &[found.view().cast()])?;
        Ok(arrived)
    }

    pub fn description(&self) -> Description {
        self.resource.description
    }

    /// Whether commands other than kernels may use the objects, and what they should find is known.
    pub fn has_bytes(&self) -> bool {
        let Description { target, format, .. } = self.description();
        let is_hidden = self.access.value & CL_MEM_HOST_NO_ACCESS != 0;
        self.is_listed && !is_hidden && !target.is_multisample() && !format.has_stencil()
    }

    /// For all parts, in the order of OpenGL.
    pub fn new_contents(&self) -> Host<u8> {
        self.noise(self.description().bytes(), self.description().format.bits())
    }

    /// Gives every part new contents through OpenGL, and does not wait for that.
    pub fn refill(&mut self) -> Result {
        let contents = self.new_contents();
        self.now_holds(contents.values());
        self.resource.write(&contents)
    }

    /// As [`refill`](Self::refill), by drawing.
    pub fn redraw(&mut self) -> Result {
        let contents = self.new_contents();
        self.now_holds(contents.values());
        self.resource.write_by_drawing(&contents)
    }

    /// For when the case has given it these `contents`, in the order of OpenGL.
    pub fn now_holds(&mut self, contents: &[u8]) {
        self.model = self.reordered(contents);
    }

    /// What all parts should hold, in the order of OpenGL.
    pub fn contents(&self) -> Vec<u8> {
        self.reordered(&self.model)
    }

    /// Turns all parts from the order of one API into that of the other.
    fn reordered(&self, contents: &[u8]) -> Vec<u8> {
        let (mut contents, given) = (contents.to_vec(), self.description().format.image.order);
        for (object, part) in self.objects.iter().zip(&self.parts) {
            if object.layout.format.order != given {
                contents[part.range()].chunks_exact_mut(4).for_each(|pixel| pixel.swap(0, 2));
            }
        }
        contents
    }

    /// Reads every acquired object through OpenCL, as bytes if it can, and compares it with the model.
    pub fn check_opencl(&mut self, when: &str) -> Result {
        match self.has_bytes() {
            true => exchange::check_opencl(&self.interop.exchange, self, when),
            false => self.check_kernel(when),
        }
    }

    /// The same with the values that a kernel reads from an image.
    pub fn check_kernel(&self, when: &str) -> Result {
        let (t, description, model) = (self.interop.t, self.description(), self.contents());
        for (object, &part) in self.objects.iter().zip(&self.parts) {
            let found = values::read(self.interop, &object.memory, description, part)?;
            let format = self.is_listed.then_some(object.layout.format);
            t.go_on(
                t.under(&KERNEL_QUERIES, || found.expect_answers(t, (description, part), format)),
            )?;
            let what = format!("{}, as a kernel read it {when}", description.title(part));
            values::expect(t, what, (description, part), found.values.view(), &model[part.range()])
                .map_err(|stop| self.blame(stop))?;
        }
        Ok(())
    }

    /// Reads every part through OpenGL, wrapped or not, and compares it with the model.
    pub fn check_opengl(&self, when: &str) -> Result {
        self.check_parts(when, !self.resource.gives_bytes())
    }

    /// The same with the values that a shader reads.
    pub fn check_shader(&self, when: &str) -> Result {
        self.check_parts(when, true)
    }

    /// No shader reaches a level below the base, and a copy of one gave zeros on a GPU's OpenGL ES.
    fn readable_parts(&self, is_sampled: bool) -> Vec<Part> {
        let (description, mut parts) = (self.description(), self.description().parts());
        parts.retain(|part| !is_sampled || part.level >= description.base_level);
        parts
    }

    fn check_parts(&self, when: &str, is_sampled: bool) -> Result {
        let (description, model) = (self.description(), self.contents());
        for part in self.readable_parts(is_sampled) {
            let is_wrapped = self.parts.iter().any(|it| it.offset == part.offset);
            let note = if is_wrapped { "" } else { ", which is not shared" };
            let reader = if is_sampled { "a shader" } else { self.interop.setting.api.title() };
            let what = format!("{}{note}, as {reader} read it {when}", description.title(part));
            let (expected, layout) =
                (&model[part.range()], description.layout(part, description.format.image));
            match is_sampled {
                true => {
                    let found = self.resource.sample(part)?;
                    values::expect(
                        self.interop.t,
                        what,
                        (description, part),
                        found.view(),
                        expected,
                    )
                }
                false => self.interop.exchange.compare(
                    what,
                    layout,
                    self.resource.read(part)?.view(),
                    expected,
                ),
            }
            .map_err(|stop| self.blame(stop))?;
        }
        Ok(())
    }

    /// Wrong data is the OpenCL driver's failure only if OpenGL alone keeps such data.
    fn blame(&self, failure: Stop) -> Stop {
        let (description, model) = (self.description(), self.contents());
        let is_kept = self.interop.gl.unrecorded(|| -> Result<bool> {
            self.interop.gl.make_current()?;
            let alone = Resource::new(&self.interop.gl, description)?;
            alone.write(&Host::of(&model))?;
            self.readable_parts(!alone.gives_bytes()).into_iter().try_fold(true, |is_kept, part| {
                let written = &model[part.range()];
                Ok(is_kept
                    && match alone.gives_bytes() {
                        true => alone.read(part)?.values() == written,
                        false => {
                            values::agree(description.format, alone.sample(part)?.values(), written)
                        }
                    })
            })
        });
        match is_kept {
            Ok(false) => Stop::Error(format!("OpenGL alone changes the data of {description}")),
            Ok(true) | Err(_) => failure,
        }
    }
}

/// These two synchronise in the one way that is portable.
impl Modelled for Shared<'_> {
    fn acquire(&mut self, objects: Range<usize>) -> Result {
        if !objects.is_empty() {
            GlContext::finish()?;
            self.wrapped.submit_plainly(Operation::Acquire, objects)?;
        }
        Ok(())
    }

    fn release(&mut self, objects: Range<usize>) -> Result {
        if !objects.is_empty() {
            self.wrapped.submit_plainly(Operation::Release, objects)?;
            self.interop.queue().finish()?;
        }
        Ok(())
    }

    fn count(&self) -> usize {
        self.objects.len()
    }

    fn access(&self) -> Access {
        self.access
    }

    fn object_and_model(&mut self, index: usize) -> (&Object, &mut [u8]) {
        (&self.wrapped.objects[index], &mut self.model[self.wrapped.parts[index].range()])
    }

    fn noise(&self, bytes: usize, bits: Bits) -> Host<u8> {
        self.interop.noise(bytes, bits)
    }

    fn compare_object(
        &self,
        index: usize,
        what: &str,
        found: &Host<u8>,
        expected: &[u8],
    ) -> Result {
        let what = format!("{}, {what}", self.description().title(self.parts[index]));
        let compared =
            self.interop.exchange.compare(what, self.objects[index].layout, found.view(), expected);
        compared.map_err(|stop| self.blame(stop))
    }
}

/// `None` if the device lists no format that such an object may arrive as. Skips if it has no
/// images of the type.
fn widest_access(interop: &Interop<'_>, description: Description) -> Result<Option<Access>> {
    let Description { target, format, .. } = description;
    if target == BUFFER {
        return Ok(Some(READ_WRITE));
    }
    let requirement = if target == TEXTURE_3D { IMAGES_3D } else { Requirement::Images };
    if !interop.t.has(requirement)? {
        return Err(Stop::Skip(format!("the device lacks {requirement}")));
    }
    let layout = description.layout(description.parts()[0], format.image);
    let widest = interop.exchange.widest_access(layout)?.filter(|_| !UNLISTED.contains(&format));
    let is_only_read = target.is_multisample() || format.has_stencil();
    Ok(widest.map(|access| if is_only_read { READ_ONLY } else { access }))
}
