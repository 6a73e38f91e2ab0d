#include "reporter.h"

#include <algorithm>
#include <utility>

#include "event_encoding.h"

namespace surefoot::detail {

void Reporter::Report(ProblemKind kind, std::string message, std::string reason) {
    if (options_.on_problem) problems_.push_back({kind, std::move(message), std::move(reason)});
}

void Reporter::ReportInvalid(std::string_view fault, const char* consequence) {
    const auto end = faults_reported_.end();
    if (std::find(faults_reported_.begin(), end, fault) != end) return;
    faults_reported_.push_back(fault);
    Report(ProblemKind::InvalidEvent, std::string(fault) + consequence);
}

void Reporter::CountDropped(bool is_move) {
    ++statistics.events_dropped;
    if (is_move) ++statistics.moves_dropped;
}

void Reporter::DeliverProblems() {
    // A callback may cause more, which wait for the next tick.
    for (const Problem& problem : std::exchange(problems_, {})) options_.on_problem(problem);
}

void Reporter::DeliverFindings(const BatchResult& result, std::string_view batch) {
    statistics.moves_judged += result.verdicts.size();
    if (options_.on_verdict) DeliverVerdicts(result, batch);
    if (options_.on_incident) {
        for (const Incident& incident : result.incidents) options_.on_incident(incident);
    }
    if (options_.on_note) {
        for (const Note& note : result.notes) options_.on_note(note);
    }
    for (const std::string_view warning : result.warnings) {
        Report(ProblemKind::Warning, std::string(warning));
    }
}

void Reporter::DeliverVerdicts(const BatchResult& result, std::string_view batch) const {
    WireReader reader(batch);
    auto detail = result.details.begin();
    std::size_t index = 0;
    for (EncodedEvent event; index < result.verdicts.size() && NextEvent(reader, event);) {
        if (event.kind != EventKind::Move) continue;
        MoveVerdict move;
        move.slot = event.slot;
        move.timestamp = FindWireField(event.fields, 1).Float();
        move.verdict = result.verdicts[index];
        for (; detail != result.details.end() && detail->index == index; ++detail) {
            move.label = detail->label;
            move.error = detail->error;
        }
        ++index;
        options_.on_verdict(move);
    }
}

}  // namespace surefoot::detail
