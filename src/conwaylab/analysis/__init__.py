"""What a pattern is, and what it leaves behind.

The modules at this level hold the results that users get. Saved pickles name them, so they stay.
"""
