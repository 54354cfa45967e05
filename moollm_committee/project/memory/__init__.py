"""What a project keeps in `.committee/` from run to run: graphs, lessons and minutes."""
