// Asks for a program, and runs `gpuscope capture` on it with its output in sight. It is accepted once there is a
// capture.
#pragma once

#include <QDialog>
#include <QProcess>
#include <QTimer>

class QButtonGroup;
class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace gpuscope::app {

class LaunchDialog : public QDialog {
public:
    explicit LaunchDialog(QWidget* parent);
    ~LaunchDialog() override;

    QString capturePath() const { return capturePath_; }
    // While the program runs, it is stopped instead.
    void reject() override;

private:
    // In the order of the list.
    enum class Way : uint8_t { Replayed, Direct, Checked };

    Way way() const;
    void offerWhatApplies();
    // Those before the program's name.
    QStringList commandArguments() const;
    void start();
    void stop();
    void finish();

    QLineEdit *program_, *arguments_, *folder_, *output_, *frames_;
    QComboBox* way_;
    QCheckBox* overlay_;
    QButtonGroup* chips_;
    QWidget* choices_;
    QLabel* status_;
    QPushButton *start_, *stop_, *open_;
    QProcess process_;
    QPlainTextEdit* log_;
    QTimer ticks_;
    QString capturePath_;
    bool wasStopped_ = false;
};

}  // namespace gpuscope::app
