#include "viewers/parts/syntax.h"

#include <QRegularExpression>

namespace gpuscope::viewers {
namespace {

struct Rule {
    Tone tone;
    const char* pattern;  // With no capturing group.
};

constexpr Rule kNumber{Tone::Number, R"(\b\d[\w.]*)"};
constexpr Rule kComment{Tone::Faint, R"(//.*|/\*.*?(?:\*/|$))"};

// The first rule that fits wins.
std::vector<Rule> rulesOf(Syntax syntax) {
    switch (syntax) {
    case Syntax::Plain: break;
    case Syntax::Source:
        return {
            kComment,
            {Tone::Keyword,
             R"(#\s*\w+|\b(?:__)?(?:if|else|for|while|do|return|break|continue|switch|case|discard|const|struct|in|)"
             R"(out|inout|uniform|layout|buffer|shared|flat|attribute|varying|precision|kernel|global|local|)"
             R"(constant|private|read_only|write_only|typedef|inline|restrict)\b)"},
            {Tone::Vector,
             R"(\b(?:void|bool|u?(?:char|short|int|long)\d*|(?:half|float|double)\d*|size_t|[biud]?vec\d|d?mat\w+|)"
             R"([iu]?(?:sampler|image)(?:\d|Cube|Buffer|_t)\w*)\b)"},
            {Tone::Memory, R"(\b\w+(?=\())"},
            kNumber};
    case Syntax::Nir:
        return {kComment,
                {Tone::Vector, R"(\bssa_\d+|%\d+|\br\d+\b)"},
                {Tone::Faint, R"(^\s*(?:(?:con|div|vec\d+|\d+(?:x\d+)?)\s+)+|\bintrinsic\b|\(\w+=.*)"},
                {Tone::Memory, R"(\b(?:(?:load|store|image)_(?!const)\w+|tex|tx[bldfs]\w*|tg4)\b)"},
                {Tone::Keyword, R"(\b(?:if|else|loop|break|continue|block|impl|phi|decl_\w+)\b)"},
                kNumber};
    case Syntax::LlvmIr:
        return {{Tone::Faint, R"(;.*|, (?:align|!).*)"},
                {Tone::Vector, R"(%[\w.]+)"},
                {Tone::Memory, R"(@[\w.]+|\b(?:load|store)\b)"},
                {Tone::Keyword, R"(\b(?:define|br|ret|phi|call|label|switch)\b)"},
                kNumber};
    case Syntax::Isa:
        return {{Tone::Faint, R"(\bs_(?:waitcnt|nop|delay|clause|waitcnt_\w+)\b.*)"},
                {Tone::Keyword, R"(\b(?:s_c?branch\w*|s_endpgm|s_barrier|L_\w+|ALU\w*|LOOP_\w+|JUMP|POP|ELSE)\b)"},
                {Tone::Memory,
                 R"(\b(?:(?:s_load|s_buffer|t?buffer|image|ds|flat|global|scratch)_\w+|exp|EXPORT\w*|SAMPLE\w*|)"
                 R"(V?FETCH|MEM_\w+|TEX|VTX)\b)"},
                {Tone::Vector, R"(\bv(?:\d+\b|\[\d+:\d+\])|\b[RT]\d+(?:\.\w+)?)"},
                {Tone::Scalar, R"(\bs(?:\d+\b|\[\d+:\d+\])|\b(?:vcc|exec)(?:_lo|_hi)?\b|\bm0\b|\bKC\d\[\d+\]\.\w)"},
                kNumber};
    case Syntax::Calls:
        return {{Tone::Good, R"("(?:[^"\\]|\\.)*"?)"},
                {Tone::Memory, R"(^\w+)"},
                {Tone::Faint, R"(\b\w+=|<[^>]*>)"},
                {Tone::Keyword, R"(\b(?:GL|CL|EGL|GLX)_\w+)"},
                kNumber};
    }
    return {};
}

struct Lexer {
    explicit Lexer(Syntax syntax) : rules(rulesOf(syntax)) {
        QString all;
        for (const Rule& rule : rules) all += QString("(%1)|").arg(rule.pattern);
        expression.setPattern(all + R"(\w+|\S)");
    }

    std::vector<Rule> rules;
    QRegularExpression expression;
};

bool isWordPart(const QString& line, qsizetype at) {
    return at >= 0 && at < line.size() && (line[at].isLetterOrNumber() || line[at] == '_' || line[at] == '%');
}

}  // namespace

std::vector<Span> highlight(const QString& line, Syntax syntax) {
    static const Lexer lexers[] = {Lexer(Syntax::Plain),  Lexer(Syntax::Source), Lexer(Syntax::Nir),
                                   Lexer(Syntax::LlvmIr), Lexer(Syntax::Isa),    Lexer(Syntax::Calls)};
    const Lexer& lexer = lexers[size_t(syntax)];
    std::vector<Span> spans;
    for (const QRegularExpressionMatch& match : lexer.expression.globalMatch(line)) {
        const int rule = match.lastCapturedIndex();
        const Tone tone = rule ? lexer.rules[size_t(rule - 1)].tone : Tone::Text;
        if (spans.empty() || spans.back().tone != tone) spans.push_back({int(match.capturedStart()), 0, tone});
        spans.back().length = int(match.capturedEnd()) - spans.back().begin;
    }
    return spans;
}

bool endsInComment(const QString& line, bool startsInOne) {
    const qsizetype opens = line.section("//", 0, 0).lastIndexOf("/*"), closes = line.lastIndexOf("*/");
    return opens == closes ? startsInOne : opens > closes;
}

QString wordAt(const QString& line, int column) {
    if (!isWordPart(line, column)) return {};
    int begin = column, end = column;
    while (isWordPart(line, begin - 1)) --begin;
    while (isWordPart(line, end)) ++end;
    return line.mid(begin, end - begin);
}

std::vector<Span> occurrences(const QString& line, const QString& word, Tone tone) {
    std::vector<Span> spans;
    for (qsizetype at = 0; !word.isEmpty() && (at = line.indexOf(word, at)) >= 0; at += word.size())
        if (!isWordPart(line, at - 1) && !isWordPart(line, at + word.size()))
            spans.push_back({int(at), int(word.size()), tone});
    return spans;
}

}  // namespace gpuscope::viewers
