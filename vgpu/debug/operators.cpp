#include "vgpu/debug/operators.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <compare>

#include "decode/text.h"

namespace gpuscope::vgpu {
namespace {

using debug::Kind;
using debug::Type;
using decode::text::isAnyOf;

constexpr Type kTruth{Kind::Unsigned};

bool is(const Expression& value, Kind kind) { return value.type.kind == kind && !value.type.isPointer; }

bool isTrue(const Expression& value, const Scope& scope) { return floatOf(value.type, value.bits(scope)) != 0; }

bool satisfies(std::string_view name, std::partial_ordering order) {
    if (name == "!=") return order != 0;
    return (order == 0 && name.ends_with('=')) || (order < 0 && name[0] == '<') || (order > 0 && name[0] == '>');
}

uint64_t integerResult(char name, uint64_t left, uint64_t right, bool isSigned) {
    switch (name) {
    case '+': return left + right;
    case '-': return left - right;
    case '*': return left * right;
    case '&': return left & right;
    case '|': return left | right;
    case '^': return left ^ right;
    case '<': return left << (right & 63);
    case '>': return isSigned ? uint64_t(int64_t(left) >> (right & 63)) : left >> (right & 63);
    default:
        if (right == 0) throw std::runtime_error("division by zero");
        if (!isSigned) return name == '/' ? left / right : left % right;
        if (int64_t(right) == -1) return name == '/' ? 0 - left : 0;  // The smallest number has no opposite.
        return uint64_t(name == '/' ? int64_t(left) / int64_t(right) : int64_t(left) % int64_t(right));
    }
}

bool compares(std::string_view name) { return isAnyOf(name, {"==", "!=", "<", "<=", ">", ">="}); }

// Integers are computed in 64 bits.
Expression onIntegers(std::string_view name, const Expression& left, const Expression& right) {
    const bool isSigned = is(left, Kind::Signed) || is(right, Kind::Signed);
    const bool isComparison = compares(name);
    return {isComparison ? kTruth : Type{isSigned || name == "-" ? Kind::Signed : Kind::Unsigned, 8},
            [=](const Scope& scope) -> uint64_t {
                const int64_t a = integerOf(left.type, left.bits(scope)), b = integerOf(right.type, right.bits(scope));
                if (!isComparison) return integerResult(name[0], uint64_t(a), uint64_t(b), isSigned);
                return satisfies(name, isSigned ? a <=> b : uint64_t(a) <=> uint64_t(b));
            }};
}

// A literal takes the precision of the other side, so that 0.1 equals the float that the kernel calls so.
Expression onFloats(std::string_view name, const Expression& left, const Expression& right) {
    const bool isComparison = compares(name);
    if (!isComparison && !isAnyOf(name, {"+", "-", "*", "/"}))
        throw std::runtime_error(fmt::format("'{}' does not take floats", name));
    const auto width = [](const Expression& each) {
        return is(each, Kind::Float) && !each.isLiteral ? each.type.bytes : 0;
    };
    const int widest = std::max(width(left), width(right));
    const Type type{Kind::Float, uint8_t(widest ? widest : 8)};
    return {isComparison ? kTruth : type,
            [=, first = castTo(type, left).bits, second = castTo(type, right).bits](const Scope& scope) -> uint64_t {
                const double a = floatOf(type, first(scope)), b = floatOf(type, second(scope));
                if (isComparison) return satisfies(name, a <=> b);
                return bitsOfFloat(type, name == "+" ? a + b : name == "-" ? a - b : name == "*" ? a * b : a / b);
            }};
}

Expression movedPointer(std::string_view name, const Expression& pointer, const Expression& distance) {
    if (is(distance, Kind::Float)) throw std::runtime_error("an index must be a whole number");
    const Expression bytes = onIntegers("*", distance, constantOf(kTruth, pointer.type.stride()));
    return {pointer.type, onIntegers(name, pointer, bytes).bits};
}

}  // namespace

bool Expression::holds(const Scope& scope) const {
    try {
        return isTrue(*this, scope);
    } catch (const std::runtime_error&) {
        return false;
    }
}

Expression constantOf(const Type& type, uint64_t bits) {
    return {type, [bits](const Scope&) { return bits; }};
}

Expression castTo(const Type& type, Expression value) {
    const Type from = value.type;
    if (!type.isPointer && type.components > 1)
        throw std::runtime_error("only a pointer can be cast to a vector's type");
    if (!type.isPointer && is(value, Kind::Raw)) {
        if (type.kind == Kind::Float && type.bytes > from.bytes)
            throw std::runtime_error("a double takes two registers, as in (double)v[2:3]");
        value.type = type;
        return value;
    }
    Expression cast{type, [=](const Scope& scope) {
                        const uint64_t bits = value.bits(scope);
                        if (type.kind == Kind::Float && !type.isPointer) return bitsOfFloat(type, floatOf(from, bits));
                        if (!is(value, Kind::Float)) return uint64_t(integerOf(from, bits));
                        const double number = floatOf(from, bits);
                        return std::abs(number) < 0x1p63 ? uint64_t(int64_t(number)) : 0;
                    }};
    if (from.isPointer && from.space == debug::Space::Lds) cast.type.space = from.space;
    return cast;
}

Expression dereference(const Expression& pointer) {
    if (!pointer.type.isPointer)
        throw std::runtime_error("only a pointer has elements; cast an address, as in *(float*)v[2:3]");
    const Type type = pointer.type;
    const auto load = [type, address = pointer.bits](const Scope& scope) {
        uint64_t bits = 0;
        const uint64_t at = address(scope);
        if (scope.read(type.space, at, std::as_writable_bytes(std::span(&bits, 1)).first(type.bytes))) return bits;
        throw std::runtime_error(
            type.space == debug::Space::Lds
                ? fmt::format("the LDS has {} bytes, and none at {:#x}", scope.group.lds().size(), at)
                : fmt::format("no buffer is at {:#x}", at));
    };
    return {{type.kind, type.bytes, type.components}, load, pointer.bits, type.space};
}

Expression addressOf(const Expression& value) {
    if (!value.address) throw std::runtime_error("only what lies in memory has an address");
    return {{value.type.kind, value.type.bytes, value.type.components, true, value.space}, value.address};
}

Expression componentOf(const Expression& vector, unsigned index) {
    if (!vector.address || index >= vector.type.components)
        throw std::runtime_error(fmt::format("a {} has no component {}", vector.type.name(), index));
    Expression first = addressOf(vector);
    first.type.components = 1;
    return dereference(movedPointer("+", first, constantOf(kTruth, index)));
}

Expression applyUnary(char name, const Expression& value) {
    switch (name) {
    case '*': return dereference(value);
    case '&': return addressOf(value);
    case '!': return {kTruth, [=](const Scope& scope) { return uint64_t{!isTrue(value, scope)}; }};
    case '~':
        if (is(value, Kind::Float) || value.type.isPointer) throw std::runtime_error("'~' takes a whole number");
        return {value.type, [=](const Scope& scope) { return ~value.bits(scope); }};
    default: {
        Expression opposite = applyBinary("*", constantOf({Kind::Signed, 8}, UINT64_MAX), value);
        opposite.isLiteral = value.isLiteral;
        return opposite;
    }
    }
}

Expression applyBinary(std::string_view name, Expression left, Expression right) {
    if (name == "&&" || name == "||") {
        return {kTruth, [=, isOr = name == "||"](const Scope& scope) {
                    return uint64_t{isTrue(left, scope) == isOr ? isOr : isTrue(right, scope)};
                }};
    }
    if (name == "+" && right.type.isPointer) std::swap(left, right);
    if (isAnyOf(name, {"+", "-"}) && left.type.isPointer && !right.type.isPointer)
        return movedPointer(name, left, right);
    if (name == "-" && left.type.isPointer)
        return onIntegers("/", onIntegers("-", left, right), constantOf(kTruth, left.type.stride()));
    for (const auto& [raw, other] : {std::pair(&left, &right), std::pair(&right, &left)}) {
        if (is(*raw, Kind::Raw) && (is(*other, Kind::Float) || is(*other, Kind::Signed)))
            raw->type.kind = other->type.kind;
    }
    return (is(left, Kind::Float) || is(right, Kind::Float) ? onFloats : onIntegers)(name, left, right);
}

}  // namespace gpuscope::vgpu
