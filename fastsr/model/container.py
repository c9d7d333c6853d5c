"""The envelope of model files and checkpoints: msgpack, with a kind, a format version and a checksum."""

import hashlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgpack

from fastsr import limits
from fastsr.errors import ModelError
from fastsr.model.schema import Choice, check

FORMAT_VERSION = 2

_FOUR_KEYS, _FIVE_KEYS = b"\x84", b"\x85"  # how msgpack starts such maps
_SMALL_MAP, _MAP, _LONG_BYTES = range(0x80, 0x90), 0xDE, 0xC6  # likewise
_LONG = 1 << 16
_MOST_PARTS, _DEEPEST = 64, 5  # of the maps that may hold arrays


class Unsealed(NamedTuple):
    content: Any  # as its version laid it out
    sha256: str
    version: int
    view: str | None


def signature(kind: str) -> bytes:
    """Return the bytes that follow the first in any file of this kind, whatever its version."""
    return bytes(msgpack.packb("format") + msgpack.packb(f"fastsr-{kind}"))


def _bytes_header(size: int) -> bytes:
    return bytes([_LONG_BYTES]) + size.to_bytes(4)


def _pieces(value: object) -> Iterator[bytes | memoryview]:
    """Pack a value as msgpack does, but with no copy of the large arrays that it holds as views."""
    if isinstance(value, dict) and any(isinstance(part, dict | memoryview) for part in value.values()):
        yield msgpack.Packer().pack_map_header(len(value))
        for item in value.items():
            for part in item:
                yield from _pieces(part)
    elif isinstance(value, memoryview) and len(value) >= _LONG:
        yield from (_bytes_header(len(value)), value)
    else:
        yield msgpack.packb(value, unicode_errors="surrogatepass")


def sealed_pieces(kind: str, content: object) -> list[bytes | memoryview]:
    """Return a file's bytes in order. Those of live arrays must be written before the arrays change."""
    payload, checksum = list(_pieces(content)), hashlib.sha256()
    for piece in payload:
        checksum.update(piece)
    about = {"format": f"fastsr-{kind}", "version": FORMAT_VERSION, "sha256": checksum.hexdigest()}
    head = msgpack.packb(about | {"payload": None})[:-1]  # Nil is one byte.
    return [head, _bytes_header(sum(map(len, payload))), *payload]


def seal(kind: str, content: object) -> bytes:
    return b"".join(sealed_pieces(kind, content))


def with_view(data: bytes | memoryview, view: str) -> bytes:
    """Name the tree that a model returns. It goes outside the payload, so that two views can share one."""
    assert data[:1] == _FOUR_KEYS
    return b"".join([_FIVE_KEYS, memoryview(data)[1:], msgpack.packb("view"), msgpack.packb(view)])


class _Reader:
    """Unpacks msgpack, but gives a long payload, and the data of its large arrays, as views."""

    def __init__(self, data: bytes | memoryview) -> None:
        self._data, self._values = memoryview(data), 0
        self._seek(0)

    def whole(self) -> Any:
        value = self._value(0)
        if self._position > len(self._data):
            raise msgpack.OutOfData
        if self._position < len(self._data):
            raise ValueError("it has bytes past its end")
        return value

    def read(self, size: int) -> bytes:
        """Feed the unpacker."""
        self._fed += size
        return bytes(self._data[self._fed - size : self._fed])

    def _seek(self, start: int) -> None:
        self._start = self._fed = start
        most = min(max(len(self._data), 1 << 16), 2**31 - 1)
        self._unpacker = msgpack.Unpacker(
            self,
            read_size=1 << 14,
            max_buffer_size=most,
            max_array_len=min(most, limits.MAX_MODEL_VALUES),
            list_hook=self._counted,
            object_hook=self._counted,
            unicode_errors="surrogatepass",
        )

    def _counted(self, values: Any) -> Any:
        """One byte of the file can become an object of sixty."""
        self._values += 8 + len(values)
        if self._values > limits.MAX_MODEL_VALUES:
            raise ValueError(f"it holds more values than the limit of {limits.MAX_MODEL_VALUES:,}")
        return values

    @property
    def _position(self) -> int:
        return int(self._start + self._unpacker.tell())

    def _value(self, depth: int, key: object = None) -> Any:
        at = self._position
        kind, *size = bytes(self._data[at : at + 5]).ljust(5, b"\0")
        if kind == _LONG_BYTES and key in ("payload", "data"):
            self._seek(end := at + 5 + int.from_bytes(size))
            return self._data[at + 5 : end]
        if depth < _DEEPEST and (
            kind in _SMALL_MAP or (kind == _MAP and int.from_bytes(size[:2]) <= _MOST_PARTS)
        ):
            keys = (self._unpacker.unpack() for _ in range(self._unpacker.read_map_header()))
            return {key: self._value(depth + 1, key) for key in keys}
        return self._unpacker.unpack()


def check_signature(kind: str, data: bytes, name: str) -> None:
    if not data.startswith(signature(kind), 1):
        cut = signature(kind).startswith(data[1:]) and data.startswith((_FOUR_KEYS, _FIVE_KEYS))
        raise ModelError(f"{name}: {'the file is cut short' if cut else f'not a fastsr {kind} file'}")


def unseal(kind: str, data: bytes | memoryview, name: str) -> Unsealed:
    check_signature(kind, bytes(data[:64]), name)
    try:
        envelope = _Reader(data).whole()
        check(envelope, {"version": int})
        if envelope["version"] > FORMAT_VERSION:
            raise ModelError(
                f"{name}: format version {envelope['version']} is from a newer fastsr, "
                f"and this one reads up to {FORMAT_VERSION}; upgrade fastsr"
            )
        versions = Choice(*range(1, FORMAT_VERSION + 1))
        check(envelope, {"version": versions, "sha256": str, "payload": Choice(bytes, memoryview)})
        if not envelope.keys() <= {"format", "version", "sha256", "payload", "view"}:
            raise ValueError("it has an unknown part")
        if hashlib.sha256(envelope["payload"]).hexdigest() != envelope["sha256"]:
            raise ValueError("its checksum does not match")
        content = _Reader(envelope["payload"]).whole()
        return Unsealed(content, envelope["sha256"], envelope["version"], envelope.get("view"))
    except msgpack.OutOfData:
        raise ModelError(f"{name}: the file is cut short") from None
    except (ValueError, TypeError, msgpack.UnpackException) as error:
        raise ModelError(f"{name}: the file is damaged: {str(error) or 'it is not valid msgpack'}") from None
