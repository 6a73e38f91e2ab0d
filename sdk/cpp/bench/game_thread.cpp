// Measures what the SDK costs the game thread: recording moves, making batches, and handing each
// verdict to a callback. The transport answers at once, and its time is counted too.
#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

#include "grpc_web.h"
#include "surefoot/match.h"
#include "wire_writer.h"

namespace {

constexpr surefoot::Slot kPlayers = 100;
constexpr int kFramesPerSecond = 60;
constexpr int kFramesPerRound = 600;
constexpr std::size_t kRounds = 51;

/// Finds every move clean, and makes batches durable 100 later, as the service would after 10 s.
class InstantService final : public surefoot::Transport {
public:
    void Post(surefoot::HttpRequest request, surefoot::HttpCompletion done) override {
        using namespace surefoot::detail;
        const std::uint64_t sequence = FindWireField(FramedMessage(*request.body), 2).bits;
        WireWriter result;
        result.String(1, "bench");
        result.Uint(2, sequence);
        result.Uint(3, sequence > 100 ? sequence - 100 : 0);
        result.Uint(4, sequence + 1);
        result.String(6, std::string(unanswered_moves, '\1'));
        unanswered_moves = 0;
        bytes += request.body->size();
        done({200, {{"grpc-status", "0"}}, FrameMessage(result.View()), {}});
    }

    std::size_t unanswered_moves = 0;
    std::size_t bytes = 0;
};

}  // namespace

int main() {
    const auto service = std::make_shared<InstantService>();
    std::uint64_t verdicts = 0;
    surefoot::MatchOptions options;
    options.match_id = "bench";
    options.on_verdict = [&](const surefoot::MoveVerdict& /*verdict*/) { ++verdicts; };
    surefoot::Match match(options, service);
    for (surefoot::Slot slot = 0; slot < kPlayers; ++slot) {
        match.Record(slot, 1, surefoot::Join{"player-" + std::to_string(slot), {}});
    }

    const surefoot::CustomData custom{"wall_normal", surefoot::Vector{0.6, 0.8, 0}};
    surefoot::Move move;
    move.acceleration = {1448.2, -1448.2, 0};
    move.flags = 0x10;
    move.control_rotation = {45, -10, 0};
    move.packed_mode = 1;
    move.custom = {&custom, 1};
    move.delta_time = 1.0F / kFramesPerSecond;

    std::vector<double> nanoseconds;
    double time = 1;
    while (nanoseconds.size() < kRounds) {
        const auto start = std::chrono::steady_clock::now();
        for (int frame = 0; frame < kFramesPerRound; ++frame) {
            time += 1.0 / kFramesPerSecond;
            for (surefoot::Slot slot = 0; slot < kPlayers; ++slot) {
                move.timestamp = static_cast<float>(time);
                move.location = {time * 424, slot * 300.5, 90.15};
                move.outcome = {*move.location, {424, -424, 0}, 1, false};
                match.Record(slot, time, move);
            }
            service->unanswered_moves += kPlayers;
            match.Tick(time);
        }
        const std::chrono::duration<double, std::nano> took =
            std::chrono::steady_clock::now() - start;
        nanoseconds.push_back(took.count() / (kFramesPerRound * kPlayers));
    }

    const std::uint64_t moves = match.Statistics().moves_recorded;
    if (moves - verdicts > std::uint64_t{kPlayers} * kFramesPerSecond) {
        std::cerr << "only " << verdicts << " of " << moves << " moves were answered\n";
        return 1;
    }
    std::sort(nanoseconds.begin(), nanoseconds.end());
    std::cout << std::fixed << std::setprecision(0) << moves << " moves of "
              << service->bytes / moves << " bytes. Nanoseconds a move in " << kRounds
              << " rounds: least " << nanoseconds.front() << ", median " << nanoseconds[kRounds / 2]
              << ", most " << nanoseconds.back() << '\n';
}
