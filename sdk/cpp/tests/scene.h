// A match against the fake service, on a clock that the test moves.
#pragma once

#include <doctest/doctest.h>

#include <memory>
#include <string>
#include <vector>

#include "fake_service.h"
#include "surefoot/match.h"

namespace surefoot::test {

inline constexpr std::size_t kSmallBuffer = std::size_t{64} << 10U;

/// Slot 0 has the player "ann".
struct Scene {
    explicit Scene(std::size_t buffer_bytes = MatchOptions().buffer_bytes, const char* id = "match")
        : match(Options(buffer_bytes, id), service) {
        match.Record(0, now, Join{"ann", {}});
    }

    MatchOptions Options(std::size_t buffer_bytes, const char* id) {
        MatchOptions options;
        options.url = "http://service.invalid/";
        options.token = "secret\n";
        options.match_id = id;
        options.buffer_bytes = buffer_bytes;
        options.on_verdict = [this](const MoveVerdict& move) {
            answered.push_back(move.timestamp);
        };
        options.on_problem = [this](const Problem& problem) { problems.push_back(problem); };
        return options;
    }

    /// Moves are numbered from 1 by their timestamps.
    void Run(int moves, Slot slot = 0) {
        for (int count = 0; count < moves; ++count) {
            Move move;
            move.timestamp = static_cast<float>(++moves_made);
            move.location = {100, 200, 90};
            match.Record(slot, now, move);
        }
    }

    void Wait(double seconds) {
        for (const double end = now + seconds; now < end;) {
            now += 1.0 / 32;
            match.Tick(now);
        }
    }

    /// Records moves until they are dropped.
    void Overflow() {
        service->away = true;
        const std::uint64_t before = match.Statistics().moves_dropped;
        while (match.Statistics().moves_dropped == before) Run(10);
    }

    void Recover() {
        service->away = false;
        service->commits_at_once = true;
        Wait(6);
    }

    void Finish() {
        match.Finish();
        for (int second = 0; second < 60 && match.State() == MatchState::Finishing; ++second)
            Wait(1);
        CHECK(match.State() == MatchState::Finished);
        const MatchStatistics counts = match.Statistics();
        CHECK(counts.moves_durable == Stored().size());
        CHECK(counts.moves_durable + counts.moves_dropped == counts.moves_recorded);
    }

    /// The numbers of the moves that the service has.
    [[nodiscard]] std::vector<float> Stored() const {
        std::vector<float> numbers;
        for (const EncodedEvent& move : Received(EventKind::Move)) {
            numbers.push_back(FindWireField(move.fields, 1).Float());
        }
        return numbers;
    }

    [[nodiscard]] std::vector<float> EveryMove() const {
        std::vector<float> numbers;
        for (int move = 1; move <= moves_made; ++move) numbers.push_back(static_cast<float>(move));
        return numbers;
    }

    [[nodiscard]] std::vector<EncodedEvent> Received(EventKind kind) const {
        std::vector<EncodedEvent> found;
        for (const EncodedEvent& event : service->Events()) {
            if (event.kind == kind) found.push_back(event);
        }
        return found;
    }

    [[nodiscard]] std::vector<EventKind> KindsButMoves() const {
        std::vector<EventKind> kinds;
        for (const EncodedEvent& event : service->Events()) {
            if (event.kind != EventKind::Move) kinds.push_back(event.kind);
        }
        return kinds;
    }

    [[nodiscard]] std::ptrdiff_t Count(ProblemKind kind) const {
        return std::count_if(problems.begin(), problems.end(),
                             [&](const Problem& problem) { return problem.kind == kind; });
    }

    std::shared_ptr<FakeService> service = std::make_shared<FakeService>();
    std::vector<float> answered;
    std::vector<Problem> problems;
    double now = 100;
    int moves_made = 0;
    Match match;
};

}  // namespace surefoot::test
