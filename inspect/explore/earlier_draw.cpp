#include "inspect/explore/earlier_draw.h"

#include <algorithm>
#include <unordered_map>

namespace gpuscope::inspect {
namespace {

using decode::ConstantWord;

// Of those in `earlier` that are alike, the one at the place that `wanted` has among those in `later`.
template <class Item, class IsAlike>
const Item* atSamePlace(const std::vector<Item>& earlier, const std::vector<Item>& later, const Item& wanted,
                        IsAlike isAlike) {
    auto place = std::count_if(later.data(), &wanted, isAlike);
    const auto found = std::ranges::find_if(earlier, [&](const Item& each) { return isAlike(each) && place-- == 0; });
    return found == earlier.end() ? nullptr : &*found;
}

const BoundDescriptor* counterpartOf(const BoundDescriptor& bound, const DrawResources& earlier,
                                     const DrawResources& later) {
    const auto isNamed = [](const BoundDescriptor& each) { return !each.objects.empty(); };
    const bool bySlot = bound.stage && std::ranges::any_of(earlier.descriptors, isNamed) &&
                        std::ranges::any_of(later.descriptors, isNamed);
    const auto slotOf = [&](const BoundDescriptor& each) {
        const replay::Binding* object = bySlot && isNamed(each) ? &each.objects[0] : nullptr;
        return object ? std::tuple(int(object->role), object->slot, object->resource.id.empty())
                      : std::tuple(-1, each.descriptor.slot, false);
    };
    return atSamePlace(earlier.descriptors, later.descriptors, bound, [&](const BoundDescriptor& each) {
        return each.stage == bound.stage && each.descriptor.kind == bound.descriptor.kind &&
               slotOf(each) == slotOf(bound);
    });
}

std::vector<ConstantWord> wordsBefore(const ConstantBuffer& buffer, const ConstantBuffer& earlier) {
    std::unordered_map<std::string_view, const ConstantWord*> named;
    for (const ConstantWord& word : earlier.words) named.emplace(word.name, &word);
    named.erase("");
    std::vector<ConstantWord> words(buffer.words.size());
    for (size_t i = 0; i < words.size(); ++i) {
        const std::string& name = buffer.words[i].name;
        // Where bytes are packed, several words have one name.
        if (i < earlier.words.size() && earlier.words[i].name == name)
            words[i] = earlier.words[i];
        else if (const auto found = named.find(name); found != named.end())
            words[i] = *found->second;
    }
    return words;
}

}  // namespace

void EarlierDraw::pair(const DrawResources& earlier, const DrawResources& later) {
    const auto code = [](const StageProgram& each) -> const auto& { return each.program.words; };
    ranSameCode = std::ranges::equal(earlier.programs, later.programs, {}, code, code);
    for (const BoundDescriptor& bound : later.descriptors) {
        const BoundDescriptor* found = counterpartOf(bound, earlier, later);
        descriptors.push_back(found ? std::optional(found->descriptor) : std::nullopt);
    }
    for (const ConstantBuffer& buffer : later.constants) {
        const ConstantBuffer* found = atSamePlace(earlier.constants, later.constants, buffer, [&](const auto& each) {
            return each.stage == buffer.stage && each.name == buffer.name;
        });
        constants.push_back(wordsBefore(buffer, found ? *found : ConstantBuffer{}));
    }
}

}  // namespace gpuscope::inspect
