// Sixteen bytes for each work-item, moved in several ways.

kernel void copy_float4(global const float4* in, global float4* out) { out[get_global_id(0)] = in[get_global_id(0)]; }

kernel void copy_uchar16(global const uchar16* in, global uchar16* out) { out[get_global_id(0)] = in[get_global_id(0)]; }

kernel void vload_uchar16(global const uchar* in, global uchar16* out) {
    out[get_global_id(0)] = vload16(get_global_id(0), in);
}

kernel void scale_uchar16(global const uchar16* in, global uchar16* out, float gain) {
    const uchar16 bytes = in[get_global_id(0)];
    float16 values = convert_float16(bytes);
    values *= gain;
    out[get_global_id(0)] = convert_uchar16(values);
}
