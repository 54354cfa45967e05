"""From the paths that a user names to text that a model may be sent."""
