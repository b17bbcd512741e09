// What the API has bound and set at an event, stage by stage.
#include <fmt/format.h>

#include "inspect/explore/event_report.h"
#include "inspect/session/state_text.h"
#include "viewers/panes.h"
#include "viewers/parts/row_tree.h"

namespace gpuscope::viewers {
namespace {

using replay::StageMask;

class StatePane : public Pane {
public:
    explicit StatePane(Context& context) : Pane(context, "State") { setContent(tree_); }

private:
    void present() override {
        tree_->setRows({});
        if (!report_->state) return explainNoState();
        const replay::EventState& state = *report_->state;
        std::vector<Row> groups;
        const auto addGroup = [&](const QString& title, std::vector<Row> rows) {
            if (!rows.empty()) groups.push_back({{{title, Tone::Keyword}}, Rows::of(std::move(rows)), true});
        };
        if (const replay::KernelLaunch& launch = state.launch; !launch.kernel.empty()) {
            const auto size = [&](const char* name, const std::array<uint64_t, 3>& sizes) {
                return Row{
                    {{name},
                     {formatted("{}", fmt::join(std::span(sizes).first(std::min(launch.dimensions, 3U)), " × "))}}};
            };
            addGroup("Kernel " + toQt(launch.kernel), {size("global size", launch.globalSize),
                                                       size("local size", launch.localSize),
                                                       size("global offset", launch.globalOffset),
                                                       {{{"build options"}, {toQt(launch.buildOptions)}}}});
        }
        addGroup("Bound", rowsOf(0));
        for (auto stage = size_t(replay::Stage::Vertex); stage <= size_t(replay::Stage::Compute); ++stage)
            addGroup(sentence(inspect::nameOf(replay::Stage(stage))) + " stage", rowsOf(StageMask{1} << stage));
        std::vector<Row> settings;
        for (size_t i = 0; i < state.settings.size(); ++i) {
            const replay::Setting& setting = state.settings[i];
            settings.push_back(
                {{{toQt(setting.name)}, {toQt(setting.value), setting.value == "off" ? Tone::Faint : Tone::Text}}});
            if (i + 1 == state.settings.size() || state.settings[i + 1].group != setting.group)
                addGroup(toQt(setting.group), std::exchange(settings, {}));
        }
        setOrigin("replayed", "asked of this machine's driver, after the event");
        groups.empty() ? explain("This event uses nothing that is bound.") : showContent();
        tree_->setRows(Rows::of(std::move(groups)));
    }

    // Of one stage; with 0, what belongs to none.
    std::vector<Row> rowsOf(StageMask stage) const {
        const replay::EventState& state = *report_->state;
        const auto belongs = [&](StageMask stages) { return stage ? stages & stage : !stages; };
        std::vector<Row> rows;
        for (size_t index = 0; index < state.bindings.size(); ++index) {
            const replay::Binding& binding = state.bindings[index];
            if (!belongs(binding.stages)) continue;
            const replay::Resource& resource = binding.resource;
            rows.push_back(
                {{{formatted("{} {}", inspect::nameOf(binding.role), binding.slot), Tone::Text, {}, toQt(binding.name)},
                  {toQt(resource.label.empty() ? resource.id : resource.label), Tone::Text, linkTo(index),
                   toQt(inspect::resourceText(resource) + (binding.details.empty() ? "" : "; " + binding.details))}}});
        }
        for (const replay::Variable& variable : state.variables) {
            if (!belongs(variable.stages)) continue;
            rows.push_back(
                {{{toQt(variable.name), Tone::Text, {}, toQt(variable.type)},
                  {toQt(variable.value.empty() ? variable.target : inspect::valueText(variable)), Tone::Number}}});
        }
        return rows;
    }

    std::optional<Link> linkTo(size_t index) const {
        const replay::Binding& binding = report_->state->bindings[index];
        if (!binding.resource.isImage) return Link{Link::To::Buffer, index};
        for (size_t i = 0; i < report_->textures.size(); ++i)
            if (const auto& other = report_->textures[i].binding;
                other && other->role == binding.role && other->resource.id == binding.resource.id)
                return Link{Link::To::Texture, i};
        return std::nullopt;
    }

    RowTree* tree_ = new RowTree("State tree", {{"Name", 230}, {"Value"}}, context_.follow);
};

}  // namespace

Pane* makeStatePane(Context& context) { return new StatePane(context); }

}  // namespace gpuscope::viewers
