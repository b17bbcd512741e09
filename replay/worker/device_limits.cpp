#include "replay/worker/device_limits.h"

#include <array>

#include "api/cl.h"
#include "api/gl.h"
#include "api/gl_features.h"
#include "replay/worker/cl/cl_devices.h"
#include "replay/worker/gl/egl_display.h"
#include "replay/worker/no_device.h"

namespace gpuscope::replay {
namespace {

void addGl(api::Limits& limits) {
    EglDisplay display(false);
    for (const ContextSpec& spec :
         {ContextSpec{true, 1}, ContextSpec{true, 2}, ContextSpec{false, 3, 2}, ContextSpec{}}) {
        void* context = display.createContext(spec, nullptr);
        if (!context) continue;
        display.makeCurrent(context, nullptr, nullptr);
        const api::GlFeatures features = api::GlFeatures::ofCurrentContext();
        limits.extensions.merge(api::Limits::parse(features.extensions).extensions);
        limits.values[api::glVersionName(features.es, features.fixedFunction)] = features.version;
        for (const api::LimitRule& rule : api::glLimitRules()) {
            GLint64 value = 0;
            if (!spec.es) DRIVER(glGetInteger64v)(rule.name, &value);
            if (value > 0) limits.values[rule.name] = value;
        }
    }
}

void addCl(api::Limits& limits) {
    const cl_device_id device = chooseClDevice("");
    limits.extensions.merge(
        api::Limits::parse(api::clInfoText(DRIVER(clGetDeviceInfo), device, CL_DEVICE_EXTENSIONS)).extensions);
    limits.values[api::kClVersion] =
        api::versionIn(api::clInfoText(DRIVER(clGetDeviceInfo), device, CL_DEVICE_VERSION));
    limits.values[api::kClCVersion] =
        api::versionIn(api::clInfoText(DRIVER(clGetDeviceInfo), device, CL_DEVICE_OPENCL_C_VERSION));
    // The answers are of several widths; each is little-endian, and a list's first element is its largest.
    for (const api::LimitRule& rule : api::clLimitRules())
        if (const uint64_t value = api::clInfo<std::array<uint64_t, 3>>(DRIVER(clGetDeviceInfo), device, rule.name)[0])
            limits.values[rule.name] = value;
}

}  // namespace

api::Limits deviceLimits() {
    api::Limits limits;
    for (const auto add : {addGl, addCl}) {
        try {
            add(limits);
        } catch (const NoDevice&) {
            continue;
        }
    }
    return limits;
}

}  // namespace gpuscope::replay
