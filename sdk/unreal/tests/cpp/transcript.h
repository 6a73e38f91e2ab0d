// Events as text, so that a test can say in one line what it expects and in what order.
#pragma once

#include <sstream>
#include <string>
#include <utility>

#include "event_sink.h"

namespace surefoot::unreal {

class Transcript {
public:
    EventSink Sink() {
        return [this](const Event& event) {
            text_ << (text_.tellp() > 0 ? "; " : "");
            std::visit([this](const auto& content) { Write(content); }, event);
        };
    }

    /// What has been reported since the last call.
    std::string Take() { return std::exchange(text_, {}).str(); }

private:
    void Write(const char* name, const Vector& it) {
        text_ << name << ' ' << it.x << ',' << it.y << ',' << it.z;
    }
    void Write(const Move& it) {
        text_ << "move" << (it.location ? "" : " unclaimed") << (it.outcome ? "" : " unanswered")
              << (it.outcome && it.outcome->corrected ? " corrected" : "");
    }
    void Write(const ForcedUpdate& it) { text_ << "forced " << it.delta_time; }
    void Write(const Join& it) { text_ << "join " << it.player << ' ' << it.profile; }
    void Write(const Leave&) { text_ << "leave"; }
    void Write(const Spawn& it) { Write("spawn", it.location); }
    void Write(const Despawn&) { text_ << "despawn"; }
    void Write(const TimeDilation& it) { text_ << "dilation " << it.factor; }
    void Write(const Suspension& it) { text_ << (it.suspended ? "suspend" : "resume"); }
    void Write(const ClientAuthority& it) { text_ << (it.trusted ? "trust" : "distrust"); }
    void Write(const RoundTrip& it) { text_ << "ping " << it.seconds; }
    void Write(const Teleport& it) { Write("teleport", it.location); }
    void Write(const Launch& it) { Write("launch", it.velocity); }
    void Write(const Push& it) {
        Write(it.kind == PushKind::Velocity ? "velocity" : "push", it.vector);
    }
    void Write(const ModeChange& it) { text_ << "mode " << int{it.packed_mode}; }
    void Write(const Gravity& it) { Write("gravity", it.direction); }
    void Write(const Grant& it) { text_ << (it.granted ? '+' : '-') << it.name; }
    void Write(const Animation& it) { Write("animation", it.translation); }
    void Write(const ParameterChange& it) {
        text_ << "set";
        for (const Parameter& parameter : it.parameters) {
            text_ << ' ' << parameter.name << '=' << parameter.value;
        }
    }
    void Write(const RootMotionSource& it) { text_ << "source " << it.name; }
    void Write(const RemoveRootMotion& it) { text_ << "end source " << it.name; }
    void Write(const RetargetRootMotion& it) { Write("retarget", it.target); }
    void Write(const PlaceBody& it) { Write("place", it.location); }
    void Write(const RemoveBody& it) { text_ << "remove " << it.id.component; }

    std::ostringstream text_;
};

}  // namespace surefoot::unreal
