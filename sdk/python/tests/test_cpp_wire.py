"""The C++ core's hand-written protobuf, against the real protos."""

from pathlib import Path
from typing import Any

from google.protobuf import text_format
from google.protobuf.message import Message
from surefoot.v1.moves_pb2 import BatchResult, MoveBatch

from harness import PROBE, run

HERE = Path(__file__).parent


def declared(descriptor: Any) -> set[str]:
    """The fields and enum values that a message of this type could hold, at any depth."""
    names = set()
    for field in descriptor.fields:
        names.add(field.full_name)
        if field.message_type:
            names |= declared(field.message_type)
        if field.enum_type:
            names |= {value.name for value in field.enum_type.values if value.number != 0}
    return names


def used(message: Message) -> set[str]:
    """Those that it does hold."""
    names = set()
    for field, value in message.ListFields():
        names.add(field.full_name)
        for item in value if field.is_repeated else [value]:
            if field.message_type:
                names |= used(item)
            if field.enum_type:
                names.add(field.enum_type.values_by_number[item].name)
    return names


def frame(message: bytes) -> bytes:
    return b"\0" + len(message).to_bytes(4, "big") + message


def test_every_event_is_encoded_as_protobuf_would() -> None:
    expected = text_format.Parse((HERE / "every_event.txtpb").read_text("utf-8"), MoveBatch())
    sent = run(PROBE, "encode")
    assert MoveBatch.FromString(sent[5:]) == expected
    assert sent == frame(expected.SerializeToString())


def test_the_protos_have_nothing_that_the_sdk_cannot_send() -> None:
    sent = MoveBatch.FromString(run(PROBE, "encode")[5:])
    assert declared(MoveBatch.DESCRIPTOR) - used(sent) == set()


def test_every_finding_reaches_the_callbacks() -> None:
    answer = text_format.Parse((HERE / "every_finding.txtpb").read_text("utf-8"), BatchResult())
    assert declared(BatchResult.DESCRIPTOR) - used(answer) == {
        "surefoot.v1.BatchResult.duplicate",  # It has no findings.
        "surefoot.v1.BatchResult.refusal",  # Only on a stream.
        "surefoot.v1.Refusal.code",
        "surefoot.v1.Refusal.message",
        "surefoot.v1.Incident.held_by",  # Only in a report.
    }
    printed = run(PROBE, "decode", given=frame(answer.SerializeToString()))
    assert printed.decode().splitlines() == [
        "verdict|1|0.5|1||0|",
        "verdict|2|1|2|packet_loss|2.5|",
        "verdict|3|1.5|3|speed|40|",
        "verdict|4|2|4||0|",
        "incident|answered|3|1|speed|2|3|4|5|6|7|8|9|cm/s|Too fast.|10.5|0|12|11|cm|1|",
        "incident||2|0|fly|0|0|0|0|0|0|0|0|||0|1|0|0||0|",
        "note|answered|1|1|lag_switch|2|3|4|Often silent.|5|",
        "problem|0||No level.|",
        "end|4|0|0|",
    ]
