// The environment variables through which `gpuscope capture` steers the guest.
#pragma once

namespace gpuscope::capture {

// The limits and extensions of the chips that the capture is for, in the text form of api/limits.h.
constexpr const char* kLimitsVariable = "GPUSCOPE_LIMITS";
// The path of the overlay's module.
constexpr const char* kOverlayVariable = "GPUSCOPE_OVERLAY";
// "A-B": the frames that are kept, and whose pictures are therefore sampled.
constexpr const char* kFramesVariable = "GPUSCOPE_FRAMES";
// Set when the window must not be read: on a virtual chip that is a draw, which may lose the device.
constexpr const char* kNoPicturesVariable = "GPUSCOPE_NO_PICTURES";
// Set when each event is to be finished before its call returns.
constexpr const char* kFinishEventsVariable = "GPUSCOPE_FINISH_EVENTS";

}  // namespace gpuscope::capture
