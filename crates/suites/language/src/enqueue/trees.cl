typedef struct {
    // `first` is the place of its first item. `wish` is the side of its groups along `axis`, or 0.
    uint first, dimensions, sides[3], axis, wish, by_group;
} node;

// Each item counts itself, and enqueues the node that `children` gives it. Node 0 is the parent.
void visit(global int *tally, global const node *nodes, global const uint *children,
           global uint *visits, global uint *sides, uint me, uint may_be_partial) {
    global const node *own = &nodes[me];
    size_t item = get_global_linear_id();
    bool is_inside = item < own->sides[0] * own->sides[1] * own->sides[2];
    bool is_right = get_work_dim() == own->dimensions && get_global_size(own->axis) == own->sides[own->axis] &&
                    (own->wish == 0 || get_enqueued_local_size(own->axis) == sides[me]);
    atomic_add(&visits[own->first + (is_inside ? item : 0)], is_inside && is_right ? 1 : 1000);
    uint next = is_inside ? children[own->first + item] : 0;
    if (next == 0) return;

    global const node *child = &nodes[next];
    size_t all[3] = {child->sides[0], child->sides[1], child->sides[2]}, group[3] = {1, 1, 1};
    void (^block)(void) = ^{ visit(tally, nodes, children, visits, sides, next, may_be_partial); };
    uint length = min(child->wish, get_kernel_work_group_size(block));
    while (!may_be_partial && length > 1 && all[child->axis] % length != 0) length--;
    group[child->axis] = sides[next] = length;
    ndrange_t range;
    switch (child->dimensions + (child->wish ? 3 : 0)) {
    case 1: range = ndrange_1D(all[0]); break;
    case 2: range = ndrange_2D(all); break;
    case 3: range = ndrange_3D(all); break;
    case 4: range = ndrange_1D(all[0], group[0]); break;
    case 5: range = ndrange_2D(all, group); break;
    default: range = ndrange_3D(all, group);
    }
    NOTE(tally, enqueue_kernel(QUEUE, child->by_group ? CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP : AFTERWARDS, range, block));
}

kernel void run(global int *tally, global const node *nodes, global const uint *children,
                global uint *visits, global uint *sides, uint may_be_partial) {
    visit(tally, nodes, children, visits, sides, 0, may_be_partial);
}
