#include "capture/channel/socket.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace gpuscope::capture {
namespace {

struct Address {
    explicit Address(std::string_view name) { name.copy(local.sun_path + 1, sizeof local.sun_path - 1); }
    const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&local); }

    sockaddr_un local{.sun_family = AF_UNIX};
};

struct DescriptorMessage {
    char byte = 0;
    iovec data{&byte, 1};
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
    msghdr header{.msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
};

}  // namespace

int listenForRings(std::string_view name) {
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || (bind(fd, Address(name).get(), sizeof(sockaddr_un)) == 0 && listen(fd, SOMAXCONN) == 0)) return fd;
    close(fd);
    return -1;
}

int acceptRing(int listener, int& pid) {
    const int connection = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
    if (connection < 0) return -1;
    ucred peer{};
    socklen_t size = sizeof peer;
    // The guest sends straight after it connects; the limit is for one that is stopped between the two.
    const timeval patience{.tv_sec = 10};
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    DescriptorMessage message;
    int ring = -1;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
        (peer.uid == geteuid() || geteuid() == 0) &&
        TEMP_FAILURE_RETRY(recvmsg(connection, &message.header, MSG_CMSG_CLOEXEC)) == 1)
        if (const cmsghdr* rights = CMSG_FIRSTHDR(&message.header); rights && rights->cmsg_type == SCM_RIGHTS)
            std::memcpy(&ring, CMSG_DATA(rights), sizeof ring);
    close(connection);
    pid = peer.pid;
    if (ring < 0) errno = EPROTO;
    return ring;
}

bool offerRing(std::string_view name, int ring) {
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0) return false;
    DescriptorMessage message;
    cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
    *rights = {.cmsg_len = CMSG_LEN(sizeof ring), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::memcpy(CMSG_DATA(rights), &ring, sizeof ring);
    const bool sent = TEMP_FAILURE_RETRY(connect(fd, Address(name).get(), sizeof(sockaddr_un))) == 0 &&
                      TEMP_FAILURE_RETRY(sendmsg(fd, &message.header, MSG_NOSIGNAL)) == 1;
    close(fd);
    return sent;
}

}  // namespace gpuscope::capture
