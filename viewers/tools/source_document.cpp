#include "viewers/tools/source_document.h"

#include <QFileInfo>
#include <QSaveFile>
#include <QStringDecoder>

#include "inspect/files.h"
#include "inspect/input_file.h"
#include "viewers/parts/text.h"

namespace gpuscope::viewers {
namespace {

constexpr size_t kMostBytes = 8 << 20;
constexpr const char* kByteOrderMark = "\xef\xbb\xbf";

QByteArray bytesOf(const QString& path) {
    return QByteArray::fromStdString(inspect::readInputFile(path.toStdString(), kMostBytes));
}

}  // namespace

QString SourceDocument::open(const QString& path) {
    bytes_ = bytesOf(path);
    const auto encoding = QStringConverter::encodingForData(bytes_).value_or(QStringConverter::Utf8);
    QStringDecoder decoder(encoding);
    QString text = decoder(bytes_);
    path_ = encoding == QStringConverter::Utf8 && !decoder.hasError() ? path : QString();
    return text.replace("\r\n", "\n");
}

QByteArray SourceDocument::encoded(QString text) const {
    if (bytes_.contains("\r\n")) text.replace("\n", "\r\n");
    return (bytes_.startsWith(kByteOrderMark) ? kByteOrderMark : "") + text.toUtf8();
}

void SourceDocument::save(const QString& text) {
    const std::string name = path_.toStdString();
    if (QFileInfo::exists(path_) && bytesOf(path_) != bytes_)
        throw std::runtime_error(
            fmt::format("{} has changed since it was read; save this text under another name", name));
    const QByteArray bytes = encoded(text);
    QSaveFile file(path_);
    if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size() || !file.commit())
        throw std::runtime_error(fmt::format("cannot write {}: {}", name, file.errorString().toStdString()));
    bytes_ = bytes;
}

void SourceDocument::saveAs(const QString& path, const QString& text) {
    const QByteArray bytes = encoded(text);
    inspect::NewFile file(path.toStdString());
    file.write(std::as_bytes(std::span(bytes.constData(), size_t(bytes.size()))));
    file.finish();
    path_ = path;
    bytes_ = bytes;
}

}  // namespace gpuscope::viewers
