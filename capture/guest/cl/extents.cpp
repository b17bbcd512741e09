#include "capture/guest/cl/extents.h"

#include <array>
#include <cstring>

#include "api/cl.h"
#include "api/cl_formats.h"
#include "capture/guest/cl/shared_memory.h"
#include "capture/guest/cl/watches.h"
#include "capture/guest/readable.h"

namespace gpuscope::capture {
namespace {

template <class T>
T pointee(const Call& call, std::string_view name) {
    T value{};
    const auto* source = call.named<const void*>(name);
    if (readableBytes(source, sizeof value) == sizeof value) std::memcpy(&value, source, sizeof value);
    return value;
}

using Triple = std::array<size_t, 3>;

size_t initialBytes(const Call& call) {
    if (call.function->indexOf("size") >= 0) return call.named("size");
    auto image = pointee<cl_image_desc>(call, "image_desc");
    if (call.function->indexOf("image_desc") < 0)
        image = {CL_MEM_OBJECT_IMAGE3D,
                 call.named("image_width"),
                 call.named("image_height"),
                 call.named<size_t>("image_depth", 1),
                 0,
                 call.named("image_row_pitch"),
                 call.named("image_slice_pitch")};
    Triple extent{image.image_width, 1, 1};
    switch (image.image_type) {
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: extent[1] = image.image_array_size; break;
    case CL_MEM_OBJECT_IMAGE2D: extent[1] = image.image_height; break;
    case CL_MEM_OBJECT_IMAGE2D_ARRAY: extent = {image.image_width, image.image_height, image.image_array_size}; break;
    case CL_MEM_OBJECT_IMAGE3D: extent = {image.image_width, image.image_height, image.image_depth}; break;
    default: break;
    }
    const auto format = pointee<cl_image_format>(call, "image_format");
    const size_t element = api::clElementBytes(format.image_channel_order, format.image_channel_data_type);
    const api::Region region =
        api::clImageRegion(image.image_type, element, extent.data(), image.image_row_pitch, image.image_slice_pitch);
    // The driver may copy the padding after the last row too (OpenCL 3.0, section 5.3.1).
    return region.slices > 1 ? region.slicePitch * region.slices : region.rowPitch * region.rows;
}

void attachTransfer(Call& call, size_t parameter) {
    const auto* pointer = call.at<const std::byte*>(parameter);
    const HostRange range = hostRangeOf(call, pointer);
    const bool source =
        call.function->event == api::EventKind::Upload || call.function->indexOf("src_ptr") == int(parameter);
    // Data that an unfinished command has yet to deliver comes from that command in replay too.
    if (!source || isSharedMemory(pointer) || isWatched(range)) return call.attachAddress(parameter);
    call.attach(parameter, pointer, range.address - pointer + range.region.spanBytes(),
                isBlocking(call) ? 0 : api::kInPlace);
}

}  // namespace

bool isBlocking(const Call& call) {
    for (size_t i = 1; i < 3 && i < call.function->arity; ++i)
        if (call.function->first[i].meaning == api::Meaning::Boolean) return call.at(i);
    return false;
}

HostRange hostRangeOf(const Call& call, const void* pointer) {
    const auto* address = static_cast<const std::byte*>(pointer);
    if (call.function->indexOf("region") < 0) return {address, {call.named("size")}};
    const auto extent = pointee<Triple>(call, "region");
    if (const auto image = call.named<cl_mem>("image")) {
        const bool map = call.canonical() == Fn::clEnqueueMapImage;
        const size_t row = map ? pointee<size_t>(call, "image_row_pitch") : call.at(5);
        const size_t slice = map ? pointee<size_t>(call, "image_slice_pitch") : call.at(6);
        return {address,
                api::clImageRegion(api::clInfo<cl_mem_object_type>(DRIVER(clGetMemObjectInfo), image, CL_MEM_TYPE),
                                   api::clInfo<size_t>(DRIVER(clGetImageInfo), image, CL_IMAGE_ELEMENT_SIZE),
                                   extent.data(), row, slice)};
    }
    const api::Region region =
        api::Region{extent[0], extent[1], extent[2], call.named("host_row_pitch"), call.named("host_slice_pitch")}
            .withDefaultPitches();
    const auto origin = pointee<Triple>(call, "host_origin");
    return {address + origin[2] * region.slicePitch + origin[1] * region.rowPitch + origin[0], region};
}

void attachClInput(Call& call, size_t parameter) {
    const auto* pointer = call.at<const void*>(parameter);
    switch (call.function->first[parameter].extent) {
    case api::Extent::InitialData: {
        const auto flags = call.named<cl_mem_flags>("flags");
        if (!(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) || isSharedMemory(pointer))
            return call.attachAddress(parameter);
        return call.attach(parameter, pointer, initialBytes(call), flags & CL_MEM_USE_HOST_PTR ? api::kInPlace : 0);
    }
    case api::Extent::FillColor: {
        const auto format =
            api::clInfo<cl_image_format>(DRIVER(clGetImageInfo), call.named<cl_mem>("image"), CL_IMAGE_FORMAT);
        return call.attach(parameter, pointer, format.image_channel_order == CL_DEPTH ? 4 : 16);
    }
    default: return attachTransfer(call, parameter);
    }
}

}  // namespace gpuscope::capture
