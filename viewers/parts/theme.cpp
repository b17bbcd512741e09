#include "viewers/parts/theme.h"

#include <QApplication>
#include <QPalette>
#include <QToolTip>

namespace gpuscope::viewers {
namespace {

// By Tone, then Theme.
constexpr QRgb kColours[][2] = {
    {0xdde2ea, 0x1d2430}, {0x8a94a6, 0x677184}, {0x62aeff, 0x0b62c9}, {0x6fd08c, 0x17803d}, {0xf2c05c, 0x9a6200},
    {0xff7b7b, 0xc62828}, {0xc9a0f5, 0x7b35c4}, {0xe9b384, 0xa8480f}, {0x4fd1c5, 0x08786f}, {0xf29bc0, 0xb52a6c},
    {0x8ab8ff, 0x1f55b8}, {0x1f232b, 0xeceff4}, {0x15181e, 0xffffff}, {0x2b303b, 0xf8f9fb}, {0x363d4a, 0xcdd3de},
};

Theme current = Theme::Dark;

// %1 window, %2 base, %3 raised, %4 line, %5 text, %6 faint, %7 accent, %8 selection.
constexpr const char* kStyle = R"(
QMainWindow::separator, QSplitter::handle { background: %4; width: 1px; height: 1px; }
QToolBar { border: none; spacing: 4px; padding: 2px 4px; background: %1; }
QToolBar#main { border-bottom: 1px solid %4; }
QMenuBar { background: transparent; }
QMenuBar::item { padding: 4px 8px; background: transparent; }
QMenuBar::item:selected, QMenu::item:selected { background: %8; }
QStatusBar { border-top: 1px solid %4; }
QStatusBar::item { border: none; }
QTabBar { qproperty-drawBase: 0; }
QTabBar::tab { padding: 5px 10px 3px; color: %6; border: none; border-bottom: 2px solid transparent; }
QTabBar::tab:hover { color: %5; }
QTabBar::tab:selected { color: %5; border-bottom-color: %7; }
QToolButton { border: 1px solid %4; border-radius: 4px; padding: 2px 1px; }
QToolButton:hover { background: %3; border-color: %6; }
QToolButton:checked { background: %8; border-color: %8; }
QToolButton[isQuiet="true"] { border-color: transparent; color: %6; padding: 0; }
QToolButton::menu-indicator { image: none; }
QLineEdit { background: %2; border: 1px solid %4; border-radius: 4px; padding: 2px 4px; }
QLineEdit:focus { border-color: %7; }
QCheckBox::indicator:unchecked { border: 1px solid %6; border-radius: 2px; background: %2; }
QAbstractScrollArea { border: none; }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QHeaderView::section { background: %2; color: %6; border: none; border-bottom: 1px solid %4; padding: 2px 4px; }
QScrollBar { background: %2; }
QScrollBar:vertical { width: 10px; }
QScrollBar:horizontal { height: 10px; }
QScrollBar::handle { background: %4; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 24px; }
QScrollBar::handle:horizontal { min-width: 24px; }
QScrollBar::handle:hover { background: %6; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QAbstractScrollArea::corner { background: %2; }
QProgressBar { border: none; border-radius: 3px; background: %4; max-height: 6px; }
QProgressBar::chunk { border-radius: 3px; background: %7; }
)";

QColor selectionColour() { return current == Theme::Dark ? QColor(0x27466b) : QColor(0xcfe3fb); }

QFont sized(QFont font, int pixels) {
    font.setPixelSize(pixels);
    return font;
}

}  // namespace

QColor colourOf(Tone tone, int alpha) {
    QColor colour(kColours[size_t(tone)][size_t(current)]);
    colour.setAlpha(alpha);
    return colour;
}

QFont codeFont() {
    QFont font("DejaVu Sans Mono");
    // Code has no kerning or ligatures, and shaping it costs a quarter of a repaint. Scripts that need it still get it.
    font.setStyleHint(QFont::Monospace, QFont::PreferNoShaping);
    return sized(font, 11);
}

QFont smallFont() { return sized(QApplication::font(), 10); }

void applyTheme(Theme theme) {
    current = theme;
    QPalette palette(colourOf(current == Theme::Dark ? Tone::Base : Tone::Raised), colourOf(Tone::Window));
    for (auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                      QPalette::HighlightedText}) {
        palette.setColor(role, colourOf(Tone::Text));
        palette.setColor(QPalette::Disabled, role, colourOf(Tone::Faint, 140));
    }
    palette.setColor(QPalette::Base, colourOf(Tone::Base));
    palette.setColor(QPalette::ToolTipBase, colourOf(Tone::Raised));
    palette.setColor(QPalette::PlaceholderText, colourOf(Tone::Faint));
    palette.setColor(QPalette::Highlight, selectionColour());
    palette.setColor(QPalette::Link, colourOf(Tone::Accent));
    QApplication::setStyle("Fusion");
    QApplication::setFont(sized(QApplication::font(), 12));
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);

    QString style(kStyle);
    for (Tone tone : {Tone::Window, Tone::Base, Tone::Raised, Tone::Line, Tone::Text, Tone::Faint, Tone::Accent})
        style = style.arg(colourOf(tone).name());
    qApp->setStyleSheet(style.arg(selectionColour().name()));
}

}  // namespace gpuscope::viewers
