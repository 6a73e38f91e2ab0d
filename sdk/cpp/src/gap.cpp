#include "gap.h"

#include <algorithm>

#include "event_limits.h"

namespace surefoot::detail {
namespace {

/// Of one pawn. It can hold 64 grants and 16 root motion sources.
constexpr std::size_t kMostGapSettings = 128;
/// Four times what a match can have at once, since removed ones count too.
constexpr std::size_t kMostGapBodies = 16384;

}  // namespace

Gap::Fate Gap::Take(const EncodedEvent& event, bool binds) {
    switch (event.kind) {
        case EventKind::Join:
            slots_[event.slot].joined |= binds;
            slots_[event.slot].join = event.whole;
            return Fate::Kept;
        case EventKind::Leave: TakeLeave(event.slot); return Fate::Kept;
        case EventKind::Spawn: TakeSpawn(event); return Fate::Kept;

        case EventKind::Despawn:
        case EventKind::TimeDilation:
        case EventKind::Suspension:
        case EventKind::ModeChange:
        case EventKind::Gravity:
        case EventKind::ClientAuthority:
        case EventKind::RoundTrip: return TakeSetting(event, {});

        case EventKind::Grant:
        case EventKind::RemoveRootMotion:
        case EventKind::RetargetRootMotion:
            return TakeSetting(event, FindWireField(event.fields, 1).bytes);

        case EventKind::ParameterChange: return TakeParameters(event);
        case EventKind::PlaceBody:
        case EventKind::RemoveBody: return TakeBody(event);
        case EventKind::DataDropped: return Fate::Kept;

        case EventKind::Move:
        case EventKind::Teleport:
        case EventKind::Launch:
        case EventKind::Push:
        case EventKind::Animation:
        case EventKind::RootMotionSource:
        case EventKind::ForcedUpdate:
        case EventKind::CorrectionSent: break;
    }
    return Fate::Lost;
}

bool Gap::HasLeft(Slot slot) const {
    const auto found = slots_.find(slot);
    return found != slots_.end() && found->second.left;
}

void Gap::TakeLeave(Slot slot) {
    const bool was_known = slots_[slot].left || !slots_[slot].joined;
    slots_.erase(slot);
    if (was_known) slots_[slot].left = true;
}

void Gap::TakeSpawn(const EncodedEvent& event) {
    SlotChanges& changes = slots_[event.slot];
    const auto ends_with_pawn = [](const Setting& setting) {
        return setting.kind != EventKind::TimeDilation && setting.kind != EventKind::RoundTrip;
    };
    auto& settings = changes.settings;
    settings.erase(std::remove_if(settings.begin(), settings.end(), ends_with_pawn),
                   settings.end());
    changes.parameters.clear();
    TakeSetting(event, {});
}

Gap::Fate Gap::TakeSetting(const EncodedEvent& event, std::string_view name) {
    auto& settings = slots_[event.slot].settings;
    const auto earlier = std::find_if(settings.begin(), settings.end(), [&](const Setting& it) {
        return it.kind == event.kind && it.name == name;
    });
    if (earlier != settings.end()) {
        settings.erase(earlier);
    } else if (!name.empty() && settings.size() >= kMostGapSettings) {
        return Fate::Missed;
    }
    settings.push_back({event.kind, std::string(name), std::string(event.whole)});
    return Fate::Kept;
}

Gap::Fate Gap::TakeParameters(const EncodedEvent& event) {
    auto& parameters = slots_[event.slot].parameters;
    WireReader reader(event.fields);
    for (WireField parameter; reader.Next(parameter);) {
        const std::string_view name = FindWireField(parameter.bytes, 1).bytes;
        const double value = FindWireField(parameter.bytes, 2).Double();
        if (const auto earlier = parameters.find(name); earlier != parameters.end()) {
            earlier->second = value;
        } else if (parameters.size() < kMostParameters) {
            parameters.emplace(name, value);
        } else {
            return Fate::Missed;
        }
    }
    return Fate::Kept;
}

Gap::Fate Gap::TakeBody(const EncodedEvent& event) {
    const std::string_view id = FindWireField(event.fields, 1).bytes;
    const std::pair key(FindWireField(id, 1).Uint32(), FindWireField(id, 2).Uint32());
    if (bodies_.size() >= kMostGapBodies && bodies_.count(key) == 0) return Fate::Missed;
    bodies_[key] = event.whole;
    return Fate::Kept;
}

void Gap::Close(Outbox& outbox) const {
    WireWriter out;
    const auto append = [&](Slot slot, const auto& event) {
        out.Clear();
        WriteEvent(out, slot, 0, event);
        outbox.Append(out.View(), false);
    };
    // All leaves come first, since a player may have gone from one slot to another.
    for (const auto& [slot, changes] : slots_) {
        if (changes.left) append(slot, Leave{});
    }
    for (const auto& body : bodies_) outbox.Append(body.second, false);
    for (const auto& [slot, changes] : slots_) {
        if (!changes.join.empty()) outbox.Append(changes.join, false);
        for (const Setting& setting : changes.settings) outbox.Append(setting.event, false);

        std::vector<Parameter> parameters;
        parameters.reserve(changes.parameters.size());
        for (const auto& [name, value] : changes.parameters) parameters.push_back({name, value});
        if (!parameters.empty())
            append(slot, ParameterChange{{parameters.data(), parameters.size()}});
    }
    // It comes last, so that nobody is held to the place of a spawn that is long past.
    append(0, DataDropped{});
}

}  // namespace surefoot::detail
