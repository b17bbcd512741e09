#include "replay/reader/call_reader.h"

#include <fmt/core.h>

#include <stdexcept>

namespace gpuscope::replay {

// One blob may be named any number of times, so the size of the file is no bound.
constexpr size_t kLargestAttachment = size_t{64} << 30;

CallReader::CallReader(storage::CaptureFile& file)
    : file_(file), chunks_(file.database()), count_(chunks_.callCount()) {
    for (auto rows = file.database().prepare("SELECT id, name FROM functions ORDER BY id"); rows.step();) {
        const size_t id = rows.get<uint16_t>(0);
        names_.resize(std::max(names_.size(), id + 1));
        functions_.resize(names_.size());
        names_[id] = rows.get<std::string>(1);
        functions_[id] = api::findFunction(names_[id]);
    }
    for (auto rows = file.database().prepare("SELECT process FROM threads ORDER BY id"); rows.step();)
        processByThread_.push_back(rows.get<uint32_t>(0));
}

void CallReader::damaged() const {
    throw std::runtime_error(fmt::format("{} is damaged at call {}", file_.path(), position_));
}

void CallReader::seek(uint64_t call) {
    const bool ahead = !rest_.empty() && call >= position_ && chunk_.holds(storage::CallId{call});
    if (ahead) {
        while (position_ < call)
            if (!next()) damaged();
    } else {
        position_ = call;
        rest_ = {};
    }
}

bool CallReader::loadChunk() {
    if (position_ >= count_) return false;
    const storage::CallId wanted{position_};
    if (!chunk_.holds(wanted) && !chunks_.load(wanted, chunk_)) damaged();
    rest_ = chunk_.records;
    for (uint64_t call = chunk_.firstCall; call < position_; ++call) {
        if (!api::Record::startsWithOne(rest_)) damaged();
        rest_ = rest_.subspan(api::Record(rest_.data()).header().size);
    }
    return true;
}

uint32_t CallReader::processOf(const RecordedCall& call) const {
    if (call.record.header().thread >= processByThread_.size()) damaged();
    return processByThread_[call.record.header().thread];
}

api::Bytes CallReader::data(api::Attachment attachment, std::vector<std::byte>& spare) {
    if (!attachment.has(api::kInPieces)) return attachment.inlineData();
    if (attachment.size() > kLargestAttachment) damaged();
    size_t filled = 0;
    // Grown piece by piece, so that a size that is a lie fails before it takes the memory.
    for (const int64_t blob : attachment.blobs()) {
        const size_t piece = std::min(api::kAttachmentPiece, attachment.size() - filled);
        if (spare.size() < filled + piece) spare.resize(filled + piece);
        if (file_.blobs().read(storage::BlobId{blob}, std::span(spare).subspan(filled, piece)) != piece) damaged();
        filled += piece;
    }
    return {spare.data(), filled};
}

api::Bytes CallReader::data(const RecordedCall& call, size_t parameter, std::vector<std::byte>& spare) {
    const std::optional<api::Attachment> attachment = call.record.attachment(parameter);
    return attachment ? data(*attachment, spare) : api::Bytes();
}

std::string CallReader::text(const RecordedCall& call, size_t parameter) {
    std::string text;
    std::vector<std::byte> spare;
    for (const api::Attachment& attachment : call.record.attachments()) {
        if (attachment.parameter() != parameter) continue;
        if (text.size() + attachment.size() > storage::kLargestPacked) damaged();
        text += api::asText(data(attachment, spare));
    }
    return text;
}

}  // namespace gpuscope::replay
