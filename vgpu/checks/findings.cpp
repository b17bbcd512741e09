#include "vgpu/checks/findings.h"

namespace gpuscope::vgpu {

decode::KernelPlace Findings::placeOf(const Actor& actor) const {
    const Triple item = group_->globalItem(actor.wave, actor.lane);
    return {.offset = int64_t(actor.address - uint64_t(group_->launch().shader.code)),
            .item = {item[0], item[1], item[2]},
            .group = group_->id(),
            .wave = actor.wave,
            .lane = actor.lane};
}

decode::KernelFinding* Findings::add(decode::KernelRule rule, const Actor& actor, const std::optional<Actor>& other) {
    const auto [entry, isNew] = all_.try_emplace({actor.address, rule});
    decode::KernelFinding& finding = entry->second;
    if (!isNew) {
        ++finding.times;
        return nullptr;
    }
    finding.rule = rule;
    finding.places = {placeOf(actor)};
    if (other) finding.places.push_back(placeOf(*other));
    return &finding;
}

void Findings::merge(const Findings& other) {
    const auto order = [](const decode::KernelFinding& finding) {
        const Triple& id = finding.places[0].group;
        return Triple{id[2], id[1], id[0]};
    };
    for (const auto& [key, theirs] : other.all_) {
        const auto [entry, isNew] = all_.try_emplace(key, theirs);
        if (isNew) continue;
        decode::KernelFinding& ours = entry->second;
        const uint64_t times = ours.times + theirs.times;
        if (order(theirs) < order(ours)) ours = theirs;
        ours.times = times;
    }
}

}  // namespace gpuscope::vgpu
