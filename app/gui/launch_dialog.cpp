#include "app/gui/launch_dialog.h"

#include <unistd.h>

#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSettings>
#include <QToolButton>
#include <csignal>

#include "app/gui/small_dialogs.h"
#include "decode/chips/chip.h"
#include "viewers/parts/context.h"
#include "viewers/parts/widgets.h"

namespace gpuscope::app {

using namespace viewers;

LaunchDialog::LaunchDialog(QWidget* parent)
    : QDialog(parent),
      program_(makeEntry("Program", {})),
      arguments_(makeEntry("Arguments", {})),
      folder_(makeEntry("Folder", {})),
      output_(makeEntry("Capture file", {})),
      frames_(makeEntry("Frames", {})),
      way_(makeChoice(
          {"on this machine's driver, and replay it on the chips", "on one chip itself, which executes its kernels",
           "on one chip itself, with its kernels and packets checked"},
          "Where it runs", [] {})),
      overlay_(new QCheckBox("Show a panel over its window, in which F11 bookmarks a frame")),
      log_(new QPlainTextEdit),
      status_(new QLabel),
      start_(new QPushButton("Start")),
      stop_(new QPushButton("Stop")),
      open_(new QPushButton("Open the capture")) {
    setWindowTitle("Capture a program");
    resize(720, 560);
    for (QLineEdit* entry : {program_, arguments_, folder_})
        entry->setText(QSettings().value("launch/" + entry->objectName()).toString());
    folder_->setPlaceholderText(QDir::currentPath());
    output_->setPlaceholderText("a new file in that folder, named after the program");
    frames_->setPlaceholderText("all; or a range such as 10-12");
    const auto browsable = [](QLineEdit* entry, const std::function<QString()>& choose) {
        auto* row = new QHBoxLayout;
        row->addWidget(entry);
        row->addWidget(makeButton("…", "Browse", [entry, choose] {
            if (const QString path = choose(); !path.isEmpty()) entry->setText(path);
        }));
        return row;
    };
    auto* chips = new QGridLayout;
    for (const decode::Chip& chip : decode::virtualChips()) {
        QCheckBox* box = chips_.emplace_back(new QCheckBox(toQt(chip.name)));
        box->setObjectName(box->text());
        box->setToolTip(toQt(chip.product));
        box->setChecked(chip.name == decode::kUsualChip);
        chips->addWidget(box, int(chips_.size() - 1) / 5, int(chips_.size() - 1) % 5);
    }
    log_->setReadOnly(true);
    log_->setFont(codeFont());
    log_->setMaximumBlockCount(2000);
    log_->setPlaceholderText("The program's output appears here.");
    status_->setTextFormat(Qt::PlainText);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(status_, 1);
    for (QPushButton* button : {open_, stop_, start_}) {
        button->setObjectName(button->text());
        buttons->addWidget(button);
    }
    start_->setDefault(true);
    stop_->setEnabled(false);
    open_->hide();

    auto* form = new QFormLayout(this);
    form->addRow("Program", browsable(program_, [this] { return QFileDialog::getOpenFileName(this, "Program"); }));
    form->addRow("Arguments", arguments_);
    form->addRow("Folder", browsable(folder_, [this] { return QFileDialog::getExistingDirectory(this, "Folder"); }));
    form->addRow("Capture file", output_);
    form->addRow("Frames", frames_);
    form->addRow("Run it", way_);
    form->addRow("Chips", chips);
    form->addRow(QString(), overlay_);
    form->addRow(log_);
    form->addRow(buttons);

    connect(start_, &QPushButton::clicked, [this] { start(); });
    connect(stop_, &QPushButton::clicked, [this] { stop(); });
    connect(open_, &QPushButton::clicked, this, &QDialog::accept);
    process_.setProcessChannelMode(QProcess::MergedChannels);
    process_.setStandardInputFile(QProcess::nullDevice());
    // A group of its own, so that a program which ignores the request to stop can be ended with all that it started.
    process_.setChildProcessModifier([] { setpgid(0, 0); });
    connect(&process_, &QProcess::readyRead, [this] {
        log_->moveCursor(QTextCursor::End);
        log_->insertPlainText(QString::fromUtf8(process_.readAll().right(1 << 16)));
    });
    connect(&process_, &QProcess::finished, [this] { finish(); });
    connect(&ticks_, &QTimer::timeout, [this] {
        status_->setText("Running; the capture has " + sizeText(uint64_t(QFileInfo(capturePath_).size())));
    });
}

LaunchDialog::~LaunchDialog() { process_.disconnect(); }

QStringList LaunchDialog::commandArguments() const {
    const bool isChecked = way_->currentIndex() == 2;
    QStringList arguments{isChecked ? "run" : "capture", "-o", capturePath_};
    for (const QCheckBox* chip : chips_)
        if (chip->isChecked()) arguments << "--gpu" << chip->objectName();
    if (way_->currentIndex() > 0) arguments << (isChecked ? "--check" : "--direct");
    if (!isChecked && overlay_->isChecked()) arguments << "--overlay";
    if (!isChecked && !frames_->text().trimmed().isEmpty()) arguments << "--frames" << frames_->text().trimmed();
    return arguments;
}

void LaunchDialog::start() {
    const QDir folder(folder_->text());
    if (program_->text().isEmpty()) return status_->setText("Name a program.");
    if (!folder.exists()) return status_->setText("There is no such folder.");
    if (way_->currentIndex() > 0 && std::ranges::count(chips_, true, &QCheckBox::isChecked) != 1)
        return status_->setText("Choose one chip.");
    const QString stem = QFileInfo(program_->text()).fileName();
    capturePath_ = folder.absoluteFilePath(output_->text().isEmpty() ? stem + ".gscope" : output_->text());
    for (int number = 2; output_->text().isEmpty() && QFileInfo::exists(capturePath_); ++number)
        capturePath_ = folder.absoluteFilePath(stem + formatted("-{}.gscope", number));
    if (QFileInfo::exists(capturePath_)) return status_->setText("That capture file exists, and is never replaced.");
    for (QLineEdit* entry : {program_, arguments_, folder_})
        QSettings().setValue("launch/" + entry->objectName(), entry->text());

    log_->clear();
    wasStopped_ = false;
    process_.setWorkingDirectory(folder.absolutePath());
    process_.start(commandLineTool(), commandArguments()
                                          << "--" << program_->text() << QProcess::splitCommand(arguments_->text()));
    if (!process_.waitForStarted()) return status_->setText(process_.errorString());
    ticks_.start(200);
    start_->setEnabled(false);
    stop_->setEnabled(true);
    open_->hide();
}

void LaunchDialog::stop() {
    if (process_.processId() <= 0) return;
    if (std::exchange(wasStopped_, true))
        kill(-pid_t(process_.processId()), SIGKILL);
    else
        process_.terminate();
    stop_->setText("Kill");
}

void LaunchDialog::finish() {
    ticks_.stop();
    start_->setEnabled(true);
    stop_->setEnabled(false);
    stop_->setText("Stop");
    const bool hasCapture = QFileInfo::exists(capturePath_);
    const bool hasSucceeded = process_.exitStatus() == QProcess::NormalExit && process_.exitCode() == 0;
    // The checks' findings are in the output, which must stay in sight.
    const bool isChecked = way_->currentIndex() == 2;
    if (hasCapture && hasSucceeded && !isChecked) return accept();
    status_->setText(!hasCapture                 ? "Nothing was captured."
                     : isChecked && !wasStopped_ ? "The program has ended; any findings are above."
                     : wasStopped_               ? "The program was stopped."
                                                 : "The program failed.");
    open_->setVisible(hasCapture);
}

void LaunchDialog::reject() { process_.state() == QProcess::NotRunning ? QDialog::reject() : stop(); }

}  // namespace gpuscope::app
