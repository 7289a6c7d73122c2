"""Programs that build the data folder."""
