"""Hosted and self-hosted models, through litellm. No other package imports it."""
