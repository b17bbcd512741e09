#include "replay/protocol/messages.h"

#include <fstream>
#include <nlohmann/json.hpp>
#include <span>

#include "replay/protocol/frames.h"
#include "replay/protocol/standalone_launch.h"

namespace gpuscope::replay {

#define FIELDS NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE
FIELDS(Resource, id, label, isImage, bytes, shape, format, width, height, depth, levels, samples)
FIELDS(Binding, role, name, slot, stages, resource, offset, size, level, layer, reads, writes, details, swizzle)
FIELDS(Variable, name, type, kind, componentBytes, rows, columns, count, stages, location, block, offset, arrayStride,
       matrixStride, rowMajor, value, target, localBytes, sampler)
FIELDS(ShaderSource, stage, language, text)
FIELDS(KernelLaunch, kernel, buildOptions, device, dimensions, globalSize, localSize, globalOffset)
FIELDS(Setting, group, name, value)
FIELDS(EventState, shaders, bindings, variables, settings, launch)
FIELDS(ContentsRequest, resource, level, sample)
FIELDS(Contents, resource, width, height, depth, glInternalFormat, glFormat, glType, clOrder, clType, clImageType)
FIELDS(ResourceUse, resource, event, reads, writes)
FIELDS(PixelRequest, x, y, targets, firstCall)
FIELDS(PixelValue, color, depth, stencil)
FIELDS(DrawPlace, draw, instance, primitive)
FIELDS(Fragment, place, verdict, output)
FIELDS(PixelChange, call, before, after, fragments, note)
FIELDS(CallTime, call, nanoseconds)
FIELDS(Message, call, kind, isError, code, text)
FIELDS(MeshRequest, instance, subDraw, limit)
FIELDS(MeshColumn, name, type, components)
FIELDS(MeshTable, mode, vertices, columns, note)
FIELDS(Mesh, instances, subDraws, inputs, outputs, compiledBy)
FIELDS(OverlayRequest, kind, targets, firstCall)
FIELDS(FragmentCounts, viewport, scissor, scissors, note)
FIELDS(SourceEdit, original, edited)
FIELDS(BuildLog, edit, failed, linesBefore, text)
FIELDS(Request, task, path, end, verify, window, serialise, skipsExecution, inspect, skipsDraws, edits, eventCall,
       contents, pixel, mesh, overlay)
FIELDS(StandaloneLaunch, launch, source, arguments, memory, written)
FIELDS(Finding, call, text)
FIELDS(Report, device, driver, sameDriver, calls, compared, comparedData, mismatchCount, problemCount, mismatches,
       problems)
FIELDS(Reply, error, report, state, stateNeedsDraws, contents, uses, limits, history, times, messages, mesh, overlay,
       builds)

namespace {

template <class Sent>
std::optional<Sent> receive(int fd) {
    std::vector<uint8_t> frame;
    if (!readFrame(fd, frame)) return std::nullopt;
    return nlohmann::json::from_cbor(frame).get<Sent>();
}

// A reply's bulk follows it in this order, as it lies in memory.
template <class Sent, class Transfer>
bool forEachBulk(Sent& reply, Transfer transfer) {
    bool done = transfer(reply.contents.bytes) && transfer(reply.overlay.reaching) && transfer(reply.overlay.passing) &&
                transfer(reply.mesh.indices);
    for (auto* table : {&reply.mesh.inputs, &reply.mesh.outputs})
        for (auto& column : table->columns) done = done && transfer(column.values);
    return done;
}

}  // namespace

bool send(int fd, const Request& request) { return writeFrame(fd, nlohmann::json::to_cbor(request)); }

bool send(int fd, const Reply& reply) {
    return writeFrame(fd, nlohmann::json::to_cbor(reply)) && forEachBulk(reply, [fd](const auto& list) {
               const uint64_t count = list.size();
               return writeAll(fd, &count, sizeof count) && writeAll(fd, list.data(), count * sizeof list[0]);
           });
}

void saveLaunch(const std::string& path, const StandaloneLaunch& launch) {
    nlohmann::json json = launch;
    for (size_t i = 0; i < launch.memory.size(); ++i) {
        const auto* bytes = reinterpret_cast<const uint8_t*>(launch.memory[i].bytes.data());
        json["memory"][i]["bytes"] = nlohmann::json::binary({bytes, bytes + launch.memory[i].bytes.size()});
    }
    std::ofstream out(path, std::ios::binary);
    nlohmann::json::to_cbor(json, out);
    if (!out.flush()) throw std::runtime_error("cannot write " + path);
}

StandaloneLaunch loadLaunch(const std::string& path) {
    const nlohmann::json json = nlohmann::json::from_cbor(std::ifstream(path, std::ios::binary));
    auto launch = json.get<StandaloneLaunch>();
    for (size_t i = 0; i < launch.memory.size(); ++i) {
        const auto bytes = std::as_bytes(std::span(json["memory"][i]["bytes"].get_binary()));
        launch.memory[i].bytes.assign(bytes.begin(), bytes.end());
    }
    return launch;
}

std::optional<Request> receiveRequest(int fd) { return receive<Request>(fd); }

std::optional<Reply> receiveReply(int fd) {
    std::optional<Reply> reply = receive<Reply>(fd);
    const auto read = [fd](auto& list) {
        uint64_t count = 0;
        if (!readAll(fd, &count, sizeof count) || count > kLargestFrame / sizeof list[0]) return false;
        list.resize(count);
        return readAll(fd, list.data(), count * sizeof list[0]);
    };
    return reply && forEachBulk(*reply, read) ? std::move(reply) : std::nullopt;
}

}  // namespace gpuscope::replay
