// What only a physical GPU can do, such as accept work and never finish it, told to the sink as the hook would.
#include "capture/recorder/driver_sink.h"

#include <gtest/gtest.h>

#include "capture/channel/sender.h"
#include "capture/guest/drm/messages.h"
#include "inspect/runs/run_data.h"
#include "tests/support/files.h"

namespace gpuscope::test {
namespace {

namespace drm = capture::drm;
using enum inspect::SubmissionState;

class DriverSink : public testing::Test {
protected:
    DriverSink() {
        // A Radeon HD 6870: a chip with no virtual board.
        send(drm::Device{
            .device = 1, .driver = "radeon", .description = "ATI Radeon", .pciId = 0x6738, .tilingConfig = 0x1013});
        for (uint64_t number = 1; number <= 3; ++number) {
            send(drm::Submit{number, kQueue});
            send(drm::Submitted{number, number, 0});
        }
        send(drm::Completed{kQueue, 1});
    }

    template <class T>
    void send(const T& message, size_t cutBytes = 0) {
        const struct {
            drm::Kind kind;
            T body;
        } payload{T::kKind, message};
        sink_->receive(sender_,
                       {capture::MessageKind::Driver, 0, capture::bytesOf(payload).first(sizeof payload - cutBytes)});
    }

    std::vector<inspect::SubmissionState> statesAtTheEnd() {
        sink_->ended(sender_);
        const inspect::RunData data(*file_, run_);
        std::vector<inspect::SubmissionState> states;
        for (const inspect::Submission& submission : data.submissions()) states.push_back(submission.state);
        return states;
    }

    static constexpr drm::Queue kQueue{1, 0, drm::Ring::Graphics, 0};
    TempFolder folder_;
    std::unique_ptr<storage::CaptureFile> file_ = storage::CaptureFile::create(folder_.path("a.gscope"));
    storage::RunId run_ = file_->addRun({.name = "host"});
    std::unique_ptr<capture::Sink> sink_ = capture::makeDriverSink(*file_, run_);
    std::unique_ptr<capture::RingHeader> ring_ = std::make_unique<capture::RingHeader>();
    capture::Sender sender_{0, 1, *ring_};
};

TEST_F(DriverSink, WorkThatIsNotWaitedForIsNoHang) {
    EXPECT_EQ(statesAtTheEnd(), (std::vector{Accepted, Accepted, Accepted}));
}

TEST_F(DriverSink, AProgramKilledWhileWaitingLeavesItsWorkInFlight) {
    send(drm::Wait{+1});
    EXPECT_EQ(statesAtTheEnd(), (std::vector{Accepted, Unfinished, Unfinished}));
}

TEST_F(DriverSink, AResetEndsWhatHadNotCompleted) {
    send(drm::Completed{kQueue, 2});
    send(drm::Lost{1});
    EXPECT_EQ(statesAtTheEnd(), (std::vector{Accepted, Accepted, Unfinished}));
}

TEST_F(DriverSink, APhysicalChipHasTheAddressingThatItsKernelReported) {
    const inspect::RunData data(*file_, run_);
    EXPECT_FALSE(data.isVirtual());
    EXPECT_EQ(data.chip().name, "barts");
    const decode::Addressing& addressing = data.chip().addressing;
    EXPECT_EQ(std::tuple(addressing.pipes, addressing.banks, addressing.rowBytes), std::tuple(8, 8, 2048));
}

TEST_F(DriverSink, MarksTieSubmissionsToEvents) {
    send(drm::Mark{10, 4, -1});
    send(drm::Mark{11, 5, -1});
    send(drm::Submit{4, kQueue});
    send(drm::Mark{12, 6, -1});
    const inspect::RunData data(*file_, run_);
    EXPECT_EQ(data.submissionsOf(storage::EventId{4}).size(), 3);
    EXPECT_EQ(data.submissionsOf(storage::EventId{5}).size(), 0);
    ASSERT_EQ(data.submissionsOf(storage::EventId{6}).size(), 1);
    EXPECT_EQ(data.submissionsOf(storage::EventId{6})[0].call, storage::CallId{12});
}

TEST_F(DriverSink, RefusesADamagedMessage) {
    EXPECT_THROW(send(drm::Wait{1}, 4), std::runtime_error);
    EXPECT_THROW(send(drm::Submit{9, {1, 0, drm::Ring{7}, 0}}), std::runtime_error);
}

}  // namespace
}  // namespace gpuscope::test
