// The forms are those of Mesa's nir_print.c in 10.5, 22.3, 25.0 and 26.1.
#include "decode/nir/nir_reader.h"

#include <algorithm>

#include "decode/text.h"

namespace gpuscope::decode {
namespace {

using namespace text;
using Kind = NirLine::Kind;

// Comments become spaces, so that columns still hold.
std::string withoutComments(std::string_view text) {
    std::string code(text);
    for (size_t at = 0; (at = code.find('/', at)) != code.npos && ++at < code.size();) {
        if (code[at] != '*' && code[at] != '/') continue;
        const size_t close = code[at] == '*' ? code.find("*/", at) : code.npos;
        const size_t end = close == code.npos ? code.size() : close + 2;
        std::fill(&code[at - 1], code.data() + end, ' ');
    }
    return code;
}

size_t wordLength(std::string_view text) {
    return size_t(std::ranges::find_if_not(text, isWordCharacter) - text.begin());
}

// Of the value's name that the text starts with, or 0.
size_t valueNameLength(std::string_view text) {
    std::string_view rest = text;
    if (!consume(rest, "ssa_") && !consume(rest, "%") && !consume(rest, "r") && !consume(rest, "gr")) return 0;
    const std::string_view number = rest.substr(0, wordLength(rest));
    return !number.empty() && std::ranges::all_of(number, isDigit) ? text.size() - rest.size() + number.size() : 0;
}

std::optional<uint32_t> numberAt(const std::vector<std::string_view>& parts, size_t index) {
    const std::optional<int64_t> number = index < parts.size() ? leadingNumber(parts[index]) : std::nullopt;
    return number ? std::optional(uint32_t(*number)) : std::nullopt;
}

}  // namespace

Kind NirReader::add(std::string_view text) {
    NirLine line{.text = std::string(text.substr(0, text.find_last_not_of(" \t\r") + 1))};
    line.kind = classify(trim(text), line);
    return shader_.lines.emplace_back(std::move(line)).kind;
}

NirShader NirReader::finish() {
    while (!shader_.lines.empty() && shader_.lines.back().kind == Kind::Blank) shader_.lines.pop_back();
    return std::move(shader_);
}

Kind NirReader::classify(std::string_view text, NirLine& line) {
    if (text.empty()) return Kind::Blank;
    if (consume(text, "decl_var ")) return readVariable(text), Kind::Declaration;
    if (consume(text, "decl_reg ")) {
        readReferences(line, 0);
        if (line.references.empty()) return Kind::Unknown;
        NirValue& declared = shader_.values[line.references.back().value];
        declared.uses.clear();
        readShape(text, declared);
        line.references.back().defines = true;
        return Kind::Declaration;
    }
    if (text.starts_with("decl_overload")) shader_.dialect = NirDialect::Early;
    if (startsWithAny(text, {"decl_function", "decl_overload", "preamble "})) return Kind::Declaration;
    if (consume(text, "block ") || consume(text, "con block ") || consume(text, "div block ")) {
        shader_.blocks.push_back({std::string(takeUntil(text, ':')), lineNumber()});
        return readEdges(text), Kind::Block;
    }
    if (startsWithAny(text, {"/* preds:", "/* succs:", "// "})) return readEdges(text), Kind::Comment;
    if (startsWithAny(text, {"impl ", "if ", "loop {", "}"})) {
        const std::string code = withoutComments(text);
        if (text.starts_with("impl ")) {
            hasFunction_ = true;
            values_.clear();
        }
        depth_ = std::max(0, depth_ + trim(code).ends_with('{') - text.starts_with('}'));
        line.opcode = text.substr(0, wordLength(text));
        if (line.opcode == "if") readReferences(line, 0);
        return Kind::Control;
    }
    if (readInstruction(text, line)) return Kind::Instruction;
    return depth_ == 0 && readProperty(text) ? Kind::Property : Kind::Unknown;
}

bool NirReader::readProperty(std::string_view text) {
    const size_t colon = text.find(':');
    if (colon == text.npos || !shader_.variables.empty() || !shader_.values.empty()) return false;
    const std::string name(text.substr(0, colon));
    std::string_view value = trim(text.substr(colon + 1));
    shader_.properties[name] = value;
    if (name == "shader" && consume(value, "MESA_SHADER_"))
        shader_.stage = value == "KERNEL" ? "compute" : lowerCase(value);
    return true;
}

// QUALIFIERS MODE INTERPOLATION ACCESS TYPE NAME (location, driver location, binding) = initial value
void NirReader::readVariable(std::string_view text) {
    text = text.substr(0, text.find(" = "));
    const size_t open = text.rfind(" (");
    const std::vector<std::string_view> words = split(text.substr(0, open), ' ');
    if (words.size() < 2) return;
    NirVariable variable{std::string(words.back()), depth_ > 0 ? "function_temp" : "shader_temp",
                         std::string(words[words.size() - 2])};
    for (size_t i = 0; i + 2 < words.size(); ++i) {
        if (isAnyOf(words[i], {"uniform", "ubo", "ssbo", "image", "system", "shared", "global", "constant",
                               "push_const", "shader_in", "shader_out", "shader_storage", "task_payload"}))
            variable.mode = words[i];
    }
    if (open != text.npos) {
        text.remove_prefix(open + 2);
        const std::vector<std::string_view> place = split(takeUntil(text, ')'), ',');
        if (!place.empty()) variable.location = place[0];
        variable.driverLocation = numberAt(place, 1);
        variable.binding = numberAt(place, 2);
    }
    variable.line = lineNumber();
    shader_.variables.push_back(std::move(variable));
}

void NirReader::readEdges(std::string_view text) {
    if (shader_.blocks.empty()) return;
    std::vector<std::string>* list = nullptr;
    for (std::string_view word : split(text, ' ')) {
        if (word == "preds:") list = &shader_.blocks.back().predecessors;
        if (word == "succs:") list = &shader_.blocks.back().successors;
        if (list && word[0] == 'b') list->emplace_back(takeUntil(word, ','));
    }
}

bool NirReader::readInstruction(std::string_view text, NirLine& line) {
    const std::string whole = withoutComments(line.text);
    const std::string_view code = whole;
    const bool hasNoResult = startsWithAny(text, {"intrinsic ", "@", "call ", "goto "}) ||
                             isAnyOf(trim(code), {"break", "continue", "return", "halt"});
    const size_t equals = hasNoResult ? code.npos : code.find(" = ");
    std::string_view operation = trim(code);
    if (!hasNoResult) {
        if (equals == code.npos) return false;
        const auto namesValue = [](std::string_view word) { return valueNameLength(word) > 0; };
        if (std::ranges::none_of(split(code.substr(0, equals), ' '), namesValue)) return false;
        operation = trim(code.substr(equals + 3));
    }
    if (operation.starts_with('(')) operation = trim(after(operation, ")"));  // A texture operation's type.
    consume(operation, "intrinsic ") || consume(operation, "@");
    line.opcode = operation.substr(0, wordLength(operation));
    readReferences(line, hasNoResult ? 0 : equals);
    if (hasNoResult || line.references.empty() || !line.references[0].defines) return true;

    NirValue& result = shader_.values[line.references[0].value];
    readShape(code.substr(0, line.references[0].column), result);
    if (result.name.starts_with('%')) shader_.dialect = NirDialect::Percent;
    if (result.name.starts_with("ssa_") && result.bitSize == 0) shader_.dialect = NirDialect::Early;
    if (line.opcode == "load_const" && result.name[0] != 'r') {
        const std::string_view first = after(operation, "(");
        result.constant = first.starts_with("true") ? 1 : uint64_t(leadingNumber(first).value_or(0));
    }
    return true;
}

// "vec4 32 div", "vec4" or "div 32x4".
void NirReader::readShape(std::string_view text, NirValue& value) {
    for (std::string_view word : split(text, ' ')) {
        if (word == "div" || word == "con") {
            value.divergence = word == "div" ? Divergence::Divergent : Divergence::Uniform;
        } else if (consume(word, "vec")) {
            value.components = uint8_t(leadingNumber(word).value_or(0));
        } else if (isDigit(word[0])) {
            value.bitSize = uint8_t(takeNumber(word).value_or(0));
            value.components =
                consume(word, "x") ? uint8_t(leadingNumber(word).value_or(0)) : std::max<uint8_t>(value.components, 1);
        }
    }
}

// The first name before column `definedBefore` is the result; any other there indexes it.
void NirReader::readReferences(NirLine& line, size_t definedBefore) {
    const std::string code = withoutComments(line.text);
    const bool declares = trim(code).starts_with("decl_reg");
    for (size_t at = 0; at < code.size(); ++at) {
        if (at > 0 && (isWordCharacter(code[at - 1]) || contains("&.>@", code.substr(at - 1, 1)))) continue;
        const size_t length = valueNameLength(std::string_view(code).substr(at));
        if (length == 0) continue;
        const std::string name = code.substr(at, length);
        const bool defines = at < definedBefore && line.references.empty();
        // A variable may be called r1 too, so a register must be declared or written first.
        const bool isRegister = name[0] == 'r' || name[0] == 'g';
        if (isRegister && !defines && !values_.contains(name) && !declares) continue;
        const uint32_t value = valueNamed(name);
        line.references.push_back({value, uint32_t(at), defines});
        std::vector<uint32_t>& lines = defines ? shader_.values[value].definitions : shader_.values[value].uses;
        if (lines.empty() || lines.back() != lineNumber()) lines.push_back(lineNumber());
    }
}

uint32_t NirReader::valueNamed(std::string_view name) {
    const auto [entry, isNew] = values_.emplace(name, uint32_t(shader_.values.size()));
    if (isNew) shader_.values.push_back({std::string(name)});
    return entry->second;
}

}  // namespace gpuscope::decode
