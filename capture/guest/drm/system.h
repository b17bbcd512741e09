// The hook's ways out: to the next ioctl in line, and to the recorder.
#pragma once

#include "capture/channel/sender.h"
#include "capture/guest/drm/messages.h"

namespace gpuscope::capture::drm {

// Returns 0 or errno.
int nextIoctl(int fd, unsigned long command, void* argument);

bool copiesMemory();

// The next of the process's numbers for devices, buffers, mappings and submissions.
uint64_t newNumber();

template <class T>
void send(const T& message, Bytes tail = {}) {
    sendMessage(MessageKind::Driver, {bytesOf(T::kKind), bytesOf(message), tail});
}

template <class T>
T* userPointer(uint64_t address) {
    return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr): the interface passes pointers so.
}

}  // namespace gpuscope::capture::drm
