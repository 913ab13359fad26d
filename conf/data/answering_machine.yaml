# Does an answering machine tell who is rich? The smallest known population, and a pattern for your own
_target_: runner.populations.written.Written
name: answering_machine
rows: 200  # each seed draws new ones
target: wealth
cases:
  - {probability: 0.4, wealth: rich, machine: {"yes": 0.8, "no": 0.2}}
  - {probability: 0.6, wealth: not_rich, machine: {"yes": 0.45, "no": 0.55}}
