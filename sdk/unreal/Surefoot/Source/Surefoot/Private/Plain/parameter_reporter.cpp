#include "parameter_reporter.h"

#include <vector>

namespace surefoot::unreal {

void ParameterReporter::Reset(const MovementSettings& profile) {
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
        if (unreported_[static_cast<std::size_t>(info.key)]) {
            continue;
        }
        is_beyond_replay_ = is_beyond_replay_ || info.IsBeyondReplay(now[info.key]);
        const float value = info.Accepted(now[info.key]);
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
