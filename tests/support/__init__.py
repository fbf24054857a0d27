"""Helpers and independent oracles for the tests."""
