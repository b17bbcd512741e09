// Attaches the guest to an OpenCL loader as a layer (OPENCL_LAYERS), which reaches even a loader that is linked in.
//
// Where the preloaded entry points see a call first, they hand it straight to the layer below this one.
#include <algorithm>
#include <cstring>

#include "api/cl.h"
#include "capture/guest/entry_points.h"

#include <CL/cl_layer.h>

using namespace gpuscope;

ENTRY_POINT cl_int clGetLayerInfo(cl_layer_info name, size_t size, void* value, size_t* sizeOut) {
    constexpr cl_layer_api_version kVersion = CL_LAYER_API_VERSION_100;
    if (name != CL_LAYER_API_VERSION || (value && size < sizeof kVersion)) return CL_INVALID_VALUE;
    if (value) std::memcpy(value, &kVersion, sizeof kVersion);
    if (sizeOut) *sizeOut = sizeof kVersion;
    return CL_SUCCESS;
}

ENTRY_POINT cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* below, cl_uint* entriesOut,
                               const cl_icd_dispatch** layerOut) {
    static void* table[sizeof(cl_icd_dispatch) / sizeof(void*)];
    if (!below || !entriesOut || !layerOut) return CL_INVALID_VALUE;
    *entriesOut = std::min<size_t>({entries, capture::kClDispatchSize, std::size(table)});
    for (size_t i = 0; i < *entriesOut; ++i) {
        table[i] = reinterpret_cast<void* const*>(below)[i];
        const api::Function* function = api::findFunction(capture::kClDispatchOrder[i]);
        if (!function || !table[i]) continue;
        api::driverFunctions[size_t(function->id)] = table[i];
        table[i] = capture::kEntryPoints[size_t(function->id)];
    }
    *layerOut = reinterpret_cast<const cl_icd_dispatch*>(table);
    return CL_SUCCESS;
}
