// Times the GUI, drawn by the CPU at 1600x900. Usage: gui_bench [CAPTURE [panes]]
// With a capture: how soon it is on screen, and the memory that takes; then, if asked, how soon each pane is filled.
// Without: frames of a huge texture and listing.
#include <sys/resource.h>

#include <QAction>
#include <QApplication>
#include <QElapsedTimer>
#include <QScrollBar>

#include "app/gui/window.h"
#include "inspect/explore/event_report.h"
#include "viewers/parts/canvas.h"
#include "viewers/parts/row_tree.h"
#include "viewers/shaders/isa_listing.h"

namespace {

using namespace gpuscope;
using namespace viewers;

// The thread's own time, so that a busy machine does not count.
double cpuMilliseconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return double(now.tv_sec) * 1e3 + double(now.tv_nsec) / 1e6;
}

void timeFrames(const char* what, QWidget& widget, const std::function<void(int frame)>& change) {
    widget.resize(1600, 900);
    widget.show();
    QApplication::processEvents();
    std::vector<double> times;
    for (int frame = 0; frame < 200; ++frame) {
        const double start = cpuMilliseconds();
        change(frame);
        widget.update();
        QApplication::processEvents();
        times.push_back(cpuMilliseconds() - start);
    }
    std::ranges::sort(times);
    fmt::print("{}: median {:.1f} ms a frame, worst {:.1f} ms\n", what, times[times.size() / 2], times.back());
}

void timeTexture() {
    inspect::Rgba8Image image{8192, 8192, std::vector<std::byte>(size_t{8192} * 8192 * 4)};
    for (size_t i = 0; i < image.bytes.size(); ++i)
        image.bytes[i] = std::byte(i % 4 == 3 ? 255 : i * 2654435761U >> 13);
    Canvas canvas("texture");
    canvas.setPicture(std::make_shared<Pyramid>(std::move(image), false));
    canvas.setGrids({8, 8}, {256, 128});
    timeFrames("8192x8192 texture, zooming", canvas,
               [&](int frame) { canvas.zoom(frame < 100 ? 1.06 : 1 / 1.06, QPointF(600 + 2 * frame, 450)); });
}

void timeListing() {
    // s_load_dwordx4, v_mad_f32, v_add_f32, v_mul_f32 and a short s_cbranch_scc1, in GFX8's encodings.
    const std::vector<uint32_t> pattern{0xc00a0002, 0, 0xd1c10001, 0x040e0501, 0x02040301, 0x0a060502, 0xbf850002};
    std::vector<uint32_t> words;
    for (int i = 0; i < 20'000; ++i) words.insert(words.end(), pattern.begin(), pattern.end());
    words.insert(words.end(), 3, 0xbf810000);
    const decode::Chip& chip = decode::chipNamed("polaris10");
    const auto report = std::make_shared<inspect::EventReport>();
    report->shaders.emplace_back(inspect::Shader{.chip = chip, .program = decode::disassemble(chip, words)});
    IsaListing listing({});
    listing.show(report, 0);
    timeFrames(fmt::format("{} instructions, scrolling", listing.count()).c_str(), listing,
               [&](int frame) { listing.verticalScrollBar()->setValue(frame * 499); });
}

// Each pane is raised for the first time, and then the window steps through the events with the overview in sight.
void timePanes(app::Window& window) {
    const auto time = [&](const QString& what, const std::function<void()>& act) {
        QElapsedTimer clock;
        clock.start();
        const double start = cpuMilliseconds();
        act();
        window.waitUntilDrawn();
        fmt::print("{:>26}: filled after {:5} ms, of which the interface's thread worked {:4.0f}\n", what.toStdString(),
                   clock.elapsed(), cpuMilliseconds() - start);
    };
    for (Pane* pane : window.docks().panes())
        if (!pane->isSeen()) time(pane->objectName(), [&] { window.docks().raise(pane); });
    window.docks().arrange(app::kPresets[0]);
    window.waitUntilDrawn();
    for (const char* keys : {"F3", "Shift+F3"})
        for (QAction* action : window.findChildren<QAction*>())
            if (action->shortcut() == QKeySequence(keys)) time(action->iconText(), [&] { action->trigger(); });
}

void timeOpening(const std::string& path, const QElapsedTimer& clock, bool withPanes) {
    app::Window window(app::checked({path}));
    window.show();
    const auto* events = window.findChild<QTreeView*>("Event tree");
    while (events->model()->rowCount() == 0) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    window.repaint();
    const qint64 listed = clock.elapsed();
    window.waitUntilDrawn();
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print("events on screen after {} ms, all panes after {} ms; at most {} MB\n", listed, clock.elapsed(),
               usage.ru_maxrss / 1000);
    if (withPanes) timePanes(window);
}

}  // namespace

int main(int argc, char** argv) {
    QElapsedTimer clock;
    clock.start();
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    applyTheme(Theme::Dark);
    if (argc > 1) return timeOpening(argv[1], clock, argc > 2), 0;
    timeTexture();
    timeListing();
}
