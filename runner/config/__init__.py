"""From Hydra YAML to checked objects. No config object leaves this package or the command line."""
