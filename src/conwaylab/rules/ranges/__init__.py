"""Rules that count the live cells within a range of up to 500: Larger than Life, and HROT.

HROT stands for higher-range outer-totalistic. Read `notation` first, for how these rules are
written, and then `rule`. `neighbourhoods` makes the grid of weights for each shape of
neighbourhood, and `intervals` has the arithmetic on sets of counts.
"""
