from runner.atomic import write_file as replace_file

__all__ = ["replace_file"]
