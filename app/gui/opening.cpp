#include "app/gui/opening.h"

#include <QDropEvent>
#include <QFileDialog>
#include <QMimeData>
#include <QSettings>
#include <filesystem>

#include "app/gui/launch_dialog.h"
#include "app/gui/start_page.h"
#include "app/gui/window.h"
#include "decode/chips/chip.h"
#include "viewers/parts/dialogs.h"

namespace gpuscope::app {
namespace {

constexpr const char* kShaderFiles =
    "*.cl *.vert *.tesc *.tese *.geom *.frag *.comp *.glsl *.shader_test *.nir *.log *.elf *.o *.co *.hsaco";
constexpr const char* kPacketFiles = "*.dump *.hex *.ib *.pm4 *.ring";

FileKind kindOf(const QString& path) {
    const auto isIn = [&](const QString& patterns) { return QDir::match(patterns, QFileInfo(path).fileName()); };
    return isIn(kShaderFiles) ? FileKind::Shaders : isIn(kPacketFiles) ? FileKind::Packets : FileKind::Capture;
}

class DropFilter : public QObject {
public:
    using QObject::QObject;

private:
    bool eventFilter(QObject* watched, QEvent* event) override {
        if (event->type() != QEvent::DragEnter && event->type() != QEvent::Drop) return false;
        auto* drop = static_cast<QDropEvent*>(event);
        const QString path = drop->mimeData()->urls().value(0).toLocalFile();
        if (path.isEmpty()) return false;
        drop->acceptProposedAction();
        if (event->type() == QEvent::Drop) openFile(static_cast<QWidget*>(watched), path);
        return true;
    }
};

}  // namespace

Opening checked(Opening opening) {
    opening.kind = kindOf(viewers::toQt(opening.path));
    if (opening.kind == FileKind::Capture) {
        const inspect::Session session(opening.path);
        if (opening.event) session.event(inspect::EventId{*opening.event});
        if (opening.gpu) opening.gpu = session.radeonRun(opening.gpu).name;
        return opening;
    }
    if (!std::filesystem::is_regular_file(opening.path)) throw std::runtime_error("there is no file " + opening.path);
    if (opening.event) throw std::runtime_error(opening.path + " is no capture, so it has no events");
    if (opening.gpu) opening.gpu = decode::chipNamed(*opening.gpu).name;
    return opening;
}

void openFile(QWidget* asker, const QString& path) {
    try {
        auto* window = new Window(checked({path.toStdString()}));
        window->setAttribute(Qt::WA_DeleteOnClose);
        window->rememberLayout();
        window->show();
    } catch (const std::runtime_error& error) {
        return viewers::showError(asker, error.what());
    }
    rememberFile(path);
    if (dynamic_cast<StartPage*>(asker)) asker->close();
}

void chooseFile(QWidget* asker) {
    const QString kinds = QString("Captures (*.gscope);;Shaders and kernels (%1);;Command streams (%2);;All files (*)")
                              .arg(kShaderFiles, kPacketFiles);
    const QString path = QFileDialog::getOpenFileName(asker, "Open", {}, kinds);
    if (!path.isEmpty()) openFile(asker, path);
}

void launchProgram(QWidget* asker) {
    LaunchDialog dialog(asker);
    if (dialog.exec() == QDialog::Accepted) openFile(asker, dialog.capturePath());
}

void openDrops(QWidget* widget) {
    widget->setAcceptDrops(true);
    widget->installEventFilter(new DropFilter(widget));
}

QStringList recentFiles() {
    QStringList paths = QSettings().value("recent").toStringList();
    paths.removeIf([](const QString& path) { return !QFileInfo::exists(path); });
    return paths;
}

void rememberFile(const QString& path) {
    QStringList paths = QStringList(QFileInfo(path).absoluteFilePath()) + recentFiles();
    paths.removeDuplicates();
    QSettings().setValue("recent", paths.mid(0, 12));
}

}  // namespace gpuscope::app
