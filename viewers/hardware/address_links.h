// Links to what an address or a name stands for in an event.
#pragma once

#include "inspect/explore/event_report.h"
#include "viewers/parts/link.h"

namespace gpuscope::viewers {

// In a texture's memory where one lies there, and else in the run's. Nothing for null, and for a file with no memory.
std::optional<Link> linkToByte(const inspect::EventReport& report, decode::GpuAddress address);
// The link to a byte that is so many further on.
Link advanced(Link byte, uint64_t bytes);

// To the descriptor or the code whose address a register holds.
std::optional<Link> linkToTarget(const inspect::EventReport& report, const decode::DecodedWord& word);
// By an id such as "texture:3", where the event uses it.
std::optional<Link> linkToResource(const inspect::EventReport& report, std::string_view id);
// To the first word of a uniform or argument.
std::optional<Link> linkToConstant(const inspect::EventReport& report, std::string_view name);

}  // namespace gpuscope::viewers
