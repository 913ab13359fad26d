"""The statistics: resample, search, and assess the choice. Nothing here shows or stores anything."""
