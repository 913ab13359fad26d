# The yardstick that memorises each row, and gives the majority rule for any other.
_target_: learners.lookup.Lookup
