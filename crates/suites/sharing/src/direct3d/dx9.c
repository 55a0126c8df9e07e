
#include <dxvahd.h>

#define D3DFMT_NV12 MAKEFOURCC('N', 'V', '1', '2')
#define D3DFMT_YV12 MAKEFOURCC('Y', 'V', '1', '2')
#define BEHAVIOUR (D3DCREATE_MULTITHREADED | D3DCREATE_SOFTWARE_VERTEXPROCESSING | D3DCREATE_FPU_PRESERVE)

static D3DPRESENT_PARAMETERS presentation = {1, 1, .SwapEffect = D3DSWAPEFFECT_DISCARD, .Windowed = TRUE};

static inline direct3d_t d3d9_open(UINT adapter) {
    IDirect3D9 *system = Direct3DCreate9(D3D_SDK_VERSION);
    IDirect3DDevice9 *made;
    if (!system) finish(CANNOT_RUN, "no Direct3D 9");
    NEED(METHOD(IDirect3D9, system, CreateDevice, adapter, D3DDEVTYPE_HAL, GetDesktopWindow(), BEHAVIOUR, &presentation, &made));
    return (direct3d_t){made, NULL, made};
}

static inline direct3d_t d3d9ex_open(UINT adapter) {
    IDirect3D9Ex *system;
    IDirect3DDevice9Ex *made;
    NEED(Direct3DCreate9Ex(D3D_SDK_VERSION, &system));
    NEED(METHOD(IDirect3D9Ex, system, CreateDeviceEx, adapter, D3DDEVTYPE_HAL, GetDesktopWindow(), BEHAVIOUR, &presentation, NULL, &made));
    return (direct3d_t){made, NULL, made};
}

static inline direct3d_t dxva_open(UINT adapter) {
    typedef HRESULT(WINAPI * create_t)(void *, const DXVAHD_CONTENT_DESC *, DXVAHD_DEVICE_USAGE, void *, void **);
    create_t create = (create_t)(void (*)(void))GetProcAddress(LoadLibraryA("dxva2.dll"), "DXVAHD_CreateDevice");
    DXVAHD_CONTENT_DESC content = {DXVAHD_FRAME_FORMAT_PROGRESSIVE, {60, 1}, 1024, 1024, {60, 1}, 1024, 1024};
    direct3d_t d = d3d9ex_open(adapter);
    if (!create) finish(CANNOT_RUN, "no DXVAHD_CreateDevice");
    NEED(create(d.commands, &content, DXVAHD_DEVICE_USAGE_PLAYBACK_NORMAL, NULL, &d.object));
    return d;
}

static inline void dx9_create(direct3d_t *d, resource_t *r) {
    D3DPOOL pool = r->usage == USAGE_STAGING ? D3DPOOL_SYSTEMMEM : D3DPOOL_DEFAULT;
    HANDLE *handle = r->misc ? &r->handle : NULL;
    if (d->object != d->commands && pool == D3DPOOL_DEFAULT)
        NEED(METHOD(IDXVAHD_Device, d->object, CreateVideoSurface, r->size[0], r->size[1], r->format, pool, 0,
                    DXVAHD_SURFACE_TYPE_VIDEO_INPUT, 1, (void *)&r->object, handle));
    else
        NEED(METHOD(IDirect3DDevice9, d->commands, CreateOffscreenPlainSurface, r->size[0], r->size[1], r->format, pool,
                    (void *)&r->object, handle));
    if (handle && !*handle) finish(CANNOT_RUN, "this Direct3D gives no shared handle");
}

/* The chroma of NV12 is half as many rows again; that of YV12 is as many rows, of half the length and pitch. */
static inline void dx9_transfer(resource_t *r, unsigned char *packed, DWORD flags) {
    D3DLOCKED_RECT locked;
    NEED(METHOD(IDirect3DSurface9, r->object, LockRect, &locked, NULL, flags));
    unsigned char *rows = locked.pBits;
    size_t bytes = r->size[0] * r->pixel_bytes, height = r->size[1], pitch = locked.Pitch;
    for (int runs = r->format == D3DFMT_NV12 || r->format == D3DFMT_YV12 ? 2 : 1; runs > 0; runs--) {
        if (flags == D3DLOCK_READONLY) copy_rows(packed, bytes, 0, rows, pitch, 0, bytes, height, 1);
        else copy_rows(rows, pitch, 0, packed, bytes, 0, bytes, height, 1);
        packed += bytes * height, rows += pitch * height;
        if (r->format == D3DFMT_NV12) height /= 2;
        else bytes /= 2, pitch /= 2;
    }
    NEED(METHOD(IDirect3DSurface9, r->object, UnlockRect));
}
#define dx9_write(d, r, from) dx9_transfer(r, from, 0)
#define dx9_read(d, r, to) dx9_transfer(r, to, D3DLOCK_READONLY)

static inline void dx9_copy(direct3d_t *d, resource_t *from, resource_t *to) {
    NEED(METHOD(IDirect3DDevice9, d->commands, StretchRect, from->object, NULL, to->object, NULL, D3DTEXF_NONE));
}

static inline void dx9_finish(direct3d_t *d) {
    IDirect3DQuery9 *query;
    NEED(METHOD(IDirect3DDevice9, d->commands, CreateQuery, D3DQUERYTYPE_EVENT, &query));
    NEED(METHOD(IDirect3DQuery9, query, Issue, D3DISSUE_END));
    while (NEED(METHOD(IDirect3DQuery9, query, GetData, NULL, 0, D3DGETDATA_FLUSH)) == S_FALSE) pause_ms(0);
    release(query);
}
