#include "capture/guest/finished_events.h"

#include <cstdlib>

#include "api/driver.h"
#include "api/gl.h"
#include "capture/guest/cl/watches.h"
#include "capture/guest/drm/system.h"
#include "capture/guest/gl/context.h"
#include "capture/guest/settings.h"

namespace gpuscope::capture {

void finishEvent(const Call& call) {
    static const bool finishes = std::getenv(kFinishEventsVariable);
    if (!finishes) return;
    if (call.function->api != api::Api::Cl) {
        if (queryableContext()) DRIVER(glFinish)();
    } else if (!userEventsOpen()) {
        DRIVER(clFinish)(call.at<cl_command_queue>(0));
    }
    drm::send(drm::Mark{drm::Mark::kLatestEvent});
}

}  // namespace gpuscope::capture
