# The demo: digits on a faulty seven-segment display, whose true errors are known. Try: bestk data.rows=2000
_target_: runner.populations.led.Led
rows: 200  # each seed draws new ones
noise_columns: 17  # coin tosses beside the 7 segments; turn them off with data.noise_columns=0
flip: 0.1  # the chance that a segment shows the wrong state
