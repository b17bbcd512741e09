#include "api/record.h"

namespace gpuscope::api {

bool Attachments::wellFormed() const {
    for (Bytes rest = bytes; !rest.empty();) {
        if (rest.size() < 8) return false;
        const size_t size = 8 + Attachment(rest.data()).header().bodyBytes();
        if (size > rest.size()) return false;
        rest = rest.subspan(size);
    }
    return true;
}

}  // namespace gpuscope::api
