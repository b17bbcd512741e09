#include "replay/worker/draws/source_edits.h"

#include <cstring>

#include "api/function_ids.h"

namespace gpuscope::replay {
namespace {

using api::Fn;

constexpr size_t kCount = 1, kStrings = 2, kLengths = 3;  // The parameters of all three functions.

// The source of a linked OpenCL program is its parts end to end. A part is edited when all the changes are within it.
std::optional<std::string_view> editedText(std::string_view text, const SourceEdit& edit, bool mayBePart) {
    const std::string_view original = edit.original, edited = edit.edited;
    if (text == original) return edited;
    const size_t before = mayBePart && !text.empty() ? original.find(text) : text.npos;
    if (before == text.npos) return std::nullopt;
    const std::string_view after = original.substr(before + text.size());
    if (edited.size() < before + after.size() || !edited.starts_with(original.substr(0, before)) ||
        !edited.ends_with(after))
        return std::nullopt;
    return edited.substr(before, edited.size() - before - after.size());
}

RecordedCall withText(RecordedCall call, std::string_view text, std::vector<uint64_t>& storage) {
    const size_t headerWords = sizeof(api::RecordHeader) / 8, fixedWords = headerWords + call.record.header().slots;
    const api::AttachmentHeader attachment{text.size() + 1, kStrings, api::kListItem};
    storage.assign(fixedWords + 1 + attachment.bodyBytes() / 8, 0);
    std::memcpy(storage.data(), call.record.bytes().data(), fixedWords * 8);
    std::memcpy(&storage[fixedWords], &attachment, 8);
    std::memcpy(&storage[fixedWords + 1], text.data(), text.size());
    storage[headerWords + kCount] = 1;
    if (call.function->arity > kLengths) storage[headerWords + kLengths] = 0;
    const auto size = uint32_t(storage.size() * 8);
    std::memcpy(storage.data(), &size, sizeof size);
    call.record = api::Record(reinterpret_cast<const std::byte*>(storage.data()));
    call.slots = call.record.slots();
    return call;
}

}  // namespace

RecordedCall withEdits(const RecordedCall& call, CallReader& reader, std::span<const SourceEdit> edits,
                       std::vector<uint64_t>& storage) {
    if (!call.function) return call;
    const bool isOpenCl = call.canonical() == Fn::clCreateProgramWithSource;
    if (!isOpenCl && call.canonical() != Fn::glShaderSource && call.canonical() != Fn::glCreateShaderProgramv)
        return call;
    const std::string text = reader.text(call, kStrings);
    for (const SourceEdit& edit : edits)
        if (const auto edited = editedText(text, edit, isOpenCl)) return withText(call, *edited, storage);
    return call;
}

}  // namespace gpuscope::replay
