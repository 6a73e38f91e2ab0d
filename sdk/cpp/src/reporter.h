// Tells the game what happened.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "batch_result.h"
#include "surefoot/match.h"

namespace surefoot::detail {

class Reporter {
public:
    explicit Reporter(const MatchOptions& options) : options_(options) {}

    MatchStatistics statistics;

    /// Keeps a problem for `DeliverProblems`, so that no callback runs in the middle of anything.
    void Report(ProblemKind kind, std::string message, std::string reason = {});
    /// Reports each fault once in a match, since a game may repeat it in every frame. `fault` and
    /// `consequence` are literals.
    void ReportInvalid(std::string_view fault, const char* consequence);
    void CountDropped(bool is_move);

    void DeliverProblems();
    /// `batch` is the `MoveBatch` that `result` answers.
    void DeliverFindings(const BatchResult& result, std::string_view batch);

private:
    void DeliverVerdicts(const BatchResult& result, std::string_view batch) const;

    const MatchOptions& options_;
    std::vector<Problem> problems_;
    std::vector<std::string_view> faults_reported_;
};

}  // namespace surefoot::detail
