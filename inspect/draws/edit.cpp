#include "inspect/draws/edit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "decode/text.h"
#include "inspect/session/state_text.h"
#include "inspect/session/worker.h"

namespace gpuscope::inspect {
namespace {

using namespace decode::text;
using replay::Binding;
using replay::Role;
using replay::ValueKind;
using replay::Variable;

// So that a compiler's line numbers are those of the text.
std::string withoutLineDirectives(std::string_view text) {
    std::string kept;
    for (size_t at = 0, end = 0; at < text.size(); at = end) {
        end = std::min(text.find('\n', at), text.size() - 1) + 1;
        std::string_view line = trim(text.substr(at, end - at));
        const bool isDirective = consume(line, "#") && startsWithAny(trim(line), {"line ", "line\t"});
        kept.append(isDirective ? "//" : "").append(text.substr(at, end - at));
    }
    return kept;
}

std::vector<std::string> notesOnInterface(const replay::EventState& before, const replay::EventState& after) {
    std::vector<std::string> notes;
    for (const Variable& variable : after.launch.kernel.empty() ? after.variables : std::vector<Variable>()) {
        if (variable.location < 0) continue;
        const auto known = std::ranges::find(before.variables, variable.name, &Variable::name);
        if (known == before.variables.end() || known->type != variable.type)
            notes.push_back(fmt::format(
                "{} {} {}, so the program never sets it; it is {}", variable.type, variable.name,
                known == before.variables.end() ? "was not in use" : "was " + known->type, valueText(variable)));
        else if (known->count < variable.count)
            notes.push_back(fmt::format("the program sets at most {} of the {} elements of {}", known->count,
                                        variable.count, variable.name));
    }
    return notes;
}

void addResults(const Event& event, const replay::EventState& state, std::vector<EditResult>& results) {
    const bool takes = event.kind == "swap" || event.kind == "readback";
    for (const Binding& binding : state.bindings) {
        if (takes ? binding.role != Role::Source : !binding.writes) continue;
        if (std::ranges::any_of(results, [&](const EditResult& earlier) {
                return earlier.binding.resource.id == binding.resource.id && earlier.binding.level == binding.level;
            }))
            continue;
        const auto argument = std::ranges::find(state.variables, binding.resource.id, &Variable::target);
        results.push_back({binding, argument == state.variables.end() ? "" : argument->type});
    }
    std::ranges::stable_partition(results,
                                  [](const EditResult& each) { return each.binding.role == Role::ColorTarget; });
}

// From "global const uchar4*".
Variable elementOf(std::string_view type) {
    constexpr std::pair<std::string_view, uint32_t> kScalars[] = {{"char", 1}, {"short", 2}, {"int", 4},   {"long", 8},
                                                                  {"half", 2}, {"float", 4}, {"double", 8}};
    std::string_view name = type.substr(type.rfind(' ') + 1);
    name = name.substr(0, name.find_first_of("0123456789*"));
    const bool isUnsigned = consume(name, "u") || contains(type, "unsigned ");
    const auto* scalar = std::ranges::find(kScalars, name, &std::pair<std::string_view, uint32_t>::first);
    if (scalar == std::end(kScalars)) return {.type = "word", .kind = ValueKind::Opaque};
    return {.type = fmt::format("{}{}", isUnsigned ? "u" : "", name),
            .kind = scalar - kScalars >= 4 ? ValueKind::Float
                    : isUnsigned           ? ValueKind::Unsigned
                                           : ValueKind::Signed,
            .componentBytes = scalar->second};
}

}  // namespace

std::vector<NamedSource> editableSources(const Event& event, const replay::EventState& state) {
    constexpr const char* kExtensions[] = {"vert", "tesc", "tese", "geom", "frag", "comp"};
    std::vector<NamedSource> sources;
    std::map<replay::Stage, int> counts;
    for (const replay::ShaderSource& source : state.shaders) {
        if (source.text.empty() || (source.language != "GLSL" && source.language != "OpenCL C")) continue;
        const bool isGlsl = source.language == "GLSL";
        const std::string_view stem = isGlsl ? nirNameOf(source.stage) : "program";
        const char* extension = isGlsl ? kExtensions[size_t(source.stage)] : "cl";
        const int number = ++counts[source.stage];
        sources.push_back(
            {fmt::format("{}{}.{}", stem, number > 1 ? std::to_string(number) : "", extension), source.text});
    }
    if (!sources.empty()) return sources;
    throw std::runtime_error(fmt::format("event {} ({}) runs no GLSL or OpenCL C that could be edited{}",
                                         uint64_t(event.id), event.function,
                                         state.shaders.empty() ? "" : "; its code is " + state.shaders[0].language));
}

EventId lastEventOfFrame(const Session& session, EventId id) {
    const Event event = session.event(id);
    return EventId{
        *session.file().database().value<uint64_t>("SELECT max(id) FROM events WHERE frame = ?", event.frame)};
}

std::vector<replay::SourceEdit> editsOf(Session& session, const EditQuestion& question) {
    const std::vector<NamedSource> recorded =
        editableSources(session.event(question.event), session.state(question.event));
    std::vector<replay::SourceEdit> edits;
    for (const NamedSource& source : question.sources) {
        const auto original = std::ranges::find(recorded, source.name, &NamedSource::name);
        if (original == recorded.end()) throw std::runtime_error(fmt::format("the event has no {}", source.name));
        if (trim(source.text).empty() || source.text.find('\0') != std::string::npos)
            throw std::runtime_error(fmt::format("the new {} is empty, or is no text", source.name));
        edits.push_back({original->text, withoutLineDirectives(source.text)});
    }
    return edits;
}

std::string EditResult::title() const {
    if (!binding.name.empty()) return binding.name;
    if (binding.role == Role::Source)
        return binding.resource.label.empty() ? binding.resource.id : binding.resource.label;
    const bool isOneOfSeveral = binding.role == Role::ColorTarget || binding.slot;
    return std::string(nameOf(binding.role)) + (isOneOfSeveral ? fmt::format(" {}", binding.slot) : "");
}

EditOutcome replayEdited(Session& session, const EditQuestion& question) {
    constexpr size_t kMostProblems = 5;
    const Event event = session.event(question.event), shown = session.event(question.shown.value_or(question.event));
    if (shown.id < event.id)
        throw std::runtime_error(fmt::format("event {} comes before the edited one", uint64_t(shown.id)));
    const std::vector<replay::SourceEdit> edits = editsOf(session, question);
    Worker worker(session.file().path());
    worker.onProgress = session.onProgress;
    const auto ask = [&](replay::Task task, const Event& upTo, const replay::ContentsRequest& contents = {}) {
        const auto call = uint64_t(upTo.call);
        return worker.ask(
            {.task = task, .end = call + 1, .inspect = true, .edits = edits, .eventCall = call, .contents = contents});
    };

    EditOutcome outcome;
    for (const replay::BuildLog& log : ask(replay::Task::Builds, event).builds) {
        std::ranges::move(diagnosticsIn(log, log.edit < 0 ? "" : question.sources.at(log.edit).name),
                          std::back_inserter(outcome.diagnostics));
        if (log.failed) return outcome;
    }
    outcome.isBuilt = true;
    const replay::EventState edited = ask(replay::Task::State, event).state;
    outcome.notes = notesOnInterface(session.state(event.id), edited);
    const replay::Report report = ask(replay::Task::Play, shown).report;
    for (const replay::Finding& problem :
         std::span(report.problems).first(std::min(report.problems.size(), kMostProblems)))
        outcome.notes.push_back(fmt::format("call {}, {}", problem.call, problem.text));
    if (std::ranges::count(report.problems, uint64_t(event.call), &replay::Finding::call))
        throw std::runtime_error(
            fmt::format("with the edit, the event cannot be replayed: {}", fmt::join(outcome.notes, "; ")));
    for (const replay::SourceEdit& edit : edits)
        if (!std::ranges::count(edited.shaders, edit.edited, &replay::ShaderSource::text))
            throw std::runtime_error(
                "the edit did not reach the driver; of a program that is linked from parts, change one part at a time");

    addResults(shown, session.state(shown.id), outcome.results);
    if (shown.id == event.id) addResults(shown, edited, outcome.results);
    for (EditResult& result : outcome.results) {
        const replay::ContentsRequest wanted{result.binding.resource.id, result.binding.level};
        try {
            result.sides[1] = std::make_shared<replay::Contents>(ask(replay::Task::Read, shown, wanted).contents);
        } catch (const std::runtime_error& error) {
            if (!worker.canReach(UINT64_MAX)) throw;
            outcome.notes.emplace_back(error.what());
            continue;
        }
        result.sides[0] = session.contents(shown.id, wanted);
    }
    std::erase_if(outcome.results, [](const EditResult& result) { return !result.sides[0]; });
    return outcome;
}

BufferDifference::BufferDifference(EditResult result)
    : result_(std::move(result)),
      element_(elementOf(result_.type)),
      size_(std::min(result_.sides[0]->bytes.size(), result_.sides[1]->bytes.size())) {
    constexpr size_t kMostKept = 1'000'000;
    if (size_ % element_.componentBytes) element_ = elementOf("uchar");
    const std::byte *before = result_.sides[0]->bytes.data(), *after = result_.sides[1]->bytes.data();
    for (const std::byte* at = before;
         (at = std::mismatch(at, before + size_, after + (at - before)).first) != before + size_;) {
        const uint64_t element = uint64_t(at - before) / element_.componentBytes;
        if (changedCount_++ < kMostKept) changed_.push_back(element);
        at = before + offsetOf(element + 1);
    }
}

std::string BufferDifference::valueText(size_t side, uint64_t element) const {
    Variable value = element_;
    const auto* bytes = reinterpret_cast<const uint8_t*>(&result_.sides[side]->bytes[offsetOf(element)]);
    value.value.assign(bytes, bytes + value.componentBytes);
    if (value.kind != ValueKind::Opaque) return componentText(value, 0);
    uint32_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    // Few floats are that near to zero, and few integers that far from it.
    value.kind = (word + (1u << 24)) >> 25 ? ValueKind::Float : ValueKind::Signed;
    return fmt::format("{:#010x} ({})", word, componentText(value, 0));
}

}  // namespace gpuscope::inspect
