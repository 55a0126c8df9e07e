
/* Without a `level`, the best that the adapter has. */
static inline direct3d_t d3d11_open_at(IDXGIAdapter *adapter, const D3D_FEATURE_LEVEL *level) {
    ID3D11Device *made;
    ID3D11DeviceContext *context;
    NEED(D3D11CreateDevice(adapter, D3D_DRIVER_TYPE_UNKNOWN, NULL, 0, level, level != NULL, D3D11_SDK_VERSION, &made, NULL, &context));
    return (direct3d_t){made, adapter, context};
}
#define d3d11_open_on(adapter) d3d11_open_at(adapter, NULL)
#define d3d11_open(index) d3d11_open_on(dxgi_adapter(index))
#define d3d11_level_10_open(index) d3d11_open_at(dxgi_adapter(index), &(D3D_FEATURE_LEVEL){D3D_FEATURE_LEVEL_10_0})

static inline void d3d11_open_again(direct3d_t *d, resource_t *r) {
    const IID *kinds[] = {&IID_ID3D11Buffer, &IID_ID3D11Texture2D, &IID_ID3D11Texture3D};
    HANDLE handle = shared_handle(r);
    if (r->misc & D3D11_RESOURCE_MISC_SHARED_NTHANDLE) {
        ID3D11Device1 *device = query(d->object, &IID_ID3D11Device1);
        NEED(METHOD(ID3D11Device1, device, OpenSharedResource1, handle, kinds[r->kind], &r->object));
    } else {
        NEED(METHOD(ID3D11Device, d->object, OpenSharedResource, handle, kinds[r->kind], &r->object));
    }
}

static inline D3D11_MAPPED_SUBRESOURCE d3d11_map(direct3d_t *d, resource_t *r, UINT part, int how) {
    D3D11_MAPPED_SUBRESOURCE mapped;
    NEED(METHOD(ID3D11DeviceContext, d->commands, Map, r->object, part, how, 0, &mapped));
    return mapped;
}

static inline void d3d11_unmap(direct3d_t *d, resource_t *r, UINT part) {
    METHOD(ID3D11DeviceContext, d->commands, Unmap, r->object, part);
}

static inline void d3d11_finish(direct3d_t *d) {
    void *query;
    NEED(METHOD(ID3D11Device, d->object, CreateQuery, &(D3D11_QUERY_DESC){D3D11_QUERY_EVENT}, (void *)&query));
    METHOD(ID3D11DeviceContext, d->commands, End, query);
    while (NEED(METHOD(ID3D11DeviceContext, d->commands, GetData, query, NULL, 0, 0)) == S_FALSE) pause_ms(0);
    release(query);
}

#define OURS(name) d3d11_##name
#define D3D(name) D3D11_##name
#define NO_CLASSES NULL,
#define NO_INSTANCES , NULL, 0
#define DEVICE ID3D11Device
#define COMMANDS ID3D11DeviceContext
