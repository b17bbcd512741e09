#include "capture/guest/pointers.h"

#include <algorithm>
#include <cstring>
#include <string>

#include "capture/guest/cl/extents.h"
#include "capture/guest/gl/extents.h"
#include "capture/guest/readable.h"

namespace gpuscope::capture {
namespace {

using api::Extent;
using api::Parameter;

void attachText(Call& call, size_t index, const Parameter& parameter) {
    const auto* text = call.at<const char*>(index);
    const int64_t given = parameter.source == api::kNoSource ? 0 : call.at<int64_t>(parameter.source);
    // Some functions take 0 for "up to the NUL" and others for "empty"; the first reading covers both.
    call.attachText(index, text, given > 0 ? size_t(given) : readableTextLength(text));
}

// The length of a list's string where the call gives one. GL marks "up to the NUL" as negative, and OpenCL as 0.
std::optional<size_t> givenLength(const Call& call, size_t item) {
    const bool cl = call.function->api == api::Api::Cl;
    const int index = call.function->indexOf(cl ? "lengths" : "length");
    if (index < 0) return std::nullopt;
    const api::Scalar type = call.function->first[index].type;
    const auto* lengths = call.at<const std::byte*>(index);
    if (!lengths || !readableBytes(lengths + item * api::sizeOf(type), api::sizeOf(type))) return std::nullopt;
    const auto length = int64_t(api::loadSlot(type, lengths + item * api::sizeOf(type)));
    return length > 0 || (length == 0 && !cl) ? std::optional<size_t>(length) : std::nullopt;
}

void attachList(Call& call, size_t index, const Parameter& parameter) {
    const auto* items = call.at<const char* const*>(index);
    const size_t count = readableBytes(items, api::countedBytes(parameter, call.slots)) / sizeof *items;
    if (count == 0) call.attach(index, nullptr, 0);
    for (size_t i = 0; i < count; ++i) {
        const std::optional<size_t> length = givenLength(call, i);
        if (!items[i])
            call.attach(index, nullptr, 0, api::kListItem | api::kNullItem);
        else if (parameter.extent == Extent::Binaries)
            call.attach(index, items[i], length.value_or(0), api::kListItem);
        else
            call.attachText(index, items[i], length ? *length : readableTextLength(items[i]), api::kListItem);
    }
}

size_t attributeListBytes(const Call& call, size_t index, const Parameter& parameter) {
    constexpr uint64_t kEglNone = 0x3038;
    constexpr size_t kLongestList = 4096;
    const uint64_t terminator = call.function->api == api::Api::Egl ? kEglNone : 0;
    const size_t element = api::sizeOf(parameter.type);
    const auto* list = call.at<const std::byte*>(index);
    size_t at = 0;
    while (at < kLongestList && readableBytes(list + at, element) &&
           api::loadSlot(parameter.type, list + at) != terminator)
        at += 2 * element;
    return at + element;
}

void attachInput(Call& call, size_t index, const Parameter& parameter) {
    const auto* pointer = call.at<const void*>(index);
    switch (parameter.extent) {
    case Extent::Opaque: return;
    case Extent::Count: return call.attach(index, pointer, api::countedBytes(parameter, call.slots));
    case Extent::Text: return attachText(call, index, parameter);
    case Extent::TextList:
    case Extent::Binaries: return attachList(call, index, parameter);
    case Extent::Attributes: return call.attach(index, pointer, attributeListBytes(call, index, parameter));
    case Extent::Unknown:
        if (call.function->api == api::Api::Gl || call.function->api == api::Api::Cl)
            call.noteUnfaithful("the size of '" + std::string(parameter.name) + "' is not known");
        return;
    default: return call.function->api == api::Api::Cl ? attachClInput(call, index) : attachGlInput(call, index);
    }
}

std::optional<size_t> outputBytes(const Call& call, size_t index, const Parameter& parameter) {
    switch (parameter.extent) {
    case Extent::Unknown:
    case Extent::Opaque:
    case Extent::Kept: return std::nullopt;
    case Extent::Count:
    case Extent::Info: return api::countedBytes(parameter, call.slots);
    default: return glPointerBytes(call, index);
    }
}

}  // namespace

void attachInputs(Call& call) {
    for (size_t index = 0; const Parameter& parameter : call.function->parameters()) {
        const bool input = parameter.passing == api::Passing::In || parameter.extent == Extent::Kept;
        if (input && call.at(index)) attachInput(call, index, parameter);
        ++index;
    }
}

Outputs::Outputs(const Call& call) {
    for (size_t index = 0; index < call.function->arity && count_ < kMostOutputs; ++index) {
        const Parameter& parameter = call.function->first[index];
        if (parameter.passing != api::Passing::Out || !call.at(index)) continue;
        const std::optional<size_t> size = outputBytes(call, index, parameter);
        if (!size) continue;
        const auto* data = call.at<const std::byte*>(index);
        Output& output = outputs_[count_++];
        output.parameter = index;
        output.size = readableBytes(data, *size);
        const size_t sample = std::min(output.size, kSample);
        std::memcpy(output.head, data, sample);
        std::memcpy(output.tail, data + output.size - sample, sample);
    }
}

void Outputs::attach(Call& call, size_t infoBytes) const {
    for (const Output& output : std::span(outputs_, count_)) {
        const Parameter& parameter = call.function->first[output.parameter];
        const auto* data = call.at<const char*>(output.parameter);
        const size_t sample = std::min(output.size, kSample);
        const bool changed = std::memcmp(output.head, data, sample) != 0 ||
                             std::memcmp(output.tail, data + output.size - sample, sample) != 0;
        // What the driver did not write is the program's private memory, and has no place in a capture.
        size_t size = output.size;
        if (parameter.extent == Extent::Info) size = std::min(size, infoBytes);
        if (parameter.type == api::Scalar::Char) size = std::min(size, strnlen(data, size) + 1);
        call.attach(output.parameter, data, size, api::kOutput | (changed ? api::kChanged : 0));
    }
    const auto* text = call.result<const char*>();
    if (call.function->result().extent == Extent::Text && text)
        call.attach(call.function->arity, text, std::strlen(text) + 1, api::kOutput | api::kChanged);
}

}  // namespace gpuscope::capture
