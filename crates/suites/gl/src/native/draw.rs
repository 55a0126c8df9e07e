//! Passing pixels through OpenGL's pipeline: drawing into an object, and sampling it.
//!
//! That is the only way to reach single samples, and it meets the caches and the compression that
//! transfers may go round.

use std::ffi::CString;
use std::rc::Rc;

use harness::Result;
use harness::cl::arg::{Bytes, Null, Pointer, Pointers, Spelled};
use harness::cl::{Host, trace};

use super::call::{Called, Constant, Failure, Lacking, gl};
use super::functions::*;
use super::resource::signed;
use super::{Api, GlContext, Resource};
use crate::description::*;
use crate::format::{Class, RGBA8, RGBA32UI};

/// One triangle that covers the target. `place` is a layer, and a level or a sample.
const VERTEX_SHADER: &str = "layout(location = 1) in ivec4 given;
flat out ivec4 place;
void main() {
    place = given;
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
}
";

/// What the shader does with the `texel` that it has fetched.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Output {
    Same,
    /// The 32 bits of each of four lanes.
    Bits,
}

fn fragment_shader(source: Description, output: Output) -> String {
    let prefix = match source.format.class() {
        Class::Signed => "i",
        Class::Unsigned => "u",
        Class::Float | Class::Depth => "",
    };
    let sampler = match source.target {
        ARRAY_2D => "2DArray",
        TEXTURE_3D => "3D",
        RECTANGLE => "2DRect",
        MULTISAMPLE => "2DMS",
        MULTISAMPLE_ARRAY => "2DMSArray",
        _ => "2D",
    };
    let at = match (source.target, source.target.dimensions) {
        (RECTANGLE, _) => "ivec2(gl_FragCoord.xy)",
        (_, 3) => "ivec3(gl_FragCoord.xy, place.x), place.y",
        _ => "ivec2(gl_FragCoord.xy), place.y",
    };
    let (result, statement) = match (output, source.format.class()) {
        (Output::Same, Class::Depth) => (prefix, "gl_FragDepth = texel.x"),
        (Output::Same, _) => (prefix, "result = texel"),
        (Output::Bits, Class::Signed | Class::Unsigned) => ("u", "result = uvec4(texel)"),
        (Output::Bits, _) => ("u", "result = floatBitsToUint(texel)"),
    };
    format!(
        "uniform highp {prefix}sampler{sampler} source;\nflat in ivec4 place;\nout {result}vec4 result;\n\
         void main() {{\n    {prefix}vec4 texel = texelFetch(source, {at});\n    {statement};\n}}\n"
    )
}

impl GlContext {
    fn use_program(&self, source: Description, output: Output) -> Called {
        let version = match (self.api(), source.target) {
            (Api::Gl, _) => "330",
            (Api::Gles, MULTISAMPLE) => "310 es",
            (Api::Gles, MULTISAMPLE_ARRAY) => "320 es",
            (Api::Gles, _) => "300 es",
        };
        let heading = format!("#version {version}\nprecision highp float;\nprecision highp int;\n");
        let fragment = heading.clone() + &fragment_shader(source, output);
        let known = self.programs.borrow().get(&fragment).cloned();
        let program = match known {
            Some(program) => program,
            None => link(&(heading + VERTEX_SHADER), &fragment)?,
        };
        self.programs.borrow_mut().insert(fragment, program.clone());
        // SAFETY: only a number is passed. It fails if the program did not link.
        unsafe { glUseProgram(program) }
    }

    /// Leaves `act` out of a recording, and with it the programs that it makes.
    pub fn unrecorded<T>(&self, act: impl FnOnce() -> T) -> T {
        let recorded = self.programs.borrow().clone();
        let result = trace::paused(act);
        self.programs.replace(recorded);
        result
    }

    /// Gives the current context work that takes a while, so that what follows is still pending:
    /// so many draws of a megapixel.
    pub fn keep_busy(self: &Rc<Self>, draws: usize) -> Result {
        let large = Description::new(TEXTURE_2D, RGBA8, [1024, 1024, 1]);
        let [src, dst] = [Resource::new(self, large)?, Resource::new(self, large)?];
        self.use_program(large, Output::Same)?;
        // SAFETY: only numbers are passed, and the shader reads no array.
        dst.attached(large.parts()[0], 0, || unsafe {
            src.bind()?;
            glViewport(0, 0, 1024, 1024)?;
            glVertexAttribI4i(1, 0, 0, 0, 0)?;
            // Without blending, a driver may leave out all but the last.
            glEnable(gl!(BLEND))?;
            glBlendFunc(gl!(SRC_ALPHA), gl!(DST_ALPHA))?;
            glDrawArraysInstanced(gl!(TRIANGLES), 0, 3, draws as i32)?;
            glDisable(gl!(BLEND))
        })
    }
}

fn link(vertex: &str, fragment: &str) -> Called<Spelled<u32>> {
    // SAFETY: each text has its NUL, and outlives the call that copies it.
    unsafe {
        let program = glCreateProgram()?;
        for (kind, text) in [(gl!(VERTEX_SHADER), vertex), (gl!(FRAGMENT_SHADER), fragment)] {
            let (shader, text) =
                (glCreateShader(kind)?, CString::new(text).expect("it has no NUL"));
            let spelled =
                Spelled(text.as_ptr().cast_mut().cast(), trace::c_string(text.as_bytes()));
            glShaderSource(shader.clone(), 1, &Pointers::of([spelled]), Null)?;
            glCompileShader(shader.clone())?;
            glAttachShader(program.clone(), shader)?;
        }
        glLinkProgram(program.clone()).map(|()| program)
    }
}

impl Resource {
    /// As [`write`](Self::write), by drawing.
    pub fn write_by_drawing(&self, contents: &Host<u8>) -> Result {
        self.draw_from(&contents.address(0))
    }

    pub(super) fn draw_from(&self, start: &Pointer) -> Result {
        let (samples, is_multisample) =
            (self.description.samples, self.description.target.is_multisample());
        for part in self.description.parts() {
            let layers = part.size[2];
            for plane in 0..samples * layers {
                let staging = self.staging(part)?;
                staging
                    .write_from(&start.offset(part.offset + plane * staging.description.bytes()))?;
                // SAFETY: only numbers are passed.
                unsafe {
                    if is_multisample {
                        glEnable(gl!(SAMPLE_MASK))?;
                        glSampleMaski(0, 1 << (plane / layers))?;
                    }
                    let drawn = self.draw(part, plane % layers, (&staging, [0, 0]), Output::Same);
                    is_multisample.then(|| glDisable(gl!(SAMPLE_MASK))).transpose()?;
                    drawn?;
                }
            }
        }
        Ok(())
    }

    /// Of a 2D texture or a renderbuffer with one part.
    pub fn clear(&self, colour: [f32; 4]) -> Result {
        self.attached(self.description.parts()[0], 0, || {
            // SAFETY: the colour has four values.
            unsafe { glClearBufferfv(gl!(COLOR), 0, Bytes(bytemuck::bytes_of(&colour))) }
        })
    }

    /// What a shader finds: four lanes for each pixel, sample after sample. The level must not be
    /// below the base.
    pub fn sample(&self, part: Part) -> Result<Host<u32>> {
        let Description { target, base_level, samples, .. } = self.description;
        // No shader can fetch a pixel of these.
        if [CUBE, RENDERBUFFER].contains(&target) {
            let staged = self.staged(part)?;
            return staged.sample(staged.description.parts()[0]);
        }
        let ([width, height, layers], [w, h, _]) = (part.size, signed(part.size));
        let bits = Resource::new(&self.context, Description::new(TEXTURE_2D, RGBA32UI, part.size))?;
        let (whole, [format, kind]) = (bits.description.parts()[0], RGBA32UI.external);
        let host: Host<u32> = Host::new(4 * width * height * layers * samples);
        for plane in 0..samples * layers {
            let second = if samples > 1 { plane / layers } else { part.level - base_level };
            bits.draw(whole, 0, (self, [plane % layers, second]), Output::Bits)?;
            let data = host.address(4 * width * height * plane);
            // SAFETY: the block holds each plane.
            bits.attached(whole, 0, || unsafe { glReadPixels(0, 0, w, h, format, kind, data) })?;
        }
        Ok(host)
    }

    /// Covers one layer of a part with what is fetched from a place in `source`.
    fn draw(
        &self,
        part: Part,
        layer: usize,
        (source, place): (&Resource, [usize; 2]),
        output: Output,
    ) -> Result {
        self.context.use_program(source.description, output)?;
        let [width, height, _] = signed(part.size);
        // SAFETY: only numbers are passed, and the shader reads no array.
        self.attached(part, layer, || unsafe {
            source.bind()?;
            glViewport(0, 0, width, height)?;
            glVertexAttribI4i(1, place[0] as i32, place[1] as i32, 0, 0)?;
            glDrawArrays(gl!(TRIANGLES), 0, 3)
        })
    }

    /// Runs `act` while one layer of a part is all that the framebuffer has.
    fn attached(&self, part: Part, layer: usize, act: impl FnOnce() -> Called) -> Result {
        let Description { target, format, .. } = self.description;
        let point: Constant = match format.class() {
            Class::Depth if format.has_stencil() => gl!(DEPTH_STENCIL_ATTACHMENT),
            Class::Depth => gl!(DEPTH_ATTACHMENT),
            _ => gl!(COLOR_ATTACHMENT0),
        };
        let (bound, name, level) = (gl!(FRAMEBUFFER), self.name.clone(), part.level as i32);
        // SAFETY: only numbers are passed.
        unsafe {
            match (target, target.dimensions) {
                (RENDERBUFFER, _) => glFramebufferRenderbuffer(bound, point, part.target, name),
                (_, 3) => glFramebufferTextureLayer(bound, point, name, level, layer as i32),
                _ => glFramebufferTexture2D(bound, point, part.target, name, level),
            }?;
            let acted = match trace::paused(|| glCheckFramebufferStatus(bound))?.0 {
                glow::FRAMEBUFFER_COMPLETE => Ok(act()?),
                _ => Err(Failure::Other("the framebuffer is incomplete"))
                    .or_lacks(format_args!("drawing into {}", self.description)),
            };
            glFramebufferRenderbuffer(bound, point, gl!(RENDERBUFFER), 0)?;
            acted
        }
    }
}
