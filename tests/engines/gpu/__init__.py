"""Tests of the GPU engine, on a mock GPU and on a real one if there is one."""
