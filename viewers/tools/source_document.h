// The file that an editor's text came from or was saved to. Saving keeps its line ends, and never loses another's edit.
#pragma once

#include <QByteArray>
#include <QString>

namespace gpuscope::viewers {

class SourceDocument {
public:
    // Empty until the text has a file that it may be saved over.
    const QString& path() const { return path_; }
    void detach() { *this = {}; }

    // Returns its text. One that is not UTF-8 is read, but is not saved over. Throws when it cannot be read.
    QString open(const QString& path);
    // Throws when that fails, or when the file has changed since it was read or saved.
    void save(const QString& text);
    // Throws when that fails, or the file exists.
    void saveAs(const QString& path, const QString& text);

private:
    QByteArray encoded(QString text) const;

    QString path_;
    QByteArray bytes_;  // As they were last seen in the file.
};

}  // namespace gpuscope::viewers
