// Mesa's objects carry no list of arguments, so it is read from each kernel's line in the LLVM IR. Every argument is
// laid out at its type's natural alignment.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>

#include "decode/binary/argument_types.h"
#include "decode/binary/code_object.h"
#include "decode/text.h"

namespace gpuscope::decode {
namespace {

using namespace text;
using Kind = KernelArgument::Kind;

// The items of the list that `text` starts inside, up to its closing bracket.
std::vector<std::string_view> itemsOf(std::string_view text) {
    std::vector<std::string_view> items;
    int depth = 0;
    for (size_t i = 0, begin = 0; i < text.size() && depth >= 0; ++i) {
        depth += contains("([{<", text.substr(i, 1)) - contains(")]}>", text.substr(i, 1));
        if (depth >= 0 && (depth > 0 || text[i] != ',')) continue;
        if (i > begin) items.push_back(trim(text.substr(begin, i - begin)));
        begin = i + 1;
    }
    return items;
}

struct Layout {
    uint32_t size = 0;
    uint32_t alignment = 1;

    // Returns the member's offset.
    uint32_t append(Layout member) {
        const uint32_t offset = (size + member.alignment - 1) / member.alignment * member.alignment;
        size = offset + member.size;
        alignment = std::max(alignment, member.alignment);
        return offset;
    }
};

class Module {
public:
    Module(std::string_view text, bool isVliw) : isVliw_(isVliw) {
        for (std::string_view line : split(text, '\n')) {
            if (line.starts_with("define ") && contains(line, "amdgpu_kernel")) {
                std::string_view name = after(line, "@");
                definitions_[takeUntil(name, '(')] = line;
            } else if (line[0] == '%' || line[0] == '!') {
                definitions_.emplace(line.substr(0, line.find(' ')), after(line, " = "));
            }
        }
    }

    std::vector<std::string> baseTypes(std::string_view kernel) const {
        std::vector<std::string> names;
        for (std::string_view type : metadata(definitionOf(kernel), "!kernel_arg_base_type ")) {
            type = after(type, "\"");
            std::string& name = names.emplace_back(type.substr(0, type.find_first_of(" *\"")));
            if (const auto count = leadingNumber(after(type, "ext_vector_type("))) name += std::to_string(*count);
        }
        return names;
    }

    void describe(Kernel& kernel) const {
        const std::string_view line = definitionOf(kernel.name);
        const std::vector<std::string_view> types = metadata(line, "!kernel_arg_type ");
        // R600's arguments follow nine words on the launch's size.
        const uint32_t first = isVliw_ ? 36 : 0;
        Layout block;
        std::vector<KernelArgument>& list = kernel.arguments.list;
        for (std::string_view parameter : itemsOf(after(after(line, "@"), "("))) {
            KernelArgument argument{nameOf(parameter, list.size())};
            std::string_view type = list.size() < types.size() ? after(types[list.size()], "\"") : "";
            argument.type = takeUntil(type, '"');
            const bool byReference = containsAny(parameter, {"byref(", "byval("});
            const Layout layout = layoutOf(byReference ? after(after(parameter, " by"), "(") : parameter, 0);
            argument.kind = byReference ? Kind::Value : kindOf(parameter, argument.type);
            argument.offset = first + block.append(layout);
            argument.size = layout.size;
            list.push_back(std::move(argument));
        }
        for (std::string_view side : metadata(line, "!reqd_work_group_size ")) {
            if (!kernel.allocation) return;
            uint32_t& items = kernel.allocation->groupItems;
            items = std::max(1u, items) * uint32_t(leadingNumber(after(side, " ")).value_or(1));
        }
    }

private:
    std::string_view definitionOf(std::string_view name) const {
        const auto found = definitions_.find(name);
        return found == definitions_.end() ? "" : found->second;
    }

    std::vector<std::string_view> metadata(std::string_view line, std::string_view key) const {
        std::string_view node = after(line, key);
        return itemsOf(after(definitionOf(takeUntil(node, ' ')), "{"));
    }

    static std::string nameOf(std::string_view parameter, size_t index) {
        std::string_view name = parameter.substr(parameter.rfind(' ') + 1);
        if (!consume(name, "%") || name.empty() || isDigit(name[0])) return fmt::format("arg{}", index);
        return std::string(takeUntil(name, '.'));
    }

    static Kind kindOf(std::string_view parameter, std::string_view type) {
        if (type.starts_with("image") && !type.ends_with('*')) return Kind::Image;
        if (type == "sampler_t") return Kind::Sampler;
        if (contains(parameter, "addrspace(3)")) return Kind::LocalPointer;
        if (contains(parameter, "addrspace(4)")) return Kind::ConstantPointer;
        return contains(parameter, "addrspace(") ? Kind::GlobalPointer : Kind::Value;
    }

    Layout layoutOf(std::string_view type, int depth) const {
        constexpr int kDeepest = 16;
        if (depth > kDeepest) return {};
        const bool isPacked = consume(type, "<{");
        if (isPacked || consume(type, "{")) {
            Layout layout;
            for (std::string_view item : itemsOf(type)) {
                const Layout member = layoutOf(item, depth + 1);
                layout.append({member.size, isPacked ? 1 : member.alignment});
            }
            layout.append({0, layout.alignment});
            return layout;
        }
        if (const size_t space = type.find(" addrspace("); space != type.npos) {
            const uint32_t size = isVliw_ || type.substr(space).starts_with(" addrspace(3)") ? 4 : 8;
            return {size, size};
        }
        if (const bool isVector = consume(type, "<"); isVector || consume(type, "[")) {
            const auto count = uint32_t(takeNumber(type).value_or(0));
            const Layout element = layoutOf(after(type, "x "), depth + 1);
            const uint32_t vectorSize = std::bit_ceil(std::min(count * element.size, 1u << 16));
            return isVector ? Layout{vectorSize, vectorSize} : Layout{count * element.size, element.alignment};
        }
        type = type.substr(0, type.find_first_of(" )]>"));
        if (type.starts_with('%')) return layoutOf(after(definitionOf(type), "type "), depth + 1);
        const uint32_t size = isAnyOf(type, {"i64", "double", "ptr"}) ? 8
                              : isAnyOf(type, {"i32", "float"})       ? 4
                              : isAnyOf(type, {"i16", "half"})        ? 2
                                                                      : 1;
        return {size, size};
    }

    bool isVliw_;
    std::map<std::string_view, std::string_view> definitions_;  // Kernels, types and metadata nodes, by name.
};

}  // namespace

void addSignatures(CodeObject& object, std::string_view llvmIr) {
    const Module module(llvmIr, contains(llvmIr, "target triple = \"r600"));
    for (Kernel& kernel : object.kernels) module.describe(kernel);
}

std::vector<std::string> argumentBaseTypes(std::string_view llvmIr, std::string_view kernel) {
    return Module(llvmIr, false).baseTypes(kernel);
}

std::string_view functionOfLlvmIr(std::string_view llvmIr, std::string_view name) {
    const std::string call = fmt::format("@{}(", name);
    for (size_t at = 0; (at = llvmIr.find("\ndefine ", at)) != llvmIr.npos;) {
        const std::string_view rest = llvmIr.substr(++at);
        if (contains(rest.substr(0, rest.find('\n')), call)) return rest.substr(0, rest.find("\n}") + 2);
    }
    return {};
}

}  // namespace gpuscope::decode
