"""From a fresh install to real models: what can be used, which seat gets what, and a trial."""
