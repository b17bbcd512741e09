#include "viewers/parts/context.h"

#include "inspect/explore/explorer.h"

namespace gpuscope::viewers {

CaptureThread::CaptureThread(std::string path, const char* activity) : path_(std::move(path)), background_(activity) {}

CaptureThread::~CaptureThread() = default;

void CaptureThread::startAfresh() {
    auto work = [this]() -> Background::Delivery {
        explorer_.reset();
        return [] {};
    };
    background_.request(&explorer_, work, {});
}

void CaptureThread::ask(Background::Topic topic, std::function<Background::Delivery(inspect::Explorer&)> work,
                        Background::Failure failed) {
    auto opened = [this, work = std::move(work)] {
        if (!explorer_) explorer_ = std::make_unique<inspect::Explorer>(path_);
        return work(*explorer_);
    };
    background_.request(topic, std::move(opened), std::move(failed));
}

Context::Context(const std::string& file)
    : path(file),
      replays(addThread("Replaying")),
      listings(addThread("Reading")),
      tools(addThread("Working").background()) {}

std::vector<Background*> Context::threads() {
    std::vector<Background*> all;
    for (CaptureThread& thread : threads_) all.push_back(&thread.background());
    return all;
}

}  // namespace gpuscope::viewers
