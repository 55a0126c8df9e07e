//! The functions that the cases call. One that returns a value fails by returning zero.

use std::ffi::{c_char, c_void};

use harness::cl::CType;
use harness::cl::arg::Arg;

use super::call::{Called, EGL, GLX, Origin, Returned, WGL, functions};

type Pointer = *mut c_void;
type Data = *const c_void;
type Attributes = *const i32;

functions! { Origin::Gl =>
    glFinish();
    glFlush();
    glEnable(capability: u32);
    glDisable(capability: u32);
    glGetIntegerv(query: u32, value: *mut i32);
    glGetString(query: u32) -> Pointer;
    glPixelStorei(name: u32, value: i32);

    glGenBuffers(count: i32, names: *mut u32);
    glDeleteBuffers(count: i32, names: *const u32);
    glBindBuffer(target: u32, name: u32);
    glBufferData(target: u32, size: usize, data: Data, usage: u32);
    glBufferSubData(target: u32, offset: usize, size: usize, data: Data);
    glMapBufferRange(target: u32, offset: usize, size: usize, access: u32) -> Pointer;
    glUnmapBuffer(target: u32) -> u8;

    glGenTextures(count: i32, names: *mut u32);
    glDeleteTextures(count: i32, names: *const u32);
    glBindTexture(target: u32, name: u32);
    glTexParameteri(target: u32, name: u32, value: i32);
    glGetTexLevelParameteriv(target: u32, level: i32, query: u32, value: *mut i32);
    glTexBuffer(target: u32, internal: u32, buffer: u32);
    glTexImage1D(target: u32, level: i32, internal: u32, width: i32, border: i32, format: u32,
        kind: u32, data: Data);
    glTexImage2D(target: u32, level: i32, internal: u32, width: i32, height: i32, border: i32,
        format: u32, kind: u32, data: Data);
    glTexImage3D(target: u32, level: i32, internal: u32, width: i32, height: i32, depth: i32,
        border: i32, format: u32, kind: u32, data: Data);
    glTexStorage1D(target: u32, levels: i32, internal: u32, width: i32);
    glTexStorage2D(target: u32, levels: i32, internal: u32, width: i32, height: i32);
    glTexStorage3D(target: u32, levels: i32, internal: u32, width: i32, height: i32, depth: i32);
    glTexStorage2DMultisample(target: u32, samples: i32, internal: u32, width: i32, height: i32,
        has_fixed_locations: u32);
    glTexStorage3DMultisample(target: u32, samples: i32, internal: u32, width: i32, height: i32,
        depth: i32, has_fixed_locations: u32);
    glTexSubImage1D(target: u32, level: i32, x: i32, width: i32, format: u32, kind: u32, data: Data);
    glTexSubImage2D(target: u32, level: i32, x: i32, y: i32, width: i32, height: i32, format: u32,
        kind: u32, data: Data);
    glTexSubImage3D(target: u32, level: i32, x: i32, y: i32, z: i32, width: i32, height: i32,
        depth: i32, format: u32, kind: u32, data: Data);
    glGetTexImage(target: u32, level: i32, format: u32, kind: u32, data: Pointer);
    glCopyImageSubData(src: u32, src_target: u32, src_level: i32, src_x: i32, src_y: i32, src_z: i32,
        dst: u32, dst_target: u32, dst_level: i32, dst_x: i32, dst_y: i32, dst_z: i32,
        width: i32, height: i32, depth: i32);

    glGenRenderbuffers(count: i32, names: *mut u32);
    glDeleteRenderbuffers(count: i32, names: *const u32);
    glBindRenderbuffer(target: u32, name: u32);
    glRenderbufferStorageMultisample(target: u32, samples: i32, internal: u32, width: i32, height: i32);

    glGenFramebuffers(count: i32, names: *mut u32);
    glBindFramebuffer(target: u32, name: u32);
    glFramebufferTexture2D(target: u32, attachment: u32, texture_target: u32, name: u32, level: i32);
    glFramebufferTextureLayer(target: u32, attachment: u32, name: u32, level: i32, layer: i32);
    glFramebufferRenderbuffer(target: u32, attachment: u32, kind: u32, name: u32);
    glCheckFramebufferStatus(target: u32) -> u32;
    glReadPixels(x: i32, y: i32, width: i32, height: i32, format: u32, kind: u32, data: Pointer);
    glClearBufferfv(buffer: u32, index: i32, value: Data);

    glCreateShader(kind: u32) -> u32;
    glShaderSource(shader: u32, count: i32, strings: *const Pointer, lengths: *const i32);
    glCompileShader(shader: u32);
    glCreateProgram() -> u32;
    glAttachShader(program: u32, shader: u32);
    glLinkProgram(program: u32);
    glUseProgram(program: u32);
    glGenVertexArrays(count: i32, names: *mut u32);
    glBindVertexArray(name: u32);
    glVertexAttribI4i(index: u32, x: i32, y: i32, z: i32, w: i32);
    glViewport(x: i32, y: i32, width: i32, height: i32);
    glClampColor(target: u32, is_clamped: u32);
    glDepthFunc(function: u32);
    glSampleMaski(word: u32, mask: u32);
    glBlendFunc(src: u32, dst: u32);
    glDrawArraysInstanced(mode: u32, first: i32, count: i32, instances: i32);
    glDrawArrays(mode: u32, first: i32, count: i32);

    glFenceSync(condition: u32, flags: u32) -> Pointer;
    glGetSynciv(sync: Pointer, query: u32, room: i32, length: *mut i32, value: *mut i32);
    glDeleteSync(sync: Pointer);
}

functions! { Origin::Library(EGL) =>
    eglGetDisplay(native: Pointer) -> Pointer;
    eglInitialize(display: Pointer, major: *mut i32, minor: *mut i32) -> u32;
    eglBindAPI(api: u32) -> u32;
    eglChooseConfig(display: Pointer, attributes: Attributes, configs: *mut Pointer, room: i32,
        count: *mut i32) -> u32;
    eglCreateContext(display: Pointer, config: Pointer, share: Pointer, attributes: Attributes) -> Pointer;
    eglMakeCurrent(display: Pointer, draw: Pointer, read: Pointer, context: Pointer) -> u32;
}

functions! { Origin::EglExtension =>
    eglQueryDevicesEXT(room: i32, devices: *mut Pointer, count: *mut i32) -> u32;
    eglGetPlatformDisplayEXT(platform: u32, native: Pointer, attributes: Attributes) -> Pointer;
    eglCreateImageKHR(display: Pointer, context: Pointer, target: u32, buffer: usize,
        attributes: Attributes) -> Pointer;
    eglDestroyImageKHR(display: Pointer, image: Pointer) -> u32;
    eglCreateSyncKHR(display: Pointer, kind: u32, attributes: Attributes) -> Pointer;
    eglGetSyncAttribKHR(display: Pointer, sync: Pointer, query: i32, value: *mut i32) -> u32;
    eglDestroySyncKHR(display: Pointer, sync: Pointer) -> u32;
}

functions! { Origin::Library("libX11.so.6") =>
    XInitThreads() -> i32;
    XOpenDisplay(name: *const c_char) -> Pointer;
}

functions! { Origin::Library(GLX) =>
    glXChooseFBConfig(display: Pointer, screen: i32, attributes: Attributes, count: *mut i32) -> Pointer;
    glXCreatePbuffer(display: Pointer, config: Pointer, attributes: Attributes) -> usize;
    glXCreateNewContext(display: Pointer, config: Pointer, kind: i32, share: Pointer,
        is_direct: i32) -> Pointer;
    glXMakeCurrent(display: Pointer, drawable: usize, context: Pointer) -> i32;
}

functions! { Origin::Library("user32.dll") =>
    CreateWindowExA(more_style: u32, class: *const c_char, title: *const c_char, style: u32, x: i32,
        y: i32, width: i32, height: i32, parent: Pointer, menu: Pointer, instance: Pointer,
        data: Pointer) -> Pointer;
    GetDC(window: Pointer) -> Pointer;
}

functions! { Origin::Library("gdi32.dll") =>
    ChoosePixelFormat(surface: Pointer, descriptor: Data) -> i32;
    SetPixelFormat(surface: Pointer, format: i32, descriptor: Data) -> i32;
}

functions! { Origin::Library(WGL) =>
    wglCreateContext(surface: Pointer) -> Pointer;
    wglShareLists(old: Pointer, new: Pointer) -> i32;
    wglMakeCurrent(surface: Pointer, context: Pointer) -> i32;
}
