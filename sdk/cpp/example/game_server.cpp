// A small game server. Three honest players and a speed hacker run about arena.json in real time.
// It ends the match when the time is up, or on SIGINT or SIGTERM.
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "curl_transport.h"
#include "runner.h"
#include "surefoot/match.h"
#include "surefoot/recording.h"

namespace {

constexpr const char* kUsage =
    "usage: surefoot_example URL|FILE.sfrec MATCH_ID SECONDS [BUFFER_BYTES]\n"
    "Upload arena.json as the level \"arena\" first. The token comes from SUREFOOT_TOKEN.\n";

constexpr int kFramesPerSecond = 60;
/// When the first player is given more speed, which is legal because the server reports it.
constexpr int kBuffFrame = 4 * kFramesPerSecond;
/// How long the server waits at the end for everything to become durable, in seconds.
constexpr double kShutdownPatience = 60;

volatile std::sig_atomic_t stop_requested = 0;

double Now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

void SleepUntil(double time) {
    std::this_thread::sleep_for(std::chrono::duration<double>(time - Now()));
}

void Log(const std::string& line) { std::cout << line << '\n' << std::flush; }

void LogStatistics(const std::string& title, const surefoot::Match& match) {
    const surefoot::MatchStatistics counts = match.Statistics();
    Log(title + " recorded=" + std::to_string(counts.moves_recorded) + " judged=" +
        std::to_string(counts.moves_judged) + " durable=" + std::to_string(counts.moves_durable) +
        " dropped=" + std::to_string(counts.moves_dropped));
}

surefoot::MatchOptions OptionsFrom(const std::vector<std::string>& arguments) {
    surefoot::MatchOptions options;
    options.url = arguments[0];
    const char* token =
        std::getenv("SUREFOOT_TOKEN");  // NOLINT(concurrency-mt-unsafe): no threads yet
    options.token = token != nullptr ? token : "";
    options.match_id = arguments[1];
    options.level = "arena";
    options.reports_all_effects = true;
    if (arguments.size() > 3)
        options.buffer_bytes = std::strtoul(arguments[3].c_str(), nullptr, 10);

    options.on_problem = [](const surefoot::Problem& problem) {
        Log("problem " + problem.message);
    };
    // An incident comes again as it grows.
    options.on_incident = [seen = std::set<std::pair<std::string, std::uint32_t>>()](
                              const surefoot::Incident& incident) mutable {
        if (!incident.shadow && seen.emplace(incident.player, incident.number).second) {
            Log("incident " + incident.player + " " + incident.rule + ": " + incident.summary);
        }
    };
    return options;
}

std::shared_ptr<surefoot::Transport> TransportTo(const std::string& destination) {
    if (destination.find("://") != std::string::npos) return example::MakeCurlTransport();
    surefoot::RecordingOptions recording;
    recording.path = destination;
    return surefoot::MakeRecordingTransport(recording);
}

void Play(surefoot::Match& match, const std::string& match_id, double seconds) {
    const double start = Now();
    std::vector<example::Runner> runners;
    for (const std::string_view name : {"honest-1", "honest-2", "honest-3", "cheat"}) {
        const auto slot = static_cast<surefoot::Slot>(runners.size());
        const std::string player = match_id + "/" + std::string(name);
        runners.emplace_back(1000.0 * slot, name == "cheat" ? 2 : 1);
        match.Record(slot, start, surefoot::Join{player, {}});
        match.Record(slot, start, surefoot::Spawn{runners.back().Location(), 0, 0});
    }

    for (int frame = 1; frame <= seconds * kFramesPerSecond && stop_requested == 0; ++frame) {
        const double elapsed = static_cast<double>(frame) / kFramesPerSecond;
        const double time = start + elapsed;
        SleepUntil(time);
        if (frame == kBuffFrame) {
            const surefoot::Parameter haste{"max_walk_speed", 1100};
            runners[0].SetTopSpeed(haste.value);
            match.Record(0, time, surefoot::ParameterChange{{&haste, 1}});
        }
        for (surefoot::Slot slot = 0; slot < runners.size(); ++slot) {
            match.Record(slot, time, runners[slot].RunUntil(static_cast<float>(elapsed)));
        }
        match.Tick(Now());
        if (frame % kFramesPerSecond == 0) LogStatistics("playing", match);
    }
}

bool Finish(surefoot::Match& match) {
    match.Finish();
    const double deadline = Now() + kShutdownPatience;
    do {
        SleepUntil(Now() + 0.005);
        match.Tick(Now());
    } while (match.State() == surefoot::MatchState::Finishing && Now() < deadline);
    const bool finished = match.State() == surefoot::MatchState::Finished;
    LogStatistics(finished ? "finished" : "failed", match);
    return finished;
}

}  // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    if (arguments.size() < 3 || arguments.size() > 4) {
        std::cerr << kUsage;
        return 2;
    }
    for (const int signal : {SIGINT, SIGTERM}) {
        static_cast<void>(std::signal(signal, [](int /*signal*/) { stop_requested = 1; }));
    }
    surefoot::MatchOptions options = OptionsFrom(arguments);
    surefoot::Match match(std::move(options), TransportTo(arguments[0]));
    Play(match, arguments[1], std::strtod(arguments[2].c_str(), nullptr));
    return Finish(match) ? 0 : 1;
}
