"""The embedded model: llama.cpp in this process, and fetching the files that it runs."""
