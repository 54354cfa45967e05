"""Coding agents and other programs, as seats and as the executors of a plan."""
