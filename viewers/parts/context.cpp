#include "viewers/parts/context.h"

#include "inspect/explore/explorer.h"

namespace gpuscope::viewers {

CaptureThread::CaptureThread(std::string path, const char* activity, Needs needs)
    : path_(std::move(path)), needs_(needs), background_(activity) {}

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
        if (!explorer_) {
            explorer_ = std::make_unique<inspect::Explorer>(path_);
            explorer_->session().needsOnlyState = needs_ == Needs::OnlyState;
        }
        return work(*explorer_);
    };
    background_.request(topic, std::move(opened), std::move(failed));
}

Context::Context(const std::string& file, FileKind fileKind)
    : path(file),
      kind(fileKind),
      replays(addThread("Replaying")),
      listings(addThread("Reading")),
      tools(addThread("Working").background()) {}

std::vector<Background*> Context::threads() {
    std::vector<Background*> all;
    for (CaptureThread& thread : threads_) all.push_back(&thread.background());
    return all;
}

void Context::askOfAnyFile(Background::Topic topic, std::function<Background::Delivery(inspect::Explorer*)> work,
                           Background::Failure failed) {
    if (kind != FileKind::Capture)
        return replays.background().request(
            topic, [work = std::move(work)] { return work(nullptr); }, std::move(failed));
    replays.ask(
        topic, [work = std::move(work)](inspect::Explorer& explorer) { return work(&explorer); }, std::move(failed));
}

}  // namespace gpuscope::viewers
