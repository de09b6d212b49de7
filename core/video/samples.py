"""Tells one recording from another by samples of its bytes, since hashing it whole would be as slow as a copy."""

from pathlib import Path

SAMPLES, SAMPLE_BYTES = 16, 2**14


def samples_of(path: Path) -> bytes:
    """Its size, and pieces from its start to its end. Saved scenes and batches hold digests of this."""
    size = path.stat().st_size
    pieces = [b" %d " % size]
    with path.open("rb") as file:
        for sample in range(SAMPLES):
            file.seek(max(size - SAMPLE_BYTES, 0) * sample // (SAMPLES - 1))
            pieces.append(file.read(SAMPLE_BYTES))
    return b"".join(pieces)
