#include "viewers/parts/dialogs.h"

#include <QFileDialog>
#include <QMessageBox>

#include "viewers/parts/text.h"

namespace gpuscope::viewers {

void showError(QWidget* parent, const std::string& reason) {
    auto* box = new QMessageBox(QMessageBox::Warning, "gpuscope", sentence(reason), QMessageBox::Ok, parent);
    box->setTextFormat(Qt::PlainText);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->open();
}

QString askForNewFile(QWidget* parent, const QString& title, const QString& suggested, const QString& kinds) {
    QString path = suggested;
    for (QString heading = title;; heading = title + ": that file exists, and is never replaced") {
        QString kind;
        path = QFileDialog::getSaveFileName(parent, heading, path, kinds, &kind, QFileDialog::DontConfirmOverwrite);
        if (path.isEmpty()) return path;
        if (QFileInfo(path).suffix().isEmpty() && kind.contains("*."))
            path += '.' + kind.section("*.", 1, 1).section(')', 0, 0).trimmed();
        if (!QFileInfo::exists(path)) return path;
    }
}

}  // namespace gpuscope::viewers
