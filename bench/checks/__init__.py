"""Results on real data, against the peers and published figures. `bench/check` runs them."""
