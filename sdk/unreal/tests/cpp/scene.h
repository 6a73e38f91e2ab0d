// One player's reporter, and what it says.
#pragma once

#include "player_reporter.h"
#include "transcript.h"

namespace surefoot::unreal {

/// A player whose pawn stands at the origin, and has made one move.
struct Scene {
    explicit Scene(KeySet unreported = {}) : player("ann", unreported, said.Sink()) {
        player.SpawnPawn({});
        Step();
    }

    /// Plays an accepted move, with `during` inside it, and returns all that was reported.
    std::string Step(const std::function<void()>& during = [] {}) {
        Move move;
        move.location = motion.location;
        player.BeginStep(motion, conditions);
        player.Simulated(0.01F, {});
        during();
        player.EndMove(move, motion, false);
        return said.Take();
    }

    /// Whether the claim of a move of 1/8 s is reported.
    bool PassesOn(const Vector& claim, const BaseClues& clues = {}, BodyId base = {}) {
        Move move;
        move.location = claim;
        move.base = base;
        player.BeginStep(motion, conditions);
        player.Simulated(0.125F, {});
        player.EndMove(move, motion, false, clues);
        return said.Take().find("unclaimed") == std::string::npos;
    }

    void Spawn(const NewPawn& pawn) {
        player.SpawnPawn(pawn);
        said.Take();
    }

    std::string Run(const std::vector<RunningSource>& sources) {
        return Step([&] { player.RunsSources(sources); });
    }

    Transcript said;
    PlayerReporter player;
    PawnMotion motion;
    PawnConditions conditions;
};

}  // namespace surefoot::unreal
