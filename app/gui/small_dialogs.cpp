#include "app/gui/small_dialogs.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QProcess>
#include <QToolButton>

#include "inspect/install_paths.h"
#include "viewers/parts/widgets.h"

namespace gpuscope::app {

using namespace viewers;

std::optional<inspect::ReplayOptions> askForRun(QWidget* parent, const QString& chip, storage::EventId event) {
    QDialog dialog(parent);
    dialog.setWindowTitle("Add a run");
    dialog.setMinimumWidth(480);
    QComboBox* chips = makeChoice({}, "Chip of the run", [] {});
    for (const decode::Chip& each : decode::virtualChips())
        chips->addItem(formatted("{} ({})", each.name, each.product), toQt(each.name));
    chips->setCurrentIndex(std::max(chips->findData(chip.section('-', 0, 0)), 0));
    QLineEdit* mesa = makeEntry("The prefix that another Mesa is installed under", {});
    mesa->setPlaceholderText("this machine's own; or the prefix of another build");
    auto* row = new QHBoxLayout;
    row->addWidget(mesa);
    row->addWidget(
        makeButton("…", "Browse", [&] { mesa->setText(QFileDialog::getExistingDirectory(&dialog, "Mesa's prefix")); }));
    auto* stops = new QCheckBox(formatted("Stop after event {}", uint64_t(event)));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    auto* form = new QFormLayout(&dialog);
    form->addRow("Chip", chips);
    form->addRow("Mesa", row);
    form->addRow(QString(), stops);
    form->addRow(buttons);
    mesa->setFocus();
    if (dialog.exec() != QDialog::Accepted) return std::nullopt;
    inspect::ReplayOptions options{.chip = &decode::virtualChipNamed(chips->currentData().toString().toStdString())};
    if (!mesa->text().trimmed().isEmpty()) options.mesa = mesa->text().trimmed().toStdString();
    if (stops->isChecked()) options.lastEvent = event;
    return options;
}

QString commandLineTool() { return toQt((inspect::installPrefix() / "bin/gpuscope").string()); }

void showCommand(QWidget* parent, const QStringList& arguments) {
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("gpuscope " + arguments.join(' '));
    dialog->resize(900, 480);
    auto* output = new QPlainTextEdit;
    output->setObjectName("Command output");
    output->setReadOnly(true);
    output->setFont(codeFont());
    output->setLineWrapMode(QPlainTextEdit::NoWrap);
    output->setPlaceholderText("Running…");
    (new QVBoxLayout(dialog))->addWidget(output);
    auto* process = new QProcess(dialog);
    process->setProcessChannelMode(QProcess::MergedChannels);
    QObject::connect(process, &QProcess::readyRead, output,
                     [=] { output->insertPlainText(QString::fromUtf8(process->readAll())); });
    QObject::connect(process, &QProcess::errorOccurred, output,
                     [=] { output->appendPlainText(process->errorString()); });
    process->start(commandLineTool(), arguments);
    dialog->show();
}

}  // namespace gpuscope::app
