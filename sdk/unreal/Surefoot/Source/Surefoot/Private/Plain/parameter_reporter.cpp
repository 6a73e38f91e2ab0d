#include "parameter_reporter.h"

#include <vector>

namespace surefoot::unreal {

void ParameterReporter::Reset(const MovementSettings& profile, const MovementSettings& own_class,
                              KeySet unreported) {
    unreported_ = unreported;
    own_class_ = own_class;
    for (const KeyInfo& info : kMovementKeys) {
        known_.Set(info.key, info.Accepted(profile[info.key]));
    }
}

void ParameterReporter::Report(const MovementSettings& now, const EventSink& sink) {
    is_beyond_replay_ = false;
    if (now == known_) {
        return;
    }
    std::vector<Parameter> changes;
    for (const KeyInfo& info : kMovementKeys) {
        const bool is_unreported = unreported_[static_cast<std::size_t>(info.key)];
        const float set = (is_unreported ? own_class_ : now)[info.key];
        is_beyond_replay_ = is_beyond_replay_ || info.IsBeyondReplay(set);
        const float value = info.Accepted(set);
        if (value != known_[info.key]) {
            changes.push_back({info.name, static_cast<double>(value)});
            known_.Set(info.key, value);
        }
    }
    if (!changes.empty()) {
        sink(ParameterChange{{changes.data(), changes.size()}});
    }
}

}  // namespace surefoot::unreal
