// Times the GUI, drawn by the CPU at 1600x900. Usage: gui_bench [CAPTURE [EVENT]]
// With a capture: how soon it is on screen, and the memory that takes. With an event too: how soon each pane is filled.
// With neither: frames of a huge texture and listing.
#include <sys/resource.h>

#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QElapsedTimer>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollBar>
#include <QTimer>
#include <QToolButton>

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

// Keeps the longest time for which one event held the interface's thread.
class Application : public QApplication {
public:
    using QApplication::QApplication;

    bool notify(QObject* receiver, QEvent* event) override {
        if (isInside_) return QApplication::notify(receiver, event);
        const double start = cpuMilliseconds();
        isInside_ = true;
        const bool isHandled = QApplication::notify(receiver, event);
        isInside_ = false;
        longestHold = std::max(longestHold, cpuMilliseconds() - start);
        return isHandled;
    }

    static inline double longestHold = 0;

private:
    bool isInside_ = false;
};

// No part of it that is in sight has a message in place of its content.
bool isFilled(const Pane& pane) {
    return pane.explanation().isEmpty() && std::ranges::all_of(pane.findChildren<QWidget*>(), [&](const QWidget* part) {
               const auto* slot = dynamic_cast<const Slot*>(part);
               return !slot || !slot->isVisibleTo(&pane) || slot->explanation().isEmpty();
           });
}

// What a user does in a pane that waits to be asked.
void use(Pane& pane) {
    const auto enter = [&](const char* name, const char* text) {
        auto* entry = pane.findChild<QLineEdit*>(name);
        entry->setText(text);
        Q_EMIT entry->returnPressed();
    };
    const QString title = pane.objectName();
    if (title == "History") enter("The pixel to follow", "160, 120");
    if (title == "SQL") enter("Query", "SELECT * FROM events");
    if (title == "Decode") {
        auto* words = pane.findChild<QComboBox*>("Words to decode");
        words->setCurrentIndex(words->count() - 1);
        Q_EMIT words->activated(words->currentIndex());
    }
    if (title == "Edit") {
        pane.findChild<QPlainTextEdit*>()->appendPlainText("// An edit.");
        pane.findChild<QToolButton*>("Replay with the edits (Ctrl+Return)")->click();
    }
    if (title == "Timings" || title == "Compare")
        for (QPushButton* remedy : pane.findChildren<QPushButton*>())
            if (remedy->isVisibleTo(&pane)) return remedy->click();
}

// The panes of the overview are timed from the start of the program. Each other is then raised for the first time and
// used, and the window steps through the events. A pane that stays empty, as Mesh does for a kernel, gets no line.
void timePanes(const app::Opening& opening, const QElapsedTimer& sinceStart) {
    app::Window window(app::checked(opening));
    window.show();
    std::vector<Pane*> awaited = window.docks().panes();
    const auto printFilled = [&] {
        std::erase_if(awaited, [&](const Pane* pane) {
            if (!pane->isSeen() || !isFilled(*pane)) return false;
            fmt::print("{}, on opening: {} ms\n", pane->objectName().toStdString(), sinceStart.elapsed());
            return true;
        });
    };
    QTimer watch;
    QObject::connect(&watch, &QTimer::timeout, printFilled);
    watch.start(5);
    window.waitUntilDrawn();
    watch.stop();
    printFilled();
    fmt::print("All work, on opening: {} ms\n", sinceStart.elapsed());

    const auto time = [&](const std::function<void()>& act) {
        QElapsedTimer clock;
        clock.start();
        const double start = cpuMilliseconds();
        Application::longestHold = 0;
        QTimer::singleShot(0, &window, act);
        QApplication::processEvents();
        window.waitUntilDrawn();
        return fmt::format("{} ms ({:.0f}, {:.0f})", clock.elapsed(), cpuMilliseconds() - start,
                           Application::longestHold);
    };
    const Caption* heading = static_cast<Caption*>(window.findChild<QWidget*>("Heading"));
    for (const char* keys : {"Shift+F3", "F3"}) {
        const QList<QAction*> actions = window.findChildren<QAction*>();
        QAction* step = *std::ranges::find(actions, QKeySequence(keys), &QAction::shortcut);
        const std::string name = step->iconText().toStdString();
        const qint64 start = sinceStart.elapsed();
        const auto printReport = [&] {
            if (!watch.isActive() || heading->text().endsWith("replaying…")) return;
            watch.stop();
            fmt::print("{}, all but pictures and bytes: {} ms\n", name, sinceStart.elapsed() - start);
        };
        watch.disconnect();
        QObject::connect(&watch, &QTimer::timeout, printReport);
        const std::string taken = time([&] { step->trigger(), watch.start(); });
        printReport();
        fmt::print("{}: {}\n", name, taken);
    }
    // The first of the debugger's panes pays for loading the launch.
    std::ranges::stable_partition(awaited, [](const Pane* pane) { return pane->objectName() == "Debugger"; });
    for (Pane* pane : awaited) {
        const std::string taken = time([&] { window.docks().raise(pane), use(*pane); });
        if (isFilled(*pane) || !pane->origin()->text().isEmpty())
            fmt::print("{}: {}\n", pane->objectName().toStdString(), taken);
    }
}

void timeOpening(const std::string& path, const QElapsedTimer& clock) {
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
}

}  // namespace

int main(int argc, char** argv) {
    QElapsedTimer clock;
    clock.start();
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString&) {});  // It misses a window manager.
    const Application application(argc, argv);
    applyTheme(Theme::Dark);
    if (argc > 2) return timePanes({argv[1], std::stoull(argv[2])}, clock), 0;
    if (argc > 1) return timeOpening(argv[1], clock), 0;
    timeTexture();
    timeListing();
}
