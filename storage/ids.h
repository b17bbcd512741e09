// The identifiers of a capture's rows. Calls, events and runs are numbered from 0.
#pragma once

#include <cstdint>

namespace gpuscope::storage {

enum class BlobId : int64_t {};
enum class CallId : uint64_t {};
enum class EventId : uint64_t {};
enum class RunId : int64_t { Host = 0 };

}  // namespace gpuscope::storage
