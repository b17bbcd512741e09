#include "vgpu/debug/expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "decode/text.h"
#include "vgpu/debug/operators.h"

namespace gpuscope::vgpu {
namespace {

using namespace decode::text;
using debug::Kind;
using debug::Type;

constexpr size_t kLongestExpression = 1000;
constexpr Type kNumber{Kind::Unsigned};

struct Operator {
    std::string_view name;
    int precedence;
};

// The longer before those that they start with.
constexpr Operator kOperators[] = {{"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<=", 7}, {">=", 7},
                                   {"<<", 8}, {">>", 8}, {"|", 3},  {"^", 4},  {"&", 5},  {"<", 7},
                                   {">", 7},  {"+", 9},  {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}};

const Wave& waveOf(const Scope& scope) { return scope.group.waves()[scope.wave]; }

Expression scalarRegisters(unsigned first, unsigned count) {
    return {{Kind::Raw, uint8_t(4 * count)},
            [=](const Scope& scope) { return count == 2 ? waveOf(scope).pair(first) : waveOf(scope).sgprs[first]; }};
}

class Parser {
public:
    Parser(std::string_view text, const Names& names) : rest_(text), names_(names) {}

    Expression whole() {
        Expression expression = binary(0);
        if (!trim(rest_).empty()) fail("an operator");
        expression.namesItem = namesItem_;
        return expression;
    }

private:
    [[noreturn]] void fail(std::string_view expected) const {
        const std::string_view rest = trim(rest_);
        throw std::runtime_error(
            fmt::format("expected {} {}", expected, rest.empty() ? "at the end" : fmt::format("before '{}'", rest)));
    }

    bool take(std::string_view token) { return consume(rest_ = trim(rest_), token); }

    void expect(std::string_view token) {
        if (!take(token)) fail(fmt::format("'{}'", token));
    }

    std::string_view takeWord() {
        rest_ = trim(rest_);
        const std::string_view word =
            rest_.substr(0, size_t(std::ranges::find_if_not(rest_, isWordCharacter) - rest_.begin()));
        rest_.remove_prefix(word.size());
        return word;
    }

    Expression binary(int weakest) {
        for (Expression left = unary();;) {
            rest_ = trim(rest_);
            const Operator* next =
                std::ranges::find_if(kOperators, [&](auto& each) { return rest_.starts_with(each.name); });
            if (next == std::end(kOperators) || next->precedence <= weakest) return left;
            take(next->name);
            left = applyBinary(next->name, std::move(left), binary(next->precedence));
        }
    }

    std::optional<Type> takeCast() {
        const std::string_view start = rest_;
        if (take("(")) {
            std::string_view word = takeWord();
            const bool isLocal = isAnyOf(word, {"local", "__local"});
            if (isLocal || isAnyOf(word, {"global", "__global"})) word = takeWord();
            if (std::optional<Type> type = debug::typeNamed(word)) {
                type->isPointer = take("*");
                type->space = isLocal ? debug::Space::Lds : debug::Space::Global;
                expect(")");
                return type;
            }
        }
        rest_ = start;
        return std::nullopt;
    }

    Expression unary() {
        for (const std::string_view name : {"-", "!", "~", "*", "&"})
            if (take(name)) return applyUnary(name[0], unary());
        if (const std::optional<Type> type = takeCast()) return castTo(*type, unary());
        for (Expression value = primary();;) {
            if (take("[")) {
                Expression index = binary(0);
                expect("]");
                value = dereference(value.type.isPointer ? applyBinary("+", value, std::move(index)) : value);
            } else if (take(".")) {
                value = componentOf(value, takeComponent());
            } else {
                return value;
            }
        }
    }

    unsigned takeComponent() {
        std::string_view word = takeWord();
        const size_t index = std::string_view(consume(word, "s") ? "0123456789abcdef" : "xyzw").find(word);
        if (word.size() != 1 || index == word.npos) throw std::runtime_error("a component is x, y, z, w, or s0 to sf");
        return unsigned(index);
    }

    Expression primary() {
        if (take("(")) {
            Expression inner = binary(0);
            expect(")");
            return inner;
        }
        if (!rest_.empty() && (isDigit(rest_[0]) || rest_[0] == '.')) return literal();
        if (!take("$"))
            if (const debug::Symbol* symbol = takeSymbol()) return constantOf(symbol->type, symbol->bits);
        const std::string_view word = takeWord();
        if (word.empty()) fail("a value");
        if (std::optional<Expression> known = registerNamed(word)) return *known;
        if (std::optional<Expression> known = itemNumberNamed(word)) return *known;
        if (word == "lds") return constantOf({.isPointer = true, .space = debug::Space::Lds}, 0);
        throw std::runtime_error(fmt::format(
            "there is no register, argument or buffer '{}'; the source's own variables have no known place", word));
    }

    // Zero is signed, so that a register beside it is too.
    Expression literal() {
        double number = 0;
        const char* end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number).ptr;
        const std::string_view digits(rest_.data(), end);
        Expression value;
        if (containsAny(digits, {".", "e", "E"})) {
            rest_.remove_prefix(digits.size());
            consume(rest_, "f");
            value = constantOf({Kind::Float, 8}, std::bit_cast<uint64_t>(number));
        } else if (const std::optional<int64_t> whole = takeNumber(rest_)) {
            value = constantOf({*whole ? Kind::Unsigned : Kind::Signed, 8}, uint64_t(*whole));
        } else {
            fail("a number of at most 64 bits");
        }
        value.isLiteral = true;
        return value;
    }

    // The longest, since a name may be "lights[2].colour.x" or "buffer:1".
    const debug::Symbol* takeSymbol() {
        const debug::Symbol* found = nullptr;
        for (const debug::Symbol& symbol : names_.symbols) {
            const size_t size = symbol.name.size();
            if (rest_.starts_with(symbol.name) && size > (found ? found->name.size() : 0) &&
                (rest_.size() == size || !isWordCharacter(rest_[size])))
                found = &symbol;
        }
        if (found) rest_.remove_prefix(found->name.size());
        return found;
    }

    std::optional<Expression> registerNamed(std::string_view word) {
        namespace sgpr = decode::sgpr;
        if (word == "pc") return Expression{{Kind::Raw, 8}, [](const Scope& scope) { return waveOf(scope).pc; }};
        for (const auto& [name, first] : sgpr::kPairs)
            if (word == name) return scalarRegisters(first, 2);
        for (uint16_t index = 0; index < sgpr::kCount; ++index)
            if (word == decode::scalarRegisterName(index)) return scalarRegisters(index, 1);

        const bool isVector = consume(word, "v");
        std::optional<int64_t> first, last;
        if (word == (isVector ? "" : "s") && take("[")) {
            first = takeNumber(rest_);
            last = take(":") ? takeNumber(rest_) : first;
            expect("]");
        } else if (!isVector || !(first = last = takeNumber(word)) || !word.empty()) {
            return std::nullopt;
        }
        const int64_t end = isVector ? kVgprCount : sgpr::kGeneralCount;
        if (!first || !last || *first < 0 || *last >= end || (last != first && *last - 1 != *first))
            throw std::runtime_error(
                fmt::format("name one register or a pair, of 0 to {}, as in v2 or s[4:5]", end - 1));
        const auto count = unsigned(*last - *first + 1);
        return isVector ? vectorRegisters(unsigned(*first), count) : scalarRegisters(unsigned(*first), count);
    }

    // v3[17] is that lane's.
    Expression vectorRegisters(unsigned first, unsigned count) {
        Expression::Evaluate lane = [](const Scope& scope) { return scope.lane; };
        if (take("[")) {
            lane = castTo({Kind::Unsigned, 8}, binary(0)).bits;
            expect("]");
        }
        return {{Kind::Raw, uint8_t(4 * count)}, [=](const Scope& scope) {
                    const uint64_t at = lane(scope);
                    if (at >= kLanes) throw std::runtime_error(fmt::format("there is no lane {}", int64_t(at)));
                    if (first + count > scope.group.vgprCount())
                        throw std::runtime_error(fmt::format("the kernel has v0 to v{}", scope.group.vgprCount() - 1));
                    const auto& vgprs = waveOf(scope).vgprs;
                    return (count == 2 ? uint64_t{vgprs[first + 1][at]} << 32 : 0) | vgprs[first][at];
                }};
    }

    std::optional<Expression> itemNumberNamed(std::string_view word) {
        if (word == "active")
            return Expression{kNumber, [](const Scope& scope) { return waveOf(scope).exec() >> scope.lane & 1; }};
        if (!isAnyOf(word, {"gid", "lid", "group", "wave", "lane"})) return std::nullopt;
        namesItem_ = true;
        if (word == "wave") return Expression{kNumber, [](const Scope& scope) { return scope.wave; }};
        if (word == "lane") return Expression{kNumber, [](const Scope& scope) { return scope.lane; }};
        const unsigned axis = take(".") ? takeComponent() : 0;
        if (axis > 2) throw std::runtime_error(fmt::format("{} has x, y and z", word));
        return Expression{kNumber,
                          [axis, &names = names_, isGlobal = word == "gid", isLocal = word == "lid"](const Scope& at) {
                              return isGlobal  ? names.itemOf(at.group, at.wave, at.lane)[axis]
                                     : isLocal ? at.group.localItem(at.wave, at.lane)[axis]
                                               : at.group.id()[axis];
                          }};
    }

    std::string_view rest_;
    const Names& names_;
    bool namesItem_ = false;
};

}  // namespace

Triple Names::itemOf(const WorkGroup& group, uint32_t wave, unsigned lane) const {
    Triple item = group.globalItem(wave, lane);
    for (size_t axis = 0; axis < 3; ++axis) item[axis] += offset[axis];
    return item;
}

bool Scope::read(debug::Space space, uint64_t address, std::span<std::byte> out) const {
    if (space == debug::Space::Global) return memory.read(decode::GpuAddress{address}, out) == out.size();
    const auto lds = group.lds();
    if (address > lds.size() || out.size() > lds.size() - address) return false;
    std::ranges::copy(lds.subspan(address, out.size()), out.begin());
    return true;
}

Expression parseExpression(std::string_view text, const Names& names) {
    if (text.size() > kLongestExpression)
        throw std::runtime_error(fmt::format("an expression may have {} characters", kLongestExpression));
    return Parser(text, names).whole();
}

}  // namespace gpuscope::vgpu
