// Colours for a line of source, NIR or machine code. It looks at the spelling of words alone.
#pragma once

#include <QString>
#include <vector>

#include "viewers/parts/theme.h"

namespace gpuscope::viewers {

enum class Syntax : uint8_t { Plain, Source, Nir, LlvmIr, Isa, Calls };

struct Span {
    int begin = 0;
    int length = 0;
    Tone tone = Tone::Text;
};

// In order, and covering all but the spaces.
std::vector<Span> highlight(const QString& line, Syntax syntax);

// Whether a /* comment is open at the end of a line of source.
bool endsInComment(const QString& line, bool startsInOne);

// The name or number that covers a column; empty where there is none.
QString wordAt(const QString& line, int column);
// Where it stands as a whole word.
std::vector<Span> occurrences(const QString& line, const QString& word, Tone tone);

}  // namespace gpuscope::viewers
