// Three times over: read a texel, and write to one's own what was read, changed.
kernel void OWN(update)(ACCESS IMAGE image)
{
    int4 own = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0), from = own;
#if IN_GROUPS
    from.x += (int)((get_local_id(0) + 1) % get_local_size(0)) - (int)get_local_id(0);
#endif
    for (int round = 0; round < 3; round++) {
        uint4 colour = read_imageui(image, AT(from));
#if IN_GROUPS
        work_group_barrier(CLK_IMAGE_MEM_FENCE);
        write_imageui(image, AT(own), colour.yzwx * 5 + 1);
        work_group_barrier(CLK_IMAGE_MEM_FENCE);
#else
        write_imageui(image, AT(own), colour.yzwx * 5 + 1);
        atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
#endif
    }
}
