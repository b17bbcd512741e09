#include "decode/nir/indexing.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "decode/text.h"

namespace gpuscope::decode {
namespace {

using namespace text;
using enum IndexLowering;

class Finder {
public:
    explicit Finder(const NirShader& shader)
        : shader_(shader), roots_(shader.values.size()), isFixed_(shader.values.size()) {
        for (const NirVariable& variable : shader.variables) variables_.emplace(variable.name, &variable);
    }

    std::vector<IndirectAccess> find() {
        for (number_ = 0; number_ < shader_.lines.size(); ++number_) {
            const NirLine& line = shader_.lines[number_];
            if (line.kind != NirLine::Kind::Instruction) continue;
            noteFixed(line);
            followDeref(line);
            findSubscripts(line);
            findComputedOffset(line);
            noteSelect(line);
        }
        for (const auto& [index, ladder] : ladders_) {
            if (ladder.bounds.size() < 2) continue;
            accesses_.push_back({"", "", shader_.values[index].name, Selects, ladder.lines});
        }
        return std::move(accesses_);
    }

private:
    struct Ladder {
        std::set<uint64_t> bounds;
        std::vector<uint32_t> lines;
    };

    const NirVariable* variableNamed(std::string_view name) const {
        const auto found = variables_.find(name);
        return found == variables_.end() ? nullptr : found->second;
    }

    void add(std::string_view name, uint32_t index, IndexLowering lowering) {
        if (isFixed_[index]) return;
        const auto [entry, isNew] = known_.emplace(std::pair{std::string(name), lowering}, accesses_.size());
        const NirVariable* variable = variableNamed(name);
        if (isNew)
            accesses_.push_back(
                {std::string(name), variable ? variable->type : "", shader_.values[index].name, lowering});
        std::vector<uint32_t>& lines = accesses_[entry->second].lines;
        if (lines.empty() || lines.back() != number_) lines.push_back(number_);
    }

    // Offsets are often arithmetic on constants that has not been folded yet.
    void noteFixed(const NirLine& line) {
        if (line.references.empty() || !line.references[0].defines) return;
        const NirValue& result = shader_.values[line.references[0].value];
        const bool folds = result.name[0] != 'r' &&
                           isAnyOf(line.opcode, {"mov", "iadd", "imul", "amul", "ishl", "ushr"}) &&
                           std::ranges::all_of(line.sources(), [&](uint32_t source) { return isFixed_[source]; });
        isFixed_[line.references[0].value] = result.constant || folds;
    }

    void followDeref(const NirLine& line) {
        if (!line.opcode.starts_with("deref_") || line.references.empty()) return;
        std::string_view name = after(line.text, "&");
        roots_[line.references[0].value] =
            line.references.size() == 1 ? takeUntil(name, ' ') : roots_[line.references[1].value];
    }

    // What comes before the subscripts that end at `column`: the "a" of "a[2].b[".
    static std::string_view nameBefore(std::string_view text, size_t column) {
        text = text.substr(0, text.rfind('[', column));
        text.remove_prefix(text.find_last_of("( \t") + 1);
        return text.substr(0, text.find_first_of("[."));
    }

    // "&(*ssa_9)[ssa_4]", "r0[0 + ssa_4]", or in 2015 "(a[2 + ssa_4])".
    void findSubscripts(const NirLine& line) {
        for (const NirReference& reference : line.references) {
            const size_t end = reference.column + shader_.values[reference.value].name.size();
            if (line.text[end] != ']') continue;
            const bool isDeref = line.opcode.starts_with("deref_");
            const std::string_view name = isDeref ? roots_[line.references[0].value] : nameBefore(line.text, end);
            const NirVariable* variable = variableNamed(name);
            const bool inRegisters =
                variable && (variable->mode.ends_with("_temp") || variable->mode.starts_with("shader_"));
            add(name, reference.value,
                !variable && !isDeref ? RelativeAddressing
                : inRegisters         ? Pending
                                      : ComputedAddress);
        }
    }

    // The uniform that holds a load's range, where uniforms are packed by words and still named; or else the range.
    std::string nameOfUniform(const NirLine& line, uint32_t buffer) const {
        const std::optional<uint64_t> number = shader_.values[buffer].constant;
        const std::optional<int64_t> base = leadingNumber(after(line.text, "range_base="));
        const int64_t size = leadingNumber(after(line.text, " range=")).value_or(0);
        if (!number) return "";
        if (!base || size <= 0) return fmt::format("UBO {}", *number);
        for (const NirVariable& variable : shader_.variables) {
            const bool isArray =
                containsAny(variable.type, {"[", "mat"}) && !containsAny(variable.type, {"sampler", "image"});
            if (*number == 0 && variable.mode == "uniform" && variable.driverLocation == *base / 4 && isArray)
                return variable.name;
        }
        return fmt::format("UBO {}, {} bytes at {}", *number, size, *base);
    }

    void findComputedOffset(const NirLine& line) {
        const std::vector<uint32_t> sources = line.sources();
        if (sources.empty()) return;
        if (line.opcode.ends_with("_scratch")) add("", sources.back(), Scratch);
        if (line.opcode.ends_with("_reg_indirect")) add("", sources.back(), RelativeAddressing);
        if (line.opcode.starts_with("load_ubo") && sources.size() > 1)
            add(nameOfUniform(line, sources[0]), sources[1], ComputedAddress);
        if (isAnyOf(line.opcode, {"load_uniform", "load_uniform_indirect"})) add("", sources[0], ComputedAddress);
    }

    // Selects on comparisons of one value with several constants are what is left of an indexed array.
    void noteSelect(const NirLine& line) {
        const std::vector<uint32_t> sources = line.sources();
        if (!line.opcode.ends_with("csel") || sources.empty() || shader_.values[sources[0]].definitions.empty()) return;
        const NirLine& test = shader_.lines[shader_.values[sources[0]].definitions[0]];
        const std::vector<uint32_t> compared = test.sources();
        if (!startsWithAny(test.opcode, {"ilt", "ige", "ieq", "ult", "uge"}) || compared.size() != 2) return;
        const bool constantFirst = shader_.values[compared[0]].constant.has_value();
        const std::optional<uint64_t> bound = shader_.values[compared[!constantFirst]].constant;
        constexpr uint64_t kLongestArray = 256;
        if (!bound || *bound > kLongestArray) return;
        Ladder& ladder = ladders_[compared[constantFirst]];
        ladder.bounds.insert(*bound);
        ladder.lines.push_back(number_);
    }

    const NirShader& shader_;
    std::vector<std::string_view> roots_;  // The variable that each deref starts from.
    std::vector<bool> isFixed_;
    std::map<std::string_view, const NirVariable*> variables_;
    std::map<std::pair<std::string, IndexLowering>, size_t> known_;
    std::map<uint32_t, Ladder> ladders_;
    std::vector<IndirectAccess> accesses_;
    uint32_t number_ = 0;
};

bool addressesRelatively(const Instruction& instruction) {
    return std::ranges::any_of(instruction.operands,
                               [](const Operand& operand) { return operand.relative && operand.isRegister(); });
}

}  // namespace

std::vector<IndirectAccess> findIndirectAccesses(const NirShader& shader) { return Finder(shader).find(); }

void inferLowering(std::span<IndirectAccess> accesses, const NirShader* compiled, const Program* program,
                   bool hasScratch) {
    const std::vector<IndirectAccess> later =
        compiled ? findIndirectAccesses(*compiled) : std::vector<IndirectAccess>{};
    const auto laterHas = [&](IndexLowering how) {
        return std::ranges::count(later, how, &IndirectAccess::lowering) > 0;
    };
    IndexLowering inCode = Pending;
    if (program)
        inCode = std::ranges::any_of(program->instructions, addressesRelatively) ? RelativeAddressing
                 : hasScratch                                                    ? Scratch
                                                                                 : Selects;
    for (IndirectAccess& access : accesses) {
        if (access.lowering != Pending) continue;
        const bool remains = !compiled || std::ranges::any_of(later, [&](const IndirectAccess& other) {
            return other.lowering == Pending && (other.variable == access.variable || other.type == access.type);
        });
        if (remains) {
            access.lowering = inCode;
        } else if (laterHas(Scratch) || laterHas(RelativeAddressing)) {
            access.lowering = laterHas(Scratch) ? Scratch : RelativeAddressing;
        } else if (laterHas(Selects)) {
            access.lowering = Selects;
        }
    }
}

std::string_view nameOf(IndexLowering lowering) {
    constexpr std::string_view kNames[] = {"not known", "selects", "relative addressing", "scratch",
                                           "computed address"};
    return kNames[size_t(lowering)];
}

}  // namespace gpuscope::decode
