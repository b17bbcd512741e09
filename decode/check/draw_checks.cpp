#include "decode/check/draw_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "decode/analysis/live_registers.h"
#include "decode/analysis/resource_uses.h"
#include "decode/check/descriptor_checks.h"
#include "decode/check/launch_checks.h"
#include "decode/descriptors/stage_slots.h"

namespace gpuscope::decode {
namespace {

constexpr size_t kMostShadersKept = 256;

using NamedDescriptors = std::vector<std::pair<std::string, Descriptor>>;

NamedDescriptors slotsUsed(const Program& program, const RegisterState& state, HardwareStage stage) {
    NamedDescriptors used;
    std::set<std::pair<SlotUse::Kind, uint32_t>> seen;
    for (const SlotUse& use : vliwResourceUses(program)) {
        using enum SlotUse::Kind;
        if (use.dynamicSlot || use.kind == Sampler || use.kind == RandomAccessTarget) continue;
        if (!seen.emplace(use.kind, use.slot).second) continue;
        const bool isConstants = use.kind == ConstantBuffer;
        auto slot = isConstants ? constantBufferInSlot(state, stage, use.slot) : resourceInSlot(state, stage, use.slot);
        if (!slot) continue;
        used.emplace_back(
            fmt::format("{} {} {}", nameOf(stage), isConstants ? "constant buffer" : "resource", use.slot),
            std::move(slot->descriptor));
    }
    return used;
}

NamedDescriptors descriptorsUsed(const Program& program, const ShaderLaunch& launch, const Surroundings& around,
                                 Findings& findings) {
    const ResourceUses uses = findResourceUses(program, {launch.code, launch.userSgprs}, *around.memory);
    const auto nameAt = [&](uint32_t index, std::string_view what) {
        const Instruction& instruction = program.instructions[index];
        return fmt::format("{} of {} at {}+{:#x}", what, instruction.opcode->name, nameOf(launch.stage),
                           instruction.offset);
    };
    std::set<GpuAddress> pointers;
    for (const ConstantRead& read : uses.reads) {
        if (read.descriptor || !read.offset || !pointers.insert(read.base).second) continue;
        checkReachable(around, nameAt(read.instruction, "the pointer"), read.base + *read.offset, findings);
    }
    NamedDescriptors used;
    std::set<std::vector<uint32_t>> seen;
    for (const DescriptorUse& use : uses.descriptors) {
        if (use.resolution != Resolution::Known || use.role == DescriptorRole::Sampler ||
            !seen.insert(use.words).second)
            continue;
        // With ADDR64, each lane adds a whole address of its own to the base.
        if (program.instructions[use.instruction].modifier("addr64")) continue;
        const bool isImage = use.role == DescriptorRole::Image;
        Descriptor descriptor =
            decodeDescriptor(program.generation, isImage ? DescriptorKind::Image : DescriptorKind::Buffer, use.words);
        // A shader that builds a descriptor around a pointer gives it the declared size, whatever is bound.
        if (!use.address && !use.userSgpr) descriptor.bytes = std::min<uint64_t>(descriptor.bytes, 1);
        used.emplace_back(nameAt(use.instruction, isImage ? "the image" : "the buffer"), std::move(descriptor));
    }
    return used;
}

void checkCode(const Program& program, const ShaderLaunch& launch, const std::string& field, Findings& findings) {
    // Up to Cayman every instruction has two words or more, and a single one is filler between clauses.
    const auto bad = std::ranges::find_if(program.instructions, [&](const Instruction& one) {
        return one.opcode->type == InstructionClass::Data && (one.size > 4 || !program.isVliw());
    });
    const bool isBad = bad != program.instructions.end();
    if (!isBad && !program.truncated) return;
    findings.push_back({Rule::ShaderCode, field,
                        fmt::format("the {} shader at {:#x} {}", nameOf(launch.stage), uint64_t(launch.code),
                                    isBad ? fmt::format("has no valid instruction at +{:#x}", bad->offset)
                                          : "runs to the end of its buffer without ending"),
                        "check the address, which is in units of 256 bytes, and that code for this chip was uploaded "
                        "before the submission"});
}

void checkIndices(const HardwareDraw& draw, const Surroundings& around, Findings& findings) {
    if (!draw.indices || !draw.vertices) return;
    // The hardware reads no more than the buffer's declared size, and takes the rest as zero.
    const bool isBounded = draw.registers.generation() >= Generation::Gfx6;
    const uint64_t count =
        std::min(*draw.vertices, isBounded ? draw.registers.value("VGT_DMA_MAX_SIZE").value_or(~0U) : ~0U);
    checkAlignment("VGT_DMA_BASE", draw.indices->address, draw.indices->bytesPerIndex, findings);
    checkRange(around, "VGT_DMA_BASE", draw.indices->address, count * draw.indices->bytesPerIndex, findings);
}

// On Evergreen and Cayman, a kernel writes an image through a colour target that is set for random access.
void checkWrittenImages(const Chip& chip, const RegisterState& state, const Surroundings& around, Findings& findings) {
    if (chip.generation < Generation::Evergreen || chip.generation > Generation::Cayman) return;
    const uint32_t mask = state.value("CB_TARGET_MASK").value_or(0);
    for (uint32_t slot = 0; slot < 8; ++slot) {
        const auto target = mask >> 4 * slot & 0xf ? colorTarget(state, slot) : std::nullopt;
        if (target && target->surface && (*target)["RAT"])
            checkDescriptor(chip, *target, fmt::format("the image in CB_COLOR{}", slot), around, findings);
    }
}

}  // namespace

const DrawChecker::Shader* DrawChecker::shaderOf(const ShaderLaunch& launch, const GpuMemory& memory) {
    if (const auto kept = shaders_.find(launch.code); kept != shaders_.end()) {
        const Program& program = kept->second.program;
        std::vector<uint32_t> now(program.words.size());
        memory.read(launch.code, std::as_writable_bytes(std::span(now)));
        if (now == program.words && program.waveSize == launch.waveSize) return &kept->second;
    }
    std::byte first{};
    if (!memory.read(launch.code, {&first, 1})) return nullptr;
    if (shaders_.size() >= kMostShadersKept) shaders_.clear();
    Program program = disassemble(chip_, memory, launch.code, launch.waveSize);
    const LiveRegisters live = findLiveRegisters(program);
    return &(shaders_[launch.code] = {std::move(program), live.vector.used, live.scalar.used});
}

void DrawChecker::checkShader(const HardwareDraw& draw, const ShaderLaunch& launch, const Surroundings& around,
                              Findings& findings) {
    const size_t before = findings.size();
    const std::string code = codeRegister(chip_.generation, launch.stage);
    checkReachable(around, code, launch.code, findings);
    const Shader* shader = around.memory && findings.size() == before ? shaderOf(launch, *around.memory) : nullptr;
    if (!shader) return;
    checkCode(shader->program, launch, code, findings);
    if (findings.size() > before) return;

    const bool isVliw = shader->program.isVliw();
    const auto checkCount = [&](Rule rule, const char* kind, uint32_t used, uint32_t declared) {
        if (used <= declared) return;
        findings.push_back(
            {rule,
             fmt::format("{}.{}{}S", resourceRegister(chip_.generation, launch.stage), isVliw ? "NUM_" : "", kind),
             fmt::format("the {} shader at {:#x} uses {} {}s and declares {}", nameOf(launch.stage),
                         uint64_t(launch.code), used, kind, declared),
             fmt::format("declare at least {}", used)});
    };
    // A fetch shader runs in the registers of the vertex shader that calls it.
    if (launch.stage != HardwareStage::Fetch)
        checkCount(Rule::VectorRegisters, isVliw ? "GPR" : "VGPR", shader->vectorRegisters, launch.vgprs);
    if (launch.sgprs) checkCount(Rule::ScalarRegisters, "SGPR", shader->scalarRegisters, launch.sgprs);

    const NamedDescriptors used = isVliw ? slotsUsed(shader->program, draw.registers, launch.stage)
                                         : descriptorsUsed(shader->program, launch, around, findings);
    for (const auto& [name, descriptor] : used) checkDescriptor(chip_, descriptor, name, around, findings);
}

void DrawChecker::check(const HardwareDraw& draw, const Surroundings& around, Findings& findings) {
    checkLaunches(chip_, draw, around.memory != nullptr, findings);
    for (const ShaderLaunch& launch : draw.shaders) checkShader(draw, launch, around, findings);
    if (draw.arguments) {
        checkAlignment("DATA_OFFSET", *draw.arguments, 4, findings);
        checkRange(around, "DATA_OFFSET", *draw.arguments, draw.kind == LaunchKind::Draw ? 16 : 12, findings);
    }
    if (draw.kind == LaunchKind::Dispatch) return checkWrittenImages(chip_, draw.registers, around, findings);
    checkIndices(draw, around, findings);
    for (const Descriptor& target : renderTargets(draw.registers)) {
        std::string name(nameOf(target.kind));
        if (target.kind == DescriptorKind::ColorTarget) name += fmt::format(" {}", target.slot);
        checkDescriptor(chip_, target, name, around, findings);
    }
}

}  // namespace gpuscope::decode
