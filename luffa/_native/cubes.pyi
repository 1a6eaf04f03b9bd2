def sums(
    backend: str,
    variant: bytes,
    word_bits: int,
    j: int,
    bases: bytes,
    directions: bytes,
    lowest_order: int,
    orders_summed: bytes,
    /,
) -> bytes: ...
