"""Larger than Life and HROT: rules that count the cells within a range of up to 500."""
