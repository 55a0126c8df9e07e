
static inline direct3d_t d3d10_open_on(IDXGIAdapter *adapter) {
    ID3D10Device *made;
    NEED(D3D10CreateDevice(adapter, D3D10_DRIVER_TYPE_HARDWARE, NULL, 0, D3D10_SDK_VERSION, &made));
    return (direct3d_t){made, adapter, made};
}
#define d3d10_open(index) d3d10_open_on(dxgi_adapter(index))

static inline void d3d10_open_again(direct3d_t *d, resource_t *r) {
    const IID *kinds[] = {&IID_ID3D10Buffer, &IID_ID3D10Texture2D, &IID_ID3D10Texture3D};
    HANDLE handle = shared_handle(r);
    NEED(METHOD(ID3D10Device, d->object, OpenSharedResource, handle, kinds[r->kind], &r->object));
}

static inline D3D11_MAPPED_SUBRESOURCE d3d10_map(direct3d_t *d, resource_t *r, UINT part, int how) {
    D3D10_MAPPED_TEXTURE2D flat = {0};
    D3D10_MAPPED_TEXTURE3D deep = {0};
    (void)d;
    if (r->kind == TEXTURE3D) {
        NEED(METHOD(ID3D10Texture3D, r->object, Map, part, how, 0, &deep));
        return (D3D11_MAPPED_SUBRESOURCE){deep.pData, deep.RowPitch, deep.DepthPitch};
    }
    if (r->kind == BUFFER) NEED(METHOD(ID3D10Buffer, r->object, Map, how, 0, &flat.pData));
    else NEED(METHOD(ID3D10Texture2D, r->object, Map, part, how, 0, &flat));
    return (D3D11_MAPPED_SUBRESOURCE){flat.pData, flat.RowPitch, 0};
}

static inline void d3d10_unmap(direct3d_t *d, resource_t *r, UINT part) {
    (void)d;
    if (r->kind == BUFFER) METHOD(ID3D10Buffer, r->object, Unmap);
    if (r->kind == TEXTURE2D) METHOD(ID3D10Texture2D, r->object, Unmap, part);
    if (r->kind == TEXTURE3D) METHOD(ID3D10Texture3D, r->object, Unmap, part);
}

static inline void d3d10_finish(direct3d_t *d) {
    ID3D10Query *query;
    NEED(METHOD(ID3D10Device, d->object, CreateQuery, &(D3D10_QUERY_DESC){D3D10_QUERY_EVENT}, &query));
    METHOD(ID3D10Query, query, End);
    while (NEED(METHOD(ID3D10Query, query, GetData, NULL, 0, 0)) == S_FALSE) pause_ms(0);
    release(query);
}

#define OURS(name) d3d10_##name
#define D3D(name) D3D10_##name
#define NO_CLASSES
#define NO_INSTANCES
#define DEVICE ID3D10Device
#define COMMANDS ID3D10Device
