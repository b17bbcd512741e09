#include "tests/gui/user.h"

#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>

#include <QComboBox>
#include <QLineEdit>
#include <QMenuBar>
#include <QMessageBox>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QSettings>
#include <QTabBar>
#include <QTimer>
#include <QToolButton>

#include "tests/support/process.h"
#include "viewers/parts/listing.h"
#include "viewers/parts/row_tree.h"

namespace gpuscope::test {
namespace {

using namespace viewers;

std::string textOf(const QModelIndex& row) {
    QStringList cells;
    for (int column = 0; column < row.model()->columnCount(row.parent()); ++column)
        cells += row.siblingAtColumn(column).data().toString();
    return cells.join(" | ").toStdString();
}

QString textOf(const ListedLine& line) { return line.text + "  " + line.remark; }

}  // namespace

User::User() {
    // It lasts as long as the process, as Qt does not start twice.
    if (!QApplication::instance()) {
        static const char* arguments[] = {"gui_tests", "-platform", "offscreen"};
        static int count = 3;
        new QApplication(count, const_cast<char**>(arguments));
        QApplication::setOrganizationName("gpuscope");
        QApplication::setQuitOnLastWindowClosed(false);
        // The offscreen platform warns of each thing that a window manager would do.
        qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString& text) {
            if (!text.startsWith("This plugin does not support")) fmt::print(stderr, "{}\n", text.toStdString());
        });
        setenv("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/pocl.icd", 1);
    }
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, toQt(folder_.path()));
    applyTheme(Theme::Dark);
}

std::string User::capture(const std::string& example, const std::vector<std::string>& chips) {
    return capture(example, chips, {buildPath("examples/" + example)});
}

std::string User::capture(const std::string& name, const std::vector<std::string>& chips,
                          const std::vector<std::string>& command) {
    const std::string path = folder_.path(name + ".gscope");
    std::vector<std::string> arguments{"capture", "-o", path};
    for (const std::string& chip : chips) arguments.insert(arguments.end(), {"--gpu", chip});
    arguments.emplace_back("--");
    arguments.insert(arguments.end(), command.begin(), command.end());
    const Outcome outcome = gpuscope(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return path;
}

void User::open(const app::Opening& opening) {
    window_ = std::make_unique<app::Window>(app::checked(opening));
    root_ = window_.get();
    window_->show();
    window_->activateWindow();
    settle();
}

void User::settle() {
    window_ ? window_->waitUntilDrawn() : QApplication::processEvents();
    // To look at what a test saw.
    if (const char* folder = getenv("GPUSCOPE_TEST_SCREENSHOTS")) {
        static int step = 0;
        root_->grab().save(formatted("{}/{}-{:02}.png", folder,
                                     testing::UnitTest::GetInstance()->current_test_info()->name(), step++));
    }
}

void User::shoot(const char* name) {
    if (const char* folder = getenv("GPUSCOPE_MANUAL_PICTURES"))
        root_->grab().save(formatted("{}/{}.png", folder, name));
}

void User::click(QWidget* widget, QPoint point) {
    QTest::mouseClick(root_->windowHandle(), Qt::LeftButton, {}, widget->mapTo(root_, point));
    settle();
}

void User::click(const QString& name) { click(find(name), find(name)->rect().center()); }

void User::hover(QWidget* widget, QPoint point) {
    QTest::mouseMove(root_->windowHandle(), widget->mapTo(root_, point));
    settle();
}

void User::clickRemedy(const QString& pane) {
    for (QPushButton* button : find(pane)->findChildren<QPushButton*>())
        if (button->isVisible()) return click(button, button->rect().center());
    throw std::runtime_error(pane.toStdString() + " offers no button");
}

void User::clickTab(const QString& title) {
    for (QTabBar* bar : root_->findChildren<QTabBar*>())
        for (int tab = 0; tab < bar->count(); ++tab)
            if (bar->tabText(tab) == title && !bar->visibleRegion().isEmpty())
                return click(bar, bar->tabRect(tab).center());
    throw std::runtime_error("no tab is in sight with the title " + title.toStdString());
}

void User::clickRow(const QString& tree, const QString& text, int column) {
    auto* view = find<RowTree>(tree);
    for (QModelIndex row = view->model()->index(0, 0); row.isValid(); row = view->indexBelow(row)) {
        const QModelIndex cell = row.siblingAtColumn(column);
        if (!cell.data().toString().startsWith(text)) continue;
        view->scrollTo(cell);
        return click(view->viewport(), view->visualRect(cell).topLeft() + QPoint(8, 8));
    }
    throw std::runtime_error("no row starts with " + text.toStdString() + " among\n" + rows(tree));
}

size_t User::clickLine(const QString& listing, const QString& text) {
    auto* view = find<Listing>(listing);
    for (size_t line = 0; line < view->count(); ++line) {
        const qsizetype column = textOf(view->line(line)).indexOf(text);
        if (column < 0) continue;
        view->scrollToTop(line);
        view->viewport()->repaint();
        click(view->viewport(), view->pointOf(line, int(column)));
        return line;
    }
    throw std::runtime_error("no line has " + text.toStdString() + " among\n" + lines(listing));
}

void User::clickPart(const QString& caption, const QString& text) {
    auto* widget = find<Caption>(caption);
    ASSERT_FALSE(widget->boxOf(text).isEmpty()) << text.toStdString() << " is not in " << widget->text().toStdString();
    click(widget, widget->boxOf(text).center());
}

void User::doubleClick(QWidget* widget, QPoint point) {
    QTest::mouseDClick(root_->windowHandle(), Qt::LeftButton, {}, widget->mapTo(root_, point));
    settle();
}

void User::clickMenu(const QStringList& path) { clickThrough(root_->findChild<QMenuBar*>(), path); }

// A click on the button would not return until its menu has closed.
void User::clickMenuOf(const QString& button, const QString& item) {
    ASSERT_TRUE(isSeen(button));
    QMenu* menu = find<QToolButton>(button)->menu();
    menu->popup({});
    clickThrough(menu, {item});
}

void User::turnToNewWindow() {
    QApplication::processEvents();
    const QWidgetList all = QApplication::topLevelWidgets();
    const auto opened =
        std::ranges::find_if(all, [&](QWidget* each) { return each != root_ && dynamic_cast<app::Window*>(each); });
    if (opened == all.end()) throw std::runtime_error("no window was opened");
    window_.reset(static_cast<app::Window*>(*opened));
    root_ = window_.get();
    window_->resize(1600, 900);
    window_->activateWindow();
    settle();
}

void User::clickThrough(QWidget* holder, const QStringList& path) {
    for (const QString& name : path) {
        const QList<QAction*> actions = holder->actions();
        const auto action =
            std::ranges::find_if(actions, [&](const QAction* each) { return each->iconText().startsWith(name); });
        if (action == actions.end()) throw std::runtime_error("no menu item starts with " + name.toStdString());
        QMenu* inner = (*action)->menu();
        if (const auto* bar = qobject_cast<QMenuBar*>(holder)) {
            QTest::mouseClick(holder, Qt::LeftButton, {}, bar->actionGeometry(*action).center());
        } else {
            // Qt 6.8 ignores a click in a menu that the mouse has not travelled over.
            static_cast<QMenu*>(holder)->setActiveAction(*action);
            if (!inner) QTest::keyClick(holder, Qt::Key_Return);
        }
        if (inner && !QTest::qWaitFor([inner] { return inner->isVisible(); }))
            throw std::runtime_error("a menu did not open");
        holder = inner;
    }
    settle();
}

void User::answerDialog(const QString& text) {
    auto* watch = new QTimer(root_);
    QObject::connect(watch, &QTimer::timeout, [watch, text] {
        QWidget* dialog = QApplication::activeModalWidget();
        if (!dialog || !dialog->focusWidget()) return;
        watch->stop();
        // Set at once, as a file dialog would offer completions for each key.
        if (auto* entry = qobject_cast<QLineEdit*>(dialog->focusWidget())) entry->setText(text);
        QTest::keyClick(dialog->focusWidget(), Qt::Key_Return);
    });
    watch->start(10);
}

void User::inNextDialog(const std::function<void()>& work) {
    auto* watch = new QTimer(root_);
    QObject::connect(watch, &QTimer::timeout, [this, watch, work] {
        if (!QApplication::activeModalWidget()) return;
        watch->stop();
        const QScopedValueRollback inDialog(root_, QApplication::activeModalWidget());
        settle();
        work();
    });
    watch->start(10);
}

std::string User::takeMessage() {
    const std::unique_ptr<QMessageBox> box(root_->findChild<QMessageBox*>());
    return box ? box->text().toStdString() : "";
}

void User::choose(const QString& choice, const QString& text) {
    auto* box = find<QComboBox>(choice);
    QTest::mouseClick(root_->windowHandle(), Qt::LeftButton, {}, box->mapTo(root_, QPoint(box->width() - 8, 8)));
    ASSERT_TRUE(box->view()->isVisible()) << choice.toStdString();
    const int row = box->findText(text, Qt::MatchStartsWith);
    ASSERT_GE(row, 0) << text.toStdString();
    box->view()->setCurrentIndex(box->model()->index(row, 0));
    QTest::keyClick(box->view(), Qt::Key_Return);
    settle();
}

void User::enter(const QString& entry, const QString& text) {
    click(entry);
    ASSERT_EQ(root_->focusWidget(), find(entry));
    QTest::keyClick(find(entry), Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(find(entry), Qt::Key_Backspace);
    QTest::keyClicks(find(entry), text);
    QTest::keyClick(find(entry), Qt::Key_Return);
    settle();
}

void User::press(const char* shortcut) {
    root_->activateWindow();
    QApplication::processEvents();
    QTest::keySequence(root_->windowHandle(), QKeySequence(shortcut));
    settle();
}

std::string User::caption(const QString& name) const { return find<Caption>(name)->text().toStdString(); }

std::string User::rows(const QString& tree) const {
    const auto* view = find<RowTree>(tree);
    std::string text;
    for (QModelIndex row = view->model()->index(0, 0); row.isValid(); row = view->indexBelow(row))
        text += textOf(row) + '\n';
    return text;
}

std::string User::currentRow(const QString& tree) const {
    const QModelIndex row = find<RowTree>(tree)->currentIndex();
    return row.isValid() ? textOf(row) : "";
}

std::string User::lines(const QString& listing) const {
    const auto* view = find<Listing>(listing);
    QString text;
    for (size_t line = 0; line < view->count(); ++line) text += textOf(view->line(line)) + '\n';
    return text.toStdString();
}

std::string User::markedLines(const QString& listing) const {
    const auto* view = find<Listing>(listing);
    QString text;
    for (uint32_t line : view->marked()) text += textOf(view->line(line)) + '\n';
    return text.toStdString();
}

bool User::isSeen(const QString& name) const { return !find(name)->visibleRegion().isEmpty(); }

std::string User::explanation(const QString& slot) const { return find<Slot>(slot)->explanation().toStdString(); }

}  // namespace gpuscope::test
