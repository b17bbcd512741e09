// Ties descriptors to the API's bindings: by use, shape, size and contents, and where these tie, by order.
#include <algorithm>
#include <map>

#include "decode/text.h"
#include "inspect/resources/stage_resources.h"

namespace gpuscope::inspect {
namespace {

using decode::Descriptor;
using decode::DescriptorKind;
using replay::Binding;
using replay::Role;

// r600 binds constant buffers to a stage's first fetch resources, and storage blocks far above
// (R600_MAX_CONST_BUFFERS).
constexpr uint64_t kVliwConstantSlots = 18;

// Descriptors of one thing: up to Cayman a buffer is bound both as constants and as a fetch resource.
struct Group {
    std::vector<BoundDescriptor*> members;
    std::vector<size_t> candidates;  // Indexes of bindings.
    Match match = Match::Certain;
};

bool isBlock(const Binding& binding) {
    return binding.role == Role::StorageBlock || binding.role == Role::UniformBlock;
}

uint64_t boundBytes(const Binding& binding) {
    return binding.size ? binding.size : binding.resource.bytes - std::min(binding.offset, binding.resource.bytes);
}

// Whether level `shown` of the surface is as large as that level of the resource.
bool hasSizeOfLevel(const decode::Surface& surface, uint32_t shown, const replay::Resource& resource, uint32_t level) {
    const auto fits = [&](uint32_t found, uint32_t whole) {
        const uint32_t has = std::max(found >> shown, 1U), wanted = std::max(whole >> level, 1U);
        return surface.paddedHeight ? has >= wanted : has == wanted;
    };
    // A 1D array has its layers where others have their height.
    const bool oneRow = surface.height == 1 && decode::text::contains(resource.shape, "1D");
    return fits(surface.width, resource.width) && (oneRow || fits(surface.height, resource.height));
}

// Loosely, any level will do, and so will a texture view that starts at the descriptor's base level.
bool hasShape(const Descriptor& image, const Binding& binding, bool loosely) {
    const replay::Resource& resource = binding.resource;
    if (!resource.isImage || !image.surface) return false;
    const decode::Surface& surface = *image.surface;
    const bool sameKind = (surface.samples > 1) == (resource.samples > 1) &&
                          (surface.type != decode::SurfaceType::Cube || decode::text::contains(resource.shape, "CUBE"));
    if (!loosely && !sameKind) return false;
    for (uint32_t level = 0; level < 16; ++level) {
        if (!loosely && level != 0 && level != binding.level) continue;
        if (hasSizeOfLevel(surface, 0, resource, level)) return true;
        if (loosely && hasSizeOfLevel(surface, image.baseLevel, resource, level)) return true;
    }
    return false;
}

class Matcher {
public:
    explicit Matcher(StageResources& stage) : stage_(stage), api_(*stage.api) {
        for (const replay::Stage each : stage.apiStages()) addBindings(each);
    }

    void run() {
        std::vector<Group> groups = makeGroups();
        for (Group& group : groups) {
            for (const bool loosely : {false, true}) {
                if (!group.candidates.empty()) break;
                for (size_t index = 0; index < bindings_.size(); ++index) {
                    if (fits(group, bindings_[index], loosely)) group.candidates.push_back(index);
                }
            }
        }
        eliminate(groups);
        pairInOrder(groups);
        for (const Group& group : groups) record(group);
        tieSamplers();
        tieFmasks();
    }

private:
    // In the order of their descriptors: radeonsi puts writable ones first and backwards.
    void addBindings(replay::Stage stage) {
        std::vector<Binding> added;
        if (stage_.draw.byApplication && api_.launch.kernel.empty()) {
            added.push_back(
                {.role = Role::UniformBlock, .name = "default uniform block", .stages = 1U << uint32_t(stage)});
        }
        for (const Binding& binding : api_.bindings) {
            const bool isTransfer = binding.role == Role::Source || binding.role == Role::Destination;
            const bool here =
                binding.role == Role::Vertices ? stage == replay::Stage::Vertex : isUsedBy(binding.stages, stage);
            if (stage_.draw.byApplication ? here && !isTransfer : isTransfer) added.push_back(binding);
        }
        const DeclarationOrder order(api_, stage);
        const bool isCompute = stage == replay::Stage::Compute && !stage_.isVliw();
        const auto isWritable = [&](const Binding& binding) {
            return binding.role == Role::Image || binding.role == Role::StorageBlock ||
                   (isCompute && binding.role == Role::AtomicCounters);
        };
        std::ranges::stable_sort(added, {}, [&](const Binding& binding) {
            if (binding.role == Role::Vertices) return size_t{binding.slot};
            // Mesa's API lists blocks in the order of their descriptors. For another's, see sortBlocks.
            if (isBlock(binding)) return size_t{!binding.resource.id.empty()};
            return 1 + order.placeOf(binding.name);
        });
        const auto rest = std::ranges::stable_partition(added, isWritable);
        if (!stage_.isVliw()) std::reverse(added.begin(), rest.begin());
        for (Binding& binding : added) {
            stages_.push_back(stage);
            bindings_.push_back(std::move(binding));
        }
    }

    std::vector<Group> makeGroups() {
        std::vector<Group> groups;
        std::map<decode::GpuAddress, size_t> groupOfBuffer;
        for (BoundDescriptor& bound : stage_.descriptors) {
            const Descriptor& descriptor = bound.descriptor;
            if (bound.resolution != decode::Resolution::Known || descriptor.isNull) continue;
            if (descriptor.kind == DescriptorKind::Sampler) continue;
            const bool shares = descriptor.kind == DescriptorKind::Buffer && stage_.isVliw();
            const size_t index =
                shares ? groupOfBuffer.try_emplace(descriptor.address, groups.size()).first->second : groups.size();
            if (index == groups.size()) groups.emplace_back();
            groups[index].members.push_back(&bound);
        }
        // A compute shader gets its first buffers and images in user SGPRs, forwards; in memory they would come last.
        std::ranges::stable_sort(groups, {}, [&](const Group& group) {
            const BoundDescriptor& first = *group.members[0];
            const bool isInline = first.stage == decode::HardwareStage::Cs && first.source.starts_with("user SGPRs");
            return isInline ? ~first.position : first.position;
        });
        return groups;
    }

    bool fetchesByIndex(const BoundDescriptor& bound) const {
        if (stage_.isVliw()) return stage_.launch.stage == decode::HardwareStage::Fetch;
        return std::ranges::any_of(bound.instructions, [&](uint32_t index) {
            return stage_.program.instructions[index].modifier("idxen").has_value();
        });
    }

    bool readsScalars(const BoundDescriptor& bound) const {
        return std::ranges::any_of(stage_.reads, [&](const StageRead& read) {
            return read.isScalar && read.descriptor && &stage_.descriptors[*read.descriptor] == &bound;
        });
    }

    bool holdsBlock(const BoundDescriptor& bound, const Binding& binding) const {
        const Descriptor& buffer = bound.descriptor;
        const auto words = stage_.wordsAt(buffer.address, buffer.bytes);
        const PlacedVariables placed = stage_.placeUniforms(binding, words);
        if (!binding.resource.id.empty()) return placed.missing.empty() && !(stage_.isVliw() && bound.position == 0);
        // r600 has it in slot 0. radeonsi has its shaders build the descriptor, unless they use other buffers too.
        if (stage_.isVliw()) return bound.position == 0;
        if (placed.members.empty() && placed.missing.empty()) return bound.position == 0 && readsScalars(bound);
        // The driver writes this block itself, so its words are known; those of a ring between stages are not.
        const bool known = !placed.members.empty() && words[placed.members[0].offset / 4];
        return known && placed.members.size() >= placed.missing.size();
    }

    bool fitsBuffer(const BoundDescriptor& bound, const Binding& binding) const {
        const Descriptor& buffer = bound.descriptor;
        const uint64_t bytes = boundBytes(binding);
        const bool indexed = fetchesByIndex(bound);
        // The constant cache counts in units of 256 bytes.
        const bool sameSize = buffer.bytes >= bytes && buffer.bytes < bytes + (stage_.isVliw() ? 256 : 4);
        switch (binding.role) {
        case Role::Vertices:
            // Records are whole strides, and r600 starts from the first attribute of several that are interleaved.
            return indexed && (binding.resource.id.empty() || (buffer.bytes <= binding.resource.bytes + buffer.stride &&
                                                               buffer.bytes + buffer.stride + 16 >= bytes));
        case Role::Sampled:
        case Role::Image:
            return !binding.resource.isImage && (indexed || stage_.isVliw()) && buffer.bytes <= bytes &&
                   buffer.bytes + buffer.stride >= bytes;
        case Role::UniformBlock:
            if (stage_.isVliw() && bound.position >= kVliwConstantSlots) return false;
            return !indexed && (binding.resource.id.empty() ? buffer.bytes <= 2 * kMaxConstantBytes : sameSize) &&
                   holdsBlock(bound, binding);
        case Role::StorageBlock:
        case Role::AtomicCounters:
        case Role::TransformFeedback:
            // r600 gives a random-access target one element more than its buffer has bytes.
            if (stage_.isVliw()) return !indexed && (sameSize || buffer.bytes == (bytes + 1) * buffer.stride);
            return sameSize && (buffer.stride == 0 || binding.role == Role::TransformFeedback);
        default: return false;
        }
    }

    bool fits(const Group& group, const Binding& binding, bool loosely) const {
        const bool written = std::ranges::any_of(group.members, &BoundDescriptor::written);
        const Role role = binding.role;
        if (written
                ? role == Role::Sampled || role == Role::UniformBlock || role == Role::Source || role == Role::Vertices
                : role == Role::Destination || role == Role::TransformFeedback) {
            return false;
        }
        const Descriptor& first = group.members[0]->descriptor;
        if (first.kind == DescriptorKind::Buffer) {
            const auto isBank = [&](const BoundDescriptor* bound) { return stage_.isVliw() && readsScalars(*bound); };
            if (role != Role::UniformBlock && std::ranges::any_of(group.members, isBank)) return false;
            return !loosely &&
                   std::ranges::any_of(group.members, [&](auto* bound) { return fitsBuffer(*bound, binding); });
        }
        if (role == Role::Argument && !(written ? binding.writes : binding.reads) && !loosely) return false;
        const bool isForImages = role == Role::Sampled || role == Role::Image || role == Role::Argument ||
                                 role == Role::Source || role == Role::Destination;
        return isForImages && hasShape(first, binding, loosely);
    }

    // What only one descriptor can be, no other is.
    static void eliminate(std::vector<Group>& groups) {
        for (bool changed = true; changed;) {
            changed = false;
            for (const Group& settled : groups) {
                if (settled.candidates.size() != 1) continue;
                for (Group& other : groups) {
                    if (other.candidates.size() > 1) changed |= std::erase(other.candidates, settled.candidates[0]) > 0;
                }
            }
        }
    }

    bool isOneObject(const std::vector<size_t>& candidates) const {
        return std::ranges::all_of(candidates, [&](size_t index) {
            const std::string& id = bindings_[index].resource.id;
            return !id.empty() && id == bindings_[candidates[0]].resource.id;
        });
    }

    // Puts the stage's blocks of one kind in the order of their descriptors. False when that is not known.
    bool sortBlocks(std::vector<size_t>& candidates, replay::Stage stage, Role role) const {
        std::vector<size_t*> blocks;
        for (size_t& index : candidates) {
            const Binding& binding = bindings_[index];
            if (stages_[index] == stage && binding.role == role && !binding.resource.id.empty())
                blocks.push_back(&index);
        }
        if (blocks.size() < 2) return true;
        // From SPIR-V, blocks have neither names nor variables in the NIR.
        const decode::NirShader* nir = bindings_[*blocks[0]].name.empty() ? nullptr : stage_.nirOf(stage);
        std::map<std::vector<uint32_t>, size_t> sorted;
        for (const size_t* index : blocks) {
            const Binding& block = bindings_[*index];
            // The API lists a block once, so it tells its place only in the first stage that has it.
            if (!nir && block.stages & ((1U << uint32_t(stage)) - 1)) return false;
            if (nir) sorted[placeOfBlock(api_, stage, block, *nir)] = *index;
        }
        if (nir && (sorted.size() < blocks.size() || sorted.contains({}))) return false;
        if (role == Role::StorageBlock && !stage_.isVliw()) std::ranges::reverse(blocks);
        for (size_t next = 0; const auto& [place, index] : sorted) *blocks[next++] = index;
        return true;
    }

    void pairInOrder(std::vector<Group>& groups) const {
        std::map<std::vector<size_t>, std::vector<Group*>> alike;
        for (Group& group : groups) {
            if (group.candidates.size() > 1) alike[group.candidates].push_back(&group);
        }
        for (const auto& [listed, members] : alike) {
            std::vector<size_t> candidates = listed;
            bool pairs = candidates.size() == members.size();
            for (const replay::Stage stage : stage_.apiStages()) {
                pairs = pairs && sortBlocks(candidates, stage, Role::UniformBlock) &&
                        sortBlocks(candidates, stage, Role::StorageBlock);
            }
            for (size_t index = 0; index < members.size(); ++index) {
                if (pairs) members[index]->candidates = {candidates[index]};
                members[index]->match = pairs                     ? Match::ByOrder
                                        : isOneObject(candidates) ? Match::Certain
                                                                  : Match::Ambiguous;
            }
        }
    }

    void record(const Group& group) const {
        for (BoundDescriptor* bound : group.members) {
            for (const size_t index : group.candidates) bound->objects.push_back(bindings_[index]);
            bound->match = group.candidates.empty() ? Match::None : group.match;
        }
    }

    // A sampler belongs to the image that its first instruction samples.
    void tieSamplers() const {
        for (BoundDescriptor& sampler : stage_.descriptors) {
            if (sampler.descriptor.kind != DescriptorKind::Sampler) continue;
            for (const BoundDescriptor& image : stage_.descriptors) {
                if (image.descriptor.kind != DescriptorKind::Image) continue;
                if (!std::ranges::binary_search(image.instructions, sampler.instructions[0])) continue;
                sampler.objects = image.objects;
                sampler.match = image.match;
            }
        }
    }

    // A shader looks up a sample in the FMASK, and then fetches it from the image.
    void tieFmasks() const {
        const auto isMultisampled = [](const BoundDescriptor& bound) {
            return bound.descriptor.surface && bound.descriptor.surface->samples > 1;
        };
        const bool isOnlyOne = std::ranges::count_if(stage_.descriptors, isMultisampled) == 1;
        for (auto fmask = stage_.descriptors.begin(); fmask != stage_.descriptors.end(); ++fmask) {
            if (fmask->descriptor.surface || !decode::text::contains(fmask->descriptor.summary, "FMASK")) continue;
            const auto image = std::find_if(fmask, stage_.descriptors.end(), isMultisampled);
            if (image == stage_.descriptors.end()) continue;
            fmask->objects = image->objects;
            fmask->match = isOnlyOne ? image->match : std::max(image->match, Match::ByOrder);
        }
    }

    StageResources& stage_;
    const replay::EventState& api_;
    std::vector<Binding> bindings_;
    std::vector<replay::Stage> stages_;  // One for each binding.
};

}  // namespace

void tieToApiObjects(StageResources& stage) { Matcher(stage).run(); }

void tieFixedDescriptor(BoundDescriptor& bound, const EventDraw& draw, const replay::EventState& api) {
    const Descriptor& descriptor = bound.descriptor;
    const Role role = descriptor.kind == DescriptorKind::ColorTarget     ? Role::ColorTarget
                      : descriptor.kind == DescriptorKind::DepthTarget   ? Role::DepthTarget
                      : descriptor.kind == DescriptorKind::StencilTarget ? Role::StencilTarget
                                                                         : Role::Indices;
    for (const Binding& binding : api.bindings) {
        const bool sameSlot = binding.role == role && (role != Role::ColorTarget || binding.slot == descriptor.slot);
        // The driver's own draws have targets of their own choosing.
        const bool sameShape = hasShape(descriptor, binding, false);
        if (draw.byApplication ? sameSlot : (sameSlot || binding.role == Role::Destination) && sameShape) {
            bound.objects.push_back(binding);
        }
    }
    // A format with both depth and stencil is bound whole, even where the program attaches only one of the two.
    const Role other = role == Role::DepthTarget ? Role::StencilTarget : Role::DepthTarget;
    const auto whole = std::ranges::find(api.bindings, other, &Binding::role);
    const bool isHalf = role == Role::DepthTarget || role == Role::StencilTarget;
    if (bound.objects.empty() && draw.byApplication && isHalf && whole != api.bindings.end())
        bound.objects.push_back(*whole);
    if (!bound.objects.empty()) bound.match = bound.objects.size() == 1 ? Match::Certain : Match::Ambiguous;
}

}  // namespace gpuscope::inspect
