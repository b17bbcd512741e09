// The `gpuscope-gui` executable, which `gpuscope open` starts with the same arguments.
#include <QApplication>
#include <QBuffer>
#include <QCommandLineParser>
#include <QSettings>
#include <QTimer>
#include <clocale>
#include <set>

#include "app/gui/start_page.h"
#include "app/gui/window.h"
#include "inspect/files.h"
#include "viewers/parts/dialogs.h"

namespace gpuscope::app {
namespace {

struct Arguments {
    std::optional<Opening> opening;
    std::optional<std::string> screenshot;
    QString theme;
    QStringList panes;
};

Arguments parse(int argc, char** argv) {
    QStringList words;
    // Latin-1 gives every byte back, and a file's name need not be UTF-8.
    for (const char* word : std::span(argv, size_t(argc))) words += QString::fromLatin1(word);
    QCommandLineParser parser;
    for (const char* name : {"event", "gpu", "screenshot", "theme", "pane", "as", "options", "mesa"})
        parser.addOption({name, {}, "value"});
    if (!parser.parse(words) || parser.positionalArguments().size() > 1)
        throw std::runtime_error("these are not the arguments that 'gpuscope open --help' lists");
    const auto valueOf = [&](const char* name) {
        return parser.isSet(name) ? std::optional(parser.value(name).toLatin1().toStdString()) : std::nullopt;
    };
    Arguments arguments{
        .screenshot = valueOf("screenshot"), .theme = parser.value("theme"), .panes = parser.values("pane")};
    if (parser.positionalArguments().isEmpty() && parser.value("as") != "surface") {
        for (const char* name : {"event", "gpu", "pane", "as", "options", "mesa"})
            if (parser.isSet(name)) throw std::runtime_error(fmt::format("--{} needs a file", name));
        return arguments;
    }
    Opening opening{.path = parser.positionalArguments().value(0).toLatin1().toStdString(),
                    .gpu = valueOf("gpu"),
                    .options = valueOf("options").value_or(""),
                    .mesa = valueOf("mesa")};
    if (const qsizetype kind = QStringList{"capture", "shaders", "packets", "surface"}.indexOf(parser.value("as"));
        kind >= 0)
        opening.kind = FileKind(kind);
    bool isNumber = true;
    if (parser.isSet("event")) opening.event = parser.value("event").toULongLong(&isNumber);
    if (!isNumber) throw std::runtime_error("an event is named by its number");
    arguments.opening = checked(opening);
    return arguments;
}

// A capture is not trusted, and what is wrong with one must not end the program in the middle of a click.
class Application : public QApplication {
public:
    using QApplication::QApplication;

    bool notify(QObject* receiver, QEvent* event) override {
        try {
            return QApplication::notify(receiver, event);
        } catch (const std::exception& error) {
            // Each once, as the same one may come with every repaint.
            if (!failures.insert(error.what()).second) return false;
            fmt::print(stderr, "gpuscope: {}\n", error.what());
            if (showsFailures)
                QTimer::singleShot(
                    0, this, [reason = std::string(error.what())] { viewers::showError(activeWindow(), reason); });
            return false;
        }
    }

    bool showsFailures = false;
    std::set<std::string> failures;
};

void writeScreenshot(QWidget& widget, const std::string& path) {
    QBuffer png;
    if (!widget.grab().save(&png, "PNG")) throw std::runtime_error("the screenshot cannot be encoded");
    inspect::NewFile file(path);
    file.write(std::as_bytes(std::span(png.data().constData(), size_t(png.size()))));
    file.finish();
}

int run(int argc, char** argv) {
    const Arguments arguments = parse(argc, argv);
    // Refuses a file that exists or cannot be made, before any work is done.
    if (arguments.screenshot) const inspect::NewFile trial(*arguments.screenshot);

    // A screenshot is the same on every machine: no display, window manager or saved setting has a part in it.
    std::vector<const char*> forQt{argv[0]};
    if (arguments.screenshot) {
        forQt.insert(forQt.end(), {"-platform", "offscreen"});
        qInstallMessageHandler([](QtMsgType type, const QMessageLogContext&, const QString& text) {
            if (type == QtFatalMsg) fmt::print(stderr, "gpuscope: {}\n", text.toStdString());
        });
    } else if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                                   qEnvironmentVariableIsEmpty)) {
        throw std::runtime_error(
            "there is no display to open a window on; --screenshot PNG and 'gpuscope show' need none");
    }
    int count = int(forQt.size());
    Application application(count, const_cast<char**>(forQt.data()));
    application.showsFailures = !arguments.screenshot;
    std::setlocale(LC_NUMERIC, "C");  // Qt takes the user's, and the decoders read numbers as C writes them.
    QApplication::setOrganizationName("gpuscope");
    QApplication::setApplicationName("gpuscope");
    QApplication::setDesktopFileName("gpuscope");
    const QString theme =
        !arguments.theme.isEmpty() || arguments.screenshot ? arguments.theme : QSettings().value("theme").toString();
    viewers::applyTheme(theme == "light" ? viewers::Theme::Light : viewers::Theme::Dark);

    if (!arguments.opening) {
        StartPage page;
        page.show();
        if (!arguments.screenshot) return QApplication::exec();
        QApplication::processEvents();
        writeScreenshot(page, *arguments.screenshot);
        return 0;
    }
    Window window(*arguments.opening);
    if (!arguments.screenshot) {
        window.rememberLayout();
        if (!arguments.opening->path.empty()) rememberFile(viewers::toQt(arguments.opening->path));
    }
    window.show();
    for (const QString& name : arguments.panes)
        window.docks().raise(window.docks().named(QString::fromUtf8(name.toLatin1())));
    if (!arguments.screenshot) return QApplication::exec();
    window.waitUntilDrawn();
    if (!window.failure().empty()) throw std::runtime_error(window.failure());
    if (!application.failures.empty()) return 2;
    writeScreenshot(window, *arguments.screenshot);
    return 0;
}

}  // namespace
}  // namespace gpuscope::app

int main(int argc, char** argv) {
    try {
        return gpuscope::app::run(argc, argv);
    } catch (const std::exception& error) {
        fmt::print(stderr, "gpuscope: {}\n", error.what());
        return 2;
    }
}
