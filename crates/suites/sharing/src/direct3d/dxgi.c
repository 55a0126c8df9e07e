
static inline void OURS(create)(direct3d_t *d, resource_t *r) {
    UINT width = r->size[0], height = r->size[1], depth = r->size[2], row = width * r->pixel_bytes;
    UINT access = r->usage == USAGE_DYNAMIC ? D3D(CPU_ACCESS_WRITE) : r->usage == USAGE_STAGING ? D3D(CPU_ACCESS_READ) : 0;
    UINT mutex = r->misc & D3D11_RESOURCE_MISC_SHARED_KEYEDMUTEX;
    UINT misc = (r->misc & ~mutex) | (mutex ? D3D(RESOURCE_MISC_SHARED_KEYEDMUTEX) : 0);
    D3D(USAGE) usage = (D3D(USAGE))r->usage;
    D3D(SUBRESOURCE_DATA) zeros = {NULL, row, row * height}, *first = NULL;
    if (r->usage == USAGE_IMMUTABLE) zeros.pSysMem = calloc(row * height, depth), first = &zeros;
    D3D(BUFFER_DESC) buffer = {width, usage, r->bind, access, misc};
    D3D(TEXTURE2D_DESC) texture2d = {width, height, r->mips, r->slices, r->format, {r->samples, 0}, usage, r->bind, access, misc};
    D3D(TEXTURE3D_DESC) texture3d = {width, height, depth, r->mips, r->format, usage, r->bind, access, misc};
    void *creator = r->is_opened ? OURS(open_on)(d->adapter).object : d->object;
    if (r->kind == BUFFER) NEED(METHOD(DEVICE, creator, CreateBuffer, &buffer, first, (void *)&r->object));
    if (r->kind == TEXTURE2D) NEED(METHOD(DEVICE, creator, CreateTexture2D, &texture2d, first, (void *)&r->object));
    if (r->kind == TEXTURE3D) NEED(METHOD(DEVICE, creator, CreateTexture3D, &texture3d, first, (void *)&r->object));
    if (r->is_opened) OURS(open_again)(d, r);
    if (mutex) {
        IDXGIKeyedMutex *keyed = query(r->object, &IID_IDXGIKeyedMutex);
        NEED(METHOD(IDXGIKeyedMutex, keyed, AcquireSync, 0, INFINITE));
        release(keyed);
    }
}

static inline void OURS(clear)(direct3d_t *d, resource_t *r, const float *colour) {
    void *view;
    NEED(METHOD(DEVICE, d->object, CreateRenderTargetView, r->object, NULL, (void *)&view));
    METHOD(COMMANDS, d->commands, ClearRenderTargetView, view, colour);
    release(view);
}

static inline void OURS(draw)(direct3d_t *d, resource_t *from, resource_t *to, const UINT *area, const char *shaders) {
    ID3DBlob *corner = compile_shader(shaders, "corner", "vs_4_0"), *colour = compile_shader(shaders, "colour", "ps_4_0");
    D3D(VIEWPORT) viewport = {area[0], area[1], area[2], area[3], 0, 1};
    void *target, *texture, *vertex, *pixel;
    NEED(METHOD(DEVICE, d->object, CreateRenderTargetView, to->object, NULL, (void *)&target));
    NEED(METHOD(DEVICE, d->object, CreateShaderResourceView, from->object, NULL, (void *)&texture));
    NEED(METHOD(DEVICE, d->object, CreateVertexShader, BYTECODE(corner), NO_CLASSES (void *)&vertex));
    NEED(METHOD(DEVICE, d->object, CreatePixelShader, BYTECODE(colour), NO_CLASSES (void *)&pixel));
    METHOD(COMMANDS, d->commands, OMSetRenderTargets, 1, (void *)&target, NULL);
    METHOD(COMMANDS, d->commands, PSSetShaderResources, 0, 1, (void *)&texture);
    METHOD(COMMANDS, d->commands, VSSetShader, vertex NO_INSTANCES);
    METHOD(COMMANDS, d->commands, PSSetShader, pixel NO_INSTANCES);
    METHOD(COMMANDS, d->commands, RSSetViewports, 1, &viewport);
    METHOD(COMMANDS, d->commands, IASetPrimitiveTopology, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    METHOD(COMMANDS, d->commands, Draw, 3, 0);
    METHOD(COMMANDS, d->commands, ClearState);
    release(target), release(texture), release(vertex), release(pixel);
}

static inline void OURS(copy)(direct3d_t *d, resource_t *from, resource_t *to) {
    METHOD(COMMANDS, d->commands, CopyResource, to->object, from->object);
}

static inline void OURS(write)(direct3d_t *d, resource_t *r, const unsigned char *from) {
    for (UINT part = 0; part < r->levels * r->slices; part++) {
        UINT row = length_of(r, part, 0) * r->pixel_bytes, height = length_of(r, part, 1), depth = length_of(r, part, 2);
        if (r->usage == USAGE_DYNAMIC) {
            D3D11_MAPPED_SUBRESOURCE to = OURS(map)(d, r, part, D3D(MAP_WRITE_DISCARD));
            copy_rows(to.pData, to.RowPitch, to.DepthPitch, from, row, row * height, row, height, depth);
            OURS(unmap)(d, r, part);
        } else {
            METHOD(COMMANDS, d->commands, UpdateSubresource, r->object, part, NULL, from, row, row * height);
        }
        from += row * height * depth;
    }
}

/* Returns the end of what it has read. */
static inline unsigned char *OURS(read_slice)(direct3d_t *d, resource_t *r, unsigned char *to) {
    resource_t staging = *r;
    staging.usage = USAGE_STAGING, staging.bind = 0, staging.misc = staging.is_opened = 0;
    OURS(create)(d, &staging);
    OURS(copy)(d, r, &staging);
    for (UINT part = 0; part < r->levels; part++) {
        UINT row = length_of(r, part, 0) * r->pixel_bytes, height = length_of(r, part, 1), depth = length_of(r, part, 2);
        D3D11_MAPPED_SUBRESOURCE from = OURS(map)(d, &staging, part, D3D(MAP_READ));
        copy_rows(to, row, row * height, from.pData, from.RowPitch, from.DepthPitch, row, height, depth);
        OURS(unmap)(d, &staging, part);
        to += row * height * depth;
    }
    release(staging.object);
    return to;
}

/* An array is read through a texture of one slice. */
static inline void OURS(read)(direct3d_t *d, resource_t *r, unsigned char *to) {
    resource_t single = *r;
    single.slices = 1, single.misc = single.is_opened = 0;
    if (r->slices > 1) OURS(create)(d, &single);
    for (UINT slice = 0; slice < r->slices; slice++) {
        for (UINT level = 0; level < r->levels && r->slices > 1; level++)
            METHOD(COMMANDS, d->commands, CopySubresourceRegion, single.object, level, 0, 0, 0, r->object, slice * r->levels + level, NULL);
        to = OURS(read_slice)(d, &single, to);
    }
    if (r->slices > 1) release(single.object);
}

#undef OURS
#undef D3D
#undef NO_CLASSES
#undef NO_INSTANCES
#undef DEVICE
#undef COMMANDS
