# Three kinds of noisy wave in 21 numeric columns, whose true errors are known. Try: bestk data=waveform learner=lda
_target_: runner.populations.waveform.Waveform
rows: 300  # each seed draws new ones
