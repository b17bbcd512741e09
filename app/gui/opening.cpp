#include "app/gui/opening.h"

#include <QDropEvent>
#include <QFileDialog>
#include <QMessageBox>
#include <QMimeData>
#include <QPushButton>
#include <QSettings>
#include <QTimer>
#include <bit>
#include <filesystem>

#include "app/gui/launch_dialog.h"
#include "app/gui/start_page.h"
#include "app/gui/window.h"
#include "decode/chips/chip.h"
#include "inspect/explore/comparison.h"
#include "viewers/parts/dialogs.h"

namespace gpuscope::app {
namespace {

using viewers::formatted;
using viewers::toQt;

constexpr const char* kSourceFiles =
    "*.cl *.vert *.tesc *.tese *.geom *.frag *.comp *.vs *.fs *.gs *.glsl *.shader_test";
constexpr const char* kCodeFiles = "*.nir *.log *.elf *.o *.co *.hsaco *.isa *.s";
constexpr const char* kPacketFiles = "*.dump *.hex *.ib *.pm4 *.ring";
constexpr const char* kSurfaceFiles = "*.raw *.png";

bool isIn(const QString& patterns, const std::string& path) {
    return QDir::match(patterns, QFileInfo(toQt(path)).fileName());
}

std::optional<FileKind> kindOf(const std::string& path) {
    if (inspect::namesCapture(path)) return FileKind::Capture;
    if (isIn(kSourceFiles, path) || isIn(kCodeFiles, path)) return FileKind::Shaders;
    if (isIn(kPacketFiles, path)) return FileKind::Packets;
    return isIn(kSurfaceFiles, path) ? std::optional(FileKind::Surface) : std::nullopt;
}

// Something to look at, and to correct.
std::string firstLayoutOf(const std::string& path) {
    if (path.empty()) return "device=juniper size=256x256 mode=2D_TILED_THIN1";
    if (isIn("*.png", path)) return "device=juniper mode=2D_TILED_THIN1";
    const uint64_t elements = std::max<uint64_t>(std::filesystem::file_size(path) / 4, 1);
    const uint64_t width = uint64_t{1} << std::bit_width(elements) / 2;
    return fmt::format("size={}x{} mode=linear", width, std::max<uint64_t>(elements / width, 1));
}

std::optional<FileKind> askForKind(QWidget* asker, const QString& path) {
    QMessageBox box(QMessageBox::Question, "Open", QFileInfo(path).fileName() + " is no capture. What does it hold?",
                    QMessageBox::Cancel, asker);
    box.setTextFormat(Qt::PlainText);
    std::map<QAbstractButton*, FileKind> kinds;
    for (const auto& [text, kind] : {std::pair("Command packets", FileKind::Packets),
                                     {"Shader code or NIR", FileKind::Shaders},
                                     {"A tiled surface", FileKind::Surface}})
        kinds[box.addButton(text, QMessageBox::AcceptRole)] = kind;
    box.exec();
    return kinds.contains(box.clickedButton()) ? std::optional(kinds[box.clickedButton()]) : std::nullopt;
}

class DropFilter : public QObject {
public:
    using QObject::QObject;

private:
    bool eventFilter(QObject* watched, QEvent* event) override {
        if (event->type() != QEvent::DragEnter && event->type() != QEvent::Drop) return false;
        auto* drop = static_cast<QDropEvent*>(event);
        QList<QUrl> urls = drop->mimeData()->urls();
        urls.removeIf([](const QUrl& url) { return !url.isLocalFile(); });
        if (urls.isEmpty()) return false;
        // A file manager would delete what it was told had been moved.
        drop->setDropAction(Qt::CopyAction);
        drop->accept();
        if (event->type() == QEvent::DragEnter) return true;
        // Afterwards, as the other program waits until the drop has been handled.
        QTimer::singleShot(0, watched, [watched, urls] {
            constexpr qsizetype kMostOpened = 8;
            for (const QUrl& url : urls.mid(0, kMostOpened))
                openFile(static_cast<QWidget*>(watched), url.toLocalFile());
        });
        return true;
    }
};

}  // namespace

Opening checked(Opening opening) {
    if (!opening.kind) opening.kind = kindOf(opening.path).value_or(FileKind::Capture);
    if (opening.mesa && opening.kind != FileKind::Shaders)
        throw std::runtime_error("--mesa is for shader files; 'gpuscope replay --mesa' adds a run to a capture");
    if (opening.kind == FileKind::Capture) {
        if (!opening.options.empty()) throw std::runtime_error("a capture takes no --options");
        const inspect::Session session(opening.path);
        if (opening.event) session.event(inspect::EventId{*opening.event});
        if (opening.gpu) opening.gpu = session.radeonRun(opening.gpu).name;
        return opening;
    }
    const bool needsFile =
        !opening.path.empty() || opening.kind == FileKind::Shaders || opening.kind == FileKind::Packets;
    if (needsFile && !std::filesystem::is_regular_file(opening.path))
        throw std::runtime_error("there is no file " + opening.path);
    if (opening.event) throw std::runtime_error(opening.path + " is no capture, so it has no events");
    if (opening.gpu) opening.gpu = decode::chipNamed(*opening.gpu).name;
    if (!opening.gpu && isIn(kSourceFiles, opening.path)) opening.gpu = decode::kUsualChip;
    if (opening.kind == FileKind::Surface && opening.options.empty()) opening.options = firstLayoutOf(opening.path);
    return opening;
}

void openWindow(QWidget* asker, const Opening& opening) {
    try {
        auto* window = new Window(checked(opening));
        window->setAttribute(Qt::WA_DeleteOnClose);
        window->rememberLayout();
        window->show();
    } catch (const std::runtime_error& error) {
        return viewers::showError(asker, error.what());
    }
    if (!opening.path.empty()) rememberFile(toQt(opening.path));
    if (dynamic_cast<StartPage*>(asker)) asker->close();
}

void openFile(QWidget* asker, const QString& path) {
    Opening opening{.path = path.toStdString(), .kind = kindOf(path.toStdString())};
    if (!opening.kind && QFileInfo(path).isFile() && !(opening.kind = askForKind(asker, path))) return;
    openWindow(asker, opening);
}

void chooseFile(QWidget* asker) {
    const QString kinds = formatted(
        "All that gpuscope opens (*.gscope {0} {1} {2} {3});;Captures (*.gscope);;Shaders and kernels ({0} {1});;"
        "Command streams ({2});;Surfaces ({3});;All files (*)",
        kSourceFiles, kCodeFiles, kPacketFiles, kSurfaceFiles);
    const QString path = QFileDialog::getOpenFileName(asker, "Open", QFileInfo(recentFiles().value(0)).path(), kinds,
                                                      nullptr, QFileDialog::HideNameFilterDetails);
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
    constexpr qsizetype kMostRemembered = 12;
    QStringList paths = QStringList(QFileInfo(path).absoluteFilePath()) + recentFiles();
    paths.removeDuplicates();
    QSettings().setValue("recent", paths.mid(0, kMostRemembered));
}

}  // namespace gpuscope::app
