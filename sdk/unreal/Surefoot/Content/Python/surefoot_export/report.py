"""What an export skipped, and why."""

from __future__ import annotations

from enum import Enum


class Finding(Enum):
    """Worst first. Each value is its heading in the report."""

    MISSING = "MISSING: these block pawns in the game, and are not in the file, or only in part"
    DOUBTFUL = "DOUBTFUL: these are in the file, and may differ from the game"
    LEFT_OUT = "LEFT OUT: these do not belong in the file"


class Report:
    def __init__(self) -> None:
        self._labels: dict[Finding, dict[str, set[str]]] = {finding: {} for finding in Finding}

    def add(self, finding: Finding, label: str, reason: str) -> None:
        self._labels[finding].setdefault(reason, set()).add(label)

    def labels(self, finding: Finding) -> list[str]:
        return sorted({label for labels in self._labels[finding].values() for label in labels})

    def summary(self) -> str:
        missing, doubtful, left_out = (len(self.labels(finding)) for finding in Finding)
        return f"Components: {missing} missing, {doubtful} doubtful, {left_out} left out."

    def text(self) -> str:
        lines = [self.summary()]
        for finding, reasons in self._labels.items():
            if reasons:
                lines += ["", finding.value]
            for reason, labels in sorted(reasons.items()):
                lines.append(f"  {reason} ({len(labels)})")
                lines += [f"    {label}" for label in sorted(labels)]
        return "\n".join(lines) + "\n"
