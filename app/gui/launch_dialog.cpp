#include "app/gui/launch_dialog.h"

#include <unistd.h>

#include <QCheckBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSettings>
#include <QToolButton>
#include <csignal>

#include "decode/chips/chip.h"
#include "inspect/install_paths.h"
#include "viewers/parts/widgets.h"

namespace gpuscope::app {

using namespace viewers;

LaunchDialog::LaunchDialog(QWidget* parent)
    : QDialog(parent),
      program_(makeEntry("Program", {})),
      arguments_(makeEntry("Arguments", {})),
      folder_(makeEntry("Folder", {})),
      output_(makeEntry("Capture file", {})),
      log_(new QPlainTextEdit),
      status_(new QLabel),
      start_(new QPushButton("Start")),
      stop_(new QPushButton("Stop")),
      open_(new QPushButton("Open the capture")) {
    setWindowTitle("Capture a program");
    resize(700, 480);
    for (QLineEdit* entry : {program_, arguments_, folder_})
        entry->setText(QSettings().value("launch/" + entry->objectName()).toString());
    folder_->setPlaceholderText(QDir::currentPath());
    output_->setPlaceholderText("a new file in that folder, named after the program");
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
        box->setChecked(chip.name == "polaris10");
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
    form->addRow("Replay on", chips);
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

void LaunchDialog::start() {
    const QDir folder(folder_->text());
    if (program_->text().isEmpty()) return status_->setText("Name a program.");
    if (!folder.exists()) return status_->setText("There is no such folder.");
    const QString stem = QFileInfo(program_->text()).fileName();
    capturePath_ = folder.absoluteFilePath(output_->text().isEmpty() ? stem + ".gscope" : output_->text());
    for (int number = 2; output_->text().isEmpty() && QFileInfo::exists(capturePath_); ++number)
        capturePath_ = folder.absoluteFilePath(stem + formatted("-{}.gscope", number));
    if (QFileInfo::exists(capturePath_)) return status_->setText("That capture file exists, and is never replaced.");
    for (QLineEdit* entry : {program_, arguments_, folder_})
        QSettings().setValue("launch/" + entry->objectName(), entry->text());

    QStringList arguments{"capture", "-o", capturePath_};
    for (const QCheckBox* chip : chips_)
        if (chip->isChecked()) arguments << "--gpu" << chip->objectName();
    log_->clear();
    wasStopped_ = false;
    process_.setWorkingDirectory(folder.absolutePath());
    process_.start(toQt((inspect::privateFolder() / "../../bin/gpuscope").string()),
                   arguments << "--" << program_->text() << QProcess::splitCommand(arguments_->text()));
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
    if (hasCapture && process_.exitStatus() == QProcess::NormalExit && process_.exitCode() == 0) return accept();
    status_->setText(!hasCapture   ? "Nothing was captured."
                     : wasStopped_ ? "The program was stopped."
                                   : "The program failed.");
    open_->setVisible(hasCapture);
}

void LaunchDialog::reject() { process_.state() == QProcess::NotRunning ? QDialog::reject() : stop(); }

}  // namespace gpuscope::app
