// Where Mesa puts the API's uniforms and kernel arguments in a constant buffer, checked against the values found there.
#pragma once

#include <functional>
#include <map>
#include <span>

#include "decode/constants/constant_words.h"
#include "decode/nir/nir.h"
#include "replay/protocol/event_state.h"

namespace gpuscope::inspect {

using KnownWords = std::span<const std::optional<uint32_t>>;

struct PlacedVariables {
    std::vector<decode::Member> members;
    std::vector<const replay::Variable*> variables;  // One for each member; null for those of the driver.
    std::vector<std::string> missing;                // Their values are not in the buffer.

    uint64_t end() const;
};

// radeonsi packs the default block; r600 starts every vector on a slot of 16 bytes.
enum class Packing : uint8_t { Tight, Slots };

PlacedVariables placeDefaultBlock(const replay::EventState& api, replay::Stage stage, Packing packing,
                                  KnownWords words);

// A block's members are where the API says that they are.
PlacedVariables placeBlock(const replay::EventState& api, const replay::Binding& block, KnownWords words);

// As Clover lays them out, from byte `first` on, with its implicit arguments after them.
PlacedVariables placeKernelArguments(const replay::EventState& api, uint32_t first, uint32_t pointerBytes,
                                     KnownWords words);

// As rusticl lays them out. It drops those that the kernel does not use, and keeps images and samplers elsewhere.
// `isAddress` says whether a pointer can have a value.
PlacedVariables placeRusticlArguments(const replay::EventState& api, uint32_t pointerBytes, KnownWords words,
                                      const std::function<bool(uint64_t)>& isAddress);

// The order in which a stage's source declares its uniforms, which is the order that Mesa keeps them in.
class DeclarationOrder {
public:
    DeclarationOrder(const replay::EventState& api, replay::Stage stage);

    // Takes a name as the API gives it, "lights[2].colour". Names that the source lacks come last.
    size_t placeOf(std::string_view name) const;

private:
    std::map<std::string_view, size_t> places_;
};

// Sorts a uniform or storage block among its stage's others, as the driver that printed `nir` does. Mesa's linker takes
// them from a hash table, so nothing else tells. Empty when the block is not found there.
std::vector<uint32_t> placeOfBlock(const replay::EventState& api, replay::Stage stage, const replay::Binding& block,
                                   const decode::NirShader& nir);

// "block" for "block[2]".
std::string_view withoutIndex(std::string_view name);

bool isUsedBy(replay::StageMask stages, replay::Stage stage);

}  // namespace gpuscope::inspect
