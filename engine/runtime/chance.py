"""Random draws that depend on a name alone, never on the order of work or the number of threads."""

from engine.runtime.compiler import inlined

_MASK = (1 << 62) - 1


@inlined
def mix(name: int, salt: int) -> int:
    """A 62-bit hash. The mask makes Python's long integers and compiled 64-bit ones agree."""
    bits = (int(name) ^ ((int(salt) & _MASK) + 1) * 0x1E3779B97F4A7C15) & _MASK
    bits = (bits ^ bits >> 30) * 0x3F58476D1CE4E5B9 & _MASK
    bits = (bits ^ bits >> 27) * 0x14D049BB133111EB & _MASK
    return bits ^ bits >> 31


@inlined
def draw(name: int, salt: int) -> float:
    """A number from 0 to 1."""
    return mix(name, salt) / _MASK
