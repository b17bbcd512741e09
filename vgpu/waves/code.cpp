#include "vgpu/waves/code.h"

#include <algorithm>

#include "decode/text.h"

namespace gpuscope::vgpu {
namespace {

using decode::InstructionClass;
using decode::OperandKind;

constexpr uint32_t kLongestBlock = 256;

uint64_t inlineFloat(uint32_t single, unsigned bits, bool isFloat) {
    constexpr uint32_t kInverseTwoPi = 0x3e22f983;
    const auto value = std::bit_cast<float>(single);
    if (bits == 64) return single == kInverseTwoPi ? 0x3fc45f306dc9c882 : std::bit_cast<uint64_t>(double{value});
    return bits == 16 && isFloat ? std::bit_cast<uint16_t>(_Float16(value)) : single;
}

std::optional<uint64_t> apertureNamed(std::string_view text) {
    if (!decode::text::startsWithAny(text, {"src_shared_", "src_private_"})) return std::nullopt;
    const uint64_t upper = text.starts_with("src_shared_") ? kLdsAperture : kScratchAperture;
    return upper << 32 | (text.ends_with("_limit") ? UINT32_MAX : 0);
}

bool translateInstruction(const Decoded& decoded, const Step& step, std::vector<Step>& steps) {
    // Such as src_lds_direct, which would otherwise read as zero.
    const auto isUnknown = [&](const decode::Operand& operand) {
        const std::string_view text = decoded.instruction.textOf(operand);
        return operand.kind == OperandKind::Other && text != "off" && !apertureNamed(text);
    };
    const InstructionClass type = decoded.instruction.opcode->type;
    if (type == InstructionClass::Wait || type == InstructionClass::Control || decoded.name == "s_getreg_b32")
        return translateScalar(decoded, step, steps);
    if (type == InstructionClass::Export || type == InstructionClass::Interpolation)
        return translateGraphics(decoded, step, steps);
    if (type == InstructionClass::Image || decode::text::contains(decoded.name, "_format_"))
        return translateTexels(decoded, step, steps);
    if (std::ranges::any_of(decoded.operands, isUnknown)) return false;
    switch (type) {
    case InstructionClass::ScalarAlu:
    case InstructionClass::Branch: return translateScalar(decoded, step, steps);
    case InstructionClass::VectorAlu: return translateVector(decoded, step, steps);
    case InstructionClass::ScalarMemory:
    case InstructionClass::VectorMemory: return translateMemory(decoded, step, steps);
    case InstructionClass::Lds: return translateExchange(decoded, step, steps) || translateMemory(decoded, step, steps);
    default: return false;
    }
}

void notImplemented(Wave&, const Step&) { throw std::runtime_error("an instruction is not implemented"); }

}  // namespace

Place Decoded::place(size_t operand, unsigned bits, bool isFloat) const {
    if (operand >= operands.size()) return {};
    const decode::Operand& from = operands[operand];
    const uint32_t sign = bits == 16 ? 0x8000 : 0x80000000;
    Place made{.kind = Place::Kind::Constant,
               .count = from.count,
               .index = from.index,
               .modified = from.absolute || from.negate,
               .clearedSign = from.absolute ? sign : 0,
               .flippedSign = from.negate ? sign : 0};
    switch (from.kind) {
    case OperandKind::Scalar: made.kind = Place::Kind::Scalar; break;
    case OperandKind::Vector: made.kind = Place::Kind::Vector; break;
    case OperandKind::Float: made.constant = inlineFloat(from.value, bits, isFloat); break;
    case OperandKind::Integer:
        // A literal is the upper half of a double, and the lower half of anything else.
        made.constant = instruction.textOf(from).starts_with("0x")
                            ? uint64_t{from.value} << (bits == 64 && isFloat ? 32 : 0)
                            : uint64_t(int32_t(from.value));
        break;
    default:
        const auto aperture = apertureNamed(instruction.textOf(from));
        if (!aperture) return {};
        made.constant = *aperture;
    }
    return made;
}

// Up to Gfx9 no instruction has more than two words.
decode::Instruction RememberingDecoder::decode(std::span<const uint32_t> words) {
    constexpr size_t kMostKnown = 1 << 16;
    if (words.size() < 2) return decoder_.decode(words, 0);
    const uint64_t key = uint64_t{words[1]} << 32 | words[0];
    if (const auto found = known_.find(key); found != known_.end()) return found->second;
    if (known_.size() == kMostKnown) known_.clear();
    return known_[key] = decoder_.decode(words, 0);
}

void Code::refresh() {
    std::vector<uint32_t> now;
    const auto hasChanged = [&](const auto& entry) {
        const Block& block = entry.second;
        now.resize(block.words.size());
        now.resize(memory_.read(decode::GpuAddress{block.address}, std::as_writable_bytes(std::span(now))) / 4);
        return now != block.words;
    };
    if (std::ranges::none_of(blocks_, hasChanged)) return;
    blocks_.clear();
    for (auto& successor : start_.successors) successor = nullptr;
}

// Appends the instruction's words to `words`.
decode::Instruction Code::decodeAt(uint64_t address, std::vector<uint32_t>& words) {
    std::array<uint32_t, decode::kLongestGcnInstruction> ahead{};
    const size_t known = memory_.read(decode::GpuAddress{address}, std::as_writable_bytes(std::span(ahead))) / 4;
    if (known == 0) throw pageFault(address);
    decode::Instruction instruction = decoder_.decode(std::span(ahead).first(known));
    words.insert(words.end(), ahead.begin(), ahead.begin() + instruction.size / 4);
    return instruction;
}

void Code::translate(Block& block) {
    for (bool ends = false; !ends && block.instructions.size() < kLongestBlock;) {
        const size_t first = block.words.size();
        const decode::Instruction instruction = decodeAt(block.end, block.words);
        Decoded decoded{instruction, instruction.opcode->name, std::span(block.words).subspan(first),
                        instruction.operands};
        std::erase_if(decoded.operands, [](const decode::Operand& operand) { return operand.textLength == 0; });
        Step step{.generation = chip_.generation, .address = block.end, .next = block.end + instruction.size};
        block.end = step.next;
        ends = instruction.flow != decode::Flow::Next || decoded.name == "s_barrier";
        const auto firstStep = uint32_t(block.steps.size());
        if (!translateInstruction(decoded, step, block.steps)) {
            step.run = notImplemented;
            block.steps.push_back(step);
            ends = true;
        }
        block.instructions.push_back({instruction, firstStep, uint32_t(block.steps.size()) - firstStep});
    }
}

const Block& Code::blockAt(uint64_t address, const Block* previous) {
    std::atomic<const Block*>* link = previous ? &previous->successors[address != previous->end] : nullptr;
    const Block* known = link ? link->load(std::memory_order_acquire) : nullptr;
    if (known && known->address == address) return *known;

    const std::scoped_lock lock(mutex_);
    const auto [entry, isNew] = blocks_.try_emplace(address);
    Block& block = entry->second;
    if (isNew) {
        block.address = block.end = address;
        try {
            translate(block);
        } catch (...) {
            blocks_.erase(entry);
            throw;
        }
    }
    if (link) link->store(&block, std::memory_order_release);
    return block;
}

std::string Code::textAt(uint64_t address) {
    if (!memory_.windowAt(address)) return "no code";
    const std::scoped_lock lock(mutex_);
    std::vector<uint32_t> words;
    return decodeAt(address, words).text;
}

}  // namespace gpuscope::vgpu
