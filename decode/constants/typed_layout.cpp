#include "decode/constants/typed_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <stdexcept>

#include "decode/align.h"
#include "decode/text.h"

namespace gpuscope::decode {
namespace {

constexpr uint64_t kMaxBytes = 16 << 20;
constexpr size_t kMaxMembers = 65536;
constexpr size_t kMaxNameLength = 1024;

// Vec4 starts every vector on a 16-byte slot, as r600's default block does.
enum class Rules : uint8_t { Std140, Std430, Scalar, OpenCl, Vec4 };
constexpr std::string_view kRuleNames[] = {"std140", "std430", "scalar", "opencl", "vec4"};

struct ScalarType {
    std::string_view name;
    std::string_view glslPrefix;  // Of "vec" and "mat"; "-" where there is none.
    ScalarKind kind;
    uint32_t bytes;
};

using enum ScalarKind;
constexpr ScalarType kScalars[] = {
    {"float", "", Float, 4},        {"double", "d", Float, 8},      {"half", "f16", Float, 2},
    {"int", "i", Signed, 4},        {"uint", "u", Unsigned, 4},     {"bool", "b", Boolean, 4},
    {"long", "i64", Signed, 8},     {"ulong", "u64", Unsigned, 8},  {"short", "i16", Signed, 2},
    {"ushort", "u16", Unsigned, 2}, {"char", "i8", Signed, 1},      {"uchar", "u8", Unsigned, 1},
    {"int64_t", "-", Signed, 8},    {"uint64_t", "-", Unsigned, 8}, {"int32_t", "-", Signed, 4},
    {"uint32_t", "-", Unsigned, 4}, {"int16_t", "-", Signed, 2},    {"uint16_t", "-", Unsigned, 2},
    {"int8_t", "-", Signed, 1},     {"uint8_t", "-", Unsigned, 1},  {"float16_t", "-", Float, 2},
    {"pointer", "-", Pointer, 8},   {"pointer32", "-", Pointer, 4},
};

// "float", "uchar16", "ivec3" or "dmat2x4".
std::optional<Member> plainType(std::string_view name) {
    for (const ScalarType& scalar : kScalars) {
        Member member{.type = std::string(name), .kind = scalar.kind, .componentBytes = scalar.bytes};
        if (name == scalar.name) return member;
        std::string_view rest = name;
        const bool isGlsl = !text::consume(rest, scalar.name) && text::consume(rest, scalar.glslPrefix);
        if (isGlsl && text::consume(rest, "mat")) {
            if (rest.size() != 1 && (rest.size() != 3 || rest[1] != 'x')) continue;
            member.columns = uint32_t(rest.front() - '0');
            member.rows = uint32_t(rest.back() - '0');
            if (std::min(member.rows, member.columns) >= 2 && std::max(member.rows, member.columns) <= 4) return member;
        } else if ((!isGlsl || text::consume(rest, "vec")) && text::isAnyOf(rest, {"2", "3", "4", "8", "16"})) {
            member.rows = uint32_t(*text::leadingNumber(rest));
            return member;
        }
    }
    return std::nullopt;
}

// A type laid out from offset 0. The name of each member is what follows the variable's: "", or ".at".
struct Type {
    std::vector<Member> members;
    uint64_t size = 0;
    uint64_t alignment = 1;
};

class Parser {
public:
    explicit Parser(std::string_view source) : rest_(source) {
        text::consume(rest_, text::kByteOrderMark);
        advance();
    }

    std::vector<Member> parse() {
        // "vec4" names the rules only where it cannot be a declaration's type.
        const auto named = std::ranges::find(kRuleNames, token_);
        if (named != std::end(kRuleNames) && (token_ != "vec4" || text::trim(rest_).starts_with(';'))) {
            rules_ = Rules(named - kRuleNames);
            advance();
        }
        Type all = body("");
        if (all.members.empty()) fail("the layout declares nothing");
        for (Member& member : all.members) member.name.erase(0, 1);
        return std::move(all.members);
    }

private:
    [[noreturn]] void fail(std::string_view what) const {
        throw std::runtime_error(fmt::format("layout, line {}: {}", line_, what));
    }

    void skip(size_t count) {
        count = std::min(count, rest_.size());
        line_ += size_t(std::ranges::count(rest_.substr(0, count), '\n'));
        rest_.remove_prefix(count);
    }

    void advance() {
        while (true) {
            skip(rest_.find_first_not_of(" \t\r\n"));
            if (rest_.starts_with("/*")) {
                skip(std::min(rest_.find("*/"), rest_.size()) + 2);
            } else if (rest_.starts_with("//") || rest_.starts_with('#')) {
                skip(rest_.find('\n'));
            } else {
                break;
            }
        }
        size_t end = 0;
        while (end < rest_.size() && text::isWordCharacter(rest_[end])) ++end;
        token_ = rest_.substr(0, std::max<size_t>(end, 1));
        rest_.remove_prefix(token_.size());
    }

    bool take(std::string_view wanted) {
        if (token_ != wanted) return false;
        advance();
        return true;
    }

    [[noreturn]] void expected(std::string_view what) const {
        fail(token_.empty() ? fmt::format("expected {} before the end", what)
                            : fmt::format("expected {}, not '{:.40}'", what, token_));
    }

    std::string_view name(std::string_view what) {
        const std::string_view found = token_;
        if (found.empty() || !text::isWordCharacter(found[0]) || text::isDigit(found[0])) expected(what);
        advance();
        return found;
    }

    uint64_t number(std::string_view what) {
        std::string_view digits = token_;
        const auto value = text::takeNumber(digits);
        if (!value || !digits.empty() || uint64_t(*value) > kMaxBytes) expected(what);
        advance();
        return uint64_t(*value);
    }

    bool roundsToSlots() const { return rules_ == Rules::Std140 || rules_ == Rules::Vec4; }

    Type layOut(Member member) const {
        const bool matrix = member.columns > 1, byRows = matrix && member.rowMajor;
        const uint64_t length = byRows ? member.columns : member.rows;
        const uint64_t padded = std::bit_ceil(length) * member.componentBytes;
        Type type{.size = rules_ == Rules::OpenCl ? padded : length * member.componentBytes,
                  .alignment = rules_ == Rules::Scalar ? member.componentBytes : padded};
        if (rules_ == Rules::Vec4 || (matrix && roundsToSlots())) type.alignment = alignUp(type.alignment, 16);
        if (matrix) {
            member.matrixStride = uint32_t(alignUp(type.size, type.alignment));
            type.size = uint64_t{member.matrixStride} * (byRows ? member.rows : member.columns);
        }
        type.members.push_back(std::move(member));
        return type;
    }

    void append(Type& whole, const Type& part, std::string_view prefix, uint64_t offset) {
        whole.size = std::max(whole.size, offset + part.size);
        membersMade_ += part.members.size();
        if (whole.size > kMaxBytes || membersMade_ > 8 * kMaxMembers || whole.members.size() >= kMaxMembers) {
            fail(fmt::format("the layout passes the limit of {} MiB or {} members", kMaxBytes >> 20, kMaxMembers));
        }
        for (Member member : part.members) {
            member.name.insert(0, prefix);
            if (member.name.size() > kMaxNameLength) fail("a member's name is too long");
            member.offset += uint32_t(offset);
            whole.members.push_back(std::move(member));
        }
    }

    Type arrayOf(const Type& element, uint64_t count) {
        Type array{.alignment = roundsToSlots() ? alignUp(element.alignment, 16) : element.alignment};
        const uint64_t stride = alignUp(element.size, array.alignment);
        if (element.members.size() == 1 && element.members[0].name.empty() && !element.members[0].isArray) {
            array.members = element.members;
            array.members[0].isArray = true;
            array.members[0].count = uint32_t(count);
            array.members[0].arrayStride = uint32_t(stride);
        } else {
            for (uint64_t index = 0; index < count; ++index)
                append(array, element, fmt::format("[{}]", index), index * stride);
        }
        array.size = count * stride;
        return array;
    }

    Type structure() {
        const std::string_view tag = name("the struct's name");
        if (take("{")) {
            if (++depth_ > 16) fail("structs are nested too deeply");
            Type type = body("}");
            --depth_;
            if (type.members.empty()) fail(fmt::format("struct {:.40} is empty", tag));
            if (roundsToSlots()) type.alignment = alignUp(type.alignment, 16);
            type.size = alignUp(type.size, type.alignment);
            structs_[tag] = std::move(type);
        }
        return namedType(tag, false);
    }

    Type namedType(std::string_view typeName, bool rowMajor) const {
        if (const auto found = structs_.find(typeName); found != structs_.end()) return found->second;
        auto member = plainType(typeName);
        if (!member) fail(fmt::format("unknown type '{:.40}'", typeName));
        member->rowMajor = rowMajor;
        return layOut(std::move(*member));
    }

    void declarator(Type& whole, Type type, uint64_t& next) {
        if (take("*")) type = layOut(*plainType("pointer"));
        const std::string_view variable = name("a name");
        std::vector<uint64_t> counts;
        while (take("[")) {
            counts.insert(counts.begin(), number("an array's length"));
            if (counts[0] == 0 || counts.size() > 8) fail("an array needs 1 to 8 lengths of at least 1");
            if (!take("]")) expected("]");
        }
        for (const uint64_t count : counts) type = arrayOf(type, count);
        const uint64_t offset = take("@") ? number("a byte offset") : alignUp(next, type.alignment);
        append(whole, type, fmt::format(".{}", variable), offset);
        whole.alignment = std::max(whole.alignment, type.alignment);
        next = offset + type.size;
    }

    // In a kernel's parameter list, a comma is followed by the next type and not by another name.
    bool startsDeclaration() const {
        const std::string_view following = text::trim(rest_);
        return token_ != "*" && !following.empty() && (text::isWordCharacter(following[0]) || following[0] == '*');
    }

    Type body(std::string_view end) {
        Type whole;
        uint64_t next = 0;
        while (!take(end)) {
            if (take(";")) continue;
            bool rowMajor = false;
            while (text::isAnyOf(token_, {"uniform", "const", "global", "__global", "constant", "__constant", "highp",
                                          "mediump", "lowp", "row_major"})) {
                rowMajor |= token_ == "row_major";
                advance();
            }
            const bool isStruct = take("struct");
            const Type type = isStruct ? structure() : namedType(name("a type"), rowMajor);
            if (isStruct && token_ == ";") continue;
            do {
                declarator(whole, type, next);
            } while (take(",") && !startsDeclaration());
        }
        return whole;
    }

    std::string_view rest_;
    std::string_view token_;
    size_t line_ = 1;
    size_t depth_ = 0;
    size_t membersMade_ = 0;
    Rules rules_ = Rules::Std430;
    std::map<std::string_view, Type> structs_;
};

}  // namespace

std::vector<Member> parseLayout(std::string_view text) { return Parser(text).parse(); }

}  // namespace gpuscope::decode
