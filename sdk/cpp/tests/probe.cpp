// Lets the tests in sdk/python/tests hold the SDK against the real protos and the real service.
//
//   probe encode                  writes a request with every event to standard output
//   probe decode                  prints what callbacks make of a response on standard input
//   probe extremes URL TOKEN      sends every event with numbers at and beyond the limits
//   probe mistakes URL TOKEN      sends what only the service can know to be wrong
//   probe record FILE             records a match with a profile, and the level on standard input
#include <chrono>
#include <iostream>
#include <iterator>
#include <limits>
#include <thread>

#include "curl_transport.h"
#include "dice.h"
#include "every_event.h"
#include "runner.h"
#include "surefoot/recording.h"

namespace surefoot::test {
namespace {

template <typename... Values>
void Print(const Values&... values) {
    ((std::cout << values << '|'), ...) << '\n';
}

std::vector<std::uint8_t> ReadInput() {
    return {std::istreambuf_iterator<char>(std::cin), std::istreambuf_iterator<char>()};
}

struct Canned final : Transport {
    void Post(HttpRequest request, HttpCompletion done) override {
        sent = *request.body;
        done(answer);
    }
    std::vector<std::uint8_t> sent;
    HttpResponse answer;
};

MatchOptions Printing(const std::string& match_id) {
    MatchOptions options;
    options.match_id = match_id;
    options.level = "arena";
    options.build = "1.2";
    options.profile = "third-person";
    options.reports_all_effects = true;
    options.request_timeout = 1e6;  // The clock of `Drain` runs fast.
    options.on_problem = [](const Problem& it) {
        Print("problem", static_cast<int>(it.kind), it.reason, it.message);
    };
    return options;
}

int Drain(Match& match) {
    match.Finish();
    for (int tick = 0; tick < 30000 && match.State() == MatchState::Finishing; ++tick) {
        match.Tick(tick * 0.1);
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    const MatchStatistics counts = match.Statistics();
    Print("end", counts.moves_durable, counts.moves_dropped, counts.failed_requests);
    return match.State() == MatchState::Finished ? 0 : 1;
}

int Encode() {
    const auto canned = std::make_shared<Canned>();
    Match match(Printing("every-event"), canned);
    RecordEveryEvent(match, [](double usual) { return usual; });
    match.Finish();
    match.Tick(0);
    for (const std::uint8_t byte : canned->sent) std::cout.put(static_cast<char>(byte));
    return 0;
}

int Decode() {
    const auto canned = std::make_shared<Canned>();
    canned->answer = {200, {{"grpc-status", "0"}}, ReadInput(), {}};
    MatchOptions options = Printing("answered");
    options.on_verdict = [](const MoveVerdict& it) {
        Print("verdict", it.slot, it.timestamp, static_cast<int>(it.verdict), it.label, it.error);
    };
    options.on_incident = [](const Incident& it) {
        const Vector at = it.location.value_or(Vector());
        const Advantage advantage = it.advantage.value_or(Advantage());
        Print("incident", it.match_id, it.player, it.number, it.rule, it.from_timestamp,
              it.to_timestamp, it.moves, at.x, at.y, at.z, it.measured, it.limit, it.unit,
              it.summary, it.unix_time, it.shadow, advantage.attempted, advantage.gained,
              advantage.unit, it.approximate_level);
    };
    options.on_note = [](const Note& it) {
        Print("note", it.match_id, it.player, it.number, it.pattern, it.from_timestamp,
              it.to_timestamp, it.count, it.summary, it.unix_time);
    };
    Match match(options, canned);
    for (Slot slot = 1; slot <= 4; ++slot) {
        Move move;
        move.timestamp = static_cast<float>(slot) / 2;
        match.Record(slot, 0, Join{std::to_string(slot), {}});
        match.Record(slot, 0, move);
    }
    return Drain(match);
}

void RecordExtremes(Match& match) {
    using Limits = std::numeric_limits<double>;
    const std::array extremes = {0.0,
                                 1e-300,
                                 1e-10,
                                 1e-9,
                                 1e-5,
                                 1e-4,
                                 0.009,
                                 0.01,
                                 0.98,
                                 1.009,
                                 60.0,
                                 61.0,
                                 3600.0,
                                 3601.0,
                                 1e4,
                                 1.1e4,
                                 1e6,
                                 1.1e6,
                                 1e7,
                                 1.1e7,
                                 1e9,
                                 1.1e9,
                                 1e10,
                                 1.1e10,
                                 1e11,
                                 1.1e11,
                                 Limits::infinity(),
                                 Limits::quiet_NaN()};
    Dice dice(1);
    for (int round = 0; round < 600; ++round) {
        RecordEveryEvent(match, [&](double usual) {
            const double sign = dice.Roll(4) == 0 ? -1 : 1;
            return dice.Roll(4) == 0 ? sign * extremes[dice.Roll(extremes.size())] : usual;
        });
    }
    match.Record(0, 0, Join{"ann", {}});
    for (int mode = 0; mode < 256; ++mode)
        match.Record(0, 0, ModeChange{static_cast<std::uint8_t>(mode)});
    const std::string_view edges("\0a\x80\x8F\x90\x9F\xA0\xBF\xC1\xC2\xE0\xED\xF0\xF4\xF5", 15);
    for (int round = 0; round < 5000; ++round) {
        std::string name(dice.Roll(20) == 0 ? 254 : 0, 'a');
        for (std::uint32_t more = dice.Roll(5); more > 0; --more)
            name += edges[dice.Roll(edges.size())];
        match.Record(0, 0, Grant{name, false});
    }
}

/// It runs at 900 cm/s, which is honest only if the service knows of that setting.
void RunFast(Match& match, Slot slot) {
    example::Runner runner(0, 1);
    runner.SetTopSpeed(900);
    for (int frame = 1; frame <= 300; ++frame) {
        match.Record(slot, 0, runner.RunUntil(static_cast<float>(frame) / 60));
    }
}

void RecordMistakes(Match& match) {
    const std::array<Parameter, 2> change = {{{"mana", 1}, {"max_walk_speed", 900}}};
    match.Record(0, 0, Join{"buffed", "stock"});
    match.Record(1, 0, Join{"misnamed", "never-uploaded"});
    match.Record(0, 0, ParameterChange{{change.data(), change.size()}});
    RunFast(match, 0);
    RunFast(match, 1);
}

int Send(const std::string& what, const std::string& url, const std::string& token) {
    MatchOptions options = Printing(what);
    options.url = url;
    options.token = token;
    Match match(options, example::MakeCurlTransport());
    what == "extremes" ? RecordExtremes(match) : RecordMistakes(match);
    return Drain(match);
}

int Record(const std::string& path) {
    const RecordedProfile fast{"fast", "[movement]\nmax_walk_speed = 900\n"};
    Match match(Printing("recorded"), MakeRecordingTransport({path, ReadInput(), {fast}}));
    match.Record(0, 0, Join{"ann", "fast"});
    RunFast(match, 0);
    return Drain(match);
}

}  // namespace
}  // namespace surefoot::test

int main(int argc, char** argv) {
    using namespace surefoot::test;
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const std::string& command = arguments.at(0);
    if (command == "encode") return Encode();
    if (command == "decode") return Decode();
    if (command == "record") return Record(arguments.at(1));
    return Send(command, arguments.at(1), arguments.at(2));
}
