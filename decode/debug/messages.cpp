#include "decode/debug/messages.h"

#include <nlohmann/json.hpp>

namespace gpuscope::decode::debug {

#define FIELDS NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE
FIELDS(Type, kind, bytes, components, isPointer, space)
FIELDS(Symbol, name, type, bits)
FIELDS(Span, space, address, size)
FIELDS(Trap, number, on, isForAny, needsLane, addresses, span, expression, condition)
FIELDS(Landing, address, line)
FIELDS(Request, task, isBackward, countsHere, needsLane, isGroupAlone, count, limit, item, offset, wave, lane, symbols,
       landings, traps, expression, span)
FIELDS(Mapping, address, size, fileOffset)
FIELDS(HeldLaunch, dispatches, skippedDraws, failures, firstFailure, registers, mappings, firstItem, endItem)
FIELDS(WaveSummary, state, pc, exec, executed)
FIELDS(View, time, item, group, wave, lane, items, waves, sgprs, vgprs, lds)
FIELDS(Touch, item, lanes, pc, writes, span, before, after)
FIELDS(Stop, reason, trap, touch, cause)
FIELDS(Value, type, lanes, known, whyUnknown, namesItem, isInMemory, span)
FIELDS(Counts, address, executions, activeLanes, accesses, transactions, fewestTransactions, ldsAccesses, ldsPasses,
       bankConflicts)
FIELDS(Reply, isBusy, groupsDone, groups, error, launch, stop, view, value, reached, writeCount, writes, counts)

std::vector<uint8_t> bytesOf(const Request& request) { return nlohmann::json::to_cbor(request); }
std::vector<uint8_t> bytesOf(const Reply& reply) { return nlohmann::json::to_cbor(reply); }
Request requestOf(const std::vector<uint8_t>& bytes) { return nlohmann::json::from_cbor(bytes).get<Request>(); }
Reply replyOf(const std::vector<uint8_t>& bytes) { return nlohmann::json::from_cbor(bytes).get<Reply>(); }

}  // namespace gpuscope::decode::debug
