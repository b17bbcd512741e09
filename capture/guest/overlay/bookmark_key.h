// Watches F11 on a connection of its own, so that the program's events are left alone.
#pragma once

namespace gpuscope::capture {

class BookmarkKey {
public:
    BookmarkKey();

    // False unless the program uses X11.
    bool available() const { return display_ != nullptr; }
    // True once for each time that it is found down after being up.
    bool wasPressed();

private:
    void* library_;
    void* display_ = nullptr;
    bool down_ = false;
};

}  // namespace gpuscope::capture
