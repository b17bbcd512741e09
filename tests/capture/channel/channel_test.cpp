// The ring with several senders at once. `scripts/test tsan` runs it under ThreadSanitizer.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <map>
#include <thread>

#include "capture/channel/sender.h"
#include "capture/channel/socket.h"

namespace gpuscope::capture {
namespace {

constexpr uint64_t kThreads = 4, kMessages = 20'000;

// Each word of a message is its number within its thread.
size_t wordsIn(uint64_t number) { return 1 + number * 37 % 256; }

void sendAll() {
    for (uint64_t number = 0; number < kMessages; ++number) {
        const std::vector<uint64_t> words(wordsIn(number), number);
        number % 2 ? sendRecord(MessageKind::Call, words, {})
                   : sendMessage(MessageKind::Call, {std::as_bytes(std::span(words))});
        setInDriver(number % 2);
    }
}

// Returns how many messages were whole and in their thread's order.
uint64_t receiveAll(const Ring& ring, const std::atomic<bool>& sent) {
    std::map<uint32_t, uint64_t> next;
    uint64_t right = 0;
    for (uint64_t at = 0; !sent || at < ring.header().written.load(std::memory_order_acquire);) {
        if (at == ring.header().written.load(std::memory_order_acquire)) {
            usleep(100);
            continue;
        }
        const MessageHeader header = ring.headerAt(at);
        if (header.kind == MessageKind::Call) {
            const uint64_t number = next[header.thread]++;
            const std::vector<uint64_t> wanted(wordsIn(number), number);
            right += header.size == 8 * wanted.size() &&
                     std::memcmp(ring.at(at) + sizeof header, wanted.data(), header.size) == 0;
        }
        ring.header().consumed.store(at += messageSpace(header.size), std::memory_order_release);
    }
    return right;
}

// The first thread is sending when the others take its bias away, and the ring wraps five times.
TEST(Channel, KeepsEachThreadsMessagesWholeAndInOrder) {
    const std::string name = fmt::format("{}:gpuscope-channel-test", getpid());
    const int listener = listenForRings(name);
    setenv(kChannelVariable, name.c_str(), 1);
    ASSERT_TRUE(channelOpen());
    int pid = 0;
    Ring ring;
    ASSERT_TRUE(ring.map(acceptRing(listener, pid)));

    std::atomic<bool> sent = false;
    auto right = std::async(std::launch::async, receiveAll, std::cref(ring), std::cref(sent));
    {
        std::vector<std::jthread> others;
        for (uint64_t i = 1; i < kThreads; ++i)
            others.emplace_back([] {
                while (sentCalls() < 100) usleep(10);
                sendAll();
            });
        sendAll();
    }
    sent = true;
    EXPECT_EQ(right.get(), kThreads * kMessages);
    EXPECT_EQ(sentCalls(), kThreads * kMessages / 2);
}

}  // namespace
}  // namespace gpuscope::capture
