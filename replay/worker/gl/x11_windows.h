// Plain X11 windows for `replay --window`. Xlib is opened here, so a headless machine needs none.
#pragma once

namespace gpuscope::replay {

class X11Windows {
public:
    X11Windows();

    void* connection() const { return connection_; }
    unsigned long create(int visualId, int width, int height);
    void destroy(unsigned long window);

private:
    void* library_;
    void* connection_ = nullptr;
};

}  // namespace gpuscope::replay
