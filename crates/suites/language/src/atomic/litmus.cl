// Items work in pairs. In round i each stores i to its own object and loads its partner's, so any
// two rounds that overlap in time are an instance of the test, and neither item waits for the other.
#define ROUNDS(objects, self, other, data, sender, receiver, FLAGS, SCOPE) \
    for (uint i = 1; i <= rounds; i++) { \
        uint seen, also; \
        ROUND((objects + (self)), (objects + (other)), (objects + min(self, other)), \
            (data + (sender) * rounds), (data + (receiver) * rounds), FLAGS, SCOPE) \
        records[id * rounds + i - 1] = seen; \
        records[(items + id) * rounds + i - 1] = also; \
        for (uint k = (i * 2654435761u + id * 40503u) >> 16 & noise; k > 0; k--) clutter[id] = k; \
    }
#define IN_GLOBAL(SCOPE) ROUNDS(objects, id * spacing, partner * spacing, data, id, partner, CLK_GLOBAL_MEM_FENCE, SCOPE)

kernel void OWN(litmus)(uint site, uint run, uint rounds, uint spacing, uint noise, uint patience,
        global atomic_uint *objects, global uint *data, global atomic_uint *arrived,
        volatile global uint *clutter, global uint *records, local atomic_uint *near, local uint *near_data) {
    uint id = get_global_id(0), items = get_global_size(0), me = get_local_id(0), group = get_local_size(0);
    uint partner = id - id % run + (id + run / 2) % run, mate = partner % group, role = id > partner;
    atomic_init(near + me, 0);
    if (run <= group)
        for (uint i = 0; i < rounds; i++) near_data[me * rounds + i] = 0;
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
#ifdef HAS_DEVICE
    // A bounded wait makes an overlap likelier.
    if (patience) atomic_exchange_explicit(arrived + id, 1, memory_order_relaxed, memory_scope_device);
    for (uint k = 0; k < patience; k++)
        if (atomic_load_explicit(arrived + partner, memory_order_relaxed, memory_scope_device)) break;
#endif
    switch (site) {
    case 0: IN_GLOBAL(memory_scope_work_group) break;
    case 1: ROUNDS(near, me, mate, near_data, me, mate, CLK_LOCAL_MEM_FENCE, memory_scope_work_group) break;
#if IS_BRIDGED
    case 2: ROUNDS(near, me, mate, data, id, partner, (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE), memory_scope_work_group) break;
#endif
#if IS_WIDE && defined(HAS_DEVICE)
    case 3: IN_GLOBAL(memory_scope_device) break;
#endif
#if IS_WIDE && defined(HAS_ALL_SVM_DEVICES)
    case 4: IN_GLOBAL(memory_scope_all_svm_devices) break;
#endif
    }
}
#undef IN_GLOBAL
#undef ROUNDS
