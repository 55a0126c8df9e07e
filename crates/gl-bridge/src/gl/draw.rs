//! Draws one image into another, where nothing else reaches: out of a sample, or into an EGLImage.

use bridge_core::ffi::Result;
use cl::sys::CL_OUT_OF_RESOURCES;
use glow::*;

use super::copy::{Plane, attachment};
use super::{Gl, Object};
use crate::formats::Format;

/// One triangle that covers the viewport.
const VERTEX: &str = "void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
}";

fn fragment(target: u32, format: Format) -> String {
    let prefix = match format.component_type() {
        INT => "i",
        UNSIGNED_INT => "u",
        _ => "",
    };
    let (sampler, at) = match target {
        TEXTURE_2D_MULTISAMPLE => ("sampler2DMS", "ivec2(gl_FragCoord.xy)"),
        TEXTURE_2D_MULTISAMPLE_ARRAY => ("sampler2DMSArray", "ivec3(gl_FragCoord.xy, layer)"),
        _ => ("sampler2D", "ivec2(gl_FragCoord.xy)"),
    };
    let depth = if format.is_depth() { "gl_FragDepth = texel.x;" } else { "" };
    format!(
        "uniform highp {prefix}{sampler} src;
        uniform highp int layer, sample_index;
        out highp {prefix}vec4 texel;
        void main() {{ texel = texelFetch(src, {at}, sample_index); {depth} }}"
    )
}

impl Gl {
    /// `src` is a multisample texture, or a 2D texture with a layer and a sample of zero.
    pub(super) fn draw(
        &self,
        src: Object,
        [layer, sample]: [i32; 2],
        dst: Object,
        plane: Plane,
    ) -> Result<()> {
        let Object::Texture { target, .. } = src else { unreachable!() };
        let program = self.program(fragment(target, plane.format))?;
        // SAFETY: the program and the vertex array are ours, and GL checks the images.
        let draw = || unsafe {
            let vertices = self.create_vertex_array().map_err(|_| CL_OUT_OF_RESOURCES)?;
            self.bind_vertex_array(Some(vertices));
            self.use_program(Some(program));
            self.uniform_1_i32(self.get_uniform_location(program, "layer").as_ref(), layer);
            self.uniform_1_i32(self.get_uniform_location(program, "sample_index").as_ref(), sample);
            self.viewport(0, 0, plane.width, plane.height);
            self.disable(DITHER);
            self.enable(DEPTH_TEST);
            self.depth_func(ALWAYS);
            // Fetching decodes sRGB, so drawing must encode it, as OpenGL ES always does.
            let srgb = (!self.is_es()).then_some(FRAMEBUFFER_SRGB);
            srgb.inspect(|&it| self.enable(it));
            self.draw_arrays(TRIANGLES, 0, 3);
            srgb.inspect(|&it| self.disable(it));
            self.delete_vertex_array(vertices);
            Ok(())
        };
        let point = attachment(plane.format).0;
        self.attached(DRAW_FRAMEBUFFER, point, dst, 0, || self.with_bound(src, draw))
    }

    /// A failure to compile or link shows as GL's error when the program is used.
    fn program(&self, fragment: String) -> Result<Program> {
        let mut programs = self.programs.borrow_mut();
        if let Some(&program) = programs.get(&fragment) {
            return Ok(program);
        }
        let version = if self.is_es() { "320 es" } else { "150" };
        // SAFETY: the objects are ours.
        unsafe {
            let program = self.create_program().map_err(|_| CL_OUT_OF_RESOURCES)?;
            for (stage, text) in [(VERTEX_SHADER, VERTEX), (FRAGMENT_SHADER, &fragment)] {
                let shader = self.create_shader(stage).map_err(|_| CL_OUT_OF_RESOURCES)?;
                self.shader_source(shader, &format!("#version {version}\n{text}"));
                self.compile_shader(shader);
                self.attach_shader(program, shader);
                self.delete_shader(shader);
            }
            self.link_program(program);
            programs.insert(fragment, program);
            Ok(program)
        }
    }
}

impl Drop for Gl {
    fn drop(&mut self) {
        // SAFETY: the programs are ours. They would live as long as the application's share group.
        self.programs.take().into_values().for_each(|it| unsafe { self.delete_program(it) });
    }
}
