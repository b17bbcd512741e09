#include "decode/nir/isa_links.h"

#include <algorithm>
#include <array>
#include <set>

#include "decode/text.h"

namespace gpuscope::decode {
namespace {

using namespace text;

constexpr std::string_view kSample = "sample";
constexpr std::string_view kConstant = "constant load";
constexpr std::string_view kInput = "input";
constexpr std::string_view kExport = "export";
constexpr std::string_view kImageStore = "image store";
constexpr std::string_view kBufferLoad = "buffer load";
constexpr std::string_view kBufferStore = "buffer store";
constexpr std::string_view kShared = "shared memory";

// One side of a link. `slots` are the words or the targets that it touches, where it shows them.
struct Item {
    uint32_t index = 0;
    std::vector<int64_t> slots;
};

struct Sides {
    std::vector<Item> nir, isa;
};

std::vector<int64_t> run(int64_t first, int64_t count) {
    std::vector<int64_t> slots;
    for (int64_t i = 0; i < count; ++i) slots.push_back(first + i);
    return slots;
}

class Linker {
public:
    Linker(const NirShader& nir, const Program& program) : nir_(nir), program_(program) {}

    void addLine(uint32_t index) {
        const NirLine& line = nir_.lines[index];
        const std::string_view name = line.opcode;
        const auto add = [&](std::string_view what, std::vector<int64_t> slots = {}) {
            sides_[what].nir.push_back({index, std::move(slots)});
        };
        if (line.kind != NirLine::Kind::Instruction) return;
        if (isAnyOf(name, {"tex", "txb", "txl", "txd", "txf", "txf_ms", "tg4"})) return add(kSample, textureOf(line));
        if (contains(name, "image") && name.ends_with("load")) return add(kSample);
        if (contains(name, "image") && containsAny(name, {"store", "atomic"})) return add(kImageStore);
        if (name.starts_with("load_ubo")) return add(kConstant, wordsOfUniform(line));
        if (contains(line.text, "smem") && name != "load_ssbo") return;  // It loads a descriptor.
        const bool isTyped =
            name == "load_typed_buffer_amd" || (name == "load_buffer_amd" && contains(line.text, "format"));
        if (isTyped && nir_.stage == "vertex") return add(kInput);
        if (startsWithAny(name, {"load_ssbo", "load_buffer_amd", "load_global"})) return add(kBufferLoad);
        if (startsWithAny(name, {"store_ssbo", "ssbo_atomic", "store_buffer_amd", "store_global", "global_atomic"}))
            return add(kBufferStore);
        if (name == "export_amd") return add(kExport, {slotOfExport(line)});
        if (contains(name, "shared")) return add(kShared);
        if (name == "load_interpolated_input" || name == "load_input")
            return add(kInput, run(field(line, "base="), nir_.stage == "fragment"));
        if (name == "store_output") outputs_.push_back(index);
    }

    void addInstruction(uint32_t index) {
        classify(index);
        for (const Operand& operand : program_.instructions[index].operands)
            if (operand.kind == OperandKind::Scalar && operand.written)
                std::fill_n(&writers_[operand.index], operand.count, index);
    }

    void classify(uint32_t index) {
        const Instruction& instruction = program_.instructions[index];
        const Opcode& opcode = *instruction.opcode;
        const auto add = [&](std::string_view what, std::vector<int64_t> slots = {}) {
            sides_[what].isa.push_back({index, std::move(slots)});
        };
        std::vector<int64_t> constants;
        for (const Operand& operand : instruction.operands)
            if (operand.kind == OperandKind::Constant)
                constants.push_back(int64_t{operand.index} << 32 | operand.value);
        if (!constants.empty()) add(kConstant, constants);
        if (opcode.type == InstructionClass::Export) return add(kExport, run(exportTarget(instruction), 1));
        if (opcode.type == InstructionClass::Interpolation) {
            const auto slot = leadingNumber(after(instruction.text, program_.isVliw() ? "Param" : "attr"));
            return slot ? add(kInput, {*slot}) : void();
        }
        const bool loads = opcode.memory == MemoryOperation::Load || opcode.memory == MemoryOperation::Sample;
        if (opcode.memory == MemoryOperation::None || opcode.memory == MemoryOperation::Query) return;
        if (opcode.name.starts_with("s_buffer_load")) return add(kConstant, wordsOfScalarLoad(instruction));
        if (opcode.space == AddressSpace::Image) return loads ? add(kSample, textureOf(instruction)) : add(kImageStore);
        if (opcode.space == AddressSpace::Lds) return add(kShared);
        if (opcode.space != AddressSpace::Buffer && opcode.space != AddressSpace::Global &&
            opcode.space != AddressSpace::Flat)
            return;
        if (loads && nir_.stage == "vertex" && instruction.modifier("idxen")) return add(kInput);
        add(loads ? kBufferLoad : kBufferStore);
    }

    std::vector<IsaLink> link() {
        addOutputs();
        rankTextures(sides_[kSample]);
        if (!program_.isVliw()) nameBuffers(sides_[kConstant]);
        std::vector<IsaLink> links;
        for (const auto& [what, sides] : sides_) linkKind(what, sides, links);
        std::ranges::stable_sort(links, {}, &IsaLink::nirLines);
        return links;
    }

private:
    static constexpr int64_t kPosition = 1000;
    static constexpr int64_t kDepth = 2000;

    static int64_t field(const NirLine& line, std::string_view name) {
        return leadingNumber(after(line.text, name)).value_or(0);
    }

    // From the number that the instruction will encode: colours from 0, positions from 12 and parameters from 32.
    static int64_t slotOfExport(const NirLine& line) {
        const int64_t target = field(line, contains(line.text, "target=") ? "target=" : "base=");
        return target >= 32 ? target - 32 : target >= 12 ? kPosition + target - 12 : target == 8 ? kDepth : target;
    }

    // The offset that a descriptor was loaded from. The driver may have patched a word of it since.
    std::vector<int64_t> offsetOfDescriptor(uint32_t value) const {
        for (int step = 0; step < 2 && !nir_.values[value].definitions.empty(); ++step) {
            const NirLine& line = nir_.lines[nir_.values[value].definitions[0]];
            const std::vector<uint32_t> sources = line.sources();
            if (sources.size() == 2 && contains(line.text, "smem") && nir_.values[sources[1]].constant)
                return {field(line, "base=") + uint32_t(*nir_.values[sources[1]].constant)};
            if (sources.empty() || !line.opcode.starts_with("vec")) break;
            value = sources[0];
        }
        return {};
    }

    // Its descriptor's offset; or "1 (texture)"; or the binding of the variable whose deref is the first source.
    std::vector<int64_t> textureOf(const NirLine& line) const {
        const std::string_view text = line.text;
        for (const NirReference& reference : line.references)
            if (after(text.substr(reference.column), " ").starts_with("(texture_handle)"))
                return offsetOfDescriptor(reference.value);
        if (const size_t end = text.find(" (texture)"); end != text.npos)
            return run(leadingNumber(text.substr(text.rfind(' ', end - 1) + 1)).value_or(0), 1);
        for (uint32_t source : line.sources()) {
            const std::vector<uint32_t>& definitions = nir_.values[source].definitions;
            std::string_view name = definitions.empty() ? "" : after(nir_.lines[definitions[0]].text, "deref_var &");
            const auto variable = std::ranges::find(nir_.variables, takeUntil(name, ' '), &NirVariable::name);
            if (variable != nir_.variables.end() && variable->binding) return {*variable->binding};
        }
        return {};
    }

    // The resource's number, or the offset that the descriptor was loaded from.
    std::vector<int64_t> textureOf(const Instruction& instruction) const {
        if (program_.isVliw()) return {instruction.numericModifier("resource")};
        const auto descriptor = std::ranges::find(instruction.operands, OperandKind::Scalar, &Operand::kind);
        const Instruction& load = program_.instructions[writers_[descriptor->index]];
        if (!load.opcode->name.starts_with("s_load") || load.operands[2].isRegister()) return {};
        return {load.operands[2].value};
    }

    // Drivers keep textures in the order of their numbers, so where both sides show as many, the nth is the nth.
    static void rankTextures(Sides& samples) {
        std::set<int64_t> seen[2];
        std::vector<Item>* const items[] = {&samples.nir, &samples.isa};
        bool areAllKnown = true;
        for (size_t side = 0; side < 2; ++side) {
            for (const Item& item : *items[side]) {
                seen[side].insert(item.slots.begin(), item.slots.end());
                areAllKnown &= !item.slots.empty();
            }
        }
        const bool canRank = areAllKnown && seen[0].size() == seen[1].size();
        for (size_t side = 0; side < 2; ++side)
            for (Item& item : *items[side])
                item.slots = canRank ? run(std::distance(seen[side].begin(), seen[side].find(item.slots[0])), 1)
                                     : std::vector<int64_t>{};
    }

    // The buffer's number, and the word in it.
    std::vector<int64_t> wordsOfUniform(const NirLine& line) const {
        const std::vector<uint32_t> sources = line.sources();
        if (sources.size() < 2 || !nir_.values[sources[1]].constant) return {};
        const auto offset = int64_t(uint32_t(*nir_.values[sources[1]].constant));
        // A newer radeonsi names the buffer by the value that holds its descriptor.
        const auto buffer = int64_t(uint16_t(nir_.values[sources[0]].constant.value_or(0x8000 | sources[0])));
        const int64_t first = line.opcode.ends_with("vec4")
                                  ? (offset + field(line, "base=")) * 4 + field(line, "component=")
                                  : offset / 4;
        const NirValue& result = nir_.values[line.references[0].value];
        return run(buffer << 32 | first, result.components * (result.bitSize == 64 ? 2 : 1));
    }

    // In place of a buffer's number, which GCN code does not show, the instruction that set the descriptor.
    std::vector<int64_t> wordsOfScalarLoad(const Instruction& instruction) const {
        const Operand& offset = instruction.operands[2];
        if (offset.isRegister()) return {};
        const int64_t word = program_.generation < Generation::Gfx8 ? offset.value : offset.value / 4;
        return run(int64_t{writers_[instruction.operands[1].index]} << 32 | word, instruction.operands[0].count);
    }

    // Each descriptor is taken to be the buffer of which the NIR loads the most of the same words.
    void nameBuffers(Sides& constants) const {
        std::map<uint32_t, std::set<int64_t>> buffersOfWord;
        for (const Item& item : constants.nir)
            for (int64_t slot : item.slots) buffersOfWord[uint32_t(slot)].insert(slot >> 32);
        std::map<int64_t, std::map<int64_t, int>> votes;
        for (const Item& item : constants.isa)
            for (int64_t slot : item.slots)
                for (int64_t buffer : buffersOfWord[uint32_t(slot)]) ++votes[slot >> 32][buffer];
        for (Item& item : constants.isa) {
            for (int64_t& slot : item.slots) {
                const std::map<int64_t, int>& tally = votes[slot >> 32];
                const auto best = std::ranges::max_element(tally, {}, [](const auto& entry) { return entry.second; });
                if (best != tally.end()) slot = best->first << 32 | uint32_t(slot);
            }
        }
    }

    static int64_t exportTarget(const Instruction& instruction) {
        const std::string_view target = instruction.textOf(instruction.operands[0]);
        const size_t digit = std::min(target.size(), target.find_first_of("0123456789"));
        const int64_t number = leadingNumber(target.substr(digit)).value_or(-1);
        if (target == "mrtz" || target == "PIXEL61") return kDepth;
        return startsWithAny(target, {"pos", "POS"}) ? kPosition + number : number;
    }

    // Colours are numbered from FRAG_RESULT_DATA0, and parameters in the order of their slots.
    void addOutputs() {
        constexpr int64_t kFirstColour = 4;
        constexpr int64_t kPointSize = 12;
        const auto locationOf = [&](uint32_t index) -> int64_t {
            const std::string_view name = after(nir_.lines[index].text, "location=");
            if (startsWithAny(name, {"VARYING_SLOT_POS", "FRAG_RESULT_DEPTH"})) return 0;
            if (name.starts_with("FRAG_RESULT_")) return kFirstColour + leadingNumber(after(name, "DATA")).value_or(0);
            return name.starts_with("VARYING_SLOT_PSIZ") ? kPointSize : leadingNumber(name).value_or(32);
        };
        std::set<int64_t> parameters;
        for (uint32_t index : outputs_)
            if (locationOf(index) != 0 && locationOf(index) != kPointSize)
                parameters.insert(field(nir_.lines[index], "base="));
        for (uint32_t index : outputs_) {
            const int64_t location = locationOf(index);
            int64_t slot = std::distance(parameters.begin(), parameters.find(field(nir_.lines[index], "base=")));
            if (location == 0 || location == kPointSize) slot = kPosition + (location != 0);
            if (nir_.stage == "fragment")
                slot = location < 2 || location == 3 ? kDepth : std::max<int64_t>(0, location - kFirstColour);
            sides_[kExport].nir.push_back({index, {slot}});
        }
    }

    static void linkKind(std::string_view what, const Sides& sides, std::vector<IsaLink>& links) {
        std::map<int64_t, std::vector<uint32_t>> bySlot;
        IsaLink rest{{}, {}, what, "kind"};
        for (const Item& item : sides.isa) {
            for (int64_t slot : item.slots) bySlot[slot].push_back(item.index);
            if (item.slots.empty()) rest.instructions.push_back(item.index);
        }
        // Lines that touch the same slots share a link.
        std::map<std::vector<int64_t>, std::vector<uint32_t>> lines;
        for (const Item& item : sides.nir)
            (item.slots.empty() ? rest.nirLines : lines[item.slots]).push_back(item.index);
        for (const auto& [slots, nirLines] : lines) {
            std::set<uint32_t> found;
            for (int64_t slot : slots) found.insert(bySlot[slot].begin(), bySlot[slot].end());
            if (!found.empty())
                links.push_back({nirLines, {found.begin(), found.end()}, what, what == kConstant ? "offset" : "slot"});
        }
        if (rest.nirLines.empty() || rest.instructions.empty()) return;
        if (rest.nirLines.size() != rest.instructions.size()) return links.push_back(std::move(rest));
        for (size_t i = 0; i < rest.nirLines.size(); ++i)
            links.push_back({{rest.nirLines[i]}, {rest.instructions[i]}, what, "order"});
    }

    const NirShader& nir_;
    const Program& program_;
    std::map<std::string_view, Sides> sides_;
    std::vector<uint32_t> outputs_;
    std::array<uint32_t, sgpr::kCount> writers_{};  // The latest instruction to write each SGPR.
};

}  // namespace

std::vector<IsaLink> inferIsaLinks(const NirShader& nir, const Program& program, uint32_t begin, uint32_t end) {
    Linker linker(nir, program);
    for (uint32_t line = 0; line < nir.lines.size(); ++line) linker.addLine(line);
    for (uint32_t index = begin; index < end; ++index) linker.addInstruction(index);
    return linker.link();
}

}  // namespace gpuscope::decode
