#include "replay/worker/cl/cl_objects.h"

namespace gpuscope::replay {

bool ClObject::isMemory() const {
    const std::string_view name = api::function(createdBy).name;
    return name.find("Buffer") != name.npos || name.find("Image") != name.npos || createdBy == api::Fn::clCreatePipe;
}

bool ClObject::isSampler() const {
    return createdBy == api::Fn::clCreateSampler || createdBy == api::Fn::clCreateSamplerWithProperties;
}

// The API does not say which arguments are handles, and a 64-bit number is most unlikely to equal one by chance.
const ClObject* ClObjects::objectIn(std::span<const std::byte> argument) const {
    const ClObject* object =
        argument.size() == sizeof(cl_mem) ? find(api::loadSlot(api::Scalar::Address, argument.data())) : nullptr;
    return object && (object->isSampler() || object->isMemory() ||
                      object->createdBy == api::Fn::clCreateCommandQueueWithProperties)
               ? object
               : nullptr;
}

}  // namespace gpuscope::replay
