// One match's stream to the service. docs/sdk.md is the manual.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "surefoot/events.h"
#include "surefoot/findings.h"
#include "surefoot/transport.h"
#include "surefoot/types.h"

namespace surefoot {

struct MatchOptions {
    std::string url;    ///< The service, such as "http://127.0.0.1:50051".
    std::string token;  ///< One with the role ingest. A recording needs neither.

    std::string match_id;  ///< Never used for another match.
    std::string level;     ///< The uploaded level's name. Empty leaves geometry unverified.
    std::string build;
    std::string profile;               ///< Of players who join without one. Empty means "stock".
    bool reports_all_effects = false;  ///< Whether every effect of the server is recorded.

    /// How long an event waits for others, in seconds. Less means more requests.
    double batch_interval = 0.1;
    /// How much is kept that is not yet durable. It must hold over 10 s of play, and decides how
    /// long an outage loses nothing. At least 64 KiB.
    std::size_t buffer_bytes = std::size_t{64} << 20U;
    /// In seconds. The service may hold a batch for 15 s while it waits for its database.
    double request_timeout = 20;

    // Any of these may be empty. They run inside `Tick`, and may call anything but `Tick` and the
    // destructor.
    std::function<void(const MoveVerdict&)> on_verdict;  ///< At most once for each move.
    std::function<void(const Incident&)> on_incident;    ///< Includes those in shadow.
    std::function<void(const Note&)> on_note;
    std::function<void(const Problem&)> on_problem;
};

enum class MatchState : std::uint8_t {
    Open,       ///< Events are taken.
    Finishing,  ///< `Finish` has been called. Go on calling `Tick`.
    Finished,   ///< Everything that was kept is durable.
    Failed,     ///< `on_problem` is told why. Events are ignored.
};

/// Counts since the match began, but for `buffered_bytes`.
struct MatchStatistics {
    std::uint64_t moves_recorded = 0;  ///< Given to `Record`, whatever became of them.
    std::uint64_t moves_judged = 0;    ///< Whose verdict came back.
    std::uint64_t moves_durable = 0;   ///< In the database, or in the recording.
    std::uint64_t moves_dropped = 0;   ///< That will never be durable.
    std::uint64_t events_dropped = 0;  ///< Moves included.
    std::uint64_t requests = 0;
    std::uint64_t failed_requests = 0;
    std::size_t buffered_bytes = 0;
};

/// Use a match from one thread at a time. No call blocks, and it starts no thread.
class SUREFOOT_SDK_EXPORT Match {
public:
    /// With options that cannot work, the match has failed, and the first `Tick` says why.
    Match(MatchOptions options, std::shared_ptr<Transport> transport);
    /// Abandons whatever is not yet durable.
    ~Match();
    Match(const Match&) = delete;
    Match& operator=(const Match&) = delete;

    // Record events in the order that the server executed them. `server_time` is in seconds of
    // real time from any fixed origin, or 0 if unknown.
    void Record(Slot slot, double server_time, const Move& event);
    void Record(Slot slot, double server_time, const Join& event);
    void Record(Slot slot, double server_time, const Leave& event);
    void Record(Slot slot, double server_time, const Spawn& event);
    void Record(Slot slot, double server_time, const Despawn& event);
    void Record(Slot slot, double server_time, const Teleport& event);
    void Record(Slot slot, double server_time, const Launch& event);
    void Record(Slot slot, double server_time, const TimeDilation& event);
    void Record(Slot slot, double server_time, const Suspension& event);
    void Record(Slot slot, double server_time, const Push& event);
    void Record(Slot slot, double server_time, const ModeChange& event);
    void Record(Slot slot, double server_time, const Gravity& event);
    void Record(Slot slot, double server_time, const Grant& event);
    void Record(Slot slot, double server_time, const Animation& event);
    void Record(Slot slot, double server_time, const RootMotionSource& event);
    void Record(Slot slot, double server_time, const RemoveRootMotion& event);
    void Record(Slot slot, double server_time, const RetargetRootMotion& event);
    void Record(Slot slot, double server_time, const ForcedUpdate& event);
    void Record(Slot slot, double server_time, const CorrectionSent& event);
    void Record(Slot slot, double server_time, const ClientAuthority& event);
    void Record(Slot slot, double server_time, const ParameterChange& event);
    void Record(Slot slot, double server_time, const RoundTrip& event);
    void Record(double server_time, const PlaceBody& event);
    void Record(double server_time, const RemoveBody& event);
    void Record(double server_time, const DataDropped& event);

    /// Takes answers, runs callbacks and sends. Call it every frame, with the seconds of a clock
    /// that never goes back.
    void Tick(double now);

    /// Ends the match. Later events are ignored. Call `Tick` for as long as it is `Finishing`, or
    /// until the game can wait no longer.
    void Finish();

    /// Replaces the token, and retries at the next `Tick` if the SDK was waiting to.
    void SetToken(const std::string& token);

    [[nodiscard]] MatchState State() const;
    [[nodiscard]] MatchStatistics Statistics() const;

private:
    class Impl;
    std::unique_ptr<Impl> impl_;
};

}  // namespace surefoot
