"""Tests of decoding text, unpacking archives and writing files safely."""
