"""The protocol language: its types, its reader, and the checks made before a run."""
