
static inline direct3d_t d3d11_open(UINT index) {
    IDXGIAdapter *adapter = dxgi_adapter(index);
    ID3D11Device *made;
    ID3D11DeviceContext *context;
    NEED(D3D11CreateDevice(adapter, D3D_DRIVER_TYPE_UNKNOWN, NULL, 0, NULL, 0, D3D11_SDK_VERSION, &made, NULL, &context));
    return (direct3d_t){made, adapter, context};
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
#define DEVICE ID3D11Device
#define COMMANDS ID3D11DeviceContext
