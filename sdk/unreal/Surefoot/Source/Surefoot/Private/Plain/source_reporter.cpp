#include "source_reporter.h"

#include <algorithm>
#include <string>

#include "differences.h"

namespace surefoot::unreal {
namespace {

/// The service takes 64 keys. 60 intervals put one on each tenth, quarter and third, where curves
/// tend to have their corners.
constexpr int kCurveIntervals = 60;

template <typename CurvePoint, typename Curve>
Span<CurvePoint> Sample(const Curve& curve, std::vector<CurvePoint>& keys) {
    for (int index = 0; index <= kCurveIntervals; ++index) {
        const float at = static_cast<float>(index) / static_cast<float>(kCurveIntervals);
        keys.push_back({at, curve(at)});
    }
    return {keys.data(), keys.size()};
}

template <typename Sources>
auto FindId(Sources& sources, std::uint16_t id) {
    return std::find_if(sources.begin(), sources.end(),
                        [id](const auto& source) { return source.id == id; });
}

}  // namespace

Span<CurveKey> CurveSampler::Factors(const std::function<double(float)>& curve) {
    return Sample(curve, factors_.emplace_back());
}

Span<OffsetKey> CurveSampler::Offsets(const std::function<Vector(float)>& curve) {
    return Sample(curve, offsets_.emplace_back());
}

void SourceReporter::Report(const std::vector<RunningSource>& running, const EventSink& sink) {
    for (auto known = known_.begin(); known != known_.end();) {
        if (FindId(running, known->id) != running.end()) {
            ++known;
            continue;
        }
        // The service ignores this for one that ran out by itself.
        if (known->is_replayed) {
            sink(RemoveRootMotion{std::to_string(known->id)});
        }
        known = known_.erase(known);
    }

    for (const RunningSource& source : running) {
        const std::string name = std::to_string(source.id);
        const auto known = FindId(known_, source.id);
        if (known == known_.end()) {
            CurveSampler curves;
            std::optional<RootMotionSource> described = source.describe(curves);
            if (described) {
                described->name = name;
                sink(*described);
            }
            known_.push_back({source.id, source.target, described.has_value()});
        } else if (known->is_replayed && Differ(known->target, source.target)) {
            known->target = source.target;
            sink(RetargetRootMotion{name, source.target});
        }
    }
}

bool SourceReporter::IsBeyondReplay() const {
    return std::any_of(known_.begin(), known_.end(),
                       [](const Known& known) { return !known.is_replayed; });
}

}  // namespace surefoot::unreal
