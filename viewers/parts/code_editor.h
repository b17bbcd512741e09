// An editor for OpenCL C and GLSL, with colours, line numbers, and the compiler's messages at their lines.
#pragma once

#include <QPlainTextEdit>
#include <functional>
#include <map>

namespace gpuscope::viewers {

// Lines count from 1.
class CodeEditor : public QPlainTextEdit {
public:
    using ByLine = std::map<int, QString>;

    explicit CodeEditor(const QString& name);

    // As an edit, which can be undone.
    void replaceText(const QString& text);
    // Each line is washed in red and has its message after it. An edit clears them.
    void setProblems(ByLine problems);
    const ByLine& problems() const { return problems_; }
    // A short figure for the margin, such as a line's count of instructions. An edit clears them.
    void setFigures(ByLine figures);
    void goToLine(int line);
    int currentLine() const { return textCursor().blockNumber() + 1; }

    // The user changed the text.
    std::function<void()> onEdit;

    // The errors in a compiler's output, where they start with "FILE:LINE:", or with Mesa's "0:LINE(".
    static ByLine problemsIn(const QString& messages);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    class Highlighter;

    void forEachLineInSight(const std::function<void(const QTextBlock& block, const QRect& box)>& visit) const;
    void paintMargin(QPainter& painter, const QRect& box) const;
    void placeMargin();

    Highlighter* highlighter_;
    QWidget* margin_;
    ByLine problems_, figures_;
    bool isQuiet_ = false;
};

}  // namespace gpuscope::viewers
