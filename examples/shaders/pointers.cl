// Pointer arithmetic that keeps its base, and a choice that does not.

kernel void advance(global const float* a, global const int* steps, global float* out) {
    const size_t id = get_global_id(0);
    global const float* p = a;
    p += id + steps[id];
    out[id] = *p;
}

kernel void choose(global const float* a, global const float* b, global float* out) {
    const size_t id = get_global_id(0);
    global const float* p = id & 1 ? a : b;
    out[id] = p[id];
}
