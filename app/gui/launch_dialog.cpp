#include "app/gui/launch_dialog.h"

#include <unistd.h>

#include <QButtonGroup>
#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollBar>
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
          "Where it runs", [this] { offerWhatApplies(); })),
      overlay_(new QCheckBox("Show a panel over its window, in which F11 bookmarks a frame")),
      chips_(new QButtonGroup(this)),
      choices_(new QWidget),
      status_(new QLabel),
      start_(new QPushButton("Start")),
      stop_(new QPushButton("Stop")),
      open_(new QPushButton("Open the capture")),
      log_(makeOutputView(process_, "The program's output appears here.")) {
    setWindowTitle("Capture a program");
    resize(720, 560);
    for (QLineEdit* entry : {program_, arguments_, folder_})
        entry->setText(QSettings().value("launch/" + entry->objectName()).toString());
    folder_->setPlaceholderText(QDir::currentPath());
    output_->setPlaceholderText("a new file in that folder, named after the program");
    frames_->setPlaceholderText("all; or a range such as 10-12");
    arguments_->setPlaceholderText("none; put \"double quotes\" around one with spaces");
    overlay_->setObjectName("Overlay");
    constexpr int kChipsInRow = 5;
    auto* chips = new QGridLayout;
    for (const decode::Chip& chip : decode::virtualChips()) {
        auto* box = new QCheckBox(toQt(chip.name));
        box->setObjectName(box->text());
        box->setToolTip(toQt(chip.product));
        box->setChecked(chip.name == decode::kUsualChip);
        chips->addWidget(box, chips->count() / kChipsInRow, chips->count() % kChipsInRow);
        chips_->addButton(box);
    }
    offerWhatApplies();
    // The end stays in sight, unless the user has scrolled away from it.
    QScrollBar* bar = log_->verticalScrollBar();
    connect(bar, &QScrollBar::rangeChanged, [bar, end = 0](int, int newEnd) mutable {
        if (std::exchange(end, newEnd) <= bar->value()) bar->setValue(newEnd);
    });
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

    auto* form = new QFormLayout(choices_);
    form->setContentsMargins({});
    form->addRow("Program",
                 withBrowseButton(program_, [this] { return QFileDialog::getOpenFileName(this, "Program"); }));
    form->addRow("Arguments", arguments_);
    form->addRow("Folder",
                 withBrowseButton(folder_, [this] { return QFileDialog::getExistingDirectory(this, "Folder"); }));
    form->addRow("Capture file", output_);
    form->addRow("Frames", frames_);
    form->addRow("Run it", way_);
    form->addRow("Chips", chips);
    form->addRow(QString(), overlay_);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(choices_);
    layout->addWidget(log_, 1);
    layout->addLayout(buttons);

    connect(start_, &QPushButton::clicked, [this] { start(); });
    connect(stop_, &QPushButton::clicked, [this] { stop(); });
    connect(open_, &QPushButton::clicked, this, &QDialog::accept);
    process_.setStandardInputFile(QProcess::nullDevice());
    // A group of its own, so that a program which ignores the request to stop can be ended with all that it started.
    process_.setChildProcessModifier([] { setpgid(0, 0); });
    connect(&process_, &QProcess::finished, [this] { finish(); });
    connect(&ticks_, &QTimer::timeout, [this] {
        status_->setText("Running; the capture has " + sizeText(uint64_t(QFileInfo(capturePath_).size())));
    });
}

LaunchDialog::~LaunchDialog() { process_.disconnect(); }

LaunchDialog::Way LaunchDialog::way() const { return Way(way_->currentIndex()); }

void LaunchDialog::offerWhatApplies() {
    // A checked run records no calls, and so no frames.
    frames_->setEnabled(way() != Way::Checked);
    overlay_->setEnabled(way() != Way::Checked);
    chips_->setExclusive(false);
    if (way() == Way::Replayed) return;
    const QList<QAbstractButton*> boxes = chips_->buttons();
    const auto first = std::ranges::find_if(boxes, &QAbstractButton::isChecked);
    const QString kept = first == boxes.end() ? decode::kUsualChip : (*first)->objectName();
    for (QAbstractButton* box : boxes) box->setChecked(box->objectName() == kept);
    chips_->setExclusive(true);
}

QStringList LaunchDialog::commandArguments() const {
    QStringList arguments{way() == Way::Checked ? "run" : "capture", "-o", capturePath_};
    for (const QAbstractButton* chip : chips_->buttons())
        if (chip->isChecked()) arguments << "--gpu" << chip->objectName();
    if (way() == Way::Checked) return arguments << "--check";
    if (way() == Way::Direct) arguments << "--direct";
    if (overlay_->isChecked()) arguments << "--overlay";
    if (const QString frames = frames_->text().trimmed(); !frames.isEmpty()) arguments << "--frames=" + frames;
    return arguments;
}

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

    log_->clear();
    wasStopped_ = false;
    process_.setWorkingDirectory(folder.absolutePath());
    process_.start(commandLineTool(), commandArguments()
                                          << "--" << program_->text() << QProcess::splitCommand(arguments_->text()));
    if (!process_.waitForStarted()) return status_->setText(process_.errorString());
    ticks_.start(200);
    status_->setText("Running");
    stop_->setEnabled(true);
    log_->setFocus();
    start_->setEnabled(false);
    choices_->setEnabled(false);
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
    choices_->setEnabled(true);
    start_->setEnabled(true);
    stop_->setEnabled(false);
    stop_->setText("Stop");
    const bool hasCapture = QFileInfo::exists(capturePath_);
    const bool hasSucceeded = process_.exitStatus() == QProcess::NormalExit && process_.exitCode() == 0;
    // The checks' findings are in the output, which must stay in sight.
    const bool isChecked = way() == Way::Checked;
    if (hasCapture && hasSucceeded && !isChecked) return accept();
    status_->setText(!hasCapture                 ? "Nothing was captured."
                     : isChecked && !wasStopped_ ? "The program has ended; any findings are above."
                     : wasStopped_               ? "The program was stopped."
                                                 : "The program failed.");
    open_->setVisible(hasCapture);
}

void LaunchDialog::reject() { process_.state() == QProcess::NotRunning ? QDialog::reject() : stop(); }

}  // namespace gpuscope::app
