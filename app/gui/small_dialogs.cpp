#include "app/gui/small_dialogs.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QProcess>
#include <QPushButton>
#include <QStringDecoder>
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
    auto* stops = new QCheckBox(formatted("Stop after event {}", uint64_t(event)));
    stops->setObjectName("Stop early");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    buttons->button(QDialogButtonBox::Ok)->setText("Replay");
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    auto* form = new QFormLayout(&dialog);
    form->addRow(new QLabel("The calls are replayed on a virtual chip, and the run is saved in the capture."));
    form->addRow("Chip", chips);
    form->addRow("Mesa",
                 withBrowseButton(mesa, [&] { return QFileDialog::getExistingDirectory(&dialog, "Mesa's prefix"); }));
    form->addRow(QString(), stops);
    form->addRow(buttons);
    mesa->setFocus();
    if (dialog.exec() != QDialog::Accepted) return std::nullopt;
    inspect::ReplayOptions options{.chip = &decode::virtualChipNamed(chips->currentData().toString().toStdString())};
    if (!mesa->text().trimmed().isEmpty()) options.mesa = mesa->text().trimmed().toStdString();
    if (stops->isChecked()) options.lastEvent = event;
    return options;
}

QLayout* withBrowseButton(QLineEdit* entry, const std::function<QString()>& choose) {
    auto* row = new QHBoxLayout;
    row->addWidget(entry);
    row->addWidget(makeButton("…", "Browse", [entry, choose] {
        if (const QString path = choose(); !path.isEmpty()) entry->setText(path);
    }));
    return row;
}

QPlainTextEdit* makeOutputView(QProcess& process, const QString& placeholder) {
    constexpr int kMostLines = 2000, kMostBytesAtOnce = 1 << 16;
    auto* view = new QPlainTextEdit;
    view->setObjectName("Command output");
    view->setReadOnly(true);
    view->setFont(codeFont());
    view->setMaximumBlockCount(kMostLines);
    view->setPlaceholderText(placeholder);
    process.setProcessChannelMode(QProcess::MergedChannels);
    // A read may end in the middle of a character, and the user's own cursor may be anywhere.
    const auto decoder = std::make_shared<QStringDecoder>(QStringDecoder::Utf8);
    QObject::connect(&process, &QProcess::readyRead, view, [view, decoder, &process] {
        QTextCursor end(view->document());
        end.movePosition(QTextCursor::End);
        end.insertText(decoder->decode(process.readAll().right(kMostBytesAtOnce)));
    });
    return view;
}

QString commandLineTool() { return toQt((inspect::installPrefix() / "bin/gpuscope").string()); }

void showCommand(QWidget* parent, const QStringList& arguments) {
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("gpuscope " + arguments.join(' '));
    dialog->resize(900, 480);
    auto* process = new QProcess;
    QPlainTextEdit* output = makeOutputView(*process, "Running…");
    output->setLineWrapMode(QPlainTextEdit::NoWrap);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    auto* layout = new QVBoxLayout(dialog);
    layout->addWidget(output);
    layout->addWidget(buttons);
    process->setParent(dialog);  // After the view, so that it goes later.
    QObject::connect(process, &QProcess::errorOccurred, output,
                     [=] { output->appendPlainText(process->errorString()); });
    process->start(commandLineTool(), arguments);
    dialog->show();
}

}  // namespace gpuscope::app
