"""Each turns blocks into one format. None knows what a run is."""
