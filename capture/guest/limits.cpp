#include "capture/guest/limits.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "api/cl.h"
#include "api/gl.h"
#include "api/limits.h"
#include "capture/guest/gl/context.h"
#include "capture/guest/settings.h"

namespace gpuscope::capture {
namespace {

const api::Limits* chipLimits() {
    static const api::Limits* const limits = [] {
        const char* text = std::getenv(kLimitsVariable);
        return text ? new api::Limits(api::Limits::parse(text)) : nullptr;
    }();
    return limits;
}

template <class T>
void narrow(Call& call, uint32_t name, T* value) {
    if (!value || !chipLimits()->values.contains(name)) return;
    *value = T(chipLimits()->narrow(name, uint64_t(*value)));
    call.flag(api::kAltered);
}

const GlContext& withShownExtensions(GlContext& context) {
    if (!context.shownExtensionList.empty()) return context;
    context.shownExtensionList = chipLimits()->narrowExtensions(context.features.extensions);
    const std::string& list = context.shownExtensionList;
    for (size_t at = 0, end = 0; (end = list.find(' ', at)) != std::string::npos; at = end + 1)
        context.shownExtensions.push_back(list.substr(at, end - at));
    return context;
}

// A context is never older than the program asked for.
int shownVersion(const GlContext& context) {
    const api::GlFeatures& features = context.features;
    const auto narrowed =
        int(chipLimits()->narrow(api::glVersionName(features.es, features.fixedFunction), features.version));
    return std::min(features.version, std::max(narrowed, context.request.major * 10 + context.request.minor));
}

// From OpenGL 3.3 and ES 3.0 on, GLSL has the API's number.
int languageVersionOf(int version, bool es) {
    if (version >= (es ? 30 : 33)) return version;
    return es ? 10 : version >= 30 ? version - 17 : version - 9;
}

void narrowVersionText(Call& call, GlContext& context) {
    const int version = shownVersion(context);
    if (version == context.features.version || !call.result()) return;
    const bool isLanguage = call.at(0) == GL_SHADING_LANGUAGE_VERSION;
    std::string& shown = isLanguage ? context.shownLanguageVersion : context.shownVersion;
    if (shown.empty()) shown = call.result<const char*>();
    api::setVersionIn(shown, isLanguage ? languageVersionOf(version, context.features.es) : version);
    call.setResult(api::toSlot(shown.c_str()));
    call.flag(api::kAltered);
}

void narrowGl(Call& call, GlContext& context) {
    const auto name = call.at<GLenum>(0);
    switch (call.canonical()) {
    case Fn::glGetIntegerv:
        if ((name == GL_MAJOR_VERSION || name == GL_MINOR_VERSION) && context.features.version >= 30) {
            *call.at<GLint*>(1) = name == GL_MAJOR_VERSION ? shownVersion(context) / 10 : shownVersion(context) % 10;
            break;
        }
        if (name != GL_NUM_EXTENSIONS || context.features.version < 30) return narrow(call, name, call.at<GLint*>(1));
        *call.at<GLint*>(1) = GLint(withShownExtensions(context).shownExtensions.size());
        break;
    case Fn::glGetInteger64v: return narrow(call, name, call.at<GLint64*>(1));
    case Fn::glGetString:
        if (name == GL_VERSION || name == GL_SHADING_LANGUAGE_VERSION) return narrowVersionText(call, context);
        if (name != GL_EXTENSIONS || !call.result()) return;
        call.setResult(api::toSlot(withShownExtensions(context).shownExtensionList.c_str()));
        break;
    case Fn::glGetStringi: {
        if (name != GL_EXTENSIONS || !call.result()) return;
        const std::vector<std::string>& shown = withShownExtensions(context).shownExtensions;
        call.setResult(call.at(1) < shown.size() ? api::toSlot(shown[call.at(1)].c_str()) : 0);
        break;
    }
    default: return;
    }
    call.flag(api::kAltered);
}

void narrowCl(Call& call) {
    const Fn function = call.canonical();
    if (function != Fn::clGetDeviceInfo && function != Fn::clGetPlatformInfo &&
        function != Fn::clGetKernelWorkGroupInfo)
        return;
    auto* const value = call.named<std::byte*>("param_value");
    if (call.result<cl_int>() != CL_SUCCESS || !value) return;
    const auto name = call.named<cl_uint>("param_name");
    if (name == CL_PLATFORM_VERSION || name == CL_DEVICE_VERSION || name == CL_DEVICE_OPENCL_C_VERSION) {
        const std::span text(reinterpret_cast<char*>(value), std::strlen(reinterpret_cast<char*>(value)));
        const uint32_t limit = name == CL_DEVICE_OPENCL_C_VERSION ? api::kClCVersion : api::kClVersion;
        api::setVersionIn(text, int(chipLimits()->narrow(limit, api::versionIn(text.data()))));
        call.flag(api::kAltered);
    } else if (name == CL_PLATFORM_NUMERIC_VERSION || name == CL_DEVICE_NUMERIC_VERSION) {
        auto& number = *reinterpret_cast<cl_version*>(value);
        const auto version =
            cl_uint(chipLimits()->narrow(api::kClVersion, CL_VERSION_MAJOR(number) * 10 + CL_VERSION_MINOR(number)));
        number = CL_MAKE_VERSION(version / 10, version % 10, 0);
        call.flag(api::kAltered);
    } else if (name == CL_DEVICE_EXTENSIONS) {
        char* const list = reinterpret_cast<char*>(value);
        const size_t length = std::strlen(list);
        // The program has been told the length already, so the rest becomes spaces.
        std::string kept = chipLimits()->narrowExtensions(list);
        kept.resize(length, ' ');
        kept.copy(list, length);
    } else if (name == CL_DEVICE_MAX_CONSTANT_ARGS || name == CL_DEVICE_MEM_BASE_ADDR_ALIGN) {
        narrow(call, name, reinterpret_cast<cl_uint*>(value));
    } else {
        for (int i = 0; i < (name == CL_DEVICE_MAX_WORK_ITEM_SIZES ? 3 : 1); ++i)
            narrow(call, name == CL_KERNEL_WORK_GROUP_SIZE ? CL_DEVICE_MAX_WORK_GROUP_SIZE : name,
                   reinterpret_cast<size_t*>(value) + i);
    }
}

}  // namespace

void narrowLimits(Call& call) {
    if (!chipLimits()) return;
    if (call.function->api == api::Api::Cl)
        narrowCl(call);
    else if (GlContext* context = queryableContext())
        narrowGl(call, *context);
}

}  // namespace gpuscope::capture
