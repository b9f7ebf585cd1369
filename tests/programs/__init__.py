"""Whole programs, compiled by riffle and by LLVM."""
