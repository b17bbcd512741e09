#include "capture/guest/overlay/overlay.h"

#include <imgui.h>

#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <optional>
#include <utility>

#include "api/driver.h"
#include "capture/guest/overlay/bookmark_key.h"
#include "capture/guest/overlay/renderer.h"

namespace gpuscope::capture {
namespace {

using Clock = std::chrono::steady_clock;

void* (*findInGuest)(const api::Function&) = nullptr;

class Panel final : public Overlay {
public:
    Panel() : context_(ImGui::CreateContext()) {
        ImGui::SetCurrentContext(context_);
        ImGui::GetIO().IniFilename = nullptr;
        ImGui::GetStyle().WindowRounding = 4;
        renderer_.emplace();
    }
    ~Panel() override { ImGui::DestroyContext(context_); }

    bool draw(const OverlayFacts& facts) override {
        const Clock::time_point now = Clock::now();
        const float seconds =
            std::max(std::chrono::duration<float>(now - std::exchange(lastFrame_, now)).count(), 1e-6f);
        milliseconds_[facts.frame % kHistory] = seconds * 1000;
        const bool bookmarked = key_.wasPressed();
        if (bookmarked) lastBookmark_ = facts.frame;

        ImGui::SetCurrentContext(context_);
        ImGui::GetIO().DisplaySize = {float(facts.width), float(facts.height)};
        ImGui::GetIO().DeltaTime = seconds;
        ImGui::NewFrame();
        ImGui::SetNextWindowPos({kMargin, kMargin});
        ImGui::SetNextWindowSize({kWidth, kHeight});
        ImGui::Begin("gpuscope", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoInputs);
        ImGui::TextColored({1, 0.45f, 0.4f, 1}, "gpuscope");
        ImGui::SameLine();
        ImGui::Text("frame %" PRIu64, facts.frame);
        char average[32];
        std::snprintf(average, sizeof average, "%.1f ms", 1000 / ImGui::GetIO().Framerate);
        ImGui::PlotLines("##times", milliseconds_, kHistory, int((facts.frame + 1) % kHistory), average, 0, FLT_MAX,
                         {ImGui::GetContentRegionAvail().x, 32});
        ImGui::Text("%" PRIu64 " calls, %.1f MB", facts.calls, double(facts.fileBytes) / 1e6);
        if (lastBookmark_)
            ImGui::TextDisabled("Bookmarked frame %" PRIu64, *lastBookmark_);
        else
            ImGui::TextDisabled(key_.available() ? "F11 bookmarks a frame" : "Bookmarks need X11");
        ImGui::End();
        ImGui::Render();
        renderer_->draw(*ImGui::GetDrawData(), int(kWidth + kMargin) + 2, int(kHeight + kMargin) + 2);
        return bookmarked;
    }

    void erase() override { renderer_->restore(); }

private:
    static constexpr int kHistory = 120;
    static constexpr float kMargin = 8, kWidth = 200, kHeight = 102;

    ImGuiContext* context_;
    std::optional<OverlayRenderer> renderer_;
    BookmarkKey key_;
    Clock::time_point lastFrame_ = Clock::now();
    float milliseconds_[kHistory] = {};
    std::optional<uint64_t> lastBookmark_;
};

}  // namespace
}  // namespace gpuscope::capture

void* gpuscope::api::findDriverFunction(const Function& function) { return capture::findInGuest(function); }

extern "C" __attribute__((visibility("default"))) gpuscope::capture::Overlay* gpuscopeCreateOverlay(
    void* (*findDriverFunction)(const gpuscope::api::Function&)) {
    gpuscope::capture::findInGuest = findDriverFunction;
    return new gpuscope::capture::Panel;
}
