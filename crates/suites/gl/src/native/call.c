
#include <CL/cl_egl.h>
#include <CL/cl_gl.h>
#ifndef _WIN32
#include <dlfcn.h>
#endif

static inline void gl_need(const char *what, int holds) {
    if (holds) return;
    printf("failed: %s\n", what);
    finish(CANNOT_RUN, "OpenGL cannot be used as it was in the run");
}

static inline void *gl_symbol(const char *library, const char *name) {
#ifdef _WIN32
    void *found = (void *)GetProcAddress(LoadLibraryA(library), name);
#else
    void *opened = dlopen(library, RTLD_NOW), *found = opened ? dlsym(opened, name) : NULL;
#endif
    gl_need(name, found != NULL);
    return found;
}

/* That of the window system whose context is current. */
static void *(CL_API_CALL *get_proc_address)(const char *);

static inline void *gl_function(const char *name) {
    void *found = get_proc_address(name);
    return found ? found : gl_symbol("opengl32.dll", name);
}

static inline cl_uint gl_error(void) { return ((cl_uint (CL_API_CALL *)(void))gl_function("glGetError"))(); }

/* An earlier error may be of the OpenCL driver's own calls. */
#define GL(call) (gl_error(), call, gl_need(#call, !gl_error()))
