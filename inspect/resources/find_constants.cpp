// The buffers and registers that a stage reads constants from, with names for their words and who reads each.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "decode/analysis/live_registers.h"
#include "decode/constants/typed_layout.h"
#include "decode/descriptors/stage_slots.h"
#include "inspect/resources/stage_resources.h"

namespace gpuscope::inspect {
namespace {

using decode::GpuAddress;
using decode::Member;
using decode::WordUse;
using Words = std::vector<std::optional<uint32_t>>;

// hsa_kernel_dispatch_packet_t.
constexpr std::string_view kDispatchPacket =
    "scalar; ushort header, setup; ushort3 local_size; uint3 global_size @ 12; uint private_segment_size, "
    "group_segment_size; pointer kernel_object, kernarg_address";
constexpr uint32_t kDispatchPacketBytes = 48;

// r600 puts the number of groups, the global size and the local size before a kernel's arguments.
constexpr uint32_t kVliwImplicitBytes = 36;

// What amd_kernel_code_t, the 256 bytes before a kernel's code, says of its user SGPRs.
struct KernelHeader {
    std::vector<Member> userSgprs;
    std::optional<GpuAddress> dispatchPacket;
    std::optional<GpuAddress> arguments;
    uint32_t argumentBytes = 0;
};

KernelHeader readKernelHeader(const StageResources& stage) {
    constexpr uint32_t kSize = 256, kVersionWord = 0, kEntryWord = 4, kPropertiesWord = 14, kArgumentBytesWord = 18;
    KernelHeader header;
    if (stage.launch.stage != decode::HardwareStage::Cs || uint64_t(stage.launch.code) < kSize) return header;
    const Words words = stage.wordsAt(GpuAddress{uint64_t(stage.launch.code) - kSize}, kSize);
    if (words[kVersionWord] != 1U || words[kEntryWord] != kSize || !words[kPropertiesWord]) return header;
    header.argumentBytes = words[kArgumentBytesWord].value_or(0);

    // By their bits in code_properties.
    constexpr std::pair<std::string_view, uint32_t> kLoaded[] = {{"private_segment_buffer", 4},
                                                                 {"dispatch_ptr", 2},
                                                                 {"queue_ptr", 2},
                                                                 {"kernarg_segment_ptr", 2},
                                                                 {"dispatch_id", 2},
                                                                 {"flat_scratch_init", 2},
                                                                 {"private_segment_size", 1},
                                                                 {"num_groups.x", 1},
                                                                 {"num_groups.y", 1},
                                                                 {"num_groups.z", 1}};
    const Words& sgprs = stage.launch.userSgprs;
    uint32_t next = 0;
    for (uint32_t bit = 0; bit < std::size(kLoaded); ++bit) {
        if (!(*words[kPropertiesWord] >> bit & 1)) continue;
        const auto [name, count] = kLoaded[bit];
        Member member{std::string(name), "", decode::ScalarKind::Opaque, count == 2 ? 8U : 4U, count == 4 ? 4U : 1U};
        member.offset = 4 * next;
        member.isImplicit = true;
        header.userSgprs.push_back(std::move(member));
        if (count == 2 && next + 1 < sgprs.size() && sgprs[next] && sgprs[next + 1]) {
            const GpuAddress pointer = decode::joinAddress(*sgprs[next], *sgprs[next + 1]);
            if (name == "dispatch_ptr") header.dispatchPacket = pointer;
            if (name == "kernarg_segment_ptr") header.arguments = pointer;
        }
        next += count;
    }
    return header;
}

// The elements of an array of blocks have one layout, whichever of them it is.
bool isOneBlock(std::span<const replay::Binding> objects) {
    return !objects.empty() && std::ranges::all_of(objects, [&](const replay::Binding& each) {
        return each.role == replay::Role::UniformBlock && withoutIndex(each.name) == withoutIndex(objects[0].name) &&
               (objects.size() == 1 || !each.resource.id.empty());
    });
}

class ConstantFinder {
public:
    explicit ConstantFinder(StageResources& stage) : stage_(stage) {
        isKernel_ = stage.api && stage.draw.byApplication && !stage.api->launch.kernel.empty();
    }

    void run() {
        KernelHeader header = stage_.isVliw() ? KernelHeader{} : readKernelHeader(stage_);
        if (header.arguments) addArguments(*header.arguments, header.argumentBytes, 0, 8);
        if (header.dispatchPacket) {
            std::vector<Member> members = decode::parseLayout(kDispatchPacket);
            for (Member& member : members) member.isImplicit = true;
            add("dispatch packet", *header.dispatchPacket, kDispatchPacketBytes, members);
        }
        if (stage_.isVliw() && isKernel_) addVliwArguments();
        if (!stage_.isVliw() && isKernel_ && header.userSgprs.empty()) {
            const auto first = std::ranges::find_if(
                stage_.reads, [](const StageRead& read) { return read.isScalar && read.descriptor; });
            if (first != stage_.reads.end()) addRusticlArguments(stage_.descriptors[*first->descriptor].descriptor, 8);
        }
        for (const StageRead& read : stage_.reads) {
            if (!shown_.contains(read.base)) addBehind(read);
        }
        if (stage_.isVliw()) {
            addConstantFile();
        } else {
            addUserSgprs(header.userSgprs);
        }
    }

private:
    ConstantBuffer& add(std::string name, GpuAddress address, uint64_t bytes, std::span<const Member> members) {
        shown_.insert(address);
        ConstantBuffer buffer{
            .stage = stage_.launch.stage, .name = std::move(name), .address = address, .bytes = bytes};
        buffer.words = decode::labelWords(stage_.wordsAt(address, bytes), members);
        bool indexed = false;
        for (const StageRead& read : stage_.reads) {
            if (read.base == address && !buffer.descriptor) buffer.descriptor = read.descriptor;
            // A shader may move a pointer before it loads through it.
            const uint64_t moved = uint64_t(read.base) - uint64_t(address);
            if (read.descriptor ? moved != 0 : moved >= bytes) continue;
            shown_.insert(read.base);
            indexed |= !read.offset;
            const uint64_t first = moved + uint64_t(read.offset.value_or(0));
            const uint64_t end = read.offset && first < bytes ? (first + read.bytes + 3) / 4 : 0;
            for (uint64_t word = first / 4; word < std::min<uint64_t>(end, buffer.words.size()); ++word) {
                buffer.words[word].readers.push_back(read.instruction);
            }
        }
        const WordUse otherwise = stage_.program.truncated ? WordUse::Unknown
                                  : indexed                ? WordUse::Maybe
                                                           : WordUse::Unread;
        for (decode::ConstantWord& word : buffer.words) word.use = word.readers.empty() ? otherwise : WordUse::Read;
        return stage_.constants.emplace_back(std::move(buffer));
    }

    void reportMissing(const PlacedVariables& placed, std::string_view where) {
        for (const std::string& name : placed.missing) {
            stage_.problems.push_back(fmt::format("the value of {} is not in the {}", name, where));
        }
    }

    void addArguments(GpuAddress address, uint64_t bytes, uint32_t first, uint32_t pointerBytes) {
        PlacedVariables placed;
        // The header's size may leave out the implicit arguments.
        const Words words = stage_.wordsAt(address, bytes + 16);
        if (isKernel_) placed = placeKernelArguments(*stage_.api, first, pointerBytes, words);
        add("kernel arguments", address, isKernel_ && placed.missing.empty() ? placed.end() : bytes, placed.members);
        reportMissing(placed, "kernel arguments");
        addPointers(placed, words, Match::Certain);
    }

    // Clover starts the buffer with the number of groups, and rusticl with the arguments.
    void addVliwArguments() {
        const auto bank = decode::constantBufferInSlot(stage_.draw.hardware.registers, stage_.launch.stage, 0);
        if (!bank) return;
        const Words words = stage_.wordsAt(bank->descriptor.address, kVliwImplicitBytes);
        if (words[0] && *words[0] * words[6].value_or(0) != stage_.api->launch.globalSize[0])
            return addRusticlArguments(bank->descriptor, 4);
        addArguments(bank->descriptor.address, bank->descriptor.bytes, kVliwImplicitBytes, 4);
    }

    // Nothing says which pointers were dropped as unused, so the rest are known only by their order.
    void addRusticlArguments(const decode::Descriptor& buffer, uint32_t pointerBytes) {
        const Words words = stage_.wordsAt(buffer.address, buffer.bytes);
        const PlacedVariables placed = placeRusticlArguments(*stage_.api, pointerBytes, words, [&](uint64_t address) {
            return stage_.draw.memory && stage_.draw.memory->mappingAt(GpuAddress{address & decode::kAddressMask});
        });
        const uint64_t used = std::min(buffer.bytes, std::max(placed.end(), extentOf(buffer.address)));
        add("kernel arguments", buffer.address, (used + 3) / 4 * 4, placed.members);
        addPointers(placed, words, Match::ByOrder);
    }

    void addPointers(const PlacedVariables& placed, const Words& words, Match match) {
        for (size_t index = 0; index < placed.members.size(); ++index) {
            const Member& member = placed.members[index];
            if (member.kind != decode::ScalarKind::Pointer || !words[member.offset / 4]) continue;
            const uint32_t high = member.componentBytes == 8 ? words[member.offset / 4 + 1].value_or(0) : 0;
            addPointer(*placed.variables[index], decode::joinAddress(*words[member.offset / 4], high), member.offset,
                       match);
        }
    }

    // A kernel's buffers have no descriptors, except those that it builds around a pointer.
    void addPointer(const replay::Variable& argument, GpuAddress address, uint32_t offset, Match match) {
        const auto binding = std::ranges::find_if(stage_.api->bindings, [&](const replay::Binding& each) {
            return each.role == replay::Role::Argument && int64_t{each.slot} == argument.location;
        });
        if (binding == stage_.api->bindings.end()) return;
        if (stage_.isVliw()) {
            // There it is an offset in one pool of all buffers.
            const auto pool = decode::colorTarget(stage_.draw.hardware.registers, 0);
            if (!pool) return;
            address = pool->address + uint64_t(address);
        }
        BoundDescriptor pointer{.stage = stage_.launch.stage,
                                .descriptor = {.address = address, .bytes = binding->resource.bytes},
                                .source = fmt::format("a pointer at byte {} of the kernel arguments", offset),
                                .position = offset,
                                .objects = {*binding},
                                .match = match};
        pointer.descriptor.summary = fmt::format("{} bytes, at {:#x}", binding->resource.bytes, uint64_t(address));
        const std::vector<decode::ConstantWord>& words = stage_.constants.back().words;
        if (offset / 4 < words.size()) pointer.instructions = words[offset / 4].readers;
        for (BoundDescriptor& built : stage_.descriptors) {
            if (stage_.isVliw() || built.descriptor.address != address || built.descriptor.words.empty()) continue;
            built.objects = {*binding};
            built.match = match;
        }
        stage_.descriptors.push_back(std::move(pointer));
    }

    void addBlock(const BoundDescriptor& bound) {
        const replay::Binding& block = bound.objects[0];
        const decode::Descriptor& buffer = bound.descriptor;
        const Words words = stage_.wordsAt(buffer.address, buffer.bytes);
        const bool isDefault = block.resource.id.empty();
        const PlacedVariables placed = stage_.placeUniforms(block, words);
        // The constant cache rounds a size up to 256 bytes, and what lies there is no part of the block.
        const uint64_t used = std::max(placed.end(), extentOf(buffer.address));
        ConstantBuffer& added = add(isDefault ? block.name : "uniform block " + block.name, buffer.address,
                                    stage_.isVliw() ? std::min(buffer.bytes, used) : buffer.bytes, placed.members);
        if (bound.objects.size() > 1) added.name = fmt::format("uniform block {}[?]", withoutIndex(block.name));
        if (bound.objects.size() == 1) added.resource = block.resource.id;
        if (!isDefault) return;
        reportMissing(placed, block.name);
        for (decode::ConstantWord& word : added.words) {
            if (!word.name.empty() || word.use != WordUse::Read) continue;
            word.name = "GL state, or the driver's own";
            word.isImplicit = true;
        }
    }

    // As far as loads from it are known to reach.
    uint64_t extentOf(GpuAddress address) const {
        uint64_t end = 0;
        for (const StageRead& read : stage_.reads) {
            if (read.base == address && read.offset >= 0) end = std::max(end, uint64_t(*read.offset) + read.bytes);
        }
        return end;
    }

    void addBehind(const StageRead& read) {
        const BoundDescriptor* bound = read.descriptor ? &stage_.descriptors[*read.descriptor] : nullptr;
        if (bound && isOneBlock(bound->objects)) {
            addBlock(*bound);
        } else if (read.isScalar && bound && !bound->written && bound->descriptor.bytes > 0) {
            const bool rounded = stage_.isVliw() && read.offset;
            add("buffer", read.base, rounded ? extentOf(read.base) : bound->descriptor.bytes, {}).resource =
                bound->objects.size() == 1 ? bound->objects[0].resource.id : "";
        } else if (read.isScalar && !bound && extentOf(read.base) > 0) {
            add("memory behind a pointer", read.base, extentOf(read.base), {});
        }
    }

    void addConstantFile() {
        const Words words = decode::constantFile(stage_.draw.hardware.registers, stage_.launch.stage);
        if (words.empty()) return;
        stage_.constants.push_back({.stage = stage_.launch.stage,
                                    .name = "ALU constant file",
                                    .bytes = 4 * words.size(),
                                    .words = decode::labelWords(words, {})});
    }

    void addUserSgprs(std::span<const Member> members) {
        const Words& sgprs = stage_.launch.userSgprs;
        if (sgprs.empty()) return;
        ConstantBuffer buffer{.stage = stage_.launch.stage, .name = "user SGPRs", .bytes = 4 * sgprs.size()};
        buffer.words = decode::labelWords(sgprs, members);
        const decode::LiveFile live = decode::findLiveRegisters(stage_.program).scalar;
        for (uint16_t index = 0; index < buffer.words.size(); ++index) {
            decode::ConstantWord& word = buffer.words[index];
            word.name = word.name.empty() ? fmt::format("s{}", index) : fmt::format("s{}: {}", index, word.name);
            word.isImplicit = true;
            // The value that the wave starts with lasts to the end of a range from the first instruction.
            const bool isLive =
                index < live.ranges.size() && !live.ranges[index].empty() && live.ranges[index][0].first == 0;
            for (uint32_t at = 0; isLive && at <= live.ranges[index][0].last; ++at) {
                if (stage_.program.instructions[at].readsScalar(index)) word.readers.push_back(at);
                if (stage_.program.instructions[at].writesScalar(index) && (at == 0 || !word.readers.empty())) break;
            }
            word.use = stage_.program.truncated ? WordUse::Unknown
                       : word.readers.empty()   ? WordUse::Unread
                                                : WordUse::Read;
        }
        stage_.constants.push_back(std::move(buffer));
    }

    StageResources& stage_;
    bool isKernel_ = false;
    std::set<GpuAddress> shown_;
};

}  // namespace

void findConstants(StageResources& stage) { ConstantFinder(stage).run(); }

}  // namespace gpuscope::inspect
