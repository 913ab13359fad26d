"""The statistics: resample, sweep k, choose, and assess the choice."""
