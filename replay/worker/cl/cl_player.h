// Issues one captured process's OpenCL calls.
#pragma once

#include "replay/worker/cl/cl_objects.h"
#include "replay/worker/cl/included_files.h"
#include "replay/worker/live_call.h"

namespace gpuscope::replay {

std::string clBuildLog(cl_program program);

class ClPlayer final : public Translator {
public:
    explicit ClPlayer(Playback& playback) : playback_(playback), live_(playback, *this) {}

    void play(const RecordedCall& call);
    // Makes queues that profile. Gives the event of a command that is one of the capture's, for the caller to release.
    cl_event playProfiled(const RecordedCall& call);
    void playOwn(const RecordedCall& call);
    // Waits for all queues. Throws when that might be for ever, because a user event is not set yet.
    void finish();

    // The read or map that last delivered to a recorded address. Kept only for verification.
    struct Download {
        uint64_t call = 0;
        bool undefined = false;
        Element element = Element::Word;
        size_t pixelBytes = 0;
    };
    std::optional<Download> downloadTo(uint64_t address) const;

    const ClObjects& objects() const { return objects_; }
    AddressSpace& memory() const { return playback_.memory; }

    uint64_t translate(const RecordedCall& call, const api::Parameter& parameter, uint64_t recorded) override;
    void define(const api::Parameter& parameter, uint64_t recorded, uint64_t actual) override;

private:
    // True when it has made the call itself, in another form.
    bool adapt(const RecordedCall& call);
    bool adaptProgramCall(const RecordedCall& call);
    void matchKernelName(const RecordedCall& call);
    void track(const RecordedCall& call);
    void trackMemory(const RecordedCall& call);
    void keepEvent(const RecordedCall& call, cl_event event);
    void checkStatus(const RecordedCall& call, cl_int status);
    void adoptDevice(const RecordedCall& call);
    void createContext(const RecordedCall& call);
    api::Bytes dataOf(const RecordedCall& call, size_t parameter) {
        return playback_.reader.data(call, parameter, spare_);
    }

    Playback& playback_;
    LiveCall live_;
    ClObjects objects_;
    const RecordedCall* current_ = nullptr;
    bool usesMissingObject_ = false;
    bool profiles_ = false;
    cl_event profiled_ = nullptr;
    cl_int status_ = CL_SUCCESS;
    std::vector<uint64_t> partition_;
    std::string options_;
    std::optional<IncludedFiles> includedFiles_;  // For the next build.
    std::unordered_map<std::string, ShaderSource> sourcesOfBinaries_;
    std::unordered_map<void*, std::string> kernelNames_;  // Of those from clCreateKernelsInProgram.
    std::map<uint32_t, cl_event> lastWatched_;            // By thread.
    std::map<uint64_t, cl_event> watches_;                // By recorded address.
    std::map<uint64_t, Download> downloads_;              // By recorded address.
    std::multimap<uint64_t, cl_event> callbacks_;         // Kept alive until their callback's place in the capture.
    std::vector<std::byte> spare_;
};

}  // namespace gpuscope::replay
