#include "surefoot/match.h"

#include <utility>

#include "event_limits.h"
#include "journal.h"
#include "outbox.h"
#include "reporter.h"
#include "sender.h"

namespace surefoot {
namespace {

constexpr std::size_t kSmallestBuffer = std::size_t{64} << 10U;

const char* FaultOfOptions(const MatchOptions& options) {
    using detail::IsLegalName;
    if (options.match_id.empty()) return "match_id is empty";
    if (!IsLegalName(options.match_id) || !IsLegalName(options.level) ||
        !IsLegalName(options.build) || !IsLegalName(options.profile)) {
        return "match_id, level, build and profile must be UTF-8 of up to 256 bytes, with no NUL";
    }
    if (options.buffer_bytes < kSmallestBuffer) return "buffer_bytes is under 64 KiB";
    if (!(options.batch_interval >= 0)) return "batch_interval must be 0 or more";
    if (!(options.request_timeout > 0)) return "request_timeout must be above 0";
    return nullptr;
}

}  // namespace

class Match::Impl {
public:
    Impl(MatchOptions options, std::shared_ptr<Transport> transport)
        : options_(std::move(options)),
          reporter_(options_),
          outbox_(options_, reporter_),
          journal_(outbox_, reporter_),
          sender_(options_, std::move(transport), outbox_, journal_, reporter_) {
        if (const char* fault = FaultOfOptions(options_)) sender_.Fail(fault);
    }

    template <typename Event>
    void Record(Slot slot, double server_time, const Event& event) {
        const bool is_move = detail::KindOf(event) == detail::EventKind::Move;
        if (is_move) ++reporter_.statistics.moves_recorded;
        if (State() == MatchState::Open) {
            journal_.Record(slot, server_time, event);
        } else {
            reporter_.CountDropped(is_move);
        }
    }

    void Tick(double now) {
        sender_.Receive(now);
        if (State() == MatchState::Open) journal_.Tick(now);
        sender_.Send(now);
        reporter_.DeliverProblems();
    }

    void Finish() {
        if (State() != MatchState::Open) return;
        journal_.Resume();
        outbox_.Seal(true);
        ended_ = true;
    }

    void SetToken(const std::string& token) { sender_.SetToken(token); }

    [[nodiscard]] MatchState State() const {
        if (sender_.HasFailed()) return MatchState::Failed;
        if (!ended_) return MatchState::Open;
        return outbox_.Bytes() == 0 ? MatchState::Finished : MatchState::Finishing;
    }

    [[nodiscard]] MatchStatistics Statistics() const {
        MatchStatistics statistics = reporter_.statistics;
        statistics.buffered_bytes = outbox_.Bytes();
        return statistics;
    }

private:
    MatchOptions options_;
    detail::Reporter reporter_;
    detail::Outbox outbox_;
    detail::Journal journal_;
    detail::Sender sender_;
    bool ended_ = false;
};

Match::Match(MatchOptions options, std::shared_ptr<Transport> transport)
    : impl_(std::make_unique<Impl>(std::move(options), std::move(transport))) {}

Match::~Match() = default;

void Match::Record(Slot slot, double server_time, const Move& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(Slot slot, double server_time, const Join& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(Slot slot, double server_time, const Leave& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(Slot slot, double server_time, const Spawn& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(Slot slot, double server_time, const Despawn& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(Slot slot, double server_time, const Teleport& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(Slot slot, double server_time, const Launch& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(Slot slot, double server_time, const TimeDilation& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(Slot slot, double server_time, const Suspension& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(Slot slot, double server_time, const Push& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(Slot slot, double server_time, const ModeChange& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(Slot slot, double server_time, const Gravity& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(Slot slot, double server_time, const Grant& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(Slot slot, double server_time, const Animation& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(Slot slot, double server_time, const RootMotionSource& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(Slot slot, double server_time, const RemoveRootMotion& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(Slot slot, double server_time, const RetargetRootMotion& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(Slot slot, double server_time, const ForcedUpdate& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(Slot slot, double server_time, const CorrectionSent& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(Slot slot, double server_time, const ClientAuthority& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(Slot slot, double server_time, const ParameterChange& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(Slot slot, double server_time, const RoundTrip& event) {
    impl_->Record(slot, server_time, event);
}
void Match::Record(double server_time, const PlaceBody& event) {
    impl_->Record(0, server_time, event);
}
void Match::Record(double server_time, const RemoveBody& event) {
    impl_->Record(0, server_time, event);
}
void Match::Record(double server_time, const DataDropped& event) {
    impl_->Record(0, server_time, event);
}

void Match::Tick(double now) { impl_->Tick(now); }

void Match::Finish() { impl_->Finish(); }

void Match::SetToken(const std::string& token) { impl_->SetToken(token); }

MatchState Match::State() const { return impl_->State(); }

MatchStatistics Match::Statistics() const { return impl_->Statistics(); }

}  // namespace surefoot
