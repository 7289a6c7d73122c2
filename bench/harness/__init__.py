"""What the timings and the checks share: where things are, how to run the peers, and how to time."""
