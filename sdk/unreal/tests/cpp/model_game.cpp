// Stands in for the engine above the plugin's plain layer, so that the real `surefoot` can judge
// what that layer writes. Its physics is closed-form, and shares nothing with the simulation.
//
//   model_game profile stock|least|most|absurd        prints a profile
//   model_game play SCENE told|untold RECORDING       plays a scene, with or without its effects

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <limits>
#include <locale>
#include <map>
#include <thread>

#include "body_numbers.h"
#include "body_reporter.h"
#include "player_reporter.h"
#include "profile_text.h"
#include "surefoot/recording.h"

namespace surefoot::unreal {
namespace {

constexpr double kFrame = 1.0 / 64;
/// The capsule's centre above a floor, in cm.
constexpr double kStanding = 90.15;

/// One honest player on a floor at height 0, who runs along X.
class Game {
public:
    Game(Match& match, bool tells_effects)
        : sink([this, &match, tells_effects](const Event& event) {
              if (tells_effects || !has_begun_ || std::holds_alternative<Move>(event)) {
                  Record(match, 0, 100 + time_, event);
              }
          }),
          player("ann", {}, sink) {
        NewPawn pawn;
        pawn.location = motion.location;
        player.SpawnPawn(pawn);
        has_begun_ = true;
    }

    /// `physics` runs inside each move, and `frame` between them.
    void Play(
        double seconds, const std::function<void()>& physics,
        const std::function<void()>& frame = [] {}) {
        for (const double end = time_ + seconds; time_ < end;) {
            time_ += kFrame;
            frame();
            player.BeginStep(motion, conditions);
            player.Simulated(static_cast<float>(kFrame), {input, 0, 0});
            physics();
            Move move;
            move.timestamp = static_cast<float>(time_);
            move.packed_mode = motion.packed_mode;
            move.location = motion.location;
            if (base) {
                move.base = base->id;
                move.location->y -= base->location.y;
                move.location->z -= base->location.z;
            }
            if (unnamed_claim) {
                move.packed_mode = 1;
                move.location = unnamed_claim;
            }
            player.EndMove(move, motion, false);
            player.OfferRoundTrip(time_, 0.05F);
        }
    }

    void Run(double seconds) {
        Play(seconds, [this] {
            const double top = conditions.settings[Key::max_walk_speed];
            motion.velocity.x = std::min(motion.velocity.x + input * kFrame, top);
            motion.location.x += motion.velocity.x * kFrame;
        });
    }

    /// Exact for constant gravity, as the engine's midpoint rule is.
    void Fall() {
        motion.packed_mode = 3;
        motion.location.z += (motion.velocity.z - 490 * kFrame) * kFrame;
        motion.velocity.z -= 980 * kFrame;
    }

    EventSink sink;
    PlayerReporter player;
    PawnMotion motion{{0, 0, kStanding}, {}, 1};
    PawnConditions conditions;
    /// In cm/s^2.
    double input = 2048;
    std::optional<PlaceBody> base;
    /// Where the client stands on a base that arrives as none.
    std::optional<Vector> unnamed_claim;

private:
    double time_ = 0;
    bool has_begun_ = false;
};

void Buff(Game& game) {
    game.Run(1);
    game.conditions.settings.Set(Key::max_walk_speed, 1200);
    game.Run(3);
}

void SetLocation(Game& game) {
    game.Run(1);
    game.motion.location.y += 3000;
    game.Run(2);
}

void Portal(Game& game) {
    game.Run(1);
    game.Play(kFrame, [&] {
        game.motion.location.y += 3000;
        game.player.Teleported(game.motion.location);
    });
    game.Run(2);
}

void JumpPad(Game& game) {
    game.input = 0;
    game.Run(1);
    game.Play(kFrame, [&] {
        game.motion.velocity = {0, 0, 1500};
        game.player.Launched(game.motion.velocity);
        game.Fall();
    });
    game.Play(2.5, [&] { game.Fall(); });
}

void Dash(Game& game) {
    game.input = 0;
    game.Run(1);
    const auto describe = [](CurveSampler& curves) {
        RootMotionSource source;
        source.duration = -1;
        source.drive = ConstantDrive{{2000, 0, 0}, curves.Factors([](float) { return 1.0; })};
        source.finish = SetVelocity{};
        return source;
    };
    game.Play(1, [&] {
        game.player.RunsSources({{1, {}, describe}});
        game.motion.velocity.x = 2000;
        game.motion.location.x += 2000 * kFrame;
    });
    game.Play(1, [&] {
        game.player.RunsSources({});
        game.motion.velocity.x = 0;
    });
}

/// The level has the lift 40 m along Y, with its top at height 0.
void Lift(Game& game) {
    PlaceBody lift;
    lift.id.component = LevelBodyNumber("Lift_2", "Platform");
    lift.location = {0, 4000, 0};
    BodyReporter reporter(lift);
    game.input = 0;
    game.motion.location.y = 4000;
    game.base = lift;
    const auto rise = [&] {
        const PawnMotion before = game.motion;
        game.base->location.z += game.base->velocity.z * kFrame;
        game.motion.location.z = game.base->location.z + kStanding;
        game.player.Carried(before, game.motion);
        reporter.Report(game.base, game.sink);
    };
    game.Play(
        1, [] {}, rise);
    game.base->velocity.z = 300;
    game.Play(
        3, [] {}, rise);
}

/// The server destroys the lift under the player, who hears of it a quarter of a second later.
void Trapdoor(Game& game) {
    PlaceBody lift;
    lift.id.component = LevelBodyNumber("Lift_2", "Platform");
    lift.location = {0, 4000, 0};
    game.input = 0;
    game.motion.location.y = 4000;
    game.base = lift;
    game.Play(1, [] {});

    BodyReporter(lift).Report(std::nullopt, game.sink);
    game.base.reset();
    game.unnamed_claim = Vector{0, 0, kStanding};
    game.Play(0.25, [&] { game.Fall(); });
    game.unnamed_claim.reset();
    game.Play(1, [&] { game.Fall(); });
}

/// Every key at each end of its range, for the service to accept as a change.
void Extremes(Game& game) {
    game.input = 0;
    for (const float value : {-1e30F, 1e30F}) {
        for (const KeyInfo& info : kMovementKeys) {
            game.conditions.settings.Set(info.key, value);
        }
        game.Play(kFrame, [] {});
    }
}

int PlayScene(const std::string& name, bool tells_effects, const std::string& path) {
    const std::map<std::string, void (*)(Game&)> scenes = {
        {"buff", Buff},         {"set_location", SetLocation},
        {"portal", Portal},     {"jump_pad", JumpPad},
        {"dash", Dash},         {"lift", Lift},
        {"trapdoor", Trapdoor}, {"extremes", Extremes}};
    int problems = 0;
    MatchOptions options;
    options.match_id = name;
    options.reports_all_effects = true;
    options.on_problem = [&](const Problem& problem) {
        ++problems;
        std::fprintf(stderr, "%s\n", problem.message.c_str());
    };
    RecordingOptions recording;
    recording.path = path;
    Match match(options, MakeRecordingTransport(recording));

    Game game(match, tells_effects);
    scenes.at(name)(game);
    game.player.LeaveMatch();
    match.Finish();
    for (int tick = 0; tick < 10000 && match.State() == MatchState::Finishing; ++tick) {
        match.Tick(tick * 0.001);
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return match.State() == MatchState::Finished ? problems : 1;
}

struct DecimalCommas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
};

int PrintProfile(const std::string& kind) {
    std::locale::global(std::locale(std::locale::classic(), new DecimalCommas));
    Profile profile;
    for (const KeyInfo& info : kMovementKeys) {
        const std::map<std::string, float> values = {
            {"stock", info.stock}, {"least", info.least}, {"most", info.most}, {"absurd", 1e30F}};
        profile.movement.Set(info.key, values.at(kind));
    }
    if (kind == "most") {
        profile.plane_constraint_normal = {0, 1, 0};
        profile.plane_constraint_origin = {0, 1234567.125, 0};
    } else if (kind == "absurd") {
        profile.movement.Set(Key::capsule_radius, 50);
        profile.movement.Set(Key::capsule_half_height, 20);
        profile.movement.Set(Key::mass, std::numeric_limits<float>::quiet_NaN());
        profile.max_move_delta_time = 0;
    }
    return std::fputs(ProfileText(profile).c_str(), stdout) < 0 ? 1 : 0;
}

}  // namespace
}  // namespace surefoot::unreal

int main(int count, char** texts) {
    const std::vector<std::string> arguments(texts + 1, texts + count);
    if (arguments.size() == 2 && arguments[0] == "profile") {
        return surefoot::unreal::PrintProfile(arguments[1]);
    }
    if (arguments.size() == 4 && arguments[0] == "play") {
        return surefoot::unreal::PlayScene(arguments[1], arguments[2] == "told", arguments[3]);
    }
    return 2;
}
