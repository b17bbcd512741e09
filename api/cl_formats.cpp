#include "api/cl_formats.h"

#include "api/cl.h"

namespace gpuscope::api {
namespace {

size_t channels(cl_channel_order order) {
    switch (order) {
    case CL_R:
    case CL_A:
    case CL_INTENSITY:
    case CL_LUMINANCE:
    case CL_DEPTH: return 1;
    case CL_RG:
    case CL_RA:
    case CL_Rx: return 2;
    case CL_RGB:
    case CL_RGx:
    case CL_sRGB: return 3;
    default: return 4;
    }
}

}  // namespace

size_t clElementBytes(uint32_t channelOrder, uint32_t channelType) {
    switch (channelType) {
    case CL_UNORM_SHORT_565:
    case CL_UNORM_SHORT_555: return 2;
    case CL_UNORM_INT_101010:
    case CL_UNORM_INT_101010_2: return 4;
    case CL_SNORM_INT8:
    case CL_UNORM_INT8:
    case CL_SIGNED_INT8:
    case CL_UNSIGNED_INT8: return channels(channelOrder);
    case CL_SNORM_INT16:
    case CL_UNORM_INT16:
    case CL_SIGNED_INT16:
    case CL_UNSIGNED_INT16:
    case CL_HALF_FLOAT: return 2 * channels(channelOrder);
    case CL_SIGNED_INT32:
    case CL_UNSIGNED_INT32:
    case CL_FLOAT: return 4 * channels(channelOrder);
    default: return 0;
    }
}

Region clImageRegion(uint32_t imageType, size_t elementBytes, const size_t extent[3], size_t rowPitch,
                     size_t slicePitch) {
    Region region{extent[0] * elementBytes, extent[1], extent[2], rowPitch, slicePitch};
    if (imageType == CL_MEM_OBJECT_IMAGE1D_ARRAY && slicePitch) region.rowPitch = slicePitch;
    return region.withDefaultPitches();
}

}  // namespace gpuscope::api
