#include "replay/worker/cl/cl_state.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <stdexcept>

#include "api/cl_formats.h"
#include "api/enumerants.h"
#include "replay/worker/cl/cl_devices.h"

namespace gpuscope::replay {
namespace {

using api::clInfo;
using api::clInfoText;

constexpr StageMask kCompute = 1 << int(Stage::Compute);

std::string enumName(cl_uint value) { return api::describeEnum(api::Api::Cl, value); }

Resource describe(const ClObject& object) {
    Resource resource{.id = fmt::format("mem:{}", object.createdAt)};
    const auto memory = static_cast<cl_mem>(object.actual);
    if (!memory) return resource;
    const auto type = clInfo<cl_mem_object_type>(DRIVER(clGetMemObjectInfo), memory, CL_MEM_TYPE);
    resource.isImage = type != CL_MEM_OBJECT_BUFFER && type != CL_MEM_OBJECT_PIPE;
    if (!resource.isImage) {
        resource.bytes = clInfo<size_t>(DRIVER(clGetMemObjectInfo), memory, CL_MEM_SIZE);
        return resource;
    }
    const auto size = [&](cl_image_info name) {
        return std::max<uint32_t>(clInfo<size_t>(DRIVER(clGetImageInfo), memory, name), 1);
    };
    const auto format = clInfo<cl_image_format>(DRIVER(clGetImageInfo), memory, CL_IMAGE_FORMAT);
    const bool rows =
        type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D;
    const bool array = type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    resource.shape = enumName(type);
    resource.format = enumName(format.image_channel_order) + " " + enumName(format.image_channel_data_type);
    resource.width = size(CL_IMAGE_WIDTH);
    resource.height = rows ? size(CL_IMAGE_HEIGHT) : 1;
    resource.depth = array ? size(CL_IMAGE_ARRAY_SIZE) : type == CL_MEM_OBJECT_IMAGE3D ? size(CL_IMAGE_DEPTH) : 1;
    resource.levels = resource.samples = 1;
    return resource;
}

std::optional<Binding> svmBinding(ClPlayer& player, uint64_t address) {
    const uint64_t start = player.memory().svmAllocationOf(address);
    const auto found = player.objects().svm.find(start);
    if (found == player.objects().svm.end()) return std::nullopt;
    return Binding{.resource = {.id = fmt::format("svm:{}", found->second.createdAt), .bytes = found->second.size},
                   .offset = address - start};
}

// Sets the kind and shape from a type's name such as "uchar16". Anything else stays opaque bytes.
void parseType(std::string type, Variable& variable) {
    constexpr struct {
        std::string_view name;
        uint32_t bytes;
    } kScalars[] = {{"char", 1}, {"short", 2}, {"int", 4}, {"long", 8}, {"half", 2}, {"float", 4}, {"double", 8}};
    if (type.starts_with("unsigned ")) type.replace(0, 9, "u");
    const bool isUnsigned = type.starts_with('u');
    const size_t digits = std::min(type.find_first_of("0123456789"), type.size());
    const auto* scalar = std::ranges::find_if(
        kScalars, [&](const auto& row) { return type.substr(isUnsigned, digits - isUnsigned) == row.name; });
    variable.kind = ValueKind::Opaque;
    variable.componentBytes = 1;
    variable.rows = variable.value.size();
    if (scalar == std::end(kScalars)) return;
    variable.kind = scalar - kScalars >= 4 ? ValueKind::Float : isUnsigned ? ValueKind::Unsigned : ValueKind::Signed;
    variable.componentBytes = scalar->bytes;
    variable.rows = digits < type.size() ? std::atoi(&type[digits]) : 1;
}

void describeSampler(cl_sampler sampler, Variable& variable) {
    const auto ask = [&](cl_sampler_info name) { return clInfo<cl_uint>(DRIVER(clGetSamplerInfo), sampler, name); };
    variable.sampler = {ask(CL_SAMPLER_NORMALIZED_COORDS), ask(CL_SAMPLER_ADDRESSING_MODE),
                        ask(CL_SAMPLER_FILTER_MODE)};
    const auto [normalised, addressing, filter] = variable.sampler;
    variable.target = fmt::format("{}, {}{}", enumName(filter), enumName(addressing), normalised ? ", normalised" : "");
}

void addArgument(ClPlayer& player, cl_kernel kernel, cl_uint index, const ClKernelArgument& argument,
                 EventState& state) {
    const auto text = [&](cl_kernel_arg_info name) {
        return clInfoText(DRIVER(clGetKernelArgInfo), kernel, index, name);
    };
    const auto space = clInfo<cl_uint>(DRIVER(clGetKernelArgInfo), kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    const auto access = clInfo<cl_uint>(DRIVER(clGetKernelArgInfo), kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
    const bool constant = space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
                          clInfo<cl_bitfield>(DRIVER(clGetKernelArgInfo), kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER) &
                              CL_KERNEL_ARG_TYPE_CONST;
    Variable variable{.name = text(CL_KERNEL_ARG_NAME),
                      .type = text(CL_KERNEL_ARG_TYPE_NAME),
                      .kind = ValueKind::Opaque,
                      .stages = kCompute,
                      .location = int(index)};
    if (variable.name.empty()) variable.name = fmt::format("argument {}", index);
    if (variable.type.ends_with('*'))
        variable.type.insert(0, space == CL_KERNEL_ARG_ADDRESS_LOCAL      ? "local "
                                : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? "constant "
                                : constant                                ? "global const "
                                                                          : "global ");

    const ClObject* object = player.objects().objectIn(std::as_bytes(std::span(argument.value)));
    std::optional<Binding> binding = svmBinding(player, argument.svmAddress);
    cl_mem_flags flags = 0;
    if (object && object->isMemory()) {
        binding = Binding{.resource = describe(*object)};
        if (object->actual)
            flags = clInfo<cl_mem_flags>(DRIVER(clGetMemObjectInfo), static_cast<cl_mem>(object->actual), CL_MEM_FLAGS);
    }
    if (binding) {
        binding->role = Role::Argument;
        binding->name = variable.name;
        binding->slot = index;
        binding->stages = kCompute;
        binding->reads = access != CL_KERNEL_ARG_ACCESS_WRITE_ONLY && !(flags & CL_MEM_WRITE_ONLY);
        binding->writes = access != CL_KERNEL_ARG_ACCESS_READ_ONLY && !(flags & CL_MEM_READ_ONLY) && !constant;
        variable.target = binding->resource.id;
        state.bindings.push_back(*binding);
    } else if (object && object->isSampler()) {
        describeSampler(static_cast<cl_sampler>(object->actual), variable);
    } else if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
        variable.localBytes = argument.size;
        variable.target = fmt::format("{} bytes of local memory", argument.size);
    } else if (!argument.set || variable.type.ends_with('*')) {
        variable.target = argument.set ? "NULL" : "not set";
    } else {
        variable.value = argument.value;
        parseType(variable.type, variable);
    }
    state.variables.push_back(std::move(variable));
}

void addLaunch(ClPlayer& player, const RecordedCall& call, CallReader& reader, EventState& state) {
    const ClObject* object = player.objects().find(call.named("kernel"));
    if (!object || !object->actual) return;
    const auto kernel = static_cast<cl_kernel>(object->actual);
    const auto program = clInfo<cl_program>(DRIVER(clGetKernelInfo), kernel, CL_KERNEL_PROGRAM);
    if (const auto source = player.objects().sources.find(program); source != player.objects().sources.end())
        state.shaders = {source->second};
    const ClObject* queue = player.objects().find(call.at(0));
    const auto device = clInfo<cl_device_id>(
        DRIVER(clGetCommandQueueInfo), static_cast<cl_command_queue>(queue ? queue->actual : nullptr), CL_QUEUE_DEVICE);
    KernelLaunch& launch = state.launch;
    launch = {clInfoText(DRIVER(clGetKernelInfo), kernel, CL_KERNEL_FUNCTION_NAME),
              "",
              clInfoText(DRIVER(clGetDeviceInfo), device, CL_DEVICE_NAME),
              std::min(call.named<uint32_t>("work_dim", 1), 3u),
              {1, 1, 1}};
    if (const auto options = player.objects().buildOptions.find(program);
        options != player.objects().buildOptions.end())
        launch.buildOptions = options->second;
    std::vector<std::byte> spare;
    for (const auto& [name, sizes] : {std::pair{"global_work_size", &launch.globalSize},
                                      {"local_work_size", &launch.localSize},
                                      {"global_work_offset", &launch.globalOffset}})
        if (const auto attachment = call.function->indexOf(name) < 0
                                        ? std::nullopt
                                        : call.record.attachment(call.function->indexOf(name))) {
            const api::Bytes bytes = reader.data(*attachment, spare);
            std::memcpy(sizes->data(), bytes.data(), std::min(bytes.size(), sizeof *sizes));
        }
    const auto set = player.objects().arguments.find(kernel);
    for (cl_uint i = 0; i < clInfo<cl_uint>(DRIVER(clGetKernelInfo), kernel, CL_KERNEL_NUM_ARGS); ++i)
        addArgument(
            player, kernel, i,
            set != player.objects().arguments.end() && i < set->second.size() ? set->second[i] : ClKernelArgument{},
            state);
}

void addOperands(ClPlayer& player, const RecordedCall& call, EventState& state) {
    for (size_t index = 0; index < call.function->arity; ++index) {
        const api::Parameter& parameter = call.function->first[index];
        const ClObject* object =
            parameter.meaning == api::Meaning::ClObject ? player.objects().find(call.at(index)) : nullptr;
        std::optional<Binding> binding =
            parameter.meaning == api::Meaning::HostPointer ? svmBinding(player, call.at(index)) : std::nullopt;
        if (object && object->isMemory()) binding = Binding{.resource = describe(*object)};
        if (!binding) continue;
        binding->reads =
            call.function->event == api::EventKind::ReadBack || std::string_view(parameter.name).starts_with("src");
        binding->writes = !binding->reads;
        binding->role = binding->reads ? Role::Source : Role::Destination;
        state.bindings.push_back(*binding);
    }
}

using Queue = std::unique_ptr<_cl_command_queue, decltype(&clReleaseCommandQueue)>;

Queue queueFor(cl_context context) {
    const auto devices = api::clInfoList<cl_device_id>(DRIVER(clGetContextInfo), context, CL_CONTEXT_DEVICES);
    cl_int status = CL_INVALID_CONTEXT;
    Queue queue(devices.empty() ? nullptr : DRIVER(clCreateCommandQueue)(context, devices[0], 0, &status),
                DRIVER(clReleaseCommandQueue));
    requireSuccess(status, "clCreateCommandQueue");
    return queue;
}

// Through a copy, which is allowed even where the host has no access.
void readMemoryObject(cl_mem memory, Contents& contents) {
    const Resource& resource = contents.resource;
    size_t size = resource.bytes;
    if (resource.isImage) {
        const auto format = clInfo<cl_image_format>(DRIVER(clGetImageInfo), memory, CL_IMAGE_FORMAT);
        contents = {resource,
                    resource.width,
                    resource.height,
                    resource.depth,
                    0,
                    0,
                    0,
                    format.image_channel_order,
                    format.image_channel_data_type,
                    clInfo<cl_mem_object_type>(DRIVER(clGetMemObjectInfo), memory, CL_MEM_TYPE)};
        size =
            api::clElementBytes(contents.clOrder, contents.clType) * resource.width * resource.height * resource.depth;
    }
    const auto context = clInfo<cl_context>(DRIVER(clGetMemObjectInfo), memory, CL_MEM_CONTEXT);
    const Queue queue = queueFor(context);
    cl_int status = CL_SUCCESS;
    const std::unique_ptr<_cl_mem, decltype(&clReleaseMemObject)> copy(
        DRIVER(clCreateBuffer)(context, 0, size, nullptr, &status), DRIVER(clReleaseMemObject));
    requireSuccess(status, "clCreateBuffer");
    const std::array<size_t, 3> origin{}, region = clImageExtent(contents);
    requireSuccess(resource.isImage
                       ? DRIVER(clEnqueueCopyImageToBuffer)(queue.get(), memory, copy.get(), origin.data(),
                                                            region.data(), 0, 0, nullptr, nullptr)
                       : DRIVER(clEnqueueCopyBuffer)(queue.get(), memory, copy.get(), 0, 0, size, 0, nullptr, nullptr),
                   "copying it");
    contents.bytes.resize(size);
    requireSuccess(DRIVER(clEnqueueReadBuffer)(queue.get(), copy.get(), CL_TRUE, 0, size, contents.bytes.data(), 0,
                                               nullptr, nullptr),
                   "reading it");
}

}  // namespace

EventState clEventState(ClPlayer& player, const RecordedCall& call, CallReader& reader) {
    EventState state;
    call.function->event == api::EventKind::Dispatch ? addLaunch(player, call, reader, state)
                                                     : addOperands(player, call, state);
    return state;
}

Contents readClContents(ClPlayer& player, const ContentsRequest& request) {
    if (request.level > 0 || request.sample > 0)
        throw std::runtime_error(fmt::format("{} has only one level and one sample", request.resource));
    player.finish();
    const ClObjects& objects = player.objects();
    for (const auto& [address, allocation] : objects.svm) {
        if (request.resource != fmt::format("svm:{}", allocation.createdAt)) continue;
        Contents contents{.resource = {.id = request.resource, .bytes = allocation.size},
                          .bytes = std::vector<std::byte>(allocation.size)};
        requireSuccess(
            DRIVER(clEnqueueSVMMemcpy)(queueFor(allocation.context).get(), CL_TRUE, contents.bytes.data(),
                                       player.memory().translate(address), allocation.size, 0, nullptr, nullptr),
            "reading it");
        return contents;
    }
    for (const auto& [handle, references] : objects.memoryReferences) {
        const ClObject* object = references > 0 ? objects.find(handle) : nullptr;
        if (!object || !object->actual || !object->isMemory() ||
            request.resource != fmt::format("mem:{}", object->createdAt))
            continue;
        Contents contents{.resource = describe(*object)};
        readMemoryObject(static_cast<cl_mem>(object->actual), contents);
        return contents;
    }
    throw std::runtime_error(
        fmt::format("there is no {} at this event; 'show state' lists its resources", request.resource));
}

}  // namespace gpuscope::replay
