"""Installing Mitodix into the programs that host it."""
