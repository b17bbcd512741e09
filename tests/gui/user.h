// A fixture that works the GUI as a user does: by clicks and keys that go through the window system's hit testing.
#pragma once

#include <gmock/gmock.h>

#include <QModelIndex>

#include "app/gui/window.h"
#include "tests/support/files.h"

namespace gpuscope::test {

class User : public testing::Test {
protected:
    User();

    // Returns the capture's path.
    std::string capture(const std::string& example, const std::vector<std::string>& chips);
    std::string capture(const std::string& name, const std::vector<std::string>& chips,
                        const std::vector<std::string>& command);
    void open(const app::Opening& opening);

    // By its object name.
    template <class Widget = QWidget>
    Widget* find(const QString& name) const {
        for (QWidget* candidate : root_->findChildren<QWidget*>(name))
            if (auto* widget = dynamic_cast<Widget*>(candidate)) return widget;
        throw std::runtime_error("no widget is named " + name.toStdString());
    }

    void settle();
    // Saves the window, when scripts/screenshots runs the test.
    void shoot(const char* name);

    // Each waits until the window has answered.
    void click(QWidget* widget, QPoint point);
    void click(const QString& name);
    void hover(QWidget* widget, QPoint point);
    // On the button that an empty pane offers.
    void clickRemedy(const QString& pane);
    void clickTab(const QString& title);
    // On the first row whose cell in that column starts with the text.
    void clickRow(const QString& tree, const QString& text, int column = 0);
    // On the first line that has the text, where the text stands. Returns the line.
    size_t clickLine(const QString& listing, const QString& text);
    // On the part of a caption that starts with the text.
    void clickPart(const QString& caption, const QString& text);
    void doubleClick(QWidget* widget, QPoint point);
    // Through the menu bar, such as {"View", "Panes", "SQL"}. Each name is the start of an item's text.
    void clickMenu(const QStringList& path);
    // On an item of the menu that a button opens.
    void clickMenuOf(const QString& button, const QString& item);
    // Goes on in the window that the last step opened.
    void turnToNewWindow();
    // The next modal dialog gets this typed into it, and then Return.
    void answerDialog(const QString& text);
    // Or else it is worked in this way, as the window is otherwise; that must end it.
    void inNextDialog(const std::function<void()>& work);
    // What the message box that is open says; it is then closed.
    std::string takeMessage();
    void choose(const QString& choice, const QString& text);
    // Replaces what is there, and presses Return.
    void enter(const QString& entry, const QString& text);
    void press(const char* shortcut);

    std::string caption(const QString& name) const;
    // The rows that are not folded away, with " | " between their cells.
    std::string rows(const QString& tree) const;
    std::string currentRow(const QString& tree) const;
    std::string lines(const QString& listing) const;
    std::string markedLines(const QString& listing) const;
    bool isSeen(const QString& name) const;
    // What an empty pane or slot says.
    std::string explanation(const QString& slot) const;

    TempFolder folder_;
    std::unique_ptr<app::Window> window_;
    QWidget* root_ = nullptr;

private:
    void clickThrough(QWidget* holder, const QStringList& path);
};

}  // namespace gpuscope::test
