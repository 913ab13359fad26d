"""What an error is: the `loss` options, and the metrics that they become."""
