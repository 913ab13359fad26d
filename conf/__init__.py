"""The built-in Hydra configuration, installed as `bestk_conf`."""
