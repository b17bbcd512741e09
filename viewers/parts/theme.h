// The colours and fonts, in a dark and a light theme. Views ask for them as they paint.
#pragma once

#include <QColor>
#include <QFont>

namespace gpuscope::viewers {

enum class Theme : uint8_t { Dark, Light };

enum class Tone : uint8_t {
    Text,
    Faint,
    Accent,  // Links and the selection.
    Good,
    Changed,
    Bad,
    Keyword,
    Number,
    Vector,
    Scalar,
    Memory,
    // Surfaces.
    Window,
    Base,
    Raised,
    Line,
};

void applyTheme(Theme theme);

QColor colourOf(Tone tone, int alpha = 255);
QFont codeFont();
QFont smallFont();

}  // namespace gpuscope::viewers
