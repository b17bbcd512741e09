// What the API has bound and set at an event, stage by stage.
#include <fmt/format.h>

#include "inspect/session/state_text.h"
#include "viewers/hardware/address_links.h"
#include "viewers/panes.h"
#include "viewers/parts/row_tree.h"

namespace gpuscope::viewers {
namespace {

using replay::StageMask;

QString textOf(const replay::Setting& setting) { return toQt(setting.value); }

QString textOf(const replay::Variable& variable) {
    return toQt(variable.value.empty() ? variable.target : inspect::valueText(variable));
}

QString textOf(const replay::Binding& binding) {
    return toQt(binding.resource.label.empty() ? binding.resource.id : binding.resource.label);
}

auto keyOf(const replay::Setting& setting) { return std::tie(setting.group, setting.name); }
auto keyOf(const replay::Variable& variable) { return std::tie(variable.block, variable.name); }
auto keyOf(const replay::Binding& binding) { return std::tie(binding.role, binding.slot); }

bool isSame(const replay::Setting& a, const replay::Setting& b) { return a.value == b.value; }
bool isSame(const replay::Variable& a, const replay::Variable& b) { return a.value == b.value && a.target == b.target; }
bool isSame(const replay::Binding& a, const replay::Binding& b) { return a.resource.id == b.resource.id; }

class StatePane : public Pane {
public:
    explicit StatePane(Context& context) : Pane(context, "State") { setContent(tree_); }

private:
    void present() override {
        tree_->replaceRows({});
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
                {{{toQt(setting.name)}, {textOf(setting), setting.value == "off" ? Tone::Faint : Tone::Text}}});
            markChange(settings.back(), setting, &replay::EventState::settings);
            if (i + 1 == state.settings.size() || state.settings[i + 1].group != setting.group)
                addGroup(toQt(setting.group), std::exchange(settings, {}));
        }
        const std::optional<inspect::EarlierDraw>& earlier = report_->earlier;
        const auto before = uint64_t(earlier ? earlier->event : inspect::EventId{});
        origin()->show({{"replayed", Tone::Good, true},
                        {earlier && earlier->state ? formatted("changed since event {}", before) : "", Tone::Changed,
                         true, Link{Link::To::Event, before}},
                        {"asked of this machine's driver, after the event"}});
        groups.empty() ? explain("This event uses nothing that is bound.") : showContent();
        tree_->replaceRows(Rows::of(std::move(groups)));
        tree_->fitColumn(0, 300);
    }

    template <class Item>
    void markChange(Row& row, const Item& item, std::vector<Item> replay::EventState::* list) const {
        if (!report_->earlier || !report_->earlier->state) return;
        const std::vector<Item>& earlier = (*report_->earlier->state).*list;
        const auto isAlike = [&](const Item& each) { return keyOf(each) == keyOf(item); };
        // Most are where they were, and a search for each of thousands of uniforms would hold up the window.
        auto before = earlier.begin() + std::min(&item - ((*report_->state).*list).data(), std::ssize(earlier));
        if (before == earlier.end() || !isAlike(*before)) before = std::ranges::find_if(earlier, isAlike);
        if (before != earlier.end() && isSame(*before, item)) return;
        row.cells[1].tone = Tone::Changed;
        row.cells[1].aside = ((before == earlier.end() ? "new" : "was " + textOf(*before)) +
                              (row.cells[1].aside.isEmpty() ? "" : "; ") + row.cells[1].aside);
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
                {{{formatted("{} {}", inspect::nameOf(binding.role), binding.slot), Tone::Text, descriptorOf(binding),
                   toQt(binding.name)},
                  {textOf(binding), Tone::Text, linkTo(index),
                   toQt(inspect::resourceText(resource) + (binding.details.empty() ? "" : "; " + binding.details))}}});
            markChange(rows.back(), binding, &replay::EventState::bindings);
        }
        for (const replay::Variable& variable : state.variables) {
            if (!belongs(variable.stages)) continue;
            rows.push_back(
                {{{toQt(variable.name), Tone::Text, linkToConstant(*report_, variable.name), toQt(variable.type)},
                  {textOf(variable), variable.value.empty() ? Tone::Text : Tone::Number,
                   linkToResource(*report_, variable.target)}}});
            markChange(rows.back(), variable, &replay::EventState::variables);
        }
        return rows;
    }

    std::optional<Link> descriptorOf(const replay::Binding& binding) const {
        const std::vector<inspect::BoundDescriptor>& all = report_->resources.descriptors;
        for (size_t index = 0; index < all.size(); ++index)
            for (const replay::Binding& object : all[index].objects)
                if (keyOf(object) == keyOf(binding) && isSame(object, binding) &&
                    all[index].descriptor.kind != decode::DescriptorKind::Sampler)
                    return Link{Link::To::Descriptor, index};
        return std::nullopt;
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

const Docked<StatePane> kDocked{{FileKind::Capture, Quarter::Hardware, 4}};

}  // namespace
}  // namespace gpuscope::viewers
