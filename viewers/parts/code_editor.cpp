#include "viewers/parts/code_editor.h"

#include <QPainter>
#include <QRegularExpression>
#include <QScopedValueRollback>
#include <QSyntaxHighlighter>

#include "viewers/parts/syntax.h"
#include "viewers/parts/widgets.h"

namespace gpuscope::viewers {
namespace {

constexpr int kFigureWidth = 34;

}  // namespace

class CodeEditor::Highlighter : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

private:
    // A block's state is 1 where it ends inside a comment.
    void highlightBlock(const QString& text) override {
        const bool wasInComment = previousBlockState() == 1;
        const qsizetype closing = text.indexOf("*/");
        const int start = int(!wasInComment ? 0 : closing < 0 ? text.size() : closing + 2);
        setFormat(0, start, colourOf(Tone::Faint));
        for (const Span& span : highlight(text.mid(start), Syntax::Source))
            setFormat(start + span.begin, span.length, colourOf(span.tone));
        setCurrentBlockState(endsInComment(text, wasInComment));
    }
};

CodeEditor::CodeEditor(const QString& name)
    : highlighter_(new Highlighter(document())),
      margin_(new Drawing([this](QPainter& painter, const QRect& box) { paintMargin(painter, box); })) {
    setObjectName(name);
    setAccessibleName(name);
    margin_->setParent(this);
    setFont(codeFont());
    setLineWrapMode(NoWrap);
    setTabStopDistance(4 * QFontMetricsF(font()).horizontalAdvance(' '));
    connect(this, &QPlainTextEdit::updateRequest, margin_, [this] { margin_->update(); });
    connect(this, &QPlainTextEdit::blockCountChanged, margin_, [this] { placeMargin(); });
    connect(document(), &QTextDocument::contentsChange, margin_, [this, known = QString()]() mutable {
        // Qt tells of new colours in the same way.
        if (const QString text = toPlainText(); std::exchange(known, text) == text || isQuiet_) return;
        problems_.clear();
        for (auto& figure : figures_) figure.second.clear();  // The margin keeps its width while the user types.
        viewport()->update();
        if (onEdit) onEdit();
    });
}

void CodeEditor::replaceText(const QString& text) {
    const QScopedValueRollback quiet(isQuiet_, true);
    QTextCursor all(document());
    all.select(QTextCursor::Document);
    all.insertText(text);
    moveCursor(QTextCursor::Start);
    setProblems({});
    setFigures({});
}

void CodeEditor::setProblems(ByLine problems) {
    problems_ = std::move(problems);
    viewport()->update();
}

void CodeEditor::setFigures(ByLine figures) {
    figures_ = std::move(figures);
    placeMargin();
}

void CodeEditor::goToLine(int line) {
    setTextCursor(QTextCursor(document()->findBlockByNumber(std::clamp(line, 1, blockCount()) - 1)));
    centerCursor();
}

CodeEditor::ByLine CodeEditor::problemsIn(const QString& messages) {
    static const QRegularExpression kPlaced(R"(^(?:error: )?[^:\n]*:(\d+)(?::\d+|\(\d+\))?:? *(.*)$)",
                                            QRegularExpression::MultilineOption);
    ByLine problems;
    for (const QRegularExpressionMatch& match : kPlaced.globalMatch(messages))
        if (match.captured(0).contains("error")) problems.emplace(match.captured(1).toInt(), match.captured(2));
    return problems;
}

void CodeEditor::forEachLineInSight(const std::function<void(const QTextBlock&, const QRect&)>& visit) const {
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const int top = qRound(blockBoundingGeometry(block).translated(contentOffset()).top());
        if (top > viewport()->height()) return;
        visit(block, {0, top, viewport()->width(), fontMetrics().lineSpacing()});
    }
}

void CodeEditor::paintEvent(QPaintEvent* event) {
    QPlainTextEdit::paintEvent(event);
    QPainter painter(viewport());
    painter.setPen(colourOf(Tone::Bad));
    forEachLineInSight([&](const QTextBlock& block, const QRect& box) {
        const auto problem = problems_.find(block.blockNumber() + 1);
        if (problem == problems_.end()) return;
        painter.fillRect(box, colourOf(Tone::Bad, 40));
        const int end = qRound(block.layout()->lineAt(0).naturalTextWidth() + contentOffset().x());
        painter.drawText(box.adjusted(end + 20, 0, 0, 0), Qt::AlignVCenter | Qt::TextSingleLine, problem->second);
    });
}

void CodeEditor::paintMargin(QPainter& painter, const QRect& box) const {
    painter.fillRect(box, colourOf(Tone::Base));
    const int numbers = box.width() - (figures_.empty() ? 0 : kFigureWidth) - 4;
    forEachLineInSight([&](const QTextBlock& block, const QRect& line) {
        const int number = block.blockNumber() + 1;
        const auto write = [&](int right, const QString& text, const QColor& colour) {
            painter.setPen(colour);
            painter.drawText(QRect(0, line.top(), right, line.height()), Qt::AlignRight | Qt::AlignVCenter, text);
        };
        write(numbers, QString::number(number), colourOf(problems_.contains(number) ? Tone::Bad : Tone::Faint, 190));
        if (figures_.contains(number)) write(box.width() - 4, figures_.at(number), colourOf(Tone::Number));
    });
}

void CodeEditor::placeMargin() {
    const int width = fontMetrics().horizontalAdvance(QString::number(std::max(blockCount(), 10))) + 10 +
                      (figures_.empty() ? 0 : kFigureWidth);
    setViewportMargins(width, 0, 0, 0);
    margin_->setGeometry(contentsRect().left(), contentsRect().top(), width, contentsRect().height());
    margin_->update();
}

void CodeEditor::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    placeMargin();
}

void CodeEditor::changeEvent(QEvent* event) {
    QPlainTextEdit::changeEvent(event);
    const QScopedValueRollback quiet(isQuiet_, true);
    if (event->type() == QEvent::PaletteChange) highlighter_->rehighlight();
}

// A new line starts where the one before does.
void CodeEditor::keyPressEvent(QKeyEvent* event) {
    if (event->key() != Qt::Key_Return || event->modifiers()) return QPlainTextEdit::keyPressEvent(event);
    const QString before = textCursor().block().text().left(textCursor().positionInBlock());
    const auto indent = std::ranges::find_if(before, [](QChar letter) { return !letter.isSpace(); }) - before.begin();
    insertPlainText('\n' + before.left(indent));
    ensureCursorVisible();
}

}  // namespace gpuscope::viewers
