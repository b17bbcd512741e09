#include "capture/recorder/call_index.h"

#include <algorithm>
#include <utility>

#include "api/function_ids.h"
#include "api/objects.h"

namespace gpuscope::capture {
namespace {

using api::Fn;

// Many rows to a statement: half of SQLite's cost is for each statement, not each row.
constexpr size_t kEventBatch = 64;
constexpr int kEventColumns = 8;

std::string insertionOf(size_t rows) {
    std::string sql = "INSERT INTO events VALUES ";
    for (size_t i = 0; i < rows; ++i) sql += i ? ", (?, ?, ?, ?, ?, ?, ?, ?)" : "(?, ?, ?, ?, ?, ?, ?, ?)";
    return sql;
}

// Null for the objects that come and go with single commands, such as events and fences.
const char* resourceKind(const api::Function& function, const api::Parameter& created) {
    if (created.meaning != api::Meaning::ClObject) return api::objectKindName(created.meaning);
    constexpr std::pair<std::string_view, const char*> kKinds[] = {
        {"Buffer", "mem"},    {"Image", "mem"},          {"Pipe", "mem"},    {"Program", "cl program"},
        {"Kernel", "kernel"}, {"Sampler", "cl sampler"}, {"Queue", "queue"},
    };
    const std::string_view name = function.canonical == Fn::clCreateKernelsInProgram ? "Kernel" : function.name;
    const auto* kind = std::ranges::find_if(kKinds, [&](const auto& row) { return name.find(row.first) != name.npos; });
    return kind == std::end(kKinds) ? nullptr : kind->second;
}

}  // namespace

CallIndex::CallIndex(storage::CaptureFile& file, uint64_t firstFrame)
    : file_(file),
      insertEvent_{file.database().prepare(insertionOf(1)), std::vector<std::optional<Event>>(1)},
      insertEvents_{file.database().prepare(insertionOf(kEventBatch)), std::vector<std::optional<Event>>(kEventBatch)},
      insertResource_(file.database().prepare("INSERT INTO resources (process, kind, name, call) VALUES (?, ?, ?, ?)")),
      insertNote_(file.database().prepare("INSERT INTO call_notes VALUES (?, ?, ?)")),
      interests_(api::kFunctionCount, Interest::NotSeenYet),
      frame_(firstFrame) {}

void CallIndex::note(uint64_t call, std::string_view kind, std::string_view text) { insertNote_.run(call, kind, text); }

std::string CallIndex::textOf(api::Record record, int parameter) {
    std::string text;
    for (const api::Attachment& attachment : record.attachments()) {
        if (int(attachment.parameter()) != parameter) continue;
        if (text.size() + attachment.size() > storage::kLargestPacked) break;
        text += api::asText(attachment.inlineData());
        for (const int64_t blob : attachment.blobs()) text += api::asText(file_.blobs().get(storage::BlobId{blob}));
    }
    return text;
}

void CallIndex::examine(uint64_t call, uint32_t process, uint32_t thread, const api::Function& function,
                        api::Record record) {
    Interest& interest = interests_[size_t(function.id)];
    if (interest == Interest::NotSeenYet)
        file_.database().prepare("INSERT INTO functions VALUES (?, ?)").run(function.id, function.name);
    if (interest != Interest::None)
        interest = describe(call, process, {&function, record.slots()}, record) ? Interest::Some : Interest::None;
    if (!record.attachments().bytes.empty() && record.attachment(api::kNoteParameter))
        note(call, "unfaithful", textOf(record, api::kNoteParameter));
    if (record.has(api::kTruncated)) note(call, "unfaithful", "it has more strings or arrays than one record holds");

    if (function.event == api::EventKind::None || record.has(api::kNoEvent)) return;
    const api::RecordHeader& header = record.header();
    const auto groups = groups_.find({process, header.context});
    events_.push_back({!latestEvent_, call, &function, frame_, thread, header.context,
                       groups == groups_.end() ? std::nullopt : std::optional(groups->second.back())});
    latestEvent_ = {call, latestEvent_ ? latestEvent_->second + 1 : 0};
    if (events_.size() == kEventBatch) insertEvents(insertEvents_);
    if (function.event == api::EventKind::Swap) ++frame_;
}

// False when no call of this function will ever add anything.
bool CallIndex::describe(uint64_t call, uint32_t process, const api::Arguments& arguments, api::Record record) {
    const storage::Database& database = file_.database();
    const auto text = [&](std::string_view parameter) {
        return textOf(record, arguments.function->indexOf(parameter));
    };
    const auto addSource = [&](const char* language, std::string_view parameter) {
        database.prepare("INSERT INTO shader_sources VALUES (?, ?, ?)").run(call, language, text(parameter));
    };
    const std::pair context(process, record.header().context);
    switch (arguments.canonical()) {
    case Fn::glShaderSource: addSource("GLSL", "string"); return true;
    case Fn::glProgramStringARB: addSource("ARB assembly", "string"); return true;
    case Fn::glCreateShaderProgramv: addSource("GLSL", "strings"); break;
    case Fn::clCreateProgramWithSource: addSource("OpenCL C", "strings"); break;
    case Fn::glPushDebugGroup:
    case Fn::glPushGroupMarkerEXT: {
        std::vector<int64_t>& open = groups_[context];
        database.prepare("INSERT INTO debug_groups (parent, call, name) VALUES (?, ?, ?)")
            .run(open.empty() ? std::nullopt : std::optional(open.back()), call,
                 textOf(record, arguments.function->arity - 1));
        open.push_back(database.lastInsertedId());
        return true;
    }
    case Fn::glPopDebugGroup:
    case Fn::glPopGroupMarkerEXT:
        if (const auto open = groups_.find(context); open != groups_.end()) {
            open->second.pop_back();
            if (open->second.empty()) groups_.erase(open);
        }
        return true;
    case Fn::glObjectLabel:
    case Fn::glLabelObjectEXT:
        if (const auto row = labelled_.find({process, api::objectKindOf(arguments.at<uint32_t>(0)), arguments.at(1)});
            row != labelled_.end())
            database.prepare("UPDATE resources SET label = ? WHERE id = ?").run(text("label"), row->second);
        return true;
    case Fn::gpuscopeRenderer:
    case Fn::gpuscopeDevice: {
        if (!arguments.named("used", true)) return true;
        const int last = arguments.function->arity - 1;
        database.prepare("UPDATE runs SET device = ?, driver = ? WHERE id = 0 AND coalesce(device, '') = ''")
            .run(textOf(record, last - 1), textOf(record, last));
        return true;
    }
    default: break;
    }
    return arguments.function->has(api::kCreates) && addResources(call, process, arguments, record);
}

bool CallIndex::addResources(uint64_t call, uint32_t process, const api::Arguments& arguments, api::Record record) {
    const api::Function& function = *arguments.function;
    bool creates = false;
    for (size_t index = 0; index <= function.arity; ++index) {
        const api::Parameter& parameter = function.first[index];
        const char* kind = index == function.arity || parameter.passing == api::Passing::Out
                               ? resourceKind(function, parameter)
                               : nullptr;
        if (!kind) continue;
        creates = true;
        const auto add = [&](uint64_t name) {
            if (!name) return;
            insertResource_.run(process, kind, name, call);
            if (function.api == api::Api::Gl)
                labelled_[{process, parameter.meaning, name}] = file_.database().lastInsertedId();
        };
        if (index == function.arity) add(arguments.result());
        const std::optional<api::Attachment> names = record.attachment(index);
        if (!names) continue;
        const auto addAll = [&](api::Bytes bytes) {
            for (size_t at = 0, size = api::sizeOf(parameter.type); at + size <= bytes.size(); at += size)
                add(api::loadSlot(parameter.type, &bytes[at]));
        };
        addAll(names->inlineData());
        for (const int64_t blob : names->blobs()) addAll(file_.blobs().get(storage::BlobId{blob}));
    }
    return creates;
}

// A statement keeps its parameters, and most are the same from one batch to the next.
void CallIndex::insertEvents(EventInsertion& insertion) {
    storage::Statement& statement = insertion.statement;
    statement.reset();
    for (size_t row = 0; row < insertion.bound.size(); ++row) {
        const Event& event = events_[row];
        std::optional<Event>& bound = insertion.bound[row];
        int column = int(row) * kEventColumns;
        const auto bindChanged = [&](auto field, const auto& value) {
            ++column;
            if (!bound || (*bound).*field != event.*field) statement.bind(column, value, false);
        };
        // SQLite appends a row that has no id without searching for its place.
        bindChanged(&Event::isFirst, event.isFirst ? std::optional(0) : std::nullopt);
        bindChanged(&Event::call, event.call);
        bindChanged(&Event::function, api::nameOf(event.function->event));
        bindChanged(&Event::function, event.function->id);
        bindChanged(&Event::frame, event.frame);
        bindChanged(&Event::thread, event.thread);
        bindChanged(&Event::context, event.context);
        bindChanged(&Event::group, event.group);
        bound = event;
    }
    statement.step();
    events_.erase(events_.begin(), events_.begin() + ptrdiff_t(insertion.bound.size()));
}

void CallIndex::flush() {
    while (!events_.empty()) insertEvents(insertEvent_);
}

}  // namespace gpuscope::capture
