#include "replay/worker/live_call.h"

#include <fmt/core.h>

#include <cstring>
#include <stdexcept>

#include "api/driver.h"

namespace gpuscope::replay {
namespace {

using api::Meaning;
using api::Parameter;

// A query may write more than was recorded of it.
constexpr size_t kOutputSlack = 64 << 10;
constexpr size_t kLargestUnrecordedOutput = size_t{1} << 30;

bool isTranslated(const Parameter& parameter) { return parameter.meaning > Meaning::Callback; }

}  // namespace

void LiveCall::bindInput(const RecordedCall& call, api::Attachment attachment) {
    const size_t index = attachment.parameter();
    const Parameter& parameter = call.function->first[index];
    if (attachment.has(api::kListItem)) {
        const api::Bytes item =
            playback_.reader.data(attachment, attachment.has(api::kInPieces) ? items_.emplace_back() : spare_);
        lists_[index].push_back(attachment.has(api::kNullItem) ? nullptr : item.data());
        return set(index, lists_[index].data());
    }
    const api::Bytes data = playback_.reader.data(attachment, buffers_[index]);
    if (attachment.has(api::kInPlace)) {
        // GL's client arrays are recorded again at each draw, even those that lie in a mapping.
        AddressSpace& memory = playback_.memory;
        std::byte* place = call.function->api == api::Api::Gl ? memory.ownMemory(call.at(index), 0, data.size())
                                                              : memory.translate(call.at(index), data.size());
        std::ranges::copy(data, place);
        memory.relocate({place, data.size()});
        return set(index, place);
    }
    set(index, data.data());
    if (isTranslated(parameter) && parameter.extent == api::Extent::Count) {
        const std::span<std::byte> names = editable(call, index);
        for (size_t at = 0, size = api::sizeOf(parameter.type); at + size <= names.size(); at += size) {
            const uint64_t name = translator_.translate(call, parameter, api::loadSlot(parameter.type, &names[at]));
            std::memcpy(&names[at], &name, size);
        }
    } else if (playback_.memory.hasSvm() && parameter.type == api::Scalar::Void) {
        playback_.memory.relocate(editable(call, index));
    }
}

std::span<std::byte> LiveCall::editable(const RecordedCall& call, size_t index) {
    const std::optional<api::Attachment> attachment = call.record.attachment(index);
    if (!attachment || attachment->has(api::kInPlace)) return {};
    std::vector<std::byte>& buffer = buffers_[index];
    if (at<const std::byte*>(index) != buffer.data()) {
        if (buffer.size() <= attachment->size()) buffer.resize(attachment->size() + 1);
        std::ranges::copy(attachment->inlineData(), buffer.begin());
        set(index, buffer.data());
    }
    return std::span(buffer).first(attachment->size());
}

void LiveCall::bindOutput(const RecordedCall& call, api::Attachment attachment) {
    const size_t index = attachment.parameter();
    const Parameter& parameter = call.function->first[index];
    const bool counted = parameter.extent == api::Extent::Count || parameter.extent == api::Extent::Info;
    const size_t room =
        counted ? std::min<size_t>(api::countedBytes(parameter, call.slots), kLargestUnrecordedOutput) : 0;
    std::vector<std::byte>& buffer = buffers_[index];
    buffer.resize(std::max(buffer.size(), std::max(room, attachment.size()) + kOutputSlack));
    if (playback_.verifier.enabled) poison(playback_.reader.data(attachment, spare_), buffer.data());
    // A name that the call fails to make must not be taken from an earlier call.
    if (isTranslated(parameter) && call.function->has(api::kCreates)) std::memset(buffer.data(), 0, attachment.size());
    set(index, buffer.data());
}

bool LiveCall::prepare(const RecordedCall& call) {
    function = call.function;
    uint32_t bound = 0;
    for (size_t index = 0; index < function->arity; ++index) slots_[index] = call.slots[index];
    if (function->has(api::kHasPointers)) {
        if (!items_.empty()) items_.clear();
        for (const api::Attachment& attachment : call.record.attachments()) {
            const size_t index = attachment.parameter();
            if (index >= function->arity || function->first[index].passing == api::Passing::Value) continue;
            if (!(bound >> index & 1)) lists_[index].clear();
            attachment.has(api::kOutput) ? bindOutput(call, attachment) : bindInput(call, attachment);
            bound |= 1u << index;
        }
    }
    for (size_t index = 0; index < function->arity; ++index) {
        const Parameter& parameter = function->first[index];
        if (bound >> index & 1) continue;
        if (parameter.meaning == Meaning::Callback) {
            slots_[index] = 0;
            if (index + 1 < function->arity) slots_[++index] = 0;  // Its user data.
        } else if (parameter.passing != api::Passing::Value && slots_[index] &&
                   (parameter.extent == api::Extent::Unknown || call.record.has(api::kUnfinished))) {
            if (function->has(api::kQuery) || call.record.has(api::kUnfinished)) return false;
            throw std::runtime_error(fmt::format("the memory behind '{}' was not recorded", parameter.name));
        } else if (isTranslated(parameter) &&
                   (parameter.passing == api::Passing::Value || parameter.extent == api::Extent::Opaque)) {
            slots_[index] = translator_.translate(call, parameter, slots_[index]);
        }
    }
    return true;
}

void LiveCall::invoke() {
    void* const address = api::driverFunction(function->id);
    if (!address) throw std::runtime_error("this driver does not have the function");
    slots_[function->arity] = function->invoke(address, slots_);
}

void LiveCall::defineResults(const RecordedCall& call) {
    if (function->result().passing == api::Passing::Value && isTranslated(function->result()) && call.result())
        translator_.define(function->result(), call.result(), result());
    for (const api::Attachment& attachment : call.record.attachments()) {
        const size_t index = attachment.parameter();
        if (!attachment.has(api::kOutput) || index >= function->arity || !isTranslated(function->first[index]))
            continue;
        const Parameter& parameter = function->first[index];
        const api::Bytes names = playback_.reader.data(attachment, spare_);
        for (size_t at = 0, size = api::sizeOf(parameter.type); at + size <= names.size(); at += size)
            if (const uint64_t actual = api::loadSlot(parameter.type, &buffers_[index][at]))
                translator_.define(parameter, api::loadSlot(parameter.type, &names[at]), actual);
    }
}

std::optional<LiveCall::Output> LiveCall::output(const RecordedCall& call, api::Attachment attachment) {
    const Parameter& parameter = function->first[attachment.parameter()];
    const api::Bytes recorded = playback_.reader.data(attachment, spare_);
    std::byte* const replayed = buffers_[attachment.parameter()].data();
    const size_t element = parameter.extent == api::Extent::Info ? recorded.size() : api::sizeOf(parameter.type);
    if (restoreUntouched(recorded, replayed, element)) return Output{recorded, {replayed, recorded.size()}};
    if (attachment.has(api::kChanged) && !recorded.empty())
        playback_.verifier.mismatch(call.number,
                                    fmt::format("{} wrote nothing to '{}' this time", function->name, parameter.name));
    return std::nullopt;
}

}  // namespace gpuscope::replay
