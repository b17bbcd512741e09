// Prints packets, registers and decoded words, from a capture or from a dump.
#pragma once

#include <span>

#include "app/cli/json.h"
#include "decode/constants/constant_words.h"
#include "decode/descriptors/descriptor.h"
#include "inspect/hardware/hardware_event.h"

namespace gpuscope::cli {

std::string addressText(decode::GpuAddress address);

// `head` holds the members that come before the packets.
void printPacketsJson(const inspect::HardwareEvent& event, Json head);
// `readPointer` marks the packet that holds that word.
void printPackets(const inspect::HardwareEvent& event, std::optional<uint32_t> readPointer = {});

// "hardware draw 1 of 0 to 2, the application's: draw of 3 vertices".
void printDrawHeading(const inspect::HardwareEvent& event, const inspect::EventDraw& draw);
Json drawJson(const inspect::HardwareEvent& event, const inspect::EventDraw& draw);

void printRegisters(const inspect::HardwareEvent& event, const inspect::EventDraw& draw, bool changedOnly);
Json registersJson(const inspect::HardwareEvent& event, const inspect::EventDraw& draw, bool changedOnly);

void printWords(std::span<const decode::DecodedWord> words, std::string_view indent);
Json descriptorJson(const decode::Descriptor& descriptor);

// Of --layout: any declaration has a blank in it, and no plugin's name has.
inline bool namesPlugin(std::string_view layout) { return layout.find_first_of(" \t\n*") == layout.npos; }

void printConstantWords(std::span<const decode::ConstantWord> words, std::string_view indent);
Json constantWordJson(const decode::ConstantWord& word);

}  // namespace gpuscope::cli
