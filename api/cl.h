// OpenCL's types, constants and prototypes, for use with DRIVER().
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl.h>

#include <string>
#include <vector>

#include "api/driver.h"

namespace gpuscope::api {

// clInfo<size_t>(DRIVER(clGetImageInfo), image, CL_IMAGE_WIDTH). A query that fails gives zero, or nothing.
template <class T, class Query, class... Keys>
T clInfo(Query query, Keys... keys) {
    T value{};
    query(keys..., sizeof value, &value, nullptr);
    return value;
}

template <class T, class Query, class... Keys>
std::vector<T> clInfoList(Query query, Keys... keys) {
    size_t size = 0;
    if (!query || query(keys..., 0, nullptr, &size) != CL_SUCCESS) return {};
    std::vector<T> values(size / sizeof(T));
    if (query(keys..., values.size() * sizeof(T), values.data(), nullptr) != CL_SUCCESS) return {};
    return values;
}

template <class Query, class... Keys>
std::string clInfoText(Query query, Keys... keys) {
    std::vector<char> text = clInfoList<char>(query, keys...);
    text.push_back('\0');
    return text.data();
}

}  // namespace gpuscope::api
