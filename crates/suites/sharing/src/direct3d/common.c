
#include <d3d11_1.h>
#include <d3dcompiler.h>
#include <CL/cl_d3d10.h>
#include <CL/cl_d3d11.h>
#include <CL/cl_dx9_media_sharing.h>

typedef struct {
    void *object;   /* what OpenCL is given */
    void *adapter;  /* the DXGI adapter */
    void *commands; /* the device or context that copies */
} direct3d_t;

/* Its contents are passed as all sub-resources or planes, packed in order. */
typedef struct {
    enum { BUFFER, TEXTURE2D, TEXTURE3D, SURFACE } kind;
    UINT format, pixel_bytes, size[3], mips, levels, slices;
    enum { USAGE_DEFAULT, USAGE_IMMUTABLE, USAGE_DYNAMIC, USAGE_STAGING } usage;
    UINT bind, samples, misc, is_opened; /* the flags have the numbers of Direct3D 11 */
    void *object;
    HANDLE handle;
} resource_t;

#define METHOD(type, object, name, ...) ((type *)(object))->lpVtbl->name((type *)(object), ##__VA_ARGS__)

static inline HRESULT need(const char *call, HRESULT result) {
    if (SUCCEEDED(result)) return result;
    printf("%s gave 0x%08lx\n", call, (unsigned long)result);
    finish(CANNOT_RUN, "a Direct3D call failed");
}
#define NEED(call) need(#call, call)

static inline int release(void *object) { return (int)METHOD(IUnknown, object, Release); }

static inline int references(void *object) {
    METHOD(IUnknown, object, AddRef);
    return release(object);
}

static inline void await_references(void *object, int most, unsigned ms) {
    for (unsigned waited = 0; waited < ms && references(object) > most; waited += 10) pause_ms(10);
}

static inline IDXGIAdapter *dxgi_adapter(UINT index) {
    IDXGIFactory1 *factory;
    IDXGIAdapter *adapter;
    NEED(CreateDXGIFactory1(&IID_IDXGIFactory1, (void **)&factory));
    NEED(METHOD(IDXGIFactory1, factory, EnumAdapters, index, &adapter));
    return adapter;
}

static inline void *query(void *object, const IID *interface_id) {
    void *found;
    NEED(METHOD(IUnknown, object, QueryInterface, interface_id, &found));
    return found;
}

static inline HANDLE shared_handle(const resource_t *r) {
    int is_nt = r->misc & D3D11_RESOURCE_MISC_SHARED_NTHANDLE;
    IDXGIResource1 *source = query(r->object, is_nt ? &IID_IDXGIResource1 : &IID_IDXGIResource);
    DWORD access = DXGI_SHARED_RESOURCE_READ | DXGI_SHARED_RESOURCE_WRITE;
    HANDLE handle;
    if (is_nt) NEED(METHOD(IDXGIResource1, source, CreateSharedHandle, NULL, access, NULL, &handle));
    else NEED(METHOD(IDXGIResource, source, GetSharedHandle, &handle));
    release(source);
    return handle;
}

static inline ID3DBlob *compile_shader(const char *text, const char *entry, const char *target) {
    pD3DCompile compile = (pD3DCompile)(void (*)(void))GetProcAddress(LoadLibraryA("d3dcompiler_47.dll"), "D3DCompile");
    ID3DBlob *code;
    if (!compile) finish(CANNOT_RUN, "no D3DCompile");
    NEED(compile(text, strlen(text), NULL, NULL, NULL, entry, target, 0, 0, &code, NULL));
    return code;
}
#define BYTECODE(blob) blob->lpVtbl->GetBufferPointer(blob), blob->lpVtbl->GetBufferSize(blob)

/* The width, height or depth of a sub-resource. */
static inline UINT length_of(const resource_t *r, UINT part, int dimension) {
    UINT length = r->size[dimension] >> part % r->levels;
    return length ? length : 1;
}
