"""Tests that run compiled code beside the interpreter."""
