#include "inspect/session/call_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "api/enumerants.h"
#include "api/objects.h"

namespace gpuscope::inspect {
namespace {

using api::Meaning;
using api::Scalar;

constexpr size_t kShownElements = 16;
constexpr size_t kShownCharacters = 96;

template <class... Value>
void appendChars(std::string& out, Value... value) {
    char digits[32];
    out.append(digits, std::to_chars(digits, digits + sizeof digits, value...).ptr - digits);
}

void appendHex(std::string& out, uint64_t value) {
    out += "0x";
    appendChars(out, value, 16);
}

template <class Real>
void appendReal(std::string& out, Real value) {
    // Whole numbers are the most common by far, and several times quicker to print as integers.
    if (std::abs(value) < Real(1e6) && value == Real(int32_t(value)) && (value != 0 || !std::signbit(value)))
        appendChars(out, int32_t(value));
    else
        appendChars(out, value);
}

void appendNumber(std::string& out, Scalar type, uint64_t slot) {
    switch (type) {
    case Scalar::F32: return appendReal(out, api::fromSlot<float>(slot));
    case Scalar::F64: return appendReal(out, api::fromSlot<double>(slot));
    case Scalar::Address: return slot ? appendHex(out, slot) : void(out += "NULL");
    case Scalar::I8:
    case Scalar::I16:
    case Scalar::I32:
    case Scalar::I64: return appendChars(out, int64_t(slot));
    default: return appendChars(out, slot);
    }
}

void appendBits(std::string& out, uint16_t group, uint64_t bits) {
    const auto flags = group ? api::enumerantsOf(group) : std::span<const api::Enumerant>();
    if (const auto whole = std::ranges::find(flags, bits, &api::Enumerant::value); whole != flags.end())
        return void(out += whole->name);
    const char* separator = "";
    for (const api::Enumerant& flag : flags) {
        if (!std::has_single_bit(flag.value) || !(bits & flag.value)) continue;
        (out += std::exchange(separator, " | ")) += flag.name;
        bits &= ~uint64_t(flag.value);
    }
    if (bits) appendHex(out += separator, bits);
    if (!bits && !*separator) out += '0';
}

void appendValue(std::string& out, api::Api api, const api::Parameter& parameter, Meaning meaning, uint64_t slot) {
    if (meaning == Meaning::Bitfield) return appendBits(out, parameter.group, slot);
    if (meaning == Meaning::Boolean && slot <= 1) return void(out += slot ? "true" : "false");
    const bool named =
        meaning == Meaning::Enum || meaning == Meaning::Status || (meaning == Meaning::EnumOrNumber && slot > 0x1000);
    if (const char* name = named ? api::enumerantName(api, uint32_t(slot), parameter.group) : nullptr)
        out += name;
    else if (meaning == Meaning::Enum && slot >= 0x100)
        appendHex(out, slot);
    else
        appendNumber(out, parameter.type, slot);
}

void appendByteCount(std::string& out, size_t size) {
    out += '<';
    appendChars(out, size);
    out += size == 1 ? " byte>" : " bytes>";
}

}  // namespace

void appendQuoted(std::string& out, std::string_view text) {
    out += '"';
    for (const char letter : text) {
        const auto code = static_cast<unsigned char>(letter);
        if (const size_t known = std::string_view("\"\\\n\r\t").find(letter); known != std::string_view::npos)
            out += {'\\', "\"\\nrt"[known]};
        else if (code < 0x20 || code == 0x7f)
            out += {'\\', 'x', "01234567"[code >> 4], "0123456789abcdef"[code & 15]};
        else
            out += letter;
    }
    out += '"';
}

CallPrinter::CallPrinter(storage::CaptureFile& file) : reader_(file) {
    for (auto rows = file.database().prepare("SELECT call, kind || ': ' || text FROM call_notes"); rows.step();) {
        std::string& note = notes_[rows.get<uint64_t>(0)];
        note += (note.empty() ? "" : "; ") + rows.get<std::string>(1);
    }
    auto rows = file.database().prepare(
        "SELECT process, kind, name, call, label FROM resources WHERE (process, kind, name) IN"
        " (SELECT process, kind, name FROM resources WHERE label IS NOT NULL)");
    while (rows.step())
        labels_[{rows.get<uint32_t>(0), rows.get<std::string>(1), rows.get<uint64_t>(2)}][rows.get<uint64_t>(3)] =
            rows.get<std::string>(4);
}

std::string_view CallPrinter::noteOn(uint64_t call) const {
    const auto note = notes_.find(call);
    return note == notes_.end() ? std::string_view() : note->second;
}

void CallPrinter::appendLabel(std::string& out, const replay::RecordedCall& call, Meaning kind, uint64_t name) const {
    const char* kindName = labels_.empty() ? nullptr : api::objectKindName(kind);
    const auto objects = kindName ? labels_.find({reader_.processOf(call), kindName, name}) : labels_.end();
    if (objects == labels_.end()) return;
    const auto later = objects->second.upper_bound(call.number);
    if (later == objects->second.begin() || std::prev(later)->second.empty()) return;
    out += ' ';
    appendQuoted(out, std::prev(later)->second);
}

void CallPrinter::appendPointee(std::string& out, const replay::RecordedCall& call, const api::Parameter& parameter,
                                api::Attachment attachment) {
    if (attachment.has(api::kNullItem)) return void(out += "NULL");
    const bool text = parameter.type == Scalar::Char || parameter.extent == api::Extent::TextList;
    if (text && attachment.size() <= storage::kLargestPacked) {
        const std::string_view whole = api::asText(reader_.data(attachment, spare_));
        appendQuoted(out, whole.substr(0, kShownCharacters));
        if (whole.size() > kShownCharacters) out += "...";
        return;
    }
    const api::Bytes data = attachment.inlineData();
    const bool untyped = parameter.type == Scalar::Void || attachment.has(api::kListItem);
    // A small untyped value, such as a kernel's argument, is more use as a number than as a size.
    if (untyped && (data.size() == 4 || data.size() == 8) && call.function->api == api::Api::Cl) {
        out += '&';
        return appendHex(out, api::loadSlot(data.size() == 4 ? Scalar::U32 : Scalar::U64, data.data()));
    }
    if (untyped || text || attachment.has(api::kInPieces)) return appendByteCount(out, attachment.size());
    const size_t size = api::sizeOf(parameter.type), count = data.size() / size;
    out += '{';
    for (size_t i = 0; i < std::min(count, kShownElements); ++i) {
        if (i) out += ", ";
        const bool key = parameter.extent == api::Extent::Attributes && i % 2 == 0;
        appendValue(out, call.function->api, parameter, key ? Meaning::Enum : parameter.meaning,
                    api::loadSlot(parameter.type, &data[i * size]));
    }
    out += count > kShownElements ? ", ...}" : "}";
}

void CallPrinter::appendArgument(std::string& out, const replay::RecordedCall& call, size_t index) {
    const api::Parameter& parameter = call.function->first[index];
    if (parameter.passing == api::Passing::Value) {
        appendValue(out, call.function->api, parameter, parameter.meaning, call.at(index));
        return appendLabel(out, call, parameter.meaning, call.at(index));
    }
    size_t items = 0;
    for (const api::Attachment& attachment : call.record.attachments()) {
        if (attachment.parameter() != index || (attachment.size() == 0 && attachment.has(api::kInPlace))) continue;
        if (!attachment.has(api::kListItem)) return appendPointee(out, call, parameter, attachment);
        out += items == 0 ? "{" : items <= kShownElements ? ", " : "";
        if (items < kShownElements) appendPointee(out, call, parameter, attachment);
        if (items++ == kShownElements) out += "...";
    }
    items ? void(out += '}') : appendNumber(out, Scalar::Address, call.at(index));
}

void CallPrinter::append(std::string& out, const replay::RecordedCall& call) {
    out += reader_.functionName(call);
    out += '(';
    const size_t arity = call.record.header().slots - 1;
    for (size_t index = 0; index < arity; ++index) {
        if (index) out += ", ";
        if (!call.function) {
            appendHex(out, call.at(index));
            continue;
        }
        out += call.function->first[index].name;
        out += '=';
        appendArgument(out, call, index);
    }
    out += ')';
    const bool returns = call.function && (call.function->result().type != Scalar::Void ||
                                           call.function->result().passing != api::Passing::Value);
    if (returns && !call.record.has(api::kUnfinished)) {
        out += " = ";
        appendArgument(out, call, arity);
    }
    if (const std::string_view note = noteOn(call.number); !note.empty()) (out += "  // ") += note;
}

std::string CallPrinter::line(storage::CallId call) {
    std::string text;
    reader_.seek(uint64_t(call));
    if (const auto found = reader_.next()) append(text, *found);
    return text;
}

}  // namespace gpuscope::inspect
