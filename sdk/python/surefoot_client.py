"""A client for Surefoot on stock grpcio. docs/sdk.md says how to generate the stubs."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import grpc
from surefoot.v1 import (
    assets_pb2,
    assets_pb2_grpc,
    moves_pb2,
    moves_pb2_grpc,
    reports_pb2,
    reports_pb2_grpc,
)

CHUNK_BYTES = 1 << 20
LEVEL_FORMATS = {
    ".glb": assets_pb2.LEVEL_FORMAT_GLTF,
    ".gltf": assets_pb2.LEVEL_FORMAT_GLTF,
    ".obj": assets_pb2.LEVEL_FORMAT_OBJ,
    ".json": assets_pb2.LEVEL_FORMAT_NATIVE_JSON,
    ".sflevel": assets_pb2.LEVEL_FORMAT_NATIVE_BINARY,
}


class RefusedError(Exception):
    """The service refused a batch of a stream."""

    def __init__(self, result: moves_pb2.BatchResult) -> None:
        super().__init__(f"batch {result.sequence}: {result.refusal.message}")
        self.result = result


class Client:
    """Calls fail with `grpc.RpcError`, and nothing is retried. `timeout` is in seconds a call."""

    def __init__(self, channel: grpc.Channel, token: str, timeout: float | None = 300) -> None:
        self._levels = assets_pb2_grpc.LevelServiceStub(channel)
        self._moves = moves_pb2_grpc.MoveServiceStub(channel)
        self._reports = reports_pb2_grpc.ReportServiceStub(channel)
        self._metadata = (("authorization", f"Bearer {token.strip()}"),)
        self._timeout = timeout

    def upload_level(
        self,
        name: str,
        path: Path,
        build: str = "",
        axes: assets_pb2.Axes.ValueType = assets_pb2.AXES_UNSPECIFIED,
    ) -> assets_pb2.UploadLevelResponse:
        """Stores a level's collision. It needs an admin's token, and an OBJ file needs `axes`."""
        level_format = LEVEL_FORMATS.get(path.suffix.lower())
        if level_format is None:
            raise ValueError(f"{path} must end in one of {', '.join(LEVEL_FORMATS)}")
        header = assets_pb2.LevelHeader(
            name=name, build=build, format=level_format, axes=axes, size=path.stat().st_size
        )
        with path.open("rb") as file:

            def parts() -> Iterator[assets_pb2.UploadLevelRequest]:
                yield assets_pb2.UploadLevelRequest(header=header)
                while chunk := file.read(CHUNK_BYTES):
                    yield assets_pb2.UploadLevelRequest(chunk=chunk)

            return self._levels.UploadLevel(parts(), metadata=self._metadata, timeout=self._timeout)

    def stream_match(
        self,
        match_id: str,
        start: moves_pb2.MatchStart,
        batches: Iterable[Sequence[moves_pb2.Event]],
    ) -> Iterator[moves_pb2.BatchResult]:
        """Plays a whole match, and yields each answer. After the last, all of it is durable.

        If the stream breaks, call it again with the same batches: none is counted twice.
        """

        def numbered() -> Iterator[moves_pb2.MoveBatch]:
            batch = moves_pb2.MoveBatch(match_id=match_id, sequence=1, start=start)
            for events in batches:
                batch.events.extend(events)
                yield batch
                batch = moves_pb2.MoveBatch(match_id=match_id, sequence=batch.sequence + 1)
            batch.last = True
            yield batch

        stream = self._moves.StreamMoves(numbered(), metadata=self._metadata, timeout=self._timeout)
        try:
            for result in stream:
                if result.HasField("refusal"):
                    raise RefusedError(result)
                yield result
        finally:
            stream.cancel()

    def player_report(self, player: str) -> reports_pb2.PlayerReport:
        """Everything that is known about one player."""
        request = reports_pb2.GetPlayerReportRequest(player=player)
        return self._reports.GetPlayerReport(
            request, metadata=self._metadata, timeout=self._timeout
        )
